//! Each trial of a check finds the fault that it is there for.

mod common;

use common::{Counter, idle};
use ninepin_checker::{Cause, Check, assert_deterministic};
use ninepin_fixed::Simd;

/// The tick and the first path that one trial finds.
fn found_by(trial: &str, fault: &str) -> (u64, Cause, String) {
    let report = Check::<Counter>::new().run(fault, idle(20)).unwrap();
    let trial = report.trials.iter().find(|it| it.name == trial).unwrap();
    let desync = trial.desync.as_ref().unwrap_or_else(|| panic!("{report}"));
    (desync.tick, desync.cause, desync.differences[0].path.clone())
}

#[test]
fn a_sound_simulation_passes() {
    assert_deterministic::<Counter>("", idle(300));
}

#[test]
#[should_panic(expected = "total: 100 against 50 (50 units in the last place)")]
fn the_one_call_for_tests_panics_with_the_report() {
    assert_deterministic::<Counter>("threads", idle(20));
}

#[test]
fn a_counter_that_does_not_roll_back() {
    assert_eq!(found_by("rolled back", "steps taken"), (1, Cause::Results, "total".into()));
}

#[test]
fn a_step_that_reuses_what_it_should_not() {
    let report = Check::<Counter>::new().run("reuse", idle(40)).unwrap();
    let failed = report.trials.iter().filter(|trial| trial.desync.is_some());
    assert_eq!(Vec::from_iter(failed.map(|trial| &*trial.name)), ["reused"]);
    assert_eq!(found_by("reused", "reuse").2, "total");
}

#[test]
fn a_result_that_depends_on_the_back_end_or_the_threads() {
    assert_eq!(found_by("threads 2", "threads"), (10, Cause::Results, "total".into()));
    if Simd::best() != Simd::OFF {
        assert_eq!(found_by("simd off", "simd"), (10, Cause::Results, "total".into()));
    }
}

#[test]
fn a_cell_that_is_written_under_a_cached_hash() {
    assert_eq!(found_by("from scratch", "cell"), (9, Cause::Snapshot, "cell".into()));
}

#[test]
fn a_state_that_refuses_its_own_bytes() {
    assert_eq!(found_by("restored", "unreadable"), (10, Cause::Snapshot, "its bytes".into()));
}

#[test]
fn events_that_differ_while_the_states_agree() {
    assert_eq!(found_by("threads 3", "event"), (10, Cause::Results, "events[0]".into()));
}
