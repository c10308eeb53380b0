//! Waking a vehicle whose wheels are disturbed. They have no contacts, so nothing else would.

use crate::index::Proxy;
use crate::{World, tuning};
use ninepin_fixed::Fx;

impl World {
    /// Whether a body has wheels, and any of them is on another body or is touched from below by it.
    pub(crate) fn has_wheel_on(&self, own: &Proxy, other: &Proxy) -> bool {
        let Some((gear, state)) = own.traits.gear.as_ref().zip(self.state.vehicles.get(own.id.0))
        else {
            return false;
        };
        let (floor, steering) = (self.floor(other), state.steering.direction());
        gear.corners.iter().zip(&state.wheels).any(|(corner, wheel)| {
            let heading = gear.heading_of(&corner.def, steering);
            let mut cast = corner.cast(own.frame.pose.at, &own.frame.basis, heading);
            cast.reach = corner.def.suspension.rise - wheel.rise + tuning::GROUP_GAP;
            wheel.patch.is_some_and(|patch| patch.body == other.id)
                || wheel.is_on
                    && !floor.is_debris_to(corner, gear)
                    && floor.meet(&cast, Fx::ZERO).is_some()
        })
    }

    /// Wakes each sleeping vehicle that has a wheel on something awake.
    pub(crate) fn wake_vehicles_on_what_moves(&mut self) {
        if self.state.vehicles.is_empty() {
            return;
        }
        self.index.find_pairs(&self.crew);
        let mut woken = Vec::new();
        for pair in self.index.pairs.iter().filter(|_| self.index.has_pair_with_sleeper) {
            let [one, other] = pair.proxies.map(|proxy| &self.index[proxy]);
            let (own, floor) = if one.is_sleeper() { (one, other) } else { (other, one) };
            if own.is_sleeper()
                && own.traits.gear.is_some()
                && own.frame.bounds.overlaps(&floor.frame.bounds)
                && own.can_meet(floor)
                && self.has_wheel_on(own, floor)
            {
                woken.push(own.id);
            }
        }
        self.wake_groups_of(woken);
    }
}
