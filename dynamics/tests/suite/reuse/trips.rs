//! A character's trip is taken from the journal only when nothing about it differs.

use ninepin_collide::Shape;
use ninepin_dynamics::{BodyDef, BodyId, Bump, Character, CharacterDef, Intent, PairRule, World};
use ninepin_fixed::{Pose, Vec3, fx, vec3};

struct Yard {
    world: World,
    walker: Character,
    intent: Intent,
    ground: BodyId,
    wall: BodyId,
    far: BodyId,
}

fn block(at: Vec3) -> BodyDef {
    BodyDef::kinematic(Shape::cuboid(vec3!(2, 2, 1)).unwrap()).at(at)
}

/// A walker is a centimetre from a wall, and has taken its next trip once before a rollback.
fn yard(reuses: bool) -> Yard {
    let mut world = crate::common::new_world();
    world.set_reuse(reuses);
    let ground = BodyDef::kinematic(Shape::cuboid(vec3!(20, 1, 20)).unwrap());
    let ground = world.add(ground.at(vec3!(0, -0.5, 0))).unwrap();
    let def = CharacterDef::default();
    let wall = world.add(block(vec3!(0, 1, 0.51) + Vec3::Z * def.radius)).unwrap();
    let far = world.add(block(vec3!(8, 1, 0))).unwrap();
    let walker = Character::new(&mut world, def, Pose::IDENTITY).unwrap();
    let (intent, start) = (Intent::walking(vec3!(2, 0, 3)), world.save());
    for _ in 0..2 {
        world.step();
        { walker }.step(&mut world, &intent).unwrap();
        world.restore(&start);
    }
    world.step();
    Yard { world, walker, intent, ground, wall, far }
}

/// Whether the trip was recalled after a change, and all that came of it.
fn trip_after(reuses: bool, change: fn(&mut Yard)) -> (bool, (Character, Vec<Bump>)) {
    let mut yard = yard(reuses);
    change(&mut yard);
    let Yard { mut world, mut walker, intent, .. } = yard;
    let is_recalled = walker.would_recall(&world, &intent);
    let moved = walker.step(&mut world, &intent).unwrap();
    (is_recalled, (walker, moved.bumps().to_vec()))
}

#[test]
fn a_trip_is_recalled_if_only_what_is_far_away_differs_and_reuse_is_on() {
    let (is_recalled, wanted) = trip_after(false, |_| {});
    assert!(!is_recalled && wanted.1.len() == 1);
    assert_eq!(trip_after(true, |_| {}), (true, wanted.clone()));
    assert_eq!(trip_after(true, |it| it.world.remove(it.far).unwrap()), (true, wanted));
}

#[test]
fn a_trip_is_taken_again_after_each_kind_of_change_that_alters_it() {
    let changes: [fn(&mut Yard); 9] = [
        |it| it.intent = Intent::walking(vec3!(1, 0, 3)),
        |it| it.walker.launch(Vec3::Y).unwrap(),
        |it| it.world.remove(it.wall).unwrap(),
        |it| it.world.set_pose(it.wall, Pose::at(vec3!(0, 1, 0.9))).unwrap(),
        |it| it.world.set_pose(it.far, Pose::at(vec3!(1.25, 1, 0))).unwrap(),
        |it| it.world.change(it.wall, |wall| wall.sensor(true)).unwrap(),
        |it| it.world.set_pair_rule(it.wall, it.walker.body(), PairRule::Ignore).unwrap(),
        |it| it.world.set_motion(it.ground, Vec3::X * fx!(0.1), Vec3::ZERO).unwrap(),
        |it| it.world.change(it.ground, |it| it.surface_velocity(Vec3::X)).unwrap(),
    ];
    let unchanged = trip_after(false, |_| {}).1;
    for (k, change) in changes.into_iter().enumerate() {
        let wanted = trip_after(false, change);
        assert_ne!(wanted.1, unchanged, "change {k}");
        assert_eq!(trip_after(true, change), wanted, "change {k}");
    }
}

#[test]
fn only_the_trips_of_the_journals_steps_are_kept() {
    let Yard { mut world, mut walker, intent, .. } = yard(true);
    let mut most = 0;
    for _ in 0..700 {
        let mut standing = intent;
        standing.walk = Vec3::ZERO;
        walker.step(&mut world, &standing).unwrap();
        most = most.max(world.trips_kept());
        world.step();
    }
    assert!((1..=3).contains(&most) && world.trips_kept() == 0, "{most}");
}
