//! Being lost, and being set down whole.

use super::carrying::let_go;
use super::limp::drop_ragdoll;
use super::settings::Settings;
use super::sitting::unseat;
use super::{Doing, State, go_with_floor, standing_pose};
use crate::rule::Change;
use crate::scene::{Error, Event, Recovery, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Pose, Vec3};

/// Whether a place is far under the sea, or else under everything. A floor that has moved there is still a floor.
pub(crate) fn is_lost(scene: &Scene, place: Vec3, rules: &Settings) -> bool {
    let depth = match scene.sea().filter(|_| scene.up(place) == Vec3::Y) {
        Some(sea) => sea.level - place.y,
        None => scene.depth_under_all(place),
    };
    let is_borne = || {
        scene
            .floor_under(place + scene.up(place), rules.lost_depth)
            .is_some_and(|it| it.kind() == BodyKind::Kinematic)
    };
    depth > rules.lost_depth && !scene.is_sheltered(place) && !is_borne()
}

/// Where a being is set down whole: where the world says, or else where it began. If the raft that took that place along
/// is lost, it is where the place first was.
pub(super) fn refuge(scene: &Scene, being: &State) -> Result<Pose, Error> {
    let part = scene.part(being.part)?;
    let now = Some(scene.recover_at().unwrap_or(part.home()))
        .filter(|it| !is_lost(scene, it.at, &being.rules));
    Ok(standing_pose(
        scene,
        now.or(scene.recover_at_as_loaded()).unwrap_or(part.record.home),
        &being.rules,
    ))
}

pub(super) fn set_down_whole(
    scene: &mut Scene,
    being: &mut State,
    cause: Recovery,
) -> Result<(), Error> {
    drop_ragdoll(scene, being)?;
    let_go(scene, being);
    unseat(scene, being);
    being.halt();
    (being.doing, being.health, being.crouch) = (Doing::Free, Fx::ONE, None);
    let pose = refuge(scene, being)?;
    scene.notify(being.part, Change::Jumping);
    being.character.teleport(&mut scene.physics, pose, Vec3::ZERO)?;
    being.character.settle(&mut scene.physics)?;
    go_with_floor(scene, being)?;
    scene.tell(being.part, |part| Event::Recovered { part, cause });
    Ok(())
}
