//! Joints in the solver. Each mechanism's rows are solved together and exactly, by a sparse Cholesky factorisation, and
//! eight mechanisms that are alike are solved at once. `docs/solver.md` has the method and its ranges.

mod angles;
mod batch;
mod body;
mod cholesky;
mod gauge;
mod graph;
mod layout;
mod load;
mod matrix;
mod pattern;
mod plan;
mod row;
mod stall;
mod stiffness;
mod support;

pub use load::Load;
pub use plan::{Plan, Shape};

use super::Problem;
use super::bodies::Rows;
use super::formats::Pace;
use super::regions::Regions;
use super::stops::NO_STOP;
use crate::crew::Crew;
use crate::joint::{Strain, Warm};
use crate::step::Islands;
use crate::tuning::NET_ROUNDS;
use batch::Batch;
use graph::{Block, Connection, Graph, Layouts};
use layout::FIXED;
use ninepin_fixed::lanes::{Integers, Lanes, Pack, Single, WIDTH};
use ninepin_fixed::{Fx, Vec3, Wide};
use row::Pass;
use std::ops::Range;

/// A batch in eight lanes takes about as long as this many blocks do one at a time.
const FEWEST_FOR_LANES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointTask {
    Prepare,
    WarmStart,
    Push,
    Advance,
    Relax,
    Finish,
}

/// The tick's joints, as every region reads them.
#[derive(Debug, Default)]
pub struct Joints {
    /// One for each pace, since each has other islands.
    graphs: [Graph; Pace::COUNT],
    pace: usize,
    layouts: Layouts,
    /// The blocks of each region in turn, and where each region's begin.
    order: Vec<u32>,
    starts: Vec<u32>,
    /// For each awake body, the mass of its island and of that island's heaviest body.
    masses: Vec<(Wide, Fx)>,
    /// For each mechanism, whether it has a motor or a spring. For a body with no joint, `None`.
    driven: Vec<Option<bool>>,
    has_drives: bool,
}

/// How one joint came out of a tick.
#[derive(Debug)]
struct Reaction {
    joint: u32,
    twisted: Fx,
    force: Vec3,
    torque: Vec3,
    impulses: Range<usize>,
}

/// Those of one region.
#[derive(Debug, Default)]
pub struct Outcomes {
    reactions: Vec<Reaction>,
    impulses: Vec<Warm>,
}

impl Joints {
    /// Finds the mechanisms and their blocks.
    pub fn begin(&mut self, problem: &Problem, islands: &Islands) {
        let (index, count) =
            (problem.index, if problem.joints.is_empty() { 0 } else { problem.state.awake.len() });
        let connections = problem.joints.iter().map(|joint| {
            let carrier = |k: usize| {
                joint.carriers[k]
                    .map(|it| &index[it])
                    .filter(|it| it.traits.is_dynamic())
                    .map(|it| it.slot)
            };
            let slots = [joint.slots[0], joint.slots[1], carrier(0), carrier(1)];
            Connection {
                shape: joint.shape,
                slots: slots.map(|slot| slot.unwrap_or(FIXED)),
                locks: joint.locks,
            }
        });
        self.pace = problem.pace.doublings() as usize;
        let graph = &mut self.graphs[self.pace];
        graph.update(count, connections, &mut self.layouts);

        self.masses.clear();
        self.masses.resize(count, (Wide::ZERO, Fx::ZERO));
        for slot in 0..count {
            let (kilograms, own) =
                (index[index.lined_up[slot]].traits.kilograms, &mut self.masses[islands.of(slot)]);
            *own = (own.0 + kilograms.into(), own.1.max(kilograms));
        }
        (0..count).for_each(|slot| self.masses[slot] = self.masses[islands.of(slot)]);
        self.driven.clear();
        self.driven.resize(count, None);
        self.has_drives = false;
        for Block { slot, layout, .. } in &graph.blocks {
            *self.driven[graph.mechanisms.of(*slot as usize)].get_or_insert(false) |=
                layout.is_driven;
            self.has_drives |= layout.is_driven;
        }
    }

    /// Sorts the blocks by region.
    pub fn share(&mut self, regions: &Regions) {
        let Joints { graphs, order, starts, .. } = self;
        let blocks = &graphs[self.pace].blocks;
        starts.clear();
        starts.resize(regions.count() + 2, 0);
        blocks.iter().for_each(|block| starts[regions.of(block.slot) + 2] += 1);
        (1..starts.len()).for_each(|k| starts[k] += starts[k - 1]);
        order.resize(blocks.len(), 0);
        for (place, block) in (0..).zip(blocks) {
            let cursor = &mut starts[regions.of(block.slot) + 1];
            order[*cursor as usize] = place;
            *cursor += 1;
        }
    }

    fn graph(&self) -> &Graph {
        &self.graphs[self.pace]
    }

    /// The lowest slot of a body's mechanism, which for a body with no joint is its own.
    #[inline]
    pub fn mechanism_of(&self, slot: u32) -> u32 {
        if self.masses.is_empty() { slot } else { self.graph().mechanisms.of(slot as usize) as u32 }
    }

    /// The slot of a body in each block, and how many joints the block has.
    pub fn blocks(&self) -> impl Iterator<Item = (u32, usize)> {
        self.graph().blocks.iter().map(|block| (block.slot, block.sources.len()))
    }

    pub fn has_drives(&self) -> bool {
        self.has_drives
    }

    /// Whether a body is in a mechanism that has a motor or a spring.
    #[inline]
    pub fn is_driven(&self, slot: u32) -> bool {
        self.driven[self.mechanism_of(slot) as usize] == Some(true)
    }

    #[inline]
    pub fn has_joints(&self, slot: u32) -> bool {
        self.driven.get(self.mechanism_of(slot) as usize).is_some_and(Option::is_some)
    }

    pub fn island_mass(&self, slot: u32) -> Wide {
        self.masses[slot as usize].0
    }

    /// The most that a block's loops may have to hold. With nothing fixed, all hangs from the heaviest body.
    fn loop_mass(&self, block: &Block) -> Wide {
        let (all, heaviest) = self.masses[block.slot as usize];
        if block.is_grounded { all } else { all - heaviest.into() }
    }

    /// The blocks of each of a region's batches. Those that are too few to be worth eight lanes come one at a time.
    fn batches(&self, region: usize, has_lanes: bool) -> impl Iterator<Item = &[u32]> {
        let own = &self.order[self.starts[region] as usize..self.starts[region + 1] as usize];
        let kind = |&block: &u32| {
            let Block { layer, layout, .. } = &self.graph().blocks[block as usize];
            (*layer, layout.serial)
        };
        let alike =
            own.chunk_by(move |a, b| kind(a) == kind(b)).flat_map(|alike| alike.chunks(WIDTH));
        alike.flat_map(move |it| {
            it.chunks(if has_lanes && it.len() >= FEWEST_FOR_LANES { WIDTH } else { 1 })
        })
    }
}

/// One region's batches. Any that `order` does not name are spare.
#[derive(Default)]
pub struct Batches<L> {
    wide: Vec<Batch<L>>,
    single: Vec<Batch<Single>>,
    /// Each one's layer, its count of blocks, and its place in the list for that count.
    order: Vec<(u32, usize, usize)>,
}

/// What a batch works on.
struct Context<'a, 'p, 'r> {
    load: Load<'a, 'p>,
    rows: &'a mut Rows<'r>,
    outcomes: &'a mut Outcomes,
}

impl<L: Lanes> Batches<L> {
    #[inline(always)]
    pub fn work(
        &mut self,
        task: JointTask,
        (region, load): (usize, Load),
        rows: &mut Rows,
        outcomes: &mut Outcomes,
    ) {
        match task {
            JointTask::Prepare => self.list(region, load.joints),
            JointTask::WarmStart | JointTask::Advance => {
                rows.stops.fill(NO_STOP);
                rows.loads.fill(Pack::default());
                rows.boosts.fill(0);
            }
            JointTask::Finish => {
                outcomes.reactions.clear();
                outcomes.impulses.clear();
            }
            JointTask::Push | JointTask::Relax => {}
        }
        let context = &mut Context { load, rows, outcomes };
        let [spanning, outer] = [0, 1].map(|layer| self.order.partition_point(|it| it.0 <= layer));
        let (count, mut blocks) =
            (self.order.len(), &load.joints.order[load.joints.starts[region] as usize..]);
        let mut has_changed = false;
        for k in 0..count {
            // A net's outer layers read its bodies' spins before the layer that moves those changes them.
            let place = if task == JointTask::Advance { count - 1 - k } else { k };
            let own = blocks.split_off(..self.order[place].1).unwrap_or_default();
            has_changed |= self.work_on(place, (task, own), true, context) && place >= outer;
        }
        // The layers of a net take turns, and the one that spans it has the last.
        for round in 1..=NET_ROUNDS {
            if !std::mem::take(&mut has_changed) {
                break;
            }
            for place in spanning..if round < NET_ROUNDS { count } else { outer } {
                has_changed |= self.work_on(place, (task, &[]), false, context);
            }
        }
    }

    fn list(&mut self, region: usize, joints: &Joints) {
        let mut counts = [0; 2];
        self.order.clear();
        for blocks in joints.batches(region, L::SHIFTS_BY_LANE) {
            let count = &mut counts[usize::from(blocks.len() == 1)];
            self.order.push((
                joints.graph().blocks[blocks[0] as usize].layer,
                blocks.len(),
                *count,
            ));
            *count += 1;
        }
        self.wide.resize_with(self.wide.len().max(counts[0]), Batch::default);
        self.single.resize_with(self.single.len().max(counts[1]), Batch::default);
    }

    #[inline(always)]
    fn work_on(
        &mut self,
        place: usize,
        task: (JointTask, &[u32]),
        is_first: bool,
        context: &mut Context,
    ) -> bool {
        let (_, blocks, place) = self.order[place];
        if L::SHIFTS_BY_LANE && blocks > 1 {
            self.wide[place].work(task, is_first, context)
        } else {
            self.single[place].work(task, is_first, context)
        }
    }
}

impl<L: Integers> Batch<L> {
    /// Tells whether a pass may have changed anything.
    #[inline(always)]
    fn work(
        &mut self,
        (task, blocks): (JointTask, &[u32]),
        is_first: bool,
        context: &mut Context,
    ) -> bool {
        let Context { load, rows, outcomes } = context;
        match task {
            JointTask::Prepare => self.load(blocks, *load, rows),
            JointTask::WarmStart => self.warm_start(rows),
            JointTask::Push => return self.pass(Pass::Push, is_first, rows, load.constants),
            JointTask::Advance => self.advance(rows),
            JointTask::Relax => return self.pass(Pass::Relax, is_first, rows, load.constants),
            JointTask::Finish => self.finish(blocks, *load, rows, outcomes),
        }
        false
    }
}

/// Keeps how each joint came out. Each thread has a run of the joints.
pub fn keep<'a>(
    crew: &Crew,
    outcomes: impl Iterator<Item = &'a Outcomes> + Clone + Sync,
    strains: &mut [Strain],
) {
    let length = strains.len().div_ceil(crew.size()).max(1);
    crew.each(strains.chunks_mut(length).zip((0_u32..).step_by(length)), |(strains, first)| {
        for Outcomes { reactions, impulses } in outcomes.clone() {
            for reaction in reactions {
                let Some(strain) = strains.get_mut(reaction.joint.wrapping_sub(first) as usize)
                else {
                    continue;
                };
                (strain.force, strain.torque) = (reaction.force, reaction.torque);
                strain.twist += reaction.twisted;
                strain.impulses.clear();
                strain.impulses.extend_from_slice(&impulses[reaction.impulses.clone()]);
            }
        }
    });
}
