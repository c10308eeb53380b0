//! Manifolds, rays and mass properties against parry3d-f64.

use ninepin_collide::contact::{ARM_BITS, NarrowPhase, Pair};
use ninepin_collide::{Ray, Shape};
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::{Fx, Pose, Quat, Random, Vec3, fx, saturations};
use parry3d_f64::math::{Pose as Iso, Rotation, Vector};
use parry3d_f64::query;
use parry3d_f64::shape::SharedShape;

const KINDS: usize = 4;

fn float(v: Vec3) -> Vector {
    Vector::new(v.x.to_f64(), v.y.to_f64(), v.z.to_f64())
}

fn iso(pose: Pose) -> Iso {
    let [x, y, z, w] = pose.rotation.to_array().map(Fx::to_f64);
    Iso::from_parts(float(pose.at), Rotation::from_xyzw(x, y, z, w).normalize())
}

fn vector(random: &mut Random, low: Fx, high: Fx) -> Vec3 {
    [(); 3].map(|()| random.between(low, high)).into()
}

fn shape(random: &mut Random, kind: usize, size: Fx) -> (Shape, SharedShape) {
    let sides = vector(random, size / 4, size);
    let Vector { x, y, z } = float(sides) / 2.0;
    match kind {
        0 => (Shape::sphere(sides.x / 2).unwrap(), SharedShape::ball(x)),
        1 => (Shape::cuboid(sides).unwrap(), SharedShape::cuboid(x, y, z)),
        2 => (
            Shape::capsule(sides.x / 4, sides.y / 2 + sides.x / 2).unwrap(),
            SharedShape::capsule_y(y / 2.0, x / 2.0),
        ),
        _ => {
            let points: Vec<Vec3> = (0..24).map(|_| vector(random, -size / 2, size / 2)).collect();
            let floats: Vec<Vector> = points.iter().map(|&point| float(point)).collect();
            (Shape::hull(&points).unwrap(), SharedShape::convex_hull(&floats).unwrap())
        }
    }
}

/// One pose in four is square to the axes, for flush faces and parallel edges, and some share a centre.
fn pose(random: &mut Random, size: Fx) -> Pose {
    let rotation = match random.below(4) {
        0 => Quat::from_axis_angle(
            [Vec3::X, Vec3::Y, Vec3::Z][random.below(3) as usize],
            Fx::PI * random.below(4) as i32 / 2,
        ),
        _ => Quat::from_rotation_vector(vector(random, fx!(-3), fx!(3))),
    };
    let at = match random.below(16) {
        0 => Vec3::ZERO,
        1 => Vec3::Y * random.between(-size, size),
        _ => vector(random, -size / 2, size / 2),
    };
    Pose::new(at, rotation)
}

fn sizes() -> [Fx; 4] {
    [fx!(0.01), fx!(0.3), fx!(4), fx!(100)]
}

fn tolerance(size: Fx) -> f64 {
    (size.to_f64() * 1e-5).max(1e-4).min(size.to_f64() * 1e-3)
}

/// The gap between two shapes along a direction, from parry's support maps.
fn gap_along(a: &SharedShape, b: &SharedShape, pose: &Iso, normal: Vector) -> f64 {
    let (a, b) = (a.as_support_map().unwrap(), b.as_support_map().unwrap());
    normal.dot(b.support_point(pose, -normal) - a.local_support_point(normal))
}

#[test]
fn every_pair_has_parrys_depth_and_points_on_both_surfaces() {
    let (mut random, mut narrow, mut overlapping) = (Random::new(1), NarrowPhase::default(), 0);
    for case in 0..16_000 {
        let size = sizes()[case / (KINDS * KINDS) % 4];
        let ((a, oracle_a), (b, oracle_b)) = (
            shape(&mut random, case % KINDS, size),
            shape(&mut random, case / KINDS % KINDS, size),
        );
        let pair = Pair {
            pose: pose(&mut random, size),
            centre: Vec3::ZERO,
            travel: Vec3::ZERO,
            margin: size / 50,
        };
        let (placed, tolerance) = (iso(pair.pose), tolerance(size));
        let truth = query::contact(&Iso::IDENTITY, &*oracle_a, &placed, &*oracle_b, 1000.0)
            .unwrap()
            .unwrap();
        let Some(manifold) = narrow.collide(&a, &b, &pair).first() else {
            assert!(truth.dist > 0.0, "case {case}: missed an overlap of {}", truth.dist);
            continue;
        };
        let (normal, gap) =
            (float(manifold.normal.to_fx()), to_fx(manifold.least_gap(), ARM_BITS).to_f64());
        if truth.dist < 0.0 {
            overlapping += 1;
            // Our normal parts them at least as well as parry's does, and our depth is true along it.
            let ours = gap_along(&oracle_a, &oracle_b, &placed, normal);
            let theirs = gap_along(&oracle_a, &oracle_b, &placed, truth.normal1);
            assert!(
                ours > theirs - tolerance - size.to_f64() / 8192.0,
                "case {case}: {ours} against {theirs}"
            );
            assert!(gap >= ours - tolerance, "case {case}: {gap} is deeper than {ours}");
            assert!(
                gap <= ours * 0.9 + tolerance || ours < -size.to_f64() / 20.0,
                "case {case}: {gap} for {ours}"
            );
        }
        for point in &manifold.points {
            let on_b = placed.translation + float(point.arm.to_fx(ARM_BITS));
            let on_a = on_b - normal * to_fx(point.gap, ARM_BITS).to_f64();
            let off = oracle_b
                .distance_to_point(&placed, on_b, true)
                .max(oracle_a.distance_to_local_point(on_a, true));
            assert!(off < tolerance, "case {case}: a point is {off} off its shape");
        }
    }
    assert!(overlapping > 8000, "{overlapping}");
    assert_eq!(saturations(), 0);
}

#[test]
fn rays_meet_every_shape_where_parry_says() {
    let (mut random, mut hits) = (Random::new(2), 0);
    for case in 0..8000 {
        let size = sizes()[case / KINDS % 4];
        let (ours, oracle) = shape(&mut random, case % KINDS, size);
        let (from, toward) =
            (vector(&mut random, -size * 2, size * 2), vector(&mut random, -size / 2, size / 2));
        let hit = ours.cast_ray(&Ray::new(from, toward - from, size * 3));
        let ray = query::Ray::new(float(from), float(toward - from).normalize());
        let truth = oracle.cast_local_ray_and_get_normal(&ray, size.to_f64() * 3.0, true);
        assert_eq!(hit.is_some(), truth.is_some(), "case {case}");
        if let Some((hit, truth)) = hit.zip(truth) {
            hits += 1;
            assert!(
                (hit.distance.to_f64() - truth.time_of_impact).abs() < tolerance(size),
                "case {case}"
            );
            assert!(
                truth.time_of_impact == 0.0 || float(hit.normal).dot(truth.normal) > 0.999,
                "case {case}"
            );
        }
    }
    assert!(hits > 2000, "{hits}");
}

#[test]
fn mass_properties_are_parrys() {
    let mut random = Random::new(3);
    for case in 0..400 {
        let size = sizes()[case / KINDS % 4];
        let (ours, oracle) = shape(&mut random, case % KINDS, size);
        // parry's eigenvalues lose precision when they are tiny, so its shape weighs 10¹² kg.
        let volume = oracle.mass_properties(1.0).mass();
        let (ours, truth) =
            (ours.mass_properties().unwrap(), oracle.mass_properties(1e12 / volume));
        assert!(
            (ours.volume.to_bits() as f64 / 2f64.powi(64) / volume - 1.0).abs() < 1e-5,
            "case {case}"
        );
        assert!((float(ours.centre) - truth.local_com).length() < tolerance(size), "case {case}");
        let inertia = truth.reconstruct_inertia_matrix() * (1.0 / truth.mass());
        for k in 0..3 {
            let error = (float(ours.inertia.rows[k]) - inertia.col(k)).length();
            assert!(error < 1e-9 + 1e-5 * inertia.col(k).length(), "case {case}: {error}");
        }
    }
}
