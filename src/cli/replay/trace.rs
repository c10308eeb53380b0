//! `replay trace`

use super::{Opened, Range};
use crate::cli::args::Global;
use crate::cli::trace::Trace;
use crate::cli::{Failure, Report};
use crate::replay::Error;
use crate::{Simulation, check};
use std::ops::RangeInclusive;

pub(super) fn trace(
    replay: &Opened,
    range: Range,
    every: u64,
    from_track: bool,
    global: &Global,
) -> Result<Report, Failure> {
    let (ticks, from_track) = (replay.ticks(range)?, from_track || !replay.is_of_this_revision());
    let (mut report, damage) = match from_track {
        true => of_track(replay, ticks, every)?,
        false => of_simulation(replay, ticks, every, global)?,
    };
    report.both("source", if from_track { "track" } else { "simulation" });
    report.follows_trace = true;
    replay.tell_damage(&mut report, damage);
    Ok(report)
}

/// It stops at a desync, since what follows is not the match that was recorded.
fn of_simulation(
    replay: &Opened,
    ticks: RangeInclusive<u64>,
    every: u64,
    global: &Global,
) -> Result<(Report, Option<Error>), Failure> {
    let (mut playback, mut damage) = (replay.playback(global)?, None);
    match playback.seek(*ticks.start()) {
        Ok(()) | Err(Error::Desync { .. }) => {}
        Err(error) => {
            while playback.log().tick() < *ticks.start() && playback.skip_damage() {}
            if !ticks.contains(&playback.log().tick()) {
                return Err(replay.failure(error));
            }
            damage = Some(error);
        }
    }
    let mut trace = Trace::begin(playback.simulation(), every)?;
    let (desync, end) = loop {
        let (desync, game) = (check::compare_tick(&playback), playback.simulation());
        let end = (game.tick(), game.hash());
        let next = (desync.is_none() && end.0 < *ticks.end()).then(|| playback.step());
        if !matches!(next, Some(Ok(true))) {
            trace.close(playback.simulation())?;
            damage = damage.or(next.and_then(Result::err));
            if desync.is_some()
                || end.0 >= *ticks.end()
                || !playback.skip_damage()
                || playback.log().tick() > *ticks.end()
            {
                break (desync, end);
            }
        }
        trace.follow(playback.simulation())?;
    };
    let mut report = Report::ending_at(end.0, end.1);
    desync.into_iter().for_each(|desync| report.desync(desync));
    Ok((report, damage))
}

fn of_track(
    replay: &Opened,
    ticks: RangeInclusive<u64>,
    every: u64,
) -> Result<(Report, Option<Error>), Failure> {
    let (mut track, mut damage) = (replay.track(&ticks)?, None);
    let mut trace = Trace::begin(&track, every)?;
    loop {
        let (report, is_last) =
            (Report::ending_at(track.tick(), track.hash()), track.tick() >= *ticks.end());
        let next = (!is_last).then(|| track.step());
        if !matches!(next, Some(Ok(true))) {
            trace.close(&track)?;
            damage = damage.or(next.and_then(Result::err));
            if is_last || !track.skip_damage() || track.tick() > *ticks.end() {
                return Ok((report, damage));
            }
        }
        trace.follow(&track)?;
    }
}
