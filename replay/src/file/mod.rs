//! A replay's chunks, and finding them. It knows nothing of the game.

mod pieces;
mod source;

pub(crate) use pieces::Store;
pub(crate) use source::{Met, Source};

use crate::chunk::{Chunks, HEAD_BYTES, Head, MAX_BODY_BYTES, Name, REPLAY};
use crate::header::Header;
use crate::{Damage, Error};
use ninepin_fixed::MAX_TICK;
use ninepin_fixed::state::TickHash;
use serde::{Deserialize, Serialize};
use std::io::{Read, Seek};

/// What the simulation was started from.
pub(crate) const SETUP: Name = *b"SETU";
/// Pieces of states, and of the track's casts. The number is that of the first.
pub(crate) const PAGES: Name = *b"PAGE";
pub(crate) const CAST: Name = *b"CAST";
/// The number of each of these three is a tick.
pub(crate) const KEYFRAME: Name = *b"KEYF";
pub(crate) const TRACK: Name = *b"TRAK";
pub(crate) const TICKS: Name = *b"TICK";
pub(crate) const INDEX: Name = *b"INDX";
/// The last chunk of a finished recording. Its number is the index's offset.
pub(crate) const END: Name = *b"END.";
const END_BYTES: u64 = HEAD_BYTES as u64 + 9;

/// The steps in a chunk, so that a crash loses half a second, and between keyframes.
pub(crate) const CHUNK_TICKS: u64 = 30;
pub(crate) const KEYFRAME_TICKS: u64 = 600;
/// Thirty ticks of the largest inputs and profiles take about a quarter of this.
const MAX_TICKS_BYTES: usize = 1 << 22;

/// Consecutive steps.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticks {
    /// A bit for each seat that was taken in any of them.
    pub seats: u64,
    /// Whether a chunk of the track comes before. With none, nothing moved and nothing happened.
    pub has_track: bool,
    /// After each.
    pub hashes: Vec<TickHash>,
    /// The list of their changes of input, which only the same revision can read.
    pub inputs: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Keyframe {
    pub hash: TickHash,
    /// The piece that is the whole cast.
    pub cast: u64,
    /// The same for the state and the inputs that led to it. Tick 0 has none, since the setup gives it.
    pub state: Option<u64>,
}

/// The number and the offset of each chunk that is looked up, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    pub last_tick: u64,
    pub keyframes: Vec<(u64, u64)>,
    pub pages: Vec<(u64, u64)>,
    pub cast: Vec<(u64, u64)>,
}

impl Index {
    fn is_sound(&self, first_tick: u64) -> bool {
        [&self.keyframes, &self.pages, &self.cast]
            .iter()
            .all(|list| list.is_sorted_by(|a, b| a.0 < b.0))
            && (first_tick..=MAX_TICK).contains(&self.last_tick)
            && self.keyframes.iter().all(|it| (first_tick..=self.last_tick).contains(&it.0))
    }

    pub fn add(&mut self, name: Name, number: u64, offset: u64) {
        let list = match name {
            KEYFRAME => &mut self.keyframes,
            PAGES => &mut self.pages,
            CAST => &mut self.cast,
            _ => return,
        };
        list.extend(list.last().is_none_or(|last| last.0 < number).then_some((number, offset)));
    }
}

pub(crate) struct ReplayFile<R> {
    pub source: Source<R>,
    pub header: Header,
    /// Where the chunk after the header begins.
    pub start: u64,
    pub index: Index,
    pub is_complete: bool,
}

/// A place among the chunks, from which to look for the next of one kind.
#[derive(Clone, Copy)]
pub(crate) struct Cursor(pub u64);

impl<R: Read + Seek> ReplayFile<R> {
    pub fn open(input: R) -> Result<ReplayFile<R>, Error> {
        let mut source = Source::new(input)?;
        let mut chunks = Chunks::open(&mut source.input, REPLAY)?;
        let (header, start) = (Header::read(&mut chunks)?, chunks.offset);
        let mut file =
            ReplayFile { source, header, start, index: Index::default(), is_complete: false };
        let end = file
            .source
            .head_at(file.source.length.saturating_sub(END_BYTES))?
            .filter(|head| head.name == END);
        file.is_complete = end.is_some();
        match end.map(|end| file.read::<Index>(INDEX, 0, end.number)) {
            Some(Ok(index)) if index.is_sound(file.header.tick) => file.index = index,
            Some(Err(error @ Error::Io(_))) => return Err(error),
            _ => file.make_index()?,
        }
        Ok(file)
    }

    /// For a recording that was cut short, or whose index is damaged.
    fn make_index(&mut self) -> Result<(), Error> {
        let (mut offset, mut last) = (self.start, None);
        while let Some(met) = self.source.next(&mut offset)? {
            if let Met::Chunk(head) = met
                && (head.name != KEYFRAME || (self.header.tick..=MAX_TICK).contains(&head.number))
            {
                self.index.add(head.name, head.number, head.offset);
                last = Some(head).filter(|head| head.name == TICKS).or(last);
            }
        }
        let count = |head: Head| {
            head.number.saturating_add(self.ticks_in(head).map_or(0, |it| it.hashes.len() as u64))
        };
        let ends = last.map(count).into_iter().chain(self.index.keyframes.last().map(|it| it.0));
        self.index.last_tick = ends.fold(self.header.tick, u64::max).min(MAX_TICK);
        Ok(())
    }

    pub fn check_tick(&self, tick: u64) -> Result<(), Error> {
        let (first, last) = (self.header.tick, self.index.last_tick);
        if (first..=last).contains(&tick) {
            Ok(())
        } else {
            Err(Error::NoSuchTick { tick, first, last })
        }
    }

    pub fn setup(&mut self) -> Result<Vec<u8>, Error> {
        let head = self.source.expect(SETUP, 0, self.start)?;
        self.source.body(head, MAX_BODY_BYTES)
    }

    pub fn read<T: serde::de::DeserializeOwned>(
        &mut self,
        name: Name,
        number: u64,
        offset: u64,
    ) -> Result<T, Error> {
        let head = self.source.expect(name, number, offset)?;
        head.decode(&self.source.body(head, MAX_BODY_BYTES)?)
    }

    /// The keyframes to try for a tick, each with its offset. The best is before the tick, so that a step leads
    /// there and gives its events. The others are for when that is damaged.
    pub fn keyframes_for(&self, tick: u64) -> Vec<(u64, u64)> {
        let all = &self.index.keyframes;
        let after = all.partition_point(|it| it.0 < tick);
        let mut before = all[..after].iter().rev();
        before
            .next()
            .into_iter()
            .chain(all.get(after).filter(|it| it.0 == tick))
            .chain(before)
            .copied()
            .collect()
    }

    /// The ticks of the keyframes after one.
    pub fn keyframes_after(&self, tick: u64) -> Vec<u64> {
        self.index
            .keyframes
            .iter()
            .map(|it| it.0)
            .filter(|key| (tick + 1..=self.index.last_tick).contains(key))
            .collect()
    }

    /// The next chunk of a name, which must be for that tick.
    pub fn next(&mut self, cursor: &mut Cursor, name: Name, tick: u64) -> Result<Head, Error> {
        let (mut offset, mut damage) = (cursor.0, None);
        while let Some(met) = self.source.next(&mut offset)? {
            match met {
                Met::Chunk(head) if (head.name, head.number) == (name, tick) => {
                    cursor.0 = offset;
                    return Ok(head);
                }
                Met::Chunk(head) if matches!(head.name, TICKS | TRACK) && head.number > tick => {
                    break;
                }
                Met::Chunk(_) => {}
                Met::Damage(found) => damage = Some(found),
            }
        }
        let why = format!("the chunk {} of tick {tick} is missing", name.escape_ascii());
        Err(damage.unwrap_or(Damage::at(cursor.0, why)).into())
    }

    pub fn ticks_in(&mut self, head: Head) -> Result<Ticks, Error> {
        let ticks: Ticks = head.decode(&self.source.body(head, MAX_TICKS_BYTES)?)?;
        match (1..=CHUNK_TICKS).contains(&(ticks.hashes.len() as u64)) {
            true => Ok(ticks),
            false => Err(head.damaged("has no ticks, or too many")),
        }
    }
}

/// Tries keyframes in turn, unless a try from nearer by has done it. `from` gives whether it could start there, and then
/// whether it got to the tick. Once the way has been found damaged, no earlier start can help.
pub(crate) fn reach(
    tick: u64,
    first_try: Option<Result<(), Error>>,
    keyframes: Vec<(u64, u64)>,
    mut from: impl FnMut((u64, u64)) -> Result<Result<(), Error>, Error>,
) -> Result<(), Error> {
    let (mut is_blocked, mut damage) = (first_try.is_some(), None);
    let mut keyframes = keyframes.into_iter();
    let mut outcome = first_try;
    loop {
        match outcome {
            Some(Err(Error::Damaged(found))) => _ = damage.get_or_insert(found),
            Some(outcome) => return outcome,
            None => {}
        }
        let Some(keyframe) = keyframes.find(|keyframe| !is_blocked || keyframe.0 == tick) else {
            return Err(damage
                .unwrap_or(Damage::at(0, format!("no keyframe leads to tick {tick}")))
                .into());
        };
        let started = from(keyframe);
        is_blocked |= started.is_ok();
        outcome = Some(started.flatten());
    }
}
