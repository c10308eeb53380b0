//! A replay's inputs and hashes, tick by tick, with nothing simulated.

use crate::file::{self, Cursor, Keyframe, ReplayFile};
use crate::{Damage, Error, Metadata};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Simulation, TickChanges, TickInputs};
use std::collections::VecDeque;
use std::io::{Read, Seek};
use std::ops::RangeInclusive;

/// A place in a replay. It holds one chunk at a time.
pub struct Log<S: Simulation, R> {
    pub(crate) file: ReplayFile<R>,
    setup: Vec<u8>,
    first_state: Option<S::State>,
    pub(crate) place: Place<S::Input>,
}

#[derive(Clone)]
pub(crate) struct Place<I> {
    pub tick: u64,
    inputs: TickInputs<I>,
    pub hash: TickHash,
    /// The rest of the chunk, and where to look for the next.
    ahead: VecDeque<(TickChanges<I>, TickHash)>,
    cursor: Cursor,
}

/// A place, and the state there unless that is tick 0.
pub(crate) type Start<S> = (Place<<S as Simulation>::Input>, Option<<S as Simulation>::State>);

impl<S: Simulation, R: Read + Seek> Log<S, R> {
    /// Opens a replay at its first tick. It must have been made by the same game and revision.
    pub fn open(input: R) -> Result<Log<S, R>, Error> {
        let mut file = ReplayFile::open(input)?;
        file.header.check_identity::<S>()?;
        let (tick, hash, setup, cursor) =
            (file.header.tick, file.header.hash, file.setup()?, Cursor(file.start));
        let place =
            Place { tick, inputs: TickInputs::default(), hash, ahead: VecDeque::new(), cursor };
        let mut log = Log { file, setup, first_state: None, place };
        if tick > 0 {
            let first = log.file.keyframes_for(tick).pop();
            (log.place, log.first_state) =
                log.keyframe(first.ok_or(Damage::at(cursor.0, "its first keyframe is missing"))?)?;
        }
        Ok(log)
    }

    /// What its simulation was started from.
    pub fn setup(&self) -> &[u8] {
        &self.setup
    }

    /// What was said of it when it was recorded.
    pub fn metadata(&self) -> &Metadata {
        &self.file.header.metadata
    }

    /// Its first tick and its last.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.file.header.tick..=self.file.index.last_tick
    }

    /// The state at its first tick, unless that is tick 0.
    pub fn first_state(&self) -> Option<&S::State> {
        self.first_state.as_ref()
    }

    /// The tick that it is at.
    pub fn tick(&self) -> u64 {
        self.place.tick
    }

    /// The inputs of the step that led there.
    pub fn inputs(&self) -> &TickInputs<S::Input> {
        &self.place.inputs
    }

    /// The hash that this tick had when it was recorded.
    pub fn hash(&self) -> TickHash {
        self.place.hash
    }

    /// Goes on to the next tick. It gives `false`, and stays, at the end of the replay.
    pub fn advance(&mut self) -> Result<bool, Error> {
        let place = &mut self.place;
        if place.ahead.is_empty() && place.tick < self.file.index.last_tick {
            let mut cursor = place.cursor;
            let head = self.file.next(&mut cursor, file::TICKS, place.tick)?;
            let ticks = self.file.ticks_in(head)?;
            let changes: Vec<_> = head.decode(&ticks.inputs)?;
            if changes.len() != ticks.hashes.len() {
                return Err(head.damaged("has inputs and hashes that differ in number"));
            }
            (place.ahead, place.cursor) = (changes.into_iter().zip(ticks.hashes).collect(), cursor);
        }
        let Some((changes, hash)) = place.ahead.pop_front() else { return Ok(false) };
        (place.inputs, place.hash, place.tick) =
            (place.inputs.followed_by(&changes), hash, place.tick + 1);
        Ok(true)
    }

    /// Whether its recording was finished.
    pub fn is_complete(&self) -> bool {
        self.file.is_complete
    }

    pub(crate) fn keyframe(&mut self, (tick, offset): (u64, u64)) -> Result<Start<S>, Error> {
        let Keyframe { hash, state, .. } = self.file.read(file::KEYFRAME, tick, offset)?;
        let stored =
            state.map(|state| self.file.value::<(_, S::State)>(file::PAGES, state, offset));
        let (inputs, state) = stored.transpose()?.unzip();
        if state.as_ref().map_or(tick > 0, |state| S::hash_of(state) != hash) {
            return Err(Damage::at(
                offset,
                "a keyframe does not have the hash that was saved with it",
            )
            .into());
        }
        Ok((
            Place {
                tick,
                inputs: inputs.unwrap_or_default(),
                hash,
                ahead: VecDeque::new(),
                cursor: Cursor(offset),
            },
            state,
        ))
    }
}
