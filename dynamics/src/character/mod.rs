//! A capsule that walks: it slides along walls, steps up, snaps down, and rides what moves.

mod contacts;
mod def;
mod floor;
mod memory;
mod moves;
mod planes;
mod push;
mod ride;
mod size;
mod surroundings;
mod travel;

pub use def::{CharacterDef, Intent, Medium};
pub(crate) use memory::Trips;

use crate::{BodyDef, BodyId, Error, World, limits};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use travel::Trip;

/// A walking capsule. It is state: keep it beside the world's snapshots, and step it after each of the
/// world's steps.
///
/// It has a kinematic body, whose origin is its feet, for dynamic bodies, sensors and queries to meet.
///
/// ```
/// use ninepin_collide::Shape;
/// use ninepin_dynamics::{BodyDef, Character, CharacterDef, Intent, World};
/// use ninepin_fixed::{Pose, fx, vec3};
///
/// let mut world = World::new();
/// world.add(BodyDef::fixed(Shape::cuboid(vec3!(20, 1, 20))?).at(vec3!(0, -0.5, 0)))?;
/// world.add(BodyDef::fixed(Shape::cuboid(vec3!(4, 0.6, 4))?).at(vec3!(0, 0, 3)))?;
///
/// let mut walker = Character::new(&mut world, CharacterDef::default(), Pose::IDENTITY)?;
/// for _ in 0..60 {
///     world.step();
///     walker.step(&mut world, &Intent::walking(vec3!(0, 0, 2)))?;
/// }
/// assert!((walker.pose().at - vec3!(0, 0.3, 2)).length() < fx!(0.001));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Character {
    def: CharacterDef,
    body: BodyId,
    pose: Pose,
    up: Vec3,
    /// Its velocity apart from its own walking. On the ground that is its floor's.
    momentum: Vec3,
    /// The velocity of the floor that it was last on.
    carried: Vec3,
    velocity: Vec3,
    footing: Option<Footing>,
    /// How much shorter than its height it has made itself.
    #[serde(default)]
    lowered: Fx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Footing {
    body: BodyId,
    /// That body's pose, as of the last step.
    frame: Pose,
    /// The character's pose in it. It is not worked out again while the character stands still, so no
    /// rounding adds up.
    local: Pose,
    /// The normal of the surface that its feet follow.
    slope: Vec3,
    /// The way off it, if it is not walkable.
    slip: Option<Vec3>,
}

/// What came of a character's step.
#[derive(Clone, Debug, Default)]
pub struct Moved {
    landing: Option<Landing>,
    bumps: SmallVec<[Bump; 4]>,
    stepped: Fx,
    crushed_by: Option<BodyId>,
}

impl Moved {
    /// How it came to the ground, if it did.
    pub fn landing(&self) -> Option<Landing> {
        self.landing
    }

    /// Each body that was in its way.
    pub fn bumps(&self) -> &[Bump] {
        &self.bumps
    }

    /// How far its feet jumped up a step, or down one if this is negative. A camera smooths that.
    pub fn stepped(&self) -> Fx {
        self.stepped
    }

    /// The moving body that has squeezed it against something, and is now passing through it.
    pub fn crushed_by(&self) -> Option<BodyId> {
        self.crushed_by
    }
}

/// A character's velocity as it landed, apart from its own walking and from its floor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Landing {
    /// Downward.
    pub speed: Fx,
    /// Across. The character has lost it; add it to the next [`Intent::walk`] to keep it.
    pub skid: Vec3,
}

/// Where a character met a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bump {
    /// The body.
    pub body: BodyId,
    /// The place on it.
    pub at: Vec3,
    /// From it toward the character.
    pub normal: Vec3,
}

impl Character {
    /// Adds one with its feet at a pose, whose +y is up and whose +z is the way that it faces. It stands on
    /// any ground that is within a step or a snap.
    pub fn new(world: &mut World, def: CharacterDef, pose: Pose) -> Result<Character, Error> {
        Character::with_body(world, def, pose, |body| body)
    }

    /// The same, with `change` given the description of its body, as to tag it or have it report contacts.
    pub fn with_body(
        world: &mut World,
        def: CharacterDef,
        pose: Pose,
        change: impl FnOnce(BodyDef) -> BodyDef,
    ) -> Result<Character, Error> {
        def.check()?;
        let capsule =
            BodyDef::kinematic(def.shape(Fx::ZERO)?).pose(pose).layers(def.layers).walkable(false);
        let (body, zero) = (world.add(change(capsule))?, Vec3::ZERO);
        let up = pose.rotation * Vec3::Y;
        let mut character = Character {
            def,
            body,
            pose,
            up,
            momentum: zero,
            carried: zero,
            velocity: zero,
            footing: None,
            lowered: Fx::ZERO,
        };
        character.settle(world).map(|_| character)
    }

    /// Its measures.
    pub fn def(&self) -> &CharacterDef {
        &self.def
    }

    /// Which way is up for it.
    pub fn up(&self) -> Vec3 {
        self.up
    }

    /// Its body. To be rid of the character, remove that.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Where its feet are, and how it faces.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// The same once its floor has taken it along, as its next step begins by doing.
    pub fn ridden_pose(&self, world: &World) -> Pose {
        let mut ridden = *self;
        ridden.ride(world);
        ridden.pose
    }

    /// Puts it there at once, as after its floor has been teleported.
    #[doc(hidden)]
    pub fn catch_up_with_floor(&mut self, world: &mut World) -> Result<(), Error> {
        self.check(world)?;
        self.ride(world);
        self.bring_body(world)
    }

    /// How it moved in its last step, with its floor.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Its velocity apart from its own walking. On the ground that is its floor's.
    pub fn momentum(&self) -> Vec3 {
        self.momentum
    }

    /// The velocity of the floor that it is on, or was last on.
    pub fn floor_velocity(&self) -> Vec3 {
        self.carried
    }

    /// The body under its feet. It may be one that it is slipping off.
    pub fn floor(&self) -> Option<BodyId> {
        self.footing.map(|footing| footing.body)
    }

    /// Where its feet are in that body's frame. It stays the same to the bit while it stands still.
    pub fn place_on_floor(&self) -> Option<Vec3> {
        self.footing.map(|footing| footing.local.at)
    }

    /// Whether it stands on something walkable.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some_and(|footing| footing.slip.is_none())
    }

    /// Takes it off the ground, with a velocity on top of its floor's. A jump is this, straight up.
    pub fn launch(&mut self, velocity: Vec3) -> Result<(), Error> {
        let momentum =
            (self.momentum + limits::SPEED.check_length(velocity)?).clamp_length(fx!(200));
        (self.velocity, self.momentum) = (self.velocity + momentum - self.momentum, momentum);
        self.footing = None;
        Ok(())
    }

    /// Puts it at a pose, off the ground, with a momentum. [`Character::settle`] stands it there.
    pub fn teleport(&mut self, world: &mut World, pose: Pose, momentum: Vec3) -> Result<(), Error> {
        limits::check_place(pose.at)?;
        limits::SPEED.check_length(momentum)?;
        world.body(self.body)?;
        (self.pose, self.up, self.footing) = (pose, pose.rotation * Vec3::Y, None);
        (self.momentum, self.carried, self.velocity) = (momentum, momentum, momentum);
        self.bring_body(world)
    }

    /// Stands it on any ground that is within a step or a snap, if there is room. Tells whether it did.
    pub fn settle(&mut self, world: &mut World) -> Result<bool, Error> {
        let Some(settled) = self.settled_at(world, self.pose)? else { return Ok(false) };
        *self = Character { velocity: settled.momentum, ..settled };
        self.bring_body(world).map(|()| true)
    }

    /// Where its feet would be if it were put at a pose and settled, if it could stand there.
    pub fn room_at(&self, world: &World, pose: Pose) -> Option<Vec3> {
        let settled = self.settled_at(world, pose).ok().flatten();
        settled.filter(Character::is_grounded).map(|it| it.pose.at)
    }

    /// Moves it through one tick: with its floor, out of the way of what has moved, and as it intends.
    pub fn step(&mut self, world: &mut World, intent: &Intent) -> Result<Moved, Error> {
        let intent = intent.checked()?;
        self.check(world)?;
        self.ride_short_of_walls(world);
        self.turn(intent.up, intent.turn);
        let moved = self.travel(world, intent);

        moved.bumps.iter().for_each(|bump| _ = self.push(world, bump, &intent));
        self.weigh_on_floor(world, intent.medium.gravity);
        self.bring_body(world).map(|()| moved)
    }

    /// Adds one unit in the last place to its x, for desync drills.
    #[doc(hidden)]
    pub fn nudge(&mut self, world: &mut World) {
        self.pose.at.x += Fx::ULP;
        world.nudge(self.body);
    }

    /// It may have been decoded from anything.
    fn check(&self, world: &World) -> Result<(), Error> {
        self.def.check()?;
        limits::check_place(self.pose.at)?;
        limits::SPEED.check_length(self.momentum).and(limits::SPEED.check_length(self.carried))?;
        let is_unit = |way: Vec3| (way.length_bound() - fx!(1.12)).abs() < fx!(0.13);
        let is_sound = |it: Footing| {
            let is_near = it.local.at.largest_component() < fx!(100000);
            is_near && is_unit(it.slope) && it.slip.is_none_or(is_unit)
        };
        match self.footing.is_none_or(is_sound)
            && self.lowered == self.def.within_reach(self.lowered)
        {
            true => world.body(self.body).map(drop),
            false => Err(Error::NoDirection("a character's footing")),
        }
    }

    fn settled_at(&self, world: &World, pose: Pose) -> Result<Option<Character>, Error> {
        let there = Character { pose, up: pose.rotation * Vec3::Y, footing: None, ..*self };
        there.check(world)?;
        let mut trip =
            Trip::new(there, world, Intent { up: there.up, ..Intent::walking(Vec3::ZERO) });
        Ok(trip.settle().then_some(trip.character))
    }

    /// Stands it upright by the shortest arc, and turns it.
    fn turn(&mut self, up: Vec3, angle: Fx) {
        let own = self.pose.rotation * Vec3::Y;
        if (own - up).largest_component() > fx!(0.0000001) {
            let Vec3 { x, y, z } = own.cross(up);
            let arc = Quat::from_array([x, y, z, Fx::ONE + own.dot(up)])
                .filter(|_| own.dot(up) > fx!(-0.9999));
            let over = || Quat::from_axis_angle(self.pose.rotation * Vec3::Z, Fx::PI);
            self.pose.rotation = arc.unwrap_or_else(over) * self.pose.rotation;
        }
        self.up = up;
        // A floor that no longer faces up tells nothing of where the feet will go.
        if let Some(footing) = self.footing.as_mut().filter(|it| it.slope.dot(up) < fx!(0.1)) {
            footing.slope = up;
        }
        if angle != Fx::ZERO {
            self.pose.rotation = Quat::from_rotation_vector(up * angle) * self.pose.rotation;
            if let Some(footing) = &mut self.footing {
                footing.local.rotation = footing.frame.rotation.inverse() * self.pose.rotation;
            }
        }
    }

    /// The body goes on with the floor through the world's next step, so that it does not bar what else rides there.
    fn bring_body(&self, world: &mut World) -> Result<(), Error> {
        let reach = self.def.height
            + self.def.radius
            + self.def.snap_down
            + self.velocity.length_bound() / (world.tick_rate().per_second() / 2);
        world.rouse_within(|_| {
            Some(ninepin_collide::Aabb::around(self.pose.at, Vec3::splat(reach)))
        });
        let body = world.body(self.body)?;
        let (pose, velocity) = (body.pose(), body.velocity());
        if pose != self.pose {
            world.set_pose(self.body, self.pose)?;
        }
        match velocity == self.carried {
            true => Ok(()),
            false => world.set_motion(self.body, self.carried, Vec3::ZERO),
        }
    }
}
