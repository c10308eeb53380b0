//! Props: bodies that settle together and then glide home.

use crate::file::{Fields, FileError, Unit, Value};
use crate::{Event, Glide, Part, PartId, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const PART_KEYS: &[&str] = &["prop"];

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
pub(crate) struct PropRules {
    pub name: String,
    still_speed: Fx,
    spin_radius: Fx,
    still_ticks: u32,
    quiet_ticks: u32,
    lost_depth: Fx,
    glide: Glide,
}

pub(crate) fn read_sets(tables: &Fields) -> Result<Vec<PropRules>, FileError> {
    let read = |table: Result<(&str, Fields), FileError>| {
        let (name, fields) = table?;
        let keys = ["still_speed", "spin_radius", "still_for", "quiet_for", "lost_depth", "glide"];
        let fields = fields.only(&keys)?;
        Ok(PropRules {
            name: name.into(),
            still_speed: fields
                .or("still_speed", fx!(0.45), |speed| speed.within(Unit::Speed, &limits::SPEED))?,
            spin_radius: fields.or("spin_radius", fx!(0.3), Value::distance)?,
            still_ticks: fields.or("still_for", 48, Value::ticks)?,
            quiet_ticks: fields.or("quiet_for", 300, Value::ticks)?,
            lost_depth: fields.or("lost_depth", fx!(60), Value::distance)?,
            glide: fields.or("glide", Glide::default(), Glide::read)?,
        })
    };
    tables.tables().map(read).collect()
}

/// The set that a part's `prop` names.
pub(crate) fn read_part(
    part: &Fields,
    sets: &[PropRules],
    has_body: bool,
) -> Result<Option<u32>, FileError> {
    part.optional("prop", |name| {
        let set =
            name.choice("[props.NAME] table", sets.iter().map(|set| set.name.as_str()).zip(0..))?;
        if has_body { Ok(set) } else { Err(name.error("a prop needs a `body`").mendable()) }
    })
}

impl PropRules {
    /// Grass never lets a ball be as still as the engine asks, so props have a looser test. One
    /// that has fallen off the world counts too, or its set would wait for ever.
    fn is_still(&self, prop: &Part) -> bool {
        prop.speed() + self.spin_radius * prop.spin().length() < self.still_speed
            && !prop.is_carried()
            || prop.home().at.y - prop.pose().at.y > self.lost_depth
    }
}

/// The sets that have a live prop, by their index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Props(BTreeMap<u32, Round>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Round {
    live: Page<BTreeSet<PartId>>,
    /// For how long some have been awake and all have been still.
    still_ticks: u32,
    /// For how long all have been asleep.
    quiet_ticks: u32,
}

impl Props {
    pub fn forget(&mut self, part: PartId) {
        for round in self.0.values_mut().filter(|round| round.live.contains(&part)) {
            round.live.write().remove(&part);
        }
    }

    fn is_live(&self, set: u32, part: PartId) -> bool {
        self.0.get(&set).is_some_and(|round| round.live.contains(&part))
    }
}

impl Part<'_> {
    /// Where it is in its round, if it is a prop.
    pub fn prop_mode(&self) -> Option<PropMode> {
        let is_live = self.scene.state.props.is_live(self.record.prop_set?, self.id());
        Some(match (self.is_gliding(), is_live || !self.is_asleep()) {
            (true, _) => PropMode::Gliding,
            (false, true) => PropMode::Live,
            (false, false) => PropMode::AtHome,
        })
    }
}

impl Scene {
    pub(crate) fn tend_props(&mut self) {
        let setting = self.state.setting.clone();
        if setting.prop_sets.is_empty() {
            return;
        }
        // For each set with an awake prop, whether all of those are still.
        let mut awake = SmallVec::<[_; 16]>::from_elem(None, setting.prop_sets.len());
        let mut newly_live = Vec::new();
        let stopped = self.events.iter().filter_map(|event| match event {
            Event::CameToRest { part } => self.part(part).ok(),
            _ => None,
        });
        for prop in self.awake_parts().chain(stopped).filter(|part| !part.is_gliding()) {
            let Some(set) = prop.record.prop_set else { continue };
            let Some(rules) = setting.prop_sets.get(set as usize) else { continue };
            if !prop.is_asleep() {
                *awake[set as usize].get_or_insert(true) &= rules.is_still(&prop);
            }
            if !self.state.props.is_live(set, prop.id()) {
                newly_live.push((set, prop.id()));
            }
        }
        for (set, id) in newly_live {
            self.state.props.0.entry(set).or_default().live.write().insert(id);
        }

        let mut rounds = std::mem::take(&mut self.state.props.0);
        rounds.retain(|&set, round| {
            let rules = setting.prop_sets.get(set as usize).zip(awake.get(set as usize));
            rules.is_some_and(|(rules, &all_still)| !self.tend_round(round, rules, all_still))
                && !round.live.is_empty()
        });
        self.state.props.0 = rounds;
    }

    /// `all_still` is `None` if all are asleep. Returns whether they have been sent home.
    fn tend_round(
        &mut self,
        round: &mut Round,
        rules: &PropRules,
        all_still: Option<bool>,
    ) -> bool {
        let count = |ticks: u32, holds: bool| if holds { ticks.saturating_add(1) } else { 0 };
        round.still_ticks = count(round.still_ticks, all_still == Some(true));
        round.quiet_ticks = count(round.quiet_ticks, all_still.is_none());

        if round.still_ticks >= rules.still_ticks.max(1) {
            // Together, since one put to sleep alone would be woken by an awake neighbour.
            round.live.iter().for_each(|&id| _ = self.sleep(id));
            round.still_ticks = 0;
        }
        let is_over = round.quiet_ticks >= rules.quiet_ticks.max(1);
        for &id in round.live.iter().filter(|_| is_over) {
            if let Ok(home) = self.part(id).map(|prop| prop.home()) {
                self.glide(id, home, rules.glide).ok();
            }
        }
        is_over
    }
}
