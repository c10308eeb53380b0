//! Reading whatever is shown: a world, a match, a replay, or one side of a desync.

use crate::cast::{Cast, LAND};
use crate::numbers::{floats, number, turn, vector};
use crate::replay::Film;
use crate::{Result, fault, reading};
use ninepin_collide::{Ray, Shape};
use ninepin_fixed::{Fx, Pose};
use ninepin_worlds::{Controls, Part, Scene};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::wasm_bindgen;

/// 12 s of flight.
const AIM_STEPS: u32 = 1440;

pub(crate) type Poses = Vec<(u32, Pose)>;

/// Where to draw some parts, or that they are gone.
pub(crate) type Changed = Vec<(u32, Option<Pose>)>;

pub(crate) enum Seen<'a> {
    /// A match whose world has not come.
    Nothing,
    Scene(&'a Scene),
    Track(&'a Film),
}

pub(crate) trait Source {
    fn seen(&self) -> Seen<'_>;

    /// Where to draw each part, if that is not where it is.
    fn drawn(&mut self) -> Option<Poses> {
        None
    }

    /// The parts that may have come, gone, moved or changed since this was last asked, if it can tell which.
    fn changed(&mut self) -> Option<Changed> {
        None
    }

    fn scores(&self) -> Vec<(String, i64)> {
        Vec::new()
    }
}

impl Source for Scene {
    fn seen(&self) -> Seen<'_> {
        Seen::Scene(self)
    }
}

pub(crate) fn poses_of(scene: &Scene) -> Poses {
    scene.parts().map(|part| (part.id().into(), part.pose())).collect()
}

#[wasm_bindgen]
pub struct Sight {
    source: Rc<RefCell<dyn Source>>,
    cast: Cast,
    /// What `moved` has yet to tell, and what `changes` has yet to look at. With `None`, it is everything.
    unplaced: Option<BTreeMap<u32, Pose>>,
    uncast: Option<BTreeSet<u32>>,
    /// As it was when the source was last heard.
    land: Option<Shape>,
}

impl Sight {
    pub(crate) fn new(source: Rc<RefCell<dyn Source>>) -> Sight {
        Sight { source, cast: Cast::default(), unplaced: None, uncast: None, land: None }
    }

    /// The source tells of each change once, and both `moved` and `changes` need it.
    fn hear(&mut self) {
        let changed = self.source.borrow_mut().changed();
        let land = self.read(|scene| scene.land().map(|land| (land.shape().clone(), land.pose())));
        let before = std::mem::replace(&mut self.land, land.as_ref().map(|it| it.0.clone()));
        let Some(changed) = changed else { return (self.unplaced, self.uncast) = (None, None) };
        if let Some(uncast) = &mut self.uncast {
            for &(id, pose) in &changed {
                _ = match pose.is_some() || self.cast.knows(id) {
                    true => uncast.insert(id),
                    false => uncast.remove(&id),
                };
            }
        }
        let Some(unplaced) = &mut self.unplaced else { return };
        for (id, pose) in changed {
            _ = match pose {
                Some(pose) => unplaced.insert(id, pose),
                None => unplaced.remove(&id),
            };
        }
        if let Some((shape, pose)) = land {
            for number in shape.patches_unlike(before.as_ref()) {
                unplaced.insert(LAND - number, pose);
            }
        }
    }

    fn read<T: Default>(&self, read: impl FnOnce(&Scene) -> T) -> T {
        if let Seen::Scene(scene) = self.source.borrow().seen() {
            read(scene)
        } else {
            T::default()
        }
    }

    fn read_either<T: Default>(
        &self,
        of_scene: impl FnOnce(&Scene) -> T,
        of_track: impl FnOnce(&Film) -> T,
    ) -> T {
        match self.source.borrow().seen() {
            Seen::Nothing => T::default(),
            Seen::Scene(scene) => of_scene(scene),
            Seen::Track(track) => of_track(track),
        }
    }
}

fn listed(poses: Poses) -> Vec<f64> {
    let mut all = Vec::with_capacity(8 * poses.len());
    for (id, pose) in poses {
        all.push(id.into());
        all.extend(floats(pose.at).into_iter().chain(turn(pose.rotation)));
    }
    all
}

fn named<'s>(scene: &'s Scene, name: Option<&str>) -> Option<Part<'s>> {
    scene.part(name?).ok()
}

#[wasm_bindgen]
impl Sight {
    pub fn tick(&self) -> f64 {
        self.read_either(Scene::tick, Film::tick) as f64
    }

    #[wasm_bindgen(js_name = tickRate)]
    pub fn tick_rate(&self) -> i32 {
        self.read_either(Scene::tick_rate, Film::tick_rate).per_second()
    }

    pub fn poses(&self) -> Vec<f64> {
        let drawn = self.source.borrow_mut().drawn();
        let mut poses = drawn.unwrap_or_else(|| self.read(poses_of));
        self.read(|scene| {
            if let Some(land) = scene.land() {
                let patches = land.shape().patches_unlike(None);
                poses.extend(patches.iter().rev().map(|number| (LAND - number, land.pose())));
            }
        });
        listed(poses)
    }

    pub fn moved(&mut self) -> Vec<f64> {
        self.hear();
        let unplaced = self.unplaced.replace(BTreeMap::new());
        unplaced
            .map_or_else(|| self.poses(), |it| listed(it.iter().map(|(a, b)| (*a, *b)).collect()))
    }

    pub fn changes(&mut self) -> String {
        self.hear();
        match (self.source.borrow().seen(), self.uncast.replace(BTreeSet::new())) {
            (Seen::Nothing, _) => self.cast.end_roll_call(),
            (Seen::Scene(scene), Some(ids)) => self.cast.see_some(scene, &ids),
            (Seen::Scene(scene), None) => self.cast.see_scene(scene),
            (Seen::Track(track), _) => self.cast.see_track(track),
        }
        self.cast.changes().to_string()
    }

    pub fn figure(&self, figure: usize) -> Result<String> {
        Ok(self
            .cast
            .figures
            .describe(figure)
            .ok_or_else(|| fault("there is no such figure"))?
            .to_string())
    }

    pub fn floats(&self, figure: usize, piece: usize) -> Vec<f32> {
        self.cast.figures.floats(figure, piece)
    }

    pub fn indices(&self, figure: usize, piece: usize) -> Vec<u32> {
        self.cast.figures.indices(figure, piece)
    }

    pub fn part(&self, name: &str) -> String {
        let of_track =
            |track: &Film| track.things().find(|it| it.name() == name).map(reading::tracked);
        json!(self.read_either(|scene| scene.part(name).ok().map(reading::part), of_track))
            .to_string()
    }

    pub fn sleepers(&self) -> Vec<u32> {
        self.read_either(
            |scene| scene.parts().filter(Part::is_asleep).map(|it| it.id().into()).collect(),
            |track| track.things().filter(|it| it.is_asleep()).map(|it| it.key()).collect(),
        )
    }

    pub fn beings(&self) -> String {
        self.read_either(
            |scene| scene.beings().map(reading::being).collect(),
            reading::tracked_beings,
        )
        .to_string()
    }

    pub fn cars(&self) -> String {
        self.read(|scene| scene.cars().map(reading::car).collect::<Value>()).to_string()
    }

    pub fn fittings(&mut self) -> String {
        match self.source.borrow().seen() {
            Seen::Scene(scene) => self.cast.fittings(scene).to_string(),
            _ => "[]".into(),
        }
    }

    pub fn creatures(&self) -> String {
        self.read(|scene| scene.creatures().map(reading::creature).collect::<Value>()).to_string()
    }

    pub fn softs(&self) -> Vec<f64> {
        self.read(reading::softs)
    }

    pub fn waves(&self) -> String {
        self.read(reading::waves).to_string()
    }

    #[wasm_bindgen(js_name = aimLine)]
    pub fn aim_line(&self, being: &str, action: &str, aim: &[f64]) -> Result<String> {
        // It is rounded as an input's is, so that the launch follows the line.
        let mut controls = Controls::default();
        if !aim.is_empty() {
            controls.aim_at(vector("the aim", aim)?);
        }
        let line = self.read(|scene| {
            let line =
                scene.aim_line_of(scene.action(action)?.id(), being, controls.aim, AIM_STEPS)?;
            Some(reading::aim_line(scene, line))
        });
        Ok(json!(line).to_string())
    }

    #[wasm_bindgen(js_name = carPoint)]
    pub fn car_point(&self, car: &str, point: &str) -> String {
        let pose = self.read(|scene| scene.car(car).ok()?.point(point));
        json!(pose.map(|it| json!({ "at": floats(it.at), "rotation": turn(it.rotation) })))
            .to_string()
    }

    pub fn actions(&self, being: Option<String>) -> String {
        self.read(|scene| reading::actions(scene, named(scene, being.as_deref()))).to_string()
    }

    pub fn joints(&self) -> Vec<f64> {
        self.read(reading::joints)
    }

    pub fn lines(&self, centre: &[f64], reach: f64) -> Result<Vec<f64>> {
        let (centre, reach) = (vector("the centre", centre)?, number("the reach", reach)?);
        Ok(self.read(|scene| reading::lines(scene, centre, reach)))
    }

    #[wasm_bindgen(js_name = seaLevel)]
    pub fn sea_level(&self) -> Option<f64> {
        self.read(|scene| Some(scene.sea()?.level.to_f64()))
    }

    pub fn scores(&self) -> String {
        json!(self.source.borrow().scores()).to_string()
    }

    #[wasm_bindgen(js_name = castRay)]
    pub fn cast_ray(
        &self,
        from: &[f64],
        direction: &[f64],
        reach: Option<f64>,
        except: Option<String>,
        is_static: bool,
    ) -> Result<String> {
        let direction = vector("the direction", direction)?.normalized();
        let ray = Ray::new(
            vector("the ray's start", from)?,
            direction.ok_or_else(|| fault("the direction has no length"))?,
            reach.map_or(Ok(Fx::MAX), |reach| number("the reach", reach))?,
        );
        let hit: Value = self.read(|scene| {
            let except = named(scene, except.as_deref()).and_then(|part| part.body());
            reading::cast_ray(scene, ray, except.map(|body| body.id()), is_static)
        });
        Ok(hit.to_string())
    }
}
