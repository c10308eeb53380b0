//! A scene as lines that any renderer can draw.

use super::Scene;
use ninepin_collide::Aabb;
use ninepin_dynamics::Line;

impl Scene {
    /// Calls `draw` with [the lines of its physics](ninepin_dynamics::World::debug_lines), and with those of its rules,
    /// such as areas, gates and seats. Given bounds, it leaves out what is wholly outside them.
    pub fn debug_lines(&self, near: Option<Aabb>, mut draw: impl FnMut(Line)) {
        self.physics.debug_lines(near, &mut draw);
        let mut draw_if_near = |line: Line| {
            let bounds = Aabb::of_points(line.ends);
            if near.zip(bounds).is_none_or(|(near, bounds)| near.overlaps(&bounds)) {
                draw(line);
            }
        };
        self.in_use().for_each(|rule| (rule.outline)(self, &mut draw_if_near));
    }
}
