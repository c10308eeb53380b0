//! A world's own actions: what a player can do with one key.

mod effects;

pub(crate) use effects::{Effect, Push};

use crate::conditions::Condition;
use crate::file::{Fields, FileError, Value, is_same_name};
use crate::{Error, Event, PartId, PartKey, Scene, Throw, throwing};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Which of a world's actions an input asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionId(u8);

/// One `[action.NAME]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    id: ActionId,
    name: Arc<str>,
    key: Option<String>,
    offered: Condition,
    pub(crate) throw: Option<(PartId, Throw)>,
    pub(crate) effects: Vec<Effect>,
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

pub(crate) fn read(
    tables: &Fields,
    scene: &Scene,
    solids: &mut crate::solids::Solids,
) -> Result<Vec<Action>, FileError> {
    let read_one = |(index, table): (usize, Result<(&str, Fields), FileError>)| {
        let (name, fields) = table?;
        fields.check_keys(&[&["key", "offered", "throw"], effects::KEYS])?;
        let id =
            index.try_into().map_err(|_| fields.error("this is past the limit on actions, 256"))?;
        Ok(Action {
            id: ActionId(id),
            name: name.into(),
            key: fields.optional("key", Value::text)?.map(str::to_owned),
            offered: fields.or("offered", Condition::default(), |text| {
                Condition::read(text, crate::parts::Names::of(scene))
            })?,
            throw: fields.optional("throw", |throw| throwing::read(throw, scene))?,
            effects: effects::read(&fields, scene, solids)?,
        })
    };
    tables.tables().enumerate().map(read_one).collect()
}

impl Scene {
    /// The world's actions, in name order.
    pub fn actions(&self) -> &[Action] {
        &self.state.setting.actions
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
        let setting = self.state.setting.clone();
        let Action { name, throw, effects, .. } = &setting.actions[usize::from(action.0)];
        self.tell(by, |by| Event::Action { action: name.clone(), by, player });
        // Game logic may have removed what these act on.
        if let Some((part, throw)) = throw {
            self.throw_beside(by, *part, feet, gaze, throw).ok();
        }
        effects.iter().for_each(|effect| _ = self.take_effect(effect, Some((by, gaze))));
        Ok(true)
    }
}
