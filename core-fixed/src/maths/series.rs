//! Exponentials, logarithms and trigonometry to about 60 bits.
//!
//! Each brings its argument into a short range, and then sums a Taylor series until its terms are under 2⁻⁶⁴.

use super::fine::Fine;
use fixed::types::I2F126;

/// 1 / n!, from n = 0.
const INVERSE_FACTORIALS: [Fine; 20] = {
    let mut table = [Fine::ONE; 20];
    let mut n = 1;
    while n < table.len() {
        table[n] = Fine(table[n - 1].0 / n as i128);
        n += 1;
    }
    table
};

/// 1 / (2n + 1), from n = 0.
const INVERSE_ODDS: [Fine; 24] = {
    let mut table = [Fine::ONE; 24];
    let mut n = 1;
    while n < table.len() {
        table[n] = Fine::fraction(1, 2 * n as i64 + 1);
        n += 1;
    }
    table
};

/// c₀ + c₁x + c₂x² + …, by Horner's rule, where the c are every `stride`th entry of `table`.
fn polynomial(table: &[Fine], stride: usize, x: Fine) -> Fine {
    table.iter().step_by(stride).rev().fold(Fine::ZERO, |sum, &coefficient| sum * x + coefficient)
}

/// sin(x) / x and cos(x), for |x| ≤ π/4.
fn sinc_cos(x: Fine) -> (Fine, Fine) {
    let square = -(x * x);
    (polynomial(&INVERSE_FACTORIALS[1..], 2, square), polynomial(&INVERSE_FACTORIALS, 2, square))
}

impl Fine {
    pub fn exp2(self) -> Fine {
        // 2ˣ = 2ⁿ e^((x − n) ln 2), for the nearest whole n. Past ±70 the result is 0 or saturated.
        let power = self.clamp(Fine::whole(-70), Fine::whole(70));
        let whole = ((power + Fine::HALF).0 >> 64) as i32;
        let rest = (power - Fine::whole(whole.into())) * Fine::LN_2;
        polynomial(&INVERSE_FACTORIALS[..16], 1, rest).scaled(whole)
    }

    pub fn exp(self) -> Fine {
        (self * Fine::LOG2_E).exp2()
    }

    /// The logarithm. A number that is not positive gives the least value.
    pub fn ln(self) -> Fine {
        self.ln_times(Fine::ONE)
    }

    /// `factor` × ln(`self`). The factor goes in first, so that a tiny logarithm keeps its significant bits.
    pub fn ln_times(self, factor: Fine) -> Fine {
        if self <= Fine::ZERO {
            return -factor.scaled(128);
        }
        // With x = 2ⁿ m and √½ ≤ m < √2:  ln x = n ln 2 + 2z (1 + z²/3 + z⁴/5 + …),  z = (m − 1) / (m + 1).
        let mut power = self.magnitude();
        if self.scaled(-power) >= Fine::SQRT_2 {
            power += 1;
        }
        let near_one = self.scaled(-power);
        let excess = near_one - Fine::ONE;
        let inverse_mean = Fine::TWO / (near_one + Fine::ONE);
        let z = (excess * inverse_mean).scaled(-1);
        let series = polynomial(&INVERSE_ODDS[..13], 1, z * z);
        factor * (Fine::whole(power.into()) * Fine::LN_2) + factor * excess * inverse_mean * series
    }

    /// The nearest whole number of periods of 2^`doublings` × π/2, and the rest, with 126 − `doublings` fraction bits.
    fn reduced(self, doublings: u32) -> (i128, i128) {
        const PERIOD: i128 = I2F126::FRAC_PI_2.to_bits();
        let extra_bits = 62 - doublings;
        let coarse_period = PERIOD >> extra_bits;
        let count = self.0.saturating_add(coarse_period / 2).div_euclid(coarse_period);
        // Both terms overflow, but their difference is small, so it comes out right.
        (count, (self.0 << extra_bits).wrapping_sub(count.wrapping_mul(PERIOD)))
    }

    /// The same angle, from -π to π.
    pub fn wrapped(self) -> Fine {
        Fine(self.reduced(2).1).scaled(-60)
    }

    pub fn sin_cos(self) -> (Fine, Fine) {
        let (quadrant, rest) = self.reduced(0);
        let rest = Fine(rest).scaled(-62);
        let (sinc, cos) = sinc_cos(rest);
        let sin = sinc * rest;
        match quadrant & 3 {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        }
    }

    pub fn tan(self) -> Fine {
        // Near a pole the sine of the rest is the divisor, and is tiny. So both parts are taken 2⁶² times as large.
        let (quadrant, rest) = self.reduced(0);
        let (sinc, cos) = sinc_cos(Fine(rest).scaled(-62));
        let (sin, cos) = (sinc * Fine(rest), cos.scaled(62));
        if quadrant & 1 == 0 { sin / cos } else { -(cos / sin) }
    }

    /// The angle of the point (`x`, `self`), from -π to π. The origin gives 0.
    pub fn atan2(self, x: Fine) -> Fine {
        // In the first octant, atan t = t (1 − t²/3 + t⁴/5 − …). Above tan(π/8), atan t = π/4 + atan((t − 1) / (t + 1)).
        let (rise, run) = (self.abs(), x.abs());
        let mut slope = rise.min(run) / rise.max(run);
        let mut angle = Fine::ZERO;
        if slope > Fine::SQRT_2 - Fine::ONE {
            slope = (slope - Fine::ONE) / (slope + Fine::ONE);
            angle = Fine::PI.scaled(-2);
        }
        angle = angle + slope * polynomial(&INVERSE_ODDS, 1, -(slope * slope));
        if rise > run {
            angle = Fine::FRAC_PI_2 - angle;
        }
        if x.is_negative() {
            angle = Fine::PI - angle;
        }
        angle.negated_if(self.is_negative())
    }
}
