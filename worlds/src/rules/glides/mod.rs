//! Moving a part from one pose to another, with its body out of the physics world.

pub(crate) mod keys;

pub(crate) use keys::GlideSpec;

use crate::file::{FileError, Keys};
use crate::rule::{Change, Mover, Rule};
use crate::scene::{
    Anchor, Error, Event, Part, PartId, PartKey, Scene, Subject, Test, Tracking, smoothstep,
    with_floor,
};
use ninepin_dynamics::limits;
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Pose, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// How a part glides: eased by smoothstep, its place and its rotation together, over an arch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Glide {
    /// How long it takes.
    pub ticks: u32,
    /// How far over the straight line it is at the middle of the way.
    pub lift: Fx,
    /// Whether it is the default, whose ticks are those of 60 Hz.
    #[serde(skip)]
    is_default: bool,
}

impl Default for Glide {
    /// 1.4 s at any tick rate, rising 0.7 m.
    fn default() -> Glide {
        Glide { is_default: true, ..Glide::new(84, fx!(0.7)) }
    }
}

impl Glide {
    /// A glide from its time and its lift.
    pub const fn new(ticks: u32, lift: Fx) -> Glide {
        Glide { ticks, lift, is_default: false }
    }

    fn at_rate(self, rate: TickRate) -> Glide {
        let has_default_time = self.is_default && self.ticks == Glide::default().ticks;
        let ticks = if has_default_time {
            rate.ticks_in_sixtieths(self.ticks.into()) as u32
        } else {
            self.ticks
        };
        Glide::new(ticks, self.lift)
    }

    pub(crate) fn read(keys: &Keys<GlideSpec>) -> Result<Glide, FileError> {
        Ok(Glide::new(keys.time().get()?, keys.lift().get()?))
    }
}

/// The rule of glides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Glides {
    all: PagedMap<Underway, PartId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Underway {
    from: Pose,
    to: Pose,
    began: u64,
    glide: Glide,
    /// The floors that its two ends go with.
    #[serde(default)]
    floors: [Option<Anchor>; 2],
}

impl Underway {
    /// Its pose now, and whether it is over.
    fn pose(&self, scene: &Scene) -> (Pose, bool) {
        let (gone, whole) = (scene.tick().wrapping_sub(self.began), u64::from(self.glide.ticks));
        let [from, to] = [(self.from, &self.floors[0]), (self.to, &self.floors[1])]
            .map(|(end, floor)| with_floor(scene, floor.as_ref(), end));
        if gone >= whole {
            return (to, true);
        }
        let share = smoothstep(Fx::from_bits((gone << 32).div_euclid(whole) as i64));
        let at = from.at + (to.at - from.at) * share;
        let at = at + scene.up(at) * (self.glide.lift * (Fx::PI * share).sin());
        let at = at.map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
        (Pose::new(at, from.rotation.slerp(to.rotation, share)), false)
    }
}

impl Part<'_> {
    /// Whether a glide is moving it.
    pub fn is_gliding(&self) -> bool {
        self.scene.rule::<Glides>().all.get(self.id().0).is_some()
    }
}

impl Scene {
    /// Starts a part gliding to a pose. Until it arrives it passes through all and pushes nothing;
    /// then its body is made again there, still. A dynamic body that glides to a floor which moves goes with that floor.
    pub fn glide(&mut self, part: impl PartKey, to: Pose, glide: Glide) -> Result<(), Error> {
        self.require::<Glides>()?;
        let part = self.part(part)?;
        let (named, from) = (part.no_being()?.not_stowed()?.named(), part.pose());
        limits::check_place(to.at)?;
        let home_floor =
            part.home_floor().filter(|_| to == part.home()).map(|floor| Anchor::to(&floor));
        let floors = [part.anchor_at(from), home_floor.or_else(|| part.anchor_at(to))];
        self.notify(named.id(), Change::Reclaiming);
        self.lift(named.id());
        let underway = Underway {
            from,
            to,
            began: self.tick(),
            glide: glide.at_rate(self.tick_rate()),
            floors,
        };
        self.rule_mut::<Glides>().all.insert(named.id().0, underway);
        self.events.push(Event::GlideStarted { part: named });
        Ok(())
    }

    /// Ends a part's glide where it is. Its body is made again there, still on its floor.
    pub fn stop_glide(&mut self, part: impl PartKey) -> Result<(), Error> {
        let id = self.part(part)?.id();
        if forget(self, id) { self.set_down_still(id) } else { Ok(()) }
    }
}

pub(crate) fn advance_glides(scene: &mut Scene) {
    if scene.rule::<Glides>().all.is_empty() {
        return;
    }
    for (id, underway) in scene.rule::<Glides>().all.clone().iter() {
        let (id, (pose, is_over)) = (PartId(id), underway.pose(scene));
        scene.move_family(id, pose);
        if is_over && scene.stop_glide(id).is_ok() {
            let part = scene.part(id).map(|part| part.named());
            scene.events.extend(part.map(|part| Event::GlideEnded { part }));
        }
    }
}

/// Tells whether the part was gliding.
fn forget(scene: &mut Scene, part: PartId) -> bool {
    scene.rule::<Glides>().all.get(part.0).is_some()
        && scene.rule_mut::<Glides>().all.remove(part.0).is_some()
}
impl Rule for Glides {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = "glides";
    const TESTS: &'static [(&'static str, Subject)] = &[("gliding", Subject::Part)];

    fn move_parts(scene: &mut Scene) {
        advance_glides(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Releasing if forget(scene, part) => _ = scene.set_down(part),
            Change::Stowing | Change::Resetting | Change::Removing => _ = forget(scene, part),
            _ => {}
        }
    }

    fn mover(part: &Part) -> Option<Mover> {
        part.is_gliding().then_some(Mover::Steered { velocity: Vec3::ZERO, is_asleep: false })
    }

    fn holds(scene: &Scene, test: &Test, _: Option<Part>) -> bool {
        test.word == "gliding"
            && test.part.is_some_and(|id| scene.rule::<Glides>().all.get(id.0).is_some())
    }

    fn track(scene: &Scene, since: Option<(&Glides, u64)>, tracking: &mut Tracking) {
        let changed = since
            .into_iter()
            .flat_map(|(then, _)| scene.rule::<Glides>().all.keys_that_may_differ(&then.all));
        tracking.moved.extend(changed.map(PartId));
    }
}
