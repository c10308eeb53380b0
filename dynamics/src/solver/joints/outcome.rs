//! From a solved batch back to the state.

use super::batch::Batch;
use super::body::SPAN_BITS;
use super::load::Load;
use super::opening::pace_to_close;
use super::plan::Geometry;
use super::stiffness::name_of_pull;
use crate::crew::Crew;
use crate::joint::{Strain, WarmStart};
use crate::solver::Pace;
use crate::solver::bodies::Rows;
use ninepin_fixed::lanes::{Integers, Scaled, ScaledBits, WIDTH};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Vec3, outlined};
use std::ops::Range;

/// How one joint came out of a tick.
#[derive(Debug)]
struct Reaction {
    joint: u32,
    twisted: Fx,
    force: Vec3,
    torque: Vec3,
    impulses: Range<usize>,
    closing: Option<Pace>,
}

/// Those of one region.
#[derive(Debug, Default)]
pub struct Outcomes {
    reactions: Vec<Reaction>,
    impulses: Vec<WarmStart>,
}

impl Outcomes {
    pub fn clear(&mut self) {
        self.reactions.clear();
        self.impulses.clear();
    }

    #[inline]
    fn remember(&mut self, row: u8, ScaledBits { mantissa, exponent }: ScaledBits) {
        if let (Ok(exponent), true) = (exponent.try_into(), mantissa != 0) {
            self.impulses.push(WarmStart { row, exponent, mantissa });
        }
    }
}

impl<L: Integers> Batch<L> {
    /// Gives the solver each body's rotation, and lists how each joint came out.
    #[inline(always)]
    pub fn finish(
        &mut self,
        blocks: &[u32],
        load: Load,
        solver: &mut Rows,
        outcomes: &mut Outcomes,
    ) {
        outlined!(L, {
            self.end_substep();
            let (layout, graph) = (&self.layout, load.joints.graph());
            let opening = if self.is_owner() { None } else { Some(self.widest_opening()) };
            for (body, _) in self
                .bodies
                .iter()
                .zip(&layout.bodies)
                .filter(|it| it.1.is_dynamic && self.is_owner())
            {
                let ([x, y, z, w], zero) =
                    (body.now.turn.times(body.principal_axes.inverse()).0, L::splat(0));
                L::scatter([x.0, y.0, z.0, w.0, zero, zero, zero, zero], solver.turns, &body.rows);
            }
            let mut lanes = [(&graph.sources[..0], None); WIDTH];
            for (lane, &block) in blocks.iter().enumerate().take(L::COUNT) {
                let (block, pace) = (&graph.blocks[block as usize], load.problem.joints_pace);
                let closing =
                    opening.map(|it| pace_to_close(it.get(lane).to_fx(), pace, block.is_a_frame));
                lanes[lane] = (&graph.sources[block.sources.clone()], closing);
            }
            outcomes.impulses.reserve(blocks.len() * (layout.rows.len() + 2 * layout.gauges.len()));
            for (place, edge) in layout.edges.iter().enumerate() {
                if edge.shape.geometry == Geometry::Locks {
                    continue;
                }
                for row in &mut self.rows[edge.rows.clone()] {
                    row.scratch = row.impulse * self.clock.rate;
                }
                let (rows, names) =
                    (&self.rows[edge.rows.clone()], &layout.rows[edge.rows.clone()]);
                let (gauge, last) = (&self.gauges[edge.gauges.start], edge.gauges.end - 1);
                let has_angles = layout.gauges[last].has_angles;
                let each =
                    self.gauges[last].inverse_mass * Scaled::splat(load.problem.rate().into());
                let mut means = self.gauges[last].sums;
                for mean in &mut means[..layout.gauges[last].kinds()] {
                    *mean = mean.times(each);
                }
                for (lane, &(sources, closing)) in
                    lanes[..blocks.len().min(L::COUNT)].iter().enumerate()
                {
                    let first = outcomes.impulses.len();
                    for (row, own) in rows.iter().zip(names).filter(|it| !it.1.law.is_an_aid()) {
                        outcomes.remember(own.name(), row.scratch.get(lane));
                    }
                    for place in edge.gauges.clone().filter(|_| self.is_stiffened.get(lane)) {
                        for (kind, pull) in self.gauges[place].tension.pulls.iter().enumerate() {
                            outcomes.remember(
                                name_of_pull(&layout.gauges[place], kind),
                                pull.get(lane),
                            );
                        }
                    }
                    let twisted = match (edge.shape.geometry, rows.first()) {
                        (Geometry::Gear | Geometry::Rack, Some(row)) => {
                            row.position.get(lane).to_fx() - gauge.first_position.get(lane).to_fx()
                        }
                        _ => to_fx(gauge.twisted.get(lane), SPAN_BITS),
                    };
                    outcomes.reactions.push(Reaction {
                        joint: sources[place].joint,
                        twisted,
                        force: means[0].get(lane),
                        torque: if has_angles { means[1].get(lane) } else { Vec3::ZERO },
                        impulses: first..outcomes.impulses.len(),
                        closing,
                    });
                }
            }
        })
    }
}

/// Keeps how each joint came out. Each thread has a run of the joints.
pub fn keep<'a>(
    crew: &Crew,
    outcomes: impl Iterator<Item = &'a Outcomes> + Clone + Sync,
    strains: &mut [Strain],
    sixtieths: u8,
) {
    let length = strains.len().div_ceil(crew.size()).max(1);
    crew.each(strains.chunks_mut(length).zip((0_u32..).step_by(length)), |(strains, first)| {
        for Outcomes { reactions, impulses } in outcomes.clone() {
            for reaction in reactions {
                let Some(strain) = strains.get_mut(reaction.joint.wrapping_sub(first) as usize)
                else {
                    continue;
                };
                (strain.force, strain.torque) = (reaction.force, reaction.torque);
                strain.twist += reaction.twisted;
                strain.closing.follow(reaction.closing, sixtieths);
                strain.impulses.clear();
                strain.impulses.extend_from_slice(&impulses[reaction.impulses.clone()]);
            }
        }
    });
}
