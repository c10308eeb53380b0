//! Cars, motorcycles and tracked vehicles: a chassis on cast wheels, all from one description.

mod bodies;
mod controls;
mod count;
mod engine;
mod file;
mod ground;
mod hits;
pub(crate) mod keys;
mod look;
mod rule;
mod running;
mod steering;
mod strikes;
mod vehicle;
mod view;
mod wheels;

pub use controls::CarMut;
pub use file::part::CarStart;
pub use ground::Ground;
pub use look::{Fitting, FittingKind};
pub use vehicle::{CarPoint, Ride, Vehicle};
pub use view::{Car, Pedals};
pub use wheels::{Wheel, WheelContact};

use crate::file::is_same_name;
use crate::rules::seats::{Seat, Seats};
use crate::scene::{Blueprint, Error, PartId, PartKey, Place, Scene};
use ninepin_dynamics::{BodyDef, JointId};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use running::run_car;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The rule of cars.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cars {
    /// By the chassis's part.
    all: PagedMap<State, PartId>,
    /// In name order.
    vehicles: Page<Vec<Page<Vehicle>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// Its place among the world's.
    vehicle: u32,
    /// The other wheels' ids run on from this.
    first_wheel: PartId,
    /// A car from format 1 has its wheels as bodies on these, until its first step.
    joints: Vec<Option<JointId>>,
    /// The being whose controls it last took.
    driver: Option<PartId>,
    pedal: Option<Fx>,
    throttle: Fx,
    steer: Fx,
    brake: Fx,
    gear: i32,
    /// The ticks until that gear pulls.
    shifting: u32,
    rpm: Fx,
    torque: Fx,
    /// The velocity of the floor that it was last on.
    #[serde(default)]
    floor: Vec3,
    #[serde(default)]
    handbrake: Fx,
    /// What each wheel's friction is multiplied by. It is empty until one is set.
    #[serde(default)]
    grips: Vec<Fx>,
    /// The hittable parts that it passes through, in order.
    #[serde(default)]
    passing: Vec<PartId>,
    /// Those that it has struck and is still near. It strikes each once.
    #[serde(default)]
    struck: Vec<PartId>,
}

impl Scene {
    /// One of the world's vehicles.
    pub fn vehicle(&self, name: &str) -> Result<&Vehicle, Error> {
        Ok(&self.rule::<Cars>().vehicles[place_of_vehicle(self, name)?])
    }

    /// Adds a car with its wheels on, and makes `pose` its home. It is named for the vehicle and its id, as
    /// `buggy#12`. [`Scene::remove`] scraps it.
    pub fn spawn_car(&mut self, vehicle: &str, pose: Pose) -> Result<PartId, Error> {
        let place = place_of_vehicle(self, vehicle)?;
        let vehicle = self.rule::<Cars>().vehicles[place].clone();
        let name = format!("{}#{}", vehicle.name, self.records().next_id());
        let chassis = Blueprint {
            body: Some(vehicle.plain_chassis()?.into()),
            ..Blueprint::bare(name, pose)
        };
        let mut family = wheels_for(&vehicle, &chassis.name, pose);
        family.push(chassis);
        self.check_room_for(&family)?;
        let id = self.add_spawned(family.split_off(family.len() - 1))?;
        make_car(self, id, CarStart { vehicle: place as u32, ..CarStart::default() })?;
        self.anchor_home(id);
        self.begin_aboard(id);
        Ok(id)
    }

    /// Sets a car on its wheels where it is, at rest on its floor and facing as it did.
    pub fn right_car(&mut self, car: impl PartKey) -> Result<(), Error> {
        let car = self.car(car)?;
        let (id, Pose { at, rotation }) = (car.part().id(), car.part().pose());
        let up = self.up_at(at, Vec3::Y).0;
        let ahead = [Vec3::X, Vec3::Y].map(|own| up.cross((rotation * own).cross(up)));
        let rotation = ahead.into_iter().find_map(|ahead| Quat::from_axes(ahead, up));
        let lifted = at + up * (car.vehicle().standing() + fx!(0.2));
        self.set_pose(id, Pose::new(lifted, rotation.unwrap_or_default()))?;
        self.physics.set_motion(self.body_of(id)?, Vec3::ZERO, Vec3::ZERO)?;
        if !self.board(id) {
            roll_wheels(self, id);
        }
        Ok(())
    }
}

fn place_of_vehicle(scene: &Scene, name: &str) -> Result<usize, Error> {
    let place = scene.rule::<Cars>().vehicles.iter().position(|it| is_same_name(&it.name, name));
    place.ok_or_else(|| Error::no_such("vehicle", name))
}

fn wheels_for(vehicle: &Vehicle, car: &str, pose: Pose) -> Vec<Blueprint> {
    let hubs = vehicle.corners().enumerate();
    hubs.map(|(k, (_, hub))| Blueprint::bare(format!("{car}/wheel{k}"), pose * Pose::at(hub)))
        .collect()
}

/// Gives a part that has a chassis's body its wheels and its seats.
pub(crate) fn make_car(scene: &mut Scene, id: PartId, start: CarStart) -> Result<(), Error> {
    let vehicle = scene.rule::<Cars>().vehicles.get(start.vehicle as usize).cloned();
    let vehicle = vehicle.ok_or_else(|| Error::no_such("vehicle", start.vehicle))?;
    let wheels = wheels_for(&vehicle, scene.part(id)?.name(), scene.part(id)?.pose());
    scene.check_room_for(&wheels)?;
    put_on_wheels(scene, id, &vehicle)?;
    let first_wheel = scene.add_spawned(wheels)?;
    let CarStart { pedal, throttle, steer, brake, handbrake, gear, .. } = start;
    let gearbox = vehicle.engine.gearbox();
    let car = State {
        vehicle: start.vehicle,
        joints: Vec::new(),
        driver: None,
        gear: gear.unwrap_or(gearbox.is_some().into()),
        shifting: 0,
        rpm: gearbox.map_or(Fx::ZERO, |it| it.idle_rpm),
        torque: Fx::ZERO,
        floor: Vec3::ZERO,
        grips: Vec::new(),
        passing: Vec::new(),
        struck: Vec::new(),
        first_wheel,
        pedal,
        throttle,
        steer,
        brake,
        handbrake,
    };
    for (wheel, (_, hub)) in (first_wheel.0..).map(PartId).zip(vehicle.corners()) {
        scene.records_mut().adopt(id, wheel, Pose::at(hub));
        scene.records_mut().set_place(wheel, Place::Carried);
    }
    scene.rule_mut::<Cars>().all.insert(id.0, car);
    if !vehicle.seats.is_empty() {
        let doors = Seat::of_car(&vehicle.seats, vehicle.half_width(), vehicle.standing());
        scene.rule_mut::<Seats>().all.insert(id.0, Page::new(doors));
    }
    roll_wheels(scene, id);
    run_car(scene, id);
    Ok(())
}

/// Gives the wheels to a chassis's body, whether that is in physics or lifted out of it.
fn put_on_wheels(scene: &mut Scene, id: PartId, vehicle: &Vehicle) -> Result<(), Error> {
    let fitted = |body: &BodyDef| Page::new(body.clone().wheels(vehicle.wheels()));
    let place = match &scene.part(id)?.record.place {
        Place::Lifted { pose, body } => Place::Lifted { pose: *pose, body: fitted(body) },
        _ => {
            return Ok(scene
                .physics
                .change(scene.body_of(id)?, |it| it.wheels(vehicle.wheels()))?);
        }
    };
    scene.records_mut().set_place(id, place);
    Ok(())
}

/// Has a car's wheels roll as fast as it goes over its floor, and leaves off any whose parts are gone. For another part it does nothing.
pub(crate) fn roll_wheels(scene: &mut Scene, id: PartId) -> Option<()> {
    let car = scene.car(id).ok()?;
    let body = car.part().body()?;
    let floor =
        car.part().floor().map_or(car.state.floor, |floor| floor.velocity_at(body.centre()));
    let (chassis, forward) = (body.id(), body.pose().rotation * Vec3::X);
    let corners = car.vehicle().corners().zip(car.wheel_ids());
    let spins = Vec::from_iter(corners.map(|((axle, hub), wheel)| {
        let speed = (body.velocity_at(body.pose() * hub) - floor).dot(forward);
        scene.part(wheel).ok().map(|_| speed / axle.tyre.radius)
    }));
    scene.rule_mut::<Cars>().all.get_mut(id.0)?.floor = floor;
    for (wheel, spin) in scene.physics.vehicle_mut(chassis)?.wheels.iter_mut().zip(spins) {
        (wheel.is_on, wheel.spin) = (spin.is_some(), spin.unwrap_or_default());
    }
    Some(())
}

/// Takes the bodies from the wheels of a car that format 1 stored, and casts them from where they are, as they spin.
fn fit_former_wheels(scene: &mut Scene, id: PartId) -> Option<()> {
    scene.rule_mut::<Cars>().all.get_mut(id.0)?.joints.clear();
    let car = scene.car(id).ok()?;
    let (vehicle, chassis) = (car.vehicle().clone(), car.part().pose());
    let former = Vec::from_iter(car.wheel_ids().zip(vehicle.corners()).map(|(wheel, (_, hub))| {
        let part = scene.part(wheel).ok()?;
        let Pose { at, rotation } = part.pose().relative_to(chassis);
        let spin = (part.spin() - car.part().spin()).dot(part.pose().rotation * -Vec3::Z);
        let turned = (-(rotation * Vec3::X).y).atan2((rotation * Vec3::Y).y);
        Some((wheel, part.body().map(|it| it.id()), [at.y - hub.y, spin, turned]))
    }));
    for &(wheel, body, _) in former.iter().flatten() {
        scene.records_mut().set_place(wheel, Place::Carried);
        body.map(|body| scene.physics.remove(body));
    }
    put_on_wheels(scene, id, &vehicle).ok()?;
    run_car(scene, id);
    let state = scene.physics.vehicle_mut(scene.body_of(id).ok()?)?;
    state.steering.angle = state.drive.steer;
    for (wheel, former) in state.wheels.iter_mut().zip(former) {
        wheel.is_on = former.is_some();
        [wheel.rise, wheel.spin, wheel.turned] = former.map(|it| it.2).unwrap_or_default();
    }
    Some(())
}
