//! A scene and a game together, as a `Simulation`.

use crate::assets::{Asset, Assets};
use crate::beings::part_ragdolls;
use crate::compiled_once;
use crate::file::{Document, FileError};
use crate::scene::State;
use crate::{
    Error, Event, Game, MatchEvent, Mode, PartKey, PlayerInput, Scene, Step, Stock, Touch,
};
use ninepin_dynamics::{ContactEdit, Snapshot, World};
use ninepin_fixed::state::Fields;
use ninepin_fixed::track::Tracker;
use ninepin_fixed::{Identity, Options, Pose, Reuse, Simulation, StartError, TickInputs, Watcher};
use serde::{Deserialize, Serialize};

/// A world being played by a game's rules. Its setup, as a `Simulation`, is the world file with
/// the files that it names.
#[derive(Clone)]
pub struct Match<G: Game = Stock> {
    pub(crate) scene: Scene,
    pub(crate) game: G,
    world_id: u128,
    events: Vec<MatchEvent<G::Event>>,
    pub(crate) drill: Option<(u64, String)>,
}

/// A saved [`Match`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchState<G> {
    #[serde(with = "compiled_once")]
    scene: State,
    #[serde(with = "compiled_once")]
    physics: Snapshot,
    game: G,
}

impl<G: Game> MatchState<G> {
    fn of(scene: &State, physics: &World, game: &G) -> MatchState<G> {
        MatchState { scene: scene.clone(), physics: physics.save(), game: game.clone() }
    }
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
            let mut scene =
                Scene::read(file, &mut assets, crate::domains::Customs(G::constants().domains))?;
            let game = G::start(&mut scene, &file.table("game")?)?;
            scene.events.clear();
            Ok(Match { scene, game, world_id: file.identity(), events: Vec::new(), drill: None })
        })?;
        Ok((game, assets.pack(text.into_owned())))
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

    /// Where a part would go. It forks the match, lets `act` throw or push in the fork, and steps that with the
    /// players holding their `inputs`. It gives the part's pose then and after each tick, until the part sleeps or is
    /// removed. The match itself is not touched.
    pub fn path_of(
        &self,
        part: impl PartKey,
        inputs: &TickInputs<PlayerInput<G::Input>>,
        ticks: u32,
        act: impl FnOnce(&mut Scene) -> Result<(), Error>,
    ) -> Result<Vec<Pose>, Error> {
        let (mut fork, mut inputs) = (self.clone(), inputs.clone());
        act(&mut fork.scene)?;
        let (id, mut path) = fork.scene.part(part).map(|it| (it.id(), vec![it.pose()]))?;
        for _ in 0..ticks {
            inputs = inputs.next();
            fork.step(&inputs);
            let Ok(part) = fork.scene.part(id) else { break };
            path.push(part.pose());
            if part.is_asleep() {
                break;
            }
        }
        Ok(path)
    }

    fn take_step(
        &mut self,
        inputs: &TickInputs<PlayerInput<G::Input>>,
        after: Watcher<MatchState<G>>,
        is_watched: bool,
    ) {
        let mut own = Vec::new();
        self.scene.take_controls(inputs);
        after("controls", &|| self.save());

        let outcome =
            self.game.before_physics(Step { scene: &mut self.scene, inputs, events: &mut own });
        self.scene
            .events
            .extend(outcome.err().map(|error| Event::GameError { why: error.to_string() }));
        after("before_physics", &|| self.save());

        self.scene.prepare_physics();
        let buoyancy = self.game.buoyancy(&self.scene);
        buoyancy.into_iter().for_each(|it| self.scene.physics.bear_up(it));
        let tyres = &self.scene.feel_ground(&|scene, at| self.game.ground(scene, at));
        let has_tyres = !tyres.is_empty();
        let has_ragdolls =
            self.scene.beings().filter(|it| it.mode() == Mode::Limp).nth(1).is_some();
        let (Scene { physics, state, .. }, game) = (&mut self.scene, &self.game);
        let mut watcher =
            |stage, physics: &World| after(stage, &|| MatchState::of(state, physics, game));
        let parts = &state.parts;
        let rules = |contact: &mut ContactEdit| {
            if has_ragdolls {
                part_ragdolls(contact, parts);
            }
            if has_tyres {
                tyres.touch(contact);
            }
        };
        physics.step_maybe_watched(
            (has_ragdolls || has_tyres).then_some(&rules),
            |contact| game.touch(Touch { contact, parts }),
            is_watched.then_some(&mut watcher),
        );

        self.scene.follow_physics();
        after("rules", &|| self.save());

        let outcome =
            self.game.after_physics(Step { scene: &mut self.scene, inputs, events: &mut own });
        self.scene
            .events
            .extend(outcome.err().map(|error| Event::GameError { why: error.to_string() }));
        self.events.clear();
        self.events.extend(self.scene.events.iter().cloned().map(MatchEvent::Scene));
        self.events.extend(own.into_iter().map(MatchEvent::Game));
        after("after_physics", &|| self.save());

        if self.run_drill() {
            after("drill", &|| self.save());
        }
    }
}

impl<G: Game> Simulation for Match<G> {
    type Input = PlayerInput<G::Input>;
    type Event = MatchEvent<G::Event>;
    type State = MatchState<G>;

    fn identity() -> Identity {
        let constants = G::constants();
        Identity::new(constants.id, constants.revision)
    }

    fn start(setup: &[u8]) -> Result<Match<G>, StartError> {
        Ok(Match::load(setup)?)
    }

    fn world_id(&self) -> Option<String> {
        Some(format!("{:032x}", self.world_id))
    }

    fn could_share_world_with(&self, state: &MatchState<G>) -> bool {
        self.scene.could_share_world_with(&state.scene, &state.physics)
    }

    fn tick(&self) -> u64 {
        self.scene.tick()
    }

    fn step(&mut self, inputs: &TickInputs<Self::Input>) {
        self.take_step(inputs, &mut |_, _| {}, false);
    }

    fn step_watched(&mut self, inputs: &TickInputs<Self::Input>, after: Watcher<MatchState<G>>) {
        self.take_step(inputs, after, true);
    }

    fn events(&self) -> &[Self::Event] {
        &self.events
    }

    fn is_same_event(predicted: &Self::Event, now: &Self::Event) -> bool {
        match (predicted, now) {
            (MatchEvent::Scene(predicted), MatchEvent::Scene(now)) => predicted.is_same_as(now),
            (MatchEvent::Game(predicted), MatchEvent::Game(now)) => {
                G::is_same_event(predicted, now)
            }
            _ => false,
        }
    }

    fn poses(&self, list: &mut Vec<(u32, Pose)>) {
        list.extend(self.scene.parts().map(|part| (part.id().into(), part.pose())));
    }

    fn track(&self, since: Option<&MatchState<G>>, tracker: &mut dyn Tracker) {
        self.scene.track(since.map(|since| (&since.scene, &since.physics)), tracker);
    }

    fn save(&self) -> MatchState<G> {
        MatchState::of(&self.scene.state, &self.scene.physics, &self.game)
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

    fn set_options(&mut self, options: Options) {
        self.scene.physics.set_simd(options.simd);
        self.scene.physics.set_threads(options.threads);
        self.scene.physics.set_reuse(options.reuse);
    }

    fn reuse(&self) -> Reuse {
        self.scene.physics.reuse()
    }

    fn fields_of(state: &MatchState<G>) -> Fields {
        let mut fields = Fields::of(state);
        state.scene.parts.name_ids(&mut fields);
        state.scene.joints.name_ids(&mut fields);
        state.scene.setting.land.iter().for_each(|land| land.name_id(&mut fields));
        fields
    }
}
