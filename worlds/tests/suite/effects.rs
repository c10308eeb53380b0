//! What each of an action's effects does, in a world with no gravity.

use crate::common::*;
use ninepin_dynamics::{BodyKind, Dof};

/// A ball of 2 kg and a radius of 0.5 m, straight ahead of player 0's eye, after one action.
fn after(more: &str, ticks: u64) -> Match {
    let ball = "at = [0, 1.6, 5], solid = { shape = 'sphere', radius = 0.5 }, body = { mass = 2 }";
    let mut game = load(&format!("gravity = [0, 0, 0]\npart.ball = {{ {ball} }}\n{more}"));
    play(&mut game, &once("go", 0, [0.0, 1.6, 5.0]), ticks);
    game
}

#[test]
fn a_poke_gives_its_impulse_along_the_eyes_ray_if_it_reaches() {
    for (reach, speed) in [(4.6, 3.0), (4.4, 0.0)] {
        let game = after(&format!("action.go.poke = {{ impulse = 6, reach = {reach} }}"), 1);
        assert_near(part(&game, "ball").velocity(), [0.0, 0.0, speed], 1e-6);
    }
}

#[test]
fn an_explosion_falls_off_to_its_radius_and_keeps_to_its_top_speed() {
    let blast = "action.go.explode = { at = [-1.5, 1.6, 5], radius = 4, impulse = 16";
    assert_near(part(&after(&format!("{blast} }}"), 1), "ball").velocity(), [6.0, 0.0, 0.0], 1e-5);
    let game = after(&format!("{blast}, max_speed = 2 }}"), 1);
    assert_near(part(&game, "ball").velocity(), [2.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_teleport_moves_and_turns_and_a_change_gives_a_new_kind_shape_and_layer() {
    let game = after(
        "layers.ghosts.meets = []
        action.go.teleport = { part = 'ball', to = [7, 8, 9], rotation = '90 deg' }
        action.go.change = { part = 'ball', kind = 'static', layer = 'ghosts', solid = { shape = 'box', size = [2, 4, 6] } }",
        2,
    );
    let body = part(&game, "ball").body().unwrap();
    assert_near(body.pose() * Vec3::Z, [8.0, 8.0, 9.0], 1e-6);
    assert_eq!(body.shape().local_bounds().size(), vec3!(2, 4, 6));
    assert_eq!((body.kind(), Ok(body.layers())), (BodyKind::Static, game.scene().layer("ghosts")));
}

#[test]
fn a_drive_sets_a_motors_speed_reverses_it_or_makes_for_a_target() {
    let driven = |joint: &str, drive: &str| {
        let rail = format!(
            "joint.rail = {{ kind = 'slider', parts = ['ball'], axis = [1, 0, 0]{joint} }}"
        );
        let game = after(&format!("{rail}\naction.go.drive = {{ joint = 'rail', {drive} }}"), 60);
        game.scene().joint("rail").unwrap().position(Dof::X).to_f64()
    };
    assert!((driven("", "speed = 2") - 2.0).abs() < 0.01);
    assert!((driven(", motor = { speed = 3 }", "reverse = true") + 3.0).abs() < 0.01);
    assert!((driven("", "target = 0.7") - 0.7).abs() < 0.001);
}

#[test]
fn a_poke_a_query_and_a_sensor_find_a_soft_ball_in_front_of_a_rigid_one() {
    let mut game = load(
        "gravity = [0, 0, 0]
        part.ball = { at = [0, 1.6, 9], solid = { shape = 'sphere', radius = 0.5 }, body = { mass = 2 } }
        part.jelly = { at = [0, 1.6, 4], soft = { shape = 'sphere', radius = 0.6, mass = 20 } }
        part.gate = { at = [0, 1.6, 5.5], solid = { shape = 'sphere', radius = 0.1, sensor = true, sense_softs = true } }
        query.soft = { kind = 'cast', at = [0.05, 1.62, 1], travel = [0, 0, 20], softs = true }
        query.rigid = { kind = 'cast', at = [0.05, 1.62, 1], travel = [0, 0, 20] }
        action.go.poke = { impulse = 40, reach = 20 }",
    );
    let [soft, rigid] = ["soft", "rigid"].map(|name| game.scene().answer(name).unwrap().clone());
    assert_eq!(
        [soft.softs.len(), soft.hits.len(), rigid.softs.len(), rigid.hits.len()],
        [1, 0, 0, 1]
    );
    near(soft.softs[0].distance.to_f64(), 2.4, 0.03);

    let events = play(&mut game, &once("go", 60, [0.0, 1.6, 4.0]), 150);
    assert_near(part(&game, "jelly").velocity(), [0.0, 0.0, 2.0], 0.02);
    assert_eq!(part(&game, "ball").velocity(), ninepin_fixed::Vec3::ZERO);
    assert_eq!(["entered", "left"].map(|name| ticks_of(&events, name).len()), [1, 1], "{events:?}");
}
