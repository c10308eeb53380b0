//! A world file, from its top table down.

use crate::assets::Assets;
use crate::beings::Rules;
use crate::domains::Customs;
use crate::file::{Fields, FileError, Unit, Value};
use crate::flags::Flags;
use crate::land::Land;
use crate::layers::LayerNames;
use crate::materials::Materials;
use crate::parts::Loader;
use crate::players::Start;
use crate::sea::{Sea, Swell};
use crate::solids::Solids;
use crate::wind::Wind;
use crate::{Scene, actions, cars, joints, orbits, props, queries};
use ninepin_fixed::state::Page;

/// The newest format of world files and inputs files.
const FORMAT: u32 = 1;

const KEYS: &[&str] = &[
    "format",
    "gravity",
    "layers",
    "land",
    "sea",
    "wind",
    "motion",
    "start",
    "recover_at",
    "beings",
    "vehicle",
    "orbits",
    "sight",
    "flags",
    "design",
    "part",
    "props",
    "action",
    "material",
    "joint",
    "pair",
    "query",
    "game",
];

pub(crate) fn check_format(file: &Fields) -> Result<(), FileError> {
    let check = |format: &crate::file::Value| match format.count(1_000_000)? {
        FORMAT => Ok(()),
        other => Err(format.error(format!("this build reads format {FORMAT}, not {other}"))),
    };
    file.or("format", (), check)
}

impl Scene {
    pub(crate) fn read(
        file: &Fields,
        assets: &mut Assets,
        customs: Customs,
    ) -> Result<Scene, FileError> {
        check_format(file)?;
        file.check_keys(&[KEYS])?;
        crate::budget::check(file, assets)?;
        let mut scene = Scene { customs, ..Scene::default() };
        if let Some(value) = file.get("gravity") {
            let gravity = value.vector(Unit::Acceleration)?;
            scene.physics.set_gravity(gravity).map_err(|error| value.error(error))?;
        }

        let materials = Materials::read(&file.names("material")?)?;
        let setting = scene.state.setting.write();
        setting.layers = LayerNames::read(&file.table("layers")?)?;
        setting.land =
            file.optional("land", |land| Land::read(land, &materials, assets, &mut scene.physics))?;
        setting.sea = file.optional("sea", Sea::read)?;
        setting.swell = Swell::read(&file.table("sea")?)?;
        scene.state.wind = Wind::read(file.table("wind")?)?;
        setting.gravity_constant = orbits::read_constant(file.table("orbits")?)?;
        setting.sight = file.optional("sight", Value::distance)?;
        setting.prop_sets = props::read_sets(&file.table("props")?)?;
        setting.beings = Page::new(Rules::read(&file.table("beings")?, setting.sea)?);
        scene.state.flags = Flags::read(&file.names("flags")?)?;
        scene.state.setting.write().start = Start::read(&file.table("start")?, &scene)?;
        scene.state.setting.write().recover_at =
            file.optional("recover_at", |it| Start::read_pose(it, &scene))?;

        let mut loader = Loader::new(file, Solids::new(&materials, assets))?;
        (scene.state.setting.write().vehicles, loader.looks.of_vehicles) =
            cars::read_vehicles(file, scene.physics.gravity())?;
        let entries = loader.add_parts(file, &mut scene)?;
        scene.state.setting.write().bottom = scene.lowest_point();
        joints::read_joints(&file.table("joint")?, &mut scene)?;
        joints::read_pairs(file, &mut scene, &materials)?;
        scene.state.setting.write().queries =
            queries::read(&file.table("query")?, &scene, &mut loader.solids)?;
        scene.state.setting.write().motions = scene.read_motions(&file.table("motion")?)?;
        loader.give_roles(&entries, &mut scene)?;
        scene.wake_floaters();
        scene.state.setting.write().designs = loader.designs(&scene)?;
        scene.state.setting.write().tags = Some(scene.all_tags());
        scene.ask_queries();
        scene.open_and_close_slots();
        scene.survey_ranges();
        scene.state.setting.write().actions =
            actions::read(&file.table("action")?, &scene, &mut loader.solids)?;
        scene.looks = loader.looks.into();
        Ok(scene)
    }

    fn all_tags(&self) -> Vec<String> {
        let of_designs = self.state.setting.designs.values().flatten().flat_map(|it| &*it.tags);
        let mut tags = Vec::from_iter(self.parts().flat_map(|part| part.tags()).chain(of_designs));
        tags.sort_unstable();
        tags.dedup();
        tags.into_iter().cloned().collect()
    }

    fn lowest_point(&self) -> ninepin_fixed::Fx {
        let setting = &self.state.setting;
        let bodies = self.physics.bodies().map(|body| body.shape().bounds(body.pose()).min.y);
        bodies
            .chain(setting.recover_at.map(|pose| pose.at.y))
            .fold(setting.start.pose().at.y, Ord::min)
    }
}
