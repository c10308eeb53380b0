//! An inputs file: what each player does, tick by tick.

use crate::file::{Document, Fields, FileError, Unit, Value};
use crate::{Axis, Controls, Game, Heading, Match, PlayerInput, Scene, load};
use ninepin_fixed::{Fx, Input, MAX_PLAYERS, Player, Profile, TickInputs};
use std::collections::BTreeMap;

const KEYS: &[&str] = &["tick", "player", "name", "team"];
const CONTROLS: &[&str] = &[
    "walk", "strafe", "turn", "heading", "run", "jump", "sit", "action", "aim", "pedal",
    "throttle", "steer", "brake", "shift", "propel",
];

/// The inputs of an inputs file.
#[derive(Clone, Debug, Default)]
pub struct Script<T = ()> {
    /// For each player, their input on each tick that has a row.
    rows: BTreeMap<Player, BTreeMap<u64, PlayerInput<T>>>,
    profiles: BTreeMap<Player, Profile>,
    seed: Option<u64>,
}

impl<T: Input> Script<T> {
    /// Reads an inputs file for a match, whose actions it may name.
    pub fn load<G: Game<Input = T>>(
        file: impl AsRef<[u8]>,
        game: &Match<G>,
    ) -> Result<Script<T>, FileError> {
        Document::read(file.as_ref(), |file| {
            load::check_format(file)?;
            file.check_keys(&[&["format", "seed", "input"]])?;
            let seed = file.optional("seed", |seed| seed.count(i32::MAX as u32))?.map(u64::from);
            let mut script = Script { rows: BTreeMap::new(), profiles: BTreeMap::new(), seed };
            for ((player, tick), row) in sorted_rows(file, G::constants().input_keys)? {
                script.read_profile(player, &row)?;
                let mut input = script.input(player, tick);
                read_controls(&row, game.scene(), &mut input.controls)?;
                G::read_input(&mut input.game, &row)?;
                script.rows.entry(player).or_default().insert(tick, input);
            }
            Ok(script)
        })
    }

    fn read_profile(&mut self, player: Player, row: &Fields) -> Result<(), FileError> {
        if let Some(late) = ["name", "team"]
            .into_iter()
            .find_map(|key| row.get(key))
            .filter(|_| self.rows.contains_key(&player))
        {
            return Err(late.error(format!("it belongs in {player}'s first row")));
        }
        let team = row.or("team", 0, |team| team.count(u8::MAX.into()))? as u8;
        let profile = Profile::new(row.or("name", "", Value::text)?, team);
        self.profiles
            .entry(player)
            .or_insert(profile.map_err(|error| row.error(error.to_string()))?);
        Ok(())
    }

    /// The players that it names, in seat order.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        self.rows.keys().copied()
    }

    /// A player's input for the step from `tick` to the next. An aim holds until an action uses it.
    pub fn input(&self, player: Player, tick: u64) -> PlayerInput<T> {
        match self.rows.get(&player).and_then(|rows| rows.range(..=tick).next_back()) {
            Some((&at, input)) if at == tick => input.clone(),
            Some((_, input)) => {
                let mut held = input.held();
                held.controls.aim.take_if(|_| input.controls.action.is_some());
                held
            }
            None => PlayerInput::default(),
        }
    }

    /// Everyone's input for the step from `tick`, following that of the step before.
    pub fn inputs(
        &self,
        tick: u64,
        before: &TickInputs<PlayerInput<T>>,
    ) -> TickInputs<PlayerInput<T>> {
        let mut inputs = before.next();
        for (&player, profile) in &self.profiles {
            inputs.set_as(player, profile, self.input(player, tick));
        }
        self.seed.into_iter().filter(|_| tick == 0).for_each(|seed| inputs.set_seed(seed));
        inputs
    }

    /// Everyone's input for each of the first `count` steps.
    pub fn ticks(&self, count: u64) -> impl Iterator<Item = TickInputs<PlayerInput<T>>> {
        (0..count).scan(TickInputs::default(), |inputs, tick| {
            *inputs = self.inputs(tick, inputs);
            Some(inputs.clone())
        })
    }
}

impl<G: Game> Match<G> {
    /// One input from a device, as rows of an inputs file that have no tick. Each lies over those before it.
    #[doc(hidden)]
    pub fn input_from_rows(&self, rows: &[String]) -> Result<PlayerInput<G::Input>, String> {
        let text = format!("input = [{{ {} }}]", rows.join(" }, { "));
        let read = Document::read(text.as_bytes(), |file| {
            let (mut input, mut row) = (PlayerInput::default(), file.emptied());
            for upper in file.require("input")?.list()? {
                row = upper.table()?.over(&row);
            }
            row.check_keys(&[CONTROLS, G::constants().input_keys])?;
            read_controls(&row, self.scene(), &mut input.controls)?;
            input.controls.aim.into_iter().for_each(|place| input.controls.aim_at(place));
            G::read_input(&mut input.game, &row).map(|()| input)
        });
        read.map_err(|error| {
            error
                .help()
                .into_iter()
                .fold(error.cause().into(), |cause, help| format!("{cause}: {help}"))
        })
    }
}

/// The rows by player and tick. Those for one player on one tick are merged.
fn sorted_rows<'a>(
    file: &Fields<'a>,
    own_keys: &[&str],
) -> Result<BTreeMap<(Player, u64), Fields<'a>>, FileError> {
    let mut rows = BTreeMap::<_, Fields>::new();
    for row in file.optional("input", Value::list)?.into_iter().flatten() {
        let mut row = row.table()?;
        row.check_keys(&[KEYS, CONTROLS, own_keys])?;
        let tick = row.require("tick")?.count(i32::MAX as u32)?;
        let seat = row.or("player", 0, |seat| seat.count(MAX_PLAYERS as u32 - 1))?;
        let player =
            Player::new(seat as usize).ok_or_else(|| row.error("there is no such seat"))?;
        if let Some(earlier) = rows.get(&(player, tick.into())) {
            let mut controls = row.keys().filter(|key| !["tick", "player"].contains(key));
            if let Some(key) = controls.find(|key| earlier.get(key).is_some()) {
                return Err(row
                    .require(key)?
                    .error(format!("{player} has two of these on tick {tick}")));
            }
            if row.keys().all(|key| ["tick", "player"].contains(&key)) {
                continue;
            }
            row = row.over(earlier);
        }
        rows.insert((player, tick.into()), row);
    }
    Ok(rows)
}

fn read_controls(row: &Fields, scene: &Scene, controls: &mut Controls) -> Result<(), FileError> {
    // Sitting is an action too, in a world that has none of its own by that name.
    let actions = scene.actions().iter().map(|action| (action.name(), Some(action.id())));
    let action = row.optional("action", |name| {
        name.name_or_word("action", actions.chain([("sit", None)]), &["sit"])
    })?;
    let heading = |value: &Value| match value.flag() {
        Ok(false) => Ok(None),
        _ => value.number(Unit::Angle).map(|angle| Some(Heading::new(angle))),
    };
    let shift = |value: &Value| {
        let by = value.number(Unit::Plain)?;
        let whole = [-1, 0, 1].into_iter().find(|&whole| by == i32::from(whole).into());
        whole.ok_or_else(|| value.expected("1, 0 or -1"))
    };
    *controls = Controls {
        walk: row.or("walk", controls.walk, Value::axis)?,
        turn: row.or("turn", controls.turn, Value::axis)?,
        run: row.or("run", controls.run, Value::flag)?,
        jump: row.or("jump", false, Value::flag)?,
        strafe: row.or("strafe", controls.strafe, Value::axis)?,
        heading: row.or("heading", controls.heading, heading)?,
        sit: row.or("sit", false, Value::flag)? || action == Some(None),
        action: action.flatten(),
        aim: row.optional("aim", Value::place)?.or(controls.aim),
        propel: row.or("propel", controls.propel, |it| {
            Ok(it.vector(Unit::Plain)?.clamp_length(Fx::ONE).to_array().map(Axis::new))
        })?,
        pedal: row.or("pedal", controls.pedal, Value::axis)?,
        throttle: row.or("throttle", controls.throttle, Value::axis)?,
        steer: row.or("steer", controls.steer, Value::axis)?,
        brake: row.or("brake", controls.brake, |it| {
            it.between(Unit::Plain, Fx::ZERO, Fx::ONE).map(Axis::new)
        })?,
        shift: row.or("shift", 0, shift)?,
    };
    Ok(())
}
