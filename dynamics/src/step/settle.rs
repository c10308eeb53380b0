//! Putting still bodies to sleep.

use super::Scratch;
use crate::{BodyId, Event, World, tuning};
use std::collections::BTreeMap;

impl World {
    /// Puts to sleep each group of touching bodies that have all been still for long enough, each
    /// kinematic body that has stopped, and `groups`, which woke for a blow that never came.
    pub(super) fn settle(&mut self, mut groups: Vec<Vec<BodyId>>) {
        let (index, awake) = (&*self.index, &*self.state.awake);
        let is_dynamic = |slot: usize| index[index.lined_up[slot]].traits.is_dynamic();
        let stopped =
            (0..awake.len()).filter(|&slot| !awake[slot].is_moving() && !is_dynamic(slot));
        groups.extend(stopped.map(|slot| vec![awake[slot].id]));

        let is_ready =
            |slot: usize| awake[slot].still_ticks >= tuning::STILL_TICKS && is_dynamic(slot);
        if (0..awake.len()).any(is_ready) {
            let Scratch { islands, links, .. } = &mut *self.scratch;
            let close = || links.iter().filter(|link| link.close);
            islands
                .build(awake.len(), close().filter_map(|link| Some((link.slots.0?, link.slots.1))));

            let mut restless = vec![false; awake.len()];
            (0..awake.len())
                .filter(|&slot| !is_ready(slot))
                .for_each(|slot| restless[islands.of(slot)] = true);
            // What a kinematic body carries would be woken again at once.
            let carried = close().filter(|link| link.slots.0.is_none() && index[link.a].awake);
            carried.for_each(|link| restless[islands.of(link.slots.1 as usize)] = true);

            let mut settled: BTreeMap<usize, Vec<BodyId>> = BTreeMap::new();
            for slot in (0..awake.len()).filter(|&slot| !restless[islands.of(slot)]) {
                settled.entry(islands.of(slot)).or_default().push(awake[slot].id);
                self.events.push(Event::CameToRest { body: awake[slot].id });
            }
            groups.extend(settled.into_values());
        }
        self.put_to_sleep(groups);
    }
}
