//! Sorts constraints into colours, in each of which no body appears twice.
//!
//! In order, each takes the first colour that neither of its bodies has. That looks only at the
//! constraint's own island, and is done afresh on every tick, so it has no history. Within a colour
//! their order changes nothing, so they are further sorted into whatever classes suit the solver.

use ninepin_fixed::lanes::WIDTH;
use std::slice::Chunks;

const MASK_COLOURS: u32 = u64::BITS;

#[derive(Debug, Default)]
pub struct Colours {
    /// For each body, the colours that it has among the first 64, and how many it has past those.
    taken: Vec<(u64, u32)>,
    /// Each constraint's class and colour, and whether it has two dynamic bodies.
    sorted: Vec<(u32, u32, bool)>,
    count: usize,
    /// Where each colour of each class begins in `order`.
    starts: Vec<u32>,
    order: Vec<u32>,
}

impl Colours {
    /// Each constraint is given by the slots of its dynamic bodies, and its class.
    pub fn sort(
        &mut self,
        body_count: usize,
        classes: usize,
        constraints: impl Iterator<Item = ((Option<u32>, u32), u32)>,
    ) {
        self.taken.clear();
        self.taken.resize(body_count, (0, 0));
        self.sorted.clear();
        self.count = 0;
        for ((a, b), class) in constraints {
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
            self.sorted.push((class, colour, a != b));
            self.count = self.count.max(colour as usize + 1);
        }

        let bucket =
            |&(class, colour, _): &(u32, u32, bool)| class as usize * self.count + colour as usize;
        self.starts.clear();
        self.starts.resize(classes * self.count + 2, 0);
        self.sorted.iter().for_each(|key| self.starts[bucket(key) + 2] += 1);
        (1..self.starts.len()).for_each(|k| self.starts[k] += self.starts[k - 1]);
        self.order.resize(self.sorted.len(), 0);
        // Those with one dynamic body share batches, which then take less work.
        for has_two in [true, false] {
            for (constraint, key) in (0..).zip(&self.sorted).filter(|it| it.1.2 == has_two) {
                let cursor = &mut self.starts[bucket(key) + 1];
                self.order[*cursor as usize] = constraint;
                *cursor += 1;
            }
        }
    }

    /// How many colours there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The members of each batch of one class and colour.
    #[inline]
    pub fn batches(&self, class: usize, colour: usize) -> Chunks<'_, u32> {
        let bucket = class * self.count + colour;
        self.order[self.starts[bucket] as usize..self.starts[bucket + 1] as usize].chunks(WIDTH)
    }
}
