//! Wakes the sleepers whose water has changed.
//!
//! Water is any function of place, so nothing tells when it changes. But a sleeper must cost a step nothing. So each tick asks
//! about a few of those that are wet and a few of all, in turn. Once one of them has to wake, it asks about them all.

use super::{AFLOAT, Waters, displace};
use crate::{Body, BodyId, World};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, TickRate, fx};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How many of each kind are asked about in a tick.
const A_TICK: usize = 32;
/// A level that has changed by less than this, in metres, wakes nothing.
pub(crate) const LEVEL_STEP: Fx = fx!(0.001);

/// The water that a body fell asleep in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Wetness {
    /// From its centre, and kept within its reach.
    level: Fx,
    density: Fx,
    /// The mass that it displaces over its own.
    buoyancy: Fx,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// Each sleeper that is in water, and some that have woken since.
    wet: Page<BTreeMap<BodyId, Wetness>>,
    /// The bodies from this id on are new, and have not been asked about.
    seen: u32,
    /// The id of the next wet body to ask about, and of the next of all.
    next: [u32; 2],
}

/// What one tick has found.
#[derive(Debug, Default)]
pub(super) struct Round {
    noted: Vec<(BodyId, Option<Wetness>)>,
    /// In order, with all that are asleep with them.
    pub woken: Vec<BodyId>,
    next: [u32; 2],
}

impl World {
    pub(super) fn watch_sleepers(&self, waters: Waters) -> Round {
        let (Watch { wet, seen, next }, count) = (&self.state.water, self.state.next_id);
        let sleeper =
            |id: BodyId| self.state.body(id).filter(|it| it.is_asleep() && it.traits.is_dynamic());
        let mut round = Round::default();
        let dozing = self
            .awake_bodies()
            .filter(|it| it.motion.still_ticks > 0 || wet.contains_key(&it.id()));
        for body in dozing.chain((*seen..count).map(BodyId).filter_map(sleeper)) {
            let is_due = body.is_asleep()
                || body.motion.still_ticks
                    >= crate::tuning::STILL_TICKS
                        - 1
                        - u8::from(self.tick_rate() == TickRate::Hz30);
            let now = is_due.then(|| wetness(body, waters, wet.get(&body.id()))).flatten();
            round.noted.extend((now.as_ref() != wet.get(&body.id())).then_some((body.id(), now)));
        }

        let has_changed = |id: &BodyId| {
            let was = wet.get(id);
            sleeper(*id)
                .filter(|_| id.0 < *seen)
                .is_some_and(|it| wakes(was, wetness(it, waters, was).as_ref()))
        };
        let of_wet = Vec::from_iter(wet.range(BodyId(next[0])..).take(A_TICK).map(|it| *it.0));
        let of_all = next[1].min(count)..next[1].saturating_add(A_TICK as u32).min(count);
        round.next = [
            of_wet.get(A_TICK - 1).map_or(0, |last| last.0 + 1),
            if of_all.end < count { of_all.end } else { 0 },
        ];
        if of_wet.into_iter().chain(of_all.map(BodyId)).any(|id| has_changed(&id)) {
            for id in self.state.bodies.iter().map(|it| BodyId(it.0)).filter(has_changed) {
                round.woken.extend(self.state.asleep_with(id));
            }
            round.woken.sort_unstable();
            round.woken.dedup();
        }
        round
    }

    pub(super) fn end_round(&mut self, Round { noted, woken, next }: Round) {
        let watch = &mut self.state.water;
        (watch.seen, watch.next) = (self.state.next_id, next);
        for (id, wetness) in noted {
            match wetness {
                Some(wetness) => _ = watch.wet.write().insert(id, wetness),
                None => watch.forget(id),
            }
        }
        self.wake_all(&woken);
    }
}

impl Watch {
    pub fn forget(&mut self, id: BodyId) {
        if self.wet.contains_key(&id) {
            self.wet.write().remove(&id);
        }
    }
}

/// `known` is taken again if the water is much the same.
fn wetness(body: Body, waters: Waters, known: Option<&Wetness>) -> Option<Wetness> {
    let (centre, traits) = (body.centre(), body.traits);
    let water =
        waters(centre).filter(|it| it.level > centre.y - traits.reach && !body.is_sensor())?;
    let (level, density) = ((water.level - centre.y).min(traits.reach), water.density);
    let is_same = |it: &&Wetness| (it.level - level).abs() <= LEVEL_STEP && it.density == density;
    let measure = || Wetness {
        level,
        density,
        buoyancy: displace(&body.motion, traits, water, waters, TickRate::Hz60).buoyancy,
    };
    Some(known.filter(is_same).copied().unwrap_or_else(measure))
}

/// Water that bears little of a body's weight does not move it, so a rock sleeps on in the surf.
fn wakes(was: Option<&Wetness>, now: Option<&Wetness>) -> bool {
    let [was, now] = [was, now].map(|it| it.map_or(Fx::ZERO, |it| it.buoyancy));
    was.max(now) > AFLOAT && (was - now).abs() > was.max(now) / 1024
}
