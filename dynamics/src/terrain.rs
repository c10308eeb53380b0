//! Editing a heightfield that is in a world.

use crate::{BodyId, Error, World, tuning};
use ninepin_collide::{Aabb, Cell, Shape};
use ninepin_fixed::{Fx, Pose, Vec3};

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
            return Err(Error::TooFewMaterials { named, given });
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
        for other in met {
            self.lift_onto(other, (&old, &shape), pose, changed.size().y);
        }
        Ok(bounds)
    }

    /// Raises a body that was over the old ground until it is clear of the new. That has risen by at most `rise`.
    fn lift_onto(
        &mut self,
        id: BodyId,
        (old, new): (&Shape, &Shape),
        ground: Pose,
        rise: Fx,
    ) -> Option<()> {
        let body = self.state.body(id)?;
        let (local, centre) = (body.pose().relative_to(ground), ground.to_local(body.centre()));
        old.height_at(centre.x, centre.z).is_none_or(|height| height <= centre.y).then_some(())?;
        let above = Pose { at: local.at + Vec3::Y * rise, ..local };
        let drop = |shape: &Shape| {
            shape.cast_shape(body.shape(), above, -Vec3::Y * rise).map_or(rise, |it| it.distance)
        };
        // It stays sunk as far as it was.
        let lift = Some(drop(old) - drop(new)).filter(|&lift| lift > tuning::TOUCH_GAP)?;
        let at = body.pose().at + ground.rotation * Vec3::Y * lift;
        self.set_pose(id, Pose { at, ..body.pose() }).ok()
    }
}
