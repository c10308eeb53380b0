//! Has the bodies that a motor is about to fling look as far ahead as they may go.
//!
//! A body's contacts are sought along the velocity that it begins a tick with. A motor can give a flipper all of its speed
//! within that tick, and it would then be inside the ball before they had a contact.

use super::JointLink;
use crate::index::{Index, ProxyId};
use crate::snapshot::State;
use crate::tuning::{MAX_SPIN_MARGIN, TICK_RATE};
use crate::{Dof, JointDef, Motor, World};
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use smallvec::SmallVec;

/// Only so many of the bodies that are joined to one side of a motor are taken to be flung with it.
const MOST_FLUNG: usize = 16;
/// A motor that is nearer to its speed than this, in m/s or rad/s, stays within the contacts' usual margin.
const LEAST_LACKING: Fx = fx!(0.3);

impl World {
    pub(super) fn look_ahead_of_motors(&mut self) {
        let (state, index) = (&self.state, &mut *self.index);
        for link in self.scratch.joints.iter().filter(|link| link.may_surge(state)) {
            for &(dof, motor) in &link.spec.def.motors {
                let lacking = link.lacking_speed(dof, motor, state, index);
                if lacking > LEAST_LACKING {
                    (0..2).for_each(|side| link.fling(side, (dof, motor), lacking, state, index));
                }
            }
        }
    }
}

/// The speeds of a joint's fastest motors: one that slides, and one that turns.
pub(super) fn top_speeds(def: &JointDef) -> [Fx; 2] {
    [false, true].map(|turns| {
        let own = def.motors.iter().filter(|(dof, _)| dof.turns() == turns);
        own.map(|(_, motor)| motor.speed.abs()).max().unwrap_or_default()
    })
}

impl JointLink {
    /// A quick test, which spares most joints a look at their motors.
    #[inline]
    fn may_surge(&self, state: &State) -> bool {
        let [sliding, turning] = self.top_speeds;
        let spin = |k: usize| self.slots[k].map_or(Vec3::ZERO, |it| state.awake[it as usize].spin);
        sliding * 2 > LEAST_LACKING
            || turning > LEAST_LACKING
                && turning - (spin(1) - spin(0)).length_bound() > LEAST_LACKING
    }

    /// How far one of its motors is from its speed. For one that turns, the direction makes no difference to a contact.
    #[inline]
    fn lacking_speed(&self, dof: Dof, motor: Motor, state: &State, index: &Index) -> Fx {
        let [a, b] = self.slots.map(|slot| {
            let motion = slot.map(|slot| &state.awake[slot as usize]);
            motion.map_or(Vec3::ZERO, |it| if dof.turns() { it.spin } else { it.velocity })
        });
        if dof.turns() || self.spec.def.is_distance {
            return motor.speed.abs() - (b - a).length_bound();
        }
        let axis = self.spec.frames()[0].rotation * [Vec3::X, Vec3::Y, Vec3::Z][dof as usize];
        let axis = self.proxies[0].map_or(axis, |it| index[it].frame.basis.turn_fx(axis));
        if motor.speed == Fx::ZERO { Fx::ZERO } else { (motor.speed - axis.dot(b - a)).abs() }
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
            let agility = traits.inertia.principal.moments[0].reciprocal().to_fx();
            let most = motor.max_force.div_up_to(traits.kilograms * TICK_RATE, gained.max(Fx::ONE));
            let most = if dof.turns() { most.wide_mul(agility) } else { most.into() };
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
