//! The nearest place that is behind none of a few planes.

use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;

pub(super) const MAX_PLANES: usize = 8;

/// Rounding may leave a place this far behind a plane.
const SLACK: Fx = fx!(0.00001);
/// Planes whose normals span less than this are taken to be parallel.
const LEAST_SPAN: Fx = fx!(0.0001);

/// The places `x` with `normal · x ≥ offset` are allowed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: Fx,
}

impl Plane {
    /// How far a place is behind it.
    fn depth(&self, place: Vec3) -> Fx {
        self.offset - self.normal.dot(place)
    }
}

pub(super) struct Planes {
    wanted: Vec3,
    nearest: Vec3,
    all: SmallVec<[Plane; MAX_PLANES]>,
}

impl Planes {
    pub fn around(wanted: Vec3) -> Planes {
        Planes { wanted, nearest: wanted, all: SmallVec::new() }
    }

    /// Adds a plane, and gives the allowed place that is nearest to the wanted one, if any is allowed.
    ///
    /// If the new plane cuts off the last answer, the next lies on it, and on at most two of the others.
    pub fn add(&mut self, new: Plane) -> Option<Vec3> {
        if new.depth(self.nearest) > SLACK {
            let (old, wanted) = (&self.all, self.wanted);
            let on_plane = wanted + new.normal * new.depth(wanted);
            let on_lines = old.iter().enumerate().flat_map(|(k, second)| {
                let across = second.normal - new.normal * new.normal.dot(second.normal);
                let on_line = reach(on_plane, across, second);
                let along = new.normal.cross(second.normal).normalized();
                let corners = old[..k].iter().map(move |third| reach(on_line?, along?, third));
                corners.chain([on_line]).flatten()
            });
            let allowed =
                on_lines.chain([on_plane]).filter(|&at| old.iter().all(|it| it.depth(at) <= SLACK));
            self.nearest = allowed.min_by_key(|&at| ((at - wanted).wide_dot(at - wanted), at))?;
        }
        self.all.push(new);
        Some(self.nearest)
    }
}

/// Where a line meets a plane.
fn reach(from: Vec3, way: Vec3, plane: &Plane) -> Option<Vec3> {
    let rate = plane.normal.dot(way);
    (rate.abs() > LEAST_SPAN).then(|| from + way * (plane.depth(from) / rate))
}
