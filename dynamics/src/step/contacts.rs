//! Brings the list of contacts up to date with where the bodies are.

use super::Scratch;
use crate::World;
use crate::contact::{Contact, Couple, Drift};
use crate::index::ProxyId;

/// A contact with points, as this tick sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// Its place in the state's list.
    pub contact: u32,
    pub a: ProxyId,
    pub b: ProxyId,
    /// The slots of the two motions. A has none unless it is dynamic.
    pub slots: (Option<u32>, u32),
    pub drift: Drift,
    /// Its place in the list of specials, if it has more to it than its materials.
    pub special: Option<u32>,
    /// Set by the solver: the bodies touched at some time in the tick.
    pub touched: bool,
    /// Set by the solver: they end the tick close enough to sleep together.
    pub close: bool,
}

impl World {
    /// Walks the near pairs and the old contacts together, both in order. The list is rewritten in
    /// place for as long as the new one fits behind the reader, which in a settled pile is always.
    pub(super) fn update_contacts(&mut self) {
        let (index, Scratch { narrow, links, made, tail, .. }) = (&*self.index, &mut *self.scratch);
        links.clear();
        if index.pairs.is_empty() && self.state.contacts.is_empty() {
            return;
        }
        let contacts = self.state.contacts.write();
        let (mut read, mut written) = (0, 0);
        for pair in &index.pairs {
            let [one, other] = pair.proxies.map(|proxy| &index[proxy]);
            if one.is_sleeper()
                || other.is_sleeper()
                || one.traits.sensor
                || other.traits.sensor
                || !one.frame.bounds.overlaps(&other.frame.bounds)
            {
                continue;
            }
            read += contacts[read..].iter().take_while(|contact| contact.ids() < pair.ids).count();
            let old = read..read
                + contacts[read..].iter().take_while(|contact| contact.ids() == pair.ids).count();
            read = old.end;

            let couple = Couple::new(one, other);
            let now = couple.standing();
            let made_at = contacts[old.clone()]
                .first()
                .filter(|contact| contact.a == couple.a.id)
                .and_then(|contact| contact.made_at.as_ref());
            let drift = made_at.and_then(|made_at| couple.drift(&now, made_at));
            let [a, b] = if couple.a.id == one.id {
                pair.proxies
            } else {
                [pair.proxies[1], pair.proxies[0]]
            };
            let slots = (couple.a.traits.is_dynamic().then_some(couple.a.slot), couple.b.slot);
            let mut link = |place: usize, contact: &Contact| {
                if contact.count > 0 {
                    links.push(Link {
                        contact: place as u32,
                        a,
                        b,
                        slots,
                        drift: drift.unwrap_or_default(),
                        special: None,
                        touched: false,
                        close: false,
                    });
                }
            };

            if drift.is_some() && tail.is_empty() && written == old.start {
                old.for_each(|place| link(place, &contacts[place]));
                written = read;
                continue;
            }
            match drift {
                Some(_) => made.extend(&contacts[old]),
                None => couple.make_contacts(&now, &contacts[old], narrow, made),
            }
            for contact in made.drain(..) {
                link(written + tail.len(), &contact);
                if tail.is_empty() && written < read {
                    contacts[written] = contact;
                    written += 1;
                } else {
                    tail.push(contact);
                }
            }
        }
        contacts.truncate(written);
        contacts.append(tail);
    }
}
