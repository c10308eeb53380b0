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
mod prepare;
mod row;

use crate::index::Index;
use crate::snapshot::State;
use crate::step::{Islands, JointLink, Link, Special, Stride};
use crate::tuning::{BOUNCE_PASSES, JOINT_PASSES, SUBSTEPS};
use bodies::Bodies;
use colours::Colours;
use contact::ContactBatch;
use formats::Constants;
use joints::{JointBatch, Joints};
use ninepin_fixed::Simd;
use ninepin_fixed::lanes::{Kernel, Lanes};
use std::any::Any;

/// What is to be solved.
pub(crate) struct Problem<'a> {
    pub state: &'a mut State,
    pub index: &'a Index,
    pub links: &'a mut [Link],
    pub specials: &'a mut [Special],
    pub joints: &'a [JointLink],
}

/// The solver's working memory.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    bodies: Bodies,
    colours: Colours,
    joints: Joints,
    /// The batches, whose type depends on the back end.
    batches: Option<Box<dyn Any + Send + Sync>>,
}

type Batches<L> = (Vec<ContactBatch<L>>, Vec<JointBatch<L>>);

impl Solver {
    /// Finds the new velocity and the stride of every body that has a link or a joint.
    pub fn solve(
        &mut self,
        simd: Simd,
        mut problem: Problem,
        islands: &mut Islands,
        strides: &mut [Option<Stride>],
    ) {
        let (constants, count) = (Constants::new(SUBSTEPS), problem.state.awake.len());
        let pairs = problem
            .links
            .iter()
            .map(|link| link.slots)
            .chain(problem.joints.iter().map(JointLink::slots));
        islands.build(count, pairs.filter_map(|(a, b)| Some((a?, b))));
        self.colours.sort(count, problem.links.iter().map(|link| link.slots));
        self.joints.begin(&mut problem, &constants);

        let belts = problem.links.iter().filter_map(|link| {
            Some((link.slots.1, problem.specials[link.special? as usize].belt.length_bound()))
        });
        self.bodies.load(&problem, islands, belts.chain(self.joints.demands(&problem)));
        self.joints.attach(&mut problem, &self.bodies);
        simd.run(Tick { solver: self, problem: &mut problem, constants: &constants });
        self.joints.finish(&mut problem, &self.bodies, strides);
        self.bodies.store(problem.index, problem.state.awake.write(), strides);
    }
}

struct Tick<'a, 'p> {
    solver: &'a mut Solver,
    problem: &'a mut Problem<'p>,
    constants: &'a Constants,
}

impl Kernel for Tick<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Tick { solver: Solver { bodies, colours, joints, batches }, problem, constants } = self;
        let reused = batches.take().and_then(|batches| batches.downcast::<Batches<L>>().ok());
        let mut both = reused.unwrap_or_default();
        let (contacts, blocks) = &mut *both;

        contacts.resize(colours.batches().len(), ContactBatch::empty());
        for (batch, members) in contacts.iter_mut().zip(colours.batches()) {
            batch.prepare(members, problem, bodies, constants);
        }
        blocks.truncate(joints.colours.batches().len());
        while blocks.len() < joints.colours.batches().len() {
            blocks.push(JointBatch::empty());
        }
        joints.load(blocks, bodies);

        for substep in 1..=SUBSTEPS {
            bodies.accelerate::<L>();
            for batch in blocks.iter() {
                batch.warm_start(bodies);
            }
            for batch in contacts.iter() {
                batch.warm_start(bodies);
            }
            solve_joints::<L, true>(blocks, bodies);
            for batch in contacts.iter_mut() {
                batch.push(bodies);
            }
            bodies.hold::<L>();
            bodies.advance::<L>(constants);
            joints.read(blocks, bodies);
            joints.advance(problem, bodies, constants);
            joints.load(blocks, bodies);
            solve_joints::<L, false>(blocks, bodies);
            for batch in contacts.iter_mut() {
                batch.relax(bodies, constants, substep == SUBSTEPS);
            }
            bodies.hold::<L>();
            joints.read(blocks, bodies);
            joints.tally(problem);
        }

        for batch in contacts.iter_mut() {
            batch.aim_bounce(bodies);
        }
        for _ in 0..BOUNCE_PASSES {
            for batch in contacts.iter_mut() {
                batch.bounce(bodies);
            }
            bodies.hold::<L>();
        }
        let stored = problem.state.contacts.write();
        for (batch, members) in contacts.iter().zip(colours.batches()) {
            batch.store(members, problem.links, problem.specials, stored);
        }
        *batches = Some(both);
    }
}

#[inline(always)]
fn solve_joints<L: Lanes, const SOFT: bool>(batches: &mut [JointBatch<L>], bodies: &mut Bodies) {
    bodies.hold::<L>();
    for _ in 0..JOINT_PASSES {
        for batch in batches.iter_mut() {
            batch.solve::<SOFT>(bodies);
        }
        bodies.hold::<L>();
    }
}
