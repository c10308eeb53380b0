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

use crate::Game;
use args::{Args, Command};
use failure::Failure;
use report::Report;
use std::process::ExitCode;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{layer::SubscriberExt, util::SubscriberInitExt};

/// Runs the command on the process's command line with a game's rules. The status is 0 if all is
/// well, 1 for a desync, 2 for bad input or a refusal, and 3 for another game or revision.
///
/// In the module that the `page` command builds there is no command line, and it gives the game to JavaScript.
pub fn main<G: Game>() -> ExitCode {
    std::cfg_select! {
        all(target_arch = "wasm32", target_os = "unknown") => {
            let _not_linked = run_command::<G>;
            crate::web::export::<G>();
            ExitCode::SUCCESS
        }
        _ => { run_command::<G>() }
    }
}

fn run_command<G: Game>() -> ExitCode {
    let args = match Args::parse_for::<G>() {
        Ok(args) => args,
        Err(error) => return explain_usage(&error),
    };
    start_logging();
    let outcome = dispatch::<G>(&args).and_then(|report| report.print(args.global.json));
    outcome.unwrap_or_else(|failure| failure.print(args.global.json))
}

fn dispatch<G: Game>(Args { command, global }: &Args) -> Result<Report, Failure> {
    match command {
        #[cfg(feature = "net")]
        Command::Demo(args) => online::demo::<G>(args, global),
        Command::Run(args) => run::run::<G>(args, global),
        #[cfg(feature = "net")]
        Command::Host(args) => online::host::<G>(args, global),
        #[cfg(feature = "net")]
        Command::Join(args) => online::join::<G>(args, global),
        #[cfg(feature = "net")]
        Command::View(args) => online::view::<G>(args),
        Command::Page(args) => page::page::<G>(args),
        Command::Replay(command) => replay::replay::<G>(command, global),
        Command::Check(args) => check::check::<G>(args, global),
        Command::CheckChild => check::child::<G>(global),
        Command::Diff(args) => diff::diff::<G>(args),
        Command::Golden(args) => golden::golden::<G>(args, global),
        Command::Cross(args) => cross::cross(args),
        Command::Import(args) => import::import(args),
        Command::Worlds { name } => worlds::worlds::<G>(name.as_deref()),
        Command::Schema => Ok(schema::schema()),
        Command::Completions { shell } => Ok(completions::completions::<G>(*shell)),
    }
}

fn explain_usage(error: &clap::Error) -> ExitCode {
    error.print().ok();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    let text = error.to_string();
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
