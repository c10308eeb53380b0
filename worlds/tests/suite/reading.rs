//! Contacts, casts and overlaps, as a game reads them.

use crate::common::*;
use ninepin_collide::{Ray, Shape};

#[test]
fn a_cars_wheels_bear_its_weight_until_it_leaps() {
    let mut game =
        load(&format!("part.red = {{ car = 'buggy', at = [0, 0.53, 0] }}\n{FLOOR}{BUGGY}"));
    game.scene_mut().apply_impulse("red", Vec3::Y).unwrap();
    idle(&mut game, 240);
    let wheels = || part(&game, "red").children();
    assert!(
        wheels().all(|it| it.is_grounded() && it.touches("floor"))
            && part(&game, "red").is_grounded()
    );
    let contacts = Vec::from_iter(wheels().flat_map(|it| it.contacts()));
    assert!(
        contacts
            .iter()
            .all(|it| it.with == Some(part(&game, "floor").named()) && it.impulse.is_none())
    );
    near(contacts.iter().map(|it| it.force.to_f64()).sum(), 1200.0 * 9.81, 60.0);
    assert!(part(&game, "floor").touches("red"));
    game.scene_mut().set_velocity("red", Vec3::Y * 5).unwrap();
    idle(&mut game, 20);
    assert!(part(&game, "red").children().all(|it| !it.is_grounded() && it.contacts().is_empty()));
    assert!(!part(&game, "red").is_grounded());
}

#[test]
fn a_world_that_measures_impulses_tells_how_hard_a_ball_lands_and_moves_no_otherwise() {
    let world = "land = { cells = [4, 4], origin = [-2, -2] }
        part.ball = { at = [0.3, 2.3, 0.3], solid = { shape = 'sphere', radius = 0.3 }, body = { mass = 2, material.bounce = 0.5, awake = true } }";
    for rate in [30, 60, 120] {
        let [mut game, mut plain] = [true, false]
            .map(|it| load(&format!("tick_rate = {rate}\nmeasure_impulses = {it}\n{world}")));
        while part(&game, "ball").contacts().is_empty() {
            [&mut game, &mut plain].into_iter().for_each(|game| idle(game, 1));
        }
        let (contact, speed) = (&part(&game, "ball").contacts()[0], f64::sqrt(2.0 * 9.81 * 2.0));
        assert_eq!((&contact.with, at(&game, "ball")), (&None, at(&plain, "ball")));
        near(contact.impulse.unwrap().to_f64(), 2.0 * 1.5 * speed, 0.2);
        near(contact.impact_speed.unwrap().to_f64(), speed, 0.2);
    }
}

#[test]
fn casts_and_overlaps_pass_through_the_parts_that_are_not_wanted() {
    let parts = (1..=3).map(|k| format!("part.p{k} = {{ at = [{}, 1, 0], solid = {{ shape = 'sphere', radius = 0.5 }}, tags = ['t{}'] }}\n", k * 2, k / 3));
    let game = load(&format!(
        "land = {{ cells = [16, 4], origin = [-2, -2] }}\n{}",
        String::from_iter(parts)
    ));
    let (scene, ray) = (game.scene(), Ray::new(Vec3::Y, Vec3::X, fx!(20)));
    let found = |hit: Option<PartHit>| {
        hit.map(|it| {
            (
                it.part.as_ref().map(|it| it.name().to_owned()),
                (it.distance.to_f64() * 100.0).round(),
            )
        })
    };
    assert_eq!(found(scene.cast_ray(ray, |_| true)), Some((Some("p1".into()), 150.0)));
    assert_eq!(found(scene.cast_ray(ray, |it| it.has_tag("t1"))), Some((Some("p3".into()), 550.0)));
    assert_eq!(found(scene.cast_ray(ray, |_| false)), None);
    let down = Ray::new(vec3!(2, 3, 0), -Vec3::Y, fx!(9));
    assert_eq!(found(scene.cast_ray(down, |_| false)), Some((None, 300.0)));

    let ball = Shape::sphere(fx!(0.25)).unwrap();
    let swept = scene.cast_shape(&ball, Pose::at(Vec3::Y), Vec3::X * 9, |it| it.name() != "p1");
    assert_eq!(found(swept), Some((Some("p2".into()), 325.0)));
    let all = scene.casts(u64::MAX);
    assert_eq!(all.cast_ray_all(ray, |it| it.name() != "p2").len(), 2);
    assert_eq!(
        found(all.closest_point(vec3!(2.9, 1, 0), fx!(0.9), |it| it.name() != "p1")),
        Some((Some("p2".into()), 60.0))
    );
    let wide = Shape::sphere(fx!(2)).unwrap();
    let ids = ["p1", "p2"].map(|name| part(&game, name).id());
    assert_eq!(scene.overlaps(&wide, Pose::at(vec3!(4, 1, 0)), |it| it.has_tag("t0")), ids);
    assert_eq!(all.parts_at(vec3!(4, 1, 0), |_| true), ids[1..]);
}

#[test]
fn a_being_has_contacts_with_the_ground_and_with_a_wall_that_stops_it() {
    for ground in [FLOOR, "land = { cells = [64, 64], origin = [-32, -32] }\n"] {
        let mut game = load(&format!(
            "part.wall = {{ at = [0, 1, 2], solid = {{ shape = 'box', size = [9, 2, 1] }} }}\n{ground}"
        ));
        let normals = |game: &Match| {
            let mut all =
                Vec::from_iter(part(game, "player0").contacts().iter().map(|it| it.normal));
            all.sort_by_key(|it| it.y);
            all
        };
        play(&mut game, "input = [{ tick = 0 }]", 10);
        assert_eq!(normals(&game), [Vec3::Y]);
        assert!(!part(&game, "player0").touches("wall"));

        play(&mut game, "input = [{ tick = 0, walk = 1 }]", 120);
        let [wall, floor] = normals(&game)[..] else { panic!("{:?}", normals(&game)) };
        assert_near(wall, [0.0, 0.0, -1.0], 0.001);
        assert_near(floor, [0.0, 1.0, 0.0], 0.001);
        assert!(part(&game, "player0").touches("wall") && part(&game, "wall").touches("player0"));
        let contacts = part(&game, "player0").contacts();
        let with_wall = contacts.iter().find(|it| it.normal == wall).unwrap();
        near(with_wall.at().z.to_f64(), 1.5, 0.001);
    }
}
