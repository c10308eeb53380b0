//! Beings in running worlds, and all that they use.

mod agility;
mod areas;
mod brawling;
mod crushing;
mod domains;
mod files;
mod gates;
mod harbour;
mod hit_zones;
mod landing;
mod planets;
mod platforms;
mod propelling;
mod ragdolls;
mod roaming;
mod seats;
mod terrain;
mod walking;

use crate::common::*;

const G: f64 = 9.81;

/// A world with player 0 in it.
struct Walk {
    game: Match,
    controls: Controls,
    /// Each with its tick, as it stands in a trace.
    events: Vec<(u64, serde_json::Value)>,
    inputs: TickInputs<PlayerInput>,
}

impl Walk {
    /// The player has joined, and one tick has gone by.
    fn new(world: &str) -> Walk {
        let mut walk = Walk {
            game: load(world),
            controls: Controls::default(),
            events: Vec::new(),
            inputs: TickInputs::default(),
        };
        walk.run(1);
        walk
    }

    fn on_floor(world: &str) -> Walk {
        Walk::new(&format!("{world}\n{FLOOR}"))
    }

    fn run(&mut self, ticks: usize) -> &mut Walk {
        let before = saturations();
        for _ in 0..ticks {
            self.inputs = self.inputs.next();
            self.inputs.set(player(0), self.controls.into());
            self.game.step(&self.inputs);
            self.controls = self.controls.held();
            let tick = self.game.tick();
            self.events.extend(
                self.game.events().iter().map(|it| (tick, serde_json::to_value(it).unwrap())),
            );
        }
        assert_eq!(saturations(), before, "a number overflowed");
        self
    }

    /// Gives how many ticks it took.
    #[track_caller]
    fn until(&mut self, most: usize, is_done: impl Fn(Being) -> bool) -> usize {
        let ticks = (1..=most).find(|_| is_done(self.run(1).me()));
        ticks.unwrap_or_else(|| panic!("it is still {:?} at {:?}", self.me().mode(), self.feet()))
    }

    #[track_caller]
    fn until_mode(&mut self, mode: Mode) -> usize {
        self.until(3000, |me| me.mode() == mode)
    }

    fn go(&mut self, walk: f64) -> &mut Walk {
        self.controls.walk = Axis::new(n(walk));
        self
    }

    fn act(&mut self, name: &str) -> &mut Walk {
        self.controls.action = Some(self.game.scene().action(name).unwrap().id());
        self.run(1)
    }

    fn me(&self) -> Being<'_> {
        self.game.scene().being(player(0)).unwrap()
    }

    fn feet(&self) -> [f64; 3] {
        floats(self.me().feet())
    }

    fn scene(&mut self) -> &mut Scene {
        self.game.scene_mut()
    }

    fn told(&self, event: &str) -> Vec<&serde_json::Value> {
        self.events.iter().map(|it| &it.1).filter(|it| it["event"] == event).collect()
    }

    /// A number in the one event of this kind.
    #[track_caller]
    fn figure(&self, event: &str, key: &str) -> f64 {
        let [one] = self.told(event)[..] else { panic!("{:?}", self.events) };
        one[key].as_f64().unwrap()
    }
}

/// A still box between two corners, as a line of a world file.
fn block(name: &str, from: [f64; 3], to: [f64; 3]) -> String {
    let (at, size) =
        ([0, 1, 2].map(|k| (from[k] + to[k]) / 2.0), [0, 1, 2].map(|k| to[k] - from[k]));
    format!("part.{name} = {{ at = {at:?}, solid = {{ shape = 'box', size = {size:?} }} }}\n")
}
