//! Arranging things in a container, by their bounds.

use crate::scene::{Part, PartId, Scene};
use ninepin_collide::Aabb;
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// Bounds may be this much out and still fit, since a quarter turn is not exact.
const SLOP: Fx = fx!(0.00001);

fn bounds_of(thing: &Part, pose: Pose) -> Aabb {
    thing
        .solid()
        .map_or(Aabb::around(pose.at, Vec3::ZERO), |shape| shape.local_bounds().at_pose(pose))
}

fn packed(holder: &Part) -> Vec<(PartId, Pose, Aabb)> {
    let placed = |thing: Part| {
        thing.record.parent.map(|(_, pose)| (thing.id(), pose, bounds_of(&thing, pose)))
    };
    holder.contents().filter_map(placed).collect()
}

/// The lowest place where a thing fits, in a corner of the inside or against what is there. It is turned only if it must be.
pub(super) fn find_room(holder: &Part, inside: Aabb, thing: &Part) -> Option<Pose> {
    let taken = packed(holder);
    let mut corners = vec![inside.min];
    for (.., Aabb { min, max }) in &taken {
        corners.extend([
            Vec3 { x: max.x, ..*min },
            Vec3 { z: max.z, ..*min },
            Vec3 { y: max.y, ..*min },
        ]);
    }
    sort_by_rank(&mut corners, |corner| [rank_of(corner.x), 0]);
    sort_by_rank(&mut corners, |corner| [corner.y, corner.z].map(rank_of));
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Quat::from_axis_angle(axis, Fx::PI / 2));
    [Quat::IDENTITY, y, x, z, y * x, y * z].into_iter().find_map(|rotation| {
        let own = bounds_of(thing, Pose::new(Vec3::ZERO, rotation));
        let fits = |corner: &&Vec3| {
            let there = own.shifted(**corner - own.min);
            inside.grown(SLOP).contains(&there) && taken.iter().all(|it| !cuts_into(&it.2, &there))
        };
        corners.iter().find(fits).map(|&corner| Pose::new(corner - own.min, rotation))
    })
}

fn cuts_into(a: &Aabb, b: &Aabb) -> bool {
    (0..3).all(|k| a.min[k] + SLOP < b.max[k] && b.min[k] + SLOP < a.max[k])
}

/// Lets each thing in a container down onto whatever is still under it.
pub(super) fn settle_contents(scene: &mut Scene, holder: PartId, inside: Aabb) {
    let mut all = scene.part(holder).map(|holder| packed(&holder)).unwrap_or_default();
    sort_by_rank(&mut all, |(id, _, bounds)| [rank_of(bounds.min.y), id.0.into()]);
    for k in 0..all.len() {
        let (id, pose, own) = all[k];
        let shaft = Aabb { min: Vec3 { y: inside.min.y, ..own.min }, ..own };
        let tops = all[..k].iter().filter(|it| cuts_into(&it.2, &shaft)).map(|it| it.2.max.y);
        let drop = Vec3::Y * (tops.fold(inside.min.y, Fx::max) - own.min.y);
        all[k].2 = own.shifted(drop);
        scene.records_mut().set_local(id, Pose { at: pose.at + drop, ..pose });
    }
}
