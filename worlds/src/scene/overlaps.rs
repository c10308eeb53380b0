//! A broad phase for rules that test many spaces against many paths.

use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Vec3};

/// With no more than this on one side, it is quicker to try every pair.
const FEW: usize = 8;

/// Lists, in order, the places in two lists of each pair of boxes that overlap.
pub(crate) fn find_overlaps(first: &[Aabb], second: &[Aabb], pairs: &mut Vec<(usize, usize)>) {
    pairs.clear();
    if first.len().min(second.len()) <= FEW {
        for (i, one) in first.iter().enumerate() {
            pairs.extend((0..second.len()).filter(|&j| one.overlaps(&second[j])).map(|j| (i, j)));
        }
        return;
    }
    let is_swapped = first.len() > second.len();
    let (planted, others) = if is_swapped { (second, first) } else { (first, second) };
    let mut tree = ninepin_collide::tree::Tree::default();
    (0..).zip(planted).for_each(|(place, bounds)| _ = tree.insert(bounds.into(), place));
    for (j, bounds) in others.iter().enumerate() {
        tree.query(&bounds.into(), |i| {
            let i = i as usize;
            pairs.extend(planted[i].overlaps(bounds).then_some(if is_swapped {
                (j, i)
            } else {
                (i, j)
            }));
        });
    }
    pairs.sort_unstable();
}

/// The bounds of a straight path.
pub(crate) fn bounds_between(from: Vec3, to: Vec3) -> Aabb {
    Aabb { min: from.least(to), max: from.greatest(to) }
}

/// The share of a straight path at which it comes nearest to the origin: -from · way / |way|², from 0 to 1.
pub(crate) fn nearest_share(from: Vec3, to: Vec3) -> Fx {
    let (way, length) = (to - from, (to - from).length());
    way.normalized()
        .map_or(Fx::ZERO, |way| (-from.dot(way)).clamp(Fx::ZERO, length) / length.max(Fx::ULP))
}
