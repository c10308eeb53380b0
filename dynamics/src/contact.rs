//! A manifold that lasts from tick to tick, with the impulses that it last needed.

use crate::index::Proxy;
use crate::{BodyId, tuning};
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS, Manifold, NarrowPhase, Pair};
use ninepin_fixed::narrow::{self, Dir, I3, Turn, UNIT, fraction};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// The fraction bits of a contact's coefficients.
pub(crate) const COEFFICIENT_BITS: u32 = 24;
/// The fraction bits of slip and of movement within a tick: ±32 m in steps of 15 nm.
pub(crate) const MOVEMENT_BITS: u32 = 26;
/// The most bits that an island drops from its speeds.
pub(crate) const MAX_SCALE: u8 = 16;

/// One manifold between two bodies. Vectors are along A's axes, and B is always dynamic.
///
/// A pair whose bounds overlap has at least one, with no points if the shapes are apart.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub a: BodyId,
    pub b: BodyId,
    /// How the pair stood when this was made. `None` if it was made for one tick's travel only.
    pub made_at: Option<Standing>,
    pub normal: Dir,
    pub tangent: Dir,
    /// From A's centre to B's, at the moment that they touch. Zero unless A is dynamic.
    pub apart: I3,
    /// From B's centre to the middle of the patch that touches, where friction acts.
    pub middle: I3,
    /// The patch's radius: the arm of friction against twisting.
    pub patch: i32,
    pub count: u8,
    pub arms: [I3; MAX_POINTS],
    pub gaps: [i32; MAX_POINTS],
    pub mix: Mix,
    pub warm: Warm,
}

/// B's centre and rotation as A sees them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Standing {
    offset: Vec3,
    turn: Turn,
}

/// How far B has moved and turned, as A sees it, since a contact was made.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drift {
    pub moved: I3,
    pub turned: I3,
}

/// What a contact takes from the two bodies' traits.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mix {
    pub friction: i32,
    pub grip: i32,
    pub bounce: i32,
    pub rolling_resistance: i32,
    /// The radius that rolls, as an arm. Zero if nothing resists rolling.
    pub rolling_radius: i32,
    /// A's share of any change in the pair's relative speed, in Q30. B has the rest.
    pub share_a: i32,
}

/// What the solver carries over. Impulses are held as speeds, with `scale` bits dropped.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Warm {
    pub scale: u8,
    pub pushes: [i32; MAX_POINTS],
    /// Along the two tangents, and against twisting.
    pub frictions: [i32; 3],
    pub rolls: [i32; 2],
    /// How far the surfaces have slipped from where they stuck, as of the last tick.
    pub slips: [i32; 3],
    /// The same, less the drift. Each tick's slip is this plus what the poses show, so rounding
    /// cannot add up and walk a stack.
    pub slips_when_made: [i32; 3],
}

/// Two bodies in the roles that a contact gives them.
#[derive(Clone, Copy)]
pub(crate) struct Couple<'a> {
    pub a: &'a Proxy,
    pub b: &'a Proxy,
}

impl<'a> Couple<'a> {
    /// B is the dynamic one, or the smaller of two, or else the later.
    #[inline]
    pub fn new(one: &'a Proxy, other: &'a Proxy) -> Couple<'a> {
        let rank = |proxy: &Proxy| (proxy.traits.is_dynamic(), -proxy.traits.reach, proxy.id);
        if rank(one) < rank(other) {
            Couple { a: one, b: other }
        } else {
            Couple { a: other, b: one }
        }
    }

    #[inline]
    pub fn standing(&self) -> Standing {
        let (a, b) = (&self.a.frame, &self.b.frame);
        Standing {
            offset: a.basis.turn_back_fx(b.centre - a.centre),
            turn: a.turn.inverse() * b.turn,
        }
    }

    #[inline]
    fn reuse_distance(&self) -> Fx {
        self.a.traits.reuse_distance.min(self.b.traits.reuse_distance)
    }

    /// Whether the coming tick will move the two too little to matter to their manifolds.
    #[inline]
    fn is_slow(&self) -> bool {
        let (a, b) = (&self.a.frame, &self.b.frame);
        (b.travel - a.travel).largest_component() + a.swing + b.swing <= self.reuse_distance()
    }

    /// How far the pair has drifted since `made_at`, if that is little enough to reuse a contact.
    #[inline]
    pub fn drift(&self, now: &Standing, made_at: &Standing) -> Option<Drift> {
        let moved = now.offset - made_at.offset;
        let half_turn = (now.turn * made_at.turn.inverse()).half_vector();
        let angle =
            narrow::to_fx(half_turn[0].abs().max(half_turn[1].abs()).max(half_turn[2].abs()), 29);
        let is_small =
            moved.largest_component() + angle * self.b.traits.reach <= self.reuse_distance();
        (is_small && self.is_slow()).then(|| Drift {
            moved: I3::from_fx(moved, MOVEMENT_BITS),
            turned: half_turn.rescaled(29, MOVEMENT_BITS),
        })
    }

    /// The question for the narrow phase, looking ahead over the coming tick.
    fn pair(&self) -> Pair {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let margin = self.a.traits.margin.min(self.b.traits.margin);
        let (travel, margin) = match self.is_slow() {
            true => (Vec3::ZERO, margin),
            false => (a.basis.turn_back_fx(b.travel - a.travel), margin + a.swing + b.swing),
        };
        Pair { pose: b.pose.relative_to(a.pose), centre: self.b.traits.centre, travel, margin }
    }

    fn least_gap(&self, narrow: &mut NarrowPhase, pair: &Pair, travel: Vec3) -> Option<Fx> {
        let gap = |manifold: &Manifold| {
            narrow::to_fx(manifold.least_gap(), ARM_BITS)
                + narrow::project(manifold.normal.0, travel).min(Fx::ZERO)
        };
        narrow.collide(&self.a.traits.shape, &self.b.traits.shape, pair).iter().map(gap).min()
    }

    /// Whether the two are within `gap` of each other now.
    pub fn is_within(&self, gap: Fx, narrow: &mut NarrowPhase) -> bool {
        let pair = Pair { travel: Vec3::ZERO, margin: gap, ..self.pair() };
        self.least_gap(narrow, &pair, Vec3::ZERO).is_some()
    }

    /// Whether the two touch now, or may within the coming tick.
    pub fn may_touch(&self, narrow: &mut NarrowPhase) -> bool {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let gap = self.least_gap(narrow, &self.pair(), a.basis.turn_back_fx(b.travel - a.travel));
        gap.is_some_and(|gap| gap - a.swing - b.swing <= tuning::TOUCH_GAP)
    }

    /// Makes the pair's contacts afresh, warmed by the `old` ones.
    pub fn make_contacts(
        &self,
        now: &Standing,
        old: &[Contact],
        narrow: &mut NarrowPhase,
        made: &mut Vec<Contact>,
    ) {
        let pair = self.pair();
        let empty = Contact {
            a: self.a.id,
            b: self.b.id,
            made_at: self.is_slow().then_some(*now),
            ..Contact::default()
        };
        let old = || old.iter().filter(|contact| contact.count > 0 && contact.a == empty.a);
        let first = made.len();
        for manifold in narrow.collide(&self.a.traits.shape, &self.b.traits.shape, &pair) {
            let mix = old().next().map_or_else(|| self.mix(), |contact| contact.mix);
            let mut contact = Contact { mix, ..empty };
            contact.take_points(manifold, self.reuse_distance());
            if self.a.traits.is_dynamic() {
                let travelled = pair.travel * narrow::to_fx(manifold.time, 30);
                let gap_then = narrow::to_fx(manifold.least_gap(), ARM_BITS)
                    + narrow::project(manifold.normal.0, travelled).min(Fx::ZERO);
                let gap = manifold.normal.to_fx() * gap_then.max(Fx::ZERO);
                contact.apart = arm_bits(now.offset + travelled - gap);
            }
            made.push(contact);
        }
        // Each old contact passes what it knew to the new one most like it, within 25°.
        for old in old() {
            let heir = made[first..].iter_mut().max_by_key(|new| new.normal.cos(old.normal));
            if let Some(heir) = heir.filter(|heir| heir.normal.cos(old.normal) > UNIT / 10 * 9) {
                heir.inherit(old);
            }
        }
        for contact in made[first..].iter_mut().filter(|contact| contact.tangent == Dir::default())
        {
            contact.tangent = contact.normal.perpendicular();
        }
        if made.len() == first {
            made.push(empty);
        }
    }

    fn mix(&self) -> Mix {
        let (a, b) = (&self.a.traits, &self.b.traits);
        let material = a.material.mixed(&b.material);
        // Where both are round the smaller rolls; a still one is only ground.
        let radii =
            [a, b].map(
                |traits| if traits.is_dynamic() { traits.shape.rolling_radius() } else { Fx::ZERO },
            );
        let radius = radii
            .into_iter()
            .filter(|&radius| radius > Fx::ZERO && material.rolling_resistance > Fx::ZERO)
            .min();
        let [friction, grip, bounce, rolling_resistance] =
            [material.friction, material.grip, material.bounce, material.rolling_resistance]
                .map(|value| narrow::shift_down(value.to_bits(), 32 - COEFFICIENT_BITS) as i32);
        let share_a = if a.is_dynamic() {
            fraction(b.kilograms.to_bits(), (a.kilograms + b.kilograms).to_bits())
        } else {
            0
        };
        Mix {
            friction,
            grip,
            bounce,
            rolling_resistance,
            rolling_radius: narrow::from_fx(radius.unwrap_or_default(), ARM_BITS),
            share_a,
        }
    }
}

/// An offset between two centres, which may be twice as long as an arm.
fn arm_bits(offset: Vec3) -> I3 {
    I3(offset
        .to_array()
        .map(|c| narrow::shift_down(c.clamp(fx!(-255), fx!(255)).to_bits(), 32 - ARM_BITS) as i32))
}

impl Contact {
    /// The two ids, lower first: the order in which contacts are kept.
    #[inline]
    pub fn ids(&self) -> [BodyId; 2] {
        [self.a.min(self.b), self.a.max(self.b)]
    }

    /// Friction acts where the bodies touch, so a point counts for less as its gap nears `lifted`.
    fn take_points(&mut self, manifold: &Manifold, lifted: Fx) {
        self.normal = manifold.normal;
        self.count = manifold.points.len() as u8;
        let (least, lifted) =
            (i64::from(manifold.least_gap()), i64::from(narrow::from_fx(lifted, ARM_BITS)).max(1));
        let mut weights = [0; MAX_POINTS];
        for (k, point) in manifold.points.iter().enumerate() {
            (self.arms[k], self.gaps[k]) = (point.arm, point.gap);
            weights[k] = (2 * lifted - (i64::from(point.gap) - least)).clamp(0, lifted);
        }
        let total: i64 = weights.iter().sum();
        let mean = |value: &dyn Fn(I3) -> i32| {
            (self
                .arms
                .iter()
                .zip(weights)
                .map(|(&arm, weight)| i64::from(value(arm)) * weight)
                .sum::<i64>()
                / total) as i32
        };
        self.middle =
            if self.count == 1 { self.arms[0] } else { I3([0, 1, 2].map(|k| mean(&|arm| arm[k]))) };
        let spread = if self.count == 1 {
            0
        } else {
            mean(&|arm| (arm.map(|c| c / 2) - self.middle.map(|c| c / 2)).length())
        };
        // Soft ground wraps a ball, so it resists twisting as it does rolling.
        let dent = (i64::from(self.mix.rolling_radius) * i64::from(self.mix.rolling_resistance))
            >> COEFFICIENT_BITS;
        self.patch = (2 * i64::from(spread)).max(dent).min(UNIT.into()) as i32;
    }

    fn inherit(&mut self, old: &Contact) {
        if self.tangent == Dir::default() {
            // The tangent is carried along, so friction and slip keep their meaning.
            self.tangent = (old.tangent.0 - self.normal * self.normal.cos(old.tangent))
                .direction()
                .unwrap_or_default();
            self.warm =
                Warm { pushes: [0; MAX_POINTS], slips_when_made: old.warm.slips, ..old.warm };
        }
        for (arm, push) in old.arms.iter().zip(old.warm.pushes).take(old.count.into()) {
            let distance = |k: &usize| {
                (0..3).map(|axis| u64::from(self.arms[*k][axis].abs_diff(arm[axis]))).sum::<u64>()
            };
            let nearest = (0..self.count.into()).min_by_key(distance).unwrap_or(0);
            self.warm.pushes[nearest] = self.warm.pushes[nearest].saturating_add(push);
        }
    }

    /// Whether a decoded contact's numbers are in the ranges that a step relies on.
    pub fn is_sound(&self) -> bool {
        let is_unit = |turn: Turn| {
            turn.0.iter().map(|&c| i128::from(c).pow(2)).sum::<i128>().abs_diff(1 << 60) < 1 << 42
        };
        let Mix { friction, grip, bounce, rolling_resistance, rolling_radius, share_a } = self.mix;
        usize::from(self.count) <= MAX_POINTS
            && self.warm.scale <= MAX_SCALE
            && self.made_at.is_none_or(|standing| is_unit(standing.turn))
            && (self.count == 0 || self.normal.is_unit() && self.tangent.is_unit())
            && [bounce, rolling_resistance, rolling_radius, share_a]
                .iter()
                .all(|value| (0..=UNIT).contains(value))
            && friction.min(grip) >= 0
    }
}
