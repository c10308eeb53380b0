//! Casts, overlaps and distances in a world.

use crate::common::*;

/// Two twins at x = 6, a cube at x = 3 on layer 2, and a sensor before them all.
fn row() -> (World, [BodyId; 4]) {
    let on = |layer| Layers { on: layer, meets: u64::MAX };
    let twin = ball(0.5).at(Vec3::X * 6).layers(on(1));
    world_of([
        twin.clone(),
        twin,
        cube(1.0).at(Vec3::X * 3).layers(on(2)),
        cube(0.5).at(Vec3::X).sensor(true),
    ])
}

fn listed(hits: Vec<Hit>) -> Vec<(BodyId, f64)> {
    hits.into_iter().map(|hit| (hit.body, (hit.distance.to_f64() * 1e4).round() / 1e4)).collect()
}

#[test]
fn casts_give_the_first_any_or_all_by_distance_and_then_by_id() {
    let (world, [first, second, cube, sensor]) = row();
    let (ray, probe) = (Ray::new(Vec3::ZERO, Vec3::X, fx!(10)), Shape::sphere(fx!(0.25)).unwrap());
    assert_eq!(
        listed(world.cast_ray_all(ray, Filter::ALL)),
        [(cube, 2.5), (first, 5.5), (second, 5.5)]
    );
    let all =
        world.cast_shape_all(&probe, Pose::IDENTITY, Vec3::X * 10, Filter::ALL.with_sensors());
    assert_eq!(listed(all), [(sensor, 0.5), (cube, 2.25), (first, 5.25), (second, 5.25)]);
    for (filter, body) in [
        (Filter::ALL, Some(cube)),
        (1.into(), Some(first)),
        (Filter::layers(1).except(first), Some(second)),
        (4.into(), None),
    ] {
        assert_eq!(world.cast_ray(ray, filter.clone()).map(|hit| hit.body), body);
        assert_eq!(world.cast_ray_any(ray, filter.clone()), body.is_some());
        assert_eq!(
            world
                .cast_shape(&probe, Pose::IDENTITY, Vec3::X * 10, filter.clone())
                .map(|hit| hit.body),
            body
        );
        assert_eq!(
            world.cast_shape_any(&probe, Pose::IDENTITY, Vec3::X * 10, filter),
            body.is_some()
        );
    }
    let hit =
        world.cast_shape(&probe, Pose::at(vec3!(0, 0.2, 0)), Vec3::X * 10, Filter::ALL).unwrap();
    assert!(
        (hit.at - vec3!(2.5, 0.2, 0)).length() < fx!(0.00001)
            && (hit.normal + Vec3::X).length() < fx!(0.00001)
    );
    assert!(!world.cast_shape_any(&probe, Pose::IDENTITY, Vec3::X * 2, Filter::ALL));
}

#[test]
fn overlaps_contact_tests_and_closest_points_agree_with_geometry() {
    let (world, [first, second, cube, _]) = row();
    let (bar, at) = (block(2.4, 0.2, 0.2), Pose::at(vec3!(4.4, 0, 0)));
    assert_eq!(world.overlaps(&bar, at, Filter::ALL), [first, second, cube]);
    assert_eq!(
        listed(world.contacts(&bar, at, Fx::ZERO, Filter::ALL)),
        [(cube, -0.3), (first, -0.1), (second, -0.1)]
    );
    assert_eq!(world.overlaps(&bar, Pose::at(vec3!(4.4, 0.61, 0)), Filter::ALL), []);
    assert_eq!(world.bodies_at(vec3!(6.2, 0.2, 0), Filter::ALL), [first, second]);

    let nearest = world.closest_point(vec3!(6, 400, 0), Fx::MAX, Filter::ALL).unwrap();
    assert_eq!(listed(vec![nearest]), [(first, 399.5)]);
    assert!((nearest.at - vec3!(6, 0.5, 0)).length() < fx!(0.0001));
    assert_eq!(world.closest_point(vec3!(6, 400, 0), fx!(399), Filter::ALL), None);

    let between = world.separation(cube, first, fx!(10)).unwrap().unwrap();
    assert!(
        (between.points[0] - vec3!(3.5, 0, 0)).length()
            + (between.points[1] - vec3!(5.5, 0, 0)).length()
            < fx!(0.0001)
    );
    assert_eq!(world.separation(cube, first, Fx::ONE), Ok(None));
}

#[test]
fn rays_down_every_grid_line_and_corner_hit_a_heightfield_and_a_mesh() {
    let height = |x: f64, z: f64| (x * 1.7).sin() + (z * 2.3).cos();
    for ground in [land(0.375, 16, height), BodyDef::fixed(sheet(0.375, 16, height))] {
        let (world, _) = world_of([ground]);
        for (i, j) in (0..=32).flat_map(|i| (0..=32).map(move |j| (i, j))) {
            let [x, z] = [i, j].map(|k| f64::from(k - 16) * 0.1875);
            let hit = world.cast_ray(Ray::new(v(x, 9.0, z), -Vec3::Y, fx!(20)), Filter::ALL);
            let hit = hit.unwrap_or_else(|| panic!("a ray slipped through at {x}, {z}"));
            if i % 2 == 0 && j % 2 == 0 {
                assert_near(hit.at.y.to_f64(), height(x, z), 1e-6);
            }
        }
    }
}

#[test]
fn queries_at_the_ends_of_the_number_line_find_nothing_and_do_not_panic() {
    let (mut world, _) = row();
    world.add(bowl()).unwrap();
    world.add(BodyDef::fixed(sheet(1.0, 4, |x, _| x))).unwrap();
    let (far, probe) = (Vec3::splat(Fx::MAX), block(1.0, 1.0, 1.0));
    assert!(!world.cast_ray_any(Ray::new(far, far, Fx::MAX), Filter::ALL));
    assert!(!world.cast_shape_any(&probe, Pose::at(far), far, Filter::ALL));
    assert!(world.cast_shape_any(
        &probe,
        Pose::at(Vec3::Y * 9_000_000),
        Vec3::Y * Fx::MIN,
        Filter::ALL
    ));
    assert_eq!(world.overlaps(&probe, Pose::at(-far), Filter::ALL), []);
    assert_eq!(world.closest_point(far, Fx::MIN, Filter::ALL), None);
    world.contacts(&probe, Pose::at(far), Fx::MAX, Filter::ALL);
}
