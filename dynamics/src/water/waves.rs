//! Waves on deep water, as a function of place and tick.

use super::Water;
use crate::tuning::TICK_RATE;
use crate::{Error, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// An endless train of sine waves. They go as fast as on deep water on Earth, with a period of whole ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wave {
    height: Fx,
    length: Fx,
    way: Vec3,
    ticks: u32,
}

impl Wave {
    /// With a height from trough to crest, a length from crest to crest, and the way that they go.
    pub fn new(height: Fx, length: Fx, way: Vec3) -> Result<Wave, Error> {
        limits::STEEPNESS.check(height / limits::WAVE_LENGTH.check(length)?)?;
        let way =
            way.level().normalized().ok_or(Error::NoDirection("a wave's way across the water"))?;
        let period = (Fx::PI * 2 * length / fx!(9.81)).sqrt();
        Ok(Wave { height, length, way, ticks: (period * TICK_RATE + fx!(0.5)).floor() as u32 })
    }

    /// Its height, its length, its way and its period in ticks, to draw it. The surface is raised by
    /// height / 2 × sin 2π(way · place / length − tick / period).
    pub fn figures(&self) -> (Fx, Fx, Vec3, u32) {
        (self.height, self.length, self.way, self.ticks)
    }
}

impl Water {
    /// The same water with waves on it, at a place and a tick. Their flow dies away with depth.
    pub fn with_waves(mut self, waves: &[Wave], place: Vec3, tick: u64) -> Water {
        let depth = (self.level - place.y).clamp(Fx::ZERO, fx!(1000));
        for wave in waves {
            let (ticks, length) =
                (wave.ticks.clamp(1, 1 << 20) as i32, wave.length.max(limits::WAVE_LENGTH.min));
            let turns =
                wave.way.dot(place) / length - Fx::from((tick % ticks as u64) as i32) / ticks;
            let (sin, cos) = (Fx::from_bits(turns.to_bits() & 0xffff_ffff) * Fx::PI * 2).sin_cos();
            // e⁻ˣ is near (1 + x/4)⁻⁴.
            let fade = Fx::ONE / (Fx::ONE + Fx::PI * depth / (length * 2));
            let speed = wave.height * Fx::PI * TICK_RATE / ticks * (fade * fade) * (fade * fade);
            self.level += wave.height / 2 * sin;
            self.flow += (wave.way * sin - Vec3::Y * cos) * speed;
        }
        self
    }
}
