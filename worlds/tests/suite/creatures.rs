//! Creatures that roam. `NINEPIN_SEEDS=20 NINEPIN_MINUTES=60` is the long sweep.

use crate::common::*;
use ninepin_collide::Shape;
use ninepin_dynamics::BodyKind;
use std::collections::BTreeMap;

fn gait(game: &Match, name: &str) -> Gait {
    game.scene().creature(name).unwrap().gait()
}

fn wall(name: &str, at: [f64; 2], size: [f64; 2]) -> String {
    format!(
        "part.{name} = {{ at = [{}, 1, {}], solid = {{ shape = 'box', size = [{}, 2, {}] }} }}\n",
        at[0], at[1], size[0], size[1]
    )
}

/// 81 m square, about the origin.
fn land(height: impl Fn(f64, f64) -> f64) -> String {
    let rows = Vec::from_iter((-40..=40).map(|z| {
        Vec::from_iter((-40..=40).map(|x| (height(x.into(), z.into()) * 1e3).round() / 1e3))
    }));
    format!("land = {{ origin = [-40, -40], heights = {rows:?} }}\n")
}

/// In degrees, across 4 m.
fn slope(scene: &Scene, at: Vec3) -> f64 {
    let rise = |by: Vec3| {
        (scene.land_height((at + by).x, (at + by).z).unwrap()
            - scene.land_height((at - by).x, (at - by).z).unwrap())
        .to_f64()
    };
    (rise(Vec3::X * 2).hypot(rise(Vec3::Z * 2)) / 4.0).atan().to_degrees()
}

/// Whether a still solid is in an upright cylinder over a creature's knees.
fn is_in_a_solid(scene: &Scene, at: Vec3, radius: f64) -> bool {
    let (body, solids) =
        (Shape::cylinder(n(radius), fx!(0.5)).unwrap(), scene.layer("solids").unwrap().on);
    let found = scene.physics().overlaps(&body, Pose::at(at + Vec3::Y * fx!(0.8)), solids);
    found.into_iter().any(|id| scene.physics().body(id).unwrap().kind() == BodyKind::Static)
}

/// Gives how many stalks, charges and flights there were.
fn watch_the_savanna(seed: u64, minutes: u64) -> [usize; 3] {
    let (mut game, mut inputs, mut counts) =
        (load(shipped("savanna")), TickInputs::default(), [0; 3]);
    let (mut last_seen, before) = (BTreeMap::new(), saturations());
    inputs.set_seed(seed);
    for tick in 0..minutes * 3600 {
        game.step(&inputs);
        inputs = inputs.next();
        let scene = game.scene();
        for event in scene.events() {
            match event {
                Event::Stalked { .. } => counts[0] += 1,
                Event::Charged { .. } => counts[1] += 1,
                Event::Fled { .. } => counts[2] += 1,
                other => assert!(!matches!(other, Event::Stuck { .. }), "seed {seed}: {other:?}"),
            }
        }
        for creature in scene.creatures().filter(|_| tick % 4 == 0) {
            let (name, at) = (creature.part().name(), creature.part().pose().at);
            let (clear, limit) = match &name[..4] {
                "zebr" => (1.4, 25.0),
                "lion" => (1.4, 30.0),
                "calf" => (1.6, 16.0),
                _ => (3.0, 16.0),
            };
            assert!(!is_in_a_solid(scene, at, clear), "seed {seed}: {name} at {at:?}");
            assert!(
                slope(scene, at) <= limit && at.y > fx!(-0.35),
                "seed {seed}: {name} at {at:?}"
            );
            // The time outside pauses since it last got 3 m anywhere.
            let (place, ticks) = last_seen.entry(creature.part().id()).or_insert((at, 0));
            *ticks += if creature.gait() == Gait::Resting { 0 } else { 4 };
            if (at - *place).length() > fx!(3) {
                (*place, *ticks) = (at, 0);
            }
            assert!(*ticks < 3600, "seed {seed}: {name} is stuck at {at:?}");
        }
    }
    assert_eq!(saturations(), before);
    assert!(
        game.scene()
            .creatures()
            .all(|it| (it.part().pose().at - it.part().home().at).length() > fx!(0.5))
    );
    counts
}

#[test]
fn on_the_savanna_none_enters_a_solid_takes_a_steep_slope_or_is_stuck_and_stalks_end_in_charges() {
    for seed in 0..sweep("NINEPIN_SEEDS", 2) {
        let [stalks, charges, flights] = watch_the_savanna(seed, sweep("NINEPIN_MINUTES", 10));
        println!("seed {seed}: {stalks} stalks, {charges} charges, {flights} flights");
        assert!(charges > 0 && charges * 5 > stalks && flights >= charges);
    }
}

#[test]
fn a_copy_roams_where_it_is_put_down_in_legs_with_pauses_between() {
    let mut game = load(&format!(
        "design.deer.roam = {{ pause = [2, 4], pauses = ['graze', 'look'] }}\n{FLOOR}"
    ));
    let home = v(60.0, 0.0, -50.0);
    game.scene_mut().spawn_as("deer", "doe", Pose::at(home)).unwrap();
    let (mut stops, mut pauses, mut rested) = (vec![home], Vec::new(), 0);
    for _ in 0..3 * 3600 {
        let (was, goal) = (gait(&game, "doe"), game.scene().creature("doe").unwrap().destination());
        play(&mut game, "", 1);
        assert!(
            (at(&game, "doe") - home).length() < fx!(16) && part(&game, "doe").speed() < fx!(1.25)
        );
        rested += i32::from(was == Gait::Resting);
        match (was, gait(&game, "doe")) {
            (Gait::Walking, Gait::Resting) => {
                assert_eq!(at(&game, "doe"), goal);
                assert!((fx!(9)..fx!(29)).contains(&(goal - stops[stops.len() - 1]).length()));
                stops.push(goal);
                pauses.push(game.scene().creature("doe").unwrap().pause().unwrap().to_owned());
                rested = 0;
            }
            (Gait::Resting, Gait::Standing) => {
                assert!(stops.len() == 1 || (120..=241).contains(&rested))
            }
            _ => {}
        }
    }
    assert!(stops.len() > 6 && ["graze", "look"].iter().all(|it| pauses.contains(&it.to_string())));
}

#[test]
fn the_body_lies_on_a_hillside_in_pitch_and_in_roll() {
    let mut game =
        load(&(land(|x, z| 0.3 * x + 0.1 * z) + "part.goat.roam = { pause = 0, facing = 0.3 }"));
    play(&mut game, "", 600);
    for _ in 0..100 {
        play(&mut game, "", 30);
        let Pose { at, rotation } = part(&game, "goat").pose();
        assert_near(rotation * Vec3::Y, floats(v(-0.3, 1.0, -0.1).normalized().unwrap()), 0.02);
        near(at.y.to_f64(), 0.3 * at.x.to_f64() + 0.1 * at.z.to_f64(), 0.01);
    }
}

#[test]
fn a_bumpy_gentle_range_is_not_too_steep() {
    let mut game = load(
        &(land(|x, _| if x as i32 % 2 == 0 { 0.0 } else { 0.6 })
            + "part.bull.roam = { max_slope = '10 deg', pause = 0 }"),
    );
    // Its first journey is a whole leg, and not a way out with its limits relaxed, which would be as far as it can go.
    assert!(play(&mut game, "", 120).is_empty() && gait(&game, "bull") == Gait::Walking);
    assert!(
        (fx!(9)..fx!(15)).contains(&game.scene().creature("bull").unwrap().destination().length())
    );
}

#[test]
fn each_creature_has_its_own_clearance_and_headroom() {
    // A thin fence with a gate 5 m wide and 2 m high, and ferns that are only drawn.
    let fence =
        wall("left", [-52.5, 0.3], [100.0, 0.05]) + &wall("right", [52.5, 0.3], [100.0, 0.05]);
    let mut game = load(&format!(
        "{fence}part.lintel = {{ at = [0, 2.2, 0.3], solid = {{ shape = 'box', size = [6, 0.4, 0.1] }} }}
         part.fern.look = {{ shape = 'sphere', radius = 3 }}
         design.beast = {{ at = [0, 0, -6], roam = {{ pause = 0, speed = 5, clear = 0.3 }} }}
         part.fox.copy = 'beast'
         part.ox = {{ copy = 'beast', roam.clear = 2.6 }}
         part.giraffe = {{ copy = 'beast', roam.height = 4 }} {FLOOR}"
    ));
    let mut furthest = [Fx::MIN; 3];
    for _ in 0..1500 {
        play(&mut game, "", 4);
        for (name, furthest) in ["fox", "ox", "giraffe"].into_iter().zip(&mut furthest) {
            *furthest = at(&game, name).z.max(*furthest);
            assert!(!is_in_a_solid(game.scene(), at(&game, name), 0.3));
        }
    }
    assert_eq!(furthest.map(|z| z > Fx::ZERO), [true, false, false]);
}

#[test]
fn a_wall_that_is_built_across_a_journey_is_gone_round_and_one_that_is_removed_is_forgotten() {
    let world = format!(
        "design.wall.solid = {{ shape = 'box', size = [4, 4, 4] }}\npart.deer.roam = {{ pause = 0, speed = 3, leg = [20, 28], radius = 40 }}\n{FLOOR}"
    );
    for wait in [1, 3, 6, 20, 60] {
        let (mut game, mut twin) = (load(&world), load(&world));
        play(&mut twin, "", 240);
        let site = at(&twin, "deer");
        play(&mut game, "", wait);
        game.scene_mut().spawn_as("wall", "wall", Pose::at(site)).unwrap();
        for _ in 0..600 {
            play(&mut game, "", 1);
            assert!(!is_in_a_solid(game.scene(), at(&game, "deer"), 0.5));
        }
        assert!(at(&game, "deer").length() > fx!(10));
    }
    let pen = [
        ([0.0, 2.0], [5.0, 1.0]),
        ([0.0, -2.0], [5.0, 1.0]),
        ([2.0, 0.0], [1.0, 5.0]),
        ([-2.0, 0.0], [1.0, 5.0]),
    ];
    let pen = String::from_iter(
        pen.iter().enumerate().map(|(k, it)| wall(&format!("side{k}"), it.0, it.1)),
    );
    let mut game = load(&(pen + &world));
    assert_eq!(ticks_of(&play(&mut game, "", 1800), "stuck deer").len(), 1);
    assert!(at(&game, "deer").length() < fx!(1.5));
    game.scene_mut().remove("side0").unwrap();
    play(&mut game, "", 900);
    assert!(at(&game, "deer").length() > fx!(5));
}

#[test]
fn one_that_is_spawned_in_a_pocket_gets_out() {
    // A hollow with a bank of 35°, and a boulder in it.
    let hollow = land(|x, z| (x.hypot(z) - 4.0).clamp(0.0, 7.0) * 0.7)
        + &wall("boulder", [1.6, 0.0], [2.0, 2.0]);
    let mut game = load(&(hollow + "design.cow.roam = { pause = 1, radius = 30 }"));
    game.scene_mut().spawn_as("cow", "daisy", Pose::IDENTITY).unwrap();
    let is_out = (0..900).any(|_| {
        assert!(
            play(&mut game, "", 4).is_empty()
                && !is_in_a_solid(game.scene(), at(&game, "daisy"), 0.01)
        );
        at(&game, "daisy").level().length() > fx!(12)
    });
    assert!(is_out);
}

#[test]
fn a_follower_keeps_by_its_leader_until_that_stands_too_long() {
    let mut game = load(&format!(
        "part.lead.roam.radius = 60\npart.foal = {{ at = [3, 0, 0], roam = {{ leader = 'lead', pause = 1 }} }}\n{FLOOR}"
    ));
    let furthest = |game: &mut Match, seconds| {
        let gaps = (0..seconds)
            .map(|_| (play(game, "", 60), (at(game, "lead") - at(game, "foal")).length()).1);
        gaps.max().unwrap()
    };
    assert!(furthest(&mut game, 240) < fx!(16));
    while gait(&game, "lead") != Gait::Resting {
        play(&mut game, "", 1);
    }
    game.scene_mut().suspend_motion("lead").unwrap();
    let (held, _) = (at(&game, "lead"), furthest(&mut game, 28));
    let waiting = at(&game, "foal");
    furthest(&mut game, 20);
    assert!((at(&game, "foal") - waiting).length() > fx!(5) && at(&game, "lead") == held);
    game.scene_mut().resume_motion("lead").unwrap();
    furthest(&mut game, 20);
    assert_ne!(at(&game, "lead"), held);
}

#[test]
fn prey_notices_a_walk_a_stalk_and_a_charge_each_at_its_distance() {
    let gap_at_flight = |lion: &str| {
        let mut game = load(&format!(
            "part.zebra.roam = {{ kind = 'zebra', wary_of = 'lion', pause = 9999, flee_distance = 10 }}
             part.lion = {{ at = [0, 0, -24], roam = {{ kind = 'lion', radius = 60, pause = 0, {lion} }} }} {FLOOR}"
        ));
        let mut gaits = vec![];
        loop {
            if gait(&game, "zebra") != Gait::Resting {
                return (at(&game, "lion").length().to_f64(), gaits);
            }
            play(&mut game, "", 1);
            gaits.push(gait(&game, "lion"));
            gaits.retain(|it| ![Gait::Resting, Gait::Standing].contains(it));
            gaits.dedup();
            assert!(game.tick() < 9000);
        }
    };
    let (gap, gaits) = gap_at_flight("leader = 'zebra', speed = 2");
    assert!((13.6..14.0).contains(&gap) && gaits == [Gait::Walking], "{gap}, {gaits:?}");
    let (gap, gaits) = gap_at_flight("hunts = 'zebra', hunt_chance = 1, charge_distance = 10");
    assert!(
        (5.0..7.6).contains(&gap) && gaits == [Gait::Stalking, Gait::Charging],
        "{gap}, {gaits:?}"
    );
    let (gap, gaits) = gap_at_flight("hunts = 'zebra', hunt_chance = 1, charge_distance = 30");
    assert!((14.7..16.0).contains(&gap) && gaits.ends_with(&[Gait::Charging]), "{gap}, {gaits:?}");
}

#[test]
fn rolling_back_in_mid_search_and_mid_chase_gives_the_same_hashes() {
    let (mut game, inputs, mut tried) = (load(shipped("savanna")), TickInputs::default(), [0; 2]);
    while tried.iter().any(|&count| count < 6) {
        game.step(&inputs);
        let any = |gait| game.scene().creatures().any(|it| it.gait() == gait);
        let kind = [any(Gait::Standing), any(Gait::Charging) && any(Gait::Fleeing)]
            .iter()
            .rposition(|&it| it);
        let Some(kind) = kind.filter(|&kind| tried[kind] < 6) else { continue };
        tried[kind] += 1;
        let hashes = |game: &mut Match| {
            Vec::from_iter((0..23).map(|_| (game.step(&inputs), Match::hash_of(&game.save())).1))
        };
        let (saved, straight) = (game.save(), hashes(&mut game));
        for state in [from_bytes(&to_bytes(&saved)).unwrap(), saved] {
            game.restore(&state);
            game.wipe_derived();
            assert_eq!(hashes(&mut game), straight);
        }
    }
}
