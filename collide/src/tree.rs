//! The broad phase: a tree of bounding boxes that changes as bodies move.
//!
//! The tree is derived data. Its shape depends on its history, so a caller may use *which* leaves
//! a query finds, after an exact test of its own, but never their order.

use crate::{Aabb, Ray};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Vec3};
use smallvec::SmallVec;

/// Boxes are rounded outward to 1/128 m, at which 10,000 km fits 32 bits.
const CELL_SHIFT: u32 = 32 - 7;
const NONE: u32 = u32::MAX;
/// How many short moves a leaf makes where it is in the tree, before it seeks a better place.
const MOVES_IN_PLACE: u8 = 7;

/// A box on the tree's coarse grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    min: [i32; 3],
    max: [i32; 3],
}

impl From<&Aabb> for Cells {
    #[inline]
    fn from(bounds: &Aabb) -> Cells {
        let cell =
            |c: Fx| (c.to_bits() >> CELL_SHIFT).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        Cells { min: bounds.min.to_array().each(cell), max: bounds.max.to_array().each(cell) }
    }
}

impl Cells {
    #[inline]
    pub fn overlaps(&self, other: &Cells) -> bool {
        (0..3).fold(true, |all, k| {
            all & (self.min[k] <= other.max[k]) & (other.min[k] <= self.max[k])
        })
    }

    #[inline]
    pub fn contains(&self, other: &Cells) -> bool {
        (0..3).fold(true, |all, k| {
            all & (self.min[k] <= other.min[k]) & (other.max[k] <= self.max[k])
        })
    }

    /// Whether none of its sides is longer than `length`.
    #[inline]
    pub fn fits_in(&self, length: Fx) -> bool {
        (0..3).all(|k| {
            i64::from(self.max[k]) - i64::from(self.min[k]) <= length.to_bits() >> CELL_SHIFT
        })
    }

    /// Sooner than [`Cells::contains`], but it may miss a box that reaches past the grid.
    #[inline]
    pub fn surely_holds(&self, bounds: &Aabb) -> bool {
        let (min, max) = (bounds.min.to_array(), bounds.max.to_array());
        (0..3).all(|k| {
            i64::from(self.min[k]) <= min[k].to_bits() >> CELL_SHIFT
                && max[k].to_bits() >> CELL_SHIFT <= i64::from(self.max[k])
        })
    }

    #[inline]
    pub fn union(&self, other: &Cells) -> Cells {
        let mut both = *self;
        for k in 0..3 {
            (both.min[k], both.max[k]) =
                (self.min[k].min(other.min[k]), self.max[k].max(other.max[k]));
        }
        both
    }

    /// In proportion to the surface. Sides count up to 2²⁶ cells, so that sums cannot overflow.
    #[inline]
    fn area(&self) -> i64 {
        let side = |k: usize| (i64::from(self.max[k]) - i64::from(self.min[k])).min(1 << 26) + 1;
        let (x, y, z) = (side(0), side(1), side(2));
        x * y + y * z + z * x
    }

    fn bounds(&self) -> Aabb {
        let corner = |cells: [i32; 3], plus| {
            Vec3::from(cells.map(|c| Fx::from_bits((i64::from(c) + plus) << CELL_SHIFT)))
        };
        Aabb { min: corner(self.min, 0), max: corner(self.max, 1) }
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    cells: Cells,
    parent: u32,
    /// For a leaf, its item and then `NONE`.
    children: [u32; 2],
    height: u32,
}

/// A leaf, for as long as it is in its tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Leaf {
    node: u32,
    /// How often it has moved since it was inserted.
    moves: u8,
}

/// A binary tree of boxes, with a `u32` item at each leaf.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    free: Vec<u32>,
    root: Option<u32>,
}

impl Tree {
    pub fn insert(&mut self, cells: Cells, item: u32) -> Leaf {
        let leaf = self.allocate(Node { cells, parent: NONE, children: [item, NONE], height: 0 });
        let Some(root) = self.root else {
            self.root = Some(leaf);
            return Leaf { node: leaf, moves: 0 };
        };
        let sibling = self.cheapest_sibling(root, &cells);
        let above = self.node(sibling).parent;
        let parent =
            self.allocate(Node { cells, parent: above, children: [sibling, leaf], height: NONE });
        self.replace_child(above, sibling, parent);
        self.node_mut(sibling).parent = parent;
        self.node_mut(leaf).parent = parent;
        self.refit_from(parent);
        Leaf { node: leaf, moves: 0 }
    }

    /// Gives a leaf another box, and returns the leaf that it then is. After a short move its neighbours are mostly the same, so
    /// only the boxes above it follow.
    pub fn shift(&mut self, leaf: Leaf, cells: Cells) -> Leaf {
        let Node { cells: before, parent: mut index, children: [item, _], .. } =
            *self.node(leaf.node);
        if leaf.moves == MOVES_IN_PLACE || !before.overlaps(&cells) {
            self.remove(leaf);
            return self.insert(cells, item);
        }
        self.node_mut(leaf.node).cells = cells;
        while index != NONE {
            let before = self.node(index).cells;
            self.refit(index);
            index = if self.node(index).cells == before { NONE } else { self.node(index).parent };
        }
        Leaf { moves: leaf.moves + 1, ..leaf }
    }

    pub fn remove(&mut self, Leaf { node: leaf, .. }: Leaf) {
        self.free.push(leaf);
        let parent = self.node(leaf).parent;
        if parent == NONE {
            self.root = None;
            return;
        }
        self.free.push(parent);
        let Node { parent: above, children, .. } = *self.node(parent);
        self.replace_child(above, parent, children[usize::from(children[0] == leaf)]);
        self.refit_from(above);
    }

    /// Calls `found` with every item whose box overlaps `cells`.
    #[inline]
    pub fn query(&self, cells: &Cells, found: impl FnMut(u32)) {
        self.search(|node| node.overlaps(cells), found);
    }

    /// Calls `found` with every item whose box the ray may cross. It returns how much of the ray
    /// still matters.
    pub fn cast_ray(&self, ray: &Ray, mut found: impl FnMut(u32) -> Fx) {
        let reach = std::cell::Cell::new(ray.reach);
        // This rules out nearly every node with no arithmetic, and for a short ray it is close enough.
        let covered = Cells::from(&ray.bounds());
        if covered.fits_in(Fx::from(4)) {
            return self.query(&covered, |item| _ = found(item));
        }
        self.search(
            |node| node.overlaps(&covered) && ray.with_reach(reach.get()).may_cross(&node.bounds()),
            |item| reach.set(found(item)),
        );
    }

    #[inline]
    fn search(&self, wanted: impl Fn(&Cells) -> bool, mut found: impl FnMut(u32)) {
        let Some(root) = self.root else { return };
        let mut pending = SmallVec::<[u32; 64]>::new();
        let mut next = wanted(&self.node(root).cells).then_some(root);
        while let Some(index) = next.or_else(|| pending.pop()) {
            let [left, right] = self.node(index).children;
            if right == NONE {
                found(left);
                next = None;
                continue;
            }
            next = match (wanted(&self.node(left).cells), wanted(&self.node(right).cells)) {
                (true, true) => {
                    pending.push(right);
                    Some(left)
                }
                (is_left, is_right) => {
                    (is_left | is_right).then_some(if is_left { left } else { right })
                }
            };
        }
    }

    #[inline]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let Some(index) = self.free.pop() else {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        };
        *self.node_mut(index) = node;
        index
    }

    /// Walks down while that promises to add less surface to the tree than stopping would.
    fn cheapest_sibling(&self, mut index: u32, cells: &Cells) -> u32 {
        while self.node(index).height > 0 {
            let node = self.node(index);
            let (here, area, own) =
                (node.cells.union(cells).area(), node.cells.area(), cells.area());
            let cost = |child: u32| {
                let child = self.node(child);
                let joined = child.cells.union(cells).area();
                let least =
                    if child.height == 0 { joined } else { joined - child.cells.area() + own };
                (here - area + least, child.height)
            };
            let below = [cost(node.children[0]), cost(node.children[1])];
            if here < below[0].0.min(below[1].0) {
                break;
            }
            index = node.children[usize::from(below[1] < below[0])];
        }
        index
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.node_mut(new).parent = parent;
        if parent == NONE {
            self.root = Some(new);
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn refit(&mut self, index: u32) {
        let [left, right] = self.node(index).children.each(|child| *self.node(child));
        let node = self.node_mut(index);
        (node.cells, node.height) =
            (left.cells.union(&right.cells), left.height.max(right.height) + 1);
    }

    fn refit_from(&mut self, mut index: u32) {
        while index != NONE {
            let before = *self.node(index);
            self.rotate(index);
            self.refit(index);
            // Nothing above depends on more than its box and its height.
            if (before.cells, before.height) == (self.node(index).cells, self.node(index).height) {
                return;
            }
            index = self.node(index).parent;
        }
    }

    /// Exchanges a child with one of its nephews, where that shrinks the nephew's parent or the
    /// two sides have grown far apart in height.
    fn rotate(&mut self, index: u32) {
        const MOST_IMBALANCE: u32 = 8;
        let [left, right] = self.node(index).children;
        let mut best = (0, None);
        for (child, other) in [(left, right), (right, left)] {
            let Node { cells, children: [first, second], height, .. } = *self.node(other);
            if height == 0 {
                continue;
            }
            let child_height = self.node(child).height;
            for (nephew, stays) in [(first, second), (second, first)] {
                let nephew_height = self.node(nephew).height;
                let gain = if height > child_height + MOST_IMBALANCE {
                    if nephew_height + 1 == height { i64::MAX } else { 0 }
                } else if child_height >= nephew_height + MOST_IMBALANCE {
                    0
                } else {
                    cells.area() - self.node(child).cells.union(&self.node(stays).cells).area()
                };
                if gain > best.0 {
                    best = (gain, Some((child, other, nephew)));
                }
            }
        }
        if let (_, Some((child, other, nephew))) = best {
            self.replace_child(index, child, nephew);
            self.replace_child(other, nephew, child);
            self.refit(other);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ninepin_fixed::{Random, fx, vec3};

    #[test]
    fn cells_surely_hold_a_box_until_one_side_is_a_bit_outside() {
        let cells = Cells::from(&Aabb::around(vec3!(-3, 0.5, 20), vec3!(1, 2, 3)));
        let Aabb { min, max } = cells.bounds();
        let fullest = Aabb { min, max: max - Vec3::splat(Fx::ULP) };
        assert!(cells.surely_holds(&fullest) && cells.contains(&Cells::from(&fullest)));
        for way in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
            let past = fullest.swept(way * Fx::ULP);
            assert!(!cells.surely_holds(&past) && !cells.contains(&Cells::from(&past)));
        }
    }

    #[test]
    fn queries_find_what_a_scan_finds_while_leaves_come_move_and_go() {
        let mut random = Random::new(1);
        let mut any_box = move || {
            let mut point = |low, high| Vec3::from([(); 3].map(|()| random.between(low, high)));
            Aabb::around(point(fx!(-20), fx!(20)), point(fx!(0.01), fx!(3)))
        };
        let (mut tree, mut leaves) = (Tree::default(), Vec::new());
        for item in 0..2000 {
            let bounds = any_box();
            leaves.push((item, bounds, tree.insert(Cells::from(&bounds), item)));
            if item % 3 == 0 {
                tree.remove(leaves.remove(item as usize * 7 % leaves.len()).2);
            }
            // The oldest creep or leap, more often than they may stay in place.
            for (k, (_, bounds, leaf)) in leaves.iter_mut().take(20).enumerate() {
                let (far, way) = (any_box(), any_box().min / 40);
                let near = Aabb { min: bounds.min + way, max: bounds.max + way };
                *bounds = if (item as usize + k).is_multiple_of(30) { far } else { near };
                *leaf = tree.shift(*leaf, Cells::from(&*bounds));
            }
            let (probe, mut found) = (any_box(), Vec::new());
            tree.query(&Cells::from(&probe), |item| found.push(item));
            let ray = Ray::between(probe.min, any_box().max);
            let mut crossed = Vec::new();
            tree.cast_ray(&ray, |item| {
                crossed.push(item);
                ray.reach
            });
            for (item, bounds, _) in &leaves {
                assert_eq!(
                    found.contains(item),
                    Cells::from(bounds).overlaps(&Cells::from(&probe))
                );
                assert!(ray.span_in(bounds).is_none() || crossed.contains(item));
            }
        }
    }

    #[test]
    fn two_crowds_that_walk_through_each_other_leave_it_tight() {
        let at = |item: i32, step: i32| {
            let (x, z) = (item / 2 % 20 * 3, item / 40 * 3);
            let x = if item % 2 == 0 { x + step } else { x - step };
            Cells::from(&Aabb::around(Vec3::X * x + Vec3::Z * z, vec3!(1, 1, 1)))
        };
        let planted = |step: i32| {
            let mut tree = Tree::default();
            let leaves = Vec::from_iter((0..800).map(|item| tree.insert(at(item, step), 0)));
            (tree, leaves)
        };
        let surface = |tree: &Tree| tree.nodes.iter().map(|node| node.cells.area()).sum::<i64>();
        let (mut tree, mut leaves) = planted(0);
        for step in 1..=100 {
            for (leaf, item) in leaves.iter_mut().zip(0..) {
                *leaf = tree.shift(*leaf, at(item, step));
            }
            let (own, fresh) = (surface(&tree), surface(&planted(step).0));
            assert!(own < 2 * fresh, "{own} against {fresh} after {step} steps");
        }
    }

    #[test]
    fn boxes_in_a_row_or_all_in_one_place_leave_it_shallow() {
        for spacing in [0, 1] {
            let mut tree = Tree::default();
            for item in 0..20_000 {
                tree.insert(
                    Cells::from(&Aabb::around(Vec3::X * (item * spacing), vec3!(1, 1, 1))),
                    0,
                );
            }
            let height = tree.node(tree.root.unwrap()).height;
            assert!(height < 45, "{height}");
        }
    }
}
