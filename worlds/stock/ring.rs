//! The score in a ring: a point for putting another out, and one off for going out.

use super::StockEvent;
use ninepin_fixed::Player;
use ninepin_worlds::{Event, PartId, Recovery, Scene};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A shove or a throw is to blame for what follows within this many sixtieths of a second.
const BLAME: u64 = 360;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Ring {
    /// For a being or a prop, the being that last set it going, and when.
    blamed: BTreeMap<PartId, (PartId, u64)>,
    points: BTreeMap<Player, i32>,
    outs: u32,
}

impl Ring {
    pub fn keep_score(&mut self, scene: &Scene, events: &mut Vec<StockEvent>) {
        let tick = scene.tick();
        self.blamed.retain(|_, blame| {
            tick.saturating_sub(blame.1) <= scene.tick_rate().ticks_in_sixtieths(BLAME)
        });
        for event in scene.events() {
            match event {
                Event::Joined { player, .. } => _ = self.points.insert(*player, 0),
                Event::Released { part, by, .. } | Event::Shoved { part, by, .. } => {
                    let thrower = self.blamed.get(&by.id()).map(|blame| blame.0);
                    let culprit = scene.being(by).map(|_| by.id()).ok().or(thrower);
                    if let Some(culprit) = culprit.filter(|&it| it != part.id()) {
                        self.blamed.insert(part.id(), (culprit, tick));
                    }
                }
                Event::Recovered { part, cause: Recovery::Lost | Recovery::Sunk, .. } => {
                    let by =
                        self.blamed.remove(&part.id()).and_then(|blame| scene.part(blame.0).ok());
                    self.outs = self.outs.saturating_add(1);
                    self.award(scene, part.id(), -1);
                    by.iter().for_each(|by| self.award(scene, by.id(), 1));
                    events.push(StockEvent::RingOut {
                        part: part.clone(),
                        by: by.map(|by| by.named()),
                    });
                }
                _ => {}
            }
        }
    }

    fn award(&mut self, scene: &Scene, being: PartId, points: i32) {
        if let Some(player) = scene.being(being).ok().and_then(|being| being.player()) {
            let own = self.points.entry(player).or_default();
            *own = own.saturating_add(points);
        }
    }

    pub fn scores(&self) -> Vec<(String, i64)> {
        let each = self.points.iter().map(|(player, &points)| (player.to_string(), points.into()));
        [("ring_outs".into(), self.outs.into())].into_iter().chain(each).collect()
    }
}
