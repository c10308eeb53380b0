//! A soft body's faces and links meet what is small or fast, and queries and sensors see them.

use crate::common::*;

/// A cloth of 6 × 6 cells in the plane z = 0, pinned all round.
fn net(side: f64) -> SoftDef {
    let cloth = SoftDef::cloth([n(side); 2], [6; 2]).unwrap().radius(n(side / 200.0));
    (0..49).filter(|k| k % 7 % 6 == 0 || k / 7 % 6 == 0).fold(cloth, SoftDef::pin)
}

fn soft_ball() -> SoftDef {
    SoftDef::sphere(fx!(0.6), 4).unwrap().mass(fx!(20)).at(vec3!(0, 0.62, 0))
}

fn fall_asleep(world: &mut World, id: SoftId) {
    run(world, 900);
    assert!(world.soft(id).unwrap().is_asleep());
}

#[test]
fn a_net_stops_whatever_is_thrown_at_it_however_small_or_fast() {
    let (mut sweep, mut random) = (Sweep::default(), Random::new(1));
    for (side, share) in
        [0.3, 2.0, 10.0].into_iter().flat_map(|it| [0.01, 0.04, 0.2].map(|share| (it, share)))
    {
        for (case, speed) in
            [0.5, 3.0, 10.0, 30.0, 80.0].into_iter().flat_map(|it| [it; 6]).enumerate()
        {
            let (mut world, _) = weightless([]);
            world.set_simd(Simd::best());
            let id = world.add_soft(net(side)).unwrap();
            run(&mut world, case % 2 * 40);
            let (size, way) =
                (f64::max(side * share, 0.025), any_vector(&mut random, 0.3).level() + Vec3::Z);
            let mass = world.soft(id).unwrap().mass() * n([0.02, 0.2, 1.0][case % 3]);
            let from =
                any_vector(&mut random, side / 6.0) - way * n(side / 3.0 + size + speed / 50.0);
            let shot =
                BodyDef::dynamic(any_shape(&mut random, case, size)).mass(mass.max(fx!(0.001)));
            let shot = world.add(shot.at(from).velocity(way * n(speed))).unwrap();
            run(&mut world, (side / speed * 90.0) as usize + 20);
            let label = format!(
                "shape {} of {size} m at {speed} m/s on {side} m, {mass} kg",
                case % SHAPES
            );
            sweep.at_most("how far through", place(&world, shot)[2] / side, 0.2, &label);
            let kept = world.body(shot).unwrap().velocity().length() / (way * n(speed)).length();
            sweep.at_most("speed kept", kept.to_f64(), 1.0, &label);
        }
    }
    sweep.finish();
}

#[test]
fn a_fast_ball_that_just_misses_a_cloth_leaves_it_be() {
    let (mut world, [shot]) =
        weightless([ball(0.03).at(vec3!(1.06, 0, -1.3)).velocity(vec3!(0, 0, 60))]);
    let cloth = world.add_soft(SoftDef::cloth([fx!(2); 2], [6; 2]).unwrap()).unwrap();
    run(&mut world, 5);
    assert_eq!(velocity(&world, shot), [0.0, 0.0, 60.0]);
    assert!(world.soft(cloth).unwrap().particles().iter().all(|it| it.at.z == Fx::ZERO));
}

#[test]
fn a_marble_rests_in_a_cell_of_a_hammock_and_a_cloth_rests_on_a_spike() {
    let level = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
    let (mut world, [marble]) = world_of([ball(0.008).mass(fx!(0.02)).at(vec3!(0.21, 0.3, 0.12))]);
    world.add_soft(net(2.0).pose(level)).unwrap();
    run(&mut world, 600);
    assert!((-0.2..0.03).contains(&place(&world, marble)[1]), "{:?}", place(&world, marble));

    let (mut world, _) =
        world_of([BodyDef::fixed(block(0.02, 2.0, 0.02)).at(vec3!(0.05, -1.1, 0.03))]);
    let cloth = SoftDef::cloth([fx!(2); 2], [5; 2]).unwrap().friction(fx!(2));
    let cloth = world.add_soft(cloth.pose(level)).unwrap();
    run(&mut world, 120);
    assert!(world.soft(cloth).unwrap().centre().y > fx!(-1.2));
}

#[test]
fn a_sheet_holds_a_ball_of_a_hundred_times_its_mass_and_a_card() {
    let (level, mut random) = (Quat::from_axis_angle(Vec3::X, Fx::PI / 2), Random::new(2));
    let card = BodyDef::dynamic(block(0.06, 0.001, 0.09)).mass(fx!(0.002));
    let loads = [(ball(0.06).mass(fx!(7)), 0.02), (ball(0.25).mass(fx!(80)), 0.02), (card, 0.005)];
    for (case, (load, radius)) in loads.iter().flat_map(|it| [it; 4]).enumerate() {
        let at = any_vector(&mut random, 0.4).level() + Vec3::Y * n(0.6);
        let (mut world, [load]) = world_of([load.clone().at(at)]);
        world.set_simd(Simd::best());
        let sheet = SoftDef::cloth([fx!(2); 2], [12; 2]).unwrap().radius(n(*radius));
        let sheet =
            (0..169).filter(|k| k % 13 % 12 == 0 || k / 13 % 12 == 0).fold(sheet, SoftDef::pin);
        world.add_soft(sheet.pose(Pose::new(Vec3::ZERO, level))).unwrap();
        run(&mut world, 120);
        assert!(place(&world, load)[1] > -1.0, "case {case}: {:?}", place(&world, load));
    }
}

#[test]
fn a_rope_stops_a_thin_bar_between_its_particles_and_hangs_over_one() {
    for speed in [1.0, 10.0, 40.0] {
        let bar = BodyDef::dynamic(block(0.01, 2.0, 0.01))
            .mass(fx!(0.3))
            .at(v(0.25, 0.0, -0.5))
            .velocity(v(0.0, 0.0, speed));
        let (mut world, [bar]) = weightless([bar]);
        let rope = SoftDef::rope(vec3!(-2, 0, 0), vec3!(2, 0, 0), fx!(4), 8).unwrap();
        world.add_soft(rope.pin(0).pin(8)).unwrap();
        run(&mut world, 90);
        assert!(place(&world, bar)[2] < 0.3, "{speed}: {:?}", place(&world, bar));
    }
    let (mut world, _) = world_of([BodyDef::fixed(block(0.01, 0.01, 2.0)).at(vec3!(0, -0.5, 0))]);
    let rope =
        world.add_soft(SoftDef::rope(vec3!(-2, 0, 0), vec3!(2, 0, 0), fx!(4), 7).unwrap()).unwrap();
    run(&mut world, 240);
    assert!(world.soft(rope).unwrap().centre().y > fx!(-1.6));
}

#[test]
fn a_character_wakes_a_soft_ball_and_pushes_it_out_of_its_way() {
    for speed in [1.0, 4.0, 9.0] {
        let (mut world, _) = world_of([floor()]);
        let id = world.add_soft(soft_ball()).unwrap();
        let mut walker =
            Character::new(&mut world, CharacterDef::default(), Pose::at(vec3!(-2, 0, 0))).unwrap();
        fall_asleep(&mut world, id);
        for _ in 0..(240.0 / speed) as usize {
            run_with(&mut world, 1, |world| {
                _ = walker.step(world, &Intent::walking(v(speed, 0.0, 0.0))).unwrap()
            });
            let apart = (world.soft(id).unwrap().centre() - walker.pose().at).level().length();
            assert!(apart > CharacterDef::default().radius, "{speed}: {apart}");
        }
    }
}

#[test]
fn queries_meet_a_soft_body_between_its_particles_and_an_impulse_moves_it() {
    let (mut world, _) = weightless([]);
    let [cloth, solid] =
        [net(2.0), soft_ball().at(vec3!(0, 0, 5))].map(|def| world.add_soft(def).unwrap());
    let (from, small) = (vec3!(0.1, 0.2, -3), Shape::sphere(fx!(0.05)).unwrap());
    let first = |hits: Vec<SoftHit>, distance: f64| {
        assert_eq!(hits[0].soft, cloth);
        assert_near(hits[0].distance.to_f64(), distance, 0.0001);
        assert_near(crate::common::distance(floats(hits[0].at), [0.1, 0.2, -0.01]), 0.0, 0.001);
        assert_near(hits[0].normal.z.to_f64(), -1.0, 0.0001);
        hits.len()
    };
    assert_eq!(
        first(world.cast_ray_at_softs(Ray::new(from, Vec3::Z, fx!(20)), Filter::ALL), 2.99),
        2
    );
    assert_eq!(
        first(world.cast_shape_at_softs(&small, Pose::at(from), Vec3::Z * 4, Filter::ALL), 2.94),
        1
    );
    assert_eq!(first(world.soft_contacts(&small, Pose::at(from), fx!(3), Filter::ALL), 2.94), 1);
    assert_eq!(first(world.softs_near(from, fx!(20), Filter::ALL), 2.99), 2);
    assert_eq!(world.softs_near(vec3!(0.01, 0.02, 5.03), Fx::ZERO, Filter::ALL)[0].soft, solid);
    assert_eq!(world.cast_ray_at_softs(Ray::new(from, Vec3::Z, fx!(2.9)), Filter::ALL), []);
    assert_eq!(world.softs_near(from, fx!(20), Filter::ALL.in_realm(1)), []);
    assert_eq!(world.cast_ray(Ray::new(from, Vec3::Z, fx!(20)), Filter::ALL), None);

    world.apply_soft_impulse(solid, vec3!(30, 0, 0), vec3!(-0.6, 0, 5)).unwrap();
    run(&mut world, 30);
    assert_near(world.soft(solid).unwrap().velocity().x.to_f64(), 1.5, 0.01);
}

#[test]
fn a_sensor_that_asks_is_told_of_a_cloth_that_falls_through_it() {
    let zone = BodyDef::fixed(block(0.02, 0.5, 0.02)).sensor(true).at(vec3!(0.1, -1, 0.15));
    let (mut world, [sensor, _]) = world_of([zone.clone().sense_softs(true), zone]);
    let level = Pose::new(Vec3::ZERO, Quat::from_axis_angle(Vec3::X, Fx::PI / 2));
    let soft = world.add_soft(SoftDef::cloth([fx!(2); 2], [4; 2]).unwrap().pose(level)).unwrap();
    assert_eq!(
        run(&mut world, 300),
        [Event::SoftEntered { sensor, soft }, Event::SoftLeft { sensor, soft }]
    );
}
