//! Between JavaScript's numbers and ours.

use crate::{Result, fault};
use ninepin_fixed::{Fx, Pose, Quat, Vec3};
use std::time::Duration;

pub(crate) fn number(what: &str, float: f64) -> Result<Fx> {
    Fx::from_f64(float).ok_or_else(|| fault(format!("{what} is not a number, or is out of range")))
}

fn numbers<const N: usize>(what: &str, floats: &[f64]) -> Result<[Fx; N]> {
    let all = floats.iter().map(|&float| number(what, float)).collect::<Result<Vec<_>>>()?;
    all.try_into().map_err(|_| fault(format!("{what} must be {N} numbers")))
}

pub(crate) fn vector(what: &str, floats: &[f64]) -> Result<Vec3> {
    numbers(what, floats).map(Vec3::from)
}

pub(crate) fn pose(at: &[f64], rotation: &[f64]) -> Result<Pose> {
    let rotation = Quat::from_array(numbers("the rotation", rotation)?);
    Ok(Pose::new(
        vector("the place", at)?,
        rotation.ok_or_else(|| fault("the rotation is all zeros"))?,
    ))
}

pub(crate) fn whole(what: &str, float: f64, most: u32) -> Result<u32> {
    let is_whole = float.fract() == 0.0 && (0.0..=most.into()).contains(&float);
    is_whole
        .then_some(float as u32)
        .ok_or_else(|| fault(format!("{what} must be a whole number from 0 to {most}")))
}

/// From milliseconds, as `performance.now` gives them.
pub(crate) fn time(milliseconds: f64) -> Duration {
    Duration::from_micros((milliseconds * 1000.0) as u64)
}

pub(crate) fn floats(vector: Vec3) -> [f64; 3] {
    vector.into()
}

pub(crate) fn turn(rotation: Quat) -> [f64; 4] {
    rotation.into()
}
