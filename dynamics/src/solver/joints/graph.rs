//! Divides the joints into blocks, each of which is solved directly.
//!
//! A mechanism is a set of dynamic bodies that joints connect. Nearly every one is a single block. A net with so many
//! loops that its factor would fill in is cut into [`Strands`], each of which is a block.
//! A mechanism's blocks depend on its own joints alone.

use super::layout::{Edge, FIXED, Layout, Softness};
use super::plan::Shape;
use super::strands::Strands;
use crate::step::Islands;
use ninepin_fixed::sort::sort_by_rank;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// A mechanism with more loops than this is taken for a net without a trial.
const MOST_LOOPS: usize = 1024;
/// When more layouts than this are kept, those that are not in use are dropped.
const KEPT_LAYOUTS: usize = 256;

/// All that the division reads of one joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connection {
    pub shape: Shape,
    /// The slots of its two bodies, and then of a coupling's two carriers, or else [`FIXED`].
    pub slots: [u32; 4],
    /// Those of its two bodies.
    pub locks: [Shape; 2],
    /// Whether it is across a net's strands, and has lately been open.
    pub is_open: bool,
}

/// A joint, or with a side the locks of that one of its bodies.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub joint: u32,
    pub locks_of: Option<u8>,
}

#[derive(Debug)]
pub struct Block {
    pub layout: Arc<Layout>,
    /// Its stretch of [`Graph::sources`], in the order of the layout's edges.
    pub sources: Range<usize>,
    /// 0 for a whole mechanism. A net's layers count from 1, which spans all of its bodies.
    pub layer: u32,
    /// The slot of one of its bodies.
    pub slot: u32,
    /// Whether its mechanism has a joint with something that nothing can move.
    pub is_grounded: bool,
    /// Whether that is a [frame](is_a_frame).
    pub is_a_frame: bool,
}

/// Each layout that has been worked out, or `None` for a mechanism that would fill in.
#[derive(Debug, Default)]
pub struct Layouts(BTreeMap<Vec<Edge>, Option<Arc<Layout>>>, u64);

impl Layouts {
    fn find(&mut self, edges: &[Edge], may_refuse: bool) -> Option<Arc<Layout>> {
        if let Some(known) = self.0.get(edges).filter(|it| it.is_some() || may_refuse) {
            return known.clone();
        }
        self.1 += 1;
        let layout = Layout::new(edges, self.1, may_refuse).map(Arc::new);
        self.0.insert(edges.to_vec(), layout.clone());
        layout
    }
}

#[derive(Debug, Default)]
pub struct Graph {
    connections: Vec<Connection>,
    body_count: usize,
    /// In the order of their layers. In each, those of one layout stand together.
    pub blocks: Vec<Block>,
    pub sources: Vec<Source>,
    pub mechanisms: Islands,
}

/// A joint on its way into a block.
#[derive(Clone, Copy)]
struct Entry {
    source: Source,
    /// With slots for ends.
    edge: Edge,
}

impl Entry {
    fn slots(&self) -> impl Iterator<Item = u32> + use<> {
        self.edge.ends.into_iter().filter(|&slot| slot != FIXED)
    }

    fn slot(&self) -> u32 {
        self.edge.ends[0].min(self.edge.ends[1])
    }
}

impl Graph {
    /// Whether its joints connect the same slots in the same ways.
    pub fn is_of(&self, body_count: usize, connections: impl Iterator<Item = Connection>) -> bool {
        body_count == self.body_count && connections.eq(self.connections.iter().copied())
    }

    pub fn divide(
        &mut self,
        body_count: usize,
        connections: impl Iterator<Item = Connection>,
        layouts: &mut Layouts,
    ) {
        self.connections.clear();
        self.connections.extend(connections);
        self.body_count = body_count;
        self.blocks.clear();
        self.sources.clear();

        let mut entries = self.entries();
        self.mechanisms.build(body_count, pairs(&entries));
        sort_by_rank(&mut entries, |it| [self.mechanisms.of(it.slot() as usize) as u64, 0]);
        let mut cutter =
            Cutter { layouts, sets: Islands::default(), places: vec![FIXED; body_count] };
        let mechanisms = std::mem::take(&mut self.mechanisms);
        let is_same = |a: &Entry, b: &Entry| {
            mechanisms.of(a.slot() as usize) == mechanisms.of(b.slot() as usize)
        };
        entries.chunk_by_mut(is_same).for_each(|mechanism| cutter.cut(mechanism, self));
        self.mechanisms = mechanisms;
        sort_by_rank(&mut self.blocks, |block| [block.layer.into(), block.layout.serial]);
        if layouts.0.len() > KEPT_LAYOUTS {
            layouts
                .0
                .retain(|_, layout| layout.as_ref().is_some_and(|it| Arc::strong_count(it) > 1));
        }
    }

    /// The joints in order, and after the first joint of a body that has locks, those.
    fn entries(&self) -> Vec<Entry> {
        let (mut entries, mut is_seen) =
            (Vec::with_capacity(self.connections.len()), vec![false; self.body_count]);
        for (joint, connection) in (0..).zip(&self.connections) {
            let entry = |locks_of, shape, ends| Entry {
                source: Source { joint, locks_of },
                edge: Edge { shape, ends, softness: Softness::Loop },
            };
            entries.push(entry(None, connection.shape, connection.slots));
            for (side, slot) in (0..2).zip(connection.slots).filter(|it| it.1 != FIXED) {
                let shape = connection.locks[usize::from(side)];
                if !std::mem::replace(&mut is_seen[slot as usize], true) && shape.locks != 0 {
                    entries.push(entry(Some(side), shape, [FIXED, slot, FIXED, FIXED]));
                }
            }
        }
        entries
    }
}

fn pairs(entries: &[Entry]) -> impl Iterator<Item = (u32, u32)> {
    entries.iter().flat_map(|entry| entry.slots().map(|slot| (entry.slot(), slot)))
}

struct Cutter<'a> {
    layouts: &'a mut Layouts,
    sets: Islands,
    /// Each body's place in the block that is being numbered, or else [`FIXED`].
    places: Vec<u32>,
}

impl Cutter<'_> {
    fn cut(&mut self, entries: &mut [Entry], graph: &mut Graph) {
        let is_grounded = entries.iter().any(|it| it.edge.ends[..2].contains(&FIXED));
        let (mut edges, count) = self.number(entries);
        let loops = stiffen_tree(&mut edges, count);
        let is_a_frame = is_a_frame(&edges, count);
        // Were it solved whole, joints that are open would strain against each other, and could break.
        let is_open = entries.iter().any(|it| graph.connections[it.source.joint as usize].is_open);
        let may_be_whole = loops == 0 || loops <= MOST_LOOPS && !is_open;
        let mut add = |layout, entries: &[Entry], layer| {
            let sources = graph.sources.len()..graph.sources.len() + entries.len();
            graph.sources.extend(entries.iter().map(|it| it.source));
            graph.blocks.push(Block {
                layout,
                sources,
                layer,
                slot: entries[0].slot(),
                is_grounded,
                is_a_frame,
            });
        };
        let whole = may_be_whole.then(|| self.layouts.find(&edges, loops > 0));
        if let Some(layout) = whole.flatten() {
            return add(layout, entries, 0);
        }

        for (layer, forest) in (1..).zip(Strands::new(&edges, count)) {
            let joined = forest.iter().flat_map(|&k| {
                let ends = edges[k].ends.into_iter().filter(|&end| end != FIXED);
                ends.map(move |end| (k, end))
            });
            let first_end = |k: usize| edges[k].ends[0].min(edges[k].ends[1]);
            self.sets.build(count, joined.map(|(k, end)| (first_end(k), end)));
            let mut trees = Vec::from_iter(
                forest.iter().map(|&k| (self.sets.of(first_end(k) as usize), entries[k])),
            );
            sort_by_rank(&mut trees, |it| [it.0 as u64, 0]);
            for tree in trees.chunk_by(|a, b| a.0 == b.0) {
                let tree = Vec::from_iter(tree.iter().map(|it| it.1));
                let (mut own, count) = self.number(&tree);
                if layer == 1 {
                    stiffen_tree(&mut own, count);
                } else {
                    own.iter_mut().for_each(|edge| edge.softness = Softness::Outer);
                }
                self.layouts
                    .find(&own, false)
                    .into_iter()
                    .for_each(|layout| add(layout, &tree, layer));
            }
        }
    }

    /// The edges with their bodies numbered as they first appear, and how many bodies there are.
    fn number(&mut self, entries: &[Entry]) -> (Vec<Edge>, usize) {
        let mut count = 0;
        for slot in entries.iter().flat_map(Entry::slots) {
            if self.places[slot as usize] == FIXED {
                self.places[slot as usize] = count;
                count += 1;
            }
        }
        let place = |slot: u32| self.places.get(slot as usize).copied().unwrap_or(FIXED);
        let edges = Vec::from_iter(
            entries.iter().map(|it| Edge { ends: it.edge.ends.map(place), ..it.edge }),
        );
        entries.iter().flat_map(Entry::slots).for_each(|slot| self.places[slot as usize] = FIXED);
        (edges, count as usize)
    }
}

/// Whether joints take away a quarter more freedoms than their bodies have, as in a truss or a wall. By Maxwell's count those
/// hold their shape, where a sheet drapes. A rod counts twice, since the spins of its bodies do not matter.
fn is_a_frame(edges: &[Edge], count: usize) -> bool {
    let taken =
        |it: &Edge| (it.shape.locks.count_ones() as usize) << u8::from(it.shape.is_distance());
    4 * edges.iter().filter(|it| !it.is_locks()).map(taken).sum::<usize>() > 5 * 6 * count
}

/// By Kruskal's method, the joints that hold the most are a rigid tree, in which all that is fixed is one body. It gives
/// the count of the rest, which close loops.
fn stiffen_tree(edges: &mut [Edge], count: usize) -> usize {
    let mut order = Vec::from_iter(edges);
    sort_by_rank(&mut order, |edge| {
        [edge.is_always_soft().into(), edge.shape.locks.count_zeros().into()]
    });
    let (mut sets, mut loops) = (Islands::default(), 0);
    sets.build(count + 1, std::iter::empty());
    for edge in order {
        let [a, b] = [0, 1].map(|side| edge.ends[side].min(count as u32));
        if sets.join(a, b) { edge.stiffen() } else { loops += 1 }
    }
    loops
}
