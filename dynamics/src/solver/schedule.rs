//! The work on one region's contacts and joints, and the order in which regions and threads take it.

use super::Problem;
use super::bodies::{Bodies, Fixed, Rows};
use super::colours::Colours;
use super::contact::ContactBatch;
use super::formats::Constants;
use super::joints::{self, Batches, JointTask, Joints, Load, Outcomes};
use super::outcome::{Kept, Outcome};
use crate::crew::Crew;
use ninepin_fixed::Simd;
use ninepin_fixed::lanes::{Kernel, Lanes};
use std::any::Any;
use std::ops::Range;
use std::sync::Mutex;

/// The contacts of this many batches are fetched from memory together.
const FETCHED_BATCHES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    // On the bodies alone.
    Accelerate,
    Hold,
    Advance,
    // On joints, none of which crosses between regions.
    Joints(JointTask),
    // On contacts, in any order.
    Prepare,
    WarmStart,
    OfferLoads,
    PassOnBoosts,
    Finish,
    // On contacts, colour by colour.
    Push,
    OfferStops { is_early: bool },
    Relax { is_last: bool },
}

/// The contacts of one region, or those that cross between regions.
#[derive(Debug, Default)]
pub struct RegionBatches {
    /// Its batches, whose type depends on the back end.
    batches: Option<Box<dyn Any + Send + Sync>>,
    /// Where each colour's batches begin.
    starts: Vec<usize>,
    /// Whether any of its contacts is borne by a body with joints, and whether any has a body that is driven.
    is_borne: bool,
    is_driven: bool,
    pub outcomes: Vec<Outcome>,
    reactions: Outcomes,
}

/// Tasks wait here until something needs all the regions to have done them.
#[derive(Debug, Default)]
pub struct Schedule {
    /// One for each region, then one for the crossings, and then any that are spare.
    all: Vec<RegionBatches>,
    regions: usize,
    waiting: Vec<(Task, Range<usize>)>,
    /// Batches for regions that do all their tasks in one go. Each takes the last one's, still in the cache.
    spare: Mutex<Vec<Box<dyn Any + Send + Sync>>>,
}

/// What every region reads.
#[derive(Clone, Copy)]
pub struct SolverContext<'a, 'p> {
    pub simd: Simd,
    pub crew: &'a Crew,
    pub problem: &'a Problem<'p>,
    pub colours: &'a Colours,
    pub joints: &'a Joints,
    pub constants: &'a Constants,
}

impl Schedule {
    pub fn begin(&mut self, regions: usize) {
        self.regions = regions;
        self.all.resize_with(self.all.len().max(regions + 1), RegionBatches::default);
        self.all[regions].outcomes.clear();
        let crossings = &mut self.all[regions];
        (crossings.is_borne, crossings.is_driven) = (false, false);
    }

    /// Keeps how each joint and each contact came out. Each thread has a run of the active contacts, with the state's own.
    pub fn keep(&self, crew: &Crew, problem: &mut Problem) {
        let outcomes =
            || self.all[..=self.regions].iter().flat_map(|region| region.outcomes.chunks(128));
        if !problem.overrides.is_empty() {
            outcomes().flatten().for_each(|outcome| {
                outcome.tell_override(problem.active_contacts, problem.overrides)
            });
        }
        if !problem.joints.is_empty() {
            let reactions = self.all[..self.regions].iter().map(|region| &region.reactions);
            let sixtieths = problem.state.clock.sixtieths();
            joints::keep(crew, reactions, problem.state.strains.write(), sixtieths);
        }
        let (mut rest, mut first) = (&mut problem.state.contacts.write()[..], [0, 0]);
        let length = problem.active_contacts.len().div_ceil(crew.size()).max(1);
        let runs = problem.active_contacts.chunks_mut(length).map_while(|active_contacts| {
            let end =
                [first[0] + active_contacts.len() as u32, active_contacts.last()?.contact + 1];
            let contacts = rest.split_off_mut(..(end[1] - first[1]) as usize)?;
            Some(Kept { first: std::mem::replace(&mut first, end), active_contacts, contacts })
        });
        crew.each(runs, |mut run| {
            for outcomes in outcomes() {
                outcomes.iter().for_each(|outcome| outcome.fetch(&mut run));
                outcomes.iter().for_each(|outcome| outcome.keep(&mut run));
            }
        });
    }

    /// Has every region do a task, now or later. The contacts that cross between regions do it once
    /// the regions have got as far.
    pub fn order(&mut self, task: Task, bodies: &mut Bodies, context: SolverContext) {
        let (crossings, count) = (self.regions, context.colours.count());
        let crosses = |colour: &usize| context.colours.batches(crossings, *colour).len() > 0;
        let mut done = 0;
        match task {
            Task::Accelerate | Task::Hold | Task::Advance | Task::Joints(_) => {}
            Task::OfferLoads | Task::PassOnBoosts if !self.all[crossings].is_borne => {}
            Task::OfferStops { .. } if !self.all[crossings].is_driven => {}
            Task::Prepare
            | Task::Finish
            | Task::WarmStart
            | Task::OfferLoads
            | Task::PassOnBoosts => {
                if (0..count).any(|colour| crosses(&colour)) {
                    return self.cross(task, 0..count, bodies, context);
                }
            }
            _ => {
                for colour in (0..count).filter(crosses) {
                    self.cross(task, done..colour + 1, bodies, context);
                    done = colour + 1;
                }
            }
        }
        self.waiting.push((task, done..count));
    }

    fn cross(
        &mut self,
        task: Task,
        colours: Range<usize>,
        bodies: &mut Bodies,
        context: SolverContext,
    ) {
        self.waiting.push((task, colours.clone()));
        self.catch_up(bodies, context);
        let ((rows, fixed), class) = (bodies.all_rows(), self.regions);
        context.simd.run(Work {
            region: &mut self.all[class],
            class,
            tasks: &[(task, colours)],
            rows,
            fixed,
            context,
        });
    }

    /// Has the regions do all that is waiting.
    pub fn catch_up(&mut self, bodies: &mut Bodies, context: SolverContext) {
        if self.waiting.is_empty() {
            return;
        }
        let ((rows, fixed), tasks) = (bodies.rows_by_region(), &self.waiting[..]);
        let is_whole =
            [Task::Prepare, Task::Finish].iter().all(|task| tasks.iter().any(|it| it.0 == *task));
        context.crew.each(self.all.iter_mut().zip(rows).enumerate(), |(class, (region, rows))| {
            let spare = || self.spare.lock().ok().filter(|_| is_whole);
            if let Some(mut spare) = spare() {
                region.batches = spare.pop().or(region.batches.take());
            }
            context.simd.run(Work { region, class, tasks, rows, fixed, context });
            spare().iter_mut().for_each(|spare| spare.extend(region.batches.take()));
        });
        self.waiting.clear();
    }
}

struct Work<'a, 'p> {
    region: &'a mut RegionBatches,
    class: usize,
    tasks: &'a [(Task, Range<usize>)],
    rows: Rows<'a>,
    fixed: &'a Fixed,
    context: SolverContext<'a, 'p>,
}

impl Kernel for Work<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Work { region, class, tasks, mut rows, fixed, context } = self;
        let SolverContext { problem, colours, joints, constants, .. } = context;
        let reused = region
            .batches
            .take()
            .and_then(|it| it.downcast::<(Vec<ContactBatch<L>>, Batches<L>)>().ok());
        let mut both = reused.unwrap_or_default();
        let (all, of_joints) = &mut *both;
        let members = || (0..colours.count()).flat_map(|colour| colours.batches(class, colour));
        for (task, range) in tasks {
            if *task == Task::Prepare {
                region.starts.clear();
                region.starts.push(0);
                for colour in 0..colours.count() {
                    region
                        .starts
                        .push(region.starts[colour] + colours.batches(class, colour).len());
                }
                let count = region.starts[colours.count()];
                if all.len() < count {
                    all.reserve_exact(count + count / 8 - all.len());
                    all.resize(all.capacity(), ContactBatch::empty());
                }
                (region.is_borne, region.is_driven) = (false, false);
            }
            let batches = &mut all[region.starts[range.start]..region.starts[range.end]];
            match *task {
                Task::Accelerate => rows.accelerate::<L>(),
                Task::Hold => rows.hold::<L>(),
                Task::Advance => rows.advance::<L>(constants),
                Task::Joints(task) => {
                    let load = Load { problem, joints, fixed, constants };
                    of_joints.work(task, (class, load), &mut rows, &mut region.reactions);
                }
                Task::Prepare => {
                    let mut ahead = members();
                    for (k, (batch, members)) in batches.iter_mut().zip(members()).enumerate() {
                        if k % FETCHED_BATCHES == 0 {
                            for &member in ahead.by_ref().take(FETCHED_BATCHES).flatten() {
                                problem.state.contacts
                                    [problem.active_contacts[member as usize].contact as usize]
                                    .fetch();
                            }
                        }
                        batch.prepare(members, (problem, joints), fixed, &rows, constants);
                        if !problem.joints.is_empty() {
                            batch.find_bearers(members, problem, joints);
                            batch.stiffen_what_is_borne(members, (problem, joints), constants);
                            batch.prepare_stops(members, problem, joints);
                            region.is_borne |= (batch.bearers[0] | batch.bearers[1]).any();
                            region.is_driven |= batch.driven_lanes != [0; 2];
                        }
                    }
                }
                Task::WarmStart => {
                    for batch in batches {
                        batch.warm_start(&mut rows);
                    }
                }
                Task::Push => {
                    for batch in batches {
                        batch.push(&mut rows);
                    }
                }
                Task::OfferLoads | Task::PassOnBoosts if !region.is_borne => {}
                Task::OfferLoads => {
                    for batch in batches {
                        batch.offer_loads(&mut rows);
                    }
                }
                Task::PassOnBoosts => {
                    for batch in batches.iter().filter(|batch| batch.recoils) {
                        batch.pass_on_boosts(&mut rows);
                    }
                }
                Task::OfferStops { is_early } => {
                    for batch in batches {
                        batch.offer_stops(is_early, &mut rows, constants);
                    }
                }
                Task::Relax { is_last } => {
                    for batch in batches {
                        batch.relax(&mut rows, constants, is_last);
                    }
                }
                Task::Finish => {
                    region.outcomes.clear();
                    for (batch, members) in batches.iter().zip(members()) {
                        batch.finish(members, (problem.rate(), constants), &mut region.outcomes);
                    }
                }
            }
        }
        region.batches = Some(both);
    }
}
