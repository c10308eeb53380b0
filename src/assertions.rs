//! The desync checker as one call in a game's test.

use crate::{AnyMatch, Game, GameType, Script, check};

/// Checks a game as `ninepin check --bots` does, for a test: its own bots play a world for some ticks.
///
/// # Panics
/// With the report, if any two runs differ, or if the world is refused.
#[track_caller]
pub fn assert_deterministic_with_bots<G: Game>(world: impl AsRef<[u8]>, bots: u8, ticks: u64) {
    check_with_bots(GameType::of::<G>(), world.as_ref(), bots, ticks);
}

#[inline(never)]
#[track_caller]
fn check_with_bots(game_type: GameType, world: &[u8], bots: u8, ticks: u64) {
    let _entered = game_type.enter();
    match AnyMatch::load(world) {
        Ok(game) => check::assert_deterministic::<AnyMatch>(
            world,
            game.played_by_bots(bots, 0).take(ticks as usize),
        ),
        Err(error) => panic!("{error}"),
    }
}

/// Checks a game as `ninepin check` does, for a test. `world` and `inputs` are the text of a world file
/// and of an inputs file.
///
/// ```
/// use ninepin::{Game, Stock};
///
/// let inputs = "input = [{ tick = 5, action = 'throw', aim = [0, 1, 0] }]";
/// ninepin::assert_deterministic::<Stock>(Stock::WORLDS[1].text, inputs, 60);
/// ```
///
/// # Panics
/// With the report, if any two runs differ, or if a file is refused.
#[track_caller]
pub fn assert_deterministic<G: Game>(
    world: impl AsRef<[u8]>,
    inputs: impl AsRef<[u8]>,
    ticks: u64,
) {
    check_with_inputs(GameType::of::<G>(), world.as_ref(), inputs.as_ref(), ticks);
}

#[inline(never)]
#[track_caller]
fn check_with_inputs(game_type: GameType, world: &[u8], inputs: &[u8], ticks: u64) {
    let _entered = game_type.enter();
    match AnyMatch::load(world).and_then(|game| Script::load(inputs, &game)) {
        Ok(script) => check::assert_deterministic::<AnyMatch>(world, script.ticks(ticks)),
        Err(error) => panic!("{error}"),
    }
}
