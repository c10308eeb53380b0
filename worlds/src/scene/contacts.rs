//! What a part touches.

use super::parts::Named;
use super::parts::PartKey;
use super::parts::view::Part;
use ninepin_dynamics::{Character, ContactManifold};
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

/// A question: what character does this part move as? One that is limp has none.
pub(crate) struct CharacterOf(pub super::PartId, pub Option<Character>);

/// A question: is this part just one piece of the body that carries it, as a wheel is?
pub(crate) struct PieceOf(pub super::PartId, pub Option<u32>);

impl Part<'_> {
    /// What its body touches now, or the body that it is a piece of. Two bodies have contacts only if one of them is dynamic, but a being
    /// has them with all that it stands on or leans against. A car has its wheels' among its own.
    #[doc(alias("collisions", "touching"))]
    pub fn contacts(&self) -> Vec<Contact> {
        let (carrier, physics) = (self.carrier(), &self.scene.physics);
        let of_being = carrier.as_character().map(|it| it.contacts(physics));
        let all = of_being.or_else(|| physics.contacts_of(carrier.body()?.id()).ok());
        let named = |manifold: ContactManifold| Contact {
            with: self.scene.part_of(manifold.other).map(|it| it.named()),
            manifold,
        };
        let piece = (carrier.id() != self.id())
            .then(|| self.scene.ask(PieceOf(self.id(), None)).1)
            .flatten();
        let is_own = |it: &ContactManifold| {
            piece.is_none_or(|own| it.points.iter().any(|it| it.surface.piece == own))
        };
        all.into_iter().flatten().filter(is_own).map(named).collect()
    }

    /// Whether it touches another part, or any that [belongs to](Part::belongs_to) that one.
    pub fn touches(&self, other: impl PartKey) -> bool {
        let Ok(other) = self.scene.part(other) else { return false };
        self.has_contact_with(other) || other.is_character() && other.has_contact_with(*self)
    }

    /// Whether something bears it: it touches a surface that is within 60° of level. A being is asked whether it stands, and a car's
    /// wheels count for the car.
    pub fn is_grounded(&self) -> bool {
        if self.is_character() {
            return self.as_character().is_some_and(|it| it.is_grounded());
        }
        let bears =
            |it: &Contact| !it.has_parted && it.normal.dot(self.scene.up(it.at())) >= STEEPEST;
        self.contacts().iter().any(bears)
    }

    fn has_contact_with(&self, other: Part) -> bool {
        let mut touched = self.contacts().into_iter().filter_map(|it| self.scene.part_of(it.other));
        touched.any(|it| it.belongs_to(other.id()) || it.id() == other.carrier().id())
    }

    fn as_character(&self) -> Option<Character> {
        self.is_character().then(|| self.scene.ask(CharacterOf(self.id(), None)).1)?
    }
}
