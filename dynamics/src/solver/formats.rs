//! The solver's number formats, and the constants in them.
//!
//! An island's scale `s` drops that many fraction bits from speeds and from movement alike, so
//! every formula that links the two holds as it is.

use crate::contact::{COEFFICIENT_BITS, MAX_SCALE, MOVEMENT_BITS};
use crate::tuning;
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::lanes::{Q, V3};
use ninepin_fixed::narrow::{from_fx, shift_down};
use ninepin_fixed::{Fx, fx};

pub const SPEED_BITS: u32 = 22;
pub const RESPONSE_BITS: u32 = 19;
pub const RATE_BITS: u32 = 20;

/// Speeds, spins and impulses: ±512 × 2^s, in steps of 0.24 µm/s × 2^s.
pub type Speed<L> = Q<L, SPEED_BITS>;
/// Gaps, slips and movement within the tick: ±32 m × 2^s.
pub type Length<L> = Q<L, MOVEMENT_BITS>;
pub type Movement<L> = V3<L, MOVEMENT_BITS>;
/// Lever arms, which are never scaled: ±256 m.
pub type Arm<L> = V3<L, ARM_BITS>;
/// Spin gained for each unit of impulse: ±4,096 per metre. A 1 cm cube's is at most 520.
pub type Response<L> = V3<L, RESPONSE_BITS>;
/// Shares and components of directions: ±2.
pub type Ratio<L> = Q<L, 30>;
pub type Direction<L> = V3<L, 30>;
/// Coefficients of friction, and rows' masses as multiples of the pair's: ±128.
pub type Coefficient<L> = Q<L, COEFFICIENT_BITS>;
/// Per second: ±2,048. Also the inverses of rows' masses.
pub type Rate<L> = Q<L, RATE_BITS>;

/// A summed impulse stops here, so that two of them, or one and a speed, still add up.
pub const MAX_IMPULSE: i32 = 1 << 29;

/// The least `s` with `speed × agility < 512 × 2^s`.
pub fn scale_for(speed: Fx, agility: Fx) -> u8 {
    let over = (speed * agility).floor() as u32 >> (31 - SPEED_BITS);
    ((u32::BITS - over.leading_zeros()) as u8).min(MAX_SCALE)
}

/// A value that had `from` bits dropped, with `to` dropped instead.
#[inline(always)]
pub fn rescale(value: i32, from: u8, to: u8) -> i32 {
    if from == to {
        return value;
    }
    shift_down(i64::from(value) << from, to.into()).clamp((-MAX_IMPULSE).into(), MAX_IMPULSE.into())
        as i32
}

/// A damped spring as one substep sees it: the new impulse is `stiffness` times the rigid one that
/// would bring the speed to `-rate` times the error.
#[derive(Clone, Copy, Debug)]
pub struct Softness {
    pub rate: i32,
    pub stiffness: i32,
    /// How far it yields for each unit of impulse on a row of unit mass, in seconds, in Q30.
    pub compliance: i32,
}

impl Softness {
    pub fn new(frequency: Fx, damping_ratio: Fx, substep_rate: i32) -> Softness {
        let omega = Fx::PI * 2 * frequency;
        let damping = damping_ratio * 2 + omega / substep_rate;
        let spring = omega / substep_rate * damping;
        Softness {
            rate: from_fx(omega / damping, RATE_BITS),
            stiffness: from_fx(spring / (Fx::ONE + spring), 30),
            compliance: from_fx(Fx::from(substep_rate) / (omega * omega), 30),
        }
    }
}

/// How many substeps an island takes, as a multiple of the usual number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Usual = 1,
    Fine = 2,
}

/// What follows from the length of a substep.
#[derive(Debug)]
pub struct Constants {
    pub substep_rate: i32,
    pub contact: Softness,
    pub firm_contact: Softness,
    pub joint: Softness,
}

/// Those of each pace.
#[derive(Debug)]
pub struct Paces([Constants; 2]);

impl Paces {
    pub fn at(&self, pace: Pace) -> &Constants {
        &self.0[usize::from(pace == Pace::Fine)]
    }
}

impl Default for Paces {
    fn default() -> Paces {
        Paces([Pace::Usual, Pace::Fine].map(|pace| {
            let substep_rate = tuning::SUBSTEPS * tuning::TICK_RATE * pace as i32;
            let soft = |hertz: Fx, ratio| Softness::new(hertz * pace as i32, ratio, substep_rate);
            Constants {
                substep_rate,
                contact: soft(tuning::CONTACT_FREQUENCY, tuning::CONTACT_DAMPING_RATIO),
                firm_contact: soft(tuning::FIRM_CONTACT_FREQUENCY, tuning::CONTACT_DAMPING_RATIO),
                joint: soft(tuning::JOINT_FREQUENCY, tuning::JOINT_DAMPING_RATIO),
            }
        }))
    }
}

/// An error is clamped to this before it becomes a speed, which then cannot overflow.
pub const MAX_ERROR: Fx = fx!(0.5);
