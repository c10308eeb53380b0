//! The rigid bodies that a soft body meets or is held by, through one tick.

use super::fabric::Fabric;
use crate::body::{Motion, Traits};
use crate::clock::{TimeStep, USUAL_RATE};
use crate::step::limit_speed;
use crate::tuning::STILL_SPEED;
use crate::{BodyId, World, limits};
use ninepin_collide::Shape;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Mat3, Pose, Quat, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};

/// The most acceleration and angular acceleration that a load gives.
const MOST_LOAD: [Fx; 2] = [fx!(1000), fx!(10000)];

/// What a soft body does to a rigid one, as an acceleration and an angular acceleration. The steady part is given to
/// the rigid solver before its step, so that the body's own contacts and joints bear it, and it can fall asleep.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Load {
    pub body: BodyId,
    pub steady: [Vec3; 2],
    last: [Vec3; 2],
}

impl Load {
    pub fn is_sound(&self) -> bool {
        (0..2).all(|k| {
            self.steady[k].largest_component().max(self.last[k].largest_component())
                <= MOST_LOAD[k] * 2
        })
    }
}

/// A move and a turn, as a rotation vector. Within a tick they are small, so they add.
type Shift = [Vec3; 2];

fn at_arm([travel, turn]: Shift, arm: Vec3) -> Vec3 {
    if turn == Vec3::ZERO { travel } else { travel + turn.cross(arm) }
}

fn each(of: impl Fn(usize) -> Vec3) -> Shift {
    [of(0), of(1)]
}

#[derive(Debug)]
pub(super) struct Partner {
    pub id: BodyId,
    pub traits: Page<Traits>,
    pub time_step: TimeStep,
    /// Before the rigid step and after it, from the grid's origin.
    pub poses: [Pose; 2],
    pub is_awake: bool,
    /// It has been pushed, or is held.
    pub is_used: bool,
    /// If it is swept against the facets in each substep, how many substeps it needs. Otherwise zero.
    pub briskness: i32,
    /// The ball that fits inside a brisk body, about its centre of mass. However its corners whirl, that does not pass through.
    pub core: Option<Shape>,
    /// Whether it is in the soft body's way as the tick begins.
    pub is_coming: bool,
    /// How many substeps its load needs.
    pub load_substeps: i32,
    /// What the rigid step did to it, and how much its travel in a tick grew.
    delta: Shift,
    gain: Vec3,
    /// How far along that it is, now and a substep ago.
    path: [Shift; 2],
    /// How far it has been pushed off it, now and a substep ago.
    off: [Shift; 2],
    /// The load that the rigid step gave it. That is taken back here, where the real one acts.
    preload: Shift,
    inverse_inertia: Mat3,
}

/// How a partner gives way to a push, for each metre that the same push would move some reference mass.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Give {
    shift: Shift,
    /// At the point and along the push.
    pub share: Fx,
}

impl Give {
    pub fn of_particle(share: Fx) -> Give {
        Give { share, ..Give::default() }
    }
}

impl Partner {
    /// `before` is the awake bodies as the tick began.
    pub fn new(world: &World, id: BodyId, before: &[Motion], origin: Vec3) -> Option<Partner> {
        let (body, traits) = (world.state.body(id)?, world.state.traits_of(id)?.clone());
        let was = before.binary_search_by_key(&id, |it| it.id).ok().map(|slot| before[slot]);
        let time_step = world.state.time_step();
        // A sleeper that was struck began where it was, which is not known. This is near.
        let was = was.unwrap_or(Motion {
            pose: Pose { at: body.pose().at - time_step.travel(body.velocity()), ..body.pose() },
            ..body.motion
        });
        let shifted = world.state.softs.shifted.get(&id);
        let poses = [shifted.copied().unwrap_or(was.pose), body.pose()]
            .map(|pose| Pose { at: pose.at - origin, ..pose });
        let turn = match poses[0].rotation == poses[1].rotation {
            true => Vec3::ZERO,
            false => (poses[1].rotation * poses[0].rotation.inverse()).to_rotation_vector(),
        };
        Some(Partner {
            id,
            time_step,
            poses,
            is_awake: !body.is_asleep() || shifted.is_some(),
            is_used: false,
            briskness: 0,
            core: None,
            is_coming: false,
            load_substeps: 0,
            delta: [poses[1] * traits.centre - poses[0] * traits.centre, turn],
            gain: time_step.travel(body.velocity() - was.velocity),
            path: Default::default(),
            off: Default::default(),
            preload: Default::default(),
            inverse_inertia: traits.inverse_inertia_at(poses[1].rotation),
            traits,
        })
    }

    pub fn gives_way(&self) -> bool {
        self.is_awake && self.traits.is_dynamic()
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.is_awake || self.delta != Shift::default()
    }

    /// In a substep of length h, a force F draws a particle of mass m by F h² / m. That must be well under a cell, or the load slips through.
    pub fn bear(&mut self, load: &Load, fabric: &Fabric, particles: usize) {
        self.preload = load.steady;
        let force =
            load.last[0].length().max(load.steady[0].length()).wide_mul(self.traits.kilograms);
        let drawn = force.div_up_to(fabric.mass, fx!(100000)) * particles as i32;
        self.load_substeps = (drawn.sqrt() / (fabric.spacing / 4).sqrt() / USUAL_RATE).floor();
    }

    /// From its centre to a place, as the tick began.
    pub fn arm(&self, place: Vec3) -> Vec3 {
        place - self.poses[0] * self.traits.centre
    }

    /// How far the rigid step moved a point of it.
    pub fn travel_at(&self, arm: Vec3) -> Vec3 {
        at_arm(self.delta, arm)
    }

    /// How far that moved any point, or a little more.
    pub fn fastest_travel(&self) -> Fx {
        self.delta[0].length_bound() + self.delta[1].length_bound() * self.traits.rim()
    }

    /// If it is small for how far it goes past a soft body that travels so far, finds the substeps in which it would cross a third of a cell,
    /// and turn by a fifth of a radian.
    pub fn find_briskness(&mut self, travel: Vec3, fabric: &Fabric) {
        let spacing = fabric.spacing;
        // These are all for 1/60 s, as counts of substeps are.
        let parts = self.time_step.parts();
        let (traits, turn) = (&self.traits, self.delta[1].length_bound() * parts);
        let passing = (self.delta[0] - travel).length_bound() * parts + turn * traits.rim();
        let is_quick = passing * 2 > traits.reach.max(spacing.min(traits.inner_radius));
        // A point's path bends from its tangent by r θ² / 2, which may be all that a thin body and a thin cloth have.
        let whirls = turn * turn * traits.rim() * 4 > fabric.radius / 2 + traits.inner_radius;
        // A heavy one stretches the cells, and the cloth may then snap back past it.
        let is_unsteady = (self.delta[0].length_bound() + self.gain.length_bound() * 8 * parts)
            * parts
            > fx!(0.003);
        let is_heavy =
            self.load_substeps > fabric.substeps as i32 && traits.kilograms / 4 > fabric.mass;
        let plunges = is_heavy && is_unsteady;
        if traits.inner_radius > Fx::ZERO && (is_quick || whirls || plunges) {
            self.briskness = (passing * 3 / spacing).floor().max((turn * 5).floor()).max(1);
            let needs_core = traits.is_dynamic() && !traits.shape.is_sphere();
            let centre = needs_core.then(|| traits.shape.way_out(traits.centre, Fx::ZERO));
            self.core = centre.flatten().and_then(|(_, distance)| Shape::sphere(-distance).ok());
        }
    }

    /// How far it had gone in this tick, so many substeps ago.
    #[inline]
    fn shift(&self, ago: usize) -> Shift {
        each(|k| self.path[ago][k] + self.off[ago][k])
    }

    /// Where it was as the last substep began.
    pub fn last_pose(&self) -> Pose {
        let ([travel, turn], first) = (self.shift(1), self.poses[0]);
        let rotation = Quat::from_rotation_vector(turn) * first.rotation;
        Pose::new(first * self.traits.centre + travel - rotation * self.traits.centre, rotation)
    }

    /// How far its turning moved its surface in that substep.
    pub fn last_swing(&self) -> Fx {
        (self.shift(0)[1] - self.shift(1)[1]).length_bound() * self.traits.rim()
    }

    /// As [`Partner::moved`], a substep ago.
    pub fn moved_before(&self, arm: Vec3) -> Vec3 {
        at_arm(self.shift(1), arm)
    }

    /// Takes it to this share of the tick, with so many substeps in a second.
    pub fn advance(&mut self, share: Fx, rate: i32) {
        let curve = self.gain * ((share * share - share) / 2);
        self.path = [[self.delta[0] * share + curve, self.delta[1] * share], self.path[0]];
        if self.gives_way() {
            self.off = [
                each(|k| self.off[0][k] * 2 - self.off[1][k] - self.preload[k] / (rate * rate)),
                self.off[0],
            ];
        }
    }

    /// How far a point of it has moved in this tick. It turns along the tangent, which keeps a wheel's rim where it is.
    #[inline]
    pub fn moved(&self, arm: Vec3) -> Vec3 {
        at_arm(self.shift(0), arm)
    }

    /// The same in this substep.
    #[inline]
    pub fn step(&self, arm: Vec3) -> Vec3 {
        let [now, before] = [self.shift(0), self.shift(1)];
        at_arm(each(|k| now[k] - before[k]), arm)
    }

    /// Where a point of it is, and its arm. `arms` is that before the rigid step and after.
    pub fn anchor(&self, centre: Vec3, arms: [Vec3; 2], share: Fx) -> (Vec3, Vec3) {
        let arm = arms[0] + (arms[1] - arms[0]) * share;
        (centre + self.path[0][0] + arm + at_arm(self.off[0], arm), arm)
    }

    pub fn give(&self, way: Vec3, arm: Vec3, reference: Wide) -> Give {
        if !self.gives_way() {
            return Give::default();
        }
        let (ratio, moment) =
            (reference.div_up_to(self.traits.kilograms, fx!(10000)), arm.cross(way));
        let (travel, turn) =
            self.traits.locks.hold(way * ratio, self.inverse_inertia * moment * ratio);
        Give { shift: [travel, turn], share: (way.dot(travel) + moment.dot(turn)).max(Fx::ZERO) }
    }

    #[inline]
    pub fn push(&mut self, give: &Give, by: Fx) {
        self.is_used = true;
        if self.gives_way() {
            self.off[0] = each(|k| self.off[0][k] + give.shift[k] * by);
        }
    }

    /// Moves the body itself by all that it gave way, and tells what load it now bears.
    pub fn finish(&self, world: &mut World, rate: i32, old: Option<&Load>) -> Option<Load> {
        let Some(slot) = world.state.slot(self.id).ok().filter(|_| self.gives_way()) else {
            return old.copied().filter(|_| self.is_used);
        };
        let ([travel, turn], kick) =
            (self.off[0], each(|k| (self.off[0][k] - self.off[1][k]) * rate));
        if self.off != [Shift::default(); 2] {
            let motion = &mut world.state.awake.write()[slot];
            let centre = motion.pose * self.traits.centre + travel;
            motion.pose.rotation =
                Quat::from_rotation_vector(turn.clamp_length(Fx::ONE)) * motion.pose.rotation;
            let at = centre - motion.pose.rotation * self.traits.centre;
            motion.pose.at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
            (motion.velocity, motion.spin) = (motion.velocity + kick[0], motion.spin + kick[1]);
            limit_speed(motion, &self.traits);
            if motion.velocity.length_bound().max(motion.spin.length_bound() * self.traits.reach)
                > STILL_SPEED
            {
                motion.still_ticks = 0;
            }
            world.index.update(&world.state, self.id);
        }
        // A blow lasts one tick, so only the lesser of two ticks' loads counts as steady.
        let now = each(|k| {
            (kick[k] * self.time_step.rate() + self.preload[k]).clamp_length(MOST_LOAD[k])
        });
        let last = old.map_or_else(Shift::default, |it| it.last);
        let lesser = if last[0].wide_dot(last[0]) < now[0].wide_dot(now[0]) { last } else { now };
        self.is_used.then(|| Load {
            body: self.id,
            steady: each(|k| (self.preload[k] + lesser[k]) / 2),
            last: now,
        })
    }
}
