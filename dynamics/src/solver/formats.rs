//! The solver's number formats, and the constants in them.
//!
//! An island's scale `s` drops that many fraction bits from speeds and from movement alike, so
//! every formula that links the two holds as it is.

use crate::clock::{TimeStep, USUAL_RATE};
use crate::contact::{COEFFICIENT_BITS, MAX_SCALE, MOVEMENT_BITS};
use crate::tuning;
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::lanes::{Q, ScaledBits, V3};
use ninepin_fixed::narrow::{from_fx, shift_down};
use ninepin_fixed::{Fx, Vec3, fx};

pub const SPEED_BITS: u32 = 22;
pub const RESPONSE_BITS: u32 = 19;
pub const LIGHTNESS_BITS: u32 = 20;
pub const RATE_BITS: u32 = 16;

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
/// The inverses of rows' masses, as multiples of the pair's: ±2,048.
pub type Lightness<L> = Q<L, LIGHTNESS_BITS>;
/// Per second: ±32,768.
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

/// The same for a joint: it aims at `rate` times its error, and yields by `compliance` for each unit of impulse on a unit
/// of mass.
#[derive(Clone, Copy, Debug)]
pub struct JointSoftness {
    pub rate: ScaledBits,
    pub compliance: ScaledBits,
}

impl JointSoftness {
    fn new(frequency: Fx, damping_ratio: Fx, substep_rate: i32) -> JointSoftness {
        let turn = Fx::PI * 2 * frequency / substep_rate;
        let damping = damping_ratio * 2 + turn;
        JointSoftness {
            rate: ScaledBits::from_fx(turn * substep_rate / damping),
            compliance: ScaledBits::from_fx(turn * damping).reciprocal(),
        }
    }
}

/// How many substeps an island takes in 1/60 s: the usual number, doubled so many times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pace(i8);

impl Pace {
    pub const COUNT: usize = Pace::FINEST.place() + 1;
    pub const JOINTED_COUNT: usize = Pace::FINEST_JOINTED.place() + 1;
    /// No island with a contact has either of these.
    pub const QUARTER: Pace = Pace(-2);
    pub const HALF: Pace = Pace(-1);
    pub const USUAL: Pace = Pace(0);
    pub const FINE: Pace = Pace(1);
    pub const FINEST_JOINTED: Pace = Pace(3);
    pub const FINEST: Pace = Pace(6);
    pub const SLOW: [Pace; 2] = [Pace::QUARTER, Pace::HALF];

    pub fn all() -> impl Iterator<Item = Pace> {
        (Pace::QUARTER.0..=Pace::FINEST.0).map(Pace)
    }

    /// Those that a joint may ask for.
    pub fn of_joints() -> impl Iterator<Item = Pace> {
        Pace::all().take(Pace::JOINTED_COUNT)
    }

    pub fn doubled(times: u32) -> Pace {
        Pace(times.min(Pace::FINEST.0 as u32) as i8)
    }

    pub const fn doublings(self) -> i32 {
        self.0 as i32
    }

    /// Its place in [`Pace::all`].
    pub const fn place(self) -> usize {
        (self.0 - Pace::QUARTER.0) as usize
    }

    pub const fn substeps(self) -> i32 {
        (tuning::SUBSTEPS / 4) << self.place()
    }

    /// How many a step has.
    pub fn substeps_in(self, time_step: TimeStep) -> i32 {
        time_step.share_of(self.substeps())
    }

    /// The least that gives a step a whole substep.
    pub fn least(time_step: TimeStep) -> Pace {
        if time_step == TimeStep::Usual { Pace::QUARTER } else { Pace::HALF }
    }

    pub const fn substep_rate(self) -> i32 {
        self.substeps() * USUAL_RATE
    }

    /// What a rate comes to in one substep. Each divisor is a constant, which is quicker.
    #[inline]
    pub fn in_a_substep(self, rate: Vec3) -> Vec3 {
        match self.0 {
            -2 => rate / const { Pace(-2).substep_rate() },
            -1 => rate / const { Pace(-1).substep_rate() },
            0 => rate / const { Pace(0).substep_rate() },
            1 => rate / const { Pace(1).substep_rate() },
            _ => rate / self.substep_rate(),
        }
    }
}

/// What follows from the length of a substep.
#[derive(Debug)]
pub struct Constants {
    pub pace: Pace,
    pub substep_rate: i32,
    /// A gap is clamped to this before it becomes a speed, which then cannot overflow.
    pub widest_gap: Fx,
    pub contact: Softness,
    pub firm_contact: Softness,
    pub jointed_contact: Softness,
    pub loop_joint: JointSoftness,
    pub outer_joint: JointSoftness,
}

impl Constants {
    fn new(pace: Pace, joints_pace: Pace) -> Constants {
        let (substep_rate, times) = (pace.substep_rate(), 1 << pace.0.max(0));
        let soft = |(hertz, damping_ratio): (Fx, Fx)| {
            Softness::new(hertz * times, damping_ratio, substep_rate)
        };
        Constants {
            pace,
            substep_rate,
            widest_gap: (Fx::ONE / times).min(fx!(0.5)),
            contact: soft((tuning::CONTACT_FREQUENCY, tuning::CONTACT_DAMPING_RATIO)),
            firm_contact: soft((tuning::FIRM_CONTACT_FREQUENCY, tuning::CONTACT_DAMPING_RATIO)),
            jointed_contact: soft(tuning::JOINTED_CONTACT),
            loop_joint: JointSoftness::new(
                tuning::LOOP_FREQUENCY * (1 << joints_pace.0.max(0)),
                tuning::LOOP_DAMPING_RATIO,
                substep_rate,
            ),
            outer_joint: JointSoftness::new(
                tuning::NET_FREQUENCY * joints_pace.substeps() / tuning::SUBSTEPS,
                tuning::NET_DAMPING_RATIOS[joints_pace.0.max(0) as usize],
                substep_rate,
            ),
        }
    }
}

/// Those of each pace, with each pace of its joints, once they have been needed.
#[derive(Debug, Default)]
pub struct Paces([[Option<Constants>; Pace::JOINTED_COUNT]; Pace::COUNT]);

impl Paces {
    pub fn at(&mut self, pace: Pace, joints_pace: Pace) -> &Constants {
        let known = &mut self.0[pace.place()][joints_pace.place()];
        known.get_or_insert_with(|| Constants::new(pace, joints_pace))
    }
}
