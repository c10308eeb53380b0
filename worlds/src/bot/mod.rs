//! A bot for any world. It throws at what stands, roams if there is anywhere to go, and brawls if beings collide.

mod brawl;
mod roam;

use crate::beings::{level, turn_toward};
use crate::{Action, Axis, Being, Controls, Part, PartId, PropMode, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Player, Random, Vec3, fx};

/// A bot chooses its target among this many parts, so that a large world does not slow it.
const CANDIDATES: usize = 256;

pub(crate) fn play(scene: &Scene, player: Player, controls: &mut Controls, random: &mut Random) {
    let Ok(being) = scene.being(player) else { return };
    if being.state.rules.collide {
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
    }
}

fn aim(scene: &Scene, action: &Action, controls: &mut Controls, random: &mut Random) {
    let Some((thrown, _)) = action.throw else {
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

/// Turns toward a place, and walks once it roughly faces it. Gives the distance across the ground.
fn steer(being: &Being, goal: Vec3, controls: &mut Controls) -> Fx {
    let offset = level(goal - being.feet());
    let turn = turn_toward(being.part().pose().rotation, offset);
    controls.turn = Axis::new(turn * 8);
    controls.walk = Axis::new(i32::from(turn.abs() < fx!(0.5).min(offset.length() / 4)).into());
    offset.length()
}

fn is_target(part: &Part, thrown: PartId) -> bool {
    part.id() != thrown
        && !part.is_limb()
        && part.prop_mode().is_none_or(|mode| mode == PropMode::AtHome)
        && part.body().is_some_and(|body| body.kind() == BodyKind::Dynamic)
}
