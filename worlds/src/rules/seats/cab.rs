//! A car's seats. Each has a door on either side, and whoever is in one meets nothing.

use super::{Seat, Spot, is_taken, sitter_of, spot_of, standing_spots};
use crate::rules::beings::{DOORS, Sitter, Stage, State};
use crate::scene::{Error, PartId, Scene, share_of, smoothstep};
use ninepin_dynamics::Layers;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// How far from a car's side a being stands to get in.
const ELBOW_ROOM: Fx = fx!(0.45);

impl Seat {
    pub(crate) fn of_car(seats: &[Vec3], half_width: Fx, standing: Fx) -> Seat {
        let forward = Quat::from_axis_angle(Vec3::Y, Fx::PI / 2);
        let doors = seats.iter().flat_map(|&at| {
            [-1, 1].map(|side| Spot {
                sit: Pose::new(at, forward),
                stand: Vec3::new(at.x, -standing, (half_width + ELBOW_ROOM) * side),
            })
        });
        Seat { spots: doors.collect(), rocking: None }
    }
}

impl Sitter {
    /// Where its feet are in its seat's frame, having stood at `local`. In a car they come in with it.
    pub(super) fn feet(&self, being: &State, local: Pose, spot: Spot) -> Pose {
        if !self.is_of_car {
            return local;
        }
        let inside = spot.sit.at - Vec3::Y * (being.rules.body.height / 4);
        let share = smoothstep(share_of(self.ticks, being.rules.sit_for));
        Pose::new(local.at + (inside - local.at) * share, spot.sit.rotation)
    }
}

pub(super) fn shut_door(scene: &mut Scene, being: &State, is_inside: bool) {
    let layers = if is_inside { Layers { on: 0, meets: 0 } } else { being.rules.body.layers };
    scene.physics.set_layers(being.character.body(), layers).ok();
}

/// Sets a being down at its own door if there is room there, or else at the other, or else on top.
pub(super) fn get_out(scene: &mut Scene, being: &mut State, sitter: Sitter) -> Result<(), Error> {
    let (Stage::Rising(_), Some(Cab { on_top, standing })) =
        (sitter.stage, scene.ask(CabOf(sitter.seat, None)).1)
    else {
        return Ok(());
    };
    let frame = scene.part(sitter.seat)?.pose();
    shut_door(scene, being, false);
    let rotation = being.character.pose().rotation;
    let at_door = |spot: u32| {
        let door = frame * spot_of(scene, &Sitter { spot, ..sitter })?.stand;
        // A car may lie on its side or its roof.
        let beside = frame.at + being.level(door - frame.at);
        [door, beside - being.up() * standing, beside]
            .into_iter()
            .find_map(|at| being.character.room_at(&scene.physics, Pose::new(at, rotation)))
    };
    let at = at_door(sitter.spot).or_else(|| at_door(sitter.spot ^ 1));
    let pose = Pose::new(at.unwrap_or(frame.at + being.up() * on_top), rotation);
    Ok(being.character.teleport(&mut scene.physics, pose, being.character.velocity())?)
}

/// A question: is this seat a car's, and what is that like?
pub(crate) struct CabOf(pub PartId, pub Option<Cab>);

#[derive(Clone, Copy)]
pub(crate) struct Cab {
    /// How far over the chassis's origin there is always room, however it lies.
    pub on_top: Fx,
    /// How high that origin is over the ground.
    pub standing: Fx,
}

impl Scene {
    /// Where to stand to take the wheel of each car whose driver's seat is free.
    pub fn free_doors(&self) -> impl Iterator<Item = Vec3> {
        let is_free = |&(seat, spot, _): &(PartId, u32, Vec3)| {
            let sitter = sitter_of(self, seat, spot);
            sitter.is_of_car && spot < DOORS && !is_taken(self, &sitter)
        };
        standing_spots(self).filter(is_free).map(|(.., place)| place)
    }
}
