//! A fabric's constraints, laid out for the lanes. It is derived data.

use super::fabric::{Cell, Fabric, Kind, Role};
use crate::clock::USUAL_RATE;
use ninepin_fixed::lanes::{Pack, WIDTH};
use ninepin_fixed::narrow::from_fx;
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, fx};
use std::collections::BTreeSet;

/// A link that gives is damped as if by a dashpot of its stiffness times this many seconds.
const DAMPING_TIME: Fx = fx!(0.02);
/// How much stiffer a tetrahedron's volume is than its edges.
const BULK: i32 = 40;
/// A length on the grid is kept within these, so that its inverse has at least 15 bits and fits.
const LENGTHS: (i32, i32) = (1 << 14, 1 << 29);
/// A length times its inverse is 2 to this.
pub(super) const INVERSE_BITS: u32 = 44;

/// Eight constraints on `N` particles each. None shares a particle that it moves.
#[derive(Clone, Debug)]
pub(super) struct Bundle<const N: usize> {
    pub reads: [[u16; WIDTH]; N],
    /// The same, with a spare row in place of each that it does not move.
    pub writes: [[u16; WIDTH]; N],
    pub length: Pack,
    pub inverse: Pack,
    /// For links, the shares of the error and of the stretching in this substep that are undone, in Q30. For
    /// tetrahedra, the fullness in Q24 and the compliance in Q16.
    pub numbers: [Pack; 2],
    /// Which of the fabric's links each is.
    pub sources: [Option<u32>; WIDTH],
}

#[derive(Clone, Copy)]
struct Row<const N: usize> {
    particles: [u16; N],
    length: Fx,
    numbers: [i32; 2],
    source: u32,
}

#[derive(Debug)]
pub(super) struct Plan {
    fabric: Page<Fabric>,
    /// For each particle, whether it goes where it is put.
    pub is_firm: Vec<bool>,
    /// The fraction bits of places.
    pub bits: u32,
    /// How many there are in 1/60 s.
    pub substeps: i32,
    pub links: Vec<Bundle<2>>,
    /// From a firm particle to each that it is the nearest to: long-range attachments (Kim and others, 2012).
    pub leashes: Vec<Bundle<2>>,
    pub cells: Vec<Bundle<4>>,
    /// For each particle of a cloth, a face that it is in.
    pub faces: Vec<Option<[u16; 3]>>,
}

impl Plan {
    pub fn is_for(
        &self,
        fabric: &Page<Fabric>,
        is_firm: &[bool],
        (bits, substeps): (u32, i32),
    ) -> bool {
        self.fabric.is_shared_with(fabric)
            && self.is_firm == is_firm
            && (self.bits, self.substeps) == (bits, substeps)
    }

    pub fn new(fabric: &Page<Fabric>, is_firm: Vec<bool>, (bits, substeps): (u32, i32)) -> Plan {
        let mut faces = vec![None; is_firm.len()];
        for &face in fabric.faces.iter().filter(|_| fabric.kind == Kind::Cloth) {
            face.into_iter().for_each(|corner| faces[usize::from(corner)] = Some(face));
        }
        let (links, leashes, cells) = Default::default();
        let mut plan =
            Plan { fabric: fabric.clone(), is_firm, bits, substeps, links, leashes, cells, faces };
        for role in [Role::Bend, Role::Shear, Role::Stretch] {
            plan.links.extend(plan.bundle(plan.link_rows(role)));
        }
        if fabric.kind == Kind::Cloth && fabric.stiffness.or(fabric.strength).is_none() {
            plan.leashes = plan.bundle(plan.leash_rows());
        }
        let compliance = plan
            .compliance(Role::Stretch, substeps)
            .map_or(0, |it| from_fx((it / BULK).min(fx!(500)), 16));
        let row = |it: &Cell| Row {
            particles: it.corners,
            length: it.size,
            numbers: [from_fx(it.fullness, 24), compliance],
            source: 0,
        };
        plan.cells = plan.bundle(fabric.cells.iter().map(row).collect());
        plan
    }

    /// The rows of particles, in whole bundles. The one after them is the spare.
    pub fn rows(&self) -> usize {
        self.is_firm.len().next_multiple_of(WIDTH)
    }

    /// XPBD's α / h², for particles of unit mass. With `None` there is no spring at all.
    fn compliance(&self, role: Role, substeps: i32) -> Option<Fx> {
        let rate = Fx::from(USUAL_RATE * substeps);
        match self.fabric.springiness(role, self.is_firm.len()) {
            Some(springiness) => (springiness > fx!(0.01)).then(|| rate * rate / springiness),
            None => Some(Fx::ZERO),
        }
    }

    /// A link's shares g and d at the fabric's own substeps, as they are at k times as many. One pass makes even a rigid link a damped
    /// spring. These keep it as stiff as it was, since a stiffer one would fling whatever had stretched it.
    ///
    /// ```text
    /// g' = g / k²          d' = (g + d) / k - g', or for a rigid link, which resists all stretching, g + d - g'
    /// ```
    fn shares(&self, [gain, damping]: [Fx; 2], is_rigid: bool) -> [i32; 2] {
        let times = self.substeps / self.fabric.substeps as i32;
        let (finer, both) = (gain / (times * times), gain + damping);
        [finer, if is_rigid { both } else { both / times } - finer].map(|it| from_fx(it, 30))
    }

    fn link_rows(&self, role: Role) -> Vec<Row<2>> {
        let usual = self.fabric.substeps as i32;
        let Some(compliance) = self.compliance(role, usual) else { return Vec::new() };
        let rate = USUAL_RATE * usual;
        let time = if self.fabric.kind == Kind::Rope { DAMPING_TIME / 4 } else { DAMPING_TIME };
        let damping = if compliance == Fx::ZERO { Fx::ZERO } else { time * rate };
        let numbers = [1, 2].map(|free| {
            // In one pass, half of the links see the others' pull as stretching. This keeps to Hooke's law on the whole.
            let whole = ((Fx::ONE + damping) * free).max(compliance + damping * free / 2);
            self.shares([Fx::ONE, damping].map(|it| it / whole), compliance == Fx::ZERO)
        });
        let rows = (0..).zip(&self.fabric.links).filter(|(_, link)| link.role == role).filter_map(
            |(source, link)| {
                let free = link.ends.iter().filter(|&&end| !self.is_firm[usize::from(end)]).count();
                Some(Row {
                    particles: link.ends,
                    length: link.length,
                    numbers: numbers[free.checked_sub(1)?],
                    source,
                })
            },
        );
        rows.collect()
    }

    /// By Dijkstra's method along the links.
    fn leash_rows(&self) -> Vec<Row<2>> {
        let (mut beside, mut rows) = (vec![Vec::new(); self.is_firm.len()], Vec::new());
        for link in &self.fabric.links {
            for [from, to] in [link.ends, [link.ends[1], link.ends[0]]] {
                beside[usize::from(from)].push((to, link.length));
            }
        }
        let firm = (0..).zip(&self.is_firm).filter(|it| *it.1).map(|(pin, _)| (Fx::ZERO, pin, pin));
        let (mut pending, mut is_done) = (BTreeSet::from_iter(firm), vec![false; beside.len()]);
        while let Some((length, particle, pin)) = pending.pop_first() {
            if !std::mem::replace(&mut is_done[usize::from(particle)], true) {
                let others =
                    beside[usize::from(particle)].iter().filter(|it| !is_done[usize::from(it.0)]);
                pending.extend(others.map(|&(other, more)| (length + more, other, pin)));
                let is_needed = particle != pin && from_fx(length, self.bits) < LENGTHS.1;
                rows.extend(is_needed.then_some(Row {
                    particles: [pin, particle],
                    length,
                    numbers: self.shares([Fx::ONE, Fx::ZERO], true),
                    source: 0,
                }));
            }
        }
        rows
    }

    /// Colours them greedily in order, and cuts each colour into bundles.
    fn bundle<const N: usize>(&self, rows: Vec<Row<N>>) -> Vec<Bundle<N>> {
        let is_free = |particle: &u16| !self.is_firm[usize::from(*particle)];
        let mut taken = vec![0_u64; self.is_firm.len()];
        let mut rows = Vec::from_iter(rows.into_iter().map(|row| {
            let moved = || row.particles.into_iter().filter(is_free).map(usize::from);
            let colour = moved().fold(0, |all, it| all | taken[it]).trailing_ones().min(63);
            moved().for_each(|it| taken[it] |= 1 << colour);
            (colour, row)
        }));
        sort_by_rank(&mut rows, |it| [it.0 as u64, 0]);
        let bundle = |rows: &[(u32, Row<N>)]| {
            let row = |lane: usize| &rows.get(lane).unwrap_or(&rows[0]).1;
            let pack =
                |of: &dyn Fn(&Row<N>) -> i32| Pack(std::array::from_fn(|lane| of(row(lane))));
            let length = |row: &Row<N>| from_fx(row.length, self.bits).clamp(LENGTHS.0, LENGTHS.1);
            let written = |k: usize, lane| {
                Some(row(lane).particles[k]).filter(|it| lane < rows.len() && is_free(it))
            };
            Bundle {
                reads: std::array::from_fn(|k| std::array::from_fn(|lane| row(lane).particles[k])),
                writes: std::array::from_fn(|k| {
                    std::array::from_fn(|lane| written(k, lane).unwrap_or(self.rows() as u16))
                }),
                length: pack(&length),
                inverse: pack(&|row| ((1_i64 << INVERSE_BITS) / i64::from(length(row))) as i32),
                numbers: [0, 1].map(|k| pack(&|row| row.numbers[k])),
                sources: std::array::from_fn(|lane| rows.get(lane).map(|it| it.1.source)),
            }
        };
        rows.chunk_by(|a, b| a.0 == b.0)
            .flat_map(|colour| colour.chunks(WIDTH))
            .map(bundle)
            .collect()
    }
}
