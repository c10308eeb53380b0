//! Contacts with more to them than their materials: belts, reports, and the game's own changes.

use super::Scratch;
use super::slices::Stirring;
use crate::contact::{Contact, Couple, Mix};
use crate::index::Index;
use crate::snapshot::State;
use crate::{Body, BodyId, ContactManifold, Error, Material, World, limits};
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::{Fx, Vec3};

/// What a contact is for one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactOverride {
    pub mix: Mix,
    /// How fast B's surface runs past A's, apart from the bodies' own motion.
    pub belt: Vec3,
    /// Set by the solver: the whole tick's push, for each kilogram of the pair's reduced mass.
    pub impulse: Fx,
    /// Where it pressed hardest, and the normal there, if its island was sliced.
    pub place: Option<(Vec3, Vec3)>,
    /// Whether it is only there to be measured. It then changes nothing.
    pub is_plain: bool,
}

/// A contact that is about to be solved, for game logic to change. Changes last for this step.
pub struct ContactEdit<'a> {
    state: &'a State,
    index: &'a Index,
    /// Those before it in a list that has all of its pair's.
    earlier: &'a [Contact],
    contact: &'a Contact,
    asked: Asked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Asked {
    material: Option<Material>,
    belt: Option<Vec3>,
    is_disabled: bool,
}

/// What game logic asked for one contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Edited {
    key: Key,
    asked: Asked,
}

/// A contact's bodies, and how many of their contacts come before it.
type Key = ([BodyId; 2], usize);

impl Edited {
    pub fn key(&self) -> Key {
        self.key
    }

    /// Shows game logic some contacts. With logic that does nothing, this compiles to nothing.
    #[inline]
    pub fn gather(
        (state, index): (&State, &Index),
        contacts: &[Contact],
        edit: &mut impl FnMut(&mut ContactEdit),
        edits: &mut Vec<Edited>,
    ) {
        for (place, contact) in contacts.iter().enumerate().filter(|it| it.1.count > 0) {
            let earlier = contacts.get(..place).unwrap_or_default();
            let mut shown = ContactEdit { state, index, earlier, contact, asked: Asked::default() };
            edit(&mut shown);
            shown.note(edits);
        }
    }
}

impl<'a> ContactEdit<'a> {
    /// The two bodies. The second is dynamic.
    pub fn bodies(&self) -> [Body<'a>; 2] {
        [self.contact.a, self.contact.b].map(|id| self.state.body(id).expect("its proxy is live"))
    }

    /// Their ids, which cost less to read.
    #[inline]
    pub fn ids(&self) -> [BodyId; 2] {
        [self.contact.a, self.contact.b]
    }

    /// The middle of where they touch, or are about to.
    pub fn at(&self) -> Vec3 {
        self.place().0
    }

    /// From the first toward the second.
    pub fn normal(&self) -> Vec3 {
        self.place().1
    }

    /// Its points, their speeds and what the two bodies are made of there, told of the second body. Its forces are those that the last tick
    /// ended with, and it has no impulse yet.
    pub fn manifold(&self) -> ContactManifold {
        let (couple, contact) = (self.couple(), self.contact);
        self.state.describe(couple, contact, &couple.drift_from(contact), couple.time_of(contact))
    }

    /// How it grips and bounces.
    pub fn material(&self) -> Material {
        self.asked.material.unwrap_or_else(|| self.contact.mix.material())
    }

    /// Changes that.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        material.check().map(|()| self.asked.material = Some(material))
    }

    /// Sets its friction, both sliding and gripping.
    pub fn set_friction(&mut self, friction: Fx) -> Result<(), Error> {
        self.set_material(Material { friction, grip: friction, ..self.material() })
    }

    /// Makes the first body's surface carry the second along at this velocity, as a belt would.
    pub fn set_surface_velocity(&mut self, velocity: Vec3) -> Result<(), Error> {
        limits::SPEED.check_length(velocity).map(|velocity| self.asked.belt = Some(-velocity))
    }

    /// Lets the two pass through each other here.
    pub fn disable(&mut self) {
        self.asked.is_disabled = true;
    }

    fn place(&self) -> (Vec3, Vec3) {
        self.couple().place_of(self.contact)
    }

    fn couple(&self) -> Couple<'a> {
        let [a, b] = [self.contact.a, self.contact.b]
            .map(|id| &self.index[self.index.find(id).expect("its proxy is live")]);
        Couple { a, b }
    }

    fn key(&self) -> Key {
        let ids = self.contact.ids();
        (ids, self.earlier.iter().rev().take_while(|it| it.ids() == ids).count())
    }

    #[inline]
    fn note(&self, edits: &mut Vec<Edited>) {
        let Asked { material, belt, is_disabled } = &self.asked;
        if material.is_some() || belt.is_some() || *is_disabled {
            edits.push(Edited { key: self.key(), asked: self.asked });
        }
    }
}

impl Couple<'_> {
    /// A contact's middle and its normal, in the world, as of when the two meet.
    pub(in crate::step) fn place_of(&self, contact: &Contact) -> (Vec3, Vec3) {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let normal = a.basis.turn_fx(contact.normal.to_fx());
        let travel = b.travel * self.time_of(contact);
        (b.centre + travel + a.basis.turn_fx(contact.middle.to_fx(ARM_BITS)), normal)
    }

    /// The share of the tick after which they meet.
    fn time_of(&self, contact: &Contact) -> Fx {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let closing = a.basis.turn_fx(contact.normal.to_fx()).dot(a.travel - b.travel);
        if closing > Fx::ZERO {
            contact.least_gap().clamp(Fx::ZERO, closing) / closing
        } else {
            Fx::ZERO
        }
    }

    /// How fast they close at a place, along a normal from A to B. It is zero if they part.
    pub(in crate::step) fn closing_speed(&self, at: Vec3, normal: Vec3) -> Fx {
        let [a, b] = [self.a, self.b]
            .map(|it| it.frame.travel + it.frame.turning.cross(at - it.frame.centre));
        normal.dot(a - b).max(Fx::ZERO) * self.b.frame.time_step.rate()
    }
}

impl World {
    /// With what game logic has asked for already.
    pub(super) fn find_overrides_again(&mut self, edits: &[Edited]) {
        self.find_overrides(|contact| {
            if !edits.is_empty()
                && let Ok(place) = edits.binary_search_by_key(&contact.key(), Edited::key)
            {
                contact.asked = edits[place].asked;
            }
        });
    }

    pub(super) fn find_overrides(&mut self, mut edit: impl FnMut(&mut ContactEdit)) {
        let (state, index, Scratch { active_contacts, overrides, disabled, findings, .. }) =
            (&self.state, &*self.index, &mut *self.scratch);
        overrides.clear();
        disabled.clear();
        findings.edits.clear();
        active_contacts.retain_mut(|active| {
            let (couple, contact) = (
                Couple { a: &index[active.a], b: &index[active.b] },
                &state.contacts[active.contact as usize],
            );
            let earlier = &state.contacts[..active.contact as usize];
            let mut shown = ContactEdit { state, index, earlier, contact, asked: Asked::default() };
            edit(&mut shown);
            shown.note(&mut findings.edits);
            let Asked { material, belt, is_disabled } = shown.asked;
            let is_plain = couple.a.traits.is_plain
                && couple.b.traits.is_plain
                && material.is_none()
                && belt.is_none();
            if !is_plain || state.impulses.are_measured() {
                let [of_a, of_b] = [couple.a, couple.b]
                    .map(|it| it.frame.basis.turn_fx(it.traits.surface_velocity));
                let mix = material.map_or(contact.mix, |material| couple.mix(&material));
                active.contact_override = Some(overrides.len() as u32);
                overrides.push(ContactOverride {
                    mix,
                    belt: belt.unwrap_or(of_b - of_a),
                    impulse: Fx::ZERO,
                    place: None,
                    is_plain,
                });
                active.stirring = Stirring::of(couple, mix.bounce);
            }
            disabled.extend(is_disabled.then_some(contact.ids()));
            !is_disabled
        });
    }
}
