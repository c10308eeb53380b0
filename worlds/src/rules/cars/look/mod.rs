//! A vehicle's `look`: the shapes that its chassis and its wheels are drawn as.

mod fittings;
mod model;

pub use fittings::{Fitting, FittingKind};

use super::keys::CarLookSpec;
use super::vehicle::{self, Axle, Chassis, Vehicle};
use crate::file::{Bounds, FileError, Keys, Kind};
use crate::scene::{Colour, Files, Item, Look, Shapes};
use ninepin_collide::{Shape, ShapeError};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use std::fmt::Debug;

const PAINTS: [(&str, u32); 16] = [
    ("body", 0xc0392b),
    ("cabin", 0xc0392b),
    ("trim", 0x222222),
    ("glass", 0x88aaff),
    ("light", 0xfff5d0),
    ("tail", 0x7a0c0c),
    ("reverse", 0xb8b8b8),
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
/// The lenses that light up, and what they shine with.
const LIT: [(&str, FittingKind, u32); 2] =
    [("tail", FittingKind::BrakeLamp, 0xff2a1a), ("reverse", FittingKind::ReverseLamp, 0xffffff)];
/// From a seat to its steering wheel, and that wheel's radius.
const TO_THE_HANDS: Vec3 = ninepin_fixed::vec3!(0.48, 0.28, 0);
const STEERING_WHEEL: Fx = fx!(0.18);
/// How much of what is behind it opaque `glass` hides, of 255.
const TINT: u8 = 90;

/// How one vehicle is drawn.
#[derive(Clone, Debug)]
pub(crate) struct CarLook {
    pub chassis: Look,
    pub wheels: Vec<Look>,
    fittings: Vec<(FittingKind, Pose, Look)>,
}

/// Gathers shapes. One that is too small to make is left out.
struct Painter {
    paints: Vec<Paint>,
    items: Vec<Item>,
}

struct Paint {
    name: &'static str,
    /// With none, it is the part's.
    colour: Option<Colour>,
    is_given: bool,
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
        files: &mut dyn Files,
    ) -> Result<CarLook, FileError> {
        let paint = fields.paint().table()?.only(&PAINTS.map(|paint| paint.0))?;
        let mut painter = Painter { paints: Vec::new(), items: Vec::new() };
        for (name, usual) in PAINTS {
            let given = paint.optional(name, |it| Colour::read(it, Bounds::None))?;
            let colour = given.or((name != "cabin").then_some(Colour::opaque(usual)));
            painter.paints.push(Paint { name, colour, is_given: given.is_some() });
        }
        let colour = painter.paints[0].colour.take();
        let details = Details {
            segments: fields.segments().get()?.max(3) as i32,
            spokes: fields.spokes().get()? as i32,
            rim: fields.rim().get()?,
            coils: fields.coils().get()? as i32,
            coil_radius: fields.coil_radius().get()?,
            wire: fields.wire().get()?,
            arm: fields.arm().get()?,
        };
        let is_bike = vehicle.kind == vehicle::Kind::Motorcycle;
        let mut fittings = Vec::new();
        for (lens, kind, colour) in LIT {
            painter.lenses(lens, &vehicle.body, 2);
            painter.items.iter_mut().for_each(|it| it.colour = Some(Colour::opaque(colour)));
            fittings.push((kind, Pose::IDENTITY, painter.finish(None)));
        }
        if let (vehicle::Kind::Car, Some(&seat)) = (vehicle.kind, vehicle.seats.first()) {
            painter.steering_wheel();
            let raked = Quat::from_axis_angle(Vec3::Z, fx!(-0.4));
            fittings.push((
                FittingKind::SteeringWheel,
                Pose::new(seat + TO_THE_HANDS, raked),
                painter.finish(None),
            ));
        }
        painter.body(&vehicle.body, is_bike);
        vehicle.seats.iter().filter(|_| !is_bike).for_each(|&seat| painter.seat(seat));
        match vehicle.kind {
            vehicle::Kind::Motorcycle => painter.forks(vehicle),
            vehicle::Kind::Tracked => painter.tracks(&vehicle.axles),
            vehicle::Kind::Car => {
                vehicle.axles.iter().for_each(|it| painter.suspension(it, &details))
            }
        }
        let chassis = painter.finish(colour);
        let wheels = vehicle.axles.iter().flat_map(|axle| {
            painter.wheel(axle, &details);
            vec![painter.finish(None); vehicle.kind.wheels_on_an_axle()]
        });
        let mut look = CarLook { chassis, wheels: wheels.collect(), fittings };
        if let Some(key) = fields.model().value() {
            model::read_model(&key, vehicle, &mut painter, files, &mut look)?;
        }
        Ok(look)
    }
}

impl Painter {
    fn paint(&self, name: &str) -> Option<Colour> {
        let mut colour = self.paints.iter().find(|it| it.name == name)?.colour?;
        if let (Colour([.., opacity @ u8::MAX]), "glass") = (&mut colour, name) {
            *opacity = TINT;
        }
        Some(colour)
    }

    fn put(&mut self, paint: &str, pose: Pose, shape: Result<Shape, ShapeError>) {
        let colour = self.paint(paint);
        self.items.extend(shape.map(|shape| Item { pose, colour, ..Item::plain(shape) }));
    }

    fn block(&mut self, paint: &str, at: [Fx; 3], size: [Fx; 3]) {
        self.put(paint, Pose::at(at.into()), Shape::cuboid(size.into()));
    }

    fn finish(&mut self, colour: Option<Colour>) -> Look {
        Look::of(colour, Shapes::of(&std::mem::take(&mut self.items)))
    }

    fn body(&mut self, body: &Chassis, is_bike: bool) {
        let (Vec3 { x, y, z }, zero) = (body.size, Fx::ZERO);
        self.block("body", [zero; 3], [x, y, z]);
        self.block("trim", [zero, -y * fx!(0.42), zero], [x * fx!(0.98), y / 5, z * fx!(1.02)]);
        for side in [-1, 1] {
            self.block("light", [x / 2, y / 5, z * side / 3], [x / 100, y / 5, z / 6]);
            self.block("amber", [x / 2, y / 5, z * side * fx!(0.46)], [x / 100, y / 5, z / 20]);
        }
        if !is_bike {
            self.block("hook", [-x * fx!(0.53), -y / 3, zero], [x / 40, y / 10, z / 25]);
            for end in [-x, x] {
                self.block("chrome", [end / 2, -y / 3, zero], [x / 30, y / 6, z * fx!(0.96)]);
            }
        }
        LIT.iter().for_each(|lens| self.lenses(lens.0, body, 1));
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

    /// A pair at the back, so many hundredths of the body's length thick.
    fn lenses(&mut self, paint: &str, body: &Chassis, thickness: i32) {
        let Vec3 { x, y, z } = body.size;
        let (out, width) = if paint == "tail" { (fx!(0.38), z / 6) } else { (fx!(0.22), z / 10) };
        let size =
            Vec3::new(x * thickness / 100, y / 5, width) * (fx!(0.95) + fx!(0.05) * thickness);
        for side in [-1, 1] {
            self.block(paint, [-x / 2, y / 5, z * out * side], size.to_array());
        }
    }

    /// A motorcycle's forks, saddle and handlebar.
    fn forks(&mut self, vehicle: &Vehicle) {
        let (Vec3 { x, y, z }, zero) = (vehicle.body.size, Fx::ZERO);
        self.block("seat", [-x / 6, y / 2, zero], [x / 2, y / 6, z * fx!(0.9)]);
        for axle in &vehicle.axles {
            let (hub, top) = (axle.hub(0).y, if axle.steered { y } else { zero });
            for side in [-1, 1] {
                let at = Vec3::new(axle.at, (hub + top) / 2, axle.tyre.width * side * fx!(0.7));
                self.put("chrome", Pose::at(at), Shape::cylinder(z / 16, (top - hub).abs()));
            }
            if axle.steered {
                self.block("trim", [axle.at, top, zero], [z / 10, z / 10, z * fx!(1.8)]);
            }
        }
    }

    /// Each track as it lies at rest: over its wheels and under them, and round the two at its ends.
    fn tracks(&mut self, axles: &[Axle]) {
        let mut axles = Vec::from_iter(axles);
        ninepin_fixed::sort::sort_by_rank(&mut axles, |it| {
            [ninepin_fixed::sort::rank_of(it.at), 0]
        });
        let (Some(&back), Some(&front)) = (axles.first(), axles.last()) else { return };
        // Each place on it is an axle, and so many twelfths of a turn from the bottom of that one's wheel.
        let path = (axles.iter().map(|&it| (it, 0)).chain((1..6).map(|k| (front, k))))
            .chain(axles.iter().rev().map(|&it| (it, 6)).chain((7..=12).map(|k| (back, k))));
        for (link, side) in Vec::from_iter(path).windows(2).flat_map(|it| [(it, -1), (it, 1)]) {
            let corners = link.iter().flat_map(|&(axle, k)| {
                let out =
                    Quat::from_axis_angle(Vec3::Z, Fx::PI * k / 6) * -Vec3::Y * axle.tyre.radius;
                let across = Vec3::Z * (axle.tyre.width * fx!(0.55));
                [(fx!(1.05), -1), (fx!(1.05), 1), (fx!(0.88), -1), (fx!(0.88), 1)]
                    .map(|(r, z)| axle.hub(side) + out * r + across * z)
            });
            self.put("arm", Pose::IDENTITY, Shape::hull(&Vec::from_iter(corners)));
        }
    }

    /// A rim and a spoke, about the x axis.
    fn steering_wheel(&mut self) {
        let thickness = STEERING_WHEEL / 6;
        for k in 0..12 {
            let turn = Quat::from_axis_angle(Vec3::X, Fx::PI * k / 6);
            let piece = Shape::cuboid(Vec3::new(thickness, thickness, STEERING_WHEEL * fx!(0.58)));
            self.put("trim", Pose::new(turn * Vec3::Y * STEERING_WHEEL, turn), piece);
        }
        self.block("trim", [Fx::ZERO; 3], [thickness, thickness * 2, STEERING_WHEEL * 2]);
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
