//! Chairs that rock while they are sat in, about their origins, as a sine of the tick. They start and stop
//! only as that passes through zero, so they never jolt.

use super::{Rocking, Seats};
use crate::rules::beings::Mode;
use crate::scene::{PartId, Scene, share_of};
use ninepin_fixed::{Fx, Pose, Quat};
use smallvec::SmallVec;

impl Rocking {
    fn is_level(&self, tick: u64) -> bool {
        tick.is_multiple_of(self.half_period.into())
    }

    fn turn(&self, tick: u64) -> Quat {
        let half = u64::from(self.half_period.max(1));
        let sine = (Fx::PI * share_of((tick % half) as u32, self.half_period)).sin();
        let sine = if (tick / half).is_multiple_of(2) { sine } else { -sine };
        Quat::from_rotation_vector(self.axis * (self.angle * sine))
    }
}

/// A seat's pose as it would be if it did not rock.
pub(super) fn seat_at_rest(scene: &Scene, seat: PartId) -> Option<Pose> {
    let part = scene.part(seat).ok()?;
    Some(match (scene.rule::<Seats>().rocked.get(seat.0), part.parent()) {
        (Some(&rest), Some(parent)) => parent.pose() * rest,
        (Some(&rest), None) => rest,
        (None, _) => part.pose(),
    })
}

pub(crate) fn rock_seats(scene: &mut Scene) {
    if scene.rule::<Seats>().all.is_empty() {
        return;
    }
    let tick = scene.tick();
    let rocking = |scene: &Scene, seat: u32| scene.rule::<Seats>().all.get(seat)?.rocking;
    let seated = scene.beings().filter(|being| being.mode() == Mode::Seated);
    let sat_in =
        SmallVec::<[PartId; 16]>::from_iter(seated.filter_map(|being| Some(being.seat()?.id())));
    for &seat in &sat_in {
        let starts = rocking(scene, seat.0).is_some_and(|it| it.is_level(tick));
        let Some(part) = scene.part(seat).ok().filter(|_| starts) else { continue };
        if scene.rule::<Seats>().rocked.get(seat.0).is_none() {
            let rest = part.parent().map_or(part.pose(), |it| part.pose().relative_to(it.pose()));
            scene.rule_mut::<Seats>().rocked.insert(seat.0, rest);
        }
    }
    for (seat, &rest) in scene.rule::<Seats>().rocked.clone().iter() {
        let Some(rocking) = rocking(scene, seat) else { continue };
        scene.pose_locally(PartId(seat), Pose::new(rest.at, rest.rotation * rocking.turn(tick)));
        if rocking.is_level(tick) && !sat_in.contains(&PartId(seat)) {
            scene.rule_mut::<Seats>().rocked.remove(seat);
        }
    }
}
