//! Bots on the island.

use super::*;
use ninepin_dynamics::Filter;
use std::collections::BTreeMap;

pub struct Crowd {
    pub game: Match,
    /// Of each kind of event.
    pub counts: BTreeMap<String, usize>,
    bots: Vec<(Random, PlayerInput)>,
    inputs: TickInputs<PlayerInput>,
}

impl Crowd {
    pub fn new(world: &str, bots: u64, seed: u64) -> Crowd {
        let bots =
            (0..bots).map(|k| (Random::new(seed * 1000 + k), PlayerInput::default())).collect();
        Crowd {
            game: load(shipped(world)),
            counts: BTreeMap::new(),
            bots,
            inputs: TickInputs::default(),
        }
    }

    pub fn run(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.inputs = self.inputs.next();
            for (seat, (random, input)) in self.bots.iter_mut().enumerate() {
                *input = input.held();
                self.game.game().bot(self.game.scene(), player(seat), input, random);
                self.inputs.set(player(seat), input.clone());
            }
            self.game.step(&self.inputs);
            for event in self.game.events() {
                let kind =
                    serde_json::to_value(event).unwrap()["event"].as_str().unwrap().to_owned();
                *self.counts.entry(kind).or_default() += 1;
            }
        }
        assert_eq!(saturations(), 0);
    }
}

/// Every second it looks for a being that is in a still solid or under the land, and all the time for one that
/// goes to and fro while its controls stay the same.
fn roam(seed: u64, bots: u64, seconds: u64) -> BTreeMap<String, usize> {
    let mut crowd = Crowd::new("island", bots, seed);
    let scenery = ["ground", "solids"].map(|name| crowd.game.scene().layer(name).unwrap().on);
    let (mut paths, mut rides) = (vec![(Vec3::ZERO, Vec3::ZERO, 0, false); bots as usize], 0);
    for tick in 1..=seconds * 60 {
        crowd.run(1);
        let scene = crowd.game.scene();
        for (being, (was, last, turns, was_inside)) in scene.beings().zip(&mut paths) {
            let (feet, name) = (being.feet(), being.part().name());
            let stride = feet - std::mem::replace(was, feet);
            let is_back = stride.dot(*last) < -stride.length() * last.length() / 2
                && stride.length() > fx!(0.0005);
            *turns = if is_back && being.mode() != Mode::Limp {
                *turns + 10
            } else {
                (*turns - 1).max(0)
            };
            *last = if stride == Vec3::ZERO { *last } else { stride };
            assert!(*turns < 60, "seed {seed}: {name} jitters at {feet:?} on tick {tick}");
            if !matches!(tick % 60, 59 | 0) {
                continue;
            }
            rides += usize::from(tick % 60 == 0 && being.floor().is_some() && feet.y > fx!(20));
            let lowest = if being.mode() == Mode::Limp { being.pelvis() } else { feet };
            let land = scene.land_height(lowest.x, lowest.z);
            assert!(
                land.is_none_or(|land| lowest.y > land - fx!(0.001)),
                "seed {seed}: {name} is under the land at {feet:?}"
            );
            let body = being.part().body().filter(|_| being.mode() != Mode::Limp);
            let hits = body.map(|it| {
                scene.physics().contacts(
                    it.shape(),
                    it.pose(),
                    fx!(-0.001),
                    Filter::layers(scenery[0] | scenery[1]),
                )
            });
            // What moves may be passing through one that it has squeezed, but only for a moment.
            let counts =
                |body| tick == seconds * 60 || scene.physics().body(body).unwrap().is_asleep();
            let inside = hits.into_iter().flatten().find(|hit| counts(hit.body));
            // A slot shuts on one that is half out of it, and the next step pushes that clear.
            let stays = std::mem::replace(was_inside, inside.is_some()) && tick % 60 == 0;
            assert!(
                inside.is_none() || !stays && tick < seconds * 60,
                "seed {seed}: {name} is in {inside:?} at {feet:?} on tick {tick}"
            );
        }
    }
    crowd.counts.insert("seconds aloft".into(), rides);
    crowd.counts
}

/// `NINEPIN_MINUTES=10` is the long sweep.
#[test]
fn a_hundred_bots_roam_the_island_and_use_all_that_is_on_it() {
    let seconds = sweep("NINEPIN_MINUTES", 2) * 60;
    let first = sweep("NINEPIN_SEED", 0);
    let halves = std::thread::scope(|scope| {
        [first, first + 1]
            .map(|seed| scope.spawn(move || roam(seed, 50, seconds)))
            .map(|it| it.join().unwrap())
    });
    println!("{halves:?}");
    for what in [
        "sat",
        "stood",
        "crossed",
        "entered",
        "thrown",
        "jumped",
        "went_limp",
        "got_up",
        "seconds aloft",
    ] {
        assert!(halves.iter().any(|counts| counts.get(what) > Some(&0)), "{what}");
    }
}
