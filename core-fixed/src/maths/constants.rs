//! Named numbers. Each is the nearest [`Fx`] to its value.

use crate::Fx;

impl Fx {
    /// -1.
    pub const NEG_ONE: Fx = Fx::from_int(-1);
    /// ½.
    pub const HALF: Fx = Fx::from_bits(1 << 31);
    /// The step between any number and the next, which is [`Fx::ULP`].
    #[doc(alias = "MIN_POSITIVE")]
    pub const EPSILON: Fx = Fx::ULP;
    /// 2π, a whole turn.
    pub const TAU: Fx = Fx::literal("6.28318530717958647693");
    /// π/2.
    pub const FRAC_PI_2: Fx = Fx::literal("1.57079632679489661923");
    /// π/3.
    pub const FRAC_PI_3: Fx = Fx::literal("1.04719755119659774615");
    /// π/4.
    pub const FRAC_PI_4: Fx = Fx::literal("0.78539816339744830962");
    /// π/6.
    pub const FRAC_PI_6: Fx = Fx::literal("0.52359877559829887308");
    /// π/8.
    pub const FRAC_PI_8: Fx = Fx::literal("0.39269908169872415481");
    /// 1/π.
    pub const FRAC_1_PI: Fx = Fx::literal("0.31830988618379067154");
    /// 2/π.
    pub const FRAC_2_PI: Fx = Fx::literal("0.63661977236758134308");
    /// 2/√π.
    pub const FRAC_2_SQRT_PI: Fx = Fx::literal("1.12837916709551257390");
    /// √2.
    pub const SQRT_2: Fx = Fx::literal("1.41421356237309504880");
    /// 1/√2.
    pub const FRAC_1_SQRT_2: Fx = Fx::literal("0.70710678118654752440");
    /// e, the base of natural logarithms.
    pub const E: Fx = Fx::literal("2.71828182845904523536");
    /// ln 2.
    pub const LN_2: Fx = Fx::literal("0.69314718055994530942");
    /// ln 10.
    pub const LN_10: Fx = Fx::literal("2.30258509299404568402");
    /// log₂ e.
    pub const LOG2_E: Fx = Fx::literal("1.44269504088896340736");
    /// log₂ 10.
    pub const LOG2_10: Fx = Fx::literal("3.32192809488736234787");
    /// log₁₀ e.
    pub const LOG10_E: Fx = Fx::literal("0.43429448190325182765");
    /// log₁₀ 2.
    pub const LOG10_2: Fx = Fx::literal("0.30102999566398119521");
    /// (1 + √5) / 2.
    pub const GOLDEN_RATIO: Fx = Fx::literal("1.61803398874989484820");
    /// The Euler–Mascheroni constant, γ.
    pub const EULER_GAMMA: Fx = Fx::literal("0.57721566490153286061");
}
