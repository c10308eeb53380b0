//! The sea: its level, its waves and its current.

use crate::Scene;
use crate::file::{Fields, FileError, Unit, Value};
use ninepin_dynamics::{BodyKind, Water, Wave, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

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

impl Sea {
    pub(crate) fn read(sea: &Value) -> Result<Sea, FileError> {
        let fields = sea
            .table()?
            .only(&["level", "density", "wade", "current", "drag", "waves", "origin"])?;
        Ok(Sea {
            level: fields.or("level", Fx::ZERO, |level| level.number(Unit::Length))?,
            density: fields.or("density", fx!(1000), |density| {
                density.between(Unit::Density, fx!(0.001), fx!(100000))
            })?,
            wade: fields.or("wade", fx!(0.6), Value::distance)?,
        })
    }
}

/// How the sea moves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Swell {
    current: Vec3,
    drag: Fx,
    waves: Vec<Wave>,
    origin: Vec3,
}

impl Swell {
    pub fn read(sea: &Fields) -> Result<Swell, FileError> {
        let wave = |value: &Value| {
            let fields = value.table()?.only(&["height", "length", "along"])?;
            let [height, length] = ["height", "length"].map(|key| fields.require(key)?.distance());
            Wave::new(height?, length?, fields.or("along", Vec3::X, Value::direction)?)
                .map_err(|error| fields.error(error))
        };
        let waves = |list: &Value| match list.one_or_more() {
            all if all.len() > MAX_WAVES => Err(list.error("this is past the limit on waves, 8")),
            all => all.iter().map(wave).collect(),
        };
        let current = |it: &Value| {
            limits::SPEED.check_length(it.vector(Unit::Speed)?).map_err(|error| it.error(error))
        };
        Ok(Swell {
            current: sea.or("current", Vec3::ZERO, current)?,
            drag: sea.or("drag", Water::new(Fx::ZERO).drag, |it| {
                it.between(Unit::Rate, Fx::ZERO, fx!(1000))
            })?,
            waves: sea.or("waves", Vec::new(), waves)?,
            origin: sea.or("origin", Vec3::ZERO, Value::place)?.level(),
        })
    }
}

impl Scene {
    /// The sea, if the world has one.
    pub fn sea(&self) -> Option<Sea> {
        self.state.setting.sea
    }

    /// Its waves, and the place that they are measured from.
    pub fn waves(&self) -> (&[Wave], Vec3) {
        (&self.state.setting.swell.waves, self.state.setting.swell.origin)
    }

    /// The sea over or under a place, on this tick. There is none in a sheltered area, or deep under the land.
    pub fn water_at(&self, place: Vec3) -> Option<Water> {
        let (sea, swell) = (self.sea()?, &self.state.setting.swell);
        let is_buried =
            self.land_height(place.x, place.z).is_some_and(|land| land > place.y + Fx::ONE);
        let mut water = Water::new(sea.level);
        (water.density, water.flow, water.drag) = (sea.density, swell.current, swell.drag);
        (!is_buried && !self.is_sheltered(place))
            .then(|| water.with_waves(&swell.waves, place - swell.origin, self.tick()))
    }

    /// How far over a place the sea's surface is, if that is at most `above` under it.
    pub(crate) fn sea_over(&self, place: Vec3, above: Fx) -> Option<Fx> {
        let crest =
            self.waves().0.iter().fold(self.sea()?.level, |crest, wave| crest + wave.figures().0);
        (crest - place.y >= -above).then_some(())?;
        Some(self.water_at(place)?.level - place.y).filter(|&depth| depth >= -above)
    }

    /// A file's bodies start asleep, but not those on moving water.
    pub(crate) fn wake_floaters(&mut self) {
        let is_tossed =
            |at: Vec3| self.water_at(at).is_some_and(|it| it.level > at.y && it.flow != Vec3::ZERO);
        let bodies = self
            .physics
            .bodies()
            .filter(|it| self.sea().is_some() && it.kind() == BodyKind::Dynamic);
        let afloat = bodies.filter(|it| is_tossed(it.centre() - Vec3::Y * it.reach()));
        Vec::from_iter(afloat.map(|it| it.id()))
            .into_iter()
            .for_each(|id| _ = self.physics.wake(id));
    }
}
