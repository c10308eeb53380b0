//! Eight blocks with one layout, taken through a substep. Each is in a lane of its own.
//!
//! Work is skipped where no lane needs it, and is masked for the lanes that do not. So a block's result is the same to the
//! bit whichever others share its batch.

use super::body::{Body, Clock};
use super::brace::Brace;
use super::cholesky::Cholesky;
use super::cone::Cone;
use super::gauge::{Gauge, Look, Part};
use super::layout::Layout;
use super::plan::Law;
use super::row::{Bounds, Choice, Pass, Row};
use super::stiffness::Moment;
use super::support::Support;
use crate::solver::bodies::{Rows, Twist};
use crate::solver::formats::{Constants, SPEED_BITS};
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, ScaledBits};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, fx, outlined};
use std::sync::Arc;

/// The most solves in a pass. A second is needed when a limit or a motor changes its law, when a load outgrows a body's
/// stiffening, or when the bodies would not end the substep where they were aimed.
const MOST_SOLVES: usize = 12;
/// After this many, limits and supports may only let go. So none is left pulling, which could give the bodies energy.
const MOST_ADDING: usize = 8;
/// A net's later rounds pass over a block whose residuals are all under these, in m/s and in rad/s.
const SETTLED: [Fx; 2] = [fx!(0.0005); 2];
/// So does a limp block's relaxing pass. The next push acts along the same rows, and takes up what that leaves.
const SETTLED_IF_LIMP: [Fx; 2] = [fx!(0.002), fx!(0.016)];
/// A quarter of the greatest speed that a lane holds, and well over any that its island's scale expects.
const WILD: i32 = 1 << 29;

#[derive(Default)]
pub struct Batch<L> {
    pub layout: Arc<Layout>,
    /// As its blocks have it.
    pub layer: u32,
    pub clock: Clock<L>,
    pub island_mass: Scaled<L>,
    pub bodies: Vec<Body<L>>,
    pub gauges: Vec<Gauge<L>>,
    pub parts: Vec<Part<L>>,
    pub rows: Vec<Row<L>>,
    pub bounds: Vec<Bounds<L>>,
    pub braces: Vec<Brace<L>>,
    pub cones: Vec<Cone<L>>,
    /// One for each body, if anything drives them. See [`super::stall`].
    pub probes: Vec<Twist<L, SPEED_BITS>>,
    pub cholesky: Cholesky<L>,
    /// None, or while a pass needs them, one for each dynamic body. `is_supported` has the lanes that do.
    pub supports: Vec<Support<L>>,
    pub is_supported: Mask<L>,
    /// How much of each body's load its support took away in this substep's push, if there were any. It cannot be taken twice.
    pub taken: Vec<Scaled<L>>,
    /// Whether any lane has had supports in this substep.
    pub was_supported: bool,
    /// The lanes in which a contact has pushed in this tick.
    pub is_touching: Mask<L>,
    pub outer_softness: Scaled<L>,
    /// The lanes in which anything has added inertia. Those keep their pulls, so that the next tick begins with no more.
    pub is_stiffened: Mask<L>,
    pub is_weighed: bool,
    pub is_factored: bool,
    pub has_jumps: Mask<L>,
    /// Whether a substep has ended that is yet to be tallied.
    pub has_ended: bool,
}

impl<L: Integers> Batch<L> {
    /// Whether it moves its bodies. A net's outer layers only follow them.
    pub fn is_owner(&self) -> bool {
        self.layer <= 1
    }

    /// Whether it is part of a net that takes fewer substeps than usual. That touches nothing, and its joints are closed.
    pub fn is_a_slow_net(&self) -> bool {
        self.layer > 0 && self.clock.doublings < 0
    }

    /// Relaxing a lock changes no position, since the next push acts along the same rows. So a slow net leaves that out,
    /// which makes RATTLE into SHAKE.
    fn relaxes(&self) -> bool {
        !(self.is_a_slow_net() && self.bounds.is_empty())
    }

    /// Takes its bodies' velocities from the solver.
    #[inline(always)]
    pub fn gather(&mut self, solver: &Rows) {
        outlined!(L, {
            for body in &mut self.bodies[..self.layout.dynamic] {
                body.velocity = Twist::default();
                body.gain(Twist::gather(solver.velocities, &body.rows));
            }
        })
    }

    #[inline(always)]
    fn scatter(&mut self, solver: &mut Rows) {
        outlined!(L, {
            for body in &mut self.bodies[..self.layout.dynamic] {
                body.velocity.scatter(solver.velocities, &body.rows);
                body.left_spin = body.velocity.angular;
            }
        })
    }

    /// Measures every coordinate. Unless it only looks ahead, the substep then begins there.
    #[inline(always)]
    pub fn measure(&mut self, look: Look) {
        outlined!(L, {
            let is_outer = !self.is_owner();
            let Batch { layout, bodies, gauges, parts, rows, cones, clock, .. } = self;
            for body in bodies.iter_mut().filter(|_| look != Look::Start) {
                body.look_ahead(clock);
            }
            for (cone, &[wall, _]) in cones.iter_mut().zip(&layout.cones) {
                let is_pressed = rows[wall].impulse.is_positive();
                cone.is_pressed = if look == Look::Start { Mask::none() } else { is_pressed };
            }
            for (gauge, own) in gauges.iter_mut().zip(&layout.gauges) {
                let (wanted, parts) =
                    (&layout.parts[own.parts.clone()], &mut parts[own.parts.clone()]);
                gauge.measure(
                    (own, wanted),
                    [&bodies[own.bodies[0]], &bodies[own.bodies[1]]],
                    (look, clock, is_outer),
                    (parts, own.cone.map(|place| &mut cones[place])),
                );
                for (part, its) in parts.iter().zip(wanted) {
                    let value = Scaled::of(part.value, gauge.exponent(its.coordinate));
                    let row = &mut rows[its.row];
                    let kept =
                        if look == Look::Ahead { &mut row.scratch } else { &mut row.position };
                    *kept = if own.place == 0 { value } else { *kept + value };
                }
            }
        })
    }

    #[inline(always)]
    pub fn aim(&mut self, pass: Pass, constants: &Constants) {
        outlined!(L, {
            for (place, own) in self.layout.rows.iter().enumerate() {
                if pass == Pass::Relax && !own.has_limits {
                    continue;
                }
                let mut pull = None;
                if pass == Pass::Push && own.has_position {
                    pull = Some(self.pull(&self.rows[place], own, constants));
                }
                let bounds = own.bounded.map(|place| &mut self.bounds[place]);
                self.rows[place].aim(own, bounds, pull, constants);
            }
        })
    }

    #[inline(always)]
    pub fn aim_drives(&mut self) {
        for (bounds, &row) in self.bounds.iter_mut().zip(&self.layout.bounded) {
            self.rows[row].aim_drive(self.layout.rows[row].law, bounds);
        }
    }

    /// Begins a substep with the impulses of the one before, so that contacts feel the joints' load.
    #[inline(always)]
    pub fn warm_start(&mut self, solver: &mut Rows) {
        outlined!(L, {
            if self.has_ended {
                self.end_substep();
                self.catch_up_with_cones();
            }
            self.gather(solver);
            for body in &mut self.bodies[..self.layout.dynamic] {
                body.first_spin = body.left_spin;
                body.damp_what_is_new();
            }
            self.aim_drives();
            let mut is_loaded = Mask::none();
            for (row, own) in self.rows.iter_mut().zip(&self.layout.rows) {
                row.impulse = if own.law.is_an_aid() { Scaled::zero() } else { row.impulse };
                row.scratch = row.impulse;
                if self.has_jumps.any() {
                    row.scratch = (row.impulse - row.jump).or_else(self.has_jumps, row.impulse);
                }
                is_loaded = is_loaded | row.scratch.abs().is_positive();
            }
            if is_loaded.any() {
                self.weigh();
                self.apply_scratch();
                self.put_off_what_is_wild(solver);
            }
            self.scatter(solver);
        })
    }

    /// Impulses that no longer balance can fling a light body. Such a warm start is taken back, and made in the first
    /// solve's own sum.
    #[inline(always)]
    fn put_off_what_is_wild(&mut self, solver: &Rows) {
        let mut is_wild = Mask::none();
        for Body { velocity, .. } in &self.bodies[..self.layout.dynamic] {
            is_wild = is_wild
                | Q::from_bits(WILD)
                    .below(velocity.linear.largest().max(velocity.angular.largest()));
        }
        if !is_wild.any() {
            return;
        }
        for body in &mut self.bodies[..self.layout.dynamic] {
            let Twist { linear, angular } = Twist::gather(solver.velocities, &body.rows);
            body.velocity.linear = linear.only(is_wild) + body.velocity.linear.only(!is_wild);
            body.velocity.angular = angular.only(is_wild) + body.velocity.angular.only(!is_wild);
        }
        for row in &mut self.rows {
            row.jump = row.impulse.or_else(is_wild, row.jump);
        }
        self.has_jumps = self.has_jumps | is_wild;
    }

    /// Takes one pass, or one of a net's rounds of it. It tells whether that may have changed anything.
    #[inline(always)]
    pub fn pass(
        &mut self,
        pass: Pass,
        is_first: bool,
        solver: &mut Rows,
        constants: &Constants,
    ) -> bool {
        outlined!(L, {
            if pass == Pass::Relax && !self.relaxes() {
                return false;
            }
            self.gather(solver);
            // A spring lends no speed that must be taken back. It only needs to know its speed for the next substep.
            if pass == Pass::Relax && self.layout.is_sprung {
                self.read_speeds();
                return false;
            }
            let mut is_damped = Mask::none();
            for body in &mut self.bodies[..self.layout.dynamic] {
                let spin = body.velocity.angular;
                body.damp_what_is_new();
                is_damped = is_damped | (body.velocity.angular - spin).largest().is_positive();
            }
            if is_first {
                self.aim(pass, constants);
            }
            let (mut is_live, mut last_miss) = (!Mask::none(), Scaled::splat(Fx::MAX));
            let mut has_changed = is_damped.any();
            let mut settled = match pass {
                _ if !is_first || !self.is_owner() => Some(SETTLED),
                Pass::Relax if self.layout.is_limp => Some(SETTLED_IF_LIMP),
                _ => None,
            };
            // A lock's residual reads its compliance only if it has an impulse, and then the warm start has weighed it.
            if !self.bounds.is_empty() {
                self.weigh();
            }
            self.read_speeds();
            if is_first && pass == Pass::Relax && !self.bounds.is_empty() {
                self.choose((pass, Choice::Early), is_live);
            }
            for solves in 1..=MOST_SOLVES {
                is_live = self.find_residuals(pass, is_live, settled.take());
                if !is_live.any() {
                    break;
                }
                has_changed = true;
                self.weigh();
                self.solve_and_apply(is_live);
                if !self.bounds.is_empty() {
                    self.read_some_speeds(false);
                }
                if !is_first {
                    // A net's later rounds keep the bends and the stiffening that its first found.
                    is_live = if solves < MOST_SOLVES {
                        self.choose((pass, Choice::Last), is_live)
                    } else {
                        Mask::none()
                    };
                } else if solves < MOST_SOLVES {
                    let choice = match solves {
                        1 => Choice::Late,
                        2..MOST_ADDING => Choice::Later,
                        _ => Choice::Last,
                    };
                    is_live = self.revise((pass, choice), is_live, solver, &mut last_miss);
                }
                if !is_live.any() {
                    break;
                }
                self.read_speeds();
            }
            self.drop_supports(solver);
            self.scatter(solver);
            has_changed
        })
    }

    /// Gives the lanes that a solve has shown to need another. Most checks wait until those before them find nothing.
    #[inline(always)]
    fn revise(
        &mut self,
        (pass, choice): (Pass, Choice),
        is_live: Mask<L>,
        solver: &Rows,
        last_miss: &mut Scaled<L>,
    ) -> Mask<L> {
        let mut again = Mask::none();
        if !self.bounds.is_empty() {
            again = self.choose((pass, choice), is_live);
        }
        if pass == Pass::Push && self.layout.is_driven {
            again = again | self.stall(solver, is_live & !again);
        }
        if self.layer == 0 {
            // A motor that is about to stall must not lean on a support first.
            let is_due = if self.layout.is_driven { is_live & !again } else { is_live };
            again = again | self.support(solver, (pass, choice), is_due);
        }
        if pass == Pass::Relax {
            return again;
        }
        let moment = Moment::Solved(is_live & !again);
        let is_stiffer = self.stiffen(moment) | self.damp_rims(moment);
        if is_stiffer.any() {
            self.is_weighed = false;
            self.weigh();
        }
        again = again | is_stiffer;
        *last_miss = Scaled::splat(Fx::MAX).or_else(again, *last_miss);
        again | self.correct_bends(is_live & !again, last_miss)
    }

    /// Leaves the live lanes' residuals in `scratch`. A lane whose residuals are all under `settled` is live no more.
    #[inline(always)]
    fn find_residuals(
        &mut self,
        pass: Pass,
        mut is_live: Mask<L>,
        settled: Option<[Fx; 2]>,
    ) -> Mask<L> {
        let (mut is_unsettled, settled) =
            (Mask::none(), settled.map(|it| it.each(ScaledBits::from_fx)));
        for (row, own) in self.rows.iter_mut().zip(&self.layout.rows) {
            row.scratch = row
                .residual(own.law, own.bounded.map(|place| &self.bounds[place]), pass)
                .only(is_live);
            if let Some(settled) = settled {
                let most = Scaled::from_bits(settled[usize::from(own.coordinate.is_angle())]);
                is_unsettled = is_unsettled | most.below(row.scratch.abs());
            }
        }
        for (support, row) in self.supports.iter().zip(&mut self.rows[self.layout.rows.len()..]) {
            row.scratch = support.residual(row, self.clock.scale).only(is_live);
        }
        if settled.is_some() {
            is_live = is_live & (is_unsettled | self.has_jumps);
            for row in &mut self.rows {
                row.scratch = row.scratch.only(is_live);
            }
        }
        is_live
    }

    /// Has each row that has bounds choose its law, and gives the lanes in which any has changed.
    #[inline(always)]
    pub fn choose(&mut self, pass: (Pass, Choice), is_live: Mask<L>) -> Mask<L> {
        outlined!(L, {
            let mut has_changed = Mask::none();
            for (bounds, &row) in self.bounds.iter_mut().zip(&self.layout.bounded) {
                let own = &self.layout.rows[row];
                // Only the first choice of a tick can find a drive's target changed.
                let is_late =
                    pass.1 != Choice::Early && (pass.0 == Pass::Push || own.law == Law::Range);
                if own.has_limits || own.has_drive && (is_late || !self.has_ended) {
                    has_changed = has_changed
                        | self.rows[row].choose((own, self.layout.is_limp), bounds, pass, is_live);
                }
            }
            self.note_changes(has_changed);
            has_changed
        })
    }

    /// For lanes in which some row has another law, and may have jumped.
    #[inline(always)]
    pub fn note_changes(&mut self, has_changed: Mask<L>) {
        self.has_jumps = self.has_jumps | has_changed;
        self.is_factored &= !has_changed.any();
    }

    /// Moves the bodies through the substep, and works out the rows for where they are then.
    #[inline(always)]
    pub fn advance(&mut self, solver: &mut Rows) {
        outlined!(L, {
            self.gather(solver);
            if !self.braces.is_empty() {
                self.damp_swaying();
            }
            self.measure(Look::Advance);
            let is_relaxed = self.relaxes();
            for body in &mut self.bodies {
                let gain = body.velocity.angular - body.first_spin;
                body.now.copy(&body.next);
                body.spin_ahead = None;
                (body.velocity.angular, body.left_spin) = (body.next_spin, body.next_spin);
                body.damp_rocking(gain, is_relaxed);
            }
            self.stiffen(Moment::Moved);
            self.damp_rims(Moment::Moved);
            if self.is_owner() {
                self.drag_what_is_torn();
                self.scatter(solver);
            }
            (self.is_weighed, self.has_ended) = (false, true);
        })
    }

    /// Adds a finished substep's impulses to each joint's reaction, and leaves those that the next is to begin with.
    #[inline(always)]
    pub fn end_substep(&mut self) {
        outlined!(L, {
            for edge in 0..self.layout.edges.len() {
                let gauge = self.layout.edges[edge].gauges.end - 1;
                let (impulses, kinds) =
                    (self.impulses_of(gauge), self.layout.gauges[gauge].kinds());
                for (sum, &own) in self.gauges[gauge].sums.iter_mut().zip(&impulses[..kinds]) {
                    sum.add(own, self.clock.doublings + 2);
                }
            }
            self.forget_supports();
        })
    }
}
