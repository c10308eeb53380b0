//! Those who have sat down go wherever their seat does.

use super::rocking::seat_at_rest;
use super::spot_of;
use crate::rule::Change;
use crate::rules::beings::{Being, Doing, Mode, Sitter, Stage, State, with_being};
use crate::scene::{Error, Part, PartId, Scene};
use ninepin_fixed::fx;
use smallvec::SmallVec;

impl<'s> Part<'s> {
    /// The beings who sit in it or on it, or on a seat that it carries.
    pub fn riders(&self) -> impl Iterator<Item = Being<'s>> + use<'s> {
        let id = self.id();
        self.scene.beings().filter(move |being| being.ride().is_some_and(|seat| seat.goes_with(id)))
    }
}

impl<'s> Being<'s> {
    /// Its seat, from when it begins to sit down until it stands again.
    pub fn ride(&self) -> Option<Part<'s>> {
        self.seat().filter(|_| self.mode() != Mode::GoingToSeat)
    }
}

/// Puts a sitter where its seat has it now, with the seat's velocity.
pub(super) fn keep_on_seat(
    scene: &mut Scene,
    being: &mut State,
    sitter: &Sitter,
) -> Result<(), Error> {
    let seat = seat_at_rest(scene, sitter.seat).zip(spot_of(scene, sitter));
    let (Stage::Sitting(local) | Stage::Rising(local), Some((frame, spot))) = (sitter.stage, seat)
    else {
        return Ok(());
    };
    let pose = scene.upright(frame * sitter.feet(being, local, spot));
    let velocity = scene.part(sitter.seat)?.carrier().velocity_at(pose.at).clamp_length(fx!(200));
    Ok(being.character.teleport(&mut scene.physics, pose, velocity)?)
}

/// Has a part's riders jump with it, or be put where it has been.
pub(super) fn bring_riders(scene: &mut Scene, part: PartId, change: Change) {
    // A being may wear a seat, and two may sit on each other's.
    let riders = scene
        .part(part)
        .into_iter()
        .filter(|it| it.being().is_none())
        .flat_map(|part| part.riders());
    for rider in SmallVec::<[_; 8]>::from_iter(riders.map(|it| it.part().id())) {
        if change == Change::Jumping {
            scene.notify(rider, change);
            continue;
        }
        with_being(scene, rider, |scene, being| match being.doing {
            Doing::Sitting(sitter) => keep_on_seat(scene, being, &sitter),
            _ => Ok(()),
        })
        .ok();
    }
}
