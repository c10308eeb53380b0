//! A `motion` table, and an action's `start`, `suspend`, `resume` and `wind`.

use super::cycles::{Rock, Spin};
use super::keyframes::Keyframes;
use super::paths::{Flight, Wander, read_facing};
use super::{Course, Motion};
use crate::file::{Document, Fields, FileError, Unit, Value, is_same_name};
use crate::parts::Names;
use crate::{Error, PartId, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

const KINDS: &[&str] = &["keyframes", "rock", "spin", "vane", "fly", "wander"];
pub(crate) const ACTION_KEYS: &[&str] = &["start", "suspend", "resume", "wind"];

pub(super) fn offset(value: &Value, scale: Fx) -> Result<Vec3, FileError> {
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
        fields.check_keys(&[KINDS, &["repeat", "period", "pivot", "delay", "in_step"]])?;
        let kind = fields.one_of(KINDS)?;
        let kind = kind.ok_or_else(|| {
            fields
                .error("it needs `keyframes`, `rock`, `spin`, `vane`, `fly` or `wander`")
                .mendable()
        })?;
        let own: &[_] = match kind.key() {
            "keyframes" => &["repeat"],
            "rock" => &["period", "pivot"],
            _ => &[],
        };
        if let Some(value) = ["repeat", "period", "pivot"]
            .iter()
            .filter(|key| !own.contains(key))
            .find_map(|key| fields.get(key))
        {
            return Err(value.error(format!("it does not go with `{}`", kind.key())));
        }
        let (table, scale) = (|| fields.table(kind.key()), scales[0]);
        let course = match kind.key() {
            "keyframes" => Course::Keyframes(Keyframes::read(fields, scales[0])?),
            "rock" => Course::Rock(Rock::read(fields, scales)?),
            "spin" => Course::Spin(Spin::read(&kind)?),
            "vane" if kind.flag() == Ok(true) => Course::Vane { facing: Fx::ZERO },
            "vane" => Course::Vane { facing: read_facing(&table()?.only(&["facing"])?)? },
            "fly" => Course::Flight(Flight::read(&table()?, scale)?),
            _ => match table()?.get("leader") {
                None => Course::Wander(Wander::read(&table()?, scale)?),
                Some(leader) => read_follower(&table()?, names.read(&leader)?)?,
            },
        };
        Ok(Motion {
            delay: fields.or("delay", 0, Value::ticks)?,
            is_in_step: fields.or("in_step", matches!(course, Course::Rock(_)), Value::flag)?,
            course: Page::new(course),
        })
    }

    /// The part that it names.
    pub(crate) fn parts(&mut self) -> Option<&mut PartId> {
        matches!(*self.course, Course::Follow { .. }).then_some(())?;
        if let Course::Follow { leader, .. } = self.course.write() { Some(leader) } else { None }
    }
}

fn read_follower(fields: &Fields, leader: PartId) -> Result<Course, FileError> {
    fields.check_keys(&[&["leader", "trail", "facing"]])?;
    let trail = fields.or("trail", Fx::ONE, |it| it.between(Unit::Plain, Fx::ZERO, fx!(256)))?;
    Ok(Course::Follow { leader, trail, facing: read_facing(fields)? })
}

impl Scene {
    /// The `[motion.NAME]` tables.
    pub(crate) fn read_motions(&self, all: &Fields) -> Result<Vec<(String, Motion)>, FileError> {
        let read = |(name, fields): (&str, Fields)| {
            Ok((name.to_owned(), Motion::read(&fields, [Fx::ONE; 2], Names::of(self))?))
        };
        all.tables().map(|table| read(table?)).collect()
    }

    pub(crate) fn read_motion_name(&self, name: &Value) -> Result<Motion, FileError> {
        name.choice(
            "motion",
            self.state.setting.motions.iter().map(|(name, motion)| (name.as_str(), motion)),
        )
        .cloned()
    }

    /// One of the world's `[motion.NAME]` tables.
    pub fn motion(&self, name: &str) -> Result<Motion, Error> {
        let found = self.state.setting.motions.iter().find(|it| is_same_name(&it.0, name));
        found.map(|it| it.1.clone()).ok_or_else(|| Error::no_such("motion", name))
    }

    /// A motion from the text of such a table. An [`Fx`] that is printed into it keeps its bits.
    pub fn parse_motion(&self, text: &str) -> Result<Motion, FileError> {
        Document::read(text.as_bytes(), |fields| {
            Motion::read(fields, [Fx::ONE; 2], Names::of(self))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cue {
    Start { part: PartId, motion: Motion, at_boundary: bool },
    Suspend(PartId),
    Resume(PartId),
    Wind(Vec3),
}

impl Cue {
    pub fn read(value: &Value, scene: &Scene) -> Result<Cue, FileError> {
        let part = |name: &Value| Names::of(scene).read(name);
        Ok(match value.key() {
            "suspend" => Cue::Suspend(part(value)?),
            "resume" => Cue::Resume(part(value)?),
            "wind" => Cue::Wind(crate::wind::read_velocity(
                &value.table()?.only(&["velocity"])?.require("velocity")?,
            )?),
            _ => {
                let fields = value.table()?.only(&["part", "motion", "at_boundary"])?;
                let (part, motion) = (
                    part(&fields.require("part")?)?,
                    scene.read_motion_name(&fields.require("motion")?)?,
                );
                scene
                    .part(part)
                    .and_then(|it| it.check_may_move())
                    .map_err(|error| fields.error(error))?;
                Cue::Start {
                    part,
                    motion,
                    at_boundary: fields.or("at_boundary", false, Value::flag)?,
                }
            }
        })
    }

    pub fn give(&self, scene: &mut Scene) -> Result<(), Error> {
        match *self {
            Cue::Start { part, ref motion, at_boundary: true } => scene.queue_motion(part, motion),
            Cue::Start { part, ref motion, .. } => scene.start_motion(part, motion),
            Cue::Suspend(part) => scene.suspend_motion(part),
            Cue::Resume(part) => scene.resume_motion(part),
            Cue::Wind(velocity) => scene.set_wind(velocity),
        }
    }
}
