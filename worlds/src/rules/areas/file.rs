//! A part's `area`.

use super::keys::{AreaShape, AreaSpec, Sensed};
use super::space::Space;
use super::{Senses, Settings};
use crate::file::kinds::Either;
use crate::file::{FileError, Keys};
use crate::scene::Names;
use ninepin_fixed::{Fx, Vec3, fx};

/// Further than any two places are apart.
const ENDLESS: Fx = fx!(100000000);
/// A place this far outside is inside, so that feet on a floor that is an area's bottom do not flicker.
const MARGIN: Fx = fx!(0.001);

pub(super) fn read_area(
    fields: &Keys<AreaSpec>,
    scale: Fx,
    names: Names,
) -> Result<Settings, FileError> {
    fields.check_only(fields.shape().get()?.word())?;
    let tag = fields.tag().optional()?.map(str::to_owned);
    let sensed = fields.senses().or(Vec::from_iter(tag.is_none().then_some(Sensed::Beings)))?;
    let [beings, visitors, props] =
        [Sensed::Beings, Sensed::Visitors, Sensed::Props].map(|it| sensed.contains(&it));
    let senses = Senses { beings, visitors, props, tag };
    let wakes = match fields.wakes().or(Either::First(false))? {
        Either::First(wakes) => wakes.then(Vec::new),
        Either::Second(parts) => {
            Some(parts.iter().map(|name| names.read(name)).collect::<Result<_, _>>()?)
        }
    };
    if wakes.is_some() && !senses.beings && !senses.visitors {
        return Err(fields.wakes().error("an area that wakes must sense visitors or beings"));
    }
    Ok(Settings {
        space: read_space(fields, scale)?,
        senses,
        held: fields.held().optional()?,
        sheltered: fields.sheltered().get()?,
        underwater: fields.underwater().get()?,
        current: fields.current().get()?,
        wakes,
    })
}

fn read_space(fields: &Keys<AreaSpec>, scale: Fx) -> Result<Space, FileError> {
    let is_sphere = fields.shape().get()? == AreaShape::Sphere;
    let scaled = |length: Fx| {
        (length.clamp(-ENDLESS / scale.max(Fx::ONE), ENDLESS / scale.max(Fx::ONE))) * scale
    };

    let (mut min, mut max) = (Vec3::splat(-ENDLESS), Vec3::splat(ENDLESS));
    let mut bound = |axis: usize, [low, high]: [Option<Fx>; 2]| {
        low.into_iter().for_each(|low| min[axis] = min[axis].max(scaled(low) - MARGIN));
        high.into_iter().for_each(|high| max[axis] = max[axis].min(scaled(high) + MARGIN));
    };
    let about_middle = |length: Fx| [Some(-length / 2), Some(length / 2)];

    for (axis, side) in fields.size().optional()?.into_iter().flat_map(Vec3::to_array).enumerate() {
        bound(axis, about_middle(side));
    }
    fields.height().optional()?.into_iter().for_each(|height| bound(1, about_middle(height)));
    for (axis, key) in [fields.x(), fields.y(), fields.z()].into_iter().enumerate() {
        key.optional()?.into_iter().for_each(|range| bound(axis, range.map(Some)));
    }
    bound(1, [fields.above().optional()?, fields.below().optional()?]);
    if (0..3).any(|axis| min[axis] >= max[axis]) {
        return Err(fields.error("its bounds leave no space"));
    }

    let radius =
        if is_sphere { Some(fields.radius().get()?) } else { fields.radius().optional()? };
    Ok(Space {
        at: fields.at().get()?.map(scaled),
        bounds: [min, max],
        radius: radius.map(|radius| scaled(radius) + MARGIN),
        is_sphere,
    })
}
