//! Waking the sleepers that moving bodies touch.
//!
//! A sleeper must be awake before the solve to take a blow, but only the solve shows whether the
//! blow lands: a wall may stop the ball first. So those that may be struck wake on trial, and go
//! back to sleep as they were if nothing touched them.

use crate::body::Rest;
use crate::contact::Couple;
use crate::index::Proxy;
use crate::{BodyId, Event, World, tuning};
use ninepin_fixed::narrow::Each;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Strikes {
    woken: BTreeMap<BodyId, Woken>,
    /// How many separate heaps woke.
    heaps: usize,
}

impl Strikes {
    pub fn woken(&self) -> impl Iterator<Item = BodyId> {
        self.woken.keys().copied()
    }
}

struct Woken {
    heap: usize,
    /// The neighbour in its heap that woke it. `None` in the group that was struck from outside.
    by: Option<BodyId>,
    rest: Rest,
}

impl World {
    pub(super) fn wake_what_may_be_struck(&mut self) -> Strikes {
        self.index.find_pairs(&self.crew);
        let mut strikes = Strikes::default();
        self.foresee_rebounds();
        for k in 0..self.scratch.rebounds.all.len() {
            let struck = &self.index[self.scratch.rebounds.all[k].0];
            if struck.is_sleeper() && !strikes.woken.contains_key(&struck.id) {
                self.gather_heap(struck.id, &mut strikes);
            }
        }
        if !self.scratch.rebounds.all.is_empty() {
            self.look_ahead_of_rebounds();
            self.index.find_pairs(&self.crew);
        }
        let pairs = if self.index.has_pair_with_sleeper { self.index.pairs.len() } else { 0 };
        for k in 0..pairs {
            let [one, other] = self.index.pairs[k].proxies.each(|proxy| &self.index[proxy]);
            let Some(sleeper) = [one, other].into_iter().find(|proxy| proxy.is_sleeper()) else {
                continue;
            };
            if !strikes.woken.contains_key(&sleeper.id)
                && one.frame.bounds.overlaps(&other.frame.bounds)
                && one.can_meet(other)
                && Couple::new(one, other).may_touch(&mut self.scratch.narrow)
            {
                self.gather_heap(sleeper.id, &mut strikes);
            }
        }
        if strikes.heaps > 0 {
            self.wake_all(&Vec::from_iter(strikes.woken.keys().copied()));
            self.look_ahead_of_rebounds();
            self.index.find_pairs(&self.crew);
        }
        self.index.line_up(&self.state.awake);
        strikes
    }

    /// Adds a sleeper's group, the groups that touch it or are joined to it, and so on: each needs its supports awake.
    fn gather_heap(&mut self, first: BodyId, strikes: &mut Strikes) {
        let mut pending = std::collections::VecDeque::from([(first, None)]);
        while let Some((id, by)) = pending.pop_front() {
            if strikes.woken.contains_key(&id) {
                continue;
            }
            let members = self.state.asleep_with(id);
            for &member in &members {
                let rest = self.state.bodies.get(member.0).and_then(|record| record.rest);
                strikes
                    .woken
                    .extend(rest.map(|rest| (member, Woken { heap: strikes.heaps, by, rest })));
            }
            for member in members {
                let Some(proxy) = self.index.find(member) else { continue };
                let is_new =
                    |other: &Proxy| other.is_sleeper() && !strikes.woken.contains_key(&other.id);
                let mut touching = self.touching(proxy, tuning::TOUCH_GAP, is_new);
                let jointed = self.state.jointed_to(member).filter_map(|id| self.index.find(id));
                touching.extend(jointed.filter(|&other| is_new(&self.index[other])));
                pending
                    .extend(touching.into_iter().map(|other| (self.index[other].id, Some(member))));
            }
        }
        strikes.heaps += 1;
    }

    /// Reports the heaps that were touched. Puts the rest back, and returns their groups.
    pub(super) fn confirm_strikes(&mut self, strikes: Strikes) -> Vec<Vec<BodyId>> {
        if strikes.heaps == 0 {
            return Vec::new();
        }
        let heap_of = |proxy: &Proxy| strikes.woken.get(&proxy.id).map(|woken| woken.heap);
        let mut strikers = vec![None; strikes.heaps];
        for active in self.scratch.active_contacts.iter().filter(|active| active.touched) {
            let (a, b) = (&self.index[active.a], &self.index[active.b]);
            for (own, other) in [(a, b), (b, a)] {
                if let Some(heap) =
                    heap_of(own).filter(|&heap| other.awake && heap_of(other) != Some(heap))
                {
                    // One that was awake already is named before one from another heap.
                    let striker = (heap_of(other).is_some(), other.id);
                    strikers[heap] =
                        Some(strikers[heap].map_or(striker, |known| striker.min(known)));
                }
            }
        }
        let mut missed: BTreeMap<BodyId, Vec<BodyId>> = BTreeMap::new();
        for (&body, woken) in &strikes.woken {
            match (strikers[woken.heap], self.state.slot(body)) {
                (Some((_, striker)), _) => {
                    let struck = &mut self.scratch.struck;
                    if let Err(place) = struck.binary_search_by_key(&body, |it| it.0) {
                        struck.insert(place, (body, woken.rest.pose));
                    }
                    self.events.push(Event::Struck { body, by: woken.by.unwrap_or(striker) })
                }
                (None, Ok(slot)) => {
                    self.state.awake.write()[slot].pose = woken.rest.pose;
                    missed.entry(woken.rest.group.unwrap_or(body)).or_default().push(body);
                }
                (None, Err(_)) => {}
            }
        }
        missed.into_values().collect()
    }
}
