//! The game that the `ninepin` command plays. It is content, and no part of the library: it uses only the public API,
//! as its test in `tests/suite/layout.rs` shows by building it from outside.

mod bot;
mod ring;

pub(crate) use bot::play_as_bot;

use ninepin_fixed::{Fx, fx};
use ninepin_worlds::file::{Fields, FileError, kinds::Flag};
use ninepin_worlds::{Error, Event, Game, Named, PartId, Scene, ShippedWorld, Step};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A pin that leans more than 45° from how it stands at home is down. This is the cosine.
const UPRIGHT: Fx = fx!(0.70710678);

ninepin_worlds::keys! {
    /// The stock game's `[game]` table.
    pub struct StockSpec {
        /// If true, a player scores 1 for each being that it puts out of the world, and -1 for going out.
        ring_outs: Flag = false,
    }
}

/// The built-in rules, a count of how often a part tagged `pin` has been knocked down, and in a world whose
/// `[game]` has `ring_outs = true`, a score for each player. It also adds up the points of capture zones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stock {
    /// The world has no part that is tagged `pin`.
    #[serde(default)]
    is_without_pins: bool,
    down: BTreeSet<PartId>,
    knocked_down: u32,
    ring: Option<ring::Ring>,
    /// What capture zones have given, by the name of the being that launched.
    #[serde(default)]
    points: Vec<(String, i64)>,
}

/// The events of [`Stock`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StockEvent {
    /// A pin has fallen, for the first time since it was last set up.
    KnockedDown {
        /// The pin.
        part: Named,
    },
    /// A being is out of the ring.
    RingOut {
        /// The being.
        part: Named,
        /// The being that put it out, if one did.
        by: Option<Named>,
    },
}

impl Game for Stock {
    type Input = ();
    type Event = StockEvent;

    const ID: &'static str = "ninepin";
    const REVISION: u32 = 4;
    const WORLDS: &'static [ShippedWorld] = &[
        ShippedWorld::new(
            "bowling",
            "Ten pins and a ball on a lawn; they settle, then glide home",
            include_str!("../shipped/bowling.toml"),
        ),
        ShippedWorld::new(
            "pyramid",
            "A pyramid of 55 crates, and a ball to throw at it",
            include_str!("../shipped/pyramid.toml"),
        ),
        ShippedWorld::new(
            "playground",
            "Every shape and joint: a chain, a door, a lift, a bridge that breaks, a bullet",
            include_str!("../shipped/playground.toml"),
        ),
        ShippedWorld::new(
            "island",
            "A beach, hills, a cliff, the bowling lawn, a cottage with a gate, and a balloon ride",
            include_str!("../shipped/island.toml"),
        ),
        ShippedWorld::new(
            "sumo",
            "Eight players shove each other and throw crates on a tilting platform",
            include_str!("../shipped/sumo.toml"),
        ),
        ShippedWorld::new(
            "buggy",
            "Eight cars among hills, with a ramp, mud, ice and crates to scatter",
            include_str!("../shipped/buggy.toml"),
        ),
        ShippedWorld::new(
            "scramble",
            "Motorcycles, rally cars and tracked carriers, with ramps and logs",
            include_str!("../shipped/scramble.toml"),
        ),
        ShippedWorld::new(
            "space-golf",
            "Sling rocks round a black hole and through a wormhole, along an exact aim line",
            include_str!("../shipped/space-golf.toml"),
        ),
        ShippedWorld::new(
            "planet",
            "A small planet to walk all round, with props that settle on every side",
            include_str!("../shipped/planet.toml"),
        ),
        ShippedWorld::new(
            "savanna",
            "Zebras, lions and elephants that roam, with birds, swaying trees, a waterwheel and a boat",
            include_str!("../shipped/savanna.toml"),
        ),
        ShippedWorld::new(
            "harbour",
            "A raft on waves, a moored boat, a crane with a crate on a rope, a flag and a soft ball",
            include_str!("../shipped/harbour.toml"),
        ),
    ];

    fn start(scene: &mut Scene, settings: &Fields) -> Result<Stock, FileError> {
        let ring = StockSpec::read(settings.clone())?.ring_outs().get()?.then(ring::Ring::default);
        Ok(Stock { is_without_pins: !scene.knows_tag("pin"), ring, ..Stock::default() })
    }

    fn after_physics(&mut self, step: Step<Stock>) -> Result<(), Error> {
        self.ring.iter_mut().for_each(|ring| ring.keep_score(step.scene, step.events));
        for event in step.scene.events() {
            match event {
                Event::GlideEnded { part, .. } => _ = self.down.remove(&part.id()),
                Event::Captured { by, points, .. } => {
                    let name = by.as_ref().map_or("points", |by| by.name());
                    match self.points.iter_mut().find(|score| score.0 == name) {
                        Some(score) => score.1 = score.1.saturating_add((*points).into()),
                        None => self.points.push((name.into(), (*points).into())),
                    }
                }
                _ => {}
            }
        }
        for pin in step.scene.awake_parts_tagged("pin") {
            let (pose, home) = (pin.pose(), pin.home());
            let axis = pose.rotation * (home.rotation.inverse() * step.scene.up(home.at));
            if axis.dot(step.scene.up(pose.at)) < UPRIGHT && self.down.insert(pin.id()) {
                self.knocked_down = self.knocked_down.saturating_add(1);
                step.events.push(StockEvent::KnockedDown { part: pin.named() });
            }
        }
        Ok(())
    }

    fn scores(&self) -> Vec<(String, i64)> {
        let pins =
            (!self.is_without_pins).then(|| ("pins_knocked_down".into(), self.knocked_down.into()));
        let ring = self.ring.iter().flat_map(ring::Ring::scores);
        pins.into_iter().chain(ring).chain(self.points.iter().cloned()).collect()
    }
}
