//! The slot that a gate opens in a solid, so that a being can walk far enough in to cross.

use super::{Gate, Gates, pane_of};
use crate::scene::{Error, MAX_NESTING, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_dynamics::{BodyDef, BodyKind};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A slot opens for a being that its gate would let through, once that is this near.
const WELCOME: Fx = fx!(2);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Slot {
    /// Whose solid. With none, it is the nearest above the gate that has one, or the gate's own.
    pub part: Option<PartId>,
    /// In the pane's frame.
    pub centre: Vec3,
    pub size: Vec3,
}

pub(crate) fn open_and_close_slots(scene: &mut Scene) {
    for (id, gate) in scene.rule::<Gates>().all.clone().iter() {
        let is_open = gate.rules.slot.and_then(|slot| wants_slot(scene, PartId(id), gate, slot));
        if is_open.is_some_and(|is_open| is_open != gate.cut_in.is_some()) {
            // It fails only if game logic has given the solid a shape that cannot be cut.
            set_slot(scene, PartId(id), is_open == Some(true)).ok();
        }
    }
}

/// One that is open stays so while anybody is in it.
fn wants_slot(scene: &Scene, id: PartId, gate: &Gate, slot: Slot) -> Option<bool> {
    let frame = pane_of(scene, id, &gate.rules)?.pose();
    let is_within = |place: Vec3, gap: Fx| {
        let own = frame.to_local(place);
        Aabb::around(slot.centre, slot.size / 2).grown(gap).contains(&Aabb { min: own, max: own })
    };
    let for_somebody = || {
        scene.beings().any(|being| {
            // What it rides goes in ahead of it, and comes out behind.
            let ride = being
                .ride()
                .and_then(|seat| seat.carrier().body())
                .filter(|it| it.kind() == BodyKind::Dynamic);
            let around = ride.map_or(Fx::ZERO, |it| it.reach() * 2);
            let is_in = gate.cut_in.is_some()
                && is_within(being.pelvis(), being.character().def().radius / 2 + around);
            is_in
                || is_within(being.pelvis(), WELCOME + around)
                    && gate.rules.when.holds(scene, Some(being.part()))
        })
    };
    Some(gate.rules.when.holds_for_all(scene) || for_somebody())
}

/// Opens or closes a gate's slot, and makes the solid again with all of its slots that are open.
pub(crate) fn set_slot(scene: &mut Scene, id: PartId, is_open: bool) -> Result<(), Error> {
    let Some((slot, cut_in)) =
        scene.rule::<Gates>().all.get(id.0).and_then(|it| Some((it.rules.slot?, it.cut_in)))
    else {
        return Ok(());
    };
    let own = scene.part(id)?;
    let above = std::iter::successors(own.parent(), |part| part.parent()).take(MAX_NESTING);
    let holder = match cut_in.or(slot.part) {
        Some(part) => scene.part(part)?.carrier(),
        None => above.chain([own]).find(|part| part.body().is_some()).unwrap_or(own),
    };
    let (solid, body) = (holder.id(), scene.physics.body(scene.body_of(holder.id())?)?);

    let open = scene.rule::<Gates>().all.iter().filter(|&(other, gate)| match other == id.0 {
        true => is_open,
        false => gate.cut_in == Some(solid),
    });
    let cuts = Vec::from_iter(open.filter_map(|(other, Gate { rules, .. })| {
        let (frame, slot) = (pane_of(scene, PartId(other), rules)?.pose(), rules.slot?);
        Some(((frame * Pose::at(slot.centre)).relative_to(body.pose()), slot.size))
    }));
    let whole = scene
        .rule::<Gates>()
        .whole
        .get(solid.0)
        .cloned()
        .unwrap_or_else(|| Page::new(body.to_def()));
    let def: BodyDef = body.to_def().slotted(&whole, &cuts).map_err(Error::CannotBeSlotted)?;
    scene.physics.change(body.id(), |_| def)?;

    let gates = scene.rule_mut::<Gates>();
    gates.all.get_mut(id.0).into_iter().for_each(|gate| gate.cut_in = is_open.then_some(solid));
    match cuts.is_empty() {
        true => drop(gates.whole.remove(solid.0)),
        false => gates.whole.insert(solid.0, whole),
    }
    Ok(())
}
