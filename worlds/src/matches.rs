//! A scene and a game together, as a `Simulation`.

use crate::assets::{Asset, Assets};
use crate::file::{Document, FileError};
use crate::scene::State;
use crate::{Error, Game, MatchEvent, PlayerInput, Scene, Step, Stock};
use ninepin_dynamics::Snapshot;
use ninepin_fixed::{Fx, Identity, Simd, Simulation, StartError, TickInputs};
use serde::{Deserialize, Serialize};

/// A world being played by a game's rules. Its setup, as a `Simulation`, is the world file with
/// the files that it names.
#[derive(Clone)]
pub struct Match<G: Game = Stock> {
    scene: Scene,
    game: G,
    events: Vec<MatchEvent<G::Event>>,
    drill: Option<(u64, String)>,
}

/// A saved [`Match`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchState<G> {
    scene: State,
    physics: Snapshot,
    game: G,
}

impl<G: Game> Match<G> {
    /// Reads a world file that names no other file, or a setup from [`Match::load_with`], and gives
    /// the match at tick 0.
    pub fn load(file: impl AsRef<[u8]>) -> Result<Match<G>, FileError> {
        let no_files = |_: &str| {
            Err("this world was not opened from a folder, so it cannot name a file".into())
        };
        Match::load_with(file, no_files).map(|(game, _)| game)
    }

    /// The same, with `open` to read each file that the world names. It also gives the setup, which
    /// holds what they held, to host or record the match with.
    pub fn load_with(
        file: impl AsRef<[u8]>,
        mut open: impl FnMut(&str) -> Result<Asset, String>,
    ) -> Result<(Match<G>, Vec<u8>), FileError> {
        let (text, mut assets) = Assets::unpack(file.as_ref(), &mut open)?;
        let game = Document::read(&text, |file| {
            let mut scene = Scene::read(file, &mut assets)?;
            let game = G::start(&mut scene, &file.table("game")?)?;
            scene.events.clear();
            Ok(Match { scene, game, events: Vec::new(), drill: None })
        })?;
        Ok((game, assets.pack(text)))
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to act on between steps. In a networked match only game logic may act.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// The game's state.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Chooses the SIMD back end. It changes no result.
    pub fn set_simd(&mut self, simd: Simd) {
        self.scene.physics.set_simd(simd);
    }

    /// A drill for desync detection: whenever this copy of the match reaches `tick`, it adds one
    /// unit in the last place to the part's x.
    pub fn inject_desync(&mut self, tick: u64, part: &str) -> Result<(), Error> {
        if crate::parts::check_name(part).is_ok() {
            self.scene.part(part)?;
        }
        self.drill = Some((tick, part.into()));
        self.run_drill();
        Ok(())
    }

    fn run_drill(&mut self) {
        let due = self.drill.as_ref().filter(|drill| drill.0 == self.scene.tick());
        let Some(part) = due.and_then(|drill| self.scene.part(&*drill.1).ok()) else { return };
        let (id, mut pose, body) = (part.id(), part.pose(), part.body().map(|body| body.id()));
        pose.at.x += Fx::ULP;
        match body {
            Some(body) => self.scene.physics.nudge(body),
            None => self.scene.move_family(id, pose),
        }
    }
}

impl<G: Game> Simulation for Match<G> {
    type Input = PlayerInput<G::Input>;
    type Event = MatchEvent<G::Event>;
    type State = MatchState<G>;

    fn identity() -> Identity {
        Identity::new(G::ID, G::REVISION)
    }

    fn start(setup: &[u8]) -> Result<Match<G>, StartError> {
        Ok(Match::load(setup)?)
    }

    fn tick(&self) -> u64 {
        self.scene.tick()
    }

    fn step(&mut self, inputs: &TickInputs<Self::Input>) {
        let (scene, mut own) = (&mut self.scene, Vec::new());
        scene.take_controls(&Vec::from_iter(
            inputs.iter().map(|(player, input)| (player, input.controls)),
        ));
        self.game.before_physics(Step { scene, inputs, events: &mut own });
        scene.advance(|touch| self.game.touch(touch));
        self.game.after_physics(Step { scene, inputs, events: &mut own });

        self.events.clear();
        self.events.extend(scene.events.iter().cloned().map(MatchEvent::Scene));
        self.events.extend(own.into_iter().map(MatchEvent::Game));
        self.run_drill();
    }

    fn events(&self) -> &[Self::Event] {
        &self.events
    }

    fn save(&self) -> MatchState<G> {
        MatchState {
            scene: self.scene.state.clone(),
            physics: self.scene.physics.save(),
            game: self.game.clone(),
        }
    }

    fn restore(&mut self, state: &MatchState<G>) {
        self.scene.state = state.scene.clone();
        self.scene.physics.restore(&state.physics);
        self.game = state.game.clone();
        self.scene.events.clear();
        self.events.clear();
    }

    fn wipe_derived(&mut self) {
        self.scene.physics.wipe_derived();
    }
}
