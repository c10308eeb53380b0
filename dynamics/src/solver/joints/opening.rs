//! How far joints are open, and what is done about that.
//!
//! A rigid joint is open only when its bodies have been put apart, and it then hauls them back. A joint across a net's strands
//! is a spring whose frequency goes as the pace, so each doubling closes it to a quarter.

use super::batch::Batch;
use super::body::SPAN_BITS;
use super::layout::{RowLayout, Softness};
use super::plan::{Coordinate, Law};
use super::row::Row;
use crate::solver::Pace;
use crate::solver::formats::Constants;
use crate::tuning::{
    CONE_PULL, FRAME_OPENING, JOINT_PULL_SPEED, LOOP_PULL_SPEED, MESH_PULL_SPEED, NET_OPENINGS,
};
use ninepin_fixed::lanes::{Integers, Q, Scaled};
use ninepin_fixed::{Fx, fx};

/// A joint that is this far out, in metres or radians, is hauling its bodies.
const TORN: Fx = fx!(0.25);
/// A joint's span is taken to be at least this, in metres.
const LEAST_SPAN: Fx = fx!(0.1);

/// A row that is open is closed at so many times its opening in a second, but no faster than a speed.
#[derive(Clone, Copy)]
pub struct Pull<L> {
    pub rate: Scaled<L>,
    pub fastest: Scaled<L>,
}

impl<L: Integers> Batch<L> {
    #[inline(always)]
    pub fn pull(&self, row: &Row<L>, own: &RowLayout, constants: &Constants) -> Pull<L> {
        let outer_rate = Scaled::from_bits(constants.outer_joint.rate);
        let (rate, mut fastest) = match own.softness {
            Softness::Rigid => (self.clock.rate, Scaled::splat(JOINT_PULL_SPEED)),
            Softness::Loop => {
                (Scaled::from_bits(constants.loop_joint.rate), Scaled::splat(LOOP_PULL_SPEED))
            }
            Softness::Outer => (outer_rate, Scaled::splat(JOINT_PULL_SPEED)),
        };
        if own.coordinate == Coordinate::Cone
            && own.softness == Softness::Rigid
            && let Some(cone) = self.layout.gauges[self.layout.parts[own.parts[0]].gauge].cone
        {
            let narrowest = Scaled::of::<SPAN_BITS>(Q(self.cones[cone].openings[0]), L::splat(0));
            fastest = (narrowest * Scaled::splat(CONE_PULL.1)).max(Scaled::splat(CONE_PULL.0));
        }
        // It may have been across a net's strands, and open, until that last lost a joint. Joints that repeat each other must all
        // close at one rate, or they strain against each other.
        if self.layer == 1 || self.layout.is_meshed {
            let depth = match own.bounded {
                Some(place) => {
                    (row.lower - row.position).max(row.position - self.bounds[place].upper)
                }
                None => (row.lower - row.position).abs(),
            };
            fastest = fastest.min((depth * outer_rate).max(Scaled::splat(MESH_PULL_SPEED)));
        }
        Pull { rate, fastest }
    }

    /// How far a lock is from its place, or a limit past its own.
    #[inline(always)]
    fn opening(&self, row: &Row<L>, own: &RowLayout) -> Option<Scaled<L>> {
        match (own.law, own.bounded.map(|place| &self.bounds[place])) {
            (Law::Lock, _) => Some((row.lower - row.position).abs()),
            (Law::Range, Some(bounds)) => Some(
                (row.lower - row.position).or_else(bounds.is_at_lower, row.position - bounds.upper),
            ),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn drag_what_is_torn(&mut self) {
        for (row, own) in self.rows.iter().zip(&self.layout.rows) {
            let Some(opening) = self.opening(row, own) else { continue };
            let is_torn = Scaled::splat(TORN).below(opening);
            if own.softness == Softness::Rigid && is_torn.any() {
                let layout = &self.layout;
                let ends = layout.gauges[layout.parts[own.parts[0]].gauge].bodies;
                for body in ends.into_iter().filter(|&body| layout.bodies[body].is_dynamic) {
                    self.bodies[body].drag(is_torn);
                }
            }
        }
    }

    /// The most that any of its joints is open, in radians or as a share of that joint's span.
    #[inline(always)]
    pub fn widest_opening(&self) -> Scaled<L> {
        let (layout, mut widest) = (&self.layout, Scaled::zero());
        for edge in &layout.edges {
            let mut most = [Scaled::zero(); 2];
            for place in edge.rows.clone().filter(|&place| layout.rows[place].has_position) {
                let own = &layout.rows[place];
                if let Some(opening) = self.opening(&self.rows[place], own) {
                    let most = &mut most[usize::from(own.coordinate.is_angle())];
                    *most = most.max(opening);
                }
            }
            let gauge = &self.gauges[edge.gauges.start];
            let span = gauge.apart.length_bound().max(gauge.levers[1].length_bound());
            let span = Scaled::of(span, gauge.unit).max(Scaled::splat(LEAST_SPAN));
            widest = widest.max(most[0] * span.reciprocal()).max(most[1]);
        }
        widest
    }
}

/// The least pace that would close a net's joints well enough, if they are so far open at the pace that it has.
pub fn pace_to_close(opening: Fx, now: Pace, is_a_frame: bool) -> Pace {
    let is_enough = |pace: &Pace| {
        let most = NET_OPENINGS[usize::from(*pace >= Pace::USUAL)];
        let most = if is_a_frame { FRAME_OPENING } else { most };
        opening <= most * pace.substeps().pow(2) / now.substeps().pow(2)
    };
    Pace::of_joints().find(is_enough).unwrap_or(Pace::FINEST_JOINTED)
}
