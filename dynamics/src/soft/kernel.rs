//! One substep of the particles, their links and their volumes, in lanes.
//!
//! A particle is a row: its place, a zero, its place a substep ago, and a zero. Places are whole numbers on the
//! body's own grid. Each constraint divides by its own length, so that one format serves every size.

use super::plan::{Bundle, INVERSE_BITS, Plan};
use ninepin_fixed::lanes::{Kernel, Lanes, Pack, Q, V3, WIDTH, inverse_root, reciprocal};
use ninepin_fixed::narrow::I3;
use ninepin_fixed::{Vec3, fx};

/// Places are kept within this, so that their differences fit.
pub(super) const FURTHEST: i32 = 1 << 29;

/// Moves each particle on by its last step, and by what gravity adds.
pub(super) struct Advance<'a> {
    pub rows: &'a mut [Pack],
    pub gain: I3,
    pub longest_step: i32,
}

impl Kernel for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let gain = V3::<L, 0>([
            Q::from_bits(self.gain[0]),
            Q::from_bits(self.gain[1]),
            Q::from_bits(self.gain[2]),
        ]);
        for rows in self.rows.as_chunks_mut::<WIDTH>().0 {
            let mut columns = [L::splat(0); WIDTH];
            for lane in 0..WIDTH {
                columns[lane] = L::load(&rows[lane]);
            }
            columns = L::transpose(columns);
            let (now, before) = (V3::from_columns(&columns, 0), V3::from_columns(&columns, 4));
            let next = (now + (now - before + gain).within(Q::from_bits(self.longest_step)))
                .within(Q::from_bits(FURTHEST));
            let ([x, y, z], [u, v, w], zero) = (next.0, now.0, L::splat(0));
            columns = L::transpose([x.0, y.0, z.0, zero, u.0, v.0, w.0, zero]);
            for lane in 0..WIDTH {
                rows[lane] = columns[lane].store();
            }
        }
    }
}

/// Solves each constraint once.
pub(super) struct Relax<'a> {
    pub rows: &'a mut [Pack],
    pub plan: &'a Plan,
    /// For each bundle of links, the sum of how far each has pulled its ends.
    pub pulled: &'a mut [Pack],
    pub longest_step: i32,
}

impl Kernel for Relax<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let most = Q::<L, 0>::from_bits(self.longest_step);
        for (links, pulled) in self.plan.links.iter().zip(self.pulled) {
            let (way, error, stretching) = measure::<L>(self.rows, links);
            let pull = pull_of(links, error, stretching).within(most);
            *pulled = L::load(pulled).add(pull.0).store();
            draw_together(self.rows, links, way.times(pull));
        }
        for cells in &self.plan.cells {
            keep_volumes::<L>(self.rows, cells);
        }
        for leashes in &self.plan.leashes {
            let (way, error, stretching) = measure::<L>(self.rows, leashes);
            if error.is_positive().any() {
                let pull = pull_of(leashes, error, stretching).only(error.is_positive());
                draw_together(self.rows, leashes, way.times(pull.max(Q::zero()).min(most)));
            }
        }
    }
}

#[inline(always)]
fn pull_of<L: Lanes>(links: &Bundle<2>, error: Q<L, 0>, stretching: Q<L, 0>) -> Q<L, 0> {
    let [gain, damping] = [Q::<L, 30>(L::load(&links.numbers[0])), Q(L::load(&links.numbers[1]))];
    (error * gain + stretching * damping).round()
}

/// The rows of some particles less those of others, as columns.
#[inline(always)]
fn differences<L: Lanes>(rows: &[Pack], from: &[u16; WIDTH], to: &[u16; WIDTH]) -> [L; WIDTH] {
    let mut all = [L::splat(0); WIDTH];
    for lane in 0..WIDTH {
        all[lane] =
            L::load(&rows[usize::from(to[lane])]).sub(L::load(&rows[usize::from(from[lane])]));
    }
    L::transpose(all)
}

#[inline(always)]
fn as_rows<L: Lanes>(V3([x, y, z]): V3<L, 0>) -> [L; WIDTH] {
    let zero = L::splat(0);
    L::transpose([x.0, y.0, z.0, zero, zero, zero, zero, zero])
}

#[inline(always)]
fn shift<L: Lanes>(rows: &mut [Pack], particles: &[u16; WIDTH], by: V3<L, 0>) {
    for (&particle, by) in particles.iter().zip(as_rows(by)) {
        let row = &mut rows[usize::from(particle)];
        *row = L::load(row).add(by).store();
    }
}

#[inline(always)]
fn draw_together<L: Lanes>(rows: &mut [Pack], links: &Bundle<2>, by: V3<L, 0>) {
    for (lane, by) in as_rows(by).into_iter().enumerate() {
        let [a, b] = [usize::from(links.writes[0][lane]), usize::from(links.writes[1][lane])];
        rows[a] = L::load(&rows[a]).add(by).store();
        rows[b] = L::load(&rows[b]).sub(by).store();
    }
}

/// A vector in units of each constraint's length. Its components are first kept within 2 to the `power` of those.
#[inline(always)]
fn in_lengths<L: Lanes, const N: usize>(
    vector: V3<L, 0>,
    bundle: &Bundle<N>,
    power: u32,
) -> V3<L, 24> {
    let most = L::load(&bundle.length).min(L::splat(FURTHEST >> power)).shl(power);
    vector.within(Q(most)).times(Q::<L, INVERSE_BITS>(L::load(&bundle.inverse)))
}

/// The way along each link, how much too long it is, and how much longer it has grown in this substep.
#[inline(always)]
fn measure<L: Lanes>(rows: &[Pack], links: &Bundle<2>) -> (V3<L, 30>, Q<L, 0>, Q<L, 0>) {
    let columns = differences::<L>(rows, &links.reads[0], &links.reads[1]);
    let (span, before) = (V3::<L, 0>::from_columns(&columns, 0), V3::from_columns(&columns, 4));
    let unit = in_lengths(span, links, 4);
    let square: Q<L, 20> = unit.dot(unit).round();
    let excess = square - Q::one();
    let inverse = if Q::splat(fx!(0.125)).below(excess.abs()).any() {
        inverse_root(square.max(Q::splat(fx!(0.001))).convert())
    } else {
        // The series for 1 / √(1 + e).
        let inner =
            Q::<L, 24>::splat(fx!(0.375)) - (excess * Q::<L, 24>::splat(fx!(0.3125))).round();
        Q::one() + (excess * ((excess * inner).round::<24>() - Q::splat(fx!(0.5)))).round()
    };
    let way: V3<L, 30> = unit.times(inverse);
    let span = span.within(Q::from_bits(FURTHEST));
    (
        way,
        span.dot(way).round() - Q(L::load(&links.length)),
        (span - before).within(Q::from_bits(FURTHEST)).dot(way).round(),
    )
}

#[inline(always)]
fn keep_volumes<L: Lanes>(rows: &mut [Pack], cells: &Bundle<4>) {
    let mut edges = [V3::<L, 24>::zero(); 3];
    for (edge, corner) in edges.iter_mut().zip(&cells.reads[1..]) {
        *edge = in_lengths(
            V3::from_columns(&differences::<L>(rows, &cells.reads[0], corner), 0),
            cells,
            1,
        );
    }
    let [a, b, c] = edges;
    let slopes: [V3<L, 22>; 3] = [b.cross(c), c.cross(a), a.cross(b)];
    let error = (a.dot(slopes[0]).round::<24>() - Q(L::load(&cells.numbers[0]))).within(Q::one());
    let first = slopes[0] + slopes[1] + slopes[2];
    let squares = first.dot(first)
        + slopes[0].dot(slopes[0])
        + slopes[1].dot(slopes[1])
        + slopes[2].dot(slopes[2]);
    let mass = (squares.round::<16>() + Q(L::load(&cells.numbers[1]))).min(Q::splat(fx!(1000)));
    let push: Q<L, 24> = -(error * reciprocal(mass.convert())).round();
    let mut sum = V3::zero();
    for (slope, corner) in slopes.into_iter().zip(&cells.writes[1..]) {
        let by = slope
            .times::<24, 24>(push)
            .within(Q::splat(fx!(0.25)))
            .times(Q::<L, 0>(L::load(&cells.length)));
        shift(rows, corner, by);
        sum -= by;
    }
    shift(rows, &cells.writes[0], sum);
}

/// The particles as the constraints that are solved one at a time see them: in metres from the grid's origin.
pub(super) struct Rows<'a> {
    pub all: &'a mut [Pack],
    pub bits: u32,
}

impl Rows<'_> {
    #[inline]
    pub fn at(&self, particle: u16) -> Vec3 {
        let [x, y, z, ..] = self.all[usize::from(particle)].0;
        I3([x, y, z]).to_fx(self.bits)
    }

    /// How far it has moved in this substep.
    #[inline]
    pub fn step(&self, particle: u16) -> Vec3 {
        let [.., x, y, z, _] = self.all[usize::from(particle)].0;
        self.at(particle) - I3([x, y, z]).to_fx(self.bits)
    }

    #[inline]
    pub fn put(&mut self, particle: u16, at: Vec3) {
        self.all[usize::from(particle)].0[..3].copy_from_slice(&I3::from_fx(at, self.bits).0);
    }
}
