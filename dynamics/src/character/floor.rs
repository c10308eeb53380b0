//! Finding what a character would stand on.
//!
//! The feet are where its axis meets the ground. If the capsule would then touch a step, or there is no
//! ground on the axis but an edge is within its radius, they are level with that top instead.

use super::surroundings::{Spot, Surroundings, Touches};
use ninepin_collide::{Aabb, Piece, Ray};
use ninepin_fixed::{Fx, Vec3};

/// No move climbs more steps than this.
const MOST_STEPS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Floor<'w> {
    pub spot: Spot<'w>,
    /// That of the feet.
    pub height: Fx,
    /// The normal of the surface that the feet follow. On an edge it is up.
    pub slope: Vec3,
}

/// What is found at one place.
#[derive(Default)]
pub(super) struct Stand<'w> {
    pub floor: Option<Floor<'w>>,
    /// What the capsule touches while it stands there.
    pub touches: Touches<'w>,
    /// What the axis meets, if that is too steep.
    pub steep: Option<Spot<'w>>,
}

impl<'w> Surroundings<'w> {
    fn highest_step(&self) -> Fx {
        self.character.def.step_up + self.tolerance / 4
    }

    /// The floor at a place, if it is no lower than `lowest`. Edges are sought round the place itself.
    pub fn stand(&self, place: Vec3, lowest: Fx, may_step: bool) -> Stand<'w> {
        let under =
            self.first_under(place, [self.highest_step(), lowest.min(-self.highest_step())], false);
        if under.is_some_and(|spot| spot.is_inside) {
            return Stand::default();
        }
        let steep = under.filter(|spot| !self.is_gentle(spot.normal));
        // Over a bank, which top is found depends on how high the feet are. So that they cannot bob, they only rise on the
        // way to it, and only sink on the way from it.
        let is_on_bank = steep.is_some() && self.character.footing.is_some();
        let steadied = |top: Floor<'w>| {
            let toward = self.level(top.spot.at - place).dot(place);
            let is_allowed =
                !is_on_bank || toward != Fx::ZERO && (toward > Fx::ZERO) == (top.height > Fx::ZERO);
            Floor { height: if is_allowed { top.height } else { Fx::ZERO }, ..top }
        };
        let on_axis = under.filter(|_| steep.is_none()).map(|spot| {
            let floor = Floor { spot, height: self.up.dot(spot.at), slope: spot.normal };
            self.climb(place, floor, may_step, steadied)
        });
        let found = on_axis.filter(|(floor, _)| floor.height >= lowest).or_else(|| {
            let near = |feet: Vec3| self.edge_near(feet, is_on_bank, lowest, may_step, steadied);
            // On steep stairs its axis may already be past the step that it comes down to.
            let may_descend = steep.is_none()
                && self.character.is_grounded()
                && lowest < -self.character.def.radius / 2;
            let lower = || may_descend.then(|| near(place + self.up * (lowest * 3 / 4)))?;
            let edge = near(place).or_else(lower)?;
            Some(self.climb(place, edge, may_step, steadied))
        });
        let (floor, touches) = found.unzip();
        Stand { floor, touches: touches.unwrap_or_default(), steep }
    }

    /// Goes up from a floor onto whatever steps the capsule touches.
    fn climb(
        &self,
        place: Vec3,
        mut floor: Floor<'w>,
        may_step: bool,
        steadied: impl Fn(Floor<'w>) -> Floor<'w>,
    ) -> (Floor<'w>, Touches<'w>) {
        let feet = |floor: &Floor| self.level(place) + self.up * floor.height;
        let mut touches = self.touches(feet(&floor));
        for _ in 0..if may_step { MOST_STEPS } else { 0 } {
            let lowest = floor.height + self.tolerance;
            let tops = touches.iter().filter_map(|touch| {
                self.top_at_or_past(touch.at, self.level(-touch.normal).normalized()?, lowest)
            });
            let Some(top) =
                tops.map(&steadied).filter(|top| top.height >= lowest).max_by_key(|top| top.height)
            else {
                break;
            };
            (floor, touches) = (top, self.touches(feet(&top)));
        }
        (floor, touches)
    }

    /// The highest top that has an edge within the capsule's radius of the feet. Walking over a steep bank, it
    /// looks further, and so goes on to the top that it stepped up to from the foot.
    fn edge_near(
        &self,
        feet: Vec3,
        is_on_bank: bool,
        lowest: Fx,
        may_step: bool,
        steadied: impl Fn(Floor<'w>) -> Floor<'w>,
    ) -> Option<Floor<'w>> {
        let def = &self.character.def;
        let reach = def.radius + def.skin - self.tolerance + def.radius / 2 * i32::from(is_on_bank);
        let (near, point) = (Aabb::around(feet, Vec3::splat(reach)), Piece::point(feet));
        let tops = self.obstacles.iter().filter(|it| it.bounds.overlaps(&near)).filter_map(|it| {
            let edge = it.piece.separation(&point).filter(|it| it.distance < reach)?.points[0];
            let way =
                Some(self.level(edge - feet)).filter(|it| it.length_bound() > self.tolerance / 4);
            let way = way.unwrap_or_else(|| self.level(it.bounds.centre() - feet)).normalized()?;
            if is_on_bank {
                self.top_at_or_past(edge, way, lowest)
            } else {
                self.top_at(edge, way, lowest)
            }
        });
        tops.map(steadied)
            .filter(|top| may_step || top.height <= self.tolerance)
            .max_by_key(|top| top.height)
    }

    /// A log or a low bank has its top a little further in.
    fn top_at_or_past(&self, edge: Vec3, way: Vec3, lowest: Fx) -> Option<Floor<'w>> {
        let further = || self.top_at(edge + way * (self.character.def.radius / 2), way, lowest);
        self.top_at(edge, way, lowest).or_else(further)
    }

    /// The top just past a place, if a foot can stand there.
    fn top_at(&self, edge: Vec3, way: Vec3, lowest: Fx) -> Option<Floor<'w>> {
        let (character, def) = (self.character, &self.character.def);
        let spot = self.first_under(edge + way * def.skin, [self.highest_step(), lowest], true)?;
        let (height, traits) = (self.up.dot(spot.at), &spot.body.traits);
        let is_pushed_instead = traits.is_dynamic()
            && traits.kilograms < def.mass
            && spot.body.ties.iter().all(|(_, tie)| tie.joints.is_empty())
            && character.floor() != Some(spot.body.id);
        let has_room = || {
            let ahead = Ray::new(spot.at + self.up * (def.skin * 4), way, def.radius / 2);
            self.first_on(ahead, true).is_none_or(|it| !it.is_inside && self.is_gentle(it.normal))
        };
        let is_a_step = height > def.skin * 4;
        let is_refused = is_a_step && (is_pushed_instead || !traits.is_walkable(spot.piece));
        let is_ground = !spot.is_inside && self.is_gentle(spot.normal);
        (is_ground && !is_refused && has_room()).then_some(Floor { spot, height, slope: self.up })
    }
}
