//! The hierarchy of nodes: which are in the scene, and where each is.

use super::invalid;
use super::json::{NodeTransform, Root, Whole};
use super::transform::{Number, Transform};
use crate::Error;
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Nodes<'a> {
    root: &'a Root<'a>,
    /// Depth first, in the file's order.
    pub in_scene: Vec<Whole>,
    parents: BTreeMap<Whole, Option<Whole>>,
    world_transforms: BTreeMap<Whole, Transform>,
}

impl<'a> Nodes<'a> {
    pub fn new(root: &'a Root) -> Result<Nodes<'a>, Error> {
        let mut in_scene = Vec::new();
        let mut parents = BTreeMap::new();
        let mut pending = Vec::from_iter(top_nodes(root)?.into_iter().rev().map(|top| (top, None)));
        while let Some((index, parent)) = pending.pop() {
            if parents.insert(index, parent).is_some() {
                return Err(invalid(format!("node {index} is in the scene twice")));
            }
            in_scene.push(index);
            let children = root.nodes.get(index)?.children.iter().flatten();
            pending.extend(children.rev().map(|&child| (child, Some(index))));
        }
        // A skin's joints may be outside the scene.
        for index in all_nodes(root) {
            for &child in root.nodes.get(index).iter().flat_map(|node| &node.children).flatten() {
                parents.entry(child).or_insert(Some(index));
            }
        }
        Ok(Nodes { root, in_scene, parents, world_transforms: BTreeMap::new() })
    }

    pub fn parent(&self, index: Whole) -> Option<Whole> {
        *self.parents.get(&index)?
    }

    pub fn world_transform(&mut self, index: Whole) -> Result<Transform, Error> {
        let mut transform = Transform::identity();
        let mut lineage = Vec::new();
        let mut next = Some(index);
        while let Some(node) = next {
            if let Some(known) = self.world_transforms.get(&node) {
                transform = *known;
                break;
            }
            if lineage.len() > self.root.nodes.len() {
                return Err(invalid(format!("node {node} is its own ancestor")));
            }
            lineage.push(node);
            next = self.parents.get(&node).copied().flatten();
        }
        for node in lineage.into_iter().rev() {
            transform = transform.after(&local_transform(self.root.nodes.get_as(node)?)?);
            self.world_transforms.insert(node, transform);
        }
        Ok(transform)
    }
}

fn all_nodes(root: &Root) -> impl Iterator<Item = Whole> {
    (0..root.nodes.len() as u32).map(Whole)
}

/// The nodes of the default scene, or else of the first. With no scene, they are all those that are
/// not a child, nor a lower level of detail, of another.
fn top_nodes(root: &Root) -> Result<Vec<Whole>, Error> {
    if root.scenes.len() > 0 {
        let scene = root.scenes.get(root.scene.unwrap_or_default())?;
        return Ok(scene.nodes.clone().unwrap_or_default());
    }
    let mut owned = BTreeSet::<Whole>::new();
    for index in all_nodes(root) {
        let node = root.nodes.get(index)?;
        owned.extend(node.children.iter().flatten());
        owned.extend(node.extensions.iter().flat_map(|it| &it.lod).flat_map(|lod| &lod.ids));
    }
    Ok(all_nodes(root).filter(|node| !owned.contains(node)).collect())
}

fn local_transform(node: NodeTransform) -> Result<Transform, Error> {
    if let Some(matrix) = node.matrix {
        return Transform::from_matrix(Number::from_f32s(matrix)?);
    }
    Ok(Transform::from_trs(
        node.translation.map_or(Ok(Transform::NO_TRANSLATION), Number::from_f32s)?,
        node.rotation.map_or(Ok(Transform::NO_ROTATION), Number::from_f32s)?,
        node.scale.map_or(Ok(Transform::NO_SCALE), Number::from_f32s)?,
    ))
}
