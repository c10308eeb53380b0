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
        let changed = self.state.unsensed.clone();
        let mut inside = std::mem::take(&mut self.scratch.pairs);
        self.find_inside(&changed, &mut inside);

        let has_moved = |id: &BodyId| changed.contains(id) || self.state.slot(*id).is_ok();
        let has_left =
            |pair: &&[BodyId; 2]| pair.iter().any(has_moved) && inside.binary_search(pair).is_err();
        for [sensor, body] in Vec::from_iter(self.state.sensed.iter().filter(has_left).copied()) {
            self.state.sensed.write().remove(&[sensor, body]);
            self.events.push(Event::Left { sensor, body });
        }
        for &[sensor, body] in &inside {
            if !self.state.sensed.contains(&[sensor, body]) {
                self.state.sensed.write().insert([sensor, body]);
                self.events.push(Event::Entered { sensor, body });
            }
        }
        self.scratch.pairs = inside;
        if !changed.is_empty() {
            self.state.unsensed = Default::default();
        }
    }

    /// Lists in order each sensor with each body in it, where either is awake or has been changed.
    fn find_inside(&self, changed: &BTreeSet<BodyId>, inside: &mut Vec<[BodyId; 2]>) {
        let index = &*self.index;
        inside.clear();
        let mut look = |one: &Proxy, other: &Proxy| {
            let (sensor, body) = if one.traits.sensor { (one, other) } else { (other, one) };
            inside.extend(self.is_inside(sensor, body).then_some([sensor.id, body.id]));
        };
        for pair in &index.pairs {
            let (one, other) = (&index[pair.proxies[0]], &index[pair.proxies[1]]);
            if (one.traits.sensor || other.traits.sensor)
                && one.frame.bounds.overlaps(&other.frame.bounds)
            {
                look(one, other);
            }
        }
        for one in changed.iter().filter_map(|&id| Some(&index[index.find(id)?])) {
            index.each_within(&one.frame.bounds, true, |other| {
                if index[other].can_sense(one) || one.can_sense(&index[other]) {
                    look(one, &index[other]);
                }
            });
        }
        inside.sort_unstable();
    }

    /// Whether a body is in a sensor now, or has just gone right through it.
    fn is_inside(&self, sensor: &Proxy, body: &Proxy) -> bool {
        let pose = |it: &Proxy| -> Pose {
            if it.awake { self.state.awake[it.slot as usize].pose } else { it.frame.pose }
        };
        let (before, now) =
            (body.frame.pose.relative_to(sensor.frame.pose), pose(body).relative_to(pose(sensor)));
        let (zone, shape, travel) = (&sensor.traits.shape, &body.traits.shape, now.at - before.at);
        let vehicle = body.traits.gear.as_ref().and_then(|_| self.vehicle(body.id));
        let mut wheels = vehicle.iter().flat_map(|it| it.wheels()).map(|wheel| wheel.solid());
        zone.separation(shape, now, Fx::ZERO).is_some()
            || wheels.any(|(tyre, pose)| zone.separation(tyre, now * pose, Fx::ZERO).is_some())
            || travel.length_bound() > body.traits.inner_radius
                && !self.state.sensed.contains(&[sensor.id, body.id])
                && zone.cast_shape(shape, before, travel).is_some_and(|hit| hit.distance > Fx::ZERO)
    }
}
