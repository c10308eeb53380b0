//! Keyframes, and where they have a part at any time.

use super::keys::{KeyframeSpec, MotionSpec};
use crate::file::{FileError, Keys, Unit, Value, kinds};
use crate::scene::{share_of, smoothstep};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_KEYFRAMES: usize = 65_536;
/// A loop that ends within this of where it began, in metres and radians, closes exactly.
const CLOSED: Fx = fx!(0.000001);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Keyframes {
    frames: Vec<Keyframe>,
    repeat: Repeat,
    /// How far each round of a loop leaves it from the last: a move, and a turn as a rotation vector.
    gain: [Vec3; 2],
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Keyframe {
    /// The sum of all before it.
    from: Pose,
    /// The beat at which it ends, and how many it takes.
    until: u64,
    ticks: u32,
    travel: Vec3,
    /// As a rotation vector, which may be of many turns.
    turn: Vec3,
    eases: bool,
}

/// How keyframes repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Repeat {
    Once,
    Loop,
    PingPong,
}

/// One offset after another. Moves are in the parent's frame and turns are in the part's own, so each adds up alone.
pub(super) fn then(first: Pose, second: Pose) -> Pose {
    Pose::new(first.at + second.at, first.rotation * second.rotation)
}

fn offset(travel: Vec3, turn: Vec3, times: Fx) -> Pose {
    Pose::new(travel * times, Quat::from_axis_angle(turn, turn.length() * times))
}

impl Keyframes {
    /// `scale` is that of the frame that the part stands in.
    pub fn read(motion: &Keys<MotionSpec>, scale: Fx) -> Result<Keyframes, FileError> {
        let (repeat, list) = (motion.repeat().get()?, motion.keyframes().require()?);
        match list.list()?.len() {
            0 => return Err(list.error("it needs at least one keyframe")),
            count if count > MAX_KEYFRAMES => {
                return Err(list.error("this is past the limit on keyframes, 65,536"));
            }
            _ => {}
        }

        let (mut frames, mut from, mut until) = (Vec::new(), Pose::IDENTITY, 0);
        for frame in list.list()? {
            let fields = KeyframeSpec::read(frame.table()?)?;
            let sixtieths = Some(fields.time().require()?.sixtieths()?).filter(|&it| it > 0);
            let sixtieths =
                sixtieths.ok_or_else(|| fields.time().error("a keyframe takes at least 1/60 s"))?;
            let travel = fields.travel().get()? * scale;
            let turn = fields.turn().value().map_or(Ok(Vec3::ZERO), |it| read_turn(&it))?;
            let eases = fields.ease().get()?;
            let rate = fx!(60) / sixtieths as i32 * if eases { fx!(1.5) } else { Fx::ONE };
            let checked = limits::SPEED
                .check_length(travel * rate)
                .and(limits::check_place(from.at + travel));
            checked.map_err(|error| fields.error(error))?;
            if (turn * rate).length() > fx!(120) {
                return Err(fields.error("this is past the limit on a keyframe's spin, 120 rad/s"));
            }
            let ticks = fields.time().require()?.beats()?;
            until += u64::from(ticks);
            frames.push(Keyframe { from, until, ticks, travel, turn, eases });
            from = then(from, offset(travel, turn, Fx::ONE));
        }
        let gain = [from.at, from.rotation.to_rotation_vector()];
        let gain = gain.map(|it| if it.largest_component() <= CLOSED { Vec3::ZERO } else { it });
        Ok(Keyframes { frames, repeat, gain })
    }

    fn length(&self) -> u64 {
        self.frames.last().map_or(1, |last| last.until.clamp(1, u64::MAX / 2))
    }

    /// The beats in a round, and whether it is the only one.
    pub fn round(&self) -> (u64, bool) {
        (
            self.length() * if self.repeat == Repeat::PingPong { 2 } else { 1 },
            self.repeat == Repeat::Once,
        )
    }

    /// How far the part has moved and turned, some beats after it began.
    pub fn at(&self, ticks: u64) -> Pose {
        let length = self.length();
        let (rounds, ticks) = match self.repeat {
            Repeat::Once => (0, ticks.min(length)),
            Repeat::Loop => (ticks / length, ticks % length),
            Repeat::PingPong => (0, length - (ticks % (2 * length)).abs_diff(length)),
        };
        let Some(frame) = self.frames.get(self.frames.partition_point(|it| it.until < ticks))
        else {
            return Pose::IDENTITY;
        };
        let left = frame.until.saturating_sub(ticks).min(frame.ticks.into()) as u32;
        let share = share_of(frame.ticks - left, frame.ticks);
        let share = if frame.eases { smoothstep(share) } else { share };
        let gained = offset(self.gain[0], self.gain[1], (rounds.min(1 << 29) as i32).into());
        then(gained, then(frame.from, offset(frame.travel, frame.turn, share)))
    }
}

/// `{ angle, about }`, or a bare angle about +y.
fn read_turn(value: &Value) -> Result<Vec3, FileError> {
    let angle = |it: &Value| it.within(Unit::Angle, &limits::TWIST);
    if !value.is_table() {
        return Ok(Vec3::Y * angle(value)?);
    }
    let fields = kinds::TurnSpec::read(value.table()?)?;
    Ok(fields.about().get()? * angle(&fields.angle().require()?)?)
}
