//! A convex shape against a surface of triangles, with no bumps at its inner edges.
//!
//! Seen alone, a triangle has three sharp edges for a body to catch on. So a normal that comes from
//! an edge or a corner counts only if no neighbouring vertex stands out further in that direction.
//! Otherwise the edge is buried in the surface, and the triangle pushes along its own normal alone.

use super::Grid;
use super::clip::{self, Touches};
use super::convex::{Convex, Proximity};
use super::patches::Patches;
use super::sweep::{Meeting, Sweep};
use crate::piece::Surface;
use ninepin_fixed::narrow::{Dir, I3, UNIT, project};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// One triangle on a pair's grid.
pub(super) struct Triangle<'a> {
    corners: [I3; 3],
    /// On the side from which its corners go anticlockwise.
    front: Dir,
    /// The corners again, and the pose that brings their neighbours beside them.
    places: [Vec3; 3],
    pose: Pose,
    surface: Surface<'a>,
}

/// How the surface about a triangle's foremost corner, edge or face lies to a normal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Burial {
    /// It all falls away.
    Exposed,
    /// Some of it rises by under 30°, so a neighbour has nearly this normal and makes the contact.
    Shallow,
    Deep,
}

impl<'a> Triangle<'a> {
    pub fn new(
        places: [Vec3; 3],
        surface: Surface<'a>,
        pose: Pose,
        grid: Grid,
    ) -> Option<Triangle<'a>> {
        let corners = places.map(|place| grid.point(place));
        let front = (corners[1] - corners[0]).cross(corners[2] - corners[0]).direction()?;
        Some(Triangle { corners, front, places, pose, surface })
    }

    /// Ground pushes upward. Any other surface pushes toward the side that B's middle is on.
    pub fn collide(&self, b: &Convex, sweep: &Sweep, patches: &mut Patches) {
        let (is_ground, base) = (self.surface.is_one_sided(), self.corners[0]);
        let is_behind = !is_ground && self.front.along(b.middle() - base) < 0;
        let up = if is_behind { -self.front } else { self.front };
        let lowest = b.support(-up);
        let height = up.along(lowest - base) - b.radius;
        if height - sweep.closing(up, UNIT) > sweep.margin
            || up.along(b.support(up) - base) + b.radius < 0
        {
            return;
        }
        let triangle = Convex::triangle(self.corners, self.front);
        let on_face = |time: i32| clip::overlap(&triangle, &sweep.advanced(b, time), up);
        // A box that overhangs the top of a wall is far past the plane of its side, but not in it.
        let is_square_on = self.is_under(b.middle());
        let depth_is_real = is_ground || is_square_on;
        let mut push_up = |time: i32, touches: &[clip::Touch]| {
            let Some(distance) = touches.iter().map(|touch| touch.gap).min() else { return };
            let meeting =
                Meeting { time, proximity: Proximity { normal: up, distance, witness: None } };
            let is_lip = || !depth_is_real && sweep.is_lip(&triangle, b, &meeting, touches);
            if !sweep.is_bridged(&triangle, b, up) && !is_lip() {
                patches.add(sweep, up, time, touches);
            }
        };
        if height <= sweep.margin
            && self.is_under(lowest)
            && (depth_is_real || height > -2 * sweep.overlap)
        {
            let mut touches = on_face(0);
            if touches.iter().all(|touch| touch.gap > height + sweep.overlap / 8) {
                touches.push(clip::Touch { on_b: lowest - up * b.radius, gap: height });
            }
            return push_up(0, &touches);
        }

        let Ok(meeting) = sweep.approach(&triangle, b, None) else { return };
        let normal = meeting.proximity.normal;
        let is_from_below = is_ground && normal.cos(up) <= -UNIT / 4;
        let burial = if is_from_below { Burial::Deep } else { self.burial(normal) };
        let mut now = if burial == Burial::Exposed { Touches::new() } else { on_face(0) };
        // What is sunk into an edge and not under the face would meet nothing else.
        let is_sunk_at_edge = meeting.proximity.distance < -sweep.overlap * 3 / 2
            && !is_from_below
            && now.iter().all(|touch| touch.gap >= 0);
        if burial == Burial::Exposed || is_sunk_at_edge {
            let mut touches =
                clip::touches(&triangle, &sweep.advanced(b, meeting.time), &meeting.proximity);
            if !sweep.is_bridged(&triangle, b, normal)
                && !sweep.is_lip(&triangle, b, &meeting, &touches)
            {
                // The slant of a buried edge would throw a ball or a wheel that rolls over it. So would a point that is not under its
                // centre, since its spin carries that up or down.
                let is_nearly_up = burial == Burial::Shallow && normal.cos(up) > UNIT - UNIT / 32;
                let is_on_its_side = b.basis.0[1].cos(up).abs() < UNIT / 2;
                let radius = if is_on_its_side { b.side_radius() } else { b.radius };
                let pushed = if is_nearly_up && radius > 0 { up } else { normal };
                for touch in &mut touches {
                    touch.on_b = touch.on_b + normal * radius - pushed * radius;
                }
                patches.add(sweep, pushed, meeting.time, &touches);
            }
            return;
        }
        if !is_square_on {
            keep_real_depths(&mut now, &meeting, burial, sweep.overlap);
        }
        push_up(0, &now);
        // What is clear of the plane now and will be over the triangle must stay clear of it.
        let closing = sweep.closing(up, UNIT);
        if closing > 0 {
            let mut later = on_face(UNIT);
            later.retain(|touch| touch.gap + closing >= -sweep.overlap);
            push_up(UNIT, &later);
        }
    }

    fn is_under(&self, point: I3) -> bool {
        let Triangle { corners, front, .. } = self;
        (0..3).all(|k| {
            (corners[(k + 1) % 3] - corners[k]).cross(point - corners[k]).dot(front.0) >= 0
        })
    }

    fn burial(&self, normal: Dir) -> Burial {
        let rise = |offset: Vec3| {
            let (height, size) = (project(normal.0, offset), offset.largest_component());
            // It must stand out by more than rounding, and by an angle of more than 1/8192.
            let stands_out = height > fx!(0.0000001) + size / 8192;
            match stands_out {
                false => Burial::Exposed,
                true if height * 2 < size => Burial::Shallow,
                true => Burial::Deep,
            }
        };
        let height = |k: &usize| -> Fx { project(normal.0, self.places[*k]) };
        let top = (0..3).max_by_key(height).unwrap_or(0);
        // The normal to a cylinder's curve may be out by 1/2,000.
        let is_level = |k: &usize| {
            let edge = self.places[top] - self.places[*k];
            project(normal.0, edge) <= fx!(0.0000001) + edge.largest_component() / 1024
        };
        let mut level = [(top + 1) % 3, (top + 2) % 3].into_iter().filter(is_level);
        let (other, mut burial) = (level.next().unwrap_or(top), Burial::Exposed);
        if level.next().is_none() {
            self.surface.beside(top, other, |at| {
                burial = burial.max(rise(self.pose * at - self.places[top]))
            });
        }
        burial
    }
}

/// Depths under a triangle's plane can be far more than the shape overlaps the triangle itself.
/// Those go, unless it truly is pierced, and then they are cut down to that.
fn keep_real_depths(touches: &mut Touches, meeting: &Meeting, burial: Burial, slop: i32) {
    let distance = meeting.proximity.distance.min(0);
    let is_pierced = burial == Burial::Deep && distance < -slop * 3 / 2;
    touches.retain(|touch| {
        let is_real = touch.gap / 2 >= distance - slop;
        touch.gap = if is_real { touch.gap } else { distance };
        is_real || is_pierced
    });
}
