//! What can be found wrong with one run by itself: floats, and snapshots or hashes that go stale.

use crate::compare::Comparison;
use crate::{Cause, Desync, Difference, Trial};
use ninepin_fixed::Simulation;
use ninepin_fixed::state::{Digest, Fields};

pub(super) struct Audit<S: Simulation> {
    /// The last tick looked at, its snapshot, and what that held then.
    before: Option<(u64, S::State, Fields)>,
    floats: Option<Desync>,
    stale: Option<Desync>,
}

impl<S: Simulation> Audit<S> {
    pub fn new() -> Audit<S> {
        Audit { before: None, floats: None, stale: None }
    }

    pub fn look_at(&mut self, simulation: &S) {
        let (tick, state) = (simulation.tick(), simulation.save());
        let fields = S::fields_of(&state);
        if self.floats.is_none() {
            let floats = Desync::new(tick, Cause::Float, Comparison::floats_in(&fields));
            self.floats = Some(floats).filter(|floats| floats.count > 0);
        }
        if self.stale.is_none() {
            self.stale = self.changed_snapshot().or_else(|| wrong_hash(simulation, &state));
        }
        self.before = Some((tick, state, fields));
    }

    /// A snapshot that shares a cell with the live state changes with it, under its cached hashes.
    fn changed_snapshot(&self) -> Option<Desync> {
        let (tick, state, then) = self.before.as_ref()?;
        Desync::between(*tick, Cause::Snapshot, then, &Fields::of(state))
    }

    pub fn trials(self, how_often: &str) -> [Trial; 2] {
        let stale = "snapshots and hashes as first made, against the same made from scratch";
        [
            Trial::new("from scratch", format!("{stale}{how_often}"), self.stale),
            Trial::new(
                "floats",
                format!("the state against one with no floats{how_often}"),
                self.floats,
            ),
        ]
    }
}

fn wrong_hash<S: Simulation>(simulation: &S, state: &S::State) -> Option<Desync> {
    let pairs = [
        (
            "the pages' cached hashes",
            Digest::of(state).short(),
            Digest::from_scratch(state).short(),
        ),
        ("`hash` and `hash_of`", simulation.hash(), S::hash_of(state)),
    ];
    let (what, a, b) = pairs.into_iter().find(|(_, a, b)| a != b)?;
    Some(Desync::of_one(simulation.tick(), Cause::Snapshot, Difference::new(what, a, b)))
}
