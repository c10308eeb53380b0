//! What a part touches.

use super::parts::Named;
use super::parts::PartKey;
use super::parts::view::Part;
use ninepin_dynamics::ContactManifold;
use ninepin_fixed::{Fx, fx};
use std::ops::Deref;

/// The cosine of the steepest surface that counts as ground, which is 60°.
const STEEPEST: Fx = fx!(0.5);

/// Where a part touches another, or the land. It has all the fields of a [`ContactManifold`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// What it touches. The land is none.
    pub with: Option<Named>,
    manifold: ContactManifold,
}

impl Deref for Contact {
    type Target = ContactManifold;
    fn deref(&self) -> &ContactManifold {
        &self.manifold
    }
}

/// A question: is this character standing on something?
pub(crate) struct IsStanding(pub super::PartId, pub bool);

impl Part<'_> {
    /// What its body touches now, or the body that it is a piece of. Two bodies have contacts only if one of them is dynamic, so a being
    /// has none with the ground.
    #[doc(alias("collisions", "touching"))]
    pub fn contacts(&self) -> Vec<Contact> {
        let all =
            self.carrier().body().and_then(|body| self.scene.physics.contacts_of(body.id()).ok());
        let named = |manifold: ContactManifold| Contact {
            with: self.scene.part_of(manifold.other).map(|it| it.named()),
            manifold,
        };
        all.into_iter().flatten().map(named).collect()
    }

    /// Whether it touches another part, or any that [belongs to](Part::belongs_to) that one.
    pub fn touches(&self, other: impl PartKey) -> bool {
        let Ok(other) = self.scene.part(other) else { return false };
        let mut touched = self.contacts().into_iter().filter_map(|it| self.scene.part_of(it.other));
        touched.any(|it| it.belongs_to(other.id()) || it.id() == other.carrier().id())
    }

    /// Whether something bears it: it touches a surface that is within 60° of level. A being is asked whether it stands.
    pub fn is_grounded(&self) -> bool {
        if self.is_character() {
            return self.scene.ask(IsStanding(self.id(), false)).1;
        }
        self.contacts().iter().any(|it| it.normal.dot(self.scene.up(it.at())) >= STEEPEST)
    }
}
