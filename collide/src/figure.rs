//! A shape as a replay keeps it for drawing.

use crate::Shape;
use crate::shape::Geometry;
use ninepin_fixed::Pose;
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::{Figure, Form};

impl Figure for Shape {
    fn digest(&self) -> Digest {
        Shape::digest(self)
    }

    fn forms(&self) -> Vec<(Pose, Form)> {
        let form = match self.geometry() {
            &Geometry::Sphere { radius } => Form::Sphere { radius },
            &Geometry::Box { size } => Form::Box { size },
            &Geometry::Capsule { radius, height } => Form::Capsule { radius, height },
            &Geometry::Cylinder { radius, height } => Form::Cylinder { radius, height },
            Geometry::Hull(hull) => Form::Mesh {
                vertices: hull.corners().collect(),
                triangles: hull.fans().map(|fan| fan.map(u32::from)).collect(),
            },
            Geometry::Mesh(mesh) => Form::Mesh {
                vertices: mesh.soup.vertices.clone(),
                triangles: mesh.soup.triangles.clone(),
            },
            Geometry::Heightfield(field) | Geometry::EditedHeightfield(field) => {
                field.form(field.corner_nodes())
            }
            Geometry::Compound(compound) => {
                let placed = |(pose, child): &(Pose, Shape)| {
                    Vec::from_iter(child.forms().into_iter().map(|(own, form)| (*pose * own, form)))
                };
                return compound.children.iter().flat_map(placed).collect();
            }
        };
        vec![(Pose::IDENTITY, form)]
    }
}
