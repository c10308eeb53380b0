//! Gates: flat openings that send whatever crosses them somewhere else.

mod crossing;
mod file;
pub(crate) mod keys;
mod rule;
mod slot;

use crate::scene::{Condition, Part, PartId, Scene};
use ninepin_dynamics::BodyDef;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};
use slot::{Slot, set_slot};
use std::fmt::Debug;
use std::sync::Arc;

/// The rule of gates.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gates {
    all: PagedMap<Gate, PartId>,
    /// Each solid that has a slot open, as it is with none.
    whole: PagedMap<Page<BodyDef>, PartId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Gate {
    rules: Page<Settings>,
    /// The part that its slot is open in.
    cut_in: Option<PartId>,
}

/// What a part's `gate` says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// The gate is this part's plane of x and y, or else its own part's, and is crossed toward +z.
    pane: Option<PartId>,
    edges: [[Fx; 2]; 2],
    one_way: bool,
    when: Condition,
    takes_props: bool,
    stops: bool,
    destination: Destination,
    slot: Option<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Destination {
    /// The turn is about the pane's origin, and comes before the shift.
    Place {
        shift: Vec3,
        turn: Quat,
        facing: Option<Fx>,
    },
    Arrival(PartId),
    World(Arc<str>, Option<Arc<str>>),
}

impl Settings {
    /// The parts that it names.
    fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        let arrival =
            if let Destination::Arrival(id) = &mut self.destination { Some(id) } else { None };
        let slotted = self.slot.iter_mut().flat_map(|slot| &mut slot.part);
        self.when.parts().chain(&mut self.pane).chain(arrival).chain(slotted)
    }

    /// If a way between two places in the pane's frame goes through, the share of it at which it does.
    fn crossing(&self, [from, to]: [Vec3; 2]) -> Option<Fx> {
        let share = (from.z < Fx::ZERO && to.z >= Fx::ZERO).then(|| from.z / (from.z - to.z))?;
        let at = from + (to - from) * share;
        (0..2)
            .all(|axis| (self.edges[axis][0]..=self.edges[axis][1]).contains(&at[axis]))
            .then_some(share)
    }
}

fn pane_of<'s>(scene: &'s Scene, gate: PartId, rules: &Settings) -> Option<Part<'s>> {
    scene.part(rules.pane.unwrap_or(gate)).ok()
}

/// Closes the slot of a part that is about to be removed.
pub(crate) fn forget_gate(scene: &mut Scene, part: PartId) {
    if scene.rule::<Gates>().all.get(part.0).is_some_and(|gate| gate.cut_in.is_some()) {
        set_slot(scene, part, false).ok();
    }
    scene.rule_mut::<Gates>().all.remove(part.0);
    scene.rule_mut::<Gates>().whole.remove(part.0);
}

pub(crate) fn outline_gates(scene: &Scene, line: &mut dyn FnMut([Vec3; 2])) {
    for (id, Gate { rules, .. }) in scene.rule::<Gates>().all.iter() {
        let Some(pane) = pane_of(scene, PartId(id), rules).map(|pane| pane.pose()) else {
            continue;
        };
        let [x, y] = rules.edges;
        let corners =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| pane * Vec3::new(x[i], y[j], Fx::ZERO));
        (0..4).for_each(|k| line([corners[k], corners[(k + 1) % 4]]));
        let middle = corners[0] + (corners[2] - corners[0]) / 2;
        line([middle, middle + pane.rotation * Vec3::Z / 2]);
    }
}

impl Scene {
    /// For each gate, a pose at the middle of its bottom edge whose +z is the way through.
    pub fn thresholds(&self) -> impl Iterator<Item = Pose> {
        self.rule::<Gates>().all.iter().filter_map(|(id, Gate { rules, .. })| {
            let [[left, right], [bottom, _]] = rules.edges;
            let middle = Pose::at(Vec3::new((left + right) / 2, bottom, Fx::ZERO));
            Some(pane_of(self, PartId(id), rules)?.pose() * middle)
        })
    }
}
