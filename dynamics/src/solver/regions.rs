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
const CONTACTS_A_REGION: u32 = 512;
/// A joint takes as much room as this many.
const CONTACTS_A_JOINT: u32 = 8;

/// The ranks of an island that has joints, and of one with a limp block that does not turn.
const JOINED: u32 = 1;
const STILL: u32 = 2;

#[derive(Clone, Copy, Debug, Default)]
struct Weight {
    active_contacts: u32,
    joints: u32,
    blocks: u32,
    /// Islands with no joint come first, so that no region of theirs waits for a batch of blocks to fill. Those with a limp block
    /// come last, one rank higher for each doubling of their fastest spin. A batch solves again when any of its lanes must, and
    /// so the blocks that tumble do not hold up those that lie still.
    rank: u32,
}

#[derive(Debug, Default)]
pub struct Regions {
    /// For each awake body.
    of: Vec<u32>,
    count: u32,
    /// For each island, at its root.
    weights: Vec<Weight>,
    /// The rank and the root of each island that has a constraint, in the order in which they fill the regions.
    order: Vec<(u32, u32)>,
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
        self.weigh(problem, islands, joints);
        let Regions { of, count, weights, order, spread } = self;
        let fair_share = (problem.active_contacts.len() / (2 * threads)) as u32;
        let most = if threads > 1 { fair_share.max(CONTACTS_A_REGION) } else { u32::MAX };

        of.clear();
        of.resize(weights.len(), 0);
        let (mut load, mut blocks) = (0, 0);
        let all =
            problem.active_contacts.len() as u32 + problem.joints.len() as u32 * CONTACTS_A_JOINT;
        let heaviest = (all / threads as u32).max(CONTACTS_A_REGION);
        *count = 1;
        for &(_, root) in order.iter().filter(|it| weights[it.1 as usize].active_contacts <= most) {
            let own = &weights[root as usize];
            // Blocks are solved eight at a time, so a region waits for a full batch.
            if load >= CONTACTS_A_REGION && blocks % WIDTH as u32 == 0 || load >= heaviest {
                (*count, load, blocks) = (*count + 1, 0, 0);
            }
            (load, blocks) =
                (load + own.active_contacts + own.joints * CONTACTS_A_JOINT, blocks + own.blocks);
            of[root as usize] = *count - 1;
        }
        spread.clear();
        for slot in 0..weights.len() {
            let root = islands.of(slot);
            if weights[root].active_contacts > most {
                spread.push((Fx::ZERO, slot as u32));
            }
            of[slot] = of[root];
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

    /// Weighs the islands, and puts those that have constraints in order.
    fn weigh(&mut self, problem: &Problem, islands: &Islands, joints: &Joints) {
        let Regions { weights, order, .. } = self;
        weights.clear();
        weights.resize(problem.state.awake.len(), Weight::default());
        problem
            .active_contacts
            .iter()
            .for_each(|active| weights[islands.of(active.slots.1 as usize)].active_contacts += 1);
        let mut has_limp = false;
        for (slot, count, is_limp) in joints.blocks() {
            let own = &mut weights[islands.of(slot as usize)];
            (own.joints, own.blocks) = (own.joints + count as u32, own.blocks + 1);
            own.rank = own.rank.max(if is_limp { STILL } else { JOINED });
            has_limp |= is_limp;
        }
        for (slot, motion) in problem.state.awake.iter().enumerate().take_while(|_| has_limp) {
            let own = &mut weights[islands.of(slot)];
            if own.rank >= STILL {
                let eighths = motion.spin.largest_component().to_bits() >> 29;
                own.rank = own.rank.max(STILL + i64::BITS - eighths.leading_zeros());
            }
        }
        order.clear();
        order.reserve(weights.len());
        let constrained =
            weights.iter().zip(0..).filter(|it| it.0.active_contacts + it.0.joints > 0);
        order.extend(constrained.map(|(own, root)| (own.rank, root)));
        order.sort_unstable();
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn of(&self, slot: u32) -> usize {
        self.of[slot as usize] as usize
    }

    /// The region that holds both of an active contact's bodies, or else one past the last.
    #[inline]
    pub fn of_contact(&self, (a, b): (Option<u32>, u32)) -> u32 {
        let region = self.of[b as usize];
        if a.is_none_or(|a| self.of[a as usize] == region) { region } else { self.count }
    }
}
