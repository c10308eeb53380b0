//! The physics against what theory says.

use crate::common::*;

#[test]
fn a_free_body_follows_its_parabola() {
    let (mut world, [id]) = world_of([ball(0.5).velocity(vec3!(3, 4, 0))]);
    run(&mut world, 180);
    assert_near(place(&world, id)[0], 9.0, 1e-6);
    assert_near(place(&world, id)[1], 12.0 - G * 9.0 / 2.0, 1e-6);
    assert_near(velocity(&world, id)[1], 4.0 - G * 3.0, 1e-6);
}

#[test]
fn damping_divides_speed_and_spin_by_one_plus_rate_times_step() {
    let (mut world, [id]) = weightless([cube(1.0)
        .velocity(vec3!(10, 0, 0))
        .spin(vec3!(0, 5, 0))
        .damping(fx!(0.35))
        .spin_damping(fx!(2))]);
    run(&mut world, 60);
    assert_near(velocity(&world, id)[0], 10.0 / (1.0 + 0.35 / 60.0_f64).powi(60), 1e-6);
    assert_near(spin(&world, id)[1], 5.0 / (1.0 + 2.0 / 60.0_f64).powi(60), 1e-6);
}

#[test]
fn damped_twins_both_stop_at_mirrored_places() {
    let twin = |sign: f64| {
        ball(0.5)
            .at(v(sign, 0.0, 0.0))
            .velocity(v(3.0 * sign, 0.0, 0.0))
            .damping(fx!(2))
            .can_sleep(false)
    };
    let (mut world, [left, right]) = weightless([twin(-1.0), twin(1.0)]);
    run(&mut world, 1200);
    assert_eq!([velocity(&world, left), velocity(&world, right)], [[0.0; 3]; 2]);
    assert_eq!(place(&world, left)[0], -place(&world, right)[0]);
    assert_near(place(&world, right)[0], 1.0 + 3.0 / 2.0, 1e-6);
}

#[test]
fn a_head_on_collision_keeps_momentum_and_gives_back_its_bounce() {
    for (mass, material) in [
        (1.0, Material::STANDARD),
        (3.0, Material::BOUNCY),
        (1e6, Material::RUBBER),
        (0.001, Material::STEEL),
    ] {
        let striker =
            ball(0.5).mass(n(mass)).material(material).at(vec3!(-3, 0, 0)).velocity(vec3!(8, 0, 0));
        let (mut world, [a, b]) = weightless([striker, ball(0.5).mass(fx!(2)).can_sleep(false)]);
        run(&mut world, 40);
        let (after_a, after_b) = (velocity(&world, a)[0], velocity(&world, b)[0]);
        assert_near(
            (mass * after_a + 2.0 * after_b) / (mass + 2.0),
            mass * 8.0 / (mass + 2.0),
            1e-5,
        );
        assert_near(after_b - after_a, 8.0 * material.bounce.to_f64(), 1e-3);
    }
}

#[test]
fn tumbling_collisions_keep_momentum_and_gain_no_energy() {
    let mut random = Random::new(1);
    for _ in 0..300 {
        let mut body = |x: f64, mass: f64| {
            let pose = Pose::new(
                v(x, 0.0, 0.0) + any_vector(&mut random, 0.3),
                Quat::from_rotation_vector(any_vector(&mut random, 2.0)),
            );
            cube(1.0)
                .mass(n(mass))
                .pose(pose)
                .velocity(v(-4.0 * x, 0.0, 0.0))
                .spin(any_vector(&mut random, 3.0))
                .material(Material::RUBBER)
        };
        let (mut world, ids) = weightless([body(-1.5, 2.0), body(1.5, 5.0)]);
        let totals = |world: &World| {
            ids.map(|id| world.body(id).unwrap()).iter().fold(
                (Vec3::ZERO, Fx::ZERO),
                |(momentum, energy), body| {
                    let own =
                        body.velocity().dot(body.velocity()) + body.spin().dot(body.spin()) / 6;
                    (momentum + body.velocity() * body.mass(), energy + own * body.mass() / 2)
                },
            )
        };
        let before = totals(&world);
        run(&mut world, 40);
        let after = totals(&world);
        assert!((after.0 - before.0).length() < fx!(0.0005), "{before:?} became {after:?}");
        assert!(after.1 < before.1, "{before:?} became {after:?}");
    }
}

#[test]
fn a_dropped_body_rises_to_its_bounce_squared() {
    for ground in [floor(), land(1.0, 8, |_, _| 0.0)] {
        for (bounce, start) in [0.5, 0.7, 0.9]
            .into_iter()
            .flat_map(|e| (0..8).map(move |k| (e, 2.0 + 0.013 * f64::from(k))))
        {
            for def in [ball(0.25), cube(0.5)] {
                let def = def.material(Material::new(fx!(0.5), fx!(0.6), n(bounce))).at(v(
                    0.1,
                    start + 0.25,
                    0.2,
                ));
                let (mut world, [_, id]) = world_of([ground.clone(), def]);
                run(&mut world, 45);
                let peak = (0..45)
                    .map(|_| (run(&mut world, 1), place(&world, id)[1] - 0.25).1)
                    .fold(0.0, f64::max);
                assert_near(peak / (bounce * bounce * start), 1.0, 0.05);
            }
        }
    }
}

/// How fast a body gathers speed down a slope, and how far it has gone after two seconds.
fn on_slope(def: BodyDef, height: f64, material: Material, angle: f64) -> (f64, f64) {
    // The slope falls along a direction that is no axis of the floor's.
    let tilt = Pose::new(Vec3::ZERO, Quat::from_axis_angle(vec3!(1, 0, 2), n(angle)));
    let (mut world, [_, id]) = world_of([
        floor().material(material).pose(tilt * Pose::at(vec3!(0, -1, 0))),
        def.material(material).pose(tilt * Pose::at(v(0.0, height, 0.0))).can_sleep(false),
    ]);
    let speed = |world: &World| world.body(id).unwrap().velocity().length().to_f64();
    run(&mut world, 60);
    let first = speed(&world);
    run(&mut world, 60);
    (
        speed(&world) - first,
        (tilt.to_local(world.body(id).unwrap().pose().at) - v(0.0, height, 0.0)).length().to_f64(),
    )
}

#[test]
fn a_box_grips_below_its_materials_angle_and_slides_above_it() {
    let table = [
        ("standard", 0.5, 0.6),
        ("wood", 0.45, 0.55),
        ("ice", 0.02, 0.03),
        ("rubber", 1.0, 1.2),
        ("steel", 0.3, 0.4),
        ("bouncy", 0.5, 0.6),
    ];
    for (name, sliding, gripping) in table {
        let material = Material::NAMED.iter().find(|named| named.0 == name).unwrap().1;
        let slab = || BodyDef::dynamic(Shape::cuboid(vec3!(1, 0.4, 1)).unwrap());
        let (_, distance) =
            on_slope(slab(), 0.2, material, f64::atan(gripping) - 0.5_f64.to_radians());
        assert!(distance < 0.001, "{name} moved {distance} m");
        let angle = f64::atan(gripping) + 0.5_f64.to_radians();
        let (acceleration, _) = on_slope(slab(), 0.2, material, angle);
        assert_near(acceleration / (G * (angle.sin() - sliding * angle.cos())), 1.0, 0.01);
    }
}

#[test]
fn two_materials_slide_at_the_geometric_mean_of_their_frictions() {
    let (mut world, [_, id]) = world_of([
        floor().material(Material::RUBBER),
        cube(1.0).material(Material::ICE).at(vec3!(0, 0.5, 0)).velocity(vec3!(3, 0, 4)),
    ]);
    run(&mut world, 60);
    let left = 1.0 - G * 0.02_f64.sqrt() / 5.0;
    assert_near(velocity(&world, id)[0], 3.0 * left, 0.01);
    assert_near(velocity(&world, id)[2], 4.0 * left, 0.01);
}

#[test]
fn a_ball_rolls_down_a_slope_at_five_sevenths_of_g_sin_theta() {
    for (radius, degrees) in [(0.5, 5.0_f64), (0.5, 30.0), (0.05, 20.0), (10.0, 15.0)] {
        let (acceleration, _) =
            on_slope(ball(radius).mass(fx!(5)), radius, Material::STANDARD, degrees.to_radians());
        assert_near(acceleration / (5.0 / 7.0 * G * degrees.to_radians().sin()), 1.0, 0.005);
    }
}

#[test]
fn rolling_resistance_slows_a_ball_by_five_sevenths_of_its_share_of_g() {
    let grass = floor().material(Material::STANDARD.with_rolling_resistance(fx!(0.1)));
    let (mut world, [_, id]) = world_of([
        grass,
        ball(0.5).at(vec3!(0, 0.5, 0)).velocity(vec3!(2, 0, 0)).spin(vec3!(0, 0, -4)),
    ]);
    run(&mut world, 300);
    assert!(is_asleep(&world, id));
    assert_near(place(&world, id)[0], 2.0 * 2.0 / (2.0 * 5.0 / 7.0 * 0.1 * G), 0.02);
}

#[test]
fn huge_and_tiny_cubes_spin_as_their_inertia_says() {
    for (side, mass, speed) in
        [(20.0, 1e6, 30.0), (0.01, 0.001, 3.5), (100.0, 1e9, 150.0), (0.01, 0.001, 8.0)]
    {
        // A smooth ball of the cube's mass lands 0.3 sides off its centre as the tick ends.
        let slick = Material::new(Fx::ZERO, Fx::ZERO, Fx::ZERO);
        let striker = ball(side / 2.0)
            .mass(n(mass))
            .material(slick)
            .at(v(-side - speed / 61.0, 0.3 * side, 0.0))
            .velocity(v(speed, 0.0, 0.0));
        let (mut world, [id, _]) = weightless([cube(side).mass(n(mass)), striker]);
        run(&mut world, 1);
        let gained = speed / (2.0 + 0.09 * 6.0);
        assert_near(velocity(&world, id)[0] / gained, 1.0, 0.01);
        assert_near(spin(&world, id)[2] / (-gained * 0.3 * 6.0 / side), 1.0, 0.01);
    }
}
