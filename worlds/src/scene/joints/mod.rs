//! Named joints between parts, and rules for single pairs of parts. Both outlast a glide.

pub(super) mod file;
pub(crate) mod keys;

use super::Scene;
use super::error::Error;
use super::parts::{PartId, PartKey, Place};
use crate::file::{find_by_name, normalized};
use ninepin_dynamics::{BodyId, Joint, JointDef, JointId, PairRule};
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};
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
        entry.hold = Hold::Cut;
        Some(name.clone())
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
        let carrier = |id| self.part(id).map(|part| part.carrier());
        let first = first
            .map(carrier)
            .transpose()?
            .filter(|part| !matches!(part.record.place, Place::Free(_)));
        let (first, second) = (first.map(|part| part.id()), carrier(second)?.id());
        let id = self.join(first, second, def)?;
        let def = self.physics.joint(id)?.to_def();
        self.state
            .joints
            .named
            .write()
            .insert(normalized(name).into(), Entry { first, second, def, hold: Hold::Made(id) });
        Ok(())
    }

    /// The names of all its joints, in order.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.state.joints.names()
    }

    /// Reads a joint that holds.
    pub fn joint(&self, name: &str) -> Result<Joint<'_>, Error> {
        match self.entry(name)?.hold {
            Hold::Made(id) => Ok(self.physics.joint(id)?),
            _ => Err(Error::JointIsLoose(name.into())),
        }
    }

    /// Changes a joint that holds, as to run its motor.
    pub fn change_joint(
        &mut self,
        name: &str,
        change: impl FnOnce(JointDef) -> JointDef,
    ) -> Result<(), Error> {
        let id = self.joint(name)?.id();
        self.physics.change_joint(id, change)?;
        let def = self.physics.joint(id)?.to_def();
        if self.entry(name)?.def != def {
            self.update(name, |entry| entry.def = def);
        }
        Ok(())
    }

    /// Undoes a joint, as if it had broken.
    pub fn cut_joint(&mut self, name: &str) -> Result<(), Error> {
        if let Hold::Made(id) = self.entry(name)?.hold {
            self.physics.remove_joint(id).ok();
        }
        self.update(name, |entry| entry.hold = Hold::Cut);
        Ok(())
    }

    /// Makes a broken or cut joint again, with the anchors that it had. It pulls its parts together.
    pub fn mend_joint(&mut self, name: &str) -> Result<(), Error> {
        let Entry { first, second, def, hold } = self.entry(name)?.clone();
        if !matches!(hold, Hold::Made(_)) {
            let hold = self.join(first, second, def).map_or(Hold::Slack, Hold::Made);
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
            if let Ok(id) = self.join(entry.first, entry.second, entry.def.clone()) {
                self.update(name, |entry| entry.hold = Hold::Made(id));
            }
        }
        for (&[a, b], &rule) in pairs.iter().filter(|(pair, _)| pair.contains(&part)) {
            self.set_pair_rule(a, b, rule).ok();
        }
    }

    fn join(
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
