//! How many slices a contact needs in a tick.
//!
//! Over a turn of θ, a contact's normal may be out by θ and its gap by r θ² / 2. A body that rocks is worse off: a lever that
//! lags by a time τ pumps a rocking of frequency ω up at the rate ω² τ / 2, however small it is. So that takes a slice for each
//! substep, which makes the step symplectic.

use super::care::{Care, LEAST_REBOUND};
use super::impacts::TOUCHING;
use crate::contact::{COEFFICIENT_BITS, Contact, Couple, Drift};
use crate::index::Proxy;
use crate::limits;
use crate::step::blows::Joined;
use crate::tuning::MOST_SLICES;
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Vec3, fx};

/// The most that a body turns in a slice, in radians.
const MOST_TURN: Fx = fx!(0.2);
/// The same just after an impact, since impacts follow the turning themselves.
const MOST_TURN_AFTER_BLOW: Fx = fx!(0.8);
/// The same for a top, which loses energy in proportion.
const MOST_TOP_TURN: Fx = fx!(0.02);
/// The same for a paddle or a bat that is kinematic or on a fixed joint. It sends what it carries that far askew.
const MOST_PADDLE_TURN: Fx = fx!(0.0125);
/// A body that turns by less than this in 1/60 s does not rock.
const LEAST_TURN: Fx = fx!(0.00005);
/// A body that lands on several points at once by this far in 1/60 s has an impact. The passes alone would send it off askew.
const SLAM: Fx = fx!(0.005);
/// An impact on a body with joints takes this many, since it is followed along straight lines.
const SLICES_FOR_JOINTS: i32 = 4;

/// What the narrow phase notes of a contact's motion, so that most need no closer look.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stirring {
    pub may_turn: bool,
    /// Its bounce in Q14, if it may be closing fast enough for that to matter. It is at least 1 if either body looks ahead for one.
    bounce: u16,
}

impl Stirring {
    #[inline]
    pub fn of(Couple { a, b }: Couple, bounce: i32) -> Stirring {
        let has_corners = b.traits.rim() > Fx::ZERO;
        let may_rock = a.traits.may_rock || b.traits.may_rock;
        let turn = a.frame.turning.largest_component().max(b.frame.turning.largest_component());
        let (a, b) = (&a.frame, &b.frame);
        let time_step = b.time_step;
        let closing = || (a.travel - b.travel).length_bound() + a.swing + b.swing;
        Stirring {
            may_turn: turn
                > if may_rock { time_step.part_of(LEAST_TURN) } else { MOST_PADDLE_TURN }
                || a.surge.max(b.surge) > Fx::ZERO
                || has_corners
                    && (a.travel - b.travel).largest_component() * 2 > time_step.part_of(SLAM),
            bounce: match bounce > 0
                && closing() * to_fx(bounce, COEFFICIENT_BITS) > time_step.distance(LEAST_REBOUND)
            {
                true => (bounce >> (COEFFICIENT_BITS - 14)) as u16,
                false => u16::from(a.rebound.max(b.rebound) > Fx::ZERO),
            },
        }
    }

    pub fn bounce(self) -> Fx {
        to_fx(self.bounce.into(), 14)
    }
}

/// What one contact asks of its island.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::step) struct Slicing {
    /// With none, the island is not sliced at all.
    pub slices: i32,
    /// How many it would like for a body that only tumbles. In a heap that is lost among the rest, and is not worth its cost.
    pub for_tumbling: i32,
    /// The same for the spin that a blow is about to give, if the island is sliced in any case.
    pub after_blow: i32,
    /// Whether it needs one for each substep, however many those are.
    pub rocks: bool,
}

impl Slicing {
    pub fn add(&mut self, other: Slicing) {
        self.slices = self.slices.max(other.slices);
        self.for_tumbling = self.for_tumbling.max(other.for_tumbling);
        self.after_blow = self.after_blow.max(other.after_blow);
        self.rocks |= other.rocks;
    }

    /// For an island of so many substeps.
    pub fn count(&self, care: &Care, substeps: i32) -> i32 {
        let slices = self.slices.max(if self.rocks { substeps } else { 0 });
        match slices.max(self.for_tumbling) {
            own if own > 0 && care.is_close => own.max(self.after_blow),
            _ => slices,
        }
    }
}

/// `joined` tells what each of the two bodies is joined to.
pub(in crate::step) fn slices_for(
    couple: Couple,
    (contact, drift): (&Contact, &Drift),
    stirring: Stirring,
    joined: [Joined; 2],
    (gravity, care): (Vec3, &Care),
) -> Slicing {
    let Couple { a, b } = couple;
    let normal = a.frame.basis.turn_fx(contact.normal.to_fx());
    let (time_step, rate) = (b.frame.time_step, b.frame.time_step.rate());
    let fall = gravity.dot(normal).abs() / (rate * rate);
    let (gap, closing) = couple.foremost(contact, drift);
    let closing = closing + a.frame.surge + b.frame.surge;
    // One that lies on the ground is not landing, and one in the air falls by half of `fall` in the tick.
    let lands = (closing > fall / 4 + time_step.distance(LEAST_REBOUND) || gap > fall / 4)
        && (closing + fall) * (rate * rate) > contact.load()
        && closing + closing / 16 + fall + TOUCHING > gap;
    let mut need = Slicing::default();
    let bounces = lands && care.bounces((closing + fall) * rate, stirring.bounce());
    if bounces || a.frame.rebound.max(b.frame.rebound) > Fx::ZERO {
        need.slices = if joined == [Joined::Not; 2] { 1 } else { SLICES_FOR_JOINTS };
    }
    if lands && b.traits.rim() > Fx::ZERO {
        // A blow on a corner at a speed u spins a body of reach r at about u / r.
        let turn = (closing / b.traits.reach).min(limits::SPIN.max / rate);
        need.after_blow = (turn / MOST_TURN_AFTER_BLOW).floor();
    }
    if !stirring.may_turn {
        return need;
    }
    let slams = lands
        && closing > time_step.part_of(SLAM)
        && contact.count > 1
        && joined == [Joined::Not; 2];
    need.for_tumbling = i32::from(slams);
    let is_flat = contact.is_flat(b.traits.reuse_distance);
    for (side, (own, other)) in [(a, b), (b, a)].into_iter().enumerate() {
        let turn = visible_turn(own, normal, is_flat, joined[side]);
        let count = |most: Fx| (turn / most).floor().min(MOST_SLICES) + 1;
        let strikes = other.traits.is_dynamic() && turn > MOST_PADDLE_TURN;
        let is_paddle = !own.traits.is_dynamic() || joined[side] >= Joined::ToWhatIsFixed;
        let is_upright = own.frame.turning.dot(normal).abs() > turn * fx!(0.7);
        if strikes && is_paddle {
            need.slices = need.slices.max(count(MOST_PADDLE_TURN));
        } else if turn > time_step.part_of(MOST_TURN)
            && is_upright
            && contact.warm.give > 0
            && care.is_close
        {
            need.slices = need.slices.max(count(MOST_TOP_TURN));
        } else if turn > time_step.part_of(MOST_TURN) || strikes && lands {
            need.for_tumbling = need.for_tumbling.max(count(MOST_TURN));
        }
        let is_wheel = joined[side] != Joined::Not && own.traits.is_spindle();
        // A pile that a being shoves from the side does not balance on that being, and is not worth the cost.
        let is_beside = !care.is_close
            && !own.traits.is_lopsided()
            && gravity.dot(normal).abs() * 4 < gravity.length_bound();
        need.rocks |= turn > time_step.part_of(LEAST_TURN)
            && !is_wheel
            && !is_flat
            && !is_beside
            && rocks_on(own, other);
    }
    need
}

/// Whether a body may be in stable balance on one or two points: it is weighted or hollow, or lies on something round.
fn rocks_on(own: &Proxy, other: &Proxy) -> bool {
    own.traits.is_dynamic() && (own.traits.is_lopsided() || other.traits.is_round)
}

/// How far a body turns in a tick, leaving out what changes nothing for a contact.
fn visible_turn(body: &Proxy, normal: Vec3, is_flat: bool, joined: Joined) -> Fx {
    let (traits, mut turning) = (&body.traits, body.frame.turning);
    if traits.rim() == Fx::ZERO {
        return Fx::ZERO;
    }
    let axis = body.frame.basis.0[1].to_fx();
    let tilt = axis.dot(normal).abs();
    if is_flat {
        turning -= normal * normal.dot(turning);
    } else if traits.is_spindle() && tilt < if joined == Joined::Not { fx!(0.05) } else { fx!(0.7) }
    {
        // It rolls on its side. The joints' own solver follows a wheel's tumbling.
        turning -= axis * axis.dot(turning);
    }
    let flung = if joined == Joined::Not { Fx::ZERO } else { body.frame.surge / traits.reach };
    turning.length() + flung.min(Fx::ONE)
}

impl Couple<'_> {
    /// Whether either body may be rocking, so that an old contact will not do.
    pub(super) fn rocks(&self, contact: &Contact) -> bool {
        (rocks_on(self.a, self.b) || rocks_on(self.b, self.a))
            && !contact.is_flat(self.b.traits.reuse_distance)
    }
}
