//! A bot for any world. It drives if there is a car, throws at what stands, roams if there is anywhere to go, and brawls if beings collide.

mod brawl;
mod drive;
mod golf;
mod roam;

use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Player, Random, Vec3, fx};
use ninepin_worlds::rules::throwing::Throws;
use ninepin_worlds::{Action, Axis, Controls, Part, PartId, PropMode, Scene};

/// A bot chooses its target among this many parts, so that a large world does not slow it.
const CANDIDATES: usize = 256;

pub(crate) fn play_as_bot(
    scene: &Scene,
    player: Player,
    controls: &mut Controls,
    random: &mut Random,
) {
    let Ok(being) = scene.being(player) else { return };
    if drive::play(scene, being, controls, random) {
        return;
    }
    if being.collides() {
        return brawl::play(scene, being, controls, random);
    }
    if roam::has_places(scene) {
        roam::play(scene, being, controls, random);
    } else if random.chance(fx!(0.05)) {
        controls.turn = Axis::new(Fx::from(random.below(3) as i32 - 1));
    }
    let Some(action) = scene.actions().get(random.below(scene.actions().len() as u32) as usize)
    else {
        return;
    };
    if random.chance(fx!(0.03)) && scene.is_offered(action.id(), player) {
        aim(scene, action, controls, random);
        golf::aim(scene, player, controls, random);
    }
}

fn aim(scene: &Scene, action: &Action, controls: &mut Controls, random: &mut Random) {
    let Some(&(thrown, _)) = scene.effects::<Throws>(action.id()).first() else {
        controls.action = Some(action.id());
        return;
    };
    let targets =
        Vec::from_iter(scene.parts().take(CANDIDATES).filter(|part| is_target(part, thrown)));
    let is_free = scene.part(thrown).is_ok_and(|part| part.is_asleep());
    if let Some(target) =
        targets.get(random.below(targets.len() as u32) as usize).filter(|_| is_free)
    {
        let mut error = || random.between(fx!(-0.3), fx!(0.3));
        controls.aim = Some(target.pose().at + Vec3::new(error(), Fx::ZERO, error()));
        controls.action = Some(action.id());
    }
}

fn is_target(part: &Part, thrown: PartId) -> bool {
    part.id() != thrown
        && !part.is_limb()
        && !part.is_wheel()
        && part.prop_mode().is_none_or(|mode| mode == PropMode::AtHome)
        && part.body().is_some_and(|body| body.kind() == BodyKind::Dynamic)
}
