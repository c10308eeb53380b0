//! Keeps a `continuous` body from passing through a still one.
//!
//! Contacts already look ahead along the velocity that a body has at the start of a tick. This
//! catches what they cannot: the speed that it gains in the solve. It sweeps a ball that lies inside
//! the body however that turns, so the body's centre never crosses a surface, and the next tick's
//! contact pushes it back out on the side that it came from.

use crate::index::{Index, ProxyId};
use ninepin_collide::contact::{ARM_BITS, NarrowPhase, Pair};
use ninepin_collide::{Aabb, Shape};
use ninepin_fixed::narrow::{project, to_fx};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// As much of `travel` as is clear.
pub(super) fn clear_travel(
    index: &Index,
    proxy: ProxyId,
    travel: Vec3,
    narrow: &mut NarrowPhase,
) -> Vec3 {
    let (centre, radius) =
        (index[proxy].frame.centre, (index[proxy].traits.inner_radius / 2).max(fx!(0.00051)));
    let Some(core) = (travel.length_bound() > radius).then(|| Shape::sphere(radius).ok()).flatten()
    else {
        return travel;
    };

    let mut share = Fx::ONE;
    for other in index.neighbours(proxy, &Aabb::around(centre, Vec3::splat(radius)).swept(travel)) {
        let other = &index[other];
        if other.awake || other.traits.is_dynamic() {
            continue;
        }
        let travel = other.frame.basis.turn_back_fx(travel);
        let pair = Pair {
            pose: Pose::at(other.frame.pose.to_local(centre)),
            centre: Vec3::ZERO,
            travel,
            margin: Fx::ZERO,
        };
        for manifold in narrow.collide(&other.traits.shape, &core, &pair) {
            let (gap, closing) =
                (to_fx(manifold.least_gap(), ARM_BITS), -project(manifold.normal.0, travel));
            // A core that is in already may go half of what is left before its centre is.
            let allowed = gap.max((gap + radius) / 2);
            if allowed > Fx::ZERO && closing > allowed {
                share = share.min(allowed / closing);
            }
        }
    }
    travel * share
}
