//! Buoyancy, in water that is a function of place.

mod watch;
mod waves;

pub(crate) use watch::{LEVEL_STEP, Watch};
pub use waves::Wave;

use crate::body::{Motion, Traits};
use crate::soft::Soaked;
use crate::{BodyId, World, limits};
use ninepin_collide::{Aabb, FAR};
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};

/// The most lift for each metre of depth, in m/s². More would bounce a light body out within a tick. So nothing
/// floats with a draught of under 6.5 mm.
pub(crate) const MOST_STIFFNESS: Fx = fx!(1500);
/// A floater sleeps only when it is slower than this, in m/s, so that it does so at its true level.
const CALM: Fx = fx!(0.002);
/// A body that water bears more than this share of may be afloat.
const AFLOAT: Fx = fx!(0.25);
/// The surface over a solid is sampled this many metres apart, and from 2 to 24 times along each side.
const SAMPLING: Fx = fx!(1.5);

/// The water over or under one place. Start from [`Water::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Water {
    /// The height of its surface.
    pub level: Fx,
    /// In kg/m³, up to 100,000.
    pub density: Fx,
    /// Its velocity.
    pub flow: Vec3,
    /// The rate at which a slow body that is as dense as it comes to move with it, up to 1,000. With 0 there is
    /// no drag at any speed.
    pub drag: Fx,
}

impl Water {
    /// Still, fresh water, with a drag of 1.5 a second.
    pub const fn new(level: Fx) -> Water {
        Water { level, density: fx!(1000), flow: Vec3::ZERO, drag: fx!(1.5) }
    }

    fn within_limits(self) -> Water {
        Water {
            level: self.level.clamp(-FAR, FAR),
            density: self.density.clamp(Fx::ZERO, fx!(100000)),
            flow: self.flow.map(|c| c.clamp(-limits::SPEED.max, limits::SPEED.max)),
            drag: self.drag.clamp(Fx::ZERO, fx!(1000)),
        }
    }

    /// The share of its speed through the water that something loses in a tick. It displaces `buoyancy` times its own
    /// mass. Past 3 of its own sizes a second, the drag grows as the square.
    pub(crate) fn slowing(&self, buoyancy: Fx, speed: Fx, size: Fx, tick_rate: TickRate) -> Fx {
        let rate = self.drag * (Fx::ONE + (speed / (size * 3)).min(fx!(100))) * buoyancy
            / tick_rate.per_second();
        rate / (Fx::ONE + rate)
    }
}

pub(crate) type Waters<'w> = &'w dyn Fn(Vec3) -> Option<Water>;

/// What water does in one tick. Each body has its acceleration, and whether it is kept awake.
#[doc(hidden)]
#[derive(Debug)]
pub struct Buoyancy {
    bodies: Vec<(BodyId, [Vec3; 2], bool)>,
    softs: Vec<Soaked>,
    round: watch::Round,
}

/// What a body displaces.
#[derive(Default)]
struct Displaced {
    /// The mass of that over its own.
    buoyancy: Fx,
    /// The sum of each piece's share of that, times its centre from the body's, and times its flow.
    moment: Vec3,
    flow: Vec3,
    depth: Fx,
    breaks_surface: bool,
}

impl World {
    /// Has water bear up and drag all that is awake in it, through the next tick, and wakes the sleepers whose water has changed.
    /// Call it last before each step.
    /// `water` gives the water over or under a place, and may depend only on saved state.
    ///
    /// ```
    /// # use ninepin_dynamics::*;
    /// # use ninepin_fixed::{fx, vec3};
    /// let mut world = World::new();
    /// let raft = BodyDef::dynamic(ninepin_collide::Shape::cuboid(vec3!(2, 0.4, 2))?);
    /// let raft = world.add(raft.density(fx!(250)))?;
    /// while !world.body(raft)?.is_asleep() {
    ///     world.float(|_| Some(Water::new(fx!(0))));
    ///     world.step();
    /// }
    /// assert!((world.body(raft)?.pose().at.y - fx!(0.1)).abs() < fx!(0.001));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn float(&mut self, water: impl Fn(Vec3) -> Option<Water>) {
        self.bear_up(self.buoyancy(&water));
    }

    /// The first half of that, for water that must read what holds this world.
    #[doc(hidden)]
    pub fn buoyancy(&self, water: Waters) -> Buoyancy {
        let waters = &|place| water(place).map(Water::within_limits);
        let round = self.watch_sleepers(waters);
        let bodies = self
            .awake_bodies()
            .chain(round.woken.iter().filter_map(|&id| self.state.body(id)))
            .filter(|it| it.traits.is_dynamic() && !it.is_sensor())
            .filter_map(|body| {
                let (motion, traits, centre) = (&body.motion, body.traits, body.centre());
                let water = waters(centre).filter(|it| centre.y - it.level < traits.reach * 2)?;
                let displaced = Some(displace(motion, traits, water, waters, self.tick_rate()))
                    .filter(|it| it.buoyancy > Fx::ZERO)?;
                let push = displaced.push(
                    motion,
                    traits,
                    water,
                    self.state.gravity_at(centre) * traits.gravity_factor,
                    self.tick_rate(),
                );
                let speed =
                    motion.velocity.length_bound() + motion.spin.length_bound() * traits.reach;
                let is_afloat = displaced.breaks_surface && displaced.buoyancy > AFLOAT;
                Some((motion.id, push, is_afloat && (speed > CALM || water.flow != Vec3::ZERO)))
            });
        Buoyancy { bodies: bodies.collect(), softs: self.soaked_softs(waters), round }
    }

    #[doc(hidden)]
    pub fn bear_up(&mut self, buoyancy: Buoyancy) {
        self.end_round(buoyancy.round);
        for (id, push, is_restless) in buoyancy.bodies {
            self.accelerate(id, push);
            if is_restless {
                self.wake(id).ok();
            }
        }
        buoyancy.softs.into_iter().for_each(|soaked| self.state.softs.take_back(soaked));
    }
}

/// It is taken where the body will be 1/120 s after the middle of this tick. Taken where it is, the lift would lag, and feed its bobbing. The lead
/// damps that a little, and by as much at any tick rate.
fn displace(
    motion: &Motion,
    traits: &Traits,
    water: Water,
    waters: Waters,
    rate: TickRate,
) -> Displaced {
    // 1 / (1 / (2 × rate) + 1 / 120), which is 40, 60 or 80.
    let ahead = 120 * rate.per_second() / (rate.per_second() + 60);
    let rotation = Quat::from_rotation_vector(motion.spin / ahead) * motion.pose.rotation;
    let centre = motion.pose * traits.centre + (motion.velocity - water.flow) / ahead;
    let (pose, mut all) = (Pose::new(-(rotation * traits.centre), rotation), Displaced::default());
    traits.shape.pieces_in(&traits.shape.local_bounds(), &mut |piece| {
        let piece = piece.placed(pose);
        let (up, height, flow) = surface_over(piece.bounds(), centre, water, waters);
        let Some(under) = piece.immersed(up, height) else { return };
        let room = (fx!(1000) - all.buoyancy).max(Fx::ZERO);
        let share = (under.volume * water.density).div_up_to(traits.kilograms, room);
        all.buoyancy += share;
        all.moment += under.centre * share;
        all.flow += flow * share;
        all.depth = all.depth.max(under.depth.min(fx!(1000)));
        all.breaks_surface |= !under.is_whole;
    });
    all
}

/// The plane that fits the surface across some bounds by least squares, and the mean flow there. Both are from `centre`.
fn surface_over(bounds: Aabb, centre: Vec3, water: Water, waters: Waters) -> (Vec3, Fx, Vec3) {
    let (middle, size) = (bounds.centre(), bounds.size().greatest(Vec3::splat(fx!(0.001))));
    let [across, along] = [size.x, size.z].map(|side| ((side / SAMPLING).floor() + 1).clamp(2, 24));
    // The sums of the heights times each place in half steps from the middle, and of the heights alone.
    let (mut sums, mut flow) = (Vec3::ZERO, Vec3::ZERO);
    for (x, z) in
        (0..across * along).map(|k| (k % across * 2 + 1 - across, k / across * 2 + 1 - along))
    {
        let offset = Vec3::new(size.x * x / (2 * across), Fx::ZERO, size.z * z / (2 * along));
        let it = waters(centre + middle + offset).unwrap_or(water);
        let height = (it.level - centre.y).clamp(fx!(-1000), fx!(1000));
        (sums, flow) = (sums + Vec3::new(height * x, height, height * z), flow + it.flow);
    }
    let mean = sums / (across * along);
    let fall = |mean: Fx, side: Fx, count: i32| {
        (-mean * (6 * count) / (side * (count * count - 1))).clamp(-Fx::ONE, Fx::ONE)
    };
    let up = Vec3::new(fall(mean.x, size.x, across), Fx::ONE, fall(mean.z, size.z, along))
        .normalized()
        .unwrap_or(Vec3::Y);
    (up, up.dot(Vec3 { y: mean.y, ..middle }), flow / (across * along))
}

impl Displaced {
    /// The acceleration and the angular acceleration that it gives.
    fn push(
        &self,
        motion: &Motion,
        traits: &Traits,
        water: Water,
        gravity: Vec3,
        rate: TickRate,
    ) -> [Vec3; 2] {
        let most = Wide::from(self.depth * MOST_STIFFNESS)
            .div_up_to(gravity.length().max(Fx::ULP), self.buoyancy);
        let lift = (-gravity * most).clamp_length(fx!(10000));
        let torque = (self.moment / self.buoyancy).cross(lift);
        let inverse = traits.inverse_inertia_at(motion.pose.rotation);
        let twist =
            Vec3::from(inverse.rows.map(|row| row.wide_dot(torque).div_up_to(Fx::ONE, fx!(60000))));

        let through = motion.velocity - self.flow / self.buoyancy;
        let slowing =
            |speed| water.slowing(self.buoyancy, speed, traits.reach, rate) * rate.per_second();
        [
            lift - through * slowing(through.length()),
            twist - motion.spin * slowing(motion.spin.length() * traits.reach),
        ]
    }
}
