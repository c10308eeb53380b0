//! `run`

use super::args::{Global, tick};
use super::failure::{printable, shown};
use super::progress::Progress;
use super::recording::Recording;
use super::report::note;
use super::trace::Trace;
use super::{Failure, Output, Report, files};
use crate::replay::SavedMatch;
use crate::{AnyInput, AnyMatch, MAX_TICK, PlayerInput, Script, Simulation, TickInputs, Timings};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct RunArgs {
    /// A world file, or the name of a shipped world
    world: PathBuf,
    /// How many steps to take, at the world's tick rate
    #[arg(long, value_name = "N", value_parser = tick)]
    ticks: u64,
    /// What the players do
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Print every part and event as JSON Lines
    #[arg(long)]
    trace: bool,
    /// Trace the first tick, the last, and each multiple of N
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Tell the mean time of each stage of a step
    #[arg(long)]
    timings: bool,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write a snapshot of the last tick
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a snapshot of this world
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
}

pub(super) fn run(args: &RunArgs, global: &Global) -> Result<Report, Failure> {
    let [inputs_file, record, save, load] =
        [&args.inputs, &args.record, &args.save, &args.load].map(Option::as_deref);
    Output::Replay.check(record, &[files::on_disk(&args.world), inputs_file, save, load])?;
    Output::Snapshot.check(save, &[files::on_disk(&args.world), inputs_file])?;

    let (mut game, setup) = files::world(&args.world, global)?;
    let origin = game.hash();
    let script = match inputs_file {
        Some(path) => files::script(path, &files::text(path)?, &game)?,
        None => Script::default(),
    };
    let mut inputs = load.map(|path| resume(&mut game, path)).transpose()?.unwrap_or_default();
    global.apply(&mut game)?;
    let last = game.tick().checked_add(args.ticks).filter(|last| *last <= MAX_TICK);
    let last = last.ok_or(Failure::bad_input(format!("that is past the last tick, {MAX_TICK}")))?;

    let mut recording = record
        .map(|path| Recording::begin(path, &args.world, &setup, &game, &inputs))
        .transpose()?;
    let mut trace = args.trace.then(|| Trace::begin(&game, args.every));
    let has_files_to_write = record.or(save).is_some();
    let mut progress = Progress::new("running", Some(last));
    let mut timings = args.timings.then(Timings::default);
    while game.tick() < last {
        inputs = script.inputs(game.tick(), &inputs);
        match &mut timings {
            Some(timings) => timings.step(&mut game, &inputs),
            None => game.step(&inputs),
        }
        recording.iter_mut().for_each(|recording| recording.add(&game, &inputs));
        // Output that can no longer be written, as to a closed pipe, ends the trace and not the files.
        trace = match trace {
            Some(Ok(mut trace)) => Some(trace.follow(&game).map(|()| trace)),
            Some(Err(failure)) if !has_files_to_write => return Err(failure),
            ended => {
                progress.at(game.tick(), String::new);
                ended
            }
        };
    }
    let saving = save.map(|path| {
        SavedMatch::new(origin, &game, &inputs)
            .write_file(path)
            .map_err(|error| Failure::in_file(path, error))
    });
    let (recorded, traced) =
        (recording.map(Recording::finish), trace.map(|trace| trace?.close(&game)));
    saving.transpose().and(recorded.transpose()).and(traced.transpose())?;

    let mut report = Report::ending_at(game.tick(), game.hash());
    report.follows_trace = args.trace;
    report.scores(&game);
    report.both("simd", global.options().simd.name());
    if let Some(timings) = timings {
        timings.means().for_each(|(stage, mean)| report.row(stage, format_args!("{mean:.1?}")));
        let nanoseconds =
            timings.means().map(|(stage, mean)| (stage.into(), (mean.as_nanos() as u64).into()));
        report.field("stage_nanoseconds", serde_json::Map::from_iter(nanoseconds));
    }
    Ok(report)
}

/// Brings a match from tick 0 to a snapshot, and gives the inputs of the step before that.
fn resume(game: &mut AnyMatch, path: &Path) -> Result<TickInputs<PlayerInput<AnyInput>>, Failure> {
    let saved = SavedMatch::<AnyMatch>::read(files::open(path)?);
    let saved = saved.map_err(|error| Failure::in_recording(path, error))?;
    let is_certain =
        saved.check_world(game.hash(), game).map_err(|error| Failure::in_recording(path, error))?;
    if let Some(theirs) = &saved.migrated_from {
        let (path, theirs) = (shown(path), printable(&theirs.to_string()));
        note(format_args!("{path} was made by {theirs}, so its solver's caches are dropped"));
    }
    if !is_certain {
        note(
            "it is too old to be compared with the world in full, and goes on with its own solids, masses and settings",
        );
    }
    game.restore(&saved.state);
    Ok(saved.inputs)
}
