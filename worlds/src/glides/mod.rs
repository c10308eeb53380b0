//! Moving a part from one pose to another, with its body out of the physics world.

use crate::file::{FileError, Value};
use crate::{Error, Event, Part, PartId, PartKey, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};

/// How a part glides: eased by smoothstep, its place and its rotation together, over an arch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Glide {
    /// How long it takes.
    pub ticks: u32,
    /// How far over the straight line it is at the middle of the way.
    pub lift: Fx,
}

impl Default for Glide {
    /// 1.4 s, rising 0.7 m.
    fn default() -> Glide {
        Glide::new(84, fx!(0.7))
    }
}

impl Glide {
    /// A glide from its time and its lift.
    pub const fn new(ticks: u32, lift: Fx) -> Glide {
        Glide { ticks, lift }
    }

    pub(crate) fn read(value: &Value) -> Result<Glide, FileError> {
        let (fields, default) = (value.table()?.only(&["over", "lift"])?, Glide::default());
        Ok(Glide::new(
            fields.or("over", default.ticks, Value::ticks)?,
            fields.or("lift", default.lift, Value::distance)?,
        ))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Glides(PagedMap<Underway, PartId>);

impl Glides {
    pub fn changed_since(&self, earlier: &Glides) -> impl Iterator<Item = PartId> {
        self.0.keys_that_may_differ(&earlier.0).into_iter().map(PartId)
    }

    pub fn forget(&mut self, part: PartId) -> bool {
        self.0.remove(part.0).is_some()
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Underway {
    from: Pose,
    to: Pose,
    began: u64,
    glide: Glide,
}

impl Underway {
    /// `None` once it is over.
    fn pose_at(&self, tick: u64) -> Option<Pose> {
        let (gone, whole) = (tick.wrapping_sub(self.began), u64::from(self.glide.ticks));
        let time = Fx::from_bits(
            (Some(gone).filter(|&gone| gone < whole)? << 32).div_euclid(whole) as i64,
        );
        let share = crate::beings::smoothstep(time);
        let arch = Vec3::Y * (self.glide.lift * (Fx::PI * share).sin());
        let at = self.from.at + (self.to.at - self.from.at) * share + arch;
        let at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
        Some(Pose::new(at, self.from.rotation.slerp(self.to.rotation, share)))
    }
}

impl Part<'_> {
    /// Whether a glide is moving it.
    pub fn is_gliding(&self) -> bool {
        self.scene.state.glides.0.get(self.id().0).is_some()
    }
}

impl Scene {
    /// Starts a part gliding to a pose. Until it arrives it passes through all and pushes nothing;
    /// then its body is made again there, asleep.
    pub fn glide(&mut self, part: impl PartKey, to: Pose, glide: Glide) -> Result<(), Error> {
        let part = self.part(part)?;
        let (named, from) = (part.no_being()?.not_stowed()?.named(), part.pose());
        limits::check_place(to.at)?;
        self.lift(named.id());
        self.state.glides.0.insert(named.id().0, Underway { from, to, began: self.tick(), glide });
        self.events.push(Event::GlideStarted { part: named });
        Ok(())
    }

    /// Ends a part's glide where it is. Its body is made again there, with no speed, asleep.
    pub fn stop_glide(&mut self, part: impl PartKey) -> Result<(), Error> {
        let id = self.part(part)?.id();
        if self.state.glides.forget(id) { self.set_down(id) } else { Ok(()) }
    }

    pub(crate) fn advance_glides(&mut self) {
        if self.state.glides.0.is_empty() {
            return;
        }
        for (id, underway) in self.state.glides.0.clone().iter() {
            let (id, pose) = (PartId(id), underway.pose_at(self.tick()));
            self.move_family(id, pose.unwrap_or(underway.to));
            if pose.is_none() && self.stop_glide(id).is_ok() {
                let part = self.part(id).map(|part| part.named());
                self.events.extend(part.map(|part| Event::GlideEnded { part }));
            }
        }
    }
}
