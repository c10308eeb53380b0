//! Simulating a replay again.

use crate::file::{KEYFRAME_TICKS, reach};
use crate::log::Place;
use crate::{Damage, Error, Log, Recorder, SavedMatch};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Simulation, TickInputs};
use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};

/// A seek keeps a state this often on its way, so that going back from there is quick.
const MARK_TICKS: u64 = 20;

/// A simulation that follows a replay.
pub struct Playback<S: Simulation, R> {
    log: Log<S, R>,
    simulation: S,
    /// The state at tick 0, and its hash.
    origin: (S::State, TickHash),
    /// Near the tick that it is at.
    marks: BTreeMap<u64, (Place<S::Input>, S::State)>,
}

impl<S: Simulation, R: Read + Seek> Playback<S, R> {
    /// Opens a replay at its first tick. It must have been made by the same game and revision.
    pub fn open(input: R) -> Result<Playback<S, R>, Error> {
        let log = Log::<S, R>::open(input)?;
        let simulation = S::start(log.setup()).map_err(Error::Start)?;
        let (origin, place, state) =
            ((simulation.save(), simulation.hash()), log.place.clone(), log.first_state().cloned());
        let mut playback = Playback { log, simulation, origin, marks: BTreeMap::default() };
        playback.go_to(place, state).map(|()| playback)
    }

    /// The simulation as it is now.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// The same, for settings that change no result.
    pub fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    /// What was recorded of this tick.
    pub fn log(&self) -> &Log<S, R> {
        &self.log
    }

    /// A playhead for its ticks, at its tick rate.
    pub fn playhead(&self) -> crate::Playhead {
        crate::Playhead::at_rate(self.log().ticks(), self.simulation().tick_rate())
    }

    /// Takes the next step. It gives `false`, and takes none, at the end of the replay. It does not compare hashes.
    pub fn step(&mut self) -> Result<bool, Error> {
        let goes_on = self.log.advance()?;
        if goes_on {
            self.simulation.step(self.log.inputs());
        }
        Ok(goes_on)
    }

    /// Goes to the tick before. It gives `false`, and stays, at the start of the replay.
    pub fn step_back(&mut self) -> Result<bool, Error> {
        let goes_on = self.log.tick() > *self.log.ticks().start();
        if goes_on {
            self.seek(self.log.tick() - 1)?;
        }
        Ok(goes_on)
    }

    /// Goes to any tick, in at most 600 steps unless a keyframe is damaged, and checks the hash after each. After an
    /// error it is at some other tick.
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        self.log.file.check_tick(tick)?;
        self.marks.retain(|mark, _| mark.abs_diff(tick) <= KEYFRAME_TICKS);
        let keyframes = self.log.file.keyframes_for(tick);
        let nearest = keyframes.first().map_or(0, |keyframe| keyframe.0).min(tick);
        let is_near = (nearest..=tick).contains(&self.log.tick());
        let mark = self
            .marks
            .range(nearest..tick)
            .next_back()
            .filter(|mark| !is_near || *mark.0 > self.log.tick());
        let first_try = match mark.map(|mark| mark.1.clone()) {
            Some((place, state)) => {
                Some(self.go_to(place, Some(state)).and_then(|()| self.step_to(tick)))
            }
            None => is_near.then(|| self.step_to(tick)),
        };
        reach(tick, first_try, keyframes, |keyframe| {
            let (place, state) = self.log.keyframe(keyframe)?;
            self.go_to(place, state).map(|()| self.step_to(tick))
        })
    }

    /// After damage, goes on to the next keyframe that is whole. It gives `false` if there is none.
    pub fn skip_damage(&mut self) -> bool {
        self.log
            .file
            .keyframes_after(self.log.tick())
            .into_iter()
            .any(|tick| self.seek(tick).is_ok())
    }

    /// A live simulation from this tick, to play on with other inputs, and the inputs of its last step.
    pub fn branch(&self) -> Result<(S, TickInputs<S::Input>), Error> {
        let mut simulation = S::start(self.log.setup()).map_err(Error::Start)?;
        simulation.restore(&self.simulation.save());
        Ok((simulation, self.log.inputs().clone()))
    }

    /// A snapshot of this tick, as this build has simulated it.
    pub fn save(&self) -> SavedMatch<S> {
        SavedMatch::new(self.origin.1, &self.simulation, self.log.inputs())
    }

    /// Writes a replay of the ticks from this one to `last`. `watch` is told of each.
    pub fn cut<W: Write>(
        &mut self,
        last: u64,
        out: W,
        mut watch: impl FnMut(u64),
    ) -> Result<W, Error> {
        self.log.file.check_tick(last)?;
        let log = &self.log;
        let mut recorder = Recorder::new(
            out,
            log.setup(),
            &self.simulation,
            log.inputs(),
            log.metadata().clone(),
        )?;
        while self.log.tick() < last && self.step()? {
            self.check()?;
            recorder.record(&self.simulation, self.log.inputs())?;
            watch(self.log.tick());
        }
        Ok(recorder.finish()?)
    }

    fn go_to(&mut self, place: Place<S::Input>, state: Option<S::State>) -> Result<(), Error> {
        let before = self.simulation.save();
        self.simulation.restore(state.as_ref().unwrap_or(&self.origin.0));
        if self.simulation.tick() != place.tick {
            self.simulation.restore(&before);
            return Err(Damage::at(
                self.log.file.start,
                format!("the keyframe of tick {} is of another", place.tick),
            )
            .into());
        }
        self.log.place = place;
        Ok(())
    }

    fn step_to(&mut self, tick: u64) -> Result<(), Error> {
        self.check()?;
        while self.log.tick() < tick {
            if self.log.tick().is_multiple_of(MARK_TICKS) {
                self.marks
                    .insert(self.log.tick(), (self.log.place.clone(), self.simulation.save()));
            }
            self.step()?;
            self.check()?;
        }
        Ok(())
    }

    fn check(&self) -> Result<(), Error> {
        if self.simulation.hash() == self.log.hash() {
            Ok(())
        } else {
            Err(Error::Desync { tick: self.log.tick() })
        }
    }
}
