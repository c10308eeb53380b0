//! A being that has a seat. The rule of seats leads it there, and holds it.

use super::settings::Settings;
use super::view::Mode;
use super::{Doing, State};
use crate::scene::{Controls, Error, PartId, Scene, share_of, smoothstep};
use ninepin_fixed::{Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A car's seat has a spot at each door, and the driver's has the first of them.
pub(crate) const DOORS: u32 = 2;

/// A being that has a seat, from when it sets out until it stands again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sitter {
    pub seat: PartId,
    pub spot: u32,
    pub stage: Stage,
    /// Those spent walking, or how far through sitting down it is.
    pub ticks: u32,
    pub is_of_car: bool,
}

/// The last two have the being's pose in the seat's frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Walking,
    Turning,
    Sitting(Pose),
    Rising(Pose),
}

/// A message to the rule of seats, which is to act on a being.
pub(crate) struct ToSeats {
    pub being: State,
    pub asked: Sitting,
    /// `None` if nothing was done.
    pub outcome: Option<Result<(), Error>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Sitting {
    /// Find it a seat, and set it on its way.
    Begin(Controls),
    GoOn(Controls),
    /// Free it of its seat at once.
    End,
}

/// A question: where is a sitter's pelvis once it has sat down?
pub(crate) struct SitPoint(pub Sitter, pub Option<Vec3>);

impl Sitter {
    pub fn mode(&self, rules: &Settings) -> Mode {
        match self.stage {
            Stage::Walking | Stage::Turning => Mode::GoingToSeat,
            Stage::Sitting(_) if self.ticks < rules.sit_for => Mode::SittingDown,
            Stage::Sitting(_) => Mode::Seated,
            Stage::Rising(_) => Mode::StandingUp,
        }
    }

    /// Where a pelvis is, that would be at `standing` if the being stood.
    pub fn pelvis(&self, scene: &Scene, standing: Vec3, rules: &Settings) -> Vec3 {
        let seated =
            (self.mode(rules) != Mode::GoingToSeat).then(|| scene.ask(SitPoint(*self, None)).1);
        let share = smoothstep(share_of(self.ticks, rules.sit_for));
        seated.flatten().map_or(standing, |seated| standing + (seated - standing) * share)
    }
}

impl State {
    pub fn is_in_car(&self) -> bool {
        matches!(self.doing, Doing::Sitting(it) if it.is_of_car && it.mode(&self.rules) != Mode::GoingToSeat)
    }

    pub fn is_at_the_wheel(&self) -> bool {
        matches!(self.doing, Doing::Sitting(it) if it.is_of_car && it.spot < DOORS && it.mode(&self.rules) == Mode::Seated)
    }
}

pub(super) fn hand_to_seats(
    scene: &mut Scene,
    being: &mut State,
    asked: Sitting,
) -> Option<Result<(), Error>> {
    let done = scene.send(ToSeats { being: being.clone(), asked, outcome: None });
    *being = done.being;
    done.outcome
}

/// Frees a being of its seat at once, if it has one.
pub(super) fn unseat(scene: &mut Scene, being: &mut State) {
    if matches!(being.doing, Doing::Sitting(_)) {
        hand_to_seats(scene, being, Sitting::End);
    }
}
