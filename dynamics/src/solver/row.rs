//! One scalar constraint between two bodies, for eight pairs at a time.

use super::bodies::{STILL, Twist};
use super::formats::{Arm, Direction, Lightness, Ratio, Response, SPEED_BITS, Speed};
use crate::body::InverseInertia;
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::apart;
use ninepin_fixed::lanes::{Lanes, Pack, Q, V3, WIDTH};

/// The velocities, or the movements, of both sides.
#[derive(Clone, Copy)]
pub struct Sides<L, const F: u32> {
    pub a: Twist<L, F>,
    pub b: Twist<L, F>,
    /// Whether A can move in any lane. If not, its half of the work is skipped.
    pub has_a: bool,
}

impl<L: Lanes, const F: u32> Sides<L, F> {
    #[inline(always)]
    pub fn gather(packs: &[Pack], rows: &[[u32; WIDTH]; 2]) -> Self {
        apart!(L, {
            let has_a = rows[0] != [STILL; WIDTH];
            let a = if has_a { Twist::gather(packs, &rows[0]) } else { Twist::default() };
            Sides { a, b: Twist::gather(packs, &rows[1]), has_a }
        })
    }

    #[inline(always)]
    pub fn scatter(&self, packs: &mut [Pack], rows: &[[u32; WIDTH]; 2]) {
        apart!(L, {
            if self.has_a {
                self.a.scatter(packs, &rows[0]);
            }
            self.b.scatter(packs, &rows[1]);
        })
    }

    /// How fast B's centre leaves A's along a direction.
    #[inline(always)]
    pub fn along(&self, direction: Direction<L>) -> Q<L, F> {
        apart!(L, direction.dot(self.b.linear - self.a.linear).round())
    }
}

impl<L: Lanes> Sides<L, SPEED_BITS> {
    /// Changes B's velocity relative to A's by `impulse`, of which A takes `share_a`.
    #[inline(always)]
    pub fn shove(&mut self, impulse: V3<L, SPEED_BITS>, share_a: Ratio<L>) {
        apart!(L, {
            self.b.linear += impulse;
            if self.has_a {
                let for_a = impulse.times(share_a);
                self.a.linear -= for_a;
                self.b.linear -= for_a;
            }
        })
    }
}

/// One side's inverse inertia about the world's axes, times its share of the pair's impulses.
#[derive(Clone, Copy)]
pub struct Inertia<L> {
    rows: [V3<L, { InverseInertia::BITS }>; 3],
    missing_bits: L,
}

impl<L: Lanes> Inertia<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Inertia { rows: [V3::zero(); 3], missing_bits: L::splat(0) }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, inertia: &InverseInertia) {
        for k in 0..3 {
            self.rows[k].set(lane, inertia.rows[k]);
        }
        self.missing_bits.as_slice_mut()[lane] = inertia.missing_bits as i32;
    }

    #[inline(always)]
    pub fn shared(&self, share: Ratio<L>) -> Self {
        let [x, y, z] = self.rows;
        Inertia { rows: [x.times(share), y.times(share), z.times(share)], ..*self }
    }

    #[inline(always)]
    fn response(&self, arm: Arm<L>) -> Response<L> {
        apart!(L, {
            let ([x, y, z], missing) = (self.rows, self.missing_bits);
            V3([
                x.dot(arm).round_raised(missing),
                y.dot(arm).round_raised(missing),
                z.dot(arm).round_raised(missing),
            ])
        })
    }
}

/// The angular half of a row: how each body's spin shows in the row's speed, and answers its
/// impulse. The linear half is a direction that several rows share.
#[derive(Clone, Copy)]
pub struct Row<L> {
    pub arm_a: Arm<L>,
    pub arm_b: Arm<L>,
    pub response_a: Response<L>,
    pub response_b: Response<L>,
    pub impulse: Speed<L>,
}

impl<L: Lanes> Row<L> {
    #[inline(always)]
    pub fn zero() -> Self {
        Row {
            arm_a: V3::zero(),
            arm_b: V3::zero(),
            response_a: V3::zero(),
            response_b: V3::zero(),
            impulse: Q::zero(),
        }
    }

    /// A row that pushes B along `direction`, and A against it, at a point with these two levers.
    #[inline(always)]
    pub fn pushing(
        direction: Direction<L>,
        levers: [Arm<L>; 2],
        inertias: &[Inertia<L>; 2],
        impulse: Speed<L>,
    ) -> Self {
        Row::new(direction.cross(levers[0]), levers[1].cross(direction), inertias, impulse)
    }

    /// A row that turns B about `axis`, and A against it, as a couple of forces at `radius` would.
    #[inline(always)]
    pub fn turning(
        axis: Direction<L>,
        radius: Q<L, ARM_BITS>,
        inertias: &[Inertia<L>; 2],
        impulse: Speed<L>,
    ) -> Self {
        Row::new(axis.times(-radius), axis.times(radius), inertias, impulse)
    }

    #[inline(always)]
    pub fn new(
        arm_a: Arm<L>,
        arm_b: Arm<L>,
        inertias: &[Inertia<L>; 2],
        impulse: Speed<L>,
    ) -> Self {
        apart!(L, {
            Row {
                arm_a,
                arm_b,
                response_a: inertias[0].response(arm_a),
                response_b: inertias[1].response(arm_b),
                impulse,
            }
        })
    }

    /// How much this row's speed changes, through spin, for a unit impulse on `other`.
    #[inline(always)]
    pub fn coupling(&self, other: &Row<L>) -> Lightness<L> {
        apart!(L, (self.arm_a.dot(other.response_a) + self.arm_b.dot(other.response_b)).round())
    }

    /// The part of the row's speed, or of its movement, that comes from turning.
    #[inline(always)]
    pub fn turning_part<const F: u32>(&self, sides: &Sides<L, F>) -> Q<L, F> {
        apart!(L, {
            let mut sum = self.arm_b.dot(sides.b.angular);
            if sides.has_a {
                sum = sum + self.arm_a.dot(sides.a.angular);
            }
            sum.round()
        })
    }

    #[inline(always)]
    pub fn spin(&self, sides: &mut Sides<L, SPEED_BITS>, impulse: Speed<L>) {
        if sides.has_a {
            sides.a.angular += self.response_a.times(impulse);
        }
        sides.b.angular += self.response_b.times(impulse);
    }

    /// Spins the bodies by several rows' impulses at once, rounding once.
    #[inline(always)]
    pub fn spin_together<const N: usize>(
        rows: [&Row<L>; N],
        sides: &mut Sides<L, SPEED_BITS>,
        impulses: [Speed<L>; N],
    ) {
        let mut responses = [V3::zero(); N];
        if sides.has_a {
            for k in 0..N {
                responses[k] = rows[k].response_a;
            }
            sides.a.angular += V3::combine(responses, impulses);
        }
        for k in 0..N {
            responses[k] = rows[k].response_b;
        }
        sides.b.angular += V3::combine(responses, impulses);
    }

    /// Sets the summed impulse, and returns by how much it changed.
    #[inline(always)]
    pub fn change_to(&mut self, impulse: Speed<L>) -> Speed<L> {
        impulse - std::mem::replace(&mut self.impulse, impulse)
    }
}
