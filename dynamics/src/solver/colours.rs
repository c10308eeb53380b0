//! Sorts constraints into batches in which no body appears twice.
//!
//! In order, each takes the first colour that neither of its bodies has. That looks only at the
//! constraint's own island, and is done afresh on every tick, so it has no history.

use ninepin_fixed::lanes::WIDTH;
use std::ops::Range;

const MASK_COLOURS: u32 = u64::BITS;

#[derive(Debug, Default)]
pub struct Colours {
    /// For each body, the colours that it has among the first 64, and how many it has past those.
    taken: Vec<(u64, u32)>,
    colour_of: Vec<u32>,
    /// Where each colour's next member goes in `order`.
    cursors: Vec<u32>,
    order: Vec<u32>,
    batches: Vec<Range<u32>>,
}

impl Colours {
    /// Each constraint is given by the slots of its dynamic bodies.
    pub fn sort(
        &mut self,
        body_count: usize,
        constraints: impl Iterator<Item = (Option<u32>, u32)>,
    ) {
        self.taken.clear();
        self.taken.resize(body_count, (0, 0));
        self.colour_of.clear();
        self.cursors.clear();
        for (a, b) in constraints {
            let (a, b) = (a.unwrap_or(b) as usize, b as usize);
            let mut colour = (self.taken[a].0 | self.taken[b].0).trailing_ones();
            if colour < MASK_COLOURS {
                self.taken[a].0 |= 1 << colour;
                self.taken[b].0 |= 1 << colour;
            } else {
                let extra = self.taken[a].1.max(self.taken[b].1);
                (self.taken[a].1, self.taken[b].1) = (extra + 1, extra + 1);
                colour += extra;
            }
            self.colour_of.push(colour);
            if self.cursors.len() <= colour as usize {
                self.cursors.resize(colour as usize + 1, 0);
            }
            self.cursors[colour as usize] += 1;
        }

        self.batches.clear();
        let mut start = 0;
        for cursor in &mut self.cursors {
            let end = start + std::mem::replace(cursor, start);
            self.batches.extend(
                (start..end).step_by(WIDTH).map(|first| first..end.min(first + WIDTH as u32)),
            );
            start = end;
        }
        self.order.resize(self.colour_of.len(), 0);
        for (constraint, &colour) in self.colour_of.iter().enumerate() {
            self.order[self.cursors[colour as usize] as usize] = constraint as u32;
            self.cursors[colour as usize] += 1;
        }
    }

    /// The members of each batch, colour by colour.
    #[inline]
    pub fn batches(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.batches.iter().map(|batch| &self.order[batch.start as usize..batch.end as usize])
    }
}
