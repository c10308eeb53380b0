//! Sensors.

use crate::index::Proxy;
use crate::{BodyId, Event, World};
use ninepin_fixed::{Fx, Pose};
use std::collections::BTreeSet;

impl World {
    /// Has the next step look at a body that a call has changed, though it may be asleep.
    pub(crate) fn mark_unsensed(&mut self, id: BodyId) {
        if !self.index.sensors.is_empty() || !self.state.sensed.is_empty() {
            self.state.unsensed.write().insert(id);
        }
    }

    /// It runs when the bodies have moved, and their frames are still where they began.
    pub(super) fn sense(&mut self) {
        if self.index.sensors.is_empty()
            && self.state.sensed.is_empty()
            && self.state.unsensed.is_empty()
        {
            return;
        }
        let (index, changed) = (&*self.index, self.state.unsensed.clone());
        let mut pairs =
            Vec::from_iter(index.pairs.iter().map(|pair| pair.proxies).filter(|pair| {
                let [one, other] = pair.map(|proxy| &index[proxy]);
                (one.traits.sensor || other.traits.sensor)
                    && one.frame.bounds.overlaps(&other.frame.bounds)
            }));
        for proxy in changed.iter().filter_map(|&id| index.find(id)) {
            let matters =
                |other: &Proxy| other.can_sense(&index[proxy]) || index[proxy].can_sense(other);
            pairs.extend(
                index
                    .within(&index[proxy].frame.bounds, matters)
                    .into_iter()
                    .map(|other| [proxy, other]),
            );
        }
        let inside = BTreeSet::from_iter(pairs.into_iter().filter_map(|pair| {
            let [one, other] = pair.map(|proxy| &index[proxy]);
            let (sensor, body) = if one.traits.sensor { (one, other) } else { (other, one) };
            self.is_inside(sensor, body).then_some([sensor.id, body.id])
        }));

        let has_moved = |id: &BodyId| changed.contains(id) || self.state.slot(*id).is_ok();
        let has_left = |pair: &&[BodyId; 2]| pair.iter().any(has_moved) && !inside.contains(*pair);
        for [sensor, body] in Vec::from_iter(self.state.sensed.iter().filter(has_left).copied()) {
            self.state.sensed.write().remove(&[sensor, body]);
            self.events.push(Event::Left { sensor, body });
        }
        for [sensor, body] in inside {
            if !self.state.sensed.contains(&[sensor, body]) {
                self.state.sensed.write().insert([sensor, body]);
                self.events.push(Event::Entered { sensor, body });
            }
        }
        if !changed.is_empty() {
            self.state.unsensed = Default::default();
        }
    }

    /// Whether a body is in a sensor now, or has just gone right through it.
    fn is_inside(&self, sensor: &Proxy, body: &Proxy) -> bool {
        let pose = |it: &Proxy| -> Pose {
            if it.awake { self.state.awake[it.slot as usize].pose } else { it.frame.pose }
        };
        let (before, now) =
            (body.frame.pose.relative_to(sensor.frame.pose), pose(body).relative_to(pose(sensor)));
        let (zone, shape, travel) = (&sensor.traits.shape, &body.traits.shape, now.at - before.at);
        zone.separation(shape, now, Fx::ZERO).is_some()
            || travel.length_bound() > body.traits.inner_radius
                && !self.state.sensed.contains(&[sensor.id, body.id])
                && zone.cast_shape(shape, before, travel).is_some_and(|hit| hit.distance > Fx::ZERO)
    }
}
