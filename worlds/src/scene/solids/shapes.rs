//! One table of a `solid` or a `look`, as shapes.

use super::keys::{OfItem, OfMaterial, OfShape, ShapeKind, SolidSpec};
use super::{Item, Scope, Solids};
use crate::file::{
    Document, Fields, FileError, KeyInfo, NodeId, Spec, Unit, Value, check_format, normalized,
    quoted,
};
use crate::scene::assets::{Asset, Model};
use ninepin_collide::{Shape, ShapeError};
use ninepin_fixed::{Fx, Vec3};

/// What a mesh, a hull or an imported solid is built from. Tables with the same one share their shapes, whatever their
/// other keys say.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Geometry {
    shape: Option<String>,
    file: Option<String>,
    /// Its other values, in every layer of the table.
    values: Vec<NodeId>,
}

impl Geometry {
    /// `None` for a shape that is quick to build, such as a box.
    pub fn of(table: &Fields) -> Option<Geometry> {
        let source = table.one_of(&["file", "points", "rings", "vertices"]).ok()??;
        let keys = OfShape::KEYS.iter().filter(|key| matches!(key.only, ["hull" | "mesh"]));
        Some(Geometry {
            shape: table.get("shape").and_then(|it| it.as_text()).map(str::to_ascii_lowercase),
            file: source.as_text().and_then(|_| source.text_as_written().ok()).map(Into::into),
            values: keys.flat_map(|key| table.stack(key.name)).map(|value| value.id()).collect(),
        })
    }
}

impl Solids<'_> {
    pub(super) fn shapes(
        &mut self,
        table: &Fields,
        scope: Scope,
        more_keys: &[KeyInfo],
    ) -> Result<Vec<Item>, FileError> {
        if let Some(file) = table.get("file").filter(|_| scope.is_imported) {
            return Err(file.error("a file that a world names cannot name another"));
        }
        let (keys, groups) =
            (OfShape::of(table), [OfShape::KEYS, OfItem::KEYS, OfMaterial::KEYS, more_keys]);
        let Some(kind) = keys.shape().optional()? else {
            table.check_declared(&[&groups[..], &[SolidSpec::INFO.groups[0]]].concat())?;
            let file = keys.file().value().map_or_else(|| keys.shape().require(), Ok)?;
            table.check_kind(&groups, "imported")?;
            return self.shared(table, scope, |solids| solids.imported(&file, scope));
        };
        table.check_kind(&groups, kind.word())?;
        self.shared(table, scope, |solids| solids.shape(&keys, kind, scope))
    }

    /// Builds a table's shapes, unless another with its geometry has been built at this scale.
    fn shared(
        &mut self,
        table: &Fields,
        scope: Scope,
        build: impl FnOnce(&mut Self) -> Result<Vec<Item>, FileError>,
    ) -> Result<Vec<Item>, FileError> {
        // The values of another file have ids of their own.
        let Some(geometry) = Geometry::of(table).filter(|_| !scope.is_imported) else {
            return build(self);
        };
        let key = (geometry, scope.scale, scope.needs_inside);
        if let Some(items) = self.shapes.get(&key) {
            return Ok(items.clone());
        }
        build(self).inspect(|items| _ = self.shapes.insert(key, items.clone()))
    }

    fn shape(
        &mut self,
        table: &OfShape,
        kind: ShapeKind,
        scope: Scope,
    ) -> Result<Vec<Item>, FileError> {
        let radius = || table.radius().get().map(|it| it * scope.scale);
        let height = || table.height().get().map(|it| it * scope.scale);
        let size = || table.size().get().map(|it| it * scope.scale);
        let shape = match kind {
            ShapeKind::Sphere => Shape::sphere(radius()?),
            ShapeKind::Box => Shape::cuboid(size()?),
            ShapeKind::Ramp => Shape::ramp(size()?),
            ShapeKind::Capsule => Shape::capsule(radius()?, height()?),
            ShapeKind::Cylinder => Shape::cylinder(radius()?, height()?),
            ShapeKind::Hull => self.hull(table, scope.scale)?,
            ShapeKind::Mesh => return Ok(vec![self.mesh(table, scope)?]),
        };
        Ok(vec![Item::plain(shape.map_err(|error| table.error(error).mendable())?)])
    }

    fn hull(&mut self, table: &OfShape, scale: Fx) -> Result<Result<Shape, ShapeError>, FileError> {
        let pair = |[radius, y]: [Fx; 2]| (radius * scale, y * scale);
        let source = table.one_of(&["points", "rings", "file"])?;
        let source = source
            .ok_or_else(|| table.error("a hull needs `points`, `rings` or a `file`").mendable())?;
        Ok(match source.key() {
            "points" => Shape::hull(&points(&source, scale)?),
            "rings" => Shape::hull_of_rings(
                &Vec::from_iter(table.rings().get()?.into_iter().map(pair)),
                table.sides().get()?,
                table.tip().optional()?.map(pair),
            ),
            _ => Shape::hull_of_many(&self.model(&source, scale)?.vertices),
        })
    }

    fn mesh(&mut self, table: &Fields, scope: Scope) -> Result<Item, FileError> {
        let (model, materials) = match table.one_of(&["vertices", "file"])? {
            Some(file) if file.key() == "file" => {
                let model = self.model(&file, scope.scale)?;
                let named = table.names("materials")?;
                let names = Vec::from_iter(model.material_names.iter().map(|it| normalized(it)));
                let names = || names.iter().map(|name| &**name);
                if let Some(unknown) = named.keys().find(|key| names().all(|name| name != *key)) {
                    return Err(named.require(unknown)?.unknown(
                        "material in the file",
                        unknown,
                        names(),
                    ));
                }
                let materials =
                    names().map(|name| named.optional(name, |it| self.materials.one(it)));
                let materials = materials.collect::<Result<_, _>>()?;
                (model, materials)
            }
            Some(vertices) => {
                let listed = table
                    .optional("materials", |list| self.materials.list(list))?
                    .unwrap_or_default();
                (
                    typed_model(table, &vertices, scope.scale, listed.len())?,
                    Vec::from_iter(listed.into_iter().map(Some)),
                )
            }
            None => {
                return Err(table
                    .error("a mesh needs `vertices` and `triangles`, or a `file`")
                    .mendable());
            }
        };
        let has_materials = materials.iter().any(Option::is_some) && !scope.needs_inside;
        let shape = match scope.needs_inside {
            true => Shape::hull_of_many(&model.vertices),
            false => Shape::mesh(model.vertices, model.triangles),
        };
        let shape = shape
            .and_then(|it| if has_materials { it.with_materials(model.materials) } else { Ok(it) });
        let plain = Item::plain(shape.map_err(|error| table.error(error).mendable())?);
        Ok(if has_materials { Item { materials, ..plain } } else { plain })
    }

    fn model(&mut self, file: &Value, scale: Fx) -> Result<Model, FileError> {
        let Asset::Model(model) = self.assets.get(file)? else {
            return Err(file
                .error("it must be a glTF, GLB or OBJ file")
                .with_help("for a file from `ninepin import`, leave out `shape`"));
        };
        Ok(Model {
            vertices: model.vertices.iter().map(|&at| at * scale).collect(),
            ..model.clone()
        })
    }

    /// The shapes in a file that `ninepin import` wrote.
    fn imported(&mut self, file: &Value, scope: Scope) -> Result<Vec<Item>, FileError> {
        let Asset::Solid(text) = self.assets.get(file)?.clone() else {
            return Err(file
                .error("say what to make of this file")
                .with_help("add shape = \"mesh\" or shape = \"hull\""));
        };
        let (name, scope) = (quoted(file.text()?), Scope { is_imported: true, ..scope });
        let items = Document::read(&text, |inner| {
            check_format(inner)?;
            inner.clone().only(&["format", "solid"])?;
            let mut items = Vec::new();
            for table in inner.require("solid")?.one_or_more().iter().map(Value::table) {
                let table = table?;
                let made = self.items(&table, scope, &[])?;
                items.extend(self.finish(made, &table, true)?);
            }
            Ok(items)
        });
        items.map_err(|error| {
            let line = error.line().map(|line| format!(", line {line}")).unwrap_or_default();
            file.error(format!("{name}{line}: {}", error.cause()))
        })
    }
}

fn points(list: &Value, scale: Fx) -> Result<Vec<Vec3>, FileError> {
    list.list()?.map(|point| Ok(point.vector(Unit::Length)? * scale)).collect()
}

fn typed_model(
    table: &Fields,
    vertices: &Value,
    scale: Fx,
    material_count: usize,
) -> Result<Model, FileError> {
    let vertices = points(vertices, scale)?;
    let triangle = |corners: Value| {
        let [a, b, c] =
            corners.exactly("vertex numbers")?.map(|it| it.count(vertices.len().max(1) as u32 - 1));
        Ok([a?, b?, c?])
    };
    let triangles =
        table.require("triangles")?.list()?.map(triangle).collect::<Result<_, FileError>>()?;
    let numbers = |list: &Value| {
        table.require("materials")?;
        list.list()?.map(|it| Ok(it.count(material_count.max(1) as u32 - 1)? as u8)).collect()
    };
    let materials = table.or("triangle_materials", Vec::new(), numbers)?;
    Ok(Model { vertices, triangles, materials, ..Model::default() })
}
