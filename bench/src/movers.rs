//! What vehicles and walkers cost, beside boxes and beside Rapier's controllers.

use crate::rollback::{race, time};
use crate::systems::{TURNS, boxes, steps};
use ninepin_fixed::{Fx, Player, Simulation, TickInputs};
use ninepin_worlds::{Axis, Controls, Match};
use rapier3d::control::{
    CharacterAutostep, CharacterLength, DynamicRayCastVehicleController,
    KinematicCharacterController, WheelTuning,
};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

const CARS: usize = 100;
const WALKERS: usize = 64;
/// The land has this many cells of 2 m along each side.
const CELLS: usize = 256;
/// Each car circles at this speed, with its wheels at this angle.
const SPEED: f32 = 10.0;
const STEER: f32 = 0.15;

const BUGGY: &str = "[vehicle.buggy]
    body = { length = 3.6, width = 1.8, height = 0.7, mass = 1100, centre = [0, -0.15, 0], cabin = { length = 1.8, width = 1.5, height = 0.6 } }
    engine = { spin_speed = 25, spin_torque = 800, brake_torque = 900 }
    axles = [
      { at = 1.2, track = 1.6, steered = true, anti_roll = 8000, wheel = { radius = 0.4, mass = 25, friction = 1.2 }, spring = { stiffness = 40000, length = 0.35, travel = 0.3, sag = 0.12 } },
      { at = -1.2, steered = false, driven = true },
    ]";

fn height(x: f32, z: f32) -> f32 {
    3.0 * (x / 23.0).sin() * (z / 29.0).cos() + (x / 9.0 + z / 13.0).sin()
}

fn land() -> String {
    let row =
        |z: usize| Vec::from_iter((0..=CELLS).map(|x| height(2.0 * x as f32, 2.0 * z as f32)));
    format!("land = {{ cell = 2, heights = {:?} }}\n", Vec::from_iter((0..=CELLS).map(row)))
}

fn rapier_on_land() -> PhysicsWorld {
    let (mut world, side) = (PhysicsWorld::new(), 2.0 * CELLS as f32);
    world.integration_parameters.num_solver_iterations = 4;
    let heights =
        Array2::from_fn(CELLS + 1, CELLS + 1, |z, x| height(2.0 * x as f32, 2.0 * z as f32));
    let middle = RigidBodyBuilder::fixed().translation(Vector::new(side / 2.0, 0.0, side / 2.0));
    world.insert(middle, ColliderBuilder::heightfield(heights, Vector::new(side, 1.0, side)));
    world
}

/// They are far enough apart never to meet.
fn place(k: usize) -> Vector {
    let [x, z] = [k % 10, k / 10].map(|it| 50.0 + 46.0 * it as f32);
    Vector::new(x, height(x, z), z)
}

/// The mean speed is checked as it goes, so that neither engine is timed while its cars stand.
fn our_cars() -> impl FnMut() -> f64 {
    let cars = (0..CARS).map(|k| {
        let Vector { x, z, .. } = place(k);
        let car = format!("{{ vehicle = 'buggy', throttle = 1, steer = {} }}", STEER / 0.5);
        format!("part.car{k} = {{ car = {car}, at = [{x}, 0, {z}], on_land = true }}\n")
    });
    let file = format!("{}{}{BUGGY}", land(), String::from_iter(cars));
    let mut game: Match = Match::load(file).expect("this program wrote it");
    (0..480).for_each(|_| game.step(&TickInputs::default()));
    move || {
        let speeds = game.scene().cars().map(|car| car.speed().to_f64());
        assert!(speeds.sum::<f64>() > 0.8 * f64::from(SPEED) * CARS as f64);
        time(|| game.step(&TickInputs::default()))
    }
}

fn rapiers_cars() -> impl FnMut() -> f64 {
    let mut world = rapier_on_land();
    let tuning = WheelTuning {
        suspension_stiffness: 33.0,
        suspension_compression: 2.1,
        suspension_damping: 2.1,
        friction_slip: 1.2,
        max_suspension_force: 30000.0,
        ..WheelTuning::default()
    };
    let mut cars = Vec::from_iter((0..CARS).map(|k| {
        let parts = vec![
            (Pose::IDENTITY, SharedShape::cuboid(1.8, 0.35, 0.9)),
            (Pose::translation(0.0, 0.65, 0.0), SharedShape::cuboid(0.9, 0.3, 0.75)),
        ];
        let body = RigidBodyBuilder::dynamic().translation(place(k) + Vector::Y);
        let chassis = world.insert(body, ColliderBuilder::compound(parts).mass(1200.0)).0;
        let mut car = DynamicRayCastVehicleController::new(chassis);
        for (x, z) in [(1.2, -0.8), (1.2, 0.8), (-1.2, -0.8), (-1.2, 0.8)] {
            let wheel =
                car.add_wheel(Vector::new(x, 0.0, z), -Vector::Y, Vector::Z, 0.3, 0.4, &tuning);
            wheel.steering = if x > 0.0 { STEER } else { 0.0 };
        }
        car
    }));
    let mut step = move || {
        let taken = time(|| {
            for car in &mut cars {
                let force = ((SPEED - car.current_vehicle_speed) * 2000.0).clamp(-2000.0, 2000.0);
                car.wheels_mut()[2..].iter_mut().for_each(|wheel| wheel.engine_force = force);
                let queries = world.broad_phase.as_query_pipeline_mut(
                    world.narrow_phase.query_dispatcher(),
                    &mut world.bodies,
                    &mut world.colliders,
                    QueryFilter::default().exclude_rigid_body(car.chassis),
                );
                car.update_vehicle(1.0 / 60.0, queries);
            }
            world.step();
        });
        (taken, cars.iter().map(|car| car.current_vehicle_speed).sum::<f32>())
    };
    (0..480).for_each(|_| _ = step());
    move || {
        let (taken, speeds) = step();
        assert!(speeds > 0.8 * SPEED * CARS as f32);
        taken
    }
}

/// In microseconds: one car of a hundred that drive on land, and one box of a thousand that lie in piles.
pub fn car_in_boxes() -> [f64; 2] {
    let [cars, piles] = race(our_cars(), steps(&boxes(1000), 60), TURNS);
    [cars * 1000.0 / CARS as f64, piles]
}

pub fn cars_beside_rapier() -> [f64; 2] {
    race(our_cars(), rapiers_cars(), TURNS)
}

/// Each walks in a circle of 4 m on the land.
pub fn walkers_beside_rapier() -> [f64; 2] {
    const TURNING: f32 = 0.45;
    let mut game: Match =
        Match::load(land() + "start.at = [50, 10, 50]").expect("this program wrote it");
    let (mut inputs, mut controls) = (TickInputs::default(), Controls::default());
    (controls.walk, controls.turn) = (Axis::new(Fx::ONE), Axis::from_f32(TURNING / 1.05));
    (0..WALKERS).filter_map(Player::new).for_each(|player| inputs.set(player, controls.into()));
    game.step(&inputs);
    for (k, player) in (0..WALKERS).filter_map(Player::new).enumerate() {
        let at = place(k).to_array().map(|it| Fx::from_f64(it.into()).expect("it is near"));
        game.scene_mut()
            .set_pose(player, ninepin_fixed::Pose::at(at.into()))
            .expect("it has joined");
    }
    let ours = move || {
        inputs = inputs.next();
        time(|| game.step(&inputs))
    };

    let (mut world, capsule, mut heading) = (rapier_on_land(), Capsule::new_y(0.63, 0.27), 0.0_f32);
    let controller = KinematicCharacterController {
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(0.4),
            ..CharacterAutostep::default()
        }),
        snap_to_ground: Some(CharacterLength::Absolute(0.35)),
        ..KinematicCharacterController::default()
    };
    let walkers = Vec::from_iter((0..WALKERS).map(|k| {
        let body = RigidBodyBuilder::kinematic_position_based().translation(place(k) + Vector::Y);
        world.insert(body, ColliderBuilder::capsule_y(0.63, 0.27)).0
    }));
    let theirs = move || {
        heading += TURNING / 60.0;
        let wanted = Vector::new(heading.sin() * 1.8, -9.81 / 60.0, heading.cos() * 1.8) / 60.0;
        time(|| {
            for &walker in &walkers {
                let (pose, others) = (*world.bodies[walker].position(), QueryFilter::default());
                let queries = world.query_pipeline_with_filter(others.exclude_rigid_body(walker));
                let moved =
                    controller.move_shape(1.0 / 60.0, &queries, &capsule, &pose, wanted, |_| {});
                world.bodies[walker]
                    .set_next_kinematic_translation(pose.translation + moved.translation);
            }
            world.step();
        })
    };
    race(ours, theirs, TURNS)
}
