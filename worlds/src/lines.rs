//! A scene as lines that any renderer can draw.

use crate::Scene;
use ninepin_collide::Aabb;
use ninepin_dynamics::{Line, LineKind};
use ninepin_fixed::Vec3;

impl Scene {
    /// Calls `draw` with [the lines of its physics](ninepin_dynamics::World::debug_lines), and with those of its areas,
    /// gates and seats. Given bounds, it leaves out what is wholly outside them.
    pub fn debug_lines(&self, near: Option<Aabb>, mut draw: impl FnMut(Line)) {
        self.physics.debug_lines(near, &mut draw);
        let mut line = |ends: [Vec3; 2], kind| {
            let bounds = Aabb::of_points(ends);
            if near.zip(bounds).is_none_or(|(near, bounds)| near.overlaps(&bounds)) {
                draw(Line::new(ends, kind));
            }
        };
        self.outline_areas(&mut |ends| line(ends, LineKind::Area));
        self.outline_gates(&mut |ends| line(ends, LineKind::Gate));
        self.outline_seats(&mut |ends| line(ends, LineKind::Seat));
    }
}
