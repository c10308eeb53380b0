//! From a solved contact back to the state.

use super::formats::{SPEED_BITS, rescale};
use crate::contact::{Contact, Warm};
use crate::step::{Link, Special};
use ninepin_fixed::Fx;

/// How a contact came out of a tick.
#[derive(Debug)]
pub struct Outcome {
    pub link: u32,
    pub touched: bool,
    pub close: bool,
    pub pressed: bool,
    /// The whole tick's push, at the scale of `warm`. Only a special's is summed.
    pub impulse: i64,
    /// Its `slips_when_made` are what to add to the old ones.
    pub warm: Warm,
}

/// A run of links and of their contacts, with the place of the first of each.
pub struct Kept<'a> {
    pub first: [u32; 2],
    pub links: &'a mut [Link],
    pub contacts: &'a mut [Contact],
}

impl Kept<'_> {
    #[inline]
    fn find(&mut self, link: u32) -> Option<(&mut Link, &mut Warm)> {
        let link = self.links.get_mut(link.wrapping_sub(self.first[0]) as usize)?;
        let contact = &mut self.contacts[(link.contact - self.first[1]) as usize];
        Some((link, &mut contact.warm))
    }
}

impl Outcome {
    /// As [`Contact::fetch`], for what [`Outcome::keep`] writes.
    #[inline]
    pub fn fetch(&self, run: &mut Kept) {
        let Some((_, warm)) = run.find(self.link) else { return };
        std::hint::black_box(warm.pushes[0] ^ warm.rolls[1] ^ i32::from(warm.scale));
    }

    /// If its link is in the run, keeps what the next tick starts from, and tells whether it touched.
    #[inline]
    pub fn keep(&self, run: &mut Kept) {
        let (Some((link, warm)), mut new) = (run.find(self.link), self.warm) else { return };
        (link.pressed, link.touched, link.close) = (self.pressed, self.touched, self.close);
        for (slip, old) in new.slips_when_made.iter_mut().zip(warm.slips_when_made) {
            *slip = slip.wrapping_add(rescale(old, warm.scale, new.scale));
        }
        *warm = Warm { haste: link.burden.haste, ..new };
    }

    pub fn tell_special(&self, links: &[Link], specials: &mut [Special]) {
        if let Some(special) = links[self.link as usize].special {
            let up = 32 - SPEED_BITS + u32::from(self.warm.scale);
            specials[special as usize].impulse = Fx::from_bits(self.impulse << up);
        }
    }
}
