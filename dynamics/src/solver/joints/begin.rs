//! Readies a batch that has been loaded for its first substep.

use super::batch::Batch;
use super::body::{Clock, SPAN_BITS};
use super::brace::Brace;
use super::gauge::Look;
use super::impulse::Impulse;
use super::layout::Softness;
use super::plan::{Geometry, Law};
use super::row::{Bounds, Choice, Pass, Row};
use super::stiffness::{Moment, one};
use crate::solver::bodies::Rows;
use crate::solver::formats::Constants;
use crate::tuning::MOST_MOTOR_IMPULSE;
use ninepin_fixed::Fx;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, ScaledBits, V3};

impl<L: Integers> Batch<L> {
    #[inline(always)]
    pub fn begin(&mut self, loop_mass: Scaled<L>, constants: &Constants, solver: &Rows) {
        let (layout, rate) = (self.layout.clone(), constants.substep_rate);
        self.clock = Clock {
            scale: self.clock.scale,
            step: Q::from_bits(((1_i64 << 36) / i64::from(rate)) as i32),
            seconds: Scaled::from_bits(ScaledBits::from_fx(rate.into()).reciprocal()),
            rate: Scaled::splat(rate.into()),
            doublings: constants.pace.doublings(),
            time_step: self.clock.time_step,
        };
        self.gather(solver);
        for (body, own) in self.bodies.iter_mut().zip(&layout.bodies) {
            if own.is_dynamic {
                body.now.turn = body.now.turn.times(body.principal_axes);
                if own.pieces > 1 {
                    let lighter = Scaled::splat(Fx::ONE / own.pieces as i32).inverse_root();
                    for root in &mut body.roots {
                        *root = *root * lighter;
                    }
                }
            } else {
                body.lopsidedness = [Q::zero(); 4];
                body.stiffening.is_on = false;
            }
            body.now.basis = body.now.turn.basis();
            body.next.copy(&body.now);
            (body.left_spin, body.tried_spin) = (body.velocity.angular, V3::zero());
        }
        for gauge in &mut self.gauges {
            let size =
                gauge.apart.largest().max(gauge.levers[0].largest()).max(gauge.levers[1].largest());
            gauge.size_bits = size
                .0
                .bit_length()
                .sub(L::splat(SPAN_BITS as i32))
                .max(L::splat(-3))
                .min(L::splat(0));
            (gauge.twisted, gauge.sums) = (Q::zero(), [Impulse::zero(); 2]);
        }
        for cone in &mut self.cones {
            cone.tightness = Scaled::of::<SPAN_BITS>(Q(cone.openings[0]), L::splat(0)).reciprocal();
        }
        for brace in &mut self.braces {
            *brace = Brace { mass: brace.mass.shifted(L::splat(-1)), excess: one() };
        }
        self.measure(Look::Start);

        let strongest = self.island_mass * Scaled::splat(MOST_MOTOR_IMPULSE);
        for (row, own) in self.rows.iter_mut().zip(&layout.rows) {
            let (radius, impulse) = (row.scratch, row.impulse.normalised() * self.clock.seconds);
            *row = Row {
                impulse,
                helped: Scaled::zero(),
                jump: Scaled::zero(),
                bend: Scaled::zero(),
                own_compliance: Scaled::zero(),
                ..*row
            };
            let gauge = layout.parts[own.parts[0]].gauge;
            let is_geared = matches!(
                layout.edges[layout.gauges[gauge].edge].shape.geometry,
                Geometry::Gear | Geometry::Rack
            );
            if is_geared {
                (row.lower, self.gauges[gauge].first_position) =
                    (row.lower + row.position, row.position);
            } else if own.softness == Softness::Loop {
                let give = Scaled::from_bits(constants.loop_joint.compliance);
                row.own_compliance = give * (loop_mass * radius * radius).reciprocal();
            }
            let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) else { continue };
            let most_impulse = (bounds.most_impulse * self.clock.seconds).min(strongest * radius);
            let (upper, none) =
                (if is_geared { bounds.upper + row.position } else { bounds.upper }, Mask::none());
            *bounds = Bounds {
                most_impulse,
                upper,
                is_at_lower: none,
                is_at_upper: none,
                is_tracking: none,
                ..*bounds
            };
            if own.law == Law::Spring {
                row.own_compliance =
                    bounds.tune([bounds.drive, bounds.carry, bounds.target], &self.clock);
            }
        }
        self.find_leverages();
        if self.is_stiffened.any() || !self.braces.is_empty() {
            self.stiffen(Moment::Start);
        }
        (self.is_weighed, self.has_ended) = (false, false);
        self.outer_softness = Scaled::from_bits(constants.outer_joint.compliance);
        if !self.bounds.is_empty() {
            self.weigh();
            self.is_weighed &= !self.damp_rims(Moment::Start).any();
            self.weigh();
            self.read_some_speeds(false);
            self.aim(Pass::Relax, constants);
            self.aim_drives();
            for (bounds, &row) in self.bounds.iter_mut().zip(&layout.bounded) {
                if layout.rows[row].has_limits {
                    self.rows[row].recall_limits(bounds);
                }
            }
            self.choose((Pass::Relax, Choice::Early), !Mask::none());
        }
    }
}
