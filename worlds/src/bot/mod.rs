//! A bot for any world. It drives if there is a car, throws at what stands, roams if there is anywhere to go, and brawls if beings collide.

mod brawl;
mod drive;
mod golf;
mod roam;

use crate::{Action, Axis, Controls, Game, Match, Part, PartId, PlayerInput, PropMode, Scene};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Player, Random, Simulation, TickInputs, Vec3, fx};

/// A bot chooses its target among this many parts, so that a large world does not slow it.
const CANDIDATES: usize = 256;

impl<G: Game> Match<G> {
    /// The inputs of each step, without end, as this many of the game's bots play. `seed` is theirs and the match's.
    pub fn played_by_bots(
        mut self,
        bots: u8,
        seed: u64,
    ) -> impl Iterator<Item = TickInputs<PlayerInput<G::Input>>> {
        let (mut random, mut inputs) =
            (Random::new(!seed), TickInputs::<PlayerInput<G::Input>>::default());
        std::iter::repeat_with(move || {
            inputs = inputs.next();
            if self.tick() == 0 {
                inputs.set_seed(seed);
            }
            for player in (0..bots.into()).filter_map(Player::new) {
                let mut input = inputs.get(player).cloned().unwrap_or_default();
                self.game().bot(self.scene(), player, &mut input, &mut random);
                inputs.set(player, input);
            }
            self.step(&inputs);
            inputs.clone()
        })
    }
}

pub(crate) fn play(scene: &Scene, player: Player, controls: &mut Controls, random: &mut Random) {
    let Ok(being) = scene.being(player) else { return };
    if drive::play(scene, being, controls, random) {
        return;
    }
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
        golf::aim(scene, player, controls, random);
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

fn is_target(part: &Part, thrown: PartId) -> bool {
    part.id() != thrown
        && !part.is_limb()
        && part.as_wheel().is_none()
        && part.prop_mode().is_none_or(|mode| mode == PropMode::AtHome)
        && part.body().is_some_and(|body| body.kind() == BodyKind::Dynamic)
}
