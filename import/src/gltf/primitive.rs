//! A mesh's primitives: their sizes, and their triangles and attributes, compressed or not.

use super::accessor::{Accessors, Array, Kind};
use super::draco::Decoded;
use super::invalid;
use super::json::{self, Root, Whole};
use crate::Error;
use serde::Deserialize;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub vertices: u64,
    pub triangles: u64,
}

/// A primitive that has triangles, as the JSON describes it.
pub(super) struct Primitive<'a> {
    pub json: &'a json::Primitive,
    topology: Topology,
    pub size: Size,
    /// How many pairs of `JOINTS_n` and `WEIGHTS_n` it has.
    pub influence_sets: usize,
}

/// A primitive's data. Its attributes are all of one count, and its corners are below that.
pub(super) struct Geometry<'a> {
    pub positions: Rc<Array<'a>>,
    pub triangles: Vec<[u32; 3]>,
    pub influences: Vec<Influences<'a>>,
}

/// Four joints for each vertex, and their weights.
pub(super) struct Influences<'a> {
    pub joints: Rc<Array<'a>>,
    pub weights: Rc<Array<'a>>,
}

impl<'a> Primitive<'a> {
    /// `None` if it has no triangles. It reads no buffer.
    pub fn new(root: &Root, json: &'a json::Primitive) -> Result<Option<Primitive<'a>>, Error> {
        let topology = match json.mode.map(|mode| mode.0) {
            // Points and lines.
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(mode) => return Err(invalid(format!("{mode} is not a primitive's mode"))),
        };
        let Some(positions) = json.attributes.get("POSITION")? else { return Ok(None) };
        let vertices = root.accessors.get(positions)?.count.wide();
        let corners = root.accessors.get(json.indices.unwrap_or(positions))?.count.wide();
        let triangles = match topology {
            Topology::List => corners / 3,
            Topology::Strip | Topology::Fan => corners.saturating_sub(2),
        };
        let sets = |prefix| json.attributes.names().filter(|it| it.starts_with(prefix)).count();
        let influence_sets = sets("JOINTS_").max(sets("WEIGHTS_"));
        let size = Size { vertices, triangles };
        Ok((triangles > 0).then_some(Primitive { json, topology, size, influence_sets }))
    }

    /// A material that is missing or broken has no name.
    pub fn material_name(&self, root: &'a Root) -> &'a str {
        let index = self.json.material.as_ref().and_then(|it| Whole::deserialize(it).ok());
        index.and_then(|index| root.materials.get(index).ok()).map_or("", |it| &it.name)
    }

    /// Joints and weights are left out unless `is_skinned`.
    pub fn geometry(
        &self,
        root: &Root,
        accessors: &mut Accessors<'a>,
        is_skinned: bool,
    ) -> Result<Geometry<'a>, Error> {
        let draco = match self.json.extensions.as_ref().and_then(|it| it.draco.as_ref()) {
            Some(draco) => Some((draco, Decoded::new(draco, self.size, &mut accessors.buffers)?)),
            None => None,
        };
        let mut attribute = |name: &str, kind| {
            let index = self.json.attributes.get(name)?;
            let index = index.ok_or_else(|| invalid(format!("a primitive lacks {name}")))?;
            if let Some((draco, decoded)) = &draco
                && let Some(id) = draco.attributes.get(name)?
            {
                let is_normalized = root.accessors.get(index)?.normalized;
                return decoded
                    .attribute(id, kind, is_normalized, &mut accessors.buffers)
                    .map(Rc::new);
            }
            // An accessor with no data is all zeros, which is what an unread compression leaves.
            let accessor = root.accessors.get(index)?;
            if name == "POSITION"
                && accessor.buffer_view.is_none()
                && accessor.sparse.is_none()
                && self.json.targets.is_none()
            {
                return Err(invalid(format!("accessor {index} has no data for its positions")));
            }
            accessors.get(index, kind)
        };

        let positions = attribute("POSITION", Kind::VEC3)?;
        let mut influences = Vec::new();
        for set in 0..if is_skinned { self.influence_sets } else { 0 } {
            let joints = attribute(&format!("JOINTS_{set}"), Kind::VEC4)?;
            let weights = attribute(&format!("WEIGHTS_{set}"), Kind::VEC4)?;
            if joints.count != positions.count || weights.count != positions.count {
                return Err(invalid("a primitive's joints, weights and positions differ in count"));
            }
            influences.push(Influences { joints, weights });
        }
        let triangles = match &draco {
            Some((_, decoded)) => decoded.triangles(),
            None => self.triangles(accessors)?,
        };
        let count = positions.count;
        if let Some(corner) = triangles.as_flattened().iter().find(|&&it| it as usize >= count) {
            return Err(invalid(format!(
                "a triangle names vertex {corner} of a primitive of {count}"
            )));
        }
        Ok(Geometry { positions, triangles, influences })
    }

    fn triangles(&self, accessors: &mut Accessors) -> Result<Vec<[u32; 3]>, Error> {
        let indices = self.json.indices.map(|it| accessors.get(it, Kind::SCALAR)).transpose()?;
        let vertex = |corner: usize| match &indices {
            Some(indices) => indices.indices(corner).map(|[vertex]| vertex),
            None => Ok(corner as u32),
        };
        // A mesh is solid from both sides, so a strip's alternating winding is left as it is.
        let triangle = |k: usize| {
            let [a, b, c] = match self.topology {
                Topology::List => [3 * k, 3 * k + 1, 3 * k + 2],
                Topology::Strip => [k, k + 1, k + 2],
                Topology::Fan => [0, k + 1, k + 2],
            };
            Ok([vertex(a)?, vertex(b)?, vertex(c)?])
        };
        (0..self.size.triangles as usize).map(triangle).collect()
    }
}
