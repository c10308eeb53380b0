//! Hulls, heightfields and the limits on shapes.

use ninepin_collide::contact::{NarrowPhase, Pair};
use ninepin_collide::{Ray, Shape, ShapeError};
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::{Fx, Pose, Random, Vec3, fx, vec3};

fn hills(cell: Fx) -> Shape {
    let mut random = Random::new(4);
    Shape::heightfield(cell, 9, (0..81).map(|_| random.between(fx!(-1), fx!(1))).collect()).unwrap()
}

fn pair(at: Vec3, travel: Vec3) -> Pair {
    Pair {
        pose: Pose::at(at),
        centre: Vec3::ZERO,
        travel,
        margin: fx!(0.02),
        overlap: fx!(0.0005),
        slide: None,
    }
}

#[test]
fn rays_straight_down_a_heightfields_grid_lines_and_corners_all_hit() {
    for cell in [fx!(1), fx!(0.3), fx!(7.77)] {
        let land = hills(cell);
        for (i, j) in (0..=16).flat_map(|i| (0..=16).map(move |j| (i, j))) {
            let (x, z) = (cell * i / 2, cell * j / 2);
            let hit = land
                .cast_ray(&Ray::new(Vec3::new(x, fx!(5), z), -Vec3::Y, fx!(10)))
                .expect("a hit");
            assert!((fx!(5) - hit.distance - land.height_at(x, z).unwrap()).abs() < fx!(0.000001));
        }
    }
}

#[test]
fn a_slanting_ray_stops_where_it_first_goes_under_the_ground() {
    let (land, mut random) = (hills(fx!(1)), Random::new(5));
    for _ in 0..500 {
        let mut place =
            |y| Vec3::new(random.between(fx!(0), fx!(8)), y, random.between(fx!(0), fx!(8)));
        let ray = Ray::between(place(fx!(1.1)), place(fx!(-1.1)));
        let hit = land.cast_ray(&ray).expect("it ends under the ground");
        let clearance = |at: Vec3| at.y - land.height_at(at.x, at.z).unwrap();
        assert!(clearance(ray.at(hit.distance)).abs() < fx!(0.000001));
        assert!((0..200).all(|k| clearance(ray.at(hit.distance * k / 200)) > Fx::ZERO));
    }
}

#[test]
fn every_shape_gets_only_upward_normals_from_level_ground() {
    let land = Shape::heightfield(fx!(0.5), 17, vec![Fx::ZERO; 17 * 17]).unwrap();
    let rings = [(fx!(0.4), fx!(-0.5)), (fx!(0.5), fx!(0.5))];
    let shapes = [
        Shape::sphere(fx!(0.5)),
        Shape::cuboid(vec3!(1, 1, 1)),
        Shape::capsule(fx!(0.2), fx!(1)),
        Shape::hull_of_rings(&rings, 7, None),
    ];
    let (mut narrow, mut random) = (NarrowPhase::default(), Random::new(6));
    for shape in shapes.map(Result::unwrap) {
        for case in 0..400 {
            // Half the places are right on the grid's lines.
            let mut across = || {
                if case % 2 == 0 {
                    random.between(fx!(3), fx!(5))
                } else {
                    fx!(0.25) * (12 + random.below(8) as i32)
                }
            };
            let at = Vec3::new(across(), fx!(0.4999), across());
            let manifolds =
                narrow.collide(&land, &shape, &pair(at, vec3!(0.4, -0.001, 0.1) * (case % 3)));
            assert_eq!(manifolds.len(), 1, "{at:?}: {manifolds:?}");
            assert!(manifolds[0].normal.to_fx().y > fx!(0.9999999), "{at:?}: {manifolds:?}");
        }
    }
}

#[test]
fn a_ball_that_will_only_pass_close_by_gets_no_contact() {
    let (ball, mut narrow) = (Shape::sphere(fx!(0.5)).unwrap(), NarrowPhase::default());
    assert!(narrow.collide(&ball, &ball, &pair(vec3!(-1.5, 1.05, 0), vec3!(3, 0, 0))).is_empty());
    // Half a diameter off centre, the blow comes 30° from the line of travel.
    let glancing = narrow.collide(&ball, &ball, &pair(vec3!(-1.5, 0.5, 0), vec3!(3, 0, 0)));
    assert!((glancing[0].normal.to_fx().y - fx!(0.5)).abs() < fx!(0.001));
}

#[test]
fn a_hull_of_rings_is_a_prism_that_rests_on_its_whole_base() {
    let prism =
        Shape::hull_of_rings(&[(fx!(1), fx!(0)), (fx!(1), fx!(1)), (fx!(1), fx!(2))], 8, None)
            .unwrap();
    // A regular octagon of radius 1 has an area of 2√2.
    assert!(
        (prism.mass_properties().unwrap().volume.round() - fx!(2).sqrt() * 4).abs() < fx!(0.000001)
    );
    assert_eq!(prism.extent_along(Vec3::X), fx!(1));
    let floor = Shape::cuboid(vec3!(10, 1, 10)).unwrap();
    assert_eq!(
        NarrowPhase::default().collide(&floor, &prism, &pair(vec3!(0, 0.5, 0), Vec3::ZERO))[0]
            .points
            .len(),
        4
    );
}

#[test]
fn shapes_past_a_limit_are_refused_with_its_name() {
    let message = |shape: Result<Shape, ShapeError>| shape.unwrap_err().to_string();
    assert!(message(Shape::sphere(fx!(-1))).contains("1 mm"));
    assert!(message(Shape::cuboid(vec3!(1, 10001, 1))).contains("10 km"));
    assert!(message(Shape::capsule(fx!(1), fx!(1.5))).contains("twice its radius"));
    assert!(
        message(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Z, vec3!(1, 0.0001, 1)])).contains("flat")
    );
    assert!(message(Shape::hull(&[])).contains("flat"));
    assert!(message(Shape::hull_of_rings(&[(fx!(1), fx!(0))], u32::MAX, None)).contains("4096"));
    assert!(message(Shape::heightfield(fx!(1), 4098, vec![Fx::ZERO; 2 * 4098])).contains("4097"));
    assert!(message(Shape::heightfield(fx!(1), 2, vec![Fx::ZERO; 5])).contains("one length"));
}

#[test]
fn a_shape_comes_back_from_its_bytes() {
    for shape in [
        hills(fx!(2)),
        Shape::hull_of_rings(&[(fx!(1), fx!(0))], 5, Some((fx!(0), fx!(2)))).unwrap(),
    ] {
        let decoded: Shape = from_bytes(&to_bytes(&shape)).unwrap();
        assert_eq!(
            (decoded.digest(), decoded.local_bounds()),
            (shape.digest(), shape.local_bounds())
        );
    }
}

#[test]
fn a_bad_mesh_compound_or_list_is_refused_by_name() {
    let (corners, ball) = (vec![Vec3::ZERO, Vec3::X, Vec3::Z], Shape::sphere(Fx::ONE).unwrap());
    let field = Shape::heightfield(Fx::ONE, 2, vec![Fx::ZERO; 4]).unwrap();
    let placed = |shape: &Shape| (ninepin_fixed::Pose::IDENTITY, shape.clone());
    for (made, cause) in [
        (Shape::mesh(corners.clone(), vec![]), "the mesh is empty"),
        (Shape::mesh(corners.clone(), vec![[0, 1, 1]]), "the mesh is empty"),
        (Shape::mesh(corners.clone(), vec![[0, 1, 3]]), "names vertex 3"),
        (Shape::mesh(corners.clone(), vec![[0, 1, 2]; 2_000_001]), "limit of 2000000"),
        (Shape::mesh(vec![Vec3::ZERO, Vec3::X * 20_000, Vec3::Z], vec![[0, 1, 2]]), "10 km"),
        (Shape::compound([]), "the compound is empty"),
        (Shape::compound(vec![placed(&ball); 4_097]), "limit of 4096"),
        (Shape::compound([placed(&field)]), "a heightfield cannot"),
        (Shape::cylinder(Fx::ONE, Fx::ZERO), "1 mm"),
        (field.with_holes(vec![true; 2]), "1 cells, but 2"),
        (ball.with_materials(vec![1]), "several materials"),
    ] {
        let error = made.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_hull_of_many_points_is_exact_unless_it_has_too_many_corners_and_then_nearly() {
    let mut random = Random::new(2);
    let mut way =
        || Vec3::from([(); 3].map(|()| random.between(fx!(-1), fx!(1)))).normalized().unwrap();
    for (size, corners, share) in
        [(fx!(0.02), 900, 0.0002), (fx!(50), 900, 0.000002), (fx!(1), 20_000, 0.002)]
    {
        let outer = Vec::from_iter((0..corners).map(|_| way() * size / 2));
        let inner = Vec::from_iter((0..5_000).map(|_| way() * size / 3));
        let hull = Shape::hull_of_many(&[&outer[..], &inner].concat()).unwrap();
        for way in (0..200).map(|_| way()) {
            let furthest = outer.iter().map(|point| point.dot(way)).max().unwrap();
            let short = (furthest - hull.extent_along(way)).abs();
            assert!(short.to_f64() <= share * size.to_f64(), "{short} of {size}");
        }
    }
    let flat = Vec::from_iter((0..5_000).map(|_| Vec3 { y: Fx::ZERO, ..way() }));
    assert_eq!(Shape::hull_of_many(&flat).err(), Some(ShapeError::FlatHull));
    let huge = Vec::from_iter((0..5_000).map(|_| way() * 9_000));
    assert!(matches!(Shape::hull_of_many(&huge), Err(ShapeError::TooLarge { .. })));
}
