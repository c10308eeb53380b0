//! Wandering round a loop, and following a wanderer. A wander's own ticks and tick rate are those of [beats](beat_rate).

use super::course::Course;
use super::keys::{OfFacing, WanderSpec};
use super::paths::{Legs, round, scaled};
use super::pushing::catch_up;
use super::{Motions, Running};
use crate::file::{FileError, Keys};
use crate::rule::When;
use crate::scene::{
    LayerNames, Part, PartId, Scene, beat_rate, beats, heading_of, share_of, smoothstep,
    turn_toward, yaw,
};
use ninepin_collide::Ray;
use ninepin_dynamics::Hit;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Quat, Random, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A part turns to face its way in this many seconds.
const TURNING: Fx = fx!(1.5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Wander {
    radius: Fx,
    speed: Fx,
    lobes: Fx,
    steps: u32,
    seed: Option<u32>,
    pub facing: Fx,
    pub on_land: bool,
    /// The rest are made when a part takes it up.
    points: Vec<Vec3>,
    legs: Legs,
    /// The tick of the loop at which it begins.
    #[serde(default)]
    phase: u64,
    #[serde(default)]
    lead_in: LeadIn,
    /// The turn from the loop's frame to the parent's, if up is not simply +y.
    #[serde(default)]
    tilt: Option<Quat>,
}

impl Wander {
    pub fn read(fields: &Keys<WanderSpec>, scale: Fx) -> Result<Wander, FileError> {
        fields.check_only("leaders")?;
        Ok(Wander {
            radius: scaled(fields, fields.radius().get()?, scale)?,
            speed: fields.speed().get()?,
            lobes: fields.lobes().get()?,
            steps: fields.steps().get()?,
            seed: fields.seed().optional()?,
            facing: OfFacing::of(fields).facing().get()?,
            on_land: fields.on_land().get()?,
            points: Vec::new(),
            legs: Legs::default(),
            phase: 0,
            lead_in: LeadIn::default(),
            tilt: None,
        })
    }

    /// With lobes and a starting place of its own, so that a herd is out of step.
    pub fn seeded(&self, seed: u32, rate: TickRate) -> Wander {
        let (mut random, steps) =
            (Random::new(self.seed.unwrap_or(seed).into()), self.steps.clamp(8, 256) as i32);
        let [start, two, three] = [(); 3].map(|()| random.between(Fx::ZERO, Fx::PI * 2));
        let points = Vec::from_iter((0..steps).map(|k| {
            let angle = start + Fx::PI * 2 * k / steps;
            let lobes = (angle * 2 + two).sin() * fx!(0.6) + (angle * 3 + three).sin() * fx!(0.4);
            yaw(angle) * Vec3::Z * (self.radius * (Fx::ONE + lobes * self.lobes))
        }));
        Wander {
            legs: Legs::new(round(&points), self.speed.max(fx!(0.05)), rate),
            points,
            ..self.clone()
        }
    }

    pub fn period(&self) -> u64 {
        self.legs.period()
    }

    fn frame(&self, centre: Vec3) -> Pose {
        Pose::new(centre, self.tilt.unwrap_or_default())
    }

    /// The same loop about `centre`, for a part that sets off from a pose. It joins the loop where that is nearest, or from the centre,
    /// where that goes the way that it faces.
    pub fn setting_off(
        mut self,
        from: Pose,
        centre: Vec3,
        tilt: Option<Quat>,
        rate: TickRate,
    ) -> Wander {
        self.tilt = tilt;
        let (from, period) = (from.relative_to(self.frame(centre)), self.period());
        let misfit = |&ticks: &u64| match (self.on_loop(ticks, rate), from.at == Vec3::ZERO) {
            ((_, velocity), true) => turn_toward(from.rotation * yaw(self.facing), velocity).abs(),
            ((at, _), false) => (at - from.at).level().length(),
        };
        let nearest = |middle: u64, span: u64| {
            (0..=128)
                .map(|k| (middle + period - span / 2 + span * k / 128) % period)
                .min_by_key(misfit)
                .unwrap_or(0)
        };
        let phase = nearest(nearest(0, period), period / 64);
        Wander {
            phase,
            lead_in: LeadIn::new(from, self.on_loop(phase, rate).0, self.speed, rate),
            ..self
        }
    }

    fn on_loop(&self, ticks: u64, rate: TickRate) -> (Vec3, Vec3) {
        self.legs.follow(ticks, rate.per_second(), &|k| {
            (self.points.get(k).copied().unwrap_or_default(), None)
        })
    }

    /// The place and the velocity in the loop's frame of one who is `trail` steps behind.
    fn path(&self, ticks: u64, trail: Fx, rate: TickRate) -> (Vec3, Vec3) {
        let (period, share) =
            (self.period(), (trail / self.steps.clamp(8, 256) as i32).to_bits() as u32);
        let lag = (period * u64::from(share)) >> 32;
        self.lead_in.bend(
            self.on_loop(ticks % period + self.phase % period + period - lag, rate),
            ticks.saturating_sub(lag),
            rate,
        )
    }
}

/// How a part sets off from where it is. Its offset from the path eases away, at half of its speed in the mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct LeadIn {
    offset: Vec3,
    rotation: Quat,
    ticks: u32,
}

impl LeadIn {
    fn new(from: Pose, path: Vec3, speed: Fx, rate: TickRate) -> LeadIn {
        let offset = from.at - path;
        let seconds =
            offset.length().wide_mul(fx!(2)).div_up_to(speed.max(fx!(0.05)), fx!(1000000));
        LeadIn {
            offset,
            rotation: from.rotation,
            ticks: (seconds.max(TURNING) * rate.per_second()).floor() as u32,
        }
    }

    /// A place and a velocity on the path, with what is left of the offset: offset · (1 - smoothstep(s)).
    fn bend(&self, (at, velocity): (Vec3, Vec3), ticks: u64, rate: TickRate) -> (Vec3, Vec3) {
        if ticks >= u64::from(self.ticks) {
            return (at, velocity);
        }
        let share = share_of(ticks as u32, self.ticks);
        let rate =
            share * (Fx::ONE - share) * (6 * rate.per_second()) / self.ticks.min(1 << 30) as i32;
        (at + self.offset * (Fx::ONE - smoothstep(share)), velocity - self.offset * rate)
    }

    fn pose(&self, (at, velocity): (Vec3, Vec3), facing: Fx, ticks: u64, rate: TickRate) -> Pose {
        let turning = rate.ticks(TURNING);
        let rotation = yaw(heading_of(velocity) - facing);
        match ticks < u64::from(self.ticks.min(turning)) {
            true => Pose::new(
                at,
                self.rotation.slerp(rotation, smoothstep(share_of(ticks as u32, turning))),
            ),
            false => Pose::new(at, rotation),
        }
    }
}

impl Part<'_> {
    /// Whether it wanders, or did until it was stopped.
    pub(super) fn wanders(&self) -> bool {
        self.running().is_some_and(|it| {
            matches!(it.last_course(self, When::at(self.scene.tick())).0, Course::Wander(_))
        })
    }

    /// Where a wander about `centre` has it.
    pub(super) fn wander(&self, wander: &Wander, centre: Vec3, ticks: u64, when: When) -> Pose {
        let rate = self.scene.tick_rate();
        let (ticks, rate) = (beats(ticks, rate), beat_rate(rate));
        self.tread(
            wander,
            centre,
            wander.lead_in.pose(wander.path(ticks, Fx::ZERO, rate), wander.facing, ticks, rate),
            when,
        )
    }

    /// The same in a leader's footsteps, for one who set off from `base`. It stops where its leader's wander does.
    pub(super) fn follow(
        &self,
        (leader, trail, facing): (PartId, Fx, Fx),
        base: Option<Pose>,
        ticks: u64,
        when: When,
    ) -> Option<Pose> {
        let (leader, rate) = (self.scene.part(leader).ok()?, self.scene.tick_rate());
        let (Course::Wander(wander), centre, clock) = leader.running()?.last_course(&leader, when)
        else {
            return None;
        };
        let ([ticks, clock], rate) = ([ticks, clock].map(|it| beats(it, rate)), beat_rate(rate));
        let [theirs, own] = [leader, *self].map(|it| it.frame(when));
        let lead_in = base.map_or_else(LeadIn::default, |base| {
            let from = (own * base).relative_to(theirs * wander.frame(centre.at));
            LeadIn::new(
                from,
                wander.path(clock.saturating_sub(ticks), trail, rate).0,
                wander.speed,
                rate,
            )
        });
        let pose = lead_in.pose(
            lead_in.bend(wander.path(clock, trail, rate), ticks, rate),
            facing,
            ticks,
            rate,
        );
        let pose = leader.tread(wander, centre.at, pose, when);
        Some(if theirs == own { pose } else { (theirs * pose).relative_to(own) })
    }

    /// A pose in a loop's frame, in the parent's and on the ground.
    fn tread(&self, wander: &Wander, centre: Vec3, own: Pose, when: When) -> Pose {
        let (scene, local, frame) = (self.scene, wander.frame(centre) * own, self.frame(when));
        let Pose { at, rotation } = frame * local;
        if !wander.on_land {
            return local;
        }
        if wander.tilt.is_none() {
            return scene
                .land_height(at.x, at.z)
                .map_or(local, |y| Pose { at: frame.to_local(Vec3 { y, ..at }), ..local });
        }
        // A planet's land is a solid that is larger than the loop.
        let (up, own) = (scene.up(at), self.body().map(|it| it.id()));
        let is_land = |hit: &Hit| {
            scene
                .physics
                .body(hit.body)
                .is_ok_and(|it| it.reach() > wander.radius && Some(it.id()) != own)
        };
        let down = Ray::new(at + up * wander.radius, -up, wander.radius * 3);
        let land = scene.physics.cast_ray_where(down, LayerNames::SCENERY, is_land);
        land.map_or(local, |hit| scene.upright(Pose::new(hit.at, rotation)).relative_to(frame))
    }
}

/// A file's wanderers have been nowhere before, so they begin on their loops, and their followers in their footsteps.
pub(super) fn begin_on_loops(scene: &mut Scene) {
    let mut placed = Vec::new();
    for (id, running) in scene.rule::<Motions>().all.clone().iter() {
        let course = match &*running.course {
            Course::Wander(it) => {
                Course::Wander(Wander { phase: 0, lead_in: LeadIn::default(), ..it.clone() })
            }
            &Course::Follow { leader, trail, facing, .. }
                if scene.part(leader).is_ok_and(|it| it.wanders()) =>
            {
                Course::Follow { leader, trail, facing, leads_in: false }
            }
            _ => continue,
        };
        scene
            .rule_mut::<Motions>()
            .all
            .insert(id, Running { course: Page::new(course), ..running.clone() });
        placed.push(PartId(id));
    }
    placed.into_iter().for_each(|id| catch_up(scene, id));
}

/// Has a part's followers set off afresh from where they are, as that is about to take another course.
pub(super) fn restart_followers(scene: &mut Scene, id: PartId) {
    let restarted = scene.rule::<Motions>().all.iter().filter_map(|(own, running)| {
        let &Course::Follow { leader, trail, facing, .. } = &*running.course else { return None };
        let base = scene
            .part(PartId(own))
            .ok()
            .filter(|_| leader == id && running.next.is_none())?
            .local_pose();
        let course = Page::new(Course::Follow { leader, trail, facing, leads_in: true });
        Some((
            own,
            Running {
                course,
                base,
                began: scene.tick(),
                held: running.held.map(|_| 0),
                ..running.clone()
            },
        ))
    });
    Vec::from_iter(restarted)
        .into_iter()
        .for_each(|(own, running)| scene.rule_mut::<Motions>().all.insert(own, running));
}
