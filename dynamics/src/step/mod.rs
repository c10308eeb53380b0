//! One tick.

mod contacts;
mod continuous;
mod integrate;
mod islands;
mod settle;
mod strike;

pub(crate) use contacts::Link;
pub(crate) use integrate::Stride;
pub(crate) use islands::Islands;

use crate::World;
use crate::contact::Contact;
use crate::solver::Solver;
use ninepin_collide::contact::NarrowPhase;

/// Working memory, kept between steps only so that it need not be allocated again.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub narrow: NarrowPhase,
    /// The contacts that have points, in order.
    links: Vec<Link>,
    /// The contacts of the pair in hand.
    made: Vec<Contact>,
    /// The tail of the new list of contacts, from where it stops lining up with the old one.
    tail: Vec<Contact>,
    /// For each awake body, how the solver moved it. `None` for one that is free.
    strides: Vec<Option<Stride>>,
    islands: Islands,
    solver: Solver,
}

impl World {
    /// Advances the world by a sixtieth of a second.
    pub fn step(&mut self) {
        self.events.clear();
        let strikes = self.wake_what_may_be_struck();
        self.update_contacts();
        self.damp();
        self.solve();
        self.integrate();
        let missed = self.confirm_strikes(strikes);
        self.settle(missed);
        self.follow_awake_bodies();
    }

    fn solve(&mut self) {
        let Scratch { links, strides, islands, solver, .. } = &mut *self.scratch;
        strides.clear();
        strides.resize(self.state.awake.len(), None);
        if !links.is_empty() {
            solver.solve(self.simd, &mut self.state, &self.index, islands, links, strides);
        }
    }
}
