//! A character's way through one tick, as a run of short moves.

use super::floor::Floor;
use super::moves::{Gait, Move};
use super::planes::{MAX_PLANES, Plane, Planes};
use super::surroundings::Surroundings;
use super::{Bump, Character, Footing, Intent, Landing, Moved};
use crate::World;
use crate::clock::USUAL_RATE;
use ninepin_collide::Aabb;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::cell::Cell;

/// In 1/60 s. It is enough for a person at the limit on speed. A smaller character that goes as fast takes longer moves.
const MOST_MOVES: i32 = 64;
/// How fast a character slips off what is not walkable, in m/s.
const SLIP_SPEED: Fx = fx!(2);

/// It reads of the world only what [`super::memory`] compares.
pub(super) struct Trip<'w> {
    pub character: Character,
    pub moved: Moved,
    /// Everywhere that it has looked for bodies.
    pub seen: Cell<Option<Aabb>>,
    world: &'w World,
    intent: Intent,
    least_flatness: Fx,
    /// Where the feet were when the water's height was given.
    start: Vec3,
    /// The momentum that it began with.
    first: Vec3,
    /// Ticks in a second.
    rate: i32,
}

impl<'w> Trip<'w> {
    pub fn new(character: Character, world: &'w World, intent: Intent) -> Trip<'w> {
        // Ground at just the steepest angle is ground, whatever the rounding.
        let least_flatness = character.def.max_slope.cos() - fx!(0.0001);
        let (start, first) = (character.pose.at, character.momentum);
        let (moved, seen) = (Moved::default(), Cell::new(None));
        Trip {
            character,
            moved,
            seen,
            world,
            intent,
            least_flatness,
            start,
            first,
            rate: world.tick_rate().per_second(),
        }
    }

    pub fn go(&mut self) {
        if self.character.footing.is_none() {
            self.fall();
        }
        let (from, slip) = (self.character.pose.at, self.character.footing.and_then(|it| it.slip));
        let own = slip.map_or(self.intent.walk, |way| way * SLIP_SPEED);
        let belt = self.belt();
        let (count, each) = self.divided((own + belt) / self.rate);
        for _ in 0..count {
            match self.character.footing {
                Some(footing) => self.walk(each, footing.slope),
                None if each != Vec3::ZERO => self.drift(each),
                None => {}
            }
        }

        let Character { pose, up, momentum, footing, .. } = self.character;
        let (gone, slope) = (pose.at - from, footing.map_or(up, |it| it.slope));
        let gone = gone - up * (slope.dot(gone) / slope.dot(up));
        self.character.velocity = momentum - belt + gone * self.rate;
    }

    /// The part of its floor's velocity that the floor's pose does not give it.
    fn belt(&self) -> Vec3 {
        let floor = self.character.floor().and_then(|id| self.world.state.body(id));
        let belt = floor.map_or(Vec3::ZERO, |it| it.pose().rotation * it.traits.surface_velocity);
        belt - self.character.up * self.character.up.dot(belt)
    }

    fn divided(&self, travel: Vec3) -> (i32, Vec3) {
        let count = (travel.length_bound() * 2 / self.character.def.radius).floor();
        let count = count.clamp(0, MOST_MOVES * USUAL_RATE / self.rate - 1) + 1;
        (count, travel / count)
    }

    fn around<'s>(
        &self,
        character: &'s Character,
        travel: Vec3,
        early: Fx,
    ) -> Option<Surroundings<'s>>
    where
        'w: 's,
    {
        let near = Surroundings::of(character, self.world, self.least_flatness, (travel, early))?;
        self.seen.set(Some(self.seen.get().map_or(near.seen, |seen| seen.union(near.seen))));
        Some(near)
    }

    fn gait(&self, slope: Vec3) -> Gait {
        let risen = self.character.up.dot(self.character.pose.at - self.start);
        let water = self.intent.medium.water.map(|water| water - risen);
        Gait {
            slope,
            lowest: -self.character.def.snap_down,
            water,
            may_step: true,
            only_walls: false,
        }
    }

    /// Stands it on the ground that is within a step or a snap, clear of all else. Tells whether it could.
    pub fn settle(&mut self) -> bool {
        let before = self.character;
        let near = self.around(&before, Vec3::ZERO, Fx::ZERO);
        near.is_some_and(|near| {
            let moved =
                near.try_walk(Vec3::ZERO, self.gait(before.up)).filter(|it| it.floor.is_some());
            moved.map(|moved| self.take(&near, &moved)).is_some()
        })
    }

    fn walk(&mut self, wanted: Vec3, slope: Vec3) {
        let before = self.character;
        let Some(near) = self.around(&before, wanted, Fx::ZERO) else { return };
        let gait = self.gait(slope);
        let mut moved = near.walk(wanted, gait).unwrap_or_else(|| {
            let floor = near.stand(Vec3::ZERO, gait.lowest, false).floor;
            Move { floor: floor.filter(|it| it.height.abs() <= near.tolerance), ..Move::default() }
        });
        moved.floor = moved.floor.or_else(|| near.wedged(moved.to));
        let is_turned = (near.level(moved.to) - wanted).largest_component() > near.tolerance / 16;
        let is_held = wanted == Vec3::ZERO || !moved.met.is_empty() || is_turned;
        let size = moved.to.largest_component();
        let is_cornered = || moved.met.len() > 1 || near.is_cornered(moved.to);
        if is_held && (size <= near.tolerance / 2 || size <= near.tolerance * 2 && is_cornered()) {
            moved.to = Vec3::ZERO;
        }
        if let Some(floor) = moved.floor {
            // Ground that only bends takes the feet to between where its two slopes would.
            let rises =
                [slope, floor.slope].map(|it| -it.dot(near.level(moved.to)) / it.dot(near.up));
            let rise = near.up.dot(moved.to);
            let step = rise - rise.clamp(rises[0].min(rises[1]), rises[0].max(rises[1]));
            self.moved.stepped += step * i32::from(step.abs() > near.tolerance);
        }
        self.take(&near, &moved);
    }

    /// Its own speed takes it across in the air, but never up a slope that it could not walk up.
    fn drift(&mut self, wanted: Vec3) {
        let before = self.character;
        if let Some(near) = self.around(&before, wanted, Fx::ZERO) {
            let slid = near.slide(wanted, true);
            let landed = self.land(&near, slid.to);
            self.take(&near, &slid);
            if let Some(landed) = landed {
                self.take(&near, &landed);
                self.note_landing(before.momentum);
            }
        }
    }

    /// Follows an exact piece of its parabola, until it lands.
    fn fall(&mut self) {
        let (Intent { up, medium, .. }, first) = (self.intent, self.first);
        let mut last = first - up * (medium.gravity / self.rate);
        if medium.drag > Fx::ZERO {
            let kept = Fx::from(self.rate) / (medium.drag + self.rate.into());
            last = medium.flow + (last - medium.flow).map(|c| c.mul_toward_zero(kept));
        }
        last += up * (-medium.max_fall - up.dot(last)).max(Fx::ZERO);
        self.character.momentum = last.clamp_length(fx!(200));

        let (count, each) = self.divided((first + self.character.momentum) / (2 * self.rate));
        for left in (0..count).rev() {
            let before = self.character;
            let Some(near) = self.around(&before, each, Fx::from(left) / (count * self.rate))
            else {
                return;
            };
            let moved = self.land(&near, each).unwrap_or_else(|| {
                let slid = near.slide(each, false);
                let is_borne = slid.met.iter().any(|touch| touch.normal.dot(up) > Fx::ZERO);
                match is_borne.then(|| self.land(&near, slid.to)).flatten() {
                    Some(landed) => landed,
                    None if is_borne && up.dot(each) < Fx::ZERO => {
                        Move { floor: near.wedged(slid.to), ..slid }
                    }
                    None => slid,
                }
            });
            self.take(&near, &moved);
            if moved.floor.is_some() {
                return self.note_landing(before.momentum);
            }
            self.character.momentum = deflected(&near, &moved, before.momentum);
        }
    }

    /// The move onto a floor, if going to a place would put its feet at or under one.
    fn land<'s>(&self, near: &Surroundings<'s>, place: Vec3) -> Option<Move<'s>> {
        let (up, lowest) = (near.up, near.up.dot(place));
        let Floor { spot, .. } = near.stand(place, lowest, true).floor?;
        let closing =
            near.velocity_of(spot.body, spot.at) - self.character.momentum - self.intent.walk;
        let gait = Gait { lowest, water: None, ..self.gait(up) };
        let landed =
            (closing.dot(spot.normal) >= Fx::ZERO).then(|| near.try_walk(near.level(place), gait));
        landed?.filter(|it| it.floor.is_some())
    }

    /// Its momentum would have been `last` at the end of the tick. The speed is that of the moment when it met the floor.
    fn note_landing(&mut self, last: Vec3) {
        let (Character { up, pose, momentum: floor, .. }, gravity) =
            (self.character, self.intent.medium.gravity);
        let (began, skid) = (up.dot(floor - self.first), last - floor);
        let drop = up.dot(self.start - pose.at + floor / self.rate).max(Fx::ZERO);
        let speed = (began.wide_mul(began) + (gravity * 2).wide_mul(drop))
            .sqrt()
            .min(-up.dot(skid))
            .max(Fx::ZERO);
        self.moved.landing = Some(Landing { speed, skid: skid - up * up.dot(skid) });
    }

    fn take(&mut self, near: &Surroundings, moved: &Move) {
        let (from, character) = (near.character.pose.at, &mut self.character);
        for touch in &moved.met {
            if self.moved.bumps.iter().all(|bump| bump.body != touch.body.id) {
                let (body, at, normal) = (touch.body.id, from + touch.at, touch.normal);
                self.moved.bumps.push(Bump { body, at, normal });
            }
        }
        self.moved.crushed_by = self.moved.crushed_by.or(near.crusher(moved.to));
        let most = crate::limits::DISTANCE.max;
        let to_go = moved.floor.map_or(Vec3::ZERO, |floor| near.still_to_go(floor.spot.body));
        character.pose.at = (from + moved.to + to_go).map(|c| c.clamp(-most, most));
        character.footing = moved.floor.map(|Floor { spot, slope, .. }| {
            let (body, frame) = (spot.body.id, spot.body.frame.pose);
            let kept = character.footing.filter(|it| it.body == body && moved.to == Vec3::ZERO);
            character.momentum = near.velocity_of(spot.body, moved.to).clamp_length(fx!(200));
            character.carried = character.momentum;
            let slip = (!spot.body.traits.is_walkable(spot.piece)).then(|| {
                let mut pieces = near.obstacles.iter();
                let piece = pieces.find(|it| it.body.id == body && it.piece.index == spot.piece);
                let outward =
                    piece.and_then(|it| near.level(moved.to - it.bounds.centre()).normalized());
                outward.unwrap_or(character.pose.rotation * Vec3::Z)
            });
            let local: Pose = kept.map_or_else(|| character.pose.relative_to(frame), |it| it.local);
            Footing { body, frame, local, slope, slip }
        });
    }
}

/// What is left of a velocity that has met some things. What moves passes its speed on, unless it is dynamic.
fn deflected(near: &Surroundings, moved: &Move, velocity: Vec3) -> Vec3 {
    let mut planes = Planes::around(velocity);
    moved.met.iter().take(MAX_PLANES).fold(velocity, |velocity, touch| {
        let own = touch.normal.dot(near.velocity_of(touch.body, touch.at));
        let offset = if touch.body.traits.is_dynamic() { own.min(Fx::ZERO) } else { own };
        planes
            .add(Plane { normal: touch.normal, offset })
            .unwrap_or(velocity)
            .clamp_length(fx!(200))
    })
}
