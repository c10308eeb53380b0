//! Cutting a model into convex pieces, with parry's V-HACD.

use crate::Error;
use crate::model::number;
use ninepin_collide::Shape;
use ninepin_fixed::{Vec3, Wide, fx};
use ninepin_worlds::Model;
use parry3d_f64::math::Vector;
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use std::collections::BTreeMap;

/// A model of more separate shells than this is cut as one.
const MAX_SHELLS: usize = 64;

type Shell = Vec<[Vec3; 3]>;

/// The points of each piece. Each separate shell that is convex already is one piece. The rest are
/// cut in floats, so two machines may not get the same pieces: keep the result in a file.
/// `resolution` is how many voxels span a shell.
pub fn decompose(model: &Model, resolution: u32) -> Result<Vec<Vec<Vec3>>, Error> {
    Shape::mesh(model.vertices.clone(), model.triangles.clone()).map_err(Error::new)?;
    Shape::hull_of_many(&model.vertices).map_err(Error::new)?;
    let whole =
        Vec::from_iter(model.triangles.iter().map(|it| it.map(|k| model.vertices[k as usize])));
    let mut shells = shells_of(&whole);
    let hull_of = |shell: &Shell| Shape::hull_of_many(shell.as_flattened()).ok();
    // A flat shell is a loose face of some other.
    if shells.len() > MAX_SHELLS || shells.iter().any(|shell| hull_of(shell).is_none()) {
        shells = vec![whole];
    }
    let mut hulls = Vec::new();
    for shell in &shells {
        match hull_of(shell).filter(|hull| fills(shell, hull)) {
            Some(hull) => hulls.push(hull.corners()),
            None => hulls.extend(cut(shell, resolution)?),
        }
    }
    if hulls.is_empty() {
        Err(Error::new("every piece of it is under 1 mm thick"))
    } else {
        Ok(hulls)
    }
}

/// The sets of triangles that are joined by their edges.
fn shells_of(triangles: &Shell) -> Vec<Shell> {
    let edges = |[a, b, c]: [Vec3; 3]| {
        [(a, b), (b, c), (c, a)].map(|(p, q)| (Ord::min(p, q), Ord::max(p, q)))
    };
    let mut sharing = BTreeMap::<_, Vec<usize>>::new();
    for (k, &triangle) in triangles.iter().enumerate() {
        edges(triangle).into_iter().for_each(|edge| sharing.entry(edge).or_default().push(k));
    }
    let (mut shells, mut is_taken) = (Vec::new(), vec![false; triangles.len()]);
    for first in 0..triangles.len() {
        let (mut shell, mut pending) = (Shell::new(), vec![first]);
        while let Some(k) = pending.pop() {
            if !std::mem::replace(&mut is_taken[k], true) {
                shell.push(triangles[k]);
                pending.extend(
                    edges(triangles[k]).iter().filter_map(|edge| sharing.remove(edge)).flatten(),
                );
            }
        }
        shells.extend((!shell.is_empty()).then_some(shell));
    }
    shells
}

/// Whether a closed shell holds 98% of its hull's volume, and no more than all of it.
fn fills(shell: &Shell, hull: &Shape) -> bool {
    let Some(whole) = hull.mass_properties() else { return false };
    let sum = shell.iter().fold(Wide::ZERO, |sum, corners| {
        let [a, b, c] = corners.map(|corner| corner - whole.centre);
        sum + a.cross(b).wide_dot(c)
    });
    // An open box has five sixths of it, and so is cut.
    (whole.volume * fx!(5.88)..whole.volume * fx!(6.5)).contains(&sum.max(-sum))
}

fn cut(shell: &Shell, resolution: u32) -> Result<Vec<Vec<Vec3>>, Error> {
    let points = Vec::from_iter(
        shell.as_flattened().iter().map(|at| Vector::from(at.to_array().map(|c| c.to_f64()))),
    );
    let triangles = Vec::from_iter((0..shell.len() as u32).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]));
    let parameters = VHACDParameters { resolution: resolution.clamp(8, 512), ..Default::default() };
    let parts = VHACD::decompose(&parameters, &points, &triangles, true);

    let mut hulls = Vec::new();
    for piece in parts.compute_primitive_intersections(&points, &triangles) {
        let place = |at: &Vector| Ok(Vec3::new(number(at.x)?, number(at.y)?, number(at.z)?));
        let piece = piece.iter().map(place).collect::<Result<Vec<_>, Error>>()?;
        // A piece that is flat has nothing inside it.
        hulls.extend(Shape::hull_of_many(&piece).map(|hull| hull.corners()));
    }
    Ok(hulls)
}
