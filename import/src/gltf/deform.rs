//! Morph targets at their default weights, and skins in their rest pose.

use super::accessor::{Accessors, Array, Kind};
use super::invalid;
use super::json::{self, Whole};
use super::nodes::Nodes;
use super::primitive::Influences;
use super::transform::{Number, Point, Transform, product};
use crate::Error;
use ninepin_fixed::{Fx, Vec3, Wide};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A morph target's weight that is not zero.
pub(super) struct MorphWeight {
    target: usize,
    weight: f32,
}

pub(super) fn morph_weights(weights: &[f32]) -> Rc<[MorphWeight]> {
    let all = weights.iter().enumerate().map(|(target, &weight)| MorphWeight { target, weight });
    all.filter(|it| it.weight != 0.0).collect()
}

/// The targets that move a primitive's vertices, each with its weight.
pub(super) struct Morph<'a>(Vec<(Rc<Array<'a>>, Wide)>);

impl<'a> Morph<'a> {
    pub fn new(
        primitive: &json::Primitive,
        weights: &[MorphWeight],
        vertex_count: usize,
        accessors: &mut Accessors<'a>,
    ) -> Result<Morph<'a>, Error> {
        let targets = primitive.targets.as_deref().unwrap_or_default();
        let mut moving = Vec::new();
        for &MorphWeight { target, weight } in weights {
            let Some(target) = targets.get(target) else { break };
            let Some(accessor) = target.get("POSITION")? else { continue };
            let displacements = accessors.get(accessor, Kind::VEC3)?;
            if displacements.count != vertex_count {
                return Err(invalid("a morph target and its primitive differ in count"));
            }
            moving.push((displacements, Number::from_f32(weight)?.fine));
        }
        Ok(Morph(moving))
    }

    /// p′ = p + Σ weightᵢ displacementᵢ
    pub fn apply(&self, vertex: usize, mut position: Point) -> Result<Point, Error> {
        for (displacements, weight) in &self.0 {
            for (coordinate, by) in position.iter_mut().zip(displacements.numbers::<3>(vertex)?) {
                *coordinate = *coordinate + product(*weight, by.fine);
            }
        }
        Ok(position)
    }
}

pub(super) struct Skin<'a> {
    joints: &'a [Whole],
    inverse_binds: Option<Rc<Array<'a>>>,
    /// Only the joints that have weight are worked out.
    joint_matrices: BTreeMap<u32, Transform>,
}

impl<'a> Skin<'a> {
    pub fn new(skin: &'a json::Skin, accessors: &mut Accessors<'a>) -> Result<Skin<'a>, Error> {
        let inverse_binds =
            skin.inverse_bind_matrices.map(|it| accessors.get(it, Kind::MAT4)).transpose()?;
        if inverse_binds.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
            return Err(invalid("a skin has fewer inverse bind matrices than joints"));
        }
        Ok(Skin { joints: &skin.joints, inverse_binds, joint_matrices: BTreeMap::new() })
    }

    /// p′ = Σ weightᵢ jointᵢ p / Σ weightᵢ
    ///
    /// Rounded weights do not add up to 1, and without the division that error would grow with the
    /// distance from the origin.
    pub fn apply(
        &mut self,
        influences: &[Influences],
        vertex: usize,
        position: Point,
        nodes: &mut Nodes,
    ) -> Result<Vec3, Error> {
        let mut sum = [Wide::ZERO; 3];
        let mut total_weight = Fx::ZERO;
        for set in influences {
            let joints = set.joints.indices::<4>(vertex)?;
            let weights = set.weights.numbers::<4>(vertex)?.map(|it| it.plain);
            for (joint, weight) in joints.into_iter().zip(weights) {
                if weight != Fx::ZERO {
                    let moved = self.joint_matrix(joint, nodes)?.apply(position);
                    sum = std::array::from_fn(|axis| sum[axis] + moved[axis] * weight);
                    total_weight += weight;
                }
            }
        }
        if total_weight <= Fx::ZERO {
            return Err(invalid(format!("vertex {vertex} of a skinned mesh has no weight")));
        }
        Ok(sum.map(|coordinate| coordinate / total_weight).into())
    }

    /// joint = world transform × inverse bind matrix
    fn joint_matrix(&mut self, joint: u32, nodes: &mut Nodes) -> Result<&Transform, Error> {
        if !self.joint_matrices.contains_key(&joint) {
            let count = self.joints.len();
            let missing = || invalid(format!("a vertex names joint {joint} of a skin of {count}"));
            let node = self.joints.get(joint as usize).ok_or_else(missing)?;
            let mut matrix = nodes.world_transform(*node)?;
            if let Some(inverse_binds) = &self.inverse_binds {
                let inverse_bind = Transform::from_matrix(inverse_binds.numbers(joint as usize)?)?;
                matrix = matrix.after(&inverse_bind);
            }
            self.joint_matrices.insert(joint, matrix);
        }
        Ok(&self.joint_matrices[&joint])
    }
}
