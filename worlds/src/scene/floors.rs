//! Floors: what things are on, and how that moves. Rules measure speeds and keep places in a floor's frame.

use super::layers::LayerNames;
use super::parts::PartId;
use super::parts::view::Part;
use super::{Scene, Setting};
use crate::rule::Change;
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{Body, BodyKind, Filter, Hit};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A thing is on the floor that is this near under it, or that is under the pile which is.
const NEAR: Fx = fx!(3);
/// A sleeper that is this near to something was meant to lie on it.
const TOUCHING: Fx = fx!(0.25);
/// No pile is higher than this.
const PILE: Fx = fx!(100);
/// A loose body is a floor to what it outweighs this many times.
const HEAVIER: i32 = 10;

/// One that outweighs it this many times, and reaches this far, is a ship to it, and takes its home along.
const SHIP: (i32, Fx) = (100, fx!(2));

/// A floor, and where that was when some place on it was noted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Anchor {
    floor: PartId,
    was: Pose,
}

impl Anchor {
    /// One to a part as it is now.
    pub fn to(floor: &Part) -> Anchor {
        Anchor { floor: floor.id(), was: floor.pose() }
    }

    /// Where the floor has taken a pose since. One that has not moved, or is gone, leaves it as it is to the bit.
    pub fn carry(&self, scene: &Scene, pose: Pose) -> Pose {
        let now =
            scene.part(self.floor).ok().map(|floor| floor.pose()).filter(|&now| now != self.was);
        now.map_or(pose, |now| now * pose.relative_to(self.was))
    }
}

/// The same for a pose that may have no anchor.
pub(crate) fn with_floor(scene: &Scene, anchor: Option<&Anchor>, pose: Pose) -> Pose {
    anchor.map_or(pose, |anchor| anchor.carry(scene, pose))
}

/// Whether a body is a floor to anything: one that physics does not toss about, or a platform.
fn is_firm(body: &Body) -> bool {
    body.kind() != BodyKind::Dynamic && !LayerNames::is_being(body.layers())
        || LayerNames::is_deck(body.layers())
}

impl Scene {
    /// The first floor within `depth` under a place: the land, a still or a kinematic solid, or a platform.
    pub fn floor_under(&self, place: Vec3, depth: Fx) -> Option<Body<'_>> {
        self.first_under(place, depth, Filter::ALL, is_firm).map(|(_, floor)| floor)
    }

    /// Whether any platform or kinematic solid is moving.
    pub(crate) fn has_moving_floor(&self) -> bool {
        self.physics.awake_bodies().any(|body| is_firm(&body))
    }

    /// With how far down it is.
    fn first_under(
        &self,
        place: Vec3,
        depth: Fx,
        filter: Filter,
        is_wanted: impl Fn(&Body) -> bool,
    ) -> Option<(Fx, Body<'_>)> {
        let down = Ray::new(place, -self.up(place), depth);
        let hit = self.physics.cast_ray_where(down, filter, |hit| {
            self.physics.body(hit.body).is_ok_and(|it| is_wanted(&it))
        })?;
        Some((hit.distance, self.physics.body(hit.body).ok()?))
    }

    /// The land, or the walkable top of a solid that is at most `rise` over a place.
    pub(crate) fn ground_under(&self, place: Vec3, rise: Fx) -> Option<Vec3> {
        let up = self.up(place);
        let layers = if up == Vec3::Y { LayerNames::BUILT } else { LayerNames::SCENERY };
        let is_walkable =
            |hit: &Hit| self.physics.body(hit.body).is_ok_and(|it| it.is_walkable(hit.piece));
        let solid = self.physics.cast_ray_where(
            Ray::new(place + up * rise, -up, Fx::MAX),
            layers,
            is_walkable,
        );
        // A ray that starts inside a wall finds no top.
        let top = solid.map(|hit| if hit.distance > Fx::ZERO { hit.at } else { place });
        // Under this much land, a top is the floor of a room.
        let is_ground = |land: &Fx| {
            up == Vec3::Y && top.is_none_or(|top| top.y < *land && *land < place.y + fx!(2))
        };
        self.land_height(place.x, place.z).filter(is_ground).map(|y| Vec3 { y, ..place }).or(top)
    }

    /// Sets a part's dynamic body going with its floor, if that moves. Tells whether it does.
    pub fn board(&mut self, id: PartId) -> bool {
        let motion = || {
            let part = self.part(id).ok()?;
            let body = part.body().filter(|it| it.kind() == BodyKind::Dynamic)?;
            let floor = part.floor().filter(Body::is_moving)?;
            Some((body.id(), floor.velocity_at(body.centre()), floor.spin()))
        };
        let has_boarded = motion().is_some_and(|(body, velocity, spin)| {
            self.physics.set_motion(body, velocity, spin).is_ok()
        });
        if has_boarded {
            self.notify(id, Change::VelocitySet);
        }
        has_boarded
    }

    /// Has the home of a dynamic body or a being go with the floor that it is on, if that can move.
    pub(crate) fn anchor_home(&mut self, id: PartId) {
        let part = self.part(id).ok().filter(|it| it.record.home_on.is_none());
        if let Some(anchor) = part.and_then(|part| part.anchor_at(part.home())) {
            self.state.parts.anchor_home(id, anchor);
        }
    }

    /// The same of every home, once the world has loaded.
    pub(crate) fn anchor_homes(&mut self) {
        let may_move = |body: Body, part: &Part| {
            body.kind() != BodyKind::Static
                && (is_firm(&body) || !part.record.children.is_empty() || body.reach() >= SHIP.1)
        };
        if self.parts().any(|part| part.body().is_some_and(|body| may_move(body, &part))) {
            self.anchor_homes_where(|_| true, |_| true);
        }
    }

    /// The same of those on a still solid that has just become kinematic.
    pub(crate) fn anchor_homes_on(&mut self, floor: PartId) {
        let Some(body) = self.part(floor).ok().and_then(|part| part.body()) else { return };
        let around = body.shape().bounds(body.pose()).grown(NEAR * 4);
        self.anchor_homes_where(
            |home| around.contains(&Aabb::around(home, Vec3::ZERO)),
            |it| it.floor == floor,
        );
    }

    fn anchor_homes_where(
        &mut self,
        is_near: impl Fn(Vec3) -> bool,
        is_wanted: impl Fn(&Anchor) -> bool,
    ) {
        let loose = self
            .parts()
            .filter(|part| part.record.home_on.is_none() && is_near(part.record.home.at));
        for (id, anchor) in Vec::from_iter(
            loose.filter_map(|it| Some((it.id(), it.anchor_at(it.home()).filter(&is_wanted)?))),
        ) {
            self.state.parts.anchor_home(id, anchor);
        }
        let anchor = |pose: Pose| {
            self.anchor_to(self.floor_under(pose.at + self.up(pose.at) / 2, NEAR)?)
                .filter(&is_wanted)
        };
        let Setting { start, start_on, recover_at, recover_on, .. } = &*self.state.setting;
        let anchors = (
            start_on.or_else(|| anchor(start.pose())),
            recover_on.or_else(|| anchor((*recover_at)?)),
        );
        let setting = self.state.setting.write();
        (setting.start_on, setting.recover_on) = anchors;
    }

    /// Has a new part that lies still on a deck begin with the deck's velocity. A deck is a platform, or what a rule moves.
    pub(crate) fn begin_aboard(&mut self, id: PartId) {
        let is_deck = |floor: Part| {
            floor.movers().next().is_some()
                || floor.body().is_some_and(|it| LayerNames::is_deck(it.layers()))
        };
        // One that hangs asleep in the air has nothing to do with what passes under it.
        let is_loose = |part: &Part, body: Body| {
            let others = Filter::ALL.except(body.id()).in_realm(body.realm());
            !body.is_asleep()
                || part.parent().is_some()
                || !self.physics.contacts(body.shape(), body.pose(), TOUCHING, others).is_empty()
        };
        let is_aboard = |part: Part| {
            part.home_floor().is_some_and(is_deck)
                && part.movers().next().is_none()
                && part.body().is_some_and(|it| !it.is_moving() && is_loose(&part, it))
        };
        if self.part(id).is_ok_and(is_aboard) {
            self.board(id);
        }
    }

    fn anchor_to(&self, floor: Body) -> Option<Anchor> {
        Some(Anchor::to(&self.part_of(floor.id()).filter(|_| floor.kind() != BodyKind::Static)?))
    }
}

impl<'s> Part<'s> {
    /// The body that it is on, alone or in a pile: the land, a still or a kinematic solid, a platform, or a body that
    /// weighs ten times as much.
    pub fn floor(&self) -> Option<Body<'s>> {
        let mass = self.body().map(|body| body.mass()).filter(|&mass| mass > Fx::ZERO);
        self.floor_at(self.pose(), |body| mass.is_some_and(|own| body.mass() / HEAVIER >= own))
    }

    /// The velocity of that floor under it.
    pub fn floor_velocity(&self) -> Vec3 {
        self.floor().map_or(Vec3::ZERO, |floor| floor.velocity_at(self.pose().at))
    }

    /// The velocity of the point that it would have at a place.
    pub fn velocity_at(&self, place: Vec3) -> Vec3 {
        let centre = self.body().map_or_else(|| self.pose().at, |body| body.centre());
        self.velocity() + self.spin().cross(place - centre)
    }

    /// The floor that its home goes with.
    pub fn home_floor(&self) -> Option<Part<'s>> {
        self.scene.part(self.record.home_on.as_ref()?.floor).ok()
    }

    /// One to the floor that it would be on at a pose, if it is a dynamic body or a being and that floor can move.
    pub(crate) fn anchor_at(&self, pose: Pose) -> Option<Anchor> {
        let is_loose = self.body_def_kind() == Some(BodyKind::Dynamic);
        let parent = self.parent().and_then(|parent| parent.carrier().body()).map(|body| body.id());
        let mass = self.body().map(|body| body.mass()).filter(|&mass| mass > Fx::ZERO);
        let is_ship = |body: &Body| {
            body.reach() >= SHIP.1 && mass.is_some_and(|own| body.mass() / SHIP.0 >= own)
        };
        let floor = (is_loose || self.is_character())
            .then(|| self.floor_at(pose, |body| Some(body.id()) == parent || is_ship(body)))??;
        self.scene.anchor_to(floor)
    }

    /// A loose body is a floor only if it `bears` this part.
    fn floor_at(&self, pose: Pose, bears: impl Fn(&Body) -> bool) -> Option<Body<'s>> {
        let (scene, own) = (self.scene, self.carrier().body());
        let bounds = self.solid().map(|solid| solid.local_bounds());
        let from = bounds.map_or(pose.at + scene.up(pose.at) / 2, |it| pose * it.centre());
        let near = NEAR + bounds.map_or(Fx::ZERO, |it| it.size().largest_component() / 2);
        let others =
            own.iter().fold(Filter::ALL, |all, own| all.except(own.id()).in_realm(own.realm()));
        let meets = |body: &Body| own.is_none_or(|own| own.layers().collides_with(body.layers()));
        let (depth, floor) = scene.first_under(from, near + PILE, others.clone(), |it| {
            meets(it) && (is_firm(it) || bears(it))
        })?;
        let is_parent = || {
            self.parent().and_then(|it| it.carrier().body()).is_some_and(|it| it.id() == floor.id())
        };
        (depth <= near || is_parent() || scene.first_under(from, near, others, meets).is_some())
            .then_some(floor)
    }
}
