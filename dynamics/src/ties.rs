//! What particular pairs of bodies have between them: joints, and rules of their own.

use crate::snapshot::State;
use crate::{BodyId, Error, JointId, Material, World};
use ninepin_fixed::Fx;
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// How one pair of bodies meets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PairRule {
    /// As their layers and materials say.
    #[default]
    Usual,
    /// They pass through each other.
    Ignore,
    /// They meet as this material, in place of the mix of their own.
    Material(Material),
}

/// One body's ties, by the other body's id. Its joints to the world are under its own.
pub(crate) type Ties = PagedMap<Tie, BodyId>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tie {
    /// In order, each with whether it lets the two collide.
    pub joints: Vec<(JointId, bool)>,
    pub rule: PairRule,
}

impl Tie {
    #[inline]
    pub fn keeps_apart(&self) -> bool {
        self.rule == PairRule::Ignore || self.joints.iter().any(|(_, collides)| !collides)
    }

    /// That of its own material, if it has one.
    pub fn bounce(&self) -> Option<Fx> {
        if let PairRule::Material(material) = self.rule { Some(material.bounce) } else { None }
    }

    pub fn is_sound(&self) -> bool {
        if let PairRule::Material(material) = self.rule { material.check().is_ok() } else { true }
    }
}

impl State {
    /// Changes the tie between two bodies, on both sides.
    pub fn retie(&mut self, a: BodyId, b: BodyId, change: impl FnOnce(&mut Tie)) {
        let mut tie =
            self.ties.get(a.0).and_then(|ties| ties.get(b.0)).cloned().unwrap_or_default();
        change(&mut tie);
        for (own, other) in [(a, b), (b, a)] {
            let mut ties = self.ties.remove(own.0).unwrap_or_default();
            match tie == Tie::default() {
                true => drop(ties.remove(other.0)),
                false => ties.insert(other.0, tie.clone()),
            }
            if !ties.is_empty() {
                self.ties.insert(own.0, ties);
            }
        }
    }

    /// The bodies that have a joint with this one, in order.
    pub fn jointed_to(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let ties = self.ties.get(id.0).into_iter().flat_map(PagedMap::iter);
        ties.filter(move |(other, tie)| *other != id.0 && !tie.joints.is_empty())
            .map(|tie| BodyId(tie.0))
    }
}

impl World {
    /// Sets how two bodies meet, until either is removed. If they came to rest touching, they wake.
    pub fn set_pair_rule(&mut self, a: BodyId, b: BodyId, rule: PairRule) -> Result<(), Error> {
        self.check_pair(a, b)?;
        if let PairRule::Material(material) = rule {
            material.check()?;
        }
        self.change_tie(a, b, |tie| tie.rule = rule);
        Ok(())
    }

    pub(crate) fn check_pair(&self, a: BodyId, b: BodyId) -> Result<(), Error> {
        self.body(a).and(self.body(b))?;
        if a == b { Err(Error::SameBody(a)) } else { Ok(()) }
    }

    /// A pair that has a contact is woken and loses it, since that was made under the old tie.
    pub(crate) fn change_tie(&mut self, a: BodyId, b: BodyId, change: impl FnOnce(&mut Tie)) {
        let ids = [a.min(b), a.max(b)];
        ids.into_iter().for_each(|id| self.rouse(id));
        let group_of =
            |id: BodyId| self.state.groups.get(self.state.bodies.get(id.0)?.rest?.group?.0);
        if [a, b]
            .into_iter()
            .filter_map(group_of)
            .any(|group| group.contacts.iter().any(|it| it.ids() == ids))
        {
            [a, b].into_iter().for_each(|id| _ = self.wake(id));
        }
        if self.state.contacts.binary_search_by_key(&ids, |contact| contact.ids()).is_ok() {
            self.state.contacts.write().retain(|contact| contact.ids() != ids);
        }
        self.state.retie(a, b, change);
        for id in ids {
            self.index.update(&self.state, id);
        }
        self.mark_unsensed(b);
    }
}
