//! What is drawn on a chassis and is not the same on every tick: its lamps, and its steering wheel.

use super::CarLook;
use crate::rules::cars::view::Car;
use crate::scene::Look;
use ninepin_fixed::{Fx, Pose, Quat, Vec3};

/// What a [`Fitting`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FittingKind {
    /// The lenses that are lit while it brakes.
    BrakeLamp,
    /// Those that are lit while it drives backward.
    ReverseLamp,
    /// A headlight's beam, along its own +x. It has no shapes, and is lit while somebody drives.
    Beam,
    /// It turns about its own x.
    SteeringWheel,
}

/// One of a car's lamps, or its steering wheel, as it is now. It is only drawn, so game logic must not read it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fitting<'s> {
    /// What it is.
    pub kind: FittingKind,
    /// Where it is on the chassis.
    pub pose: Pose,
    /// Its shapes, in its own frame. A lamp's are in the colour that it shines with.
    pub look: &'s Look,
    /// Whether to draw it. The chassis's own look has the lens of a lamp that is off.
    pub is_on: bool,
}

impl<'s> Car<'s> {
    pub(crate) fn look(&self) -> Option<&'s CarLook> {
        self.part().scene.aside::<Vec<CarLook>>()?.get(self.place_of_vehicle())
    }

    /// Its lamps and its steering wheel, to draw along with the looks of its parts.
    pub fn fittings(&self) -> impl Iterator<Item = Fitting<'s>> + use<'s> {
        let (car, pedals) = (*self, self.pedals());
        self.look().into_iter().flat_map(|it| &it.fittings).map(move |&(kind, pose, ref look)| {
            let (is_on, turn) = match kind {
                FittingKind::BrakeLamp => (pedals.brake > Fx::ZERO, Fx::ZERO),
                FittingKind::ReverseLamp => (pedals.reverse, Fx::ZERO),
                FittingKind::Beam => (car.driver().is_some(), Fx::ZERO),
                FittingKind::SteeringWheel => (true, -car.steering_wheel()),
            };
            let rotation = pose.rotation * Quat::from_axis_angle(Vec3::X, turn);
            Fitting { kind, pose: Pose { rotation, ..pose }, look, is_on }
        })
    }
}
