//! Joints in the solver. Their rows are worked out afresh for every substep, since a swinging chain outruns
//! rows that are a tick old: in lanes for the joints that fit, and otherwise in Q32.32. All are solved in lanes.

mod batch;
mod ends;
mod narrow;
mod wide;

pub use narrow::Plan;

use super::Problem;
use super::bodies::Bodies;
use super::colours::Colours;
use super::formats::Constants;
use crate::step::Stride;
use crate::tuning::JOINT_PASSES;
use batch::JointBatch;
use ends::{Ends, ROCKING_BITS};
use narrow::{Class, Member, Narrow};
use ninepin_fixed::lanes::{Kernel, Lanes};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::from_fx;
use ninepin_fixed::{Fx, Simd, Vec3};
use std::any::Any;
use wide::{Block, Wide};

/// More than any joint's force for a kilogram.
const MOST_PULL: Fx = ninepin_fixed::fx!(1000000);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JointTask {
    Prepare,
    /// The warm start, and the soft passes.
    Push,
    /// Follows the bodies through the substep, works out the rows again, and takes the relaxing passes.
    Relax,
    Finish,
}

#[derive(Debug, Default)]
pub struct Joints {
    colours: Colours,
    members: Vec<Member>,
    ends: Ends,
    wide: Wide,
    /// The batches, whose type depends on the back end.
    batches: Option<Box<dyn Any + Send + Sync>>,
}

type Batches<L> = (Vec<JointBatch<L>>, Vec<Narrow<L>>);

impl Joints {
    /// Finds each joint's class and ends, and the wide ones' rows for the first substep.
    pub fn begin(&mut self, problem: &mut Problem, constants: &Constants) {
        let Problem { state, index, joints, pace, .. } = problem;
        let Joints { colours, members, ends, wide, .. } = self;
        members.clear();
        wide.sides.clear();
        wide.blocks.clear();
        ends.clear(if joints.is_empty() { 0 } else { state.awake.len() }, *pace);
        if joints.is_empty() {
            return;
        }
        for (place, joint) in joints.iter().enumerate() {
            let (class, offset) =
                joint.plan.class_now(&joint.spec, joint.proxies.each(|it| Some(&index[it?])));
            let own = [0, 1].map(|k| ends.add(joint.proxies[k], joint.slots[k]));
            members.push(Member { class, ends: own, offset });
            if class == Class::Wide {
                let sides = own.map(|end| ends.widen(end, index, &state.awake, &mut wide.sides));
                wide.blocks.push(Block::new(place, sides));
            }
        }
        ends.sort(index, &state.awake, &mut wide.sides);
        let classed =
            joints.iter().zip(&*members).map(|(joint, it)| (joint.slots(), it.class as u32));
        colours.sort(state.awake.len(), Class::ALL.len(), classed);
        for ((member, joint), strain) in members.iter().zip(joints.iter()).zip(state.strains.iter())
        {
            rock(
                ends,
                member,
                &joint.plan,
                strain.force.length_bound().min(MOST_PULL) / constants.substep_rate,
            );
        }
        ends.steady_sides(&mut wide.sides, None);
        wide.build(|place| &joints[place].spec, state.strains.write(), constants);
    }

    /// Each dynamic side's slot, and the speed that its joint may cause.
    pub fn demands<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = (u32, Fx)> {
        let of_rows =
            self.wide.blocks.iter().flat_map(|block| {
                self.wide.rows_of(block).iter().map(|row| (block.joint, row.demand))
            });
        let of_all =
            problem.state.strains.iter().take(self.members.len()).map(|strain| strain.effort);
        of_all.enumerate().chain(of_rows).flat_map(|(joint, demand)| {
            let demand = demand.clamp(Fx::ZERO, crate::limits::SPEED.max * 4);
            problem.joints[joint].slots.into_iter().flatten().map(move |slot| (slot, demand))
        })
    }

    pub fn work(
        &mut self,
        task: JointTask,
        simd: Simd,
        problem: &mut Problem,
        bodies: &mut Bodies,
        constants: &Constants,
    ) {
        simd.run(Work { joints: self, task, problem, bodies, constants });
    }

    pub fn give_strides(&self, bodies: &Bodies, strides: &mut [Option<Stride>]) {
        self.ends.give_strides(&self.wide.sides, bodies, strides);
    }

    /// Follows the sides through a substep, and works out the wide joints' rows again.
    fn advance_wide(&mut self, problem: &mut Problem, bodies: &mut Bodies, constants: &Constants) {
        let (Joints { members, ends, wide, .. }, strains) = (self, problem.state.strains.write());
        wide.keep_impulses(strains);
        wide.sides
            .iter_mut()
            .for_each(|side| side.advance(problem.index, bodies, constants.substep_rate));
        for block in &wide.blocks {
            rock(
                ends,
                &members[block.joint],
                &problem.joints[block.joint].plan,
                wide.pull_of(block),
            );
            if wide.rows_of(block).iter().any(|row| row.is_torn) {
                block.sides.iter().for_each(|&side| wide.sides[side as usize].drag(bodies));
            }
        }
        ends.steady_sides(&mut wide.sides, Some(bodies));
        wide.build(|place| &problem.joints[place].spec, strains, constants);
    }
}

fn rock(ends: &mut Ends, member: &Member, plan: &Plan, impulse: Fx) {
    for (end, leverage) in member.ends.into_iter().zip(plan.leverages) {
        ends.rock(end, from_fx(ends.leverage(end, leverage) * impulse, ROCKING_BITS));
    }
}

/// Each batch's class and members, colour by colour.
fn batches_of(colours: &Colours) -> impl Iterator<Item = (Class, &[u32])> {
    let of_colour = move |colour| {
        let of_class =
            move |class| colours.batches(class as usize, colour).map(move |it| (class, it));
        Class::ALL.into_iter().flat_map(of_class)
    };
    (0..colours.count()).flat_map(of_colour)
}

struct Work<'a, 'p> {
    joints: &'a mut Joints,
    task: JointTask,
    problem: &'a mut Problem<'p>,
    bodies: &'a mut Bodies,
    constants: &'a Constants,
}

impl Kernel for Work<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Work { joints, task, problem, bodies, constants } = self;
        let reused = joints.batches.take().and_then(|it| it.downcast::<Batches<L>>().ok());
        let mut both = reused.unwrap_or_default();
        match task {
            JointTask::Prepare => joints.load(&mut both, problem, bodies),
            JointTask::Push => {
                for batch in &both.0 {
                    batch.warm_start(bodies);
                }
                joints.solve::<L, true>(&mut both, bodies);
            }
            JointTask::Relax => joints.advance_wide(problem, bodies, constants),
            JointTask::Finish => {
                let strains = problem.state.strains.write();
                joints.wide.keep_impulses(strains);
                for ((batch, narrow), (class, members)) in
                    both.0.iter().zip(&mut both.1).zip(batches_of(&joints.colours))
                {
                    if class != Class::Wide {
                        narrow.finish(batch, members, problem.joints, strains);
                    }
                }
            }
        }
        if matches!(task, JointTask::Prepare | JointTask::Relax) {
            joints.build(&mut both, task == JointTask::Relax, bodies, constants);
        }
        if task == JointTask::Relax {
            joints.solve::<L, false>(&mut both, bodies);
            joints.wide.tally(problem.state.strains.write());
        }
        joints.batches = Some(both);
    }
}

impl Joints {
    #[inline(always)]
    fn load<L: Lanes>(
        &mut self,
        (batches, narrows): &mut Batches<L>,
        problem: &mut Problem,
        bodies: &Bodies,
    ) {
        self.ends.attach(problem.index, bodies, &mut self.wide.sides);
        let (count, strains) = (batches_of(&self.colours).count(), problem.state.strains.write());
        batches.truncate(count);
        while batches.len() < count {
            batches.push(JointBatch::empty());
        }
        narrows.reserve_exact(count.saturating_sub(narrows.len()));
        while narrows.len() < count {
            narrows.push(Narrow::empty());
        }
        for block in &self.wide.blocks {
            let strain = &mut strains[block.joint];
            (strain.effort, strain.force, strain.torque) = (Fx::ZERO, Vec3::ZERO, Vec3::ZERO);
        }
        for ((batch, narrow), (class, members)) in
            batches.iter_mut().zip(narrows).zip(batches_of(&self.colours))
        {
            if class != Class::Wide {
                let places = members.iter().map(|&member| member as usize);
                let joints = places.map(|k| (&self.members[k], &problem.joints[k], &strains[k]));
                narrow.load(batch, joints, &self.ends, bodies);
            }
        }
    }

    /// Gives every batch its rows. The wide joints' have been worked out already. After the bodies have
    /// moved, each batch also takes its first relaxing pass, while it is in the cache.
    #[inline(always)]
    fn build<L: Lanes>(
        &mut self,
        (batches, narrows): &mut Batches<L>,
        moved: bool,
        bodies: &mut Bodies,
        constants: &Constants,
    ) {
        self.ends.show_sides(&self.wide.sides, constants.substep_rate);
        self.ends.follow::<L>(moved, bodies, constants);
        if moved {
            bodies.all_rows().0.hold::<L>();
        }
        for ((batch, narrow), (class, members)) in
            batches.iter_mut().zip(narrows).zip(batches_of(&self.colours))
        {
            if class != Class::Wide {
                narrow.build(batch, &self.ends, bodies, constants);
            } else {
                batch.clear();
            }
            for (lane, &member) in members.iter().enumerate().filter(|_| class == Class::Wide) {
                let block = self.wide.block_of(member);
                let sides = block.sides.map(|side| &self.wide.sides[side as usize]);
                let [share_a, _] = wide::block::shares(sides.map(|side| side.kilograms));
                batch.load(
                    lane,
                    sides.map(|side| side.row),
                    share_a,
                    self.wide.rows_of(block),
                    bodies,
                );
            }
            if moved {
                batch.solve::<false>(bodies);
            }
        }
    }

    /// After its last pass, while a batch is still in the cache, its impulses are taken out.
    #[inline(always)]
    fn solve<L: Lanes, const SOFT: bool>(
        &mut self,
        (batches, narrows): &mut Batches<L>,
        bodies: &mut Bodies,
    ) {
        bodies.all_rows().0.hold::<L>();
        for pass in if SOFT { 1 } else { 2 }..=JOINT_PASSES {
            let mut kinds = batches_of(&self.colours).zip(&mut *narrows);
            for batch in batches.iter_mut() {
                batch.solve::<SOFT>(bodies);
                match (pass == JOINT_PASSES).then(|| kinds.next()).flatten() {
                    Some(((Class::Wide, members), _)) => {
                        for (lane, &member) in members.iter().enumerate() {
                            let rows = self.wide.block_of(member).rows.clone();
                            batch.read(lane, &mut self.wide.rows[rows], bodies);
                        }
                    }
                    Some((_, narrow)) if SOFT => narrow.hand_over(batch, &mut self.ends),
                    Some((_, narrow)) => narrow.tally(batch),
                    None => {}
                }
            }
            bodies.all_rows().0.hold::<L>();
        }
    }
}
