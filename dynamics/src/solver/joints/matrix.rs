//! From a batch's rows to its matrix, and from impulses back to velocities.
//!
//! ```text
//! G = J M^(-1/2)          (G Gᵀ + C) Δλ = residual          Δv = M^(-1/2) Gᵀ Δλ
//! ```

use super::batch::Batch;
use super::cholesky::{Entries, SWEEP_BITS};
use super::gauge::Jacobian;
use super::layout::Softness;
use super::pattern::{Linear, Term};
use super::row::Row;
use super::terms::Unscaled;
use crate::solver::formats::Ratio;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, ScaledBits, Sum};
use ninepin_fixed::{Fx, outlined};

/// log₂ of the share of its own diagonal that every row has as compliance. That keeps the pivots over 2⁻²⁰. It is a
/// spring of 20 kHz on the row's own bodies.
pub const LEAST_SOFTNESS: i32 = -18;

impl<L: Integers> Batch<L> {
    /// Works out G and the diagonal, for how the bodies stand and how they are stiffened, unless that is done.
    #[inline(always)]
    pub fn weigh(&mut self) {
        if std::mem::replace(&mut self.is_weighed, true) {
            return;
        }
        outlined!(L, {
            let Batch { layout, bodies, gauges, parts, rows, cholesky, .. } = self;
            for body in &mut bodies[..layout.dynamic] {
                body.whiten();
            }
            let mut unscaled = Unscaled::new();
            for ((row, own), unknown) in
                rows.iter_mut().zip(&layout.rows).zip(&mut cholesky.unknowns)
            {
                for &part in &own.parts {
                    let (its, jacobian) = (layout.parts[part], &parts[part].jacobian);
                    let gauge = &gauges[its.gauge];
                    for (side, body) in layout.gauges[its.gauge].bodies.into_iter().enumerate() {
                        let Some(body) = bodies[..layout.dynamic].get(body) else { continue };
                        let term = Term { place: (2 * part + side) as u32, linear: its.linear };
                        let way = if side == 0 { -jacobian.direction } else { jacobian.direction };
                        let up = [gauge.weight_bits, gauge.exponent(its.coordinate)];
                        unscaled.add(
                            (term, body),
                            [way, jacobian.arms[side]],
                            up,
                            &mut cholesky.terms,
                        );
                    }
                }
                let softness = match own.softness {
                    Softness::Outer => self.outer_softness,
                    _ => Scaled::from_bits(const { ScaledBits::new(1, LEAST_SOFTNESS) })
                        .shifted(L::splat(own.hub_bits)),
                };
                unknown.diagonal = unscaled.normalise(row, softness, &mut cholesky.terms);
            }
            self.is_factored = false;
        });
        if !self.supports.is_empty() {
            self.weigh_supports();
        }
    }

    /// Works out each row's speed from the bodies' velocities.
    #[inline(always)]
    pub fn read_speeds(&mut self) {
        self.read_some_speeds(true);
    }

    /// The same, `with_locks` or only for the rows that have a law to choose.
    #[inline(always)]
    pub fn read_some_speeds(&mut self, with_locks: bool) {
        outlined!(L, {
            let Batch { layout, bodies, gauges, parts, rows, clock, .. } = self;
            for (gauge, own) in gauges.iter().zip(&layout.gauges) {
                let (a, b) = (&bodies[own.bodies[0]].velocity, &bodies[own.bodies[1]].velocity);
                let (mut parting, turning) = (b.linear - a.linear, b.angular - a.angular);
                for speed in &mut parting.0 {
                    speed.0 = speed.0.shr_by(gauge.unit);
                }
                for (part, its) in
                    parts[own.parts.clone()].iter().zip(&layout.parts[own.parts.clone()])
                {
                    if its.is_a_lock && !with_locks {
                        continue;
                    }
                    let Jacobian { direction, arms: [arm_a, arm_b] } = &part.jacobian;
                    let sum = match its.linear {
                        Linear::None => arm_b.dot(turning),
                        Linear::Along(axis) => {
                            let [k, i, j] = Linear::in_turn(axis);
                            let of_a = arm_a.0[i] * a.angular.0[i] + arm_a.0[j] * a.angular.0[j];
                            let of_b = arm_b.0[i] * b.angular.0[i] + arm_b.0[j] * b.angular.0[j];
                            of_a + of_b + direction.0[k] * parting.0[k]
                        }
                        Linear::All => {
                            arm_a.dot(a.angular) + arm_b.dot(b.angular) + direction.dot(parting)
                        }
                    };
                    let speed = Scaled::raw(
                        sum.round::<21>(),
                        clock.scale.add(gauge.exponent(its.coordinate)),
                    );
                    let row = &mut rows[its.row];
                    row.speed = if own.place == 0 { speed } else { row.speed + speed };
                }
            }
            for ((support, row), body) in
                self.supports.iter().zip(&mut rows[layout.rows.len()..]).zip(bodies)
            {
                row.speed = Scaled::raw(support.speed_of(&body.velocity), clock.scale);
            }
        })
    }

    /// Solves for the residuals in each row's `scratch`, and gives the live lanes' rows and bodies the result.
    ///
    /// A row's jump alone could spin a light body faster than its format holds. So it goes into the residuals, and reaches
    /// the bodies in one sum with the answer that balances it.
    #[inline(always)]
    pub fn solve_and_apply(&mut self, is_live: Mask<L>) {
        let has_jumps = std::mem::take(&mut self.has_jumps);
        let mut least = Scaled::<L>::zero().exponent;
        if has_jumps.any() {
            least = has_jumps.0.select(self.allow_for_jumps(has_jumps), least);
        }
        let exponent = self.solve(least);
        for (row, unknown) in self.rows.iter_mut().zip(&mut self.cholesky.unknowns) {
            let own = exponent.sub(row.exponent);
            row.impulse =
                (row.impulse + Scaled::new(unknown.value.0, own)).or_else(is_live, row.impulse);
            if has_jumps.any() {
                unknown.value += Q(std::mem::replace(&mut row.jump, Scaled::zero()).in_units(own));
            }
        }
        self.apply(exponent);
    }

    /// Takes from each residual what the jumps will do to its row. It gives an exponent in which they fit.
    #[inline(always)]
    fn allow_for_jumps(&mut self, has_jumps: Mask<L>) -> L {
        outlined!(L, {
            let exponent = self.line_up(
                |row| row.jump,
                1,
                25 - self.layout.crowding,
                Scaled::<L>::zero().exponent,
            );
            for body in 0..self.layout.dynamic {
                let (impulse, mut is_struck) = (self.impulse_on(body), Mask::none());
                for entry in impulse {
                    is_struck = is_struck | entry.abs().is_positive();
                }
                if !is_struck.any() {
                    continue;
                }
                for (row, term) in self.layout.terms_on(body, !self.supports.is_empty()) {
                    let (entries, mut sum) =
                        (&self.cholesky.terms[term.place as usize], Sum::zero());
                    for k in 3..6 {
                        sum = sum + entries[k] * impulse[k];
                    }
                    term.linear.each(
                        #[inline(always)]
                        |k| sum = sum + entries[k] * impulse[k],
                    );
                    let row = &mut self.rows[row as usize];
                    let change = Scaled::new(
                        sum.round::<29>().0,
                        exponent.add(row.exponent).sub(L::splat(3)),
                    );
                    row.scratch =
                        (row.scratch - change).or_else(has_jumps & is_struck, row.scratch);
                }
            }
            exponent
        })
    }

    /// Solves for the residuals in each row's `scratch`. The change in a row's impulse is then its unknown's value, in
    /// units of 2 to the exponent that is given less the row's own. That is at least `least`.
    #[inline(always)]
    pub fn solve(&mut self, least: L) -> L {
        outlined!(L, {
            let exponent = self.line_up(|row| row.scratch, -1, SWEEP_BITS, least);
            let Batch { layout, bounds, supports, cholesky, .. } = self;
            let is_factored = std::mem::replace(&mut self.is_factored, true);
            if !is_factored {
                for (bounds, &row) in bounds.iter().zip(&layout.bounded) {
                    cholesky.unknowns[row].is_idle = !bounds.is_solved();
                }
                for (support, unknown) in
                    supports.iter().zip(&mut cholesky.unknowns[layout.rows.len()..])
                {
                    unknown.is_idle = !support.is_held;
                }
            }
            let has_rims =
                layout.cones.iter().any(|&[_, rim]| (!cholesky.unknowns[rim].is_idle).any());
            let pattern = layout.pattern([!supports.is_empty(), has_rims]);
            if !is_factored {
                cholesky.factor(pattern);
            }
            for &[_, rim] in layout.cones.iter().filter(|_| !has_rims) {
                cholesky.unknowns[rim].value = Q::zero();
            }
            exponent.add(cholesky.solve(pattern))
        })
    }

    /// Gives each unknown a `value` of its row's, times its row's scale to the `power`, in one unit that leaves the largest
    /// at most so many `bits`. It gives that unit's exponent, which is at least `least`.
    #[inline(always)]
    fn line_up(
        &mut self,
        value: impl Fn(&Row<L>) -> Scaled<L>,
        power: i32,
        bits: i32,
        least: L,
    ) -> L {
        let mut top = Scaled::<L>::zero().exponent;
        for row in &self.rows {
            top = top.max(value(row).exponent.add(row.scale(power)));
        }
        let exponent = top.add(L::splat(30 - bits)).max(least);
        let (of_rows, of_welds) = self.cholesky.unknowns.split_at_mut(self.rows.len());
        for (unknown, row) in of_rows.iter_mut().zip(&self.rows) {
            unknown.value = Q(value(row).in_units(exponent.sub(row.scale(power))));
        }
        for unknown in of_welds {
            unknown.value = Q::zero();
        }
        exponent
    }

    /// Gives the bodies the impulses in each row's `scratch`.
    #[inline(always)]
    pub fn apply_scratch(&mut self) {
        let exponent = outlined!(
            L,
            self.line_up(
                |row| row.scratch,
                1,
                26 - self.layout.crowding,
                Scaled::<L>::zero().exponent
            )
        );
        self.apply(exponent);
    }

    /// Gives the bodies the impulses in the unknowns.
    #[inline(always)]
    fn apply(&mut self, exponent: L) {
        outlined!(L, {
            let exponent = exponent.sub(self.clock.scale).sub(L::splat(4));
            for place in 0..self.layout.dynamic {
                let change = self.bodies[place].answer(self.impulse_on(place), exponent);
                self.bodies[place].gain(change);
            }
        })
    }

    /// One body's part of Gᵀ times the unknowns, with four more bits than those. Its sum is exact, so great impulses that
    /// cancel on a light body leave it just what they should.
    #[inline(always)]
    fn impulse_on(&self, body: usize) -> Entries<L> {
        let mut linear = [Sum::zero(); 3];
        let mut angular = linear;
        for (row, term) in self.layout.terms_on(body, !self.supports.is_empty()) {
            let entries = &self.cholesky.terms[term.place as usize];
            let value = self.cholesky.unknowns[row as usize].value;
            for k in 0..3 {
                angular[k] = angular[k] + entries[3 + k] * value;
            }
            term.linear.each(
                #[inline(always)]
                |k| linear[k] = linear[k] + entries[k] * value,
            );
        }
        let (mut impulse, pieces) = ([Q::zero(); 6], self.layout.bodies[body].pieces);
        for k in 0..3 {
            (impulse[k], impulse[3 + k]) =
                (Q(linear[k].round::<4>().0), Q(angular[k].round::<4>().0));
        }
        for entry in impulse.iter_mut().filter(|_| pieces > 1) {
            *entry = (*entry * Ratio::splat(Fx::ONE / pieces as i32)).round();
        }
        impulse
    }
}
