//! The sides that run in this process, and what each does between steps.

use super::run::{Look, Mark, Moment, Origin, Side, Trouble};
use ninepin_fixed::state::{Fields, TickHash, from_bytes, to_bytes};
use ninepin_fixed::{Input, Options, Player, Random, Simulation, TickInputs};
use std::collections::VecDeque;

/// The deepest rollback, in ticks.
pub(super) const MAX_DEPTH: usize = 8;

/// How often a side that predicts does so, on average.
const TICKS_A_PREDICTION: u32 = 4;
/// How far back it looks for a wrong input.
const PAST_INPUTS: usize = 60;

pub(super) enum Habit<'o, S: Simulation> {
    /// It only steps.
    Plain,
    /// It takes a step on a wrong guess, and then rolls back further than that.
    RollsBack { random: Random, saved: VecDeque<(S::State, TickInputs<S::Input>)> },
    /// Now and then it runs ahead on wrong guesses and comes back, so its steps have a timeline to reuse.
    Predicts { random: Random, past: VecDeque<TickInputs<S::Input>> },
    /// On every so many ticks it becomes a new simulation, restored from its bytes.
    Restores { origin: &'o Origin<S>, options: Options, every: u64 },
}

pub(super) struct Local<'o, S: Simulation> {
    simulation: S,
    moment: Moment<S>,
    habit: Habit<'o, S>,
}

impl<'o, S: Simulation> Local<'o, S> {
    pub fn new(simulation: S, mut habit: Habit<'o, S>) -> Local<'o, S> {
        let moment = Moment::without_step(&simulation, "start");
        if let Habit::RollsBack { saved, .. } = &mut habit {
            saved.push_back((moment.state.clone(), TickInputs::default()));
        }
        Local { simulation, moment, habit }
    }
}

impl<S: Simulation> Side<S> for Local<'_, S> {
    fn disturb(&mut self) -> Result<Option<u64>, Trouble> {
        let depth = match &mut self.habit {
            Habit::Plain => return Ok(None),
            Habit::RollsBack { random, saved } => {
                let mut any = || random.below(saved.len() as u32) as usize;
                let (stale, depth) = (&saved[any()].1, any());
                self.simulation.step(&wrong_guess(&saved[saved.len() - 1].1, stale, |_| true));
                saved.truncate(saved.len() - depth);
                self.simulation.restore(&saved[saved.len() - 1].0);
                depth as u64
            }
            Habit::Predicts { random, past } => {
                let Some(last) = past.back().filter(|_| random.below(TICKS_A_PREDICTION) == 0)
                else {
                    return Ok(None);
                };
                let mut guess = last.next();
                for _ in 0..=random.below(MAX_DEPTH as u32) {
                    let stale = &past[random.below(past.len() as u32) as usize];
                    guess = wrong_guess(&guess, stale, |_| random.below(4) == 0);
                    self.simulation.step(&guess);
                }
                self.simulation.restore(&self.moment.state);
                0
            }
            Habit::Restores { every, .. } if !self.simulation.tick().is_multiple_of(*every) => {
                return Ok(None);
            }
            Habit::Restores { origin, options, .. } => {
                let state = from_bytes(&to_bytes(&self.moment.state));
                let state = state.map_err(|why| Trouble::Unreadable(why.to_string()))?;
                let started = S::start(&origin.setup).map_err(crate::Error::Start);
                self.simulation = started.map_err(|why| Trouble::Broke(why.to_string()))?;
                self.simulation.set_options(*options);
                self.simulation.restore(&state);
                self.simulation.wipe_derived();
                0
            }
        };
        self.moment = Moment::without_step(&self.simulation, "restore");
        Ok(Some(depth))
    }

    fn step(&mut self, inputs: &TickInputs<S::Input>) -> Result<(), Trouble> {
        if let Habit::Predicts { past, .. } = &mut self.habit {
            past.push_back(inputs.clone());
            past.drain(..past.len().saturating_sub(PAST_INPUTS));
            self.moment = Moment::of_whole_step(&mut self.simulation, inputs);
            return Ok(());
        }
        self.moment = Moment::of_step(&mut self.simulation, inputs);
        if let Habit::RollsBack { saved, .. } = &mut self.habit {
            saved.push_back((self.moment.state.clone(), inputs.clone()));
            saved.drain(..saved.len().saturating_sub(MAX_DEPTH + 1));
        }
        Ok(())
    }

    fn mark(&self) -> Mark {
        self.moment.mark
    }

    fn stages(&mut self) -> Result<Vec<(String, TickHash)>, Trouble> {
        Ok(self.moment.stages())
    }

    fn fields(&mut self, look: Look) -> Result<Fields, Trouble> {
        Ok(self.moment.fields(look))
    }
}

/// The inputs after `last`, with some players' taken from another tick.
fn wrong_guess<I: Input>(
    last: &TickInputs<I>,
    stale: &TickInputs<I>,
    mut is_wrong: impl FnMut(Player) -> bool,
) -> TickInputs<I> {
    let mut guess = last.next();
    for (player, _) in last.iter().filter(|it| is_wrong(it.0)) {
        guess.set(player, stale.get(player).cloned().unwrap_or_default());
    }
    guess
}
