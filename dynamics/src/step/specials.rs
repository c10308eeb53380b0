//! Contacts with more to them than their materials: belts, reports, and the game's own changes.

use super::Scratch;
use crate::contact::{Contact, Couple, Mix};
use crate::snapshot::State;
use crate::{Body, Error, Material, World, limits};
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Vec3};

/// What a contact is for one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Special {
    pub mix: Mix,
    /// How fast B's surface runs past A's, apart from the bodies' own motion.
    pub belt: Vec3,
    /// Set by the solver: the whole tick's push, for each kilogram of the pair's reduced mass.
    pub impulse: Fx,
}

/// A contact that is about to be solved, for game logic to change. Changes last for this step.
pub struct ContactEdit<'a> {
    state: &'a State,
    couple: Couple<'a>,
    contact: &'a Contact,
    material: Option<Material>,
    belt: Option<Vec3>,
    is_disabled: bool,
}

impl<'a> ContactEdit<'a> {
    /// The two bodies. The second is dynamic.
    pub fn bodies(&self) -> [Body<'a>; 2] {
        [self.couple.a.id, self.couple.b.id]
            .map(|id| self.state.body(id).expect("its proxy is live"))
    }

    /// The middle of where they touch, or are about to.
    pub fn at(&self) -> Vec3 {
        self.couple.place_of(self.contact).0
    }

    /// From the first toward the second.
    pub fn normal(&self) -> Vec3 {
        self.couple.place_of(self.contact).1
    }

    /// How it grips and bounces.
    pub fn material(&self) -> Material {
        self.material.unwrap_or_else(|| self.contact.mix.material())
    }

    /// Changes that.
    pub fn set_material(&mut self, material: Material) -> Result<(), Error> {
        material.check().map(|()| self.material = Some(material))
    }

    /// Sets its friction, both sliding and gripping.
    pub fn set_friction(&mut self, friction: Fx) -> Result<(), Error> {
        self.set_material(Material { friction, grip: friction, ..self.material() })
    }

    /// Makes the first body's surface carry the second along at this velocity, as a belt would.
    pub fn set_surface_velocity(&mut self, velocity: Vec3) -> Result<(), Error> {
        limits::SPEED.check_length(velocity).map(|velocity| self.belt = Some(-velocity))
    }

    /// Lets the two pass through each other here.
    pub fn disable(&mut self) {
        self.is_disabled = true;
    }
}

impl Couple<'_> {
    /// A contact's middle and its normal, in the world, as of when the two meet.
    pub(super) fn place_of(&self, contact: &Contact) -> (Vec3, Vec3) {
        let (a, b) = (&self.a.frame, &self.b.frame);
        let normal = a.basis.turn_fx(contact.normal.to_fx());
        let gap = contact
            .gaps
            .iter()
            .take(contact.count.into())
            .min()
            .map_or(Fx::ZERO, |&gap| to_fx(gap, ARM_BITS));
        let closing = normal.dot(a.travel - b.travel);
        let time =
            if closing > Fx::ZERO { gap.clamp(Fx::ZERO, closing) / closing } else { Fx::ZERO };
        (b.centre + b.travel * time + a.basis.turn_fx(contact.middle.to_fx(ARM_BITS)), normal)
    }
}

impl World {
    pub(super) fn find_specials(&mut self, mut edit: impl FnMut(&mut ContactEdit)) {
        let (state, index, Scratch { links, specials, disabled, .. }) =
            (&self.state, &*self.index, &mut *self.scratch);
        specials.clear();
        disabled.clear();
        links.retain_mut(|link| {
            let (couple, contact) = (
                Couple { a: &index[link.a], b: &index[link.b] },
                &state.contacts[link.contact as usize],
            );
            let mut asked = ContactEdit {
                state,
                couple,
                contact,
                material: None,
                belt: None,
                is_disabled: false,
            };
            edit(&mut asked);
            let ContactEdit { material, belt, is_disabled, .. } = asked;
            if !(couple.a.traits.is_plain
                && couple.b.traits.is_plain
                && material.is_none()
                && belt.is_none())
            {
                let [of_a, of_b] = [couple.a, couple.b]
                    .map(|it| it.frame.basis.turn_fx(it.traits.surface_velocity));
                let mix = material.map_or(contact.mix, |material| couple.mix(&material));
                link.special = Some(specials.len() as u32);
                specials.push(Special {
                    mix,
                    belt: belt.unwrap_or(of_b - of_a),
                    impulse: Fx::ZERO,
                });
            }
            disabled.extend(is_disabled.then_some(contact.ids()));
            !is_disabled
        });
    }
}
