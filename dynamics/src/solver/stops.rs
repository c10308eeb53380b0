//! For each body that a motor may drive, the contact that it is pressed into hardest, and how much faster it may go in.

use super::Problem;
use super::bodies::{Rows, Twist};
use super::contact::ContactBatch;
use super::formats::{Arm, Constants, Direction, SPEED_BITS, Speed};
use super::joints::Joints;
use super::row::Sides;
use crate::contact::{COEFFICIENT_BITS, MOVEMENT_BITS};
use crate::joint::reduced_mass;
use crate::step::ActiveContact;
use crate::tuning::{CONTACT_FREQUENCY, JOINTED_CONTACT, STALL_ACCELERATION};
use ninepin_fixed::lanes::{Integers, Lanes, Mask, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::{UNIT, from_fx, to_fx};
use ninepin_fixed::{Fx, apart, fx};

/// No body is so thin that a contact of this depth need be stiffened.
const SHALLOW: Fx = fx!(0.0005);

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

/// For one contact, in metres.
struct Depths {
    /// A quarter of the thinner body.
    quarter: Fx,
    /// How deep it would be under its whole island at [`STALL_ACCELERATION`].
    crushed: Fx,
    /// How deep a motor may press it.
    greatest: Fx,
    /// Whether weight alone may take it deeper than that. A motor then gains nothing by backing out.
    is_overloaded: bool,
}

impl Depths {
    /// A motor may press a contact until it is crushed, or is a quarter of the way through. But it may always press as
    /// deep as 4 times the weight would, or a lift would stall under a heavy load that it can raise.
    fn new(active: &ActiveContact, problem: &Problem, joints: &Joints) -> Depths {
        let ([a, b], contact) = (
            [active.a, active.b].map(|it| &problem.index[it]),
            &problem.state.contacts[active.contact as usize],
        );
        let (gravity, normal) = (
            problem.state.gravity_at(b.frame.centre),
            a.frame.basis.turn_fx(contact.normal.to_fx()),
        );
        let travels = [a, b].map(|body| body.frame.travel.dot(normal));
        let yielded = travels[0].min(travels[1]).max(-travels[0].max(travels[1]));
        let (a, b) = (&a.traits, &b.traits);
        let upright = gravity.dot(normal).abs() * 4;
        // Friction may turn a loose body's weight sideways.
        let (frequency, thinnest, weight) = match active.slots.0 {
            Some(_) => (
                CONTACT_FREQUENCY,
                a.inner_radius.min(b.inner_radius),
                upright.max(gravity.length_bound() * 2),
            ),
            None => (JOINTED_CONTACT.0, b.inner_radius, upright),
        };
        let times = 1 << problem.pace.doublings().max(0);
        let frequency = frequency * times;
        let (omega, kilograms) = (Fx::PI * 2 * frequency, reduced_mass([a.kilograms, b.kilograms]));
        let under = |acceleration: Fx| {
            (joints.island_mass(active.slots.1) * (acceleration / omega))
                .div_up_to(kilograms, fx!(100000) * omega)
                / omega
        };
        let (quarter, crushed) =
            (thinnest / 2, under(STALL_ACCELERATION[usize::from(active.slots.0.is_none())]));
        let (weighed, thickest) = (under(weight), (a.inner_radius + b.inner_radius) / 2);
        // A load that is getting away is not jammed, so it may be pressed as deep as at the usual pace.
        let easing =
            (crushed * (times * times)).min(yielded * problem.state.time_step().parts() / 8);
        let greatest = crushed.max(easing).min(quarter.max(weighed.min(thickest)));
        Depths { quarter, crushed, greatest, is_overloaded: weighed > thickest }
    }
}

impl<L: Lanes> ContactBatch<L> {
    /// A loose body's contact with a mechanism is as soft as its one light body is, whatever stands behind that. So one that its
    /// load would press an eighth of the way through a body is made k times as stiff, until it could bear its island:
    ///
    /// ```text
    /// k = min(depth under its load / ⅛ thickness, crushed depth / greatest depth)
    /// ```
    #[inline(always)]
    pub fn stiffen_what_is_borne(
        &mut self,
        members: &[u32],
        (problem, joints): (&Problem, &Joints),
        constants: &Constants,
    ) {
        if !self.recoils {
            return;
        }
        let (mut load, mut mass) = (Speed::<L>::zero(), Q::zero());
        for point in &self.points[..self.count] {
            load += point.row.impulse.half().half();
            mass += point.mass.half().half().only(point.row.impulse.is_positive());
        }
        let is_loaded = (self.bearers[0] | self.bearers[1]) & mass.is_positive();
        for (lane, &member) in
            members.iter().enumerate().take(WIDTH).filter(|it| is_loaded.0.as_slice()[it.0] != 0)
        {
            let active = &problem.active_contacts[member as usize];
            if active.slots.0.is_none() {
                continue;
            }
            let speed = to_fx(load.get(lane), SPEED_BITS - u32::from(self.scales[lane]))
                / to_fx(mass.get(lane), COEFFICIENT_BITS);
            let depth = speed * to_fx(constants.contact.compliance, 30);
            if depth > SHALLOW {
                let Depths { quarter, crushed, greatest, .. } =
                    Depths::new(active, problem, joints);
                let share =
                    (quarter / (depth * 2)).max(greatest / crushed.max(Fx::ULP)).min(Fx::ONE);
                let give = share * to_fx(UNIT - constants.contact.stiffness, 30);
                self.stiffness.set(lane, UNIT - from_fx(give, 30));
            }
        }
    }

    /// Finds the lanes that have a driven body, and how deep each may be pressed.
    #[inline(always)]
    pub fn prepare_stops(&mut self, members: &[u32], problem: &Problem, joints: &Joints) {
        self.driven_lanes = [0; 2];
        for (lane, &member) in members.iter().enumerate().take(WIDTH) {
            let active = &problem.active_contacts[member as usize];
            if active.slots.0.into_iter().chain([active.slots.1]).any(|slot| joints.is_driven(slot))
            {
                let is_early = active.slots.0.is_some_and(|a| joints.has_joints(a))
                    && joints.has_joints(active.slots.1);
                self.driven_lanes[usize::from(is_early)] |= 1 << lane;
                let depths = Depths::new(active, problem, joints);
                self.is_overloaded.set(lane, depths.is_overloaded);
                let depth = from_fx(depths.greatest, MOVEMENT_BITS);
                self.greatest_depth.set(lane, depth >> self.scales[lane]);
                self.least_gaps[1].set(lane, self.least_gaps[0].get(lane));
            }
        }
    }

    /// Offers each lane's contact as a stop to both of its bodies, as the contacts' push has left them. A body with joints only
    /// seems to give way in that push, so a contact between two such is offered before it.
    #[inline(always)]
    pub fn offer_stops(&self, is_early: bool, bodies: &mut Rows, constants: &Constants) {
        let lanes = self.driven_lanes[usize::from(is_early)];
        if lanes == 0 {
            return;
        }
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
            let is_far_in = (self.least_gaps[1].half() + self.greatest_depth).below(Q::zero())
                & !self.is_overloaded;
            let margin = (slack.half().half() - load).0.shr(1).shl(1).sub(is_far_in.0);
            for (side, (normal, velocity)) in
                [(-self.axes[0], sides.a), (self.axes[0], sides.b)].into_iter().enumerate()
            {
                let stop = Stop { normal, arm: arms[side], least_speed: Q::zero(), is_far_in };
                let (V3([x, y, z]), V3([u, v, w])) = (stop.normal, stop.arm);
                let least_speed = stop.speed_of(&velocity) - slack;
                let packs = L::transpose([x.0, y.0, z.0, u.0, v.0, w.0, least_speed.0, margin]);
                for lane in (0..WIDTH).filter(|lane| lanes >> lane & 1 == 1) {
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
