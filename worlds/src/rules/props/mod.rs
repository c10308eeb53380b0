//! Props: bodies that settle together and then glide home.

pub(crate) mod keys;
mod rule;

use crate::file::{Fields, FileError};
use crate::rules::glides::{Glide, GlideSpec};
use crate::rules::motion::Motions;
use crate::scene::{Event, Part, PartId, Scene};
use keys::PropsSpec;
use ninepin_dynamics::Body;
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

/// How far a prop may slide, rise, sink and lean on a floor that moves, and be at home.
const DRIFT: Fx = fx!(0.03);
const RISE: Fx = fx!(0.1);
const DROP: Fx = fx!(3);
const LEAN: Fx = fx!(0.1);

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
    /// Grass never lets a ball be as still as the engine asks, so props have a looser test.
    fn is_slow(&self, prop: &Part, floor: Option<Body>) -> bool {
        let (velocity, spin) = floor
            .zip(prop.body())
            .map_or_else(Default::default, |(it, own)| (it.velocity_at(own.centre()), it.spin()));
        (prop.velocity() - velocity).length() + self.spin_radius * (prop.spin() - spin).length()
            < self.still_speed
    }

    /// One that has fallen off the world counts too, or its set would wait for ever.
    fn is_still(&self, prop: &Part, has_moving_floor: bool) -> bool {
        let is_slow =
            !has_moving_floor && self.is_slow(prop, None) || self.is_slow(prop, prop.floor());
        is_slow && !prop.is_carried() || self.is_lost(prop)
    }

    /// With no gravity, any way is down.
    fn is_lost(&self, prop: &Part) -> bool {
        let (at, home) = (prop.pose().at, prop.home().at);
        match prop.scene.up_at(at, Vec3::Y) {
            (_, pull) if pull == Fx::ZERO => (home - at).length() > self.lost_depth,
            (up, _) => up.dot(home - at) > self.lost_depth,
        }
    }

    /// Physics keeps awake whatever a floor moves, so there a prop is at home until it stirs against that floor.
    fn rides_at_home(&self, prop: &Part) -> bool {
        prop.home_floor().is_some_and(|floor| {
            let (pose, home) = (prop.pose(), prop.home());
            let (offset, turn) = (pose.at - home.at, pose.rotation * home.rotation.inverse());
            let level = |vector: Vec3| prop.scene.level(vector, pose.at).length();
            // Its home may be a little over the floor, and it drops from there.
            level(offset) < DRIFT
                && (-DROP..RISE).contains(&prop.scene.up(pose.at).dot(offset))
                && turn.to_rotation_vector().length() < LEAN
                && level(prop.velocity() - floor.velocity_at(pose.at)) < self.still_speed
                && !prop.is_carried()
        })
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
    /// Whether all have been stopped, and some of them on a floor that moves. Those count as asleep while they are still.
    #[serde(default)]
    is_riding: bool,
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
        let props = self.scene.rule::<Props>();
        let set = *props.members.get(self.id().0)?;
        let is_quiet = || {
            self.is_asleep()
                || props.sets.get(set as usize).is_some_and(|it| it.rides_at_home(self))
        };
        Some(match () {
            _ if self.is_gliding() => PropMode::Gliding,
            _ if !props.is_live(set, self.id()) && is_quiet() => PropMode::AtHome,
            _ => PropMode::Live,
        })
    }

    /// Whether it is a prop that would be asleep if its floor were still.
    fn rests_on_its_floor(&self) -> bool {
        let props = self.scene.rule::<Props>();
        let round = props.members.get(self.id().0).and_then(|set| props.rounds.get(set));
        self.prop_mode() == Some(PropMode::AtHome)
            || round.is_some_and(|it| it.is_riding && it.live.contains(&self.id()))
    }
}

pub(crate) fn tend_props(scene: &mut Scene) {
    let Props { sets, members, .. } = scene.rule();
    let (sets, members) = (sets.clone(), members.clone());
    let mut set_of = members.reader();
    // For each set with an awake prop, whether all of those are still.
    let mut awake = SmallVec::<[_; 16]>::from_elem(None, sets.len());
    let (mut newly_live, mut has_moving_floor) = (Vec::new(), None);
    let stopped = scene.events.iter().filter_map(|event| match event {
        Event::CameToRest { part } => scene.part(part).ok(),
        _ => None,
    });
    for prop in scene.awake_parts().chain(stopped).filter(|part| !part.is_gliding()) {
        let Some(&set) = set_of(prop.id().0) else { continue };
        let Some(rules) = sets.get(set as usize) else { continue };
        let is_live = scene.rule::<Props>().is_live(set, prop.id());
        if !is_live && rules.rides_at_home(&prop) {
            continue;
        }
        if !prop.is_asleep() && awake[set as usize] != Some(false) {
            awake[set as usize] = Some(rules.is_still(
                &prop,
                *has_moving_floor.get_or_insert_with(|| scene.has_moving_floor()),
            ));
        }
        if !is_live {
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
    let is_moved = |&id: &PartId| scene.part(id).is_ok_and(|prop| prop.has_motion());
    let has_borrowed =
        scene.rule::<Motions>().moving_parts().next().is_some() && round.live.iter().any(is_moved);
    let all_still = if has_borrowed { Some(false) } else { all_still };
    round.is_riding &= all_still != Some(false);
    let all_still = all_still.filter(|_| !round.is_riding);
    let count = |ticks: u32, holds: bool| if holds { ticks.saturating_add(1) } else { 0 };
    round.still_ticks = count(round.still_ticks, all_still == Some(true));
    round.quiet_ticks = count(round.quiet_ticks, all_still.is_none());

    if round.still_ticks >= rules.still_ticks.max(1) {
        // Together, since one put to sleep alone would be woken by an awake neighbour.
        for &id in round.live.iter() {
            if scene.part(id).is_ok_and(|prop| !prop.is_asleep()) && scene.board(id) {
                round.is_riding = true;
                scene.tell(id, |part| Event::CameToRest { part });
            } else {
                scene.sleep(id).ok();
            }
        }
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
