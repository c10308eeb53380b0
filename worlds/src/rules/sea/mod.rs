//! The sea: its level, its waves and its current.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo, Keys};
use crate::rule::Rule;
use crate::scene::{Part, Reader, Scene, Subject, Test};
use keys::{OfWorld, WaveSpec};
use ninepin_dynamics::{BodyKind, Water, Wave};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_WAVES: usize = 8;

/// A world's `[sea]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sea {
    /// The height of its surface, without its waves.
    pub level: Fx,
    /// In kg/m³.
    pub density: Fx,
    /// The deepest water that a being walks into.
    pub wade: Fx,
}

/// The rule of the sea.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Waters {
    sea: Option<Sea>,
    swell: Page<Swell>,
}

/// A question: is a place sheltered from the sea, and is it under other water?
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Surroundings {
    pub place: Vec3,
    pub is_sheltered: bool,
    pub is_underwater: bool,
}

/// Water other than the sea, at some place in it.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    /// How far up its surface is.
    pub depth: Fx,
    /// Its velocity.
    pub flow: Vec3,
}

/// A question: is a place in a pool?
#[derive(Clone, Copy, Debug)]
pub struct PoolAt(pub Vec3, pub Option<Pool>);

/// How the sea moves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Swell {
    current: Vec3,
    drag: Fx,
    waves: Vec<Wave>,
    origin: Vec3,
}

impl Scene {
    /// The sea, if the world has one.
    pub fn sea(&self) -> Option<Sea> {
        self.rule::<Waters>().sea
    }

    /// Whether a place is in an area that is `sheltered`.
    pub fn is_sheltered(&self, place: Vec3) -> bool {
        surroundings(self, place).is_sheltered
    }

    /// Whether a place is under the sea, or in an area that is `underwater`.
    pub fn is_underwater(&self, place: Vec3) -> bool {
        sea_over(self, place, Fx::ZERO).is_some_and(|depth| depth > Fx::ZERO)
            || surroundings(self, place).is_underwater
    }

    /// The water of the deepest `underwater` area that a place is in.
    pub fn pool_at(&self, place: Vec3) -> Option<Pool> {
        self.ask(PoolAt(place, None)).1
    }

    /// Its waves, and the place that they are measured from.
    pub fn waves(&self) -> (&[Wave], Vec3) {
        (&self.rule::<Waters>().swell.waves, self.rule::<Waters>().swell.origin)
    }

    /// The sea over or under a place, on this tick. There is none in a sheltered area, or deep under the land.
    pub fn water_at(&self, place: Vec3) -> Option<Water> {
        let (sea, swell) = (self.sea()?, &self.rule::<Waters>().swell);
        let is_buried =
            self.land_height(place.x, place.z).is_some_and(|land| land > place.y + Fx::ONE);
        let mut water = Water::new(sea.level);
        (water.density, water.flow, water.drag) = (sea.density, swell.current, swell.drag);
        (!is_buried && !self.is_sheltered(place)).then(|| {
            water.with_waves_at_rate(
                &swell.waves,
                place - swell.origin,
                self.tick(),
                self.tick_rate(),
            )
        })
    }
}

pub(crate) fn sea_current(scene: &Scene) -> Vec3 {
    scene.rule::<Waters>().swell.current
}

/// How far over a place the sea's surface is, if that is at most `above` under it.
pub(crate) fn sea_over(scene: &Scene, place: Vec3, above: Fx) -> Option<Fx> {
    let crest =
        scene.waves().0.iter().fold(scene.sea()?.level, |crest, wave| crest + wave.figures().0);
    (crest - place.y >= -above).then_some(())?;
    Some(scene.water_at(place)?.level - place.y).filter(|&depth| depth >= -above)
}

/// A file's bodies start asleep, but not those on moving water.
pub(crate) fn wake_floaters(scene: &mut Scene) {
    let is_tossed =
        |at: Vec3| scene.water_at(at).is_some_and(|it| it.level > at.y && it.flow != Vec3::ZERO);
    let bodies =
        scene.physics.bodies().filter(|it| scene.sea().is_some() && it.kind() == BodyKind::Dynamic);
    let afloat = bodies.filter(|it| is_tossed(it.centre() - Vec3::Y * it.reach()));
    Vec::from_iter(afloat.map(|it| it.id())).into_iter().for_each(|id| _ = scene.physics.wake(id));
}

fn surroundings(scene: &Scene, place: Vec3) -> Surroundings {
    scene.ask(Surroundings { place, is_sheltered: false, is_underwater: false })
}
impl Rule for Waters {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = "sea";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const TESTS: &'static [(&'static str, Subject)] =
        &[("sheltered", Subject::Me), ("underwater", Subject::Me)];

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        let keys = OfWorld::of(reader.file).sea().get()?;
        let wave = |keys: &Keys<WaveSpec>| {
            Wave::new(keys.height().get()?, keys.length().get()?, keys.along().get()?)
                .map_err(|error| keys.error(error))
        };
        let waves = keys.waves().or(Vec::new())?;
        if waves.len() > MAX_WAVES {
            return Err(keys.waves().error("this is past the limit on waves, 8"));
        }
        let sea = Sea {
            level: keys.level().get()?,
            density: keys.density().get()?,
            wade: keys.wade().get()?,
        };
        let swell = Swell {
            current: keys.current().get()?,
            drag: keys.drag().get()?,
            waves: waves.iter().map(wave).collect::<Result<_, _>>()?,
            origin: keys.origin().get()?.level(),
        };
        *scene.rule_mut() = Waters { sea: Some(sea), swell: Page::new(swell) };
        Ok(())
    }

    fn loaded(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        wake_floaters(scene);
        Ok(())
    }

    fn holds(scene: &Scene, test: &Test, me: Option<Part>) -> bool {
        test.word == "underwater" && me.is_some_and(|me| scene.is_underwater(me.pose().at))
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.sea.iter().map(|sea| ("sea level", sea.level.to_string())).collect()
    }
}
