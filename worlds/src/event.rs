//! What happens in a step.

use crate::{Named, Scene};
use ninepin_fixed::Player;
use serde::Serialize;
use std::sync::Arc;

/// Something that the engine or a built-in rule tells of. It serializes as it stands in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A sleeping part was woken by the touch of a moving one, on it or on one asleep with it.
    Struck { part: Named, by: Named },
    /// A part fell asleep, or was put to sleep.
    CameToRest { part: Named },
    /// A part was thrown.
    Thrown { part: Named },
    /// A part began to glide.
    GlideStarted { part: Named },
    /// A part reached the end of its glide.
    GlideEnded { part: Named },
    /// A player joined, as this part.
    Joined { part: Named, player: Player },
    /// A player left.
    Quit { part: Named, player: Player },
    /// A player used an action that was offered.
    Action { action: Arc<str>, by: Named, player: Player },
}

/// An event of the engine's or of the game's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum MatchEvent<E> {
    /// The engine's.
    Scene(Event),
    /// The game's.
    Game(E),
}

impl Scene {
    /// Tells of the physics world's events by part. Bodies that are no part's are left out.
    pub(crate) fn name_physics_events(&mut self) {
        use ninepin_dynamics::Event as Physics;
        let named = |body| self.part_of(body).map(|part| part.named());
        let events = self.physics.events().iter().filter_map(|event| match *event {
            Physics::Struck { body, by } => {
                Some(Event::Struck { part: named(body)?, by: named(by)? })
            }
            Physics::CameToRest { body } => Some(Event::CameToRest { part: named(body)? }),
            _ => None,
        });
        let events = Vec::from_iter(events);
        self.events.extend(events);
    }
}
