//! Seeded matches in which everything goes wrong. `NINEPIN_STORMS=10000` runs more, and `NINEPIN_SEED` says
//! where to begin.

use crate::common::*;
use ninepin_fixed::{Identity, Input, StartError, TickInputs};
use ninepin_net::simulator::storm;

#[test]
fn all_agree_and_each_one_shot_and_event_happens_once() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (number("NINEPIN_SEED", 0), number("NINEPIN_STORMS", 50));
    let half = |odd| {
        Vec::from_iter(
            (first + odd..first + count)
                .step_by(2)
                .map(|seed| storm(b"hop", seed, ms(30_000), busy)),
        )
    };
    let all = std::thread::scope(|scope| {
        [0, 1].map(|odd| scope.spawn(move || half(odd))).map(|it| it.join().unwrap())
    })
    .concat();
    let failures = Vec::from_iter(all.iter().filter_map(|it| Some(it.as_ref().err()?.to_string())));
    assert!(
        failures.is_empty(),
        "{} failed: {:#?}",
        failures.len(),
        &failures[..failures.len().min(20)]
    );
    let sum = |figure: fn(&ninepin_net::simulator::Summary) -> u64| {
        all.iter().flatten().map(figure).sum::<u64>()
    };
    let sums = [
        sum(|it| it.crashes),
        sum(|it| it.reconnections),
        sum(|it| it.rollbacks),
        sum(|it| it.host.hashes_checked),
    ];
    assert!(count < 50 || sum(|it| it.host.desyncs) > count / 4);
    println!("crashes, reconnections, rollbacks and hashes checked: {sums:?}");
    assert!(
        count < 50
            || sums[0] > count / 4
                && sums[1] > count / 4
                && sums[2] > count * 100
                && sums[3] > count * 1_000
    );
}

#[test]
fn a_seed_gives_the_same_storm_again() {
    assert_eq!(storm(b"hop", 3, ms(5_000), busy), storm(b"hop", 3, ms(5_000), busy));
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
struct Careless<const FAULT: u8>(Pad);

impl<const FAULT: u8> Input for Careless<FAULT> {
    fn held(&self) -> Self {
        Careless(self.0.held())
    }

    fn with_one_shots_of(&self, late: &Self) -> Self {
        let is_forgotten = FAULT == 0 && self.0.stick != 0;
        if is_forgotten { self.clone() } else { Careless(self.0.with_one_shots_of(&late.0)) }
    }
}

/// By its fault, it loses late jumps, keeps a count out of its state, or out of its events' state, or panics.
#[derive(Default)]
struct Flawed<const FAULT: u8>(Hop, u32, Vec<u32>);

impl<const FAULT: u8> Simulation for Flawed<FAULT> {
    type Input = Careless<FAULT>;
    type Event = u32;
    type State = Field;

    fn identity() -> Identity {
        Identity::new("flawed", 1)
    }
    fn start(_: &[u8]) -> Result<Self, StartError> {
        Ok(Flawed::default())
    }
    fn tick(&self) -> u64 {
        self.0.tick()
    }
    fn step(&mut self, inputs: &TickInputs<Self::Input>) {
        let mut plain = TickInputs::default();
        inputs.iter().for_each(|(player, input)| plain.set(player, input.0.clone()));
        self.0.step(&plain);
        self.1 += 1;
        self.0.field.mixed ^= u64::from(if FAULT == 1 { self.1 } else { 0 });
        self.2 = Vec::from_iter((FAULT == 2).then_some(self.1));
        assert!(FAULT != 3 || self.tick() < 200, "the sky fell");
    }
    fn events(&self) -> &[u32] {
        &self.2
    }
    fn save(&self) -> Field {
        self.0.save()
    }
    fn restore(&mut self, state: &Field) {
        self.0.restore(state);
    }
}

#[test]
fn a_flaw_in_a_game_fails_a_storm_with_its_seed() {
    fn first_failure<const FAULT: u8>() -> String {
        let play =
            |game: &Flawed<FAULT>, player, pad: &mut Careless<FAULT>, random: &mut Random| {
                busy(&game.0, player, &mut pad.0, random)
            };
        let failure = (0..20).find_map(|seed| storm(b"", seed, ms(20_000), play).err()).unwrap();
        assert!(failure.to_string().starts_with(&format!("seed {}: ", failure.seed)));
        failure.why
    }
    let all =
        [first_failure::<0>(), first_failure::<1>(), first_failure::<2>(), first_failure::<3>()];
    for (why, words) in all.iter().zip([
        "a one-shot of",
        "hash of tick",
        "events of tick",
        "panicked: the sky fell",
    ]) {
        assert!(why.contains(words), "{why}");
    }
}
