//! The symbolic half of a sparse Cholesky factorisation: the order of the rows, and which entries are not zero.
//!
//! Joints are eliminated by least degree. For a tree that is leaves first, and nothing fills in, so the cost is linear
//! in the number of joints.

use ninepin_fixed::sort::sort_by_rank;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A block is refused if eliminating one joint would couple more rows than this.
const WIDEST_FRONT: usize = 96;

/// The six numbers with which one row acts on one body.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub place: u32,
    pub linear: Linear,
}

/// Which of a term's three linear numbers may be other than zero. The rest are never read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linear {
    None,
    /// That of one of the world's axes.
    Along(u8),
    All,
}

impl Linear {
    /// Those that both have.
    fn and(self, other: Linear) -> Linear {
        match (self, other) {
            (Linear::All, both) | (both, Linear::All) => both,
            _ if self == other => self,
            _ => Linear::None,
        }
    }

    #[inline(always)]
    pub fn each(self, mut visit: impl FnMut(usize)) {
        match self {
            Linear::None => {}
            Linear::Along(axis) => visit(usize::from(axis).min(2)),
            Linear::All => {
                for axis in 0..3 {
                    visit(axis);
                }
            }
        }
    }

    /// An axis, and the two that follow it.
    #[inline(always)]
    pub fn in_turn(axis: u8) -> [usize; 3] {
        match axis {
            0 => [0, 1, 2],
            1 => [1, 2, 0],
            _ => [2, 0, 1],
        }
    }
}

/// The terms on one body, each with its row.
pub type Clique = Vec<(u32, Term)>;

/// How one entry of the lower triangle is worked out.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Where it is kept. A row's entries stand together, and end with its diagonal.
    pub place: u32,
    pub row: u32,
    /// Where its stretches of [`Pattern::products`] and [`Pattern::runs`] end. They begin where the last entry's end.
    pub ends: [u32; 2],
}

/// So many entries in a row, from `own` and from `other`, whose products are taken from an entry.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub own: u32,
    pub other: u32,
    pub length: u32,
}

#[derive(Clone, Debug)]
pub struct Pivot {
    pub row: usize,
    /// Where its row's entries are kept, left of the diagonal.
    pub left: Range<usize>,
    /// Its stretch of [`Pattern::entries`], which is its column from the diagonal down.
    pub column: Range<usize>,
}

/// Every list but `columns` is in the order in which factoring reads it, since each read that misses the cache stalls that.
#[derive(Debug, Default)]
pub struct Pattern {
    /// In the order of elimination.
    pub pivots: Vec<Pivot>,
    pub entries: Vec<Entry>,
    /// The column of the entry that is kept at each place.
    pub columns: Vec<u32>,
    /// The terms whose products make each entry of the matrix. The diagonal's leave out each term's own square.
    pub products: Vec<(Term, u32)>,
    pub runs: Vec<Run>,
}

impl Pattern {
    /// `groups` are the rows of each joint, which stay together. A row that is in none is in one clique, and is eliminated
    /// before them all. Rows that are `left_out` change the order of no others.
    pub fn new(
        count: usize,
        (groups, cliques): (&[Range<usize>], &[Clique]),
        left_out: &[usize],
        may_refuse: bool,
    ) -> Option<Pattern> {
        let is_in = |row: &u32| left_out.binary_search(&(*row as usize)).is_err();
        // For each row, its terms, each with its clique.
        let mut terms = vec![Vec::new(); count];
        for clique in cliques {
            clique.iter().for_each(|&(row, term)| terms[row as usize].push((term, clique)));
        }
        let mut pattern = Pattern::default();
        // For each column, its entries' rows, each with its places as far as that entry.
        let mut below = vec![Vec::new(); count];
        let mut order = eliminate(count, groups, cliques, may_refuse)?;
        order.retain(|it| is_in(&it.0));
        // Rows at one height of the elimination tree do not wait for each other, so a processor overlaps them if they stand together.
        let mut heights = vec![0; count];
        for (row, left) in &mut order {
            left.retain(is_in);
            let above = left.iter().map(|&it| heights[it as usize] + 1);
            heights[*row as usize] = above.max().unwrap_or(0);
        }
        sort_by_rank(&mut order, |it| [heights[it.0 as usize], 0]);
        for (row, left) in order {
            let first = pattern.columns.len();
            let own = first..first + left.len();
            pattern.pivots.push(Pivot { row: row as usize, left: own, column: 0..0 });
            for &column in left.iter().chain([&row]) {
                below[column as usize].push((row, first..pattern.columns.len()));
                pattern.columns.push(column);
            }
        }
        // For the pivot in hand, the entry that its row has in each column.
        let mut pivots_entries = vec![None; count];
        for rank in 0..pattern.pivots.len() {
            let (Pivot { row: column, left, .. }, first) =
                (pattern.pivots[rank].clone(), pattern.entries.len());
            for place in left.clone() {
                pivots_entries[pattern.columns[place] as usize] = Some(place as u32);
            }
            for (row, places) in std::mem::take(&mut below[column]) {
                let place = places.end as u32;
                pattern.add_runs(places, &pivots_entries);
                pattern.add_products(&terms[row as usize], column as u32);
                let ends = [pattern.products.len() as u32, pattern.runs.len() as u32];
                pattern.entries.push(Entry { place, row, ends });
            }
            pattern.pivots[rank].column = first..pattern.entries.len();
            pattern.columns[left].iter().for_each(|&it| pivots_entries[it as usize] = None);
        }
        Some(pattern)
    }

    /// Pairs some entries of a row with those that the pivot's row has in the same columns.
    fn add_runs(&mut self, places: Range<usize>, pivots_entries: &[Option<u32>]) {
        let first = self.runs.len();
        for own in places {
            let Some(other) = pivots_entries[self.columns[own] as usize] else { continue };
            match self.runs[first..].last_mut() {
                Some(run)
                    if (run.own + run.length, run.other + run.length) == (own as u32, other) =>
                {
                    run.length += 1
                }
                _ => self.runs.push(Run { own: own as u32, other, length: 1 }),
            }
        }
    }

    /// Pairs a row's terms with those that a column has on the same bodies.
    fn add_products(&mut self, terms: &[(Term, &Clique)], column: u32) {
        for &(term, clique) in terms {
            for (_, other) in clique.iter().filter(|it| it.0 == column && it.1.place != term.place)
            {
                let linear = term.linear.and(other.linear);
                self.products.push((Term { linear, ..term }, other.place));
            }
        }
    }
}

/// The rows in the order of their elimination, each with the earlier rows that it is coupled to, in that order too.
fn eliminate(
    count: usize,
    groups: &[Range<usize>],
    cliques: &[Clique],
    may_refuse: bool,
) -> Option<Vec<(u32, Vec<u32>)>> {
    let mut group_of = vec![None; count];
    groups.iter().enumerate().for_each(|(group, rows)| group_of[rows.clone()].fill(Some(group)));
    let (mut neighbours, mut earlier) =
        (vec![Vec::new(); groups.len()], vec![Vec::new(); groups.len()]);
    let mut lefts = Vec::with_capacity(count);
    for clique in cliques {
        let mut own = Vec::new();
        clique.iter().filter_map(|it| group_of[it.0 as usize]).for_each(|it| insert(&mut own, it));
        own.iter().for_each(|&group| couple(&mut neighbours[group], group, &own));
        for &(row, _) in clique.iter().filter(|it| group_of[it.0 as usize].is_none()) {
            lefts.push((row, Vec::new()));
            own.iter().for_each(|&group| earlier[group].push(row));
        }
    }
    let degree =
        |neighbours: &[usize]| neighbours.iter().map(|&it| groups[it].len()).sum::<usize>();
    // An entry is stale once its group has another degree, or has been eliminated and has none.
    let mut degrees = Vec::from_iter(neighbours.iter().map(|it| Some(degree(it))));
    let mut pending = BinaryHeap::new();
    degrees
        .iter()
        .flatten()
        .zip(0..)
        .for_each(|(&width, group)| pending.push(Reverse((width, group))));

    while let Some(Reverse((width, group))) = pending.pop() {
        if degrees[group].take_if(|it| *it == width).is_none() {
            continue;
        }
        if may_refuse && width > WIDEST_FRONT {
            return None;
        }
        let (front, rows) =
            (std::mem::take(&mut neighbours[group]), groups[group].clone().map(|row| row as u32));
        let mut left = std::mem::take(&mut earlier[group]);
        for row in rows.clone() {
            lefts.push((row, left.clone()));
            left.push(row);
        }
        for &other in &front {
            earlier[other].extend(rows.clone());
            neighbours[other].retain(|&it| it != group);
            couple(&mut neighbours[other], other, &front);
            let width = *degrees[other].insert(degree(&neighbours[other]));
            pending.push(Reverse((width, other)));
        }
    }
    Some(lefts)
}

/// Adds to a group's sorted list of neighbours.
fn couple(neighbours: &mut Vec<usize>, own: usize, others: &[usize]) {
    others.iter().filter(|&&it| it != own).for_each(|&it| insert(neighbours, it));
}

fn insert(sorted: &mut Vec<usize>, item: usize) {
    if let Err(place) = sorted.binary_search(&item) {
        sorted.insert(place, item);
    }
}
