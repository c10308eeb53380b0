//! What contacts tell the joints of the loads that they bear, and how they pass on what the joints add to those.
//!
//! A contact is *borne* by a body that has joints, if its other body has none and is no lighter. See
//! [`super::joints`]'s `support` for what is made of that.

use super::Problem;
use super::bodies::{Rows, Twist};
use super::contact::ContactBatch;
use super::formats::{MAX_IMPULSE, Ratio, SPEED_BITS, Speed};
use super::joints::Joints;
use super::row::Sides;
use ninepin_fixed::lanes::{Integers, Lanes, Mask, Q, V3, WIDTH};
use ninepin_fixed::narrow::UNIT;

/// By how much of itself a body's load has been raised: ±32,768.
pub type Boost<L> = Q<L, 16>;

/// The sum of the impulses that a body bears, as the speeds that they give it.
pub struct Load<L> {
    pub linear: V3<L, SPEED_BITS>,
    pub angular: V3<L, SPEED_BITS>,
    /// The sum of their normal parts, and of the speeds that those give the other bodies. That is zero only if those are all still.
    pub size: Speed<L>,
    pub recoil: Speed<L>,
}

impl<L: Integers> Load<L> {
    #[inline(always)]
    pub fn from_columns(columns: [L; WIDTH]) -> Self {
        let (linear, angular) = (V3::from_columns(&columns, 0), V3::from_columns(&columns, 3));
        Load { linear, angular, size: Q(columns[6]), recoil: Q(columns[7]) }
    }
}

impl<L: Lanes> ContactBatch<L> {
    /// Finds which side bears each lane's contact, if either does.
    #[inline(always)]
    pub fn find_bearers(&mut self, members: &[u32], problem: &Problem, joints: &Joints) {
        (self.bearers, self.is_still, self.recoils) = ([Mask::none(); 2], Mask::none(), false);
        for (lane, &member) in members.iter().enumerate().take(WIDTH) {
            let active = &problem.active_contacts[member as usize];
            let (a, b) = active.slots;
            let has_joints = [a.is_some_and(|a| joints.has_joints(a)), joints.has_joints(b)];
            let is_a_lighter = self.share_a.get(lane) > UNIT / 2;
            let side = usize::from(!is_a_lighter);
            if has_joints[side] && !has_joints[1 - side] {
                self.bearers[side].set(lane, true);
                self.is_still.set(
                    lane,
                    !problem.index[active.a].awake && active.is_plain(problem.overrides),
                );
                self.recoils |= a.is_some();
            }
        }
    }

    /// Adds each borne contact to its bearer's load.
    #[inline(always)]
    pub fn offer_loads(&self, bodies: &mut Rows) {
        for (side, bears) in self.bearers.into_iter().enumerate() {
            if !bears.any() {
                continue;
            }
            let (size, Twist { linear: V3([x, y, z]), angular: V3([u, v, w]) }) =
                self.answer(side, None, bears);
            let own: Speed<L> = (size * self.share_of(side)).round();
            let recoil =
                (size - own).max(Q::from_bits(1).only(size.is_positive() & !self.is_still));
            let mut columns = L::gather(bodies.loads, &self.rows[side]);
            for (sum, own) in columns.iter_mut().zip([x, y, z, u, v, w, own, recoil]) {
                *sum = (Q(*sum) + own).within(Q::from_bits(MAX_IMPULSE)).0;
            }
            L::scatter(columns, bodies.loads, &self.rows[side]);
        }
    }

    /// Gives the other body of each borne contact its part of the boost.
    #[inline(always)]
    pub fn pass_on_boosts(&self, bodies: &mut Rows) {
        for (side, bears) in self.bearers.into_iter().enumerate() {
            let mut boost = Boost::<L>::zero();
            for (lane, &row) in self.rows[side].iter().enumerate() {
                boost.set(lane, bodies.boosts[row as usize]);
            }
            if !(bears & boost.abs().is_positive()).any() {
                continue;
            }
            let mut sides = Sides::<L, SPEED_BITS>::gather(bodies.velocities, &self.rows);
            let (_, change) = self.answer(1 - side, Some(boost), bears);
            let other = if side == 0 { &mut sides.b } else { &mut sides.a };
            other.linear += change.linear;
            other.angular += change.angular;
            sides.scatter(bodies.velocities, &self.rows);
        }
    }

    #[inline(always)]
    fn share_of(&self, side: usize) -> Ratio<L> {
        if side == 0 { self.share_a } else { Q::one() - self.share_a }
    }

    /// The sum of the normal impulses times any factor, and the velocity that those and sliding friction's give one side.
    #[inline(always)]
    fn answer(
        &self,
        side: usize,
        factor: Option<Boost<L>>,
        wanted: Mask<L>,
    ) -> (Speed<L>, Twist<L, SPEED_BITS>) {
        let (mut sizes, mut angular) = ([Speed::zero(); 3], V3::zero());
        let [u, v, _] = &self.frictions;
        let points = self.points[..self.count].iter().map(|point| (0, &point.row));
        for (axis, row) in points.chain([(1, &u.row), (2, &v.row)]) {
            let mut impulse = row.impulse.only(wanted);
            if let Some(factor) = factor {
                impulse = (impulse * factor).round();
            }
            sizes[axis] = (sizes[axis] + impulse).within(Q::from_bits(MAX_IMPULSE));
            angular += if side == 0 { row.response_a } else { row.response_b }.times(impulse);
        }
        let share = if side == 0 { -self.share_a } else { self.share_of(side) };
        let linear = V3::combine::<3, SPEED_BITS, SPEED_BITS>(self.axes, sizes).times(share);
        (sizes[0], Twist { linear, angular })
    }
}
