//! A tree of boxes that is built once, over the triangles of a mesh or the shapes of a compound.

use crate::Aabb;
use ninepin_fixed::Fx;
use ninepin_fixed::narrow::{Each, I3};
use smallvec::{SmallVec, smallvec};

/// Boxes are kept to 2⁻¹⁶ m, rounded outward. That holds ±16 km.
const BITS: u32 = 16;
const LEAF_ITEMS: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    nodes: Vec<Node>,
    items: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    min: I3,
    max: I3,
    /// A leaf's first item, or a branch's second child. Its first child is the next node.
    at: u32,
    /// Zero for a branch.
    count: u32,
}

impl Bvh {
    /// There must be at least one item.
    pub fn new(items: impl Iterator<Item = (u32, Aabb)>) -> Bvh {
        let mut leaves = Vec::from_iter(items.map(|(item, Aabb { min, max })| Node {
            min: I3::from_fx(min, BITS).map(|c| c - 1),
            max: I3::from_fx(max, BITS).map(|c| c + 1),
            at: item,
            count: 1,
        }));
        let mut bvh = Bvh { nodes: Vec::new(), items: Vec::with_capacity(leaves.len()) };
        bvh.grow(&mut leaves);
        bvh
    }

    /// Halves the items along their longest side. Ties go by item, so the tree is the same everywhere.
    fn grow(&mut self, leaves: &mut [Node]) {
        let both = |a: Node, b: &Node| Node {
            min: I3([0, 1, 2].map(|k| a.min[k].min(b.min[k]))),
            max: I3([0, 1, 2].map(|k| a.max[k].max(b.max[k]))),
            ..a
        };
        let (all, index) = (leaves.iter().fold(leaves[0], both), self.nodes.len());
        if leaves.len() <= LEAF_ITEMS {
            let first = self.items.len();
            self.nodes.push(Node { at: first as u32, count: leaves.len() as u32, ..all });
            self.items.extend(leaves.iter().map(|leaf| leaf.at));
            return self.items[first..].sort_unstable();
        }
        let axis = (0..3).max_by_key(|&k| all.max[k].abs_diff(all.min[k])).unwrap_or(0);
        let half = leaves.len() / 2;
        leaves.select_nth_unstable_by_key(half, |leaf| {
            (leaf.min[axis].midpoint(leaf.max[axis]), leaf.at)
        });
        self.nodes.push(Node { count: 0, ..all });
        self.grow(&mut leaves[..half]);
        self.nodes[index].at = self.nodes.len() as u32;
        self.grow(&mut leaves[half..]);
    }

    /// Calls `found` with the items under each box that may overlap `near` and is wanted, in an order that never varies.
    pub fn search(&self, near: &Aabb, wanted: &dyn Fn(&Aabb) -> bool, mut found: impl FnMut(u32)) {
        let step = |c: Fx| c.to_bits() >> (32 - BITS);
        let [low, high] = [near.min, near.max].each(|it| it.to_array().each(step));
        let mut pending: SmallVec<[u32; 32]> = smallvec![0];
        while let Some(index) = pending.pop() {
            let Node { min, max, at, count } = self.nodes[index as usize];
            let is_apart = |k: usize| (i64::from(max[k]) < low[k]) | (high[k] < i64::from(min[k]));
            match count {
                _ if is_apart(0) | is_apart(1) | is_apart(2) => {}
                _ if !wanted(&Aabb { min: min.to_fx(BITS), max: max.to_fx(BITS) }) => {}
                0 => {
                    pending.push(at);
                    pending.push(index + 1);
                }
                _ => {
                    self.items[at as usize..][..count as usize].iter().for_each(|&item| found(item))
                }
            }
        }
    }
}
