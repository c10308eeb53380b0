//! A state's bytes cut along its pages, so that those which have not changed need not be stored again.
//!
//! Put together, the pieces are what [`super::to_bytes`] gives, so reading them needs nothing of the type.

use super::digest::{Digest, Pass};
use super::encode::{CUT, Encoder};
use serde::{Deserialize, Serialize, Serializer};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// A page of fewer bytes than this, with no pieces within it, stays in its parent.
const LEAST_BYTES: usize = 48;

/// A page's hash, and whether it is a node of a map.
type Key = (Digest, bool);

/// Some bytes, with holes for other pieces.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Piece {
    /// In order, how many of its own bytes come before each hole, and how many pieces back the one for it is.
    pub holes: Vec<(u32, u64)>,
    /// Its own.
    pub bytes: Vec<u8>,
}

/// Numbers pieces as it makes them. It remembers only those of the last state.
#[derive(Default)]
#[doc(hidden)]
pub struct Splitter {
    known: BTreeMap<Key, Known>,
    made: u64,
}

enum Known {
    /// It has been met in this state, and is not yet cut out.
    Met,
    Small(Vec<u8>),
    Piece {
        number: u64,
        within: Vec<Key>,
    },
}

enum Mark {
    Begin,
    End(Key),
    Again(Key),
}

#[derive(Default)]
struct Work {
    known: BTreeMap<Key, Known>,
    /// One for each cut that the encoder has made.
    marks: Vec<Mark>,
}

thread_local! {
    static WORK: RefCell<Work> = RefCell::default();
}

pub(super) fn page<S: Serializer>(
    key: Key,
    serializer: S,
    contents: &impl Serialize,
) -> Result<S::Ok, S::Error> {
    if !begin(key) {
        return serializer.serialize_unit_struct(CUT);
    }
    let written = serializer.serialize_newtype_struct(CUT, contents);
    end(key);
    written
}

/// Whether the page is new, and so must be written.
fn begin(key: Key) -> bool {
    WORK.with_borrow_mut(|work| {
        let is_new = !work.known.contains_key(&key);
        work.marks.push(if is_new { Mark::Begin } else { Mark::Again(key) });
        is_new
    })
}

fn end(key: Key) {
    WORK.with_borrow_mut(|work| {
        work.marks.push(Mark::End(key));
        work.known.insert(key, Known::Met);
    });
}

/// A piece that is being cut out, with the numbers and keys of those in its holes.
#[derive(Default)]
struct Open {
    bytes: Vec<u8>,
    holes: Vec<(usize, u64, Key)>,
}

impl Splitter {
    /// How many pieces it has made, which is the number of the next.
    pub fn made(&self) -> u64 {
        self.made
    }

    /// Has every page of the next value count as new.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// The pieces of a value that are new. The last is the whole. It panics as [`super::to_bytes`] does.
    pub fn split<T: Serialize>(&mut self, value: &T) -> Vec<Piece> {
        WORK.set(Work { known: std::mem::take(&mut self.known), marks: Vec::new() });
        let (bytes, cuts) = Pass::Split.during(|| Encoder::bytes_and_cuts_of(value));
        self.cut_out(&bytes, cuts)
    }

    fn cut_out(&mut self, bytes: &[u8], cuts: Vec<usize>) -> Vec<Piece> {
        let work = WORK.take();
        self.known = work.known;

        let (mut pieces, mut outer, mut open, mut done) =
            (Vec::new(), Vec::new(), Open::default(), 0);
        for (at, mark) in cuts.into_iter().zip(work.marks) {
            open.bytes.extend(&bytes[std::mem::replace(&mut done, at)..at]);
            let key = match mark {
                Mark::Begin => {
                    outer.push(std::mem::take(&mut open));
                    continue;
                }
                Mark::End(key) => {
                    let page = std::mem::replace(&mut open, outer.pop().unwrap_or_default());
                    let is_small = page.holes.is_empty() && page.bytes.len() < LEAST_BYTES;
                    let known = if is_small {
                        Known::Small(page.bytes)
                    } else {
                        self.close(page, &mut pieces)
                    };
                    self.known.insert(key, known);
                    key
                }
                Mark::Again(key) => key,
            };
            match &self.known[&key] {
                Known::Piece { number, .. } => open.holes.push((open.bytes.len(), *number, key)),
                Known::Small(bytes) => open.bytes.extend(bytes),
                Known::Met => unreachable!("a page ends before it is met again"),
            }
        }
        open.bytes.extend(&bytes[done..]);
        if let Known::Piece { within, .. } = self.close(open, &mut pieces) {
            self.keep_only(within);
        }
        pieces
    }

    fn close(&mut self, Open { bytes, holes }: Open, pieces: &mut Vec<Piece>) -> Known {
        let (number, mut done) = (self.made, 0);
        let hole = |&(at, inner, _): &(usize, u64, Key)| {
            ((at - std::mem::replace(&mut done, at)) as u32, number - inner)
        };
        pieces.push(Piece { holes: holes.iter().map(hole).collect(), bytes });
        self.made += 1;
        Known::Piece { number, within: holes.into_iter().map(|hole| hole.2).collect() }
    }

    fn keep_only(&mut self, mut pending: Vec<Key>) {
        let mut live = BTreeSet::new();
        while let Some(key) = pending.pop() {
            if let (true, Some(Known::Piece { within, .. })) =
                (live.insert(key), self.known.get(&key))
            {
                pending.extend(within);
            }
        }
        self.known.retain(|key, _| live.contains(key));
    }
}
