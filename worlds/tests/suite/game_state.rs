//! A game's own data on parts, and its timers.

use crate::common::*;
use ninepin_worlds::file::Fields;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Armour(u32);

impl PartData for Armour {
    const NAME: &'static str = "armour";
    const READ: Option<ReadData<Armour>> = Some(|value| value.count(100).map(Armour));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bell(u32);

impl TimerData for Bell {
    const NAME: &'static str = "bell";
}

/// It notes the tick on which each bell rings.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Keep(Vec<(u64, u32)>);

impl Game for Keep {
    type Input = ();
    type Event = ();

    const ID: &'static str = "keep";
    const REVISION: u32 = 1;
    const RULES: RuleList = RuleList::STANDARD.with_data::<Armour>().with_timers::<Bell>();

    fn start(_: &mut Scene, _: &Fields) -> Result<Keep, FileError> {
        Ok(Keep::default())
    }

    fn before_physics(&mut self, step: Step<Keep>) -> Result<(), Error> {
        while let Some(Bell(number)) = step.scene.take_due() {
            self.0.push((step.scene.tick(), number));
        }
        Ok(())
    }
}

const WORLD: &str = "design.knight.armour = 7\npart.gate.armour = 90\npart.moat = {}\npart.gate.part.bar.armour = 1";

fn armours(game: &Match<Keep>) -> Vec<(String, u32)> {
    game.scene()
        .parts_with::<Armour>()
        .map(|(part, armour)| (part.name().into(), armour.0))
        .collect()
}

#[test]
fn data_comes_from_a_file_or_from_code_is_hashed_rolls_back_and_goes_with_its_part() {
    let mut game = Match::<Keep>::load(WORLD).unwrap();
    let (first, before, hash) = (armours(&game), game.save(), game.hash());
    assert_eq!(first, [("gate".into(), 90), ("gate.bar".into(), 1)]);
    game.scene_mut().data_mut::<Armour>("gate").unwrap().0 -= 1;
    assert_ne!(game.hash(), hash);
    let scene = game.scene_mut();
    scene.spawn_as("knight", "sir", Pose::IDENTITY).unwrap();
    scene.set_data("moat", Armour(3)).unwrap();
    scene.remove("gate").unwrap();
    let later = from_bytes(&to_bytes(&game.save())).unwrap();
    game.restore(&before);
    assert_eq!((armours(&game), game.hash()), (first, hash));
    game.restore(&later);
    assert_eq!(armours(&game), [("moat".into(), 3), ("sir".into(), 7)]);
    assert_eq!(game.scene_mut().remove_data("sir").unwrap(), Some(Armour(7)));
}

#[test]
fn misuse_is_named() {
    let mut game = Match::<Keep>::load(WORLD).unwrap();
    assert_refused(&mut game, "armour", |scene| scene.data_mut::<Armour>("moat").map(|_| ()));
    assert_refused(&mut game, "ghost", |scene| scene.set_data("ghost", Armour(1)));
    assert_refused(&mut game, "ghost", |scene| scene.set_timer_on("ghost", 1, Bell(1)));
    assert_refused(&mut game, "timer", |scene| scene.set_timer_in_seconds(fx!(-1), Bell(1)));
    assert!(
        Match::<Keep>::load("part.a.armour = 101").err().unwrap().to_string().contains("0 to 100")
    );
    let mut stock = load("part.a = {}");
    assert_refused(&mut stock, "with_data", |scene| scene.set_data("a", Armour(1)));
    assert_refused(&mut stock, "with_timers", |scene| scene.set_timer(1, Bell(1)));
    assert_eq!(
        (stock.scene_mut().take_due::<Bell>(), part(&stock, "a").data::<Armour>()),
        (None, None)
    );
}

#[test]
fn timers_ring_in_order_on_their_ticks_unless_they_or_their_parts_are_gone() {
    let mut game = Match::<Keep>::load(format!("tick_rate = 120\n{WORLD}")).unwrap();
    let scene = game.scene_mut();
    scene.set_timer(90, Bell(1)).unwrap();
    scene.set_timer_in_seconds(fx!(0.75), Bell(2)).unwrap();
    scene.set_timer(5, Bell(3)).unwrap();
    scene.set_timer_on("moat", 20, Bell(4)).unwrap();
    scene.set_timer_on("gate", 20, Bell(5)).unwrap();
    let cancelled = scene.set_timer(7, Bell(6)).unwrap();
    assert_eq!([(); 2].map(|()| scene.cancel_timer(cancelled)), [Some(Bell(6)), None]);
    scene.remove("moat").unwrap();
    assert_eq!(Vec::from_iter(scene.timers::<Bell>().map(|it| it.1.0)), [3, 5, 1, 2]);
    let saved = from_bytes(&to_bytes(&game.save())).unwrap();
    for _ in 0..2 {
        idle(&mut game, 100);
        assert_eq!(game.game().0, [(5, 3), (20, 5), (90, 1), (90, 2)]);
        game.restore(&saved);
    }
}

/// It has a `crouch` of its own, which is a number.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Limbo;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Bend(u32);

impl Input for Bend {}

impl Game for Limbo {
    type Input = Bend;
    type Event = ();

    const ID: &'static str = "limbo";
    const REVISION: u32 = 1;
    const INPUT_KEYS: &'static [&'static str] = &["crouch"];

    fn start(_: &mut Scene, _: &Fields) -> Result<Limbo, FileError> {
        Ok(Limbo)
    }

    fn read_input(input: &mut Bend, row: &Fields) -> Result<(), FileError> {
        row.or("crouch", input.0, |it| it.count(9)).map(|bend| input.0 = bend)
    }
}

#[test]
fn a_game_that_has_its_own_crouch_keeps_it() {
    let game = Match::<Limbo>::load(FLOOR).unwrap();
    let script =
        Script::load("input = [{ tick = 0, crouch = 3, hold_jump = true }]", &game).unwrap();
    let PlayerInput { controls, game: own, .. } = script.input(player(0), 0);
    assert_eq!((own, controls.crouch, controls.hold_jump), (Bend(3), false, true));
}
