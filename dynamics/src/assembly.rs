//! Acting on all the bodies that joints hold together, as if they were one.
//!
//! For shares sᵢ = mᵢ / M of the whole mass, and levers rᵢ from the whole's centre, an impulse J at a lever r gives
//!
//! ```text
//! Δv = J / M          Δω = I⁻¹ (r × Δv)          I = Σ sᵢ (Iᵢ + |rᵢ|² E − rᵢ rᵢᵀ)
//! ```
//!
//! where each inertia is for a kilogram. Each body then gains Δv + Δω × rᵢ and Δω, so no joint is jolted.

use crate::body::{Inertia, Motion};
use crate::step::limit_speed;
use crate::{Body, BodyDef, BodyId, BodyKind, Error, Locks, World, limits};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Mat3, Pose, Quat, Vec3, Wide, WideVec3, fx};
use std::collections::BTreeSet;

/// A dynamic body with every other that joints lead to, such as a car with its wheels. It is a list, and changes with nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias("articulation", "multibody", "mechanism"))]
pub struct Assembly {
    bodies: Vec<BodyId>,
    is_anchored: bool,
    mass: Fx,
    centre: Vec3,
    velocity: Vec3,
}

impl Assembly {
    /// Its bodies, in id order.
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    /// Whether a joint holds it to the world, or to a body that is not dynamic.
    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// The mass of all of it.
    pub fn mass(&self) -> Fx {
        self.mass
    }

    /// Where its centre of mass was, when it was asked for.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The velocity of that.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }
}

impl World {
    /// The assembly that a dynamic body is in. A body with no joint is one by itself.
    pub fn assembly(&self, id: BodyId) -> Result<Assembly, Error> {
        let first = Some(self.body(id)?)
            .filter(|it| it.traits.is_dynamic())
            .ok_or(Error::NotDynamic(id))?;
        let (mut found, mut pending, mut is_anchored) = (BTreeSet::from([id]), vec![id], false);
        while let Some(own) = pending.pop() {
            let ties = self.state.ties.get(own.0).into_iter().flat_map(|ties| ties.iter());
            for other in
                ties.filter(|(_, tie)| !tie.joints.is_empty()).map(|(other, _)| BodyId(other))
            {
                let is_loose =
                    other != own && self.state.traits_of(other).is_some_and(|it| it.is_dynamic());
                is_anchored |= !is_loose;
                pending.extend((is_loose && found.insert(other)).then_some(other));
            }
        }
        let all = || found.iter().filter_map(|&id| self.state.body(id));
        let mass = all().fold(Fx::ZERO, |sum, it| sum + it.mass());
        let mean = |of: &dyn Fn(&Body) -> Vec3| {
            let sum = all().fold([Wide::ZERO; 3], |sum, it| {
                let own = of(&it).wide_mul(it.mass()).to_array();
                [0, 1, 2].map(|k| sum[k] + own[k])
            });
            WideVec3::from(sum).div_up_to(mass, limits::DISTANCE.max)
        };
        let centre = first.centre() + mean(&|it| it.centre() - first.centre());
        let velocity = mean(&|it| it.velocity());
        Ok(Assembly { bodies: found.into_iter().collect(), is_anchored, mass, centre, velocity })
    }

    /// Changes the momentum of a body's whole assembly at once, in N·s at the centre of mass of all of it.
    pub fn apply_assembly_impulse(
        &mut self,
        id: BodyId,
        impulse: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        let whole = self.assembly(id)?;
        self.kick_assembly(&whole, impulse.into(), whole.centre);
        Ok(())
    }

    /// The same, at a place in the world.
    pub fn apply_assembly_impulse_at(
        &mut self,
        id: BodyId,
        impulse: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        self.kick_assembly(&self.assembly(id)?, impulse.into(), limits::check_place(at)?);
        Ok(())
    }

    /// Sets a body's whole assembly moving as one, with a velocity at its centre of mass and a spin about that.
    pub fn set_assembly_motion(
        &mut self,
        id: BodyId,
        velocity: Vec3,
        spin: Vec3,
    ) -> Result<(), Error> {
        let whole = self.assembly(id)?;
        let mut velocities = Vec::new();
        for body in whole.bodies.iter().filter_map(|&id| self.state.body(id)) {
            let own = velocity + spin.cross(body.centre() - whole.centre);
            BodyDef::check_motion(BodyKind::Dynamic, body.traits.reach, own, spin)?;
            velocities.push((body.id(), own));
        }
        velocities.into_iter().try_for_each(|(id, own)| self.set_motion(id, own, spin))
    }

    /// Teleports a body, and with it the rest of its assembly as that lies about it. Their velocities turn with them.
    pub fn set_assembly_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let from = self.body(id)?.pose();
        let turn = pose.rotation * from.rotation.inverse();
        let mut moved = Vec::new();
        for body in self.assembly(id)?.bodies.into_iter().filter_map(|id| self.state.body(id)) {
            let to = if body.id() == id { pose } else { pose * body.pose().relative_to(from) };
            limits::check_place(to.at)?;
            moved.push((body.id(), to, [body.velocity(), body.spin()].map(|it| turn * it)));
        }
        for (id, to, [velocity, spin]) in moved {
            self.set_pose(id, to)?;
            self.give_motion(id, velocity, spin);
        }
        Ok(())
    }

    pub(crate) fn kick_assembly(&mut self, whole: &Assembly, impulse: WideVec3, at: Vec3) {
        let bodies = || whole.bodies.iter().filter_map(|&id| self.state.body(id));
        let (mut inertia, mut reach) = (Mat3::from_diagonal(Vec3::ZERO), Fx::ZERO);
        for body in bodies() {
            let (lever, share) = (body.centre() - whole.centre, body.mass() / whole.mass);
            let (turn, own) = (body.pose().rotation, body.inertia_per_kilogram());
            for (row, axis) in inertia.rows.iter_mut().zip([Vec3::X, Vec3::Y, Vec3::Z]) {
                *row += (turn * (own * (turn.inverse() * axis)) + lever.cross(axis.cross(lever)))
                    * share;
            }
            reach = reach.max(lever.length() + body.traits.reach);
        }
        let inverse = Inertia::new(inertia, reach)
            .inverse
            .turned(&Basis::from_fx(Quat::IDENTITY), Locks::NONE);
        let linear = impulse.div_up_to(whole.mass, fx!(400));
        let moment = (at - whole.centre).clamp_length(limits::LENGTH.max).cross(linear);
        let angular = WideVec3::from(inverse.to_matrix().rows.map(|row| row.wide_dot(moment)));
        let angular = angular.div_up_to(Fx::ONE, fx!(2000));
        let gained = bodies().map(|it| {
            (
                it.id(),
                it.velocity() + linear + angular.cross(it.centre() - whole.centre),
                it.spin() + angular,
            )
        });
        for (id, velocity, spin) in Vec::from_iter(gained) {
            self.give_motion(id, velocity, spin);
        }
    }

    /// Wakes a dynamic body with this motion, or as much of it as its locks and the limits allow.
    pub(crate) fn give_motion(&mut self, id: BodyId, velocity: Vec3, spin: Vec3) {
        self.wake(id).ok();
        let (Some(body), Ok(slot)) = (self.state.body(id), self.state.slot(id)) else { return };
        let (velocity, spin) = body.traits.locks.hold(velocity, spin);
        let mut motion = Motion { velocity, spin, ..body.motion };
        limit_speed(&mut motion, body.traits);
        self.state.awake.write()[slot] = motion;
        self.index.update(&self.state, id);
    }
}
