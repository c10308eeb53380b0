//! Keyframed motion, and riding what moves.

use super::*;

const BASKET: &str = "platform = { stand_on = { x = [-0.95, 0.95], z = [-0.95, 1.02] }, walls = 1.1, on = ['left', 'right', 'back'] }";

fn basket(motion: &str) -> Walk {
    Walk::new(&format!("[part.basket]\n{BASKET}\nmotion = {motion}"))
}

#[test]
fn keyframes_play_once_in_a_loop_or_to_and_fro() {
    let frames = "keyframes = [{ move = [2, 0, 0], over = 1 }, { move = [0, 4, 0], over = 2 }]";
    let cases =
        [("once", [2.0, 4.0, 0.0]), ("loop", [3.0, 4.0, 0.0]), ("ping_pong", [2.0, 3.0, 0.0])];
    for (repeat, later) in cases {
        for solid in ["", "solid = { shape = 'sphere', radius = 1 }"] {
            let mut game =
                load(&format!("[part.it]\n{solid}\nmotion = {{ {frames}, repeat = '{repeat}' }}"));
            play(&mut game, "", 30);
            assert_near(at(&game, "it"), [1.0, 0.0, 0.0], 1e-8);
            play(&mut game, "", 180);
            assert_near(at(&game, "it"), later, 1e-8);
            assert_eq!(part(&game, "it").is_asleep(), repeat == "once");
        }
    }
}

#[test]
fn a_turn_is_in_the_parts_own_frame_and_all_under_it_goes_along() {
    let mut game = load(
        "[part.arm]
         rotation = '90 deg'
         motion.keyframes = [{ turn = { angle = '90 deg', about = [1, 0, 0] }, over = 1 }]
         part.piece = { at = [0, 2, 0], solid = { shape = 'sphere', radius = 0.1 } }
         part.own = { at = [0, 3, 0], solid = { shape = 'sphere', radius = 0.1 }, body.kind = 'static' }
         part.slider = { at = [0, 4, 0], motion.keyframes = [{ move = [0, 1, 0], over = 1 }], solid = { shape = 'sphere', radius = 0.1 } }
         part.loose = { at = [0, -9, 0], solid = { shape = 'sphere', radius = 0.1 }, body = {} }",
    );
    play(&mut game, "", 70);
    for (name, x) in [("arm.piece", 2.0), ("arm.own", 3.0), ("arm.slider", 5.0)] {
        assert_near(at(&game, name), [x, 0.0, 0.0], 1e-7);
    }
    assert_near(at(&game, "arm.loose"), [0.0, -9.0, 0.0], 1e-7);

    game.scene_mut().set_pose("arm", Pose::at(v(0.0, 7.0, 0.0))).unwrap();
    play(&mut game, "", 2);
    assert_near(at(&game, "arm.slider"), [0.0, 12.0, 0.0], 1e-7);
}

#[test]
fn a_rider_who_stands_for_an_hour_5000_km_out_has_not_moved_a_bit_in_the_floors_frame() {
    let mut walk = Walk::new(&format!(
        "start = {{ at = [5000000.2, 0, -4999999.9], heading = 1 }}
         [part.basket]
         at = [5000000, 0, -5000000]
         {BASKET}
         motion.repeat = 'ping_pong'
         motion.keyframes = [
           {{ move = [70, 31, 13], turn = 2.1, over = 7, ease = true }},
           {{ move = [-3, 9, 50], turn = {{ angle = 0.3, about = [1, 0.2, 0.5] }}, over = 8 }},
         ]"
    ));
    let (local, first) = (walk.me().character().place_on_floor().unwrap(), walk.me().part().pose());
    assert_near(local, [0.2, 0.0, 0.1], 1e-6);
    for _ in 0..60 * 60 * 60 {
        let me = walk.run(1).me();
        assert_eq!(me.feet(), me.floor().unwrap().pose() * local);
    }
    assert_eq!(walk.me().feet(), first.at);
    near(walk.me().heading().to_f64(), 1.0, 1e-4);
}

#[test]
fn a_rider_turns_with_the_floor_and_stays_upright_as_it_tilts() {
    let mut walk = basket(
        "{ keyframes = [{ turn = 1, over = 1 }, { turn = { angle = 0.5, about = [1, 0, 0] }, over = 1 }] }",
    );
    near(walk.run(130).me().heading().to_f64(), 1.0, 1e-6);
    assert_near(walk.me().part().pose().rotation * Vec3::Y, [0.0, 1.0, 0.0], 1e-6);
    let floor = part(&walk.game, "basket").pose();
    near(floor.to_local(walk.go(-1.0).run(15).me().feet()).y.to_f64(), 0.0, 1e-6);

    let mut walk =
        basket("{ keyframes = [{ turn = { angle = 1, about = [1, 0, 0] }, over = 2 }] }");
    near(
        walk.until(200, |me| me.mode() != Mode::Standing) as f64 / 120.0,
        45.0_f64.to_radians(),
        0.03,
    );
}

#[test]
fn walls_keep_a_rider_in_and_one_who_walks_off_the_open_side_keeps_the_floors_speed() {
    let mut walk = basket("{ keyframes = [{ move = [300, 100, 0], over = 100 }] }");
    for (heading, inside) in
        [(90.0, [0.676, 0.0, 0.0]), (180.0, [0.676, 0.0, -0.676]), (-90.0, [-0.676, 0.0, -0.676])]
    {
        let rotation = Quat::from_axis_angle(Vec3::Y, n(f64::to_radians(heading)));
        let pose = Pose::new(walk.go(0.0).run(15).me().feet(), rotation);
        walk.scene().set_pose(player(0), pose).unwrap();
        walk.go(1.0).run(80).controls.jump = true;
        assert_near(walk.run(80).me().character().place_on_floor().unwrap(), inside, 0.002);
    }
    let pose = Pose::at(walk.go(0.0).run(15).me().feet());
    walk.scene().set_pose(player(0), pose).unwrap();
    walk.go(1.0).until_mode(Mode::InAir);
    assert_near(walk.run(12).me().part().velocity(), [3.0, 1.0 - G / 5.0, 1.8], 1e-4);
}

#[test]
fn a_jump_adds_the_platforms_speed_and_comes_down_on_the_same_spot() {
    for rise in [300.0, -300.0] {
        let mut walk = Walk::new(&format!(
            "beings.lost_depth = 1000\n[part.basket]\n{BASKET}\nmotion.keyframes = [{{ move = [900, {rise}, 0], over = 100 }}]"
        ));
        walk.run(5).controls.jump = true;
        assert_near(
            walk.run(1).me().part().velocity(),
            [9.0, rise / 100.0 + 4.2 - G / 60.0, 0.0],
            1e-5,
        );
        walk.until_mode(Mode::Standing);
        assert_near(walk.me().character().place_on_floor().unwrap(), [0.0; 3], 0.001);
        near(walk.figure("landed", "speed"), 4.2, 0.001);
    }
}

#[test]
fn a_platforms_numbers_are_in_its_parts_units() {
    let walk = Walk::new(
        "start.at = [0, 4.6, 0]\npart.basket = { at = [0, 10, 0], scale = 9, platform = { floor = -0.6, stand_on = { x = [-0.1, 0.1], z = [0, 0.2] } } }",
    );
    let body = part(&walk.game, "basket").body().unwrap();
    assert_eq!(
        (walk.me().mode(), body.kind()),
        (Mode::Standing, ninepin_dynamics::BodyKind::Kinematic)
    );
    assert_near(body.shape().bounds(body.pose()).max, [0.9, 4.6, 1.8], 1e-6);
}

#[test]
fn a_lift_carries_a_prop_beside_its_rider() {
    let mut walk = Walk::new(&format!(
        "layers.props.meets = ['solids', 'beings']
         part.box = {{ at = [0, 0.2, -0.48], solid = {{ shape = 'box', size = [0.4, 0.4, 0.4] }}, body = {{ mass = 5, layer = 'props' }} }}
         [part.basket]\n{BASKET}\nmotion.keyframes = [{{ move = [0, 5, 20], over = 10, ease = true }}]"
    ));
    walk.run(650);
    assert_near(at(&walk.game, "box"), [0.0, 5.2, 19.52], 0.01);
}
