//! A soft body's surface as *facets*: its triangles, or a rope's links, each thickened by the particles' radius.

use super::fabric::{Fabric, Kind, Role};
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Vec3, Wide};

/// Its particles. A link has its second one twice.
pub(super) type Facet = [u16; 3];

impl Fabric {
    pub fn facets(&self) -> impl Iterator<Item = Facet> {
        self.faces.iter().copied().chain(self.edges().take_while(|_| self.kind == Kind::Rope))
    }

    /// The links that join neighbours.
    pub fn edges(&self) -> impl Iterator<Item = Facet> {
        self.links
            .iter()
            .filter(|it| it.role != Role::Bend)
            .map(|it| [it.ends[0], it.ends[1], it.ends[1]])
    }

    pub fn bounds_of(&self, [a, b, c]: [Vec3; 3]) -> Aabb {
        Aabb { min: a.least(b).least(c), max: a.greatest(b).greatest(c) }.grown(self.radius)
    }
}

/// The barycentric weights of the point of a facet that is under a place, or of one at its edge.
pub(super) fn weights_at([a, b, c]: [Vec3; 3], place: Vec3) -> [Fx; 3] {
    let (normal, from) =
        ((b - a).cross(c - a).normalized(), [a, b, c].map(|corner| corner - place));
    let parts = match normal {
        Some(normal) => {
            [(1, 2), (2, 0), (0, 1)].map(|(j, k)| normal.cross(from[j]).wide_dot(from[k]))
        }
        None => [from[1].wide_dot(b - a), from[0].wide_dot(a - b), Wide::ZERO],
    }
    .map(|part| part.max(Wide::ZERO));
    let whole = parts[0] + parts[1] + parts[2];
    if whole > Wide::ZERO {
        parts.map(|part| part.ratio(whole))
    } else {
        [Fx::ONE, Fx::ZERO, Fx::ZERO]
    }
}

pub(super) fn blend(values: [Vec3; 3], weights: [Fx; 3]) -> Vec3 {
    values[0] + (values[1] - values[0]) * weights[1] + (values[2] - values[0]) * weights[2]
}
