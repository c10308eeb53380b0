//! What rules cost: spaces that move, solids that sway, and none at all.

use crate::rollback::{race, time};
use crate::systems::{TURNS, boxes, steps};
use ninepin_worlds::Match;

/// A kind of space, with what passes it.
#[derive(Clone, Copy)]
pub enum Space {
    Area,
    Gate,
    Zone,
}

/// Spaces on a grid that each rock past a thing of their own, so there are ten times as many of those too.
fn spaces(space: Space, count: usize) -> String {
    let (keys, thing) = match space {
        Space::Area => ("area = { shape = 'sphere', radius = 1, tag = 'coin' }", "tags = ['coin']"),
        Space::Gate => (
            "gate = { edges = { x = [-1, 1], y = [-1, 1] }, props = true, when = 'visitor', shift = [0, 9, 0] }",
            "solid = { shape = 'sphere', radius = 0.2 }, body.can_sleep = false",
        ),
        Space::Zone => ("capture_zone = { radius = 1, releases = false }", "gravity_body = {}"),
    };
    let parts = (0..count).map(|k| {
        let (x, z, delay) = (k % 32 * 10, k / 32 * 10, k % 4);
        format!(
            "part.space{k} = {{ at = [{x}, 0, {z}], {keys}, motion = {{ period = 4, delay = {delay}, rock.move = [0, 0, 3] }} }}
            part.thing{k} = {{ at = [{x}, 0, {z}.5], {thing} }}\n"
        )
    });
    String::from_iter(parts) + "gravity = [0, 0, 0]"
}

/// The step of 1,000 of them, and of 100.
pub fn tenfold(space: Space) -> [f64; 2] {
    race(steps(&spaces(space, 1000), 240), steps(&spaces(space, 100), 240), TURNS)
}

/// 200 boxes as a match that uses no rule, and the same as a bare physics world.
pub fn no_rule() -> [f64; 2] {
    let world = boxes(200).replace("action.nudge", "# action.nudge");
    let game: Match = Match::load(&world).expect("this program wrote it");
    assert_eq!(game.scene().rules_in_use().count(), 0);
    let mut physics = game.scene().physics().clone();
    (0..60).for_each(|_| physics.step());
    race(steps(&world, 60), || time(|| physics.step()), TURNS * 4)
}

/// 200 boxes with 10,000 swaying parts that nothing is near, and without them.
pub fn swaying(is_solid: bool) -> [f64; 2] {
    let solid = if is_solid { ", solid = { shape = 'box', size = [0.5, 6, 0.5] }" } else { "" };
    let trees = (0..10_000).map(|k| {
        format!(
            "part.tree{k} = {{ copy = 'tree', at = [{}, 0, -{}] }}\n",
            k % 100 * 5,
            20 + k / 100 * 5
        )
    });
    let world = format!(
        "{}design.tree = {{ motion = {{ period = 6, rock.angle = 0.05 }}{solid} }}\n",
        boxes(200)
    );
    race(steps(&(world + &String::from_iter(trees)), 60), steps(&boxes(200), 60), TURNS)
}
