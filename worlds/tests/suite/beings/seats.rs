//! Finding a seat, sitting, giving up, and rocking.

use super::*;

/// A seat that faces -z, whose standing place is at the given place.
fn seat(name: &str, [x, y, z]: [f64; 3], more: &str) -> String {
    format!(
        "part.{name} = {{ at = [{x}, {y}, {}], rotation = '180 deg', seat = {{ {more} }} }}\n",
        z + 0.6
    )
}

fn ask(walk: &mut Walk) -> Option<String> {
    walk.controls.sit = true;
    walk.run(1).me().seat().map(|seat| seat.name().to_owned())
}

#[test]
fn a_seat_is_in_reach_within_2_8_across_a_step_up_and_0_75_down() {
    let cases = [
        ([2.79, 0.0, 0.0], true),
        ([2.0, 0.0, 2.0], false),
        ([1.0, 0.39, 0.0], true),
        ([1.0, 0.41, 0.0], false),
    ];
    for (place, is_in_reach) in
        cases.into_iter().chain([([1.0, -0.74, 0.0], true), ([1.0, -0.76, 0.0], false)])
    {
        assert_eq!(
            ask(&mut Walk::on_floor(&seat("chair", place, ""))).is_some(),
            is_in_reach,
            "{place:?}"
        );
    }
}

#[test]
fn it_walks_to_the_seat_turns_sits_in_1_7_s_and_stands_when_asked_again() {
    let mut walk = Walk::on_floor(&seat("throne", [1.0, 0.0, 2.0], "height = 0.65"));
    ask(&mut walk);
    for _ in 0..60 {
        assert!(
            walk.run(1).me().part().speed() <= fx!(1.8001) && walk.me().mode() == Mode::GoingToSeat
        );
    }
    walk.until_mode(Mode::SittingDown);
    assert_near(walk.me().feet(), [1.0, 0.0, 2.0], 0.02);
    near(walk.me().heading().abs().to_f64(), std::f64::consts::PI, 1e-5);
    assert_eq!(walk.until_mode(Mode::Seated), 102);
    assert_near(walk.go(1.0).run(30).me().pelvis(), [1.0, 0.65, 2.6], 1e-6);
    assert_eq!(walk.told("sat")[0]["seat"], "throne");

    ask(walk.go(0.0));
    assert_eq!((walk.me().mode(), walk.until_mode(Mode::Standing)), (Mode::StandingUp, 101));
    assert_eq!((walk.told("stood").len(), walk.me().seat().is_none()), (1, true));
}

#[test]
fn a_jump_asking_again_or_not_arriving_in_7_s_gives_up() {
    let world =
        seat("chair", [0.0, 0.0, 2.5], "") + &block("wall", [-9.0, 0.0, 1.0], [9.0, 3.0, 1.2]);
    let mut walk = Walk::on_floor(&world);
    ask(&mut walk);
    assert_eq!(walk.until_mode(Mode::Standing), 420);
    assert_eq!((ask(&mut walk).is_some(), ask(&mut walk)), (true, None));
    ask(&mut walk);
    walk.controls.jump = true;
    assert_eq!((walk.run(1).me().mode(), walk.told("gave_up").len()), (Mode::InAir, 3));
}

#[test]
fn each_takes_the_nearest_free_place_and_a_bench_has_several() {
    let world = seat("bench", [0.0, 0.0, 1.0], "places = 2") + &seat("stool", [0.0, 0.0, -2.0], "");
    let mut game = load(&format!("{world}{FLOOR}"));
    let rows = [0, 1, 2, 3]
        .map(|player| format!("{{ tick = {player}, player = {player}, action = 'sit' }}"));
    play(&mut game, &format!("input = [{}]", rows.join(", ")), 500);
    let seats = Vec::from_iter(
        game.scene().beings().map(|it| it.seat().map(|seat| (seat.name(), it.mode()))),
    );
    let on = |name| Some((name, Mode::Seated));
    assert_eq!(seats, [on("bench"), on("bench"), on("stool"), None]);
    let [a, b] = [0, 1].map(|k| game.scene().being(player(k)).unwrap().pelvis());
    near((a - b).length().to_f64(), 0.6, 1e-6);
}

#[test]
fn a_chair_rocks_5_degrees_each_way_every_3_2_s_only_while_it_is_sat_in() {
    let mut walk = Walk::on_floor(&seat("chair", [0.0, 0.0, 1.0], "rocking = true"));
    let rest = part(&walk.game, "chair").pose();
    ask(&mut walk);
    walk.until(600, |me| me.seat().unwrap().pose() == rest && me.mode() == Mode::Seated);
    walk.run(96);
    for _ in 0..400 {
        let tilt = (rest.rotation.inverse() * part(&walk.run(1).game, "chair").pose().rotation)
            .to_rotation_vector();
        let phase = walk.game.tick() as f64 / 60.0 / 3.2 * std::f64::consts::TAU;
        assert_near(tilt, [5.0_f64.to_radians() * phase.sin(), 0.0, 0.0], 1e-6);
    }
    ask(&mut walk);
    assert_eq!(part(&walk.run(100).game, "chair").pose(), rest);
    assert_eq!(part(&walk.run(30).game, "chair").pose(), rest);
}

#[test]
fn a_seat_that_moves_takes_its_sitter_along_and_one_that_is_removed_lets_go() {
    let mut walk = Walk::on_floor(
        "part.lift = { at = [0, 0, -0.6], seat = {}, motion.keyframes = [{ over = 5 }, { move = [5, 0.2, 0], over = 2 }] }",
    );
    ask(&mut walk);
    assert_near(walk.run(450).me().pelvis(), [5.0, 0.65, -0.6], 1e-6);
    walk.scene().remove("lift").unwrap();
    assert_eq!(walk.run(1).me().mode(), Mode::Standing);
}

#[test]
fn it_sits_on_a_fast_deck_and_on_a_turntable() {
    for keyframe in ["move = [900, 0, 0]", "turn = 50"] {
        let mut walk = Walk::new(&format!(
            "[part.deck]\nplatform.stand_on = {{ x = [-9, 9], z = [-9, 9] }}\nmotion.keyframes = [{{ {keyframe}, over = 30 }}]\n{}",
            seat("chair", [1.0, 0.0, 2.0], "")
        ));
        ask(&mut walk);
        walk.until(500, |me| me.mode() == Mode::Seated);
    }
}

#[test]
fn a_sitter_does_not_drive_a_loose_chair_and_is_thrown_off_when_it_tips() {
    let world = "layers.props.meets = ['solids', 'beings']
        part.chair = { at = [0, 0.2, -0.6], solid = { shape = 'box', size = [0.5, 0.4, 0.5] }, body = { mass = 8, layer = 'props' }, seat.at = [0, 0.25, 0] }";
    let [empty, mut taken] = [false, true].map(|sits| {
        let mut walk = Walk::on_floor(world);
        walk.controls.sit = sits;
        let chair = walk.run(200).game.scene().body_of("chair").unwrap();
        walk.scene().physics_mut().apply_impulse(chair, v(0.0, 0.0, -24.0)).unwrap();
        walk.run(120);
        walk
    });
    assert_eq!(
        (taken.me().mode(), at(&taken.game, "chair")),
        (Mode::Seated, at(&empty.game, "chair"))
    );
    let chair = taken.game.scene().body_of("chair").unwrap();
    taken.scene().physics_mut().set_motion(chair, v(0.0, 2.0, 0.0), v(0.0, 0.0, 6.0)).unwrap();
    taken.until(60, |me| me.mode() == Mode::Standing);
    near(taken.feet()[1], 0.0, 1e-6);
}
