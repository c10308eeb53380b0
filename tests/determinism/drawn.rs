//! A renderer that looks only at the parts that are said to have changed draws what one that looks at all of them does.

use crate::{Case, corpus, generate};
use ninepin::{Match, Part, PartId, Random, Script, Simulation, TickInputs, fx, track::Figure};
use std::collections::BTreeMap;

/// All of a part that a renderer reads.
fn drawn(part: Part) -> impl PartialEq + std::fmt::Debug + use<> {
    let look = part.look().map(|look| (look.colour(), look.digest()));
    let body = (part.solid().map(Figure::digest), part.material(), part.body().map(|it| it.kind()));
    let parent = part.parent().map(|it| it.id());
    (part.name().to_owned(), part.pose(), part.is_shown(), part.is_limb(), parent, look, body)
}

/// Makes each change, and now and then goes back to an earlier state.
fn follow<T>(mut game: Match, changes: impl Iterator<Item = T>, change: fn(&mut Match, T)) {
    let whole = |game: &Match| {
        BTreeMap::from_iter(game.scene().parts().map(|part| (u32::from(part.id()), drawn(part))))
    };
    let (mut mirror, mut seen, mut earlier) = (whole(&game), game.save(), game.save());
    let mut catch_up = |game: &Match| {
        for (id, _) in game.poses_changed_since(&seen).unwrap() {
            mirror.remove(&id);
            mirror.extend(game.scene().part(PartId::from(id)).map(|part| (id, drawn(part))));
        }
        seen = game.save();
        let whole = whole(game);
        assert!(whole.keys().eq(mirror.keys()), "on tick {}", game.tick());
        for (is, told) in whole.values().zip(mirror.values()) {
            assert_eq!(is, told, "on tick {}", game.tick());
        }
    };
    let mut random = Random::new(1);
    for next in changes {
        change(&mut game, next);
        catch_up(&game);
        if random.chance(fx!(0.05)) {
            let latest = game.save();
            for state in [&earlier, &latest] {
                game.restore(state);
                catch_up(&game);
            }
            earlier = latest;
        }
    }
}

fn step(game: &mut Match, inputs: TickInputs<ninepin::PlayerInput>) {
    game.step(&inputs);
}

#[test]
fn in_the_corpus() {
    for Case { game, script, ticks, .. } in corpus() {
        follow(game, script.ticks(ticks), step);
    }
}

#[test]
fn in_generated_worlds() {
    crate::for_generated_worlds(|seed| {
        let (world, inputs) = generate::world(seed);
        let game = Match::load(&world).unwrap();
        let script = Script::load(&inputs, &game).unwrap();
        follow(game, script.ticks(generate::TICKS), step);
    });
}

#[test]
fn as_chests_within_chests_are_opened_and_shut() {
    let mut world = String::from(
        "design.chest.domain = { kind = 'container', size = [1, 1, 1], open = false }
        part.outer = { copy = 'chest', domain.lid = 'lid' }
        part.lid.parent = 'outer'\n",
    );
    // These keep each of the three far from the others in the state's pages.
    for (k, part) in ["inner = { copy = 'chest', inside = 'outer' }", "coin.inside = 'inner'"]
        .into_iter()
        .enumerate()
    {
        world.extend((0..100).map(|n| format!("part.stone{k}_{n}.at = [{n}, 0, 9]\n")));
        world += &format!("part.{part}\n");
    }
    let changes = [("outer", true), ("inner", true), ("outer", false), ("outer", true)];
    follow(Match::load(world).unwrap(), changes.into_iter(), |game, (chest, is_open)| {
        game.scene_mut().set_open(chest, is_open).unwrap();
    });
}
