//! A manifold that lasts from tick to tick, with the impulses that it last needed.

mod couple;

pub(crate) use couple::Couple;

use crate::clock::USUAL_RATE;
use crate::solver::SPEED_BITS;
use crate::tuning::SUBSTEPS;
use crate::{BodyId, Material};
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS, Manifold};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{self, Dir, I3, Turn, UNIT};
use ninepin_fixed::{Fx, Vec3, Wide, fx};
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub a: BodyId,
    pub b: BodyId,
    /// How the pair stood when this was made. `None` if it was made for one tick's travel only.
    pub made_at: Option<Standing>,
    /// With no points, it is a direction that parts two convex shapes, for the next search to start from.
    pub normal: Dir,
    pub tangent: Dir,
    /// From A's centre to B's, at the moment that they touch. Zero unless A is dynamic.
    pub apart: I3,
    /// From B's centre to the middle of the patch that touches, where friction acts.
    pub middle: I3,
    /// The patch's radius: the arm of friction against twisting.
    pub patch: i32,
    pub count: u8,
    /// One of the two is a one-way floor, and the other is on its way through.
    pub passing: bool,
    pub arms: [I3; MAX_POINTS],
    pub gaps: [i32; MAX_POINTS],
    pub mix: Mix,
    pub warm: WarmStart,
}

/// B's centre and rotation as A sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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

impl Mix {
    pub fn bounce(&self) -> Fx {
        narrow::to_fx(self.bounce, COEFFICIENT_BITS)
    }

    pub fn material(&self) -> Material {
        let [friction, grip, bounce, rolling] =
            [self.friction, self.grip, self.bounce, self.rolling_resistance]
                .map(|value| narrow::to_fx(value, COEFFICIENT_BITS));
        Material::new(friction, grip, bounce).with_rolling_resistance(rolling)
    }
}

/// What the solver carries over. Impulses are held as speeds, with `scale` bits dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct WarmStart {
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
    /// How far its load would sink it at the usual pace, as an arm.
    pub give: i32,
    /// For how many more sixtieths of a second its island keeps a finer pace, to be stiff enough.
    pub haste: u8,
}

impl Contact {
    /// Reads a little from all over it. In a short loop over many, the cache misses overlap.
    #[inline]
    pub fn fetch(&self) {
        let (warm, mix) = (&self.warm, &self.mix);
        std::hint::black_box(
            self.arms[0][0]
                ^ self.normal.0[0]
                ^ self.middle[0]
                ^ warm.pushes[0]
                ^ warm.rolls[1]
                ^ mix.grip,
        );
    }

    /// The two ids, lower first: the order in which contacts are kept.
    #[inline]
    pub fn ids(&self) -> [BodyId; 2] {
        [self.a.min(self.b), self.a.max(self.b)]
    }

    /// The least of its points' gaps when it was made.
    pub fn least_gap(&self) -> Fx {
        let gaps = self.gaps.iter().take(self.count.into());
        gaps.min().map_or(Fx::ZERO, |&gap| narrow::to_fx(gap, ARM_BITS))
    }

    /// Each point's arm, and its gap after a drift.
    pub fn points(&self, drift: &Drift) -> impl Iterator<Item = (Vec3, Fx)> {
        let [moved, turned] = [drift.moved, drift.turned].map(|it| it.to_fx(MOVEMENT_BITS));
        self.arms.iter().zip(self.gaps).take(self.count.into()).map(move |(arm, gap)| {
            let arm = arm.to_fx(ARM_BITS);
            let drifted = narrow::project(self.normal.0, moved + turned.cross(arm));
            (arm, narrow::to_fx(gap, ARM_BITS) + drifted)
        })
    }

    /// Whether it has a patch of points that all touch, to within `tolerance`.
    pub fn is_flat(&self, tolerance: Fx) -> bool {
        let widest = narrow::from_fx(self.least_gap() + tolerance, ARM_BITS);
        self.gaps.iter().take(self.count.into()).filter(|&&gap| gap <= widest).count() > 2
    }

    /// The acceleration that its last push would give the pair's reduced mass.
    pub fn load(&self) -> Fx {
        self.acceleration_of(self.warm.pushes.iter().map(|&push| i64::from(push)).sum())
    }

    /// The same of any of its warm-start impulses.
    pub fn acceleration_of(&self, impulse: i64) -> Fx {
        let speed = Fx::from_bits(impulse << (32 - SPEED_BITS + u32::from(self.warm.scale)));
        speed.min(fx!(1000000)) * (SUBSTEPS * USUAL_RATE)
    }

    /// Takes it to other axes.
    pub fn turn(&mut self, turn: impl Fn(I3) -> I3) {
        let is_unit = |it: &Dir| *it != Dir::default();
        for direction in [&mut self.normal, &mut self.tangent].into_iter().filter(|it| is_unit(it))
        {
            direction.0 = turn(direction.0);
        }
        for arm in self.arms.iter_mut().chain([&mut self.apart, &mut self.middle]) {
            *arm = turn(*arm);
        }
    }

    /// Whether its normal is within 25° of this one.
    fn is_like(&self, normal: Dir) -> bool {
        self.normal.cos(normal) > UNIT / 10 * 9
    }

    /// Has each old contact of a pair pass what it knew to the new one that is most like it.
    fn pass_on<'a>(old: impl Iterator<Item = &'a Contact>, new: &mut [Contact]) {
        for old in old.filter(|it| it.count > 0) {
            let heirs = new.iter_mut().filter(|new| new.count > 0);
            let heir = heirs.max_by_key(|new| new.normal.cos(old.normal));
            if let Some(heir) = heir.filter(|heir| heir.is_like(old.normal)) {
                heir.inherit(old);
            }
        }
        for contact in new.iter_mut().filter(|it| it.count > 0 && it.tangent == Dir::default()) {
            contact.tangent = contact.normal.perpendicular();
        }
    }

    /// Gives a pair's contacts the impulses of those that were made later in the tick.
    pub fn warm_from(contacts: &mut [Contact], later: &[Contact]) {
        if contacts[0].made_at.is_some() && contacts[0].made_at == later[0].made_at {
            return contacts.iter_mut().zip(later).for_each(|(own, later)| own.warm = later.warm);
        }
        for contact in contacts.iter_mut() {
            (contact.made_at, contact.tangent, contact.warm) = Default::default();
        }
        Contact::pass_on(later.iter(), contacts);
    }

    /// The least radius of gyration of its points about a line across the normal, or up to 30% less. For their second
    /// moments S, its square is det S / trace S.
    pub fn least_radius(&self) -> Fx {
        let (axes, count) =
            ([self.tangent.0, self.normal.cross(self.tangent.0)], self.count.into());
        let places =
            self.arms.map(|arm| axes.map(|axis| narrow::project(axis, arm.to_fx(ARM_BITS))));
        let mean = |of: &dyn Fn([Fx; 2]) -> Fx| {
            places.iter().take(count).fold(Fx::ZERO, |sum, &place| sum + of(place)) / count as i32
        };
        let middle = [0, 1].map(|k| mean(&|place| place[k]));
        let [xx, yy, xy] = [(0, 0), (1, 1), (0, 1)]
            .map(|(i, j)| mean(&|place| (place[i] - middle[i]) * (place[j] - middle[j])));
        let determinant = (xx.wide_mul(yy) - xy.wide_mul(xy)).max(Wide::ZERO);
        determinant.div_up_to((xx + yy).max(Fx::ULP), Fx::MAX).sqrt()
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
        self.middle = if self.count == 1 {
            self.arms[0]
        } else {
            I3([0, 1, 2].each(|k| mean(&|arm| arm[k])))
        };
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
                WarmStart { pushes: [0; MAX_POINTS], slips_when_made: old.warm.slips, ..old.warm };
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
            && (self.normal.is_unit() || self.count == 0 && self.normal == Dir::default())
            && (self.tangent.is_unit() || self.count == 0)
            && [bounce, rolling_resistance, rolling_radius, share_a]
                .iter()
                .all(|value| (0..=UNIT).contains(value))
            && friction.min(grip).min(self.warm.give) >= 0
    }
}
