//! Who enters and who leaves. An area tests each path in its own frame, so it misses nothing, whichever of the two moves.

use super::space::Space;
use super::{Area, Areas, Settings, set_inside};
use crate::rules::beings::Beings;
use crate::rules::motion::Motions;
use crate::scene::{
    Event, MAX_NESTING, Part, PartId, Place, Scene, Sweep, bounds_between, find_overlaps,
};
use ninepin_collide::Aabb;
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};
use std::collections::BTreeSet;

/// What a step notes before physics, and works with after it. None of it lasts, but for the room in its lists.
#[derive(Clone, Default)]
pub(super) struct Watch {
    is_on: bool,
    /// Where each area was, in order.
    frames: Vec<(PartId, Pose)>,
    /// Where parts were, each with its place in this list as it was written.
    origins: Vec<(PartId, usize, Vec3)>,
    jumps: Vec<Jump>,
    sweeps: Vec<(PartId, Sweep)>,
    paths: Vec<Path>,
    bounds: [Vec<Aabb>; 2],
    pairs: Vec<(usize, usize)>,
}

/// A part has been put elsewhere within the step.
#[derive(Clone, Copy)]
struct Jump {
    part: PartId,
    /// Where it had come to.
    left: Vec3,
    /// The share of its way there at which it really left, and how the rest of that way is turned, if it goes on.
    share: Fx,
    turn: Option<Quat>,
}

/// A part through one step.
#[derive(Clone, Copy)]
struct Path {
    /// Whether it is no being, and its id. Events are in this order.
    key: (bool, PartId),
    from: Vec3,
    /// Where it would be with no jump, and the share of the way there that it went.
    until: Vec3,
    share: Fx,
    /// Where it came out of a jump, and where it is.
    out: Vec3,
    to: Vec3,
}

impl Areas {
    /// Whether a part that is no being may be of any concern.
    fn may_sense(&self, part: &Part, senses_props: bool) -> bool {
        senses_props && part.body_def_kind() == Some(BodyKind::Dynamic)
            || self.tagged.contains(&part.id())
    }

    fn senses_props(&self) -> bool {
        self.senses_things && self.all.iter().any(|(_, area)| area.rules.senses.props)
    }
}

/// Visits a part, and all that it carries.
fn visit_family<'s>(part: Part<'s>, depth: usize, visit: &mut dyn FnMut(Part<'s>)) {
    visit(part);
    let carried =
        part.children().filter(|it| depth > 0 && matches!(it.record.place, Place::Carried));
    let is_own = |it: &Part| it.record.parent.is_some_and(|(parent, _)| parent == part.id());
    carried.filter(is_own).for_each(|child| visit_family(child, depth - 1, visit));
}

/// Visits every being, and every thing of concern that is moving or is carried by one of `others`.
fn visit_movers<'s>(
    scene: &'s Scene,
    others: impl Iterator<Item = PartId>,
    visit: &mut dyn FnMut(Part<'s>),
) {
    let areas = scene.rule::<Areas>();
    scene.beings().for_each(|being| visit(being.part()));
    if !areas.senses_things {
        return;
    }
    let on_paths = scene.rule::<Motions>().tagged_parts().filter(|_| !areas.tagged.is_empty());
    let named = others.chain(on_paths).chain(scene.rule::<Beings>().iter().map(|being| being.part));
    let senses_props = areas.senses_props();
    for part in scene.awake_parts().chain(named.filter_map(|id| scene.part(id).ok())) {
        visit_family(part, MAX_NESTING, &mut |it| {
            if areas.may_sense(&it, senses_props) {
                visit(it)
            }
        });
    }
}

/// Keeps the list of parts that have a sensed tag, as areas come to sense more.
fn learn_tags(scene: &mut Scene) {
    let Areas { all, tags, .. } = scene.rule();
    let new = all
        .iter()
        .filter_map(|(_, area)| area.rules.senses.tag.as_ref().filter(|&tag| !tags.contains(tag)));
    for tag in BTreeSet::from_iter(new.cloned()) {
        let parts =
            Vec::from_iter(scene.parts().filter(|part| part.has_tag(&tag)).map(|part| part.id()));
        let areas = scene.rule_mut::<Areas>();
        areas.tagged.write().extend(parts);
        areas.tags.write().insert(tag);
    }
}

/// Adds a new part to that list, if it belongs there.
pub(super) fn note_tags(scene: &mut Scene, id: PartId) {
    if scene
        .part(id)
        .is_ok_and(|part| scene.rule::<Areas>().tags.iter().any(|tag| part.has_tag(tag)))
    {
        scene.rule_mut::<Areas>().tagged.write().insert(id);
    }
}

/// Notes where the areas are before physics, and all that may move.
pub(super) fn begin_watch(scene: &mut Scene) {
    learn_tags(scene);
    let mut watch = std::mem::take(scene.aside_mut::<Watch>());
    watch.is_on = !scene.rule::<Areas>().all.is_empty();
    watch.frames.clear();
    watch.origins.clear();
    watch.jumps.clear();
    if watch.is_on {
        watch.frames.extend(scene.areas().filter_map(|id| Some((id, scene.part(id).ok()?.pose()))));
        visit_movers(scene, std::iter::empty(), &mut |part| watch.note_origin(&part));
    }
    *scene.aside_mut() = watch;
}

/// Notes where a part is that a rule is about to move within the step.
pub(super) fn note_departure(scene: &mut Scene, id: PartId, is_jump: bool) {
    if !scene.aside::<Watch>().is_some_and(|watch| watch.is_on) {
        return;
    }
    let mut watch = std::mem::take(scene.aside_mut::<Watch>());
    match scene.part(id) {
        Ok(part) if is_jump => {
            watch.jumps.push(Jump { part: id, left: part.pose().at, share: Fx::ONE, turn: None })
        }
        Ok(part) if scene.rule::<Areas>().senses_things => {
            visit_family(part, MAX_NESTING, &mut |it| watch.note_origin(&it))
        }
        _ => {}
    }
    *scene.aside_mut() = watch;
}

/// Says of the jumps that some parts have just made that they came at a share of the step, and how their ways went on.
pub(crate) fn time_jumps(scene: &mut Scene, parts: &[PartId], share: Fx, turn: Option<Quat>) {
    if scene.aside::<Watch>().is_some_and(|watch| watch.is_on) {
        let jumps =
            scene.aside_mut::<Watch>().jumps.iter_mut().filter(|it| parts.contains(&it.part));
        jumps.for_each(|it| (it.share, it.turn) = (share, turn));
    }
}

impl Path {
    fn crosses(&self, space: &Space, sweep: Sweep) -> bool {
        let cut = |([from, to], [first, last]): ([Vec3; 2], [Fx; 2])| match last <= self.share {
            true => Some([from, to]),
            false => (first < self.share)
                .then(|| [from, from + (to - from) * ((self.share - first) / (last - first))]),
        };
        sweep.pieces([self.from, self.until]).map_while(cut).any(|piece| space.is_crossed(piece))
            || self.out != self.to
                && space.is_crossed([self.out, self.to].map(|it| sweep.to.to_local(it)))
    }
}

impl Watch {
    fn note_origin(&mut self, part: &Part) {
        self.origins.push((part.id(), self.origins.len(), part.pose().at));
    }

    fn jump_of(&self, part: &Part) -> Option<Jump> {
        self.jumps.iter().find(|jump| part.goes_with(jump.part)).copied()
    }

    fn add_path(&mut self, part: &Part) {
        let (id, to) = (part.id(), part.pose().at);
        let noted =
            self.origins.get(self.origins.partition_point(|it| it.0 < id)).filter(|it| it.0 == id);
        let struck = || {
            let body = part.carrier().body()?;
            Some(part.scene.physics.struck_from(body.id())? * body.pose().to_local(to))
        };
        let from = noted.map(|it| it.2).or_else(struck);
        let (from, until, share, turn) = match (from, self.jump_of(part)) {
            (from, None) => (from.unwrap_or(to), to, Fx::ONE, None),
            (Some(from), Some(jump)) if jump.part == id => (from, jump.left, jump.share, jump.turn),
            _ => (to, to, Fx::ZERO, None),
        };
        let out = turn.map_or(to, |turn| to - turn * (until - from) * (Fx::ONE - share));
        self.paths.push(Path { key: (part.being().is_none(), id), from, until, share, out, to });
    }

    /// Lists the areas, and adds a path for all that lies still where one of them has moved.
    fn add_sweeps(&mut self, scene: &Scene) {
        let (areas, mut has_tag_moved) = (scene.rule::<Areas>(), false);
        for (id, area) in areas.all.iter() {
            let Ok(part) = scene.part(PartId(id)) else { continue };
            let (id, to, Settings { space, senses, .. }) = (part.id(), part.pose(), &*area.rules);
            let noted = self
                .frames
                .binary_search_by_key(&id, |it| it.0)
                .ok()
                .filter(|_| self.jump_of(&part).is_none());
            let from = noted.map_or(to, |place| self.frames[place].1);
            let bounds = Sweep { from, to }.bounds(|pose| space.bounds(pose));
            self.sweeps.push((id, Sweep { from, to }));
            self.bounds[0].push(bounds);
            if senses.has_things() && (area.looked_from != Some(to) || from != to) {
                has_tag_moved |= senses.tag.is_some();
                let near = senses
                    .props
                    .then(|| scene.physics.dynamic_bodies_near(bounds))
                    .into_iter()
                    .flatten();
                let inside = area.inside.iter().filter_map(|&id| scene.part(id).ok());
                near.filter_map(|body| scene.part_of(body))
                    .chain(inside)
                    .for_each(|it| self.add_path(&it));
            }
        }
        let tagged =
            areas.tagged.iter().filter(|_| has_tag_moved).filter_map(|&id| scene.part(id).ok());
        tagged.for_each(|part| self.add_path(&part));
    }

    /// Pairs each area with the paths that come near it, and with those of its occupants.
    fn find_pairs(&mut self, scene: &Scene) {
        self.paths.sort_unstable_by_key(|path| path.key);
        self.paths.dedup_by_key(|path| path.key);
        let bounds =
            |it: &Path| bounds_between(it.from, it.until).union(bounds_between(it.out, it.to));
        self.bounds[1].extend(self.paths.iter().map(bounds));
        find_overlaps(&self.bounds[0], &self.bounds[1], &mut self.pairs);
        for (k, (id, _)) in self.sweeps.iter().enumerate() {
            let inside =
                scene.rule::<Areas>().all.get(id.0).into_iter().flat_map(|area| area.inside.iter());
            let keys = inside.flat_map(|&id| [(false, id), (true, id)]);
            let paths =
                keys.filter_map(|key| self.paths.binary_search_by_key(&key, |path| path.key).ok());
            self.pairs.extend(paths.map(|path| (k, path)));
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }
}

pub(super) fn sense_areas(scene: &mut Scene) {
    let mut watch = std::mem::take(scene.aside_mut::<Watch>());
    if !std::mem::take(&mut watch.is_on) {
        // The first area has come within this step.
        watch = Watch::default();
        learn_tags(scene);
    }
    if !scene.rule::<Areas>().all.is_empty() {
        watch.origins.sort_unstable();
        watch.sweeps.clear();
        watch.paths.clear();
        watch.bounds.iter_mut().for_each(Vec::clear);
        let stopped = scene.events.iter().filter_map(|event| match event {
            Event::CameToRest { part } => Some(part.id()),
            _ => None,
        });
        visit_movers(
            scene,
            stopped.chain(scene.rule::<Areas>().stirred.iter().copied()),
            &mut |part| watch.add_path(&part),
        );
        watch.add_sweeps(scene);
        watch.find_pairs(scene);
        let mut pairs = watch.pairs.iter().peekable();
        for (k, sweep) in watch.sweeps.iter().enumerate() {
            let paths = std::iter::from_fn(|| pairs.next_if(|pair| pair.0 == k));
            look(scene, sweep, paths.map(|pair| &watch.paths[pair.1]));
        }
    }
    if !scene.rule::<Areas>().stirred.is_empty() {
        scene.rule_mut::<Areas>().stirred.write().clear();
    }
    *scene.aside_mut() = watch;
}

fn look<'p>(
    scene: &mut Scene,
    &(id, sweep): &(PartId, Sweep),
    paths: impl Iterator<Item = &'p Path>,
) {
    let to = sweep.to;
    let area = scene.rule::<Areas>().all.get(id.0);
    let was_occupied = area.is_some_and(|area| !area.inside.is_empty());
    if area.is_some_and(|area| area.rules.senses.has_things() && area.looked_from != Some(to)) {
        scene
            .rule_mut::<Areas>()
            .all
            .get_mut(id.0)
            .into_iter()
            .for_each(|it| it.looked_from = Some(to));
    }
    for path in paths.filter(|path| path.key.1 != id) {
        let (part, area) = (path.key.1, scene.rule::<Areas>().all.get(id.0));
        let Some(Area { rules, inside, .. }) = area else { continue };
        let is_sensed = scene.part(part).is_ok_and(|it| rules.senses.admits(&it));
        let is_inside = is_sensed && rules.space.contains(to, path.to);
        if is_inside != inside.contains(&part) {
            set_inside(scene, id, part, is_inside);
        } else if is_sensed && !is_inside && path.crosses(&rules.space, sweep) {
            set_inside(scene, id, part, true);
            set_inside(scene, id, part, false);
        }
    }
    count_held(scene, id, was_occupied);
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
