//! One tick.

mod blows;
mod contact_needs;
mod contacts;
mod continuous;
mod integrate;
mod islands;
mod joints;
mod overrides;
mod pace;
mod rebounds;
mod report;
mod reuse;
mod sense;
mod settle;
mod slices;
mod stiffness;
mod stillness;
mod strike;
mod surge;
mod whirl;
mod wobble;

pub(crate) use contacts::ActiveContact;
pub(crate) use integrate::{PoseDelta, limit_speed};
pub(crate) use islands::Islands;
pub(crate) use joints::ActiveJoint;
pub use overrides::ContactEdit;
pub(crate) use overrides::ContactOverride;
pub(crate) use report::Press;
pub(crate) use reuse::Journal;

use crate::World;
use crate::contact::Contact;
use crate::crew::BODIES_FOR_THREADS;
use crate::solver::Solver;
use ninepin_collide::contact::NarrowPhase;
use ninepin_fixed::TickRate;

type Watcher<'a> = &'a mut dyn FnMut(&'static str, &World);
type Editor<'a> = &'a dyn Fn(&mut ContactEdit);

/// Working memory, kept between steps only so that it need not be allocated again.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub narrow: NarrowPhase,
    /// The contacts that have points, in order.
    active_contacts: Vec<ActiveContact>,
    /// For the journal, the slots of each two dynamic bodies that have a contact, with points or not.
    neighbours: Vec<(u32, u32)>,
    overrides: Vec<ContactOverride>,
    /// The pairs with a contact that game logic has disabled, in order.
    disabled: Vec<[crate::BodyId; 2]>,
    joints: Vec<ActiveJoint>,
    /// For each awake body, unless there are none of those.
    joined: Vec<blows::Joined>,
    /// What the joints were listed from.
    joints_listed: joints::Listed,
    /// At 120 Hz, the strains of the step before, if any joint can break.
    earlier_strains: Option<ninepin_fixed::state::Page<Vec<crate::joint::Strain>>>,
    /// One for each thread.
    runs: Vec<contacts::Run>,
    /// The new contacts that wait for a place in the list.
    ahead: std::collections::VecDeque<Contact>,
    /// For each island, whether it must stay awake.
    restless: Vec<bool>,
    /// For each awake body, how it moves. The solver leaves `None` for one that is free.
    deltas: Vec<Option<PoseDelta>>,
    /// The pose deltas that sweeping has cut short, by slot.
    cut: Vec<(usize, PoseDelta)>,
    /// Each sensor with each body that is in it.
    pairs: Vec<[crate::BodyId; 2]>,
    findings: reuse::Findings,
    /// For each awake body, whether it has its result from an earlier step. Empty if none has.
    reused: Vec<bool>,
    bench: Option<Box<reuse::Bench>>,
    islands: Islands,
    aside: pace::Aside,
    rebounds: rebounds::Rebounds,
    wobblers: Vec<wobble::Wobbler>,
    slices: Option<Box<slices::Slices>>,
    /// The pairs that have been followed in slices, in order.
    sliced_pairs: Vec<[crate::BodyId; 2]>,
    solver: Solver,
    pub soft: crate::soft::Workshop,
    pub vehicles: crate::vehicle::Stage,
    /// The sleepers that the last step struck, in order, each with where it lay.
    pub struck: Vec<(crate::BodyId, ninepin_fixed::Pose)>,
}

impl World {
    /// Advances the world by one tick.
    pub fn step(&mut self) {
        self.step_with(|_| {});
    }

    /// The same, with `edit` called on each contact before it is solved, in the order of the bodies'
    /// ids. At 30 Hz that is twice in a tick. To roll back and to agree across machines, it may depend only on saved state.
    pub fn step_with(&mut self, edit: impl FnMut(&mut ContactEdit)) {
        self.step_maybe_watched(None, edit, None);
    }

    /// The same, with `after` told the name of each stage as that ends, to time it or to save the
    /// world for a look. A world saved in mid-step cannot be restored. It reuses nothing.
    pub fn step_watched(
        &mut self,
        edit: impl FnMut(&mut ContactEdit),
        after: &mut dyn FnMut(&'static str, &World),
    ) {
        self.step_maybe_watched(None, edit, Some(after));
    }

    /// `first` has each contact before `edit`. It is apart so that, without it, an `edit` that does nothing costs
    /// a reused step nothing.
    #[doc(hidden)]
    pub fn step_maybe_watched(
        &mut self,
        first: Option<Editor>,
        mut edit: impl FnMut(&mut ContactEdit),
        watcher: Option<Watcher>,
    ) {
        let (is_watched, nobody) = (watcher.is_some(), &mut |_, _: &World| {});
        let after: Watcher = match watcher {
            Some(watcher) => watcher,
            None => nobody,
        };
        self.events.clear();
        self.scratch.narrow.simd = self.simd;
        self.scratch.struck.clear();
        self.state.impulses.clear();
        self.reuse = Default::default();
        // Forces last through both steps of a tick at 30 Hz.
        let pushes = (self.tick_rate() == TickRate::Hz30).then(|| self.state.pushes.clone());
        self.rouse_what_is_neared();
        self.take_step(first, &mut edit, after, is_watched);
        if let Some(pushes) = pushes {
            self.state.pushes = pushes;
            self.rouse_in_mid_tick();
            self.take_step(first, &mut edit, after, is_watched);
        }
    }

    fn take_step(
        &mut self,
        first: Option<Editor>,
        edit: &mut impl FnMut(&mut ContactEdit),
        after: Watcher,
        is_watched: bool,
    ) {
        let awake_before = self.load_bodies_with_softs();
        self.wake_vehicles_on_what_moves();
        self.wake_what_is_pulled();
        self.list_joints();
        self.look_ahead_of_motors();
        let strikes = self.wake_what_may_be_struck();
        self.list_joints();
        self.line_up_strains();
        self.keep_earlier_strains();
        after("broad_phase", self);
        self.push_with_wheels();

        let before = self.journal.before(&self.state);
        let mut redo = (!is_watched).then(|| self.plan_redo(&strikes)).flatten();
        if let Some(redo) = &mut redo {
            self.redo(redo, first, edit);
        } else {
            self.update_contacts();
            self.find_overrides(|contact| {
                first.inspect(|first| first(contact));
                edit(contact);
            });
            after("narrow_phase", self);
        }
        if is_watched || redo.is_some() {
            self.move_on((before, redo), strikes, after);
        } else {
            // None of the game's code runs from here, so the threads are woken once for all that is left.
            let crew = self.crew.for_work(self.state.awake.len(), BODIES_FOR_THREADS).clone();
            crew.lead(|| self.move_on((before, None), strikes, &mut |_, _| {}));
        }

        self.disturb_what_wheels_met();
        if let Some(before) = awake_before {
            self.step_softs(&before);
            after("soft", self);
        }
        self.sense_softs();
        self.state.clock.end_step();
    }

    /// All of a step that follows the narrow phase, for rigid bodies. A redo has already moved them.
    fn move_on(
        &mut self,
        (before, redo): (Option<reuse::Before>, Option<reuse::Redo>),
        strikes: strike::Strikes,
        after: Watcher,
    ) {
        if redo.is_none() {
            self.find_pose_deltas(after);
            self.integrate();
            self.note_findings();
            after("integrate", self);
        }
        self.count_reuse();
        self.feel_outside_forces();
        self.report_contacts();
        self.state.impulses.add(&self.scratch.findings.presses);
        self.sense();
        after("sense", self);

        let unstruck = self.confirm_strikes(strikes);
        self.break_joints(&unstruck);
        self.settle(unstruck);
        self.close_step(before, redo);
        after("sleep", self);
    }

    fn find_pose_deltas(&mut self, after: Watcher) {
        self.scratch.findings.looks.clear();
        self.scratch.findings.seen.clear();
        self.damp();
        self.list_wobblers();
        self.solve();
        self.take_back_gains();
        after("solve", self);

        self.fly(self.state.time_step().rate());
        self.sweep_fast_bodies();
    }
}
