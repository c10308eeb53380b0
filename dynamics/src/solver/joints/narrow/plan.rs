//! Which joints fit the lanes, and what is worked out for them once and kept.

use super::super::wide::{self, block::shares};
use crate::body::Traits;
use crate::index::Proxy;
use crate::joint::JointSpec;
use crate::tuning::{SUBSTEPS, TICK_RATE};
use crate::{Dof, JointDef, Locks, limits};
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::lanes::Pack;
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Basis, Dir, I3, Turn, UNIT, from_fx};
use ninepin_fixed::{Fx, Quat, Vec3, fx};

// With n the pair's greatest 1 / radius of gyration, each side's weighted by the root of its share:
/// A lever, or a radius of gyration, times n. So a line's size lies from 1/64 to 64.
const MOST_LEVERAGE: Fx = fx!(40);
/// That times n again, which bounds a line's response.
const MOST_RESPONSE: Fx = fx!(2048);
/// 1 / n is the radius at which angles count as lengths.
const LEAST_NIMBLENESS: Fx = fx!(0.5);
const LONGEST_LEVER: Fx = fx!(16);
/// A joint that is further apart than this is being hauled together, which the lanes do not do.
const WIDEST_GAP: Fx = fx!(0.125);
/// Only the nearer of a twist's two limits has a row, so they must be this far apart, in radians.
const NARROWEST_TWIST: Fx = fx!(0.2);
const NARROWEST_CONE: Fx = fx!(0.05);

const FREE: (Fx, Fx) = (Fx::MIN, Fx::MAX);
const LOCKED: (Fx, Fx) = (Fx::ZERO, Fx::ZERO);

/// How a joint's rows are worked out. All but the first hold a point together, and have no motor or spring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    Wide,
    Ball,
    /// A ball within a cone, with limits on its twist.
    Cone,
    Hinge,
    Weld,
}

impl Class {
    pub const ALL: [Class; 5] = [Class::Wide, Class::Ball, Class::Cone, Class::Hinge, Class::Weld];

    fn of(def: &JointDef) -> Class {
        let [.., twist, swing_y, swing_z] = def.ranges;
        let is_plain = !def.is_distance && def.motors.is_empty() && def.springs.is_empty();
        let has_room = twist.1 >= twist.0 + NARROWEST_TWIST;
        let swings = [swing_y, swing_z] == [FREE; 2];
        let is_straight = [swing_y, swing_z] == [LOCKED; 2] && def.cone.is_none();
        match () {
            _ if !is_plain || def.ranges[..3] != [LOCKED; 3] => Class::Wide,
            _ if swings && twist == FREE && def.cone.is_none() => Class::Ball,
            _ if swings && has_room => Class::Cone,
            _ if is_straight && has_room => Class::Hinge,
            _ if is_straight && twist == LOCKED => Class::Weld,
            _ => Class::Wide,
        }
    }

    /// Its lines' names, in the order of its rows. A twist's upper limit has the next name.
    pub fn names(self) -> &'static [u8] {
        const fn of(dof: Dof) -> u8 {
            dof as u8 * 4
        }
        const TWIST: u8 = of(Dof::Twist);
        const SWING: [u8; 2] = [of(Dof::SwingY), of(Dof::SwingZ)];
        const POINT: [u8; 3] = [of(Dof::X), of(Dof::Y), of(Dof::Z)];
        match self {
            Class::Wide => &[],
            Class::Ball => &POINT,
            Class::Cone => &[POINT[0], POINT[1], POINT[2], TWIST, wide::CONE],
            Class::Hinge => &[SWING[0], SWING[1], POINT[0], POINT[1], POINT[2], TWIST],
            Class::Weld => &[SWING[0], SWING[1], TWIST, POINT[0], POINT[1], POINT[2]],
        }
    }

    /// Where its three linear rows begin. Those and all before them are locked, and the rest are limits.
    pub fn first_linear(self) -> usize {
        match self {
            Class::Hinge => 2,
            Class::Weld => 3,
            _ => 0,
        }
    }
}

/// What follows from a joint and its bodies' traits.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    class: Class,
    /// For each side, the rocking that a unit impulse between the two gives it.
    pub leverages: [Fx; 2],
    /// The radius at which its angles count as lengths, and the inverse.
    pub(super) radius: [Fx; 2],
    /// Each lever in its body, A's share, and the gap under which the levers are made to meet.
    pub(super) levers: Pack,
    /// The axes for its point, a mask for each body that they may turn with, the radius, and how many
    /// more bits its torque has for being small.
    pub(super) point_axes: Pack,
    /// A ball has none.
    pub(super) angular: Option<Box<AngularPlan>>,
}

#[derive(Clone, Debug)]
pub(super) struct AngularPlan {
    pub twist_range: (Fx, Fx),
    /// Its axis in each body.
    axes: [Dir; 2],
    /// The joint's frame in each body.
    pub frames: Pack,
    /// The least of the cone's openings, and that over each of the four.
    pub cone: Pack,
}

impl Plan {
    /// `None` is the world.
    pub fn new(spec: &JointSpec, sides: [Option<&Traits>; 2]) -> Plan {
        let (frames, moving) = (spec.frames(), sides.map(|side| side.filter(|it| it.is_dynamic())));
        let of = |figure: fn(&Traits) -> Fx| moving.map(|side| side.map_or(Fx::ZERO, figure));
        let (shares, nimbleness) = (shares(of(|it| it.kilograms)), of(|it| it.inertia.nimbleness));
        let levers = [0, 1].map(|k| moving[k].map_or(Vec3::ZERO, |it| frames[k].at - it.centre));
        let leverages = [0, 1].map(|k| {
            let leverage = moving[k].map_or(Fx::ZERO, |traits| wide::leverage(traits, levers[k]));
            leverage * shares[k] / (TICK_RATE * SUBSTEPS)
        });

        let weighted = [0, 1].map(|k| nimbleness[k] * shares[k].sqrt());
        let (most, stoutest) = (
            weighted[0].max(weighted[1]),
            of(|it| it.inertia.matrix.diagonal().largest_component()),
        );
        let nimblest = usize::from(weighted[1] > weighted[0]);
        let leverage = (levers[0].length() * weighted[0] + levers[1].length() * weighted[1])
            .max(stoutest[nimblest].sqrt() * most)
            .max(Fx::ONE);
        let openings = spec.def.cone.unwrap_or([limits::SWING.max; 4]);
        let narrowest = openings.into_iter().min().unwrap_or_default();
        let fits = leverage <= MOST_LEVERAGE
            && leverage * most <= MOST_RESPONSE
            && most >= LEAST_NIMBLENESS
            && levers.iter().all(|lever| lever.length_bound() <= LONGEST_LEVER)
            && moving.iter().flatten().all(|traits| traits.locks == Locks::NONE)
            && narrowest >= NARROWEST_CONE
            && openings.iter().all(|&opening| opening <= narrowest * 8);
        let class = Class::of(&spec.def);
        if !fits || class == Class::Wide {
            return Plan { leverages, ..Plan::default() };
        }

        let radius = Fx::ONE / most;
        let finer = (LONGEST_LEVER / levers[1].length_bound().max(radius * 4))
            .floor()
            .checked_ilog2()
            .unwrap_or(0) as i32;
        let [I3([ax, ay, az]), I3([bx, by, bz])] = levers.map(|lever| I3::from_fx(lever, ARM_BITS));
        let meeting = from_fx((levers[0].length_bound() + levers[1].length_bound()) / 8, ARM_BITS);
        let (carrier, axes) = wide::point_axes(levers, nimbleness).unzip();
        let Turn([x, y, z, w]) = Turn::from_fx(axes.unwrap_or(Quat::IDENTITY));
        let [with_a, with_b] = [0, 1].map(|side| -i32::from(carrier == Some(side)));
        let turns = frames.map(|frame| Turn::from_fx(frame.rotation).0);
        let [forward, back, out, inward] = openings.map(|opening| from_fx(narrowest / opening, 30));
        let angular = AngularPlan {
            twist_range: spec.def.ranges[Dof::Twist as usize],
            axes: frames.map(|frame| Basis::from_fx(frame.rotation).0[0]),
            frames: Pack(std::array::from_fn(|k| turns[k / 4][k % 4])),
            cone: Pack([from_fx(narrowest, 28), forward, back, out, inward, 0, 0, 0]),
        };
        Plan {
            class,
            leverages,
            radius: [radius, most],
            levers: Pack([ax, ay, az, bx, by, bz, from_fx(shares[0], 30), meeting]),
            point_axes: Pack([x, y, z, w, with_a, with_b, from_fx(radius, ARM_BITS), finer]),
            angular: (class != Class::Ball).then(|| angular.into()),
        }
    }

    /// Its class for this tick, and the offset from A's centre to B's. A side that cannot move has its
    /// anchor for a centre.
    #[inline]
    pub fn class_now(&self, spec: &JointSpec, sides: [Option<&Proxy>; 2]) -> (Class, I3) {
        const WIDE: (Class, I3) = (Class::Wide, I3::ZERO);
        let is_kinematic = |side: &&Proxy| side.awake && !side.traits.is_dynamic();
        if self.class == Class::Wide || sides.iter().flatten().any(is_kinematic) {
            return WIDE;
        }
        let centre = |k: usize| match sides[k] {
            Some(side) if side.awake => side.frame.centre,
            Some(side) => side.frame.centre + side.frame.pose.rotation * spec.frames()[k].at,
            None => spec.frames()[k].at,
        };
        let turned = |k: usize, own: I3| sides[k].map_or(own, |side| side.frame.basis.turn(own));
        let lever = |k: usize| turned(k, I3([0, 1, 2].each(|axis| self.levers.0[3 * k + axis])));
        let offset = I3::from_fx(centre(1) - centre(0), ARM_BITS);
        let gap = offset + lever(1) - lever(0);
        let is_askew = self.angular.as_ref().is_some_and(|it| {
            self.class != Class::Cone
                && Dir(turned(0, it.axes[0].0)).cos(Dir(turned(1, it.axes[1].0))) < UNIT / 32 * 31
        });
        let is_torn = gap.0.iter().any(|c| c.abs() > from_fx(WIDEST_GAP, ARM_BITS));
        if is_torn || is_askew { WIDE } else { (self.class, offset) }
    }
}
