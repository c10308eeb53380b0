//! A `motion` table, and an action's `start`, `suspend` and `resume`.

use super::course::Course;
use super::cycles::{Spin, read_rock};
use super::keyframes::Keyframes;
use super::keys::{FlightSpec, MotionSpec, OfAction, OfFacing, VaneSpec, WanderSpec};
use super::paths::Flight;
use super::wander::Wander;
use super::{Motion, Motions};
use crate::file::{Document, Fields, FileError, Keys, Spec, Value, is_same_name};
use crate::scene::{BodySpec, Build, Error, Names, PartId, PartSpec, Scene};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const KINDS: &[&str] = &["keyframes", "rock", "spin", "vane", "fly", "wander"];

pub(super) fn read_offset(value: &Value, scale: Fx) -> Result<Vec3, FileError> {
    limits::LENGTH.check_length(value.place()?).map_err(|error| value.error(error))?;
    value.scaled_place(scale)
}

impl Motion {
    /// `scales` is that of the frame that the part stands in, and the part's own.
    pub(crate) fn read(
        fields: &Fields,
        scales: [Fx; 2],
        names: Names,
    ) -> Result<Motion, FileError> {
        let fields = &MotionSpec::read(fields.clone())?;
        let kind = fields.one_of(KINDS)?;
        let kind = kind.ok_or_else(|| {
            fields
                .error("it needs `keyframes`, `rock`, `spin`, `vane`, `fly` or `wander`")
                .mendable()
        })?;
        let of_others = MotionSpec::INFO.groups[0]
            .iter()
            .filter(|key| !key.only.is_empty() && key.only != [kind.key()]);
        if let Some(value) = of_others.filter_map(|key| fields.get(key.name)).next() {
            return Err(value.error(format!("it does not go with `{}`", kind.key())));
        }
        let (table, scale) = (|| fields.table(kind.key()), scales[0]);
        let course = match kind.key() {
            "keyframes" => Course::Keyframes(Keyframes::read(fields, scales[0])?),
            "rock" => Course::Rock(read_rock(fields, scales)?),
            "spin" => Course::Spin(Spin::read(&kind)?),
            "vane" if kind.flag() == Ok(true) => Course::Vane { facing: Fx::ZERO, tilt: None },
            "vane" => Course::Vane {
                facing: OfFacing::of(&*VaneSpec::read(table()?)?).facing().get()?,
                tilt: None,
            },
            "fly" => Course::Flight(Flight::read(&FlightSpec::read(table()?)?, scale)?),
            _ => {
                let wander = WanderSpec::read(table()?)?;
                match wander.leader().optional()? {
                    None => Course::Wander(Wander::read(&wander, scale)?),
                    Some(leader) => read_follower(&wander, names.read(&leader)?)?,
                }
            }
        };
        Ok(Motion {
            delay: fields.delay().get()?,
            is_in_step: fields.in_step().or(matches!(course, Course::Rock(_)))?,
            course: Page::new(course),
        })
    }

    /// The part that it names.
    pub(crate) fn parts(&mut self) -> Option<&mut PartId> {
        matches!(*self.course, Course::Follow { .. }).then_some(())?;
        if let Course::Follow { leader, .. } = self.course.write() { Some(leader) } else { None }
    }
}

fn read_follower(fields: &Keys<WanderSpec>, leader: PartId) -> Result<Course, FileError> {
    fields.check_only("followers")?;
    Ok(Course::Follow {
        leader,
        leads_in: true,
        trail: fields.trail().get()?,
        facing: OfFacing::of(fields).facing().get()?,
    })
}

impl Scene {
    /// One of the world's `[motion.NAME]` tables.
    pub fn motion(&self, name: &str) -> Result<Motion, Error> {
        let found = self.rule::<Motions>().named.iter().find(|it| is_same_name(&it.0, name));
        found.map(|it| it.1.clone()).ok_or_else(|| Error::no_such("motion", name))
    }

    /// A motion from its builder.
    pub fn make_motion(&self, motion: &MotionSpec) -> Result<Motion, Error> {
        self.parse_motion(&motion.to_string()).map_err(|error| Error::BadKeys(error.cause().into()))
    }

    /// A motion from the text of such a table. An [`Fx`] that is printed into it keeps its bits.
    pub fn parse_motion(&self, text: &str) -> Result<Motion, FileError> {
        Document::read(text.as_bytes(), |fields| {
            Motion::read(fields, [Fx::ONE; 2], Names::of(self))
        })
    }
}

/// The `[motion.NAME]` tables.
pub(crate) fn read_motions(
    scene: &Scene,
    all: &Fields,
) -> Result<Vec<(String, Motion)>, FileError> {
    let read = |(name, fields): (&str, Fields)| {
        Ok((name.to_owned(), Motion::read(&fields, [Fx::ONE; 2], Names::of(scene))?))
    };
    all.tables().map(|table| read(table?)).collect()
}

pub(crate) fn read_motion_name(scene: &Scene, name: &Value) -> Result<Motion, FileError> {
    name.choice(
        "motion",
        scene.rule::<Motions>().named.iter().map(|(name, motion)| (name.as_str(), motion)),
    )
    .cloned()
}

/// An effect of an action on a motion.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Cue {
    Start { part: PartId, motion: Motion, at_boundary: bool },
    Suspend(PartId),
    Resume(PartId),
}

pub(super) fn read_cues(action: &OfAction, scene: &Scene) -> Result<Vec<Cue>, FileError> {
    let (names, mut cues) = (Names::of(scene), Vec::new());
    for start in action.start().or(Vec::new())? {
        let (part, motion) =
            (names.read(&start.part().get()?)?, read_motion_name(scene, &start.motion().get()?)?);
        scene.part(part).and_then(|it| it.check_may_move()).map_err(|error| start.error(error))?;
        cues.push(Cue::Start { part, motion, at_boundary: start.at_boundary().get()? });
    }
    for name in action.suspend().or(Vec::new())? {
        cues.push(Cue::Suspend(names.read(&name)?));
    }
    for name in action.resume().or(Vec::new())? {
        cues.push(Cue::Resume(names.read(&name)?));
    }
    Ok(cues)
}

/// Makes a part's body kinematic, for a `key` that moves it along a path.
pub(crate) fn move_along_path(
    key: &Value,
    part: &Fields,
    build: &mut Build,
) -> Result<(), FileError> {
    build.move_alone(key)?;
    build.kind = Some(BodyKind::Kinematic);
    match BodySpec::of(&PartSpec::of(part).body().table()?).kind().or(BodyKind::Kinematic)? {
        BodyKind::Kinematic => Ok(()),
        _ => Err(key.error("it makes the part kinematic, so its `body` cannot be of another kind")),
    }
}
