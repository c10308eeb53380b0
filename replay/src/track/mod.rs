//! The track: poses, shapes and events, which any revision can play with no simulation.

mod bits;
mod cast;
mod encoder;
mod grid;

pub(crate) use encoder::Encoder;

use crate::chunk::MAX_BODY_BYTES;
use crate::file::{self, Cursor, Keyframe, ReplayFile};
use crate::{Error, Metadata};
use bits::BitReader;
use cast::{Cast, Change, Entry, Passage};
use grid::GridPose;
use ninepin_fixed::state::TickHash;
use ninepin_fixed::track::Form;
use ninepin_fixed::{Fx, Identity, Pose, TickRate, Vec3};
use std::collections::VecDeque;
use std::io::{Read, Seek};
use std::ops::RangeInclusive;

/// A replay as it looked, to within 2 mm and half a degree. Any game and revision can play it, and it takes no step
/// of any simulation.
pub struct Track<R> {
    file: ReplayFile<R>,
    place: Place,
    /// The keyframe that was read last, with its offset.
    keyframe: Option<(u64, TickHash, Cast)>,
}

struct Place {
    tick: u64,
    hash: TickHash,
    cast: Cast,
    /// Those of the step that led here.
    changes: Vec<Change>,
    /// The rest of the chunk, and where to look for the next.
    step: u8,
    hashes: VecDeque<TickHash>,
    ahead: VecDeque<(u8, Change)>,
    motion: BitReader,
    cursor: Cursor,
}

impl Place {
    fn new(tick: u64, hash: TickHash, cast: Cast, offset: u64) -> Place {
        let (hashes, ahead, motion) = Default::default();
        Place {
            tick,
            hash,
            cast,
            changes: Vec::new(),
            step: 0,
            hashes,
            ahead,
            motion,
            cursor: Cursor(offset),
        }
    }
}

/// One thing in a [`Track`], at its tick.
#[derive(Clone, Copy)]
pub struct Tracked<'a> {
    key: u32,
    entry: &'a Entry,
    cast: &'a Cast,
    rate: TickRate,
}

impl<R: Read + Seek> Track<R> {
    /// Opens a replay at its first tick, or if that is damaged at the first keyframe that is whole.
    pub fn open(input: R) -> Result<Track<R>, Error> {
        let file = ReplayFile::open(input)?;
        let (first, place) =
            (file.header.tick, Place::new(u64::MAX, file.header.hash, Cast::default(), file.start));
        let mut track = Track { file, place, keyframe: None };
        match track.seek(first) {
            Err(error) if !track.skip_past(first) => Err(error),
            _ => Ok(track),
        }
    }

    /// What made it.
    pub fn identity(&self) -> &Identity {
        &self.file.header.identity
    }

    /// What that said of it.
    pub fn metadata(&self) -> &Metadata {
        &self.file.header.metadata
    }

    /// Its first tick and its last.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.file.header.tick..=self.file.index.last_tick
    }

    /// How many of those there are in a second.
    pub fn tick_rate(&self) -> TickRate {
        self.file.header.tick_rate
    }

    /// A playhead for its ticks, at its tick rate.
    pub fn playhead(&self) -> crate::Playhead {
        crate::Playhead::at_rate(self.ticks(), self.tick_rate())
    }

    /// The tick that it is at.
    pub fn tick(&self) -> u64 {
        self.place.tick
    }

    /// The hash that this tick had when it was recorded.
    pub fn hash(&self) -> TickHash {
        self.place.hash
    }

    /// All that is there, in key order.
    pub fn things(&self) -> impl Iterator<Item = Tracked<'_>> {
        let cast = &self.place.cast;
        cast.things.iter().map(move |(key, entry)| Tracked {
            key,
            entry,
            cast,
            rate: self.tick_rate(),
        })
    }

    /// One thing, if it is there.
    pub fn thing(&self, key: impl Into<u32>) -> Option<Tracked<'_>> {
        let (key, cast) = (key.into(), &self.place.cast);
        Some(Tracked { key, entry: cast.things.get(key)?, cast, rate: self.tick_rate() })
    }

    /// The keys of those that may have come, gone, moved or changed in the step that led here. One may be told twice.
    pub fn changed(&self) -> impl Iterator<Item = u32> {
        let keys = self.place.changes.iter().filter_map(|change| match change {
            Change::Add { key, .. } | Change::Remove(key) | Change::Look(key, _) => Some(*key),
            _ => None,
        });
        keys.chain(self.place.cast.moving.iter().copied())
    }

    /// The events of that step, each as the JSON that the game's `Serialize` gave.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.place.changes.iter().filter_map(|change| {
            if let Change::Event(json) = change { Some(&**json) } else { None }
        })
    }

    /// Goes on to the next tick. It gives `false`, and stays, at the end of the replay.
    pub fn step(&mut self) -> Result<bool, Error> {
        if self.place.hashes.is_empty() && self.place.tick < self.file.index.last_tick {
            self.read_chunk()?;
        }
        let place = &mut self.place;
        let Some(hash) = place.hashes.pop_front() else { return Ok(false) };
        let own = std::iter::from_fn(|| place.ahead.pop_front_if(|change| change.0 <= place.step));
        place.changes = own.map(|change| change.1).collect();
        place.cast.apply(place.changes.iter());
        place.cast.advance(|_, _, guess| match place.motion.bit() {
            true => GridPose(guess.0.map(|guess| guess.saturating_add(place.motion.number()))),
            false => guess,
        });
        (place.tick, place.hash, place.step) = (place.tick + 1, hash, place.step + 1);
        Ok(true)
    }

    /// Goes to any tick. After an error it is at some other tick.
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        self.file.check_tick(tick)?;
        let keyframes = self.file.keyframes_for(tick);
        let nearest = keyframes.first().map_or(0, |keyframe| keyframe.0);
        let first_try = (nearest..=tick).contains(&self.place.tick).then(|| self.step_to(tick));
        file::reach(tick, first_try, keyframes, |keyframe| {
            self.go_to(keyframe).map(|()| self.step_to(tick))
        })
    }

    /// After damage, goes on to the next keyframe that is whole. It gives `false` if there is none.
    pub fn skip_damage(&mut self) -> bool {
        self.skip_past(self.place.tick)
    }

    fn skip_past(&mut self, tick: u64) -> bool {
        self.file.keyframes_after(tick).into_iter().any(|tick| self.seek(tick).is_ok())
    }

    fn step_to(&mut self, tick: u64) -> Result<(), Error> {
        while self.place.tick < tick && self.step()? {}
        Ok(())
    }

    fn go_to(&mut self, (tick, offset): (u64, u64)) -> Result<(), Error> {
        let (_, hash, cast) = match self.keyframe.take().filter(|known| known.0 == offset) {
            Some(known) => self.keyframe.insert(known),
            None => {
                let Keyframe { hash, cast, .. } = self.file.read(file::KEYFRAME, tick, offset)?;
                self.keyframe.insert((offset, hash, self.file.value(file::CAST, cast, offset)?))
            }
        };
        self.place = Place::new(tick, *hash, cast.clone(), offset);
        Ok(())
    }

    fn read_chunk(&mut self) -> Result<(), Error> {
        let ([mut before, mut after], place) = ([self.place.cursor; 2], &mut self.place);
        let head = self.file.next(&mut after, file::TICKS, place.tick)?;
        let (ticks, mut passage) =
            (self.file.ticks_in(head)?, Passage { changes: Vec::new(), motion: Vec::new() });
        if ticks.has_track {
            let head = self.file.next(&mut before, file::TRACK, place.tick)?;
            passage = head.decode(&self.file.source.body(head, MAX_BODY_BYTES)?)?;
        }
        (place.hashes, place.ahead, place.motion) =
            (ticks.hashes.into(), passage.changes.into(), BitReader::new(passage.motion));
        (place.step, place.cursor) = (0, after);
        Ok(())
    }
}

impl<'a> Tracked<'a> {
    /// What the game knows it by. In a match, that is its part's id.
    pub fn key(&self) -> u32 {
        self.key
    }

    /// Its name.
    pub fn name(&self) -> &'a str {
        &self.entry.name
    }

    /// Where it is.
    pub fn pose(&self) -> Pose {
        self.entry.pose.pose()
    }

    /// Where it was a share of the way from the tick before to this one.
    pub fn pose_between(&self, share: Fx) -> Pose {
        Pose::drawn_between(self.entry.before.unwrap_or(self.entry.pose).pose(), self.pose(), share)
    }

    /// The velocity of its origin and its spin, from its last two poses. So they are good to about 0.2 m/s and 1 rad/s at 60 Hz. They are
    /// zero on its first tick, and after it is put over 4 m away.
    pub fn motion(&self) -> (Vec3, Vec3) {
        let (from, to, rate) = (
            self.entry.before.unwrap_or(self.entry.pose).pose(),
            self.pose(),
            self.rate.per_second(),
        );
        let turn = if from.rotation == to.rotation {
            Vec3::ZERO
        } else {
            (to.rotation * from.rotation.inverse()).to_rotation_vector()
        };
        ((to.at - from.at) * rate, turn * rate)
    }

    /// Whether the game said that it is at rest.
    pub fn is_asleep(&self) -> bool {
        self.entry.look.is_asleep
    }

    /// The game's word for what it is doing, or none.
    pub fn mode(&self) -> &'a str {
        &self.entry.look.mode
    }

    /// Whether it is only drawn, as land is.
    pub fn is_scenery(&self) -> bool {
        self.entry.is_scenery
    }

    /// Its shape, with a number that things of the same shape share.
    pub fn figure(&self) -> Option<(u32, &'a [(Pose, Form)])> {
        let number = self.entry.look.figure?;
        Some((number, &self.cast.figures.get(number)?.1))
    }
}
