//! Rocking and steady spin. Every phase is zero as a loop begins, so a loop closes on itself and never jolts.

use super::file::read_offset;
use super::keys::{MotionSpec, SwaySpec};
use crate::file::{FileError, Keys, Unit, Value};
use crate::scene::{beat_rate, beats, ticks_in_rounds};
use ninepin_dynamics::{Rock, Sway, phase};
use ninepin_fixed::{Fx, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_SWAYS: usize = 16;
/// A spin is held as the whole ticks that up to this many turns take, so one of whole turns a minute closes exactly.
const MOST_TURNS: i32 = 3600;

pub(super) fn read_rock(
    motion: &Keys<MotionSpec>,
    [outer, own]: [Fx; 2],
) -> Result<Rock, FileError> {
    let (list, period) = (motion.rock().require()?, motion.period().get()?);
    // Where a round is no whole number of ticks, two make up the period.
    let rate = motion.tick_rate();
    let ticks = ticks_in_rounds(period.into(), rate);
    let rounds = (beats(ticks, rate) / u64::from(period)) as u32;
    let sway = |value: &Value| {
        let fields = SwaySpec::read(value.table()?)?;
        fields
            .cycles()
            .value()
            .map(|it| it.count(period * 10 / beat_rate(rate).per_second() as u32))
            .transpose()?;
        Ok(Sway {
            tilt: fields.about().get()? * fields.angle().get()?,
            travel: fields.travel().value().map_or(Ok(Vec3::ZERO), |it| read_offset(&it, outer))?,
            cycles: fields.cycles().get()? * rounds,
            is_gust: fields.gust().get()?,
        })
    };
    if list.one_or_more().len() > MAX_SWAYS {
        return Err(list.error("this is past the limit on the terms of a rocking, 16"));
    }
    let sways = list.one_or_more().iter().map(sway).collect::<Result<_, FileError>>()?;
    Ok(Rock {
        period: ticks as u32,
        pivot: motion.pivot().value().map_or(Ok(Vec3::ZERO), |it| read_offset(&it, own))?,
        sways,
    })
}

/// About an axis of the part's own.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spin {
    axis: Vec3,
    turns: u32,
    ticks: u64,
}

impl Spin {
    pub fn read(value: &Value) -> Result<Spin, FileError> {
        let spin = if value.is_list() {
            value.vector(Unit::Spin)?
        } else {
            Vec3::Y * value.number(Unit::Spin)?
        };
        let rate = spin.map(|c| c.clamp(fx!(-1000), fx!(1000))).length();
        let axis = spin.normalized().filter(|_| (fx!(0.001)..=fx!(120)).contains(&rate));
        let axis = axis.ok_or_else(|| {
            value.error("this is past the limit on a steady spin, 0.001 to 120 rad/s")
        })?;
        let period = Fx::PI * (2 * value.tick_rate().per_second()) / rate;
        let ticks = |turns: i32| (period * turns + fx!(0.5)).floor();
        // Within what rounding has done to the rate, the fewest turns are the best.
        let rounding = Fx::ULP * 8 * (Fx::ONE + period + period / rate);
        let error = |&turns: &i32| (Fx::from(ticks(turns)) / turns - period).abs().max(rounding);
        let exact = (1..=MOST_TURNS).find(|turns| error(turns) == rounding);
        let turns = exact.or_else(|| (1..=MOST_TURNS).min_by_key(error)).unwrap_or(1);
        Ok(Spin { axis, turns: turns as u32, ticks: ticks(turns) as u64 })
    }

    /// One turn, to the nearest tick.
    pub fn period(&self) -> u64 {
        self.ticks.saturating_add((self.turns / 2).into()) / u64::from(self.turns.max(1))
    }

    pub fn turn(&self, ticks: u64) -> Quat {
        Quat::from_axis_angle(self.axis, phase(ticks, self.turns.into(), self.ticks))
    }
}
