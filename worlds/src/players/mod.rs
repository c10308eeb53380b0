//! Players in the scene. Each is a part that stands, turns and aims.

use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Blueprint;
use crate::{Aim, Controls, Error, Event, Part, PartId, Scene};
use ninepin_fixed::state::Page;
use ninepin_fixed::{
    Fx, Input, Player, Pose, Profile, Quat, TICKS_PER_SECOND, TickInputs, Vec3, fx,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// In rad/s, at full stick.
const TURN_RATE: Fx = fx!(1.05);
const EYE_HEIGHT: Fx = fx!(1.6);
/// A top this far over a player's feet is ground, and a higher one is a wall.
const STEP_UP: Fx = fx!(0.4);
/// Feet this near the ground stand on it.
const FOOTING: Fx = fx!(0.01);
/// Players start in rows of this many, a metre apart.
const ROW: i32 = 8;

/// The `[start]` table.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    at: Vec3,
    heading: Fx,
}

impl Start {
    pub fn read(fields: &Fields, scene: &Scene) -> Result<Start, FileError> {
        fields.check_keys(&[&["at", "heading", "on_land"]])?;
        let mut at = fields.or("at", Vec3::ZERO, Value::place)?;
        if fields.or("on_land", false, Value::flag)? {
            at.y += scene.land_under(at, &fields.require("on_land")?)?;
        }
        Ok(Start {
            at,
            heading: fields.or("heading", Fx::ZERO, |angle| angle.number(Unit::Angle))?,
        })
    }

    /// Player 0 stands at the start, the next seven to either side in turn, and the rest behind.
    fn pose_of(&self, player: Player) -> Pose {
        let (row, place) = (i32::from(player.seat()) / ROW, i32::from(player.seat()) % ROW);
        let across = if place % 2 == 0 { place / 2 } else { -(place + 1) / 2 };
        let start = Pose::new(self.at, Quat::from_axis_angle(Vec3::Y, self.heading));
        start * Pose::at(Vec3::X * across - Vec3::Z * row)
    }
}

pub(crate) type Players = BTreeMap<Player, Seat>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Seat {
    part: PartId,
    profile: Page<Profile>,
    aim: Option<Vec3>,
    active: bool,
}

/// What a being is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Its feet are on the land or on a solid.
    Standing,
    /// Nothing is under its feet.
    InAir,
}

/// A player's presence in the scene.
#[derive(Clone, Copy, Debug)]
pub struct Being<'s> {
    part: Part<'s>,
    seat: &'s Seat,
}

impl<'s> Being<'s> {
    /// Its part, `playerN`, whose origin is its feet and whose +z is the way that it faces.
    pub fn part(&self) -> Part<'s> {
        self.part
    }

    /// The name, team and data that its player joined with.
    pub fn profile(&self) -> &'s Profile {
        &self.seat.profile
    }

    /// Where its feet are.
    pub fn feet(&self) -> Vec3 {
        self.part.pose().at
    }

    /// The eye's ray.
    pub fn gaze(&self) -> Aim {
        let pose = self.part.pose();
        let from = pose.at + Vec3::Y * EYE_HEIGHT;
        let aimed = self.seat.aim.and_then(|aim| (aim - from).normalized());
        Aim::Ray { from, direction: aimed.unwrap_or(pose.rotation * Vec3::Z) }
    }

    /// What it is doing.
    pub fn mode(&self) -> Mode {
        let (feet, scene) = (self.feet(), self.part.scene);
        match scene.ground_under(feet, STEP_UP) {
            Some(ground) if feet.y - ground <= FOOTING => Mode::Standing,
            _ => Mode::InAir,
        }
    }

    /// Whether it takes part. It does unless [`Scene::set_active`] says otherwise.
    pub fn is_active(&self) -> bool {
        self.seat.active
    }
}

impl<'s> Part<'s> {
    /// The being that this part is, if it is one.
    pub fn being(&self) -> Option<Being<'s>> {
        let seat = self.scene.state.players.values().find(|seat| seat.part == self.id())?;
        Some(Being { part: *self, seat })
    }
}

impl Scene {
    /// The players in the match, in seat order.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.state.players.keys().copied()
    }

    /// A player's being.
    pub fn being(&self, player: Player) -> Result<Being<'_>, Error> {
        let seat =
            self.state.players.get(&player).ok_or_else(|| Error::no_such("player", player))?;
        Ok(Being { part: self.part(seat.part)?, seat })
    }

    /// Says whether a player takes part, which an action's `offered` can ask.
    pub fn set_active(&mut self, player: Player, active: bool) -> Result<(), Error> {
        let seat = self.state.players.get_mut(&player);
        seat.map(|seat| seat.active = active).ok_or_else(|| Error::no_such("player", player))
    }

    /// Gives a part to each player who has come, and takes it from each who has gone.
    pub(crate) fn seat_players(&mut self, present: &TickInputs<impl Input>) {
        let gone = self.players().filter(|player| present.get(*player).is_none());
        for player in Vec::from_iter(gone) {
            let seat = self.state.players.remove(&player);
            if let Some(part) = seat.and_then(|seat| Some(self.part(seat.part).ok()?.named())) {
                self.remove(&part).ok();
                self.events.push(Event::Quit { part, player });
            }
        }
        for (player, _) in present.iter() {
            if !self.state.players.contains_key(&player) {
                // It fails only when every id has been used, and then the player has no being.
                self.seat(player, present.profile(player).cloned().unwrap_or_default()).ok();
            }
        }
    }

    fn seat(&mut self, player: Player, profile: Profile) -> Result<(), Error> {
        let mut pose = self.state.setting.start.pose_of(player);
        let too_deep = |ground: &Fx| self.sea().is_some_and(|sea| *ground < sea.level - sea.wade);
        if self.ground_under(pose.at, STEP_UP).is_none_or(|ground| too_deep(&ground)) {
            pose.at = self.state.setting.start.at;
        }
        pose.at.y = self.ground_under(pose.at, STEP_UP).unwrap_or(pose.at.y);
        let id = self.add_spawned(vec![Blueprint::bare(player.to_string(), pose)])?;
        self.state.players.insert(
            player,
            Seat { part: id, profile: Page::new(profile), aim: None, active: true },
        );
        self.events.push(Event::Joined { part: self.part(id)?.named(), player });
        Ok(())
    }

    pub(crate) fn turn_players(&mut self, controls: &[(Player, Controls)]) {
        for (player, controls) in controls {
            let Some(seat) = self.state.players.get_mut(player) else { continue };
            seat.aim = controls.aim.map(|aim| aim.map(|c| c.clamp(fx!(-20000000), fx!(20000000))));
            let (id, angle) =
                (seat.part, controls.turn.value() * TURN_RATE / TICKS_PER_SECOND as i32);
            if let Some(pose) =
                self.part(id).ok().filter(|_| angle != Fx::ZERO).map(|part| part.pose())
            {
                let rotation = Quat::from_rotation_vector(Vec3::Y * angle) * pose.rotation;
                self.move_family(id, Pose::new(pose.at, rotation));
            }
        }
    }
}
