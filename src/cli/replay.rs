//! `replay`

use super::args::{Global, tick};
use super::failure::shown;
use super::progress::Progress;
use super::report::note;
use super::reports::Reports;
use super::trace::Trace;
use super::{Failure, Report, files};
use crate::check::{self, Desync, Trial};
use crate::replay::{Info, Playback, SavedMatch};
use crate::{Game, Match, Simulation, TICKS_PER_SECOND};
use std::io::BufReader;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum ReplayCommand {
    /// Describe a replay
    Info {
        /// The replay
        file: PathBuf,
    },
    /// Simulate it again, and name the first tick whose hash differs
    Verify {
        /// The replay
        file: PathBuf,
        /// Where to write a snapshot of that tick [default: beside the replay]
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        #[command(flatten)]
        reports: Reports,
    },
    /// Write a snapshot of one tick, as this build simulates it
    Save {
        /// The replay
        file: PathBuf,
        /// The snapshot
        out: PathBuf,
        /// The tick
        #[arg(long, value_name = "T", value_parser = tick)]
        tick: u64,
    },
    /// Print every part and event as JSON Lines
    Trace {
        /// The replay
        file: PathBuf,
        /// The first tick to print
        #[arg(long, value_name = "T", value_parser = tick)]
        from: Option<u64>,
        /// The last tick to print
        #[arg(long, value_name = "T", value_parser = tick)]
        to: Option<u64>,
        /// Print the first tick, the last, and each multiple of N
        #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(1..))]
        every: u64,
    },
}

type FilePlayback<G> = Playback<Match<G>, BufReader<std::fs::File>>;

pub(super) fn replay<G: Game>(command: &ReplayCommand, global: &Global) -> Result<Report, Failure> {
    match command {
        ReplayCommand::Info { file } => info::<G>(file),
        ReplayCommand::Verify { file, save, reports } => {
            verify_and_tell::<G>(file, save.as_deref(), reports, global)
        }
        ReplayCommand::Save { file, out, tick } => save::<G>(file, out, *tick, global),
        &ReplayCommand::Trace { ref file, from, to, every } => {
            trace::<G>(file, (from.unwrap_or(0), to.unwrap_or(u64::MAX)), every, global)
        }
    }
}

fn info<G: Game>(path: &Path) -> Result<Report, Failure> {
    let info =
        Info::read(files::open(path)?).map_err(|error| Failure::in_recording(path, error))?;
    let mut report = Report::ending_at(info.last_tick, info.hash);
    report.both("first_tick", info.first_tick);
    let seconds = (info.last_tick - info.first_tick) / u64::from(TICKS_PER_SECOND);
    report.row("length", format_args!("{} min {} s", seconds / 60, seconds % 60));
    report.both("players", info.players);
    report.row("made by", &info.identity);
    report.field("game", &*info.identity.game);
    report.field("game_revision", info.identity.game_revision);
    report.field("engine_revision", info.identity.engine_revision);
    report.both("same_revision", info.identity == Match::<G>::identity());
    report.both("format", info.format);
    report.both("bytes", info.bytes);
    report.both("complete", info.is_complete);
    Ok(report)
}

fn open<G: Game>(path: &Path, global: &Global) -> Result<FilePlayback<G>, Failure> {
    let playback = Playback::open(files::open(path)?);
    let mut playback = playback.map_err(|error| Failure::in_recording(path, error))?;
    global.apply(playback.simulation_mut())?;
    Ok(playback)
}

fn verify_and_tell<G: Game>(
    path: &Path,
    save: Option<&Path>,
    reports: &Reports,
    global: &Global,
) -> Result<Report, Failure> {
    files::check_output(save, &[Some(path)])?;
    reports.check_outputs(&[Some(path), save])?;
    let (playback, desync) = verify::<G>(path, global)?;
    let (game, is_ok) = (playback.simulation(), desync.is_none());
    let trial = Trial::new("as recorded", "the replay's hashes against this build's", desync);
    let found = check::Report::new(game.tick(), game.hash(), [trial]);
    let mut report = reports.write(format!("replay verify {}", path.display()), found)?;
    if is_ok {
        report.field("complete", playback.log().is_complete());
        report.scores(game);
    } else if let Some(snapshot) = keep_bad_tick(&playback.save(), game, path, save) {
        report.field("snapshot", snapshot.to_string_lossy());
        report.line(format_args!(
            "This build's state is in {}. Write another build's with `replay save REPLAY OUT --tick {}`, \
             and `diff` the two.",
            shown(&snapshot),
            game.tick()
        ));
    }
    Ok(report)
}

/// Writes the state at a desync, and gives where. Unless a path is chosen, its name is made from
/// `source`, the tick and the hash, so that it replaces no other build's. A failure is only a warning.
pub(super) fn keep_bad_tick<G: Game>(
    saved: &SavedMatch<Match<G>>,
    game: &Match<G>,
    source: &Path,
    chosen: Option<&Path>,
) -> Option<PathBuf> {
    let beside =
        || source.with_added_extension(format!("{}.{}.snapshot", game.tick(), game.hash()));
    let path = chosen.map_or_else(beside, Path::to_owned);
    let warn = |error: &_| note(format_args!("warning: {}: {error}", shown(&path)));
    saved.write_file(&path).inspect_err(warn).is_ok().then_some(path)
}

/// It goes on past a desync, since the point is to see this build's own state.
fn save<G: Game>(path: &Path, out: &Path, tick: u64, global: &Global) -> Result<Report, Failure> {
    files::check_output(Some(out), &[Some(path)])?;
    let (mut playback, mut progress) =
        (open::<G>(path, global)?, Progress::new("playing", Some(tick)));
    while playback.log().tick() < tick
        && playback.step().map_err(|error| Failure::in_recording(path, error))?
    {
        progress.at(playback.log().tick(), String::new);
    }
    let reached = playback.log().tick();
    if reached != tick {
        let end = if reached < tick { "ends" } else { "begins" };
        return Err(Failure::in_file(
            path,
            format!("it {end} at tick {reached}, and has no tick {tick}"),
        ));
    }
    playback.save().write_file(out).map_err(|error| Failure::in_file(out, error))?;
    let mut report = ending_of(&playback, None);
    report.both("as_recorded", check::compare_tick(&playback).is_none());
    Ok(report)
}

/// Plays a replay to its end, or to its first desync.
pub(super) fn verify<G: Game>(
    path: &Path,
    global: &Global,
) -> Result<(FilePlayback<G>, Option<Desync>), Failure> {
    let mut playback = open::<G>(path, global)?;
    let mut progress = Progress::new("verifying", None);
    let desync = check::verify(&mut playback, |game| progress.at(game.tick(), String::new));
    let desync = desync.map_err(|error| Failure::in_recording(path, error))?;
    if desync.is_none() && !playback.log().is_complete() {
        note(format_args!("warning: {}: its recording was cut short", shown(path)));
    }
    Ok((playback, desync))
}

/// The trace stops at a desync, since what follows is not the match that was recorded.
fn trace<G: Game>(
    path: &Path,
    (from, to): (u64, u64),
    every: u64,
    global: &Global,
) -> Result<Report, Failure> {
    if from > to {
        return Err(Failure::bad_input(format!("--from {from} is after --to {to}")));
    }
    let mut playback = open::<G>(path, global)?;
    let first = playback.simulation().tick();
    if to < first {
        return Err(Failure::in_file(path, format!("it begins at tick {first}, after --to {to}")));
    }
    let mut trace = None::<Trace>;
    let desync = loop {
        let game = playback.simulation();
        match &mut trace {
            Some(trace) => trace.follow(game)?,
            None if game.tick() >= from => trace = Some(Trace::begin(game, every)?),
            None => {}
        }
        let desync = check::compare_tick(&playback);
        if desync.is_some()
            || game.tick() >= to
            || !playback.step().map_err(|error| Failure::in_recording(path, error))?
        {
            break desync;
        }
    };
    let game = playback.simulation();
    if trace.map(|trace| trace.end(game)).transpose()?.is_none() && desync.is_none() {
        let why = format!("it ends at tick {}, before --from {from}", game.tick());
        return Err(Failure::in_file(path, why));
    }
    let mut report = ending_of(&playback, desync);
    report.follows_trace = true;
    Ok(report)
}

fn ending_of<G: Game>(playback: &FilePlayback<G>, desync: Option<Desync>) -> Report {
    let game = playback.simulation();
    let mut report = Report::ending_at(game.tick(), game.hash());
    desync.into_iter().for_each(|desync| report.desync(desync));
    report
}
