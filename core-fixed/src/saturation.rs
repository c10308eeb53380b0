//! Counts results that did not fit, so that tests can insist on none.

use std::cell::Cell;

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
}

/// How many results on this thread have been too large for their type.
///
/// Within the engine's limits it never moves. It is a diagnostic and no part of any state.
pub fn saturations() -> u64 {
    COUNT.get()
}

#[cold]
#[inline(never)]
pub(crate) fn note() {
    COUNT.set(COUNT.get() + 1);
}
