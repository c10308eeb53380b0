//! Matches with physics in the network simulator. `NINEPIN_STORMS=100` runs more, and `NINEPIN_SEED` says
//! where to begin.

use crate::common::sweep::sweep;
use ninepin::file::{Fields, FileError};
use ninepin::net::simulator::{Network, storm};
use ninepin::net::{ClientOptions, Conditions, HostOptions};
use ninepin::{
    Axis, Fx, Game, Match, Mode, PlayerInput, Pose, Random, Scene, Simulation, Step, Stock, Vec3,
    fx,
};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const WORLD: &str = r#"
start = { at = [0, 0, -6] }
part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [40, 1, 40] } }
part.ball = { at = [0, 0.3, -3], solid = { shape = "sphere", radius = 0.3 }, body = { mass = 20, report_contacts = 5 } }
design.crate = { solid = { shape = "box", size = [0.6, 0.6, 0.6] }, body = { mass = 5 } }
part.low = { copy = "crate", at = [0, 0.3, 0] }
part.high = { copy = "crate", at = [0, 0.9, 0] }
part.bob = { copy = "crate", at = [2, 1, 0] }
joint.rope = { kind = "point", parts = ["bob"], at = [2, 3, 0] }
action.throw = { throw = { part = "ball", speed = 9 } }
"#;

/// Each jump takes away the oldest of three crates, and drops a new one at a random place. So rollbacks
/// cross spawns and removals, as well as joins and leaves.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Rain {
    dropped: u32,
}

impl Game for Rain {
    type Input = ();
    type Event = ();

    const ID: &'static str = "rain";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, _: &Fields) -> Result<Rain, FileError> {
        Ok(Rain { dropped: 0 })
    }

    fn before_physics(
        &mut self,
        Step { scene, inputs, .. }: Step<Rain>,
    ) -> Result<(), ninepin::Error> {
        for (player, _) in inputs.iter().filter(|(_, input)| input.controls.jump) {
            let (name, team) = (
                format!("drop{}", self.dropped % 3),
                scene.being(player).unwrap().profile().unwrap().team(),
            );
            assert_eq!(scene.remove(&*name).is_ok(), self.dropped >= 3);
            let at =
                Vec3::new(scene.random().between(fx!(-2), fx!(2)), fx!(2), i32::from(team).into());
            scene.spawn_as("crate", &name, Pose::at(at)).unwrap();
            self.dropped += 1;
        }
        Ok(())
    }
}

#[test]
fn all_agree_across_spawns_removals_joins_and_leaves() {
    let (first, count) = (sweep("NINEPIN_SEED", 0), sweep("NINEPIN_STORMS", 4));
    let one = |seed| {
        let mut most_dropped = 0;
        let summary = storm::<Match<Rain>>(
            WORLD.as_bytes(),
            seed,
            Duration::from_secs(30),
            |game, player, input, random| {
                game.game().bot(game.scene(), player, input, random);
                input.controls.jump = random.chance(fx!(0.01));
                most_dropped = game.game().dropped.max(most_dropped);
            },
        );
        (summary.unwrap_or_else(|failure| panic!("{failure}")).rollbacks, u64::from(most_dropped))
    };
    let half = |odd| Vec::from_iter((first + odd..first + count).step_by(2).map(one));
    let all = std::thread::scope(|scope| {
        [0, 1].map(|odd| scope.spawn(move || half(odd))).map(|it| it.join().unwrap())
    })
    .concat();
    let (rollbacks, drops) = all.iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    assert!(count < 4 || rollbacks > 50 * count && drops > 5 * count, "{all:?}");
}

#[test]
fn a_lone_player_who_rides_sits_crosses_a_gate_and_falls_limp_is_never_corrected() {
    // A lift with a chair goes up to a gate, which leads into the air.
    let world = r#"
        part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [90, 1, 90] } }
        [part.lift]
        at = [0, 0.1, 0]
        platform.stand_on = { x = [-2, 2], z = [-2, 4] }
        motion.keyframes = [{ over = 2 }, { move = [9, 6, 3], turn = 1, over = 9, ease = true }]
        part.chair = { at = [0, 0, -0.2], seat.rocking = true }
        part.door = { at = [0, 0, 3], gate = { edges = { x = [-2, 2], y = [0, 2] }, shift = [10, 0, 0] } }
    "#;
    let seen = RefCell::new(Vec::new());
    let play = |game: &Match, player, input: &mut PlayerInput, _: &mut Random| {
        let Ok(me) = game.scene().being(player) else { return };
        let mut seen = seen.borrow_mut();
        input.controls.sit = [180, 600].contains(&game.tick());
        input.controls.walk = Axis::new(i32::from(game.tick() > 720).into());
        if seen.last() != Some(&me.mode()) {
            seen.push(me.mode());
        }
    };
    let mut network = Network::new(world.as_bytes(), 1, HostOptions::default(), play).unwrap();
    network.join(Conditions::new(150, 0, fx!(0)), ClientOptions::default()).unwrap();
    network.run(Duration::from_secs(27));

    let stats = network.guests[0].client.stats();
    assert!(stats.rollbacks == 0 && stats.desyncs == 0 && stats.predicted_ticks > 3, "{stats:?}");
    assert!(network.host.simulation().scene().part("player0").unwrap().pose().at.x > fx!(19));
    network.finish().unwrap();
    use Mode::*;
    let story = [
        Standing,
        GoingToSeat,
        SittingDown,
        Seated,
        StandingUp,
        Standing,
        InAir,
        Limp,
        GettingUp,
        Standing,
    ];
    assert_eq!(*seen.borrow(), story);
}

#[test]
fn all_agree_on_a_brawl() {
    let sumo = Stock::WORLDS.iter().find(|world| world.name == "sumo").unwrap().text;
    let bot = |game: &Match, player, input: &mut _, random: &mut _| {
        game.game().bot(game.scene(), player, input, random)
    };
    let summary = storm::<Match>(sumo.as_bytes(), 3, Duration::from_secs(12), bot);
    assert!(summary.unwrap_or_else(|failure| panic!("{failure}")).rollbacks > 20);
}

#[test]
fn all_agree_as_sixteen_vehicles_of_all_kinds_collide_over_a_lossy_network() {
    let world = Stock::WORLDS.iter().find(|world| world.name == "scramble").unwrap().text;
    // Twelve make for the middle of the ring by themselves. Players take the first four, which are of every kind, and follow.
    let world =
        world.replace("brake = 1 }", "pedal = 0.12 }").replacen("pedal = 0.12 }", "brake = 1 }", 4);
    const TAKEN: [&str; 4] = ["bike0", "rally1", "bike2", "tank3"];
    let play =
        |game: &Match, player: ninepin::Player, input: &mut PlayerInput, random: &mut Random| {
            let Ok(me) = game.scene().being(player) else { return };
            let car = game.scene().car(TAKEN[usize::from(player.seat())]).unwrap();
            let door = Vec3::new(Fx::ZERO, Fx::ZERO, -car.vehicle().size().z / 2 - fx!(1.3));
            let left = input.controls.walk_toward(&me, car.part().pose() * door);
            input.controls.run = true;
            input.controls.sit =
                me.mode() == Mode::Standing && left < fx!(1.5) && game.tick().is_multiple_of(30);
            input.controls.pedal = Axis::new(i32::from(car.speed() < fx!(6)).into());
            input.controls.steer = Axis::new(random.between(fx!(-0.1), fx!(0.1)));
        };
    let mut network = Network::new(world.as_bytes(), 1, HostOptions::default(), play).unwrap();
    for _ in TAKEN {
        network.join(Conditions::new(100, 20, fx!(0.05)), ClientOptions::default()).unwrap();
    }
    let mut met = BTreeSet::new();
    for _ in 0..240 {
        network.run(Duration::from_millis(50));
        let scene = network.host.simulation().scene();
        let bodies = Vec::from_iter(scene.cars().map(|car| car.part().body().unwrap().id()));
        for (&a, &b) in bodies.iter().flat_map(|a| bodies.iter().map(move |b| (a, b))) {
            if a != b && scene.physics().separation(a, b, fx!(0.01)).unwrap().is_some() {
                met.insert(a);
            }
        }
    }
    let scene = network.host.simulation().scene();
    let people =
        Vec::from_iter(scene.beings().map(|it| (it.mode(), it.feet(), it.driving().is_some())));
    assert!(TAKEN.iter().all(|it| scene.car(*it).unwrap().driver().is_some()), "{people:?}");
    let has_met = |name: &str| met.contains(&scene.body_of(name).unwrap());
    assert!(met.len() >= 12 && TAKEN.iter().filter(|it| has_met(it)).count() >= 2, "{met:?}");
    for stats in network.guests.iter().map(|guest| guest.client.stats()) {
        assert!(stats.desyncs == 0 && stats.rollbacks > 100, "{stats:?}");
    }
    network.finish().unwrap();
}

#[test]
fn of_two_who_take_one_thing_on_one_tick_exactly_one_has_it_on_every_machine() {
    let world = r#"
        beings.inventory = 1
        action.take.take = { reach = 9 }
        part.floor = { at = [0, -0.5, 0], solid = { shape = "box", size = [40, 1, 40] } }
        part.gem = { at = [0, 0.1, 2], solid = { shape = "sphere", radius = 0.1 }, body.mass = 1 }
    "#;
    let holder =
        |game: &Match| game.scene().part("gem").unwrap().holder().map(|it| it.name().to_owned());
    let (seen, takes) = (RefCell::new(BTreeSet::new()), RefCell::new(BTreeSet::new()));
    let play = |game: &Match, player: ninepin::Player, input: &mut PlayerInput, _: &mut Random| {
        input.controls.action =
            game.scene().action("take").map(|it| it.id()).filter(|_| game.tick() == 300);
        seen.borrow_mut().extend(holder(game).map(|holder| (player.to_string(), holder)));
    };
    let mut network = Network::new(world.as_bytes(), 1, HostOptions::default(), play).unwrap();
    for _ in 0..2 {
        network.join(Conditions::new(150, 0, fx!(0)), ClientOptions::default()).unwrap();
    }
    for _ in 0..1600 {
        network.run(Duration::from_millis(5));
        let scene = network.host.simulation().scene();
        let acts = scene.events().iter().filter(|it| matches!(it, ninepin::Event::Action { .. }));
        takes.borrow_mut().insert(acts.count());
    }
    assert!(takes.borrow().contains(&2), "both acts were sealed into one tick");
    assert!(
        seen.borrow().contains(&("player1".into(), "player1".into())),
        "the loser predicted that it won"
    );
    let mut games = network
        .guests
        .iter()
        .map(|it| it.client.simulation().unwrap())
        .chain([network.host.simulation()]);
    assert!(games.all(|game| holder(game).unwrap() == "player0"));
    drop(games);
    assert!(network.guests.iter().all(|it| it.client.stats().desyncs == 0));
    network.finish().unwrap();
}

/// The inputs and the path are those of the network benchmark, which counts QUIC's own bytes where this estimates them.
#[test]
fn sixteen_players_who_turn_and_aim_each_need_under_8_kb_a_second_up_and_16_down() {
    let play =
        |game: &Match, player: ninepin::Player, input: &mut PlayerInput, random: &mut Random| {
            if (game.tick() + u64::from(player.seat())).is_multiple_of(6) {
                let mut any = |most: Fx| random.between(-most, most);
                input.controls.turn = Axis::new(any(Fx::ONE));
                input.controls.aim =
                    Some(Vec3::new(any(fx!(14)), any(fx!(2)) + fx!(2), any(fx!(3))));
            }
        };
    let mut network = Network::new(WORLD.as_bytes(), 1, HostOptions::default(), play).unwrap();
    for _ in 0..16 {
        network.join(Conditions::new(100, 20, fx!(0.02)), ClientOptions::default()).unwrap();
    }
    let [before, after] = [(); 2].map(|()| {
        network.run(Duration::from_secs(2));
        Vec::from_iter(network.guests.iter().map(|guest| guest.traffic()))
    });
    for (before, after) in before.iter().zip(after) {
        let [up, down] = [0, 1].map(|way| (after[way] - before[way]) / 2);
        assert!(
            (4_000..=8_000).contains(&up) && (8_000..=16_000).contains(&down),
            "{up} and {down}"
        );
    }
    network.finish().unwrap();
}

#[test]
fn all_agree_at_the_other_tick_rates() {
    for (seed, rate) in [(1, 30), (2, 120)] {
        let world = format!("tick_rate = {rate}\n{WORLD}");
        let play = |game: &Match<Rain>, player, input: &mut PlayerInput, random: &mut Random| {
            game.game().bot(game.scene(), player, input, random);
            input.controls.jump = random.chance(fx!(0.01));
        };
        let summary = storm(world.as_bytes(), seed, Duration::from_secs(15), play);
        assert!(summary.unwrap_or_else(|failure| panic!("{failure}")).rollbacks > 0);
    }
}

#[test]
fn a_match_keeps_time_and_predicts_as_long_at_every_tick_rate() {
    for rate in [30_u32, 60, 120] {
        let world = format!("tick_rate = {rate}\n{WORLD}");
        let idle = |_: &Match, _, _: &mut PlayerInput, _: &mut Random| {};
        let mut network = Network::new(world.as_bytes(), 1, HostOptions::default(), idle).unwrap();
        network.join(Conditions::new(100, 0, fx!(0)), ClientOptions::default()).unwrap();
        network.run(Duration::from_secs(5));
        let before = network.host.simulation().tick();
        network.run(Duration::from_secs(2));
        assert!((network.host.simulation().tick() - before).abs_diff(2 * u64::from(rate)) <= 1);
        network.pause_host(Duration::from_secs(2));
        network.run(Duration::from_millis(1500));
        let ahead = network.guests[0].client.stats().predicted_ticks as f64 / f64::from(rate);
        assert!((ahead - 0.75).abs() < 0.04, "{ahead} s at {rate}");
    }
}

#[test]
fn a_renderer_that_reads_only_changes_draws_what_the_whole_frame_has() {
    let sleepers =
        (0..300).map(|k| format!("part.far{k} = {{ copy = 'crate', at = [{}, 0, 99] }}\n", k * 2));
    let world = WORLD.to_owned() + &String::from_iter(sleepers);
    let play = |game: &Match<Rain>, player, input: &mut PlayerInput, random: &mut Random| {
        game.game().bot(game.scene(), player, input, random);
        input.controls.jump = random.chance(fx!(0.01));
    };
    let mut network = Network::new(world.as_bytes(), 3, HostOptions::default(), play).unwrap();
    for _ in 0..3 {
        network.join(Conditions::new(120, 30, fx!(0.05)), ClientOptions::default()).unwrap();
    }
    let (mut drawn, mut random, mut most) = (BTreeMap::new(), Random::new(1), 0);
    for _ in 0..900 {
        network.run(Duration::from_millis(3 + u64::from(random.below(30))));
        let (now, client) = (network.now(), &mut network.guests[0].client);
        let present = client.simulation().map_or(0, |game| game.scene().parts().count());
        // A renderer may take a frame and not read it.
        let Some(frame) = client.frame(now).filter(|_| !random.chance(fx!(0.1))) else { continue };
        if frame.is_whole() {
            drawn.clear();
        } else {
            most = most.max(frame.changes().count());
        }
        for (key, pose) in frame.changes() {
            drawn.remove(&key);
            drawn.extend(pose.map(|pose| (key, pose)));
        }
        assert_eq!((&drawn, drawn.len()), (&BTreeMap::from_iter(frame.poses()), present));
    }
    assert!((5..100).contains(&most) && network.guests[0].client.stats().rollbacks > 20, "{most}");
}
