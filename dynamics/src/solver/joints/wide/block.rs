//! From a joint's lines to rows that can be solved one at a time.
//!
//! Each line has the locked lines before it taken out, by Gram-Schmidt under the pair's inverse
//! mass, and is scaled to a mass of one. Then one pass solves the locked ones as a block, a motor or
//! a limit feels the mass that is really free to move, and every impulse is a speed that fits a lane.

use super::lines::{Gradient, Law, Line};
use super::sides::Side;
use crate::Spring;
use crate::joint::{Stiffness, Strain, reduced_mass};
use crate::solver::formats::{Constants, RATE_BITS};
use crate::tuning::{JOINT_PULL_SPEED, MOST_JOINT_IMPULSE, MOST_MOTOR_IMPULSE};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// A line is taken to be at least this light, so that its arms fit a lane.
const LEAST_SIZE: Fx = fx!(0.005);
/// In place of "as fast as you like".
const FASTEST: Fx = fx!(1000000);

/// A pass sets the impulse to `keep` × (impulse - speed) + an offset, within `bounds`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    name: u8,
    pub gradient: Gradient,
    /// The spin that each side gains from a unit impulse.
    pub responses: [Vec3; 2],
    /// The line is `size` times this row, plus each coupling times that locked row.
    size: Fx,
    couplings: [Fx; 6],
    /// The part of its speed that comes from a side which nothing can push.
    known: Fx,
    /// For a locked row, how far out it is.
    error: Fx,
    pub keep: Fx,
    pub push_offset: Fx,
    /// `None` for a spring, which the relaxing pass leaves alone.
    pub relax_offset: Option<Fx>,
    pub bounds: (Fx, Fx),
    pub impulse: Fx,
    /// The speed that it may cause.
    pub demand: Fx,
    /// It is so far out that it is being pulled back at full speed.
    pub is_torn: bool,
}

/// Each side's share of a change in the pair's relative velocity, from their masses. They add up to one.
pub fn shares([a, b]: [Fx; 2]) -> [Fx; 2] {
    let of_a = match (a > Fx::ZERO, b > Fx::ZERO) {
        (true, true) => b / (a + b),
        (moves, _) => i32::from(moves).into(),
    };
    [of_a, Fx::ONE - of_a]
}

/// Appends a joint's rows, the locked ones first, and gives how many of those there are.
pub fn build(
    lines: &[Line],
    sides: [&Side; 2],
    strain: &Strain,
    constants: &Constants,
    rows: &mut Vec<Row>,
) -> usize {
    let kilograms = sides.map(|side| side.kilograms);
    let (shares, mass) = (shares(kilograms), reduced_mass(kilograms));
    let is_locked = |line: &&Line| matches!(line.law, Law::Hold(_));
    let (first, mut locked) = (rows.len(), 0);
    for line in lines.iter().filter(is_locked).chain(lines.iter().filter(|line| !is_locked(line))) {
        let earlier = &mut rows[first..first + locked];
        let mut row = Row::conjugate(line, sides, shares, earlier);
        let kept =
            strain.impulses.iter().find(|kept| kept.0 == line.name).map_or(Fx::ZERO, |kept| kept.1);
        row.impulse = (kept * row.size).clamp(-MOST_JOINT_IMPULSE, MOST_JOINT_IMPULSE);
        earlier
            .iter_mut()
            .zip(row.couplings)
            .for_each(|(held, coupling)| held.impulse += kept * coupling);
        row.obey(line.law, mass, constants);
        locked += usize::from(is_locked(&line));
        rows.push(row);
    }
    locked
}

/// Turns the rows' impulses back into the lines', which keep their meaning as the joint moves.
pub fn keep_impulses(rows: &[Row], locked: usize, strain: &mut Strain) {
    let mut taken = [Fx::ZERO; 6];
    strain.impulses.clear();
    for (k, row) in rows.iter().enumerate().rev() {
        let own = (row.impulse - if k < locked { taken[k] } else { Fx::ZERO }) / row.size;
        (0..locked.min(k)).for_each(|earlier| taken[earlier] += own * row.couplings[earlier]);
        strain.impulses.extend((own != Fx::ZERO).then_some((row.name, own)));
    }
}

impl Row {
    fn conjugate(line: &Line, sides: [&Side; 2], shares: [Fx; 2], locked: &[Row]) -> Row {
        let mut row = Row { name: line.name, gradient: line.gradient, ..Row::default() };
        for (k, sign) in [(0, -1), (1, 1)].into_iter().filter(|side| sides[side.0].proxy.is_none())
        {
            let arm = std::mem::take(&mut row.gradient.arms[k]);
            row.known += row.gradient.linear.dot(sides[k].velocity) * sign + arm.dot(sides[k].spin);
        }
        if let Law::Hold(error) = line.law {
            row.error = error;
        }
        for (k, held) in locked.iter().enumerate() {
            let coupling = held.effect_on(&row.gradient).round();
            row.gradient = row.gradient.minus(&held.gradient.times(coupling));
            row.known -= held.known * coupling;
            row.error -= held.error * coupling;
            row.couplings[k] = coupling;
        }
        row.responses = [0, 1].map(|k| sides[k].inverse_inertia * row.gradient.arms[k] * shares[k]);
        row.size = row.effect_on(&row.gradient).sqrt().max(LEAST_SIZE);
        let shrink = Fx::ONE / row.size;
        let (gradient, responses) =
            (row.gradient.times(shrink), row.responses.map(|it| it * shrink));
        Row { gradient, responses, known: row.known * shrink, error: row.error * shrink, ..row }
    }

    /// How much a unit impulse on this row changes a rate.
    #[inline]
    fn effect_on(&self, other: &Gradient) -> Wide {
        self.gradient.linear.wide_dot(other.linear)
            + self.responses[0].wide_dot(other.arms[0])
            + self.responses[1].wide_dot(other.arms[1])
    }

    fn obey(&mut self, law: Law, mass: Fx, constants: &Constants) {
        let rate = constants.substep_rate;
        let (pull_rate, stiffness) =
            (to_fx(constants.joint.rate, RATE_BITS), to_fx(constants.joint.stiffness, 30));
        let pull = |error: Fx| error.clamp(-Fx::ONE, Fx::ONE) * pull_rate;
        let pull = |error: Fx| pull(error).clamp(-JOINT_PULL_SPEED, JOINT_PULL_SPEED);
        // A substep goes along a chord of the true path: it sets out turned inward by half the
        // bend, and arrives heading outward by as much. Following the tangent would lose energy.
        let bend = (self.gradient.bend / (2 * rate)).clamp(-JOINT_PULL_SPEED, JOINT_PULL_SPEED);
        let within = |force: Wide| {
            let most =
                force.div_up_to(mass, MOST_MOTOR_IMPULSE * rate / self.size) / rate * self.size;
            (-most, most)
        };
        (self.keep, self.bounds) = (Fx::ONE, (-MOST_JOINT_IMPULSE, MOST_JOINT_IMPULSE));
        let (push, relax) = match law {
            Law::Hold(_) => {
                let pull = pull(self.error);
                (self.keep, self.is_torn) = (stiffness, pull.abs() == JOINT_PULL_SPEED);
                (-pull - bend, Some(bend))
            }
            Law::Stop(gap) => {
                self.bounds.0 = Fx::ZERO;
                let allowed = (gap.max(Fx::ZERO) * rate / self.size).min(FASTEST);
                let pull = pull(gap.min(Fx::ZERO) / self.size);
                self.is_torn = pull == -JOINT_PULL_SPEED;
                self.keep = if gap > Fx::ZERO { Fx::ONE } else { stiffness };
                (-allowed - pull - bend, Some(bend.min(Fx::ZERO) - allowed))
            }
            Law::Motor(motor) => {
                self.bounds = within(motor.max_force);
                (motor.speed / self.size, Some(motor.speed / self.size))
            }
            Law::Spring(stretch, spring) => {
                self.bounds = within(spring.max_force);
                let (stiffness, damping) = self.spring_rates(&spring, mass, rate);
                // A stiff spring must be implicit to be stable, but that damps it, so a soft one is not.
                let drag = stiffness * (stiffness * 4).min(Fx::ONE) + damping;
                self.keep = drag / (Fx::ONE + drag);
                let pull =
                    (stretch / self.size).clamp(-FASTEST, FASTEST) * (stiffness / (Fx::ONE + drag));
                self.push_offset = -pull.clamp(-FASTEST, FASTEST) * rate - self.known * self.keep;
                self.demand = self.push_offset.abs().min(self.bounds.1) * 4;
                return;
            }
        };
        self.push_offset = (push - self.known) * self.keep;
        self.relax_offset = relax.map(|relax| relax - self.known);
        self.demand = self.push_offset.clamp(self.bounds.0 * 4, self.bounds.1 * 4).abs();
    }

    /// (ωh)² and 2ζωh, for a substep h.
    fn spring_rates(&self, spring: &Spring, mass: Fx, rate: i32) -> (Fx, Fx) {
        match spring.stiffness {
            Stiffness::Tuned { frequency, damping_ratio } => {
                let turn = Fx::PI * 2 * frequency / rate;
                (turn * turn, turn * damping_ratio * 2)
            }
            Stiffness::Physical { stiffness, damping } => {
                let for_row = |constant: Wide, over: Fx| {
                    let constant = constant.min(Wide::from(1_i64 << 48))
                        * (self.size / rate)
                        * (self.size / over);
                    constant.div_up_to(mass, FASTEST)
                };
                (for_row(stiffness, rate.into()), for_row(damping, Fx::ONE))
            }
        }
    }
}
