//! Asking physics whether a walker can stand at a place. Places are on a chart, where up is +y.
//!
//! The ground is what a ray meets that starts just over the walker's last footing, so each level of a building is found by itself.
//! Its room is a cylinder from a step over the ground to its head. On a ramp or on stairs the ground itself rises into that. It
//! then needs a disc that lies along the slope, and the part of the cylinder that is over the disc.

use super::Walker;
use crate::rules::roaming::chart::Projection;
use crate::scene::{MAX_NESTING, Part, PartId, Scene};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{Body, BodyId, BodyKind, Filter, Hit};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};
use smallvec::SmallVec;
use std::cell::Cell;

/// The least upward part of the normal of any ground, however gentle it is on the whole. It is the cosine of 50°.
const FOOTHOLD: Fx = fx!(0.64);
/// A rise of more than a step is looked at this closely, to tell stairs from a wall.
const TREAD: Fx = fx!(0.15);
/// Its feet are this share of its radius from its middle, and each needs ground.
const FEET: Fx = fx!(0.75);
/// A foot bridges a gap, as between two planks, by this share of its radius each way.
const SOLE: Fx = fx!(0.4);
const SIDES: [Vec3; 4] = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];

#[derive(Clone, Copy)]
pub(in super::super) struct Ground {
    pub at: Vec3,
    normal: Vec3,
    is_land: bool,
}

/// Why a walker cannot stand somewhere. It has the level offset that may mend that.
pub(in super::super) struct Misfit(pub Option<Vec3>);

/// What is in a walker's way beside the solids that are at rest.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(in super::super) struct Company {
    /// The part that walks, which is never in its own way.
    pub own: Option<PartId>,
    /// Places to keep from, each with how far.
    pub kept_from: Vec<(Vec3, Fx)>,
}

pub(in super::super) struct Probe<'s> {
    pub scene: &'s Scene,
    pub walker: Walker,
    pub stride: Fx,
    /// A ray is one unit, and a test of room is two.
    pub spent: Cell<i32>,
    projection: Option<Projection>,
    pub company: &'s Company,
    filter: Filter,
    room: Fx,
    /// From a step over the ground to its head.
    column: Shape,
}

impl<'s> Probe<'s> {
    pub fn new(
        scene: &'s Scene,
        projection: Option<Projection>,
        walker: Walker,
        company: &'s Company,
    ) -> Option<Probe<'s>> {
        let walker = walker.bounded();
        let own = company.own.and_then(|id| scene.part(id).ok()?.body());
        let filter = own.map_or(Filter::ALL, |it| Filter::ALL.in_realm(it.realm()).except(it.id()));
        let (room, stride, spent) = (walker.room(), walker.stride(), Cell::new(0));
        let column = Shape::cylinder(room, walker.height - walker.step).ok()?;
        Some(Probe { scene, walker, stride, spent, projection, company, filter, room, column })
    }

    /// The same for a walker that squeezes out of a tight or steep place. It keeps its room only if `keeps_room`.
    pub fn relaxed(&self, keeps_room: bool) -> Option<Probe<'s>> {
        let radius = if keeps_room { self.walker.radius } else { Fx::ZERO };
        let walker = Walker { radius, gradient: Fx::ONE, ..self.walker };
        let squeezing = Walker { span: Fx::ZERO, wade: fx!(1000), ..walker };
        Probe::new(
            self.scene,
            self.projection,
            if keeps_room { walker } else { squeezing },
            self.company,
        )
    }

    /// Whether a place is as good as one between two where the walker fits.
    pub fn nearly_fits(&self, ground: &Ground) -> bool {
        let Walker { radius, gradient, .. } = self.walker;
        let walker = Walker {
            radius: radius - self.stride / 2,
            gradient: gradient * fx!(1.1),
            ..self.walker
        };
        Probe::new(self.scene, self.projection, walker, self.company)
            .is_some_and(|it| it.fit(ground).is_ok())
    }

    /// The nearest place to one that it does not fit at, if a short way out of a wall or back from an edge gives one.
    pub fn back_from(&self, mut ground: Ground) -> Option<Vec3> {
        for _ in 0..4 {
            match self.fit(&ground) {
                Ok(()) => return Some(ground.at),
                Err(Misfit(way)) => ground = self.step(ground.at, ground.at + way?)?,
            }
        }
        None
    }

    /// Whether its body, with no room to spare, is clear of the solids there.
    pub fn is_clear_at(&self, at: Vec3) -> bool {
        let Walker { radius, height, step, .. } = self.walker;
        let pose = Pose::at(at + Vec3::Y * (step + height) / 2);
        Shape::cylinder(radius, height - step).is_ok_and(|body| self.way_out(&body, pose).is_none())
    }

    /// Has it pass through whatever it begins inside.
    pub fn ignoring_all_at(mut self, at: Vec3) -> Probe<'s> {
        let pose =
            self.in_world(Pose::at(at + Vec3::Y * (self.walker.step + self.walker.height) / 2));
        let inside = self.scene.physics.overlaps(&self.column, pose, self.filter.clone());
        let parts = inside.into_iter().filter(|&id| self.scene.part_of(id).is_some());
        self.filter = parts.fold(self.filter, Filter::except);
        self
    }

    fn in_world(&self, pose: Pose) -> Pose {
        self.projection.map_or(pose, |it| it.to_world(pose))
    }

    fn spend(&self, work: i32) {
        self.spent.set(self.spent.get().saturating_add(work));
    }

    /// The first ground from so far over a place to so far under it, or the edges of a narrow gap that is there.
    pub fn ground(&self, place: Vec3, [over, under]: [Fx; 2]) -> Option<Ground> {
        let (found, Walker { step, radius, .. }) =
            (self.first_under(place, [over, under]), self.walker);
        if found.is_some_and(|it| it.at.y >= place.y - step) {
            return found;
        }
        let bridged = [Vec3::X, Vec3::Z].into_iter().find_map(|way| {
            let edge = |side: i32| {
                self.first_under(place + way * (radius * SOLE * side), [over.min(step), step])
            };
            let (one, other) = (edge(1)?, edge(-1)?);
            let is_gap = found.is_none_or(|it| it.at.y < one.at.y.min(other.at.y) - step / 2);
            is_gap.then_some(Ground { at: Vec3 { y: (one.at.y + other.at.y) / 2, ..place }, ..one })
        });
        bridged.or(found)
    }

    /// It is static, or else the chart's deck.
    fn first_under(&self, place: Vec3, [over, under]: [Fx; 2]) -> Option<Ground> {
        let (physics, top) = (&self.scene.physics, self.in_world(Pose::at(place + Vec3::Y * over)));
        let deck = self.projection.and_then(|it| it.floor);
        let is_still = |hit: &Hit| match deck {
            Some(deck) => hit.body == deck,
            None => physics.body(hit.body).is_ok_and(|it| it.kind() == BodyKind::Static),
        };
        self.spend(1);
        let down = if self.projection.is_some() { top.rotation * -Vec3::Y } else { -Vec3::Y };
        let hit = physics.cast_ray_where(
            Ray::new(top.at, down, over + under),
            self.filter.clone(),
            is_still,
        )?;
        let is_charted = self.projection.is_none_or(|it| it.reaches(place));
        let bears = hit.distance > Fx::ZERO && physics.body(hit.body).ok()?.is_walkable(hit.piece);
        (bears && is_charted).then(|| Ground {
            at: place + Vec3::Y * (over - hit.distance),
            normal: if self.projection.is_some() {
                top.rotation.inverse() * hit.normal
            } else {
                hit.normal
            },
            is_land: self.projection.is_none() && self.scene.part_of(hit.body).is_none(),
        })
    }

    /// The ground over or under `to` that a walker comes to from a place, by slopes and steps.
    pub fn step(&self, from: Vec3, to: Vec3) -> Option<Ground> {
        let (step, across) = (self.walker.step, (to - from).level());
        let run = across.length_bound();
        let over = (step + run).min(self.walker.height);
        let found = self.ground(from + across, [over, step + run]);
        let is_steep = |it: &Ground| (it.at.y - from.y).abs() > step;
        if !found.as_ref().map_or(over < step + run, is_steep) {
            return found;
        }
        let count = (run / TREAD).floor().min(40) + 1;
        // Each rise is measured from the last place that would bear a foot, so a steep face is no flight of stairs.
        let (mut y, mut last, most) = (from.y, None, step + run / count);
        for place in (1..=count).map(|k| from + across * k / count) {
            let ground = self.ground(Vec3 { y, ..place }, [most, most])?;
            let bears = ground.normal.y >= FOOTHOLD;
            let sloped = (ground.normal.level().length_bound() * 3 / 2).min(Fx::ONE) * run / count;
            ((ground.at.y - y).abs() <= step.max(sloped * i32::from(bears))).then_some(())?;
            (y, last) = (if bears { ground.at.y } else { y }, Some(ground));
        }
        last
    }

    /// The same, if it can stand there.
    pub fn walk(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.step(from, to).filter(|it| self.fit(it).is_ok()).map(|it| it.at)
    }

    pub fn fit(&self, ground: &Ground) -> Result<(), Misfit> {
        let (at, Walker { step, height, .. }) = (ground.at, self.walker);
        let is_near = |&(place, distance): &(Vec3, Fx)| {
            let offset = (at - place).level();
            offset.wide_dot(offset) < distance.wide_mul(distance) && (at.y - place.y).abs() < height
        };
        if self.company.kept_from.iter().any(is_near)
            || self.is_too_deep(at)
            || !self.is_gentle(ground)
        {
            return Err(Misfit(None));
        }
        let blocked = self.way_out(&self.column, Pose::at(at + Vec3::Y * (step + height) / 2));
        if ground.is_land && blocked.is_none() && self.walker.span >= self.walker.radius {
            return Ok(());
        }
        let reach = self.walker.radius * FEET;
        let (mut rises, mut is_all_land) = ([Fx::ZERO; 4], ground.is_land);
        for (rise, side) in rises.iter_mut().zip(SIDES) {
            let away = blocked.unwrap_or(-side * (self.stride / 3));
            let foot = self.step(at, at + side * reach).ok_or(Misfit(Some(away)))?;
            (*rise, is_all_land) =
                (foot.at.y - at.y, is_all_land && (foot.is_land || foot.normal.y < FOOTHOLD));
        }
        let Some(way) = blocked else { return Ok(()) };
        // The land never blocks, so with no other foothold what does is no ramp of its own.
        if is_all_land {
            return Err(Misfit(Some(way)));
        }
        let slope = Vec3::new(rises[0] - rises[1], Fx::ZERO, rises[2] - rises[3]) / (reach * 2);
        let lift = (rises.iter().fold(Fx::ZERO, |sum, &it| sum + it) / 4).max(Fx::ZERO) + step;
        self.fits_on_slope(at + Vec3::Y * lift, slope, at.y + height).ok_or(Misfit(Some(way)))
    }

    fn fits_on_slope(&self, knees: Vec3, slope: Vec3, top: Fx) -> Option<()> {
        let (gradient, thickness) = (slope.length(), self.walker.step / 4);
        let tilt = Quat::from_axes(Vec3::X + Vec3::Y * slope.x, Vec3::Y - slope)
            .filter(|_| gradient > fx!(0.05))?;
        let disc = Shape::cylinder(self.room * (Vec3::Y - slope).length(), thickness).ok()?;
        let narrow = Shape::cylinder(self.room, thickness).ok()?;
        let pose = Pose::new(knees + Vec3::Y * thickness / 2, tilt);
        // The wider disc covers as much ground up the slope as the column does, and on a steep one far too much across it.
        (self.way_out(&disc, pose).is_none()
            || gradient > fx!(0.35) && self.way_out(&narrow, pose).is_none())
        .then_some(())?;
        let bottom = (knees.y + gradient * self.room).min(top - thickness);
        let upper = Shape::cylinder(self.room, top - bottom).ok()?;
        self.way_out(&upper, Pose::at(Vec3 { y: (bottom + top) / 2, ..knees }))
            .is_none()
            .then_some(())
    }

    fn is_too_deep(&self, at: Vec3) -> bool {
        let sea = self.scene.sea().filter(|_| self.projection.is_none());
        sea.is_some_and(|sea| {
            sea.level - at.y > self.walker.wade && self.scene.water_at(at).is_some()
        })
    }

    /// The land is measured across the walker's span. So is a solid's face that is too steep by itself.
    fn is_gentle(&self, ground: &Ground) -> bool {
        let (Ground { at, normal, is_land }, most) = (*ground, self.walker.gradient);
        let is_within =
            |rise: Vec3, run: Fx| rise.wide_dot(rise) <= (most * run).wide_mul(most * run);
        let (by_itself, half) =
            (is_within(normal.level(), normal.y + fx!(0.001)), self.walker.span / 2);
        if half == Fx::ZERO || normal.y < FOOTHOLD || by_itself && !is_land {
            return by_itself;
        }
        let is_gentle_at = |middle: Vec3, share: Fx| {
            let heights = SIDES.map(|side| match (is_land, middle + side * half) {
                (true, place) => self.scene.land_height(place.x, place.z),
                (false, place) => {
                    self.ground(place, [half.min(self.walker.height), half]).map(|it| it.at.y)
                }
            });
            let [Some(a), Some(b), Some(c), Some(d)] = heights else { return false };
            is_within(Vec3::new(a - b, Fx::ZERO, c - d), self.walker.span * share)
        };
        // Near its limit, it also looks at the land that lies between this place and the next.
        let between = || {
            [(1, 1), (1, -1), (-1, 1), (-1, -1)]
                .map(|(x, z)| at + (Vec3::X * x + Vec3::Z * z) * (self.stride * fx!(0.6)))
        };
        is_gentle_at(at, fx!(0.8))
            || is_gentle_at(at, fx!(0.97))
                && (!is_land || between().iter().all(|&it| is_gentle_at(it, fx!(0.99))))
    }

    /// The level offset that takes a shape out of the solid that it is deepest in, if it is in any.
    fn way_out(&self, shape: &Shape, pose: Pose) -> Option<Vec3> {
        let (physics, there) = (&self.scene.physics, self.in_world(pose));
        self.spend(2);
        let near = SmallVec::<[BodyId; 8]>::from_iter(
            physics.bodies_within(shape.bounds(there), self.filter.clone()),
        );
        let gaps = near.into_iter().filter_map(|id| {
            let (part, body) = (self.scene.part_of(id)?, physics.body(id).ok()?);
            let at = self.blocks(part, &body).then(|| pose_of(part, &body))?;
            self.spend(1);
            let gap = body.shape().separation(shape, there.relative_to(at), Fx::ZERO)?;
            (gap.distance < Fx::ZERO).then(|| (gap.distance, at.rotation * gap.normal))
        });
        let (depth, normal) = gaps.min()?;
        Some((pose.rotation * (there.rotation.inverse() * normal)).level() * (fx!(0.01) - depth))
    }

    /// Whether a search goes round it.
    fn blocks(&self, part: Part, body: &Body) -> bool {
        body.kind() == BodyKind::Static
            || self.projection.is_some_and(|it| it.floor == Some(body.id()))
            || is_planned_round(part, body)
    }
}

/// Beings, creatures and loose bodies that are on the move will have gone, so those are steered round on the way.
pub(in super::super) fn is_planned_round(part: Part, body: &Body) -> bool {
    let stays = body.kind() == BodyKind::Kinematic || body.velocity().length_bound() < fx!(0.2);
    let mut family = std::iter::successors(Some(part), Part::parent).take(MAX_NESTING);
    stays && !family.any(|it| it.is_character() || it.creature().is_some())
}

/// A solid that sways is not stepped while nothing can touch it, but its part knows where it is.
pub(in super::super) fn pose_of(part: Part, body: &Body) -> Pose {
    if body.kind() == BodyKind::Kinematic { part.pose() } else { body.pose() }
}
