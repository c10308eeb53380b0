//! Matches whose inputs come late give the same hashes and events with reuse as with a full rollback.

use crate::generate;
use ninepin::{Match, Options, Random, Reuse, Script, Simulation, fx};

const MOST_TICKS_LATE: u32 = 10;

fn play_twice(seed: u64) -> Reuse {
    let (world, inputs) = generate::world(seed);
    let mut twins = [true, false].map(|reuse| {
        let (mut game, mut options) = (<Match>::load(&world).unwrap(), Options::default());
        options.reuse = reuse;
        game.set_options(options);
        (game.save(), game)
    });
    let script = Script::load(&inputs, &twins[0].1).unwrap();
    let truth = Vec::from_iter(script.ticks(generate::TICKS));
    let (mut random, mut reuse, mut confirmed) = (Random::new(seed), Reuse::default(), 0);
    for frame in 1..=truth.len() {
        let known = frame.saturating_sub(random.below(MOST_TICKS_LATE) as usize).max(confirmed);
        let mut inputs = truth[..confirmed].last().cloned().unwrap_or_default();
        twins.iter_mut().for_each(|(saved, game)| game.restore(saved));
        for (tick, true_inputs) in truth.iter().enumerate().take(frame).skip(confirmed) {
            inputs = if tick < known { true_inputs.clone() } else { inputs.next() };
            let [reusing, in_full] = twins.each_mut().map(|(saved, game)| {
                game.step(&inputs);
                if tick + 1 == known {
                    *saved = game.save();
                }
                (game.hash(), game.events().to_vec())
            });
            assert_eq!(reusing, in_full, "seed {seed}, frame {frame}, tick {tick}");
            assert_eq!(twins[1].1.reuse().reused, 0);
            reuse += twins[0].1.reuse();
        }
        confirmed = known;
    }
    reuse
}

#[test]
fn generated_matches_with_late_inputs_give_the_hashes_and_events_of_a_full_rollback() {
    let mut reuse = Reuse::default();
    crate::for_generated_worlds(play_twice).into_iter().for_each(|it| reuse += it);
    println!("{reuse:?}");
    assert!(reuse.share() > fx!(0.2), "{reuse:?}");
}
