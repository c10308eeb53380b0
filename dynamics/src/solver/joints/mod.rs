//! Joints in the solver. Each mechanism's rows are solved together and exactly, by a sparse Cholesky factorisation, and
//! eight mechanisms that are alike are solved at once. `docs/solver.md` has the method and its ranges.

mod angles;
mod batch;
mod begin;
mod bends;
mod body;
mod brace;
mod cholesky;
mod cone;
mod gauge;
mod graph;
mod impulse;
mod layout;
mod load;
mod matrix;
mod opening;
mod outcome;
mod packs;
mod pattern;
mod plan;
mod region;
mod row;
mod stall;
mod stiffness;
mod strands;
mod support;
mod terms;

pub use load::Load;
pub use outcome::{Outcomes, keep};
pub use plan::{Plan, Shape};
pub use region::{Batches, JointTask};

use super::Problem;
use super::formats::Pace;
use super::regions::Regions;
use crate::step::Islands;
use graph::{Block, Connection, Graph, Layouts};
use layout::FIXED;
use ninepin_fixed::lanes::WIDTH;
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Wide};

/// A batch in eight lanes takes about as long as this many blocks do one at a time.
const FEWEST_FOR_LANES: usize = 3;

/// The tick's joints, as every region reads them.
#[derive(Debug, Default)]
pub struct Joints {
    /// One for each pace, since each may have other islands, and which of them is in use.
    graphs: [Graph; Pace::COUNT],
    in_use: usize,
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

impl Joints {
    /// Finds the mechanisms and their blocks.
    pub fn begin(&mut self, problem: &Problem, islands: &Islands) {
        let (index, count) =
            (problem.index, if problem.joints.is_empty() { 0 } else { problem.state.awake.len() });
        let connections =
            problem.joints.iter().zip(problem.state.strains.iter()).map(|(joint, strain)| {
                let carrier = |k: usize| {
                    joint.carriers[k]
                        .map(|it| &index[it])
                        .filter(|it| it.traits.is_dynamic())
                        .map(|it| it.slot)
                };
                let slots = [joint.slots[0], joint.slots[1], carrier(0), carrier(1)];
                Connection {
                    shape: joint.plan.shape,
                    slots: slots.each(|slot| slot.unwrap_or(FIXED)),
                    locks: joint.locks,
                    is_open: problem.joints_pace > Pace::USUAL
                        && strain.closing.pace() > Some(Pace::USUAL),
                }
            });
        let own = problem.pace.place();
        let mut places = (own..Pace::COUNT).chain(0..own);
        let known = places.find(|&it| self.graphs[it].is_of(count, connections.clone()));
        self.in_use = known.unwrap_or(own);
        let graph = &mut self.graphs[self.in_use];
        if known.is_none() {
            graph.divide(count, connections, &mut self.layouts);
        }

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
        let blocks = &graphs[self.in_use].blocks;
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
        &self.graphs[self.in_use]
    }

    /// The lowest slot of a body's mechanism, which for a body with no joint is its own.
    #[inline]
    pub fn mechanism_of(&self, slot: u32) -> u32 {
        if self.masses.is_empty() { slot } else { self.graph().mechanisms.of(slot as usize) as u32 }
    }

    /// The slot of a body in each block, how many joints the block has, and whether it is limp.
    pub fn blocks(&self) -> impl Iterator<Item = (u32, usize, bool)> {
        self.graph().blocks.iter().map(|it| (it.slot, it.sources.len(), it.layout.is_limp))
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
