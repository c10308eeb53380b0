//! A part's `area`.

use super::{Rules, Senses, Space};
use crate::file::{Fields, FileError, Unit, Value};
use crate::parts::Names;
use ninepin_fixed::{Fx, Vec3, fx};

const KEYS: &[&str] = &["shape", "at", "senses", "tag", "held", "sheltered", "underwater", "wakes"];
const SHAPES: &[(&str, &[&str])] = &[
    ("sphere", &["radius"]),
    ("box", &["size", "x", "y", "z", "above", "below"]),
    ("cylinder", &["radius", "height", "above", "below"]),
];

/// Further than any two places are apart.
const ENDLESS: Fx = fx!(100000000);
/// A place this far outside is inside, so that feet on a floor that is an area's bottom do not flicker.
const MARGIN: Fx = fx!(0.001);

pub(crate) fn read(fields: &Fields, scale: Fx, names: Names) -> Result<Rules, FileError> {
    if fields.get("shape").is_none() {
        fields.check_keys(&Vec::from_iter(SHAPES.iter().map(|it| it.1).chain([KEYS])))?;
    }
    fields.check_keys(&[
        KEYS,
        fields.require("shape")?.word("shape of an area", SHAPES.iter().copied())?,
    ])?;
    let tag = fields.optional("tag", Value::text)?.map(str::to_owned);
    let mut senses = Senses {
        beings: fields.get("senses").is_none() && tag.is_none(),
        tag,
        ..Senses::default()
    };
    for word in fields.get("senses").iter().flat_map(Value::one_or_more) {
        let place = word.word("thing to sense", [("beings", 0), ("visitors", 1), ("props", 2)])?;
        *[&mut senses.beings, &mut senses.visitors, &mut senses.props][place] = true;
    }
    let wakes = fields.or("wakes", None, |value| match value.flag() {
        Ok(wakes) => Ok(wakes.then(Vec::new)),
        Err(_) => value
            .one_or_more()
            .iter()
            .map(|name| names.read(name))
            .collect::<Result<_, _>>()
            .map(Some),
    })?;
    if wakes.is_some() && !senses.beings && !senses.visitors {
        return Err(fields
            .require("wakes")?
            .error("an area that wakes must sense visitors or beings"));
    }
    Ok(Rules {
        space: read_space(fields, scale)?,
        senses,
        held: fields.optional("held", Value::ticks)?,
        sheltered: fields.or("sheltered", false, Value::flag)?,
        underwater: fields.or("underwater", false, Value::flag)?,
        wakes,
    })
}

fn read_space(fields: &Fields, scale: Fx) -> Result<Space, FileError> {
    let shape = &*fields.require("shape")?.text()?.to_ascii_lowercase();
    let scaled = |length: Fx| {
        (length.clamp(-ENDLESS / scale.max(Fx::ONE), ENDLESS / scale.max(Fx::ONE))) * scale
    };
    let size = |value: &Value| value.between(Unit::Length, fx!(0.001), fx!(20000000));
    let (mut min, mut max) = (Vec3::splat(-ENDLESS), Vec3::splat(ENDLESS));
    let mut bound = |axis: usize, [low, high]: [Option<Fx>; 2]| {
        low.into_iter().for_each(|low| min[axis] = min[axis].max(scaled(low) - MARGIN));
        high.into_iter().for_each(|high| max[axis] = max[axis].min(scaled(high) + MARGIN));
    };
    let about_middle = |length: Fx| [Some(-length / 2), Some(length / 2)];

    for (axis, side) in
        fields.optional("size", |it| it.exactly::<3>("numbers"))?.iter().flatten().enumerate()
    {
        bound(axis, about_middle(size(side)?));
    }
    fields.optional("height", size)?.into_iter().for_each(|height| bound(1, about_middle(height)));
    for (axis, key) in ["x", "y", "z"].into_iter().enumerate() {
        fields
            .optional(key, Value::range)?
            .into_iter()
            .for_each(|range| bound(axis, range.map(Some)));
    }
    let level = |key| fields.optional(key, |it| it.number(Unit::Length));
    bound(1, [level("above")?, level("below")?]);
    if (0..3).any(|axis| min[axis] >= max[axis]) {
        return Err(fields.error("its bounds leave no space"));
    }

    let radius = if shape == "sphere" {
        Some(size(&fields.require("radius")?)?)
    } else {
        fields.optional("radius", size)?
    };
    Ok(Space {
        at: fields.or("at", Vec3::ZERO, Value::place)?.map(scaled),
        bounds: [min, max],
        radius: radius.map(|radius| scaled(radius) + MARGIN),
        is_sphere: shape == "sphere",
    })
}
