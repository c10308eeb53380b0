//! What is given in seconds is the same in seconds at every tick rate.

use crate::common::*;

const RATES: [u32; 3] = [30, 60, 120];

fn at_rate(rate: u32, world: &str) -> Match {
    load(&format!("tick_rate = {rate}\n{world}"))
}

/// Plays each row of an inputs file at its time in seconds.
fn play_for(game: &mut Match, rows: &[(f64, &str)], seconds: f64) -> Vec<(f64, String)> {
    let rate = f64::from(game.tick_rate().per_second());
    let rows = rows
        .iter()
        .map(|(time, keys)| format!("[[input]]\ntick = {}\n{keys}\n", (time * rate).round()));
    let events = play(game, &String::from_iter(rows), (seconds * rate).round() as u64);
    events.into_iter().map(|(tick, words)| (tick as f64 / rate, words)).collect()
}

#[test]
fn another_rate_is_refused_with_the_three_that_are_allowed() {
    for rate in ["50", "0", "-60", "60.5", "240", "'fast'"] {
        let error = refusal(&format!("gravity = [0, -9, 0]\ntick_rate = {rate}")).to_string();
        assert!(error.contains("30, 60 or 120") && error.contains("line 2"), "{error}");
    }
}

#[test]
fn a_world_that_names_60_has_the_hashes_of_one_that_names_none() {
    let [mut named, mut plain] = [at_rate(60, BOWLING), load(BOWLING)];
    assert_eq!(play(&mut named, BOWL, 200), play(&mut plain, BOWL, 200));
    assert_eq!(named.hash(), plain.hash());
    assert_ne!(at_rate(120, BOWLING).hash(), load(BOWLING).hash());
}

#[test]
fn a_being_walks_turns_and_jumps_by_the_second() {
    for rate in RATES {
        let mut game = at_rate(rate, &format!("beings.turn_speed = 2\n{FLOOR}"));
        play_for(&mut game, &[(0.0, "walk = 1")], 2.0);
        near(part(&game, "player0").speed().to_f64(), 1.8, 0.001);
        let mut game = at_rate(rate, &format!("beings.turn_speed = 2\n{FLOOR}"));
        play_for(&mut game, &[(0.0, "walk = 0"), (0.5, "turn = 1"), (1.0, "turn = 0")], 2.0);
        near(game.scene().being("player0").unwrap().heading().to_f64(), 1.0, 0.002);

        let mut game = at_rate(rate, FLOOR);
        let script = Script::load(
            format!("input = [{{ tick = 0 }}, {{ tick = {rate}, jump = true }}]"),
            &game,
        )
        .unwrap();
        let heights = script.ticks(u64::from(rate) * 3).map(|inputs| {
            game.step(&inputs);
            at(&game, "player0").y.to_f64()
        });
        let heights = Vec::from_iter(heights);
        let aloft = heights.iter().filter(|&&it| it > 0.02).count() as f64 / f64::from(rate);
        near(heights.into_iter().fold(0.0, f64::max), 4.2 * 4.2 / 2.0 / 9.81, 0.02);
        near(aloft, 2.0 * 4.2 / 9.81, 0.05);
    }
}

#[test]
fn a_car_goes_as_far_and_as_fast() {
    let [slow, usual, fast] = RATES.map(|rate| {
        let car =
            "part.red = { car = { vehicle = 'buggy', pedal = 1, steer = 0.2 }, at = [0, 0.53, 0] }";
        let mut game = at_rate(rate, &format!("{car}\n{FLOOR}{BUGGY}"));
        play_for(&mut game, &[], 4.0);
        (floats(at(&game, "red")), game.scene().car("red").unwrap().speed().to_f64())
    });
    assert!(usual.1 > 5.0);
    for (place, speed) in [slow, fast] {
        assert_near(v(place[0], place[1], place[2]), usual.0, 0.1);
        near(speed, usual.1, 0.03);
    }
}

#[test]
fn a_push_gives_its_force_times_its_time_and_damping_takes_it_away_by_the_second() {
    let world = "gravity = [0, 0, 0]
        design.ball = { solid = { shape = 'sphere', radius = 0.5 }, body.mass = 2 }
        part.free = { copy = 'ball', at = [0, 9, 0] }
        part.damped = { copy = 'ball', at = [0, 19, 0], body = { damping = 0.5, velocity = [4, 0, 0], awake = true } }
        action.go.push = { part = 'free', force = [6, 0, 0], for = 0.5 }";
    for rate in RATES {
        let mut game = at_rate(rate, &format!("{world}\n{FLOOR}"));
        play_for(&mut game, &[(0.2, "action = 'go'")], 2.0);
        assert_near(part(&game, "free").velocity(), [1.5, 0.0, 0.0], 1e-4);
        assert_near(part(&game, "damped").velocity(), [4.0 * f64::exp(-1.0), 0.0, 0.0], 0.007);
    }
}

#[test]
fn an_orbit_takes_its_period() {
    // A mass of 100 pulls a body at 4 m round at 5 m/s.
    let world = "part.sun.gravity_mass = { mass = 100 }
        part.rock = { at = [4, 0, 0], gravity_body.velocity = [0, 0, 5] }";
    let [slow, usual, fast] = RATES.map(|rate| {
        let mut game = at_rate(rate, world);
        play_for(&mut game, &[], 3.0);
        at(&game, "rock")
    });
    assert_eq!([slow, fast], [usual; 2]);
    // Steps of h = 1/120 s give the circle an eccentricity e = ω h / 2, which puts the body up to 4 e r off.
    let off = 4.0 * (1.25 / 120.0 / 2.0) * 4.0;
    assert_near(usual, [4.0 * f64::cos(3.75), 0.0, 4.0 * f64::sin(3.75)], off);
}

#[test]
fn in_each_shipped_world_all_that_no_chance_or_collision_moves_is_where_it_is_at_60() {
    for world in Stock::WORLDS {
        let [slow, usual, fast] = RATES.map(|rate| {
            let mut game = at_rate(rate, world.text);
            play_for(&mut game, &[], 3.0);
            game
        });
        let is_chancy =
            |it: &Part| it.is_dynamic() || it.creature().is_some() || it.being().is_some();
        for one in usual.scene().parts().filter(|it| !is_chancy(it) && !is_chancy(&it.root())) {
            for other in [&slow, &fast].map(|game| part(game, one.name()).pose()) {
                let turn = (other.rotation.inverse() * one.pose().rotation).to_rotation_vector();
                let apart = (other.at - one.pose().at).length().max(turn.length());
                // Some of the savanna's parts follow paths, whose legs take a whole number of ticks.
                let lag = if world.name == "savanna" { one.speed() / 50 } else { Fx::ZERO };
                assert!(apart < fx!(0.002) + lag, "{} in {}: {apart}", one.name(), world.name);
            }
        }
    }
}

#[test]
fn a_float_rides_the_same_waves() {
    let world = "sea.waves = [{ height = 0.6, length = 14, along = [1, 0, 0] }]
        part.cork = { solid = { shape = 'sphere', radius = 0.3 }, body = { density = 500, awake = true } }";
    let [slow, usual, fast] = RATES.map(|rate| {
        let mut game = at_rate(rate, world);
        [(); 6].map(|()| {
            idle(&mut game, rate / 2);
            at(&game, "cork").y.to_f64()
        })
    });
    assert!(usual.iter().any(|height| height.abs() > 0.2));
    for k in 0..6 {
        near(slow[k], usual[k], 0.03);
        near(fast[k], usual[k], 0.03);
    }
}

#[test]
fn a_throw_knocks_pins_down_at_the_same_moment() {
    let [slow, usual, fast] = RATES.map(|rate| {
        let mut game = at_rate(rate, BOWLING);
        let events = play_for(
            &mut game,
            &[(0.0, ""), (0.2, "action = 'bowl'\naim = [-36, 0.3, 298.1]")],
            4.0,
        );
        events.into_iter().find(|event| event.1.starts_with("struck")).unwrap().0
    });
    near(slow, usual, 0.04);
    near(fast, usual, 0.02);
}

#[test]
fn a_short_push_gives_as_much_at_each_rate() {
    for (time, speed) in [("for = 0.05", 30.0), ("for = 0.02", 10.0), ("at = [0, 0, 0]", 10.0)] {
        let world = format!(
            "gravity = [0, 0, 0]
            part.x = {{ at = [0, 9, 0], solid = {{ shape = 'sphere', radius = 0.5 }}, body.mass = 1 }}
            action.go.push = {{ part = 'x', force = [0, 0, 600], {time} }}\n{FLOOR}"
        );
        for rate in RATES {
            let mut game = at_rate(rate, &world);
            play_for(&mut game, &[(0.2, "action = 'go'")], 0.5);
            assert_near(part(&game, "x").velocity(), [0.0, 0.0, speed], 1e-4);
        }
    }
}

#[test]
fn a_round_that_ends_between_ticks_takes_as_long_at_each_rate() {
    let world = "
        wind = { velocity = [5, 0, 0], veer = 1, period = 0.75 }
        part.belt.motion = { keyframes = [{ move = [0.1, 0, 0], over = 0.05 }], repeat = 'loop' }
        part.door.motion.keyframes = [{ move = [1, 0, 0], over = 0.25 }]
        part.boat.motion = { period = 0.75, rock = { move = [1, 0, 0] } }
        part.gull.motion.fly = { through = [[9, 5, 0], [3, 7, 8]], speed = 7, perch = 0.25 }
        part.sheep.motion.wander = { radius = 3, speed = 1.7 }
        part.lamb.motion.wander = { leader = 'sheep' }";
    let mut games = RATES.map(|rate| at_rate(rate, world));
    for thirtieths in 1..=900 {
        games.iter_mut().zip(RATES).for_each(|(game, rate)| idle(game, rate / 30));
        let time = f64::from(thirtieths) / 30.0;
        let swing = (time / 0.75 * std::f64::consts::TAU).sin();
        for game in &games {
            for (name, x) in
                [("belt", 2.0 * time), ("door", (4.0 * time).min(1.0)), ("boat", swing)]
            {
                near(at(game, name).x.to_f64(), x, 1e-5);
            }
            // A follower's lag is a whole number of ticks at 120 Hz.
            for (name, bound) in [("gull", 1e-5), ("sheep", 1e-5), ("lamb", 0.02)] {
                assert_near(at(game, name), floats(at(&games[1], name)), bound);
            }
        }
    }
}
