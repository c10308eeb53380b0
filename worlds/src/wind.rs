//! The world's one wind.

use crate::beings::{heading_of, share_of, smoothstep};
use crate::file::{Fields, FileError, Unit, Value};
use crate::motion::{phase, read_period, yaw};
use crate::{Error, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};

/// A change of wind takes this many ticks.
const CHANGE: u32 = 120;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Wind {
    /// The heading that it blows along, and its speed: before the last change, and after.
    means: [[Fx; 2]; 2],
    changed: u64,
    gust: Fx,
    veer: Fx,
    period: u32,
}

pub(crate) fn read_velocity(value: &Value) -> Result<Vec3, FileError> {
    let velocity = limits::WIND
        .check_length(value.vector(Unit::Speed)?)
        .map_err(|error| value.error(error))?;
    if velocity.y == Fx::ZERO {
        Ok(velocity)
    } else {
        Err(value.error("the wind is level, so its y must be 0"))
    }
}

impl Wind {
    /// The `[wind]` table.
    pub fn read(fields: Fields) -> Result<Wind, FileError> {
        let fields = fields.only(&["velocity", "gust", "veer", "period"])?;
        let velocity = fields.or("velocity", Vec3::ZERO, read_velocity)?;
        Ok(Wind {
            means: [[heading_of(velocity), velocity.length()]; 2],
            changed: 0,
            gust: fields.or("gust", Fx::ZERO, |it| it.between(Unit::Plain, Fx::ZERO, Fx::ONE))?,
            veer: fields.or("veer", Fx::ZERO, |it| it.between(Unit::Angle, Fx::ZERO, Fx::PI))?,
            period: fields.or("period", 1200, read_period)?,
        })
    }

    fn mean(&self, tick: u64) -> [Fx; 2] {
        let share = smoothstep(share_of(
            tick.saturating_sub(self.changed).min(CHANGE.into()) as u32,
            CHANGE,
        ));
        [0, 1].map(|k| self.means[0][k] + (self.means[1][k] - self.means[0][k]) * share)
    }

    /// The level unit vector toward where it comes from.
    pub fn upwind(&self, tick: u64) -> Vec3 {
        yaw(self.mean(tick)[0] + self.veer * phase(tick, 1, self.period.into()).sin()) * -Vec3::Z
    }
}

impl Scene {
    /// The wind's velocity now, with its gusts. It is the same everywhere.
    pub fn wind(&self) -> Vec3 {
        let (wind, tick) = (&self.state.wind, self.tick());
        let speed = Some(wind.mean(tick)[1]).filter(|&speed| speed != Fx::ZERO);
        let gusting =
            |speed: Fx| speed * (Fx::ONE + wind.gust * phase(tick, 3, wind.period.into()).sin());
        speed.map_or(Vec3::ZERO, |speed: Fx| -wind.upwind(tick) * gusting(speed))
    }

    /// Has the wind's mean come round to the level part of a velocity, over 2 s.
    pub fn set_wind(&mut self, velocity: Vec3) -> Result<(), Error> {
        let (velocity, tick) = (limits::WIND.check_length(velocity.level())?, self.tick());
        let [heading, speed] = self.state.wind.mean(tick);
        let heading = heading_of(yaw(heading) * Vec3::Z);
        let turn =
            if velocity == Vec3::ZERO { Fx::ZERO } else { heading_of(yaw(-heading) * velocity) };
        (self.state.wind.means, self.state.wind.changed) =
            ([[heading, speed], [heading + turn, velocity.length()]], tick);
        Ok(())
    }
}
