//! The scene knows no rule, and the library knows no demo.

use crate::common::*;
use ninepin_worlds::file::Fields;
use ninepin_worlds::rules::{cars::Cars, glides::Glides, props::Props};
use serde::{Deserialize, Serialize};

/// The stock game's own source, built outside the library. So it can use only what any game can.
#[allow(unused_imports)]
#[path = "../../stock/mod.rs"]
mod stock;

#[test]
fn the_stock_game_and_its_bots_play_the_same_when_they_are_built_from_outside() {
    let mut own = load(shipped("sumo"));
    let mut outside = Match::<stock::Stock>::load(shipped("sumo")).unwrap();
    let (mut random, mut inputs) = (Random::new(1), TickInputs::<PlayerInput>::default());
    for _ in 0..120 {
        inputs = inputs.next();
        for seat in (0..4).map(player) {
            let mut controls = inputs.get(seat).map(|it| it.controls).unwrap_or_default();
            stock::play_as_bot(outside.scene(), seat, &mut controls, &mut random);
            inputs.set(seat, controls.into());
        }
        own.step(&inputs);
        outside.step(&inputs);
    }
    assert!(own.hash() == outside.hash() && part(&own, "player0").speed() > Fx::ZERO);
}

#[test]
fn a_world_has_only_the_rules_and_the_scores_that_it_uses() {
    let mut bare = load(FLOOR);
    bare.step(&TickInputs::default());
    assert!(bare.scene().rules_in_use().next().is_none() && bare.game().scores().is_empty());
    play(&mut bare, "input = [{ tick = 0 }]", 1);
    assert_eq!(Vec::from_iter(bare.scene().rules_in_use()), ["beings"]);
    assert_eq!(load(BOWLING).game().scores(), [("pins_knocked_down".to_owned(), 0)]);
}

const LISTS: [RuleList; 4] = [
    RuleList::EMPTY,
    RuleList::STANDARD.without::<Cars>(),
    RuleList::STANDARD.without::<Glides>(),
    RuleList::STANDARD.with::<Props>(),
];

#[derive(Clone, Serialize, Deserialize)]
struct Listed<const K: usize>;

impl<const K: usize> Game for Listed<K> {
    type Input = ();
    type Event = ();
    const ID: &'static str = "listed";
    const REVISION: u32 = 1;
    const RULES: RuleList = LISTS[K];

    fn start(_: &mut Scene, _: &Fields) -> Result<Self, FileError> {
        Ok(Listed)
    }
}

fn hash_after_a_walk<const K: usize>() -> state::TickHash {
    let mut game = Match::<Listed<K>>::load(FLOOR).unwrap();
    let script = Script::load("input = [{ tick = 0, walk = 1 }]", &game).unwrap();
    script.ticks(30).for_each(|inputs| game.step(&inputs));
    game.hash()
}

#[test]
fn a_game_chooses_its_rules_and_a_list_that_cannot_work_is_refused() {
    let cause = |result: Result<(), FileError>| result.unwrap_err().cause().to_owned();
    assert!(
        cause(Match::<Listed<1>>::load(shipped("buggy")).map(drop))
            .contains("unknown key `vehicle`")
    );
    assert!(cause(Match::<Listed<2>>::load("").map(drop)).contains("`props` needs `glides`"));
    assert!(cause(Match::<Listed<3>>::load("").map(drop)).contains("two are named `props`"));

    let mut bare = Match::<Listed<0>>::load(FLOOR).unwrap();
    assert_eq!(
        bare.scene_mut().glide("floor", Pose::IDENTITY, Glide::default()),
        Err(Error::NoRule("glides"))
    );
    assert!(bare.scene().car("floor").is_err() && bare.scene().wind() == Vec3::ZERO);
    assert_ne!(hash_after_a_walk::<0>(), hash_after_a_walk::<1>(), "with no beings, nobody walks");
}
