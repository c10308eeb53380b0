//! `replay verify`

use super::Opened;
use crate::check::{self, Desync, Trial};
use crate::cli::args::Global;
use crate::cli::failure::shown;
use crate::cli::progress::Progress;
use crate::cli::report::note;
use crate::cli::reports::Reports;
use crate::cli::{Failure, Output, Report};
use crate::replay::{Error, Playback, SavedMatch};
use crate::{AnyMatch, Simulation};
use std::fs::File;
use std::path::{Path, PathBuf};

struct Verdict<'a> {
    playback: Playback<AnyMatch, &'a File>,
    desync: Option<Desync>,
    damage: Option<Error>,
    /// How many ticks agreed, the first included.
    agreed: u64,
}

pub(super) fn verify_and_tell(
    path: &Path,
    save: Option<&Path>,
    reports: &Reports,
    global: &Global,
) -> Result<Report, Failure> {
    Output::Snapshot.check(save, &[Some(path)])?;
    reports.check_outputs(&[Some(path), save])?;
    let replay = Opened::new(path)?;
    let Verdict { playback, desync, damage, agreed } = play(&replay, global)?;
    let (game, is_ok) = (playback.simulation(), desync.is_none());
    let mut trial = Trial::new("as recorded", "the replay's hashes against this build's", desync);
    trial.error = replay
        .info
        .damage
        .first()
        .map(ToString::to_string)
        .or(damage.as_ref().map(Error::to_string));
    let found = check::Report::new(game.tick(), game.hash(), [trial]);
    let mut report = reports.write(format!("replay verify {}", path.display()), found)?;
    report.field("ticks_verified", agreed.saturating_sub(1));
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
    replay.tell_damage(&mut report, damage);
    Ok(report)
}

/// Writes the state at a desync, and gives where. Unless a path is chosen, its name is made from
/// `source`, the tick and the hash, so that it replaces no other build's. A failure is only a warning.
pub(in crate::cli) fn keep_bad_tick(
    saved: &SavedMatch<AnyMatch>,
    game: &AnyMatch,
    source: &Path,
    chosen: Option<&Path>,
) -> Option<PathBuf> {
    let beside =
        || source.with_added_extension(format!("{}.{}.snapshot", game.tick(), game.hash()));
    let path = chosen.map_or_else(beside, Path::to_owned);
    let warn = |error: &_| note(format_args!("warning: {}: {error}", shown(&path)));
    saved.write_file(&path).inspect_err(warn).is_ok().then_some(path)
}

/// The first desync of a replay that must be whole.
#[cfg(feature = "net")]
pub(in crate::cli) fn verify(
    path: &Path,
    file: File,
    global: &Global,
) -> Result<Option<Desync>, Failure> {
    let replay = Opened::of(path, file)?;
    let Verdict { desync, damage, .. } = play(&replay, global)?;
    damage
        .or(replay.info.damage.first().cloned().map(Error::from))
        .map_or(Ok(desync), |damage| Err(replay.failure(damage)))
}

/// Plays all that is whole, or up to the first desync.
fn play<'a>(replay: &'a Opened, global: &Global) -> Result<Verdict<'a>, Failure> {
    let (mut playback, mut damage, mut agreed) = (replay.playback(global)?, None, 0);
    let mut progress = Progress::new("verifying", Some(replay.info.last_tick));
    let desync = loop {
        let watch = |game: &AnyMatch| {
            agreed += 1;
            progress.at(game.tick(), String::new);
        };
        match check::verify(&mut playback, watch) {
            Err(error @ Error::Damaged(_)) => {
                damage.get_or_insert(error);
                if !playback.skip_damage() {
                    break None;
                }
            }
            outcome => break outcome.map_err(|error| replay.failure(error))?,
        }
    };
    if desync.is_none() && !replay.info.is_complete {
        note(format_args!("warning: {}: its recording was cut short", shown(replay.path)));
    }
    Ok(Verdict { playback, desync, damage, agreed })
}
