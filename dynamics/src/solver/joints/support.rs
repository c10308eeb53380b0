//! Lets a contact stop a whole mechanism, and not only the body that it touches.
//!
//! A contact's row knows one body's mass. If a heavy figure lands on a light foot, each pass stops the foot, and the joints
//! then drag it on down. So where the joints' solve undoes a contact's work, each touching body gets one more row, and the
//! block is solved again:
//!
//! ```text
//! J = Σ λᵢ Jᵢ / N          J v + c μ = J v₀          μ ≥ -N
//! ```
//!
//! λᵢ and Jᵢ are the impulses and the Jacobians of the body's contacts, with their friction, and N is the sum of the normal
//! ones. v₀ is the velocity that they left it with. c is a little softness, and how far their other bodies give way. So μ
//! raises all of the body's contact impulses by one factor.
//!
//! Neither μ nor what it adds to the joints' impulses starts the next substep, or a blow would be struck twice. A load that
//! lasts creeps onto the contacts themselves within a fifth of a second.

use super::batch::Batch;
use super::body::{MASS, Offset};
use super::pattern::{Linear, Term};
use super::row::{Choice, Pass, Row};
use super::terms::Unscaled;
use crate::solver::bodies::{Rows, Twist};
use crate::solver::formats::{Arm, SPEED_BITS, Speed};
use crate::solver::loads::{Boost, Load};
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, V3};
use ninepin_fixed::{Fx, fx, outlined};

/// The joints may change a touching body's speed into its contacts by this much with no support, in m/s. The second is for
/// a body whose load is over [`HEAVY_LOAD`], which without support would ring for long.
const LEAST_UNDONE: [Fx; 2] = [fx!(0.1), fx!(0.005)];
/// The same for a limp block's relaxing pass. The next push takes up what that leaves.
const LEAST_UNDONE_IF_LIMP: Fx = fx!(0.4);
/// In m/s for each substep: 12 times the body's weight, at the usual pace.
const HEAVY_LOAD: Fx = fx!(0.5);
/// In m/s. Contacts can overshoot on a light body, and a support would give all of its mechanism that speed. So against what is still, it
/// only stops the body, or in a push eases it out no faster than this.
const FASTEST_OUT: Fx = fx!(0.25);
/// c as a share of the row's diagonal. In one pass a support stops up to 100 times its body's mass.
const SOFTNESS: Fx = fx!(0.01);
/// log₂ of how much further another body is taken to give way than its mass alone would. It may turn, or rest on several.
const RECOIL_MARGIN: i32 = 2;

/// Its row is among the batch's, after the joints'.
#[derive(Clone, Copy, Default)]
pub struct Support<L> {
    direction: Offset<L>,
    arm: Arm<L>,
    target: Speed<L>,
    /// Σ λᵢ, and the least that μ may be.
    load: Scaled<L>,
    least: Scaled<L>,
    pub is_held: Mask<L>,
}

impl<L: Integers> Support<L> {
    #[inline(always)]
    pub fn speed_of(&self, velocity: &Twist<L, SPEED_BITS>) -> Speed<L> {
        self.direction.dot(velocity.linear).round() + self.arm.dot(velocity.angular).round()
    }

    #[inline(always)]
    pub fn residual(&self, row: &Row<L>, scale: L) -> Scaled<L> {
        (Scaled::of(self.target, scale) - row.speed - row.compliance * row.impulse)
            .only(self.is_held)
    }
}

impl<L: Integers> Batch<L> {
    /// Gives the lanes in which supports have come, or in which one would have pulled and has gone.
    #[inline(always)]
    pub fn support(
        &mut self,
        solver: &Rows,
        (pass, choice): (Pass, Choice),
        is_live: Mask<L>,
    ) -> Mask<L> {
        outlined!(L, {
            let has_let_go = self.let_go(is_live & self.is_supported);
            if choice == Choice::Last {
                return has_let_go;
            }
            let [least, least_if_heavy] = match pass {
                Pass::Relax if self.layout.is_limp => [Speed::splat(LEAST_UNDONE_IF_LIMP); 2],
                _ => [Speed::splat(LEAST_UNDONE[0]), Speed::splat(LEAST_UNDONE[1])],
            };
            let (mut is_undone, is_open) = (Mask::none(), is_live & !self.is_supported);
            for body in &self.bodies[..self.layout.dynamic] {
                if body.rows[..L::COUNT].iter().all(|&row| solver.loads[row as usize].0[6] == 0) {
                    continue;
                }
                let load = Load::from_columns(L::gather(solver.loads, &body.rows));
                self.is_touching = self.is_touching | is_live & load.size.is_positive();
                let change =
                    body.velocity.linear - Twist::gather(solver.velocities, &body.rows).linear;
                let up = L::splat(27).sub(load.size.0.bit_length().max(load.linear.bit_length()));
                let V3([size, ..]) = V3([load.size; 3]).shifted(up);
                let undone: Q<L, 14> = load.linear.shifted(up).dot(change).round();
                let is_heavy =
                    Q(Speed::<L>::splat(HEAVY_LOAD).0.shr_by(self.clock.scale)).below(load.size);
                let least = is_heavy.select(least_if_heavy, least).0.shr_by(self.clock.scale);
                is_undone =
                    is_undone | (size * Q::<L, SPEED_BITS>(least)).round().below(undone.abs());
            }
            let is_new = is_undone & is_open;
            if is_new.any() {
                self.add_supports(solver, pass, is_new);
            }
            is_new | has_let_go
        })
    }

    #[inline(always)]
    fn add_supports(&mut self, solver: &Rows, pass: Pass, is_new: Mask<L>) {
        let fastest_out =
            if pass == Pass::Push { Speed::<L>::splat(FASTEST_OUT) } else { Q::zero() };
        let fastest_out = Q(fastest_out.0.shr_by(self.clock.scale));
        let (first, count) = (self.layout.rows.len(), self.layout.dynamic);
        if self.supports.is_empty() {
            let zero = Scaled::zero();
            self.supports.resize(count, Support { load: zero, least: zero, ..Support::default() });
            self.rows.resize(
                first + count,
                Row { impulse: zero, jump: zero, own_compliance: zero, ..Row::default() },
            );
        }
        for (place, (support, row)) in
            self.supports.iter_mut().zip(&mut self.rows[first..]).enumerate()
        {
            let body = &self.bodies[place];
            let load = Load::from_columns(L::gather(solver.loads, &body.rows));
            let is_held = is_new & load.size.is_positive();
            if !is_held.any() {
                continue;
            }
            // Great friction would make J too long for its format, so then N counts that too.
            let total = load.size.max(load.linear.length_bound());
            let (zero, inverse) = (L::splat(0), Scaled::of(total, L::splat(0)).reciprocal());
            let (own_spin, mut normal, mut arm) =
                (load.angular.along(body.now.basis), V3::zero(), Arm::zero());
            let lightness = body.roots[MASS] * body.roots[MASS];
            for k in 0..3 {
                let moment = lightness * (body.roots[k] * body.roots[k]).reciprocal();
                normal.0[k] = (Scaled::of(load.linear.0[k], zero) * inverse).to_fixed();
                arm.0[k] = (Scaled::of(own_spin.0[k], zero) * inverse * moment).to_fixed();
            }
            let lightness =
                lightness * Scaled::splat(Fx::ONE / self.layout.bodies[place].pieces as i32);
            let recoil = Scaled::of(load.recoil, L::splat(RECOIL_MARGIN)) * inverse * lightness;
            row.own_compliance = recoil.or_else(is_held, row.own_compliance);
            let size = Scaled::of(total, self.clock.scale) * lightness.reciprocal();
            support.load = size.or_else(is_held, support.load);
            let taken = self.taken.get(place).copied().unwrap_or(Scaled::zero());
            support.least = (taken - size).min(Scaled::zero()).or_else(is_held, support.least);
            support.direction += normal.only(is_held);
            support.arm += V3::combine(body.now.basis, arm.only(is_held).0);
            let target = support.speed_of(&Twist::gather(solver.velocities, &body.rows));
            let target = load.recoil.is_positive().select(target, target.min(fastest_out));
            support.target = is_held.select(target, support.target);
            support.is_held = support.is_held | is_held;
        }
        for row in &mut self.rows[..first] {
            row.helped = (row.helped - row.impulse).or_else(is_new, row.helped);
        }
        (self.is_supported, self.was_supported) = (self.is_supported | is_new, true);
        self.weigh_supports();
        self.read_speeds();
    }

    #[inline(always)]
    pub fn weigh_supports(&mut self) {
        outlined!(L, {
            let Batch { layout, bodies, supports, rows, cholesky, .. } = self;
            let (first, mut unscaled) = (layout.rows.len(), Unscaled::new());
            for (place, (support, row)) in supports.iter().zip(&mut rows[first..]).enumerate() {
                let term =
                    Term { place: (layout.support_terms + place) as u32, linear: Linear::All };
                let (own, up) =
                    ([support.direction, support.arm.recast()], [L::splat(0), L::splat(3)]);
                unscaled.add((term, &bodies[place]), own, up, &mut cholesky.terms);
                cholesky.unknowns[first + place].diagonal =
                    unscaled.normalise(row, Scaled::splat(SOFTNESS), &mut cholesky.terms);
            }
            self.is_factored = false;
        })
    }

    /// A support that would take away more than its contacts' impulses takes away just those.
    #[inline(always)]
    fn let_go(&mut self, is_live: Mask<L>) -> Mask<L> {
        let mut has_changed = Mask::none();
        if !is_live.any() {
            return has_changed;
        }
        for (support, row) in self.supports.iter_mut().zip(&mut self.rows[self.layout.rows.len()..])
        {
            let pulls = is_live & support.is_held & row.impulse.below(support.least);
            row.jump_to(support.least, pulls);
            (support.is_held, has_changed) = (support.is_held & !pulls, has_changed | pulls);
        }
        self.note_changes(has_changed);
        has_changed
    }

    /// Ends a substep. A motor that a support took to its greatest force tracks its speed again, or the other rows would not balance it.
    #[inline(always)]
    pub fn forget_supports(&mut self) {
        if !std::mem::take(&mut self.was_supported) {
            return;
        }
        self.taken.clear();
        self.is_factored = false;
        for (row, own) in self.rows.iter_mut().zip(&self.layout.rows) {
            let lasting = row.impulse - row.helped;
            let mut forgets = row.helped.abs().is_positive();
            if let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) {
                if own.has_drive {
                    let is_eased = forgets & lasting.abs().below(bounds.most_impulse);
                    bounds.is_tracking = bounds.is_tracking | is_eased & !bounds.is_at_limit();
                }
                forgets = forgets & bounds.is_solved();
            }
            row.impulse = lasting.or_else(forgets, row.impulse);
            row.helped = Scaled::zero();
        }
    }

    /// Ends a pass: tells the contacts by how much each load was raised, and drops the supports.
    #[inline(always)]
    pub fn drop_supports(&mut self, solver: &mut Rows) {
        if self.supports.is_empty() {
            return;
        }
        let first = self.layout.rows.len();
        for ((support, row), body) in
            self.supports.iter().zip(&self.rows[first..]).zip(&self.bodies)
        {
            let boost: Boost<L> = (row.impulse * support.load.reciprocal())
                .only(support.load.is_positive())
                .to_fixed();
            for (lane, &row) in body.rows[..L::COUNT].iter().enumerate() {
                solver.boosts[row as usize] = boost.get(lane);
            }
        }
        self.taken.clear();
        for row in &self.rows[first..] {
            self.taken.push((-row.impulse).max(Scaled::zero()));
        }
        for row in &mut self.rows[..first] {
            row.helped = (row.helped + row.impulse).or_else(self.is_supported, row.helped);
        }
        self.supports.clear();
        self.rows.truncate(first);
        (self.is_supported, self.is_factored) = (Mask::none(), false);
    }
}
