//! One short move, along the ground or through the air.
//!
//! The capsule is put where it wants to be. The deepest thing that it touches there gives a plane, and it
//! is put at the nearest place that all the planes so far allow, until it touches nothing. No move is
//! longer than half its radius, so it never gets past the middle of anything.

use super::floor::{Floor, Stand};
use super::planes::{MAX_PLANES, Plane, Planes};
use super::surroundings::{Spot, Surroundings, Touch, Touches};
use ninepin_fixed::{Fx, Vec3, fx};

/// If moving across frees the capsule slower than this, it is under a ceiling and not beside a wall.
const LEAST_GRADIENT: Fx = fx!(0.05);

#[derive(Default)]
pub(super) struct Move<'w> {
    pub to: Vec3,
    pub floor: Option<Floor<'w>>,
    /// What was in the way.
    pub met: Touches<'w>,
}

#[derive(Clone, Copy)]
pub(super) struct Gait {
    /// The normal of the floor that it is on.
    pub slope: Vec3,
    /// The lowest floor that it takes.
    pub lowest: Fx,
    /// How far over its feet the water is.
    pub water: Option<Fx>,
    pub may_step: bool,
    pub only_walls: bool,
}

impl<'w> Surroundings<'w> {
    /// Walks as far as it can toward a level offset. Squeezed by what moves, it lets that pass through it.
    pub fn walk(&self, wanted: Vec3, gait: Gait) -> Option<Move<'w>> {
        let flat_footed = Gait { may_step: false, ..gait };
        // It goes backward only if it is pushed, and then it would if it stood still. So it never rocks.
        let is_onward =
            |moved: &Move| wanted.dot(moved.to) >= -self.tolerance * 2 * wanted.length_bound();
        let tries = [(wanted, gait), (wanted, flat_footed), (wanted / 4, gait)];
        let mut tries = tries.into_iter().filter(|_| wanted != Vec3::ZERO);
        tries
            .find_map(|(wanted, gait)| self.try_walk(wanted, gait).filter(is_onward))
            .or_else(|| self.try_walk(Vec3::ZERO, gait))
            .or_else(|| {
                self.is_squeezed.set(true);
                self.try_walk(wanted, Gait { only_walls: true, ..flat_footed })
            })
    }

    pub fn try_walk(&self, wanted: Vec3, gait: Gait) -> Option<Move<'w>> {
        let (mut planes, mut across, mut met) = (Planes::around(wanted), wanted, Touches::new());
        for turns in 0..MAX_PLANES {
            let ahead = across - self.up * (gait.slope.dot(across) / gait.slope.dot(self.up));
            let mut stand = self.stand(ahead, gait.lowest, gait.may_step);
            if stand.floor.is_none() {
                stand.touches = self.touches(ahead);
            }
            let wall = self.deepest(&stand.touches, gait.only_walls);
            let slope = stand.floor.map_or(gait.slope, |floor| floor.slope);
            let barrier = wall.map(|wall| (wall.normal, wall.depth));
            let Some((normal, depth)) =
                barrier.or_else(|| self.barrier(ahead, &stand, gait, turns))
            else {
                let to = stand.floor.map_or(ahead, |floor| across + self.up * floor.height);
                return Some(Move { to, floor: stand.floor, met });
            };
            met.extend(wall);
            across = planes
                .add(self.flattened(normal, depth, across, slope)?)
                .filter(|&to| self.is_known(to, wanted))?;
        }
        None
    }

    /// What stops a walker that the capsule does not touch: the foot of ground that is only just too steep,
    /// and deep water. It is a normal and a depth. The move has been turned so many times already.
    fn barrier(&self, feet: Vec3, stand: &Stand, gait: Gait, turns: usize) -> Option<(Vec3, Fx)> {
        let (def, height) = (&self.character.def, self.up.dot(feet));
        let rise = |steep: &Spot| self.up.dot(steep.at) - height + self.tolerance / 4;
        if let Some(steep) = stand.steep.filter(|it| stand.floor.is_none() && rise(it) > Fx::ZERO) {
            return Some((
                steep.normal,
                rise(&steep) * steep.normal.dot(self.up) + self.tolerance / 4,
            ));
        }

        let water = gait.water.filter(|&water| water >= -def.step_up)?;
        let bed = (water - def.wade).min(Fx::ZERO);
        let is_sloped =
            stand.floor.is_some_and(|it| self.level(it.slope).length_bound() > fx!(0.001));
        // Turned along one face's contour, it may have crossed onto another. With any give there it would rock round their corner.
        let give = if is_sloped && turns == 1 { Fx::ZERO } else { self.tolerance / 16 };
        let has_ground = match stand.floor {
            Some(floor) if floor.height >= bed - give => return None,
            Some(floor) if is_sloped => {
                // Moving uphill by this much brings it back to the contour.
                let downhill = self.level(floor.slope);
                let run = (bed - floor.height) * floor.slope.dot(self.up) / downhill.length();
                return Some((-downhill.normalized()?, run));
            }
            Some(_) => false,
            None => self.first_under(feet, [height, bed], false).is_some(),
        };
        let across = self.level(feet);
        Some((-across.normalized().filter(|_| !has_ground)?, across.length()))
    }

    /// The plane in the level that keeps a walker `depth` further along a normal, as its feet follow a slope.
    fn flattened(&self, normal: Vec3, depth: Fx, from: Vec3, slope: Vec3) -> Option<Plane> {
        let gradient = self.level(normal - slope * (normal.dot(self.up) / slope.dot(self.up)));
        let (normal, size) = (gradient.normalized()?, gradient.length());
        let run = (depth / size).min(self.character.def.radius / 2);
        (size >= LEAST_GRADIENT || depth <= self.tolerance)
            .then(|| Plane { normal, offset: normal.dot(from) + run })
    }

    /// Whether the surroundings that were gathered for a move reach as far as where it has been turned to.
    fn is_known(&self, place: Vec3, wanted: Vec3) -> bool {
        (place - wanted).length().min(place.length()) <= self.character.def.radius
    }

    /// Moves through the air, sliding along what it meets. With `is_level` it is not turned up or down.
    pub fn slide(&self, wanted: Vec3, is_level: bool) -> Move<'w> {
        let stuck = || Move { met: self.touches(wanted), ..Move::default() };
        match self.try_slide(wanted, is_level, false) {
            Ok(moved) => moved,
            Err(_) if is_level => {
                self.is_squeezed.set(true);
                stuck()
            }
            Err(partway) => {
                self.is_squeezed.set(self.is_squeezed.get() || partway.is_none());
                self.try_slide(partway.unwrap_or(wanted), false, true).unwrap_or_else(|_| stuck())
            }
        }
    }

    /// What moves takes it a little at a time, and no further than it knows the walls. If that is why it fails, it gives how far it got.
    fn try_slide(
        &self,
        wanted: Vec3,
        is_level: bool,
        only_walls: bool,
    ) -> Result<Move<'w>, Option<Vec3>> {
        let (mut planes, mut to, mut met) = (Planes::around(wanted), wanted, Touches::new());
        for _ in 0..MAX_PLANES {
            let Some(wall @ Touch { normal, depth, .. }) =
                self.deepest(&self.touches(to), only_walls)
            else {
                return Ok(Move { to, floor: None, met });
            };
            met.push(wall);
            let most = if wall.is_wall { depth } else { self.character.def.radius / 2 };
            let plane = match is_level {
                true => self.flattened(normal, depth, to, self.up).ok_or(None)?,
                false => Plane { normal, offset: normal.dot(to) + depth.min(most) },
            };
            let next = planes.add(plane).ok_or(None)?;
            if !self.is_known(next, wanted) && (is_level || met.iter().any(|it| !it.is_wall)) {
                return Err(Some(to));
            }
            to = next;
        }
        Err(None)
    }

    /// What holds the capsule up with its feet at a place, if it is wedged there with no floor.
    pub fn wedged(&self, feet: Vec3) -> Option<Floor<'w>> {
        let probe = self.character.def.skin * 5;
        let Move { to, met, .. } = self.slide(feet - self.up * probe, false);
        // Down a slope it would drop by the square of the sine.
        let steepest = Fx::ONE - self.least_flatness * self.least_flatness;
        let holds = self.up.dot(feet - to) < probe * (steepest * fx!(0.8)).max(fx!(0.1));
        let touch = met.iter().max_by_key(|touch| touch.normal.dot(self.up)).filter(|_| holds)?;
        let Touch { body, piece, at, .. } = *touch;
        let spot = Spot { body, piece, at, normal: self.up, is_inside: false };
        Some(Floor { spot, height: self.up.dot(feet), slope: self.up })
    }
}
