//! A run against other runs of the same inputs.

mod audit;
mod local;
mod pursuit;
pub(crate) mod run;

use crate::child::Remote;
use crate::{Desync, Error, Report, Trial};
use audit::Audit;
use local::{Habit, Local, MAX_DEPTH};
use ninepin_fixed::state::{TickHash, to_bytes};
use ninepin_fixed::{Options, Random, Simd, Simulation, StartError, TickInputs};
use ninepin_replay::Log;
use pursuit::{Pursuit, Timeline};
use run::{Moment, Origin};
use std::{io::Read, io::Seek, process::Command, time::Duration};

/// The first run goes ahead until its kept ticks take about this many bytes. So a small game's runs
/// are wholly one after another, and a clock that it reads has moved on between them.
const WINDOW_BYTES: usize = 128 << 20;
/// What a kept tick takes, at most, for each byte of its state.
const KEPT_PER_BYTE: usize = 16;
/// Work that reads all of a state is done on one tick in 1 + its size / this.
const STRIDE_BYTES: usize = 1 << 20;

/// Runs a simulation in every way that [`Check::run`] does. For a test.
///
/// # Panics
/// With the report, if any two runs differ, or if the setup is refused.
#[track_caller]
pub fn assert_deterministic<S: Simulation>(
    setup: impl AsRef<[u8]>,
    inputs: impl IntoIterator<Item = TickInputs<S::Input>>,
) {
    match Check::<S>::new().run(setup, inputs) {
        Ok(report) => assert!(report.is_ok(), "the simulation is not deterministic\n{report}"),
        Err(error) => panic!("{error}"),
    }
}

/// A hunt for desyncs. Side `a` of every difference is a plain first run.
#[must_use]
pub struct Check<'a, S> {
    seed: u64,
    options: Options,
    against: Option<Command>,
    timeout: Duration,
    drill: Box<Drill<'a, S>>,
    progress: Box<Progress<'a>>,
}

type Drill<'a, S> = dyn Fn(&mut S) -> Result<(), StartError> + 'a;
type Progress<'a> = dyn FnMut(&str, u64) + 'a;

/// A step's inputs, and the hash that a replay has after it.
type Step<S> = Result<(TickInputs<<S as Simulation>::Input>, Option<TickHash>), Error>;

impl<S: Simulation> Default for Check<'_, S> {
    fn default() -> Self {
        Check::new()
    }
}

impl<'a, S: Simulation> Check<'a, S> {
    /// A check of a simulation against itself: twice over, rolled back with reuse and without, restored from bytes, hashed
    /// from scratch, on each SIMD back end and with other numbers of threads. It also looks for floats.
    pub fn new() -> Self {
        Check {
            seed: 0,
            options: Options::default(),
            against: None,
            timeout: Duration::from_secs(60),
            drill: Box::new(|_| Ok(())),
            progress: Box::new(|_, _| {}),
        }
    }

    /// Seeds the depths of the rollbacks.
    pub fn seed(self, seed: u64) -> Self {
        Check { seed, ..self }
    }

    /// Sets the first run's options.
    pub fn options(self, options: Options) -> Self {
        Check { options, ..self }
    }

    /// Compares with another build instead. The command, with [`crate::CHILD_ARGUMENT`] added, must
    /// start a program that calls [`crate::serve_if_asked`].
    pub fn against(self, command: Command) -> Self {
        Check { against: Some(command), ..self }
    }

    /// How long the other build may take over one answer. By default, a minute.
    pub fn timeout(self, timeout: Duration) -> Self {
        Check { timeout, ..self }
    }

    /// Plants a fault as a drill: in the second of the two plain runs, or against another build in
    /// this one's.
    pub fn drill(self, plant: impl Fn(&mut S) -> Result<(), StartError> + 'a) -> Self {
        Check { drill: Box::new(plant), ..self }
    }

    /// Has each run tell its name and its tick as it goes.
    pub fn on_progress(self, tell: impl FnMut(&str, u64) + 'a) -> Self {
        Check { progress: Box::new(tell), ..self }
    }

    /// Checks a match from its setup and the inputs of each step.
    pub fn run(
        self,
        setup: impl AsRef<[u8]>,
        inputs: impl IntoIterator<Item = TickInputs<S::Input>>,
    ) -> Result<Report, Error> {
        let origin = Origin { setup: setup.as_ref().into(), state: None };
        self.hunt(&origin, None, &mut inputs.into_iter().map(|inputs| Ok((inputs, None))))
    }

    /// Checks up to `ticks` steps of a replay, and compares with its recorded hashes as well.
    pub fn run_replay(self, replay: impl Read + Seek, ticks: u64) -> Result<Report, Error> {
        let mut log = Log::<S, _>::open(replay).map_err(|error| Error::Replay(0, error))?;
        let origin = Origin { setup: log.setup().into(), state: log.first_state().cloned() };
        let first_hash = log.hash();
        let mut steps = (0..ticks).map_while(|_| match log.advance() {
            Ok(goes_on) => goes_on.then(|| Ok((log.inputs().clone(), Some(log.hash())))),
            Err(error) => Some(Err(Error::Replay(0, error))),
        });
        self.hunt(&origin, Some(first_hash), &mut steps)
    }

    fn hunt(
        mut self,
        origin: &Origin<S>,
        first_hash: Option<TickHash>,
        steps: &mut dyn Iterator<Item = Step<S>>,
    ) -> Result<Report, Error> {
        let mut first = origin.start(self.options)?;
        let mut size = to_bytes(&first.save()).len();
        let every = 1 + ((origin.setup.len() + size) / STRIDE_BYTES) as u64;
        let mut audit = self.against.is_none().then(Audit::new);
        let mut pursuits = match self.against.take() {
            Some(command) => {
                (self.drill)(&mut first).map_err(Error::Start)?;
                let trial = Trial::new("other build", "this build against the other", None);
                match Remote::start(command, origin, self.timeout)? {
                    Ok(remote) => vec![Pursuit::new(trial, remote)],
                    Err(why) => {
                        let trial = Trial { error: Some(why), ..trial };
                        return Ok(Report::new(first.tick(), first.hash(), [trial]));
                    }
                }
            }
            None => self.local_pursuits(origin, every)?,
        };

        let (mut recorded, start) = (None, first.tick());
        let mut inspect = |first: &S, hash: Option<TickHash>| {
            if let Some(hash) = hash.filter(|&hash| recorded.is_none() && hash != first.hash()) {
                recorded = Some(Desync::of_hashes(first.tick(), hash, first.hash()));
            }
            let is_due = first.tick().wrapping_sub(start).is_multiple_of(every);
            audit.iter_mut().filter(|_| is_due).for_each(|audit| audit.look_at(first));
        };
        inspect(&first, first_hash);
        let moments = [(TickInputs::default(), Moment::without_step(&first, "start"))].into();
        let (mut timeline, mut steps) = (Timeline { first: start, moments }, steps.peekable());
        loop {
            let mut kept = 0;
            while let Some(step) = steps.next_if(|_| kept < WINDOW_BYTES) {
                let (inputs, hash) = step?;
                let moment = Moment::of_step(&mut first, &inputs);
                if first.tick().is_multiple_of(every) {
                    size = to_bytes(&moment.state).len();
                }
                kept = size.max(256).saturating_mul(KEPT_PER_BYTE).saturating_add(kept);
                inspect(&first, hash);
                timeline.moments.push_back((inputs, moment));
                (self.progress)("first run", first.tick());
            }
            for pursuit in &mut pursuits {
                let name = pursuit.trial.name.clone();
                pursuit.catch_up(&timeline, every, &mut |tick| (self.progress)(&name, tick));
            }
            if steps.peek().is_none() || pursuits.iter().all(Pursuit::is_over) {
                break;
            }
            timeline.keep_last(MAX_DEPTH + 1);
        }

        let mut trials =
            Vec::from_iter(audit.into_iter().flat_map(|it| it.trials(&how_often(every))));
        // The plainest trial ran last, to be furthest in time from the first run. It is told first.
        trials.extend(pursuits.into_iter().rev().map(|pursuit| pursuit.trial));
        let about = "the replay's hashes against the first run's";
        trials.extend(first_hash.map(|_| Trial::new("as recorded", about, recorded)));
        Ok(Report::new(first.tick(), first.hash(), trials))
    }

    fn local_pursuits<'o>(
        &self,
        origin: &'o Origin<S>,
        every: u64,
    ) -> Result<Vec<Pursuit<'o, S>>, Error> {
        let (mut pursuits, options) = (Vec::new(), self.options);
        let mut add = |name: &str, other: &str, simulation: S, habit| {
            let trial = Trial::new(name, format!("the first run against {other}"), None);
            pursuits.push(Pursuit::new(trial, Local::new(simulation, habit)));
        };
        let mut second = origin.start(options)?;
        (self.drill)(&mut second).map_err(Error::Start)?;
        add("twice", "a second", second, Habit::Plain);

        let habit = Habit::RollsBack { random: Random::new(self.seed), saved: Default::default() };
        let [mut in_full, mut reusing] = [options; 2];
        (in_full.reuse, reusing.reuse) = (false, true);
        add("rolled back", "one rolled back in full on every tick", origin.start(in_full)?, habit);
        let habit = Habit::Predicts { random: Random::new(self.seed), past: Default::default() };
        add(
            "reused",
            "one that reuses what it predicted on wrong inputs",
            origin.start(reusing)?,
            habit,
        );
        let other =
            format!("one restored from its bytes into a new simulation{}", how_often(every));
        add("restored", &other, origin.start(options)?, Habit::Restores { origin, options, every });

        for simd in Simd::all().into_iter().filter(|&simd| simd != options.simd) {
            let (mut options, name) =
                (options, if simd == Simd::OFF { "off" } else { simd.name() });
            options.simd = simd;
            let other = format!("one on the {} back end", simd.name());
            add(&format!("simd {name}"), &other, origin.start(options)?, Habit::Plain);
        }
        for threads in [1, 2, 3].into_iter().filter(|&threads| threads != options.threads) {
            let (mut options, name) = (options, format!("threads {threads}"));
            options.threads = threads;
            add(&name, &format!("one with {name}"), origin.start(options)?, Habit::Plain);
        }
        pursuits.reverse();
        Ok(pursuits)
    }
}

fn how_often(every: u64) -> String {
    if every > 1 { format!(", on one tick in {every}") } else { String::new() }
}
