//! Resolves a slice's impacts one after another, each where and when its bodies meet.
//!
//! A point with a gap g that closes at a speed u and an acceleration c lands after a time τ, at a speed w:
//!
//! ```text
//! w = √(u² + 2 c g)          τ = 2 g / (u + w)
//! ```
//!
//! The earliest landing is taken first. Its pair's contacts are made again for that moment, and if they still have a gap, that gives
//! a better time, as Newton's method would. An impact moves at once all that is loaded or dead against its bodies, and all that is
//! joined to them. Bodies that only lie side by side are struck in turn, so a blow runs along a row of balls.
//!
//! The solver then takes the whole slice. So each body that was struck is first *rewound*: it is put back along its last path,
//! to where it would have begun the slice.

use super::care::{Care, LEAST_REBOUND, LIVELY};
use super::impulses::{Impulses, Law, Mover};
use super::pairs::{Pair, Pairs};
use super::paths::Path;
use super::{joints, refill};
use crate::World;
use crate::contact::{COEFFICIENT_BITS, Contact, Mix};
use crate::index::{Index, Proxy};
use crate::joint::reduced_mass;
use crate::step::continuous::LastBlow;
use crate::step::limit_speed;
use crate::tuning::TICK_RATE;
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS};
use ninepin_fixed::narrow::{Basis, Dir, I3, from_fx, to_fx};
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Points within this gap touch.
pub(super) const TOUCHING: Fx = fx!(0.00002);
/// A contact is loaded if it bears this many m/s² on its pair's reduced mass.
const LOADED: Fx = fx!(0.5);
/// A body whose points' speeds change by less than this share of a blow's stays on its path, as far as its other pairs know.
const NUDGE: Fx = fx!(0.001);
/// A contact is trusted over a turn of this many radians.
const MOST_TURN: Fx = fx!(0.4);
/// The most spin, in rad/s for each m/s, that rewinding may add to what a push gives a body.
const MOST_RESPONSE: Fx = fx!(512);
/// Making a pair's contacts takes as long as solving this many rows.
const ROWS_A_LOOK: usize = 20;

/// A contact's point, along the world's axes.
#[derive(Clone, Copy, Debug)]
struct Point {
    normal: Vec3,
    /// From each body's centre.
    levers: [Vec3; 2],
    gap: Fx,
    mix: Mix,
    belt: Vec3,
    /// The acceleration that its contact bears.
    load: Fx,
}

type Points = SmallVec<[Point; MAX_POINTS]>;

/// What is known of one pair.
#[derive(Clone, Copy, Debug, Default)]
struct Sighting {
    /// When its contacts were made, and A's axes then.
    time: Fx,
    basis: Basis,
    /// When it is next to be looked at.
    next: Option<Fx>,
    is_remade: bool,
}

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct Impacts {
    /// One for each body. It is empty if none was struck.
    pub last_blows: Vec<LastBlow>,
    paths: Vec<Path>,
    /// That of every body that is not awake.
    still: Path,
    sightings: Vec<Sighting>,
    /// Each dynamic body's slot with each of its pairs, and then of its joints, which are counted on from the pairs. In order.
    edges: Vec<[u32; 2]>,
    /// For each island, at its first body, its size and how much work it has done.
    tallies: Vec<(u32, usize)>,
    queue: BinaryHeap<Reverse<(Fx, u32)>>,
    impulses: Impulses,
    /// Those of the impact that is being resolved: its pairs and joints, and the pair and the first row of each point.
    members: Vec<u32>,
    points: Vec<(usize, usize, Point)>,
    /// How long the slice is, and how many there are in a tick.
    seconds: Fx,
    slices: usize,
}

impl Impacts {
    /// `rate` is how many slices there are in a second.
    pub fn resolve(&mut self, world: &mut World, pairs: &mut Pairs, rate: i32) {
        (self.seconds, self.slices) = (Fx::ONE / rate, (rate / TICK_RATE) as usize);
        self.last_blows.clear();
        if !self.begin(world, pairs) {
            return;
        }
        while let Some(Reverse((time, place))) = self.queue.pop() {
            let place = place as usize;
            let island = island_of(world, &pairs.all[place]);
            let (count, done) = self.tallies[island];
            let most = Care::of(count).work.div_ceil(self.slices.isqrt());
            if self.sightings[place].next == Some(time) && done < most {
                self.impulses.work = 0;
                self.arrive(world, pairs, place, time);
                self.tallies[island].1 += self.impulses.work;
            }
        }
        self.rewind(world, pairs);
    }

    /// Finds the paths and the first landings, and tells whether there may be any.
    fn begin(&mut self, world: &World, pairs: &Pairs) -> bool {
        let (state, index) = (&world.state, &*world.index);
        self.paths.clear();
        refill(&mut self.tallies, state.awake.iter().map(|_| (0, 0)));
        for (slot, (motion, &proxy)) in state.awake.iter().zip(&index.lined_up).enumerate() {
            self.paths.push(Path::new(motion, &index[proxy], state));
            self.tallies[world.scratch.islands.of(slot)].0 += Care::size_of(&index[proxy].traits);
        }
        self.members.clear();
        for (pair, place) in pairs.all.iter().zip(0..) {
            if self.may_land(world, pairs, pair) {
                self.members.push(place);
            }
        }
        if self.members.is_empty() {
            return false;
        }

        let sighting = |pair: &Pair| Sighting {
            basis: pair.couple(index).a.frame.basis,
            ..Sighting::default()
        };
        refill(&mut self.sightings, pairs.all.iter().map(sighting));
        self.edges.clear();
        let joined = world.scratch.joints.iter().map(|joint| joint.slots);
        let touching = pairs.all.iter().map(|pair| pair.proxies.map(|it| dynamic_slot(&index[it])));
        for (slots, member) in touching.chain(joined).zip(0..) {
            self.edges.extend(slots.into_iter().flatten().map(|slot| [slot, member]));
        }
        self.edges.sort_unstable();
        for k in 0..self.members.len() {
            self.foresee(world, pairs, self.members[k] as usize, Fx::ZERO);
        }
        true
    }

    /// Most pairs have nothing that closes fast enough to be an impact, which shows with little work.
    fn may_land(&self, world: &World, pairs: &Pairs, pair: &Pair) -> bool {
        let (couple, care) = (pair.couple(&world.index), self.care(world, pair));
        let pulls = self.paths_of(&world.index, pair).map(|path| path.pull.length_bound());
        let fall = pulls[0].max(pulls[1]) * self.seconds * self.seconds;
        let (a, b, rate) = (&couple.a.frame, &couple.b.frame, TICK_RATE * self.slices as i32);
        let fastest = ((a.travel - b.travel).length_bound() + a.swing + b.swing + fall) * rate;
        pairs.contacts[pair.contacts.clone()].iter().any(|contact| {
            let bounce = pairs.surface(pair, contact).map_or(Fx::ZERO, |it| it.0.bounce());
            contact.count > 0 && (care.is_close || care.bounces(fastest, bounce)) && {
                let (gap, closing) = couple.foremost(contact, &pair.drift);
                let is_moving = closing * rate > LEAST_REBOUND || gap > TOUCHING;
                is_moving && closing + closing / 16 + fall + TOUCHING > gap
            }
        })
    }

    fn care(&self, world: &World, pair: &Pair) -> Care {
        Care::of(self.tallies[island_of(world, pair)].0)
    }

    fn edges_of(&self, slot: usize) -> std::ops::Range<usize> {
        let end = |slot: usize| self.edges.partition_point(|edge| (edge[0] as usize) < slot);
        end(slot)..end(slot + 1)
    }

    fn paths_of(&self, index: &Index, pair: &Pair) -> [&Path; 2] {
        paths_of(&self.paths, &self.still, index, pair)
    }

    /// A pair's points, with the gaps that they have come to by a time.
    fn points_of(&self, index: &Index, pairs: &Pairs, place: usize, time: Fx) -> Points {
        let (pair, Sighting { time: then, basis, .. }) = (&pairs.all[place], self.sightings[place]);
        let mut points = Points::new();
        let (paths, Proxy { frame: of_a, awake, .. }) =
            (self.paths_of(index, pair), &index[pair.proxies[0]]);
        for contact in &pairs.contacts[pair.contacts.clone()] {
            let Some((mix, belt)) = pairs.surface(pair, contact) else { continue };
            let (normal, load) = (contact.normal.to_fx(), contact.load());
            let apart = match index[pair.proxies[0]].traits.is_dynamic() {
                true => basis.turn_fx(contact.apart.to_fx(ARM_BITS)),
                false if *awake => paths[1].centre(then) - paths[0].centre(then),
                false => paths[1].centre(then) - of_a.centre,
            };
            for (arm, gap) in contact.points(&pair.drift) {
                let (normal, arm) = (basis.turn_fx(normal), basis.turn_fx(arm));
                let mut point = Point { normal, levers: [apart + arm, arm], gap, mix, belt, load };
                point.gap -= closing(&point, paths, (then + time) / 2) * (time - then);
                points.push(point);
            }
        }
        points
    }

    /// Finds the supports of those of two bodies that no impact has come near yet.
    fn know_supports(&mut self, world: &World, pairs: &Pairs, slots: [Option<u32>; 2]) {
        for slot in slots.into_iter().flatten().map(|slot| slot as usize) {
            if !std::mem::replace(&mut self.paths[slot].is_known, true) {
                self.support(world, pairs, slot, Fx::ZERO);
            }
        }
    }

    /// Takes from a body's pull what its joints and its supports bear.
    fn support(&mut self, world: &World, pairs: &Pairs, slot: usize, time: Fx) {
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
                let stays = closing(&point, paths, time).abs() * 4 < pressing / TICK_RATE;
                if point.gap <= TOUCHING && stays && (is_ground || point.load >= LOADED) {
                    acceleration += outward * pressing;
                }
            }
        }
        let acceleration = own.traits.locks.hold(acceleration, Vec3::ZERO).0;
        self.paths[slot].acceleration = acceleration.clamp_length(pull.length());
    }

    /// If a point lands by the end of the slice and that is an impact, after how long and how fast.
    fn landing(&self, point: &Point, paths: [&Path; 2], time: Fx, care: &Care) -> Option<(Fx, Fx)> {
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
        // A blow bounces if it is more than its load gives in a tick, so that bouncing ends.
        let is_hard = speed * TICK_RATE > pressing.max(point.load);
        let is_struck = paths.iter().any(|path| path.is_struck);
        let counts =
            care.bounces(speed, point.mix.bounce()) || care.takes_dead_blow(speed, is_struck);
        (is_hard && counts).then_some((wait, speed))
    }

    /// The first of a pair's landings.
    fn first_landing(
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
    fn foresee(&mut self, world: &World, pairs: &Pairs, place: usize, time: Fx) {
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
    fn fastest_struck_spin(&self, index: &Index, pair: &Pair) -> Fx {
        let both = pair.proxies.iter().zip(self.paths_of(index, pair));
        let turning =
            both.filter(|(proxy, path)| path.is_struck && index[**proxy].traits.rim() > Fx::ZERO);
        turning.map(|(_, path)| path.spin.length_bound()).max().unwrap_or_default()
    }

    /// Makes a pair's contacts for where its bodies are at a time, looking ahead to another.
    fn look(&mut self, world: &mut World, pairs: &mut Pairs, place: usize, [time, until]: [Fx; 2]) {
        let (pair, index) = (&pairs.all[place], &*world.index);
        let (paths, bodies) = (self.paths_of(index, pair), pair.proxies.map(|it| &index[it]));
        let [from, to] = [time, until].map(|time| paths[1].centre(time) - paths[0].centre(time));
        let reach = bodies[0].traits.reach + bodies[1].traits.reach + bodies[1].traits.margin;
        let is_far = bodies[0].awake && from.length() - (to - from).length_bound() > reach;
        if is_far {
            pairs.part(place);
            self.sightings[place] = Sighting { is_remade: true, ..Sighting::default() };
            self.impulses.work += 1;
            return;
        }
        for proxy in pairs.all[place].proxies {
            let body = &mut world.index[proxy];
            if body.awake {
                let motion = self.paths[body.slot as usize].motion(body, time, until);
                body.aim(&motion, until - time, Fx::ZERO);
            }
        }
        pairs.remake(place, &world.index, &mut world.scratch.narrow);
        let basis = pairs.all[place].couple(&world.index).a.frame.basis;
        self.sightings[place] = Sighting { time, basis, is_remade: true, next: None };
        self.impulses.work += ROWS_A_LOOK;
    }

    /// Takes a pair to when it was foreseen to land.
    fn arrive(&mut self, world: &mut World, pairs: &mut Pairs, place: usize, time: Fx) {
        self.look(world, pairs, place, [time, time]);
        match self.first_landing(world, pairs, place, time) {
            Some((wait, speed)) if wait == Fx::ZERO => {
                self.strike(world, pairs, place, (time, speed))
            }
            Some(_) => self.foresee(world, pairs, place, time),
            None => {
                self.look(world, pairs, place, [time, self.seconds]);
                // What only seems to land at once is a lip, or lands too softly.
                if self.first_landing(world, pairs, place, time).is_none_or(|it| it.0 > Fx::ZERO) {
                    self.foresee(world, pairs, place, time);
                }
            }
        }
    }

    /// Resolves the impact that begins with one pair.
    fn strike(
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
        points.retain(|point| point.gap <= TOUCHING);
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

    /// Puts each body where its last path begins the slice, and its contacts as they would be there.
    fn rewind(&mut self, world: &mut World, pairs: &mut Pairs) {
        if !self.sightings.iter().any(|it| it.is_remade) {
            return;
        }
        refill(
            &mut self.last_blows,
            self.paths.iter().map(|path| LastBlow {
                share: path.since / self.seconds,
                travel: path.centre(path.since) - path.centre(Fx::ZERO),
            }),
        );
        for (slot, path) in self.paths.iter().enumerate() {
            let (proxy, motion) =
                (world.index.lined_up[slot], &mut world.state.awake.write()[slot]);
            let body = &mut world.index[proxy];
            if path.is_struck {
                let begun = path.motion(body, Fx::ZERO, Fx::ZERO);
                (motion.pose, motion.velocity, motion.spin) =
                    (begun.pose, begun.velocity, begun.spin);
            }
            body.aim(motion, self.seconds, Fx::ZERO);
        }
        pairs.compact();
        for (place, sighting) in self.sightings.iter().enumerate().filter(|it| it.1.is_remade) {
            let index = &*world.index;
            let (paths, now) = (
                self.paths_of(index, &pairs.all[place]),
                pairs.all[place].couple(index).a.frame.basis,
            );
            let apart =
                paths[1].centre(sighting.time) - pairs.all[place].couple(index).a.frame.centre;
            let is_stale =
                self.fastest_struck_spin(index, &pairs.all[place]) * sighting.time > MOST_TURN;
            let pair = &mut pairs.all[place];
            // The levers are those of a later moment. On a needle that has turned since, they would be out of the solver's range.
            let is_askew = is_stale
                || pair.proxies.iter().zip(paths).any(|(&proxy, path)| {
                    let traits = &index[proxy].traits;
                    let offset =
                        traits.rim() * (path.spin.length_bound() * sighting.time).min(Fx::ONE);
                    offset * traits.inertia.nimbleness * traits.inertia.nimbleness > MOST_RESPONSE
                });
            for contact in &mut pairs.contacts[pair.contacts.clone()] {
                contact.count *= u8::from(!is_askew);
                pair.is_rewound |= rewind_contact(contact, sighting, now, paths, apart);
            }
        }
    }
}

/// Tells whether it then seems to overlap more than it does. `apart` is from A's centre to B's, if A is not dynamic.
fn rewind_contact(
    contact: &mut Contact,
    made: &Sighting,
    now: Basis,
    paths: [&Path; 2],
    apart: Vec3,
) -> bool {
    let (then, least_gap) = (made.basis, contact.least_gap());
    let normal = then.turn_fx(contact.normal.to_fx());
    let apart =
        if contact.apart == I3::ZERO { apart } else { then.turn_fx(contact.apart.to_fx(ARM_BITS)) };
    for (arm, gap) in contact.arms.iter().zip(&mut contact.gaps).take(contact.count.into()) {
        let (arm, middle) = (then.turn_fx(arm.to_fx(ARM_BITS)), made.time / 2);
        let closing = normal
            .dot(paths[0].velocity_at(apart + arm, middle) - paths[1].velocity_at(arm, middle));
        *gap = from_fx(to_fx(*gap, ARM_BITS) + closing * made.time, ARM_BITS);
    }
    contact.made_at = None;
    if then != now {
        contact.turn(|vector| now.turn_back(then.turn(vector)));
    }
    contact.least_gap() < least_gap.min(Fx::ZERO) - TOUCHING
}

fn closing(point: &Point, [a, b]: [&Path; 2], time: Fx) -> Fx {
    point.normal.dot(a.velocity_at(point.levers[0], time) - b.velocity_at(point.levers[1], time))
}

fn dynamic_slot(body: &Proxy) -> Option<u32> {
    body.traits.is_dynamic().then_some(body.slot)
}

fn island_of(world: &World, pair: &Pair) -> usize {
    world.scratch.islands.of(world.index[pair.proxies[1]].slot as usize)
}

fn paths_of<'a>(paths: &'a [Path], still: &'a Path, index: &Index, pair: &Pair) -> [&'a Path; 2] {
    pair.proxies
        .map(|proxy| if index[proxy].awake { &paths[index[proxy].slot as usize] } else { still })
}
