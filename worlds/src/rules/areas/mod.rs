//! Areas: spaces that move with their parts, and tell who is inside. The test is of the path of one point: a being's
//! feet, or another part's origin.

mod file;
pub(crate) mod keys;
mod rule;
mod sensing;
mod space;

pub(crate) use sensing::time_jumps;

use crate::rules::beings::visitor;
use crate::rules::sea::Pool;
use crate::scene::{Error, Event, Part, PartId, PartKey, Place, Scene};
use ninepin_collide::{Aabb, FAR, Shape};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Pose, Vec3};
use serde::{Deserialize, Serialize};
use space::Space;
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
    /// The tags that any has sensed, and the parts that have one of them.
    #[serde(default)]
    tags: Page<BTreeSet<String>>,
    #[serde(default)]
    tagged: Page<BTreeSet<PartId>>,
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
    #[serde(default)]
    current: Vec3,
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

/// The deepest water of the `underwater` areas that a place is in.
fn pool_at(scene: &Scene, place: Vec3) -> Option<Pool> {
    let Areas { zones, all, .. } = scene.rule::<Areas>();
    let pools = zones.iter().filter_map(|&id| {
        let (rules, part) = (&all.get(id.0)?.rules, scene.part(id).ok()?);
        (rules.underwater && part.area_contains(place)).then(|| Pool {
            depth: rules.space.depth(part.pose(), place, scene.up(place)),
            flow: part.velocity_at(place) + part.pose().rotation * rules.current,
        })
    });
    pools.max_by_key(|pool| pool.depth)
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
    if scene.rule::<Areas>().tagged.contains(&part) {
        scene.rule_mut::<Areas>().tagged.write().remove(&part);
    }
    if scene.rule_mut::<Areas>().all.remove(part.0).is_some() {
        scene.rule_mut::<Areas>().zones.write().remove(&part);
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

impl Scene {
    /// The parts that have an area.
    pub fn areas(&self) -> impl Iterator<Item = PartId> {
        self.rule::<Areas>().all.iter().map(|(id, _)| PartId(id))
    }
}
