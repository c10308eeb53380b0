//! How much of a convex solid lies under a plane.

use crate::Piece;
use crate::piece::Form;
use crate::shape::{Geometry, half_core};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// The cosines of 0°, 30°, 60° and 90°. Round solids are cut as if they had twelve sides.
const COSINES: [Fx; 4] = [Fx::ONE, fx!(0.8660254038), fx!(0.5), Fx::ZERO];

/// The part of a solid that is under a plane.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Immersed {
    pub volume: Wide,
    pub centre: Vec3,
    /// How far its lowest point is under the plane.
    pub depth: Fx,
    pub is_whole: bool,
}

/// Sums the tetrahedra between a point of the plane and what is under it of each triangle. The cut face
/// lies in the plane, so it adds nothing. It works in the solid's bounds, scaled to run from -1 to 1.
struct Cut {
    up: Vec3,
    apex: Vec3,
    six_volumes: Fx,
    moment: Vec3,
}

impl Cut {
    fn new(up: Vec3, height: Fx) -> Option<Cut> {
        let (unit, height) = (up.normalized()?, height / up.length());
        Some(Cut { up: unit, apex: unit * height, six_volumes: Fx::ZERO, moment: Vec3::ZERO })
    }

    /// Its corners go anticlockwise from outside.
    fn face<const N: usize>(&mut self, corners: [Vec3; N]) {
        let corners = corners.map(|corner| (corner - self.apex, self.up.dot(corner - self.apex)));
        let (mut kept, mut count, mut before) = ([Vec3::ZERO; 8], 0, corners[N - 1]);
        for (corner, height) in corners {
            let crosses = (height > Fx::ZERO) != (before.1 > Fx::ZERO);
            let crossing =
                crosses.then(|| corner + (before.0 - corner) * (height / (height - before.1)));
            for point in crossing.into_iter().chain((height <= Fx::ZERO).then_some(corner)) {
                (kept[count], count) = (point, count + 1);
            }
            before = (corner, height);
        }
        for k in 2..count {
            let six_volume = kept[0].dot(kept[k - 1].cross(kept[k]));
            self.six_volumes += six_volume;
            self.moment += (kept[0] + kept[k - 1] + kept[k]) * six_volume;
        }
    }

    /// Spins an outline of radii and heights about y, from the bottom up. Gives six times its whole volume.
    fn lathe(&mut self, outline: &[(Fx, Fx)]) -> Fx {
        let cosine = |k: usize| match k % 12 {
            k @ 0..=3 => COSINES[k],
            k @ 4..=9 => -COSINES[k.abs_diff(6)],
            k => COSINES[12 - k],
        };
        let point = |(radius, y): (Fx, Fx), k: usize| {
            Vec3::new(cosine(k) * radius, y, cosine(k + 3) * radius)
        };
        let mut whole = Fx::ZERO;
        for (&low, &high) in outline.iter().zip(&outline[1..]) {
            (0..12).for_each(|k| {
                self.face([point(low, k), point(low, k + 1), point(high, k + 1), point(high, k)])
            });
            whole += (high.1 - low.1) * (low.0 * low.0 + low.0 * high.0 + high.0 * high.0) * 6;
        }
        whole
    }

    fn cuboid(&mut self) -> Fx {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 1), (axis, -1)]) {
            self.face([(1, 1), (-1, 1), (-1, -1), (1, -1)].map(|(u, v)| {
                let mut corner = Vec3::ZERO;
                (corner[axis], corner[(axis + 1) % 3], corner[(axis + 2) % 3]) =
                    (side.into(), (u * side).into(), v.into());
                corner
            }));
        }
        fx!(48)
    }

    fn centre(&self) -> Vec3 {
        let mean = self.moment / (self.six_volumes * 4).max(fx!(0.0000001));
        (self.apex + mean).map(|c| c.clamp(-Fx::ONE, Fx::ONE))
    }
}

#[doc(hidden)]
impl Piece<'_> {
    /// What of it is under the plane that lies `height` along the unit vector `up`.
    pub fn immersed(&self, up: Vec3, height: Fx) -> Option<Immersed> {
        let Form::Solid(shape) = self.form else { return None };
        let (height, up) = (height - up.dot(self.pose.at), self.pose.rotation.inverse() * up);
        let depth = Some(height + shape.extent_along(-up)).filter(|&depth| depth > Fx::ZERO)?;
        let part = |volume, centre, is_whole| {
            Some(Immersed { volume, centre: self.pose * centre, depth, is_whole })
        };
        if height >= shape.extent_along(up) {
            return shape.mass_properties().and_then(|all| part(all.volume, all.centre, true));
        }
        let share = |share: Fx, centre| {
            part(shape.mass_properties()?.volume * share.max(Fx::ZERO), centre, false)
        };
        let (middle, half) = (shape.local_bounds().centre(), shape.local_bounds().size() / 2);
        let stretched = |v: Vec3| Vec3::new(v.x * half.x, v.y * half.y, v.z * half.z);
        // A corner of a round solid points down, so that its facets give it no roll.
        let round = |outline: &[(Fx, Fx)]| {
            let mut cut =
                Cut::new(stretched(Vec3::new(up.level().length(), up.y, Fx::ZERO)), height)?;
            let (whole, centre) = (cut.lathe(outline), stretched(cut.centre()));
            share(
                cut.six_volumes / whole,
                up.level().normalized().unwrap_or_default() * centre.x + Vec3::Y * centre.y,
            )
        };
        match *shape.geometry() {
            Geometry::Sphere { radius } => {
                let (t, [two, three]) = (depth / radius, [fx!(2), fx!(3)]);
                share(
                    t * t * (three - t) / 4,
                    up * (-radius * (two - t) * (two - t) * 3 / ((three - t) * 4)),
                )
            }
            Geometry::Cylinder { .. } => {
                round(&[(0, -1), (1, -1), (1, 1), (0, 1)].map(|(r, y)| (r.into(), y.into())))
            }
            Geometry::Capsule { radius, height } => {
                let ring = |k: usize| {
                    (COSINES[k], (half_core(radius, height) + radius * COSINES[3 - k]) / half.y)
                };
                let [low, high] =
                    [[3, 2, 1, 0].map(ring).map(|(r, y)| (r, -y)), [0, 1, 2, 3].map(ring)];
                round([low, high].as_flattened())
            }
            Geometry::Box { .. } => {
                let mut cut = Cut::new(stretched(up), height)?;
                let whole = cut.cuboid();
                share(cut.six_volumes / whole, stretched(cut.centre()))
            }
            Geometry::Hull(ref hull) => {
                let mut cut = Cut::new(stretched(up), height - up.dot(middle))?;
                let shrunk = |v: Vec3| Vec3::new(v.x / half.x, v.y / half.y, v.z / half.z);
                let corners = Vec::from_iter(hull.corners().map(|corner| shrunk(corner - middle)));
                hull.fans().for_each(|fan| cut.face(fan.map(|k| corners[usize::from(k)])));
                let volume = half.x.wide_mul(half.y) * half.z * (cut.six_volumes / 6).max(Fx::ZERO);
                part(volume, middle + stretched(cut.centre()), false)
            }
            _ => None,
        }
    }
}
