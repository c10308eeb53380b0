//! An inputs file: what each player does, tick by tick.

use super::Game;
use super::keys::{InputSpec, InputsSpec, OfControls};
use super::matches::Match;
use crate::file::{Document, Fields, FileError, Key, KeyInfo, Spec, Value, check_format, kinds};
use crate::scene::{Axis, Controls, Heading, PlayerInput, Scene};
use ninepin_fixed::{Fx, Input, Player, Profile, TickInputs};
use std::collections::BTreeMap;
use std::fmt::Debug;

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
            check_format(file)?;
            let file = &InputsSpec::read(file.clone())?;
            let seed = file.seed().optional()?.map(u64::from);
            let mut script = Script { rows: BTreeMap::new(), profiles: BTreeMap::new(), seed };
            for ((player, tick), row) in sorted_rows(file, G::constants().input_keys)? {
                script.read_profile(player, &row)?;
                let mut input = script.input(player, tick);
                read_controls(&row, game.scene(), G::constants().input_keys, &mut input.controls)?;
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
        let keys = InputSpec::of(row);
        let profile = Profile::new(keys.name().or("")?, keys.team().get()? as u8);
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
            check_row(&row, &[OfControls::KEYS], G::constants().input_keys)?;
            read_controls(&row, self.scene(), G::constants().input_keys, &mut input.controls)?;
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
        check_row(&row, InputSpec::INFO.groups, own_keys)?;
        let keys = InputSpec::of(&row);
        let (tick, seat) = (keys.tick().get()?, keys.player().get()?);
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

fn read_controls(
    row: &Fields,
    scene: &Scene,
    own_keys: &[&str],
    controls: &mut Controls,
) -> Result<(), FileError> {
    // Sitting is an action too, in a world that has none of its own by that name.
    let actions = scene.actions().iter().map(|action| (action.name(), Some(action.id())));
    let keys = OfControls::of(row);
    let action = keys
        .action()
        .optional()?
        .map(|name| name.name_or_word("action", actions.chain([("sit", None)]), &["sit"]))
        .transpose()?;
    let axis =
        |key: Key<kinds::Plain>, held: Axis| key.optional().map(|it| it.map_or(held, Axis::new));
    // A game that has a key of the same name keeps it.
    let flag = |name: &str, key: Key<kinds::Flag>, held: bool| match own_keys.contains(&name) {
        true => Ok(held),
        false => key.or(held),
    };
    let propel =
        keys.propel().optional()?.map(|it| it.clamp_length(Fx::ONE).to_array().map(Axis::new));
    let by = keys.shift().get()?;
    let Some(shift) = [-1, 0, 1].into_iter().find(|&whole| by == i32::from(whole).into()) else {
        return Err(keys.shift().require()?.expected("1, 0 or -1"));
    };
    *controls = Controls {
        walk: axis(keys.walk(), controls.walk)?,
        turn: axis(keys.turn(), controls.turn)?,
        run: keys.run().or(controls.run)?,
        jump: keys.jump().get()?,
        strafe: axis(keys.strafe(), controls.strafe)?,
        heading: keys
            .heading()
            .optional()?
            .map_or(controls.heading, |angle| angle.map(Heading::new)),
        sit: keys.sit().get()? || action == Some(None),
        action: action.flatten(),
        aim: keys.aim().optional()?.or(controls.aim),
        propel: propel.unwrap_or(controls.propel),
        pedal: axis(keys.pedal(), controls.pedal)?,
        throttle: axis(keys.throttle(), controls.throttle)?,
        steer: axis(keys.steer(), controls.steer)?,
        brake: axis(keys.brake(), controls.brake)?,
        shift,
        handbrake: flag("handbrake", keys.handbrake(), controls.handbrake)?,
        crouch: flag("crouch", keys.crouch(), controls.crouch)?,
        hold_jump: flag("hold_jump", keys.hold_jump(), controls.hold_jump)?,
    };
    Ok(())
}

/// Refuses a key that is neither declared nor the game's own.
fn check_row(row: &Fields, groups: &[&[KeyInfo]], own_keys: &[&str]) -> Result<(), FileError> {
    let valid =
        || groups.iter().copied().flatten().map(|key| key.name).chain(own_keys.iter().copied());
    row.check_keys(&|key| valid().any(|it| it == key), &|| valid().collect())
}
