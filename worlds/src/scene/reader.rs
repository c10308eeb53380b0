//! What a rule is handed to read its keys.

use super::Scene;
use super::conditions::Condition;
use super::keys::PartSpec;
use super::looks::Look;
use super::parts::PartId;
use super::parts::file::Entry;
use super::parts::names::Names;
use super::solids::{Item, Solids};
use crate::file::{Fields, FileError, Value};
use ninepin_collide::{Aabb, Shape};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Pose, Vec3};

/// One table of a world file that is being read: the top one, a part's or an action's.
pub struct Reader<'r, 'a> {
    /// The table, with any designs under it.
    pub fields: Fields<'a>,
    /// The top table.
    pub file: &'r Fields<'a>,
    pub(super) entry: Option<&'r Entry<'a>>,
    /// The entries that it was built with, in name order.
    pub(super) family: &'r [Entry<'a>],
    pub(super) solids: &'r mut Solids<'a>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(super) fn of_world(file: &'r Fields<'a>, solids: &'r mut Solids<'a>) -> Reader<'r, 'a> {
        Reader { fields: file.clone(), file, entry: None, family: &[], solids }
    }

    pub(crate) fn files(&mut self) -> &mut dyn super::Files {
        self.solids.assets
    }

    /// A reader of another table, such as one under this one.
    pub fn within(&mut self, fields: Fields<'a>) -> Reader<'_, 'a> {
        Reader { fields, solids: self.solids, ..*self }
    }

    /// The part's scale in the world, which its lengths are to be multiplied by.
    pub fn scale(&self) -> Fx {
        self.entry.map_or(Fx::ONE, |entry| entry.scale)
    }

    /// The scale of the frame that the part stands in.
    pub fn outer_scale(&self) -> Fx {
        self.entry.map_or(Fx::ONE, |entry| entry.outer_scale)
    }

    /// The kind of body that the part's keys give it, if any do.
    pub fn body_kind(&self) -> Option<BodyKind> {
        self.entry?.kind
    }

    /// Whether a rule has [said](Build::move_alone) that it moves the part.
    pub fn is_moved_by_rule(&self) -> bool {
        self.entry.is_some_and(|entry| entry.is_moved_by_rule)
    }

    pub(crate) fn names<'n>(&self, scene: &'n Scene) -> Names<'n, 'a>
    where
        'r: 'n,
    {
        self.entry.map_or(Names::of(scene), |entry| Names::within(scene, entry, self.family))
    }

    /// The part that a value names. It is sought under this part, then under each whose table holds it, and then in the
    /// world. A role must [list](crate::Rule::named_parts) it.
    pub fn part(&self, scene: &Scene, name: &Value) -> Result<PartId, FileError> {
        self.names(scene).read(name)
    }

    /// Reads a condition. A role must [list](crate::Rule::named_parts) the parts that it names.
    pub fn condition(&self, scene: &Scene, value: &Value) -> Result<Condition, FileError> {
        Condition::read(value, self.names(scene))
    }

    /// Reads a table's `solid`, if it has one.
    pub fn solid(&mut self, table: &Fields) -> Result<Option<Shape>, FileError> {
        Ok(self.solids.read(table, Fx::ONE, false, false)?.0.map(|solid| solid.shape))
    }

    /// The part's own, at its scale and without its children's.
    pub(crate) fn own_solid(&mut self) -> Result<Option<Shape>, FileError> {
        let scale = self.scale();
        Ok(self.solids.read(&self.fields, scale, false, false)?.0.map(|solid| solid.shape))
    }

    /// The scale of the part with a name, or with none of this one, and the bounds of its look or else of its solid.
    /// It knows only the parts that are being read with this one.
    pub fn outline(
        &mut self,
        scene: &Scene,
        name: Option<&str>,
    ) -> Result<(Fx, Option<Aabb>), FileError> {
        let entry = name.map_or(self.entry, |name| Some(self.names(scene).entry(name)?.1));
        let Some(entry) = entry else { return Ok((Fx::ONE, None)) };
        Ok((entry.scale, self.solids.outline(&entry.fields, entry.scale)?))
    }
}

/// What the rules [make of a part's body](crate::Rule::shape_part).
#[derive(Default)]
#[non_exhaustive]
pub struct Build {
    /// The kind of body that it has unless its `body` says otherwise.
    pub kind: Option<BodyKind>,
    /// The kind that it has if nothing else gives it one, and no body above it carries it.
    pub kind_if_alone: Option<BodyKind>,
    /// How far over the land `on_land` puts its origin.
    pub standing: Fx,
    /// The places that it stands on, such as a car's tyres. If it is upright, `on_land` tilts it to put them on the land.
    pub feet: Vec<Vec3>,
    /// How it is drawn if it has no look of its own.
    pub look: Option<Look>,
    /// A rule makes it a [`Mover::Character`](crate::rulebook::Mover::Character), so neither it nor what it carries may have a solid.
    pub is_character: bool,
    pub(super) shapes: Vec<Item>,
    pub(super) moved_by: Option<String>,
}

impl Build {
    /// Adds a shape to its solid, in its own frame.
    pub fn add_shape(&mut self, pose: Pose, shape: Shape, is_walkable: bool) {
        self.shapes.push(Item { pose, walkable: is_walkable, ..Item::plain(shape) });
    }

    /// Says that the rule with this key moves the part. It refuses a part that another rule moves.
    pub fn move_alone(&mut self, key: &Value) -> Result<(), FileError> {
        match self.moved_by.replace(key.key().into()) {
            Some(other) => Err(key.error(format!(
                "a part that `{other}` moves is moved by that alone. Keep one of the two"
            ))),
            None => Ok(()),
        }
    }

    /// The same for a rule that gives the part no body. It refuses a part that has a `solid` or a `body`.
    pub fn move_without_body(&mut self, key: &Value, part: &Fields) -> Result<(), FileError> {
        let part = PartSpec::of(part);
        match part.body().value().or(part.solid().value()) {
            Some(other) => Err(other
                .error(format!(
                    "a part with a `{}` is moved by that alone, and has no other body",
                    key.key()
                ))
                .with_help("give it a `look`")),
            None => self.move_alone(key),
        }
    }
}
