//! Who crosses a gate, and where that sends them. A gate tests each path in its pane's frame, so it misses nothing,
//! whichever of the two moves.

use super::{Destination, Gate, Gates, Settings, pane_of};
use crate::rule::Change;
use crate::rules::areas::time_jumps;
use crate::rules::beings::place_being;
use crate::scene::{
    Error, Event, Leap, Part, PartId, Scene, Sweep, bounds_between, depth_under, find_overlaps,
    tilt_between, yaw,
};
use ninepin_collide::Aabb;
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Pose, Vec3};
use std::fmt::Debug;

/// What a step notes before physics, and works with after it. None of it lasts, but for the room in its lists.
#[derive(Clone, Debug, Default)]
pub(super) struct Approaches {
    /// Each gate, with where its pane was and where it is.
    gates: Vec<(PartId, [Pose; 2])>,
    /// Where all that may cross were, in order.
    origins: Vec<(PartId, Vec3)>,
    /// The parts that have been put elsewhere, and have not come by way of anything between.
    pub jumps: Vec<PartId>,
    paths: Vec<(PartId, [Vec3; 2])>,
    bounds: [Vec<Aabb>; 2],
    pairs: Vec<(usize, usize)>,
}

/// Every being that is not in a car, and if any gate takes props, all that are awake.
fn may_cross(scene: &Scene) -> impl Iterator<Item = Part<'_>> {
    let takes_props = scene.rule::<Gates>().all.iter().any(|(_, gate)| gate.rules.takes_props);
    let props = takes_props.then(|| scene.awake_parts().filter(|part| part.being().is_none()));
    let on_foot = scene.beings().filter(|being| !being.state.is_in_car());
    on_foot.map(|being| being.part()).chain(props.into_iter().flatten())
}

pub(super) fn note_approaches(scene: &mut Scene) {
    let mut it = std::mem::take(scene.aside_mut::<Approaches>());
    it.gates.clear();
    it.origins.clear();
    it.jumps.clear();
    for (id, gate) in scene.rule::<Gates>().all.iter() {
        it.gates.extend(
            pane_of(scene, PartId(id), &gate.rules).map(|pane| (PartId(id), [pane.pose(); 2])),
        );
    }
    if !it.gates.is_empty() {
        it.origins.extend(may_cross(scene).filter_map(|part| Some((part.id(), point_of(&part)?))));
        it.origins.sort_unstable();
    }
    *scene.aside_mut() = it;
}

impl Approaches {
    /// Whether a step has noted them, and has yet to test them.
    pub fn is_under_way(&self) -> bool {
        !self.gates.is_empty()
    }

    fn add_path(&mut self, part: &Part) -> Option<()> {
        let (id, to) = (part.id(), point_of(part).filter(|_| !self.jumps.contains(&part.id()))?);
        let from = match self.origins.binary_search_by_key(&id, |origin| origin.0) {
            Ok(place) => self.origins[place].1,
            Err(_) => {
                let body = part.body().filter(|_| part.being().is_none())?;
                part.scene
                    .physics
                    .struck_from(body.id())
                    .map_or(to, |from| from * body.pose().to_local(to))
            }
        };
        self.paths.push((id, [from, to]));
        Some(())
    }

    /// Pairs each gate with the paths that come near it. One that has moved may have passed over props that are asleep.
    fn find_pairs(&mut self, scene: &Scene) {
        self.paths.clear();
        self.bounds.iter_mut().for_each(Vec::clear);
        may_cross(scene).for_each(|part| _ = self.add_path(&part));
        for k in 0..self.gates.len() {
            let (id, [before, _]) = self.gates[k];
            let rules = scene.rule::<Gates>().all.get(id.0).map(|gate| &gate.rules);
            let pane = rules.and_then(|rules| pane_of(scene, id, rules));
            let pane = pane.filter(|pane| !self.jumps.iter().any(|&it| pane.goes_with(it)));
            let now = pane.map_or(before, |pane| pane.pose());
            let [x, y] = rules.map_or_else(Default::default, |rules| rules.edges);
            let opening =
                bounds_between(Vec3::new(x[0], y[0], Fx::ZERO), Vec3::new(x[1], y[1], Fx::ZERO));
            let bounds = Sweep { from: before, to: now }.bounds(|pose| opening.at_pose(pose));
            self.gates[k].1[1] = now;
            self.bounds[0].push(bounds);
            if now != before && rules.is_some_and(|rules| rules.takes_props) {
                let near = scene
                    .physics
                    .dynamic_bodies_near(bounds)
                    .filter_map(|body| scene.part_of(body));
                near.filter(Part::is_asleep).for_each(|part| _ = self.add_path(&part));
            }
        }
        self.bounds[1].extend(self.paths.iter().map(|(_, [from, to])| bounds_between(*from, *to)));
        find_overlaps(&self.bounds[0], &self.bounds[1], &mut self.pairs);
    }
}

pub(super) fn cross_gates(scene: &mut Scene) {
    if !scene.aside().is_some_and(Approaches::is_under_way) {
        return;
    }
    let mut it = std::mem::take(scene.aside_mut::<Approaches>());
    it.find_pairs(scene);
    let mut crossings = Vec::<(PartId, PartId, Fx)>::new();
    for &(gate, path) in &it.pairs {
        let ((gate, [before, now]), (id, [from, to])) = (it.gates[gate], it.paths[path]);
        let (Some(Gate { rules, .. }), Ok(passer)) =
            (scene.rule::<Gates>().all.get(gate.0), scene.part(id))
        else {
            continue;
        };
        let through = |(ends, [first, last]): ([Vec3; 2], [Fx; 2])| {
            Some((ends[1] - ends[0], first + (last - first) * rules.crossing(ends)?))
        };
        let mut pieces = Sweep { from: before, to: now }.pieces([from, to]);
        if let Some((travel, share)) = pieces.find_map(through)
            && admits(scene, rules, &passer, now.rotation * travel)
            && crossings.iter().all(|crossing| crossing.1 != id)
        {
            crossings.push((gate, id, share));
        }
    }
    it.gates.clear();
    *scene.aside_mut() = it;
    // One that would come out past the limit on distance stays behind.
    crossings.into_iter().for_each(|(gate, passer, share)| _ = send(scene, gate, passer, share));
}

/// The point by which a part crosses: a being's eyes, or a prop's centre.
fn point_of(part: &Part) -> Option<Vec3> {
    let prop = || part.body().filter(|it| it.kind() == BodyKind::Dynamic).map(|it| it.centre());
    part.being().map(|being| being.eye()).or_else(prop)
}

fn admits(scene: &Scene, rules: &Settings, passer: &Part, travel: Vec3) -> bool {
    let takes = |prop: &Part| {
        rules.takes_props && point_of(prop).is_some() && !is_tied(scene, prop) && !prop.is_carried()
    };
    let may = match passer.being() {
        // It crosses when its seat does.
        Some(being) if being.ride().is_some_and(|seat| takes(&seat.carrier())) => false,
        Some(_) => !rules.one_way || (passer.pose().rotation * Vec3::Z).dot(travel) > Fx::ZERO,
        None => takes(passer),
    };
    may && rules.when.holds(scene, Some(*passer))
}

fn is_tied(scene: &Scene, part: &Part) -> bool {
    part.body().is_some_and(|body| scene.physics.is_jointed(body.id()))
}

/// It has crossed at a share of the step.
fn send(scene: &mut Scene, gate: PartId, id: PartId, share: Fx) -> Result<(), Error> {
    let Some(rules) = scene.rule::<Gates>().all.get(gate.0).map(|gate| gate.rules.clone()) else {
        return Ok(());
    };
    let (passer, pane) = (scene.part(id)?, scene.part(rules.pane.unwrap_or(gate))?);
    let prop = passer.body().filter(|_| passer.being().is_none());
    // A prop is taken to face the way through, and to stand on its lowest point.
    let from = passer.being().map_or_else(
        || {
            let (at, up) = (passer.pose().at, scene.up(passer.pose().at));
            let lowest = prop.map_or(Fx::ZERO, |it| depth_under(&it, at, up));
            let lowest = passer.car().map_or(lowest, |car| car.vehicle().standing());
            scene.upright(Pose::new(at - up * lowest, pane.pose().rotation))
        },
        |being| being.base(),
    );
    let leaving = pane.velocity_at(from.at);
    let (to, arriving) = match rules.destination.clone() {
        Destination::Place { shift, turn, facing } => {
            let centre = pane.pose().at;
            let at = centre + turn * (from.at - centre) + shift;
            // It keeps its stand against the ground, wherever that faces.
            let lean = tilt_between(scene.up(from.at), scene.up(at));
            let rotation = facing.map_or(lean * turn * from.rotation, |it| {
                scene.upright(Pose::new(at, yaw(it))).rotation
            });
            (Pose::new(at, rotation), leaving)
        }
        Destination::Arrival(arrival) => {
            let arrival = scene.part(arrival)?;
            (scene.upright(arrival.pose()), arrival.velocity_at(arrival.pose().at))
        }
        Destination::World(world, arrival) => {
            scene.tell_of([gate, id], |part, by| Event::Departed { part, by, world, arrival });
            return Ok(());
        }
    };
    let leap = Leap { from, to, leaving, arriving, stops: rules.stops };
    let riders = passer.riders().map(|it| it.part().id());
    let all = Vec::from_iter(riders.chain([id]));
    let goes_on = matches!(rules.destination, Destination::Place { .. });
    match prop.map(|body| body.id()) {
        Some(body) => {
            scene.notify(id, Change::Jumping);
            leap.take(&mut scene.physics, body)?;
            scene.notify(id, Change::Placed);
            scene.notify(id, Change::Shifted);
        }
        None => place_being(scene, id, leap)?,
    }
    time_jumps(scene, &all, share, goes_on.then(|| to.rotation * from.rotation.inverse()));
    scene.tell_of([gate, id], |part, by| Event::Crossed { part, by });
    Ok(())
}
