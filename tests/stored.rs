//! Replays and snapshots that are cut, damaged, forged, or another game's.

mod common;

use ninepin::file::{Fields, FileError};
use ninepin::replay::{Error, Info, Playback, Recorder, SavedMatch};
use ninepin::state::{from_bytes, to_bytes};
use ninepin::{
    Game, Match, MatchState, Random, Scene, Script, Simulation, Stock, TickInputs, check,
};
use serde::{Deserialize, Serialize};

const DROP: &str = r#"
part.floor = { solid = { shape = "box", size = [9, 1, 9] } }
part.ball = { at = [0, 2, 0], solid = { shape = "sphere", radius = 0.5 }, body = { awake = true } }
"#;

#[derive(Clone, Serialize, Deserialize)]
struct Other;

impl Game for Other {
    type Input = ();
    type Event = ();
    const ID: &'static str = "other";
    const REVISION: u32 = 7;

    fn start(_: &mut Scene, _: &Fields) -> Result<Other, FileError> {
        Ok(Other)
    }
}

fn record<G: Game>(ticks: u64) -> Vec<u8> {
    let (mut game, inputs) = (Match::<G>::load(DROP).unwrap(), TickInputs::default());
    let mut recorder = Recorder::new(Vec::new(), DROP.as_bytes(), &game, &inputs).unwrap();
    for _ in 0..ticks {
        game.step(&inputs);
        recorder.record(&inputs, game.hash()).unwrap();
    }
    recorder.finish().unwrap()
}

/// How far a replay verifies, and whether it is complete.
fn verified(bytes: &[u8]) -> Result<(u64, bool), Error> {
    let mut playback = Playback::<Match, _>::open(bytes)?;
    assert_eq!(check::verify(&mut playback, |_| ())?, None);
    Ok((playback.simulation().tick(), playback.log().is_complete()))
}

#[test]
fn a_replay_cut_at_any_byte_plays_what_is_whole() {
    let whole = record::<Stock>(70);
    let mut reached = Vec::from_iter((0..=whole.len()).map(|cut| verified(&whole[..cut]).ok()));
    reached.dedup();
    let cut_short = [0, 30, 60, 70].map(|tick| Some((tick, false)));
    assert_eq!(reached, [&[None][..], &cut_short, &[Some((70, true))]].concat());
}

#[test]
fn a_flipped_bit_anywhere_is_damage_and_never_a_desync() {
    let (game, mut saved) = (<Match>::load(DROP).unwrap(), Vec::new());
    SavedMatch::new(game.hash(), &game, &TickInputs::default()).write(&mut saved).unwrap();
    type Reader = fn(&[u8]) -> Option<Error>;
    let readers: [Reader; 2] =
        [|bytes| verified(bytes).err(), |bytes| SavedMatch::<Match>::read(bytes).err()];
    for (whole, read) in [record::<Stock>(40), saved].into_iter().zip(readers) {
        assert!(read(&whole).is_none());
        for at in 0..whole.len() {
            let mut bytes = whole.clone();
            bytes[at] ^= 1 << (at % 8);
            match read(&bytes) {
                Some(Error::Damaged { offset, .. }) => assert!(offset <= at as u64),
                Some(Error::WrongKind(_)) => assert!(at < 8),
                other => panic!("byte {at}: {other:?}"),
            }
        }
    }
}

#[test]
fn another_games_replay_is_described_but_not_verified_and_is_no_desync() {
    let bytes = record::<Other>(10);
    assert_eq!(Info::read(&bytes[..]).unwrap().identity, Match::<Other>::identity());
    let folder = common::Folder::new();
    folder.write("other", bytes);
    assert_eq!(folder.ok("replay info other --json").json()["same_revision"], false);
    let ran = folder.run("replay verify other");
    assert_eq!(ran.status, 3);
    assert!(
        ran.err.contains("\"other\" revision 7") && ran.err.contains("\"ninepin\""),
        "{}",
        ran.err
    );
}

/// Checksums and hashes stop accidents, but whoever sends a state can make those match.
#[test]
fn a_forged_state_is_refused_or_runs_without_a_panic() {
    forge(Stock::WORLDS[0].text, common::BOWL);
    forge(Stock::WORLDS[2].text, include_str!("determinism/playground.inputs.toml"));
}

fn forge(world: &str, script: &str) {
    let rounds = std::env::var("NINEPIN_ROUNDS").map_or(3_000, |rounds| rounds.parse().unwrap());
    let mut game: Match = Match::load(world).unwrap();
    let (script, mut inputs) = (Script::load(script, &game).unwrap(), TickInputs::default());
    let mut states = Vec::new();
    for tick in 0..900 {
        inputs = script.inputs(tick, &inputs);
        game.step(&inputs);
        if tick > 100 && tick % 20 == 0 {
            states.push(to_bytes(&game.save()));
        }
    }
    let (mut ran, mut panicked) = (0, Vec::new());
    for seed in 0..rounds {
        let mut random = Random::new(seed);
        let Ok(state) = from_bytes::<MatchState<Stock>>(&forged(&states, &mut random)) else {
            continue;
        };
        let mut game = game.clone();
        let play = std::panic::AssertUnwindSafe(|| {
            game.restore(&state);
            [20, 60, 90, 300, 600]
                .into_iter()
                .for_each(|tick| game.step(&script.inputs(tick, &inputs)));
        });
        panicked.extend(std::panic::catch_unwind(play).is_err().then_some(seed));
        ran += 1;
    }
    assert_eq!(panicked, [0; 0]);
    assert!(ran > rounds / 10 && ran < rounds, "{ran} ran");
}

/// One of the states, with one number in it replaced by another of any size.
fn forged(states: &[Vec<u8>], random: &mut Random) -> Vec<u8> {
    let mut bytes = states[random.below(states.len() as u32) as usize].clone();
    let at = random.below(bytes.len() as u32) as usize;
    let start = bytes[..at].iter().rposition(|byte| *byte < 128).map_or(0, |last| last + 1);
    let end =
        bytes[at..].iter().position(|byte| *byte < 128).map_or(bytes.len(), |last| at + last + 1);
    let number = if random.below(4) == 0 { u64::MAX } else { random.next_u64() };
    bytes.splice(
        start..end,
        to_bytes(&(number >> [0, 32, random.below(64)][random.below(3) as usize])),
    );
    bytes
}
