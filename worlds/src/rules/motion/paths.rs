//! Closed Catmull-Rom splines, and flight along one. Their ticks and tick rates are those of [beats](beat_rate).

use super::file::read_offset;
use super::keys::{FlightSpec, OfFacing};
use crate::file::{Fields, FileError, Keys};
use crate::scene::{beat_rate, heading_of, share_of, yaw};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_POINTS: usize = 4096;
/// A bank follows the turn over this many sixtieths of a second each way, since a spline's curvature jumps at its points.
const BANK_TIME: u64 = 20;

pub(super) fn scaled(fields: &Fields, length: Fx, scale: Fx) -> Result<Fx, FileError> {
    limits::DISTANCE.check(length * scale).map_err(|error| fields.error(error).mendable())
}

/// The tick at which each leg ends. The last leads back to the first point.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Legs(Vec<u32>);

impl Legs {
    pub(super) fn new(lengths: impl Iterator<Item = Fx>, speed: Fx, rate: TickRate) -> Legs {
        let mut end = 0;
        let sixtieths =
            lengths.map(|length| (length * 60 / speed + fx!(0.5)).floor().clamp(1, 500_000));
        let add = |sixtieths: i32| {
            end += rate.ticks_in_sixtieths(sixtieths as u64);
            end.min(u32::MAX.into()) as u32
        };
        Legs(sixtieths.map(add).collect())
    }

    pub(super) fn period(&self) -> u64 {
        self.0.last().map_or(1, |&end| end.max(1).into())
    }

    fn ticks(&self, leg: usize) -> u32 {
        let end = |leg: Option<usize>| leg.and_then(|leg| self.0.get(leg).copied()).unwrap_or(0);
        end(Some(leg)).saturating_sub(end(leg.checked_sub(1))).clamp(1, 1_000_000)
    }

    /// The leg that it is on, and how far along.
    fn find(&self, ticks: u64) -> (usize, Fx) {
        let ticks = (ticks % self.period()) as u32;
        let leg = self.0.partition_point(|&end| end <= ticks);
        let left = self.0.get(leg).map_or(0, |end| end.saturating_sub(ticks));
        (leg, Fx::ONE - share_of(left, self.ticks(leg)))
    }

    /// Its place and its velocity. `knot` gives each point, and the velocity there if that is set.
    pub(super) fn follow(
        &self,
        ticks: u64,
        rate: i32,
        knot: &dyn Fn(usize) -> (Vec3, Option<Vec3>),
    ) -> (Vec3, Vec3) {
        let (count, (leg, s)) = (self.0.len().max(1), self.find(ticks));
        let span = self.ticks(leg) as i32;
        let [(from, start), (to, end)] = [leg, leg + 1].map(|k| {
            let (before, k, after) = ((k + count - 1) % count, k % count, (k + 1) % count);
            let through = || {
                (knot(after).0 - knot(before).0) * rate
                    / (self.ticks(before) + self.ticks(k)) as i32
            };
            (knot(k).0, knot(k).1.unwrap_or_else(through) * span / rate)
        });
        let (square, cube) = ((to - from) * 3 - start * 2 - end, start + end - (to - from) * 2);
        (
            from + (start + (square + cube * s) * s) * s,
            (start + (square * 2 + cube * s * 3) * s) * rate / span,
        )
    }
}

pub(super) fn round(points: &[Vec3]) -> impl Iterator<Item = Fx> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| (to - from).length())
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Flight {
    /// From the first, which is where the part is.
    points: Vec<Vec3>,
    legs: Legs,
    speed: Fx,
    bank: Fx,
    facing: Fx,
    landing: Option<Landing>,
    /// The turn from the frame that its points are in to the parent's, if up is not +y.
    #[serde(default)]
    pub tilt: Option<Quat>,
}

/// The second point and the last are then upwind and downwind of the first.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Landing {
    ticks: u32,
    run: Fx,
    flare: Fx,
}

impl Flight {
    pub fn read(fields: &Keys<FlightSpec>, scale: Fx) -> Result<Flight, FileError> {
        let (list, speed) = (fields.through().require()?, fields.speed().get()?);
        if !(2..=MAX_POINTS).contains(&list.list()?.len()) {
            return Err(list.error("a flight goes through 2 to 4,096 places"));
        }
        let mut points = list
            .list()?
            .map(|it| read_offset(&it, scale))
            .collect::<Result<Vec<_>, FileError>>()?;
        let (run, flare) =
            (scaled(fields, fields.approach().get()?, scale)?, fields.flare().get()?);
        let landing = fields.perch().value().map(|it| it.beats()).transpose()?;
        let landing = landing.map(|ticks| Landing { ticks, run, flare });
        let lengths = if landing.is_some() {
            // It gains and loses its speed evenly along the run, which so takes twice as long.
            let [out, back] =
                [points[0], points[points.len() - 1]].map(|it| it.length().max(run) + run / 2);
            let lengths = Vec::from_iter(
                [run * 2, out]
                    .into_iter()
                    .chain(round(&points).take(points.len() - 1))
                    .chain([back, run * 2]),
            );
            points = [&[Vec3::ZERO; 2], &points[..], &[Vec3::ZERO]].concat();
            lengths
        } else {
            points.insert(0, Vec3::ZERO);
            round(&points).collect()
        };
        let (legs, bank) = (
            Legs::new(lengths.into_iter(), speed, beat_rate(fields.tick_rate())),
            fields.bank().get()?,
        );
        Ok(Flight {
            points,
            legs,
            speed,
            bank,
            facing: OfFacing::of(fields).facing().get()?,
            landing,
            tilt: None,
        })
    }

    pub fn period(&self) -> u64 {
        self.legs.period() + self.landing.map_or(0, |it| it.ticks.into())
    }

    /// The same flight, for a place where this turn takes +y to up.
    pub fn tilted(&self, tilt: Quat) -> Flight {
        Flight {
            points: self.points.iter().map(|&it| tilt.inverse() * it).collect(),
            tilt: Some(tilt),
            ..self.clone()
        }
    }

    /// From its first point. `upwind` is the heading that the wind comes from.
    pub fn pose(&self, ticks: u64, tick_rate: TickRate, upwind: &dyn Fn() -> Fx) -> Pose {
        let (rate, spread) = (tick_rate.per_second(), tick_rate.ticks_in_sixtieths(BANK_TIME));
        let (last, upwind) =
            (self.points.len().saturating_sub(1), self.landing.map_or(Fx::ZERO, |_| upwind()));
        let Some(ticks) =
            (ticks % self.period()).checked_sub(self.landing.map_or(0, |it| it.ticks.into()))
        else {
            return Pose::new(Vec3::ZERO, yaw(upwind - self.facing));
        };
        let (ahead, rise) = (yaw(upwind) * Vec3::Z, Vec3::Y / 3);
        let knot = |k: usize| match self.landing {
            Some(_) if k == 0 => (Vec3::ZERO, Some(Vec3::ZERO)),
            Some(it) if k == 1 => ((ahead + rise) * it.run, Some((ahead + rise) * self.speed)),
            Some(it) if k == last => ((rise - ahead) * it.run, Some((ahead - rise) * self.speed)),
            _ => (self.points.get(k).copied().unwrap_or_default(), None),
        };
        let ((at, velocity), (leg, share)) =
            (self.legs.follow(ticks, rate, &knot), self.legs.find(ticks));
        let by_perch = self.landing.filter(|_| leg == 0 || leg == last);
        let heading = if by_perch.is_some() { upwind } else { heading_of(velocity) };
        let aloft = by_perch.map_or(Fx::ONE, |_| if leg == 0 { share } else { Fx::ONE - share });
        let flare = by_perch
            .filter(|_| leg == last)
            .map_or(Fx::ZERO, |it| it.flare * (share * Fx::PI).sin());
        let pitch = velocity.y.atan2(velocity.level().length()) * aloft + flare;

        let around = [ticks + spread, ticks + self.legs.period() * spread - spread];
        let [after, before] = around.map(|ticks| self.legs.follow(ticks, rate, &knot).1);
        let sideways = (yaw(heading) * Vec3::X).dot(after - before) * rate / (2 * spread as i32);
        let bank = sideways.atan2(fx!(9.81)).min(self.bank).max(-self.bank) * aloft;
        let attitude =
            Quat::from_axis_angle(Vec3::X, -pitch) * Quat::from_axis_angle(Vec3::Z, -bank);
        Pose::new(at, yaw(heading) * attitude * yaw(-self.facing))
    }
}
