//! A* over a square lattice of places, which is probed as the search comes to it. One column of it may hold several levels.
//!
//! The estimate is weighted, and no place is opened twice. So each is probed once, and the path is pulled straight afterward.

use super::probe::{Ground, Misfit, Probe};
use super::{Goal, distance};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const WAYS: [[i16; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
const WEIGHT: Fx = fx!(1.5);
/// A metre that it must squeeze along costs as much as this many.
const SQUEEZE: i32 = 4;
/// For each of this many places that it has tried, a search whose goal is only a wish is content with a metre further off.
const PATIENCE: i32 = 150;
/// The places are kept in blocks, so that a tick copies and hashes only the blocks that it has changed.
const BLOCK: usize = 128;
const BUCKETS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Footing {
    None,
    /// It is on the way out of a place where the walker should not be.
    Squeezed,
    /// It is too steep, but the goal allows that on the way.
    Steep,
    Good,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Node {
    cell: [i16; 2],
    /// It may have been moved off the lattice, to fit through a door.
    at: Vec3,
    cost: Fx,
    footing: Footing,
    /// These two are earlier nodes: the one that it was come to from, and the last in its bucket.
    from: Option<u32>,
    before: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lattice {
    nodes: Vec<Page<Vec<Node>>>,
    /// The latest node in each.
    buckets: Page<Vec<Option<u32>>>,
    /// In millimetres, and sorted with the least last.
    open: Page<Vec<(u32, u32)>>,
    best: Option<(Fx, u32)>,
}

/// The walker as it is, and with its limits relaxed.
pub(super) struct Probes<'a, 's> {
    pub strict: &'a Probe<'s>,
    pub squeezing: &'a dyn Fn() -> Option<&'a Probe<'s>>,
    pub scrambling: Option<&'a Probe<'s>>,
}

fn bucket_of([x, z]: [i16; 2]) -> usize {
    (x as usize & 31) << 5 | z as usize & 31
}

impl Lattice {
    pub fn new(start: Vec3, fits: bool) -> Lattice {
        let (buckets, open) = (Page::new(vec![None; BUCKETS]), Page::new(vec![(0, 0)]));
        let mut lattice = Lattice { nodes: Vec::new(), buckets, open, best: None };
        let footing = if fits { Footing::Good } else { Footing::Squeezed };
        lattice.add(Node {
            cell: [0; 2],
            at: start,
            cost: Fx::ZERO,
            footing,
            from: None,
            before: None,
        });
        lattice
    }

    fn len(&self) -> usize {
        self.nodes.last().map_or(0, |last| (self.nodes.len() - 1) * BLOCK + last.len())
    }

    fn node(&self, index: u32) -> Option<&Node> {
        self.nodes.get(index as usize / BLOCK)?.get(index as usize % BLOCK)
    }

    fn add(&mut self, mut node: Node) -> u32 {
        let index = self.len() as u32;
        node.before =
            self.buckets.write().get_mut(bucket_of(node.cell)).and_then(|it| it.replace(index));
        match self.nodes.last_mut().filter(|it| it.len() < BLOCK) {
            Some(block) => block.write().push(node),
            None => self.nodes.push(Page::new(vec![node])),
        }
        index
    }

    /// A node, and the earlier ones that a link leads on to.
    fn chain(
        &self,
        first: Option<u32>,
        link: fn(&Node) -> Option<u32>,
    ) -> impl Iterator<Item = &Node> {
        let next = move |&index: &u32| link(self.node(index)?).filter(|&it| it < index);
        std::iter::successors(first, next).filter_map(|index| self.node(index))
    }

    fn has(&self, cell: [i16; 2], height: Fx, within: Fx) -> bool {
        let mut bucket =
            self.chain(self.buckets.get(bucket_of(cell)).copied().flatten(), |it| it.before);
        bucket.any(|it| it.cell == cell && (it.at.y - height).abs() <= within)
    }

    /// Opens one place. Tells whether the search is over.
    pub fn spread(&mut self, probes: &Probes, goal: &Goal) -> bool {
        let Some((_, index)) = self.open.write().pop() else { return true };
        let (Some(&node), Some(start)) = (self.node(index), self.node(0).map(|it| it.at)) else {
            return true;
        };
        let (probe, stride) = (probes.strict, probes.strict.stride);
        if let Some(score) =
            goal.score(start, node.at).filter(|_| node.footing != Footing::Squeezed)
        {
            let score = score + fx!(1000) * i32::from(node.footing == Footing::Steep);
            self.best = self.best.into_iter().chain([(score, index)]).min();
        }
        let slack = Fx::from(self.len().min(1 << 24) as i32 * i32::from(goal.is_a_wish)) / PATIENCE;
        let is_there = |(score, best): (Fx, u32)| match goal.is_a_wish {
            true => score <= stride + slack,
            false => {
                best == index
                    && score <= stride * 3
                    && goal.is_reached_from(probe, node.at).is_some()
            }
        };
        if self.best.is_some_and(is_there) || self.len() >= goal.most_places as usize {
            return true;
        }
        probe.spent.set(probe.spent.get() + 1);
        let level = (probe.walker.step + stride).min(probe.walker.height / 2);
        let neighbours = WAYS.into_iter().filter_map(|[x, z]| {
            let cell = [node.cell[0].saturating_add(x), node.cell[1].saturating_add(z)];
            let [x, z] = cell.map(|it| stride * i32::from(it));
            let place = start + Vec3::new(x, Fx::ZERO, z);
            (!self.has(cell, node.at.y, level) && goal.allows(place)).then_some(())?;
            let (at, footing) = try_place(probes, &node, place)?;
            (!self.has(cell, at.y, probe.walker.step)).then_some((cell, at, footing))
        });
        let mut neighbours = SmallVec::<[_; 8]>::from_iter(neighbours);
        // It squeezes on only while there is no better place at hand.
        if neighbours.iter().any(|it| it.2 == Footing::Good) {
            neighbours.retain(|it| it.2 != Footing::Squeezed);
        }
        for (cell, at, footing) in neighbours {
            let length = distance(node.at, at) * if footing == Footing::Good { 1 } else { SQUEEZE };
            let cost = node.cost + length;
            let new = self.add(Node { cell, at, cost, footing, from: Some(index), before: None });
            if footing != Footing::None {
                let entry = (
                    ((cost + goal.estimate(at) * WEIGHT).clamp(Fx::ZERO, fx!(2000000)) * 1000)
                        .floor() as u32,
                    new,
                );
                let open = self.open.write();
                open.insert(open.partition_point(|it| it.0 >= entry.0), entry);
            }
        }
        false
    }

    /// From the start to the best place.
    pub fn path(&self) -> Option<Vec<Vec3>> {
        let mut path = Vec::from_iter(self.chain(Some(self.best?.1), |it| it.from).map(|it| it.at));
        path.reverse();
        Some(path)
    }
}

/// It gives nothing if the place might yet be reached from another side.
fn try_place(probes: &Probes, from: &Node, place: Vec3) -> Option<(Vec3, Footing)> {
    let probe = probes.strict;
    let is_squeezed = from.footing == Footing::Squeezed;
    let squeezing = if is_squeezed { (probes.squeezing)() } else { None };
    let mut ground: Ground = squeezing.unwrap_or(probe).step(from.at, place)?;
    let first = ground;
    // It may be moved twice, as out of a corner, and by no more than half a stride in all.
    for tries in 0.. {
        match probe.fit(&ground) {
            Ok(()) => {
                let is_far =
                    distance(from.at.level(), ground.at.level()) > probe.stride * fx!(1.42);
                let between = squeezing.or(probes.scrambling).unwrap_or(probe);
                let is_joined = match is_squeezed {
                    true => pass(between, from.at, ground.at),
                    false => !is_far || between.walk(from.at, (from.at + ground.at) / 2).is_some(),
                };
                return is_joined.then_some((ground.at, Footing::Good));
            }
            Err(Misfit(Some(way))) if tries < 2 && way != Vec3::ZERO => {
                let to = ground.at + way;
                let is_near = (to - place).level().largest_component() <= probe.stride / 2;
                let Some(moved) = is_near.then(|| probe.step(from.at, to)).flatten() else { break };
                ground = moved;
            }
            Err(_) => break,
        }
    }
    Some(match (probes.scrambling, squeezing) {
        (Some(probe), None) if probe.fit(&first).is_ok() => (first.at, Footing::Steep),
        (_, Some(probe)) => {
            pass(probe, from.at, first.at).then_some((first.at, Footing::Squeezed))?
        }
        _ => (first.at, Footing::None),
    })
}

/// Whether a walker with a shorter stride can go straight between two places.
fn pass(probe: &Probe, from: Vec3, to: Vec3) -> bool {
    super::march(probe, from, to, &mut Vec::new()).is_some()
}
