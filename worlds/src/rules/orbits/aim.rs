//! The aim line: where a gravity body would go.

use super::launch::{check_speed, gravity_body};
use super::sky::{End, Flight, Sky, Span};
use crate::scene::{Error, PartId, PartKey, Scene};
use ninepin_dynamics::limits;
use ninepin_fixed::Vec3;
use std::fmt::Debug;

/// Ten minutes of flight.
const MOST_STEPS: u32 = 72_000;

/// A flight that has not happened. If no mass, mouth or zone moves, a launch follows it to the bit. Those that do move are taken to keep their velocities.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AimLine {
    /// Where it starts, and where it is after each step of 1/120 s.
    pub points: Vec<Vec3>,
    /// The places in that list which a wormhole leads to. Draw no line into them.
    pub jumps: Vec<usize>,
    /// What stops it at the last.
    pub end: AimEnd,
}

/// How an aim line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AimEnd {
    /// It has run for as many steps as were asked for, or as the body lives.
    Open,
    /// It touches this mass.
    Contact(PartId),
    /// It comes into this zone.
    Captured(PartId),
}

impl Scene {
    /// Flies a ghost of a gravity body, with that body's own radius, speed cap and tags, for up to 72,000 steps.
    pub fn aim_line(
        &self,
        body: impl PartKey,
        from: Vec3,
        velocity: Vec3,
        steps: u32,
    ) -> Result<AimLine, Error> {
        let (part, flier) = gravity_body(self, body)?;
        let (from, velocity) = (limits::check_place(from)?, check_speed(velocity)?);
        let (mut sky, mut flight) =
            (Sky::of(self, Span::Ahead), Flight::of(part, flier, from, velocity));
        let mut line = AimLine { points: vec![from], jumps: Vec::new(), end: AimEnd::Open };
        for _ in 0..steps.min(MOST_STEPS).min(flier.lifetime.unwrap_or(u32::MAX)) {
            sky.pull(&mut flight);
            let was = sky.advance(&mut flight);
            sky.drift(|_| None);
            let checked = sky.check(&mut flight, was, 0..sky.zone_bounds().len());
            line.jumps.extend(checked.jump.map(|_| line.points.len()));
            line.points.push(flight.at);
            line.end = match checked.end {
                Some(End::Contact { mass, .. }) => AimEnd::Contact(mass),
                Some(End::Arrival { zone, .. }) => AimEnd::Captured(zone),
                None => continue,
            };
            break;
        }
        Ok(line)
    }
}
