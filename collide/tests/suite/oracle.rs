//! Distances, manifolds, casts and mass properties against parry3d-f64, for every pair of shapes
//! from 1 cm to 100 m. `PROPTEST_CASES` sets how many rounds of all the pairs are run.

use crate::twins::*;
use ninepin_collide::contact::{ARM_BITS, NarrowPhase, Pair};
use ninepin_collide::{Ray, RayHit};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Pose, Random, Vec3, fx, saturations};
use parry3d_f64::math::Pose as Iso;
use parry3d_f64::query::{self, ShapeCastOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

fn round() -> impl Strategy<Value = (Random, Fx)> {
    let sizes = vec![fx!(0.01), fx!(0.1), fx!(1), fx!(10), fx!(100)];
    (any::<u64>().prop_map(Random::new), proptest::sample::select(sizes))
}

/// 0.1 mm or 0.001% of the size, and less for the smallest.
fn tolerance(size: Fx) -> f64 {
    (size.to_f64() * 1e-5).max(1e-4).min(size.to_f64() * 1e-3)
}

/// A manifold takes depths within 0.01 mm of each other to be equal, which shows in the smallest.
fn depth_tolerance(size: Fx) -> f64 {
    tolerance(size).max(2e-5)
}

fn kinds(of_a: usize, of_b: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..of_a).flat_map(move |a| (0..of_b).map(move |b| (a, b)))
}

/// The nearest pair of pieces' distance. parry stops short on curved shapes, so where `normal`
/// provably parts a pair better than parry's normal does, the gap along it is taken.
fn distance(a: &Twins, b: &Twins, pose: Iso, normal: parry3d_f64::math::Vector) -> f64 {
    a.pairs(b, pose)
        .map(|pair| pair.parrys().1.max(pair.gap_along(normal)))
        .fold(f64::MAX, f64::min)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn distances_depths_normals_and_nearest_points_are_parrys((mut random, size) in round()) {
        for kinds in kinds(ALL, SOLID) {
            let (a, b) = (twins(&mut random, kinds.0, size), twins(&mut random, kinds.1, size));
            let spread = size * [1, 3][random.below(2) as usize];
            let (pose, tolerance) = (pose(&mut random, spread), tolerance(size));
            let found = a.ours.separation(&b.ours, pose, size * 9).unwrap();
            let (ours, normal) = (found.distance.to_f64(), float(found.normal));
            let truth = distance(&a, &b, iso(pose), normal);
            prop_assert!(ours < truth + tolerance || a.pieces.len() * b.pieces.len() > 1 && ours < 0.0, "{kinds:?}: {ours} for {truth}");
            let is_it = |pair: Pieces| (pair.gap_along(normal) - ours).abs() < tolerance && pair.parrys().1 < ours + tolerance;
            prop_assert!(a.pairs(&b, iso(pose)).any(is_it), "{kinds:?}: {ours} is not the gap along the normal; {truth}");
            if ours > 0.0 {
                let [on_a, on_b] = found.points.map(float);
                let off = a.distance_to(Iso::IDENTITY, on_a).max(b.distance_to(iso(pose), on_b));
                prop_assert!(off < tolerance, "{kinds:?}: a point is {off} off its shape");
            }
        }
        prop_assert_eq!(saturations(), 0);
    }

    #[test]
    fn manifolds_have_parrys_depth_and_points_on_both_shapes((mut random, size) in round()) {
        let mut narrow = NarrowPhase::default();
        for kinds in kinds(CONVEX, CONVEX) {
            let (a, b) = (twins(&mut random, kinds.0, size), twins(&mut random, kinds.1, size));
            let pair = Pair { pose: pose(&mut random, size), centre: Vec3::ZERO, travel: Vec3::ZERO, margin: size / 50, overlap: fx!(0.0005), slide: None };
            let (placed, tolerance) = (iso(pair.pose), tolerance(size));
            let pieces = a.pairs(&b, placed).next().unwrap();
            let theirs = pieces.parrys().1;
            let Some(manifold) = narrow.collide(&a.ours, &b.ours, &pair).first() else {
                // The lip of a ledge, up to 0.75 mm, makes no contact.
                prop_assert!(theirs > -0.00075, "{kinds:?}: missed an overlap of {theirs}");
                continue;
            };
            let (normal, gap) = (float(manifold.normal.to_fx()), to_fx(manifold.least_gap(), ARM_BITS).to_f64());
            if theirs < 0.0 {
                // Our normal parts them as well as parry's does, and our depth is true along it.
                let ours = pieces.gap_along(normal);
                prop_assert!(ours > theirs - tolerance, "{kinds:?}: {ours} against {theirs}");
                prop_assert!(gap >= ours - tolerance, "{kinds:?}: {gap} is deeper than {ours}");
                prop_assert!(gap <= ours + depth_tolerance(size), "{kinds:?}: {gap} for {ours}");
            }
            for point in &manifold.points {
                let on_b = placed.translation + float(point.arm.to_fx(ARM_BITS));
                let on_a = on_b - normal * to_fx(point.gap, ARM_BITS).to_f64();
                let off = b.distance_to(placed, on_b).max(a.distance_to(Iso::IDENTITY, on_a));
                prop_assert!(off < tolerance, "{kinds:?}: a point is {off} off its shape");
            }
        }
        prop_assert_eq!(saturations(), 0);
    }

    #[test]
    fn a_cast_shape_stops_where_parrys_distance_is_zero_and_has_its_depth_just_after((mut random, size) in round()) {
        let (mut narrow, mut hits) = (NarrowPhase::default(), 0);
        for kinds in kinds(ALL, SOLID) {
            let (a, b) = (twins(&mut random, kinds.0, size), twins(&mut random, kinds.1, size));
            let (aim, tolerance) = (pose(&mut random, size), tolerance(size));
            let mut way = vector(&mut random, -Fx::ONE, Fx::ONE);
            way.y = -way.y.abs() - Fx::from((kinds.0 == ALL - 1) as i32 * 3);
            let way = if random.below(4) == 0 { -Vec3::Y } else { way.normalized().unwrap() };
            let at = |gone: Fx| Pose { at: aim.at + way * (gone - size * 4), ..aim };
            let options = ShapeCastOptions::with_max_time_of_impact(size.to_f64() * 8.0);
            let theirs = a.pairs(&b, iso(at(Fx::ZERO))).filter_map(|it| {
                query::cast_shapes(&it.at_a, float(Vec3::ZERO), &**it.a, &it.at_b, float(way), &**it.b, options).unwrap()
            });
            let theirs = theirs.map(|hit| hit.time_of_impact).reduce(f64::min);
            let hit = a.ours.cast_shape(&b.ours, at(Fx::ZERO), way * size * 8);
            // If parry's cast stops sooner, it must have stopped short of any real overlap.
            if let Some(theirs) = theirs.filter(|theirs| hit.is_none_or(|hit| *theirs + tolerance < hit.distance.to_f64())) {
                let there = at(Fx::from_f64(theirs + tolerance).unwrap());
                let found = a.ours.separation(&b.ours, there, size).unwrap();
                prop_assert!(distance(&a, &b, iso(there), float(found.normal)) > -tolerance / 10.0, "{kinds:?}: passed {theirs}, {hit:?}");
            }
            let Some(hit) = hit else { continue };
            hits += 1;
            let (there, normal) = (iso(at(hit.distance)), float(hit.normal));
            let gap = distance(&a, &b, there, normal);
            prop_assert!(gap.abs() < tolerance, "{kinds:?}: it stops {gap} away");
            let off = a.distance_to(Iso::IDENTITY, float(hit.at)).max(b.distance_to(there, float(hit.at)));
            prop_assert!(off < tolerance, "{kinds:?}: the place is {off} off a shape");

            // Pressed in by 1 mm, or less if it is small, a step's manifolds have that depth.
            let pressed = Pose { at: at(hit.distance).at - hit.normal * fx!(0.001).min(size / 100), ..aim };
            let truth = a.ours.separation(&b.ours, pressed, size).unwrap();
            let pair = Pair { pose: pressed, centre: Vec3::ZERO, travel: Vec3::ZERO, margin: Fx::ZERO, overlap: fx!(0.0005), slide: None };
            let manifolds = narrow.collide(&a.ours, &b.ours, &pair);
            let deepest = manifolds.iter().flat_map(|it| &it.points).min_by_key(|point| point.gap);
            let least = deepest.map(|point| to_fx(point.gap, ARM_BITS).to_f64());
            // Ground pushes only upward, and lifts what has come in under it from the side.
            let is_under_ground = deepest.is_some_and(|point| {
                let (place, field) = (pressed.at + point.arm.to_fx(ARM_BITS), a.ours.local_bounds().grown(-size / 100_000));
                let place = Vec3 { y: place.y, ..place.greatest(field.min).least(field.max) };
                a.ours.height_at(place.x, place.z).is_some_and(|ground| place.y - ground < truth.distance * 2)
            });
            if kinds.0 == ALL - 1 && (hit.normal.y.min(truth.normal.y) < fx!(0.9) || is_under_ground) {
                continue;
            }
            // At a buried edge a triangle pushes along its own normal, by up to twice the depth.
            let truth = truth.distance.to_f64();
            let floor = if kinds.0 < SOLID { truth } else { 2.0 * truth - 0.001 };
            let may_be_a_lip = truth > -0.00075 && (least.is_none() || a.pieces.len() * b.pieces.len() > 1);
            let (depth, slack) = (least.unwrap_or(0.0), depth_tolerance(size));
            prop_assert!(depth > floor - slack && (may_be_a_lip || depth < truth + slack), "{kinds:?}: a depth of {least:?} for {truth}");
        }
        prop_assert!(hits > 8);
        prop_assert_eq!(saturations(), 0);
    }

    #[test]
    fn rays_and_points_meet_every_shape_where_parry_says((mut random, size) in round()) {
        for kind in (0..ALL).cycle().take(4 * ALL) {
            let (shape, tolerance) = (twins(&mut random, kind, size), tolerance(size));
            let (from, toward) = (vector(&mut random, -size * 2, size * 2), vector(&mut random, -size / 2, size / 2));
            let nearest = shape.ours.closest_point(from, size * 9).unwrap().distance.to_f64();
            prop_assert!((nearest.max(0.0) - shape.distance_to(Iso::IDENTITY, float(from))).abs() < tolerance, "{kind}");

            let hit = shape.ours.cast_ray(&Ray::new(from, toward - from, size * 3));
            // parry's rays stop a fixed distance short of a cylinder, so its scene is blown up.
            let zoom = 1000.0 / size.to_f64();
            let ray = query::Ray::new(float(from) * zoom, float(toward - from).normalize() * zoom);
            let each = shape.pieces.iter().filter_map(|(at, piece)| {
                let at = Iso::from_parts(at.translation * zoom, at.rotation);
                let piece = piece.scale_dyn(float(Vec3::splat(Fx::ONE)) * zoom, 0).unwrap();
                piece.cast_ray_and_get_normal(&at, &ray, size.to_f64() * 3.0, true)
            });
            let truth = each.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
            // Its ray can also slip past a cylinder, and then its point query must vouch for our hit.
            let is_on_it = |hit: RayHit| shape.distance_to(Iso::IDENTITY, float(from) + ray.dir / zoom * hit.distance.to_f64()) < 1e-7 * size.to_f64();
            prop_assert!(hit.is_some() == truth.is_some() || hit.is_some_and(is_on_it), "{kind}: {hit:?} {truth:?}");
            if let Some((hit, truth)) = hit.zip(truth) {
                prop_assert!((hit.distance.to_f64() - truth.time_of_impact).abs() < tolerance, "{kind}: {hit:?} {truth:?}");
                prop_assert!(truth.time_of_impact == 0.0 || float(hit.normal).dot(truth.normal) > 0.999, "{kind}: {hit:?} {truth:?}");
            }
        }
    }

    #[test]
    fn mass_properties_are_parrys((mut random, size) in round()) {
        for kind in 0..SOLID {
            let shape = twins(&mut random, kind, size);
            // parry's eigenvalues lose precision when they are tiny, so its shape weighs 10¹² kg.
            let volume = shape.mass_properties(1.0).mass();
            let (ours, truth) = (shape.ours.mass_properties().unwrap(), shape.mass_properties(1e12 / volume));
            prop_assert!((ours.volume.to_bits() as f64 / 2f64.powi(64) / volume - 1.0).abs() < 1e-5, "{kind}: {ours:?} {volume}");
            prop_assert!((float(ours.centre) - truth.local_com).length() < tolerance(size), "{kind}: {ours:?} {truth:?}");
            let inertia = truth.reconstruct_inertia_matrix() * (1.0 / truth.mass());
            for k in 0..3 {
                let error = (float(ours.inertia.rows[k]) - inertia.col(k)).length();
                prop_assert!(error < 1e-9 + 1e-5 * inertia.col(k).length(), "{kind}: {error}");
            }
        }
    }
}
