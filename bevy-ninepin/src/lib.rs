//! Runs a Ninepin match in Bevy. Add the plugin for your simulation, and insert a [`Session`] whenever a match begins.
//!
//! ```
//! use bevy_app::App;
//! use bevy_ninepin::NinepinPlugin;
//! use ninepin::prelude::*;
//!
//! let session = Session::<Match>::local(ninepin::Stock::WORLDS[0].text, SessionOptions::default())?;
//! App::new().add_plugins(NinepinPlugin::<Match>::default()).insert_non_send(session).update();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Give controls to `NonSendMut<Session<S>>` before [`NinepinSystems`]. After that, each part is an entity with a
//! [`Thing`], a `Name`, a smoothed `Transform` and perhaps a [`Figure`], and what has happened is [`News`].

mod mirror;

use bevy_app::{App, AppExit, Last, MainScheduleOrder, Plugin, Update};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_transform::components::Transform;
use mirror::Mirror;
use ninepin::net::{ClientEvent, Error, Session};
use ninepin::track::Form;
use ninepin::{Pose, Simulation, Vec3};
use std::marker::PhantomData;

/// Updates the [`Session`] of a simulation, while there is one, and mirrors it in entities.
pub struct NinepinPlugin<S>(PhantomData<fn() -> S>);

impl<S> Default for NinepinPlugin<S> {
    fn default() -> Self {
        NinepinPlugin(PhantomData)
    }
}

/// The plugin's work in `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NinepinSystems;

/// After `Last`, in which closing the window asks for the exit. No frame follows that one.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Farewell;

/// An entity that stands for something in the simulation. It comes and goes with that, in rollbacks too.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thing {
    /// In a match, its part's id.
    pub key: u32,
    /// Whether it is at rest.
    pub is_asleep: bool,
    /// For a being, what it is doing.
    pub mode: String,
}

/// A thing's shapes, each at its own pose. Make its meshes when this has `Changed`. It is empty while the thing has none.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure(pub Vec<(Pose, Form)>);

/// The entity of each thing.
#[derive(Resource, Debug, Default)]
pub struct Things(std::collections::BTreeMap<u32, mirror::Known>);

impl Things {
    /// By its key, such as a part's id.
    pub fn get(&self, key: impl Into<u32>) -> Option<Entity> {
        self.0.get(&key.into()).map(|known| known.entity)
    }
}

/// The place in the simulation that is Bevy's origin. Keep it near the camera in a world that is kilometres wide.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct Origin(pub Vec3);

impl Origin {
    /// A pose as Bevy has it.
    pub fn transform(&self, pose: Pose) -> Transform {
        Transform::from_translation((pose.at - self.0).into()).with_rotation(pose.rotation.into())
    }
}

/// Something that the session has told of. [`ClientEvent::news`] picks out the game's events, once each.
#[derive(Message)]
pub struct News<S: Simulation<Event: Send + Sync> + 'static>(pub ClientEvent<S::Event>);

/// The match is over, or its host is lost. The session stays, with the last state, until it is removed.
#[derive(Message, Clone, Debug)]
pub struct Ended(pub Result<(), Error>);

impl<S: Simulation<Event: Send + Sync> + 'static> Plugin for NinepinPlugin<S> {
    fn build(&self, app: &mut App) {
        app.init_resource::<Things>()
            .init_resource::<Origin>()
            .init_non_send::<Mirror<S>>()
            .add_message::<News<S>>()
            .add_message::<Ended>()
            .add_systems(
                Update,
                (play::<S>, mirror::follow::<S>, mirror::place::<S>).chain().in_set(NinepinSystems),
            )
            .add_systems(Farewell, finish::<S>);
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, Farewell);
    }
}

fn play<S: Simulation<Event: Send + Sync> + 'static>(
    session: Option<NonSendMut<Session<S>>>,
    mut mirror: NonSendMut<Mirror<S>>,
    mut news: MessageWriter<News<S>>,
    mut ended: MessageWriter<Ended>,
) {
    let Some(mut session) = session.filter(|session| session.is_running()) else { return };
    session.update();
    while let Some(event) = session.poll_event() {
        if matches!(event, ClientEvent::Welcomed { .. }) {
            mirror.begin_again();
        }
        news.write(News(event));
    }
    if !session.is_running() {
        ended.write(Ended(session.finish()));
    }
}

/// Says goodbye, and completes the replay, when the app exits.
fn finish<S: Simulation + 'static>(
    session: Option<NonSendMut<Session<S>>>,
    exits: MessageReader<AppExit>,
    mut ended: MessageWriter<Ended>,
) {
    if let Some(mut session) = session.filter(|session| !exits.is_empty() && session.is_running()) {
        ended.write(Ended(session.finish()));
    }
}
