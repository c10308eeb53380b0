//! Windfall, a party game: fruit drops into an orchard, and whoever kicks it into the basket scores.

mod bot;

use ninepin::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How far from a player's feet a kick reaches.
const REACH: Fx = fx!(1.2);

/// All that the rules remember. It is saved, hashed and rolled back with the scene.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Windfall {
    rules: Rules,
    /// From 1. It is 0 before the first.
    pub round: u32,
    /// What is going on.
    pub phase: Phase,
    /// How long that has yet to last.
    pub ticks_left: u32,
    /// Each player's points in this game.
    pub points: BTreeMap<Player, u32>,
    /// The fruit on the lawn, each with whoever kicked it last.
    fruit: BTreeMap<PartId, Option<Player>>,
}

/// The world file's `[game]` table.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rules {
    rounds: u32,
    round_ticks: u32,
    break_ticks: u32,
    fruit: u32,
}

/// What is going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The next round is about to begin.
    Break,
    /// There is fruit on the lawn.
    Round,
}

/// A player's controls, beside walking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boot {
    /// How hard a kick is, from 0 to 1. Held.
    pub power: Axis,
    /// One-shot.
    pub kick: bool,
}

impl Input for Boot {
    fn held(&self) -> Boot {
        Boot { kick: false, ..*self }
    }

    fn with_one_shots_of(&self, late: &Boot) -> Boot {
        Boot { kick: late.kick, ..*self }
    }
}

/// What a game would play a sound for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum News {
    RoundBegan { round: u32 },
    Kicked { part: Named, player: Player },
    Scored { player: Player, points: u32 },
    RoundEnded { round: u32 },
    Won { players: Vec<Player> },
}

impl Game for Windfall {
    type Input = Boot;
    type Event = News;

    const ID: &'static str = "windfall";
    const REVISION: u32 = 1;
    const WORLDS: &'static [ShippedWorld] = &[ShippedWorld::new(
        "orchard",
        "Kick the fruit into the basket",
        include_str!("orchard.toml"),
    )];
    const INPUT_KEYS: &'static [&'static str] = &["power", "kick"];
    const KEYS: &'static [KeyBinding] = &[
        KeyBinding::pressed("F", "kick", "kick = true"),
        KeyBinding::held("E", "kick harder", "power = 0.8"),
    ];

    fn start(scene: &mut Scene, settings: &Fields) -> Result<Windfall, FileError> {
        scene.part("basket")?;
        let settings = settings.clone().only(&["rounds", "round_time", "break_time", "fruit"])?;
        let rules = Rules {
            rounds: settings.or("rounds", 3, |value| value.count(100))?,
            round_ticks: settings.or("round_time", 1200, Value::ticks)?,
            break_ticks: settings.or("break_time", 120, Value::ticks)?,
            fruit: settings.or("fruit", 6, |value| value.count(100))?,
        };
        let (points, fruit) = Default::default();
        Ok(Windfall { rules, round: 0, phase: Phase::Break, ticks_left: 1, points, fruit })
    }

    fn before_physics(&mut self, mut step: Step<Windfall>) -> Result<(), Error> {
        self.points.retain(|player, _| step.inputs.get(*player).is_some());
        for (player, input) in step.inputs.iter() {
            self.points.entry(player).or_default();
            if input.game.kick {
                self.kick(&mut step, player, input.game.power.value())?;
            }
        }
        Ok(())
    }

    fn after_physics(&mut self, mut step: Step<Windfall>) -> Result<(), Error> {
        self.empty_basket(&mut step)?;
        self.ticks_left = self.ticks_left.saturating_sub(1);
        match self.phase {
            Phase::Break if self.ticks_left == 0 => self.begin_round(&mut step),
            Phase::Round if self.ticks_left == 0 || self.fruit.is_empty() => {
                self.end_round(&mut step)
            }
            _ => Ok(()),
        }
    }

    fn read_input(boot: &mut Boot, row: &Fields) -> Result<(), FileError> {
        boot.power = row.or("power", boot.power, Value::axis)?;
        boot.kick = row.or("kick", false, Value::flag)?;
        Ok(())
    }

    fn bot(
        &self,
        scene: &Scene,
        player: Player,
        input: &mut PlayerInput<Boot>,
        random: &mut Random,
    ) {
        bot::play(self, scene, player, input, random);
    }

    fn scores(&self) -> Vec<(String, i64)> {
        let each = self.points.iter().map(|(player, &points)| (player.to_string(), points.into()));
        [("round".into(), self.round.into())].into_iter().chain(each).collect()
    }
}

impl Windfall {
    /// The fruit that is nearest to a place, with where it is.
    fn nearest_fruit(&self, scene: &Scene, place: Vec3) -> Option<(PartId, Vec3)> {
        let all = self.fruit.keys().filter_map(|&id| Some((id, scene.part(id).ok()?.pose().at)));
        all.min_by_key(|(_, at)| (*at - place).length())
    }

    fn kick(&mut self, step: &mut Step<Windfall>, player: Player, power: Fx) -> Result<(), Error> {
        let feet = step.scene.being(player)?.feet();
        let Some((fruit, at)) = self.nearest_fruit(step.scene, feet) else { return Ok(()) };
        if let Some(way) =
            (at - feet).level().normalized().filter(|_| (at - feet).length() <= REACH)
        {
            let speed = fx!(3) + power.max(Fx::ZERO) * 7;
            step.scene.set_velocity(fruit, way * speed + Vec3::Y)?;
            self.fruit.insert(fruit, Some(player));
            step.events.push(News::Kicked { part: step.scene.part(fruit)?.named(), player });
        }
        Ok(())
    }

    fn empty_basket(&mut self, step: &mut Step<Windfall>) -> Result<(), Error> {
        let caught =
            step.scene.part("basket")?.occupants().map(|it| (it.id(), it.has_tag("golden")));
        for (fruit, is_golden) in Vec::from_iter(caught) {
            step.scene.remove(fruit)?;
            let kicker = self.fruit.remove(&fruit).flatten();
            if let Some((player, total)) =
                kicker.and_then(|it| Some((it, self.points.get_mut(&it)?)))
            {
                let points = if is_golden { 3 } else { 1 };
                *total = total.saturating_add(points);
                step.events.push(News::Scored { player, points });
            }
        }
        Ok(())
    }

    fn begin_round(&mut self, step: &mut Step<Windfall>) -> Result<(), Error> {
        if self.round >= self.rules.rounds {
            self.round = 0;
            self.points.values_mut().for_each(|points| *points = 0);
        }
        (self.round, self.phase, self.ticks_left) =
            (self.round + 1, Phase::Round, self.rules.round_ticks);
        step.events.push(News::RoundBegan { round: self.round });
        for count in 0..self.rules.fruit {
            let random = step.scene.random();
            let turn = Quat::from_axis_angle(Vec3::Y, random.between(-Fx::PI, Fx::PI));
            let at = turn
                * Vec3::new(
                    Fx::ZERO,
                    random.between(fx!(3), fx!(6)),
                    random.between(fx!(3), fx!(6.5)),
                );
            let design = if count == 0 { "golden_apple" } else { "apple" };
            self.fruit.insert(step.scene.spawn(design, Pose::at(at))?, None);
        }
        Ok(())
    }

    fn end_round(&mut self, step: &mut Step<Windfall>) -> Result<(), Error> {
        (self.phase, self.ticks_left) = (Phase::Break, self.rules.break_ticks);
        step.events.push(News::RoundEnded { round: self.round });
        if self.round >= self.rules.rounds {
            let best = self.points.values().max();
            let players = self.points.iter().filter(|(_, points)| Some(*points) == best);
            step.events.push(News::Won { players: players.map(|(player, _)| *player).collect() });
        }
        std::mem::take(&mut self.fruit).into_keys().try_for_each(|fruit| step.scene.remove(fruit))
    }
}
