//! Gates: flat openings that send whatever crosses them somewhere else.

mod file;
pub(crate) mod keys;
mod rule;
mod slot;

use crate::rules::beings::place_being;
use crate::rules::cars::wheels_of;
use crate::scene::{Condition, Error, Event, Leap, Part, PartId, Scene, upright};
use ninepin_dynamics::{BodyDef, BodyKind};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Quat, TICKS_PER_SECOND, Vec3};
use serde::{Deserialize, Serialize};
use slot::{Slot, set_slot};
use smallvec::SmallVec;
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

/// Where the gates and all that may cross them were before physics. It is made and used within a step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Approaches {
    gates: Vec<(PartId, Pose)>,
    /// In order.
    passers: Vec<(PartId, Vec3)>,
}

impl Approaches {
    /// One that has been set down elsewhere has not come by way of anything between.
    pub fn forget(&mut self, part: PartId) {
        self.passers.retain(|passer| passer.0 != part);
    }
}

/// The point by which a part crosses: a being's eyes, or a prop's centre.
fn point_of(part: &Part) -> Option<Vec3> {
    let prop = || part.body().filter(|it| it.kind() == BodyKind::Dynamic).map(|it| it.centre());
    part.being().map(|being| being.eye()).or_else(prop)
}

impl Settings {
    /// The parts that it names.
    fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        let arrival =
            if let Destination::Arrival(id) = &mut self.destination { Some(id) } else { None };
        let slotted = self.slot.iter_mut().flat_map(|slot| &mut slot.part);
        self.when.parts().chain(&mut self.pane).chain(arrival).chain(slotted)
    }

    /// Whether a way between two places in the pane's frame goes through.
    fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        from.z < Fx::ZERO && to.z >= Fx::ZERO && {
            let at = from + (to - from) * (from.z / (from.z - to.z));
            (0..2).all(|axis| (self.edges[axis][0]..=self.edges[axis][1]).contains(&at[axis]))
        }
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

fn may_cross(scene: &Scene) -> impl Iterator<Item = Part<'_>> {
    let takes_props = scene.rule::<Gates>().all.iter().any(|(_, gate)| gate.rules.takes_props);
    let props = takes_props.then(|| scene.awake_parts().filter(|part| part.being().is_none()));
    let on_foot = scene.beings().filter(|being| !being.state.is_in_car());
    on_foot.map(|being| being.part()).chain(props.into_iter().flatten())
}

pub(crate) fn note_approaches(scene: &mut Scene) {
    let Approaches { mut gates, mut passers } = std::mem::take(scene.aside_mut());
    gates.clear();
    passers.clear();
    for (id, gate) in scene.rule::<Gates>().all.iter() {
        gates.extend(pane_of(scene, PartId(id), &gate.rules).map(|pane| (PartId(id), pane.pose())));
    }
    if !gates.is_empty() {
        passers.extend(may_cross(scene).filter_map(|part| Some((part.id(), point_of(&part)?))));
        passers.sort_unstable();
    }
    *scene.aside_mut() = Approaches { gates, passers };
}

pub(crate) fn cross_gates(scene: &mut Scene) {
    let Some(Approaches { gates, passers }) = scene.aside() else { return };
    if gates.is_empty() {
        return;
    }
    let ways = SmallVec::<[_; 64]>::from_iter(may_cross(scene).filter_map(|part| {
        let to = point_of(&part)?;
        let from = match passers.binary_search_by_key(&part.id(), |passer| passer.0) {
            Ok(place) => passers[place].1,
            // A prop that was asleep.
            Err(_) if part.being().is_none() => to - part.velocity() / TICKS_PER_SECOND as i32,
            Err(_) => return None,
        };
        Some((part, from, to))
    }));
    let mut crossings = Vec::<(PartId, PartId)>::new();
    for &(id, before) in gates {
        let Some(rules) = scene.rule::<Gates>().all.get(id.0).map(|gate| &gate.rules) else {
            continue;
        };
        let Some(now) = pane_of(scene, id, rules).map(|pane| pane.pose()) else { continue };
        for (passer, from, to) in &ways {
            let (from, to) = (before.to_local(*from), now.to_local(*to));
            if rules.is_crossed(from, to)
                && admits(scene, rules, passer, now.rotation * (to - from))
                && crossings.iter().all(|crossing| crossing.1 != passer.id())
            {
                crossings.push((id, passer.id()));
            }
        }
    }
    drop(ways);
    // One that would come out past the limit on distance stays behind.
    crossings.into_iter().for_each(|(gate, passer)| _ = send(scene, gate, passer));
}

fn admits(scene: &Scene, rules: &Settings, passer: &Part, travel: Vec3) -> bool {
    let may = match passer.being() {
        Some(_) => !rules.one_way || (passer.pose().rotation * Vec3::Z).dot(travel) > Fx::ZERO,
        None => rules.takes_props && !is_tied(scene, passer) && !passer.is_carried(),
    };
    may && rules.when.holds(scene, Some(*passer))
}

/// Whether it has a joint, but for those of a car's wheels.
fn is_tied(scene: &Scene, part: &Part) -> bool {
    let Some(body) = part.body().map(|body| body.id()) else { return false };
    let count = || scene.physics.joints().filter(|it| it.bodies().contains(&Some(body))).count();
    scene.physics.is_jointed(body) && part.car().is_none_or(|car| count() > car.wheels().count())
}

fn send(scene: &mut Scene, gate: PartId, id: PartId) -> Result<(), Error> {
    let Some(rules) = scene.rule::<Gates>().all.get(gate.0).map(|gate| gate.rules.clone()) else {
        return Ok(());
    };
    let (passer, pane) = (scene.part(id)?, scene.part(rules.pane.unwrap_or(gate))?);
    let prop = passer.body().filter(|_| passer.being().is_none());
    // A prop is taken to face the way through, and to stand on its lowest point.
    let from = passer.being().map_or_else(
        || {
            let lowest = prop.map_or(Fx::ZERO, |it| {
                it.shape().extent_along(it.pose().rotation.inverse() * -Vec3::Y)
            });
            let lowest = passer.car().map_or(lowest, |car| car.vehicle().standing());
            Pose::new(passer.pose().at - Vec3::Y * lowest, upright(pane.pose()).rotation)
        },
        |being| being.base(),
    );
    let velocity_of =
        |part: Part, at: Vec3| part.carrier().body().map_or(Vec3::ZERO, |it| it.velocity_at(at));
    let leaving = velocity_of(pane, from.at);
    let (to, arriving) = match rules.destination.clone() {
        Destination::Place { shift, turn, facing } => {
            let rotation =
                facing.map_or(turn * from.rotation, |it| Quat::from_axis_angle(Vec3::Y, it));
            let centre = pane.pose().at;
            (Pose::new(centre + turn * (from.at - centre) + shift, rotation), leaving)
        }
        Destination::Arrival(arrival) => {
            let arrival = scene.part(arrival)?;
            (upright(arrival.pose()), velocity_of(arrival, arrival.pose().at))
        }
        Destination::World(world, arrival) => {
            scene.tell_of([gate, id], |part, by| Event::Departed { part, by, world, arrival });
            return Ok(());
        }
    };
    let leap = Leap { from, to, leaving, arriving, stops: rules.stops };
    match prop {
        Some(_) => {
            for part in [id].into_iter().chain(wheels_of(scene, id)) {
                let Ok(body) = scene.body_of(part) else { continue };
                leap.take(&mut scene.physics, body)?;
            }
        }
        None => place_being(scene, id, leap)?,
    }
    scene.tell_of([gate, id], |part, by| Event::Crossed { part, by });
    Ok(())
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
