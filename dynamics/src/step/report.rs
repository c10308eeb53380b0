//! Telling of the contacts that bodies have asked to hear of.

use super::Scratch;
use super::reuse::Findings;
use crate::contact::Couple;
use crate::{BodyId, Event, World};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Vec3, Wide};
use std::borrow::Cow;

/// A contact that pressed in this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Press {
    pub bodies: [BodyId; 2],
    pub impulse: Wide,
    pub at: Vec3,
    pub normal: Vec3,
    /// How fast they closed as the tick began.
    pub speed: Fx,
    /// The least that is reported of the pair, if any is.
    pub least: Option<Wide>,
}

impl World {
    /// A pair begins when its contacts together press hard enough, at the hardest of them.
    pub(super) fn report_contacts(&mut self) {
        let (index, Findings { close, presses, .. }) = (&*self.index, &self.scratch.findings);
        let (mut close, mut presses) = (Cow::from(close), Cow::from(presses));
        if let of_wheels @ [_, ..] = &self.scratch.vehicles.presses[..] {
            close.to_mut().extend(of_wheels.iter().map(|press| press.bodies));
            close.to_mut().sort_unstable();
            presses.to_mut().extend(of_wheels);
            presses.to_mut().sort_unstable();
        }
        let is_still = |id| index.find(id).is_some_and(|proxy| !index[proxy].awake);
        let has_ended = |ids: &&[_; 2]| {
            close.binary_search(ids).is_err() && !ids.iter().all(|&id| is_still(id))
        };
        let ended = Vec::from_iter(self.state.reported.iter().filter(has_ended).copied());
        for &bodies in &ended {
            self.state.reported.write().remove(&bodies);
            self.events.push(Event::ContactEnded { bodies });
        }
        for pair in presses.chunk_by(|a, b| a.bodies == b.bodies) {
            let Press { bodies, at, normal, least, .. } = pair[pair.len() - 1];
            let impulse = pair.iter().fold(Wide::ZERO, |sum, press| sum + press.impulse);
            if least.is_some_and(|least| impulse >= least)
                && !self.state.reported.contains(&bodies)
                && ended.binary_search(&bodies).is_err()
            {
                self.state.reported.write().insert(bodies);
                self.events.push(Event::ContactBegan { bodies, at, normal, impulse });
            }
        }
    }

    /// Lists in order the reported pairs that are close, and the contacts that pressed of those that are reported or measured.
    pub(super) fn list_presses(&mut self) {
        let (index, Scratch { active_contacts, overrides, findings, .. }) =
            (&*self.index, &mut *self.scratch);
        let Findings { close, presses, .. } = findings;
        close.clear();
        presses.clear();
        if overrides.is_empty() {
            return;
        }
        for (active, contact_override) in active_contacts
            .iter()
            .filter_map(|active| Some((active, &overrides[active.contact_override? as usize])))
        {
            let couple = Couple { a: &index[active.a], b: &index[active.b] };
            let contact = &self.state.contacts[active.contact as usize];
            let least = [couple.a, couple.b].iter().filter_map(|it| it.traits.reports_from).min();
            if least.is_none() && !self.state.impulses.are_measured() {
                continue;
            }
            close.extend((active.close && least.is_some()).then_some(contact.ids()));
            if active.touched {
                let mass =
                    couple.b.traits.kilograms * (Fx::ONE - to_fx(contact_override.mix.share_a, 30));
                let (impulse, (at, normal)) = (
                    contact_override.impulse.wide_mul(mass),
                    contact_override.place.unwrap_or_else(|| couple.place_of(contact)),
                );
                let speed = couple.closing_speed(at, normal);
                let normal = if contact.a < contact.b { normal } else { -normal };
                presses.push(Press { bodies: contact.ids(), impulse, at, normal, speed, least });
            }
        }
        close.sort_unstable();
        presses.sort_unstable();
    }
}
