//! What rules make of a part's keys. Roles may name other parts, so they are read once all of a file's parts exist.

use super::file::{Entry, Loader};
use super::spawning::Library;
use super::{PartId, PartKey};
use crate::file::{Document, Fields, FileError, Fits, Literal, Spec, Table, Value};
use crate::scene::Scene;
use crate::scene::error::Error;
use crate::scene::keys::PartSpec;

use crate::scene::reader::Build;
use crate::scene::rules::list::{AnyRole, RuleType};
use crate::scene::solids::Solids;
use ninepin_fixed::sort::sort_by_rank;

/// Roles in the order of the list of rules, each with its rule and its part.
pub(crate) type Roles = Vec<(&'static RuleType, PartId, AnyRole)>;

/// The tables of the world file that a part's keys may lie over, as a part's `being` does over `[beings]`.
#[derive(Clone, Default)]
struct Underlying(Table);

impl<'a> Loader<'a> {
    /// The roles of a family, with each part's place in that for its id.
    pub(crate) fn read_roles(
        &mut self,
        family: &[Entry<'a>],
        scene: &Scene,
    ) -> Result<Roles, FileError> {
        let mut roles = Roles::new();
        for (id, entry) in (0..).map(PartId).zip(family) {
            for &rule in &entry.rules {
                let role = (rule.read_role)(scene, &mut self.reader(entry, family))?;
                roles.extend(role.map(|role| (rule, id, role)));
            }
        }
        sort_by_rank(&mut roles, |(own, ..)| {
            [scene.list.iter().take_while(|rule| rule.name != own.name).count() as u64, 0]
        });
        Ok(roles)
    }
}

impl Scene {
    /// Gives a part the roles that some keys describe, as if its table in the world file had them. They must be keys
    /// of rules. Their lengths are not scaled, and they name other parts in full. A role that the part has is replaced.
    ///
    /// ```
    /// use ninepin_worlds::{Match, specs::*};
    ///
    /// let mut game: Match = Match::load("part.post = {}")?;
    /// let area = AreaSpec::new().shape(AreaShape::Sphere).radius(4);
    /// game.scene_mut().give("post", &PartSpec::new().area(area))?;
    /// assert!(game.scene().part("post")?.area_contains(ninepin_fixed::vec3!(0, 3, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn give(&mut self, part: impl PartKey, keys: &PartSpec) -> Result<(), Error> {
        let id = self.part(part)?.id();
        let mut file = self.underlying_tables();
        file.set("part", None, Fits::<PartSpec>::literal(keys.clone()));
        let roles = Document::read(file.to_string().as_bytes(), |file| self.read_given(id, file));
        let roles = roles.map_err(Error::bad_keys)?;
        let (before, events) = (self.save(), self.events.len());
        self.give_all(&roles).map_err(|(_, error)| {
            self.restore(&before.state, &before.rules, &before.physics);
            self.events.truncate(events);
            error
        })
    }

    fn read_given(&self, id: PartId, file: &Fields) -> Result<Roles, FileError> {
        file.set_tick_rate(self.tick_rate());
        let (part, fields) = (self.part(id)?, file.table("part")?);
        let none = Library::default();
        let library = self.aside::<Library>().unwrap_or(&none);
        let mut assets = library.assets.clone();
        let mut loader =
            Loader::new(file, self.list, Solids::new(&library.materials, &mut assets))?;
        let only_in_files =
            |key: Value| key.error("only a world file or a design can give a part this");
        if let Some(key) =
            PartSpec::INFO.groups.concat().iter().find_map(|key| fields.get(key.name))
        {
            return Err(only_in_files(key));
        }
        fields.check_declared(&self.list.keys_for(PartSpec::INFO))?;
        let mut entry = loader.entry(part.name().into(), fields, None);
        let mut build = Build::default();
        for rule in &entry.rules {
            (rule.shape_part)(self, &loader.reader(&entry, &[]), &mut build)?;
            let key = rule.part_keys.iter().find_map(|key| entry.fields.get(key.name));
            key.filter(|_| !build.shapes.is_empty())
                .map_or(Ok(()), |key| Err(only_in_files(key)))?;
        }
        entry.kind = part.body_def_kind();
        entry.is_moved_by_rule = build.moved_by.is_some() || part.movers().next().is_some();
        let mut roles = Roles::new();
        for &rule in &entry.rules {
            let role = (rule.read_role)(self, &mut loader.reader(&entry, &[]))?;
            roles.extend(role.map(|role| (rule, id, role)));
        }
        Ok(roles)
    }

    /// Keeps one of the world's tables, so that keys which a part is [given](Scene::give) can lie over it.
    pub fn keep_table(&mut self, table: &Value) {
        self.aside_mut::<Underlying>().0.set(table.key(), None, Literal::of(table));
    }

    pub(super) fn underlying_tables(&self) -> Table {
        self.aside::<Underlying>().cloned().unwrap_or_default().0
    }

    /// An error comes with its part.
    pub(crate) fn give_all(&mut self, roles: &Roles) -> Result<(), (PartId, Error)> {
        for (rule, part, role) in roles {
            (rule.give)(self, *part, role).map_err(|error| (*part, error))?;
        }
        roles.iter().try_for_each(|(rule, part, role)| {
            (rule.settle)(self, *part, role).map_err(|error| (*part, error))
        })
    }

    /// Gives a copy of a design its roles.
    pub(super) fn give_roles_of(&mut self, design: &str, first: PartId) -> Result<(), Error> {
        let of_rule = |rule: &'static RuleType| {
            (rule.roles_of_copy)(self, design, first)
                .into_iter()
                .map(move |(part, role)| (rule, part, role))
        };
        let roles = Roles::from_iter(self.in_use().flat_map(of_rule));
        roles.iter().try_for_each(|(rule, part, role)| (rule.give)(self, *part, role))?;
        // One that cannot settle, as when its holder refuses it, is left as it was made.
        roles.iter().for_each(|(rule, part, role)| _ = (rule.settle)(self, *part, role));
        Ok(())
    }
}
