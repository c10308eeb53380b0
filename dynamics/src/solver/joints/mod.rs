//! Joints in the solver. They are worked out afresh for every substep in Q32.32, since a swinging
//! chain outruns rows that are a tick old, and are solved in lanes.

mod batch;
mod block;
mod lines;
mod sides;

pub use batch::JointBatch;

use super::Problem;
use super::bodies::Bodies;
use super::colours::Colours;
use super::formats::Constants;
use crate::joint::Strain;
use crate::step::{JointLink, Stride};
use crate::tuning::TICK_RATE;
use ninepin_fixed::lanes::Lanes;
use ninepin_fixed::{Fx, Vec3};
use sides::Side;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Joints {
    pub colours: Colours,
    sides: Vec<Side>,
    /// For each awake body, its place among the sides.
    side_of: Vec<Option<u32>>,
    blocks: Vec<Block>,
    rows: Vec<block::Row>,
    lines: Vec<lines::Line>,
}

/// One joint.
#[derive(Debug)]
struct Block {
    sides: [u32; 2],
    rows: Range<usize>,
    locked: usize,
    /// For each side, the rocking that a unit impulse between the two gives it.
    leverages: [Fx; 2],
}

/// More than any joint's force for a kilogram.
const MOST_PULL: Fx = ninepin_fixed::fx!(1000000);

impl Block {
    fn rock(&self, sides: &mut [Side], impulse: Fx) {
        for (side, leverage) in self.sides.into_iter().zip(self.leverages) {
            sides[side as usize].rocking += leverage * impulse;
        }
    }
}

impl Joints {
    /// Finds the sides, and the rows for the first substep.
    pub fn begin(&mut self, problem: &mut Problem, constants: &Constants) {
        let Problem { state, index, joints, .. } = problem;
        self.colours.sort(state.awake.len(), joints.iter().map(JointLink::slots));
        self.sides.clear();
        self.blocks.clear();
        self.side_of.clear();
        self.side_of.resize(state.awake.len(), None);
        for joint in joints.iter() {
            let sides = [0, 1].map(|k| {
                if let Some(known) = joint.slots[k].and_then(|slot| self.side_of[slot as usize]) {
                    return known;
                }
                let place = self.sides.len() as u32;
                self.sides.push(
                    joint.proxies[k]
                        .map(|it| Side::new(index, it, &state.awake))
                        .unwrap_or_default(),
                );
                joint.slots[k]
                    .into_iter()
                    .for_each(|slot| self.side_of[slot as usize] = Some(place));
                place
            });
            sides.iter().for_each(|&side| self.sides[side as usize].joints += 1);
            self.blocks.push(Block { sides, rows: 0..0, locked: 0, leverages: [Fx::ZERO; 2] });
        }
        for ((block, joint), strain) in
            self.blocks.iter_mut().zip(joints.iter()).zip(state.strains.iter())
        {
            let (sides, rate) =
                (block.sides.map(|side| &self.sides[side as usize]), constants.substep_rate);
            let shares = block::shares(sides);
            // A body with one joint cannot rock without moving its whole mass.
            for k in (0..2).filter(|&k| sides[k].joints > 1) {
                block.leverages[k] =
                    sides[k].leverage(joint.spec.frames()[k].at) * shares[k] / rate;
            }
            block.rock(&mut self.sides, strain.force.length_bound().min(MOST_PULL) / rate);
        }
        self.sides.iter_mut().for_each(|side| side.steady(None));
        self.build(problem, constants);
    }

    /// Each dynamic side's slot, and the speed that its joint may cause.
    pub fn demands<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = (u32, Fx)> {
        let joints = self.blocks.iter().zip(problem.joints).zip(problem.state.strains.iter());
        joints.flat_map(|((block, joint), strain)| {
            let demands = self.rows[block.rows.clone()].iter().map(|row| row.demand);
            let demand =
                demands.fold(strain.effort, Fx::max).clamp(Fx::ZERO, crate::limits::SPEED.max * 4);
            joint.slots.into_iter().flatten().map(move |slot| (slot, demand))
        })
    }

    /// Ties the sides to their rows, once the bodies are loaded.
    pub fn attach(&mut self, problem: &mut Problem, bodies: &Bodies) {
        for side in &mut self.sides {
            side.proxy
                .into_iter()
                .for_each(|proxy| side.row = bodies.row_of(problem.index[proxy].slot));
        }
        for strain in self.strains(problem) {
            (strain.effort, strain.force, strain.torque) = (Fx::ZERO, Vec3::ZERO, Vec3::ZERO);
        }
    }

    fn strains<'a>(&self, problem: &'a mut Problem) -> &'a mut [Strain] {
        if self.blocks.is_empty() { &mut [] } else { problem.state.strains.write() }
    }

    fn build(&mut self, problem: &mut Problem, constants: &Constants) {
        self.rows.clear();
        let joints = problem.joints;
        for ((strain, block), joint) in
            self.strains(problem).iter_mut().zip(&mut self.blocks).zip(joints)
        {
            let (sides, first) =
                (block.sides.map(|side| &self.sides[side as usize]), self.rows.len());
            self.lines.clear();
            lines::list(
                &joint.spec,
                sides,
                &mut strain.twist,
                constants.substep_rate,
                &mut self.lines,
            );
            block.locked = block::build(&self.lines, sides, strain, constants, &mut self.rows);
            block.rows = first..self.rows.len();
        }
    }

    #[inline(always)]
    pub fn load<L: Lanes>(&self, batches: &mut [JointBatch<L>], bodies: &Bodies) {
        for (batch, members) in batches.iter_mut().zip(self.colours.batches()) {
            batch.clear();
            for (lane, &member) in members.iter().enumerate() {
                let block = &self.blocks[member as usize];
                let sides = block.sides.map(|side| &self.sides[side as usize]);
                batch.load(
                    lane,
                    sides.map(|it| it.row),
                    block::share_of_a(sides),
                    &self.rows[block.rows.clone()],
                    bodies,
                );
            }
        }
    }

    #[inline(always)]
    pub fn read<L: Lanes>(&mut self, batches: &[JointBatch<L>], bodies: &Bodies) {
        for (batch, members) in batches.iter().zip(self.colours.batches()) {
            for (lane, &member) in members.iter().enumerate() {
                batch.read(lane, &mut self.rows[self.blocks[member as usize].rows.clone()], bodies);
            }
        }
    }

    /// Follows the bodies through a substep, and works out the rows again where they are now.
    pub fn advance(&mut self, problem: &mut Problem, bodies: &mut Bodies, constants: &Constants) {
        self.keep_impulses(problem);
        self.sides
            .iter_mut()
            .for_each(|side| side.advance(problem.index, bodies, constants.substep_rate));
        for block in &self.blocks {
            let rows = &self.rows[block.rows.clone()];
            let pull =
                rows.iter().fold(Vec3::ZERO, |sum, row| sum + row.gradient.linear * row.impulse);
            block.rock(&mut self.sides, pull.length_bound());
            if rows.iter().any(|row| row.is_torn) {
                block.sides.iter().for_each(|&side| self.sides[side as usize].drag(bodies));
            }
        }
        self.sides.iter_mut().for_each(|side| side.steady(Some(bodies)));
        self.build(problem, constants);
    }

    /// Adds a finished substep to the reactions.
    pub fn tally(&self, problem: &mut Problem) {
        for (strain, block) in self.strains(problem).iter_mut().zip(&self.blocks) {
            for row in &self.rows[block.rows.clone()] {
                strain.force += row.gradient.linear * (row.impulse * TICK_RATE);
                strain.torque += row.gradient.couple * (row.impulse * TICK_RATE);
                strain.effort = strain.effort.max(row.impulse.abs());
            }
        }
    }

    fn keep_impulses(&self, problem: &mut Problem) {
        for (strain, block) in self.strains(problem).iter_mut().zip(&self.blocks) {
            block::keep_impulses(&self.rows[block.rows.clone()], block.locked, strain);
        }
    }

    /// Keeps the impulses, and gives each body the rotation that its joints saw.
    pub fn finish(&self, problem: &mut Problem, bodies: &Bodies, strides: &mut [Option<Stride>]) {
        self.keep_impulses(problem);
        for (side, proxy) in self.sides.iter().filter_map(|side| Some((side, side.proxy?))) {
            let ((travel, turn), rotation) = (bodies.stride(side.row), side.rotation);
            strides[problem.index[proxy].slot as usize] =
                Some(Stride { travel, turn, rotation, own_spin: None });
        }
    }
}
