//! Players joining and leaving. Each has a being.

use super::settings::usual_settings;
use super::{Beings, give_life, go_with_floor, with_being};
use crate::rule::Inputs;
use crate::rules::sea::sea_over;
use crate::scene::{Blueprint, Error, Event, PartId, PartKey, Scene};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Player, Profile, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Visitor {
    part: PartId,
    pub profile: Page<Profile>,
    pub active: bool,
}

impl PartKey for Player {
    fn find_in(self, scene: &Scene) -> Result<PartId, Error> {
        scene
            .rule::<Beings>()
            .players
            .get(&self)
            .map(|it| it.part)
            .ok_or_else(|| Error::no_such("player", self))
    }
}

impl Scene {
    /// The players in the match, in seat order.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.rule::<Beings>().players.keys().copied()
    }

    /// Says whether a player takes part, which a condition can ask.
    pub fn set_active(&mut self, player: Player, active: bool) -> Result<(), Error> {
        self.part(player)?;
        let visitor = self.rule_mut::<Beings>().players.get_mut(&player);
        visitor.map(|it| it.active = active).ok_or_else(|| Error::no_such("player", player))
    }
}

pub(crate) fn visitor(scene: &Scene, part: PartId) -> Option<(Player, &Visitor)> {
    scene
        .rule::<Beings>()
        .players
        .iter()
        .find(|(_, it)| it.part == part)
        .map(|(&player, it)| (player, it))
}

/// Gives a being to each player who has come, and takes it from each who has gone.
pub(crate) fn admit_players(scene: &mut Scene, inputs: &Inputs) {
    let gone = scene.players().filter(|player| inputs.players.iter().all(|it| it.0 != *player));
    for player in Vec::from_iter(gone) {
        if let Ok(part) = scene.part(player).map(|part| part.named()) {
            scene.remove(&part).ok();
            scene.events.push(Event::Quit { part, player });
        }
        scene.rule_mut::<Beings>().players.remove(&player);
    }
    // These fail only when every id has been used, and then the player has no being.
    for &(player, _, profile) in inputs.players {
        if !scene.rule::<Beings>().players.contains_key(&player) {
            admit(scene, player, profile.cloned().unwrap_or_default()).ok();
        }
    }
}

fn admit(scene: &mut Scene, player: Player, profile: Profile) -> Result<(), Error> {
    let (start, settings) = (scene.start(), usual_settings(scene));
    let (mut pose, body) = (start, settings.body);
    let beside = scene.start_of(player, Fx::ONE.max(body.radius * 3));
    let ground = |at: Vec3| {
        let found = scene.ground_under(at, body.step_up)?;
        sea_over(scene, found, Fx::ZERO).is_none_or(|depth| depth <= body.wade).then_some(found)
    };
    // From a start in the air all fall. From one on the ground all stand, where there is ground for them.
    pose.at = match ground(start.at)
        .filter(|found| scene.up(start.at).dot(start.at - *found) <= body.snap_down)
    {
        Some(first) => ground(beside).unwrap_or(first),
        None => beside,
    };
    let part = scene.add_spawned(vec![Blueprint::bare(player.to_string(), pose)])?;
    scene
        .rule_mut::<Beings>()
        .players
        .insert(player, Visitor { part, profile: Page::new(profile), active: true });
    scene.tell(part, |part| Event::Joined { part, player });
    give_life(scene, part, settings)?;
    with_being(scene, part, go_with_floor)
}
