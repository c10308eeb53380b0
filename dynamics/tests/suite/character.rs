//! The character mover by itself.

use crate::common::*;

fn walker(world: &mut World, pose: Pose) -> Character {
    Character::new(world, CharacterDef::default(), pose).unwrap()
}

/// For a sixtieth of a second.
fn step(world: &mut World, character: &mut Character, intent: &Intent) -> Moved {
    let mut moved = Moved::default();
    for _ in 0..ticks_in(world, 1) {
        world.step();
        let last = character.step(world, intent).unwrap();
        moved = if moved.landing().is_some() { moved } else { last };
    }
    assert_eq!(saturations(), 0);
    moved
}

#[test]
fn with_up_from_its_centre_it_walks_right_round_a_planet() {
    let (mut world, _) = world_of([BodyDef::fixed(Shape::sphere(fx!(10)).unwrap())]);
    let mut character = walker(&mut world, Pose::at(vec3!(0, 10, 0)));
    for tick in 1..=1000 {
        let pose = character.pose();
        let mut intent = Intent::walking(pose.rotation * Vec3::Z * 4);
        intent.up = pose.at;
        step(&mut world, &mut character, &intent);
        let angle = f64::from(tick) * 4.0 / 60.0 / 10.0;
        assert!(
            character.is_grounded()
                && (character.pose().at - v(0.0, angle.cos(), angle.sin()) * 10).length()
                    < fx!(0.01)
        );
    }
}

#[test]
fn a_thick_medium_gives_it_a_top_speed_and_takes_it_along() {
    let (mut world, _) = world_of([]);
    let (mut character, mut intent) =
        (walker(&mut world, Pose::IDENTITY), Intent::walking(Vec3::ZERO));
    (intent.medium.gravity, intent.medium.drag, intent.medium.flow) =
        (fx!(1), fx!(4), vec3!(2, 0, 0));
    (0..300).for_each(|_| _ = step(&mut world, &mut character, &intent));
    assert!((character.velocity() - vec3!(2, -0.25, 0)).length() < fx!(0.0001));
}

#[test]
fn it_crosses_the_seam_of_two_heightfields_with_no_dip_and_no_snag() {
    let height = |x: f64, z: f64| 0.3 * x + 0.1 * z;
    for gap in [0.0, 0.002] {
        let field = |x: f64| land(1.0, 8, |i, k| height(i + x, k)).at(v(x - 4.0, 0.0, -4.0));
        let (mut world, _) = world_of([field(-4.0), field(4.0 + gap)]);
        let mut character = walker(&mut world, Pose::at(v(-0.9, height(-0.9, 0.0), 0.0)));
        for tick in 1..=2000 {
            step(&mut world, &mut character, &Intent::walking(vec3!(0.06, 0, 0.03)));
            let [x, y, z] = floats(character.pose().at);
            assert_near(x, -0.9 + f64::from(tick) * 0.001, 1e-6);
            assert_near(y, height(x, z), gap + 1e-6);
            assert!(character.is_grounded());
        }
    }
}

#[test]
fn at_any_speed_it_passes_through_no_sheet() {
    for speed in [3, 30, 200] {
        let wall = BodyDef::fixed(sheet(20.0, 2, |_, _| 0.0))
            .pose(Pose::new(vec3!(0, 0, 5), Quat::from_axis_angle(Vec3::X, Fx::PI / 2)));
        let (mut world, _) = world_of([BodyDef::fixed(sheet(20.0, 2, |_, _| 0.0)), wall]);
        let mut character = walker(&mut world, Pose::at(vec3!(0, 7, 0)));
        character.launch(Vec3::Y * -speed).unwrap();
        (0..150)
            .for_each(|_| _ = step(&mut world, &mut character, &Intent::walking(Vec3::Z * speed)));
        assert!((character.pose().at - vec3!(0, 0, 4.726)).length() < fx!(0.001), "{speed}");
    }
}

/// Its way from `origin` through a heap of still shapes, with the deepest that it was in any.
fn scramble(seed: u64, origin: Vec3) -> (Vec<Vec3>, Fx) {
    let (random, (mut world, _)) =
        (&mut Random::new(seed), world_of([floor().at(origin - Vec3::Y)]));
    for kind in 0..40 {
        let at = Vec3 { y: random.between(fx!(-0.6), fx!(1.2)), ..any_vector(random, 5.0) };
        let pose = Pose::new(origin + at, any_rotation(random));
        world.add(BodyDef::fixed(any_shape(random, kind, 2.0)).pose(pose)).unwrap();
    }
    let mut character = walker(&mut world, Pose::at(origin + Vec3::Y * 4));
    let (mut way, mut deepest, mut goal) = (Vec::new(), Fx::ZERO, Vec3::ZERO);
    for tick in 0..900 {
        goal = if tick % 45 == 0 { any_vector(random, 5.0) } else { goal };
        if character.is_grounded() && random.chance(fx!(0.02)) {
            character.launch(Vec3::Y * fx!(4.2)).unwrap();
        }
        let walk = (origin + goal - character.pose().at).clamp_length(fx!(4.5));
        step(&mut world, &mut character, &Intent::walking(walk));
        let body = world.body(character.body()).unwrap();
        let hits =
            world.contacts(body.shape(), body.pose(), Fx::ZERO, Filter::ALL.except(body.id()));
        deepest = hits.first().map_or(deepest, |hit| deepest.max(-hit.distance));
        way.push(character.pose().at - origin);
    }
    (way, deepest)
}

#[test]
fn scrambling_over_any_shapes_it_enters_none_and_goes_the_same_way_5000_km_out() {
    for seed in 0..std::env::var("NINEPIN_ROUNDS").map_or(20, |count| count.parse().unwrap()) {
        let (way, deepest) = scramble(seed, Vec3::ZERO);
        assert!(
            deepest == Fx::ZERO && way.iter().all(|at| at.y > fx!(-0.001)),
            "seed {seed}: {deepest}"
        );
        assert!(
            seed > 2 || way == scramble(seed, vec3!(5000000, -70000, 3000000)).0,
            "seed {seed}"
        );
    }
}

#[test]
fn numbers_past_the_limits_are_refused_by_name() {
    let (mut world, _) = world_of([]);
    let error =
        Character::new(&mut world, CharacterDef::of_height(fx!(99)), Pose::IDENTITY).unwrap_err();
    assert!(error.to_string().contains("a character's height"));
    let (mut character, mut intent) =
        (walker(&mut world, Pose::IDENTITY), Intent::walking(vec3!(201, 0, 0)));
    assert!(character.step(&mut world, &intent).unwrap_err().to_string().contains("speed"));
    (intent.walk, intent.up) = (Vec3::ZERO, Vec3::ZERO);
    assert_eq!(
        character.step(&mut world, &intent).unwrap_err(),
        Error::NoDirection("a character's up")
    );
}

#[test]
fn an_island_with_fine_steps_sags_a_quarter_as_far_and_changes_no_other() {
    let sag = |fine: bool| {
        let stack = |x: f64, k: usize| cube(1.0).at(v(x, 0.5 + k as f64, 0.0)).can_sleep(false);
        let (mut world, ids) = world_of([
            floor(),
            stack(0.0, 0).fine_steps(fine),
            stack(0.0, 1),
            stack(0.0, 2),
            stack(5.0, 0),
            stack(5.0, 1),
        ]);
        world.add_joint(ids[4], ids[5], JointDef::point(v(5.0, 1.0, 0.0))).unwrap();
        run(&mut world, 200);
        (2.5 - place(&world, ids[3])[1], world.body(ids[5]).unwrap().pose())
    };
    let ((usual, beside), (fine, beside_fine)) = (sag(false), sag(true));
    assert_near(fine / usual, 0.25, 0.02);
    assert_eq!(beside, beside_fine);
}
