//! Queries in world files.

use crate::common::*;

/// Along +x from the origin: a sensor from 1.5 to 2.5, a ball from 4 to 6, and a box from 9 to 11.
const ROW: &str = r#"
gravity = [0, 0, 0]
layers.props.meets = ["props"]
part.zone = { at = [2, 0, 0], solid = { shape = "box", size = [1, 1, 1], sensor = true } }
part.ball = { at = [5, 0, 0], solid = { shape = "sphere", radius = 1 }, body = { layer = "props" } }
part.crate = { at = [10, 0, 0], solid = { shape = "box", size = [2, 2, 2] } }
part.turret = { at = [20, 0, 0], rotation = "-90 deg", solid = { shape = "sphere", radius = 1 } }
"#;
const PROBE: &str = r#"solid = { shape = "sphere", radius = 0.5 }"#;

/// The parts found, each with its distance in millimetres if it has one.
fn found(query: &str) -> String {
    let game = load(&format!("{ROW}query.q = {{ {query} }}"));
    let (scene, answer) = (game.scene(), game.scene().answer("q").unwrap());
    let each = answer.bodies.iter().enumerate().map(|(k, &body)| {
        let distance = answer.hits.get(k).map(|hit| format!(" {:.3}", hit.distance.to_f64()));
        format!("{}{}", scene.part_of(body).unwrap().name(), distance.unwrap_or_default())
    });
    match Vec::from_iter(each).join(", ") {
        list if list.is_empty() => answer.found.to_string(),
        list => list,
    }
}

#[test]
fn every_kind_of_query_finds_what_the_geometry_says() {
    let ray = "kind = 'cast', travel = [15, 0, 0]";
    let cases = [
        (ray.to_owned(), "ball 4.000"),
        (format!("{ray}, find = 'all'"), "ball 4.000, crate 9.000"),
        (format!("{ray}, find = 'any'"), "true"),
        (format!("{ray}, find = 'any', at = [0, 1.2, 0]"), "false"),
        (format!("{ray}, sensors = true"), "zone 1.500"),
        (format!("{ray}, layers = 'solids'"), "crate 9.000"),
        (format!("{ray}, layers = ['props', 'solids'], except = 'ball'"), "crate 9.000"),
        (format!("{ray}, {PROBE}"), "ball 3.500"),
        (format!("{ray}, {PROBE}, find = 'all'"), "ball 3.500, crate 8.500"),
        (format!("{ray}, {PROBE}, find = 'any', at = [0, 1.2, 0]"), "true"),
        ("kind = 'cast', on = 'turret', travel = [0, 0, 50]".into(), "crate 9.000"),
        ("kind = 'overlap', at = [5.9, 0, 0]".into(), "ball"),
        ("kind = 'overlap', at = [6.1, 0, 0]".into(), "false"),
        (format!("kind = 'overlap', at = [6.1, 0, 0], {PROBE}"), "ball"),
        (format!("kind = 'contacts', at = [6.1, 0, 0], {PROBE}"), "ball -0.400"),
        (
            format!("kind = 'contacts', at = [8, 0, 0], within = 2, {PROBE}"),
            "crate 0.500, ball 1.500",
        ),
        ("kind = 'closest_point', at = [10, 4, 0]".into(), "crate 3.000"),
        ("kind = 'closest_point', at = [10, 4, 0], within = 2".into(), "false"),
        ("kind = 'separation', parts = ['ball', 'crate']".into(), "crate 3.000"),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&query), expected, "{query}");
    }
}

#[test]
fn a_beam_tells_when_it_is_cut_offers_an_action_meanwhile_and_rolls_back() {
    let mut game = load(
        r#"
        gravity = [0, 0, 0]
        part.ball = { at = [-2.05, 5, 0], solid = { shape = "sphere", radius = 0.5 }, body = { velocity = [6, 0, 0] } }
        query.beam = { kind = "cast", at = [0, 5, -3], travel = [0, 0, 6] }
        action.ring.offered = "beam.found"
        "#,
    );
    let script = [10, 20, 30].map(|tick| once("ring", tick, [0.0; 3])).concat();
    let mut events = play(&mut game, &script, 20);
    let cut = game.save();
    events.extend(play(&mut game, &script, 20));
    // At 0.1 m a tick, its front has 1.55 m to go and its back 2.55 m.
    assert_eq!(
        (ticks_of(&events, "found beam"), ticks_of(&events, "lost beam")),
        (vec![16], vec![26])
    );
    assert_eq!(ticks_of(&events, "action ring"), [21]);
    game.restore(&cut);
    assert_near(game.scene().answer("beam").unwrap().hits[0].at, [0.0, 5.0, -0.4975], 0.0001);
}

#[test]
fn a_bad_query_is_refused_with_its_cause() {
    for (query, cause) in [
        ("kind = 'ray'", "no kind of query named `ray`"),
        ("kind = 'cast'", "needs the key `travel`"),
        ("kind = 'cast', travel = [1, 0, 0], within = 2", "unknown key `within`"),
        ("kind = 'overlap', on = 'tower'", "no part named `tower`"),
        ("kind = 'overlap', layers = 'prop'", "no layer named `prop`"),
        ("kind = 'contacts'", "needs a `solid`"),
        ("kind = 'separation', parts = ['ball', 'ball']", "two different parts"),
    ] {
        let error = refusal(&format!("{ROW}query.q = {{ {query} }}")).to_string();
        assert!(error.contains(cause), "{error}");
    }
    let error = refusal("action.go.offered = 'beam.found'").to_string();
    assert!(error.contains("no query named `beam`"), "{error}");
}

#[test]
fn a_part_that_glides_or_is_removed_leaves_the_sensor_that_it_is_in() {
    for is_removed in [false, true] {
        let mut game = load(&ROW.replace(r#"["props"]"#, r#"["solids"]"#));
        game.scene_mut().set_pose("ball", Pose::at(vec3!(2, 0, 0))).unwrap();
        assert_eq!(ticks_of(&play(&mut game, "", 1), "entered zone ball"), [1]);
        let scene = game.scene_mut();
        assert!(scene.part("zone").unwrap().body().unwrap().is_sensor());
        match is_removed {
            true => scene.remove("ball").unwrap(),
            false => scene.glide("ball", Pose::at(vec3!(5, 0, 0)), Glide::default()).unwrap(),
        }
        let has_left = |event: &&Event| matches!(event, Event::Left { by, .. } if by == "ball");
        assert_eq!(scene.events().iter().filter(has_left).count(), 1);
        assert_eq!(ticks_of(&play(&mut game, "", 2), "left"), [0; 0]);
    }
}

#[test]
fn debug_lines_lie_on_what_they_show_and_keep_to_the_bounds_given() {
    use ninepin_dynamics::{Filter, LineKind};
    let mut kinds = std::collections::BTreeSet::new();
    for world in ["playground", "island"]
        .map(|name| Stock::WORLDS.iter().find(|it| it.name == name).unwrap())
    {
        let mut game = load(world.text);
        play(&mut game, "input = [{ tick = 0 }]", 40);
        let (scene, mut all) = (game.scene(), 0);
        scene.debug_lines(None, |line| {
            let within = match line.kind {
                LineKind::Joint | LineKind::Area | LineKind::Gate | LineKind::Seat => None,
                LineKind::Contact => Some(fx!(0.1)),
                _ => Some(fx!(0.001)),
            };
            let is_on = |within| {
                scene
                    .physics()
                    .closest_point(line.ends[0], within, Filter::ALL.with_sensors())
                    .is_some()
            };
            assert!(within.is_none_or(is_on), "{line:?}");
            (all, _) = (all + 1, kinds.insert(line.kind));
        });
        let (near, mut some) = (ninepin_collide::Aabb::around(Vec3::ZERO, vec3!(3, 3, 3)), 0);
        scene.debug_lines(Some(near), |_| some += 1);
        assert!(some > 0 && some * 3 < all, "{some} of {all}");
    }
    assert_eq!(kinds.len(), 10, "{kinds:?}");

    let game = load(
        "part.it.solid = [{ shape = 'box', size = [1, 2, 3] }, { shape = 'ramp', size = [1, 3, 4] }]",
    );
    let mut length = Fx::ZERO;
    game.scene().debug_lines(None, |line| length += (line.ends[1] - line.ends[0]).length());
    assert!((length - Fx::from(4 * (1 + 2 + 3) + 2 * (3 + 4 + 5) + 3)).abs() < fx!(0.0001));
}
