//! A world's own actions: what a player can do with one key.

pub(crate) mod keys;

pub(crate) use keys::OfWorld;

use crate::file::{FileError, KeyInfo, Spec, is_same_name};
use crate::rule::{Actor, Inputs, Rule};
use crate::scene::{ActionId, ActionSpec, Condition, Error, Event, PartKey, Reader, Scene};
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::sync::Arc;

/// One `[action.NAME]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    id: ActionId,
    name: Arc<str>,
    key: Option<String>,
    offered: Condition,
}

impl Action {
    /// What to put in [`Controls::action`](crate::Controls::action).
    pub fn id(&self) -> ActionId {
        self.id
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The key that the world suggests for it.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }
}

/// The rule of actions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Actions {
    /// In name order.
    all: Page<Vec<Action>>,
}

fn read_actions(scene: &mut Scene, reader: &mut Reader) -> Result<Vec<Action>, FileError> {
    let (mut actions, declared) = (Vec::new(), scene.list().keys_for(ActionSpec::INFO));
    for table in OfWorld::of(reader.file).action().table()?.tables() {
        let (name, fields) = table?;
        fields.check_declared(&declared)?;
        let id = actions
            .len()
            .try_into()
            .map_err(|_| fields.error("this is past the limit on actions, 256"))?;
        let (id, keys) = (ActionId(id), ActionSpec::of(&fields));
        let offered = keys.offered().value().map(|text| reader.condition(scene, &text));
        let (key, offered) =
            (keys.key().optional()?.map(str::to_owned), offered.transpose()?.unwrap_or_default());
        scene.read_effects(&mut reader.within(fields), id)?;
        actions.push(Action { id, name: name.into(), key, offered });
    }
    Ok(actions)
}

impl Scene {
    /// The world's actions, in name order.
    pub fn actions(&self) -> &[Action] {
        &self.rule::<Actions>().all
    }

    /// The action with a name.
    pub fn action(&self, name: &str) -> Option<&Action> {
        self.actions().iter().find(|action| is_same_name(action.name(), name))
    }

    /// Whether a being may use an action now. One that is not offered does nothing.
    pub fn is_offered(&self, action: ActionId, being: impl PartKey) -> bool {
        let (action, being) = (self.actions().get(usize::from(action.0)), self.being(being).ok());
        action
            .zip(being)
            .is_some_and(|(action, being)| action.offered.holds(self, Some(being.part())))
    }

    /// Has a being use an action, as a player's key does. Tells whether it was offered.
    pub fn act(&mut self, being: impl PartKey, action: ActionId) -> Result<bool, Error> {
        let being = self.being(being)?;
        let (by, player, feet, gaze) =
            (being.part().id(), being.player(), being.feet(), being.gaze());
        if !self.is_offered(action, by) {
            return Ok(false);
        }
        let name = self.actions()[usize::from(action.0)].name.clone();
        self.tell(by, |by| Event::Action { action: name, by, player });
        self.take_effects(action, &Actor { part: by, feet, gaze });
        Ok(true)
    }
}

impl Rule for Actions {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = "actions";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;

    fn read_world(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        // Effects may need any other rule to be ready, so they are read once the world is loaded.
        scene.rule_mut::<Actions>();
        Ok(())
    }

    fn loaded(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        scene.rule_mut::<Actions>().all = Page::new(read_actions(scene, reader)?);
        Ok(())
    }

    fn take_inputs(scene: &mut Scene, inputs: &Inputs) {
        for (player, controls, _) in inputs.players {
            controls.action.into_iter().for_each(|action| _ = scene.act(*player, action));
        }
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.all.iter().map(|action| ("action", action.name().into())).collect()
    }
}
