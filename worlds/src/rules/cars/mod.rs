//! Cars: a chassis, and a ball wheel on a joint at each corner, all from one description.

mod bodies;
mod controls;
mod count;
mod engine;
mod file;
mod hits;
pub(crate) mod keys;
mod look;
mod rule;
mod running;
mod tyres;
mod vehicle;
mod view;

pub use controls::CarMut;
pub use file::part::CarStart;
pub use tyres::Ground;
pub(crate) use tyres::{Grounds, Treads};
pub use vehicle::{CarPoint, Ride, Vehicle};
pub use view::{Car, Pedals, Wheel};

use crate::file::is_same_name;
use crate::rules::seats::{Seat, Seats};
use crate::scene::{Blueprint, Error, PartId, PartKey, Scene};
use ninepin_dynamics::JointId;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use running::run_car;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use vehicle::Axle;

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
    /// One for each wheel.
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
}

impl State {
    fn wheels(&self) -> impl Iterator<Item = PartId> + use<> {
        (self.first_wheel.0..self.first_wheel.0.saturating_add(self.joints.len() as u32))
            .map(PartId)
    }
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
        let mut family = wheels_for(&vehicle, &chassis.name, pose)?;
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

fn wheels_for(vehicle: &Vehicle, car: &str, pose: Pose) -> Result<Vec<Blueprint>, Error> {
    let wheel = |(k, (axle, hub)): (usize, (&Axle, Pose))| {
        let bare = Blueprint::bare(format!("{car}/wheel{k}"), pose * hub);
        Ok(Blueprint { body: Some(axle.tyre.body()?.into()), ..bare })
    };
    vehicle.corners().enumerate().map(wheel).collect()
}

/// Gives a part that has a chassis's body its wheels and its seats.
pub(crate) fn make_car(scene: &mut Scene, id: PartId, start: CarStart) -> Result<(), Error> {
    let vehicle = scene.rule::<Cars>().vehicles.get(start.vehicle as usize).cloned();
    let vehicle = vehicle.ok_or_else(|| Error::no_such("vehicle", start.vehicle))?;
    let wheels = wheels_for(&vehicle, scene.part(id)?.name(), scene.part(id)?.pose())?;
    scene.check_room_for(&wheels)?;
    let (count, first_wheel) = (wheels.len(), scene.add_spawned(wheels)?);
    let CarStart { pedal, throttle, steer, brake, gear, .. } = start;
    let gearbox = vehicle.engine.gearbox();
    let car = State {
        vehicle: start.vehicle,
        joints: vec![None; count],
        driver: None,
        gear: gear.unwrap_or(gearbox.is_some().into()),
        shifting: 0,
        rpm: gearbox.map_or(Fx::ZERO, |it| it.idle_rpm),
        torque: Fx::ZERO,
        floor: Vec3::ZERO,
        first_wheel,
        pedal,
        throttle,
        steer,
        brake,
    };
    for (wheel, (_, hub)) in car.wheels().zip(vehicle.corners()) {
        scene.records_mut().adopt(id, wheel, hub);
    }
    scene.rule_mut::<Cars>().all.insert(id.0, car);
    if !vehicle.seats.is_empty() {
        let doors = Seat::of_car(&vehicle.seats, vehicle.half_width(), vehicle.standing());
        scene.rule_mut::<Seats>().all.insert(id.0, Page::new(doors));
    }
    roll_wheels(scene, id);
    fit_wheels(scene, id)
}

/// Gives a car's wheels the motion of its chassis, rolling. For another part it does nothing.
pub(crate) fn roll_wheels(scene: &mut Scene, id: PartId) {
    let floor = note_floor(scene, id);
    for wheel in wheels_of(scene, id) {
        let [chassis, wheel] = [id, wheel].map(|it| scene.part(it).ok().and_then(|it| it.body()));
        let Some((chassis, wheel)) = chassis.zip(wheel) else { continue };
        let (velocity, rotation) = (chassis.velocity_at(wheel.centre()), chassis.pose().rotation);
        let rolling =
            rotation * -Vec3::Z * ((velocity - floor).dot(rotation * Vec3::X) / wheel.reach());
        // One that this would take past the limit on speed keeps the motion that it has.
        scene.physics.set_motion(wheel.id(), velocity, chassis.spin() + rolling).ok();
    }
}

/// Joins a car's wheels to it, which must be where they rest. For another part it does nothing.
pub(crate) fn fit_wheels(scene: &mut Scene, id: PartId) -> Result<(), Error> {
    let Ok(car) = scene.car(id) else { return Ok(()) };
    let (chassis, pose) = (scene.body_of(id)?, car.part().pose());
    let corners = car.state.wheels().zip(car.vehicle().corners());
    let wanted =
        Vec::from_iter(corners.map(|(wheel, (axle, hub))| (wheel, axle.joint(pose * hub))));
    let mut joints = Vec::new();
    for (wheel, joint) in wanted {
        let body = scene.set_down(wheel).and_then(|()| scene.body_of(wheel)).ok();
        joints.push(body.map(|body| scene.physics.add_joint(chassis, body, joint)).transpose()?);
    }
    scene
        .rule_mut::<Cars>()
        .all
        .get_mut(id.0)
        .into_iter()
        .for_each(|car| car.joints = joints.clone());
    run_car(scene, id);
    Ok(())
}

/// The parts of a car's wheels. Another part has none.
pub(crate) fn wheels_of(scene: &Scene, id: PartId) -> impl Iterator<Item = PartId> + use<> {
    scene.rule::<Cars>().all.get(id.0).map(State::wheels).into_iter().flatten()
}

/// Looks at the floor under a car, and gives its velocity. In the air a car goes by the last that it was on.
fn note_floor(scene: &mut Scene, id: PartId) -> Vec3 {
    let Ok(car) = scene.car(id) else { return Vec3::ZERO };
    let (was, chassis) = (car.state.floor, car.part());
    let now = chassis
        .floor()
        .zip(chassis.body())
        .map_or(was, |(floor, body)| floor.velocity_at(body.centre()));
    if now != was {
        scene.rule_mut::<Cars>().all.get_mut(id.0).into_iter().for_each(|car| car.floor = now);
    }
    now
}
