//! The commands, for any game.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     ninepin::cli::main::<ninepin::Stock>()
//! }
//! ```

mod args;
mod check;
mod completions;
mod cross;
mod diff;
mod failure;
mod files;
mod golden;
mod import;
#[cfg(feature = "net")]
mod online;
mod outputs;
mod page;
mod progress;
mod recording;
mod replay;
mod report;
mod reports;
mod run;
mod schema;
mod tools;
mod trace;
mod worlds;

use crate::{Game, GameType};
use args::{Args, Command};
use failure::Failure;
use outputs::Output;
use report::Report;
use std::process::ExitCode;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{layer::SubscriberExt, util::SubscriberInitExt};

/// Runs the command on the process's command line with a game's rules. The status is 0 if all is
/// well, 1 for a desync, 2 for bad input or a refusal, and 3 for another game or revision.
///
/// In the module that the `page` command builds there is no command line, and it gives the game to JavaScript.
pub fn main<G: Game>() -> ExitCode {
    run_command(
        GameType::of::<G>(),
        #[cfg(feature = "net")]
        const {
            online::page_of(G::ID)
        },
    )
}

/// It is not generic, so it is compiled once, here, and not again with each edit to a game.
#[inline(never)]
fn run_command(
    game_type: GameType,
    #[cfg(feature = "net")] page: Option<online::Page>,
) -> ExitCode {
    let _entered = game_type.enter();
    let args = match Args::of_this_process() {
        Ok(args) => args,
        Err(error) => return explain_usage(&error),
    };
    #[cfg(feature = "net")]
    let args = args.with_page(page);
    start_logging();
    let outcome = dispatch(&args).and_then(|report| report.print(args.global.json));
    outcome.unwrap_or_else(|failure| failure.print(args.global.json))
}

fn dispatch(Args { command, global }: &Args) -> Result<Report, Failure> {
    match command {
        #[cfg(feature = "net")]
        Command::Demo(args) => online::demo(args, global),
        Command::Run(args) => run::run(args, global),
        #[cfg(feature = "net")]
        Command::Host(args) => online::host(args, global),
        #[cfg(feature = "net")]
        Command::Join(args) => online::join(args, global),
        #[cfg(feature = "net")]
        Command::View(args) => online::view(args, global),
        Command::Page(args) => page::page(args),
        Command::Replay(command) => replay::replay(command, global),
        Command::Check(args) => check::check(args, global),
        Command::CheckChild => check::child(global),
        Command::Diff(args) => diff::diff(args),
        Command::Golden(args) => golden::golden(args, global),
        Command::Cross(args) => cross::cross(args),
        Command::Import(args) => import::import(args, global),
        Command::Worlds { name } => worlds::worlds(name.as_deref()),
        Command::Schema => Ok(schema::schema()),
        Command::Completions { shell } => Ok(completions::completions(*shell)),
    }
}

fn explain_usage(error: &clap::Error) -> ExitCode {
    let text = error.to_string();
    if report::without_secrets(&text) == text {
        error.print().ok();
    } else {
        report::note(text.trim_end());
    }
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let failure = Failure::bad_input(cause);
    if std::env::args_os().any(|arg| arg == "--json") {
        failure.print_json();
    }
    failure.status()
}

/// `RUST_LOG` chooses what is logged. A game that has set up its own logging keeps it.
fn start_logging() {
    let chosen = std::env::var("RUST_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = chosen.unwrap_or(Targets::new().with_target("ninepin", LevelFilter::WARN));
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time();
    tracing_subscriber::registry().with(filter).with(format).try_init().ok();
}
