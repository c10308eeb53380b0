//! A vehicle's `look`: the shapes that its chassis and its wheels are drawn as.

use super::keys::CarLookSpec;
use super::vehicle::{Axle, Chassis, Vehicle};
use crate::file::{Bounds, FileError, Keys, Kind};
use crate::scene::{Colour, Item, Look, Shapes};
use ninepin_collide::{Shape, ShapeError};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use std::fmt::Debug;

const PAINTS: [(&str, u32); 15] = [
    ("body", 0xc0392b),
    ("cabin", 0xc0392b),
    ("trim", 0x222222),
    ("glass", 0x88aaff),
    ("light", 0xfff5d0),
    ("tail", 0x7a0c0c),
    ("amber", 0xff9900),
    ("tyre", 0x1a1a1a),
    ("rim", 0x9a9a9a),
    ("chrome", 0xdddddd),
    ("seat", 0x333333),
    ("hook", 0xcc0000),
    ("spring", 0xcc0000),
    ("damper", 0x333333),
    ("arm", 0x555555),
];
/// How much of what is behind it opaque `glass` hides, of 255.
const TINT: u8 = 90;

/// How one vehicle is drawn.
#[derive(Clone, Debug)]
pub(crate) struct CarLook {
    pub chassis: Look,
    /// One for each axle.
    pub wheels: Vec<Look>,
}

/// Gathers shapes. One that is too small to make is left out.
struct Painter {
    paints: Vec<(&'static str, Option<Colour>)>,
    items: Vec<Item>,
}

struct Details {
    segments: i32,
    spokes: i32,
    rim: Fx,
    coils: i32,
    coil_radius: Fx,
    wire: Fx,
    arm: Fx,
}

impl CarLook {
    pub(super) fn read(
        fields: &Keys<CarLookSpec>,
        vehicle: &Vehicle,
    ) -> Result<CarLook, FileError> {
        let paint = fields.paint().table()?.only(&PAINTS.map(|paint| paint.0))?;
        let mut painter = Painter { paints: Vec::new(), items: Vec::new() };
        for (name, usual) in PAINTS {
            // With no colour of their own, these take the part's.
            let usual = (name != "cabin").then_some(Colour::opaque(usual));
            painter
                .paints
                .push((name, paint.optional(name, |it| Colour::read(it, Bounds::None))?.or(usual)));
        }
        let colour = painter.paints[0].1.take();
        let details = Details {
            segments: fields.segments().get()?.max(3) as i32,
            spokes: fields.spokes().get()? as i32,
            rim: fields.rim().get()?,
            coils: fields.coils().get()? as i32,
            coil_radius: fields.coil_radius().get()?,
            wire: fields.wire().get()?,
            arm: fields.arm().get()?,
        };
        painter.body(&vehicle.body);
        vehicle.seats.iter().for_each(|&seat| painter.seat(seat));
        vehicle.axles.iter().for_each(|axle| painter.suspension(axle, &details));
        let chassis = painter.finish(colour);
        let wheel = |axle| {
            painter.wheel(axle, &details);
            painter.finish(None)
        };
        Ok(CarLook { chassis, wheels: vehicle.axles.iter().map(wheel).collect() })
    }
}

impl Painter {
    fn put(&mut self, paint: &str, pose: Pose, shape: Result<Shape, ShapeError>) {
        let mut colour = self.paints.iter().find(|it| it.0 == paint).and_then(|it| it.1);
        if let (Some(Colour([.., opacity @ u8::MAX])), "glass") = (&mut colour, paint) {
            *opacity = TINT;
        }
        self.items.extend(shape.map(|shape| Item { pose, colour, ..Item::plain(shape) }));
    }

    fn block(&mut self, paint: &str, at: [Fx; 3], size: [Fx; 3]) {
        self.put(paint, Pose::at(at.into()), Shape::cuboid(size.into()));
    }

    fn finish(&mut self, colour: Option<Colour>) -> Look {
        Look::of(colour, Shapes::of(&std::mem::take(&mut self.items)))
    }

    fn body(&mut self, body: &Chassis) {
        let (Vec3 { x, y, z }, zero) = (body.size, Fx::ZERO);
        self.block("body", [zero; 3], [x, y, z]);
        self.block("trim", [zero, -y * fx!(0.42), zero], [x * fx!(0.98), y / 5, z * fx!(1.02)]);
        self.block("hook", [-x * fx!(0.53), -y / 3, zero], [x / 40, y / 10, z / 25]);
        for side in [-1, 1] {
            self.block("chrome", [x * side / 2, -y / 3, zero], [x / 30, y / 6, z * fx!(0.96)]);
            self.block("light", [x / 2, y / 5, z * side / 3], [x / 100, y / 5, z / 6]);
            self.block("amber", [x / 2, y / 5, z * side * fx!(0.46)], [x / 100, y / 5, z / 20]);
            self.block("tail", [-x / 2, y / 5, z * side * fx!(0.38)], [x / 100, y / 5, z / 6]);
        }
        if let Some(cabin) = body.cabin {
            let ([length, width], top) = (cabin.top, y / 2 + cabin.height);
            self.put("glass", Pose::IDENTITY, cabin.hull(y / 2));
            self.block(
                "cabin",
                [cabin.at, top, zero],
                [length * fx!(1.04), cabin.height / 12, width * fx!(1.04)],
            );
        }
    }

    fn seat(&mut self, Vec3 { x, y, z }: Vec3) {
        self.block("seat", [x - fx!(0.2), y + fx!(0.15), z], [fx!(0.08), fx!(0.6), fx!(0.45)]);
    }

    fn suspension(&mut self, axle: &Axle, details: &Details) {
        let Details { coils, coil_radius, wire, arm, .. } = *details;
        let (hub, inner) = (axle.hub(1).y, (axle.track - axle.tyre.width) / 2);
        self.block("arm", [axle.at, hub, Fx::ZERO], [arm * 2, arm * 2, inner * 2]);
        for side in [-1, 1] {
            let at = |y| Pose::at(Vec3::new(axle.at, y, (inner - coil_radius) * side));
            let length = axle.mount - hub;
            self.put("damper", at(hub + length / 2), Shape::cylinder(coil_radius / 2, length));
            for k in 0..coils {
                let y = hub + length * (2 * k + 1) / (2 * coils);
                self.put("spring", at(y), Shape::cylinder(coil_radius, wire));
            }
        }
    }

    fn wheel(&mut self, axle: &Axle, details: &Details) {
        let (radius, width) = (axle.tyre.radius, axle.tyre.width);
        let turned = |k: i32, of: i32| Quat::from_axis_angle(Vec3::Z, Fx::PI * 2 * k / of);
        let disc = |radius: Fx, width: Fx| {
            let rim = (0..details.segments).map(|k| turned(k, details.segments) * Vec3::X * radius);
            Shape::hull(&Vec::from_iter(
                rim.flat_map(|at| [-1, 1].map(|side| at + Vec3::Z * width * side / 2)),
            ))
        };
        let rim = radius * details.rim;
        self.put("tyre", Pose::IDENTITY, disc(radius, width));
        self.put("trim", Pose::IDENTITY, disc(rim, width * fx!(1.02)));
        for rotation in (0..details.spokes).map(|k| turned(k, details.spokes)) {
            let spoke = Shape::cuboid(Vec3::new(rim, rim / 4, width * fx!(1.08)));
            self.put("rim", Pose::new(rotation * Vec3::X * rim / 2, rotation), spoke);
        }
    }
}
