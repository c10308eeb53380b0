//! Resolves one impact.
//!
//! An impact moves at once all that is loaded or dead against its bodies, and all that is
//! joined to them. Bodies that only lie side by side are struck in turn, so a blow runs along a row of balls.

use super::{Impacts, LOADED, Point, TOUCHING, dynamic_slot, paths_of};
use crate::World;
use crate::contact::COEFFICIENT_BITS;
use crate::index::Index;
use crate::step::limit_speed;
use crate::step::slices::care::{Care, LIVELY};
use crate::step::slices::impulses::{Law, Mover};
use crate::step::slices::pairs::Pairs;
use crate::step::slices::{joints, refill};
use ninepin_collide::contact::MAX_POINTS;
use ninepin_fixed::narrow::{Dir, to_fx};
use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;

/// A body whose points' speeds change by less than this share of a blow's stays on its path, as far as its other pairs know.
const NUDGE: Fx = fx!(0.001);
/// The points of a side or an edge land together if their gaps are within this share of the body's reach. Real ones would, since a
/// blow takes time. One after another, they would send it off askew.
const LEVEL: Fx = fx!(0.002);

impl Impacts {
    /// Resolves the impact that begins with one pair.
    pub(super) fn strike(
        &mut self,
        world: &mut World,
        pairs: &mut Pairs,
        first: usize,
        (time, speed): (Fx, Fx),
    ) {
        let care = self.care(world, &pairs.all[first]);
        self.gather(world, pairs, first, time, &care);
        self.impulses.solve(speed, care.sweeps);
        for &(place, row, point) in &self.points {
            let pair = &mut pairs.all[place];
            let centre = self.paths[world.index[pair.proxies[1]].slot as usize].centre(time);
            pair.press(self.impulses.impulse(row), || (centre + point.levers[1], point.normal));
        }
        self.members.clear();
        for k in 0..self.impulses.movers.len() {
            let Mover { slot, change: [velocity, spin], .. } = self.impulses.movers[k];
            let (slot, index) = (slot as usize, &*world.index);
            let (body, path) = (&index[index.lined_up[slot]], &mut self.paths[slot]);
            let mut motion = path.motion(body, time, time);
            (motion.velocity, motion.spin) = (motion.velocity + velocity, motion.spin + spin);
            limit_speed(&mut motion, &body.traits);
            path.strike(time, motion.velocity, motion.spin);
            if velocity.length_bound() + spin.length_bound() * body.traits.rim() > speed * NUDGE {
                self.members.extend(self.edges_of(slot).map(|edge| self.edges[edge][1]));
            }
        }
        self.members.push(first as u32);
        self.members.sort_unstable();
        self.members.dedup();
        self.members.retain(|&member| (member as usize) < pairs.all.len());
        for k in 0..self.impulses.movers.len() {
            self.support(world, pairs, self.impulses.movers[k].slot as usize, time);
        }
        for k in 0..self.members.len() {
            let place = self.members[k] as usize;
            self.look(world, pairs, place, [time, self.seconds]);
            self.foresee(world, pairs, place, time);
        }
    }

    /// Lists the bodies that an impact moves at once, and their rows.
    fn gather(&mut self, world: &World, pairs: &Pairs, first: usize, time: Fx, care: &Care) {
        let index = &*world.index;
        self.impulses.clear();
        self.points.clear();
        refill(&mut self.members, [first as u32].into_iter());
        self.add_pair(index, pairs, first, time, care);
        let mut next = 0;
        while let Some(mover) = self.impulses.movers.get(next) {
            for edge in self.edges_of(mover.slot as usize) {
                let member = self.edges[edge][1];
                if self.members.contains(&member) {
                    continue;
                }
                self.members.push(member);
                let Some(place) = (member as usize).checked_sub(pairs.all.len()) else {
                    let ends =
                        pairs.all[member as usize].proxies.map(|it| dynamic_slot(&index[it]));
                    self.know_supports(world, pairs, ends);
                    self.add_pair(index, pairs, member as usize, time, care);
                    continue;
                };
                let joint = (&world.scratch.joints[place], world.state.strains[place].twist);
                self.know_supports(world, pairs, joint.0.slots);
                if let Some(movers) = self.movers_of(index, joint.0.slots, time, care) {
                    joints::add_rows(joint, movers, (index, &self.paths, time), &mut self.impulses);
                }
            }
            next += 1;
        }
    }

    /// The places of two bodies among the movers, if there is room for them.
    fn movers_of(
        &mut self,
        index: &Index,
        slots: [Option<u32>; 2],
        time: Fx,
        care: &Care,
    ) -> Option<[Option<usize>; 2]> {
        let (movers, mut places) = (&mut self.impulses.movers, [None; 2]);
        for (place, slot) in places.iter_mut().zip(slots) {
            let Some(slot) = slot else { continue };
            *place = movers.iter().position(|mover| mover.slot == slot);
            if place.is_none() {
                *place = Some(Some(movers.len()).filter(|&count| count < care.movers)?);
                let traits = &index[index.lined_up[slot as usize]].traits;
                movers.push(Mover {
                    slot,
                    kilograms: traits.kilograms,
                    inverse_inertia: traits
                        .inverse_inertia_at(self.paths[slot as usize].rotation(time)),
                    locks: traits.locks,
                    change: [Vec3::ZERO; 2],
                });
            }
        }
        Some(places)
    }

    /// Adds the points of a pair that touch, if it is landing, loaded or dead.
    fn add_pair(&mut self, index: &Index, pairs: &Pairs, place: usize, time: Fx, care: &Care) {
        let pair = &pairs.all[place];
        let (paths, mut points) =
            (self.paths_of(index, pair), self.points_of(index, pairs, place, time));
        let touching = points.iter().filter(|it| it.gap <= TOUCHING).map(|it| it.normal);
        let (normals, level) = (
            SmallVec::<[Vec3; MAX_POINTS]>::from_iter(touching),
            index[pair.proxies[1]].traits.rim() * LEVEL,
        );
        points.retain(|it| it.gap <= TOUCHING + level && normals.contains(&it.normal));
        let lands =
            |it: &Point| self.landing(it, paths, time, care).is_some_and(|it| it.0 == Fx::ZERO);
        let is_landing = points.iter().any(lands);
        let is_backing = |it: &Point| {
            let weight = it.normal.dot(paths[1].acceleration - paths[1].pull);
            it.mix.bounce() < LIVELY || it.load.max(weight) >= LOADED
        };
        if !is_landing && !points.iter().any(is_backing) {
            return;
        }
        let slots = pair.proxies.map(|proxy| dynamic_slot(&index[proxy]));
        let Some([a, b]) = self.movers_of(index, slots, time, care) else { return };
        let paths = paths_of(&self.paths, &self.still, index, pair);
        for point in points {
            let [on_a, on_b] = point.levers;
            let slip = paths[1].velocity_at(on_b, time) - paths[0].velocity_at(on_a, time);
            let tangent = Dir::from_fx(point.normal).perpendicular().to_fx();
            let law = Law::Point {
                bounce: if is_landing { point.mix.bounce() } else { Fx::ZERO },
                friction: to_fx(point.mix.friction, COEFFICIENT_BITS),
            };
            self.points.push((place, self.impulses.row_count(), point));
            for (law, way, belt) in [
                (law, point.normal, Vec3::ZERO),
                (Law::Friction, tangent, point.belt),
                (Law::Friction, point.normal.cross(tangent), point.belt),
            ] {
                let sides = [(a, [-way, way.cross(on_a)]), (b, [way, on_b.cross(way)])];
                self.impulses.add(law, sides, way.dot(slip + belt));
            }
        }
    }
}
