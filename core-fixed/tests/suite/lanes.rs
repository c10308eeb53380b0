//! Each lane operation against the portable back end, and the portable one against integers.

use ninepin_fixed::Simd;
use ninepin_fixed::lanes::{
    Integers, Kernel, Lanes, Pack, Q, Scaled, ScaledBits, WIDTH, angle_of, clamp_to_disc,
    inverse_root, reciprocal,
};
use ninepin_fixed::narrow::I3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn pack() -> impl Strategy<Value = Pack> {
    let any_size = (any::<i32>(), 0..32_u32).prop_map(|(bits, down)| bits >> down);
    let lane = prop_oneof![8 => any_size, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    proptest::array::uniform8(lane).prop_map(Pack)
}

#[derive(Clone, Copy)]
struct EveryOperation([Pack; WIDTH], u32, Pack);

impl Kernel for EveryOperation {
    type Output = Vec<(&'static str, Pack)>;
    fn run<L: Lanes>(self) -> Self::Output {
        let EveryOperation(packs, bits, counts) = self;
        let rows = packs.map(|pack| L::load(&pack));
        let [a, b, c, d, ..] = rows;
        let (ab, cd) = (a.mul_wide(b), c.mul_wide(d));
        let mut results = vec![
            ("splat", L::splat(a.as_slice()[3])),
            ("add", a.add(b)),
            ("sub", a.sub(b)),
            ("min", a.min(b)),
            ("max", a.max(b)),
            ("abs", a.abs()),
            ("and", a.and(b)),
            ("or", a.or(b)),
            ("xor", a.xor(b)),
            ("shl", a.shl(bits - 1)),
            ("shr", a.shr(bits - 1)),
            ("shl_by", a.shl_by(L::load(&counts).sub(L::splat(1)))),
            ("shr_by", a.shr_by(L::load(&counts).sub(L::splat(1)))),
            ("shr_by any count", a.shr_by(b)),
            ("bit_length", a.bit_length()),
            ("less", a.less(b)),
            ("select", a.less(b).select(c, d)),
            ("any", L::splat(a.less(b).and(c.less(d)).and(a.less(d)).any().into())),
            ("narrow", L::narrow(ab, bits)),
            ("wide_add", L::narrow(L::wide_add(ab, cd), bits)),
            ("wide_sub", L::narrow(L::wide_sub(ab, cd), bits)),
            ("narrow_by", L::narrow_by(ab, L::load(&counts))),
        ];
        results.extend(L::transpose(rows).map(|column| ("transpose", column)));
        results.into_iter().map(|(name, lanes)| (name, lanes.store())).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(2), ..Default::default() })]

    #[test]
    fn every_back_end_matches_the_portable_one(
        packs in proptest::array::uniform8(pack()),
        bits in 1..=32_u32,
        counts in proptest::array::uniform8(1..=32),
    ) {
        let kernel = EveryOperation(packs, bits, Pack(counts));
        for simd in Simd::all() {
            prop_assert_eq!(simd.run(kernel), Simd::OFF.run(kernel), "{}", simd.name());
        }
    }

    #[test]
    fn a_narrowed_product_is_the_exact_one_rounded_half_up(a in pack(), b in pack(), bits in 1..=32_u32) {
        let product = Pack::narrow(a.mul_wide(b), bits);
        for lane in 0..WIDTH {
            let twice = 2 * i128::from(a.0[lane]) * i128::from(b.0[lane]);
            prop_assert_eq!(product.0[lane], (twice + (1 << bits)).div_euclid(2 << bits) as i32);
        }
    }

    #[test]
    fn a_reciprocal_is_right_to_the_last_bits(value in pack()) {
        let inverse = reciprocal(Q(value));
        for lane in 0..WIDTH {
            let truth = 2f64.powi(44) / f64::from(value.0[lane].clamp(1 << 14, 1000 << 20));
            prop_assert!((f64::from(inverse.get(lane)) - truth).abs() <= 1.0 + truth * 1e-8);
        }
    }

    #[test]
    fn an_inverse_root_is_right_to_a_millionth(value in pack()) {
        let square = value.max(Pack::splat(1 << 6)).min(Pack::splat((1 << 30) - 1));
        let inverse = inverse_root(Q(square));
        for lane in 0..WIDTH {
            let truth = 2f64.powi(24 + 9) / f64::from(square.0[lane]).sqrt();
            prop_assert!((f64::from(inverse.get(lane)) - truth).abs() <= 1.0 + truth * 1e-6);
        }
    }

    #[test]
    fn scaled_numbers_are_right_to_25_bits_at_any_size(
        a in pack(),
        b in pack(),
        exponents in proptest::array::uniform2(proptest::array::uniform8(-60..60)),
    ) {
        let value = |bits: ScaledBits| f64::from(bits.mantissa) * 2f64.powi(bits.exponent);
        let (own, other) = (Scaled::new(a, Pack(exponents[0])), Scaled::new(b, Pack(exponents[1])));
        for (lane, (up, others)) in exponents[0].into_iter().zip(exponents[1]).enumerate() {
            let x = f64::from(a.0[lane]) * 2f64.powi(up);
            let y = f64::from(b.0[lane]) * 2f64.powi(others);
            let is_near = |found: Scaled<Pack>, truth: f64, size: f64| (value(found.get(lane)) - truth).abs() <= size / 2f64.powi(25);
            let size = x.abs().max(y.abs());
            prop_assert!(is_near(own + other, x + y, size) && is_near(own - other, x - y, size));
            prop_assert!(is_near(own * other, x * y, (x * y).abs()));
            prop_assert!(is_near(own.min(other), x.min(y), size) && is_near(own.max(other), x.max(y), size));
            prop_assert!(x == 0.0 || is_near(own.abs().inverse_root(), x.abs().powf(-0.5), x.abs().powf(-0.5)));
            let fixed = (value(own.get(lane)) * 256.0).clamp(-2f64.powi(30), 2f64.powi(30));
            prop_assert!((f64::from(own.to_fixed::<8>().get(lane)) - fixed).abs() <= 0.5);
            prop_assert_eq!(own.get(lane), ScaledBits::new(a.0[lane].into(), up));
        }
    }

    #[test]
    fn an_angle_in_lanes_is_right_to_a_ten_millionth_of_a_radian(turns in proptest::array::uniform8(any::<i32>())) {
        let radians = |turns: i32| f64::from(turns) / 2f64.powi(32) * std::f64::consts::TAU;
        let [y, x] = [f64::sin, f64::cos].map(|of| Q(Pack(turns.map(|it| (of(radians(it)) * 2f64.powi(29)) as i32))));
        for (found, truth) in angle_of([x, y]).0.0.into_iter().zip(turns) {
            prop_assert!(radians(found.wrapping_sub(truth)).abs() < 1e-7);
        }
    }

    #[test]
    fn a_narrow_vectors_length_and_direction_are_right_to_the_last_bits(bits in pack()) {
        let vector = I3([0, 1, 2].map(|k| bits.0[k] >> 2));
        let length = vector.0.iter().map(|&c| f64::from(c).powi(2)).sum::<f64>().sqrt();
        prop_assert!((f64::from(vector.length()) - length).abs() <= 2.0);
        prop_assert_eq!(vector.direction().is_none(), length == 0.0);
        for (found, own) in vector.direction().into_iter().flat_map(|it| it.0.0).zip(vector.0) {
            prop_assert!((f64::from(found) - f64::from(own) / length * 2f64.powi(30)).abs() <= 2.0);
        }
    }

    #[test]
    fn a_disc_shortens_only_what_is_longer(x in pack(), y in pack(), radius in pack()) {
        let (x, y, radius) = (x.shr(2), y.shr(2), radius.shr(2).abs());
        let ([u, v], _) = clamp_to_disc([Q::<_, 22>(x), Q(y)], Q(radius));
        for lane in 0..WIDTH {
            let [x, y, radius] = [x, y, radius].map(|pack| f64::from(pack.0[lane]));
            let share = (radius / x.hypot(y).max(1e-9)).min(1.0);
            let error = (f64::from(u.get(lane)) - x * share).hypot(f64::from(v.get(lane)) - y * share);
            prop_assert!(error <= 1.5 + radius * 1e-5, "{x} {y} {radius}: {error}");
        }
    }

    #[test]
    fn a_lane_of_the_disc_does_not_depend_on_its_neighbours(x in pack(), y in pack(), radius in pack()) {
        let inputs = [x.shr(2), y.shr(2), radius.shr(2).max(Pack::splat(0))];
        let clamp = |[x, y, radius]: [Pack; 3]| clamp_to_disc([Q::<_, 22>(x), Q(y)], Q(radius));
        let ([u, v], long) = clamp(inputs);
        for lane in 0..WIDTH {
            let ([alone_u, alone_v], alone_long) = clamp(inputs.map(|pack| Pack::splat(pack.0[lane])));
            prop_assert_eq!((u.get(lane), v.get(lane), long.get(lane)), (alone_u.get(0), alone_v.get(0), alone_long.get(0)));
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn avx2_is_chosen_where_the_processor_has_it() {
    assert_eq!(Simd::best().name() == "avx2", is_x86_feature_detected!("avx2"));
}
