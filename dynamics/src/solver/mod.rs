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
mod prepare;
mod row;

use crate::index::Index;
use crate::snapshot::State;
use crate::step::{Islands, Link, Stride};
use crate::tuning::{BOUNCE_PASSES, SUBSTEPS};
use bodies::Bodies;
use colours::Colours;
use contact::ContactBatch;
use formats::Constants;
use ninepin_fixed::Simd;
use ninepin_fixed::lanes::{Kernel, Lanes};
use std::any::Any;

/// The solver's working memory.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    bodies: Bodies,
    colours: Colours,
    /// The batches, whose type depends on the back end.
    batches: Option<Box<dyn Any + Send + Sync>>,
}

impl Solver {
    /// Finds the new velocity and the stride of every body that has a link.
    pub fn solve(
        &mut self,
        simd: Simd,
        state: &mut State,
        index: &Index,
        islands: &mut Islands,
        links: &mut [Link],
        strides: &mut [Option<Stride>],
    ) {
        islands.build(
            state.awake.len(),
            links.iter().filter_map(|link| Some((link.slots.0?, link.slots.1))),
        );
        self.bodies.load(state, index, islands, links);
        self.colours.sort(state.awake.len(), links.iter().map(|link| link.slots));
        simd.run(Tick { solver: self, state, index, links });
        self.bodies.store(state.awake.write(), strides);
    }
}

struct Tick<'a> {
    solver: &'a mut Solver,
    state: &'a mut State,
    index: &'a Index,
    links: &'a mut [Link],
}

impl Kernel for Tick<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Tick { solver: Solver { bodies, colours, batches }, state, index, links } = self;
        let reused =
            batches.take().and_then(|batches| batches.downcast::<Vec<ContactBatch<L>>>().ok());
        let mut contacts = reused.unwrap_or_default();
        let constants = Constants::new(SUBSTEPS);

        contacts.resize(colours.batches().len(), ContactBatch::empty());
        for (batch, members) in contacts.iter_mut().zip(colours.batches()) {
            batch.prepare(members, links, &state.contacts, index, bodies, &constants);
        }
        for _ in 0..SUBSTEPS {
            bodies.accelerate::<L>();
            for batch in contacts.iter() {
                batch.warm_start(bodies);
            }
            for batch in contacts.iter_mut() {
                batch.push(bodies);
            }
            bodies.advance::<L>(&constants);
            for batch in contacts.iter_mut() {
                batch.relax(bodies, &constants);
            }
        }
        for batch in contacts.iter_mut() {
            batch.aim_bounce(bodies);
        }
        for _ in 0..BOUNCE_PASSES {
            for batch in contacts.iter_mut() {
                batch.bounce(bodies);
            }
        }
        let stored = state.contacts.write();
        for (batch, members) in contacts.iter().zip(colours.batches()) {
            batch.store(members, links, stored);
        }
        *batches = Some(contacts);
    }
}
