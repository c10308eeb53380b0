//! Has the bodies that a motor or a stiff spring is about to fling look as far ahead as they may go.
//!
//! A body's contacts are sought along the velocity that it begins a tick with. A motor can give a flipper all of its speed
//! within that tick, and it would then be inside the ball before they had a contact.

use super::ActiveJoint;
use crate::clock::TimeStep;
use crate::index::{Index, Proxy, ProxyId};
use crate::joint::JointSpec;
use crate::snapshot::State;
use crate::solver::Plan;
use crate::tuning::MAX_SPIN_MARGIN;
use crate::{Dof, Motor, Spring, World};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use smallvec::SmallVec;

/// Only so many of the bodies that are joined to one side of a motor are taken to be flung with it.
const MOST_FLUNG: usize = 16;
/// A motor that is nearer to its speed than this, in m/s or rad/s, stays within the contacts' usual margin.
const LEAST_LACKING: Fx = fx!(0.3);

/// A spring that gives less speed than this in a tick for each unit of its stretch is too slow to matter.
const LEAST_SNAP: Fx = fx!(20);

/// A motor that has a speed, or a stiff spring.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Running {
    dof: Dof,
    aim: Aim,
    max_force: Wide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Aim {
    /// Its axis is in its joint's first body.
    Speed { speed: Fx, axis: Vec3 },
    /// In a tick of length T it gives about min(ω² T, ω, k / d) times its stretch, which is its snap.
    Place { target: Fx, snap: Fx },
}

impl Running {
    pub fn all(spec: &JointSpec, plan: &Plan, time_step: TimeStep) -> SmallVec<[Running; 1]> {
        let mut all = SmallVec::new();
        for &(dof, Motor { speed, max_force }) in &spec.def.motors {
            let axis = || spec.frames()[0].rotation * [Vec3::X, Vec3::Y, Vec3::Z][dof as usize % 3];
            let aim = (speed != Fx::ZERO).then(|| Aim::Speed { speed, axis: axis() });
            all.extend(aim.map(|aim| Running { dof, aim, max_force }));
        }
        for &(dof, Spring { target, max_force, .. }) in &spec.def.springs {
            // Those between two points come in lattices, and only hold each other back.
            let Some(row) = plan.spring_of(dof).filter(|_| !spec.def.is_distance) else { continue };
            let square = (row.mass.reciprocal() * row.stiffness).to_fx();
            let mut snap = time_step.distance(square).min(square.sqrt());
            if row.damping.mantissa != 0 {
                snap = snap.min((row.damping.reciprocal() * row.stiffness).to_fx());
            }
            let aim =
                (snap >= time_step.part_of(LEAST_SNAP)).then_some(Aim::Place { target, snap });
            all.extend(aim.map(|aim| Running { dof, aim, max_force }));
        }
        all
    }
}

impl World {
    pub(super) fn look_ahead_of_motors(&mut self) {
        self.index.widened.clear();
        if !self.scratch.joints_listed.has_running {
            return;
        }
        for place in 0..self.scratch.joints.len() {
            let active = &self.scratch.joints[place];
            for running in &active.running {
                let lacking = match running.aim {
                    Aim::Speed { speed, axis } => {
                        (speed - active.speed(running.dof, axis, &self.state, &self.index)).abs()
                    }
                    Aim::Place { target, snap } => {
                        let now =
                            self.joint(active.id).map_or(target, |it| it.position(running.dof));
                        (target - now).abs().min(MAX_SPIN_MARGIN) * snap
                    }
                };
                for side in (0..2).filter(|_| lacking > LEAST_LACKING) {
                    active.fling(side, running, lacking, &self.state, &mut self.index);
                }
            }
        }
    }
}

impl ActiveJoint {
    /// How fast it moves in one way.
    #[inline]
    fn speed(&self, dof: Dof, axis: Vec3, state: &State, index: &Index) -> Fx {
        let [a, b] = self.proxies.each(|proxy| proxy.map(|it| &index[it]));
        let [of_a, of_b] = [a, b].each(|proxy| {
            let motion = proxy.filter(|it| it.awake).map(|it| &state.awake[it.slot as usize]);
            motion.map_or(Vec3::ZERO, |it| if dof.turns() { it.spin } else { it.velocity })
        });
        let axis = match self.plan.shape.is_distance() {
            true => self.way_between_anchors([a, b]),
            false => a.map_or(axis, |it| it.frame.basis.turn_fx(axis)),
        };
        axis.dot(of_b - of_a)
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
        &Running { dof, max_force, .. }: &Running,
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
        let (mut gained, rate) = (lacking * share, state.time_step().rate());
        if max_force != Wide::MAX {
            let most = max_force.div_up_to(traits.kilograms * rate, gained.max(Fx::ONE));
            let most =
                if dof.turns() { most.wide_mul(traits.inertia.nimbleness()) } else { most.into() };
            gained = most.min(gained.into()).round();
        }
        let (step, anchor) = (gained / rate, index[first].frame.pose * self.spec.frames()[side].at);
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
            if surge > state.time_step().part_of(own.traits.margin) {
                index.widen(proxy, surge.min(MAX_SPIN_MARGIN));
            }
        }
    }
}
