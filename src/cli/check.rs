//! `check`, and the child's side of it.

use super::args::{Global, tick};
use super::progress::Progress;
use super::reports::Reports;
use super::{Failure, Report, files};
use crate::check::{self, Check};
use crate::replay::FileKind;
use crate::{AnyMatch, Script, Simulation};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const DEFAULT_TICKS: u64 = 600;

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// A world file, the name of a shipped world, or a replay
    #[arg(value_name = "WORLD|REPLAY")]
    subject: PathBuf,
    /// How many steps to take [default: 600, or all of a replay]
    #[arg(long, value_name = "N", value_parser = tick)]
    ticks: Option<u64>,
    /// What the players do
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Let this many of the game's bots play
    #[arg(long, value_name = "N", conflicts_with = "inputs", value_parser = clap::value_parser!(u8).range(1..=64))]
    bots: Option<u8>,
    /// Seeds the bots and their match, and the depths of the rollbacks
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    reports: Reports,
}

#[derive(clap::Args)]
pub(super) struct Against {
    /// Compare with the build that this command starts. It is split into words, and no shell runs it
    #[arg(long, value_name = "CMD", value_parser = words)]
    against: Option<Words>,
    /// How many seconds that build may take over one answer
    #[arg(long, value_name = "S", default_value = "60", value_parser = clap::value_parser!(u64).range(1..=86400))]
    timeout: u64,
}

#[derive(Clone)]
struct Words(Vec<String>);

fn words(line: &str) -> Result<Words, String> {
    // There a backslash parts folders, and escapes nothing.
    let line = if cfg!(windows) { line.replace('\\', "/") } else { line.into() };
    let words = shell_words::split(&line).map_err(|error| error.to_string())?;
    if words.is_empty() { Err("it names no program".into()) } else { Ok(Words(words)) }
}

impl Against {
    pub fn is_given(&self) -> bool {
        self.against.is_some()
    }

    /// A check with these settings and the global ones.
    pub fn check<'a>(&self, global: &'a Global, last: Option<u64>) -> Check<'a, AnyMatch> {
        let mut progress = Progress::new("checking", last);
        let check = Check::new()
            .options(global.options())
            .timeout(Duration::from_secs(self.timeout))
            .drill(|game| Ok(global.drill(game)?))
            .on_progress(move |run, tick| progress.at(tick, || format!(", {run}")));
        let Some(Words(words)) = &self.against else { return check };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        check.against(command)
    }
}

pub(super) fn check(args: &CheckArgs, global: &Global) -> Result<Report, Failure> {
    let (path, inputs) = (&*args.subject, args.inputs.as_deref());
    args.reports.check_outputs(&[files::on_disk(path), inputs])?;
    let check = |last| args.against.check(global, last).seed(args.seed);
    let found = match files::kind_of(path) {
        Some(FileKind::Replay) if inputs.is_some() || args.bots.is_some() => {
            return Err(Failure::in_file(path, "a replay has its own inputs"));
        }
        Some(FileKind::Replay) => {
            check(None).run_replay(files::open(path)?, args.ticks.unwrap_or(u64::MAX))
        }
        Some(_) => {
            return Err(Failure::in_file(path, "it is a snapshot, and not a world or a replay"));
        }
        None => {
            let ((game, setup), ticks) =
                (files::world(path, global)?, args.ticks.unwrap_or(DEFAULT_TICKS));
            let script =
                inputs.map(|path| files::script(path, &files::text(path)?, &game)).transpose()?;
            match args.bots {
                Some(bots) => check(Some(ticks)).run(
                    setup,
                    (0..ticks).zip(game.played_by_bots(bots, args.seed)).map(|it| it.1),
                ),
                None => check(Some(ticks))
                    .run(setup, script.unwrap_or_else(Script::default).ticks(ticks)),
            }
        }
    };
    let found = found.map_err(|error| Failure::in_check(&[path], error))?;
    args.reports.write(format!("check {}", path.display()), found)
}

pub(super) fn child(global: &Global) -> Result<Report, Failure> {
    let served = check::serve::<AnyMatch>(|game| {
        game.set_options(global.options());
        Ok(global.drill(game)?)
    });
    served.map(|()| Report::default()).map_err(Failure::in_output)
}
