//! Ways on many levels, round every kind of solid, and round each other.

use crate::common::*;

fn block(name: &str, from: [f64; 3], to: [f64; 3]) -> String {
    let [at, size] = [0.5, 1.0]
        .map(|k| [0, 1, 2].map(|c| if k < 1.0 { (from[c] + to[c]) * k } else { to[c] - from[c] }));
    format!("part.{name} = {{ at = {at:?}, solid = {{ shape = 'box', size = {size:?} }} }}\n")
}

/// A room of 12 m with a door of 0.9 m at -z. Stairs that are 2.4 m wide go up its +x side to a floor at 3 m.
fn house() -> String {
    let stairs = (0..15).map(|k| {
        let z = -3.0 + 0.3 * f64::from(k);
        block(&format!("stair{k}"), [3.6, 0.0, z], [6.0, 0.2 * f64::from(k + 1), z + 0.3])
    });
    let walls = [
        ("west", [-6.1, 0.0, -6.0], [-6.0, 6.0, 6.0]),
        ("east", [6.0, 0.0, -6.0], [6.1, 6.0, 6.0]),
        ("north", [-6.0, 0.0, 6.0], [6.0, 6.0, 6.1]),
        ("left", [-6.0, 0.0, -6.1], [-2.13, 6.0, -6.0]),
        ("right", [-1.23, 0.0, -6.1], [6.0, 6.0, -6.0]),
        ("upstairs", [-6.0, 2.8, -6.0], [3.6, 3.0, 6.0]),
        ("landing", [3.6, 2.8, 1.5], [6.0, 3.0, 6.0]),
    ];
    String::from_iter(stairs.chain(walls.map(|it| block(it.0, it.1, it.2))))
}

fn search(game: &Match, from: Vec3, to: Vec3) -> (PathStatus, Vec<Vec3>) {
    let mut search = game.scene().find_path(from, to, Walker::default());
    (search.advance(game.scene(), u32::MAX), search.corners(game.scene()))
}

fn lead_bot(game: &mut Match, goal: Vec3) {
    let (status, corners) = search(game, at(game, "bot"), goal);
    assert_eq!(status, PathStatus::Found);
    for corner in corners {
        let is_there = (0..900).any(|_| {
            let mut controls = Controls::default();
            let left = controls.walk_toward(&game.scene().being("bot").unwrap(), corner);
            game.scene_mut().drive("bot", controls).unwrap();
            idle(game, 1);
            left < fx!(0.1)
        });
        assert!(is_there, "it is at {} and not at {corner}", at(game, "bot"));
    }
    assert_near(at(game, "bot"), floats(goal), 0.1);
}

#[test]
fn a_bot_is_led_through_a_door_and_up_the_stairs_to_the_floor_over_its_head() {
    let world = format!(
        "beings.strafe = true\npart.bot = {{ at = [9, 0, 0], being = true }}\n{}{FLOOR}",
        house()
    );
    let (mut game, goal) = (load(&world), vec3!(-4, 3, -4));
    lead_bot(&mut game, goal);
    assert_eq!(search(&game, vec3!(9, 0, 0), vec3!(9, 0, 20)).1, [vec3!(9, 0, 20)]);
}

#[test]
fn a_path_goes_over_a_bridge_or_under_it_and_ends_near_what_it_cannot_reach() {
    let banks = block("south", [-9.0, 0.0, -12.0], [9.0, 3.0, -4.0])
        + &block("north", [-9.0, 0.0, 4.0], [9.0, 3.0, 12.0]);
    let mut game = load(&(banks + &block("bridge", [4.0, 2.8, -4.0], [5.2, 3.0, 4.0]) + FLOOR));
    let (status, corners) = search(&game, vec3!(0, 3, -8), vec3!(0, 3, 8));
    assert!(
        status == PathStatus::Found && corners.iter().all(|it| (it.y - fx!(3)).abs() < fx!(0.001))
    );
    assert!(corners.iter().any(|it| it.x > fx!(4)));
    assert_eq!(
        search(&game, vec3!(-8, 0, 0), vec3!(8, 0, 0)),
        (PathStatus::Found, vec![vec3!(8, 0, 0)])
    );

    game.scene_mut().remove("bridge").unwrap();
    let (status, corners) = search(&game, vec3!(0, 3, -8), vec3!(0, 3, 8));
    assert_eq!(status, PathStatus::Partial);
    assert_near(corners[corners.len() - 1], [0.0, 3.0, -4.3], 0.3);
    assert_eq!(search(&game, vec3!(0, 50, 0), Vec3::ZERO), (PathStatus::Failed, vec![]));
}

#[test]
fn a_search_gives_the_same_path_on_any_budget_and_through_its_bytes() {
    let (game, ends) = (load(&(house() + FLOOR)), [vec3!(9, 0, 0), vec3!(0, 3, 0)]);
    let calls = [100, 1000].map(|work| {
        let (mut own, mut calls) = (game.scene().find_path(ends[0], ends[1], Walker::default()), 1);
        while own.advance(game.scene(), work) == PathStatus::Searching {
            assert!(own.corners(game.scene()).is_empty());
            (own, calls) = (from_bytes(&to_bytes(&own)).unwrap(), calls + 1);
        }
        assert_eq!(own.corners(game.scene()), search(&game, ends[0], ends[1]).1);
        calls
    });
    assert!(calls[1] > 2 && calls[0] > 6 * calls[1], "{calls:?}");
}

/// Where a creature is on every fourth tick.
fn watch(game: &mut Match, name: &str, seconds: u32) -> Vec<Vec3> {
    Vec::from_iter((0..seconds * 15).map(|_| (play(game, "", 4), at(game, name)).1))
}

fn travelled(places: &[Vec3]) -> f64 {
    places.windows(2).map(|it| (it[1] - it[0]).length().to_f64()).sum()
}

#[test]
fn a_creature_roams_the_bridge_that_it_is_put_on_and_falls_when_that_goes() {
    let world = block("bridge", [-10.0, 5.7, -10.0], [10.0, 6.0, 10.0])
        + "part.deer = { at = [0, 6, 0], roam.pause = 1 }"
        + FLOOR;
    let mut game = load(&world);
    let places = watch(&mut game, "deer", 120);
    assert!(travelled(&places) > 60.0);
    assert!(
        places
            .iter()
            .all(|it| (it.y - fx!(6)).abs() < fx!(0.001)
                && it.level().largest_component() < fx!(9.8))
    );
    game.scene_mut().remove("bridge").unwrap();
    idle(&mut game, 34);
    near(at(&game, "deer").y.to_f64(), 6.0 - 9.81 / 2.0 * 0.55 * 0.55, 0.15);
    assert!(watch(&mut game, "deer", 9)[10..].iter().all(|it| it.y.abs() < fx!(0.001)));
}

#[test]
fn a_creature_follows_its_leader_up_the_stairs() {
    let pair = "part.lead = { at = [-4, 3, -4], roam.pause = 9999 }\npart.dog = { at = [-4, 0, 4], roam = { leader = 'lead', pause = 1, clear = 0.5 } }";
    let places = watch(&mut load(&(house() + pair + FLOOR)), "dog", 28);
    assert!(places.windows(2).all(|it| (it[1].y - it[0].y).abs() < fx!(0.15)));
    near(places[places.len() - 1].y.to_f64(), 3.0, 0.001);
}

#[test]
fn every_solid_blocks_it() {
    for keys in [
        "body.kind = 'kinematic'",
        "motion = { period = 4, rock.angle = 0.01 }",
        "body.mass = 9000",
        "body = { can_sleep = false, awake = true }",
        "solid.layer = 'own'",
    ] {
        let rock = format!(
            "layers.own.meets = []\npart.rock = {{ at = [0, 1, 0], solid.shape = 'box', solid.size = [9, 2, 9], {keys} }}\n"
        );
        let mut game = load(&format!(
            "{rock}part.deer = {{ at = [7, 0, 0], roam = {{ pause = 0, speed = 5 }} }}{FLOOR}"
        ));
        let places = watch(&mut game, "deer", 120);
        assert!(places.iter().all(|it| it.level().largest_component() > fx!(4.85)), "{keys}");
        assert!(places.iter().any(|it| it.x < fx!(-4)), "{keys}");
    }
}

#[test]
fn a_crowd_keeps_apart_and_keeps_going_round_a_being_and_a_cart() {
    let herd = String::from_iter((0..12).map(|k| {
        format!(
            "part.deer{k} = {{ at = [{}, 0, {}], roam = {{ pause = [0, 2], radius = 12 }} }}\n",
            k % 4 * 3 - 4,
            k / 4 * 3 + 3
        )
    }));
    let cart = "part.cart = { at = [-6, 1, -4], solid = { shape = 'box', size = [2, 2, 2] }, body.can_sleep = false }";
    let mut game = load(&format!("{herd}part.man.being = true\n{cart}{FLOOR}"));
    game.scene_mut().wake("cart").unwrap();
    let (mut tracks, mut least) = (vec![Vec::new(); 12], f64::MAX);
    for _ in 0..120 * 15 {
        play(&mut game, "", 4);
        let places = Vec::from_iter(game.scene().creatures().map(|it| it.part().pose().at));
        for (k, &at) in places.iter().enumerate() {
            least = places[..k].iter().map(|&it| (it - at).length().to_f64()).fold(least, f64::min);
            assert!(
                at.length() > fx!(0.8) && (at - vec3!(-6, 0, -4)).largest_component() > fx!(1.3),
                "{at}"
            );
            tracks[k].push(at);
        }
    }
    // Each is 0.5 m wide and 1.2 m long, and keeps 0.65 m from the next one's like distance.
    assert!(least > 1.2, "{least}");
    assert!(
        tracks.iter().all(|it| travelled(it) > 40.0),
        "{:?}",
        Vec::from_iter(tracks.iter().map(|it| travelled(it)))
    );
}

#[test]
fn one_that_starts_in_a_walled_yard_keeps_to_its_range_and_off_the_walls() {
    for gap in [1.2, 5.0] {
        let yard = [
            ("west", [-4.2, 0.0, -4.2], [-4.0, 2.0, 4.2]),
            ("east", [4.0, 0.0, -4.2], [4.2, 2.0, 4.2]),
            ("north", [-4.0, 0.0, 4.0], [4.0, 2.0, 4.2]),
            ("left", [-4.0, 0.0, -4.2], [-gap / 2.0, 2.0, -4.0]),
            ("right", [gap / 2.0, 0.0, -4.2], [4.0, 2.0, -4.0]),
        ];
        let yard = String::from_iter(yard.map(|it| block(it.0, it.1, it.2)));
        let places = watch(
            &mut load(&(yard + "part.deer.roam = { pause = 1, speed = 3 }" + FLOOR)),
            "deer",
            180,
        );
        let furthest = places.iter().map(|it| it.length().to_f64()).fold(0.0, f64::max);
        assert!(
            furthest <= 16.0 && (furthest > 5.0) == (gap > 2.0) && travelled(&places) > 100.0,
            "{gap}: {furthest}"
        );
    }
}

#[test]
fn it_stands_on_the_slope_from_its_first_tick() {
    let world = "land = { origin = [-20, -20], cell = 40, heights = [[0, 12], [0, 12]] }
        part.goat = { on_land = true, roam.pause = 99 }
        design.kid.roam.pause = 99";
    let mut game = load(world);
    let normal = floats(v(-0.3, 1.0, 0.0).normalized().unwrap());
    assert_near(part(&game, "goat").pose().rotation * Vec3::Y, normal, 0.001);
    game.scene_mut().spawn_as("kid", "kid", Pose::at(vec3!(10, 0, 0))).unwrap();
    idle(&mut game, 1);
    assert_near(part(&game, "kid").pose().rotation * Vec3::Y, normal, 0.001);
    assert_near(at(&game, "kid"), [10.0, 9.0, 0.0], 0.001);
}

#[test]
fn it_keeps_to_a_range_that_is_smaller_than_its_legs() {
    let places = watch(
        &mut load(&format!("part.hen.roam = {{ pause = 0, speed = 3, radius = 5 }}{FLOOR}")),
        "hen",
        150,
    );
    assert!(places.iter().all(|it| it.length() <= fx!(5)) && travelled(&places) > 100.0);
}

#[test]
fn a_hunter_that_has_cornered_its_prey_moves_on() {
    let pair = "part.fox = { at = [5, 6, 5], roam = { kind = 'fox', hunts = 'hen', hunt_chance = 1, pause = 1 } }
        part.hen = { at = [0, 6, 0], roam = { kind = 'hen', wary_of = 'fox', pause = 1 } }";
    let places =
        watch(&mut load(&(block("pen", [-7.0, 5.0, -7.0], [7.0, 6.0, 7.0]) + pair)), "fox", 180);
    assert!(places.chunks(30 * 15).all(|it| travelled(it) > 3.0));
}

#[test]
fn a_path_mounts_the_side_of_a_ramp_only_where_a_step_does() {
    for (degrees, shift) in
        [10.0_f64, 15.0, 20.0, 30.0].into_iter().flat_map(|it| [(it, 0.0), (it, 0.05), (it, 0.1)])
    {
        let top = 4.0 * degrees.to_radians().tan();
        let ramp = format!(
            "part.ramp = {{ at = [4, {}, 0], solid = {{ shape = 'ramp', size = [2, {top}, 4] }} }}\n",
            top / 2.0
        );
        let deck = block("deck", [-5.0, top - 0.2, 2.0], [5.0, top, 6.0]);
        let bot = format!("part.bot = {{ at = [{shift}, 0, {shift}], being = true }}\n");
        lead_bot(
            &mut load(&format!("{ramp}{deck}{bot}{FLOOR}")),
            Vec3::new(Fx::ZERO, n(top), fx!(4)),
        );
    }
}

#[test]
fn a_path_crosses_the_gaps_between_planks_and_not_a_missing_one() {
    for (gap, expected) in [
        (0.005, PathStatus::Found),
        (0.05, PathStatus::Found),
        (0.1, PathStatus::Found),
        (0.7, PathStatus::Partial),
    ] {
        let planks = (0..40).map(|k| {
            let z = f64::from(k) * (0.2 + gap);
            block(&format!("plank{k}"), [-1.0, -0.05, z], [1.0, 0.0, z + 0.2])
        });
        let end = 40.0 * (0.2 + gap);
        let banks = block("south", [-2.0, -1.0, -3.0], [2.0, 0.0, 0.0])
            + &block("north", [-2.0, -1.0, end], [2.0, 0.0, end + 3.0]);
        let game = load(&(banks + &String::from_iter(planks)));
        for k in 0..12 {
            let from = Vec3::Z * n(-2.0 + 0.021 * f64::from(k));
            assert_eq!(
                search(&game, from, Vec3::Z * n(end + 1.5)).0,
                expected,
                "{gap} from {from}"
            );
        }
    }
}

#[test]
fn a_goal_by_a_wall_or_in_a_corner_costs_no_more_than_another() {
    let walls = block("north", [-2.0, 0.0, 4.0], [2.0, 4.0, 5.0])
        + &block("east", [2.0, 0.0, 2.0], [3.0, 4.0, 5.0]);
    let game = load(&(walls + FLOOR));
    for (x, z, expected) in [
        (0.0, 3.6, PathStatus::Found),
        (1.71, 3.71, PathStatus::Found),
        (0.0, 3.9, PathStatus::Partial),
    ] {
        let goal = Vec3::new(n(x), Fx::ZERO, n(z));
        let mut search = game.scene().find_path(Vec3::ZERO, goal, Walker::default());
        assert_eq!(search.advance(game.scene(), 400), expected, "{goal}");
        let within = if expected == PathStatus::Found { 1e-6 } else { 0.4 };
        assert_near(*search.corners(game.scene()).last().unwrap(), floats(goal), within);
    }
}
