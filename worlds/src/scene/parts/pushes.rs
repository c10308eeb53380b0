//! Pushing parts, alone or with all that is joined to them.

use super::view::Part;
use super::{PartId, PartKey};
use crate::rule::Change;
use crate::scene::Scene;
use crate::scene::error::Error;
use ninepin_dynamics::{Assembly, BodyId, Explosion, limits};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::{Pose, Vec3, WideVec3};

/// A message: an explosion has struck the bodies. A rule strikes what it moves itself, and adds those parts.
pub(crate) struct Blast(pub Explosion, pub Vec<PartId>);

/// A part with every body that joints lead to from it, to act on as one. No joint is jolted by that.
#[derive(Debug)]
#[doc(alias("assembly", "articulation"))]
pub struct Whole<'s> {
    scene: &'s mut Scene,
    body: BodyId,
}

impl Scene {
    /// Strikes a part's dynamic body at its centre of mass, in N·s.
    pub fn apply_impulse(
        &mut self,
        part: impl PartKey,
        impulse: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        Ok(self.physics.apply_impulse(self.pushed_body(part)?, impulse)?)
    }

    /// The same at a place in the world.
    pub fn apply_impulse_at(
        &mut self,
        part: impl PartKey,
        impulse: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        Ok(self.physics.apply_impulse_at(self.pushed_body(part)?, impulse, at)?)
    }

    /// Pushes a part's dynamic body at its centre of mass all through the next tick, in newtons.
    pub fn apply_force(
        &mut self,
        part: impl PartKey,
        force: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        Ok(self.physics.apply_force(self.pushed_body(part)?, force)?)
    }

    /// Turns it all through the next tick, in N·m about the world's axes. [`Scene::physics_mut`] has the other ways to push.
    pub fn apply_torque(
        &mut self,
        part: impl PartKey,
        torque: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        Ok(self.physics.apply_torque(self.pushed_body(part)?, torque)?)
    }

    /// Sets off an explosion, and gives the parts that it struck, in id order. It strikes each jointed thing that is loose as a whole,
    /// and it knocks beings back. A being stands for its limbs in that list.
    pub fn explode(&mut self, explosion: &Explosion) -> Result<Vec<PartId>, Error> {
        let mut explosion = explosion.clone();
        explosion.strikes_assemblies = true;
        let bodies = self.physics.explode(&explosion)?.into_iter();
        let owner = |part: Part| part.parent().filter(Part::is_character).unwrap_or(part).id();
        let parts = bodies.filter_map(|body| self.part_of(body).map(owner)).collect();
        let Blast(_, mut parts) = self.send(Blast(explosion, parts));
        sort_by_rank(&mut parts, |id| [id.0.into(), 0]);
        parts.dedup();
        Ok(parts)
    }

    /// A part that has a dynamic body, with all that is joined to it.
    pub fn whole(&mut self, part: impl PartKey) -> Result<Whole<'_>, Error> {
        let body = self.pushed_body(part)?;
        Ok(Whole { scene: self, body })
    }

    /// A part's dynamic body or the one that it is a piece of.
    fn pushed_body(&self, part: impl PartKey) -> Result<BodyId, Error> {
        let part = self.part(part)?.no_being()?.carrier();
        let body = self.body_of(part.id())?;
        if part.body_def_kind() != Some(ninepin_dynamics::BodyKind::Dynamic) {
            return Err(Error::NotDynamic(part.name().into()));
        }
        Ok(body)
    }
}

impl Whole<'_> {
    /// Its bodies, its mass and its centre, as they are now.
    pub fn assembly(&self) -> Result<Assembly, Error> {
        Ok(self.scene.physics.assembly(self.body)?)
    }

    /// Strikes it at the centre of mass of all of it, in N·s.
    pub fn apply_impulse(&mut self, impulse: impl Into<WideVec3>) -> Result<(), Error> {
        Ok(self.scene.physics.apply_assembly_impulse(self.body, impulse)?)
    }

    /// The same at a place in the world.
    pub fn apply_impulse_at(
        &mut self,
        impulse: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        Ok(self.scene.physics.apply_assembly_impulse_at(self.body, impulse, at)?)
    }

    /// Sets all of it going at one velocity, with no spin. A car's wheels roll along.
    pub fn set_velocity(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.set_motion(velocity, Vec3::ZERO)
    }

    /// The same, with a spin about its centre of mass.
    pub fn set_motion(&mut self, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        self.scene.physics.set_assembly_motion(self.body, velocity, spin)?;
        self.notify(Change::VelocitySet)
    }

    /// Moves the part at once to a pose, and the rest with it as they lie about it. Their velocities turn with them.
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        let (from, mut moves) = (self.scene.physics.body(self.body)?.pose(), Vec::new());
        for &id in self.assembly()?.bodies() {
            let to = pose * self.scene.physics.body(id)?.pose().relative_to(from);
            limits::check_place(to.at)?;
            moves.extend(self.scene.part_of(id).map(|part| (part.id(), to)));
        }
        self.notify(Change::Jumping)?;
        self.scene.physics.set_assembly_pose(self.body, pose)?;
        moves.into_iter().for_each(|(part, to)| self.scene.move_family(part, to));
        Ok(())
    }

    fn notify(&mut self, change: Change) -> Result<(), Error> {
        for &body in self.assembly()?.bodies() {
            if let Some(part) = self.scene.part_of(body).map(|part| part.id()) {
                self.scene.notify(part, change);
            }
        }
        Ok(())
    }
}
