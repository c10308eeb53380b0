//! Ropes, cloths and soft solids: particles under one solver, which is XPBD with small steps (Macklin and others, 2019).
//!
//! They are stepped after the rigid bodies, one at a time. A rigid body that one meets follows the path that it has
//! just taken, and gives way from that as its mass allows.

mod air;
mod contacts;
mod def;
mod fabric;
mod facets;
mod kernel;
mod partners;
mod plan;
mod query;
mod shapes;
mod step;
mod tethers;

pub(crate) use air::Soaked;
pub use def::SoftDef;
pub use query::SoftHit;
pub(crate) use step::Workshop;

use crate::{BodyId, Error, World, limits};
use fabric::{Fabric, Hold, Kind, Role};
use ninepin_collide::Aabb;
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Vec3, WideVec3, fx};
use partners::Load;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A kinematic body that is moved further than this, in metres, has been teleported, and pushes nothing on its way.
const LONGEST_SHIFT: Fx = fx!(1);
/// An impulse is spread over enough particles that none gains more than this many m/s.
const MOST_KICK: Fx = fx!(10);

/// A soft body's serial number. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SoftId(u32);

impl ninepin_fixed::state::Key for SoftId {
    const NAME: &'static str = "SoftId";
}

impl fmt::Display for SoftId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "soft body {}", self.0)
    }
}

/// One point of a soft body. Each has an equal share of its mass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Particle {
    pub at: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Softs {
    all: PagedMap<Record, SoftId>,
    next_id: u32,
    wind: Vec3,
    /// Where each kinematic body was before calls moved it a short way since the last step, as a character's is moved.
    #[serde(default)]
    shifted: Page<BTreeMap<BodyId, Pose>>,
    /// Each sensor with each soft body that is in it.
    #[serde(default)]
    sensed: Page<BTreeSet<(BodyId, SoftId)>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    fabric: Page<Fabric>,
    particles: Page<Vec<Particle>>,
    still_ticks: u8,
    /// In id order.
    loads: Vec<Load>,
    rest: Option<Rest>,
}

/// How a sleeper was left.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Rest {
    bounds: Aabb,
    /// The bodies that it touches or is held by.
    supports: Vec<(BodyId, Pose)>,
    /// The level of the water, kept within its bounds, once that has been asked.
    #[serde(default)]
    level: Option<Fx>,
}

impl Softs {
    /// Has the next step take a body to have come from a pose, if that is no further than a step could take it.
    pub fn note_shift(&mut self, id: BodyId, from: Pose, to: Pose) {
        if !self.all.is_empty() {
            let from = self.shifted.write().remove(&id).unwrap_or(from);
            let is_a_step = (to.at - from.at).largest_component() < LONGEST_SHIFT;
            self.shifted.write().insert(id, if is_a_step { from } else { to });
        }
    }

    /// Wakes the sleepers whose middles are at such a place.
    pub fn wake_where(&mut self, is_there: &dyn Fn(Vec3) -> bool) {
        self.wake_those(&|record| {
            record.rest.as_ref().is_some_and(|it| is_there(it.bounds.centre()))
        });
    }

    /// Wakes the sleepers that reach into some bounds.
    pub fn wake_within(&mut self, bounds: &ninepin_collide::Aabb) {
        self.wake_those(&|record| {
            record
                .rest
                .as_ref()
                .is_some_and(|it| it.bounds.grown(record.fabric.radius).overlaps(bounds))
        });
    }

    /// Lifts the particles within some bounds out of the ground. `lift_at` tells how far one must go, from its place and its radius.
    /// A soft body that nothing holds goes as a whole, so that it is not crushed or stretched.
    pub fn lift(&mut self, bounds: &Aabb, up: Vec3, lift_at: &dyn Fn(Vec3, Fx) -> Option<Fx>) {
        for (id, record) in self.all.clone().iter() {
            let near = bounds.grown(record.fabric.radius);
            if record.rest.is_some() || !record.bounds().overlaps(&near) {
                continue;
            }
            let lift_of = |it: &Particle| lift_at(it.at, record.fabric.radius);
            let Some(most) = record.particles.iter().filter_map(lift_of).max() else { continue };
            let whole = record.fabric.holds.is_empty().then_some(most);
            for it in self.all.get_mut(id).into_iter().flat_map(|it| it.particles.write()) {
                it.at += up * whole.or_else(|| lift_of(it)).unwrap_or_default();
            }
        }
    }

    fn wake_those(&mut self, is_wanted: &dyn Fn(&Record) -> bool) {
        for id in Vec::from_iter(self.all.iter().filter(|it| is_wanted(it.1)).map(|it| it.0)) {
            self.all.get_mut(id).into_iter().for_each(Record::wake);
        }
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |it: &Particle| {
            limits::check_place(it.at).is_ok()
                && it.velocity.largest_component() <= step::MOST_SPEED
        };
        let is_whole = |(id, it): (u32, &Record)| {
            id < self.next_id
                && it.fabric.check(it.particles.len()).is_ok()
                && it.particles.iter().all(is_sound)
                && it.loads.iter().all(Load::is_sound)
        };
        limits::SPEED.check_length(self.wind).is_ok()
            && self.shifted.values().all(|it| limits::check_place(it.at).is_ok())
            && self.all.iter().all(is_whole)
    }
}

impl Record {
    fn wake(&mut self) {
        (self.rest, self.still_ticks) = (None, 0);
    }

    fn bounds(&self) -> Aabb {
        Aabb::of_points(self.particles.iter().map(|it| it.at)).unwrap_or_default()
    }
}

/// A rope, a cloth or a soft solid as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Soft<'w> {
    id: SoftId,
    record: &'w Record,
}

impl<'w> Soft<'w> {
    /// Its id.
    pub fn id(&self) -> SoftId {
        self.id
    }

    /// Its particles, in the order of its [`SoftDef`]'s.
    pub fn particles(&self) -> &'w [Particle] {
        &self.record.particles
    }

    /// The pairs of particles that a rope's segments, a cloth's threads or a solid's edges join. Torn ones are left out.
    pub fn links(&self) -> impl Iterator<Item = [u16; 2]> + use<'w> {
        self.record.fabric.links.iter().filter(|it| it.role == Role::Stretch).map(|it| it.ends)
    }

    /// The triangles of its surface. A solid's go anticlockwise from outside, and a rope has none.
    pub fn faces(&self) -> &'w [[u16; 3]] {
        &self.record.fabric.faces
    }

    /// That of each particle.
    pub fn radius(&self) -> Fx {
        self.record.fabric.radius
    }

    /// In kg.
    pub fn mass(&self) -> Fx {
        self.record.fabric.mass
    }

    /// Where its centre of mass is.
    pub fn centre(&self) -> Vec3 {
        let first = self.particles()[0].at;
        first + self.mean(|it| it.at - first)
    }

    /// The velocity of that.
    pub fn velocity(&self) -> Vec3 {
        self.mean(|it| it.velocity)
    }

    /// That of a solid's tetrahedra as they are now, in m³.
    pub fn volume(&self) -> Fx {
        let cells = self.record.fabric.cells.iter();
        cells.fold(Fx::ZERO, |sum, cell| {
            sum + fabric::six_volumes(cell.corners.map(|k| self.particles()[usize::from(k)].at))
        }) / 6
    }

    /// Whether it is still and not stepped.
    pub fn is_asleep(&self) -> bool {
        self.record.rest.is_some()
    }

    fn mean(&self, of: impl Fn(&Particle) -> Vec3) -> Vec3 {
        self.particles().iter().fold(Vec3::ZERO, |sum, it| sum + of(it))
            / self.particles().len() as i32
    }
}

impl World {
    /// Adds a rope, a cloth or a soft solid, awake.
    pub fn add_soft(&mut self, def: SoftDef) -> Result<SoftId, Error> {
        let SoftDef { mut fabric, points, pose, velocity, holds } = def;
        limits::SPEED.check_length(velocity)?;
        fabric.check(points.len())?;
        let particle = |at: &Vec3| Ok(Particle { at: limits::check_place(pose * *at)?, velocity });
        let particles = points.iter().map(particle).collect::<Result<Vec<_>, Error>>()?;
        for (index, body) in holds {
            fabric.hold(self.hold_at(&particles, index.try_into().unwrap_or(usize::MAX), body)?);
        }
        let softs = &mut self.state.softs;
        let id = SoftId(softs.next_id);
        softs.next_id = id.0.checked_add(1).ok_or(Error::OutOfIds)?;
        let (fabric, particles) = (Page::new(fabric), Page::new(particles));
        softs.all.insert(
            id.0,
            Record { fabric, particles, still_ticks: 0, loads: Vec::new(), rest: None },
        );
        Ok(id)
    }

    /// Removes one, and wakes the bodies that it held or touched.
    pub fn remove_soft(&mut self, id: SoftId) -> Result<(), Error> {
        self.wake_soft(id)?;
        self.state.softs.all.remove(id.0);
        Ok(())
    }

    /// Reads one.
    pub fn soft(&self, id: SoftId) -> Result<Soft<'_>, Error> {
        self.state
            .softs
            .all
            .get(id.0)
            .map(|record| Soft { id, record })
            .ok_or(Error::NoSuchSoft(id))
    }

    /// All of them, in id order.
    pub fn softs(&self) -> impl Iterator<Item = Soft<'_>> {
        self.state.softs.all.iter().map(|(id, record)| Soft { id: SoftId(id), record })
    }

    /// Holds a particle where it is: to a body, which then feels its pull, or with `None` to the world.
    pub fn hold_particle(
        &mut self,
        id: SoftId,
        index: usize,
        body: Option<BodyId>,
    ) -> Result<(), Error> {
        let hold = self.hold_at(self.soft(id)?.particles(), index, body)?;
        self.wake_soft(id)?.fabric.write().hold(hold);
        Ok(())
    }

    /// Lets a particle go, if it is held.
    pub fn release_particle(&mut self, id: SoftId, index: usize) -> Result<(), Error> {
        let particle = self.hold_at(self.soft(id)?.particles(), index, None)?.particle;
        self.wake_soft(id)?.fabric.write().holds.retain(|it| it.particle != particle);
        Ok(())
    }

    /// Moves a particle at once, and gives it a velocity. A pin goes with it.
    pub fn set_particle(
        &mut self,
        id: SoftId,
        index: usize,
        at: Vec3,
        velocity: Vec3,
    ) -> Result<(), Error> {
        self.hold_at(self.soft(id)?.particles(), index, None)?;
        let particle = Particle {
            at: limits::check_place(at)?,
            velocity: limits::SPEED.check_length(velocity)?,
        };
        self.wake_soft(id)?.particles.write()[index] = particle;
        Ok(())
    }

    /// Gives one an impulse in N·s at a place, and wakes it. The particles nearest to that share it: enough of them that none gains
    /// over 10 m/s, or else all.
    pub fn apply_soft_impulse(
        &mut self,
        id: SoftId,
        impulse: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        let (soft, at, impulse) = (self.soft(id)?, limits::check_place(at)?, impulse.into());
        let gain = |c: ninepin_fixed::Wide| {
            let size = c.max(-c).div_up_to(soft.mass(), step::MOST_SPEED);
            if c < Default::default() { -size } else { size }
        };
        let (gain, count) = (Vec3::from(impulse.to_array().map(gain)), soft.particles().len());
        let sharers = ((gain.length() * count as i32 / MOST_KICK).floor() as usize + 1).min(count);
        let mut order = Vec::from_iter(0..count);
        sort_by_rank(&mut order, |&k| [(soft.particles()[k].at - at).length().to_bits() as u64, 0]);
        let particles = self.wake_soft(id)?.particles.write();
        for &k in &order[..sharers] {
            let velocity = particles[k].velocity + gain * count as i32 / sharers as i32;
            particles[k].velocity = velocity.map(|c| c.clamp(-step::MOST_SPEED, step::MOST_SPEED));
        }
        Ok(())
    }

    /// The velocity of the air, which cloth feels. A change wakes every cloth.
    pub fn set_wind(&mut self, wind: Vec3) -> Result<(), Error> {
        if std::mem::replace(&mut self.state.softs.wind, limits::SPEED.check_length(wind)?) != wind
        {
            self.state.softs.wake_those(&|it| it.rest.is_some() && it.fabric.kind == Kind::Cloth);
        }
        Ok(())
    }

    fn hold_at(
        &self,
        particles: &[Particle],
        index: usize,
        body: Option<BodyId>,
    ) -> Result<Hold, Error> {
        let at =
            particles.get(index).ok_or(Error::NoSuchParticle { index, count: particles.len() })?.at;
        let local = |body| {
            let at = self.body(body)?.pose().to_local(at);
            Ok::<_, Error>((body, limits::LENGTH.check_length(at)?))
        };
        Ok(Hold { particle: index as u16, on: body.map(local).transpose()? })
    }

    /// With the bodies that it bears.
    fn wake_soft(&mut self, id: SoftId) -> Result<&mut Record, Error> {
        let record = self.soft(id)?.record;
        let supports = record.rest.iter().flat_map(|it| &it.supports).map(|it| it.0);
        for body in Vec::from_iter(supports.chain(record.loads.iter().map(|it| it.body))) {
            self.wake(body).ok();
        }
        let record = self.state.softs.all.get_mut(id.0).ok_or(Error::NoSuchSoft(id))?;
        record.wake();
        Ok(record)
    }
}
