//! Powers, roots, logarithms and hyperbolic functions.

use super::fine::Fine;
use crate::{Fx, Vec2};

/// Up to this exponent a power is found by squaring, which is exact for whole numbers. Its error grows with the exponent.
const MOST_SQUARED: u32 = 64;

impl Fx {
    /// eˣ, within 1 ulp. It saturates above 21.49, and is 0 below -22.88.
    pub fn exp(self) -> Fx {
        self.fine().exp().round()
    }

    /// 2ˣ, within 1 ulp. It is exact for a whole number from -32 to 30.
    pub fn exp2(self) -> Fx {
        self.fine().exp2().round()
    }

    /// eˣ − 1, within 1 ulp.
    pub fn exp_m1(self) -> Fx {
        (self.fine().exp() - Fine::ONE).round()
    }

    /// The natural logarithm, within 1 ulp. Zero or less gives [`Fx::MIN`].
    pub fn ln(self) -> Fx {
        self.fine().ln().round()
    }

    /// ln(1 + x), within 1 ulp. -1 or less gives [`Fx::MIN`].
    pub fn ln_1p(self) -> Fx {
        (self.fine() + Fine::ONE).ln().round()
    }

    /// The logarithm to base 2, within 1 ulp. Zero or less gives [`Fx::MIN`].
    pub fn log2(self) -> Fx {
        self.fine().ln_times(Fine::LOG2_E).round()
    }

    /// The logarithm to base 10, within 1 ulp. Zero or less gives [`Fx::MIN`].
    pub fn log10(self) -> Fx {
        const LOG10_E: Fine = Fine(fixed::types::I64F64::LOG10_E.to_bits());
        self.fine().ln_times(LOG10_E).round()
    }

    /// The logarithm to `base`, within 1 ulp. If either is zero or less it gives [`Fx::MIN`]. A base of 1 is a division
    /// by zero.
    pub fn log(self, base: Fx) -> Fx {
        if self <= Fx::ZERO || base <= Fx::ZERO {
            return Fx::overflowed(true);
        }
        // ln x / ln b, with both magnified so that a base near 1 keeps its significant bits.
        const MAGNIFIED: Fine = Fine::whole(1 << 40);
        (self.fine().ln_times(MAGNIFIED) / base.fine().ln_times(MAGNIFIED)).round()
    }

    /// `self` to a whole power, within 1 ulp. A whole number to a positive power is exact. 0⁰ is 1, and zero to a negative
    /// power is [`Fx::MAX`].
    pub fn powi(self, exponent: i32) -> Fx {
        let size = self.fine().abs();
        let mut remaining = exponent.unsigned_abs();
        let mut power = Fine::ONE;
        if remaining > MOST_SQUARED {
            power = size.ln_times(Fine::whole(exponent.into())).exp();
        } else {
            let mut square = if exponent < 0 { Fine::ONE / size } else { size };
            while remaining > 0 {
                if remaining & 1 == 1 {
                    power = power * square;
                }
                square = square * square;
                remaining >>= 1;
            }
        }
        power.negated_if(self < Fx::ZERO && exponent & 1 == 1).round()
    }

    /// `self` to any power, within 1 ulp. A whole exponent gives [`Fx::powi`]. With any other, a negative number gives 0,
    /// as it does in [`Fx::sqrt`].
    #[doc(alias = "pow")]
    pub fn powf(self, exponent: Fx) -> Fx {
        if exponent.fract() == Fx::ZERO {
            self.powi(exponent.floor())
        } else if self < Fx::ZERO {
            Fx::ZERO
        } else {
            // xʸ = e^(y ln x).
            self.fine().ln_times(exponent.fine()).exp().round()
        }
    }

    /// The cube root, within 1 ulp.
    pub fn cbrt(self) -> Fx {
        let root = self.fine().abs().ln_times(Fine::fraction(1, 3)).exp();
        root.negated_if(self < Fx::ZERO).round()
    }

    /// √(x² + y²), within ½ ulp, even if the squares would not fit.
    pub fn hypot(self, other: Fx) -> Fx {
        Vec2::new(self, other).length()
    }

    /// The hyperbolic sine, (eˣ − e⁻ˣ) / 2, within 1 ulp.
    pub fn sinh(self) -> Fx {
        let growth = self.fine().abs().exp();
        (growth - Fine::ONE / growth).scaled(-1).negated_if(self < Fx::ZERO).round()
    }

    /// The hyperbolic cosine, (eˣ + e⁻ˣ) / 2, within 1 ulp.
    pub fn cosh(self) -> Fx {
        let growth = self.fine().abs().exp();
        (growth + Fine::ONE / growth).scaled(-1).round()
    }

    /// The hyperbolic tangent, (1 − e⁻²ˣ) / (1 + e⁻²ˣ), within 1 ulp.
    pub fn tanh(self) -> Fx {
        let decay = (-self.fine().abs().scaled(1)).exp();
        ((Fine::ONE - decay) / (Fine::ONE + decay)).negated_if(self < Fx::ZERO).round()
    }

    /// The inverse hyperbolic sine, ln(x + √(x² + 1)), within 1 ulp.
    pub fn asinh(self) -> Fx {
        let x = self.fine().abs();
        (x + (x * x + Fine::ONE).sqrt()).ln().negated_if(self < Fx::ZERO).round()
    }

    /// The inverse hyperbolic cosine, ln(x + √(x² − 1)), within 1 ulp. A number under 1 gives 0.
    pub fn acosh(self) -> Fx {
        let x = self.fine().max(Fine::ONE);
        (x + (x * x - Fine::ONE).sqrt()).ln().round()
    }

    /// The inverse hyperbolic tangent, (ln(1 + x) − ln(1 − x)) / 2, within 1 ulp. At ±1 and beyond, it saturates.
    pub fn atanh(self) -> Fx {
        let x = self.fine();
        ((Fine::ONE + x).ln() - (Fine::ONE - x).ln()).scaled(-1).round()
    }
}
