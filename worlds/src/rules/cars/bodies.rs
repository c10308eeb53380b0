//! The bodies and joints that a vehicle is made of.

use super::vehicle::{Axle, Cabin, MOST_LOCK, Suspension, Tyre, Vehicle};
use crate::scene::{Error, Item, LayerNames, Solid};
use ninepin_collide::{Shape, ShapeError};
use ninepin_dynamics::{BodyDef, Dof, JointDef, Material, World};
use ninepin_fixed::{Fx, Mat3, Pose, Vec3};

impl Cabin {
    /// It stands on a floor this high.
    pub fn hull(&self, floor: Fx) -> Result<Shape, ShapeError> {
        let rings = [(self.base, floor), (self.top, floor + self.height)];
        let corners = rings.into_iter().flat_map(|([length, width], y)| {
            [(-1, -1), (-1, 1), (1, -1), (1, 1)]
                .map(|(x, z)| Vec3::new(self.at + length * x / 2, y, width * z / 2))
        });
        Shape::hull(&Vec::from_iter(corners))
    }
}

impl Vehicle {
    /// The body's box, and the cabin's hull.
    pub(super) fn shapes(&self) -> Result<Vec<Shape>, ShapeError> {
        let cabin = self.body.cabin.map(|cabin| cabin.hull(self.body.size.y / 2));
        [Shape::cuboid(self.body.size)].into_iter().chain(cabin).collect()
    }

    /// Makes a body of that solid into the chassis.
    pub(crate) fn chassis(&self, def: BodyDef) -> BodyDef {
        let friction = self.body.friction;
        def.mass(self.body.mass)
            .centre_of_mass(self.body.centre)
            .material(Material::new(friction, friction, Fx::ZERO))
            .layers(LayerNames::CAR)
            .continuous(true)
            .asleep(false)
    }

    pub(super) fn plain_chassis(&self) -> Result<BodyDef, Error> {
        let items = self.shapes().ok().map(|shapes| shapes.into_iter().map(Item::plain).collect());
        let solid = items
            .and_then(|items| Solid::new(items).ok())
            .ok_or(ninepin_dynamics::Error::NoInside)?;
        Ok(self.chassis(BodyDef::dynamic(solid.shape)))
    }

    /// Puts one together, so that a file is refused for what would fail later.
    pub(super) fn try_out(&self, world: &mut World) -> Result<(), Error> {
        let chassis = world.add(self.plain_chassis()?)?;
        for (axle, hub) in self.corners() {
            let wheel = world.add(axle.tyre.body()?.pose(hub))?;
            world.add_joint(chassis, wheel, axle.joint(hub))?;
        }
        Ok(())
    }
}

impl Tyre {
    pub fn body(&self) -> Result<BodyDef, Error> {
        let ball = Shape::sphere(self.radius).map_err(|_| ninepin_dynamics::Error::NoInside)?;
        // Materials mix as a geometric mean, so on the standard one this gives the tyre's own friction.
        let (square, Material { friction, grip, .. }) =
            (self.friction * self.friction, Material::STANDARD);
        let material = Material::new(square / friction, square / grip, Fx::ZERO);
        // A disc's inertia, but about every axis, so that it does not wobble.
        let inertia = Vec3::splat(self.mass * self.radius * self.radius / 2);
        Ok(BodyDef::dynamic(ball)
            .mass(self.mass)
            .inertia(Mat3::from_diagonal(inertia))
            .material(material.with_rolling_resistance(self.rolling_resistance))
            .layers(LayerNames::CAR)
            .walkable(false))
    }
}

impl Axle {
    /// For a wheel that is at rest at `hub`, in the world. A positive twist rolls it forward. Its springs
    /// and its motor are set on each tick.
    pub fn joint(&self, hub: Pose) -> JointDef {
        let Suspension { travel, sag, .. } = self.suspension;
        let lock = if self.steered { MOST_LOCK } else { Fx::ZERO };
        JointDef::six_way(hub.at, hub.rotation * -Vec3::Z, hub.rotation * Vec3::Y)
            .free(Dof::Twist)
            .limit_on(Dof::SUSPENSION, -sag, travel - sag)
            .limit_on(Dof::STEERING, -lock, lock)
    }
}
