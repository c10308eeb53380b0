//! Making a pair's contacts, and deciding when the old ones will do.

use super::{COEFFICIENT_BITS, Contact, Drift, MOVEMENT_BITS, Mix, Standing};
use crate::index::Proxy;
use crate::{Material, PairRule, tuning};
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS, Manifold, NarrowPhase, Pair, Slide};
use ninepin_fixed::narrow::{self, Dir, I3, fraction};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// In radians in 1/60 s. A pair that turns faster than this is never slow.
const MOST_SHARED_TURN: Fx = fx!(0.05);
/// The same. A side that tilts by less than this is level.
const LEAST_TILT: Fx = fx!(0.004);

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
    fn standing(&self) -> Standing {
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
        let (travel, limit) = (b.travel - a.travel, b.time_step.part_of(self.reuse_distance()));
        // Two that turn together, as on a roundabout, hardly move as A sees it.
        let as_a_sees = || {
            let swing =
                (b.turning - a.turning).length_bound() * self.b.traits.reach + a.surge + b.surge;
            let is_gentle =
                swing <= limit && a.turning.length_bound() < b.time_step.part_of(MOST_SHARED_TURN);
            is_gentle
                && (travel - a.turning.cross(b.centre - a.centre)).largest_component() + swing
                    <= limit
        };
        travel.largest_component() + a.swing + b.swing <= limit
            || a.rebound.max(b.rebound) == Fx::ZERO && as_a_sees()
    }

    /// How far the pair has drifted since `made_at`, if that is little enough to reuse a contact.
    #[inline]
    fn drift(&self, now: &Standing, made_at: &Standing) -> Option<Drift> {
        let moved = now.offset - made_at.offset;
        let half_turn = (now.turn * made_at.turn.inverse()).half_vector();
        let angle =
            narrow::to_fx(half_turn[0].abs().max(half_turn[1].abs()).max(half_turn[2].abs()), 29);
        let is_small =
            moved.largest_component() + angle * self.b.traits.reach <= self.reuse_distance();
        is_small.then(|| Drift {
            moved: I3::from_fx(moved, MOVEMENT_BITS),
            turned: half_turn.rescaled(29, MOVEMENT_BITS),
        })
    }

    /// The same for a contact that is in use in this tick.
    pub fn drift_from(&self, contact: &Contact) -> Drift {
        contact
            .made_at
            .and_then(|made_at| self.drift(&self.standing(), &made_at))
            .unwrap_or_default()
    }

    /// The question for the narrow phase, looking ahead over the coming tick.
    fn pair(&self, is_slow: bool) -> Pair {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let margin = self.a.traits.margin.min(self.b.traits.margin);
        let overlap = margin / tuning::LIP_DIVISOR;
        let (travel, margin) = match is_slow {
            true => (Vec3::ZERO, margin),
            false => (a.basis.turn_back_fx(b.travel - a.travel), margin + a.swing + b.swing),
        };
        let pose = Pose::new(
            a.basis.turn_back_fx(b.pose.at - a.pose.at),
            (a.turn.inverse() * b.turn).to_fx(),
        );
        Pair {
            pose,
            centre: self.b.traits.centre,
            travel,
            margin,
            overlap,
            slide: self.slide(overlap, Some(travel).filter(|_| !is_slow)),
        }
    }

    /// B's travel and its turn as A sees them. Among loose bodies at rest an edge may well bear a load, so those have none.
    /// Nor do two of a size that tumble in a heap.
    #[inline]
    fn slide(&self, overlap: Fx, known_travel: Option<Vec3>) -> Option<Slide> {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let travel = b.travel - a.travel;
        let is_sliding = || travel.largest_component() > b.time_step.distance(tuning::STILL_SPEED);
        let is_floor = || {
            a.turning.largest_component() < b.time_step.part_of(LEAST_TILT)
                || self.a.traits.reach > self.b.traits.reach * 2
        };
        let is_on_ground = !self.a.traits.is_dynamic();
        (is_on_ground || is_sliding() && is_floor()).then(|| Slide {
            travel: known_travel.unwrap_or_else(|| a.basis.turn_back_fx(travel)),
            turn: a.basis.turn_back_fx(b.turning - a.turning),
            is_on_ground,
            // A small body rocks by as much as it is sunk, as its support shifts.
            most_tilt: (overlap * 2 * narrow::to_fx(self.b.traits.thinness, 16))
                .clamp(LEAST_TILT, fx!(0.03)),
        })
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
        let pair = Pair { travel: Vec3::ZERO, margin: gap, ..self.pair(true) };
        self.least_gap(narrow, &pair, Vec3::ZERO).is_some()
    }

    /// Whether the two touch now, or may within the coming tick.
    pub fn may_touch(&self, narrow: &mut NarrowPhase) -> bool {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let gap = self.least_gap(
            narrow,
            &self.pair(self.is_slow()),
            a.basis.turn_back_fx(b.travel - a.travel),
        );
        gap.is_some_and(|gap| gap - a.swing - b.swing <= tuning::TOUCH_GAP)
    }

    /// By how much their paths would overlap at the end of the coming tick. It is negative if they do not meet.
    pub fn overrun(&self, narrow: &mut NarrowPhase) -> Fx {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let travel = a.basis.turn_back_fx(b.travel - a.travel);
        let overrun = |manifold: &Manifold| {
            let normal = manifold.normal.to_fx();
            let gap = narrow::to_fx(manifold.least_gap(), ARM_BITS).max(Fx::ZERO);
            a.swing + b.swing - normal.dot(travel) - gap
        };
        let manifolds =
            narrow.collide(&self.a.traits.shape, &self.b.traits.shape, &self.pair(false));
        manifolds.iter().map(overrun).max().unwrap_or(-Fx::ONE)
    }

    /// Of a contact's points, the gap of the one that would overlap most just after the coming tick, and how far that closes.
    pub fn foremost(&self, contact: &Contact, drift: &Drift) -> (Fx, Fx) {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let normal = a.basis.turn_fx(contact.normal.to_fx());
        let points = contact.points(drift).map(|(arm, gap)| {
            let arm = a.basis.turn_fx(arm);
            let turned = a.turning.cross(b.centre - a.centre + arm) - b.turning.cross(arm);
            (gap, normal.dot(a.travel - b.travel + turned))
        });
        points
            .max_by_key(|&(gap, closing)| closing + closing / 8 - gap.max(Fx::ZERO))
            .unwrap_or_default()
    }

    /// The greatest bounce that they have anywhere.
    pub fn most_bounce(&self) -> Fx {
        let own = self.a.tie_to(self.b).and_then(|tie| tie.bounce());
        own.unwrap_or(self.a.traits.bounce.max(self.b.traits.bounce))
    }

    /// If the pair's `old` contacts will do and may be kept, how far it has drifted from them. Otherwise it makes new ones.
    #[inline(always)]
    pub fn refresh(
        &self,
        old: &[Contact],
        may_keep: bool,
        narrow: &mut NarrowPhase,
        made: &mut Vec<Contact>,
    ) -> Option<Drift> {
        let (now, is_slow) = (self.standing(), self.is_slow());
        let known = old.first().filter(|contact| may_keep && is_slow && contact.a == self.a.id);
        let drift = known.and_then(|contact| self.drift(&now, contact.made_at.as_ref()?));
        if drift.is_none() {
            self.make_contacts((&now, is_slow), old, narrow, made);
        }
        drift
    }

    /// The pair's contacts as it stands, looking no way ahead, with the impulses of the `old` ones.
    pub fn contacts_now(&self, old: &[Contact], narrow: &mut NarrowPhase) -> Vec<Contact> {
        let mut made = Vec::new();
        self.make_contacts((&self.standing(), true), old, narrow, &mut made);
        made
    }

    /// Makes the pair's contacts afresh, warmed by the `old` ones.
    fn make_contacts(
        &self,
        (now, is_slow): (&Standing, bool),
        old: &[Contact],
        narrow: &mut NarrowPhase,
        made: &mut Vec<Contact>,
    ) {
        let pair = self.pair(is_slow);
        let empty = Contact {
            a: self.a.id,
            b: self.b.id,
            made_at: is_slow.then_some(*now),
            ..Contact::default()
        };
        let last = old
            .first()
            .filter(|it| it.a == empty.a && it.normal != Dir::default())
            .map(|it| it.normal);
        let (manifolds, normal) =
            narrow.collide_from(&self.a.traits.shape, &self.b.traits.shape, &pair, last);
        if self.is_one_way() && self.is_passing(old, manifolds) {
            return made.push(Contact { passing: true, made_at: None, ..empty });
        }
        let old = || old.iter().filter(|contact| contact.count > 0 && contact.a == empty.a);
        let first = made.len();
        let is_uniform = self.a.traits.materials.is_empty() && self.b.traits.materials.is_empty();
        let known = old().next().filter(|_| is_uniform).map(|contact| contact.mix);
        let contact_of = |manifold: &Manifold| {
            let mix = known.unwrap_or_else(|| self.mix(&self.material(manifold.materials)));
            let mut contact = empty;
            contact.mix = mix;
            contact.take_points(manifold, self.reuse_distance());
            if self.a.traits.is_dynamic() {
                let travelled = pair.travel * narrow::to_fx(manifold.time, 30);
                let gap_then = narrow::to_fx(manifold.least_gap(), ARM_BITS)
                    + narrow::project(manifold.normal.0, travelled).min(Fx::ZERO);
                let gap = manifold.normal.to_fx() * gap_then.max(Fx::ZERO);
                contact.apart = arm_bits(now.offset + travelled - gap);
            }
            contact
        };
        made.extend(manifolds.iter().filter(|it| self.pushes_along(it.normal)).map(contact_of));
        // A body passes what it bridges or would only graze. But if that bore it and nothing else does, it would drop for a tick.
        let is_lost = |old: &Contact, new: &[Contact]| {
            old.warm.pushes != [0; MAX_POINTS] && !new.iter().any(|new| new.is_like(old.normal))
        };
        let may_pass = || !self.a.traits.shape.is_convex() || !is_slow && self.b.traits.is_round;
        if old().any(|old| is_lost(old, &made[first..])) && may_pass() {
            let still = Pair { travel: Vec3::ZERO, slide: None, ..pair };
            for manifold in narrow.collide(&self.a.traits.shape, &self.b.traits.shape, &still) {
                let bore =
                    |old: &Contact| old.is_like(manifold.normal) && is_lost(old, &made[first..]);
                if manifold.least_gap() < 0 && self.pushes_along(manifold.normal) && old().any(bore)
                {
                    made.push(contact_of(manifold));
                }
            }
        }
        Contact::pass_on(old(), &mut made[first..]);
        if made.len() == first {
            made.push(Contact { normal: normal.unwrap_or_default(), ..empty });
        }
    }

    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.a.traits.one_way.is_some() || self.b.traits.one_way.is_some()
    }

    /// Whether no one-way floor forbids a contact with this normal, which is along A's axes.
    #[inline]
    pub fn pushes_along(&self, normal: Dir) -> bool {
        let in_b = || self.b.frame.basis.turn_back(self.a.frame.basis.turn(-normal.0));
        self.a.traits.one_way.is_none_or(|way| narrow::project(normal.0, way) > fx!(0.5))
            && self.b.traits.one_way.is_none_or(|way| narrow::project(in_b(), way) > fx!(0.5))
    }

    /// What meets a one-way floor from the wrong side goes on through until it is clear.
    fn is_passing(&self, old: &[Contact], manifolds: &[Manifold]) -> bool {
        let is_inside =
            |it: &Manifold| narrow::to_fx(it.least_gap(), ARM_BITS) < -tuning::TOUCH_GAP;
        old.iter().any(|contact| contact.passing) && manifolds.iter().any(is_inside)
            || !manifolds.is_empty() && !manifolds.iter().any(|it| self.pushes_along(it.normal))
    }

    fn material(&self, [of_a, of_b]: [u8; 2]) -> Material {
        match self.a.tie_to(self.b).map(|tie| tie.rule) {
            Some(PairRule::Material(material)) => material,
            _ => self.a.traits.material_of(of_a).mixed(self.b.traits.material_of(of_b)),
        }
    }

    pub fn mix(&self, material: &Material) -> Mix {
        let (a, b) = (&self.a.traits, &self.b.traits);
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
        // Exactly half of an odd impulse would always round up, and that would drive a pile of like balls across the floor.
        let share_a = if a.is_dynamic() {
            (fraction(b.kilograms.to_bits(), (a.kilograms + b.kilograms).to_bits()) - 1).max(0)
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
pub(crate) fn arm_bits(offset: Vec3) -> I3 {
    let bits =
        |c: Fx| narrow::shift_down(c.clamp(fx!(-255), fx!(255)).to_bits(), 32 - ARM_BITS) as i32;
    I3([bits(offset.x), bits(offset.y), bits(offset.z)])
}
