//! Putting still bodies to sleep.

use super::Scratch;
use crate::{BodyId, Event, World, tuning};
use ninepin_fixed::Vec3;
use std::collections::BTreeMap;

impl World {
    /// Puts to sleep each group of touching or joined bodies that have all been still for long enough, each
    /// kinematic body that has stopped, and `groups`, which woke for a blow that never came.
    pub(super) fn settle(&mut self, mut groups: Vec<Vec<BodyId>>) {
        let (index, awake) = (&*self.index, &*self.state.awake);
        let is_dynamic = |slot: usize| index[index.lined_up[slot]].traits.is_dynamic();
        // What has an earlier step's result stayed awake in that step.
        let is_computed = |reused: &[bool], slot: usize| reused.get(slot) != Some(&true);
        let reused = &self.scratch.reused;
        let mut computed = (0..awake.len()).filter(|&slot| is_computed(reused, slot));
        let stopped =
            computed.clone().filter(|&slot| !awake[slot].is_moving() && !is_dynamic(slot));
        groups.extend(stopped.map(|slot| vec![awake[slot].id]));

        let is_still =
            |slot: usize| awake[slot].still_ticks >= tuning::STILL_TICKS && is_dynamic(slot);
        if computed.any(is_still) {
            let Scratch {
                islands,
                active_contacts,
                joints,
                overrides,
                restless,
                reused,
                vehicles,
                ..
            } = &mut *self.scratch;
            let close = || active_contacts.iter().filter(|active| active.close);
            let pairs =
                close().map(|active| active.slots).chain(joints.iter().map(|joint| joint.slots()));
            let pairs = pairs.filter_map(|(a, b)| Some((a?, b)));
            islands.build(awake.len(), pairs.chain(vehicles.linked_slots(&self.state)));

            restless.clear();
            restless.resize(awake.len(), false);
            (0..awake.len())
                .filter(|&slot| !(is_computed(reused, slot) && is_still(slot)))
                .for_each(|slot| restless[islands.of(slot)] = true);
            // What a kinematic body, a belt or a motor moves is not at rest, however slowly it goes.
            let carried = close().filter(|active| {
                active.slots.0.is_none() && index[active.a].awake
                    || active
                        .contact_override
                        .is_some_and(|k| overrides[k as usize].belt != Vec3::ZERO)
            });
            let driven =
                joints.iter().filter(|joint| joint.is_driven(index)).map(|joint| joint.slots());
            for (_, slot) in carried.map(|active| active.slots).chain(driven) {
                restless[islands.of(slot as usize)] = true;
            }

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
