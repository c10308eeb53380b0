//! The rows that a joint has in an impact: one for each way that is locked, at its limit, or held by a motor.
//!
//! Each keeps the speed that it had. A blow is over before a spring can act, and a motor gives it a millisecond's force. Cones,
//! gears, racks and pulleys have no rows here, so the solver takes up their part afterward.

use super::impulses::{Impulses, Law};
use super::paths::Path;
use crate::Dof;
use crate::index::Index;
use crate::joint::{Angles, reduced_mass};
use crate::step::ActiveJoint;
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// A way that is this near to its limit is at it, in metres or radians.
const AT_LIMIT: Fx = fx!(0.001);
/// An impulse that stands for no bound.
const BOUNDLESS: Fx = fx!(1000000);

/// `movers` gives each end's place among those of `impulses`, and `twist` is the joint's as the slice began.
pub(super) fn add_rows(
    (joint, twist): (&ActiveJoint, Fx),
    movers: [Option<usize>; 2],
    (index, paths, time): (&Index, &[Path], Fx),
    impulses: &mut Impulses,
) {
    let def = &joint.spec.def;
    let [(first, from), (second, to)] = [0, 1].map(|k| {
        let (pose, centre) = match joint.proxies[k].map(|it| &index[it]) {
            Some(body) if body.awake => {
                let path = &paths[body.slot as usize];
                (path.motion(body, time, time).pose, path.centre(time))
            }
            Some(body) => (body.frame.pose, body.frame.centre),
            None => (Pose::IDENTITY, Vec3::ZERO),
        };
        (pose * joint.spec.frames()[k], centre)
    });
    let kilograms =
        reduced_mass(movers.map(|it| it.map_or(Fx::ZERO, |it| impulses.movers[it].kilograms)));
    let (apart, angles) = (second.at - first.at, Angles::new(first.rotation, second.rotation));
    for (dof, (min, max)) in Dof::ALL.into_iter().zip(def.ranges).filter(|_| !def.is_coupling()) {
        let axis = first.rotation * [Vec3::X, Vec3::Y, Vec3::Z][dof as usize % 3];
        let pushing = |way: Vec3, on_first: Vec3| {
            [[-way, way.cross(on_first - from)], [way, (second.at - to).cross(way)]]
        };
        let (position, [of_first, of_second]) = match dof {
            Dof::X if def.is_distance => {
                (apart.length(), pushing(apart.normalized().unwrap_or_default(), first.at))
            }
            Dof::X | Dof::Y | Dof::Z => (axis.dot(apart), pushing(axis, second.at)),
            Dof::Twist => (angles.twist(twist), [[Vec3::ZERO, -axis], [Vec3::ZERO, axis]]),
            _ => {
                let angle = angles.swing()[usize::from(dof == Dof::SwingZ)];
                (angle, [[Vec3::ZERO, -axis], [Vec3::ZERO, axis]])
            }
        };
        let held = def.motor_of(dof).map_or(Fx::ZERO, |motor| {
            motor.max_force.div_up_to(kilograms, BOUNDLESS * 1000) / 1000
        });
        let low = if min == max || position + AT_LIMIT >= max { -BOUNDLESS } else { -held };
        let high = if min == max || position - AT_LIMIT <= min { BOUNDLESS } else { held };
        if low < high {
            let sides = [(movers[0], of_first), (movers[1], of_second)];
            impulses.add(Law::Bounded(low, high), sides, Fx::ZERO);
        }
    }
}
