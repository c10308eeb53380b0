//! Cuts a net into layers of strands, as cloth is cut into warp and weft.
//!
//! A strand is a run of joints that goes straight on, and no two in a layer share a body. Those of a regular net are alike,
//! so they fill the lanes.

use super::layout::Edge;
use ninepin_fixed::sort::sort_by_rank;

/// Only so many of a body's joints are looked at, which bounds the work at a hub.
const MOST_LOOKED_AT: usize = 12;

pub struct Strands<'a> {
    edges: &'a [Edge],
    /// For each body, its edges, each with its other end. All that is fixed is one more body, which lists none.
    neighbours: Vec<Vec<(usize, usize)>>,
    is_cut: Vec<bool>,
    /// The edges that are in no layer yet, with those on the ground first.
    rest: Vec<usize>,
    /// For the layer in hand, which bodies it has.
    is_taken: Vec<bool>,
    is_first: bool,
}

impl<'a> Strands<'a> {
    pub fn new(edges: &'a [Edge], count: usize) -> Self {
        let mut strands = Strands {
            edges,
            neighbours: vec![Vec::new(); count + 1],
            is_cut: vec![false; edges.len()],
            rest: Vec::from_iter(0..edges.len()),
            is_taken: vec![false; count + 1],
            is_first: true,
        };
        for edge in (0..edges.len()).filter(|&k| !edges[k].is_locks()) {
            let [a, b] = strands.ends(edge);
            for (own, other) in [(a, b), (b, a)].into_iter().filter(|it| it.0 < count) {
                strands.neighbours[own].push((edge, other));
            }
        }
        let is_grounded = |edge: &Edge| edge.ends[..2].iter().any(|&end| end as usize >= count);
        sort_by_rank(&mut strands.rest, |&k| {
            [edges[k].is_always_soft(), !is_grounded(&edges[k])].map(u64::from)
        });
        strands
    }

    fn ground(&self) -> usize {
        self.neighbours.len() - 1
    }

    fn ends(&self, edge: usize) -> [usize; 2] {
        [0, 1].map(|side| (self.edges[edge].ends[side] as usize).min(self.ground()))
    }

    fn near(&self, body: usize) -> impl Iterator<Item = (usize, usize)> {
        self.neighbours[body].iter().copied().take(MOST_LOOKED_AT)
    }

    fn cut(&mut self, edge: usize, layer: &mut Vec<usize>) {
        let ground = self.ground();
        self.ends(edge).into_iter().for_each(|end| self.is_taken[end] = end != ground);
        self.is_cut[edge] = true;
        layer.push(edge);
    }

    /// Follows a strand on from a body. It would turn a corner if it came near to where it was by another way.
    fn follow(&mut self, [mut last, mut body]: [usize; 2], layer: &mut Vec<usize>) {
        loop {
            let is_near = |other: usize| other == last || self.near(other).any(|it| it.1 == last);
            let is_straight =
                |next: usize| self.near(next).all(|(_, it)| it == body || !is_near(it));
            let open = self.near(body).filter(|&(edge, next)| {
                !self.is_cut[edge] && !self.edges[edge].is_always_soft() && !self.is_taken[next]
            });
            let best = open.filter(|it| is_straight(it.1)).min_by_key(|it| it.1 == self.ground());
            let Some((edge, next)) = best else { return };
            self.cut(edge, layer);
            (last, body) = (body, next);
        }
    }

    /// The edges that are on no loop and lead nowhere, with the outermost first.
    fn pendants(&self) -> Vec<usize> {
        let mut degrees = Vec::from_iter(self.neighbours.iter().map(Vec::len));
        let mut leaves = Vec::from_iter((0..degrees.len()).filter(|&body| degrees[body] == 1));
        let mut pendants = Vec::new();
        while let Some(leaf) = leaves.pop() {
            degrees[leaf] = 0;
            if let Some(&(edge, other)) = self.neighbours[leaf].iter().find(|it| degrees[it.1] > 0)
            {
                pendants.push(edge);
                degrees[other] -= 1;
                leaves.extend((degrees[other] == 1).then_some(other));
            }
        }
        pendants
    }
}

/// The first layer has every body. What hangs from the net is part of the strand that it hangs from.
impl Iterator for Strands<'_> {
    type Item = Vec<usize>;

    fn next(&mut self) -> Option<Vec<usize>> {
        let is_first = std::mem::take(&mut self.is_first);
        let mut layer = if is_first { self.pendants() } else { Vec::new() };
        layer.iter().for_each(|&edge| self.is_cut[edge] = true);
        let mut rest = std::mem::take(&mut self.rest);
        for &edge in &rest {
            let [a, b] = self.ends(edge);
            if !(self.is_cut[edge] || self.is_taken[a] || self.is_taken[b]) {
                self.cut(edge, &mut layer);
                self.follow([a, b], &mut layer);
                self.follow([b, a], &mut layer);
            }
        }
        for &edge in rest.iter().filter(|_| is_first) {
            let is_left_out = |end: usize| end != self.ground() && !self.is_taken[end];
            if !self.is_cut[edge]
                && (self.edges[edge].is_locks() || self.ends(edge).into_iter().any(is_left_out))
            {
                self.cut(edge, &mut layer);
            }
        }
        for end in Vec::from_iter(layer.iter().flat_map(|&edge| self.ends(edge))) {
            self.is_taken[end] = false;
        }
        rest.retain(|&edge| !self.is_cut[edge]);
        self.rest = rest;
        sort_by_rank(&mut layer, |&edge| [edge as u64, 0]);
        Some(layer).filter(|layer| !layer.is_empty())
    }
}
