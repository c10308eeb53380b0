//! The hashes that a corpus of matches must give on every machine.

use crate::{Desync, Error};
use ninepin_fixed::Identity;
use ninepin_fixed::state::TickHash;
use std::{collections::BTreeMap, fmt, str::FromStr};

const HASHES_A_LINE: usize = 10;

/// Every tick's hash of some named matches, from tick 0. It prints as its file, and parses from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Golden {
    identity: Identity,
    matches: BTreeMap<String, Vec<TickHash>>,
}

impl Golden {
    /// One with no matches.
    pub fn new(identity: Identity) -> Golden {
        Golden { identity, matches: BTreeMap::new() }
    }

    /// What made its hashes.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Its matches with their hashes, in name order.
    pub fn matches(&self) -> impl Iterator<Item = (&str, &[TickHash])> {
        self.matches.iter().map(|(name, hashes)| (&**name, &**hashes))
    }

    /// One match's hashes.
    pub fn get(&self, name: &str) -> Option<&[TickHash]> {
        self.matches.get(name).map(|hashes| &**hashes)
    }

    /// Sets a match's hashes.
    pub fn insert(&mut self, name: &str, hashes: Vec<TickHash>) {
        self.matches.insert(name.into(), hashes);
    }

    /// Refuses to be replaced by one that changes or drops a hash, unless the engine's revision or the
    /// game's has been raised. Matches and ticks may always be added.
    #[doc(hidden)]
    pub fn may_become(&self, new: &Golden) -> Result<(), Error> {
        let (was, is) = (&self.identity, &new.identity);
        let has_fallen =
            is.engine_revision < was.engine_revision || is.game_revision < was.game_revision;
        if was.game != is.game || has_fallen {
            return Err(Error::OtherRevision(was.clone(), is.clone()));
        }
        for (name, old) in self.matches().filter(|_| was == is) {
            let new = new.get(name).unwrap_or_default();
            if let Some(tick) = (0..old.len()).find(|&tick| new.get(tick) != Some(&old[tick])) {
                let how = if tick < new.len() { "change" } else { "be dropped" };
                return Err(Error::Golden(format!(
                    "the hash of {name:?} at tick {tick} would {how}, so raise the revision of the game \
                     or of the engine first"
                )));
            }
        }
        Ok(())
    }

    /// Compares one tick of a match, if it has that. In the desync, `a` is the golden hash.
    pub fn compare(&self, name: &str, tick: u64, hash: TickHash) -> Option<Desync> {
        let golden = *self.get(name)?.get(usize::try_from(tick).ok()?)?;
        (golden != hash).then(|| Desync::of_hashes(tick, golden, hash))
    }
}

impl fmt::Display for Golden {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", serde_json::json!(self.identity))?;
        for (name, hashes) in self.matches() {
            writeln!(f, "\n{}", serde_json::json!(name))?;
            for (tick, line) in (0..).step_by(HASHES_A_LINE).zip(hashes.chunks(HASHES_A_LINE)) {
                write!(f, "{tick}")?;
                line.iter().try_for_each(|hash| write!(f, " {hash}"))?;
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl FromStr for Golden {
    type Err = Error;

    fn from_str(text: &str) -> Result<Golden, Error> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        let expected =
            |number: usize, what: &str| Error::Golden(format!("line {number}: expected {what}"));
        let (number, first) = lines.next().unwrap_or((1, ""));
        let identity = serde_json::from_str(first)
            .map_err(|_| expected(number, "the game and its revisions"))?;
        let (mut golden, mut name) = (Golden::new(identity), None);
        for (number, line) in lines {
            if let Ok(new) = serde_json::from_str::<String>(line) {
                name = Some(new);
                continue;
            }
            let name = name.clone().ok_or_else(|| expected(number, "a name in quotes"))?;
            let (hashes, mut words) =
                (golden.matches.entry(name).or_default(), line.split_whitespace());
            if words.next().and_then(|tick| tick.parse().ok()) != Some(hashes.len()) {
                return Err(expected(number, &format!("the hashes from tick {}", hashes.len())));
            }
            for word in words {
                hashes.push(word.parse().map_err(|_| expected(number, "hashes of 16 hex digits"))?);
            }
        }
        Ok(golden)
    }
}
