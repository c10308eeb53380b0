//! A bot's aim for an action that launches a gravity body.

use super::roam::somewhere_near;
use ninepin_fixed::{Player, Random, fx};
use ninepin_worlds::rules::orbits::Orbits;
use ninepin_worlds::{AimEnd, Controls, Scene};

/// It looks along this many aim lines, for this many steps each.
const TRIES: (u32, u32) = (8, 900);

/// If no line that it tries ends in a zone, it mostly waits for a better.
pub(super) fn aim(
    scene: &Scene,
    player: Player,
    controls: &mut Controls,
    random: &mut Random,
) -> Option<()> {
    let action =
        controls.action.filter(|_| scene.rule::<Orbits>().capture_zones().next().is_some())?;
    let start = *scene.aim_line_of(action, player, None, 0)?.points.first()?;
    for _ in 0..TRIES.0 {
        controls.aim = Some(somewhere_near(start, fx!(16), random));
        if let AimEnd::Captured(_) = scene.aim_line_of(action, player, controls.aim, TRIES.1)?.end {
            return Some(());
        }
    }
    controls.action = controls.action.filter(|_| random.chance(fx!(0.2)));
    Some(())
}
