//! Derby's rules, and its own command.

use derby::{Derby, News, Team};
use ninepin::prelude::*;
use std::process::Command;

fn pitch() -> Match<Derby> {
    Match::load(Derby::WORLDS[0].text).unwrap()
}

fn step(game: &mut Match<Derby>, inputs: &TickInputs<PlayerInput<derby::Trigger>>) -> Vec<News> {
    game.step(inputs);
    let own = game.events().iter().filter_map(|event| match event {
        MatchEvent::Game(own) => Some(own.clone()),
        MatchEvent::Scene(event) => {
            assert!(!matches!(event, Event::GameError { .. }), "{event:?}");
            None
        }
    });
    own.collect()
}

#[test]
fn bots_shoot_dig_and_score() {
    let (mut game, mut news) = (pitch(), Vec::new());
    for inputs in game.clone().played_by_bots(4, 1).take(120 * 180) {
        news.extend(step(&mut game, &inputs));
        // The first goal comes by chance, mostly within a minute.
        if game.tick() >= 120 * 40 && game.game().goals != [0; 2] {
            break;
        }
    }
    let count = |is_it: fn(&News) -> bool| news.iter().filter(|it| is_it(it)).count();
    assert!(count(|it| matches!(it, News::Shot { part: Some(_), .. })) > 10);
    assert!(count(|it| matches!(it, News::Thud { .. })) > 5);
    let goals = game.game().goals.iter().sum::<u32>() as usize;
    assert!(goals > 0 && goals == count(|it| matches!(it, News::Goal { .. })));
    let fresh = pitch();
    let dug = news.iter().filter(|it| {
        matches!(it, News::Exploded { at } if game.scene().land_height(at.x, at.z) < fresh.scene().land_height(at.x, at.z))
    });
    assert!(dug.count() > 3);
    assert_eq!(game.scene().beings().filter(|it| it.driving().is_some()).count(), 2);
}

#[test]
fn a_shot_passes_through_a_team_mate_and_fells_a_rival() {
    let (mut game, mut inputs) = (pitch(), TickInputs::default());
    let [shooter, rival, mate] = [0, 1, 2].map(|seat| Player::new(seat).unwrap());
    [shooter, rival, mate].into_iter().for_each(|it| inputs.set(it, PlayerInput::default()));
    step(&mut game, &inputs);
    for (player, x) in [(shooter, -3), (mate, 0), (rival, 3)] {
        game.scene_mut().set_pose(player, Pose::at(vec3!(0, 0, -22) + Vec3::X * x)).unwrap();
    }
    assert_eq!(game.scene().data::<Team>(mate).unwrap(), &Team::Red);
    let mut shot = PlayerInput::<derby::Trigger>::default();
    (shot.game.shoot, shot.controls.aim) = (true, Some(vec3!(3, 1.2, -22)));
    inputs.set(shooter, shot);
    let part = Some(game.scene().part(rival).unwrap().named());
    assert_eq!(step(&mut game, &inputs), [News::Shot { by: shooter, part }]);
    let modes = [mate, rival].map(|it| game.scene().being(it).unwrap().mode());
    assert_eq!(modes, [Mode::Standing, Mode::Limp]);
    // The rifle is empty for half a second.
    let shots = (1..=60)
        .filter(|_| step(&mut game, &inputs).iter().any(|it| matches!(it, News::Shot { .. })));
    assert_eq!(Vec::from_iter(shots), [60]);
}

#[test]
fn it_passes_the_checker() {
    let words = "check pitch --bots 4 --ticks 900".split(' ');
    let folder = env!("CARGO_TARGET_TMPDIR");
    let output =
        Command::new(env!("CARGO_BIN_EXE_derby")).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
