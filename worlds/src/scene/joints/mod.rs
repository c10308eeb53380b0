//! Joints between parts, and rules for single pairs of parts. Both outlast a glide.

pub(super) mod file;
pub(crate) mod keys;

use super::Scene;
use super::error::Error;
use super::parts::{PartId, PartKey, Place};
use crate::file::{find_by_name, normalized};
use ninepin_dynamics::{BodyId, Joint, JointDef, JointId, PairRule};
use ninepin_fixed::state::{Page, is_unhashed_default};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Joints {
    named: Page<BTreeMap<Arc<str>, Entry>>,
    pairs: Page<BTreeMap<[PartId; 2], PairRule>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    /// `None` is the world.
    first: Option<PartId>,
    second: PartId,
    /// What to make it from again. Its anchors are in the parts' frames.
    def: JointDef,
    hold: Hold,
    /// It was made with no name, so it is forgotten once it is cut or broken.
    #[serde(default, skip_serializing_if = "is_unhashed_default")]
    is_unnamed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Hold {
    Made(JointId),
    /// One of its parts is gliding.
    Slack,
    /// It broke, or was cut.
    Cut,
}

/// A joint that was made with no name of its own. Events and [`Scene::joint_names`] call it `joint#12`, which is how it prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JointHandle(u32);

impl std::fmt::Display for JointHandle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "joint#{}", self.0)
    }
}

/// A way to say which joint is meant: its name, or its [`JointHandle`].
pub trait JointKey {
    #[doc(hidden)]
    fn name(&self) -> Cow<'_, str>;
}

impl<S: AsRef<str> + ?Sized> JointKey for &S {
    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(S::as_ref(self))
    }
}

impl JointKey for JointHandle {
    fn name(&self) -> Cow<'_, str> {
        self.to_string().into()
    }
}

impl Entry {
    fn joins(&self, part: PartId) -> bool {
        self.first == Some(part) || self.second == part
    }
}

impl Joints {
    pub fn forget(&mut self, part: PartId) {
        if self.named.values().any(|entry| entry.joins(part)) {
            self.named.write().retain(|_, entry| !entry.joins(part));
        }
        if self.pairs.keys().any(|pair| pair.contains(&part)) {
            self.pairs.write().retain(|pair, _| !pair.contains(&part));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(|name| &**name)
    }

    /// Whether `later` still has each of these. A joint goes only when one of its parts does.
    pub fn are_all_in(&self, later: &Joints, is_gone: impl Fn(PartId) -> bool) -> bool {
        let later_names = std::collections::BTreeSet::from_iter(later.names().map(normalized));
        self.named.iter().all(|(name, entry)| {
            later_names.contains(&**name)
                || entry.first.into_iter().chain([entry.second]).any(&is_gone)
        })
    }

    pub fn name_ids(&self, fields: &mut ninepin_fixed::state::Fields) {
        for (name, entry) in self.named.iter() {
            if let Hold::Made(id) = entry.hold {
                fields.name(&id, name);
            }
        }
    }

    /// Marks a joint as broken, and gives its name.
    pub fn broke(&mut self, id: JointId) -> Option<Arc<str>> {
        let (name, entry) =
            self.named.write().iter_mut().find(|(_, entry)| entry.hold == Hold::Made(id))?;
        let (name, is_unnamed) = (name.clone(), entry.is_unnamed);
        entry.hold = Hold::Cut;
        if is_unnamed {
            self.named.write().remove(&name);
        }
        Some(name)
    }
}

impl Scene {
    /// Joins two parts, or with `None` joins the second to the world. A part with no solid stands
    /// for the body that carries it.
    pub fn add_joint(
        &mut self,
        name: &str,
        first: Option<PartId>,
        second: PartId,
        def: JointDef,
    ) -> Result<(), Error> {
        if self.entry(name).is_ok() {
            return Err(Error::JointExists(name.into()));
        }
        let (entry, _) = self.new_joint(first, second, def)?;
        self.state.joints.named.write().insert(normalized(name).into(), entry);
        Ok(())
    }

    /// Joins two parts with a joint that needs no name. Once it is cut or broken it is gone.
    pub fn join(
        &mut self,
        first: impl PartKey,
        second: impl PartKey,
        def: JointDef,
    ) -> Result<JointHandle, Error> {
        self.add_unnamed(Some(self.part(first)?.id()), self.part(second)?.id(), def)
    }

    /// The same between the world and a part.
    pub fn join_to_world(
        &mut self,
        part: impl PartKey,
        def: JointDef,
    ) -> Result<JointHandle, Error> {
        self.add_unnamed(None, self.part(part)?.id(), def)
    }

    fn add_unnamed(
        &mut self,
        first: Option<PartId>,
        second: PartId,
        def: JointDef,
    ) -> Result<JointHandle, Error> {
        let (entry, id) = self.new_joint(first, second, def)?;
        let is_free = |handle: &JointHandle| self.entry(&handle.name()).is_err();
        let handle = (id.into()..)
            .map(JointHandle)
            .find(is_free)
            .ok_or(ninepin_dynamics::Error::OutOfIds)?;
        self.state
            .joints
            .named
            .write()
            .insert(handle.name().into(), Entry { is_unnamed: true, ..entry });
        Ok(handle)
    }

    fn new_joint(
        &mut self,
        first: Option<PartId>,
        second: PartId,
        def: JointDef,
    ) -> Result<(Entry, JointId), Error> {
        let carrier = |id| self.part(id).map(|part| part.carrier());
        let first = first
            .map(carrier)
            .transpose()?
            .filter(|part| !matches!(part.record.place, Place::Free(_)));
        let (first, second) = (first.map(|part| part.id()), carrier(second)?.id());
        let id = self.join_bodies(first, second, def)?;
        let def = self.physics.joint(id)?.to_def();
        Ok((Entry { first, second, def, hold: Hold::Made(id), is_unnamed: false }, id))
    }

    /// The names of all its joints, in order.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.state.joints.names()
    }

    /// Reads a joint that holds.
    pub fn joint(&self, joint: impl JointKey) -> Result<Joint<'_>, Error> {
        let name = &*joint.name();
        match self.entry(name)?.hold {
            Hold::Made(id) => Ok(self.physics.joint(id)?),
            _ => Err(Error::JointIsLoose(name.into())),
        }
    }

    /// Changes a joint that holds, as to run its motor.
    pub fn change_joint(
        &mut self,
        joint: impl JointKey,
        change: impl FnOnce(JointDef) -> JointDef,
    ) -> Result<(), Error> {
        let name = &*joint.name();
        let id = self.joint(name)?.id();
        self.physics.change_joint(id, change)?;
        let def = self.physics.joint(id)?.to_def();
        if self.entry(name)?.def != def {
            self.update(name, |entry| entry.def = def);
        }
        Ok(())
    }

    /// Undoes a joint, as if it had broken.
    pub fn cut_joint(&mut self, joint: impl JointKey) -> Result<(), Error> {
        let name = &*joint.name();
        let &Entry { hold, is_unnamed, .. } = self.entry(name)?;
        if let Hold::Made(id) = hold {
            self.physics.remove_joint(id).ok();
        }
        match is_unnamed {
            true => _ = self.state.joints.named.write().remove(name),
            false => self.update(name, |entry| entry.hold = Hold::Cut),
        }
        Ok(())
    }

    /// Makes a broken or cut joint again, with the anchors that it had. It pulls its parts together.
    pub fn mend_joint(&mut self, name: &str) -> Result<(), Error> {
        let Entry { first, second, def, hold, .. } = self.entry(name)?.clone();
        if !matches!(hold, Hold::Made(_)) {
            let hold = self.join_bodies(first, second, def).map_or(Hold::Slack, Hold::Made);
            self.update(name, |entry| entry.hold = hold);
            if hold != Hold::Slack {
                [first, Some(second)].into_iter().flatten().for_each(|part| _ = self.wake(part));
                // A gear may have been waiting for this hinge.
                self.remake_joints(second);
            }
        }
        Ok(())
    }

    /// Sets how two parts meet.
    pub fn set_pair_rule(
        &mut self,
        a: impl PartKey,
        b: impl PartKey,
        rule: PairRule,
    ) -> Result<(), Error> {
        let (a, b) = (self.part(a)?.carrier().id(), self.part(b)?.carrier().id());
        self.physics.set_pair_rule(self.body_of(a)?, self.body_of(b)?, rule)?;
        self.state.joints.pairs.write().insert([a.min(b), a.max(b)], rule);
        Ok(())
    }

    /// Notes that a part's joints are about to go with its body.
    pub(crate) fn slacken_joints(&mut self, part: PartId) {
        let is_taut = |entry: &Entry| entry.joins(part) && entry.hold != Hold::Cut;
        if self.state.joints.named.values().any(is_taut) {
            let entries = self.state.joints.named.write().values_mut();
            entries.filter(|entry| is_taut(entry)).for_each(|entry| entry.hold = Hold::Slack);
        }
    }

    /// Gives a part that has its body again its joints and its rules.
    pub(crate) fn remake_joints(&mut self, part: PartId) {
        let Joints { named, pairs } = self.state.joints.clone();
        let slack =
            named.iter().filter(|(_, entry)| entry.joins(part) && entry.hold == Hold::Slack);
        // A gear needs its part's hinge first.
        let (couplings, rest): (Vec<_>, Vec<_>) = slack.partition(|it| it.1.def.is_coupling());
        for (name, entry) in rest.into_iter().chain(couplings) {
            if let Ok(id) = self.join_bodies(entry.first, entry.second, entry.def.clone()) {
                self.update(name, |entry| entry.hold = Hold::Made(id));
            }
        }
        for (&[a, b], &rule) in pairs.iter().filter(|(pair, _)| pair.contains(&part)) {
            self.set_pair_rule(a, b, rule).ok();
        }
    }

    fn join_bodies(
        &mut self,
        first: Option<PartId>,
        second: PartId,
        def: JointDef,
    ) -> Result<JointId, Error> {
        let first_body: Option<BodyId> = first.map(|part| self.body_of(part)).transpose()?;
        let body = self.body_of(second)?;
        self.physics.add_joint(first_body, body, def).or_else(|error| match error {
            ninepin_dynamics::Error::NotMounted { body: loose, needs } => {
                let part = first.filter(|_| loose != body).unwrap_or(second);
                Err(Error::NotMounted { part: self.part(part)?.name().into(), needs })
            }
            ninepin_dynamics::Error::SameBody(_) => {
                Err(Error::JoinedToItself(self.part(second)?.name().into()))
            }
            error => Err(error.into()),
        })
    }

    fn entry(&self, name: &str) -> Result<&Entry, Error> {
        find_by_name(name, |name| self.state.joints.named.get(name))
            .ok_or_else(|| Error::no_such("joint", name))
    }

    fn update(&mut self, name: &str, change: impl FnOnce(&mut Entry)) {
        let named = self.state.joints.named.write();
        let key = find_by_name(name, |name| Some(named.get_key_value(name)?.0.clone()));
        if let Some(entry) = key.and_then(|key| named.get_mut(&key)) {
            change(entry);
        }
    }
}
