//! A car's seats. Each has a door on either side, and whoever is in one meets nothing.

use super::{Seat, Sitter, Spot, Stage};
use crate::beings::{Doing, State, share_of, smoothstep};
use crate::{Error, Mode, PartId, Scene};
use ninepin_dynamics::Layers;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// How far from a car's side a being stands to get in.
const ELBOW_ROOM: Fx = fx!(0.45);
/// The driver's seat has the first two spots.
pub(super) const DOORS: u32 = 2;

impl Seat {
    pub fn of_car(seats: &[Vec3], half_width: Fx, standing: Fx) -> Seat {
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

impl State {
    pub fn is_in_car(&self) -> bool {
        matches!(self.doing, Doing::Sitting(it) if it.is_of_car && it.mode(&self.rules) != Mode::GoingToSeat)
    }

    pub fn is_at_the_wheel(&self) -> bool {
        matches!(self.doing, Doing::Sitting(it) if it.is_of_car && it.spot < DOORS && it.mode(&self.rules) == Mode::Seated)
    }
}

impl Scene {
    /// Where to stand to take the wheel of each car whose driver's seat is free.
    pub(crate) fn free_doors(&self) -> impl Iterator<Item = Vec3> {
        let is_free = |&(seat, spot, _): &(PartId, u32, Vec3)| {
            let sitter = self.sitter(seat, spot);
            sitter.is_of_car && spot < DOORS && !self.is_taken(&sitter)
        };
        self.standing_places().filter(is_free).map(|(.., place)| place)
    }

    pub(super) fn shut_door(&mut self, being: &State, is_inside: bool) {
        let layers = if is_inside { Layers { on: 0, meets: 0 } } else { being.rules.body.layers };
        self.physics.set_layers(being.character.body(), layers).ok();
    }

    /// Sets a being down at its own door if there is room there, or else at the other, or else on top.
    pub(super) fn get_out(&mut self, being: &mut State, sitter: Sitter) -> Result<(), Error> {
        let (Stage::Rising(_), Ok(car)) = (sitter.stage, self.car(sitter.seat)) else {
            return Ok(());
        };
        let (frame, vehicle) = (car.part().pose(), car.vehicle());
        let (on_top, standing) = (vehicle.roof().max(vehicle.size().z), vehicle.standing());
        self.shut_door(being, false);
        let rotation = being.character.pose().rotation;
        let at_door = |spot: u32| {
            let door = frame * self.spot_of(&Sitter { spot, ..sitter })?.stand;
            // A car may lie on its side or its roof.
            let beside = frame.at + being.level(door - frame.at);
            [door, beside - being.up() * standing, beside]
                .into_iter()
                .find_map(|at| being.character.room_at(&self.physics, Pose::new(at, rotation)))
        };
        let at = at_door(sitter.spot).or_else(|| at_door(sitter.spot ^ 1));
        let pose = Pose::new(at.unwrap_or(frame.at + being.up() * on_top), rotation);
        Ok(being.character.teleport(&mut self.physics, pose, being.character.velocity())?)
    }
}
