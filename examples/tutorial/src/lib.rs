use ninepin::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const WORLD: &str = include_str!("hill.toml");

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hill {
    king: Option<Player>,
    reigns: BTreeMap<Player, u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum News {
    Crowned { player: Player },
}

impl Game for Hill {
    type Input = ();
    type Event = News;

    const ID: &'static str = "hill";
    const REVISION: u32 = 1;
    const WORLDS: &'static [ShippedWorld] = &[ShippedWorld::new("hill", "Hold the top", WORLD)];

    fn start(scene: &mut Scene, _settings: &Fields) -> Result<Hill, FileError> {
        scene.part("hill")?;
        Ok(Hill::default())
    }

    fn after_physics(&mut self, step: Step<Hill>) -> Result<(), Error> {
        let on_top = step.scene.part("hill")?.occupants();
        let players = Vec::from_iter(on_top.filter_map(|part| part.being()?.player()));
        if let [player] = players[..] {
            *self.reigns.entry(player).or_default() += 1;
            if self.king.replace(player) != Some(player) {
                step.events.push(News::Crowned { player });
            }
        }
        Ok(())
    }

    fn bot(&self, scene: &Scene, player: Player, input: &mut PlayerInput, random: &mut Random) {
        let Ok(me) = scene.being(player) else { return };
        input.controls.walk_toward(&me, Vec3::ZERO);
        input.controls.run = true;
        if random.chance(fx!(0.02)) {
            input.controls.action = scene.action("shove").map(|action| action.id());
        }
    }

    fn scores(&self) -> Vec<(String, i64)> {
        self.reigns.iter().map(|(player, &ticks)| (player.to_string(), ticks.into())).collect()
    }
}
