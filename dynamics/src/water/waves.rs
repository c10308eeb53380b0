//! Waves on deep water, as a function of place and tick.

use super::Water;
use crate::clock::USUAL_RATE;
use crate::{Error, limits};
use ninepin_fixed::{Fx, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};

/// An endless train of sine waves. They go as fast as on deep water on Earth, with a period of whole sixtieths of a second.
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
        Ok(Wave { height, length, way, ticks: (period * USUAL_RATE + fx!(0.5)).floor() as u32 })
    }

    /// Its height, its length, its way and its period in sixtieths of a second, to draw it. The surface is raised by
    /// height / 2 × sin 2π(way · place / length − time / period).
    pub fn figures(&self) -> (Fx, Fx, Vec3, u32) {
        (self.height, self.length, self.way, self.ticks)
    }
}

impl Water {
    /// The same water with waves on it, at a place and a tick of 1/60 s. Their flow dies away with depth.
    pub fn with_waves(self, waves: &[Wave], place: Vec3, tick: u64) -> Water {
        self.with_waves_at_rate(waves, place, tick, TickRate::Hz60)
    }

    /// The same at a tick of any rate.
    pub fn with_waves_at_rate(
        mut self,
        waves: &[Wave],
        place: Vec3,
        tick: u64,
        rate: TickRate,
    ) -> Water {
        // In 1/120 s.
        let time = tick.wrapping_mul((2 * USUAL_RATE / rate.per_second()) as u64);
        let depth = (self.level - place.y).clamp(Fx::ZERO, fx!(1000));
        for wave in waves {
            let (ticks, length) =
                (wave.ticks.clamp(1, 1 << 20) as i32, wave.length.max(limits::WAVE_LENGTH.min));
            let turns = wave.way.dot(place) / length
                - Fx::from((time % (2 * ticks) as u64) as i32) / (2 * ticks);
            let (sin, cos) = (Fx::from_bits(turns.to_bits() & 0xffff_ffff) * Fx::PI * 2).sin_cos();
            // e⁻ˣ is near (1 + x/4)⁻⁴.
            let fade = Fx::ONE / (Fx::ONE + Fx::PI * depth / (length * 2));
            let speed = wave.height * Fx::PI * USUAL_RATE / ticks * (fade * fade) * (fade * fade);
            self.level += wave.height / 2 * sin;
            self.flow += (wave.way * sin - Vec3::Y * cos) * speed;
        }
        self
    }
}
