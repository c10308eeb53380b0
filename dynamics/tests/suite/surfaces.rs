//! Cylinders, meshes, compounds, holes, belts and one-way floors.

use crate::common::*;

const SLIPPERY: Material = Material::new(Fx::ZERO, Fx::ZERO, Fx::ZERO);

fn lying_cylinder(radius: f64) -> BodyDef {
    let shape = Shape::cylinder(n(radius), n(radius * 3.0)).unwrap();
    BodyDef::dynamic(shape)
        .pose(Pose::new(v(0.0, radius, 0.1), Quat::from_axis_angle(Vec3::X, Fx::PI / 2)))
}

#[test]
fn a_cylinder_rolls_smoothly_down_a_slope_at_two_thirds_of_g_sin_theta() {
    for ground in [floor(), BodyDef::fixed(sheet(1.0, 60, |_, _| 0.0)), land(1.0, 60, |_, _| 0.0)] {
        for radius in [0.02, 0.4, 5.0] {
            let (mut world, [_, id]) = world_of([ground.clone(), lying_cylinder(radius)]);
            world.set_gravity(v(G * 0.3_f64.sin(), -G * 0.3_f64.cos(), 0.0)).unwrap();
            for _ in 0..240 {
                run(&mut world, 1);
                assert_near(place(&world, id)[1], radius, 0.0002);
            }
            assert_near(velocity(&world, id)[0] / (4.0 * G * 0.3_f64.sin()), 2.0 / 3.0, 0.005);
            // In 15 m the smallest has turned 120 times.
            assert_near(place(&world, id)[2], 0.1, if radius < 0.1 { 0.05 } else { 0.005 });
        }
    }
}

#[test]
fn a_nudged_cylinder_with_rolling_resistance_stops_on_a_mesh_and_sleeps() {
    let rough = Material::STANDARD.with_rolling_resistance(fx!(0.03));
    let rolling = lying_cylinder(0.25).velocity(Vec3::X).spin(-Vec3::Z * 4).material(rough);
    let (mut world, [_, id]) = world_of([BodyDef::fixed(sheet(0.5, 20, |_, _| 0.0)), rolling]);
    run(&mut world, 400);
    assert!(is_asleep(&world, id));
    assert_near(place(&world, id)[0], 1.0 / (2.0 * 0.03 * G * 2.0 / 3.0), 0.03);
}

#[test]
fn cylinders_stack_and_a_box_rests_at_the_very_rim_of_a_large_one() {
    let drum = |y: f64| {
        BodyDef::dynamic(Shape::cylinder(fx!(0.3), fx!(0.9)).unwrap()).at(v(0.02 * y, y, 0.0))
    };
    let table = BodyDef::fixed(Shape::cylinder(fx!(10), fx!(2)).unwrap()).at(-Vec3::Y);
    let rim = Quat::from_axis_angle(Vec3::Y, Fx::PI / 8) * vec3!(9.9, 0.25, 0);
    let (mut world, ids) = world_of([table, drum(0.45), drum(1.35), drum(2.25), cube(0.5).at(rim)]);
    let before = ids.map(|id| world.body(id).unwrap().pose().at);
    run(&mut world, 120);
    for (id, before) in ids.into_iter().zip(before) {
        assert!(
            is_asleep(&world, id)
                && (world.body(id).unwrap().pose().at - before).length() < fx!(0.002),
            "{id}"
        );
    }
}

/// A closed box of twelve triangles.
fn box_mesh(size: Vec3) -> Shape {
    let corners = (0..8)
        .map(|k| Vec3::from([0, 1, 2].map(|axis| size[axis] * (2 * (k >> axis & 1) - 1) / 2)));
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    Shape::mesh(
        corners.collect(),
        faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    )
    .unwrap()
}

#[test]
fn boxes_slide_over_flush_tiles_and_inner_edges_without_catching_at_any_speed() {
    let poses =
        || (0..144).map(|k| Pose::at(v(f64::from(k % 12) - 5.5, -0.5, f64::from(k / 12) - 5.5)));
    let tiles =
        |shape: Shape| Vec::from_iter(poses().map(|pose| BodyDef::fixed(shape.clone()).pose(pose)));
    let grounds = [
        tiles(block(1.0, 1.0, 1.0)),
        tiles(box_mesh(vec3!(1, 1, 1))),
        vec![BodyDef::fixed(
            Shape::compound(poses().map(|pose| (pose, block(1.0, 1.0, 1.0)))).unwrap(),
        )],
        vec![BodyDef::fixed(sheet(0.4, 30, |_, _| 0.0))],
    ];
    let sliders = [block(0.8, 0.5, 0.6), Shape::cylinder(fx!(0.4), fx!(0.5)).unwrap()];
    for (which, ground) in grounds.iter().enumerate() {
        for (case, speed) in
            [0.06, 0.2, 0.31, 1.0, 5.0, 30.0].into_iter().flat_map(|speed| [speed; 6]).enumerate()
        {
            let mut world = world_of([]).0;
            ground.iter().for_each(|tile| _ = world.add(tile.clone()).unwrap());
            let heading = Quat::from_axis_angle(Vec3::Y, n([0.0, 0.3, 0.785][case % 3]));
            let slider =
                BodyDef::dynamic(sliders[case / 3 % 2].clone()).material(SLIPPERY).can_sleep(false);
            let id = world.add(slider.pose(Pose::new(vec3!(-3.5, 0.25, 0.4), heading))).unwrap();
            run(&mut world, 20);
            let launched = v(speed, 0.0, -0.3 * speed);
            world.set_motion(id, launched, Vec3::ZERO).unwrap();
            run(&mut world, (7.0 * 60.0 / speed).min(1_000.0) as usize);
            let body = world.body(id).unwrap();
            let lost = (body.velocity() - launched).length().max(body.spin().length() / 2).to_f64();
            // With no friction, a tilt of 0.002° is worth 5 mm/s over the longest run.
            assert!(
                lost < 0.01 * speed + 0.005,
                "ground {which}, case {case}: lost {lost} of {speed}"
            );
        }
    }
}

#[test]
fn a_box_rests_overhanging_a_meshs_edge_and_a_mesh_holds_from_either_side() {
    for drop in [0.0, 0.3, 2.0] {
        let overhanging =
            cube(1.0).at(v(0.8, 1.5 + drop, 0.7)).rotation(Quat::from_axis_angle(Vec3::Y, n(drop)));
        let (mut world, [_, outside, inside]) =
            world_of([BodyDef::fixed(box_mesh(vec3!(2, 2, 2))), overhanging, cube(0.5)]);
        run(&mut world, 150);
        assert!(
            (world.body(outside).unwrap().pose().at - vec3!(0.8, 1.5, 0.7)).length() < fx!(0.02),
            "{:?}",
            place(&world, outside)
        );
        assert_near(place(&world, inside)[1], -0.75, 0.001);
    }
}

#[test]
fn a_compound_cup_catches_a_ball_and_a_table_stands_on_its_legs() {
    let sides = [(0.5, 0.0), (-0.5, 0.0), (0.0, 0.5), (0.0, -0.5)];
    let walls = sides.map(|(x, z): (f64, f64)| {
        (Pose::at(v(x, 0.5, z)), block(1.1 - 2.0 * x.abs(), 1.0, 1.1 - 2.0 * z.abs()))
    });
    let cup = Shape::compound(
        walls.into_iter().chain([(Pose::at(vec3!(0, 0.05, 0)), block(1.0, 0.1, 1.0))]),
    )
    .unwrap();
    let leg = Shape::cylinder(fx!(0.05), Fx::ONE).unwrap();
    let legs = sides.map(|(x, z)| (Pose::at(v(2.0 * (x + z), 0.5, 2.0 * (x - z))), leg.clone()));
    let table = Shape::compound(
        legs.into_iter().chain([(Pose::at(vec3!(0, 1.05, 0)), block(2.4, 0.1, 2.4))]),
    )
    .unwrap();
    let (mut world, [_, table, cup, marble]) = world_of([
        floor(),
        BodyDef::dynamic(table),
        BodyDef::dynamic(cup).at(vec3!(0.2, 1.1, 0)),
        ball(0.2)
            .at(vec3!(0, 3, 0))
            .velocity(vec3!(0.5, 0, 0.2))
            .material(Material::WOOD.with_rolling_resistance(fx!(0.1))),
    ]);
    run(&mut world, 400);
    assert!(is_asleep(&world, marble));
    for (id, height) in [(table, 0.0), (cup, 1.1), (marble, 1.4)] {
        assert_near(place(&world, id)[1], height, 0.002);
    }
}

#[test]
fn a_ball_drops_through_a_hole_in_the_land_and_its_neighbour_does_not() {
    let field = Shape::heightfield(Fx::ONE, 4, vec![Fx::ZERO; 16]).unwrap();
    let holed = field.with_holes((0..9).map(|cell| cell == 4).collect()).unwrap();
    let (mut world, [_, over, beside, wide]) = world_of([
        BodyDef::fixed(holed),
        ball(0.1).at(vec3!(1.15, 0.11, 1.15)),
        ball(0.3).at(vec3!(0.4, 0.5, 0.4)),
        ball(0.8).at(vec3!(1.5, 0.7, 1.5)),
    ]);
    run(&mut world, 120);
    assert!(place(&world, over)[1] < -5.0);
    assert_near(place(&world, beside)[1], 0.3, 0.001);
    assert_near(place(&world, wide)[1], (0.8_f64.powi(2) - 0.25).sqrt(), 0.001);
    let down = |x| {
        world
            .cast_ray(Ray::new(v(x, 0.1, 1.1), -Vec3::Y, Fx::ONE), Filter::ALL.except(wide))
            .map(|hit| hit.piece)
    };
    assert_eq!([down(0.5), down(1.1), down(2.5)], [Some(3), None, Some(5)]);
}

#[test]
fn each_triangle_cell_and_child_has_its_own_material() {
    let halves =
        |count: usize, row: usize| Vec::from_iter((0..count).map(|k| u8::from(k % row >= row / 2)));
    let slab = |x| (Pose::at(v(x, -0.5, 0.0)), block(10.0, 1.0, 20.0));
    let field = land(2.0, 10, |_, _| 0.0);
    for ground in [
        BodyDef::fixed(sheet(2.0, 10, |_, _| 0.0).with_materials(halves(200, 20)).unwrap()),
        field.clone().with_shape(field.shape().with_materials(halves(100, 10)).unwrap()),
        BodyDef::fixed(
            Shape::compound([slab(-5.0), slab(5.0)]).unwrap().with_materials(vec![0, 1]).unwrap(),
        ),
    ] {
        let sled =
            |x| BodyDef::dynamic(block(1.0, 0.2, 1.0)).at(v(x, 0.1, -5.0)).velocity(Vec3::Z * 6);
        let (mut world, [_, on_ice, on_wood]) =
            world_of([ground.materials([Material::ICE, Material::WOOD]), sled(-5.0), sled(5.0)]);
        run(&mut world, 60);
        assert_near(velocity(&world, on_ice)[2], 6.0 - G * (0.02_f64 * 0.5).sqrt(), 0.02);
        assert_near(velocity(&world, on_wood)[2], 6.0 - G * (0.45_f64 * 0.5).sqrt(), 0.05);
    }
}

#[test]
fn a_belt_drags_a_box_up_to_its_speed_and_a_driven_tread_moves_its_own_body() {
    for speed in [0.01, 2.0] {
        let (mut world, [_, id]) = world_of([
            floor().surface_velocity(v(speed, 0.0, 0.0)),
            cube(0.5).at(vec3!(0, 0.25, 0)),
        ]);
        run(&mut world, 600);
        assert_near(velocity(&world, id)[0], speed, 0.0001);
        assert_near(place(&world, id)[0], 10.0 * speed - speed * speed / (2.0 * 0.5 * G), 0.01);
    }
    let tank =
        BodyDef::dynamic(block(2.0, 0.5, 1.0)).at(vec3!(0, 0.25, 0)).surface_velocity(-Vec3::X);
    let (mut world, [_, id]) = world_of([floor(), tank]);
    run(&mut world, 60);
    assert_near(velocity(&world, id)[0], 1.0, 0.001);
}

#[test]
fn game_logic_can_make_a_belt_of_any_contact_and_a_ball_on_it_rolls_without_slip() {
    let (mut world, [_, id]) = world_of([floor(), ball(0.25).at(vec3!(0, 0.25, 0))]);
    for _ in 0..120 {
        world.step_with(|contact| contact.set_surface_velocity(vec3!(3.5, 0, 0)).unwrap());
    }
    // Its angular momentum about the belt is kept, which leaves it 2/7 of the belt's speed.
    let ball = world.body(id).unwrap();
    assert_near(ball.velocity().x.to_f64(), 1.0, 0.01);
    assert_near(ball.velocity_at(ball.centre() - vec3!(0, 0.25, 0)).x.to_f64(), 3.5, 0.01);
}

#[test]
fn a_stack_on_a_roundabout_keeps_its_place_on_it() {
    let roundabout =
        BodyDef::kinematic(block(12.0, 1.0, 12.0)).at(vec3!(0, -0.5, 0)).spin(vec3!(0, 0.7, 0));
    let (mut world, ids) =
        world_of([roundabout, cube(1.0).at(vec3!(3, 0.5, 0)), cube(1.0).at(vec3!(3, 1.5, 0))]);
    let on_it = |world: &World| {
        world.body(ids[0]).unwrap().pose().to_local(world.body(ids[2]).unwrap().pose().at)
    };
    run(&mut world, 120);
    let settled = on_it(&world);
    run(&mut world, 1200);
    assert_near((on_it(&world) - settled).length().to_f64(), 0.0, 0.01);
    assert_near(settled.y.to_f64(), 2.0, 0.002);
}

#[test]
fn a_one_way_floor_lets_a_body_up_through_it_and_then_holds_it() {
    for (speed, ends_on_top) in [(5.9, false), (6.5, false), (7.5, true), (40.0, true)] {
        for shape in [block(0.5, 0.5, 0.5), Shape::sphere(fx!(0.25)).unwrap()] {
            let shelf = BodyDef::fixed(block(4.0, 0.2, 4.0)).at(vec3!(0, 2.4, 0)).one_way(Vec3::Y);
            let jumper = BodyDef::dynamic(shape).at(vec3!(0, 0.25, 0)).velocity(v(0.0, speed, 0.0));
            let (mut world, [.., id]) = world_of([floor(), shelf, jumper]);
            run(&mut world, 30);
            assert_near(velocity(&world, id)[1], speed - G / 2.0, 0.001);
            run(&mut world, 600);
            assert_near(place(&world, id)[1], if ends_on_top { 2.75 } else { 0.25 }, 0.002);
        }
    }
}

#[test]
fn one_pair_can_ignore_each_other_or_meet_as_their_own_material() {
    let dropped = |x| ball(0.25).at(v(x, 2.25, 0.0));
    let (mut world, [ground, ghost, bouncer, plain]) =
        world_of([floor(), dropped(0.0), dropped(2.0), dropped(4.0)]);
    world.set_pair_rule(ground, ghost, PairRule::Ignore).unwrap();
    world.set_pair_rule(bouncer, ground, PairRule::Material(Material::BOUNCY)).unwrap();
    run(&mut world, 73);
    assert!(place(&world, ghost)[1] < -3.0);
    assert_near(place(&world, bouncer)[1] - 0.25, 0.81 * 2.0, 0.05);
    run(&mut world, 30);
    assert!(is_asleep(&world, plain));
    world.set_pair_rule(ground, plain, PairRule::Ignore).unwrap();
    run(&mut world, 30);
    assert!(place(&world, plain)[1] < -0.5);
}

#[test]
fn game_logic_changes_a_contacts_friction_for_one_step() {
    let sled = |z| BodyDef::dynamic(block(1.0, 0.2, 1.0)).at(v(0.0, 0.1, z)).velocity(Vec3::X * 8);
    let (mut world, [_, oiled, plain, sunk]) = world_of([floor(), sled(0.0), sled(3.0), sled(6.0)]);
    for _ in 0..ticks_in(&world, 30) {
        world.step_with(|contact| match contact.bodies()[1].id() {
            id if id == sunk => contact.disable(),
            _ if contact.at().z < Fx::ONE && contact.normal().y > fx!(0.9) => {
                contact.set_friction(fx!(0.1)).unwrap()
            }
            _ => {}
        });
    }
    assert_near(velocity(&world, oiled)[0], 8.0 - 0.1 * G / 2.0, 0.01);
    assert_near(velocity(&world, plain)[0], 8.0 - 0.5 * G / 2.0, 0.02);
    assert_near(velocity(&world, sunk)[1], -G / 2.0, 0.01);
    assert_near(place(&world, sunk)[1], 0.1 - G / 8.0, 0.01);
    run(&mut world, 30);
    assert_near(velocity(&world, oiled)[0], 8.0 - 0.6 * G / 2.0, 0.03);
}

/// The load presses the wheel a millimetre or two into the ground, and so into each edge that it crosses.
#[test]
fn a_loaded_wheel_rolls_over_a_flat_mesh_with_no_hop() {
    for speed in [2.0, 4.3, 10.1, 19.7] {
        for ground in [BodyDef::fixed(sheet(1.0, 130, |_, _| 0.0)), land(1.0, 130, |_, _| 0.0)] {
            let (at, going) = (vec3!(0, 0.33, 0.1), v(speed, 0.0, 0.0));
            let wheel = BodyDef::dynamic(Shape::cylinder(fx!(0.33), fx!(0.22)).unwrap());
            let wheel = wheel.pose(Pose::new(at, Quat::from_axis_angle(Vec3::X, Fx::PI / 2)));
            let level = Locks { along: [false; 3], about: [true; 3] };
            let (mut world, [_, wheel, load]) = world_of([
                ground,
                wheel.mass(fx!(20)).velocity(going).spin(v(0.0, 0.0, -speed / 0.33)),
                cube(0.1).mass(fx!(300)).locks(level).at(at + Vec3::Y).velocity(going),
            ]);
            let spring = Spring::with_stiffness(35_000, 3_000);
            world.add_joint(load, wheel, JointDef::wheel(at, Vec3::Z, Vec3::Y, spring)).unwrap();
            for tick in 0..180 {
                run(&mut world, 1);
                assert!(tick < 60 || velocity(&world, wheel)[1].abs() < 0.05, "{speed}: {tick}");
            }
        }
    }
}

#[test]
fn balls_and_cylinders_roll_over_flush_tiles_with_no_hop() {
    let poses = || (0..80).map(|k| Pose::at(v(f64::from(k / 2), -0.5, f64::from(k % 2) - 0.4)));
    let tiles =
        |shape: Shape| Vec::from_iter(poses().map(|pose| BodyDef::fixed(shape.clone()).pose(pose)));
    let compound = Shape::compound(poses().map(|pose| (pose, block(1.0, 1.0, 1.0)))).unwrap();
    let grounds = [
        tiles(block(1.0, 1.0, 1.0)),
        tiles(box_mesh(vec3!(1, 1, 1))),
        vec![BodyDef::fixed(compound)],
    ];
    for (which, ground) in grounds.iter().enumerate() {
        for (radius, speed) in
            [(0.03, 2.0), (0.1, 0.2), (0.1, 3.1), (0.1, 10.0), (0.1, 18.3), (0.3, 7.7), (0.3, 9.55)]
        {
            for roller in [lying_cylinder(radius), ball(radius).at(v(0.0, radius, 0.3))] {
                let (mut world, [id]) = world_of([roller.velocity(v(speed, 0.0, 0.0)).spin(v(
                    0.0,
                    0.0,
                    -speed / radius,
                ))]);
                ground.iter().for_each(|tile| _ = world.add(tile.clone()).unwrap());
                for _ in 0..(2_000.0 / speed).min(400.0) as usize {
                    run(&mut world, 1);
                    let hop = place(&world, id)[1] - radius;
                    assert!(
                        hop.abs() < 0.001,
                        "ground {which}, {radius} m at {speed}: {hop} {:?}",
                        world.body(id).unwrap().shape().local_bounds().size()
                    );
                }
                assert_near(velocity(&world, id)[0] / speed, 1.0, 0.01);
            }
        }
    }
}
