//! From a solved contact back to the state.

use super::formats::{SPEED_BITS, rescale};
use crate::contact::{Contact, WarmStart};
use crate::step::{ActiveContact, ContactOverride};
use ninepin_fixed::Fx;

/// How a contact came out of a tick.
#[derive(Debug)]
pub struct Outcome {
    pub active: u32,
    pub touched: bool,
    pub close: bool,
    pub pressed: bool,
    /// The whole tick's push, at the scale of `warm`. Only an override's is summed.
    pub impulse: i64,
    /// Its `slips_when_made` are what to add to the old ones.
    pub warm: WarmStart,
}

/// A run of active contacts and of the state's own, with the place of the first of each.
pub struct Kept<'a> {
    pub first: [u32; 2],
    pub active_contacts: &'a mut [ActiveContact],
    pub contacts: &'a mut [Contact],
}

impl Kept<'_> {
    #[inline]
    fn find(&mut self, active: u32) -> Option<(&mut ActiveContact, &mut WarmStart)> {
        let active = self.active_contacts.get_mut(active.wrapping_sub(self.first[0]) as usize)?;
        let contact = &mut self.contacts[(active.contact - self.first[1]) as usize];
        Some((active, &mut contact.warm))
    }
}

impl Outcome {
    /// As [`Contact::fetch`], for what [`Outcome::keep`] writes.
    #[inline]
    pub fn fetch(&self, run: &mut Kept) {
        let Some((_, warm)) = run.find(self.active) else { return };
        std::hint::black_box(warm.pushes[0] ^ warm.rolls[1] ^ i32::from(warm.scale));
    }

    /// If it is in the run, keeps what the next tick starts from, and tells whether it touched.
    #[inline]
    pub fn keep(&self, run: &mut Kept) {
        let (Some((active, warm)), mut new) = (run.find(self.active), self.warm) else { return };
        (active.pressed, active.touched, active.close) = (self.pressed, self.touched, self.close);
        for (slip, old) in new.slips_when_made.iter_mut().zip(warm.slips_when_made) {
            *slip = slip.wrapping_add(rescale(old, warm.scale, new.scale));
        }
        *warm = WarmStart { haste: active.burden.haste, ..new };
    }

    pub fn tell_override(
        &self,
        active_contacts: &[ActiveContact],
        overrides: &mut [ContactOverride],
    ) {
        if let Some(contact_override) = active_contacts[self.active as usize].contact_override {
            let up = 32 - SPEED_BITS + u32::from(self.warm.scale);
            overrides[contact_override as usize].impulse = Fx::from_bits(self.impulse << up);
        }
    }
}
