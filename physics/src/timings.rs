//! How long each stage of a step takes. The simulation itself reads no clock.

use crate::physics::World;
use crate::{Simulation, TickInputs};
use std::time::{Duration, Instant};

/// The time spent in each stage, over the steps that were taken through it.
///
/// ```
/// # use ninepin_physics as ninepin;
/// use ninepin::{Timings, physics::World};
///
/// let (mut world, mut timings) = (World::new(), Timings::default());
/// timings.step_world(&mut world);
/// for (stage, mean) in timings.means() {
///     println!("{stage}: {mean:?}");
/// }
/// # assert!(timings.means().any(|(stage, _)| stage == "solve"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Timings {
    totals: Vec<(&'static str, Duration)>,
    steps: u64,
}

impl Timings {
    /// Takes a step of a match, or of any other simulation.
    pub fn step<S: Simulation>(&mut self, simulation: &mut S, inputs: &TickInputs<S::Input>) {
        let mut lap = self.stopwatch();
        simulation.step_watched(inputs, &mut |stage, _| lap(stage));
    }

    /// Takes a step of rigid bodies alone.
    pub fn step_world(&mut self, world: &mut World) {
        let mut lap = self.stopwatch();
        world.step_watched(|_| {}, &mut |stage, _| lap(stage));
    }

    /// Each stage in order, with its mean time for a step.
    pub fn means(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        let mean = |total: Duration| {
            Duration::from_nanos((total.as_nanos() / u128::from(self.steps)) as u64)
        };
        self.totals.iter().map(move |&(stage, total)| (stage, mean(total)))
    }

    fn stopwatch(&mut self) -> impl FnMut(&'static str) {
        self.steps += 1;
        let mut last = Instant::now();
        move |stage| {
            let now = Instant::now();
            let time = now - std::mem::replace(&mut last, now);
            match self.totals.iter_mut().find(|total| total.0 == stage) {
                Some(total) => total.1 += time,
                None => self.totals.push((stage, time)),
            }
        }
    }
}
