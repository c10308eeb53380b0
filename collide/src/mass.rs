//! Volume, centre and inertia of a shape of even density.

use crate::hull::Hull;
use crate::shape::{Geometry, Shape, half_core};
use ninepin_fixed::narrow::I3;
use ninepin_fixed::{Fx, Mat3, Pose, Vec3, Wide};

/// How a shape's matter is spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MassProperties {
    /// In m³. It is wide because a 1 cm cube's would have only 12 bits in an [`Fx`].
    pub volume: Wide,
    /// The centre of mass, in the shape's frame.
    pub centre: Vec3,
    /// The inertia about the centre *for each kilogram*, in m². Plain inertia fits no one format:
    /// a 1 g, 1 cm cube's is 72 units of an [`Fx`], and a 1,000 t, 20 m cube's inverse is 64.
    pub inertia: Mat3,
}

impl Shape {
    /// The shape's mass properties, or `None` for a surface with no inside.
    pub fn mass_properties(&self) -> Option<MassProperties> {
        let centred = |volume, moments| MassProperties {
            volume,
            centre: Vec3::ZERO,
            inertia: Mat3::from_diagonal(moments),
        };
        Some(match *self.geometry() {
            Geometry::Sphere { radius } => centred(
                radius.wide_mul(radius) * radius * (Fx::PI * 4 / 3),
                Vec3::splat(radius * radius * 2 / 5),
            ),
            Geometry::Box { size } => {
                let Vec3 { x, y, z } = size.map(|side| side * side);
                centred(size.x.wide_mul(size.y) * size.z, Vec3::new(y + z, x + z, x + y) / 12)
            }
            Geometry::Capsule { radius: r, height } => {
                // A tube of length 2h, and two caps that hold as much as 4r/3 more of it.
                let h = half_core(r, height);
                let length = h * 2 + r * 4 / 3;
                let tube = h * 2 / length;
                let caps = Fx::ONE - tube;
                let along = tube * (r * r / 2) + caps * (r * r * 2 / 5);
                let across =
                    tube * (r * r / 4 + h * h / 3) + caps * (r * r * 2 / 5 + h * h + h * r * 3 / 4);
                centred(r.wide_mul(r) * length * Fx::PI, Vec3::new(across, along, across))
            }
            Geometry::Hull(ref hull) => hull_properties(hull),
            Geometry::Cylinder { radius: r, height } => {
                let across = r * r / 4 + height * height / 12;
                centred(r.wide_mul(r) * height * Fx::PI, Vec3::new(across, r * r / 2, across))
            }
            Geometry::Compound(ref compound) => compound_properties(&compound.children)?,
            Geometry::Heightfield(_) | Geometry::EditedHeightfield(_) | Geometry::Mesh(_) => {
                return None;
            }
        })
    }
}

/// Each shape counts by its share of the volume, and is moved by the parallel axis theorem.
fn compound_properties(children: &[(Pose, Shape)]) -> Option<MassProperties> {
    let each = children.iter().map(|(pose, shape)| Some((*pose, shape.mass_properties()?)));
    let each = each.collect::<Option<Vec<_>>>()?;
    let volume = each.iter().fold(Wide::ZERO, |sum, child| sum + child.1.volume);
    let shares = || each.iter().map(|(pose, own)| (own.volume.ratio(volume), pose, own));
    let centre =
        shares().fold(Vec3::ZERO, |sum, (share, pose, own)| sum + *pose * own.centre * share);
    let inertia = shares().fold(Mat3::default(), |sum, (share, pose, own)| {
        let (turn, arm) = (pose.rotation.to_matrix(), *pose * own.centre - centre);
        let moved = Mat3::from_diagonal(Vec3::splat(arm.dot(arm)))
            - Mat3::from_rows(arm.to_array().map(|c| arm * c));
        sum + (turn * own.inertia * turn.transposed() + moved) * share
    });
    Some(MassProperties { volume, centre, inertia })
}

/// Sums the tetrahedra between one corner and every face, in exact integers.
pub(crate) fn hull_properties(hull: &Hull) -> MassProperties {
    const SHARE_BITS: u32 = 48;
    let apex = hull.vertices[0];
    let tetrahedra: Vec<([I3; 3], i128)> = hull
        .triangles()
        .map(|triangle| triangle.map(|vertex| vertex - apex))
        .map(|[a, b, c]| ([a, b, c], a.cross(b).dot(c)))
        .collect();
    let six_volumes = tetrahedra.iter().map(|tetrahedron| tetrahedron.1).sum::<i128>().max(1);
    let down = (128 - six_volumes.leading_zeros()).saturating_sub(64);

    let (mut first, mut second) = ([0_i128; 3], [[0_i128; 3]; 3]);
    for (corners, six_volume) in tetrahedra {
        let share = ((six_volume >> down) << SHARE_BITS) / (six_volumes >> down);
        let corners = corners.map(|corner| corner.0.map(i128::from));
        let sum = [0, 1, 2].map(|i| corners.iter().map(|corner| corner[i]).sum::<i128>());
        for i in 0..3 {
            first[i] += share * sum[i];
            for j in 0..3 {
                let own: i128 = corners.iter().map(|corner| corner[i] * corner[j]).sum();
                second[i][j] += share * (own + sum[i] * sum[j]);
            }
        }
    }

    // Over a tetrahedron the mean of x is Σx / 4, and the mean of xy is (Σxy + Σx Σy) / 20.
    let up = 32 - hull.bits;
    let mean =
        Vec3::from(first.map(|sum| Wide::from_bits((sum << up) >> (SHARE_BITS - 32 + 2)).round()));
    let spread = |i: usize, j: usize| {
        let about_apex = Wide::from_bits(((second[i][j] / 20) >> SHARE_BITS) << (2 * up));
        (about_apex - mean[i].wide_mul(mean[j])).round()
    };
    let spread = Mat3::from_rows([0, 1, 2].map(|i| [0, 1, 2].map(|j| spread(i, j)).into()));
    let Vec3 { x, y, z } = spread.diagonal();
    let volume = match (3 * hull.bits).checked_sub(64) {
        Some(extra) => (six_volumes / 6) >> extra,
        None => (six_volumes / 6) << (64 - 3 * hull.bits),
    };
    MassProperties {
        volume: Wide::from_bits(volume),
        centre: hull.centre + apex.to_fx(hull.bits) + mean,
        inertia: Mat3::from_diagonal(Vec3::splat(x + y + z)) - spread,
    }
}
