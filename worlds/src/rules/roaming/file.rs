//! A part's `roam`.

use super::keys::{OfPredation, RoamSpec};
use super::{Gait, Walker};
use crate::file::kinds::OneOrMore;
use crate::file::{FileError, Key, Keys, kinds};
use crate::scene::{Names, PartId};
use ninepin_fixed::state::Digest;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_WORDS: usize = 64;
/// What is no higher than this is stepped onto, or over.
const STEP: Fx = fx!(0.4);

/// The hash of a kind's name, since kinds are compared on every tick.
pub(super) type Kind = u64;

/// What a part's `roam` says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub(super) radius: Fx,
    pub(super) speed: Fx,
    pub(super) turn_speed: Fx,
    pub(super) facing: Fx,
    /// Between its feet across, its height, and between its feet along.
    pub(super) size: Vec3,
    pub(super) clear: Fx,
    /// As a rise for each metre.
    pub(super) max_slope: Fx,
    pub(super) wade: Fx,
    pub(super) leg: [Fx; 2],
    pub(super) pause: [u32; 2],
    pub(super) pauses: Vec<String>,
    pub(super) leader: Option<PartId>,
    pub(super) kind: Kind,
    pub(super) wary_of: Vec<Kind>,
    pub(super) flee_distance: Fx,
    pub(super) flee_speed: Fx,
    pub(super) hunts: Vec<Kind>,
    pub(super) hunt_chance: Fx,
    pub(super) stalk_speed: Fx,
    pub(super) charge_distance: Fx,
    pub(super) charge_speed: Fx,
}

fn kind(name: &str) -> Kind {
    u64::from_le_bytes(Digest::of(&name).short().to_bytes())
}

fn read_words<'a>(key: Key<'_, 'a, OneOrMore<kinds::Text>>) -> Result<Vec<&'a str>, FileError> {
    let error = key.error("this is past the limit on this list, 64");
    Some(key.or(Vec::new())?).filter(|all| all.len() <= MAX_WORDS).ok_or(error)
}

fn read_span<T: Ord, K: for<'a> crate::file::Kind<Read<'a> = T>>(
    key: Key<kinds::Span<K>>,
) -> Result<[T; 2], FileError> {
    let error = key.error("the least must come first");
    Some(key.get()?).filter(|[least, most]| least <= most).ok_or(error)
}

impl Settings {
    pub(super) fn speed_at(&self, gait: Gait) -> Fx {
        match gait {
            Gait::Stalking => self.stalk_speed,
            Gait::Fleeing => self.flee_speed,
            Gait::Charging => self.charge_speed,
            _ => self.speed,
        }
    }

    pub(super) fn walker(&self) -> Walker {
        let (radius, height) = (self.clear, self.size.y);
        Walker {
            radius,
            height,
            step: STEP.min(height / 2),
            gradient: self.max_slope,
            span: fx!(4),
            wade: self.wade,
        }
    }

    pub(super) fn read(
        keys: &Keys<RoamSpec>,
        scale: Fx,
        names: Names,
    ) -> Result<Settings, FileError> {
        let own = |length: Fx, most: i32| (length * scale).clamp(fx!(0.01), most.into());
        let size = Vec3::new(
            own(keys.width().get()?, 10),
            own(keys.height().get()?, 25),
            own(keys.length().get()?, 10),
        );
        let (speed, hunting) = (keys.speed().get()?, OfPredation::of(keys));
        let pace = |times: Fx| (speed * times).min(fx!(100));
        let (sin, cos) = keys.max_slope().get()?.sin_cos();
        Ok(Settings {
            radius: keys.radius().get()?,
            speed,
            turn_speed: keys.turn_speed().get()?,
            facing: keys.facing().get()?,
            size,
            clear: own(keys.clear().or((size.level().length() / 2 / scale).min(fx!(10)))?, 10),
            max_slope: sin / cos,
            wade: keys.wade().get()?,
            leg: read_span(keys.leg())?,
            pause: read_span(keys.pause())?,
            pauses: read_words(keys.pauses())?.into_iter().map(str::to_owned).collect(),
            leader: keys.leader().optional()?.map(|name| names.read(&name)).transpose()?,
            kind: kind(hunting.kind().or("")?),
            wary_of: read_words(hunting.wary_of())?.into_iter().map(kind).collect(),
            flee_distance: hunting.flee_distance().get()?,
            flee_speed: hunting.flee_speed().or(pace(fx!(5)))?,
            hunts: read_words(hunting.hunts())?.into_iter().map(kind).collect(),
            hunt_chance: hunting.hunt_chance().get()?,
            stalk_speed: hunting.stalk_speed().or(pace(fx!(0.8)))?,
            charge_distance: hunting.charge_distance().get()?,
            charge_speed: hunting.charge_speed().or(pace(fx!(7)))?,
        })
    }
}
