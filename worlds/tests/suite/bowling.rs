//! The shipped lawn, against the numbers that it is built to.

use crate::common::*;

fn land(game: &Match, place: Vec3) -> Fx {
    game.scene().land_height(place.x, place.z).unwrap()
}

#[test]
fn the_rack_stands_asleep_on_the_land_in_four_rows() {
    let mut game = load(BOWLING);
    assert_eq!(play(&mut game, "", 60), []);
    let mut pins = (0..10).map(|k| part(&game, &format!("pin{k}")));
    for (row, place) in
        (0..4).flat_map(|row| (0..=row).map(move |place| (row as f64, place as f64)))
    {
        let pin = pins.next().unwrap();
        let ground = land(&game, pin.pose().at).to_f64();
        assert_near(
            pin.pose().at,
            [-36.0 - 0.72 * row, ground, 298.0 - 0.72 * (place - row / 2.0)],
            1e-6,
        );
        assert_near(
            pin.body().unwrap().shape().local_bounds().size(),
            [0.404, 0.858, 0.404],
            0.001,
        );
        assert_eq!((pin.body().unwrap().mass(), pin.prop_mode()), (fx!(3), Some(PropMode::AtHome)));
    }
    let home = part(&game, "ball").home().at;
    assert_near(home, [-25.0, land(&game, home).to_f64() + 0.5, 298.0], 1e-6);
}

#[test]
fn a_bowled_ball_that_meets_nothing_stops_in_about_25_metres_on_the_land() {
    for aim in ["[0, 0, 298]", "[-24, 0, 330]", "[-40, 0, 280]", "[-5, 0, 320]"] {
        let mut game = load(BOWLING);
        let events = play(
            &mut game,
            &format!("input = [{{ tick = 0, action = 'bowl', aim = {aim} }}]"),
            480,
        );
        assert_eq!(ticks_of(&events, "came_to_rest ball").len(), 1);
        let rolled = (at(&game, "ball") - at(&game, "player0")).length().to_f64() - 1.0;
        assert!((23.5..26.0).contains(&rolled), "it rolled {rolled} m");
        let ball = at(&game, "ball");
        assert!((ball.y - land(&game, ball) - fx!(0.5)).abs() < fx!(0.001));
    }
}

#[test]
fn props_settle_together_wait_five_seconds_and_glide_home() {
    let mut game = load(BOWLING);
    let events = play(&mut game, BOWL, 1200);
    assert_eq!(
        events.iter().find(|event| event.1.starts_with("struck")).unwrap().1,
        "struck pin0 ball"
    );
    assert!(game.game().scores()[0].1 >= 5, "{:?}", game.game().scores());

    let rest = *ticks_of(&events, "came_to_rest").last().unwrap();
    let (started, ended) = (ticks_of(&events, "glide_started"), ticks_of(&events, "glide_ended"));
    assert!(started.iter().all(|&tick| tick == rest + 300), "{rest} {started:?}");
    assert!(ended.iter().all(|&tick| tick == rest + 300 + 84));
    assert_eq!(started.len(), ended.len());
    for prop in game.scene().parts().filter(|part| part.prop_mode().is_some()) {
        let was_moved = prop.name() == "ball"
            || !ticks_of(&events, &format!("struck {}", prop.name())).is_empty();
        assert_eq!(
            ticks_of(&events, &format!("glide_ended {}", prop.name())).len(),
            usize::from(was_moved)
        );
        assert_eq!((prop.pose(), prop.prop_mode()), (prop.home(), Some(PropMode::AtHome)));
    }
}

#[test]
fn props_are_put_to_sleep_once_all_have_been_nearly_still_for_48_ticks() {
    let drifting = |speed: &str| {
        let mut game = load(&format!(
            "gravity = [0, 0, 0]\n[props.all]\n[design.a]\nprop = 'all'\nsolid = {{ shape = 'sphere', radius = 1 }}\n\
             [part]\na = {{ copy = 'a', body = {{ velocity = [0.2, 0, 0] }} }}\n\
             b = {{ copy = 'a', at = [0, 9, 0], body = {{ velocity = [{speed}, 0, 0], spin = [0, 1, 0] }} }}"
        ));
        ticks_of(&play(&mut game, "", 100), "came_to_rest")
    };
    assert_eq!(drifting("0.14"), [48, 48]);
    assert_eq!(drifting("0.16"), [0; 0]);
}

#[test]
fn a_prop_that_falls_off_the_world_comes_home() {
    let mut game = load(
        "[props.all]\n[part.a]\nprop = 'all'\nsolid = { shape = 'sphere', radius = 1 }\nbody = { awake = true }",
    );
    assert_eq!(ticks_of(&play(&mut game, "", 700), "glide_ended a").len(), 1);
    assert_eq!(at(&game, "a"), Vec3::ZERO);
}

#[test]
fn a_bowl_takes_the_ball_from_its_glide() {
    let mut game = load(BOWLING);
    while !part(&game, "ball").is_gliding() {
        play(&mut game, BOWL, 1);
    }
    let again =
        format!("input = [{{ tick = {}, action = 'bowl', aim = [0, 0, 298] }}]", game.tick() + 20);
    let events = play(&mut game, &again, 100);
    assert!(
        ticks_of(&events, "glide_ended ball").is_empty()
            && !ticks_of(&events, "glide_ended pin").is_empty()
    );
    assert_eq!(part(&game, "ball").prop_mode(), Some(PropMode::Live));
    assert!(at(&game, "ball").x > fx!(-15));
}

#[test]
fn restoring_from_bytes_at_every_tick_gives_the_unbroken_hashes() {
    let script = Script::load(BOWL, &load(BOWLING)).unwrap();
    let (mut whole, mut broken, mut inputs) = (load(BOWLING), load(""), TickInputs::default());
    for tick in 0..1000 {
        broken.restore(&from_bytes(&to_bytes(&whole.save())).unwrap());
        broken.wipe_derived();
        inputs = script.inputs(tick, &inputs);
        whole.step(&inputs);
        broken.step(&inputs);
        assert_eq!((broken.hash(), broken.events()), (whole.hash(), whole.events()), "tick {tick}");
    }
}

#[test]
fn a_damaged_snapshot_or_input_never_panics() {
    let (mut game, mut random) = (load(BOWLING), Random::new(5));
    let mut ran = 0;
    for stage in [70, 630] {
        play(&mut game, BOWL, stage);
        let bytes = to_bytes(&game.save());
        for _ in 0..1500 {
            let mut damaged = bytes.clone();
            damaged[random.below(bytes.len() as u32) as usize] = random.next_u64() as u8;
            let Ok(state) = from_bytes(&damaged) else { continue };
            let (mut copy, mut controls, mut inputs) =
                (game.clone(), Controls::default(), TickInputs::default());
            copy.restore(&state);
            controls.aim = Some([(); 3].map(|()| Fx::from_bits(random.next_u64() as i64)).into());
            controls.action = from_bytes(&[1, random.below(2) as u8]).unwrap();
            controls.turn = from_bytes(&[random.next_u64() as u8]).unwrap();
            inputs.set(player(random.below(64) as usize), controls.into());
            (0..3).for_each(|_| copy.step(&inputs));
            ran += 1;
        }
    }
    assert!(ran > 1000, "only {ran} damaged snapshots were opened");
}
