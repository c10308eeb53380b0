//! Has the bodies that are about to bounce look as far about them as they may go, and so on for those that they may strike.
//!
//! A body's contacts are sought along the velocity that it begins a tick with. A ball that is struck in mid-tick would then be
//! through the next before they had a contact. If a gap would be overrun by a distance s, a body of mass m that meets one of mass M
//! strays from its path by at most
//!
//! ```text
//! (1 + e) s M / (m + M)
//! ```

use super::slices::{Care, LIVELY};
use crate::World;
use crate::contact::Couple;
use crate::index::{Index, Proxy, ProxyId};
use crate::joint::reduced_mass;
use crate::tuning::MAX_SPIN_MARGIN;
use ninepin_fixed::Fx;
use ninepin_fixed::narrow::Each;

/// One blow is followed to this many bodies.
const MOST_STRUCK: usize = 48;
/// A body is in a crowd if the sizes of the dynamic bodies within its range, as [`Care`] counts them, come to more than this. Those
/// that it has contacts with will stop it.
const CROWD: u32 = 24;

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Rebounds {
    /// The bodies that may stray in this step, each with how far. One may be there more than once.
    pub all: Vec<(ProxyId, Fx)>,
    /// The pairs that are fast and lively, each with its bounce.
    seeds: Vec<([ProxyId; 2], Fx)>,
    /// For each proxy that has been asked about, whether it is in the open.
    crowds: Vec<Option<bool>>,
    /// Those of one blow.
    struck: Vec<(ProxyId, Fx)>,
    near: Vec<ProxyId>,
}

impl World {
    /// Lists the bodies that may stray. The index has its pairs.
    pub(super) fn foresee_rebounds(&mut self) {
        let (index, scratch) = (&*self.index, &mut *self.scratch);
        scratch.rebounds.all.clear();
        if index.bouncy == 0 {
            return;
        }
        let Rebounds { seeds, crowds, .. } = &mut scratch.rebounds;
        seeds.clear();
        crowds.clear();
        for pair in &index.pairs {
            let [one, other] = pair.proxies.each(|proxy| &index[proxy]);
            let travel = (one.frame.travel - other.frame.travel).length_bound();
            let is_fast = (travel + one.frame.swing + other.frame.swing) * 4
                > one.frame.time_step.part_of(one.traits.margin.min(other.traits.margin));
            if is_fast && one.frame.bounds.overlaps(&other.frame.bounds) && one.can_meet(other) {
                let bounce = Couple { a: one, b: other }.most_bounce();
                seeds.extend((bounce >= LIVELY).then_some((pair.proxies, bounce)));
            }
        }
        for k in 0..seeds.len() {
            let (rebounds, narrow) = (&mut scratch.rebounds, &mut scratch.narrow);
            let (pair, bounce) = rebounds.seeds[k];
            if pair.iter().any(|&proxy| rebounds.is_in_the_open(index, proxy)) {
                let overrun = Couple::new(&index[pair[0]], &index[pair[1]]).overrun(narrow);
                rebounds.follow(index, pair, overrun * (Fx::ONE + bounce));
            }
        }
    }

    /// Widens their bounds.
    pub(super) fn look_ahead_of_rebounds(&mut self) {
        for &(proxy, distance) in &self.scratch.rebounds.all {
            self.index.widen_for_rebound(proxy, distance);
        }
    }
}

impl Rebounds {
    /// `apart` is how far the blow sends the two from each other. Those that stray furthest are followed first.
    fn follow(&mut self, index: &Index, pair: [ProxyId; 2], apart: Fx) {
        self.struck.clear();
        for [own, other] in [pair, [pair[1], pair[0]]] {
            self.add(index, 0, own, apart * share(&index[own], &index[other]));
        }
        for next in 0..MOST_STRUCK {
            let Some(furthest) = (next..self.struck.len()).max_by_key(|&k| self.struck[k].1) else {
                return;
            };
            self.struck.swap(next, furthest);
            let (proxy, distance) = self.struck[next];
            // A blow off its centre spins it too.
            let own = &index[proxy];
            let range = (distance + own.traits.rim().min(distance)).min(MAX_SPIN_MARGIN);
            if !self.is_in_the_open(index, proxy) || !self.find_near(index, proxy, range) {
                continue;
            }
            self.all.push((proxy, range));
            for k in 0..self.near.len() {
                let other = &index[self.near[k]];
                let between = (other.frame.centre - own.frame.centre).length();
                let gap = (between - own.traits.reach - other.traits.reach).max(Fx::ZERO);
                let travel = (own.frame.travel - other.frame.travel).length_bound();
                let overrun = (distance + travel - gap).min(distance);
                self.add(index, next + 1, self.near[k], overrun * 2 * share(other, own));
            }
        }
    }

    /// Whether a body is dynamic, and is not in a crowd even within its own reach.
    fn is_in_the_open(&mut self, index: &Index, proxy: ProxyId) -> bool {
        let traits = &index[proxy].traits;
        if self.crowds.len() <= proxy.place() {
            self.crowds.resize(proxy.place() + 1, None);
        }
        let known = self.crowds[proxy.place()];
        let is_open = known
            .unwrap_or_else(|| traits.is_dynamic() && self.find_near(index, proxy, traits.reach));
        *self.crowds[proxy.place()].insert(is_open)
    }

    /// Lists the dynamic bodies within a range of one, in id order, and tells whether they are few enough.
    fn find_near(&mut self, index: &Index, proxy: ProxyId, range: Fx) -> bool {
        let (own, near) = (&index[proxy], &mut self.near);
        near.clear();
        index.each_within(&own.frame.bounds.grown(range), true, |other| {
            let is_near = other != proxy && index[other].traits.is_dynamic();
            near.extend((is_near && own.can_meet(&index[other])).then_some(other));
        });
        near.iter().map(|&other| Care::size_of(&index[other].traits)).sum::<u32>() <= CROWD && {
            near.sort_unstable_by_key(|&other| index[other].id);
            true
        }
    }

    /// Notes that a body may stray so far, if that would wake it or take it out of its contacts' margin. So many have been followed.
    fn add(&mut self, index: &Index, followed: usize, proxy: ProxyId, distance: Fx) {
        let body = &index[proxy];
        if distance > if body.is_sleeper() { Fx::ZERO } else { body.traits.margin / 2 } {
            match self.struck.iter().position(|it| it.0 == proxy) {
                None => self.struck.push((proxy, distance)),
                Some(k) if k >= followed => self.struck[k].1 = distance.max(self.struck[k].1),
                Some(_) => {}
            }
        }
    }
}

/// A body's share of a change in its speed from another.
fn share(own: &Proxy, other: &Proxy) -> Fx {
    let [own, other] = [own, other].map(|body| body.traits.kilograms);
    if own > Fx::ZERO { reduced_mass([own, other]) / own } else { Fx::ZERO }
}
