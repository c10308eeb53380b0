//! A figure as triangles.

use ninepin_fixed::track::Form;
use ninepin_fixed::{Fx, Pose, Vec3};

/// Around a round form, and from a pole to its equator.
const SIDES: i32 = 24;
const RINGS: i32 = 6;

/// With no normals, a viewer draws each triangle flat.
#[derive(Default)]
pub(super) struct Surface {
    pub vertices: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// Triangles that name no vertex or the same one twice are left out.
    pub fn of(pose: Pose, form: &Form) -> Surface {
        let mut surface = match *form {
            Form::Sphere { radius } => capsule(radius, Fx::ZERO),
            Form::Capsule { radius, height } => {
                capsule(radius, (height / 2 - radius).max(Fx::ZERO))
            }
            Form::Cylinder { radius, height } => {
                let (zero, one, top) = (Fx::ZERO, Fx::ONE, height / 2);
                let cap = |y, way| [[zero, y, zero, way], [radius, y, zero, way]];
                let ([a, b], [f, e]) = (cap(-top, -one), cap(top, one));
                turned(&[a, b, [radius, -top, one, zero], [radius, top, one, zero], e, f])
            }
            Form::Box { size } => {
                let corner = |k: usize| {
                    Vec3::from(
                        [0, 1, 2].map(|axis| size[axis] / if k >> axis & 1 == 1 { 2 } else { -2 }),
                    )
                };
                let faces = [
                    [0, 4, 6, 2],
                    [1, 3, 7, 5],
                    [0, 1, 5, 4],
                    [2, 6, 7, 3],
                    [0, 2, 3, 1],
                    [4, 5, 7, 6],
                ];
                let triangles =
                    faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
                Surface { vertices: (0..8).map(corner).collect(), normals: Vec::new(), triangles }
            }
            Form::Mesh { ref vertices, ref triangles } => Surface {
                vertices: vertices.clone(),
                normals: Vec::new(),
                triangles: triangles.clone(),
            },
            Form::Heights { cell, columns, ref heights, ref holes } if columns >= 2 => {
                ground(cell, columns, heights, holes)
            }
            _ => Surface::default(),
        };
        let count = surface.vertices.len() as u32;
        surface
            .triangles
            .retain(|&[a, b, c]| a.max(b).max(c) < count && a != b && b != c && c != a);
        surface.vertices.iter_mut().for_each(|vertex| *vertex = pose * *vertex);
        surface.normals.iter_mut().for_each(|normal| *normal = pose.rotation * *normal);
        surface
    }
}

fn capsule(radius: Fx, half_core: Fx) -> Surface {
    let ring = |k: i32, y: Fx| {
        let (sin, cos) = (Fx::PI * k / (2 * RINGS)).sin_cos();
        let cos = if k.abs() == RINGS { Fx::ZERO } else { cos };
        [radius * cos, y + radius * sin, cos, sin]
    };
    let (lower, upper) =
        ((-RINGS..=0).map(|k| ring(k, -half_core)), (0..=RINGS).map(|k| ring(k, half_core)));
    turned(&Vec::from_iter(lower.chain(upper)))
}

/// Turns an outline about y. From the bottom up, each of its points is a radius and a height, and then its normal's.
fn turned(outline: &[[Fx; 4]]) -> Surface {
    let mut surface = Surface::default();
    for &[radius, y, out, up] in outline {
        for (sin, cos) in (0..SIDES).map(|side| (Fx::PI * (2 * side) / SIDES).sin_cos()) {
            surface.vertices.push(Vec3::new(radius * sin, y, radius * cos));
            surface.normals.push(Vec3::new(out * sin, up, out * cos));
        }
    }
    let sides = SIDES as u32;
    for (ring, pair) in
        (0..).zip(outline.windows(2)).filter(|(_, pair)| pair[0][..2] != pair[1][..2])
    {
        for (a, b) in
            (0..sides).map(|side| (ring * sides + side, ring * sides + (side + 1) % sides))
        {
            surface.triangles.extend((pair[0][0] != Fx::ZERO).then_some([a, b, b + sides]));
            surface.triangles.extend((pair[1][0] != Fx::ZERO).then_some([a, b + sides, a + sides]));
        }
    }
    surface
}

fn ground(cell: Fx, columns: u32, heights: &[Fx], holes: &[bool]) -> Surface {
    let vertex = |(k, height): (u32, &Fx)| {
        Vec3::new(cell * (k % columns) as i32, *height, cell * (k / columns) as i32)
    };
    let rows = heights.len() as u32 / columns;
    let corners = (0..rows.saturating_sub(1))
        .flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
    let solid = corners.enumerate().filter(|(cell, _)| holes.get(*cell) != Some(&true));
    let triangles = solid
        .flat_map(|(_, k)| [[k, k + columns, k + 1], [k + 1, k + columns, k + columns + 1]])
        .collect();
    Surface { vertices: (0..).zip(heights).map(vertex).collect(), normals: Vec::new(), triangles }
}
