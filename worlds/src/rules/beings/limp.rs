//! Going limp, lying still, and getting up.

use super::carrying::let_go;
use super::landing::take_landing;
use super::propelling::{float_in_pool, water_for};
use super::ragdoll::{CHEST, FEET, HEAD, LIMBS, PELVIS, make_ragdoll, ragdoll, rub_joints};
use super::recovery::{is_lost, set_down_whole};
use super::settings::Settings;
use super::sitting::unseat;
use super::walking::{Wish, walk};
use super::{Doing, State};
use crate::rules::sea::sea_over;
use crate::scene::{
    Clip, Error, Event, LayerNames, PartId, Recovery, Scene, depth_under, share_of, turn_toward,
};
use ninepin_collide::Ray;
use ninepin_dynamics::{Body, Filter, Hit, Layers};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A trunk within 45° of straight up is upright. This is the cosine.
const UPRIGHT: Fx = fx!(0.7071);
/// A fall that slows faster than this, in m/s², has met something. Gravity and friction do not reach it.
const JOLT: Fx = fx!(20);

/// Room to stand is sought on this many rings, a radius apart, at this many places on each.
const RINGS: (i32, i32) = (8, 12);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limp {
    /// The other limbs' ids run on from this.
    pub(super) pelvis: PartId,
    ticks: u32,
    still_ticks: u32,
    /// The velocity of the floor that it was last near. Its speeds are against that.
    floor: Vec3,
    /// How fast its centre fell before the jolt that is stopping it, if one is.
    rush: Fx,
    /// How fast it then came to the ground. It is zero once that jolt has been a landing.
    #[serde(default)]
    touchdown: Fx,
    /// The speed of its hardest landing.
    worst: Fx,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rising {
    clip: Clip,
    ticks: u32,
    lying: Page<[Pose; LIMBS]>,
}

/// A get-up under way, for a game to animate.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GetUp<'s> {
    /// Which.
    pub clip: Clip,
    /// How far through it is, from 0 to 1.
    pub share: Fx,
    /// How much of the pose is the clip's, from 0 to 1. The rest is `lying`.
    pub blend: Fx,
    /// How each limb lay, in the being's frame and in the order of [`Being::limbs`](crate::Being::limbs).
    pub lying: &'s [Pose],
}

impl Rising {
    pub(super) fn view(&self, rules: &Settings) -> GetUp<'_> {
        GetUp {
            clip: self.clip,
            share: share_of(self.ticks, rules.get_up[self.clip as usize]),
            blend: share_of(self.ticks, rules.blend_for),
            lying: &self.lying[..],
        }
    }
}

impl Limp {
    /// A change of velocity that was no landing has come about.
    pub(super) fn forget_fall(&mut self) {
        self.rush = fx!(-1000);
    }

    /// Follows its fall, and gives the speed of a landing if this tick ends one. `ground` is under its pelvis.
    fn feel(
        &mut self,
        limbs: &[Body; LIMBS],
        (floor, ground): (Vec3, Option<Vec3>),
        (up, gravity): (Vec3, Fx),
        (rules, rate): (&Settings, i32),
    ) -> Option<Fx> {
        if up.dot(std::mem::replace(&mut self.floor, floor) - floor).abs() > rules.soft_landing {
            self.forget_fall();
        }
        let momentum = limbs.iter().fold(Vec3::ZERO, |sum, it| sum + it.velocity() * it.mass());
        let fall = -up.dot(momentum / rules.body.mass - floor);
        self.rush -= JOLT / rate;
        if fall >= self.rush {
            // It meets the ground within the next tick, if at all, at √(v² + 2 g gap).
            let gaps = ground
                .iter()
                .flat_map(|&ground| limbs.iter().map(move |it| -depth_under(it, ground, up)));
            let gap = gaps.min().unwrap_or_default().min(fall / rate);
            let speed = (fall.wide_mul(fall) + (gravity * 2).wide_mul(gap.max(Fx::ZERO))).sqrt();
            // Its feet touch first, and the rest falls on while its legs fold. That adds nothing to the landing.
            let is_down = ground.is_some() && gap <= Fx::ZERO && self.touchdown > fall * 4 / 5;
            (self.rush, self.touchdown) = (fall, if is_down { self.touchdown } else { speed });
        }
        // Legs that buckle take a fall in two jolts, so a third of it is enough.
        let has_landed = self.rush > rules.soft_landing && fall * 3 < self.rush * 2;
        has_landed.then(|| {
            // The rest of this jolt is the same landing.
            self.rush = fall;
            std::mem::take(&mut self.touchdown) / rules.whip
        })
    }
}

/// Turns a being into a ragdoll, with the velocity that it has and some more.
pub(crate) fn fall_limp(scene: &mut Scene, being: &mut State, more: Vec3) -> Result<(), Error> {
    let velocity = being.character.velocity() + more;
    let pelvis = make_ragdoll(scene, being, velocity)?;
    let_go(scene, being);
    unseat(scene, being);
    let floor = being.character.floor_velocity();
    let rush = being.up().dot(floor - velocity);
    being.doing = Doing::Limp(Limp {
        pelvis,
        ticks: 0,
        still_ticks: 0,
        floor,
        rush,
        touchdown: rush,
        worst: Fx::ZERO,
    });
    being.halt();
    being.crouch = None;
    scene.tell(being.part, |part| Event::WentLimp { part });
    scene.physics.set_layers(being.character.body(), Layers { on: 0, meets: 0 })?;
    Ok(being.character.teleport(&mut scene.physics, being.character.pose(), Vec3::ZERO)?)
}

pub(super) fn go_on_lying(
    scene: &mut Scene,
    being: &mut State,
    mut limp: Limp,
) -> Result<(), Error> {
    let rules = being.rules.clone();
    rub_joints(scene, limp.pelvis, &rules);
    being.give_way_limp(scene, limp.pelvis);
    if rules.swims() && float_in_pool(scene, limp.pelvis) {
        limp.forget_fall();
    }
    let Some(limbs) = ragdoll(scene, limp.pelvis) else {
        return set_down_whole(scene, being, Recovery::Lost);
    };
    let (pelvis, poses) = (limbs[PELVIS].centre(), limbs.map(|limb| limb.pose()));
    // It looks far enough down to know its floor before the fastest fall meets that.
    let ground = ground_for(scene, being, pelvis, rules.body.height + fx!(4));
    let floor = ground.and_then(|hit| scene.physics.body(hit.body).ok());
    let is_still = limbs.iter().all(|limb| {
        let (velocity, spin) =
            floor.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity_at(limb.centre()), it.spin()));
        let turning = (limb.spin() - spin).length() * limb.reach() / 2;
        (limb.velocity() - velocity).length() + turning < rules.still_speed
    });
    let water_over = |at: Vec3, above: Fx| water_for(scene, &rules, at, above);
    let is_under = |at: Vec3, least: Fx| water_over(at, Fx::ZERO).is_some_and(|it| it > least);
    let deep = if rules.swims() { rules.draught() } else { rules.body.wade };
    let depth = water_over(pelvis, rules.body.radius);
    let is_bed_under = |least: Fx| ground.is_none_or(|bed| is_under(bed.at, least));
    let is_afloat =
        depth.is_some_and(|it| it < rules.body.radius * 2) && is_bed_under(rules.body.radius);
    let is_in_the_deep = depth.is_some() && is_bed_under(deep);
    limp.ticks = limp.ticks.saturating_add(1);
    // Waves never let it lie still.
    limp.still_ticks = if is_still || is_afloat { limp.still_ticks.saturating_add(1) } else { 0 };
    if let Some(speed) = limp.feel(
        &limbs,
        (floor.map_or(limp.floor, |it| it.velocity_at(pelvis)), ground.map(|hit| hit.at)),
        scene.up_at(pelvis, being.up()),
        (&rules, scene.tick_rate().per_second()),
    ) {
        take_landing(scene, being, speed, Some(limp.worst));
        limp.worst = limp.worst.max(speed);
    }
    being.doing = Doing::Limp(limp);
    let [left, right] = FEET.map(|foot| poses[foot].at);
    let feet = scene.upright(Pose { at: left + (right - left) / 2, ..being.character.pose() });
    being.character.teleport(&mut scene.physics, feet, Vec3::ZERO)?;

    let rest = rules.still_for.saturating_add(rules.lie_for);
    if rules.swims() && is_in_the_deep && being.health > Fx::ZERO && limp.ticks >= rest {
        return come_round_in_water(scene, being, pelvis);
    }
    let cause = if limp.ticks >= rules.lost_after || is_lost(scene, pelvis, &rules) {
        Recovery::Lost
    } else if limp.still_ticks < rest.max(1) {
        return Ok(());
    } else if being.health <= Fx::ZERO {
        Recovery::Dead
    } else if is_in_the_deep {
        Recovery::Sunk
    } else if begin_rising(scene, being, poses)? {
        return Ok(());
    } else {
        Recovery::Stuck
    };
    set_down_whole(scene, being, cause)
}

/// A swimmer needs no floor to get up from.
fn come_round_in_water(scene: &mut Scene, being: &mut State, pelvis: Vec3) -> Result<(), Error> {
    drop_ragdoll(scene, being)?;
    let deep = being.rules.draught();
    let under = ground_for(scene, being, pelvis, deep).map_or(deep, |hit| hit.distance);
    let feet = Pose { at: pelvis - being.up() * under, ..being.character.pose() };
    scene.tell(being.part, |part| Event::GotUp { part });
    Ok(being.character.teleport(&mut scene.physics, feet, Vec3::ZERO)?)
}

pub(crate) fn realm_of(scene: &Scene, being: &State) -> u32 {
    scene.physics.body(being.character.body()).map_or(0, |body| body.realm())
}

/// What a being would stand on that is within `reach` under a place.
fn ground_for(scene: &Scene, being: &State, place: Vec3, reach: Fx) -> Option<Hit> {
    let all = Filter::ALL.in_realm(realm_of(scene, being));
    let hits = scene.physics.cast_ray_all(Ray::new(place, -being.up(), reach), all);
    hits.into_iter().find(|hit| hit.distance > Fx::ZERO && stops_beings(scene, hit))
}

fn stops_beings(scene: &Scene, hit: &Hit) -> bool {
    scene
        .physics
        .body(hit.body)
        .map(|it| it.layers())
        .is_ok_and(|it| it.collides_with(LayerNames::being(false)) || it == LayerNames::CAR)
}

/// Tells whether there was room.
fn begin_rising(scene: &mut Scene, being: &mut State, limbs: [Pose; LIMBS]) -> Result<bool, Error> {
    let (pelvis, front) = (limbs[PELVIS].at, limbs[CHEST].rotation * Vec3::Z);
    let to_head = (limbs[HEAD].at - pelvis).normalized().unwrap_or(being.up());
    let (clip, facing) = match () {
        _ if being.up().dot(to_head) > UPRIGHT => (Clip::Upright, front),
        _ if being.up().dot(front) >= Fx::ZERO => (Clip::FaceUp, -to_head),
        _ => (Clip::FaceDown, to_head),
    };
    let own = being.character.pose().rotation;
    let rotation = own * Quat::from_axis_angle(Vec3::Y, turn_toward(own, facing));
    drop_ragdoll(scene, being)?;
    let Some(at) = room_near(scene, being, pelvis, rotation) else { return Ok(false) };

    let pose = Pose::new(at, rotation);
    being.character.teleport(&mut scene.physics, pose, Vec3::ZERO)?;
    being.character.settle(&mut scene.physics)?;
    let lying = Page::new(limbs.map(|limb| limb.relative_to(pose)));
    being.doing = Doing::GettingUp(Rising { clip, ticks: 0, lying });
    scene.tell(being.part, |part| Event::GettingUp { part, clip });
    Ok(true)
}

/// The floor under a place, or else the nearest with room to stand that is in plain sight of it.
fn room_near(scene: &Scene, being: &State, place: Vec3, rotation: Quat) -> Option<Vec3> {
    let body = being.rules.body;
    let around = (1..=RINGS.0).flat_map(|ring| {
        let way = move |k: i32| Quat::from_axis_angle(Vec3::Y, Fx::PI * 2 * k / RINGS.1) * Vec3::Z;
        (0..RINGS.1).map(move |k| (way(k) + Vec3::Y * (k % 2) / 2) * body.radius * ring)
    });
    let all = Filter::ALL.in_realm(realm_of(scene, being));
    [Vec3::ZERO].into_iter().chain(around).find_map(|own| {
        let offset = if being.up() == Vec3::Y { own } else { rotation * own };
        let hits = scene.physics.cast_ray_all(Ray::between(place, place + offset), all.clone());
        let is_in_sight = offset == Vec3::ZERO || !hits.iter().any(|hit| stops_beings(scene, hit));
        let floor = is_in_sight
            .then(|| ground_for(scene, being, place + offset, body.height + own.y))??;
        let feet = being.character.room_at(&scene.physics, Pose::new(floor.at, rotation))?;
        let is_dry = sea_over(scene, feet, Fx::ZERO).is_none_or(|depth| depth <= body.wade);
        (is_dry || being.rules.swims()).then_some(feet)
    })
}

pub(super) fn go_on_rising(
    scene: &mut Scene,
    being: &mut State,
    mut rising: Rising,
) -> Result<(), Error> {
    rising.ticks = rising.ticks.saturating_add(1);
    being.doing = match rising.ticks < being.rules.get_up[rising.clip as usize] {
        true => Doing::GettingUp(rising),
        false => {
            scene.tell(being.part, |part| Event::GotUp { part });
            Doing::Free
        }
    };
    walk(scene, being, Wish::default()).map(drop)
}

/// Takes away a being's ragdoll if it has one, and gives it back its capsule.
pub(super) fn drop_ragdoll(scene: &mut Scene, being: &mut State) -> Result<(), Error> {
    if let Doing::Limp(Limp { pelvis, .. }) = being.doing {
        being.doing = Doing::Free;
        for limb in (0..LIMBS as u32).map(|index| PartId(pelvis.0.wrapping_add(index))) {
            scene.remove(limb).ok();
        }
        scene.physics.set_layers(being.character.body(), being.rules.body.layers)?;
    }
    Ok(())
}
