//! The contacts of an island's pairs while it is stepped in slices.
//!
//! The pairs are those that had a contact as the tick began, since game logic has seen just those. Each later contact is
//! treated as the one of them that is most like it. At the end they are left as they were made, with the last impulses.

use crate::BodyId;
use crate::contact::{Contact, Couple, Drift, Mix};
use crate::index::{Index, ProxyId};
use crate::step::stiffness::Burden;
use crate::step::{ActiveContact, ContactOverride};
use ninepin_collide::contact::NarrowPhase;
use ninepin_fixed::narrow::Dir;
use ninepin_fixed::{Fx, Vec3};
use std::mem::swap;
use std::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Pair {
    ids: [BodyId; 2],
    pub proxies: [ProxyId; 2],
    /// Its contacts and its active ones among the whole tick's, and those contacts' `rulings`.
    first_contacts: Range<usize>,
    first_actives: Range<usize>,
    rulings: Range<usize>,
    burden: Burden,
    /// Its contacts now.
    pub contacts: Range<usize>,
    pub drift: Drift,
    /// Whether an impact has put its bodies back along their paths, to where they seem to overlap.
    pub is_rewound: bool,
    is_touched: bool,
    is_close: bool,
    /// The sum of its pushes, and the hardest with its place and its normal.
    impulse: Fx,
    hardest: Option<(Fx, (Vec3, Vec3))>,
}

impl Pair {
    pub fn couple<'a>(&self, index: &'a Index) -> Couple<'a> {
        Couple { a: &index[self.proxies[0]], b: &index[self.proxies[1]] }
    }

    /// Notes a push, for each kilogram of the reduced mass.
    pub fn press(&mut self, impulse: Fx, place: impl FnOnce() -> (Vec3, Vec3)) {
        self.is_touched = true;
        self.impulse += impulse;
        if !self.rulings.is_empty() && self.hardest.is_none_or(|hardest| impulse > hardest.0) {
            self.hardest = Some((impulse, place()));
        }
    }
}

/// What became of a contact as the tick began.
#[derive(Clone, Copy, Debug)]
enum Ruling {
    Plain,
    ContactOverride(ContactOverride),
    Disabled,
}

#[derive(Debug, Default)]
pub(in crate::step) struct Pairs {
    pub(super) all: Vec<Pair>,
    /// While impacts are resolved, it also holds contacts that have been replaced.
    pub(super) contacts: Vec<Contact>,
    made: Vec<Contact>,
    /// Each with its contact's normal. A pair whose contacts are all plain has none.
    rulings: Vec<(Dir, Ruling)>,
}

impl Pairs {
    pub fn gather(
        &mut self,
        contacts: &[Contact],
        active_contacts: &[ActiveContact],
        overrides: &[ContactOverride],
    ) {
        self.all.clear();
        self.contacts.clear();
        self.rulings.clear();
        let mut first_active = 0;
        for own in active_contacts.chunk_by(|one, next| (one.a, one.b) == (next.a, next.b)) {
            let (ActiveContact { a, b, burden, drift, .. }, some) =
                (own[0], own[0].contact as usize);
            let ids = contacts[some].ids();
            let is_own = |it: &&Contact| it.ids() == ids;
            let first_contacts = some - contacts[..some].iter().rev().take_while(is_own).count()
                ..some + contacts[some..].iter().take_while(is_own).count();
            let (first_ruling, first_contact) = (self.rulings.len(), self.contacts.len());
            if own.len() < first_contacts.len()
                || own.iter().any(|it| it.contact_override.is_some())
            {
                self.rulings.extend(first_contacts.clone().map(|place| {
                    let active = own.iter().find(|active| active.contact as usize == place);
                    let ruling = match active.map(|active| active.contact_override) {
                        Some(Some(contact_override)) => {
                            Ruling::ContactOverride(overrides[contact_override as usize])
                        }
                        Some(None) => Ruling::Plain,
                        None => Ruling::Disabled,
                    };
                    (contacts[place].normal, ruling)
                }));
            }
            self.contacts.extend_from_slice(&contacts[first_contacts.clone()]);
            self.all.push(Pair {
                ids,
                proxies: [a, b],
                first_contacts,
                first_actives: first_active..first_active + own.len(),
                rulings: first_ruling..self.rulings.len(),
                burden,
                contacts: first_contact..self.contacts.len(),
                drift,
                is_rewound: false,
                is_touched: false,
                is_close: false,
                impulse: Fx::ZERO,
                hardest: None,
            });
            first_active += own.len();
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = [BodyId; 2]> {
        self.all.iter().map(|pair| pair.ids)
    }

    /// A contact's materials and its belt, unless it is disabled.
    pub(super) fn surface(&self, pair: &Pair, contact: &Contact) -> Option<(Mix, Vec3)> {
        match self.ruling(pair, contact) {
            Ruling::Plain => Some((contact.mix, Vec3::ZERO)),
            Ruling::ContactOverride(contact_override) => {
                Some((contact_override.mix, contact_override.belt))
            }
            Ruling::Disabled => None,
        }
    }

    fn ruling(&self, pair: &Pair, contact: &Contact) -> Ruling {
        let rulings = self.rulings[pair.rulings.clone()].iter();
        match rulings.max_by_key(|it| it.0.cos(contact.normal)).map_or(Ruling::Plain, |it| it.1) {
            Ruling::ContactOverride(it) if it.is_plain => {
                Ruling::ContactOverride(ContactOverride { mix: contact.mix, ..it })
            }
            ruling => ruling,
        }
    }

    /// Brings the contacts up to date with the frames. `is_whole_tick` if those look as far ahead as they did for the tick.
    pub fn refresh(&mut self, index: &Index, narrow: &mut NarrowPhase, is_whole_tick: bool) {
        self.made.clear();
        for pair in &mut self.all {
            let (couple, first) = (pair.couple(index), self.made.len());
            let old = &self.contacts[pair.contacts.clone()];
            let looked_further = couple.a.frame.rebound.max(couple.b.frame.rebound) > Fx::ZERO;
            let drift = match is_whole_tick && !looked_further {
                true => Some(pair.drift),
                false => couple.refresh(old, !couple.rocks(&old[0]), narrow, &mut self.made),
            };
            self.made.extend_from_slice(if drift.is_some() { old } else { &[] });
            (pair.contacts, pair.drift) = (first..self.made.len(), drift.unwrap_or_default());
            pair.is_rewound = false;
        }
        swap(&mut self.contacts, &mut self.made);
    }

    /// Makes one pair's contacts afresh, at the end of the list.
    pub(super) fn remake(&mut self, place: usize, index: &Index, narrow: &mut NarrowPhase) {
        let (pair, first) = (&mut self.all[place], self.contacts.len());
        self.made.clear();
        let old = &self.contacts[pair.contacts.clone()];
        pair.couple(index).refresh(old, false, narrow, &mut self.made);
        self.contacts.extend_from_slice(&self.made);
        (pair.contacts, pair.drift) = (first..self.contacts.len(), Drift::default());
    }

    /// Leaves a pair with no points.
    pub(super) fn part(&mut self, place: usize) {
        let contacts = &mut self.all[place].contacts;
        let Contact { a, b, passing, .. } = self.contacts[contacts.start];
        self.contacts[contacts.start] = Contact { a, b, passing, ..Contact::default() };
        contacts.end = contacts.start + 1;
    }

    /// Drops the contacts that have been replaced.
    pub(super) fn compact(&mut self) {
        self.made.clear();
        for pair in &mut self.all {
            let first = self.made.len();
            self.made.extend_from_slice(&self.contacts[pair.contacts.clone()]);
            pair.contacts = first..self.made.len();
        }
        swap(&mut self.contacts, &mut self.made);
    }

    /// Puts the contacts in the place of the whole world's, for the solver.
    pub fn lend(
        &mut self,
        index: &Index,
        contacts: &mut Vec<Contact>,
        active_contacts: &mut Vec<ActiveContact>,
        overrides: &mut Vec<ContactOverride>,
    ) {
        active_contacts.clear();
        overrides.clear();
        for pair in &self.all {
            for place in pair.contacts.clone().filter(|&place| self.contacts[place].count > 0) {
                let contact_override = match self.ruling(pair, &self.contacts[place]) {
                    Ruling::Disabled => continue,
                    Ruling::Plain => None,
                    Ruling::ContactOverride(contact_override) => {
                        overrides.push(contact_override);
                        Some(overrides.len() as u32 - 1)
                    }
                };
                let active =
                    ActiveContact::new(place as u32, pair.proxies, pair.couple(index), pair.drift);
                active_contacts.push(ActiveContact {
                    contact_override,
                    burden: pair.burden,
                    is_rewound: pair.is_rewound,
                    ..active
                });
            }
        }
        swap(contacts, &mut self.contacts);
    }

    /// Undoes that, and notes how each came out.
    pub fn take_back(
        &mut self,
        index: &Index,
        contacts: &mut Vec<Contact>,
        mut active_contacts: &[ActiveContact],
        overrides: &[ContactOverride],
    ) {
        swap(contacts, &mut self.contacts);
        for pair in &mut self.all {
            let own;
            let count =
                active_contacts.iter().take_while(|it| [it.a, it.b] == pair.proxies).count();
            (own, active_contacts) = active_contacts.split_at(count);
            pair.is_close = own.iter().any(|active| active.close) && !pair.is_rewound;
            for active in own.iter().filter(|active| active.touched) {
                let impulse =
                    active.contact_override.map_or(Fx::ZERO, |it| overrides[it as usize].impulse);
                let (couple, contact) =
                    (pair.couple(index), &self.contacts[active.contact as usize]);
                pair.press(impulse, || couple.place_of(contact));
            }
        }
    }

    /// Gives the whole tick's contacts, active contacts and overrides their outcomes.
    pub fn hand_back(
        &self,
        contacts: &mut [Contact],
        active_contacts: &mut [ActiveContact],
        overrides: &mut [ContactOverride],
    ) {
        for pair in &self.all {
            let own = &mut contacts[pair.first_contacts.clone()];
            Contact::warm_from(own, &self.contacts[pair.contacts.clone()]);
            own.iter_mut().for_each(|contact| contact.warm.haste = pair.burden.haste);
            let mut impulse = pair.impulse;
            for active in &mut active_contacts[pair.first_actives.clone()] {
                (active.touched, active.close) = (pair.is_touched, pair.is_close);
                if let Some(contact_override) =
                    active.contact_override.map(|it| &mut overrides[it as usize])
                {
                    contact_override.impulse = std::mem::take(&mut impulse);
                    contact_override.place = pair.hardest.map(|hardest| hardest.1);
                }
            }
        }
    }
}
