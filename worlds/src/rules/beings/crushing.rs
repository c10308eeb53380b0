//! Being squeezed against a wall. Whatever does that passes through the being, on its feet or limp.

use super::State;
use super::ragdoll::{LIMBS, ragdoll};
use crate::scene::{Event, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_dynamics::{Body, BodyId, BodyKind, Filter, PairRule};
use ninepin_fixed::{Fx, Vec3, fx};

/// A squeeze that comes again within this many sixtieths of a second is the same one.
const LINGERS: u64 = 30;
/// A limb is squeezed once it is this share of the height into both sides.
const DEPTH: Fx = fx!(0.004);

impl State {
    /// Tells once that something has begun to squeeze it. Another being never crushes one.
    pub(super) fn note_crushing(&mut self, scene: &mut Scene, by: Option<BodyId>) {
        let by = by.and_then(|body| scene.part_of(body)).filter(|it| it.being().is_none());
        let Some(by) = by.map(|it| it.id()) else {
            return self.crushed_for = self.crushed_for.saturating_sub(1);
        };
        if self.crushed_for == 0 {
            scene.tell_of([self.part, by], |part, by| Event::Crushed { part, by });
        }
        self.crushed_for = scene.tick_rate().ticks_in_sixtieths(LINGERS) as u8;
    }

    /// Has a kinematic body that presses its ragdoll into something pass through it from now on.
    pub(super) fn give_way_limp(&mut self, scene: &mut Scene, pelvis: PartId) -> Option<()> {
        let limbs = ragdoll(scene, pelvis)?;
        let (ram, ids) =
            (find_ram(scene, &limbs, self.rules.body.height * DEPTH), limbs.map(|it| it.id()));
        self.note_crushing(scene, ram);
        ids.into_iter()
            .try_for_each(|limb| scene.physics.set_pair_rule(limb, ram?, PairRule::Ignore).ok())
    }
}

fn find_ram(scene: &Scene, limbs: &[Body; LIMBS], depth: Fx) -> Option<BodyId> {
    let physics = &scene.physics;
    let bounds = limbs
        .iter()
        .map(|it| Aabb::around(it.centre(), Vec3::splat(it.reach())))
        .reduce(Aabb::union)?;
    let near = physics.bodies_within(bounds, Filter::ALL.in_realm(limbs[0].realm()));
    let near = near.filter_map(|id| physics.body(id).ok());
    let solids = Vec::from_iter(near.filter(|it| {
        it.kind() != BodyKind::Dynamic && it.layers().collides_with(limbs[0].layers())
    }));
    // The ways in which a solid pushes the limbs that are well into it, each with where.
    let pushes = |solid: &Body| {
        let gaps = limbs
            .iter()
            .filter_map(|limb| physics.separation(solid.id(), limb.id(), Fx::ZERO).ok()?);
        Vec::from_iter(gaps.filter(|it| it.distance < -depth).map(|it| (it.normal, it.points[0])))
    };
    let squeezes = |ram: &&Body| {
        pushes(ram).into_iter().any(|(way, at)| {
            let closed_on =
                |wall: &&Body| way.dot(ram.velocity_at(at) - wall.velocity_at(at)) > fx!(0.01);
            let mut walls = solids.iter().filter(closed_on).flat_map(pushes);
            walls.any(|(back, _)| back.dot(way) < fx!(-0.5))
        })
    };
    solids.iter().filter(|it| it.is_moving()).find(squeezes).map(Body::id)
}
