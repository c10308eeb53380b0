//! The game that the `ninepin` command plays. It uses nothing that your own game cannot.

use crate::file::{Fields, FileError};
use crate::{Event, Game, Named, PartId, Scene, ShippedWorld, Step};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A pin that leans more than 45° from how it stands at home is down. This is the cosine.
const UPRIGHT: Fx = fx!(0.70710678);

/// The built-in rules, and a count of how often a part tagged `pin` has been knocked down.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stock {
    down: BTreeSet<PartId>,
    knocked_down: u32,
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
}

impl Game for Stock {
    type Input = ();
    type Event = StockEvent;

    const ID: &'static str = "ninepin";
    const REVISION: u32 = 1;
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
    ];

    fn start(_: &mut Scene, settings: &Fields) -> Result<Stock, FileError> {
        settings.clone().only(&[]).map(|_| Stock::default())
    }

    fn after_physics(&mut self, step: Step<Stock>) {
        for event in step.scene.events() {
            if let Event::GlideEnded { part } = event {
                self.down.remove(&part.id());
            }
        }
        for pin in step.scene.awake_parts().filter(|part| part.has_tag("pin")) {
            let up = pin.pose().rotation * (pin.home().rotation.inverse() * Vec3::Y);
            if up.y < UPRIGHT && self.down.insert(pin.id()) {
                self.knocked_down = self.knocked_down.saturating_add(1);
                step.events.push(StockEvent::KnockedDown { part: pin.named() });
            }
        }
    }

    fn scores(&self) -> Vec<(&'static str, i64)> {
        vec![("pins_knocked_down", self.knocked_down.into())]
    }
}
