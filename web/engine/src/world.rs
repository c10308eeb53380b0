//! A world that its caller steps.

use crate::game::require_game;
use crate::numbers::{number, pose, vector};
use crate::sight::{Changed, Seen, Sight, Source};
use crate::{Result, fault, reading};
use ninepin_fixed::state::{TickHash, from_bytes};
use ninepin_fixed::{Options, Player, Simulation, TickInputs};
use ninepin_replay::SavedMatch;
use ninepin_worlds::{AnyGame, AnyInput, AnyMatch, Game, MatchState, PlayerInput, Scene, Script};
use serde_json::Value;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::wasm_bindgen;

/// The files that a world may name, as the importer gave them.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Files {
        Files::default()
    }

    pub fn add(&mut self, name: String, bytes: Vec<u8>) {
        self.0.push((name, bytes));
    }
}

struct World {
    game: AnyMatch,
    setup: Vec<u8>,
    /// The hash of tick 0.
    origin: TickHash,
    script: Script<AnyInput>,
    /// Those of the last step.
    inputs: TickInputs<PlayerInput<AnyInput>>,
    /// As it was when it was last asked what has moved.
    seen: Option<MatchState<AnyGame>>,
}

type Saved = (TickHash, TickInputs<PlayerInput<AnyInput>>, MatchState<AnyGame>);

fn load(text: &[u8], files: &Files) -> Result<World> {
    require_game()?;
    let find = |path: &str| files.0.iter().find(|file| file.0 == path);
    let mut taken = Vec::<(String, &str)>::new();
    let (game, setup) = AnyMatch::load_with(text, |name| {
        // A browser tells no folders of the files that are dropped on it.
        let path = name.replace('\\', "/").trim_start_matches("./").to_owned();
        let file = find(&path).or_else(|| find(path.rsplit('/').next()?));
        let (given, asset) = file.ok_or("it was not given along with the world")?;
        if let Some((other, _)) = taken.iter().find(|it| it.1 == given && it.0 != path) {
            return Err(format!(
                "it was given with no folder, so it cannot be told from {other:?}"
            ));
        }
        taken.push((path, given));
        from_bytes(asset).map_err(|_| "it is not from `importFiles`")?
    })?;
    let (script, inputs) = Default::default();
    Ok(World { origin: game.hash(), game, setup, script, inputs, seen: None })
}

fn of_another_world() -> wasm_bindgen::JsError {
    fault("the snapshot is of another world")
}

impl Source for World {
    fn seen(&self) -> Seen<'_> {
        Seen::Scene(self.game.scene())
    }

    fn changed(&mut self) -> Option<Changed> {
        let seen = self.seen.replace(self.game.save())?;
        self.game.poses_changed_since(&seen)
    }

    fn scores(&self) -> Vec<(String, i64)> {
        self.game.game().scores()
    }
}

impl World {
    fn setup(&self) -> &[u8] {
        &self.setup
    }

    fn scene_mut(&mut self) -> &mut Scene {
        self.game.scene_mut()
    }

    fn follow(&mut self, inputs_file: &[u8]) -> Result<()> {
        self.script = Script::load(inputs_file, &self.game)?;
        Ok(())
    }

    /// For each seat that is named, `given` has the rows of its input, or `None` if it leaves.
    fn step(&mut self, given: Vec<(Player, Option<Vec<String>>)>) -> Result<()> {
        let mut inputs = self.script.inputs(self.game.tick(), &self.inputs);
        for (player, rows) in given {
            match rows {
                Some(rows) => inputs.set(player, self.game.input_from_rows(&rows).map_err(fault)?),
                None => inputs.remove(player),
            }
        }
        self.game.step(&inputs);
        self.inputs = inputs;
        Ok(())
    }

    fn hash(&self) -> TickHash {
        self.game.hash()
    }

    fn events(&self) -> Value {
        self.game.events().iter().map(|event| reading::event(self.game.tick(), event)).collect()
    }

    fn save(&self) -> Saved {
        (self.origin, self.inputs.clone(), self.game.save())
    }

    fn restore(&mut self, (origin, inputs, state): &Saved) -> Result<()> {
        if *origin != self.origin {
            return Err(of_another_world());
        }
        self.game.restore(state);
        self.inputs = inputs.clone();
        Ok(())
    }

    fn set_options(&mut self, options: Options) {
        self.game.set_options(options);
    }

    fn write(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        SavedMatch::new(self.origin, &self.game, &self.inputs).write(&mut file)?;
        Ok(file)
    }

    fn read(&mut self, file: &[u8]) -> Result<()> {
        let saved = SavedMatch::<AnyMatch>::read(file)?;
        saved.check_world(self.origin, &self.game).map_err(|_| of_another_world())?;
        self.game.restore(&saved.state);
        self.inputs = saved.inputs;
        Ok(())
    }
}

#[wasm_bindgen]
pub struct RawSnapshot(Saved);

#[wasm_bindgen]
pub struct RawWorld(Rc<RefCell<World>>);

#[wasm_bindgen]
impl RawWorld {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &[u8], files: Files) -> Result<RawWorld> {
        Ok(RawWorld(Rc::new(load(text, &files)?.into())))
    }

    pub fn sight(&self) -> Sight {
        Sight::new(self.0.clone())
    }

    pub fn setup(&self) -> Vec<u8> {
        self.0.borrow().setup().into()
    }

    pub fn follow(&self, inputs_file: &[u8]) -> Result<()> {
        self.0.borrow_mut().follow(inputs_file)
    }

    pub fn step(&self, inputs: &str) -> Result<()> {
        let seated = |(seat, rows): (String, _)| {
            let player = seat.parse().ok().and_then(Player::new);
            Ok((
                player.ok_or_else(|| fault(format!("a seat is from 0 to 63, and not {seat:?}")))?,
                rows,
            ))
        };
        let inputs: Vec<(String, _)> = serde_json::from_str(inputs)?;
        self.0.borrow_mut().step(inputs.into_iter().map(seated).collect::<Result<_>>()?)
    }

    pub fn hash(&self) -> String {
        self.0.borrow().hash().to_string()
    }

    pub fn events(&self) -> String {
        self.0.borrow().events().to_string()
    }

    pub fn save(&self) -> RawSnapshot {
        RawSnapshot(self.0.borrow().save())
    }

    pub fn restore(&self, snapshot: &RawSnapshot) -> Result<()> {
        self.0.borrow_mut().restore(&snapshot.0)
    }

    #[wasm_bindgen(js_name = setReuse)]
    pub fn set_reuse(&self, reuse: bool) {
        let mut options = Options::default();
        options.reuse = reuse;
        self.0.borrow_mut().set_options(options);
    }

    pub fn write(&self) -> Result<Vec<u8>> {
        self.0.borrow().write()
    }

    pub fn read(&self, file: &[u8]) -> Result<()> {
        self.0.borrow_mut().read(file)
    }

    pub fn spawn(&self, design: &str, at: &[f64], rotation: &[f64]) -> Result<String> {
        let mut world = self.0.borrow_mut();
        let id = world.scene_mut().spawn(design, pose(at, rotation)?)?;
        Ok(world.scene_mut().part(id)?.name().into())
    }

    #[wasm_bindgen(js_name = spawnCar)]
    pub fn spawn_car(&self, vehicle: &str, at: &[f64], rotation: &[f64]) -> Result<String> {
        let mut world = self.0.borrow_mut();
        let id = world.scene_mut().spawn_car(vehicle, pose(at, rotation)?)?;
        Ok(world.scene_mut().part(id)?.name().into())
    }

    #[wasm_bindgen(js_name = driveCar)]
    pub fn drive_car(&self, car: &str, control: &str, value: f64) -> Result<()> {
        let (mut world, value) = (self.0.borrow_mut(), number(control, value)?);
        let mut car = world.scene_mut().car_mut(car)?;
        match control {
            "pedal" => car.pedal(value),
            "throttle" => car.throttle(value),
            "steer" => car.steer(value),
            "brake" => car.brake(value),
            "handbrake" => car.handbrake(value),
            _ => car.shift(value.to_bits().signum() as i32),
        };
        Ok(())
    }

    pub fn remove(&self, part: &str) -> Result<()> {
        Ok(self.0.borrow_mut().scene_mut().remove(part)?)
    }

    #[wasm_bindgen(js_name = setPose)]
    pub fn set_pose(&self, part: &str, at: &[f64], rotation: &[f64]) -> Result<()> {
        Ok(self.0.borrow_mut().scene_mut().set_pose(part, pose(at, rotation)?)?)
    }

    #[wasm_bindgen(js_name = setVelocity)]
    pub fn set_velocity(&self, part: &str, velocity: &[f64]) -> Result<()> {
        Ok(self.0.borrow_mut().scene_mut().set_velocity(part, vector("the velocity", velocity)?)?)
    }

    #[wasm_bindgen(js_name = applyImpulse)]
    pub fn apply_impulse(&self, part: &str, impulse: &[f64]) -> Result<()> {
        Ok(self.0.borrow_mut().scene_mut().apply_impulse(part, vector("the impulse", impulse)?)?)
    }
}
