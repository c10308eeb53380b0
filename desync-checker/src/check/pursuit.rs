//! A second side following the first run, to their first difference and a little past it.

use super::run::{Look, Moment, Side, Trouble};
use crate::{Cause, Desync, Difference, Growth, Trial};
use ninepin_fixed::{Simulation, TickInputs};
use std::collections::VecDeque;

/// How long two sides are followed after they first differ.
const GROWTH_TICKS: u64 = 120;

/// The first run's latest ticks, each with the inputs that led to it.
pub(super) struct Timeline<S: Simulation> {
    pub first: u64,
    pub moments: VecDeque<(TickInputs<S::Input>, Moment<S>)>,
}

impl<S: Simulation> Timeline<S> {
    pub fn last(&self) -> u64 {
        self.first + self.moments.len() as u64 - 1
    }

    fn at(&self, tick: u64) -> &(TickInputs<S::Input>, Moment<S>) {
        &self.moments[(tick - self.first) as usize]
    }

    pub fn keep_last(&mut self, count: usize) {
        let extra = self.moments.len().saturating_sub(count);
        self.moments.drain(..extra);
        self.first += extra as u64;
    }
}

pub(super) struct Pursuit<'o, S: Simulation> {
    pub trial: Trial,
    side: Box<dyn Side<S> + 'o>,
    /// The tick that the side is at, once it has been compared there.
    tick: Option<u64>,
    is_over: bool,
}

impl<'o, S: Simulation> Pursuit<'o, S> {
    pub fn new(trial: Trial, side: impl Side<S> + 'o) -> Pursuit<'o, S> {
        Pursuit { trial, side: Box::new(side), tick: None, is_over: false }
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Goes to the timeline's end. Growth is measured on `every` so many ticks.
    pub fn catch_up(&mut self, timeline: &Timeline<S>, every: u64, progress: &mut dyn FnMut(u64)) {
        while !self.is_over && self.tick != Some(timeline.last()) {
            let outcome = self.advance(timeline, every);
            let tick = self.tick.unwrap_or(timeline.first);
            self.is_over |= outcome.is_err();
            match outcome {
                Ok(()) => progress(tick),
                Err(Trouble::Broke(why)) => {
                    self.trial.error = Some(format!("{why}, after tick {tick}"));
                }
                Err(Trouble::Unreadable(why)) => {
                    let refused =
                        Difference::new("its bytes", "written", format!("refused: {why}"));
                    self.trial.desync = Some(Desync::of_one(tick, Cause::Snapshot, refused));
                }
            }
        }
    }

    fn advance(&mut self, timeline: &Timeline<S>, every: u64) -> Result<(), Trouble> {
        let Some(from) = self.tick else { return self.arrive(timeline.first, timeline, every) };
        let mut tick = from;
        if self.trial.desync.is_none()
            && let Some(depth) = self.side.disturb()?
        {
            tick -= depth;
            self.arrive(tick, timeline, every)?;
        }
        while tick <= from {
            tick += 1;
            self.side.step(&timeline.at(tick).0)?;
            self.arrive(tick, timeline, every)?;
        }
        Ok(())
    }

    fn arrive(&mut self, tick: u64, timeline: &Timeline<S>, every: u64) -> Result<(), Trouble> {
        let (first, side) = (&timeline.at(tick).1, &mut *self.side);
        self.tick = Some(tick);
        if self.trial.desync.is_none() && !side.mark().agrees_with(first.mark) {
            self.trial.desync = Some(locate(tick, first, side)?);
        }
        let Some(desync) = &mut self.trial.desync else { return Ok(()) };
        if (tick - desync.tick).is_multiple_of(every) {
            let (a, b) = (first.fields(Look::End), side.fields(Look::End)?);
            desync.growth.push(Growth::between(tick, &a, &b));
        }
        self.is_over = tick - desync.tick >= GROWTH_TICKS;
        Ok(())
    }
}

/// Finds the first stage after which two sides differ, and what differs there.
fn locate<S: Simulation>(tick: u64, a: &Moment<S>, b: &mut dyn Side<S>) -> Result<Desync, Trouble> {
    let (of_a, of_b, mark) = (a.stages(), b.stages()?, b.mark());
    let (stage, look_a, look_b) = if mark.state == a.mark.state {
        (Some("events".into()), Look::Events, Look::Events)
    } else if mark.events.is_some() && !of_b.is_empty() {
        // One side may have a last stage that the other has not.
        let place = of_a.iter().zip(&of_b).take_while(|(a, b)| a == b).count();
        let stage = of_b.get(place).or(of_a.get(place)).map(|stage| stage.0.clone());
        (stage, Look::Stage(place as u32), Look::Stage(place as u32))
    } else {
        (of_b.into_iter().next().map(|stage| stage.0), Look::End, Look::End)
    };
    let found = match Desync::between(tick, Cause::Results, &a.fields(look_a), &b.fields(look_b)?) {
        None => Desync::between(tick, Cause::Results, &a.fields(Look::End), &b.fields(Look::End)?),
        found => found,
    };
    Ok(Desync { stage, ..found.unwrap_or(Desync::of_hashes(tick, a.mark.state, mark.state)) })
}
