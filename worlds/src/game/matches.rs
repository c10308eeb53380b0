//! A scene and a game together, as a `Simulation`.

use super::compiled_once::NoGame;
use super::upgrade::upgraded;
use super::{Game, Step};
use crate::file::{Document, FileError};
use crate::rule::Inputs;
use crate::rules::domains::Customs;
use crate::scene::{
    Asset, Assets, Error, Event, MatchEvent, PartKey, PlayerInput, RuleStates, Saved, Scene, State,
};
use crate::stock::Stock;
use ninepin_dynamics::Snapshot;
use ninepin_fixed::state::{Fields, MigrationError};
use ninepin_fixed::track::Tracker;
use ninepin_fixed::{
    Identity, MAX_PLAYERS, Options, Player, Pose, Random, Reuse, Simulation, StartError,
    TickInputs, TickRate, Watcher,
};
use serde::{Deserialize, Deserializer, Serialize};
use smallvec::SmallVec;
use std::fmt::Debug;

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
#[serde(bound(deserialize = "G: Game"))]
pub struct MatchState<G> {
    #[serde(with = "super::compiled_once")]
    scene: State,
    #[serde(
        serialize_with = "super::compiled_once::serialize",
        deserialize_with = "rules_of::<G, _>"
    )]
    rules: RuleStates,
    #[serde(with = "super::compiled_once")]
    physics: Snapshot,
    game: G,
}

fn rules_of<'de, G: Game, D: Deserializer<'de>>(from: D) -> Result<RuleStates, D::Error> {
    super::compiled_once::deserialize_rules(G::constants().rules, from)
}

impl<G: Game> MatchState<G> {
    fn of(Saved { state, rules, physics }: Saved, game: &G) -> MatchState<G> {
        MatchState { scene: state, rules, physics, game: game.clone() }
    }
}

impl Scene {
    /// The scene in a saved match of any game, to look at. It has the standard rules, and no looks.
    #[doc(hidden)]
    pub fn from_fields(saved: &Fields) -> Result<Scene, MigrationError> {
        let state: MatchState<NoGame> = upgraded(saved.clone()).migrate()?;
        let mut scene = Scene::with_rules(NoGame::constants().rules);
        scene.restore(&state.scene, &state.rules, &state.physics);
        Ok(scene)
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
        let mut setup = Vec::new();
        let game = Document::read(&text, |file| {
            let mut scene = Scene::with_rules(G::constants().rules);
            *scene.aside_mut() = Customs(G::constants().domains);
            let mut scene = Scene::read(scene, file, &mut assets)?;
            setup = assets.pack(text.to_vec());
            scene.keep_assets(assets);
            let game = G::start(&mut scene, &file.table("game")?)?;
            scene.events.clear();
            Ok(Match { scene, game, world_id: file.identity(), events: Vec::new(), drill: None })
        })?;
        Ok((game, setup))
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
        let players =
            inputs.iter().map(|(player, input)| (player, input.controls, inputs.profile(player)));
        let players = SmallVec::<[_; MAX_PLAYERS]>::from_iter(players);
        self.scene.take_inputs(&Inputs { players: &players, seed: inputs.seed() });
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
        let grounds = self.scene.survey_ground(&|at| self.game.ground(&self.scene, at));
        self.scene.tell_wheels(grounds);
        let game = &self.game;
        let mut watcher =
            |stage, save: &dyn Fn() -> Saved| after(stage, &|| MatchState::of(save(), game));
        self.scene.step_physics(|touch| game.touch(touch), is_watched.then_some(&mut watcher));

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
        let mut other = Scene::with_rules(self.scene.list());
        other.restore(&state.scene, &state.rules, &state.physics);
        self.scene.could_share_world_with(&other)
    }

    fn upgrade(fields: Fields) -> Fields {
        upgraded(fields)
    }

    fn tick_rate(&self) -> TickRate {
        self.scene.tick_rate()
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

    fn poses_changed_since(&self, other: &MatchState<G>) -> Option<Vec<(u32, Option<Pose>)>> {
        Some(self.scene.poses_changed_since((&other.scene, &other.rules, &other.physics)))
    }

    fn track(&self, since: Option<&MatchState<G>>, tracker: &mut dyn Tracker) {
        self.scene.track(since.map(|since| (&since.scene, &since.rules, &since.physics)), tracker);
    }

    fn save(&self) -> MatchState<G> {
        MatchState::of(self.scene.save(), &self.game)
    }

    fn restore(&mut self, state: &MatchState<G>) {
        self.scene.restore(&state.scene, &state.rules, &state.physics);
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
        state.scene.name_ids(&mut fields);
        fields
    }
}

impl<G: Game> Match<G> {
    /// The inputs of each step, without end, as this many of the game's bots play. `seed` is theirs and the match's.
    pub fn played_by_bots(
        mut self,
        bots: u8,
        seed: u64,
    ) -> impl Iterator<Item = TickInputs<PlayerInput<G::Input>>> {
        let (mut random, mut inputs) =
            (Random::new(!seed), TickInputs::<PlayerInput<G::Input>>::default());
        std::iter::repeat_with(move || {
            inputs = inputs.next();
            if self.tick() == 0 {
                inputs.set_seed(seed);
            }
            for player in (0..bots.into()).filter_map(Player::new) {
                let mut input = inputs.get(player).cloned().unwrap_or_default();
                self.game().bot(self.scene(), player, &mut input, &mut random);
                inputs.set(player, input);
            }
            self.step(&inputs);
            inputs.clone()
        })
    }
}
