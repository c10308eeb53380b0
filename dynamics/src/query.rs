//! Questions about the world.

use crate::{BodyId, World};
use ninepin_collide::Ray;
use ninepin_fixed::{Fx, Vec3};

/// Where a cast meets a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// How far the cast went. It is 0 for one that starts inside.
    pub distance: Fx,
    /// The place on the body.
    pub at: Vec3,
    /// The body's unit normal there.
    pub normal: Vec3,
}

impl World {
    /// The first body that a ray meets, among those on any of `layers`. Of two at one distance, it
    /// is the one with the lower id.
    pub fn cast_ray(&self, ray: Ray, layers: u64) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.index.tree.cast_ray(&ray, |item| {
            let proxy = self.index.item(item);
            // Each body meets the whole ray, so that its answer does not depend on the tree's order.
            if proxy.traits.layers.on & layers != 0
                && let Some(hit) = proxy.traits.shape.cast_ray(&ray.relative_to(proxy.frame.pose))
                && first.is_none_or(|first| (hit.distance, proxy.id) < (first.distance, first.body))
            {
                let normal = proxy.frame.pose.rotation * hit.normal;
                first = Some(Hit {
                    body: proxy.id,
                    distance: hit.distance,
                    at: ray.at(hit.distance),
                    normal,
                });
            }
            first.map_or(ray.reach(), |first| first.distance)
        });
        first
    }
}
