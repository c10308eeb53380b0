//! Why a shape cannot be made.

use ninepin_fixed::{Fx, fx};

/// The least that a shape may measure in any direction.
pub(crate) const MIN_THICKNESS: Fx = fx!(0.001);
/// The most that a shape may measure along any of its axes, or lie from its own origin.
pub(crate) const MAX_SIZE: Fx = fx!(10000);

/// Why a shape cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ShapeError {
    #[error("{what} is {value} m, under the limit on a shape's thickness, 1 mm")]
    TooThin { what: &'static str, value: Fx },
    #[error("{what} is {value} m, past the limit on a shape's size, 10 km")]
    TooLarge { what: &'static str, value: Fx },
    #[error("a capsule's whole height ({height} m) must be at least twice its radius ({radius} m)")]
    ShortCapsule { radius: Fx, height: Fx },
    #[error("the hull is flat: it needs four points that are not within 1 mm of one plane")]
    FlatHull,
    #[error("{count} {what} is past the limit of {limit}")]
    TooMany { what: &'static str, count: u64, limit: u64 },
    #[error("a hull's rings need at least 3 sides, and a radius that is not negative")]
    BadRings,
    #[error("a heightfield needs at least 2 rows of at least 2 heights, all rows of one length")]
    RaggedHeights,
    #[error("a heightfield's cell is {0} m, under the limit of 1 cm")]
    SmallCell(Fx),
    #[error("the mesh is empty: it has no triangle with an area")]
    EmptyMesh,
    #[error("triangle {triangle} names vertex {vertex}, but there are only {count}")]
    NoSuchVertex { triangle: usize, vertex: u32, count: usize },
    #[error("the compound is empty: it needs at least one shape")]
    EmptyCompound,
    #[error("a heightfield cannot be part of a compound")]
    HeightfieldInCompound,
    #[error("it has {expected} {what}, but {found} values were given for them")]
    WrongCount { what: &'static str, expected: usize, found: usize },
    #[error("only a heightfield can have holes")]
    CannotHaveHoles,
    #[error("only a heightfield can be edited")]
    CannotBeEdited,
    #[error("only a mesh, a heightfield or a compound can have several materials")]
    CannotHaveMaterials,
    #[error("a slot can be cut only through boxes that lie square to it")]
    CannotBeSlotted,
}

pub(crate) fn check_length(what: &'static str, value: Fx) -> Result<(), ShapeError> {
    if value < MIN_THICKNESS {
        return Err(ShapeError::TooThin { what, value });
    }
    check_size(what, value)
}

pub(crate) fn check_size(what: &'static str, value: Fx) -> Result<(), ShapeError> {
    if value > MAX_SIZE { Err(ShapeError::TooLarge { what, value }) } else { Ok(()) }
}

pub(crate) fn check_count(what: &'static str, count: u64, limit: u64) -> Result<(), ShapeError> {
    if count > limit { Err(ShapeError::TooMany { what, count, limit }) } else { Ok(()) }
}

/// Checks a list that is empty, or has one value for each of something.
pub(crate) fn check_each<T>(
    what: &'static str,
    expected: usize,
    values: &[T],
) -> Result<(), ShapeError> {
    match values.len() {
        found if found == 0 || found == expected => Ok(()),
        found => Err(ShapeError::WrongCount { what, expected, found }),
    }
}

pub(crate) fn check_bounds(bounds: &crate::Aabb) -> Result<(), ShapeError> {
    let furthest = bounds.min.largest_component().max(bounds.max.largest_component());
    check_size("a point's distance from the origin", furthest)?;
    check_size("its size", bounds.size().largest_component())
}
