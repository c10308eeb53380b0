//! The world's one wind.

pub(crate) mod keys;

use crate::file::kinds::Vector;
use crate::file::{FileError, Key, KeyInfo, kinds};
use crate::rule::{Actor, Rule};
use crate::scene::{Error, Reader, Scene, beats, heading_of, share_of, smoothstep, yaw};
use keys::{OfAction, OfWorld};
use ninepin_dynamics::{limits, phase};
use ninepin_fixed::{Fx, TickRate, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A change of wind takes this many seconds.
const CHANGE: Fx = fx!(2);

/// The rule of the world's one wind.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Wind {
    /// The heading that it blows along, and its speed: before the last change, and after.
    means: [[Fx; 2]; 2],
    changed: u64,
    gust: Fx,
    veer: Fx,
    /// In beats.
    period: u32,
}

fn read_level(key: Key<Vector<kinds::Speed>>) -> Result<Vec3, FileError> {
    let error = key.error("the wind is level, so its y must be 0");
    Some(key.get()?).filter(|velocity| velocity.y == Fx::ZERO).ok_or(error)
}

impl Wind {
    fn mean(&self, tick: u64, rate: TickRate) -> [Fx; 2] {
        let change = rate.ticks(CHANGE);
        let share = smoothstep(share_of(
            tick.saturating_sub(self.changed).min(change.into()) as u32,
            change,
        ));
        [0, 1].map(|k| self.means[0][k] + (self.means[1][k] - self.means[0][k]) * share)
    }

    /// The level unit vector toward where it comes from.
    pub(crate) fn upwind(&self, tick: u64, rate: TickRate) -> Vec3 {
        let veer = self.veer * phase(beats(tick, rate), 1, self.period.into()).sin();
        yaw(self.mean(tick, rate)[0] + veer) * -Vec3::Z
    }
}

impl Scene {
    /// The wind's velocity now, with its gusts. It is the same everywhere.
    pub fn wind(&self) -> Vec3 {
        let (wind, tick) = (self.rule::<Wind>(), self.tick());
        let speed = Some(wind.mean(tick, self.tick_rate())[1]).filter(|&speed| speed != Fx::ZERO);
        let gusting = |speed: Fx| {
            speed
                * (Fx::ONE
                    + wind.gust * phase(beats(tick, self.tick_rate()), 3, wind.period.into()).sin())
        };
        speed.map_or(Vec3::ZERO, |speed: Fx| -wind.upwind(tick, self.tick_rate()) * gusting(speed))
    }

    /// Has the wind's mean come round to the level part of a velocity, over 2 s.
    pub fn set_wind(&mut self, velocity: Vec3) -> Result<(), Error> {
        self.require::<Wind>()?;
        let (velocity, tick) = (limits::WIND.check_length(velocity.level())?, self.tick());
        let [heading, speed] = self.rule::<Wind>().mean(tick, self.tick_rate());
        let heading = heading_of(yaw(heading) * Vec3::Z);
        let turn =
            if velocity == Vec3::ZERO { Fx::ZERO } else { heading_of(yaw(-heading) * velocity) };
        let wind = self.rule_mut::<Wind>();
        (wind.means, wind.changed) =
            ([[heading, speed], [heading + turn, velocity.length()]], tick);
        Ok(())
    }
}

impl Rule for Wind {
    type Role = ();
    type Effect = Vec3;

    const NAME: &'static str = "wind";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 90;

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        let keys = OfWorld::of(reader.file).wind().get()?;
        let velocity = read_level(keys.velocity())?;
        *scene.rule_mut() = Wind {
            means: [[heading_of(velocity), velocity.length()]; 2],
            changed: 0,
            gust: keys.gust().get()?,
            veer: keys.veer().get()?,
            period: keys.period().get()?,
        };
        Ok(())
    }

    fn read_effects(_: &Scene, reader: &mut Reader) -> Result<Vec<Vec3>, FileError> {
        OfAction::of(&reader.fields)
            .wind()
            .get()?
            .iter()
            .map(|it| read_level(it.velocity()))
            .collect()
    }

    fn take_effect(scene: &mut Scene, effect: &Vec3, _: &Actor) -> Result<(), Error> {
        scene.set_wind(*effect)
    }
}
