//! The tools see a game with its type erased. That must change nothing that they store or compare.

use crate::common::games::{DROP, Earlier, Later};
use ninepin::file::{Fields, FileError};
use ninepin::replay::SavedMatch;
use ninepin::state::{self, from_bytes, to_bytes};
use ninepin::{
    AnyGame, AnyMatch, Game, GameType, Match, MatchEvent, Scene, Simulation, Stock, TickInputs,
};
use serde::{Deserialize, Serialize};

fn played<G: Game>(ticks: usize) -> impl Iterator<Item = Match<G>> {
    let mut game = Match::<G>::load(DROP).unwrap();
    game.clone().played_by_bots(2, 1).take(ticks).map(move |inputs| {
        game.step(&inputs);
        game.clone()
    })
}

/// Gives how many events the game told of its own.
fn compare<G: Game>() -> usize {
    let _game = GameType::of::<G>().enter();
    assert_eq!(AnyMatch::identity(), Match::<G>::identity());
    let mut events = 0;
    for (typed, mut erased) in played::<G>(60).zip(played::<AnyGame>(60)) {
        let bytes = to_bytes(&typed.save());
        assert_eq!((erased.hash(), &to_bytes(&erased.save())), (typed.hash(), &bytes));
        assert_eq!(to_bytes(erased.events()), to_bytes(typed.events()));
        let fields = [state::Fields::of(&erased.save()), state::Fields::of(&typed.save())];
        assert!(ninepin::check::differences(&fields[0], &fields[1]).is_empty());
        erased.restore(&from_bytes(&bytes).unwrap());
        assert_eq!(erased.hash(), typed.hash());
        events += typed.events().iter().filter(|it| matches!(it, MatchEvent::Game(_))).count();
    }
    events
}

#[test]
fn an_erased_match_has_the_hashes_bytes_fields_and_events_of_the_typed_one() {
    // `Earlier` tells one event of its own.
    assert_eq!((compare::<Earlier>(), compare::<Later>()), (1, 0));
}

/// A later revision of `Earlier`, with one field renamed and one added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Renamed {
    #[serde(alias = "steps")]
    ticks: u32,
    lives: u8,
}

impl Game for Renamed {
    type Input = ();
    type Event = ();
    const ID: &'static str = Stock::ID;
    const REVISION: u32 = 1_000;

    fn start(_: &mut Scene, _: &Fields) -> Result<Renamed, FileError> {
        Ok(Renamed::default())
    }
}

#[test]
fn an_erased_game_loads_an_earlier_snapshot_by_its_aliases_and_defaults() {
    let (earlier, mut file) = (played::<Earlier>(7).last().unwrap(), Vec::new());
    SavedMatch::new(earlier.hash(), &earlier, &TickInputs::default()).write(&mut file).unwrap();

    let _game = GameType::of::<Renamed>().enter();
    let loaded = SavedMatch::<AnyMatch>::read(&file[..]).unwrap();
    let mut typed = Match::<Renamed>::load(DROP).unwrap();
    typed.restore(&from_bytes(&to_bytes(&loaded.state)).unwrap());
    assert_eq!(*typed.game(), Renamed { ticks: 7, lives: 0 });
}
