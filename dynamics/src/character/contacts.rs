//! What a character touches. It keeps its skin from everything, so the narrow phase would find nothing.

use super::Character;
use super::surroundings::Surroundings;
use crate::index::Proxy;
use crate::{ContactManifold, World};
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Vec3, fx};

/// Two normals within 18° of each other are of one surface. This is the cosine.
const ALIKE: Fx = fx!(0.95);

impl Character {
    /// What it stands on and what is within twice its skin of it, in the order of those bodies' ids. Only a dynamic body that presses
    /// on it has a force.
    pub fn contacts(&self, world: &World) -> Vec<ContactManifold> {
        let mut all = world.contacts_of(self.body).unwrap_or_default();
        let near = Surroundings::of(self, world, Fx::ZERO, Default::default());
        let (Some(near), Some(own)) = (near, world.index.find(self.body)) else { return all };
        let floor = self.footing.and_then(|it| Some((world.index.find(it.body)?, it.slope)));
        let floor = floor.map(|(body, slope)| (&world.index[body], Vec3::ZERO, slope, Fx::ZERO));
        let beside = near.gaps().filter(|(_, gap)| gap.distance <= self.def.skin * 2);
        let mut beside: Vec<(&Proxy, Vec3, Vec3, Fx)> =
            beside.map(|(body, gap)| (body, gap.points[0], gap.normal, gap.distance)).collect();
        // The nearest comes first, so a buried edge gives way to the face beside it.
        sort_by_rank(&mut beside, |it| [rank_of(it.3), 0]);

        for (other, offset, normal, gap) in floor.into_iter().chain(beside) {
            if all.iter().any(|it| it.other == other.id && it.normal.dot(normal) > ALIKE) {
                continue;
            }
            let at = self.pose.at + offset;
            let ends = [(&world.index[own], at), (other, at)];
            let mut point = world.state.point_between(ends, self.def.radius);
            (point.gap, point.relative_velocity) =
                (gap, self.velocity - near.velocity_of(other, offset));
            let manifold = ContactManifold::new([self.body, other.id], normal, vec![point]);
            all.insert(all.partition_point(|it| it.other <= other.id), manifold);
        }
        all
    }
}
