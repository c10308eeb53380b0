//! Rays against a being's limbs. One on its feet is its ragdoll's fourteen shapes, upright, and pressed down while it crouches.

use super::Doing;
use super::ragdoll::{HEAD, LIMBS, PELVIS_HEIGHT, bones, limb_names, limb_shapes};
use super::skeleton::{Posture, poses};
use super::view::{Being, Mode};
use crate::scene::{HitZone, LimbHit, LimbOf, RayAtLimbs, Scene};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::Hit;
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// No limb is further than this from the middle of the figure, as a share of the height.
const REACH: Fx = fx!(0.6);
/// The radius of its neck, which fills the gap between the chest and the head.
const NECK: Fx = fx!(0.035);

fn limb(index: usize) -> Option<LimbHit> {
    let zone = match index {
        ..HEAD => HitZone::Torso,
        HEAD => HitZone::Head,
        _ if (index - HEAD - 1) % 5 < 2 => HitZone::Arm,
        _ => HitZone::Leg,
    };
    Some(LimbHit::new(limb_names().get(index)?, zone))
}

pub(super) fn name_limb(scene: &Scene, LimbOf(part, piece, answer): &mut LimbOf) -> Option<()> {
    let part = scene.part(*part).ok()?;
    let index = match part.being() {
        Some(_) => *piece as usize,
        None => part.parent()?.being()?.limbs().position(|it| it.id() == part.id())?,
    };
    *answer = limb(index);
    Some(())
}

pub(super) fn cast_at_limbs(scene: &Scene, RayAtLimbs { ray, filter, hits }: &mut RayAtLimbs) {
    let whole = scene.beings().filter(|it| it.mode() != Mode::Limp);
    let is_seen = |hit: &Hit| scene.physics.is_admitted(hit.body, filter);
    hits.extend(whole.filter_map(|being| being.meet(ray)).filter(is_seen));
}

impl Being<'_> {
    /// The hit's piece is the limb's number.
    fn meet(&self, ray: &Ray) -> Option<Hit> {
        let (mut frame, height) = (self.state.character.pose(), self.state.rules.body.height);
        let (mut posture, mut tall) =
            (Posture::UPRIGHT, height - self.state.head.ducked - self.crouch());
        if matches!(self.state.doing, Doing::Sitting(_)) && self.mode() != Mode::GoingToSeat {
            frame.at = self.pelvis() - self.up() * height * PELVIS_HEIGHT;
            tall = height;
            posture = if self.mode() == Mode::Seated { Posture::SEATED } else { posture };
        }
        // Only the stretch of the ray that passes the figure is taken into its frame, where it is 1 tall.
        let (middle, reach) = (frame.at + self.up() * tall / 2, height * REACH);
        let nearest = (middle - ray.at(Fx::ZERO)).dot(ray.direction());
        let [from, to] =
            [nearest - reach, nearest + reach].map(|it| it.clamp(Fx::ZERO, ray.reach()));
        if from == to || (ray.at(nearest) - middle).length() > reach {
            return None;
        }
        let size = Vec3::new(height, tall.max(height / 10), height);
        let shrunk = |it: Vec3| Vec3::new(it.x / size.x, it.y / size.y, it.z / size.z);
        let [start, end] = [from, to].map(|it| shrunk(frame.to_local(ray.at(it))));
        let (own, poses) = (Ray::between(start, end), poses(posture));
        let hits = (0..LIMBS)
            .filter_map(|k| Some((k, limb_shapes().get(k)?.cast_ray(&own.relative_to(poses[k]))?)));
        let at_neck = || {
            let neck = poses[HEAD] * Pose::at(bones().nth(HEAD).map(|it| it.pivot - it.centre)?);
            Some((HEAD, Shape::sphere(NECK).ok()?.cast_ray(&own.relative_to(neck))?))
        };
        let (index, hit) = hits.min_by_key(|it| it.1.distance).or_else(at_neck)?;
        let distance = from + (to - from) * (hit.distance / own.reach().max(Fx::ULP));
        let normal = (frame.rotation * shrunk(poses[index].rotation * hit.normal)).normalized()?;
        Some(Hit::new(
            self.state.character.body(),
            distance,
            [ray.at(distance), normal],
            index as u32,
        ))
    }
}
