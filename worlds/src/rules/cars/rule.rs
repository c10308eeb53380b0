//! How cars take part in a scene.

use super::controls::pass_controls;
use super::count::{count_car, count_vehicle};
use super::file::part::{CarStart, read_chassis, read_start};
use super::file::read_vehicles;
use super::hits::hit_beings;
use super::keys::{CarSpec, OfAction, OfPart, OfWorld};
use super::look::CarLook;
use super::running::run_cars;
use super::strikes::strike_what_is_hittable;
use super::view::Car;
use super::{Cars, Wheel, make_car, roll_wheels};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Act, Actor, Change, Mover, Rule, Traced, When};
use crate::rules::beings::Driven;
use crate::rules::seats::{Cab, CabOf, Seats};
use crate::scene::{
    Appearance, Build, Counter, Error, Look, Part, PartId, PieceOf, Reader, Scene, Tally, expand,
};
use ninepin_dynamics::{BodyDef, BodyKind};
use ninepin_fixed::state::Page;
use ninepin_fixed::track::Form;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};
use std::any::Any;

impl Rule for Cars {
    type Role = CarStart;
    /// There is one, `right_car`.
    type Effect = ();

    const NAME: &'static str = "cars";
    const NEEDS: &'static [&'static str] = &[Seats::NAME];
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 50;

    fn count_world(file: &Fields, counter: &mut Counter) -> Result<(), FileError> {
        let vehicles = OfWorld::of(file).vehicle().entries()?;
        vehicles.tables().try_for_each(|table| {
            let vehicle = expand(&vehicles, "vehicle", table?.1)?;
            counter.add(count_vehicle(&vehicle), &vehicle)
        })
    }

    fn count_part(file: &Fields, part: &Fields) -> Result<Tally, FileError> {
        let (vehicles, part) = (OfWorld::of(file).vehicle().entries()?, OfPart::of(part));
        let car = part.car().require()?;
        let name = if car.is_table() {
            CarSpec::of(&part.car().table()?).vehicle().value()
        } else {
            Some(car)
        };
        let Some(vehicle) = name.and_then(|name| vehicles.get(name.as_text()?)) else {
            return Ok(Tally::default());
        };
        Ok(count_car(&expand(&vehicles, "vehicle", vehicle.table()?)?))
    }

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        let (vehicles, looks) =
            read_vehicles(reader.file, scene.physics.gravity(), reader.files())?;
        scene.rule_mut::<Cars>().vehicles = Page::new(vehicles);
        *scene.aside_mut::<Vec<CarLook>>() = looks;
        Ok(())
    }

    fn shape_part(scene: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        let key = OfPart::of(&reader.fields).car().require()?;
        let Some((place, vehicle)) = read_chassis(&reader.fields, scene)? else { return Ok(()) };
        build.move_alone(&key)?;
        if reader.scale() != Fx::ONE {
            return Err(key.error("it cannot be scaled").mendable());
        }
        for shape in vehicle.shapes().map_err(|why| key.error(why))? {
            build.add_shape(Pose::IDENTITY, shape, true);
        }
        build.kind = Some(BodyKind::Dynamic);
        build.standing = vehicle.standing();
        build.feet = vehicle.corners().map(|(_, hub)| Vec3 { y: -build.standing, ..hub }).collect();
        build.look =
            scene.aside::<Vec<CarLook>>().and_then(|looks| Some(looks.get(place)?.chassis.clone()));
        Ok(())
    }

    fn finish_body(scene: &Scene, reader: &Reader, body: BodyDef) -> Result<BodyDef, FileError> {
        Ok(read_chassis(&reader.fields, scene)?
            .into_iter()
            .fold(body, |body, (_, vehicle)| vehicle.chassis(body)))
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<CarStart>, FileError> {
        read_start(&reader.fields, scene)
    }

    fn give(scene: &mut Scene, part: PartId, role: &CarStart) -> Result<(), Error> {
        make_car(scene, part, *role)
    }

    fn read_effects(_: &Scene, reader: &mut Reader) -> Result<Vec<()>, FileError> {
        let keys = OfAction::of(&reader.fields);
        let check = |is_asked| {
            if is_asked {
                Ok(())
            } else {
                Err(keys.right_car().error("leave it out, or make it true"))
            }
        };
        keys.right_car().get()?.into_iter().map(check).collect()
    }

    fn take_effect(scene: &mut Scene, _: &(), by: &Actor) -> Result<(), Error> {
        let stranded = scene.being(by.part)?.driving().filter(Car::is_stranded);
        stranded.map(|car| car.part().id()).map_or(Ok(()), |car| scene.right_car(car))
    }

    fn before_physics(scene: &mut Scene) {
        run_cars(scene);
        strike_what_is_hittable(scene);
    }

    fn move_parts(scene: &mut Scene) {
        hit_beings(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if scene.rule::<Cars>().all.get(part.0).is_some() {
            match change {
                Change::VelocitySet | Change::SetDown => _ = roll_wheels(scene, part),
                Change::Lifted => {
                    _ = scene.rule_mut::<Cars>().all.get_mut(part.0).map(|it| it.passing.clear())
                }
                Change::Removing => _ = scene.rule_mut::<Cars>().all.remove(part.0),
                _ => {}
            }
        } else if change == Change::Removing {
            take_off_wheel(scene, part);
        }
    }

    fn intercept(scene: &mut Scene, part: PartId, act: Act) -> Option<Result<(), Error>> {
        let wheel = scene.part(part).ok().filter(Part::is_wheel)?;
        Some(if act == Act::Reset {
            Ok(())
        } else {
            Err(Error::MovesOtherwise(wheel.name().into()))
        })
    }

    fn mover(part: &Part) -> Option<Mover> {
        part.wheel_mover()
    }

    fn pose(part: &Part, _: When) -> Option<Pose> {
        part.wheel_pose()
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(CabOf(seat, cab)) = question.downcast_mut() {
            let vehicle = scene.car(*seat).ok().map(|car| car.vehicle());
            *cab = vehicle
                .map(|it| Cab { on_top: it.roof().max(it.size().z), standing: it.standing() });
        } else if let Some(PieceOf(part, piece)) = question.downcast_mut() {
            let wheel = scene.part(*part).ok().and_then(|it| it.as_wheel());
            *piece = wheel.and_then(|(car, k)| Some(car.running_gear()?.piece_of_wheel(k)));
        } else if let Some(Appearance { part, figure, .. }) = question.downcast_mut() {
            let wheel = scene.part(*part).ok().and_then(|it| it.as_wheel());
            if let Some((axle, _)) = wheel.and_then(|(car, k)| car.vehicle().corners().nth(k)) {
                let onto_axle = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
                *figure = Some((
                    onto_axle,
                    Form::Cylinder { radius: axle.tyre.radius, height: axle.tyre.width },
                ));
            }
        }
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(Driven(being, controls)) = message.downcast_mut() {
            pass_controls(scene, *being, controls);
        }
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.vehicles.iter().map(|vehicle| ("vehicle", vehicle.name().into())).collect()
    }

    fn look<'s>(part: &Part<'s>) -> Option<&'s Look> {
        match part.as_wheel() {
            Some((car, k)) => car.look()?.wheels.get(k),
            None => Some(&part.car()?.look()?.chassis),
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        if let Some((car, k)) = part.as_wheel() {
            return Some(("wheel", traced_wheel(part.scene, car.wheel(k)?)));
        }
        let car = part.car()?;
        let figures = [
            ("throttle", car.throttle()),
            ("steer", car.steer()),
            ("brake", car.pedals().brake),
            ("handbrake", car.handbrake()),
            ("gear", car.gear().into()),
            ("rpm", car.rpm()),
            ("torque", car.torque()),
        ];
        Some(("car", Traced::object(figures.map(|(key, number)| (key, Traced::Number(number))))))
    }
}

fn take_off_wheel(scene: &mut Scene, part: PartId) -> Option<()> {
    let (car, k) = scene.part(part).ok()?.as_wheel()?;
    let chassis = car.part().body()?.id();
    scene.physics.vehicle_mut(chassis)?.wheels.get_mut(k)?.is_on = false;
    scene.physics.wake(chassis).ok()
}

fn traced_wheel(scene: &Scene, wheel: Wheel) -> Traced {
    let contact = wheel.contact.map_or(Traced::of(()), |it| {
        let on = it.on.and_then(|id| Some(scene.part(id).ok()?.named()));
        let slips =
            [("slip_ratio", it.slip_ratio), ("slip_angle", it.slip_angle), ("skid", it.skid)];
        let slips = slips.map(|(key, number)| (key, Traced::Number(number)));
        Traced::object(
            [("at", Traced::vector(it.at)), ("on", Traced::of(on))].into_iter().chain(slips),
        )
    });
    Traced::object([("load", Traced::Number(wheel.load)), ("contact", contact)])
}
