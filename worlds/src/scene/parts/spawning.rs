//! Spawning parts, from the file's designs or from values.

use super::file::Loader;
use super::{Blueprint, PartId};
use crate::file::{
    Document, Fields, FileError, Fits, Literal, Table, find_by_name, normalized, quoted,
};
use crate::scene::Scene;
use crate::scene::assets::KeptAssets;
use crate::scene::budget::check_budget;
use crate::scene::error::Error;
use crate::scene::keys::PartSpec;
use crate::scene::looks::Look;
use crate::scene::materials::Materials;
use crate::scene::solids::Solids;
use ninepin_dynamics::{BodyKind, World, limits};
use ninepin_fixed::Pose;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What [`Scene::spawn`] makes a part of: the name of one of the file's designs, or a [`PartSpec`].
pub trait Spawnable {
    #[doc(hidden)]
    fn spawn_in(self, scene: &mut Scene, name: Option<&str>, pose: Pose) -> Result<PartId, Error>;
}

impl<S: AsRef<str> + ?Sized> Spawnable for &S {
    fn spawn_in(self, scene: &mut Scene, name: Option<&str>, pose: Pose) -> Result<PartId, Error> {
        scene.spawn_design(self.as_ref(), name, pose)
    }
}

impl Spawnable for &PartSpec {
    fn spawn_in(self, scene: &mut Scene, name: Option<&str>, pose: Pose) -> Result<PartId, Error> {
        self.clone().spawn_in(scene, name, pose)
    }
}

impl Spawnable for PartSpec {
    fn spawn_in(self, scene: &mut Scene, name: Option<&str>, pose: Pose) -> Result<PartId, Error> {
        scene.spawn_described(Fits::<PartSpec>::literal(self), name, pose)
    }
}

/// What the world file has that a part from values may name.
#[derive(Clone, Default)]
pub(crate) struct Library {
    pub designs: BTreeMap<String, Literal>,
    pub materials: Materials,
    pub assets: KeptAssets,
}

impl Library {
    /// Adds each design that a table copies, at any depth and through any number of others.
    fn add_designs_of(&self, table: &Literal, file: &mut Table, added: &mut Vec<String>) {
        let Literal::Table(table) = table else { return };
        for (key, value) in table.entries() {
            match (key, value) {
                ("copy", Literal::Text(name)) => {
                    let name = normalized(name).into_owned();
                    if let Some(design) = self.designs.get(&name).filter(|_| !added.contains(&name))
                    {
                        file.set("design", Some(&name), design.clone());
                        added.push(name);
                        self.add_designs_of(design, file, added);
                    }
                }
                _ => self.add_designs_of(value, file, added),
            }
        }
    }
}

/// A family that is ready to be added.
struct Described {
    family: Vec<Blueprint>,
    looks: Vec<Option<Look>>,
    roles: super::roles::Roles,
    parent: Option<PartId>,
}

impl Scene {
    /// Adds a part with its child parts, and makes `pose` its home. It is a copy of the design with a name, or whatever a [`PartSpec`]
    /// describes. It is named for the design and its id, as `crate#12`, or else as `part#12`.
    ///
    /// ```
    /// use ninepin_fixed::{Pose, vec3};
    /// use ninepin_worlds::{Match, specs::*};
    ///
    /// let mut game: Match = Match::load("")?;
    /// let ball = PartSpec::new().solid(SolidSpec::new().shape(ShapeKind::Sphere).radius(2));
    /// let id = game.scene_mut().spawn(ball.body(BodySpec::new().mass(5)), Pose::at(vec3!(0, 9, 0)))?;
    /// assert_eq!(game.scene().part(id)?.name(), "part#0");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn(&mut self, what: impl Spawnable, pose: Pose) -> Result<PartId, Error> {
        what.spawn_in(self, None, pose)
    }

    /// The same with a name of your own.
    pub fn spawn_as(
        &mut self,
        what: impl Spawnable,
        name: &str,
        pose: Pose,
    ) -> Result<PartId, Error> {
        what.spawn_in(self, Some(name), pose)
    }

    fn spawn_design(
        &mut self,
        design: &str,
        name: Option<&str>,
        pose: Pose,
    ) -> Result<PartId, Error> {
        let found = find_by_name(design, |name| self.state.setting.designs.get_key_value(name));
        let (known, family) = found.ok_or_else(|| Error::no_such("design", design))?;
        let (known, mut family) = (Arc::<str>::from(&**known), family.clone());
        if family.is_empty() {
            return Err(Error::IncompleteDesign(known.to_string()));
        }
        for part in &mut family {
            (part.pose, part.home) = (pose * part.pose, pose * part.home);
        }
        let ids = self.add_named(family, name, design)?;
        for (place, id) in (0..).zip(ids.clone()) {
            if let Some(record) = self.state.parts.records.get_mut(id) {
                record.design = Some((known.clone(), place));
            }
        }
        self.give_roles_of(&known, PartId(ids.start))?;
        Ok(self.settle_homes(ids))
    }

    /// A part's table is read as a world file's is, so the two cannot differ.
    fn spawn_described(
        &mut self,
        table: Literal,
        name: Option<&str>,
        pose: Pose,
    ) -> Result<PartId, Error> {
        limits::check_place(pose.at)?;
        let (mut file, none) = (self.underlying_tables(), Library::default());
        let library = self.aside::<Library>().unwrap_or(&none);
        library.add_designs_of(&table, &mut file, &mut Vec::new());
        file.set("part", Some("part"), table);
        let described =
            Document::read(file.to_string().as_bytes(), |file| self.describe(file, library, pose));
        let Described { family, looks, mut roles, parent } = described.map_err(Error::bad_keys)?;

        let before = (!roles.is_empty()).then(|| (self.save(), self.events.len()));
        let tags = Vec::from_iter(family.iter().flat_map(|part| part.tags.iter().cloned()));
        let ids = self.add_named(family, name, "part")?;
        tags.into_iter().for_each(|tag| self.learn_tag(tag));
        for (id, look) in ids.clone().zip(looks).filter_map(|(id, look)| Some((id, look?))) {
            self.state.given_looks.insert(id, look);
        }
        let first = PartId(ids.start);
        parent.into_iter().for_each(|parent| self.reparent(first, Some(parent)));
        for (rule, part, role) in &mut roles {
            (rule.settle_ids)(role, first);
            part.0 += first.0;
        }
        if let (Err((_, error)), Some((before, events))) = (self.give_all(&roles), before) {
            self.restore(&before.state, &before.rules, &before.physics);
            self.events.truncate(events);
            return Err(error);
        }
        Ok(self.settle_homes(ids))
    }

    fn describe(
        &self,
        file: &Fields,
        library: &Library,
        pose: Pose,
    ) -> Result<Described, FileError> {
        file.set_tick_rate(self.tick_rate());
        let (fields, mut assets) = (file.table("part")?.table("part")?, library.assets.clone());
        if let Some(name) = fields.get("copy") {
            name.choice("design", library.designs.keys().map(|it| (it.as_str(), ())))?;
        }
        check_budget(file, self.list, &mut assets)?;
        let parent =
            fields.get("parent").map(|it| self.read_part_name(it.text()?, &it)).transpose()?;
        let parent = parent.map(|id| self.part(id)).transpose()?;
        let mut loader =
            Loader::new(file, self.list, Solids::new(&library.materials, &mut assets))?;
        let pose = parent.map_or(pose, |parent| parent.pose() * pose);
        let ((family, looks), roles) = loader.family_at(fields.clone(), pose, self)?;

        let mut trial = World::new();
        for body in family.iter().flat_map(|part| &part.body) {
            trial.add(*body.clone()).map_err(|error| fields.error(error))?;
        }
        let is_a_piece = family[0].body.as_ref().is_some_and(|it| it.kind() == BodyKind::Static);
        let carrier = parent.map(|it| it.carrier());
        if let Some(carrier) = carrier.filter(|it| {
            is_a_piece && it.body_def_kind().is_some_and(|kind| kind != BodyKind::Static)
        }) {
            return Err(fields.error(format!(
                "its solid would be a piece of the body of {}, which is made already. Give it a `body` of its own, and join the two",
                quoted(carrier.name())
            )));
        }
        Ok(Described { family, looks, roles, parent: parent.map(|it| it.id()) })
    }

    /// Puts a name before each part's own, and adds them. With no name, it is made from `kind` and the first number from its id on that is free.
    fn add_named(
        &mut self,
        mut family: Vec<Blueprint>,
        name: Option<&str>,
        kind: &str,
    ) -> Result<std::ops::Range<u32>, Error> {
        let parts = &self.state.parts;
        let mut usual = (u64::from(parts.next_id)..).map(|number| format!("{kind}#{number}"));
        let name = name.map(str::to_owned);
        let name = name.or_else(|| usual.find(|it| parts.find(it).is_none())).unwrap_or_default();
        family.iter_mut().for_each(|part| part.name.insert_str(0, &normalized(&name)));
        self.check_room_for(&family)?;
        let count = family.len() as u32;
        self.add_spawned(family).map(|first| first.0..first.0 + count)
    }

    fn settle_homes(&mut self, ids: std::ops::Range<u32>) -> PartId {
        for id in ids.clone().map(PartId) {
            self.anchor_home(id);
            self.begin_aboard(id);
        }
        PartId(ids.start)
    }

    fn learn_tag(&mut self, tag: String) {
        let known = self.state.setting.tags.as_ref().map(|all| all.binary_search(&tag));
        if let Some(Err(place)) = known {
            self.state
                .setting
                .write()
                .tags
                .iter_mut()
                .for_each(|all| all.insert(place, tag.clone()));
        }
    }
}
