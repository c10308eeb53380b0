//! `replay save`, `export` and `cut`

use super::{Opened, Range};
use crate::cli::args::Global;
use crate::cli::progress::Progress;
use crate::cli::recording::tell_of_move;
use crate::cli::{Failure, Output, Report};
use crate::replay::{Error, export_gltf, move_replay_aside, write_atomically};
use crate::{Simulation, check};
use std::path::Path;

/// It uses no keyframe and goes on past a desync, since the point is to see this build's own state.
pub(super) fn save(
    replay: &Opened,
    out: &Path,
    tick: u64,
    global: &Global,
) -> Result<Report, Failure> {
    Output::Snapshot.check(Some(out), &[Some(replay.path)])?;
    let (mut playback, mut progress) =
        (replay.playback(global)?, Progress::new("playing", Some(tick)));
    let (first, last) = playback.log().ticks().into_inner();
    if !(first..=last).contains(&tick) {
        let (end, at) = if tick > last { ("ends", last) } else { ("begins", first) };
        return Err(Failure::in_file(
            replay.path,
            format!("it {end} at tick {at}, and has no tick {tick}"),
        ));
    }
    while playback.log().tick() < tick && playback.step().map_err(|error| replay.failure(error))? {
        progress.at(playback.log().tick(), String::new);
    }
    playback.save().write_file(out).map_err(|error| Failure::in_file(out, error))?;
    let mut report = Report::ending_at(tick, playback.simulation().hash());
    report.both("as_recorded", check::compare_tick(&playback).is_none());
    Ok(report)
}

pub(super) fn export(replay: &Opened, out: &Path, range: Range) -> Result<Report, Failure> {
    Output::Export.check(Some(out), &[Some(replay.path)])?;
    let ticks = replay.ticks(range)?;
    let (mut track, mut progress) =
        (replay.track(&ticks)?, Progress::new("exporting", Some(*ticks.end())));
    let (first, mut last) = (track.tick(), track.tick());
    let watch = |tick| {
        last = tick;
        progress.at(tick, String::new);
    };
    let written = write_atomically(out, |out| export_gltf(&mut track, *ticks.end(), out, watch));
    written.and_then(|()| track.seek(last)).map_err(|error| in_either(replay, out, error))?;
    let mut report = Report::ending_at(last, track.hash());
    report.both("first_tick", first);
    report.both("source", "track");
    replay.tell_damage(&mut report, None);
    Ok(report)
}

pub(super) fn cut(
    replay: &Opened,
    out: &Path,
    range: Range,
    global: &Global,
) -> Result<Report, Failure> {
    Output::Replay.check(Some(out), &[Some(replay.path)])?;
    let (first, last) = replay.ticks(range)?.into_inner();
    let (mut playback, mut progress) =
        (replay.playback(global)?, Progress::new("cutting", Some(last)));
    playback.seek(first).map_err(|error| replay.failure(error))?;
    let written = write_atomically(out, |new| {
        playback.cut(last, new, |tick| progress.at(tick, String::new))?.flush()?;
        Ok(move_replay_aside(out)?)
    });
    tell_of_move(out, written.map_err(|error| in_either(replay, out, error))?);
    let mut report = Report::ending_at(last, playback.log().hash());
    report.both("first_tick", first);
    Ok(report)
}

/// The replay has been read through once already, so what the system refuses is the output.
fn in_either(replay: &Opened, out: &Path, error: Error) -> Failure {
    if matches!(error, Error::Io(_)) { Failure::in_file(out, error) } else { replay.failure(error) }
}
