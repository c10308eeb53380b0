//! A world file, from its top table down.

use super::Scene;
use super::assets::Files;
use super::budget::check_budget;
use super::joints::file::{read_joints, read_pairs};
use super::keys::WorldSpec;
use super::land::Land;
use super::layers::LayerNames;
use super::materials::Materials;
use super::parts::PartId;
use super::parts::file::Loader;
use super::parts::spawning::Library;
use super::reader::Reader;
use super::solids::Solids;
use super::start::Start;
use crate::file::{Fields, FileError, Keys, Literal, Spec, Unit, check_format};
use ninepin_collide::Aabb;
use ninepin_dynamics::World;
use ninepin_fixed::{Fx, Pose, TickRate, Vec3};

impl Scene {
    /// `scene` is an empty one, with its list of rules.
    pub(crate) fn read(
        mut scene: Scene,
        file: &Fields,
        assets: &mut dyn Files,
    ) -> Result<Scene, FileError> {
        let (list, world) = (scene.list, WorldSpec::of(file));
        list.check()?;
        check_format(file)?;
        file.check_declared(&list.keys_for(WorldSpec::INFO))?;
        let rate = read_tick_rate(&world)?;
        file.set_tick_rate(rate);
        scene.physics = World::with_tick_rate(rate.into()).map_err(|error| file.error(error))?;
        check_budget(file, list, assets)?;
        let materials = Materials::read(&world.material().entries()?)?;
        scene.read_setting(&world, &materials, assets)?;

        let mut loader = Loader::new(file, list, Solids::new(&materials, assets))?;
        let with_keys = Vec::from_iter(list.iter().filter(|rule| file.has_any(rule.world_keys)));
        for rule in &with_keys {
            (rule.read_world)(&mut scene, &mut Reader::of_world(file, &mut loader.solids))?;
        }
        let entries = loader.add_parts(file, &mut scene)?;
        let extent = scene.extent();
        let setting = scene.state.setting.write();
        (setting.bottom, setting.extent) = (extent.min.y, Some(extent));
        read_joints(&world.joint().table()?, &mut scene)?;
        read_pairs(&world, &mut scene, &materials)?;
        for rule in &with_keys {
            (rule.read_references)(&mut scene, &mut Reader::of_world(file, &mut loader.solids))?;
        }

        let roles = loader.read_roles(&entries, &scene)?;
        scene
            .give_all(&roles)
            .map_err(|(part, error)| entries[part.0 as usize].fields.error(error))?;
        scene.anchor_homes();
        (0..entries.len() as u32).for_each(|id| scene.begin_aboard(PartId(id)));
        scene.state.setting.write().designs = loader.designs(&mut scene)?;
        scene.state.setting.write().tags = Some(scene.all_tags());
        for rule in scene.now_in_use().into_iter().rev() {
            (rule.loaded)(&mut scene, &mut Reader::of_world(file, &mut loader.solids))?;
        }
        scene.looks = loader.looks.into();
        let designs = world.design().entries()?;
        let library = scene.aside_mut::<Library>();
        library.designs = designs.values().map(|it| (it.key().into(), Literal::of(&it))).collect();
        library.materials = materials;
        Ok(scene)
    }

    fn read_setting(
        &mut self,
        world: &Keys<WorldSpec>,
        materials: &Materials,
        assets: &mut dyn Files,
    ) -> Result<(), FileError> {
        if let Some(gravity) = world.gravity().optional()? {
            self.physics.set_gravity(gravity).map_err(|error| world.gravity().error(error))?;
        }
        self.physics.measure_impulses(world.measure_impulses().get()?);
        let setting = self.state.setting.write();
        setting.layers = LayerNames::read(&world.layers().table()?)?;
        if let Some(land) = world.land().value() {
            setting.land = Some(Land::read(&land, materials, assets, &mut self.physics)?);
        }
        let start = Start::read(world.start().table()?, self)?;
        let recover_at =
            world.recover_at().value().map(|it| Start::read_pose(&it, self)).transpose()?;
        let setting = self.state.setting.write();
        (setting.start, setting.recover_at) = (start, recover_at);
        Ok(())
    }

    fn all_tags(&self) -> Vec<String> {
        let of_designs = self.state.setting.designs.values().flatten().flat_map(|it| &*it.tags);
        let mut tags = Vec::from_iter(self.parts().flat_map(|part| part.tags()).chain(of_designs));
        tags.sort_unstable();
        tags.dedup();
        tags.into_iter().cloned().collect()
    }

    fn extent(&self) -> Aabb {
        let (setting, point) =
            (&self.state.setting, |pose: Pose| Aabb::around(pose.at, Vec3::ZERO));
        let bodies = self.physics.bodies().map(|body| body.shape().bounds(body.pose()));
        bodies.chain(setting.recover_at.map(point)).fold(point(setting.start.pose()), Aabb::union)
    }
}

fn read_tick_rate(world: &Keys<WorldSpec>) -> Result<TickRate, FileError> {
    let Some(value) = world.tick_rate().value() else { return Ok(TickRate::default()) };
    let number = value.number(Unit::Rate).ok();
    let rate = TickRate::ALL.into_iter().find(|rate| number == Some(Fx::from(rate.per_second())));
    rate.ok_or_else(|| value.expected("30, 60 or 120"))
}
