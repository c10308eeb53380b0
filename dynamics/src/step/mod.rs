//! One tick.

mod contacts;
mod continuous;
mod integrate;
mod islands;
mod joints;
mod sense;
mod settle;
mod specials;
mod strike;

pub(crate) use contacts::Link;
pub(crate) use integrate::{Stride, limit_speed};
pub(crate) use islands::Islands;
pub(crate) use joints::JointLink;
pub use specials::ContactEdit;
pub(crate) use specials::Special;

use crate::World;
use crate::contact::Contact;
use crate::solver::{Problem, Solver};
use ninepin_collide::contact::NarrowPhase;

/// Working memory, kept between steps only so that it need not be allocated again.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub narrow: NarrowPhase,
    /// The contacts that have points, in order.
    links: Vec<Link>,
    specials: Vec<Special>,
    /// The pairs with a contact that game logic has disabled, in order.
    disabled: Vec<[crate::BodyId; 2]>,
    joints: Vec<JointLink>,
    /// The contacts of the pair in hand.
    made: Vec<Contact>,
    /// The tail of the new list of contacts, from where it stops lining up with the old one.
    tail: Vec<Contact>,
    /// For each awake body, how it moves. The solver leaves `None` for one that is free.
    strides: Vec<Option<Stride>>,
    islands: Islands,
    solver: Solver,
}

impl World {
    /// Advances the world by a sixtieth of a second.
    pub fn step(&mut self) {
        self.step_with(|_| {});
    }

    /// The same, with `edit` called on each contact before it is solved, in the order of the bodies'
    /// ids. To roll back and to agree across machines, it may depend only on saved state.
    pub fn step_with(&mut self, edit: impl FnMut(&mut ContactEdit)) {
        self.step_watched(edit, &mut |_, _| {});
    }

    /// The same, with `after` told the name of each stage as that ends, to time it or to save the
    /// world for a look. A world saved in mid-step cannot be restored.
    pub fn step_watched(
        &mut self,
        edit: impl FnMut(&mut ContactEdit),
        after: &mut dyn FnMut(&'static str, &World),
    ) {
        self.events.clear();
        self.wake_what_is_pulled();
        let strikes = self.wake_what_may_be_struck();
        self.line_up_joints();
        after("broad_phase", self);

        self.update_contacts();
        self.find_specials(edit);
        after("narrow_phase", self);

        self.damp();
        self.solve();
        after("solve", self);

        self.fly();
        self.sweep_fast_bodies();
        self.integrate();
        after("integrate", self);

        self.report_contacts();
        self.sense();
        after("sense", self);

        let unstruck = self.confirm_strikes(strikes);
        self.break_joints(&unstruck);
        self.settle(unstruck);
        self.follow_awake_bodies();
        after("sleep", self);
    }

    fn solve(&mut self) {
        let Scratch { links, specials, joints, strides, islands, solver, .. } = &mut *self.scratch;
        strides.clear();
        strides.resize(self.state.awake.len(), None);
        if !links.is_empty() || !joints.is_empty() {
            let problem =
                Problem { state: &mut self.state, index: &self.index, links, specials, joints };
            solver.solve(self.simd, problem, islands, strides);
        }
    }
}
