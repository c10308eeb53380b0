//! Two other revisions of the stock game, and recording any match.

use ninepin::file::{Fields, FileError};
use ninepin::replay::Recorder;
use ninepin::{
    Game, Input, Match, PlayerInput, Scene, Simulation, Step, Stock, TickInputs, Vec3, vec3,
};
use serde::{Deserialize, Serialize};

pub const DROP: &str = r#"
part.floor = { solid = { shape = "box", size = [9, 1, 9] } }
part.ball = { at = [0, 2, 0], solid = { shape = "sphere", radius = 0.5 }, body = { awake = true } }
"#;

/// Its physics is not today's: things fall as they do on the Moon.
#[derive(Clone, Serialize, Deserialize)]
pub struct Earlier {
    pub steps: u32,
    pub motto: String,
}

impl Game for Earlier {
    type Input = ();
    type Event = String;
    const ID: &'static str = Stock::ID;
    const REVISION: u32 = 0;

    fn start(scene: &mut Scene, _: &Fields) -> Result<Earlier, FileError> {
        scene.physics_mut().set_gravity(vec3!(0, -1.62, 0)).unwrap();
        Ok(Earlier { steps: 0, motto: "one small step".into() })
    }

    fn after_physics(&mut self, step: Step<Earlier>) -> Result<(), ninepin::Error> {
        self.steps += 1;
        step.events.extend((self.steps == 40).then(|| self.motto.clone()));
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Later {
    pub wind: Vec3,
    pub steps: Option<u64>,
    #[serde(default = "three")]
    pub lives: u8,
    pub more: (Vec<String>, [bool; 2], Phase),
}

fn three() -> u8 {
    3
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Waiting,
    Playing,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Buttons {
    pub crouch: bool,
}

impl Input for Buttons {}

impl Game for Later {
    type Input = Buttons;
    type Event = ();
    const ID: &'static str = Stock::ID;
    const REVISION: u32 = 1_000;

    fn start(_: &mut Scene, _: &Fields) -> Result<Later, FileError> {
        Ok(Later::default())
    }
}

/// `watch` sees tick 0 and each after it.
pub fn record<G: Game>(
    world: &str,
    inputs: impl IntoIterator<Item = TickInputs<PlayerInput<G::Input>>>,
    mut watch: impl FnMut(&Match<G>),
) -> Vec<u8> {
    let mut game = Match::<G>::load(world).unwrap();
    let mut recorder = Recorder::new(
        Vec::new(),
        world.as_bytes(),
        &game,
        &TickInputs::default(),
        Default::default(),
    )
    .unwrap();
    watch(&game);
    for inputs in inputs {
        game.step(&inputs);
        recorder.record(&game, &inputs).unwrap();
        watch(&game);
    }
    recorder.finish().unwrap()
}

pub fn idle<I: Input>(ticks: usize) -> impl Iterator<Item = TickInputs<I>> {
    std::iter::repeat_n(TickInputs::default(), ticks)
}

pub fn scripted(world: &str, script: &str, ticks: u64) -> Vec<TickInputs<PlayerInput>> {
    ninepin::Script::load(script, &<Match>::load(world).unwrap()).unwrap().ticks(ticks).collect()
}
