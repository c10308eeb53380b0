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
mod outcome;
mod prepare;
mod regions;
mod row;
mod shift;

pub(crate) use formats::{MAX_IMPULSE, Pace};
pub(crate) use joints::Plan;

use crate::crew::Crew;
use crate::index::Index;
use crate::snapshot::State;
use crate::step::{Islands, JointLink, Link, Special, Stride};
use crate::tuning::{BOUNCE_PASSES, SUBSTEPS};
use bodies::Bodies;
use colours::Colours;
use formats::Paces;
use joints::{JointTask, Joints};
use ninepin_fixed::Simd;
use regions::Regions;
use shift::{Shifts, Site, Task};

/// What is to be solved.
pub(crate) struct Problem<'a> {
    pub state: &'a mut State,
    pub index: &'a Index,
    pub links: &'a mut [Link],
    pub specials: &'a mut [Special],
    pub joints: &'a [JointLink],
    pub pace: Pace,
}

/// The solver's working memory.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    bodies: Bodies,
    regions: Regions,
    colours: Colours,
    shifts: Shifts,
    joints: Joints,
    paces: Paces,
}

impl Solver {
    /// Finds the new velocity and the stride of every body that has a link or a joint.
    pub fn solve(
        &mut self,
        (simd, crew): (Simd, &Crew),
        mut problem: Problem,
        islands: &mut Islands,
        strides: &mut [Option<Stride>],
    ) {
        let Solver { bodies, regions, colours, shifts, joints, paces } = self;
        let (constants, substeps) = (paces.at(problem.pace), SUBSTEPS * problem.pace as i32);
        let (count, links) = (problem.state.awake.len(), &*problem.links);
        let pairs =
            links.iter().map(|link| link.slots).chain(problem.joints.iter().map(JointLink::slots));
        islands.build(count, pairs.filter_map(|(a, b)| Some((a?, b))));
        regions.divide(&problem, islands, crew.size());
        shifts.begin(regions.count());
        joints.begin(&mut problem, constants);
        let classed = problem.links.iter().map(|link| (link.slots, regions.of_link(link.slots)));
        let belts = problem.links.iter().filter_map(|link| {
            Some((link.slots.1, problem.specials[link.special? as usize].belt.length_bound()))
        });
        crew.both(
            || bodies.load(&problem, islands, regions, belts.chain(joints.demands(&problem))),
            || colours.sort(count, regions.count() + 1, classed),
        );

        // Each joint task needs all before it done, and the tasks on contacts follow it.
        let mut then = |joint_task: Option<JointTask>, tasks: &[Task]| {
            if let Some(task) = joint_task.filter(|_| !problem.joints.is_empty()) {
                shifts.catch_up(bodies, Site { simd, crew, problem: &problem, colours, constants });
                joints.work(task, simd, &mut problem, bodies, constants);
            }
            let site = Site { simd, crew, problem: &problem, colours, constants };
            tasks.iter().for_each(|&task| shifts.order(task, bodies, site));
        };
        then(Some(JointTask::Prepare), &[Task::Prepare]);
        for substep in 1..=substeps {
            then(None, &[Task::Accelerate, Task::WarmStart]);
            then(Some(JointTask::Push), &[Task::Push, Task::Hold, Task::Advance]);
            then(
                Some(JointTask::Relax),
                &[Task::Relax { is_last: substep == substeps }, Task::Hold],
            );
        }
        then(None, &[Task::AimBounce]);
        (0..BOUNCE_PASSES).for_each(|_| then(None, &[Task::Bounce, Task::Hold]));
        then(None, &[Task::Finish]);
        then(Some(JointTask::Finish), &[]);
        shifts.catch_up(bodies, Site { simd, crew, problem: &problem, colours, constants });

        shifts.keep(crew, &mut problem);
        joints.give_strides(bodies, strides);
        bodies.store(crew, problem.index, problem.state.awake.write(), strides);
    }
}
