//! Kinematic bodies that rock by themselves, and cost a step nothing while nothing is near.
//!
//! Such a body is *dormant*. It is out of the list of awake bodies, and the index holds bounds for all of its swing.
//! Its pose is worked out when it is read, so queries meet it where it is. It is *roused* as soon as anything that
//! could touch it enters those bounds. It is then a plain kinematic body, and whoever set it swaying must move it.

use crate::body::{Motion, Rest, Traits};
use crate::clock::USUAL_RATE;
use crate::index::Proxy;
use crate::{Body, BodyId, BodyKind, World, limits};
use ninepin_collide::Aabb;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A dormant body's bounds have this much to spare, for what a blow sends its way within a step.
const SPARE: Fx = fx!(0.5);

/// A sum of sines about a pose at rest. Each is zero as a period begins, so a loop closes on itself and never jolts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Rock {
    /// In ticks.
    pub period: u32,
    /// In the body's own frame.
    pub pivot: Vec3,
    pub sways: Vec<Sway>,
}

/// One of those sines. Its tilt, as a rotation vector, and its travel are in the frame that the pose at rest is in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Sway {
    pub tilt: Vec3,
    pub travel: Vec3,
    pub cycles: u32,
    /// It goes out and back on one side only.
    pub is_gust: bool,
}

/// The angle that something has come to, which goes round so many times in a period.
pub fn phase(ticks: u64, times: u64, period: u64) -> Fx {
    let period = u128::from(period.max(1));
    Fx::from_bits((((u128::from(ticks) * u128::from(times) % period) << 32) / period) as i64)
        * Fx::PI
        * 2
}

impl Rock {
    /// The pose some ticks after it left `base`.
    pub fn pose(&self, base: Pose, ticks: u64) -> Pose {
        let [mut tilt, mut travel] = [Vec3::ZERO; 2];
        for sway in &self.sways {
            let (sin, cos) = phase(ticks, sway.cycles.into(), self.period.into()).sin_cos();
            let share = if sway.is_gust { (Fx::ONE - cos) / 2 } else { sin };
            (tilt, travel) = (tilt + sway.tilt * share, travel + sway.travel * share);
        }
        let rotation = if tilt == Vec3::ZERO {
            base.rotation
        } else {
            Quat::from_rotation_vector(tilt) * base.rotation
        };
        Pose::new(base.at + base.rotation * self.pivot - rotation * self.pivot + travel, rotation)
    }

    /// The furthest that it takes a point which is `reach` from the body's origin:
    /// (reach + |pivot|) · Σ|tilt| + Σ|travel|.
    fn swing(&self, reach: Fx) -> Fx {
        let sum = |of: fn(&Sway) -> Vec3| {
            self.sways.iter().fold(Fx::ZERO, |sum, it| sum + of(it).length())
        };
        (reach + self.pivot.length()) * sum(|it| it.tilt) + sum(|it| it.travel)
    }
}

/// A body's rocking.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rocking {
    /// How it rocks.
    pub rock: Rock,
    /// Where it is at rest, in `frame`.
    pub base: Pose,
    /// In the world.
    pub frame: Pose,
    /// How long it had been rocking when it became dormant.
    pub ticks: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Swaying {
    /// It counts the ticks in which any body is dormant.
    clock: u64,
    /// Each with what the clock read when it became so.
    dormant: PagedMap<(u64, Page<Rocking>), BodyId>,
    /// The tags of those that have been roused, since that was last asked.
    roused: Vec<u64>,
}

impl Swaying {
    #[inline]
    pub fn rocking_of(&self, id: BodyId) -> Option<&Rocking> {
        if self.dormant.is_empty() { None } else { self.dormant.get(id.0).map(|it| &*it.1) }
    }

    /// Where a dormant body is, so many ticks from now.
    pub fn pose(&self, id: BodyId, ahead: i64) -> Option<Pose> {
        let (since, it) = self.dormant.get(id.0)?;
        let ticks =
            it.ticks.wrapping_add(self.clock.wrapping_sub(*since)).saturating_add_signed(ahead);
        Some(it.frame * it.rock.pose(it.base, ticks))
    }

    /// Its pose, and the velocity and the spin that the last step would have brought it there with.
    #[cold]
    pub fn motion(&self, id: BodyId, traits: &Traits, rate: TickRate) -> Option<Motion> {
        let (before, pose) = (self.pose(id, -1)?, self.pose(id, 0)?);
        let turn = (pose.rotation * before.rotation.inverse()).to_rotation_vector();
        let travel = pose * traits.centre - before * traits.centre;
        Some(Motion {
            velocity: travel * rate.per_second(),
            spin: turn * rate.per_second(),
            ..Motion::at_rest(id, pose)
        })
    }

    pub fn is_sound(
        &self,
        rate: TickRate,
        record_of: impl Fn(BodyId) -> Option<(BodyKind, bool)>,
    ) -> bool {
        self.dormant.iter().all(|(id, (_, it))| {
            record_of(BodyId(id)) == Some((BodyKind::Kinematic, true))
                && it.is_gentle(Fx::ONE, rate)
        })
    }
}

impl Rocking {
    /// All that its body may touch.
    pub(crate) fn bounds(&self, traits: &Traits) -> Aabb {
        traits
            .shape
            .bounds(self.frame * self.base)
            .grown(self.rock.swing(traits.reach + traits.centre.length()) + SPARE)
    }

    /// Whether it keeps a body with this reach well inside the limits on place and on speed.
    fn is_gentle(&self, reach: Fx, rate: TickRate) -> bool {
        let Rocking { rock, base, frame, .. } = self;
        let is_small = |it: Vec3| it.largest_component() <= fx!(1000);
        let is_near = |it: Vec3| it.largest_component() <= limits::DISTANCE.max / 4;
        let cycles = rock.sways.iter().map(|it| it.cycles).max().unwrap_or(0);
        rock.sways.len() <= 16 && cycles <= 1000
            && rock.sways.iter().all(|it| is_small(it.tilt) && is_small(it.travel))
            && is_small(rock.pivot)
            && is_near(base.at)
            && is_near(frame.at)
            // A sine's greatest speed is 2π · swing · cycles / period, and this is under 190 m/s.
            && rock.swing(reach.max(Fx::ONE)) * cycles as i32 * 2 <= Fx::from(rock.period.min(1 << 24) as i32 * USUAL_RATE) / rate.per_second()
    }
}

impl World {
    /// Makes a kinematic body dormant, unless something that could touch it is near. Tells whether it did.
    #[doc(hidden)]
    pub fn set_swaying(&mut self, id: BodyId, rocking: Rocking) -> bool {
        let Some(own) = self.index.find(id).map(|proxy| &self.index[proxy]) else { return false };
        let traits = &own.traits;
        if traits.kind != BodyKind::Kinematic
            || traits.sensor
            || !own.ties.is_empty()
            || own.is_dormant
            || !rocking.is_gentle(traits.reach + traits.centre.length(), self.tick_rate())
        {
            return false;
        }
        let (bounds, mut is_alone) = (rocking.bounds(traits), true);
        self.index.each_within(&bounds, true, |other| {
            is_alone &= !self.index[other].can_meet(own) && !self.index[other].can_sense(own);
        });
        if !is_alone || self.soft_bounds().any(|it| it.overlaps(&bounds)) {
            return false;
        }
        let pose = rocking.frame * rocking.rock.pose(rocking.base, rocking.ticks);
        if let Ok(slot) = self.state.slot(id) {
            self.state.awake.write().remove(slot);
        }
        self.state.set_rest(id, Some(Rest { pose, group: None }));
        let swaying = &mut self.state.swaying;
        swaying.dormant.insert(id.0, (swaying.clock, Page::new(rocking)));
        self.index.update(&self.state, id);
        true
    }

    /// Whether a body is dormant.
    #[doc(hidden)]
    pub fn is_swaying(&self, id: BodyId) -> bool {
        self.state.swaying.rocking_of(id).is_some()
    }

    /// The tag of a body that has been roused, which is then told of no more.
    #[doc(hidden)]
    pub fn take_roused(&mut self) -> Option<u64> {
        self.state.swaying.roused.pop()
    }

    /// Makes a dormant body a plain one where it is, on its way to its next pose. Any other stays as it is.
    #[doc(hidden)]
    pub fn rouse(&mut self, id: BodyId) {
        let swaying = &self.state.swaying;
        let Some((pose, next)) =
            swaying.rocking_of(id).and_then(|_| swaying.pose(id, 0).zip(swaying.pose(id, 1)))
        else {
            return;
        };
        self.state.swaying.dormant.remove(id.0);
        self.state.swaying.roused.extend(self.state.bodies.get(id.0).map(|record| record.tag));
        self.state.set_rest(id, Some(Rest { pose, group: None }));
        self.index.update(&self.state, id);
        self.move_to(id, next).ok();
    }

    /// Rouses those that may swing into some bounds.
    pub(crate) fn rouse_within(&mut self, bounds: impl FnOnce(&World) -> Option<Aabb>) {
        let Some(bounds) = (!self.state.swaying.dormant.is_empty()).then(|| bounds(self)).flatten()
        else {
            return;
        };
        let mut found = Vec::new();
        self.index.each_within(&bounds, false, |it| {
            found.extend(self.index[it].is_dormant.then_some(self.index[it].id))
        });
        self.rouse_all(found);
    }

    /// Rouses those about a body that has been put somewhere, if it is one that they could touch.
    pub(crate) fn rouse_about(&mut self, id: BodyId) {
        self.rouse_within(|world| {
            let own = &world.index[world.index.find(id)?];
            (own.traits.is_dynamic() || own.traits.sensor).then_some(own.frame.bounds)
        });
    }

    /// Begins a tick, by rousing those that an awake body or a soft one has come near.
    pub(crate) fn rouse_what_is_neared(&mut self) {
        if !self.state.swaying.dormant.is_empty() {
            self.rouse_the_neared();
            self.state.swaying.clock = self.state.swaying.clock.wrapping_add(1);
        }
    }

    /// The same between the two steps of a tick. Those that it rouses are halfway to their next poses.
    pub(crate) fn rouse_in_mid_tick(&mut self) {
        if self.state.swaying.dormant.is_empty() {
            return;
        }
        let before = self.state.swaying.clone();
        self.state.swaying.clock = before.clock.wrapping_sub(1);
        self.rouse_the_neared();
        self.state.swaying.clock = before.clock;
        for id in
            before.dormant.keys_that_may_differ(&self.state.swaying.dormant).into_iter().map(BodyId)
        {
            if let (Ok(slot), Some(next)) = (self.state.slot(id), before.pose(id, 0)) {
                let pose = &mut self.state.awake.write()[slot].pose;
                *pose = Pose::new(
                    (pose.at + next.at) / 2,
                    pose.rotation.slerp(next.rotation, fx!(0.5)),
                );
                self.index.update(&self.state, id);
            }
        }
    }

    fn rouse_the_neared(&mut self) {
        self.index.find_pairs(&self.crew);
        let pairs = self.index.pairs.iter().filter(|_| self.index.has_pair_with_dormant);
        let near = pairs
            .map(|pair| pair.proxies.map(|it| &self.index[it]))
            .filter(|[a, b]| a.frame.bounds.overlaps(&b.frame.bounds));
        self.rouse_all(near.flatten().filter(|it| it.is_dormant).map(|it| it.id).collect());
        for bounds in Vec::from_iter(self.soft_bounds()) {
            self.rouse_within(|_| Some(bounds));
        }
    }

    fn rouse_all(&mut self, mut ids: Vec<BodyId>) {
        ids.sort_unstable();
        ids.into_iter().for_each(|id| self.rouse(id));
    }

    /// Where a query meets a body.
    #[inline]
    pub(crate) fn pose_of(&self, proxy: &Proxy) -> Pose {
        proxy
            .is_dormant
            .then(|| self.state.swaying.pose(proxy.id, 0))
            .flatten()
            .unwrap_or(proxy.frame.pose)
    }
}

impl Body<'_> {
    /// Whether it has a velocity or a spin.
    #[doc(hidden)]
    pub fn is_moving(&self) -> bool {
        self.motion.is_moving()
    }
}
