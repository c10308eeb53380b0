//! Standing a creature on the ground where it is put down, and keeping it there when that ground changes.

use super::chart::{Projection, to_world};
use super::navigation::probe::{Company, Probe};
use super::route::{poses, stance};
use super::{Creature, Doing, Gait, Roaming, halt, steer};
use crate::rules::motion::Course;
use crate::scene::{LandEdited, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// Ground is sought this far under a creature.
const DEPTH: Fx = fx!(5000);
/// A fall has a stop for each of this many sixtieths of a second.
const FALL_STOPS: u64 = 2;

impl Creature<'_> {
    /// Its pose on the first ground under it, on its chart. One that is under the land with no floor is put on the land.
    fn seated(&self) -> Option<Pose> {
        let (scene, rules, pose) = (self.part.scene, &self.state.rules, self.pose());
        let company = Company { own: Some(self.part.id()), ..Company::default() };
        let probe =
            Probe::new(scene, Projection::of(scene, self.state.chart), rules.walker(), &company)?;
        let buried = || {
            let y =
                scene.land_height(pose.at.x, pose.at.z).filter(|_| self.state.chart.is_none())?;
            Some(Vec3 { y, ..pose.at }).filter(|_| y > pose.at.y)
        };
        let at =
            probe.ground(pose.at, [probe.walker.step, DEPTH]).map(|it| it.at).or_else(buried)?;
        let ahead = pose.rotation * crate::scene::yaw(rules.facing) * Vec3::Z;
        poses(&[stance(&probe, rules, at, ahead)], rules).pop()
    }
}

/// Stands each creature that has just been put down on the slope under it. It keeps its range and its rest.
pub(super) fn seat_newcomers(scene: &mut Scene) {
    let new = scene.rule::<Roaming>().creatures.iter().filter(|it| it.1.is_new);
    for (id, state) in Vec::from_iter(new.map(|(id, it)| (PartId(id), it.clone()))) {
        let seated = scene.creature(id).ok().and_then(|it| Some((it.pose(), it.seated()?)));
        let is_off = |(now, then): &(Pose, Pose)| {
            (now.at - then.at).largest_component() > fx!(0.001)
                || (now.rotation * Vec3::Y - then.rotation * Vec3::Y).largest_component()
                    > fx!(0.001)
        };
        let mut state = state;
        if let Some((_, pose)) = seated.filter(is_off) {
            scene.move_family(id, to_world(scene, state.chart, pose));
            state.destination = pose.at;
        }
        state.is_new = false;
        scene.rule_mut::<Roaming>().creatures.insert(id.0, state);
    }
}

/// Has a creature whose ground has gone fall to the next. With none it stays where it is.
pub(super) fn drop_if_unborne(scene: &mut Scene, id: PartId) -> Option<()> {
    let creature = scene.creature(id).ok()?;
    let (now, parent) = (creature.part.pose(), creature.part.parent().map(|it| it.pose()));
    let seated = creature.seated()?;
    let end = to_world(scene, creature.state.chart, seated);
    let (up, gravity) = scene.up_at(now.at, Vec3::Y);
    let depth =
        Some(up.dot(now.at - end.at)).filter(|&it| it > creature.state.rules.walker().step)?;
    let (rate, seconds) = (scene.tick_rate(), (depth * 2 / gravity.max(Fx::ONE)).sqrt());
    let last = (seconds * rate.per_second()).floor().max(1) as u32;
    let ticks = (0..last).step_by(rate.ticks_in_sixtieths(FALL_STOPS) as usize).chain([last]);
    let stops = ticks.map(|tick| {
        let share = Fx::from(tick as i32) / last as i32;
        let rotation = if tick == last { end.rotation } else { now.rotation };
        let pose = Pose::new(now.at + (end.at - now.at) * (share * share), rotation);
        (tick, parent.map_or(pose, |parent| pose.relative_to(parent)))
    });
    let (stops, destination) = (stops.collect(), seated.at);
    halt(scene, id, Doing::Going);
    steer(scene, id, Page::new(Course::Journey(stops)));
    let landing = scene.tick().saturating_add(last.into());
    let state = scene.rule_mut::<Roaming>().creatures.get_mut(id.0)?;
    (state.gait, state.destination, state.other) = (Gait::Standing, destination, None);
    state.calm_until = landing;
    Some(())
}

/// Stops each creature that stands where the land has been edited, and takes it up or down with that. It keeps its range.
pub(super) fn follow_land(scene: &mut Scene, edit: &LandEdited) {
    let standing = Vec::from_iter(scene.creatures().filter_map(|it| {
        let pose = it.part.pose();
        let is_near =
            edit.bounds.grown(it.state.rules.size.y).overlaps(&Aabb::around(pose.at, Vec3::ZERO));
        let [was, is] = is_near.then(|| edit.heights_at(scene, pose.at))??;
        // One on a bridge or a rock stays there, until the land is over that.
        let is_on_land =
            (pose.at.y - was).abs() <= it.state.rules.size.y / 2 && it.state.chart.is_none();
        let y = if is_on_land {
            pose.at.y + is - was
        } else {
            Some(is).filter(|&is| is > pose.at.y && was <= pose.at.y)?
        };
        (is != was).then_some((
            it.part.id(),
            Pose { at: Vec3 { y, ..pose.at }, ..pose },
            it.state.centre,
        ))
    }));
    for (id, pose, centre) in standing {
        scene.move_family(id, pose);
        scene
            .rule_mut::<Roaming>()
            .creatures
            .get_mut(id.0)
            .into_iter()
            .for_each(|it| it.centre = centre);
    }
}
