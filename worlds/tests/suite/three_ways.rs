//! Each rule's own scenario, played on still ground, on a deck that moves steadily, and on the far side of a planet.
//! The three must tell the same events, and leave the same parts in the same places on their stage.

use crate::common::*;

const RADIUS: f64 = 500.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Still,
    Deck,
    Planet,
}

/// A scenario under way. Its places are in the frame of the part `stage`, and player 0 starts at that one's origin.
struct Play {
    way: Way,
    game: Match,
    inputs: TickInputs<PlayerInput<()>>,
    events: Vec<(u64, String)>,
    places: Vec<(String, [f64; 3])>,
}

impl Play {
    /// In `parts`, a line that begins with `@` is a part on the stage.
    fn new(way: Way, parts: &str) -> Play {
        let floor = "solid = { shape = 'box', size = [120, 1, 120], at = [0, -0.5, 0] }";
        let stage = match way {
            Way::Still => format!("part.stage = {{ {floor} }}"),
            Way::Deck => format!(
                "part.stage = {{ {floor}, motion.keyframes = [{{ move = [3000, 0, -2400], over = 600 }}] }}"
            ),
            Way::Planet => format!(
                "gravity = [0, 0, 0]
                start.at = [0, -{RADIUS}, 0]
                part.planet = {{ solid = {{ shape = 'sphere', radius = {RADIUS} }}, gravity.radius = {RADIUS} }}
                part.stage = {{ at = [0, -{RADIUS}, 0], rotation = {{ angle = '180 deg', about = [0, 0, 1] }} }}"
            ),
        };
        let line = |line: &str| match line.trim().strip_prefix('@') {
            Some(part) => format!("part.{}\n", part.replacen("= {", "= { parent = 'stage',", 1)),
            None => format!("{line}\n"),
        };
        let game = load(&format!("{stage}\n{}", String::from_iter(parts.lines().map(line))));
        Play { way, game, inputs: TickInputs::default(), events: Vec::new(), places: Vec::new() }
    }

    fn scene(&mut self) -> &mut Scene {
        self.game.scene_mut()
    }

    fn pose(&self, at: [f64; 3]) -> Pose {
        part(&self.game, "stage").pose() * Pose::at(v(at[0], at[1], at[2]))
    }

    fn way_of(&self, [x, y, z]: [f64; 3]) -> Vec3 {
        part(&self.game, "stage").pose().rotation * v(x, y, z)
    }

    /// Holds player 0's controls for some seconds. One-shots are pressed on the first tick.
    fn hold(&mut self, seconds: f64, set: impl Fn(&mut Controls)) {
        let before = saturations();
        for tick in 0..(seconds * 60.0).round() as u32 {
            let mut input = PlayerInput::<()>::default();
            set(&mut input.controls);
            self.inputs = self.inputs.next();
            self.inputs.set(player(0), if tick == 0 { input } else { input.held() });
            self.game.step(&self.inputs);
            for event in self.game.events() {
                let json = serde_json::to_value(event).unwrap();
                let words = ["event", "query", "part", "by"].map(|key| json[key].as_str());
                // Physics has these of sleepers alone, and nothing sleeps on a deck.
                if !["struck", "came_to_rest"].contains(&words[0].unwrap()) {
                    self.events.push((
                        self.game.tick(),
                        Vec::from_iter(words.into_iter().flatten()).join(" "),
                    ));
                }
            }
        }
        assert_eq!(saturations(), before, "a number overflowed");
    }

    fn wait(&mut self, seconds: f64) {
        self.hold(seconds, |_| {});
    }

    fn walk(&mut self, seconds: f64) {
        self.hold(seconds, |it| it.walk = Axis::new(Fx::ONE));
    }

    fn act(&mut self, name: &str, then: f64) {
        let action = self.game.scene().action(name).unwrap().id();
        self.hold(then, |it| it.action = Some(action));
    }

    fn push(&mut self, name: &str, impulse: [f64; 3]) {
        let impulse = self.way_of(impulse);
        self.scene().apply_impulse(name, impulse).unwrap();
    }

    /// Where a part is, with its height over the ground. The three ways must agree on it.
    fn note(&mut self, name: &str) -> [f64; 3] {
        let at = at(&self.game, name);
        let mut place = floats(part(&self.game, "stage").pose().to_local(at));
        if self.way == Way::Planet {
            place[1] = at.length().to_f64() - RADIUS;
        }
        self.places.push((format!("{name} at tick {}", self.game.tick()), place));
        place
    }

    #[track_caller]
    fn expect(&mut self, name: &str, expected: [f64; 3], tolerance: f64) {
        let place = self.note(name);
        let is_near = (0..3).all(|k| (place[k] - expected[k]).abs() <= tolerance);
        assert!(is_near, "{:?}: {name} is at {place:?}, and not at {expected:?}", self.way);
    }

    #[track_caller]
    fn told(&self, words: &str, times: usize) {
        assert_eq!(
            ticks_of(&self.events, words).len(),
            times,
            "{:?}: {words} in {:?}",
            self.way,
            self.events
        );
    }

    fn is_upright(&self, name: &str) -> bool {
        let Pose { at, rotation } = part(&self.game, name).pose();
        self.game.scene().up(at).dot(rotation * Vec3::Y) > n(0.99)
    }
}

/// They agree on places to `metres`, and on when each event comes to a quarter of a second.
fn three_ways(parts: &str, metres: f64, scenario: impl Fn(&mut Play)) {
    let [still, others @ ..] = [Way::Still, Way::Deck, Way::Planet].map(|way| {
        let mut play = Play::new(way, parts);
        scenario(&mut play);
        play.events.sort_by(|a, b| a.1.cmp(&b.1));
        play
    });
    for other in others {
        let agree =
            |(a, b): (&(u64, String), &(u64, String))| a.1 == b.1 && a.0.abs_diff(b.0) <= 15;
        let is_same = still.events.len() == other.events.len()
            && still.events.iter().zip(&other.events).all(agree);
        assert!(is_same, "{:?} has\n{:?} for\n{:?}", other.way, other.events, still.events);
        for ((what, a), (_, b)) in still.places.iter().zip(&other.places) {
            assert!(
                (0..3).all(|k| (a[k] - b[k]).abs() <= metres),
                "{:?}: {what} is at {b:?}, for {a:?}",
                other.way
            );
        }
    }
}

const BOX: &str = "solid = { shape = 'box', size = [0.4, 0.4, 0.4] }, body.mass = 3";

const BUGGY: &str = "
vehicle.buggy.body = { length = 3.6, width = 1.8, height = 0.7, mass = 1100, centre = [0, -0.15, 0] }
vehicle.buggy.engine = { spin_speed = 30, spin_torque = 400, brake_torque = 900, coast_torque = 30 }
vehicle.buggy.hit = { speed = 3, damage = 1 }
vehicle.buggy.axles = [{ at = 1.2, track = 1.6, mount = 0.1, steered = true, wheel = { radius = 0.4, mass = 25, friction = 1.2 }, \
    spring = { stiffness = 40000, length = 0.35, travel = 0.3, sag = 0.12 }, damper = { bump = 2500, rebound = 3500 }, \
    bump_stop = { length = 0.06, stiffness = 80000 } }, { at = -1.2, steered = false, driven = true }]";

#[test]
fn a_being_walks_jumps_falls_limp_gets_up_and_is_recovered() {
    three_ways("", 0.25, |play| {
        play.walk(2.0);
        play.hold(1.5, |it| it.jump = true);
        let there = play.note("player0");
        assert!(there[2] > 2.0 && there[1].abs() < 0.01, "{there:?}");
        play.scene().go_limp(player(0), Vec3::ZERO).unwrap();
        let events = play.events.len();
        play.wait(12.0);
        play.told("got_up", 1);
        // How a ragdoll folds is chaotic.
        play.events.truncate(events);
        play.scene().recover(player(0)).unwrap();
        play.wait(1.0);
        play.expect("player0", [0.0; 3], 0.01);
    });
}

#[test]
fn a_late_joiner_starts_where_the_start_has_gone() {
    three_ways("", 0.01, |play| {
        (0..300).for_each(|_| play.game.step(&TickInputs::default()));
        play.wait(1.0);
        play.expect("player0", [0.0; 3], 0.01);
    });
}

#[test]
fn a_being_grabs_and_hurls() {
    let parts = format!(
        "@crate = {{ at = [0, 0.2, 1], {BOX} }}\naction.grab.grab = {{}}\naction.hurl.hurl = {{ speed = 5, lift = 2 }}"
    );
    three_ways(&parts, 0.3, |play| {
        play.act("grab", 1.0);
        play.act("hurl", 0.6);
        // 5 m/s for 0.6 s, from just in front.
        assert!((3.3..4.2).contains(&play.note("crate")[2]));
    });
}

#[test]
fn a_ball_is_bowled_at_a_pin_and_both_settle_and_glide_home() {
    let parts = "props.lawn = { quiet_for = 2 }
        @ball = { prop = 'lawn', at = [2, 0.25, -1], solid = { shape = 'sphere', radius = 0.25 }, body = { mass = 5, rolling_resistance = 0.05 } }
        @pin = { prop = 'lawn', tags = ['pin'], at = [0, 0.5, 4], solid = { shape = 'box', size = [0.2, 1, 0.2] }, body.mass = 0.5 }
        @spare = { prop = 'lawn', at = [3, 0.5, 0], solid = { shape = 'box', size = [0.2, 1, 0.2] }, body.mass = 0.5 }
        action.bowl = { offered = 'ball.at_home and spare.asleep', throw = { part = 'ball', speed = 5, ahead = 1, flat = true, rolling = true } }";
    three_ways(parts, 0.1, |play| {
        play.wait(1.0);
        play.act("bowl", 0.4);
        play.expect("ball", [0.0, 0.25, 3.0], 0.1);
        play.wait(30.0);
        ["knocked_down pin", "glide_ended ball", "glide_ended pin"]
            .into_iter()
            .for_each(|it| play.told(it, 1));
        play.told("glide_started spare", 0);
        play.expect("ball", [2.0, 0.25, -1.0], 0.02);
        play.expect("pin", [0.0, 0.5, 4.0], 0.02);
        assert_eq!(part(&play.game, "pin").prop_mode(), Some(PropMode::AtHome));
        // When they settle depends on how the pin tumbles.
        play.events.retain(|it| !it.1.starts_with("glide"));
    });
}

#[test]
fn a_glide_rises_over_its_floor_and_a_reset_and_a_spawn_are_still_on_it() {
    three_ways(
        &format!("@crate = {{ at = [2, 0.2, 0], {BOX} }}\ndesign.more = {{ {BOX} }}"),
        0.03,
        |play| {
            play.wait(0.5);
            let to = play.pose([2.0, 0.2, 4.0]);
            play.scene().glide("crate", to, Glide::new(60, Fx::ONE)).unwrap();
            play.wait(0.5);
            play.expect("crate", [2.0, 1.2, 2.0], 0.02);
            play.wait(1.5);
            play.expect("crate", [2.0, 0.2, 4.0], 0.03);
            play.scene().reset("crate").unwrap();
            let pose = play.pose([-2.0, 0.2, 0.0]);
            play.scene().spawn_as("more", "new", pose).unwrap();
            play.wait(1.0);
            play.expect("crate", [2.0, 0.2, 0.0], 0.02);
            play.expect("new", [-2.0, 0.2, 0.0], 0.02);
        },
    );
}

#[test]
fn a_thing_is_taken_carried_off_and_dropped_in_front() {
    let parts = format!(
        "beings.inventory = 2\n@thing = {{ at = [0.5, 0.2, 0.5], {BOX} }}\naction.take.take = {{}}\naction.drop.drop = {{}}"
    );
    three_ways(&parts, 0.05, |play| {
        play.act("take", 0.5);
        play.walk(1.0);
        play.wait(1.0);
        play.act("drop", 1.5);
        let feet = play.note("player0");
        play.expect("thing", [0.0, 0.2, feet[2] + 0.7], 0.1);
    });
}

#[test]
fn a_being_sits_on_a_fixed_seat_and_on_a_loose_one() {
    for body in [
        "",
        ", solid = { shape = 'box', size = [0.5, 0.4, 0.5], at = [0, 0.2, 0] }, body.mass = 20",
    ] {
        three_ways(&format!("@stool = {{ at = [1, 0, 1], seat = {{}}{body} }}"), 0.05, |play| {
            play.wait(0.2);
            play.hold(6.0, |it| it.sit = true);
            play.told("sat player0", 1);
            play.expect("player0", [1.0, 0.0, 1.6], 0.05);
            play.hold(3.0, |it| it.jump = true);
            play.told("stood player0", 1);
            play.expect("player0", [1.0, 0.0, 1.6], 0.05);
        });
    }
}

#[test]
fn a_parked_car_hits_nobody_and_a_driven_one_does_and_takes_its_driver_through_a_gate() {
    let parts = format!(
        "{BUGGY}
        @car = {{ car = 'buggy', at = [0, 0.53, -1.3] }}
        @leaner = {{ being = true, at = [-2.05, 0, -1.3] }}
        @victim = {{ being = true, at = [12, 0, -1.3] }}
        @gate = {{ at = [20, 0, 0], rotation = '90 deg', gate = {{ edges = {{ x = [-5, 5], y = [-1, 4] }}, props = true, when = 'visitor', to = 'exit' }} }}
        @exit = {{ at = [-3, 0, 5], rotation = '90 deg' }}
        @between = {{ at = [9, 0, 2], area = {{ shape = 'sphere', radius = 2, senses = 'visitors' }} }}"
    );
    three_ways(&parts, 0.5, |play| {
        play.wait(0.2);
        play.hold(4.0, |it| it.sit = true);
        assert!(play.game.scene().car("car").unwrap().speed().abs() < n(0.05), "{:?}", play.way);
        play.told("hit", 0);
        while ticks_of(&play.events, "crossed").is_empty() {
            play.hold(1.0 / 60.0, |it| it.throttle = Axis::new(Fx::ONE));
            assert!(play.game.tick() < 900, "{:?}", play.way);
        }
        play.hold(3.0, |it| it.brake = Axis::new(Fx::ONE));
        let [car, driver] = ["car", "player0"].map(|it| play.note(it));
        assert!(
            (car[2] - 5.0).abs() < 0.5 && (driver[2] - 5.0).abs() < 1.0 && play.is_upright("car"),
            "{car:?} {driver:?}"
        );
        play.told("hit victim car", 1);
        play.told("hit leaner", 0);
        play.told("entered", 0);
        play.events.retain(|it| !it.1.contains("victim") || it.1.starts_with("hit"));
    });
}

#[test]
fn a_stranded_car_is_righted() {
    three_ways(
        &format!(
            "{BUGGY}\n@car = {{ car = 'buggy', at = [4, 1, 0], rotation = {{ angle = '180 deg', about = [1, 0, 0] }}, body.awake = true }}"
        ),
        0.1,
        |play| {
            play.wait(3.0);
            assert!(play.game.scene().car("car").unwrap().is_stranded(), "{:?}", play.way);
            play.scene().right_car("car").unwrap();
            play.wait(2.0);
            play.expect("car", [4.0, 0.53, 0.0], 0.1);
            assert!(play.is_upright("car") && !play.game.scene().car("car").unwrap().is_stranded());
        },
    );
}

#[test]
fn areas_sense_a_walker_and_a_fast_ball_and_a_query_sees_it() {
    let parts = "@porch = { at = [0, 0, 2], area = { shape = 'box', size = [2, 2, 1], held = 0.2 } }
        @hoop = { at = [3, 1, 5], area = { shape = 'box', size = [2, 2, 0.1], tag = 'ball' } }
        @ball = { tags = ['ball'], at = [3, 0.2, 0], solid = { shape = 'sphere', radius = 0.2 }, body.mass = 1 }
        @eye = { at = [-1, 1, 1] }
        query.beam = { kind = 'cast', on = 'eye', travel = [2, 0, 0] }";
    three_ways(parts, 0.05, |play| {
        play.walk(3.0);
        play.push("ball", [0.0, 3.0, 30.0]);
        play.wait(0.5);
        for words in [
            "entered porch",
            "held porch",
            "left porch",
            "entered hoop ball",
            "left hoop ball",
            "found beam",
            "lost beam",
        ] {
            play.told(words, 1);
        }
    });
}

#[test]
fn a_gate_sends_a_being_and_a_prop_to_its_arrival() {
    let parts = format!(
        "@gate = {{ at = [0, 0, 2], gate = {{ edges = {{ x = [-3, 3], y = [0, 3] }}, props = true, to = 'exit' }} }}
        @exit = {{ at = [6, 0, -3], rotation = '90 deg' }}
        @crate = {{ at = [2, 0.2, 1.5], {BOX} }}"
    );
    three_ways(&parts, 0.1, |play| {
        play.wait(0.2);
        play.push("crate", [0.0, 0.0, 15.0]);
        play.wait(2.0);
        let place = play.note("crate");
        assert!(
            place[0] > 6.5 && (place[2] + 3.0).abs() < 0.05 && play.is_upright("crate"),
            "{place:?}"
        );
        play.walk(2.0);
        play.wait(0.5);
        play.told("crossed gate", 2);
        assert!(play.note("player0")[0] > 6.0 && play.is_upright("player0"));
    });
}

#[test]
fn a_swimmer_rises_in_an_underwater_area() {
    let parts = "beings.water_speed = 1.5\n@pool = { area = { shape = 'box', x = [-4, 4], y = [-1, 4], z = [-4, 4], underwater = true } }";
    three_ways(parts, 0.05, |play| {
        play.hold(6.0, |it| it.propel[1] = Axis::new(Fx::ONE));
        assert_eq!(play.game.scene().being(player(0)).unwrap().mode(), Mode::Swimming);
        // Seven tenths of it are under water.
        let height = play.game.scene().being(player(0)).unwrap().character().def().height.to_f64();
        play.expect("player0", [0.0, 4.0 - 0.7 * height, 0.0], 0.05);
    });
}

#[test]
fn a_rock_is_slung_round_a_mass_through_a_wormhole_and_into_a_zone() {
    let parts = "@tee = { at = [0, 1, 0] }
        @hole = { at = [3, 1, 6], gravity_mass = { mass = 30, radius = 0.5 } }
        @mouth = { at = [1.5, 1, 12], wormhole = { to = 'far', radius = 2 } }
        @far = { at = [-8, 1, 0] }
        @goal = { at = [-7, 1, 6], capture_zone = { radius = 2, releases = false } }
        part.rock = { gravity_body.pool = 'rocks' }
        action.sling.launch = { pool = 'rocks', from = 'tee', speed = 10, level = true }";
    three_ways(parts, 0.2, |play| {
        play.wait(0.2);
        let sling = play.game.scene().action("sling").unwrap().id();
        let line = play.game.scene().aim_line_of(sling, player(0), None, 600).unwrap();
        assert_eq!(line.end, AimEnd::Captured(part(&play.game, "goal").id()), "{:?}", play.way);
        play.act("sling", 1.2);
        play.note("rock");
        play.wait(0.6);
        ["warped rock", "captured rock"].into_iter().for_each(|it| play.told(it, 1));
    });
}

#[test]
fn motions_rock_wander_and_fly_and_borrow_a_body() {
    let parts = format!(
        "@boat = {{ at = [3, 1, 0], motion = {{ period = 4, rock.move = [0, 0.5, 0] }} }}
        @deer = {{ at = [0, 0, 5], motion.wander = {{ radius = 3, seed = 1 }} }}
        @gull = {{ at = [0, 5, 0], motion.fly.through = [[9, 1, 0], [9, 2, 9], [0, 1, 9]] }}
        @crate = {{ at = [-2, 0.2, 0], {BOX} }}
        motion.slide.keyframes = [{{ move = [0, 0, 3], over = 1 }}]
        action.slide.start = {{ part = 'crate', motion = 'slide' }}"
    );
    three_ways(&parts, 0.2, |play| {
        play.act("slide", 1.0);
        play.expect("boat", [3.0, 1.5, 0.0], 0.02);
        play.wait(2.0);
        play.expect("crate", [-2.0, 0.2, 3.0], 0.03);
        assert!(play.note("deer")[1].abs() < 0.01 && play.is_upright("deer"));
        assert!(play.note("gull")[1] > 5.0);
    });
}

#[test]
fn a_creature_roams_its_range_and_flees() {
    let parts = "@zebra = { at = [10, 0, 0], roam = { radius = 12, leg = [5, 9], pause = 1, wary_of = 'lion', flee_distance = 6 } }
        design.lion.roam = { kind = 'lion', pause = 100 }";
    three_ways(parts, f64::INFINITY, |play| {
        let mut walked = 0.0;
        for _ in 0..40 {
            let from = play.note("zebra");
            play.wait(1.0);
            let to = play.note("zebra");
            walked += (to[0] - from[0]).hypot(to[2] - from[2]);
            assert!(
                (to[0] - 10.0).hypot(to[2]) < 12.5
                    && to[1].abs() < 0.03
                    && play.is_upright("zebra"),
                "{:?}: {to:?}",
                play.way
            );
        }
        assert!(walked > 20.0, "{:?}: {walked}", play.way);
        let beside = part(&play.game, "zebra").pose() * Pose::at(v(2.0, 0.0, 0.0));
        play.scene().spawn_as("lion", "lion", beside).unwrap();
        play.wait(4.0);
        let [zebra, lion] = ["zebra", "lion"].map(|it| play.note(it));
        assert!(
            (zebra[0] - lion[0]).hypot(zebra[2] - lion[2]) > 6.0,
            "{:?}: {zebra:?} {lion:?}",
            play.way
        );
        play.told("fled zebra", 1);
    });
}

#[test]
fn a_body_falls_straight_and_a_poke_moves_another() {
    let parts = format!(
        "@bob = {{ at = [2, 2, 0], {BOX} }}
        @crate = {{ at = [0, 0.2, 3], {BOX} }}
        action.poke.poke = {{ impulse = 9, reach = 9 }}"
    );
    three_ways(&parts, 0.1, |play| {
        play.scene().wake("bob").unwrap();
        play.wait(1.5);
        play.expect("bob", [2.0, 0.2, 0.0], 0.05);
        let (poke, aim) =
            (play.game.scene().action("poke").unwrap().id(), play.pose([0.0, 0.2, 3.0]).at);
        play.hold(1.5, |it| (it.action, it.aim) = (Some(poke), Some(aim)));
        assert!(play.note("crate")[2] > 3.1);
    });
}
