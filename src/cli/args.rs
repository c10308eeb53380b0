//! The command line.

use super::Failure;
use crate::{AnyGame, AnyMatch, Game, MAX_TICK, Options, Simd, Simulation};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser};
use std::path::PathBuf;

/// Simulate, host, join and replay matches that compute the same bits on every machine
#[derive(Parser)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

impl Args {
    /// The process's command line.
    pub fn of_this_process() -> Result<Args, clap::Error> {
        Args::from_arg_matches(&Args::for_this_game().try_get_matches()?)
    }

    #[cfg(feature = "net")]
    pub fn with_page(mut self, page: Option<super::online::Page>) -> Args {
        self.global.page = page;
        self
    }

    /// It has the game's name, and its first world is the default.
    pub fn for_this_game() -> clap::Command {
        let version = format!("{} ({})", env!("CARGO_PKG_VERSION"), AnyMatch::identity());
        let mut command = Args::command().name(AnyGame::constants().id).version(&*version.leak());
        for (name, argument) in [("run", "world"), ("host", "world"), ("check", "subject")] {
            if let Some(world) = AnyGame::constants()
                .worlds
                .first()
                .filter(|_| command.find_subcommand(name).is_some())
            {
                let optional = |it: clap::Arg| it.required(false).default_value(world.name);
                command = command.mut_subcommand(name, |it| it.mut_arg(argument, optional));
            }
        }
        command
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Play a match with bots over QUIC on loopback, record it, and verify the replay
    #[cfg(feature = "net")]
    Demo(super::online::DemoArgs),
    /// Simulate a world alone, as fast as it goes
    Run(super::run::RunArgs),
    /// Host a match; it prints the invite, and then the link for browsers
    #[cfg(feature = "net")]
    Host(super::online::HostArgs),
    /// Join a match
    #[cfg(feature = "net")]
    Join(super::online::JoinArgs),
    /// Serve the page on a replay, a desync's bundle or a world; the first line of output is the link
    #[cfg(feature = "net")]
    View(super::online::ViewArgs),
    /// Build the page and the npm package, and install what that needs. Run it in the package's folder
    Page(super::page::PageArgs),
    /// Describe, verify, trace, export or cut a replay, or save one of its ticks
    #[command(subcommand)]
    Replay(super::replay::ReplayCommand),
    /// Hunt for desyncs in a world or a replay, and name the tick, the stage and the field
    Check(super::check::CheckArgs),
    /// Play the other build of a check
    #[command(hide = true, name = crate::check::CHILD_ARGUMENT)]
    CheckChild,
    /// Compare two snapshots, or two replays
    Diff(super::diff::DiffArgs),
    /// Play a corpus of matches, and compare every tick with its golden hash
    Golden(super::golden::GoldenArgs),
    /// Build a package for other platforms, and play its corpus on each. It installs what that needs
    Cross(super::cross::CrossArgs),
    /// Turn a glTF, GLB or OBJ model into a solid that a world file can name
    Import(super::import::ImportArgs),
    /// List the shipped worlds, or print one's file
    Worlds {
        /// The world to print
        name: Option<String>,
    },
    /// Print a JSON Schema for world files, so that an editor completes and checks them
    Schema,
    /// Print a script that has a shell complete this command
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub(super) struct Global {
    /// End the output with one line of JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The SIMD back end: on for the best, off, or one by name. It changes no result
    #[arg(long, global = true, default_value = "on", value_parser = back_end)]
    simd: Simd,
    /// The most threads that a step may use. It changes no result [default: 1]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Let a rollback keep what a late input did not touch. It changes no result
    #[arg(long, global = true, default_value = "on")]
    reuse: Switch,
    /// Let a world or a model also read files from this folder and below. It may be given again
    #[arg(long, global = true, value_name = "FOLDER", value_parser = folder)]
    pub assets: Vec<PathBuf>,
    /// A drill: add one unit in the last place to that part's x at the end of that tick, or flip a bit in game.FIELD
    #[arg(long, global = true, value_name = "TICK:PART", value_parser = drill)]
    inject_desync: Option<(u64, String)>,
    /// The game's page, if this program holds one.
    #[cfg(feature = "net")]
    #[arg(skip)]
    pub page: Option<super::online::Page>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Global {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.simd = self.simd;
        options.threads = self.threads.map_or(options.threads, usize::from);
        options.reuse = self.reuse == Switch::On;
        options
    }

    /// Gives a match the options and the drill.
    pub fn apply(&self, game: &mut AnyMatch) -> Result<(), Failure> {
        game.set_options(self.options());
        self.drill(game).map_err(Failure::bad_input)
    }

    pub fn drill(&self, game: &mut AnyMatch) -> Result<(), String> {
        let Some((tick, part)) = &self.inject_desync else { return Ok(()) };
        game.inject_desync(*tick, part).map_err(|error| format!("--inject-desync: {error}"))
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

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder")
}

fn back_end(text: &str) -> Result<Simd, String> {
    let named = Simd::all().into_iter().map(|simd| (simd.name(), simd));
    let choices =
        Vec::from_iter([("on", Simd::best()), ("off", Simd::OFF)].into_iter().chain(named));
    let names = || Vec::from_iter(choices.iter().map(|choice| choice.0)).join(", ");
    let found = choices.iter().find(|choice| choice.0 == text).map(|choice| choice.1);
    found.ok_or_else(|| format!("on this processor it must be one of {}", names()))
}

fn drill(text: &str) -> Result<(u64, String), String> {
    let (at, part) = text.split_once(':').ok_or("it must be TICK:PART, as in 120:ball")?;
    Ok((tick(at).map_err(|why| format!("as for its tick, {why}"))?, part.into()))
}
