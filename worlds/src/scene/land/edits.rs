//! Changing the land while a match runs.

use crate::scene::{Error, Scene};
use ninepin_collide::{Aabb, Cell, Ray, Shape};
use ninepin_dynamics::{BodyId, BodyKind, Filter, Hit, limits};
use ninepin_fixed::{Fx, Vec3, fx};

/// A home that is no deeper than this in a surface, in metres, is on it.
const SUNK: Fx = fx!(0.05);

/// A message: the land has changed within some bounds. A rule takes along what it has standing there.
pub(crate) struct LandEdited {
    pub bounds: Aabb,
    old: Shape,
    origin: Vec3,
}

impl LandEdited {
    /// The land's height at a place as it was, and as it is.
    pub fn heights_at(&self, scene: &Scene, place: Vec3) -> Option<[Fx; 2]> {
        let own = place - self.origin;
        Some([
            self.origin.y + self.old.height_at(own.x, own.z)?,
            scene.land_height(place.x, place.z)?,
        ])
    }
}

impl Scene {
    /// Changes the land's heights. `height` is given each of its vertices that is within `radius` of `centre` as seen from above, and
    /// gives that vertex's new y.
    ///
    /// What lies there wakes, and what the ground has risen into is lifted onto it. An edit, and each later snapshot and hash, cost what
    /// has changed and not the whole land.
    #[doc(alias("terrain", "deform", "set_heights"))]
    pub fn edit_land(
        &mut self,
        centre: Vec3,
        radius: Fx,
        mut height: impl FnMut(Vec3) -> Fx,
    ) -> Result<(), Error> {
        self.edit_heights(centre, radius, &mut height)
    }

    /// The same for its holes and materials. `edit` is given each cell whose middle is within that circle, with that middle.
    pub fn edit_land_cells(
        &mut self,
        centre: Vec3,
        radius: Fx,
        mut edit: impl FnMut(Vec3, &mut Cell),
    ) -> Result<(), Error> {
        let (land, origin, area) = self.land_about(centre, radius)?;
        self.edit_with(|scene| {
            scene.physics.edit_cells(land, area, |at, cell| {
                if is_within(origin + at - centre, radius) {
                    edit(origin + at, cell);
                }
            })
        })
    }

    /// Digs a crater, which is `depth` deeper at its middle than the land was. A negative depth raises a mound.
    ///
    /// At a distance d from the middle the land sinks by depth × (1 − (d / radius)²)², so the rim has no edge.
    #[doc(alias = "crater")]
    pub fn dig(&mut self, centre: Vec3, radius: Fx, depth: Fx) -> Result<(), Error> {
        limits::DEPTH.check(depth)?;
        self.edit_heights(centre, radius, &mut |at| {
            let share = (at - centre).level() / radius.max(Fx::ULP);
            let left = (Fx::ONE - share.dot(share)).max(Fx::ZERO);
            at.y - depth * left * left
        })
    }

    /// The land's cell under a place. `None` past its edge, or with no land.
    pub fn land_cell(&self, x: Fx, z: Fx) -> Option<Cell> {
        let land = self.land()?;
        land.shape().cell_at(x - land.pose().at.x, z - land.pose().at.z)
    }

    fn edit_heights(
        &mut self,
        centre: Vec3,
        radius: Fx,
        height: &mut dyn FnMut(Vec3) -> Fx,
    ) -> Result<(), Error> {
        let (land, origin, area) = self.land_about(centre, radius)?;
        let own = |at: Vec3| {
            if is_within(origin + at - centre, radius) {
                height(origin + at) - origin.y
            } else {
                at.y
            }
        };
        self.edit_with(|scene| scene.physics.edit_heights(land, area, own))
    }

    /// The land's body, its origin, and the square about a circle in its frame.
    fn land_about(&self, centre: Vec3, radius: Fx) -> Result<(BodyId, Vec3, Aabb), Error> {
        let land = self.land().ok_or(Error::NoLand)?;
        limits::check_place(centre)?;
        limits::RADIUS.check(radius)?;
        Ok((land.id(), land.pose().at, Aabb::around(centre - land.pose().at, Vec3::splat(radius))))
    }

    fn edit_with(
        &mut self,
        edit: impl FnOnce(&mut Scene) -> Result<Option<Aabb>, ninepin_dynamics::Error>,
    ) -> Result<(), Error> {
        let (old, origin) =
            self.land().map(|it| (it.shape().clone(), it.pose().at)).ok_or(Error::NoLand)?;
        if let Some(bounds) = edit(self)? {
            let edit = self.send(LandEdited { bounds, old, origin });
            self.move_homes_with_land(&edit);
        }
        Ok(())
    }

    /// Takes the home of each dynamic body and being up or down with the land. One over a static solid, such as a table,
    /// stays there until the land is over it.
    fn move_homes_with_land(&mut self, edit: &LandEdited) {
        let (mut moved, land) = (Vec::new(), self.land().map(|it| it.id()));
        for part in self.parts() {
            let home = part.record.home.at;
            let column = Aabb::around(Vec3 { y: edit.bounds.min.y, ..home }, Vec3::ZERO);
            if !edit.bounds.overlaps(&column) || part.record.home_on.is_some() {
                continue;
            }
            let is_loose = part.is_character() || part.body_def_kind() == Some(BodyKind::Dynamic);
            let Some([was, is]) = edit.heights_at(self, home) else { continue };
            let is_table = |hit: &Hit| {
                Some(hit.body) != land
                    && self.physics.body(hit.body).is_ok_and(|it| it.kind() == BodyKind::Static)
            };
            if is_loose && is != was && home.y >= was - SUNK {
                let down = Ray::new(home + Vec3::Y * SUNK, -Vec3::Y, home.y + SUNK - was);
                let table = self.physics.cast_ray_where(down, Filter::ALL, is_table);
                let rise = table.map_or(is - was, |table| (is - table.at.y).max(Fx::ZERO));
                moved.push((part.id(), rise));
            }
        }
        moved.into_iter().for_each(|(id, rise)| self.state.parts.raise_home(id, rise));
    }
}

fn is_within(offset: Vec3, radius: Fx) -> bool {
    offset.level().wide_dot(offset.level()) <= radius.wide_mul(radius)
}
