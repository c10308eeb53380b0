//! What happens in a step.

use super::Scene;
use super::parts::{Named, PartId};
use ninepin_dynamics::{BodyId, Event as Physics, SoftId};
use ninepin_fixed::{Fx, Player, Vec3, Wide};
use serde::{Deserialize, Serialize, Serializer};
use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

/// Something that the engine or a built-in rule tells of. It serializes as it stands in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A sleeping part was woken by the touch of a moving one, on it or on one asleep with it.
    #[non_exhaustive]
    Struck { part: Named, by: Named },
    /// A part fell asleep, or was put to sleep.
    #[non_exhaustive]
    CameToRest { part: Named },
    /// Two pressed on each other as hard as one of them reports. `with` is `None` for the land.
    /// The normal points from `part` to it, and the impulse is in N·s.
    #[non_exhaustive]
    ContactBegan {
        part: Named,
        with: Option<Named>,
        #[serde(serialize_with = "as_list")]
        at: Vec3,
        #[serde(serialize_with = "as_list")]
        normal: Vec3,
        impulse: Wide,
    },
    /// The two have parted.
    #[non_exhaustive]
    ContactEnded { part: Named, with: Option<Named> },
    /// Something came into a part that is a sensor, or into its area.
    #[non_exhaustive]
    Entered { part: Named, by: Named },
    /// It went out again.
    #[non_exhaustive]
    Left { part: Named, by: Named },
    /// An area has been occupied for as long as its `held` says.
    #[non_exhaustive]
    Held { part: Named },
    /// A joint bore more than it can.
    #[non_exhaustive]
    JointBroke { joint: Arc<str> },
    /// One of the world's queries has found something, after a tick when it found nothing.
    #[non_exhaustive]
    Found { query: Arc<str> },
    /// It finds nothing again.
    #[non_exhaustive]
    Lost { query: Arc<str> },
    /// A part was thrown.
    #[non_exhaustive]
    Thrown { part: Named },
    /// A part began to glide.
    #[non_exhaustive]
    GlideStarted { part: Named },
    /// A part reached the end of its glide.
    #[non_exhaustive]
    GlideEnded { part: Named },
    /// A player joined, as this part.
    #[non_exhaustive]
    Joined { part: Named, player: Player },
    /// A player left.
    #[non_exhaustive]
    Quit { part: Named, player: Player },
    /// A being used an action that was offered.
    #[non_exhaustive]
    Action { action: Arc<str>, by: Named, player: Option<Player> },
    /// The game's own logic gave an error, and the step went on.
    #[non_exhaustive]
    GameError { why: String },
    /// A being jumped.
    #[non_exhaustive]
    Jumped { part: Named },
    /// Something that moves began to squeeze a being against a wall, a floor or a ceiling. It passes through the being.
    #[non_exhaustive]
    Crushed { part: Named, by: Named },
    /// A being made a soft landing.
    #[non_exhaustive]
    Landed { part: Named, speed: Fx },
    /// A being made a hard one, and lost this much health. A ragdoll's bounce is told only if it is harder still.
    #[non_exhaustive]
    HardLanding { part: Named, speed: Fx, cost: Fx },
    /// A being became a ragdoll.
    #[non_exhaustive]
    WentLimp { part: Named },
    /// It began to get up.
    #[non_exhaustive]
    GettingUp { part: Named, clip: Clip },
    /// It is on its feet again.
    #[non_exhaustive]
    GotUp { part: Named },
    /// A being was set down whole.
    #[non_exhaustive]
    Recovered { part: Named, cause: Recovery },
    /// A being has finished sitting down.
    #[non_exhaustive]
    Sat { part: Named, seat: Named },
    /// It has left its seat.
    #[non_exhaustive]
    Stood { part: Named, seat: Named },
    /// It gave up on its way there.
    #[non_exhaustive]
    GaveUp { part: Named, seat: Named },
    /// A being was shoved by another, or knocked back by a prop.
    #[non_exhaustive]
    Shoved { part: Named, by: Named },
    /// A car struck a being, a creature or a part that is `hittable`. `point` is on that, and `dir` and `speed` are the car's. A `damage` of 100 is
    /// all of a being's health.
    #[non_exhaustive]
    Hit {
        part: Named,
        by: Named,
        what: &'static str,
        #[serde(serialize_with = "as_list")]
        point: Vec3,
        #[serde(serialize_with = "as_list")]
        dir: Vec3,
        speed: Fx,
        damage: Fx,
    },
    /// A being took up a prop.
    #[non_exhaustive]
    Grabbed { part: Named, by: Named },
    /// It dropped or threw it.
    #[non_exhaustive]
    Released { part: Named, by: Named },
    /// A gravity body went through a wormhole. It has come out at `at`, with its velocity unchanged.
    #[non_exhaustive]
    Warped {
        part: Named,
        from: Named,
        to: Named,
        #[serde(serialize_with = "as_list")]
        at: Vec3,
        #[serde(serialize_with = "as_list")]
        velocity: Vec3,
    },
    /// A gravity body touched a mass's surface at this velocity. It is `swallowed` if that mass absorbs.
    #[non_exhaustive]
    MetMass {
        part: Named,
        mass: Named,
        swallowed: bool,
        #[serde(serialize_with = "as_list")]
        at: Vec3,
        #[serde(serialize_with = "as_list")]
        velocity: Vec3,
    },
    /// A gravity body came into a zone that takes it. `by` is the being whose action launched it.
    #[non_exhaustive]
    Captured {
        part: Named,
        zone: Named,
        by: Option<Named>,
        points: i32,
        #[serde(serialize_with = "as_list")]
        at: Vec3,
    },
    /// A thing went into a part's domain. A being's is its inventory.
    #[non_exhaustive]
    PutIn { part: Named, holder: Named },
    /// It came out of one.
    #[non_exhaustive]
    TakenOut { part: Named, holder: Named },
    /// A thing in an inventory was put on, or put away.
    #[non_exhaustive]
    Outfitted { part: Named, holder: Named, worn: bool },
    /// A part's domain was opened.
    #[non_exhaustive]
    Opened { part: Named },
    /// It was closed.
    #[non_exhaustive]
    Closed { part: Named },
    /// A hunter has begun to creep up on a creature.
    #[non_exhaustive]
    Stalked { part: Named, by: Named },
    /// It has begun to run at it.
    #[non_exhaustive]
    Charged { part: Named, by: Named },
    /// A creature has begun to run from a predator.
    #[non_exhaustive]
    Fled { part: Named, from: Named },
    /// A creature has failed three times on end to find anywhere to go. It keeps trying.
    #[non_exhaustive]
    Stuck { part: Named },
    /// A rope or a cloth has torn.
    #[non_exhaustive]
    Tore { part: Named },
    /// Something crossed a gate, and has come out.
    #[non_exhaustive]
    Crossed { part: Named, by: Named },
    /// Something crossed a gate to another world. It has not been moved: that is for the game.
    #[non_exhaustive]
    Departed { part: Named, by: Named, world: Arc<str>, arrival: Option<Arc<str>> },
    /// An event of a rule's own type, which it has [told](Scene::emit).
    #[serde(untagged)]
    Rule(RuleEvent),
}

/// A way to get up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Clip {
    /// From its back. It ends facing the way that its feet lay.
    FaceUp,
    /// From its front. It ends facing the way that its head lay.
    FaceDown,
    /// From sitting or standing.
    Upright,
}

/// Why a being was set down whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Recovery {
    /// Its health was empty.
    Dead,
    /// It fell out of the world, or was limp too long.
    Lost,
    /// It lay in water too deep to wade.
    Sunk,
    /// It had no room to stand.
    Stuck,
    /// Game logic asked.
    Asked,
}

/// An event of any type that a rule declares. With `#[serde(tag = "event")]` it prints in a trace as the others do.
#[derive(Clone, Debug)]
pub struct RuleEvent(Arc<dyn AnyRuleEvent>);

trait AnyRuleEvent: Any + Debug + Send + Sync + erased_serde::Serialize {
    fn equals(&self, other: &RuleEvent) -> bool;
}

impl<E: Any + Debug + PartialEq + Send + Sync + Serialize> AnyRuleEvent for E {
    fn equals(&self, other: &RuleEvent) -> bool {
        other.get() == Some(self)
    }
}

impl RuleEvent {
    /// The event itself, if it is of this type.
    pub fn get<E: Any>(&self) -> Option<&E> {
        <dyn Any>::downcast_ref(&*self.0)
    }
}

impl PartialEq for RuleEvent {
    fn eq(&self, other: &RuleEvent) -> bool {
        (*self.0).equals(other)
    }
}

impl Eq for RuleEvent {}

impl Serialize for RuleEvent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, to)
    }
}

/// A question: which part has this soft body?
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct OwnerOfSoft {
    pub soft: SoftId,
    pub part: Option<Named>,
}

impl Event {
    /// A blow between the same two parts is the same blow, wherever it lands and however hard.
    pub(crate) fn is_same_as(&self, other: &Event) -> bool {
        match (self, other) {
            (
                Event::ContactBegan { part, with, .. },
                Event::ContactBegan { part: other, with: by, .. },
            ) => (part, with) == (other, by),
            (Event::Hit { part, by, .. }, Event::Hit { part: other, by: car, .. }) => {
                (part, by) == (other, car)
            }
            (Event::Struck { part, .. }, Event::Struck { part: other, .. })
            | (Event::Warped { part, .. }, Event::Warped { part: other, .. })
            | (Event::MetMass { part, .. }, Event::MetMass { part: other, .. })
            | (Event::Captured { part, .. }, Event::Captured { part: other, .. })
            | (Event::Landed { part, .. }, Event::Landed { part: other, .. })
            | (Event::HardLanding { part, .. }, Event::HardLanding { part: other, .. }) => {
                part == other
            }
            _ => self == other,
        }
    }
}

fn as_list<S: serde::Serializer>(vector: &Vec3, serializer: S) -> Result<S::Ok, S::Error> {
    vector.to_array().serialize(serializer)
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
    /// Tells of an event of a rule's own type. Game logic finds it among the [events](Scene::events) as an [`Event::Rule`].
    pub fn emit<E: Any + Debug + Eq + Send + Sync + Serialize>(&mut self, event: E) {
        self.events.push(Event::Rule(RuleEvent(Arc::new(event))));
    }

    /// Tells of something that happened to a part.
    pub(crate) fn tell(&mut self, part: PartId, event: impl FnOnce(Named) -> Event) {
        let named = self.part(part).map(|part| part.named());
        self.events.extend(named.map(event));
    }

    /// The same for two.
    pub(crate) fn tell_of(
        &mut self,
        [a, b]: [PartId; 2],
        event: impl FnOnce(Named, Named) -> Event,
    ) {
        if let Ok(second) = self.part(b).map(|part| part.named()) {
            self.tell(a, |first| event(first, second));
        }
    }

    fn name_soft(&self, soft: SoftId) -> Option<Named> {
        self.ask(OwnerOfSoft { soft, part: None }).part
    }

    /// Tells of the physics world's events by part. Bodies that are no part's are left out.
    pub(crate) fn name_physics_events(&mut self) {
        for k in 0..self.physics.events().len() {
            let event = match self.physics.events()[k] {
                Physics::JointBroke { joint } => {
                    self.state.joints.broke(joint).map(|joint| Event::JointBroke { joint })
                }
                Physics::Tore { soft } => self.name_soft(soft).map(|part| Event::Tore { part }),
                other => self.name_bodies(other),
            };
            self.events.extend(event);
        }
    }

    /// Tells that a body leaves its sensors, while it can still be named: it is about to be removed.
    pub(crate) fn leave_sensors(&mut self, id: BodyId) {
        let left =
            self.physics.sensings_of(id).map(|[sensor, body]| Physics::Left { sensor, body });
        let named = Vec::from_iter(left.filter_map(|event| self.name_bodies(event)));
        self.events.extend(named);
    }

    fn name_bodies(&self, event: Physics) -> Option<Event> {
        let named = |body| self.part_of(body).map(|part| part.named());
        // The land has the lowest id, and is no part.
        let pair = |[a, b]: [BodyId; 2]| match named(a) {
            Some(first) => Some((first, named(b), 1)),
            None => Some((named(b)?, None, -1)),
        };
        Some(match event {
            Physics::Struck { body, by } => Event::Struck { part: named(body)?, by: named(by)? },
            Physics::CameToRest { body } => Event::CameToRest { part: named(body)? },
            Physics::Entered { sensor, body } => {
                Event::Entered { part: named(sensor)?, by: named(body)? }
            }
            Physics::Left { sensor, body } => {
                Event::Left { part: named(sensor)?, by: named(body)? }
            }
            Physics::SoftEntered { sensor, soft } => {
                Event::Entered { part: named(sensor)?, by: self.name_soft(soft)? }
            }
            Physics::SoftLeft { sensor, soft } => {
                Event::Left { part: named(sensor)?, by: self.name_soft(soft)? }
            }
            Physics::ContactBegan { bodies, at, normal, impulse, .. } => {
                let (part, with, sign) = pair(bodies)?;
                Event::ContactBegan { part, with, at, normal: normal * sign, impulse }
            }
            Physics::ContactEnded { bodies } => {
                pair(bodies).map(|(part, with, _)| Event::ContactEnded { part, with })?
            }
            _ => return None,
        })
    }
}
