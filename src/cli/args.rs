//! The command line.

use super::Failure;
use crate::{Game, MAX_TICK, Match, Simd};
use clap::{Parser, Subcommand, ValueEnum, value_parser};

/// Simulate, host, join and replay matches that compute the same bits on every machine
#[derive(Parser)]
#[command(version, name = "ninepin")]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Play a match with bots over QUIC on loopback, record it, and verify the replay
    #[cfg(feature = "net")]
    Demo(super::online::DemoArgs),
    /// Simulate a world alone, as fast as it goes
    Run(super::run::RunArgs),
    /// Host a match; the first line of output is the invite
    #[cfg(feature = "net")]
    Host(super::online::HostArgs),
    /// Join a match
    #[cfg(feature = "net")]
    Join(super::online::JoinArgs),
    /// Describe, verify or trace a replay
    #[command(subcommand)]
    Replay(super::replay::ReplayCommand),
    /// Turn a glTF, GLB or OBJ model into a solid that a world file can name
    Import(super::import::ImportArgs),
    /// List the shipped worlds, or print one's file
    Worlds {
        /// The world to print
        name: Option<String>,
    },
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Global {
    /// End the output with one line of JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Use the processor's SIMD instructions. It changes no result
    #[arg(long, global = true, default_value = "on")]
    simd: Switch,
    /// The most threads that a step may use. It changes no result, and a step uses one
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Let a rollback keep what a late input did not touch. It changes no result, and none is kept
    #[arg(long, global = true, default_value = "on")]
    reuse: Switch,
    /// A drill: add one unit in the last place to that part's x at the end of that tick
    #[arg(long, global = true, value_name = "TICK:PART", value_parser = drill)]
    inject_desync: Option<(u64, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Global {
    pub fn simd(&self) -> Simd {
        if self.simd == Switch::On { Simd::best() } else { Simd::OFF }
    }

    /// Gives a match the settings and the drill.
    pub fn apply<G: Game>(&self, game: &mut Match<G>) -> Result<(), Failure> {
        game.set_simd(self.simd());
        let Some((tick, part)) = &self.inject_desync else { return Ok(()) };
        let drilled = game.inject_desync(*tick, part);
        drilled.map_err(|error| Failure::bad_input(format!("--inject-desync: {error}")))
    }

    #[cfg(feature = "net")]
    pub fn without_drill(&self) -> Global {
        Global { inject_desync: None, ..self.clone() }
    }
}

pub(super) fn tick(text: &str) -> Result<u64, String> {
    let tick = text.parse().ok().filter(|tick| *tick <= MAX_TICK);
    tick.ok_or_else(|| format!("it must be a whole number from 0 to {MAX_TICK}"))
}

fn drill(text: &str) -> Result<(u64, String), String> {
    let (at, part) = text.split_once(':').ok_or("it must be TICK:PART, as in 120:ball")?;
    Ok((tick(at).map_err(|why| format!("as for its tick, {why}"))?, part.into()))
}
