//! How cars take part in a scene.

use super::controls::pass_controls;
use super::count::{count_car, count_vehicle};
use super::file::part::{CarStart, read_chassis, read_start};
use super::file::read_vehicles;
use super::hits::hit_beings;
use super::keys::{CarSpec, OfAction, OfPart, OfWorld};
use super::look::CarLook;
use super::running::run_cars;
use super::tyres::{Grounds, Treads, Tyres, feel_ground, rolling_wheels};
use super::view::Car;
use super::{Cars, fit_wheels, make_car, roll_wheels, wheels_of};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Actor, Change, Mover, Rule, Traced};
use crate::rules::beings::Driven;
use crate::rules::seats::{Cab, CabOf, Seats};
use crate::scene::{
    Build, Counter, Error, Look, Part, PartId, Reader, Scene, Tally, Touch, expand,
};
use ninepin_dynamics::{Body, BodyDef, BodyKind};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};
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
        let (vehicles, looks) = read_vehicles(reader.file, scene.physics.gravity())?;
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
        scene.aside_mut::<Tyres>().0.clear();
        run_cars(scene);
    }

    fn edits_contacts(scene: &Scene) -> bool {
        scene.aside::<Tyres>().is_some_and(|tyres| !tyres.0.is_empty())
    }

    fn touch(&self, mut touch: Touch) {
        touch.aside::<Tyres>().into_iter().for_each(|tyres| tyres.touch(&mut touch));
    }

    fn move_parts(scene: &mut Scene) {
        hit_beings(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            _ if scene.rule::<Cars>().all.get(part.0).is_none() => {}
            Change::VelocitySet => roll_wheels(scene, part),
            Change::Lifted => wheels_of(scene, part).for_each(|wheel| scene.lift(wheel)),
            Change::SetDown => _ = fit_wheels(scene, part),
            Change::Removing => _ = scene.rule_mut::<Cars>().all.remove(part.0),
            _ => {}
        }
    }

    fn mover(part: &Part) -> Option<Mover> {
        part.is_wheel().then_some(Mover::Attached)
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(CabOf(seat, cab)) = question.downcast_mut() {
            let vehicle = scene.car(*seat).ok().map(|car| car.vehicle());
            *cab = vehicle
                .map(|it| Cab { on_top: it.roof().max(it.size().z), standing: it.standing() });
        } else if let Some(Treads(places)) = question.downcast_mut() {
            let under = |(car, _, wheel): (Car, _, Body)| {
                wheel.centre() + car.part().pose().rotation * -Vec3::Y * wheel.reach()
            };
            places.extend(rolling_wheels(scene).map(under));
        }
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(Driven(being, controls)) = message.downcast_mut() {
            pass_controls(scene, *being, controls);
        } else if let Some(Grounds(grounds)) = message.downcast_mut() {
            *scene.aside_mut() = feel_ground(scene, grounds);
        }
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.vehicles.iter().map(|vehicle| ("vehicle", vehicle.name().into())).collect()
    }

    fn look<'s>(part: &Part<'s>) -> Option<&'s Look> {
        let look_of = |car: Car| part.scene.aside::<Vec<CarLook>>()?.get(car.place_of_vehicle());
        match part.as_wheel() {
            Some((car, k)) => look_of(car)?.wheels.get(k / 2),
            None => Some(&look_of(part.car()?)?.chassis),
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        let car = part.car()?;
        let figures = [
            ("throttle", car.throttle()),
            ("steer", car.steer()),
            ("brake", car.pedals().brake),
            ("gear", car.gear().into()),
            ("rpm", car.rpm()),
            ("torque", car.torque()),
        ];
        Some(("car", Traced::object(figures.map(|(key, number)| (key, Traced::Number(number))))))
    }
}
