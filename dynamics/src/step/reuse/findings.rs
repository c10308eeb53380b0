//! What a step found out on its way, which a step that reuses it does not find out again.

use crate::step::Scratch;
use crate::step::continuous::Look;
use crate::step::overrides::Edited;
use crate::step::report::Press;
use crate::{BodyId, World};

#[derive(Debug, Default)]
pub(crate) struct Findings {
    /// The bodies of each contact. Only a world that keeps a journal lists them.
    pub pairs: Vec<[BodyId; 2]>,
    /// For each awake body that is dynamic, the first body of its cluster. Likewise.
    pub clusters: Vec<Option<BodyId>>,
    /// What game logic changed, in order.
    pub edits: Vec<Edited>,
    /// Where each fast body was swept.
    pub looks: Vec<Look>,
    /// Each of those with each body that it was swept against.
    pub seen: Vec<[BodyId; 2]>,
    /// In order, the reported pairs that are close.
    pub close: Vec<[BodyId; 2]>,
    /// In order, their contacts that pressed.
    pub presses: Vec<Press>,
}

impl Findings {
    /// Adds the sweeps and reports of another step that are about the wanted pairs.
    pub(super) fn keep(&mut self, old: &Findings, is_wanted: impl Fn(&[BodyId; 2]) -> bool) {
        self.looks.extend(old.looks.iter().filter(|look| is_wanted(&[look.body; 2])));
        self.seen.extend(old.seen.iter().filter(|pair| is_wanted(pair)));
        self.close.extend(old.close.iter().filter(|pair| is_wanted(pair)));
        self.presses.extend(old.presses.iter().filter(|press| is_wanted(&press.bodies)));
        self.close.sort_unstable();
        self.presses.sort_unstable();
    }
}

impl World {
    /// Lists the presses and the clusters, once the bodies have moved.
    pub(in crate::step) fn note_findings(&mut self) {
        self.list_presses();
        if !self.journal.is_writing() {
            return;
        }
        let (state, index) = (&self.state, &*self.index);
        let Scratch { findings, neighbours, joints, islands, vehicles, .. } = &mut *self.scratch;
        let slot_of = |id: BodyId| {
            let slot = state.slot(id).ok()?;
            index[index.lined_up[slot]].traits.is_dynamic().then_some(slot as u32)
        };
        let joined = joints.iter().map(|joint| joint.slots).filter_map(|[a, b]| a.zip(b));
        let swept = findings.seen.iter().filter_map(|&[a, b]| Some((slot_of(b)?, slot_of(a)?)));
        let pairs = neighbours.iter().copied().chain(joined).chain(swept);
        islands.build(state.awake.len(), pairs.chain(vehicles.linked_slots(state)));
        findings.clusters.clear();
        findings.clusters.extend(index.lined_up.iter().enumerate().map(|(slot, &proxy)| {
            index[proxy].traits.is_dynamic().then(|| state.awake[islands.of(slot)].id)
        }));
    }
}
