//! Areas: spaces that move with their parts, and tell who is inside. The test is of one point: a being's
//! feet, or another part's origin.

mod file;
pub(crate) mod keys;
mod rule;

use crate::rules::beings::{Beings, visitor};
use crate::scene::{Error, Event, MAX_NESTING, Part, PartId, PartKey, Place, Scene};
use ninepin_collide::{Aabb, FAR, Shape};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::fmt::Debug;

/// The rule of areas.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Areas {
    all: PagedMap<Area, PartId>,
    /// Those with a setting.
    zones: Page<BTreeSet<PartId>>,
    /// Whether any has ever sensed more than beings.
    senses_things: bool,
    /// If so, the parts that were made or moved in ways that physics does not know of, since the last look.
    stirred: Page<BTreeSet<PartId>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Area {
    rules: Page<Settings>,
    inside: Page<BTreeSet<PartId>>,
    /// The tick from which it has been occupied.
    since: u64,
    /// Where it was when it last looked at the things that lie still.
    looked_from: Option<Pose>,
}

/// What a part's `area` says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    space: Space,
    senses: Senses,
    /// For how many ticks it must be occupied to be held.
    held: Option<u32>,
    sheltered: bool,
    underwater: bool,
    /// The parts whose props a visitor wakes. With none, it is the area's own.
    wakes: Option<Vec<PartId>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Senses {
    beings: bool,
    visitors: bool,
    props: bool,
    tag: Option<String>,
}

/// What lies within some bounds, and perhaps within a radius of a point or of the y axis.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Space {
    /// In the part's frame. The rest is from here.
    at: Vec3,
    bounds: [Vec3; 2],
    radius: Option<Fx>,
    is_sphere: bool,
}

/// Each with where it is.
type Candidates = SmallVec<[(PartId, Vec3); 64]>;

impl Space {
    fn contains(&self, frame: Pose, place: Vec3) -> bool {
        let (own, [min, max]) = (frame.to_local(place) - self.at, self.bounds);
        let out = if self.is_sphere { own } else { Vec3 { y: Fx::ZERO, ..own } };
        Aabb { min, max }.contains(&Aabb { min: own, max: own })
            && self.radius.is_none_or(|radius| out.wide_dot(out) <= radius.wide_mul(radius))
    }

    fn bounds(&self, frame: Pose) -> Aabb {
        let radius = self.radius.unwrap_or(FAR).clamp(Fx::ZERO, FAR);
        let round = Vec3 { y: if self.is_sphere { radius } else { FAR }, ..Vec3::splat(radius) };
        let [min, max] = self.bounds.map(|corner| corner.greatest(-round).least(round));
        let centre = (frame * self.at).map(|c| c.clamp(-FAR, FAR));
        let Aabb { min, max } = Aabb { min, max }.at_pose(Pose::new(centre, frame.rotation));
        Aabb { min: min.greatest(Vec3::splat(-FAR)), max: max.least(Vec3::splat(FAR)) }
    }
}

impl Settings {
    /// The parts that it names.
    fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.wakes.iter_mut().flatten()
    }
}

impl Senses {
    fn has_things(&self) -> bool {
        self.props || self.tag.is_some()
    }

    fn admits(&self, part: &Part) -> bool {
        let kind = match &part.record.place {
            Place::Lifted { body, .. } => Some(body.kind()),
            _ => part.body().map(|body| body.kind()),
        };
        self.tag.as_ref().is_some_and(|tag| part.has_tag(tag))
            || self.props && kind == Some(BodyKind::Dynamic) && !part.is_limb()
            || part
                .being()
                .is_some_and(|being| self.beings || self.visitors && being.player().is_some())
    }
}

impl<'s> Part<'s> {
    /// The parts that its area senses inside it, as of the last step, in id order.
    pub fn occupants(&self) -> impl Iterator<Item = Part<'s>> + use<'s> {
        let (scene, area) = (self.scene, self.scene.rule::<Areas>().all.get(self.id().0));
        area.into_iter()
            .flat_map(|area| area.inside.iter())
            .filter_map(move |&id| scene.part(id).ok())
    }

    /// Whether its area has been occupied for as long as its `held` says.
    pub fn is_held(&self) -> bool {
        let area =
            self.scene.rule::<Areas>().all.get(self.id().0).filter(|area| !area.inside.is_empty());
        area.is_some_and(|it| {
            self.scene.tick().saturating_sub(it.since) >= u64::from(it.rules.held.unwrap_or(0))
        })
    }

    /// Whether a place is in its area now. Ask this of your own player's feet or of your camera: the answer
    /// is for one machine, and is no part of the state.
    pub fn area_contains(&self, place: Vec3) -> bool {
        let (area, place) =
            (self.scene.rule::<Areas>().all.get(self.id().0), place.map(|c| c.clamp(-FAR, FAR)));
        area.is_some_and(|area| area.rules.space.contains(self.pose(), place))
    }
}

impl Scene {
    /// Wakes a part, the props under it, and the props in its area. An area's `wakes` does this.
    pub fn wake_region(&mut self, part: impl PartKey) -> Result<(), Error> {
        let region = self.part(part)?;
        let (mut pending, mut parts) = (vec![region], BTreeSet::new());
        while let Some(part) = pending.pop() {
            if parts.insert(part.id()) {
                pending.extend(part.record.children.iter().filter_map(|&id| self.part(id).ok()));
            }
        }
        if let Some(area) = self.rule::<Areas>().all.get(region.id().0) {
            let near = self.physics.dynamic_bodies_near(area.rules.space.bounds(region.pose()));
            let inside = near
                .filter_map(|body| self.part_of(body))
                .filter(|it| region.area_contains(it.pose().at));
            parts.extend(inside.map(|part| part.id()));
        }
        parts.into_iter().for_each(|part| _ = self.wake(part));
        Ok(())
    }
}

fn has_setting(scene: &Scene, place: Vec3, is_set: fn(&Settings) -> bool) -> bool {
    let Areas { zones, all, .. } = scene.rule::<Areas>();
    let mut zones = zones.iter().filter(|id| all.get(id.0).is_some_and(|area| is_set(&area.rules)));
    zones.any(|&id| scene.part(id).is_ok_and(|part| part.area_contains(place)))
}

/// One with no end is drawn to 100 m from where it is measured.
pub(crate) fn outline_areas(scene: &Scene, line: &mut dyn FnMut([Vec3; 2])) {
    for (id, Area { rules, .. }) in scene.rule::<Areas>().all.iter() {
        let Space { at, bounds: [min, max], radius, is_sphere } = rules.space;
        let (far, most) = (Vec3::splat(100.into()), Vec3::splat(4000.into()));
        let open = |end: Vec3, other: Vec3, far: Vec3| {
            Vec3::from([0, 1, 2].map(|k| {
                if end[k].abs() < FAR {
                    end[k]
                } else if other[k].abs() < FAR {
                    other[k] + far[k]
                } else {
                    far[k]
                }
            }))
        };
        let bounds = Aabb {
            min: open(min, max, -far).greatest(-most),
            max: open(max, min, far).least(most),
        };
        let shape = match radius {
            Some(radius) if is_sphere => Shape::sphere(radius),
            Some(radius) => Shape::cylinder(radius, bounds.size().y),
            None => Shape::cuboid(bounds.size()),
        };
        if let (Ok(part), Ok(shape)) = (scene.part(PartId(id)), shape) {
            shape.outline(part.pose() * Pose::at(at + bounds.centre()), None, line);
        }
    }
}

pub(crate) fn add_area(scene: &mut Scene, part: PartId, rules: Page<Settings>) {
    let areas = scene.rule_mut::<Areas>();
    areas.senses_things |= rules.senses.has_things();
    if rules.sheltered || rules.underwater {
        areas.zones.write().insert(part);
    }
    areas.all.insert(part.0, Area { rules, inside: Page::default(), since: 0, looked_from: None });
}

/// Notes that a part has come or has moved, though it may not be awake.
pub(crate) fn stir(scene: &mut Scene, part: PartId) {
    if scene.rule::<Areas>().senses_things {
        scene.rule_mut::<Areas>().stirred.write().insert(part);
    }
}

/// Tells that a part leaves every area, and that all leave its own: it is about to be removed.
pub(crate) fn leave_areas(scene: &mut Scene, part: PartId) {
    let all = scene.rule::<Areas>().all.clone();
    for (id, area) in all.iter() {
        let leaving = area.inside.iter().filter(|&&inside| inside == part || id == part.0);
        leaving.for_each(|&inside| set_inside(scene, PartId(id), inside, false));
    }
    if scene.rule_mut::<Areas>().all.remove(part.0).is_some() {
        scene.rule_mut::<Areas>().zones.write().remove(&part);
    }
}

pub(crate) fn sense_areas(scene: &mut Scene) {
    if scene.rule::<Areas>().all.is_empty() {
        return;
    }
    let beings = Candidates::from_iter(scene.beings().map(|it| (it.part().id(), it.feet())));
    let things = moved_things(scene);
    for (id, area) in scene.rule::<Areas>().all.clone().iter() {
        let (id, rules) = (PartId(id), &area.rules);
        let Ok(frame) = scene.part(id).map(|part| part.pose()) else { continue };
        let was_occupied = !area.inside.is_empty();
        look(scene, id, frame, &beings);
        if rules.senses.has_things() {
            look(scene, id, frame, &things);
            if area.looked_from != Some(frame) {
                look(scene, id, frame, &things_about(scene, area, frame));
                scene
                    .rule_mut::<Areas>()
                    .all
                    .get_mut(id.0)
                    .into_iter()
                    .for_each(|it| it.looked_from = Some(frame));
            }
        }
        count_held(scene, id, was_occupied);
    }
}

/// All that may have moved since the last look, with what they carry.
fn moved_things(scene: &mut Scene) -> Candidates {
    if !scene.rule::<Areas>().senses_things {
        return Candidates::new();
    }
    let stopped = scene.events.iter().filter_map(|event| match event {
        Event::CameToRest { part } => Some(part.id()),
        _ => None,
    });
    let moved = scene.awake_parts().map(|part| part.id()).chain(stopped);
    let beings = scene.rule::<Beings>().iter().map(|being| being.part);
    let mut pending = SmallVec::<[_; 64]>::from_iter(
        moved.chain(beings).chain(scene.rule::<Areas>().stirred.iter().copied()),
    );
    let mut found = Candidates::new();
    // A state may have been decoded from anything, and its parts may be their own children.
    for _ in 0..pending.len() * MAX_NESTING + scene.records().count() {
        let Some(id) = pending.pop() else { break };
        let Ok(part) = scene.part(id) else { continue };
        found.extend(part.being().is_none().then(|| (id, part.pose().at)));
        let is_carried = |id: &&PartId| {
            scene.part(**id).is_ok_and(|it| matches!(it.record.place, Place::Carried))
        };
        pending.extend(part.record.children.iter().filter(is_carried).copied());
    }
    if !scene.rule::<Areas>().stirred.is_empty() {
        scene.rule_mut::<Areas>().stirred.write().clear();
    }
    found.sort_unstable();
    found
}

/// All that an area may have gained or lost by moving.
fn things_about(scene: &Scene, area: &Area, frame: Pose) -> Candidates {
    let near = scene.physics.dynamic_bodies_near(area.rules.space.bounds(frame));
    let mut parts = Vec::from_iter(near.filter_map(|body| scene.part_of(body)));
    parts.extend(area.inside.iter().filter_map(|&id| scene.part(id).ok()));
    if let Some(tag) = &area.rules.senses.tag {
        parts.extend(scene.parts().filter(|part| part.has_tag(tag)));
    }
    parts.sort_by_key(Part::id);
    parts.iter().map(|part| (part.id(), part.pose().at)).collect()
}

fn look(scene: &mut Scene, id: PartId, frame: Pose, candidates: &Candidates) {
    for &(part, place) in candidates.iter().filter(|it| it.0 != id) {
        let Some(Area { rules, inside, .. }) = scene.rule::<Areas>().all.get(id.0) else { return };
        let is_inside = rules.space.contains(frame, place)
            && scene.part(part).is_ok_and(|it| rules.senses.admits(&it));
        if is_inside != inside.contains(&part) {
            set_inside(scene, id, part, is_inside);
        }
    }
}

fn set_inside(scene: &mut Scene, id: PartId, by: PartId, is_inside: bool) {
    let Some(area) = scene.rule_mut::<Areas>().all.get_mut(id.0) else { return };
    if !is_inside {
        area.inside.write().remove(&by);
        return scene.tell_of([id, by], |part, by| Event::Left { part, by });
    }
    area.inside.write().insert(by);
    let rules = area.rules.clone();
    scene.tell_of([id, by], |part, by| Event::Entered { part, by });
    if let Some(named) = rules.wakes.as_ref().filter(|_| visitor(scene, by).is_some()) {
        named
            .iter()
            .chain(named.is_empty().then_some(&id))
            .for_each(|&part| _ = scene.wake_region(part));
    }
}

fn count_held(scene: &mut Scene, id: PartId, was_occupied: bool) {
    let tick = scene.tick();
    let Some(area) = scene.rule::<Areas>().all.get(id.0).filter(|area| !area.inside.is_empty())
    else {
        return;
    };
    let (since, held) = (if was_occupied { area.since } else { tick }, area.rules.held);
    if !was_occupied {
        scene.rule_mut::<Areas>().all.get_mut(id.0).into_iter().for_each(|area| area.since = tick);
    }
    if held.is_some_and(|held| tick.wrapping_sub(since) == u64::from(held)) {
        scene.tell(id, |part| Event::Held { part });
    }
}

impl Scene {
    /// The parts that have an area.
    pub fn areas(&self) -> impl Iterator<Item = PartId> {
        self.rule::<Areas>().all.iter().map(|(id, _)| PartId(id))
    }
}
