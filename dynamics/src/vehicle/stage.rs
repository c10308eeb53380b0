//! The vehicles' part in a step: their forces before it is solved, and what they learn once it is.

use super::solve::Wheel;
use crate::snapshot::State;
use crate::step::Press;
use crate::{BodyId, World};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// The most of an outside acceleration and angular acceleration that a vehicle expects to last. More is a blow.
const MOST_OUTSIDE: [Fx; 2] = [fx!(20), fx!(10)];
/// Its estimate of those takes in one part in so many of each step's.
const OUTSIDE_STEPS: i32 = 4;

/// What a wheel does to a floor that is dynamic, or that reports its contacts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Load {
    pub floor: BodyId,
    pub acceleration: [Vec3; 2],
    pub at: Vec3,
    pub normal: Vec3,
    pub impulse: Wide,
    pub speed: Fx,
}

/// The velocity that a wheel adds to some debris.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kick {
    pub body: BodyId,
    pub gain: Vec3,
}

/// What comes of one vehicle's solve.
#[derive(Debug, Default)]
pub(super) struct Outcome {
    pub acceleration: [Vec3; 2],
    /// Its velocity and its spin after the step, if nothing else acts on it.
    pub expected: [Vec3; 2],
    pub is_restless: bool,
    pub loads: Vec<Load>,
    /// Those of all the vehicles so far.
    pub kicks: Vec<Kick>,
}

/// What the vehicles keep within a step.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    wheels: Vec<Wheel>,
    outcome: Outcome,
    /// Each vehicle's slot, with what it expects.
    expected: Vec<(usize, [Vec3; 2])>,
    /// Each awake dynamic floor with a vehicle that is on it. The two sleep together.
    pub links: Vec<[BodyId; 2]>,
    /// The sleepers that an awake wheel is on.
    to_wake: Vec<BodyId>,
    /// Those of wheels on floors that report contacts.
    pub presses: Vec<Press>,
}

impl Stage {
    /// The slots of each link's two bodies.
    pub fn linked_slots(&self, state: &State) -> impl Iterator<Item = (u32, u32)> {
        let slot_of = |id: BodyId| Some(state.slot(id).ok()? as u32);
        self.links.iter().filter_map(move |&[floor, own]| slot_of(floor).zip(slot_of(own)))
    }
}

impl World {
    /// Gives each awake vehicle, and what it stands on, the force of its wheels.
    pub(crate) fn push_with_wheels(&mut self) {
        let stage = &mut self.scratch.vehicles;
        stage.expected.clear();
        stage.links.clear();
        stage.presses.clear();
        if self.state.vehicles.is_empty() {
            return;
        }
        let mut stage = std::mem::take(stage);
        let mut vehicles = std::mem::take(&mut self.state.vehicles);
        let mut pushes = Vec::new();
        for slot in 0..self.state.awake.len() {
            let (proxy, motion) = (&self.index[self.index.lined_up[slot]], &self.state.awake[slot]);
            let id = proxy.id;
            let Some(state) = proxy.traits.gear.as_ref().and_then(|_| vehicles.get_mut(id.0))
            else {
                continue;
            };
            let Stage { wheels, outcome, expected, .. } = &mut stage;
            outcome.is_restless = state.drive.skid != Fx::ZERO || state.drive.torque > Fx::ZERO;
            self.solve_vehicle((proxy, motion), state, wheels, outcome);
            if outcome.is_restless || state.steering.speed != Fx::ZERO {
                self.state.awake.write()[slot].still_ticks = 0;
            }
            expected.push((slot, outcome.expected));
            self.accelerate(id, outcome.acceleration);
            for load in std::mem::take(&mut stage.outcome.loads) {
                pushes.extend(self.bear(id, &load, &mut stage));
            }
        }
        // Each vehicle has been solved with only the forces that it began with, so their order is of no account.
        pushes.into_iter().for_each(|(floor, acceleration)| self.accelerate(floor, acceleration));
        (self.state.vehicles, self.scratch.vehicles) = (vehicles, stage);
    }

    /// Notes a wheel's load on its floor, and gives that floor's push if it is awake to take one.
    fn bear(&self, id: BodyId, load: &Load, stage: &mut Stage) -> Option<(BodyId, [Vec3; 2])> {
        let &Load { floor, acceleration, at, normal, impulse, speed } = load;
        let proxy = &self.index[self.index.find(floor)?];
        if let least @ Some(_) = proxy.traits.reports_from {
            let (bodies, normal) =
                if floor < id { ([floor, id], normal) } else { ([id, floor], -normal) };
            stage.presses.push(Press { bodies, impulse, at, normal, speed, least });
        }
        stage.to_wake.extend(proxy.is_sleeper().then_some(floor));
        let is_pushed = proxy.awake && proxy.traits.is_dynamic();
        stage.links.extend(is_pushed.then_some([floor, id]));
        is_pushed.then_some((floor, acceleration))
    }

    /// Has each vehicle learn what contacts and joints gave it, so that its next solve allows for a trailer, a load or a wall.
    pub(crate) fn feel_outside_forces(&mut self) {
        let rate = self.state.time_step().rate();
        for &(slot, [velocity, spin]) in &self.scratch.vehicles.expected {
            let motion = &self.state.awake[slot];
            let Some(state) = self.state.vehicles.get_mut(motion.id.0) else { continue };
            let gained = [motion.velocity - velocity, motion.spin - spin];
            for ((outside, gained), most) in state.outside.iter_mut().zip(gained).zip(MOST_OUTSIDE)
            {
                let most = most / rate;
                *outside += (gained.map(|c| c.clamp(-most, most)) - *outside) / OUTSIDE_STEPS;
            }
        }
    }

    /// Ends a step, by waking the sleepers that wheels are on and knocking debris away.
    pub(crate) fn disturb_what_wheels_met(&mut self) {
        let stage = &mut self.scratch.vehicles;
        if stage.to_wake.is_empty() && stage.outcome.kicks.is_empty() {
            return;
        }
        let (sleepers, mut kicks) =
            (std::mem::take(&mut stage.to_wake), std::mem::take(&mut stage.outcome.kicks));
        sleepers.into_iter().for_each(|id| _ = self.wake(id));
        kicks.dedup_by_key(|kick| kick.body);
        for Kick { body, gain } in kicks {
            if let Some(motion) = self.state.body(body).map(|it| it.motion) {
                self.give_motion(body, motion.velocity + gain, motion.spin);
            }
        }
    }
}
