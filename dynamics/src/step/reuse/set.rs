//! A set of bodies that is quick to ask.

use crate::BodyId;
use std::collections::BTreeSet;

/// Ids under this have a flag each.
const DENSE: u32 = 1 << 22;

#[derive(Debug, Default)]
pub(super) struct BodySet {
    flags: Vec<bool>,
    past: BTreeSet<BodyId>,
    members: Vec<BodyId>,
}

impl BodySet {
    #[inline]
    pub fn has(&self, id: BodyId) -> bool {
        match self.flags.get(id.0 as usize) {
            Some(&flag) => flag,
            None => id.0 >= DENSE && self.past.contains(&id),
        }
    }

    #[inline]
    pub fn has_either(&self, [a, b]: &[BodyId; 2]) -> bool {
        self.has(*a) | self.has(*b)
    }

    /// Tells whether it is new.
    pub fn add(&mut self, id: BodyId) -> bool {
        if self.has(id) {
            return false;
        }
        if id.0 < DENSE {
            self.flags.resize(self.flags.len().max(id.0 as usize + 1), false);
            self.flags[id.0 as usize] = true;
        } else {
            self.past.insert(id);
        }
        self.members.push(id);
        true
    }

    /// In the order that they were added.
    pub fn members(&self) -> &[BodyId] {
        &self.members
    }

    pub fn clear(&mut self) {
        for id in self.members.drain(..).filter(|id| id.0 < DENSE) {
            self.flags[id.0 as usize] = false;
        }
        self.past.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_ids_of_any_size() {
        let (mut set, ids) = (BodySet::default(), [0, 31, 32, DENSE - 1, DENSE, u32::MAX]);
        for (count, id) in ids.into_iter().enumerate() {
            assert_eq!(ids.map(|id| set.has(BodyId(id))), std::array::from_fn(|k| k < count));
            assert!(set.add(BodyId(id)) && !set.add(BodyId(id)));
        }
        set.clear();
        assert!(ids.iter().all(|&id| !set.has(BodyId(id))));
    }
}
