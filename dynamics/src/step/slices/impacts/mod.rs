//! Resolves a slice's impacts one after another, each where and when its bodies meet.
//!
//! The earliest landing is taken first. Its pair's contacts are made again for that moment, and if they still have a gap, that gives
//! a better time, as Newton's method would.

mod landings;
mod rewind;
mod strike;

use super::care::{Care, LEAST_REBOUND};
use super::impulses::Impulses;
use super::pairs::{Pair, Pairs};
use super::paths::Path;
use super::refill;
use crate::World;
use crate::clock::USUAL_RATE;
use crate::contact::Mix;
use crate::index::{Index, Proxy};
use crate::step::continuous::LastBlow;
use ninepin_collide::contact::{ARM_BITS, MAX_POINTS};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Points within this gap touch.
pub(super) const TOUCHING: Fx = fx!(0.00002);
/// A contact is loaded if it bears this many m/s² on its pair's reduced mass.
const LOADED: Fx = fx!(0.5);
/// A contact is trusted over a turn of this many radians.
const MOST_TURN: Fx = fx!(0.4);
/// A blow is glancing if the bodies pass this many times as fast as they close.
const GLANCING: i32 = 4;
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
    /// How long the slice is, and how many there are in a second.
    seconds: Fx,
    rate: i32,
}

impl Impacts {
    /// `rate` is how many slices there are in a second.
    pub fn resolve(&mut self, world: &mut World, pairs: &mut Pairs, rate: i32) {
        (self.seconds, self.rate) = (Fx::ONE / rate, rate);
        self.last_blows.clear();
        if !self.begin(world, pairs) {
            return;
        }
        while let Some(Reverse((time, place))) = self.queue.pop() {
            let place = place as usize;
            let island = island_of(world, &pairs.all[place]);
            let (count, done) = self.tallies[island];
            let most = Care::of(count).work.div_ceil(((self.rate / USUAL_RATE) as usize).isqrt());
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
        let (a, b, rate) = (&couple.a.frame, &couple.b.frame, self.rate);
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
        let landing = self.first_landing(world, pairs, place, time);
        let pair = &pairs.all[place];
        let [a, b] = self.paths_of(&world.index, pair).map(|it| it.velocity_at(Vec3::ZERO, time));
        let is_round = world.index[pair.proxies[1]].traits.is_round;
        // A lip shows only to a body that looks ahead, and what rolls meets one at a glancing angle.
        if landing.is_none_or(|(_, speed)| is_round && speed * GLANCING < (b - a).length_bound()) {
            self.look(world, pairs, place, [time, self.seconds]);
            let ahead = self.first_landing(world, pairs, place, time);
            if landing.zip(ahead).is_none_or(|(now, ahead)| ahead.1 * 2 < now.1) {
                // What only seems to land at once lands too softly.
                if ahead.is_none_or(|it| it.0 > Fx::ZERO) {
                    self.foresee(world, pairs, place, time);
                }
                return;
            }
            self.look(world, pairs, place, [time, time]);
        }
        match landing {
            Some((wait, speed)) if wait == Fx::ZERO => {
                self.strike(world, pairs, place, (time, speed))
            }
            _ => self.foresee(world, pairs, place, time),
        }
    }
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
