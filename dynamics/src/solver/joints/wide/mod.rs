//! Joints of any kind and size, whose rows are worked out one at a time in Q32.32.

pub mod block;
mod lines;
mod sides;

pub use lines::{CONE, point_axes};
pub use sides::{Side, leverage};

use crate::joint::{JointSpec, Strain};
use crate::solver::formats::Constants;
use crate::tuning::TICK_RATE;
use ninepin_fixed::{Fx, Vec3};
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Wide {
    pub sides: Vec<Side>,
    pub blocks: Vec<Block>,
    pub rows: Vec<block::Row>,
    lines: Vec<lines::Line>,
}

/// One joint.
#[derive(Debug)]
pub struct Block {
    /// Its place among all the tick's joints.
    pub joint: usize,
    pub sides: [u32; 2],
    pub rows: Range<usize>,
    locked: usize,
}

impl Block {
    pub fn new(joint: usize, sides: [u32; 2]) -> Block {
        Block { joint, sides, rows: 0..0, locked: 0 }
    }
}

impl Wide {
    /// Works out every row from where the sides are.
    pub fn build<'a>(
        &mut self,
        spec_of: impl Fn(usize) -> &'a JointSpec,
        strains: &mut [Strain],
        constants: &Constants,
    ) {
        self.rows.clear();
        for block in &mut self.blocks {
            let (sides, first) =
                (block.sides.map(|side| &self.sides[side as usize]), self.rows.len());
            let strain = &mut strains[block.joint];
            self.lines.clear();
            lines::list(
                spec_of(block.joint),
                sides,
                &mut strain.twist,
                constants.substep_rate,
                &mut self.lines,
            );
            block.locked = block::build(&self.lines, sides, strain, constants, &mut self.rows);
            block.rows = first..self.rows.len();
        }
    }

    pub fn block_of(&self, joint: u32) -> &Block {
        &self.blocks[self.blocks.partition_point(|block| block.joint < joint as usize)]
    }

    pub fn rows_of(&self, block: &Block) -> &[block::Row] {
        &self.rows[block.rows.clone()]
    }

    /// The size of a joint's impulse between its two centres, or a little more.
    pub fn pull_of(&self, block: &Block) -> Fx {
        let pulls = self.rows_of(block).iter().map(|row| row.gradient.linear * row.impulse);
        pulls.fold(Vec3::ZERO, |sum, pull| sum + pull).length_bound()
    }

    /// Adds a finished substep to the reactions.
    pub fn tally(&self, strains: &mut [Strain]) {
        for block in &self.blocks {
            let strain = &mut strains[block.joint];
            for row in self.rows_of(block) {
                strain.force += row.gradient.linear * (row.impulse * TICK_RATE);
                strain.torque += row.gradient.couple * (row.impulse * TICK_RATE);
                strain.effort = strain.effort.max(row.impulse.abs());
            }
        }
    }

    pub fn keep_impulses(&self, strains: &mut [Strain]) {
        for block in &self.blocks {
            block::keep_impulses(self.rows_of(block), block.locked, &mut strains[block.joint]);
        }
    }
}
