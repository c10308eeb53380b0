//! From eight joints' lines to their rows, as [`super::super::wide::block`] does for one.

use super::super::batch::JointRow;
use crate::solver::formats::{Arm, Constants, MAX_IMPULSE, Rate, Ratio, Speed};
use crate::solver::row::{Inertia, Row};
use crate::tuning::JOINT_PULL_SPEED;
use ninepin_fixed::apart;
use ninepin_fixed::lanes::{Lanes, Mask, Q, Sum, V3, inverse_root};
use ninepin_fixed::{Fx, fx};

pub const MAX_ROWS: usize = 6;

/// The linear half of a line, with as many bits in its square as an arm and a response have together.
pub type Linear<L> = V3<L, 21>;
/// Sizes, their inverses and couplings, all at most 64; and errors in metres.
pub type Size<L> = Q<L, 24>;
/// A line's impulse, at its island's scale. It may be a size times greater than its row's.
pub type Impulse<L> = Q<L, 18>;
/// Metres a second, with no scale: ±2,048.
pub type Pace<L> = Q<L, 20>;

/// One scalar constraint, before those that are locked have been taken out of it.
#[derive(Clone, Copy)]
pub struct Line<L> {
    pub linear: Linear<L>,
    pub arms: [Arm<L>; 2],
    /// How far a locked one is out, or how far a limit is from being reached.
    pub error: Size<L>,
    /// What its speed gains in half a substep as its path curves.
    pub bend: Pace<L>,
}

/// How a line stands to the rows: it is `size` times its own, plus each coupling times that locked row.
#[derive(Clone, Copy)]
pub struct Recipe<L> {
    size: Size<L>,
    shrink: Size<L>,
    couplings: [Size<L>; MAX_ROWS - 1],
    /// Its impulse, which keeps its meaning as the joint moves.
    pub kept: Impulse<L>,
}

impl<L: Lanes> Recipe<L> {
    #[inline(always)]
    pub fn new(kept: Impulse<L>) -> Self {
        Recipe { size: Q::zero(), shrink: Q::zero(), couplings: [Q::zero(); MAX_ROWS - 1], kept }
    }
}

/// Each lane's scale, in the forms that are needed.
#[derive(Clone, Copy)]
pub struct Scale<L> {
    pub bits: L,
    /// 2^-bits.
    pub unit: Ratio<L>,
    /// The greatest pace and the greatest impulse that fit.
    pub fastest: Pace<L>,
    pub most: Speed<L>,
}

impl<L: Lanes> Scale<L> {
    #[inline(always)]
    fn speed(&self, pace: Pace<L>) -> Speed<L> {
        (pace.within(self.fastest) * self.unit).round::<22>().within(Q::from_bits(MAX_IMPULSE))
    }
}

/// How much a unit impulse on one row changes the rate of a line.
#[inline(always)]
fn effect<L: Lanes>(
    linear: Linear<L>,
    row: &Row<L>,
    other: Linear<L>,
    arms: [Arm<L>; 2],
) -> Sum<L, 19, 23> {
    apart!(
        L,
        linear.dot(other).recast() + row.response_a.dot(arms[0]) + row.response_b.dot(arms[1])
    )
}

/// The first `locked` lines are locked, and the rest are limits.
#[inline(always)]
pub fn build<L: Lanes>(
    (lines, locked): (&[Line<L>], usize),
    (inertias, scale): (&[Inertia<L>; 2], &Scale<L>),
    constants: &Constants,
    recipes: &mut [Recipe<L>],
    rows: &mut [JointRow<L>],
) {
    apart!(L, {
        let (rate, stiffness) = (
            Rate::<L>::from_bits(constants.joint.rate),
            Ratio::from_bits(constants.joint.stiffness),
        );
        let fastest_pull = Pace::<L>::splat(JOINT_PULL_SPEED);
        // For each locked row, the speed that would undo its error, and its bend.
        let mut paces = [[Pace::zero(); 2]; MAX_ROWS];
        for (k, line) in lines.iter().enumerate() {
            let Line { mut linear, arms: [mut arm_a, mut arm_b], error, mut bend } = *line;
            let wanted = if k < locked { error } else { error.min(Q::zero()) };
            let mut pull: Pace<L> = (wanted.within(Q::splat(fx!(2))) * rate).round();
            for earlier in 0..k.min(locked) {
                let (held, way) = (&rows[earlier].row, rows[earlier].direction.convert());
                let coupling: Size<L> = effect(way, held, linear, [arm_a, arm_b]).round();
                linear -= way.times(coupling);
                arm_a -= held.arm_a.times(coupling);
                arm_b -= held.arm_b.times(coupling);
                bend -= (paces[earlier][1] * coupling).round();
                if k < locked {
                    pull -= (paces[earlier][0] * coupling).round();
                }
                recipes[k].couplings[earlier] = coupling;
            }
            let raw = Row::new(arm_a, arm_b, inertias, Q::zero());
            let square = effect(linear, &raw, linear, [arm_a, arm_b]).round::<18>();
            let square = square.max(Q::from_bits(1 << 6)).min(Q::from_bits((1 << 30) - 1));
            let shrink = inverse_root(square);
            let size: Size<L> = (square * shrink).round();
            (recipes[k].size, recipes[k].shrink) = (size, shrink);

            let most_pull: Pace<L> = (size * fastest_pull).round();
            let pull: Pace<L> = (pull.within(most_pull) * shrink).round();
            let bend: Pace<L> = (bend.within(most_pull) * shrink).round();
            paces[k] = [pull, bend];
            let (mut keep, mut push, mut relax, mut least) =
                (stiffness, -pull - bend, bend, -scale.most);
            if k >= locked {
                let room: Size<L> = (error.max(Q::zero()).min(size + size) * shrink).round();
                let allowed: Pace<L> =
                    (room * Rate::splat(Fx::from(constants.substep_rate))).round();
                keep = error.is_positive().select(Q::one(), stiffness);
                (push, relax, least) = (push - allowed, bend.min(Q::zero()) - allowed, Q::zero());
            }
            rows[k] = JointRow {
                direction: linear.times::<24, 21>(shrink).within(Q::splat(fx!(1.5))).convert(),
                row: Row {
                    arm_a: arm_a.times(shrink),
                    arm_b: arm_b.times(shrink),
                    response_a: raw.response_a.times(shrink),
                    response_b: raw.response_b.times(shrink),
                    impulse: Q::zero(),
                },
                keep,
                offsets: [scale.speed((push * keep).round()), scale.speed(relax)],
                relaxes: !Mask::none(),
                bounds: [least, scale.most],
            };
        }

        for (k, row) in rows.iter_mut().enumerate() {
            let mut impulse = recipes[k].kept * recipes[k].size;
            if k < locked {
                for later in &recipes[k + 1..] {
                    impulse = impulse + later.kept * later.couplings[k];
                }
            }
            let impulse = impulse.round::<18>().within(scale.most.convert());
            row.row.impulse = impulse.convert::<22>().max(row.bounds[0]);
        }
    })
}

/// Turns the rows' impulses back into the lines'.
#[inline(always)]
pub fn keep_impulses<L: Lanes>(rows: &[JointRow<L>], locked: usize, recipes: &mut [Recipe<L>]) {
    for k in (0..rows.len()).rev() {
        let mut own = (rows[k].row.impulse * Q::<L, 20>::one()).recast::<18, 24>();
        if k < locked {
            for later in &recipes[k + 1..] {
                own = own - later.kept * later.couplings[k];
            }
        }
        recipes[k].kept = (own.round::<18>() * recipes[k].shrink).round();
    }
}
