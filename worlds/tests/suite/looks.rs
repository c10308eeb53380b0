//! What a renderer is told of how parts look.

use ninepin_fixed::{Pose, Simulation, vec3};
use ninepin_worlds::{Colour, Match, Part};

const CUBE: &str = "{ shape = 'box', size = [1, 1, 1] }";

fn colour(part: Part) -> Option<String> {
    Some(part.look()?.colour()?.to_string())
}

fn pieces(part: Part) -> usize {
    part.look().map_or(0, |look| look.pieces().count())
}

#[test]
fn a_look_is_scaled_and_placed_as_a_solid_is_and_changes_no_hash() {
    let plain = format!("[part.a]\nscale = 2\nsolid = {CUBE}\n");
    let drawn = format!(
        "{plain}colour = '#F80'\nlook = [{{ shape = 'sphere', radius = 1, at = [0, 3, 0], colour = '#01020380' }}, {CUBE}]"
    );
    let (plain, drawn): (Match, Match) = (Match::load(plain).unwrap(), Match::load(drawn).unwrap());
    assert_eq!(plain.hash(), drawn.hash());
    assert!(plain.scene().part("a").unwrap().look().is_none());

    let part = drawn.scene().part("a").unwrap();
    let all = part
        .look()
        .unwrap()
        .pieces()
        .map(|(pose, shape, colour)| (pose.at, shape.local_bounds().size(), colour));
    let expected = [
        (vec3!(0, 6, 0), vec3!(4, 4, 4), Some(Colour([1, 2, 3, 128]))),
        (vec3!(0, 0, 0), vec3!(2, 2, 2), None),
    ];
    assert_eq!(Vec::from_iter(all), expected);
    assert_eq!(colour(part).unwrap(), "#ff8800");
}

#[test]
fn a_spawned_family_has_its_designs_looks_for_one_who_has_only_a_snapshot() {
    let world = format!(
        "[design.lamp]\nsolid = {CUBE}\ncolour = '#111'\npart.bulb = {{ look = {CUBE}, colour = '#222' }}"
    );
    let (mut host, mut joiner): (Match, Match) =
        (Match::load(&world).unwrap(), Match::load(&world).unwrap());
    host.scene_mut().spawn_as("lamp", "mine", Pose::IDENTITY).unwrap();
    joiner.restore(&host.save());
    let [lamp, bulb] = ["mine", "mine.bulb"].map(|name| joiner.scene().part(name).unwrap());
    assert_eq!(
        [lamp, bulb].map(|it| (it.design(), colour(it).unwrap(), pieces(it))),
        [(Some("lamp"), "#111111".into(), 0), (Some("lamp"), "#222222".into(), 1)]
    );
}

#[test]
fn each_solid_of_a_shared_body_is_drawn_once_in_its_own_colour_or_the_bodys() {
    let game: Match = Match::load(format!(
        "[part.cart]\nbody.mass = 1\ncolour = '#111'\nsolid = {CUBE}
         part.plain = {{ at = [2, 0, 0], solid = {CUBE} }}
         part.red = {{ at = [4, 0, 0], solid = {CUBE}, colour = '#f00' }}
         [part.frame]\nbody.mass = 1\npart.only = {{ solid = {CUBE} }}"
    ))
    .unwrap();
    let told = |name| {
        game.scene().part(name).map(|it| (pieces(it), colour(it).unwrap_or_default())).unwrap()
    };
    let expected = [(1, "#111111"), (1, "#111111"), (1, "#ff0000"), (0, "#00000000"), (1, "")];
    assert_eq!(
        ["cart", "cart.plain", "cart.red", "frame", "frame.only"].map(told),
        expected.map(|(count, colour)| (count, colour.into()))
    );
}

#[test]
fn what_is_no_colour_is_refused_with_an_example() {
    for colour in ["'red'", "'#12345'", "'#ééé'", "''", "0x1000000", "0.5", "[1, 0, 0]"] {
        let error = Match::<ninepin_worlds::Stock>::load(format!("part.a.colour = {colour}"))
            .err()
            .unwrap();
        assert!(error.cause().contains("#e8684a"), "{error}");
    }
}
