//! The symbolic half of a sparse Cholesky factorisation: the order of the rows, and which entries are not zero.
//!
//! Joints are eliminated by least degree. For a tree that is leaves first, and nothing fills in, so the cost is linear
//! in the number of joints.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

/// A block is refused if eliminating one joint would couple more rows than this.
const WIDEST_FRONT: usize = 96;

/// The six numbers with which one row acts on one body.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub place: u32,
    /// Whether its three linear ones are zero.
    pub is_angular: bool,
}

/// The terms on one body, each with its row.
pub type Clique = Vec<(u32, Term)>;

/// One entry of the lower triangle. The last of each row is on the diagonal.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The row that was eliminated at its column.
    pub column: u32,
    /// Where its stretches of [`Pattern::products`] and [`Pattern::runs`] end. They begin where the last entry's ended.
    pub products_end: u32,
    pub runs_end: u32,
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
    /// Its row's entries, left of the diagonal, and its stretch of [`Pattern::below`].
    pub left: Range<usize>,
    pub below: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Pattern {
    /// In the order of elimination.
    pub pivots: Vec<Pivot>,
    pub entries: Vec<Entry>,
    /// The terms whose products make each entry of the matrix. The diagonal's leave out each term's own square.
    pub products: Vec<(Term, u32)>,
    pub runs: Vec<Run>,
    /// The entries under each diagonal, each with its row.
    pub below: Vec<(u32, u32)>,
}

impl Pattern {
    /// `groups` are the rows of each joint, which stay together. A row that is in none is in one clique, and is eliminated
    /// before them all.
    pub fn new(
        count: usize,
        groups: &[Range<usize>],
        cliques: &[Clique],
        may_refuse: bool,
    ) -> Option<Pattern> {
        let lefts = eliminate(count, groups, cliques, may_refuse)?;
        let mut products = BTreeMap::<(u32, u32), Vec<(Term, u32)>>::new();
        for (clique, &(row, term)) in
            cliques.iter().flat_map(|clique| clique.iter().map(move |it| (clique, it)))
        {
            for &(column, other) in clique.iter().filter(|it| it.1.place != term.place) {
                let term = Term { is_angular: term.is_angular || other.is_angular, ..term };
                products.entry((row, column)).or_default().push((term, other.place));
            }
        }

        let mut pattern = Pattern::default();
        let (mut belows, mut stretches) = (vec![Vec::new(); count], vec![0..0; count]);
        // For the row in hand, the entry that it has at each column.
        let mut own_entries = vec![None; count];
        for (row, left) in &lefts {
            let first = pattern.entries.len();
            stretches[*row as usize] = first..first + left.len();
            for &column in left.iter().chain([row]) {
                let (entry, first_run) = (pattern.entries.len() as u32, pattern.runs.len());
                for other in stretches[column as usize].clone() {
                    let Some(own) = own_entries[pattern.entries[other].column as usize] else {
                        continue;
                    };
                    match pattern.runs[first_run..].last_mut() {
                        Some(run)
                            if (run.own + run.length, run.other + run.length)
                                == (own, other as u32) =>
                        {
                            run.length += 1
                        }
                        _ => pattern.runs.push(Run { own, other: other as u32, length: 1 }),
                    }
                }
                pattern.products.extend(products.get(&(*row, column)).into_iter().flatten());
                let (products_end, runs_end) =
                    (pattern.products.len() as u32, pattern.runs.len() as u32);
                pattern.entries.push(Entry { column, products_end, runs_end });
                if column != *row {
                    own_entries[column as usize] = Some(entry);
                    belows[column as usize].push((entry, *row));
                }
            }
            left.iter().for_each(|&column| own_entries[column as usize] = None);
        }
        for row in lefts.iter().map(|it| it.0 as usize) {
            let below = pattern.below.len()..pattern.below.len() + belows[row].len();
            pattern.below.append(&mut belows[row]);
            pattern.pivots.push(Pivot { row, left: stretches[row].clone(), below });
        }
        Some(pattern)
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
