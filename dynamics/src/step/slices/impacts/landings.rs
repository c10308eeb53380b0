//! Foresees when each pair next lands.
//!
//! A point with a gap g that closes at a speed u and an acceleration c lands after a time τ, at a speed w:
//!
//! ```text
//! w = √(u² + 2 c g)          τ = 2 g / (u + w)
//! ```

use super::{Impacts, LOADED, MOST_TURN, Point, TOUCHING, closing, dynamic_slot};
use crate::World;
use crate::clock::USUAL_RATE;
use crate::index::Index;
use crate::joint::reduced_mass;
use crate::step::slices::care::Care;
use crate::step::slices::pairs::{Pair, Pairs};
use crate::step::slices::paths::Path;
use ninepin_fixed::{Fx, Vec3, Wide};
use std::cmp::Reverse;

impl Impacts {
    /// Finds the supports of those of two bodies that no impact has come near yet.
    pub(super) fn know_supports(&mut self, world: &World, pairs: &Pairs, slots: [Option<u32>; 2]) {
        for slot in slots.into_iter().flatten().map(|slot| slot as usize) {
            if !std::mem::replace(&mut self.paths[slot].is_known, true) {
                self.support(world, pairs, slot, Fx::ZERO);
            }
        }
    }

    /// Takes from a body's pull what its joints and its supports bear.
    pub(super) fn support(&mut self, world: &World, pairs: &Pairs, slot: usize, time: Fx) {
        let (index, pull) = (&*world.index, self.paths[slot].pull);
        let (own, mut acceleration) = (&index[index.lined_up[slot]], pull);
        for member in self.edges_of(slot).map(|edge| self.edges[edge][1] as usize).rev() {
            let Some(pair) = pairs.all.get(member) else {
                let place = member - pairs.all.len();
                let (joint, strain) = (&world.scratch.joints[place], &world.state.strains[place]);
                let masses =
                    joint.proxies.map(|it| it.map_or(Fx::ZERO, |it| index[it].traits.kilograms));
                let force = strain.force * (reduced_mass(masses) / own.traits.kilograms);
                acceleration += if joint.slots[1] == Some(slot as u32) { force } else { -force };
                continue;
            };
            let (paths, is_b) = (self.paths_of(index, pair), index[pair.proxies[1]].id == own.id);
            let is_ground = !index[pair.proxies[0]].traits.is_dynamic();
            let contacts = &pairs.contacts[pair.contacts.clone()];
            if !contacts.iter().any(|it| it.count > 0 && (is_ground || it.load() >= LOADED)) {
                continue;
            }
            for point in self.points_of(index, pairs, member, time) {
                let outward = if is_b { point.normal } else { -point.normal };
                let pressing = -outward.dot(acceleration);
                let stays = closing(&point, paths, time).abs() * 4 < pressing / USUAL_RATE;
                if point.gap <= TOUCHING && stays && (is_ground || point.load >= LOADED) {
                    acceleration += outward * pressing;
                }
            }
        }
        let acceleration = own.traits.locks.hold(acceleration, Vec3::ZERO).0;
        self.paths[slot].acceleration = acceleration.clamp_length(pull.length());
    }

    /// If a point lands by the end of the slice and that is an impact, after how long and how fast.
    pub(super) fn landing(
        &self,
        point: &Point,
        paths: [&Path; 2],
        time: Fx,
        care: &Care,
    ) -> Option<(Fx, Fx)> {
        let (speed, left) = (closing(point, paths, time), self.seconds - time);
        let pressing = point.normal.dot(paths[0].acceleration - paths[1].acceleration);
        let (wait, speed) = if point.gap <= TOUCHING && speed > Fx::ZERO {
            (Fx::ZERO, speed)
        } else {
            let gap = point.gap.max(Fx::ZERO);
            let square = speed.wide_mul(speed) + pressing.wide_mul(gap * 2);
            let landed = Some(square).filter(|it| *it > Wide::ZERO)?.sqrt();
            // The first form loses its digits for a point that is still rising.
            let (part, whole) = if speed > Fx::ZERO {
                (gap * 2, speed + landed)
            } else {
                (landed - speed, pressing)
            };
            // The solver rounds otherwise, so one that would land just after the end is looked at there.
            let is_due = |part: &Fx| *part <= whole * (left + left / 16) && whole > Fx::ZERO;
            ((Some(part).filter(is_due)? / whole).min(left), landed)
        };
        // A blow bounces if it is more than its load gives in 1/60 s, so that bouncing ends.
        let is_hard = speed * USUAL_RATE > pressing.max(point.load);
        let is_struck = paths.iter().any(|path| path.is_struck);
        let counts =
            care.bounces(speed, point.mix.bounce()) || care.takes_dead_blow(speed, is_struck);
        (is_hard && counts).then_some((wait, speed))
    }

    /// The first of a pair's landings.
    pub(super) fn first_landing(
        &self,
        world: &World,
        pairs: &Pairs,
        place: usize,
        time: Fx,
    ) -> Option<(Fx, Fx)> {
        let (index, pair) = (&*world.index, &pairs.all[place]);
        let paths = self.paths_of(index, pair);
        let care = &self.care(world, pair);
        let points = self.points_of(index, pairs, place, time);
        // The solver and the sweep see to bodies that are far into each other.
        let deep = -index[pair.proxies[1]].traits.inner_radius / 2;
        if points.iter().any(|point| point.gap < deep) {
            return None;
        }
        let landings = points.iter().filter_map(|it| self.landing(it, paths, time, care));
        landings.min_by_key(|&(wait, speed)| (wait, -speed))
    }

    /// Queues a pair for its first landing, or for when a body that was struck has turned too far for its contacts to tell.
    pub(super) fn foresee(&mut self, world: &World, pairs: &Pairs, place: usize, time: Fx) {
        let pair = &pairs.all[place];
        self.know_supports(world, pairs, pair.proxies.map(|it| dynamic_slot(&world.index[it])));
        let spin = self.fastest_struck_spin(&world.index, pair);
        let is_near = pairs.contacts[pair.contacts.start].count > 0;
        let is_stale = is_near && spin * (self.seconds - time) > MOST_TURN;
        let landing = self.first_landing(world, pairs, place, time).map(|it| it.0);
        let next = landing.into_iter().chain(is_stale.then(|| MOST_TURN / spin)).min();
        self.sightings[place].next = next.map(|wait| time + wait);
        self.queue.extend(next.map(|wait| Reverse((time + wait, place as u32))));
    }

    /// Leaving out balls, whose spin changes no contact.
    pub(super) fn fastest_struck_spin(&self, index: &Index, pair: &Pair) -> Fx {
        let both = pair.proxies.iter().zip(self.paths_of(index, pair));
        let turning =
            both.filter(|(proxy, path)| path.is_struck && index[**proxy].traits.rim() > Fx::ZERO);
        turning.map(|(_, path)| path.spin.length_bound()).max().unwrap_or_default()
    }
}
