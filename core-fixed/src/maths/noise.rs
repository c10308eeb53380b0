//! Seeded gradient noise.

use super::fine::Fine;
use crate::{Fx, Random, Vec2, Vec3};
use serde::{Deserialize, Serialize};

const MOST_OCTAVES: u32 = 32;
const MOST_LACUNARITY: Fx = Fx::from_int(16);
/// Any coordinate times this still fits a [`Fine`].
const MOST_FREQUENCY: Fine = Fine::whole(1 << 31);
/// Each octave's grid is moved by this much more than the last, so that their zeros do not fall together.
const OCTAVE_SHIFT: Fine = Fine::fraction(618, 1000);

/// Perlin's gradient noise: a smooth random function of a place, from -1 to 1.
///
/// It has about one hill or hollow in each unit of distance, so scale a place to choose their size. It does not repeat.
/// With one octave it is 0 wherever every coordinate is a whole number. It holds no changing state, so places may be asked for in
/// any order.
///
/// ```
/// use ninepin_fixed::{Noise, fx, vec2};
///
/// let hills = Noise::new(7).fractal(4, fx!(2), fx!(0.5));
/// let height = hills.sample_2d(vec2!(120, -35) / 50) * 10;
/// assert!(height.abs() <= fx!(10));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "perlin", alias = "PerlinNoise")]
pub struct Noise {
    seed: u64,
    octaves: u32,
    lacunarity: Fx,
    gain: Fx,
}

impl Noise {
    /// Noise of one octave, whose every value follows from `seed`.
    pub const fn new(seed: u64) -> Noise {
        Noise { seed, octaves: 1, lacunarity: Fx::from_int(2), gain: Fx::HALF }
    }

    /// The weighted mean of several layers of noise. Each has `lacunarity` times the frequency of the last, and `gain` times
    /// its weight. The usual values are 2 and 0.5.
    ///
    /// The octaves are clamped from 1 to 32, the lacunarity from 1 to 16, and the gain from 0 to 1. No frequency goes over 2³¹.
    #[doc(alias = "fbm", alias = "octaves")]
    pub const fn fractal(self, octaves: u32, lacunarity: Fx, gain: Fx) -> Noise {
        Noise { seed: self.seed, octaves, lacunarity, gain }
    }

    /// The value at a place on a line, such as a time. It is within 1 ulp, while the place times each frequency is under 10,000
    /// or the lacunarity is a whole number.
    pub fn sample_1d(&self, place: Fx) -> Fx {
        self.sample(&[place])
    }

    /// The value at a place in a plane. It is within 1 ulp, on the same terms as [`Noise::sample_1d`].
    pub fn sample_2d(&self, place: Vec2) -> Fx {
        self.sample(&place.to_array())
    }

    /// The value at a place in space. It is within 1 ulp, on the same terms as [`Noise::sample_1d`].
    pub fn sample_3d(&self, place: Vec3) -> Fx {
        self.sample(&place.to_array())
    }

    /// Σ gainⁿ noiseₙ(lacunarityⁿ place + n shift) / Σ gainⁿ.
    fn sample(&self, place: &[Fx]) -> Fx {
        let lacunarity = self.lacunarity.clamp(Fx::ONE, MOST_LACUNARITY).fine();
        let gain = self.gain.clamp01().fine();
        let mut keys = Random::new(mixed(self.seed));
        let (mut frequency, mut weight, mut shift) = (Fine::ONE, Fine::ONE, Fine::ZERO);
        let (mut sum, mut total_weight) = (Fine::ZERO, Fine::ZERO);
        for _ in 0..self.octaves.clamp(1, MOST_OCTAVES) {
            let mut axes = [Axis::ORIGIN; 3];
            for (axis, coordinate) in axes.iter_mut().zip(place) {
                *axis = Axis::at(coordinate.fine() * frequency + shift);
            }
            sum = sum + blend(&axes[..place.len()], 0, keys.next_u64(), [0; 3]) * weight;
            total_weight = total_weight + weight;
            frequency = (frequency * lacunarity).min(MOST_FREQUENCY);
            weight = weight * gain;
            shift = shift + OCTAVE_SHIFT;
        }
        (sum * scale(place.len()) / total_weight).round()
    }
}

/// One coordinate of a place in the grid.
#[derive(Clone, Copy)]
struct Axis {
    cell: u64,
    /// How far into the cell it is, from 0 to 1.
    offset: Fine,
    /// The weight of the cell's far side, which has no slope or curvature at either side.
    fade: Fine,
}

impl Axis {
    const ORIGIN: Axis = Axis { cell: 0, offset: Fine::ZERO, fade: Fine::ZERO };

    fn at(coordinate: Fine) -> Axis {
        let offset = Fine((coordinate.0 as u64).into());
        Axis { cell: (coordinate.0 >> 64) as u64, offset, fade: offset.smootherstep() }
    }
}

fn mixed(bits: u64) -> u64 {
    Random::new(bits).next_u64()
}

/// Blends gradient · offset over the cell's corners. The first `chosen` axes each have a side chosen already, and those are
/// in the `hash` and in the bits of the `offsets`.
fn blend(axes: &[Axis], chosen: usize, hash: u64, offsets: [i128; 3]) -> Fine {
    let Some(axis) = axes.get(chosen) else {
        return corner(axes.len(), hash, offsets);
    };
    let side = |step: u8| {
        let mut offsets = offsets;
        offsets[chosen] = (axis.offset - Fine::whole(step.into())).0;
        let cell = axis.cell.wrapping_add(step.into());
        blend(axes, chosen + 1, mixed(hash.wrapping_add(cell)), offsets)
    };
    side(0).lerp(side(1), axis.fade)
}

/// gradient · offset, where the hash picks the gradient. Its two lowest bits are signs, and its top half picks the rest.
fn corner(dimensions: usize, hash: u64, [x, y, z]: [i128; 3]) -> Fine {
    let pick = |count: u64| ((hash >> 32) * count) >> 32;
    let (first, second) = match dimensions {
        // Slopes from ±1 to ±16.
        1 => (x * i128::from(pick(16) + 1), 0),
        // The eight knight's moves.
        2 => [(2 * x, y), (x, 2 * y)][pick(2) as usize],
        // The middles of a cube's twelve edges.
        _ => [(x, y), (y, z), (z, x)][pick(3) as usize],
    };
    Fine(first).negated_if(hash & 1 != 0) + Fine(second).negated_if(hash & 2 != 0)
}

/// Brings the blend within ±1. It is greatest when every gradient points at the place: 8 in one dimension, under √(5/2) in two,
/// and 1.037 in three.
fn scale(dimensions: usize) -> Fine {
    match dimensions {
        1 => const { Fine::fraction(1, 8) },
        2 => const { Fine::fraction(63, 100) },
        _ => const { Fine::fraction(96, 100) },
    }
}
