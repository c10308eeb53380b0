//! Who gives a command's players their inputs.

use crate::cli::{Failure, files};
use crate::{AnyInput, AnyMatch, Game, Input, Player, PlayerInput, Random, Script};
use std::{collections::BTreeMap, path::PathBuf};

pub(super) enum Hands {
    Off,
    /// For each player, its own random numbers and its last input.
    Bot(BTreeMap<Player, (Random, PlayerInput<AnyInput>)>),
    /// An inputs file, which can be read once a world has come, and how far each player is in it.
    File {
        path: PathBuf,
        text: Vec<u8>,
        script: Option<Script<AnyInput>>,
        ticks: BTreeMap<Player, u64>,
    },
}

impl Hands {
    pub fn bot() -> Hands {
        Hands::Bot(BTreeMap::new())
    }

    pub fn file(path: PathBuf) -> Result<Hands, Failure> {
        Ok(Hands::File { text: files::text(&path)?, path, script: None, ticks: BTreeMap::new() })
    }

    /// Starts afresh in a world that has just come.
    pub fn begin(&mut self, game: &AnyMatch) -> Result<(), Failure> {
        match self {
            Hands::Off => {}
            Hands::Bot(bots) => bots.clear(),
            Hands::File { path, text, script, ticks } => {
                *script = Some(files::script(path, text, game)?);
                ticks.clear();
            }
        }
        Ok(())
    }

    pub fn input(&mut self, game: &AnyMatch, player: Player) -> PlayerInput<AnyInput> {
        match self {
            Hands::Off | Hands::File { script: None, .. } => PlayerInput::default(),
            Hands::Bot(bots) => {
                let (random, last) = bots
                    .entry(player)
                    .or_insert((Random::new(player.seat().into()), PlayerInput::default()));
                *last = last.held();
                game.game().bot(game.scene(), player, last, random);
                last.clone()
            }
            Hands::File { script: Some(script), ticks, .. } => {
                let rows_of =
                    script.players().find(|named| *named == player).or(script.players().next());
                let tick = ticks.entry(player).or_default();
                script.input(rows_of.unwrap_or(player), std::mem::replace(tick, *tick + 1))
            }
        }
    }
}
