//! `EXT_mesh_gpu_instancing`: copies of a node's mesh, each with a transform within the node.

use super::accessor::{Accessors, Array, Kind};
use super::invalid;
use super::json::{Attributes, Node, Root};
use super::transform::{Number, Transform};
use crate::Error;
use std::rc::Rc;

const TRANSFORM_ATTRIBUTES: [&str; 3] = ["TRANSLATION", "ROTATION", "SCALE"];

pub(super) struct Instances<'a> {
    translations: Option<Rc<Array<'a>>>,
    rotations: Option<Rc<Array<'a>>>,
    scales: Option<Rc<Array<'a>>>,
}

impl<'a> Instances<'a> {
    /// How many copies of its mesh a node has. It reads no buffer.
    pub fn count(root: &Root, node: &Node) -> Result<u64, Error> {
        let Some(attributes) = attributes(node) else { return Ok(1) };
        let mut count = None;
        for name in TRANSFORM_ATTRIBUTES {
            let Some(accessor) = attributes.get(name)? else { continue };
            let own = root.accessors.get(accessor)?.count.wide();
            if *count.get_or_insert(own) != own {
                return Err(invalid("the attributes of a node's instances differ in count"));
            }
        }
        // Instances with no transform all lie in one place, so one stands for them.
        Ok(count.unwrap_or(1))
    }

    pub fn of(node: &Node, accessors: &mut Accessors<'a>) -> Result<Option<Self>, Error> {
        let Some(attributes) = attributes(node) else { return Ok(None) };
        if node.skin.is_some() {
            return Err(Error::new("a node has both a skin and instances, which is not read"));
        }
        let mut open =
            |name, kind| attributes.get(name)?.map(|index| accessors.get(index, kind)).transpose();
        let [translation, rotation, scale] = TRANSFORM_ATTRIBUTES;
        Ok(Some(Instances {
            translations: open(translation, Kind::VEC3)?,
            rotations: open(rotation, Kind::VEC4)?,
            scales: open(scale, Kind::VEC3)?,
        }))
    }

    pub fn transform(&self, instance: usize) -> Result<Transform, Error> {
        Ok(Transform::from_trs(
            element(&self.translations, instance, Transform::NO_TRANSLATION)?,
            element(&self.rotations, instance, Transform::NO_ROTATION)?,
            element(&self.scales, instance, Transform::NO_SCALE)?,
        ))
    }
}

fn attributes(node: &Node) -> Option<&Attributes> {
    Some(&node.extensions.as_ref()?.instancing.as_ref()?.attributes)
}

fn element<const N: usize>(
    array: &Option<Rc<Array>>,
    instance: usize,
    default: [Number; N],
) -> Result<[Number; N], Error> {
    array.as_ref().map_or(Ok(default), |array| array.numbers(instance))
}
