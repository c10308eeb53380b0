//! Shares the bodies among regions, each of which owns a run of the solver's rows.
//!
//! A region of small islands fits a core's cache and needs no other, so it takes all its substeps in one
//! go. A large island is cut into one region for each thread, but a mechanism is never cut. None of this changes a result.

use super::Problem;
use super::joints::Joints;
use crate::step::Islands;
use ninepin_collide::Aabb;
use ninepin_fixed::Fx;
use ninepin_fixed::lanes::WIDTH;

/// About how many contacts' rows fit a core's own cache.
const LINKS_A_REGION: u32 = 512;
/// A joint takes as much room as this many.
const LINKS_A_JOINT: u32 = 8;

#[derive(Debug, Default)]
pub struct Regions {
    /// For each awake body.
    of: Vec<u32>,
    count: u32,
    /// For each island, how many links, joints and blocks of joints it has.
    weights: Vec<[u32; 3]>,
    /// The bodies of the large islands, each after where it is along the cut.
    spread: Vec<(Fx, u32)>,
}

impl Regions {
    pub fn divide(
        &mut self,
        problem: &Problem,
        islands: &Islands,
        joints: &Joints,
        threads: usize,
    ) {
        let Regions { of, count, weights, spread } = self;
        weights.clear();
        weights.resize(problem.state.awake.len(), [0; 3]);
        problem.links.iter().for_each(|link| weights[islands.of(link.slots.1 as usize)][0] += 1);
        for (slot, count) in joints.blocks() {
            let [_, joints, blocks] = &mut weights[islands.of(slot as usize)];
            (*joints, *blocks) = (*joints + count as u32, *blocks + 1);
        }
        let fair_share = (problem.links.len() / (2 * threads)) as u32;
        let most = if threads > 1 { fair_share.max(LINKS_A_REGION) } else { u32::MAX };

        of.clear();
        spread.clear();
        let (mut load, mut blocks) = (0, 0);
        let all = problem.links.len() as u32 + problem.joints.len() as u32 * LINKS_A_JOINT;
        let heaviest = (all / threads as u32).max(LINKS_A_REGION);
        *count = 1;
        for (slot, &[own_links, own_joints, own_blocks]) in weights.iter().enumerate() {
            let root = islands.of(slot);
            if weights[root][0] > most {
                spread.push((Fx::ZERO, slot as u32));
            } else if own_links + own_joints > 0 {
                // Blocks are solved eight at a time, so a region waits for a full batch.
                if load >= LINKS_A_REGION && blocks % WIDTH as u32 == 0 || load >= heaviest {
                    (*count, load, blocks) = (*count + 1, 0, 0);
                }
                (load, blocks) =
                    (load + own_links + own_joints * LINKS_A_JOINT, blocks + own_blocks);
            }
            of.push(if root == slot { *count - 1 } else { of[root] });
        }

        let centre = |slot: u32| problem.index[problem.index.lined_up[slot as usize]].frame.centre;
        let Some(bounds) = Aabb::of_points(spread.iter().map(|&(_, slot)| centre(slot))) else {
            return;
        };
        let axis = (0..3).max_by_key(|&axis| bounds.size()[axis]).unwrap_or(0);
        spread.iter_mut().for_each(|(along, slot)| *along = centre(*slot)[axis]);
        *count -= u32::from(load == 0);
        let (each, mut rest) = (spread.len().div_ceil(threads), &mut spread[..]);
        while !rest.is_empty() {
            if each < rest.len() {
                rest.select_nth_unstable(each);
            }
            let own;
            (own, rest) = rest.split_at_mut(each.min(rest.len()));
            own.iter().for_each(|&(_, slot)| of[slot as usize] = *count);
            *count += 1;
        }
        spread
            .iter()
            .for_each(|&(_, slot)| of[slot as usize] = of[joints.mechanism_of(slot) as usize]);
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn of(&self, slot: u32) -> usize {
        self.of[slot as usize] as usize
    }

    /// The region that holds both of a link's bodies, or else one past the last.
    #[inline]
    pub fn of_link(&self, (a, b): (Option<u32>, u32)) -> u32 {
        let region = self.of[b as usize];
        if a.is_none_or(|a| self.of[a as usize] == region) { region } else { self.count }
    }
}
