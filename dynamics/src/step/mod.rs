//! One tick.

mod contacts;
mod continuous;
mod fine;
mod integrate;
mod islands;
mod joints;
mod report;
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
use crate::solver::{Pace, Problem, Solver};
use ninepin_collide::contact::NarrowPhase;

/// Fewer contacts than this are solved sooner than a thread wakes.
const LINKS_FOR_THREADS: usize = 600;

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
    /// What those were listed from.
    joints_listed: joints::Listed,
    /// One for each thread.
    runs: Vec<contacts::Run>,
    /// The new contacts that wait for a place in the list.
    ahead: std::collections::VecDeque<Contact>,
    /// For each island, whether it must stay awake.
    restless: Vec<bool>,
    /// For each awake body, how it moves. The solver leaves `None` for one that is free.
    strides: Vec<Option<Stride>>,
    /// The strides that sweeping has cut short, by slot.
    cut: Vec<(usize, Stride)>,
    /// Those that a stage is looking at.
    pairs: Vec<[crate::BodyId; 2]>,
    presses: Vec<report::Press>,
    islands: Islands,
    aside: fine::Aside,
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
        self.scratch.narrow.simd = self.simd;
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

    fn solve_at(&mut self, pace: Pace) {
        let Scratch { links, specials, joints, strides, islands, solver, .. } = &mut *self.scratch;

        if !links.is_empty() || !joints.is_empty() {
            let crew = self.crew.for_work(links.len(), LINKS_FOR_THREADS);
            let problem = Problem {
                state: &mut self.state,
                index: &self.index,
                links,
                specials,
                joints,
                pace,
            };
            crew.lead(|| solver.solve((self.simd, crew), problem, islands, strides));
        }
    }
}
