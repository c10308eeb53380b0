//! Gradient noise.

use super::*;
use ninepin_fixed::{Noise, fx};

const SCALES: [f64; 3] = [0.125, 0.63, 0.96];

fn mixed(bits: u64) -> u64 {
    Random::new(bits).next_u64()
}

fn gradient(dimensions: usize, hash: u64) -> DVec3 {
    let pick = |count: u64| (((hash >> 32) * count) >> 32) as usize;
    let [a, b] = [1, 2].map(|bit| if hash & bit == 0 { 1.0 } else { -1.0 });
    DVec3::from(match dimensions {
        1 => [a * (pick(16) + 1) as f64, 0.0, 0.0],
        2 => [[2.0 * a, b, 0.0], [a, 2.0 * b, 0.0]][pick(2)],
        _ => [[a, b, 0.0], [0.0, a, b], [b, 0.0, a]][pick(3)],
    })
}

/// The sum over a cell's corners of a weight times `value`, which is given the corner's sides and the offset from it.
fn over_corners(offsets: &[f64], value: impl Fn([u64; 3], DVec3) -> f64) -> f64 {
    let corner = |index: u64| {
        let (sides, mut weight, mut from) =
            ([0, 1, 2].map(|axis| index >> axis & 1), 1.0, DVec3::ZERO);
        for (axis, offset) in offsets.iter().enumerate() {
            from[axis] = offset - sides[axis] as f64;
            let t = 1.0 - from[axis].abs();
            weight *= 6.0 * t.powi(5) - 15.0 * t.powi(4) + 10.0 * t.powi(3);
        }
        weight * value(sides, from)
    };
    (0..1 << offsets.len()).map(corner).sum::<f64>() * SCALES[offsets.len() - 1]
}

fn in_floats(seed: u64, octaves: u32, lacunarity: f64, gain: f64, place: &[Fx]) -> f64 {
    let mut keys = Random::new(mixed(seed));
    let (mut sum, mut total) = (0.0, 0.0);
    for octave in 0..octaves as i32 {
        let frequency = lacunarity.powi(octave).min(LIMIT);
        let split = |coordinate: &Fx| {
            // A whole frequency is applied in integers, so that a far place keeps its fraction.
            let bits = i128::from(coordinate.to_bits()) * frequency as i128;
            let rest = f64::from(bits as u32) * ULP
                + coordinate.f() * frequency.fract()
                + 0.618 * f64::from(octave);
            (((bits >> 32) + rest.floor() as i128) as u64, rest - rest.floor())
        };
        let (cells, offsets): (Vec<u64>, Vec<f64>) = place.iter().map(split).unzip();
        let key = keys.next_u64();
        let layer = over_corners(&offsets, |sides, from| {
            let corner = cells.iter().zip(sides).map(|(cell, side)| cell.wrapping_add(side));
            gradient(place.len(), corner.fold(key, |hash, cell| mixed(hash.wrapping_add(cell))))
                .dot(from)
        });
        sum += gain.powi(octave) * layer;
        total += gain.powi(octave);
    }
    sum / total
}

fn samples(noise: Noise, place: Vec3) -> [Fx; 3] {
    [noise.sample_1d(place.x), noise.sample_2d(place.xy()), noise.sample_3d(place)]
}

#[test]
fn noise_is_within_one_ulp_of_the_same_sum_in_floats() {
    sweep(|s| {
        let (seed, gain) = (s.random.next_u64(), s.between(0, 1));
        let (place, octaves, lacunarity) = match s.case % 8 {
            0 => (s.vector(), 1 + s.random.below(32), s.random.range(1, 17).into()),
            1..4 => (s.vector(), 1, fx!(2)),
            _ => (s.vector_under(6), 1 + s.random.below(5), s.between(1, 3)),
        };
        let found = samples(Noise::new(seed).fractal(octaves, lacunarity, gain), place);
        for (axis, name) in ["sample_1d", "sample_2d", "sample_3d"].into_iter().enumerate() {
            let truth =
                in_floats(seed, octaves, lacunarity.f(), gain.f(), &place.to_array()[..=axis]);
            s.check(name, 1.0, found[axis], truth);
        }
    });
}

#[test]
fn no_choice_of_gradients_takes_noise_past_one() {
    // A cell is symmetric about its middle, so one corner's part of it stands for all.
    let steps = || (0..=40).map(|step| f64::from(step) / 80.0);
    for dimensions in 1..=3 {
        let best = |_, from: DVec3| {
            let size = from.abs();
            [
                16.0 * size.x,
                size.element_sum() + size.max_element(),
                size.element_sum() - size.min_element(),
            ][dimensions - 1]
        };
        let places =
            steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| [x, y, z])));
        let most = places.map(|place| over_corners(&place[..dimensions], best)).fold(0.0, f64::max);
        assert!((0.94..=1.0).contains(&most), "{most} in {dimensions} dimensions");
    }
}

#[test]
fn noise_is_centred_fills_its_range_and_owes_nothing_to_the_next_seed() {
    let mut s = Sweep::new();
    let places: Vec<Vec3> = (0..20_000).map(|_| s.vector_under(20)).collect();
    for axis in 0..3 {
        let values =
            |seed| places.iter().map(move |&place| samples(Noise::new(seed), place)[axis].f());
        let mean = |sum: f64| sum / places.len() as f64;
        let variance = mean(values(0).map(|value| value * value).sum());
        // Four standard errors.
        let doubt = 4.0 / (places.len() as f64).sqrt();
        assert!((0.2..0.4).contains(&variance.sqrt()), "{variance}");
        assert!(mean(values(0).sum()).abs() < doubt * variance.sqrt());
        assert!(mean(values(0).zip(values(1)).map(|(a, b)| a * b).sum()).abs() < doubt * variance);
        assert!((0.75..=1.0).contains(&values(0).map(f64::abs).fold(0.0, f64::max)));
    }
}

#[test]
fn noise_and_its_slope_are_continuous_across_cells() {
    sweep(|s| {
        let (noise, axis) = (Noise::new(s.random.next_u64()), s.case as usize % 3);
        let mut place = s.vector() / 2;
        place[axis] = place[axis].round();
        let step = Vec3::AXES[axis] / 16384;
        let [before, at, after] =
            [place - step, place, place + step].map(|place| samples(noise, place));
        for size in 0..3 {
            let (left, right) =
                ((at[size] - before[size]) * 16384, (after[size] - at[size]) * 16384);
            assert!(
                left.abs() < fx!(2.001) && (left - right).abs() < fx!(0.0001),
                "{left} and {right}"
            );
        }
        assert_eq!(samples(noise, place.round()), [Fx::ZERO; 3]);
    });
}

#[test]
fn fractal_settings_are_clamped() {
    let (noise, place) = (Noise::new(5), Vec3::splat(fx!(1.3)));
    let with = |octaves, lacunarity, gain| samples(noise.fractal(octaves, lacunarity, gain), place);
    assert_eq!([with(0, fx!(2), Fx::HALF), with(9, fx!(2), Fx::MIN)], [samples(noise, place); 2]);
    assert_eq!(with(u32::MAX, Fx::MAX, Fx::MAX), with(32, fx!(16), Fx::ONE));
    assert_eq!(with(3, Fx::MIN, Fx::HALF), with(3, Fx::ONE, Fx::HALF));
}
