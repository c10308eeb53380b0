//! Props: bodies that settle together and then glide home.

pub(crate) mod keys;
mod rule;

use crate::file::{Fields, FileError};
use crate::rules::glides::{Glide, GlideSpec};
use crate::scene::{Event, Part, PartId, Scene};
use keys::PropsSpec;
use ninepin_fixed::Fx;
use ninepin_fixed::state::{Page, PagedMap};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

/// Where a prop is in its round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PropMode {
    /// Nothing has woken it since it was placed or came home.
    AtHome,
    /// It has been struck, woken or thrown.
    Live,
    /// It is on its way home.
    Gliding,
}

/// One `[props.NAME]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PropSet {
    pub name: String,
    still_speed: Fx,
    spin_radius: Fx,
    still_ticks: u32,
    quiet_ticks: u32,
    lost_depth: Fx,
    glide: Glide,
}

pub(crate) fn read_sets(tables: &Fields) -> Result<Vec<PropSet>, FileError> {
    let read = |table: Result<(&str, Fields), FileError>| {
        let (name, fields) = table?;
        let keys = PropsSpec::read(fields)?;
        Ok(PropSet {
            name: name.into(),
            still_speed: keys.still_speed().get()?,
            spin_radius: keys.spin_radius().get()?,
            still_ticks: keys.still_for().get()?,
            quiet_ticks: keys.quiet_for().get()?,
            lost_depth: keys.lost_depth().get()?,
            glide: Glide::read(&GlideSpec::read(keys.glide().table()?)?)?,
        })
    };
    tables.tables().map(read).collect()
}

impl PropSet {
    /// Grass never lets a ball be as still as the engine asks, so props have a looser test. One
    /// that has fallen off the world counts too, or its set would wait for ever.
    fn is_still(&self, prop: &Part) -> bool {
        prop.speed() + self.spin_radius * prop.spin().length() < self.still_speed
            && !prop.is_carried()
            || prop.home().at.y - prop.pose().at.y > self.lost_depth
    }
}

/// The rule of props.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Props {
    /// In name order.
    sets: Page<Vec<PropSet>>,
    /// The place among those of each prop's set.
    members: PagedMap<u32, PartId>,
    /// The sets that have a live prop.
    rounds: BTreeMap<u32, Round>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Round {
    live: Page<BTreeSet<PartId>>,
    /// For how long some have been awake and all have been still.
    still_ticks: u32,
    /// For how long all have been asleep.
    quiet_ticks: u32,
}

impl Props {
    fn forget(&mut self, part: PartId) {
        for round in self.rounds.values_mut().filter(|round| round.live.contains(&part)) {
            round.live.write().remove(&part);
        }
    }

    fn is_live(&self, set: u32, part: PartId) -> bool {
        self.rounds.get(&set).is_some_and(|round| round.live.contains(&part))
    }
}

impl Part<'_> {
    /// Where it is in its round, if it is a prop.
    pub fn prop_mode(&self) -> Option<PropMode> {
        let is_live = self
            .scene
            .rule::<Props>()
            .is_live(*self.scene.rule::<Props>().members.get(self.id().0)?, self.id());
        Some(match (self.is_gliding(), is_live || !self.is_asleep()) {
            (true, _) => PropMode::Gliding,
            (false, true) => PropMode::Live,
            (false, false) => PropMode::AtHome,
        })
    }
}

pub(crate) fn tend_props(scene: &mut Scene) {
    let Props { sets, members, .. } = scene.rule();
    let (sets, members) = (sets.clone(), members.clone());
    let mut set_of = members.reader();
    // For each set with an awake prop, whether all of those are still.
    let mut awake = SmallVec::<[_; 16]>::from_elem(None, sets.len());
    let mut newly_live = Vec::new();
    let stopped = scene.events.iter().filter_map(|event| match event {
        Event::CameToRest { part } => scene.part(part).ok(),
        _ => None,
    });
    for prop in scene.awake_parts().chain(stopped).filter(|part| !part.is_gliding()) {
        let Some(&set) = set_of(prop.id().0) else { continue };
        let Some(rules) = sets.get(set as usize) else { continue };
        if !prop.is_asleep() {
            *awake[set as usize].get_or_insert(true) &= rules.is_still(&prop);
        }
        if !scene.rule::<Props>().is_live(set, prop.id()) {
            newly_live.push((set, prop.id()));
        }
    }
    for (set, id) in newly_live {
        scene.rule_mut::<Props>().rounds.entry(set).or_default().live.write().insert(id);
    }

    let mut rounds = std::mem::take(&mut scene.rule_mut::<Props>().rounds);
    rounds.retain(|&set, round| {
        let rules = sets.get(set as usize).zip(awake.get(set as usize));
        rules.is_some_and(|(rules, &all_still)| !tend_round(scene, round, rules, all_still))
            && !round.live.is_empty()
    });
    scene.rule_mut::<Props>().rounds = rounds;
}

/// `all_still` is `None` if all are asleep. Returns whether they have been sent home.
fn tend_round(
    scene: &mut Scene,
    round: &mut Round,
    rules: &PropSet,
    all_still: Option<bool>,
) -> bool {
    let count = |ticks: u32, holds: bool| if holds { ticks.saturating_add(1) } else { 0 };
    round.still_ticks = count(round.still_ticks, all_still == Some(true));
    round.quiet_ticks = count(round.quiet_ticks, all_still.is_none());

    if round.still_ticks >= rules.still_ticks.max(1) {
        // Together, since one put to sleep alone would be woken by an awake neighbour.
        round.live.iter().for_each(|&id| _ = scene.sleep(id));
        round.still_ticks = 0;
    }
    let is_over = round.quiet_ticks >= rules.quiet_ticks.max(1);
    for &id in round.live.iter().filter(|_| is_over) {
        if let Ok(home) = scene.part(id).map(|prop| prop.home()) {
            scene.glide(id, home, rules.glide).ok();
        }
    }
    is_over
}
