//! States that are forged, and snapshots of other revisions.

use crate::common::games::{DROP, Earlier, Later};
use crate::common::sweep::sweep;
use crate::common::{BOWL, Folder};
use ninepin::file::{Fields, FileError};
use ninepin::replay::{Error, SavedMatch};
use ninepin::state::{self, from_bytes, to_bytes};
use ninepin::{Game, Match, MatchState, Random, Scene, Script, Simulation, Stock, TickInputs};
use serde::{Deserialize, Serialize};

fn saved<G: Game>(world: &str, script: &str, ticks: u64) -> (Match<G>, Vec<u8>) {
    let (mut game, mut bytes) = (Match::<G>::load(world).unwrap(), Vec::new());
    let (origin, script) = (game.hash(), Script::load(script, &game).unwrap());
    let last = script.ticks(ticks).inspect(|inputs| game.step(inputs)).last().unwrap_or_default();
    SavedMatch::new(origin, &game, &last).write(&mut bytes).unwrap();
    (game, bytes)
}

#[test]
fn a_flipped_bit_or_a_cut_anywhere_in_a_snapshot_is_damage() {
    let (_, whole) = saved::<Stock>(DROP, "", 1);
    assert!(SavedMatch::<Match>::read(&whole[..]).is_ok());
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &whole[..at]] {
            match SavedMatch::<Match>::read(bytes).err() {
                Some(Error::Damaged(damage)) => assert!(damage.offset <= at as u64),
                Some(Error::WrongKind(_)) => assert!(at < 8),
                other => panic!("byte {at}: {other:?}"),
            }
        }
    }
}

/// The stock game's next revision, with nothing changed.
#[derive(Clone, Serialize, Deserialize)]
struct Next(Stock);

impl Game for Next {
    type Input = ();
    type Event = ();
    const ID: &'static str = Stock::ID;
    const REVISION: u32 = Stock::REVISION + 1;

    fn start(_: &mut Scene, _: &Fields) -> Result<Next, FileError> {
        Ok(Next(Stock::default()))
    }
}

#[test]
fn a_later_revision_loads_all_of_a_snapshot_but_the_solvers_caches_and_plays_on() {
    let worlds = [
        (Stock::WORLDS[0].text, BOWL),
        (Stock::WORLDS[2].text, include_str!("../determinism/playground.inputs.toml")),
        (include_str!("../determinism/states/everything.toml"), "input = [{ tick = 9, turn = 1 }]"),
    ];
    for (world, script) in worlds {
        let (mut game, bytes) = saved::<Stock>(world, script, 150);
        let loaded = SavedMatch::<Match<Next>>::read(&bytes[..]).unwrap();
        assert!(
            loaded.migrated_from == Some(Match::<Stock>::identity())
                && loaded.inputs.iter().count() == game.scene().players().count()
        );
        let found = ninepin::check::differences(
            &state::Fields::of(&game.save()),
            &state::Fields::of(&from_bytes::<MatchState<Stock>>(&to_bytes(&loaded.state)).unwrap()),
        );
        let is_a_cache = |path: &str| path.contains("contacts[") || path.contains("impulses");
        assert!(!found.is_empty() && found.iter().all(|it| is_a_cache(&it.path)), "{found:?}");

        let mut later = Match::<Next>::load("").unwrap();
        later.restore(&loaded.state);
        for _ in 0..5 {
            game.step(&loaded.inputs.next());
            later.step(&loaded.inputs.next());
        }
        for (was, is) in game.scene().parts().zip(later.scene().parts()) {
            assert!((was.pose().at - is.pose().at).length() < ninepin::fx!(0.02), "{}", was.name());
        }
    }
}

#[test]
fn a_body_on_its_way_through_a_one_way_floor_stays_so_in_a_later_revision() {
    let world = "part.shelf = { at = [0, 3, 0], solid = { shape = 'box', size = [4, 0.2, 4], one_way = true } }
        part.ball = { at = [0, 2, 0], solid = { shape = 'sphere', radius = 0.5 }, body = { velocity = [0, 5, 0] } }";
    let mut later = Match::<Next>::load(world).unwrap();
    later.restore(
        &SavedMatch::<Match<Next>>::read(&saved::<Stock>(world, "", 30).1[..]).unwrap().state,
    );
    (0..90).for_each(|_| later.step(&TickInputs::default()));
    assert!(later.scene().part("ball").unwrap().pose().at.y < ninepin::Fx::ZERO);
}

#[test]
fn fields_that_are_new_take_their_defaults_and_those_that_are_gone_are_passed_over() {
    let (_, bytes) = saved::<Earlier>(DROP, "input = [{ tick = 0, run = true }]", 7);
    let loaded = SavedMatch::<Match<Later>>::read(&bytes[..]).unwrap();
    let mut game = Match::<Later>::load(DROP).unwrap();
    game.restore(&loaded.state);
    assert_eq!(*game.game(), Later { steps: Some(7), lives: 3, ..Later::default() });
    assert!(loaded.inputs.iter().all(|(_, input)| input.controls.run && !input.game.crouch));

    let folder = Folder::new();
    folder.write("drop.toml", DROP);
    folder.write("earlier", bytes);
    folder.write("later", saved::<Later>(DROP, "", 1).1);
    let ran = folder.ok("run drop.toml --load earlier --ticks 3 --json");
    assert!(ran.json()["ticks"] == 10 && ran.err.contains("caches are dropped"), "{}", ran.err);
    assert_eq!(folder.run("run drop.toml --load later --ticks 3").status, 3);
}

#[test]
fn a_later_revision_loads_a_snapshot_into_its_own_world_however_that_is_written_and_into_no_other()
{
    let folder = Folder::new();
    folder.write("earlier", saved::<Earlier>(DROP, "", 7).1);
    let status = |world: String| {
        folder.write("world.toml", world);
        let ran = folder.run("run world.toml --load earlier --ticks 1");
        assert_eq!(ran.err.contains("another world"), ran.status == 2, "{}", ran.err);
        ran.status
    };
    let reversed = Vec::from_iter(DROP.lines().rev()).join("\r\n");
    assert_eq!(status(format!("# A ball.\nformat = 1\n{reversed}")), 0);
    assert_eq!(
        status(DROP.replace("0.5", "'50 cm'").replace("[9,", "[9.0,").replace("box", "Box")),
        0
    );
    assert_eq!(
        status(
            DROP.replace("at =", "color = '#f00', look = { shape = 'sphere', radius = 1 }, at =")
        ),
        0
    );
    for (from, to) in
        [("0.5", "0.6"), ("ball", "Ball"), ("true", "false"), ("[9, 1, 9]", "[9, 9, 1]")]
    {
        assert_eq!(status(DROP.replace(from, to)), 2, "{to}");
    }
}

/// Snapshots hold it, so it must never change. This is the hash of the bytes that docs/formats.md describes.
#[test]
fn a_worlds_identity_is_as_the_format_says() {
    let world =
        "gravity = [0, '-0.5 m/s2', 0]\npart.B = { solid = 'None', on_land = false, colour = 0 }";
    let number = |bits: i128| (b'#', bits.to_le_bytes().to_vec());
    let sign = |sign: u8, text: &str| (sign, text.as_bytes().to_vec());
    let gravity = [
        sign(b'=', "gravity"),
        sign(b'[', ""),
        number(0),
        number(-1 << 63),
        number(0),
        sign(b']', ""),
    ];
    let part = [sign(b'=', "on_land"), sign(b'?', "\0"), sign(b'=', "solid"), sign(b'"', "none")];
    let items = [
        &[sign(b'{', "")][..],
        &gravity,
        &[sign(b'=', "part"), sign(b'{', ""), sign(b'=', "B"), sign(b'{', "")],
        &part,
        &[sign(b'}', ""), sign(b'}', ""), sign(b'}', "")],
    ];
    let encode = |(sign, bytes): (u8, Vec<u8>)| {
        [&[sign][..], &(bytes.len() as u32).to_le_bytes(), &bytes].concat()
    };
    let hash = blake3::hash(&Vec::from_iter(items.concat().into_iter().flat_map(encode)));
    assert_eq!(<Match>::load(world).unwrap().world_id().unwrap(), hash.to_hex()[..32]);
}

#[test]
fn the_library_writes_a_snapshot_over_a_snapshot_and_over_nothing_else() {
    let (folder, game) = (Folder::new(), <Match>::load(DROP).unwrap());
    let write = |name| {
        SavedMatch::new(game.hash(), &game, &TickInputs::default()).write_file(&folder.path(name))
    };
    write("saved").and_then(|()| write("saved")).unwrap();
    assert!(write("bowl.toml").unwrap_err().to_string().contains("not a snapshot"));
    assert_eq!(folder.read("bowl.toml"), BOWL.as_bytes());
}

#[test]
fn a_field_that_no_longer_fits_is_named() {
    #[derive(Debug, Deserialize)]
    #[allow(dead_code)]
    struct Endless(Box<Endless>);
    #[derive(Debug, Deserialize)]
    #[allow(dead_code)]
    struct New<A, B> {
        steps: A,
        more: B,
    }
    let fields = state::Fields::of(&Earlier { steps: 300, motto: "x".into() });
    let error = fields.migrate::<New<u8, ()>>().unwrap_err().to_string();
    assert!(error.starts_with("steps: ") && error.contains("300"), "{error}");
    assert_eq!(
        fields.migrate::<New<u16, Endless>>().unwrap_err().to_string(),
        "more: it is missing, and has no default"
    );
}

/// Checksums and hashes stop accidents, but whoever sends a state can make those match.
#[test]
fn a_forged_state_is_refused_or_runs_without_a_panic() {
    forge(Stock::WORLDS[0].text, BOWL);
    forge(Stock::WORLDS[2].text, include_str!("../determinism/playground.inputs.toml"));
}

fn forge(world: &str, script: &str) {
    let rounds = sweep("NINEPIN_ROUNDS", 3_000);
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
