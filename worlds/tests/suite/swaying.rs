//! A solid that rocks is dormant while nothing is near. Nobody can tell, but for the time that it saves.

use crate::common::*;
use ninepin_collide::Ray;
use ninepin_dynamics::Filter;

const TREE: &str = "part.tree = { at = [0, 3, 0], solid = { shape = 'box', size = [1, 6, 1] }, motion = { period = 3, pivot = [0, -3, 0], rock.angle = 0.3 } }";

fn is_stepped(game: &Match) -> bool {
    game.scene().awake_parts().any(|part| part.name() == "tree")
}

/// A world, and its twin in which a sensor keeps the tree from ever being dormant.
fn twins(more: &str) -> [Match; 2] {
    ["[0, 3, 900]", "[0, 3, 0]"].map(|at| {
        load(&format!("{TREE}\n{more}\npart.watch = {{ at = {at}, solid = {{ shape = 'sphere', radius = 0.1, sensor = true }} }}{FLOOR}"))
    })
}

#[test]
fn it_is_read_and_met_by_queries_where_it_is() {
    let mut games = twins("");
    for _ in 0..200 {
        let [dormant, awake] = games.each_mut().map(|game| {
            play(game, "", 1);
            let (tree, physics) = (part(game, "tree"), game.scene().physics());
            let ray = physics
                .cast_ray(Ray::new(v(9.0, 5.0, 0.0), -Vec3::X, n(20.0)), Filter::ALL)
                .unwrap();
            let nearest = physics.closest_point(v(3.0, 5.0, 0.0), n(4.5), Filter::ALL).unwrap();
            (is_stepped(game), (tree.pose(), tree.velocity(), tree.spin(), ray.at, nearest.at))
        });
        assert_eq!((dormant.0, dormant.1), (false, awake.1));
    }
    assert!(is_stepped(&games[1]));
}

#[test]
fn whatever_comes_near_meets_it_as_if_it_had_never_been_dormant() {
    for (more, script) in [
        (
            "part.it = { at = [30, 5, 0], solid = { shape = 'sphere', radius = 0.2 }, body = { velocity = [-40, 3, 0], material.bounce = 0.8 } }",
            "",
        ),
        (
            "start = { at = [9, 0, 0], heading = '-90 deg' }\npart.it = {}",
            "input = [{ tick = 0, walk = 1, run = true }]",
        ),
    ] {
        let [dormant, awake] = twins(more).map(|mut game| {
            let was_stepped = is_stepped(&game);
            play(&mut game, script, 240);
            (was_stepped, at(&game, if script.is_empty() { "it" } else { "player0" }))
        });
        assert_eq!([dormant.0, awake.0], [false, true]);
        assert!(dormant.1.x > Fx::ZERO, "it has gone through");
        assert_near(dormant.1, floats(awake.1), 0.001);
    }
}

#[test]
fn it_is_dormant_again_once_it_is_alone_and_all_of_that_rolls_back() {
    let mut game = load(&format!(
        "{TREE}\ndesign.ball = {{ solid = {{ shape = 'sphere', radius = 0.2 }}, body = {{}} }}"
    ));
    let (start, mut stepped, mut hashes) = (game.save(), Vec::new(), Vec::new());
    for _ in 0..2 {
        game.restore(&from_bytes(&to_bytes(&start)).unwrap());
        play(&mut game, "", 20);
        game.scene_mut().spawn_as("ball", "ball", Pose::at(v(1.5, 5.0, 0.0))).unwrap();
        for ticks in [40, 200] {
            play(&mut game, "", ticks);
            stepped.push(is_stepped(&game));
        }
        hashes.push(game.hash());
    }
    assert_eq!((stepped, hashes[0]), (vec![true, false, true, false], hashes[1]));
}

#[test]
fn it_heeds_each_change_to_its_motion_and_to_its_parent() {
    let changes: [SceneCall; 6] = [
        |scene| scene.suspend_motion("tree"),
        |scene| scene.stop_motion("tree"),
        |scene| scene.queue_motion("tree", &scene.motion("turn")?),
        |scene| scene.set_pose("tree", Pose::at(Vec3::Y * 4)),
        |scene| scene.set_pose("grove", Pose::at(Vec3::X)),
        |scene| scene.start_motion("grove", &scene.motion("turn")?),
    ];
    for change in changes {
        let [dormant, awake] = ["[0, 3, 900]", "[0, 3, 0]"].map(|at| {
            let mut game = load(&format!(
                "motion.turn.spin = 1\npart.grove = {{}}\n{}\npart.watch = {{ at = {at}, solid = {{ shape = 'sphere', radius = 3, sensor = true }} }}",
                TREE.replace("{ at", "{ parent = 'grove', at")
            ));
            play(&mut game, "", 50);
            change(game.scene_mut()).unwrap();
            play(&mut game, "", 300);
            part(&game, "tree").pose()
        });
        assert_eq!(dormant, awake);
    }
}
