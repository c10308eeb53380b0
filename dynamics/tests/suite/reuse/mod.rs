//! A rollback that reuses gives what a full one gives, on every timeline.

mod field;
mod trips;

use crate::common::*;
use field::Play;
use ninepin_fixed::Reuse;
use std::collections::BTreeMap;

const TICKS: usize = 150;
const MOST_TICKS_LATE: u32 = 10;

/// Something that a player did or was guessed to do, and the frames on which it is believed.
struct Deed {
    tick: usize,
    seed: u64,
    believed: std::ops::Range<usize>,
}

fn deeds(random: &mut Random) -> Vec<Deed> {
    let count = 10 + random.below(70);
    let deed = |_| {
        let tick = random.below(TICKS as u32) as usize;
        let known = tick + random.below(MOST_TICKS_LATE + 1) as usize;
        let believed = if random.below(3) == 0 { tick..known } else { known..usize::MAX };
        Deed { tick, seed: random.below(u32::MAX).into(), believed }
    };
    (0..count).map(deed).collect()
}

/// How often each thing happened in a step that was partly reused.
type Tally = BTreeMap<&'static str, u64>;

fn play_twice(seed: u64, tally: &mut Tally, reuse: &mut Reuse) {
    let mut random = Random::new(seed);
    let deeds = deeds(&mut random);
    let mut twins = [true, false].map(|reuses| (Play::new(seed, reuses), Vec::new()));
    for frame in 0..TICKS {
        let is_news = |deed: &&Deed| [deed.believed.start, deed.believed.end].contains(&frame);
        let from = deeds.iter().filter(is_news).map(|deed| deed.tick).fold(frame, usize::min);
        // Some games keep the snapshots of the timeline that is replaced.
        let _kept = (random.below(4) == 0).then(|| twins[0].1.clone());
        for (play, saved) in twins.iter_mut().filter(|_| from < frame) {
            play.restore(&saved[from]);
            saved.truncate(from);
        }
        for tick in from..=frame {
            let due = deeds.iter().filter(|it| it.tick == tick && it.believed.contains(&frame));
            let [reusing, in_full] = twins.each_mut().map(|(play, saved)| {
                saved.push(play.save());
                play.step(due.clone().map(|deed| deed.seed))
            });
            assert_eq!(reusing, in_full, "seed {seed}, frame {frame}, tick {tick}");
            let [world, full] = twins.each_ref().map(|twin| &twin.0.world);
            assert_eq!(full.reuse().reused, 0);
            if tick < frame {
                *reuse += world.reuse();
            }
            if world.reuse().reused > 0 {
                reusing.names.iter().for_each(|name| *tally.entry(name).or_default() += 1);
            }
        }
    }
}

/// `NINEPIN_WORLDS=1000` is the long sweep.
#[test]
fn late_inputs_in_generated_worlds_give_the_hashes_and_events_of_a_full_rollback() {
    let count = std::env::var("NINEPIN_WORLDS").map_or(24, |count| count.parse().unwrap());
    let half = |first: u64| {
        let (mut tally, mut reuse) = Default::default();
        (first..count).step_by(2).for_each(|seed| play_twice(seed, &mut tally, &mut reuse));
        println!("{tally:?}, {reuse:?}");
        let missing = Vec::from_iter(field::NAMES.iter().filter(|&name| !tally.contains_key(name)));
        assert!(missing.is_empty(), "{missing:?} never happened beside reuse");
        assert!(reuse.share() > fx!(0.3), "{reuse:?}");
    };
    std::thread::scope(|scope| [0, 1].map(|first| scope.spawn(move || half(first))).len());
}

/// Ten stacks of three that have been rolled back once, so that their steps are being kept.
fn stacks() -> (World, Vec<BodyId>) {
    let (mut world, _) = world_of([floor()]);
    let at = |k: u8| v(f64::from(k / 3) * 3.0, f64::from(k % 3) + 0.5, 0.0);
    let cubes = (0..30).map(|k| world.add(cube(1.0).at(at(k)).can_sleep(false)).unwrap()).collect();
    let saved = world.save();
    run(&mut world, 8);
    world.restore(&saved);
    (world, cubes)
}

/// How many bodies keep their results in each of 5 steps that are taken again after a change.
fn reused_after(change: impl FnOnce(&mut World, &[BodyId])) -> [u64; 5] {
    let (mut world, cubes) = stacks();
    let saved = world.save();
    run(&mut world, 5);
    world.restore(&saved);
    change(&mut world, &cubes);
    [(); 5].map(|()| (world.step(), world.reuse().reused).1)
}

#[test]
fn only_the_islands_that_a_change_touches_are_computed_again() {
    assert_eq!(reused_after(|_, _| {}), [30; 5]);
    assert_eq!(
        reused_after(|world, cubes| world.apply_impulse(cubes[4], Vec3::X).unwrap()),
        [27; 5]
    );
    assert_eq!(reused_after(|world, cubes| world.remove(cubes[2]).unwrap()), [27; 5]);
    assert_eq!(reused_after(|world, _| _ = world.add(ball(0.1).at(vec3!(0, 9, 0)))), [30; 5]);
    let join = |world: &mut World, cubes: &[BodyId]| {
        world.add_joint(cubes[0], cubes[29], JointDef::point(Vec3::ZERO)).unwrap();
    };
    assert_eq!(reused_after(join), [24; 5]);
    assert_eq!(reused_after(|world, _| world.set_gravity(Vec3::X).unwrap()), [0; 5]);
    assert_eq!(reused_after(|world, _| world.set_reuse(false)), [0; 5]);
}

/// Neither has moved when the input comes, and until then they were too far apart for a contact.
#[test]
fn a_motor_that_a_late_input_starts_strikes_a_ball_of_another_cluster() {
    let [reusing, in_full] = [true, false].map(|reuses| {
        let (mut world, _) = stacks();
        world.set_reuse(reuses);
        let floating = |def: BodyDef, at| def.at(at).gravity_factor(Fx::ZERO).can_sleep(false);
        let blade = BodyDef::dynamic(block(1.0, 0.1, 0.3));
        let blade = world.add(floating(blade, vec3!(0.5, 9, 0))).unwrap();
        let ball = world.add(floating(ball(0.1), vec3!(0.8, 9.4, 0))).unwrap();
        let hinge = world.add_joint(None, blade, JointDef::hinge(Vec3::Y * 9, Vec3::Z)).unwrap();
        let saved = world.save();
        run(&mut world, 5);
        world.restore(&saved);
        world.change_joint(hinge, |def| def.motor(Motor::new(fx!(30)))).unwrap();
        world.step();
        assert_eq!(world.reuse().reused, if reuses { 30 } else { 0 });
        (1..ticks_in(&world, 1)).for_each(|_| world.step());
        assert!(velocity(&world, ball)[1] > 5.0);
        world.hash()
    });
    assert_eq!(reusing, in_full);
}

#[test]
fn a_snapshot_of_another_world_takes_nothing_false_from_this_one() {
    let (mut world, _) = stacks();
    let mut other = Play::new(3, false).world;
    run(&mut world, 6);
    run(&mut other, 2);
    world.restore(&other.save());
    for _ in 0..6 {
        world.step();
        other.step();
        assert_eq!(world.hash(), other.hash());
    }
}
