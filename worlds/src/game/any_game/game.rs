//! A game's state and rules, with their type erased.

use super::GameType;
use super::values::{AnyEvent, AnyInput};
use crate::file::{Fields, FileError};
use crate::game::{Constants, Game, KeyBinding, ShippedWorld, Step};
use crate::rules::cars::Ground;
use crate::rules::domains::Domain;
use crate::scene::{Error, PlayerInput, RuleList, Scene, Touch};
use ninepin_dynamics::Buoyancy;
use ninepin_fixed::{Player, Random, Vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A game of the thread's current [`GameType`].
pub struct AnyGame(Box<dyn ErasedGame>);

impl AnyGame {
    pub(super) fn new(game: impl Game) -> AnyGame {
        AnyGame(Box::new(game))
    }
}

/// The methods of [`Game`] that take `self`.
trait ErasedGame: erased_serde::Serialize {
    fn copy(&self) -> AnyGame;
    fn before_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error>;
    fn touch(&self, touch: Touch);
    fn ground(&self, scene: &Scene, at: Vec3) -> Ground;
    fn buoyancy(&self, scene: &Scene) -> Option<Buoyancy>;
    fn after_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error>;
    fn bot(
        &self,
        scene: &Scene,
        player: Player,
        input: &mut PlayerInput<AnyInput>,
        random: &mut Random,
    );
    fn scores(&self) -> Vec<(String, i64)>;
}

impl<G: Game> ErasedGame for G {
    fn copy(&self) -> AnyGame {
        AnyGame::new(self.clone())
    }

    fn before_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error> {
        run_typed(self, step, Game::before_physics)
    }

    fn touch(&self, touch: Touch) {
        Game::touch(self, touch);
    }

    fn ground(&self, scene: &Scene, at: Vec3) -> Ground {
        Game::ground(self, scene, at)
    }

    fn buoyancy(&self, scene: &Scene) -> Option<Buoyancy> {
        Game::buoyancy(self, scene)
    }

    fn after_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error> {
        run_typed(self, step, Game::after_physics)
    }

    fn bot(
        &self,
        scene: &Scene,
        player: Player,
        input: &mut PlayerInput<AnyInput>,
        random: &mut Random,
    ) {
        let mut own = typed::<G>(input);
        Game::bot(self, scene, player, &mut own, random);
        *input = PlayerInput { controls: own.controls, game: AnyInput::new(own.game) };
    }

    fn scores(&self) -> Vec<(String, i64)> {
        Game::scores(self)
    }
}

fn typed<G: Game>(input: &PlayerInput<AnyInput>) -> PlayerInput<G::Input> {
    PlayerInput { controls: input.controls, game: input.game.get::<G::Input>().clone() }
}

/// Runs a stage of the rules on their own types. It may read and change the events of the stage before.
fn run_typed<G: Game>(
    game: &mut G,
    Step { scene, inputs, events }: Step<AnyGame>,
    stage: fn(&mut G, Step<G>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut own = Vec::from_iter(events.drain(..).map(|event| event.get::<G::Event>().clone()));
    let outcome = stage(game, Step { scene, inputs: &inputs.map(typed::<G>), events: &mut own });
    events.extend(own.into_iter().map(AnyEvent::new));
    outcome
}

impl Game for AnyGame {
    type Input = AnyInput;
    type Event = AnyEvent;

    // Code that reads one of these for an `AnyGame` does not compile.
    const ID: &'static str = panic!("read `Game::constants`");
    const REVISION: u32 = panic!("read `Game::constants`");
    const WORLDS: &'static [ShippedWorld] = panic!("read `Game::constants`");
    const INPUT_KEYS: &'static [&'static str] = panic!("read `Game::constants`");
    const KEYS: &'static [KeyBinding] = panic!("read `Game::constants`");
    const DOMAINS: &'static [(&'static str, &'static dyn Domain)] =
        panic!("read `Game::constants`");

    const RULES: RuleList = panic!("read `Game::constants`");

    fn constants() -> Constants {
        (GameType::current().constants)()
    }

    fn start(scene: &mut Scene, settings: &Fields) -> Result<AnyGame, FileError> {
        (GameType::current().start)(scene, settings)
    }

    fn is_same_event(predicted: &AnyEvent, now: &AnyEvent) -> bool {
        (GameType::current().is_same_event)(predicted, now)
    }

    fn read_input(input: &mut AnyInput, row: &Fields) -> Result<(), FileError> {
        (GameType::current().read_input)(input, row)
    }

    fn before_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error> {
        self.0.before_physics(step)
    }

    fn touch(&self, touch: Touch) {
        self.0.touch(touch);
    }

    fn ground(&self, scene: &Scene, at: Vec3) -> Ground {
        self.0.ground(scene, at)
    }

    fn buoyancy(&self, scene: &Scene) -> Option<Buoyancy> {
        self.0.buoyancy(scene)
    }

    fn after_physics(&mut self, step: Step<AnyGame>) -> Result<(), Error> {
        self.0.after_physics(step)
    }

    fn bot(
        &self,
        scene: &Scene,
        player: Player,
        input: &mut PlayerInput<AnyInput>,
        random: &mut Random,
    ) {
        self.0.bot(scene, player, input, random);
    }

    fn scores(&self) -> Vec<(String, i64)> {
        self.0.scores()
    }
}

impl Clone for AnyGame {
    fn clone(&self) -> AnyGame {
        self.0.copy()
    }
}

impl Serialize for AnyGame {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, to)
    }
}

impl<'de> Deserialize<'de> for AnyGame {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<AnyGame, D::Error> {
        super::deserialize(GameType::current().deserialize_game, from)
    }
}
