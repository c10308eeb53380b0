//! Where rules meet: paths against spaces, riders, platforms and planets.

use crate::common::*;

const STAND: &str = "input = [{ tick = 0 }]";

/// The speeds along x of a space and of what passes it. They close at 3 to 150 m/s.
const SPEEDS: [(f64, f64); 8] = [
    (0.0, 30.0),
    (0.0, 150.0),
    (-3.0, 0.0),
    (-40.0, 0.0),
    (-5.0, 5.0),
    (-10.0, 20.0),
    (20.0, 50.0),
    (-90.0, 60.0),
];

/// Every pair of speeds, from gaps that put the meeting at each part of a tick, and with a miss to the side.
fn passes() -> impl Iterator<Item = (String, f64, bool)> {
    SPEEDS.into_iter().flat_map(|(space, passer)| {
        (0..8).map(move |k| {
            let (gap, is_hit) = ((passer - space) * (0.5 + f64::from(k) / 420.0), k < 7);
            let motion =
                format!("motion.keyframes = [{{ move = [{}, 0, 0], over = 2 }}]", space * 2.0);
            (
                format!("at = [{gap}, 0, {}], {motion}", if is_hit { 0.0 } else { 0.3 }),
                passer,
                is_hit,
            )
        })
    })
}

fn ball(speed: f64) -> String {
    format!(
        "gravity = [0, 0, 0]\npart.ball = {{ tags = ['ball'], solid = {{ shape = 'sphere', radius = 0.1 }}, body = {{ {} }} }}\n",
        if speed == 0.0 { String::new() } else { format!("velocity = [{speed}, 0, 0]") }
    )
}

#[test]
fn an_area_misses_nothing_whichever_of_the_two_moves() {
    let shapes = [
        "shape = 'sphere', radius = 0.15",
        "shape = 'box', size = [0.02, 0.3, 0.3]",
        "shape = 'cylinder', radius = 0.15",
    ];
    for (k, (space, speed, is_hit)) in passes().enumerate() {
        let senses = ["senses = 'props'", "tag = 'ball'"][k % 2];
        let world = format!(
            "{}part.a = {{ {space}, area = {{ {}, {senses} }} }}",
            ball(speed),
            shapes[k % 3]
        );
        let events = Vec::from_iter(play(&mut load(&world), "", 60).into_iter().map(|it| it.1));
        assert_eq!(events, ["entered a ball", "left a ball"][..2 * usize::from(is_hit)], "{world}");
    }
}

#[test]
fn an_area_sees_the_path_of_whatever_moves_a_part() {
    let area = "part.a = { at = [5.2, 0, 0], area = { shape = 'box', size = [0.02, 9, 1], tag = 'it' } }\n";
    for mover in [
        "part.it = { tags = ['it'], motion.keyframes = [{ move = [30, 0, 0], over = 1 }] }",
        "part.it = { tags = ['it'], gravity_body.velocity = [30, 0, 0] }",
        "part.ship = { gravity_body.velocity = [30, 0, 0], part.it.tags = ['it'] }",
    ] {
        let events = play(&mut load(&format!("{area}{mover}")), "", 60);
        assert_eq!([ticks_of(&events, "entered"), ticks_of(&events, "left")], [[11]; 2], "{mover}");
    }
    let mut game = load(&format!("{area}part.it.tags = ['it']"));
    game.scene_mut().glide("it", Pose::at(v(9.0, 0.0, 0.0)), Glide::new(9, Fx::ZERO)).unwrap();
    assert_eq!(ticks_of(&play(&mut game, "", 60), "entered").len(), 1);
    game.scene_mut().set_pose("it", Pose::IDENTITY).unwrap();
    assert_eq!(play(&mut game, "", 9), [], "what is put elsewhere has no path");
}

#[test]
fn a_sleeper_that_is_struck_has_its_path_from_where_it_lay() {
    let sleeper = |x: f64| {
        let world = format!(
            "{}part.still = {{ at = [3, 0, 0], tags = ['it'], solid = {{ shape = 'sphere', radius = 0.1 }}, body.mass = 0.01 }}
            part.a = {{ at = [{x}, 0, 0], area = {{ shape = 'box', size = [0.02, 1, 1], tag = 'it' }} }}",
            ball(50.0)
        );
        ticks_of(&play(&mut load(&world), "", 20), "entered").len()
    };
    assert_eq!([2.9, 3.05].map(sleeper), [0, 1]);
}

#[test]
fn a_gate_misses_nothing_whichever_of_the_two_moves() {
    for (space, speed, is_hit) in passes() {
        let gate = "gate = { edges = { x = [-0.15, 0.15], y = [-0.15, 0.15] }, props = true, shift = [0, 9, 0] }";
        let world = format!("{}part.g = {{ {space}, rotation = '90 deg', {gate} }}", ball(speed));
        assert_eq!(
            ticks_of(&play(&mut load(&world), "", 60), "crossed g ball").len(),
            usize::from(is_hit),
            "{world}"
        );
    }
}

#[test]
fn a_zone_a_mouth_and_a_surface_miss_nothing_whichever_of_the_two_moves() {
    for (space, speed, is_hit) in passes() {
        for (keys, event) in [
            ("capture_zone.radius = 0.15", "captured"),
            ("wormhole = { to = 'far', radius = 0.15 }", "warped"),
            ("gravity_mass = { mass = 0, radius = 0.1 }", "met_mass"),
        ] {
            let world = format!(
                "part.rock.gravity_body = {{ velocity = [{speed}, 0, 0], radius = 0.05, max_speed = 0 }}
                part.z = {{ {space}, {keys} }}
                part.far.at = [0, 99, 0]"
            );
            assert_eq!(
                ticks_of(&play(&mut load(&world), "", 60), event).len(),
                usize::from(is_hit),
                "{world}"
            );
        }
    }
}

#[test]
fn a_zone_on_a_flying_body_catches_and_a_rock_that_stops_on_a_moving_mass_goes_with_it() {
    let world = "part.rock.gravity_body.velocity = [-9, 0, 0]
        part.ship = { at = [-9.03, 0, 0], gravity_body.velocity = [50, 0, 0], part.net.capture_zone.radius = 0.1 }";
    assert_eq!(ticks_of(&play(&mut load(world), "", 30), "captured rock"), [10]);
    let mut game = load(
        "part.rock.gravity_body = { radius = 0.5, release_on_contact = false }
        part.moon = { at = [-3, 0, 0], gravity_mass = { mass = 0, radius = 1 }, motion.keyframes = [{ move = [10, 0, 0], over = 2 }] }",
    );
    play(&mut game, "", 150);
    assert_near(at(&game, "rock"), [8.5, 0.0, 0.0], 0.1);
}

/// More than eight on each side, so that the broad phase is at work.
#[test]
fn each_of_many_spaces_finds_its_own_passer() {
    let lanes = (0..20).map(|k| {
        let (z, motion) = (k * 3, format!("motion.keyframes = [{{ move = [-{}, 0, 0], over = 1 }}]", 10 + k));
        format!(
            "part.s{k} = {{ at = [9, 0, {z}], rotation = '90 deg', {motion}, capture_zone.radius = 0.2, area = {{ shape = 'sphere', radius = 0.2, tag = 'it' }}, \
                gate = {{ edges = {{ x = [-1, 1], y = [-1, 1] }}, props = true, shift = [0, 9, 0] }} }}
            part.p{k} = {{ at = [0, 0, {z}], tags = ['it'] }}
            part.r{k} = {{ at = [0, 0, {z}], gravity_body.velocity = [1, 0, 0] }}
            part.b{k} = {{ at = [0, 0, {z}], solid = {{ shape = 'sphere', radius = 0.1 }}, body = {{}} }}\n"
        )
    });
    let events = play(&mut load(&String::from_iter(lanes)), "", 60);
    for k in 0..20 {
        for words in
            [format!("entered s{k} p{k}"), format!("crossed s{k} b{k}"), format!("captured r{k}")]
        {
            assert_eq!(events.iter().filter(|it| it.1 == words).count(), 1, "{words}");
        }
    }
}

#[test]
fn me_is_whoever_rides_a_sled_and_they_cross_together() {
    for (when, crosses) in [
        ("visitor", true),
        ("seated and team:0", true),
        ("tagged:sled", true),
        ("not visitor", false),
        ("team:1", false),
    ] {
        let mut game = load(&format!(
            "{FLOOR}
            [part.sled]
            at = [0, 0, -0.7]
            tags = ['sled']
            seat = {{}}
            solid = {{ shape = 'box', size = [0.6, 0.4, 0.6], at = [0, 0.2, 0] }}
            body = {{ mass = 20, material = {{ friction = 0 }} }}
            [part.g]
            at = [0, 0, 5]
            gate = {{ edges = {{ x = [-1, 1], y = [0, 3] }}, props = true, when = '{when}', shift = [30, 0, 0] }}"
        ));
        play(&mut game, "input = [{ tick = 5, sit = true }]", 300);
        game.scene_mut().set_velocity("sled", v(0.0, 0.0, 4.0)).unwrap();
        let events = play(&mut game, STAND, 150);
        assert_eq!(ticks_of(&events, "crossed").len(), usize::from(crosses), "{when}");
        assert_eq!(game.scene().being(player(0)).unwrap().mode(), Mode::Seated);
        ["sled", "player0"]
            .into_iter()
            .for_each(|it| near(at(&game, it).x.to_f64(), if crosses { 30.0 } else { 0.0 }, 0.1));
    }
}

#[test]
fn a_platform_bears_a_being_and_its_ragdoll_whatever_its_layer() {
    let platform = "platform = { floor = 0.3, stand_on = { x = [-2.8, 2.8], z = [-2.8, 2.8] } }";
    let hull = "solid = { shape = 'box', size = [6, 0.6, 6] }";
    for layer in ["", ", layer = 'boats'", ", layer = 'ground'", ", layer = 'beings'"] {
        for deck in [platform.to_owned(), format!("part.deck.{platform}")] {
            let mut game = load(&format!(
                "sea.level = 0\nstart.at = [0, 0.6, 0]\nlayers.boats.meets = ['ground']
                part.raft = {{ {hull}, body = {{ mass = 6000, awake = true{layer} }}, {deck} }}
                action.change.change = {{ part = 'raft', layer = 'boats' }}"
            ));
            play(&mut game, "input = [{ tick = 0 }, { tick = 100, action = 'change' }]", 200);
            assert_eq!(
                game.scene().being(player(0)).unwrap().floor().map(|it| it.name()),
                Some("raft"),
                "{layer} {deck}"
            );
            game.scene_mut().go_limp(player(0), Vec3::ZERO).unwrap();
            let events = play(&mut game, STAND, 900);
            assert_eq!(
                [ticks_of(&events, "got_up").len(), ticks_of(&events, "recovered").len()],
                [1, 0],
                "{layer} {deck}"
            );
        }
    }
}

#[test]
fn a_prop_that_rolls_round_a_planet_is_not_lost() {
    let mut game = load(
        "gravity = [0, 0, 0]\nprops.all = {}\npart.p = { solid = { shape = 'sphere', radius = 50 }, gravity.radius = 50 }
        part.ball = { prop = 'all', at = [0, 50.5, 0], solid = { shape = 'sphere', radius = 0.5 }, body.velocity = [15, 0, 0] }",
    );
    assert_eq!(ticks_of(&play(&mut game, "", 900), "came_to_rest"), [0; 0]);
    assert!(at(&game, "ball").y < n(-40.0));
}

#[test]
fn up_is_against_the_worlds_own_gravity() {
    let mut game = load(
        "gravity = [9.81, 0, 0]\npart.wall = { at = [0.5, 0, 0], solid = { shape = 'box', size = [1, 20, 20] } }",
    );
    play(&mut game, "input = [{ tick = 0, walk = 1 }]", 120);
    let being = game.scene().being(player(0)).unwrap();
    assert_eq!((being.mode(), being.up()), (Mode::Standing, -Vec3::X));
    // Off the edge it falls along +x, and is lost there.
    assert!(
        !ticks_of(
            &play(&mut game, "input = [{ tick = 0, walk = 1, run = true }]", 600),
            "recovered"
        )
        .is_empty()
    );
}

#[test]
fn a_lift_takes_a_sitter_and_a_jumper_far_under_the_world() {
    let mut game = load(
        "part.lift = { platform.stand_on = { x = [-3, 3], z = [-3, 3] }, motion.keyframes = [{ over = 5 }, { move = [0, -300, 0], over = 40, ease = true }], \
            part.stool = { at = [0, 0, -0.7], seat = {} } }",
    );
    let events = play(
        &mut game,
        "input = [{ tick = 5, sit = true }, { tick = 2000, jump = true }, { tick = 2300, jump = true }]",
        2500,
    );
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| it.1.split(' ').next().unwrap())),
        ["joined", "sat", "stood", "jumped", "landed"]
    );
}

#[test]
fn a_home_goes_with_a_table_that_begins_to_move_and_a_sleeper_hangs_over_a_deck() {
    let mut game = load(
        "motion.slide.keyframes = [{ move = [5, 0, 0], over = 5, ease = true }]
        design.crate = { solid = { shape = 'box', size = [1, 1, 1] }, body = {} }
        part.table = { at = [0, -0.5, 0], solid = { shape = 'box', size = [9, 1, 9] } }
        part.crate = { copy = 'crate', at = [0, 0.5, 0] }
        part.ferry = { at = [0, 0, 20], platform.stand_on = { x = [-2, 2], z = [-2, 2] }, motion = 'slide' }
        part.lamp = { copy = 'crate', at = [0, 2.5, 20] }",
    );
    let slide = game.scene().motion("slide").unwrap();
    game.scene_mut().start_motion("table", &slide).unwrap();
    play(&mut game, "", 300);
    assert_near(part(&game, "crate").home().at, [5.0, 0.5, 0.0], 1e-6);
    assert_eq!([game.scene().start().at, at(&game, "lamp")], [v(5.0, 0.0, 0.0), v(0.0, 2.5, 20.0)]);
}

#[test]
fn an_area_and_a_gate_on_a_fast_wheel_meet_a_still_ball_on_every_turn() {
    for turns in [1, 3, 5, 9] {
        let mut game = load(&format!(
            "{}part.wheel = {{ at = [8, 0, 0], motion.spin = '{} rpm' }}
            part.a = {{ parent = 'wheel', at = [8, 0, 0], area = {{ shape = 'sphere', radius = 0.05, tag = 'ball' }} }}
            part.g = {{ parent = 'wheel', at = [8, 0, 0], rotation = '180 deg', gate = {{ edges = {{ x = [-0.05, 0.05], y = [-1, 1] }}, props = true, world = 'moon' }} }}
            part.h = {{ parent = 'wheel', at = [8, 0, 0], gate = {{ edges = {{ x = [-0.05, 0.05], y = [-1, 1] }}, props = true, world = 'moon' }} }}",
            ball(0.0),
            turns * 60
        ));
        let events = play(&mut game, "", 120);
        assert_eq!(
            ["entered a", "departed h", "departed g"].map(|it| ticks_of(&events, it).len()),
            [turns * 2, turns * 2, 0]
        );
    }
}

#[test]
fn a_path_through_a_gate_ends_at_the_pane_and_goes_on_from_the_exit() {
    let area = |name: &str, x: f64, y: f64| {
        format!(
            "part.{name} = {{ at = [{x}, {y}, 0], area = {{ shape = 'sphere', radius = 0.1, tag = 'ball' }} }}\n"
        )
    };
    let areas = [
        area("before", 4.5, 0.0),
        area("behind", 5.5, 0.0),
        area("short", 4.5, 9.0),
        area("out", 5.5, 9.0),
    ]
    .concat();
    let gate = "part.g = { at = [5, 0, 0], rotation = '90 deg', gate = { edges = { x = [-1, 1], y = [-1, 1] }, props = true, shift = [0, 9, 0] } }";
    let events = play(&mut load(&format!("{}{areas}{gate}", ball(120.0))), "", 9);
    let entered = events.iter().filter_map(|it| it.1.strip_prefix("entered "));
    assert_eq!(Vec::from_iter(entered), ["before ball", "out ball"]);
}

#[test]
fn one_who_stands_on_a_deck_that_is_teleported_passes_nothing_between() {
    let mut game = load(
        "part.deck.platform.stand_on = { x = [-2, 2], z = [-2, 2] }
        part.a = { at = [0, 0, 10], area = { shape = 'sphere', radius = 1 }, gate = { edges = { x = [-2, 2], y = [0, 3] }, shift = [9, 0, 0] } }",
    );
    play(&mut game, STAND, 9);
    game.scene_mut().set_pose("deck", Pose::at(Vec3::Z * 20)).unwrap();
    assert_eq!(play(&mut game, STAND, 9), []);
    assert_near(at(&game, "player0"), [0.0, 0.0, 20.0], 1e-6);
}

#[test]
fn an_untouched_prop_stays_at_home_on_a_drifting_hull_and_from_over_a_deck() {
    let hull = "sea = { level = 0, current = [1.5, 0, 0] }
        part.ship = { at = [0, -0.5, 0], solid = { shape = 'box', size = [6, 1, 6] }, body = { mass = 35000, awake = true } }";
    let deck = "part.ship = { platform.stand_on = { x = [-3, 3], z = [-3, 3] }, motion.keyframes = [{ move = [60, 9, 0], over = 60 }] }";
    for (ship, height) in [(hull, 0.2), (deck, 0.22), (deck, 0.3), (deck, 1.2)] {
        let mut game = load(&format!(
            "props.all = {{}}\n{ship}
            part.box = {{ prop = 'all', at = [1, {height}, 0], solid = {{ shape = 'box', size = [0.4, 0.4, 0.4] }}, body = {{ mass = 5, awake = true }} }}"
        ));
        assert!(
            ticks_of(&play(&mut game, "", 1800), "glide_started").len() <= 1,
            "{ship} {height}"
        );
        assert_near(
            part(&game, "ship").pose().to_local(at(&game, "box")).level(),
            [1.0, 0.0, 0.0],
            0.1,
        );
    }
}

#[test]
fn on_a_rising_deck_a_fall_goes_limp_a_swimmer_rises_and_a_flier_keeps_up() {
    let on_deck = |more: &str, script: &str| {
        let mut game = load(&format!(
            "part.deck = {{ platform.stand_on = {{ x = [-9, 9], z = [-9, 9] }}, motion.keyframes = [{{ move = [300, 360, 0], over = 60 }}] }}\n{more}"
        ));
        let events = play(&mut game, script, 300);
        (ticks_of(&events, "went_limp").len(), at(&game, "player0") - at(&game, "deck"))
    };
    let tower = "start.at = [0, 6, 0]\npart.tower = { parent = 'deck', at = [0, 3, 0], solid = { shape = 'box', size = [1, 6, 1] } }";
    assert_eq!(on_deck(tower, "input = [{ tick = 0, walk = 1 }]").0, 1);
    let pool = "beings.water_speed = 2\npart.pool = { parent = 'deck', area = { shape = 'box', y = [0, 6], underwater = true } }";
    assert_near(
        on_deck(pool, "input = [{ tick = 0, propel = [0, 1, 0] }]").1,
        [0.0, 6.0 - 0.7 * 1.8, 0.0],
        0.15,
    );
    let flight = "input = [{ tick = 0, propel = [0, 1, 0] }, { tick = 120, propel = [0, 0, 0] }]";
    assert_near(on_deck("beings.flight_speed = 3", flight).1, [0.0, 6.0, 0.0], 0.15);
}

#[test]
fn a_creature_and_a_borrowed_prop_go_with_a_floor_that_begins_to_move() {
    let mut game = load(
        "props.all.quiet_for = 1
        motion.sail.keyframes = [{ move = [200, 0, 0], over = 40, ease = true }]
        motion.slide.keyframes = [{ move = [0, 0, 1], over = 3 }]
        part.ship = { at = [0, -0.5, 0], solid = { shape = 'box', size = [30, 1, 30] } }
        part.goat.roam = { radius = 6, leg = [3, 5], pause = 1 }
        part.box = { prop = 'all', at = [9, 0.2, 9], solid = { shape = 'box', size = [0.4, 0.4, 0.4] }, body = {} }
        action.sail.start = { part = 'ship', motion = 'sail' }
        action.slide.start = { part = 'box', motion = 'slide' }",
    );
    let script = "input = [{ tick = 100, action = 'sail' }, { tick = 900, action = 'slide' }]";
    let aboard = |game: &Match, name: &str| at(game, name) - at(game, "ship");
    play(&mut game, script, 1090);
    assert_near(aboard(&game, "box"), [9.0, 0.7, 10.0], 0.03);
    assert_eq!(ticks_of(&play(&mut game, script, 400), "glide_ended box").len(), 1);
    assert_near(aboard(&game, "box"), [9.0, 0.7, 9.0], 0.03);
    assert!(aboard(&game, "goat").length() < n(7.0));
}
