//! Editing a heightfield that is in a world.

use crate::index::Proxy;
use crate::{Body, BodyId, Error, World, tuning};
use ninepin_collide::{Aabb, Cell, Shape};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::collections::BTreeSet;

/// A body lies on another if the normal between them has this much of up. Otherwise it is beside that one.
const LEAST_BEARING: Fx = fx!(0.1);

impl World {
    /// Changes the heights of a body whose shape is a heightfield. `height` is given each vertex whose x and z are in `area`, and gives
    /// its new y. All of those are in the body's own frame.
    ///
    /// What lies there wakes, and what the ground has risen into is lifted onto it. That, a snapshot and a hash all cost what has
    /// changed. It gives bounds in the world that hold that, if anything has.
    pub fn edit_heights(
        &mut self,
        id: BodyId,
        area: Aabb,
        mut height: impl FnMut(Vec3) -> Fx,
    ) -> Result<Option<Aabb>, Error> {
        let edited = self.body(id)?.shape().with_heights_in(area, &mut height)?;
        edited.map(|(shape, changed)| self.reshape(id, shape, changed)).transpose()
    }

    /// The same for its holes and materials. `edit` is given each cell whose middle is in `area`, with that middle.
    pub fn edit_cells(
        &mut self,
        id: BodyId,
        area: Aabb,
        mut edit: impl FnMut(Vec3, &mut Cell),
    ) -> Result<Option<Aabb>, Error> {
        let edited = self.body(id)?.shape().with_cells_in(area, &mut edit)?;
        edited.map(|(shape, changed)| self.reshape(id, shape, changed)).transpose()
    }

    /// Gives a body a shape that differs from its own only within some bounds in its frame.
    fn reshape(&mut self, id: BodyId, shape: Shape, changed: Aabb) -> Result<Aabb, Error> {
        let body = self.body(id)?;
        let (pose, old) = (body.pose(), body.shape().clone());
        let mut spec = body.traits.spec.clone();
        let (named, given) = (shape.material_count(), spec.materials.len().max(1));
        if named > given.max(old.material_count()) {
            return Err(Error::NoSuchMaterial { index: named - 1, given });
        }
        spec.shape = shape.clone();
        let (key, traits) = self.state.traits.find(&spec)?;
        self.state.traits.acquire(key, &traits);
        if let Some(record) = self.state.bodies.get_mut(id.0) {
            let old_key = std::mem::replace(&mut record.traits, key);
            self.state.traits.release(old_key);
        }
        self.index.update(&self.state, id);

        let bounds = changed.at_pose(pose);
        self.note_rebuilt(bounds);
        let near = bounds.grown(tuning::CONTACT_MARGIN.1);
        self.state.softs.wake_within(&near);
        let own = self.index.find(id).ok_or(Error::NoSuchBody(id))?;
        let met = self.index.neighbours(own, &near).into_iter().map(|it| &self.index[it]);
        let met = Vec::from_iter(met.map(|it| it.id));
        met.iter().for_each(|&other| _ = self.wake(other));
        let is_stale =
            |it: &crate::contact::Contact| it.a == id && met.binary_search(&it.b).is_ok();
        if self.state.contacts.iter().any(is_stale) {
            self.state
                .contacts
                .write()
                .iter_mut()
                .filter(|it| is_stale(it))
                .for_each(|it| it.made_at = None);
        }
        let rising = Rising { old: &old, new: &shape, pose, most: changed.size().y };
        let buried =
            met.into_iter().filter_map(|it| Some((rising.lift_of(self.state.body(it)?)?, it)));
        self.lift(buried.collect(), pose.rotation * Vec3::Y);
        self.state
            .softs
            .lift(&near, pose.rotation * Vec3::Y, &|at, radius| rising.lift_at(at, radius));
        Ok(bounds)
    }

    /// Moves some bodies up, each by its own distance. What is jointed to one goes as far, and what lies on one as far as it must.
    fn lift(&mut self, mut pending: Vec<(Fx, BodyId)>, up: Vec3) {
        let mut lifted = BTreeSet::new();
        // The farthest goes first, so none has to go twice.
        while let Some(next) = (0..pending.len()).max_by_key(|&k| pending[k]) {
            let (lift, id) = pending.swap_remove(next);
            let Some(own) = self.index.find(id).filter(|_| lifted.insert(id)) else { continue };
            let whole = self.assembly(id).ok().filter(|it| !it.is_anchored());
            let jointed = whole.iter().flat_map(|it| it.bodies()).filter(|it| !lifted.contains(it));
            pending.extend(jointed.map(|&it| (lift, it)));

            let Proxy { frame, traits, .. } = &self.index[own];
            let (pose, way) = (frame.pose, frame.bounds.swept(up * lift));
            for other in self.index.neighbours(own, &way) {
                let other = &self.index[other];
                let (from, travel) =
                    (pose.relative_to(other.frame.pose), other.frame.pose.rotation.inverse() * up);
                let is_loose = other.traits.is_dynamic() && !lifted.contains(&other.id);
                let hit = is_loose
                    .then(|| other.traits.shape.cast_shape(&traits.shape, from, travel * lift));
                let hit = hit.flatten().filter(|it| it.normal.dot(travel) < -LEAST_BEARING);
                pending.extend(hit.map(|it| (lift - it.distance, other.id)));
            }
            self.set_pose(id, Pose { at: pose.at + up * lift, ..pose }).ok();
        }
    }
}

/// A heightfield as it was and as it is.
struct Rising<'s> {
    old: &'s Shape,
    new: &'s Shape,
    pose: Pose,
    /// No height has risen by more.
    most: Fx,
}

impl Rising<'_> {
    /// How far a body that was over the old ground must go up to be clear of the new.
    fn lift_of(&self, body: Body) -> Option<Fx> {
        let (local, centre) =
            (body.pose().relative_to(self.pose), self.pose.to_local(body.centre()));
        self.old
            .height_at(centre.x, centre.z)
            .is_none_or(|height| height <= centre.y)
            .then_some(())?;
        let above = Pose { at: local.at + Vec3::Y * self.most, ..local };
        let drop = |shape: &Shape| {
            let hit = shape.cast_shape(body.shape(), above, -Vec3::Y * self.most);
            hit.map_or(self.most, |it| it.distance)
        };
        // It stays sunk as far as it was.
        Some(drop(self.old) - drop(self.new)).filter(|&lift| lift > tuning::TOUCH_GAP)
    }

    /// The same for a particle.
    fn lift_at(&self, place: Vec3, radius: Fx) -> Option<Fx> {
        let Vec3 { x, y, z } = self.pose.to_local(place);
        let (was, is) = (self.old.height_at(x, z)?, self.new.height_at(x, z)?);
        Some((is - was).min(is + radius - y)).filter(|&lift| lift > Fx::ZERO && y + radius >= was)
    }
}
