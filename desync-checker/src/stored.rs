//! Comparing what was stored: a replay with this build's run of it, or two files with each other.

use crate::{Cause, Desync, Difference, Error, Report, Trial};
use ninepin_fixed::Simulation;
use ninepin_replay::{Log, Playback, SavedFields};
use std::io::{Read, Seek};

/// Compares the tick that a playback is at with its recording. In the desync, `a` is the replay's
/// and `b` is this run's.
#[doc(hidden)]
pub fn compare_tick<S: Simulation>(playback: &Playback<S, impl Read + Seek>) -> Option<Desync> {
    let (recorded, found) = (playback.log().hash(), playback.simulation().hash());
    (recorded != found).then(|| Desync::of_hashes(playback.log().tick(), recorded, found))
}

/// Plays the rest of a replay, and stops at the first tick that differs from its recording.
/// `watch` sees each tick that agrees.
pub fn verify<S: Simulation>(
    playback: &mut Playback<S, impl Read + Seek>,
    mut watch: impl FnMut(&S),
) -> Result<Option<Desync>, ninepin_replay::Error> {
    loop {
        if let Some(desync) = compare_tick(playback) {
            return Ok(Some(desync));
        }
        watch(playback.simulation());
        if !playback.step()? {
            return Ok(None);
        }
    }
}

/// Compares two snapshots of one tick, of any game. A snapshot has the inputs of its last step
/// alone, so a difference in earlier inputs shows as one in results.
pub fn diff_snapshots(a: &SavedFields, b: &SavedFields) -> Result<Report, Error> {
    if a.identity != b.identity {
        return Err(Error::OtherRevision(a.identity.clone(), b.identity.clone()));
    }
    let cause = if a.origin == b.origin { Cause::Results } else { Cause::World };
    if a.tick != b.tick && cause == Cause::Results {
        return Err(Error::NoCommonTick(format!(
            "one is of tick {}, the other of {}",
            a.tick, b.tick
        )));
    }
    let inputs = Desync::between(a.tick, Cause::Inputs, &a.inputs, &b.inputs);
    let desync = match (inputs, Desync::between(a.tick, cause, &a.state, &b.state)) {
        (Some(mut inputs), Some(state)) if cause == Cause::Results => {
            inputs.count += state.count;
            inputs.differences.extend(state.differences);
            Some(inputs)
        }
        (inputs, state) => state.or(inputs),
    };
    let of_hashes = (a.hash != b.hash).then(|| Desync::of_hashes(a.tick, a.hash, b.hash));
    let trial =
        Trial::new("snapshots", "the first snapshot against the second", desync.or(of_hashes));
    Ok(Report::new(a.tick, a.hash, [trial]))
}

/// Compares two replays over the ticks that both have, up to the first whose inputs or hash differ.
pub fn diff_replays<S: Simulation>(
    a: impl Read + Seek,
    b: impl Read + Seek,
) -> Result<Report, Error> {
    let of = |side| move |error| Error::Replay(side, error);
    let (mut a, mut b) =
        (Log::<S, _>::open(a).map_err(of(0))?, Log::<S, _>::open(b).map_err(of(1))?);
    let mut desync = diff_worlds::<S>(a.setup(), b.setup())?;
    while desync.is_none() && a.tick() != b.tick() {
        let goes_on = if a.tick() < b.tick() {
            a.advance().map_err(of(0))?
        } else {
            b.advance().map_err(of(1))?
        };
        if !goes_on {
            let (end, start) = (a.tick().min(b.tick()), a.tick().max(b.tick()));
            return Err(Error::NoCommonTick(format!(
                "one ends at {end}, the other begins at {start}"
            )));
        }
    }
    let (first, mut last) = (a.tick(), (a.tick(), a.hash()));
    while desync.is_none() {
        last = (a.tick(), a.hash());
        if a.inputs() != b.inputs() {
            let (a, b) = (a.inputs().fields(), b.inputs().fields());
            desync = Desync::between(last.0, Cause::Inputs, &a, &b);
        }
        if desync.is_none() && a.hash() != b.hash() {
            desync = Some(Desync::of_hashes(last.0, a.hash(), b.hash()));
        }
        if desync.is_none() && !(a.advance().map_err(of(0))? && b.advance().map_err(of(1))?) {
            break;
        }
    }
    let about = format!("the first replay against the second, from tick {first}");
    Ok(Report::new(last.0, last.1, [Trial::new("replays", about, desync)]))
}

/// Two files that are laid out differently may be one world.
fn diff_worlds<S: Simulation>(a: &[u8], b: &[u8]) -> Result<Option<Desync>, Error> {
    if a == b {
        return Ok(None);
    }
    let (a, b) = (S::start(a).map_err(Error::Start)?, S::start(b).map_err(Error::Start)?);
    let (of_a, of_b) = (S::fields_of(&a.save()), S::fields_of(&b.save()));
    let of_hashes = || Desync::of_one(0, Cause::World, Difference::new("hash", a.hash(), b.hash()));
    Ok(Desync::between(0, Cause::World, &of_a, &of_b).or((a.hash() != b.hash()).then(of_hashes)))
}
