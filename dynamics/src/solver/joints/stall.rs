//! Stalls a motor that would drive a body too deep into another.
//!
//! Contacts are soft and joints are solved after them, so a strong enough motor would win. Each body therefore has a
//! [`Stop`], which says how fast it may still go into its most pressed contact. If the joints' solve overruns that, one more
//! solve finds how much each motor's speed s adds to the overrun, and the motors that cause it are slowed:
//!
//! ```text
//! x = A⁻¹ J M⁻¹ j          uₘ = max(0, -xₘ sₘ)          sₘ ← sₘ (1 - overrun × uₘ / Σ u²)
//! ```
//!
//! j is the stop's Jacobian. A motor that runs the other way, or that only turns a wheel, has no u and is left alone. A
//! spring is a motor whose speed is its target.

use super::batch::Batch;
use super::body::Body;
use super::plan::Law;
use super::row::Pass;
use crate::solver::bodies::{Rows, Twist};
use crate::solver::stops::{NO_STOP, Stop};
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// A smaller overrun than this, in m/s, is left to the next substep.
const LEAST_OVERRUN: Fx = fx!(0.002);
/// log₂ of the speed, in m/s at a lane's scale, that the impulse which stands in for each stop's gives the lightest body.
const PROBE: i32 = -4;
/// A lane with no overrun has the exponent of zero for its lightness. This is under any body's, and can be doubled.
const LEAST_LIGHTNESS: i32 = -200;

impl<L: Integers> Batch<L> {
    /// Gives the lanes in which it has slowed a motor.
    #[inline(always)]
    pub fn stall(&mut self, solver: &Rows, is_live: Mask<L>) -> Mask<L> {
        outlined!(L, {
            let (layout, mut overrun, mut is_far_in) = (&self.layout, Scaled::zero(), Mask::none());
            // Every stop is pushed with one impulse, of about the least mass that has overrun any.
            let mut lightness = Scaled::<L>::zero().exponent;
            for body in &self.bodies[..layout.dynamic] {
                if let Some((_, _, is_over)) = self.overrun_by(body, solver, is_live) {
                    lightness = is_over.0.select(lightness.max(body.lightness()), lightness);
                }
            }
            if !Scaled::<L>::zero().exponent.less(lightness).any() {
                return Mask::none();
            }
            let unit = L::splat(PROBE - 58).sub(lightness.max(L::splat(LEAST_LIGHTNESS)).shl(1));
            self.probes.fill(Twist::default());
            for place in 0..layout.dynamic {
                let found = self.overrun_by(&self.bodies[place], solver, is_live);
                let body = &self.bodies[place];
                let Some((stop, excess, is_over)) = found else { continue };
                is_far_in = is_far_in | is_over & stop.is_far_in;
                let (V3([x, y, z]), exponent) =
                    (stop.normal.convert().only(is_over), body.lightness());
                let (x, y, z) =
                    (body.whitened_linear(x), body.whitened_linear(y), body.whitened_linear(z));
                let (angular, own) =
                    body.whitened_angular(stop.arm.convert::<23>().only(is_over).recast());
                let (V3([u, v, w]), zero) = (angular, Q::zero());
                self.probes[place] = Twist {
                    linear: body.answer([x, y, z, zero, zero, zero], exponent.add(unit)).linear,
                    angular: body
                        .answer([zero, zero, zero, u, v, w], own.add(unit).add(L::splat(3)))
                        .angular,
                };
                overrun = (overrun + excess.shifted(unit.add(self.clock.scale)))
                    .or_else(is_over, overrun);
            }
            let is_over = overrun.is_positive();
            if !is_over.any() {
                return is_over;
            }

            // A motor at its greatest force is given the speed that it has reached, so that it can be slowed from that.
            for (bounds, &row) in self.bounds.iter_mut().zip(&layout.bounded) {
                let (law, own) = (layout.rows[row].law, &self.rows[row]);
                let speed = own.driven_speed(law, Pass::Push);
                let is_driving = (own.impulse * speed).is_positive()
                    & !bounds.is_tracking
                    & !bounds.is_at_limit();
                let is_driving = if law.is_an_aid() { Mask::none() } else { is_driving & is_over };
                bounds.target = speed.or_else(is_driving, bounds.target);
                bounds.is_tracking = bounds.is_tracking | is_driving;
                self.is_factored &= !is_driving.any();
            }
            self.swap_probes();
            for row in &mut self.rows {
                row.scratch = -row.speed.normalised();
            }
            self.swap_probes();
            let exponent = self.solve(Scaled::<L>::zero().exponent);
            let layout = &self.layout;
            let (mut sum, mut squares) = (Scaled::zero(), Scaled::zero());
            for (bounds, &place) in self.bounds.iter().zip(&layout.bounded) {
                let row = &mut self.rows[place];
                let effect =
                    Scaled::new(self.cholesky.unknowns[place].value.0, exponent.sub(row.exponent));
                row.scratch = (effect * bounds.target).only(bounds.is_tracking).max(Scaled::zero());
                if layout.rows[place].law.is_an_aid() {
                    row.scratch = Scaled::zero();
                }
                (sum, squares) = (sum + row.scratch, squares + row.scratch * row.scratch);
            }
            // Where motors cause little of it, as in a hard landing, it is not theirs to mend.
            let is_theirs = is_over & overrun.shifted(L::splat(-2)).below(sum);
            let (scale, mut is_any_slowed) = (overrun * squares.reciprocal(), is_theirs);
            for (bounds, &place) in self.bounds.iter_mut().zip(&layout.bounded) {
                // Far in, most of the overrun is the haste to get out, beside which a slow motor would never count.
                let is_slowed = match layout.rows[place].law {
                    Law::Range => is_theirs | is_far_in & self.rows[place].scratch.is_positive(),
                    _ => is_theirs,
                };
                is_any_slowed = is_any_slowed | is_slowed;
                // One that is far in already backs out, at up to its own speed. Any other holds its ground.
                let most = Scaled::splat(fx!(2)).or_else(is_far_in, Scaled::splat(Fx::ONE));
                let share = (self.rows[place].scratch * scale).min(most);
                bounds.target =
                    (bounds.target - bounds.target * share).or_else(is_slowed, bounds.target);
            }
            is_any_slowed
        })
    }

    /// A body's stop, the speed by which it overruns that, and the lanes in which that counts, if there are any.
    #[inline(always)]
    fn overrun_by(
        &self,
        body: &Body<L>,
        solver: &Rows,
        is_live: Mask<L>,
    ) -> Option<(Stop<L>, Scaled<L>, Mask<L>)> {
        outlined!(L, {
            if body.rows[..L::COUNT].iter().all(|&row| solver.stops[row as usize] == NO_STOP) {
                return None;
            }
            let stop = Stop::from_columns(L::gather(solver.stops, &body.rows));
            let excess =
                Scaled::of(stop.least_speed - stop.speed_of(&body.velocity), self.clock.scale);
            let is_over = is_live & Scaled::splat(LEAST_OVERRUN).below(excess);
            is_over.any().then_some((stop, excess, is_over))
        })
    }

    /// Exchanges the bodies' velocities with their probes, and reads the rows' speeds.
    #[inline(always)]
    fn swap_probes(&mut self) {
        for (body, probe) in self.bodies.iter_mut().zip(&mut self.probes) {
            std::mem::swap(&mut body.velocity, probe);
        }
        self.read_speeds();
    }
}
