//! For each body that a motor may drive, the contact that it is pressed into hardest, and how much faster it may go in.

use super::Problem;
use super::bodies::{Rows, Twist};
use super::contact::ContactBatch;
use super::formats::{Arm, Constants, Direction, SPEED_BITS, Speed};
use super::joints::Joints;
use super::row::Sides;
use crate::contact::MOVEMENT_BITS;
use crate::joint::reduced_mass;
use crate::step::Link;
use crate::tuning::{CONTACT_FREQUENCY, FIRM_CONTACT_FREQUENCY, STALL_ACCELERATION};
use ninepin_fixed::lanes::{Integers, Lanes, Mask, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::from_fx;
use ninepin_fixed::{Fx, apart};

/// A body's speed out of a contact is `normal` · v + `arm` · ω, and is to be at least `least_speed`.
pub struct Stop<L> {
    pub normal: Direction<L>,
    pub arm: Arm<L>,
    pub least_speed: Speed<L>,
    /// Whether it is twice as deep as it may be pressed.
    pub is_far_in: Mask<L>,
}

/// The lane of a stop's pack that says how far it is from being overrun. The least is kept. Its last bit
/// is `is_far_in`.
const MARGIN: usize = 7;

pub const NO_STOP: Pack = Pack([0, 0, 0, 0, 0, 0, 0, i32::MAX]);

impl<L: Integers> Stop<L> {
    #[inline(always)]
    pub fn from_columns(columns: [L; WIDTH]) -> Self {
        Stop {
            normal: V3::from_columns(&columns, 0),
            arm: V3::from_columns(&columns, 3),
            least_speed: Q(columns[6]),
            is_far_in: Mask(columns[MARGIN].shl(31).shr(31)),
        }
    }

    #[inline(always)]
    pub fn speed_of(&self, velocity: &Twist<L, SPEED_BITS>) -> Speed<L> {
        self.normal.dot(velocity.linear).round() + self.arm.dot(velocity.angular).round()
    }
}

/// How deep a motor may press a contact: as deep as it would be under its whole island at [`STALL_ACCELERATION`], and
/// at most a quarter of the way through the thinner body.
fn greatest_depth(link: &Link, problem: &Problem, joints: &Joints) -> Fx {
    let [a, b] = [link.a, link.b].map(|proxy| &problem.index[proxy].traits);
    let (frequency, thinnest) = match link.slots.0 {
        Some(_) => (CONTACT_FREQUENCY, a.inner_radius.min(b.inner_radius)),
        None => (FIRM_CONTACT_FREQUENCY, b.inner_radius),
    };
    let omega = Fx::PI * 2 * frequency;
    let depth = joints.island_mass(link.slots.1) * (STALL_ACCELERATION / (omega * omega));
    depth.div_up_to(reduced_mass([a.kilograms, b.kilograms]), thinnest / 2)
}

impl<L: Lanes> ContactBatch<L> {
    /// Finds the lanes that have a driven body, and how deep each may be pressed.
    #[inline(always)]
    pub fn prepare_stops(&mut self, members: &[u32], problem: &Problem, joints: &Joints) {
        self.driven_lanes = 0;
        for (lane, &member) in members.iter().enumerate().take(WIDTH) {
            let link = &problem.links[member as usize];
            if link.slots.0.into_iter().chain([link.slots.1]).any(|slot| joints.is_driven(slot)) {
                self.driven_lanes |= 1 << lane;
                let depth = from_fx(greatest_depth(link, problem, joints), MOVEMENT_BITS);
                self.greatest_depth.set(lane, depth >> self.scales[lane]);
                self.least_gaps[1].set(lane, self.least_gaps[0].get(lane));
            }
        }
    }

    /// Offers each lane's contact as a stop to both of its bodies, as the contacts' push has left them.
    #[inline(always)]
    pub fn offer_stops(&self, bodies: &mut Rows, constants: &Constants) {
        apart!(L, {
            let sides = Sides::<L, SPEED_BITS>::gather(bodies.velocities, &self.rows);
            let parting = sides.along(self.axes[0]);
            let (mut least, mut speed) = (Speed::from_bits(i32::MAX), Q::zero());
            let (mut arms, mut load) = ([V3::zero(); 2], Q::zero());
            for point in &self.points[..self.count] {
                let own = parting + point.row.turning_part(&sides);
                let is_least = (own + point.allowed).below(least);
                (least, speed) =
                    (is_least.select(own + point.allowed, least), is_least.select(own, speed));
                for (arm, own) in arms.iter_mut().zip([point.row.arm_a, point.row.arm_b]) {
                    *arm = own.only(is_least) + arm.only(!is_least);
                }
                load += point.row.impulse.half().half();
            }
            // Past the greatest depth it is eased back out, at the contact's own rate.
            let slack =
                speed + self.allowed_speed(self.least_gaps[1] + self.greatest_depth, constants);
            let is_far_in = (self.least_gaps[1].half() + self.greatest_depth).below(Q::zero());
            let margin = (slack.half().half() - load).0.shr(1).shl(1).sub(is_far_in.0);
            for (side, (normal, velocity)) in
                [(-self.axes[0], sides.a), (self.axes[0], sides.b)].into_iter().enumerate()
            {
                let stop = Stop { normal, arm: arms[side], least_speed: Q::zero(), is_far_in };
                let (V3([x, y, z]), V3([u, v, w])) = (stop.normal, stop.arm);
                let least_speed = stop.speed_of(&velocity) - slack;
                let packs = L::transpose([x.0, y.0, z.0, u.0, v.0, w.0, least_speed.0, margin]);
                for lane in (0..WIDTH).filter(|lane| self.driven_lanes >> lane & 1 == 1) {
                    let (kept, offered) =
                        (&mut bodies.stops[self.rows[side][lane] as usize], packs[lane].store());
                    if offered.0[MARGIN] < kept.0[MARGIN] {
                        *kept = offered;
                    }
                }
            }
        })
    }
}
