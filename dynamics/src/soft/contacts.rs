//! Particles against rigid bodies. Each pair has a plane for the whole tick, which goes with the body.

use super::Particle;
use super::fabric::Fabric;
use super::kernel::Rows;
use super::partners::{Give, Partner};
use crate::tuning::TICK_RATE;
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// A contact is made across this gap, beyond what the two may travel.
pub(super) const MARGIN: Fx = fx!(0.02);
/// An overlap that is there as a tick begins is undone by no more than this in that tick.
const PUSH_OUT: Fx = fx!(0.01);

#[derive(Debug)]
pub(super) struct Contact {
    pub particle: u16,
    pub partner: usize,
    /// Out of the body.
    normal: Vec3,
    /// The particle is kept this far along the normal, plus what the body moves.
    height: Fx,
    /// As the tick began.
    overlap: Fx,
    arm: Vec3,
    friction: Fx,
    pub give: Give,
}

/// Gives each contact between some particles and a partner. Their places are from `origin`.
pub(super) fn find(
    fabric: &Fabric,
    particles: &[Particle],
    origin: Vec3,
    (index, partner): (usize, &Partner),
    found: &mut dyn FnMut(Contact),
) {
    let (pose, shape) = (partner.poses[0], &partner.traits.shape);
    let (basis, bounds) = (Basis::from_fx(pose.rotation), shape.bounds(pose));
    let friction = fabric.friction.wide_mul(partner.traits.material.friction).sqrt();
    let holds_it = |particle| {
        fabric
            .holds
            .iter()
            .any(|it| it.particle == particle && it.on.is_some_and(|on| on.0 == partner.id))
    };
    for (particle, it) in (0..).zip(particles) {
        let at = it.at - origin;
        let travel = (it.velocity / TICK_RATE).length_bound()
            + partner.travel_at(partner.arm(at)).length_bound();
        let within = fabric.radius + MARGIN + travel;
        if (bounds.min - at).greatest(at - bounds.max).to_array().iter().any(|&gap| gap > within) {
            continue;
        }
        let local = basis.turn_back_fx(at - pose.at);
        let Some(nearest) = shape.way_out(local, within).filter(|_| !holds_it(particle)) else {
            continue;
        };
        // In a corner of one body there is a second side, which shows from further off the first.
        let off = nearest.0 * within;
        let has_corners = !shape.is_convex() && shape.height_at(local.x, local.z).is_none();
        let second = has_corners.then(|| shape.way_out(local + off, within)).flatten();
        let second = second
            .filter(|it| it.0.dot(nearest.0).abs() < fx!(0.7))
            .map(|(way, gap)| (way, gap - way.dot(off)));
        for (way, distance) in [nearest].into_iter().chain(second) {
            let (normal, gap) = (basis.turn_fx(way), distance - fabric.radius);
            found(Contact {
                particle,
                partner: index,
                normal,
                height: normal.dot(at) - gap,
                overlap: (-gap).max(Fx::ZERO),
                arm: partner.arm(at - normal * distance),
                friction,
                give: Give::default(),
            });
        }
    }
}

impl Contact {
    /// `mass` is a particle's.
    pub fn weigh(&mut self, partner: &Partner, mass: Wide) {
        self.give = partner.give(self.normal, self.arm, mass);
    }

    /// `share` is how much of the tick has gone by.
    #[inline]
    pub fn solve(&self, rows: &mut Rows, partner: &mut Partner, mass: Wide, share: Fx) {
        let (at, is_moving) = (rows.at(self.particle), partner.is_moving());
        let moved = if is_moving { partner.moved(self.arm) } else { Vec3::ZERO };
        let allowed = if self.overlap > Fx::ZERO {
            (self.overlap - PUSH_OUT * share).max(Fx::ZERO)
        } else {
            Fx::ZERO
        };
        let depth = self.height - allowed - self.normal.dot(at - moved);
        if depth <= Fx::ZERO {
            return;
        }
        let push =
            if self.give.share == Fx::ZERO { depth } else { depth / (Fx::ONE + self.give.share) };
        partner.push(&self.give, -push);

        let slip =
            rows.step(self.particle) - if is_moving { partner.step(self.arm) } else { Vec3::ZERO };
        let slip = slip - self.normal * self.normal.dot(slip);
        let most = push * self.friction;
        let grip = match partner.gives_way().then(|| slip.normalized()).flatten() {
            Some(way) => {
                let give = partner.give(way, self.arm, mass);
                let grip = (way.dot(slip) / (Fx::ONE + give.share)).min(most);
                partner.push(&give, grip);
                way * grip
            }
            None if slip.length_bound() <= most => slip,
            None => slip.clamp_length(most),
        };
        rows.put(self.particle, at + self.normal * push - grip);
    }
}
