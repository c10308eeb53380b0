//! Has the bodies that a motor is about to fling look as far ahead as they may go.
//!
//! A body's contacts are sought along the velocity that it begins a tick with. A motor can give a flipper all of its speed
//! within that tick, and it would then be inside the ball before they had a contact.

use super::JointLink;
use crate::index::{Index, Proxy, ProxyId};
use crate::joint::JointSpec;
use crate::snapshot::State;
use crate::tuning::{MAX_SPIN_MARGIN, TICK_RATE};
use crate::{Dof, Motor, World};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use smallvec::SmallVec;

/// Only so many of the bodies that are joined to one side of a motor are taken to be flung with it.
const MOST_FLUNG: usize = 16;
/// A motor that is nearer to its speed than this, in m/s or rad/s, stays within the contacts' usual margin.
const LEAST_LACKING: Fx = fx!(0.3);

/// A motor that has a speed, with its axis in its joint's first body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Running {
    dof: Dof,
    speed: Fx,
    axis: Vec3,
}

impl Running {
    pub fn all(spec: &JointSpec) -> SmallVec<[Running; 1]> {
        let running = spec.def.motors.iter().filter(|(_, motor)| motor.speed != Fx::ZERO);
        let axis = |dof| spec.frames()[0].rotation * [Vec3::X, Vec3::Y, Vec3::Z][dof as usize % 3];
        running.map(|&(dof, Motor { speed, .. })| Running { dof, speed, axis: axis(dof) }).collect()
    }
}

impl World {
    pub(super) fn look_ahead_of_motors(&mut self) {
        let (state, index) = (&self.state, &mut *self.index);
        for link in &self.scratch.joints {
            for running in &link.running {
                let lacking = link.lacking_speed(running, state, index);
                if lacking <= LEAST_LACKING {
                    continue;
                }
                for &motor in link.spec.def.motors.iter().filter(|it| it.0 == running.dof) {
                    (0..2).for_each(|side| link.fling(side, motor, lacking, state, index));
                }
            }
        }
    }
}

impl JointLink {
    /// How far one of its motors is from its speed.
    #[inline]
    fn lacking_speed(&self, running: &Running, state: &State, index: &Index) -> Fx {
        let Running { dof, speed, axis } = *running;
        let [a, b] = self.proxies.each(|proxy| proxy.map(|it| &index[it]));
        let [of_a, of_b] = [a, b].each(|proxy| {
            let motion = proxy.filter(|it| it.awake).map(|it| &state.awake[it.slot as usize]);
            motion.map_or(Vec3::ZERO, |it| if dof.turns() { it.spin } else { it.velocity })
        });
        let axis = match self.shape.is_distance() {
            true => self.way_between_anchors([a, b]),
            false => a.map_or(axis, |it| it.frame.basis.turn_fx(axis)),
        };
        (speed - axis.dot(of_b - of_a)).abs()
    }

    fn way_between_anchors(&self, ends: [Option<&Proxy>; 2]) -> Vec3 {
        let [a, b] = [0, 1].each(|k| {
            let at = self.spec.frames()[k].at;
            ends[k].map_or(at, |it| it.frame.pose * at)
        });
        (b - a).normalized().unwrap_or_default()
    }

    /// One side gains its share of the speed that is lacking, or as much of that as the motor's force can give it in a tick.
    fn fling(
        &self,
        side: usize,
        (dof, motor): (Dof, Motor),
        lacking: Fx,
        state: &State,
        index: &mut Index,
    ) {
        let Some(first) = self.proxies[side].filter(|_| self.slots[side].is_some()) else { return };
        let (traits, other) = (&index[first].traits, self.proxies[1 - side]);
        let behind = other.filter(|_| self.slots[1 - side].is_some());
        let share = behind.map_or(Fx::ONE, |it| {
            let kilograms = index[it].traits.kilograms;
            kilograms / (kilograms + traits.kilograms)
        });
        let mut gained = lacking * share;
        if motor.max_force != Wide::MAX {
            let most = motor.max_force.div_up_to(traits.kilograms * TICK_RATE, gained.max(Fx::ONE));
            let most =
                if dof.turns() { most.wide_mul(traits.inertia.nimbleness()) } else { most.into() };
            gained = most.min(gained.into()).round();
        }
        let (step, anchor) =
            (gained / TICK_RATE, index[first].frame.pose * self.spec.frames()[side].at);
        let mut flung = SmallVec::<[ProxyId; MOST_FLUNG]>::from_slice(&[first]);
        for place in 0..MOST_FLUNG {
            let Some(&proxy) = flung.get(place) else { break };
            let own = &index[proxy];
            let lever = (own.frame.centre - anchor).length_bound() + own.traits.rim();
            let surge = if dof.turns() { step.min(Fx::ONE) * lever } else { step };
            for next in state.jointed_to(own.id).take(MOST_FLUNG).filter_map(|id| index.find(id)) {
                let is_new = Some(next) != other && !flung.contains(&next);
                let is_moved = index[next].awake && index[next].traits.is_dynamic();
                if is_new && is_moved && flung.len() < MOST_FLUNG {
                    flung.push(next);
                }
            }
            if surge > own.traits.margin {
                index.widen(proxy, surge.min(MAX_SPIN_MARGIN));
            }
        }
    }
}
