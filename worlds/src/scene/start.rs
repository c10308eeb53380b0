//! Where players start.

use super::Scene;
use super::floors::with_floor;
use super::keys::StartSpec;
use crate::file::{Fields, FileError, Value};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Player, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// Players start in rows of this many.
const ROW: i32 = 8;

/// The `[start]` table, or `recover_at`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    at: Vec3,
    heading: Fx,
}

impl Start {
    pub fn read(table: Fields, scene: &Scene) -> Result<Start, FileError> {
        let keys = StartSpec::read(table)?;
        let mut at = keys.at().get()?;
        if keys.on_land().get()? {
            at.y += scene.land_under(at, &keys.on_land().require()?)?;
        }
        let at = limits::check_place(at).map_err(|error| keys.error(error))?;
        Ok(Start { at, heading: keys.heading().get()? })
    }

    /// A bare place, or a table like `[start]`.
    pub fn read_pose(value: &Value, scene: &Scene) -> Result<Pose, FileError> {
        match value.is_table() {
            true => Start::read(value.table()?, scene).map(|start| start.pose()),
            false => value.place().map(Pose::at),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.at, Quat::from_axis_angle(Vec3::Y, self.heading))
    }
}

impl Scene {
    /// Where player 0 starts. It goes with the floor that it is on.
    pub fn start(&self) -> Pose {
        with_floor(self, self.state.setting.start_on.as_ref(), self.start_as_loaded())
    }

    /// The same before any floor has moved.
    pub(crate) fn start_as_loaded(&self) -> Pose {
        self.state.setting.start.pose()
    }

    /// Where a player starts, if they stand so far apart. Player 0 stands at the start, the next seven to either side in
    /// turn, and the rest behind.
    pub fn start_of(&self, player: Player, spacing: Fx) -> Vec3 {
        let (row, place) = (i32::from(player.seat()) / ROW, i32::from(player.seat()) % ROW);
        let across = if place % 2 == 0 { place / 2 } else { -(place + 1) / 2 };
        self.upright(self.start()) * ((Vec3::X * across - Vec3::Z * row) * spacing)
    }

    /// Where the world has a being set down whole, if it says.
    pub fn recover_at(&self) -> Option<Pose> {
        Some(with_floor(
            self,
            self.state.setting.recover_on.as_ref(),
            self.state.setting.recover_at?,
        ))
    }

    /// The same before any floor has moved.
    pub(crate) fn recover_at_as_loaded(&self) -> Option<Pose> {
        self.state.setting.recover_at
    }

    /// How far a place is under the lowest thing in the world file, along the up of that place.
    pub fn depth_under_all(&self, place: Vec3) -> Fx {
        let (setting, up) = (&self.state.setting, self.up(place));
        match setting.extent.filter(|_| up != Vec3::Y) {
            Some(all) => up.dot(all.centre() - place) - up.map(Fx::abs).dot(all.size() / 2),
            None => setting.bottom - place.y,
        }
    }
}
