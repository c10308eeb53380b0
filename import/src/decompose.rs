//! Cutting a model into convex pieces, with parry's V-HACD.

use crate::Error;
use crate::model::number;
use ninepin_collide::Shape;
use ninepin_fixed::Vec3;
use ninepin_worlds::Model;
use parry3d_f64::math::Vector;
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};

/// The points of each piece. It runs in floats, so two machines may not get the same pieces: keep
/// the result in a file. `resolution` is how many voxels span the model.
pub fn decompose(model: &Model, resolution: u32) -> Result<Vec<Vec<Vec3>>, Error> {
    Shape::mesh(model.vertices.clone(), model.triangles.clone()).map_err(Error::new)?;
    Shape::hull_of_many(&model.vertices).map_err(Error::new)?;
    let points = Vec::from_iter(
        model.vertices.iter().map(|at| Vector::from(at.to_array().map(|c| c.to_f64()))),
    );
    let parameters = VHACDParameters { resolution: resolution.clamp(8, 512), ..Default::default() };
    let parts = VHACD::decompose(&parameters, &points, &model.triangles, true);

    let mut hulls = Vec::new();
    for piece in parts.compute_primitive_intersections(&points, &model.triangles) {
        let place = |at: &Vector| Ok(Vec3::new(number(at.x)?, number(at.y)?, number(at.z)?));
        let piece = piece.iter().map(place).collect::<Result<Vec<_>, Error>>()?;
        // A piece that is flat has nothing inside it.
        hulls.extend(Shape::hull_of_many(&piece).map(|hull| hull.corners()));
    }
    if hulls.is_empty() {
        Err(Error::new("every piece of it is under 1 mm thick"))
    } else {
        Ok(hulls)
    }
}
