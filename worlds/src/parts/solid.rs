//! A part's `solid`.

use crate::file::{Fields, FileError, Unit, Value};
use ninepin_collide::Shape;
use ninepin_fixed::Fx;
use std::collections::BTreeMap;

const KEYS: &[&str] = &["shape", "material", "rolling_resistance", "layer"];
const SHAPES: &[(&str, &[&str])] = &[
    ("sphere", &["radius"]),
    ("box", &["size"]),
    ("capsule", &["radius", "height"]),
    ("hull", &["points", "rings", "sides", "tip"]),
];

/// The shapes made so far, by where their tables are and by scale, so that copies share one.
#[derive(Default)]
pub(super) struct Shapes(BTreeMap<(Vec<usize>, Fx), Shape>);

impl Shapes {
    /// A part's shape at its scale, with the table that it came from.
    pub fn read<'a>(
        &mut self,
        part: &Fields<'a>,
        scale: Fx,
    ) -> Result<Option<(Shape, Fields<'a>)>, FileError> {
        let Some(fields) = merged(part)? else { return Ok(None) };
        let key = (Vec::from_iter(part.stack("solid").map(|solid| solid.offset())), scale);
        let shape = match self.0.get(&key) {
            Some(shape) => shape.clone(),
            None => read_shape(&fields, scale)?,
        };
        self.0.insert(key, shape.clone());
        Ok(Some((shape, fields)))
    }
}

/// A copy's solid lies over its design's, unless it names another shape or is `"none"`.
fn merged<'a>(part: &Fields<'a>) -> Result<Option<Fields<'a>>, FileError> {
    let shape_of = |fields: &Fields<'a>| fields.get("shape").and_then(|shape| shape.text().ok());
    let mut merged: Option<Fields> = None;
    for solid in part.stack("solid").take_while(|solid| solid.text() != Ok("none")) {
        let under = solid.table()?;
        merged = Some(match merged {
            None => under,
            Some(top) => match (shape_of(&top), shape_of(&under)) {
                (Some(a), Some(b)) if a != b => return Ok(Some(top)),
                _ => top.over(&under),
            },
        });
    }
    Ok(merged)
}

fn read_shape(fields: &Fields, scale: Fx) -> Result<Shape, FileError> {
    if fields.get("shape").is_none() {
        let all = SHAPES.iter().map(|shape| shape.1).chain([KEYS]);
        fields.check_keys(&Vec::from_iter(all))?;
    }
    let kind = fields.require("shape")?;
    fields.check_keys(&[KEYS, kind.choice("shape", SHAPES.iter().copied())?])?;

    let length = |key| Ok::<Fx, FileError>(fields.require(key)?.number(Unit::Length)? * scale);
    let pair = |value: &Value| value.numbers(Unit::Length).map(|[a, b]| (a * scale, b * scale));
    let shape = match kind.text()? {
        "sphere" => Shape::sphere(length("radius")?),
        "box" => Shape::cuboid(fields.require("size")?.vector(Unit::Length)? * scale),
        "capsule" => Shape::capsule(length("radius")?, length("height")?),
        _ => match fields.one_of(&["points", "rings"])? {
            Some(points) if points.key() == "points" => {
                let points = points.list()?.map(|point| Ok(point.vector(Unit::Length)? * scale));
                Shape::hull(&points.collect::<Result<Vec<_>, FileError>>()?)
            }
            Some(rings) => Shape::hull_of_rings(
                &rings.list()?.map(|ring| pair(&ring)).collect::<Result<Vec<_>, _>>()?,
                fields.require("sides")?.count(4096)?,
                fields.optional("tip", pair)?,
            ),
            None => return Err(fields.error("a hull needs `points` or `rings`").mendable()),
        },
    };
    shape.map_err(|error| fields.error(error).mendable())
}
