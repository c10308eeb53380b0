//! Cutting a box out of a shape that is made of boxes.

use crate::shape::Geometry;
use crate::{Aabb, Shape, ShapeError, error::MIN_THICKNESS};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

impl Shape {
    /// The shape without a box of some size at a pose, and for each of its shapes, which of this one's it
    /// came from. All that the box overlaps must be boxes that lie square to it.
    #[doc(hidden)]
    pub fn without_box(&self, pose: Pose, size: Vec3) -> Result<(Shape, Vec<u32>), ShapeError> {
        let (children, materials) = match self.geometry() {
            Geometry::Compound(compound) => (compound.children.clone(), compound.materials.clone()),
            _ => (vec![(Pose::IDENTITY, self.clone())], vec![0]),
        };
        let (cutter, mut left, mut sources) = (Shape::cuboid(size)?, Vec::new(), Vec::new());
        for (source, (at, child)) in (0..).zip(children) {
            let cut = pose.relative_to(at);
            if child.separation(&cutter, cut, -MIN_THICKNESS).is_none() {
                left.push((at, child));
            } else if matches!(child.geometry(), Geometry::Box { .. }) && is_square(cut) {
                for rest in around(child.local_bounds(), cutter.bounds(cut)) {
                    left.push((at * Pose::at(rest.centre()), Shape::cuboid(rest.size())?));
                }
            } else {
                return Err(ShapeError::CannotBeSlotted);
            }
            sources.resize(left.len(), source);
        }
        let materials = sources.iter().map(|&source| materials[source as usize]).collect();
        Ok((Shape::compound(left)?.with_materials(materials)?, sources))
    }
}

fn is_square(pose: Pose) -> bool {
    [Vec3::X, Vec3::Y]
        .iter()
        .all(|&axis| (pose.rotation * axis).largest_component() > fx!(0.999999))
}

/// Up to six boxes that fill what is left of one.
fn around(mut whole: Aabb, cut: Aabb) -> Vec<Aabb> {
    let mut rest = Vec::new();
    for axis in [0, 2, 1] {
        let within = |at: Fx| at.clamp(whole.min[axis], whole.max[axis]);
        let (low, high) = (within(cut.min[axis]), within(cut.max[axis]));
        let (mut before, mut after) = (whole, whole);
        (before.max[axis], whole.min[axis], whole.max[axis], after.min[axis]) =
            (low, low, high, high);
        rest.extend([before, after]);
    }
    rest.retain(|it| it.size().to_array().iter().all(|&side| side >= MIN_THICKNESS));
    rest
}
