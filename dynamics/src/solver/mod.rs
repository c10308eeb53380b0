//! The constraint solver: substepped soft constraints in 32-bit lanes.
//!
//! Mass never enters the loop. An impulse is held multiplied by the pair's summed inverse mass, so
//! it is a speed, and each body takes a share of it from 0 to 1. Each island drops as many bits
//! from its speeds as its fastest and smallest bodies need. Lanes are shared between islands, but
//! no lane reads another, so an island's result depends on that island alone.

mod bodies;
mod colours;
mod contact;
mod formats;
mod joints;
mod loads;
mod outcome;
mod prepare;
mod regions;
mod row;
mod schedule;
mod stops;

pub(crate) use formats::{MAX_IMPULSE, Pace, SPEED_BITS};
pub(crate) use joints::{Plan, Shape};

use crate::crew::Crew;
use crate::index::Index;
use crate::snapshot::State;
use crate::step::{ActiveContact, ActiveJoint, ContactOverride, Islands, PoseDelta};
use bodies::Bodies;
use colours::Colours;
use formats::Paces;
use joints::{JointTask, Joints};
use ninepin_fixed::Simd;
use regions::Regions;
use schedule::{Schedule, SolverContext, Task};

/// What is to be solved.
pub(crate) struct Problem<'a> {
    pub state: &'a mut State,
    pub index: &'a Index,
    pub active_contacts: &'a mut [ActiveContact],
    pub overrides: &'a mut [ContactOverride],
    pub joints: &'a [ActiveJoint],
    pub pace: Pace,
    /// The pace that its joints' springs are tuned to, which is no finer.
    pub joints_pace: Pace,
    /// It is solved for one of this many equal parts of a tick.
    pub slices: i32,
}

impl Problem<'_> {
    /// One over the time that it is solved for.
    fn rate(&self) -> i32 {
        self.state.time_step().rate() * self.slices
    }
}

/// The solver's working memory.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    bodies: Bodies,
    regions: Regions,
    colours: Colours,
    schedule: Schedule,
    joints: Joints,
    paces: Paces,
}

impl Solver {
    /// Finds the new velocity and the pose delta of every body that has an active contact or a joint. No active contact or joint is between two of the `islands`.
    pub fn solve(
        &mut self,
        (simd, crew): (Simd, &Crew),
        mut problem: Problem,
        islands: &Islands,
        deltas: &mut [Option<PoseDelta>],
    ) {
        let Solver { bodies, regions, colours, schedule, joints, paces } = self;
        let constants = paces.at(problem.pace, problem.joints_pace);
        let substeps = constants.substep_rate / problem.rate();
        let count = problem.state.awake.len();
        joints.begin(&problem, islands);
        regions.divide(&problem, islands, joints, crew.size());
        joints.share(regions);
        schedule.begin(regions.count());
        let classed = problem
            .active_contacts
            .iter()
            .map(|active| (active.slots, regions.of_contact(active.slots)));
        let belts = problem.active_contacts.iter().filter_map(|active| {
            Some((
                active.slots.1,
                problem.overrides[active.contact_override? as usize].belt.length_bound(),
            ))
        });
        crew.both(
            || bodies.mark(&problem, islands, regions, belts),
            || colours.sort(count, regions.count() + 1, classed),
        );
        bodies.size_up(crew, &problem);
        bodies.seat(&problem, islands, regions);
        bodies.fill(crew, &problem);

        let context = SolverContext { simd, crew, problem: &problem, colours, joints, constants };
        let has_both = !problem.joints.is_empty() && !problem.active_contacts.is_empty();
        let is_needed = |task: &&Task| match task {
            Task::Joints(_) => !problem.joints.is_empty(),
            Task::OfferLoads | Task::PassOnBoosts => has_both,
            Task::OfferStops { .. } => has_both && joints.has_drives(),
            _ => true,
        };
        let mut then = |tasks: &[Task]| {
            tasks.iter().filter(is_needed).for_each(|&task| schedule.order(task, bodies, context));
        };
        // In each pass the joints come after the contacts, so it is never a joint that gives.
        let joints_in =
            |pass| [Task::OfferLoads, Task::Joints(pass), Task::PassOnBoosts, Task::Hold];
        then(&[Task::Prepare, Task::Joints(JointTask::Prepare)]);
        for substep in 1..=substeps {
            then(&[Task::Accelerate, Task::WarmStart, Task::Joints(JointTask::WarmStart)]);
            let offer_stops = |is_early| Task::OfferStops { is_early };
            then(&[offer_stops(true), Task::Push, offer_stops(false)]);
            then(&joints_in(JointTask::Push));
            then(&[Task::Advance, Task::Joints(JointTask::Advance)]);
            then(&[Task::Relax { is_last: substep == substeps }]);
            then(&joints_in(JointTask::Relax));
        }
        then(&[Task::Finish, Task::Joints(JointTask::Finish)]);
        schedule.catch_up(bodies, context);

        schedule.keep(crew, &mut problem);
        bodies.store(crew, problem, deltas);
    }
}
