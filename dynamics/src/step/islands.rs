//! Which awake bodies are joined, directly or through others.

/// Disjoint sets of slots. A set is named by its lowest slot, so names do not depend on the order
/// in which they were joined.
#[derive(Debug, Default)]
pub(crate) struct Islands {
    parents: Vec<u32>,
}

impl Islands {
    /// Starts again, with `count` slots and the given pairs of them joined.
    pub fn build(&mut self, count: usize, pairs: impl Iterator<Item = (u32, u32)>) {
        self.parents.clear();
        self.parents.extend(0..count as u32);
        pairs.for_each(|(a, b)| _ = self.join(a, b));
        // A parent is never above its child, so one pass upward finishes every path.
        for slot in 0..count {
            self.parents[slot] = self.parents[self.parents[slot] as usize];
        }
    }

    /// Joins two slots' sets, and tells whether they were apart. [`Islands::of`] then needs another build.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
        a != b
    }

    /// The lowest slot in a slot's island.
    #[inline]
    pub fn of(&self, slot: usize) -> usize {
        self.parents[slot] as usize
    }

    #[inline]
    fn root(&mut self, mut slot: u32) -> u32 {
        while self.parents[slot as usize] != slot {
            let grandparent = self.parents[self.parents[slot as usize] as usize];
            self.parents[slot as usize] = grandparent;
            slot = grandparent;
        }
        slot
    }
}
