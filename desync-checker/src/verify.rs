//! A replay against the run that this build makes of it.

use crate::Desync;
use ninepin_fixed::Simulation;
use ninepin_replay::{Error, Playback};
use std::io::Read;

/// Compares the tick that a playback is at with its recording. In the desync, `a` is the replay's
/// and `b` is this run's.
pub fn compare_tick<S: Simulation>(playback: &Playback<S, impl Read>) -> Option<Desync> {
    let (recorded, found) = (playback.recorded_hash(), playback.simulation().hash());
    (recorded != found).then(|| Desync::of_hashes(playback.simulation().tick(), recorded, found))
}

/// Plays the rest of a replay, and stops at the first tick that differs from its recording.
/// `watch` sees each tick that agrees.
pub fn verify<S: Simulation>(
    playback: &mut Playback<S, impl Read>,
    mut watch: impl FnMut(&S),
) -> Result<Option<Desync>, Error> {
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
