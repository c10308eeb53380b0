//! Players joining and leaving. Each has a being.

use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Blueprint;
use crate::{Error, Event, PartId, PartKey, Scene};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Input, Player, Pose, Profile, Quat, TickInputs, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Players start in rows of this many.
const ROW: i32 = 8;

/// The `[start]` table, or `recover_at`.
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
        let at = ninepin_dynamics::limits::check_place(at).map_err(|error| fields.error(error))?;
        Ok(Start {
            at,
            heading: fields.or("heading", Fx::ZERO, |angle| angle.number(Unit::Angle))?,
        })
    }

    /// A bare place, or a table like `[start]`.
    pub fn read_pose(value: &Value, scene: &Scene) -> Result<Pose, FileError> {
        match value.is_table() {
            true => Start::read(&value.table()?, scene).map(|start| start.pose()),
            false => value.place().map(Pose::at),
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.at, Quat::from_axis_angle(Vec3::Y, self.heading))
    }

    /// Player 0 stands at the start, the next seven to either side in turn, and the rest behind.
    fn place_of(&self, player: Player, spacing: Fx) -> Vec3 {
        let (row, place) = (i32::from(player.seat()) / ROW, i32::from(player.seat()) % ROW);
        let across = if place % 2 == 0 { place / 2 } else { -(place + 1) / 2 };
        self.pose() * ((Vec3::X * across - Vec3::Z * row) * spacing)
    }
}

pub(crate) type Players = BTreeMap<Player, Visitor>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Visitor {
    part: PartId,
    pub profile: Page<Profile>,
    pub active: bool,
}

impl PartKey for Player {
    fn find_in(self, scene: &Scene) -> Result<PartId, Error> {
        scene
            .state
            .players
            .get(&self)
            .map(|it| it.part)
            .ok_or_else(|| Error::no_such("player", self))
    }
}

impl Scene {
    /// The players in the match, in seat order.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.state.players.keys().copied()
    }

    /// Says whether a player takes part, which a condition can ask.
    pub fn set_active(&mut self, player: Player, active: bool) -> Result<(), Error> {
        let visitor = self.state.players.get_mut(&player);
        visitor.map(|it| it.active = active).ok_or_else(|| Error::no_such("player", player))
    }

    pub(crate) fn visitor(&self, part: PartId) -> Option<(Player, &Visitor)> {
        self.state.players.iter().find(|(_, it)| it.part == part).map(|(&player, it)| (player, it))
    }

    /// Gives a being to each player who has come, and takes it from each who has gone.
    pub(crate) fn admit_players(&mut self, present: &TickInputs<impl Input>) {
        let gone = self.players().filter(|player| present.get(*player).is_none());
        for player in Vec::from_iter(gone) {
            if let Ok(part) = self.part(player).map(|part| part.named()) {
                self.remove(&part).ok();
                self.events.push(Event::Quit { part, player });
            }
            self.state.players.remove(&player);
        }
        // These fail only when every id has been used, and then the player has no being.
        for (player, _) in present.iter() {
            if !self.state.players.contains_key(&player) {
                self.admit(player, present.profile(player).cloned().unwrap_or_default()).ok();
            }
            // A snapshot may be of a revision in which a player's part was all that it had.
            if let Some(part) = self.part(player).ok().filter(|part| part.being().is_none()) {
                self.give_life(part.id(), self.state.setting.beings.clone()).ok();
            }
        }
    }

    fn admit(&mut self, player: Player, profile: Profile) -> Result<(), Error> {
        let (start, body) = (self.state.setting.start, self.state.setting.beings.body);
        let mut pose = start.pose();
        let beside = start.place_of(player, Fx::ONE.max(body.radius * 3));
        let ground = |at: Vec3| {
            let found = Vec3 { y: self.ground_under(at, body.step_up)?, ..at };
            self.sea_over(found, Fx::ZERO).is_none_or(|depth| depth <= body.wade).then_some(found)
        };
        // From a start in the air all fall. From one on the ground all stand, where there is ground for them.
        pose.at = match ground(start.at).filter(|found| start.at.y - found.y <= body.snap_down) {
            Some(first) => ground(beside).unwrap_or(first),
            None => beside,
        };
        let part = self.add_spawned(vec![Blueprint::bare(player.to_string(), pose)])?;
        self.state
            .players
            .insert(player, Visitor { part, profile: Page::new(profile), active: true });
        self.tell(part, |part| Event::Joined { part, player });
        Ok(())
    }
}
