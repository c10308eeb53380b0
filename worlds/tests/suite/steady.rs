//! A match's step in which nothing wakes, sleeps, comes or goes allocates nothing.

use crate::common::*;

#[test]
fn props_that_roll_and_a_player_who_turns() {
    let mut game = load(&format!(
        "props.all = {{}}
        part.ball = {{ at = [5, 0.5, 0], prop = 'all', solid = {{ shape = 'sphere', radius = 0.5 }}, body = {{ velocity = [3, 0, 0] }} }}
        {FLOOR}"
    ));
    let script = Script::load("input = [{ tick = 0, turn = 1, walk = 1 }]", &game).unwrap();
    let inputs = Vec::from_iter(script.ticks(300));
    inputs[..240].iter().for_each(|inputs| game.step(inputs));
    let counted =
        allocation_counter::measure(|| inputs[240..].iter().for_each(|inputs| game.step(inputs)));
    assert_eq!((counted.count_total, part(&game, "ball").prop_mode()), (0, Some(PropMode::Live)));
}
