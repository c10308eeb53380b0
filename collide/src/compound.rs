//! Several shapes as one.

use crate::bvh::Bvh;
use crate::error::{ShapeError, check_bounds, check_count, check_each, check_size};
use crate::shape::Geometry;
use crate::{Aabb, Shape};
use ninepin_fixed::Pose;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::Cell;

const MAX_CHILDREN: u64 = 4096;

/// Its children are convex or meshes, never compounds.
#[derive(Clone, Debug)]
pub(crate) struct Compound {
    pub children: Vec<(Pose, Shape)>,
    /// Each child's. A mesh's own are counted from it.
    pub materials: Vec<u8>,
    pub bounds: Aabb,
    pub bvh: Bvh,
}

impl Compound {
    /// A compound among the shapes gives its children, with their materials.
    pub fn new(shapes: impl IntoIterator<Item = (Pose, Shape)>) -> Result<Compound, ShapeError> {
        let (mut children, mut materials) = (Vec::new(), Vec::new());
        for (pose, shape) in shapes {
            check_size("a shape's distance from the origin", pose.at.largest_component())?;
            match shape.geometry() {
                Geometry::Heightfield(_) | Geometry::EditedHeightfield(_) => {
                    return Err(ShapeError::HeightfieldInCompound);
                }
                Geometry::Compound(inner) => {
                    children.extend(inner.children.iter().map(|(at, it)| (pose * *at, it.clone())));
                    materials.extend(&inner.materials);
                }
                _ => children.push((pose, shape)),
            }
            materials.resize(children.len(), 0);
            check_count("shapes in a compound", children.len() as u64, MAX_CHILDREN)?;
        }
        let each = || children.iter().map(|(pose, shape)| shape.bounds(*pose));
        let bounds = each().reduce(Aabb::union).ok_or(ShapeError::EmptyCompound)?;
        check_bounds(&bounds)?;
        let bvh = Bvh::new((0..).zip(each()));
        Ok(Compound { children, materials, bounds, bvh })
    }

    pub fn with_materials(mut self, mut materials: Vec<u8>) -> Result<Compound, ShapeError> {
        check_each("shapes", self.children.len(), &materials)?;
        materials.resize(self.children.len(), 0);
        self.materials = materials;
        Ok(self)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    children: Vec<(Pose, Shape)>,
    materials: Vec<u8>,
}

impl Serialize for Compound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { children: self.children.clone(), materials: self.materials.clone() }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Compound {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Compound, D::Error> {
        // Forged bytes could otherwise nest compounds until the stack ran out.
        thread_local!(static INSIDE: Cell<bool> = const { Cell::new(false) });
        if INSIDE.replace(true) {
            return Err(serde::de::Error::custom("a stored compound holds no compound"));
        }
        let stored = Stored::deserialize(deserializer);
        INSIDE.set(false);
        let Stored { children, materials } = stored?;
        let compound =
            Compound::new(children).and_then(|compound| compound.with_materials(materials));
        compound.map_err(serde::de::Error::custom)
    }
}
