//! Numbers with units, such as `"20 cm"`.

use ninepin_fixed::{Fx, Wide};

/// What a number measures. A bare number is in metres, kilograms, seconds and radians.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unit {
    Plain,
    Length,
    Mass,
    Density,
    Time,
    Rate,
    Angle,
    Speed,
    Spin,
    Acceleration,
}

#[derive(Clone, Copy)]
enum Factor {
    /// A power of ten. It moves the decimal point, so `"20 cm"` has the very bits of `0.2`.
    Ten(i32),
    Ratio(i32, i32),
    PiOver(i32),
}

impl Unit {
    fn spellings(self) -> &'static [(&'static str, Factor)] {
        use Factor::{PiOver, Ratio, Ten};
        match self {
            Unit::Plain => &[("%", Ten(-2))],
            Unit::Length => &[("m", Ten(0)), ("cm", Ten(-2)), ("mm", Ten(-3)), ("km", Ten(3))],
            Unit::Mass => &[("kg", Ten(0)), ("g", Ten(-3)), ("t", Ten(3))],
            Unit::Density => &[("kg/m3", Ten(0)), ("g/cm3", Ten(3))],
            Unit::Time => &[("s", Ten(0)), ("ms", Ten(-3)), ("min", Ratio(60, 1))],
            Unit::Rate => &[("/s", Ten(0)), ("Hz", Ten(0))],
            Unit::Angle => &[("rad", Ten(0)), ("deg", PiOver(180)), ("°", PiOver(180))],
            Unit::Speed => &[("m/s", Ten(0)), ("cm/s", Ten(-2)), ("km/h", Ratio(5, 18))],
            Unit::Spin => &[("rad/s", Ten(0)), ("deg/s", PiOver(180)), ("rpm", PiOver(30))],
            Unit::Acceleration => &[("m/s2", Ten(0))],
        }
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        self.spellings().iter().map(|spelling| spelling.0)
    }

    /// A decimal, perhaps with an exponent, perhaps followed by a unit.
    pub(super) fn parse(self, text: &str) -> Result<Fx, Fault> {
        let (digits, exponent, unit) = split(text)?;
        let factor = match self.spellings().iter().find(|spelling| is_unit(&unit, spelling.0)) {
            Some(spelling) => spelling.1,
            None if unit.is_empty() => Factor::Ten(0),
            None => return Err(Fault::Unit(unit)),
        };
        let shifted = |by: i32| decimal(&digits, exponent + by);
        let value = match factor {
            Factor::Ten(power) => shifted(power)?,
            Factor::Ratio(times, over) => shifted(0)?.wide_mul(times.into()) / Fx::from(over),
            Factor::PiOver(over) => shifted(0)?.wide_mul(Fx::PI) / Fx::from(over),
        };
        if value.abs() == Fx::MAX { Err(Fault::TooLarge) } else { Ok(value) }
    }
}

/// A number in whichever unit it names, for where it is not known what it measures.
pub(super) fn parse_any(text: &str) -> Option<Wide> {
    use Unit::*;
    const FORCES: &[&str] = &["N", "Nm", "Ns", "Nms", "N/m", "Nm/rad"];
    let units = [Plain, Length, Mass, Density, Time, Rate, Angle, Speed, Spin, Acceleration];
    let small = units.iter().find_map(|unit| unit.parse(text).ok());
    small.map(Wide::from).or_else(|| parse_wide(text, FORCES).ok())
}

/// A force, a torque or the like, whose unit has these spellings and may begin with k, M or G.
pub(super) fn parse_wide(text: &str, spellings: &[&str]) -> Result<Wide, Fault> {
    let (digits, exponent, unit) = split(text)?;
    let plain = unit.replace(['·', '*', ' '], "");
    let is_base = |base: &str| spellings.iter().any(|spelling| is_unit(base, spelling));
    // A small `m` would be milli.
    let prefixes = [("", 0), ("k", 3), ("K", 3), ("M", 6), ("G", 9)].into_iter();
    let mut known = prefixes
        .filter(|(prefix, _)| plain.is_empty() || plain.strip_prefix(prefix).is_some_and(is_base));
    let exponent = exponent + known.next().ok_or(Fault::Unit(unit))?.1;
    match decimal(&digits, exponent) {
        Err(Fault::TooLarge) => Ok(decimal(&digits, exponent - 9)?.wide_mul(1_000_000_000.into())),
        small => small.map(Wide::from),
    }
}

/// Letter case does not count, except where it makes mega of milli.
fn is_unit(written: &str, spelling: &str) -> bool {
    written.eq_ignore_ascii_case(spelling) && !["Mm", "Ms"].contains(&written)
}

/// The digits, the exponent and the unit.
fn split(text: &str) -> Result<(String, i32, String), Fault> {
    let text = text.trim().replace('−', "-");
    let (digits, rest) = split_while(&text, |c| c.is_ascii_digit() || "+-._".contains(c));
    let (exponent, rest) = match rest.strip_prefix(['e', 'E']) {
        Some(rest) => split_while(rest, |c| c.is_ascii_digit() || "+-".contains(c)),
        None => ("0", rest),
    };
    if rest.starts_with(',') {
        return Err(Fault::Comma);
    }
    let exponent: i32 = exponent.parse().map_err(|_| Fault::NotANumber)?;
    if !digits.contains(|c: char| c.is_ascii_digit()) {
        return Err(Fault::NotANumber);
    }
    let unit = rest.trim().replace('²', "2").replace('³', "3").replace('^', "");
    Ok((digits.replace('_', ""), exponent.clamp(-1000, 1000), unit))
}

fn decimal(digits: &str, exponent: i32) -> Result<Fx, Fault> {
    format!("{digits}e{exponent}").parse().map_err(|_| {
        let zeroed = digits.replace(|c: char| c.is_ascii_digit(), "0");
        if zeroed.parse::<Fx>().is_ok() { Fault::TooLarge } else { Fault::NotANumber }
    })
}

pub(super) enum Fault {
    NotANumber,
    Comma,
    TooLarge,
    Unit(String),
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}
