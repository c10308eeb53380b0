//! A bound on how often a client may do something.

use crate::protocol::time::Micros;

/// One for each `period`, with up to `burst` saved up.
pub(super) struct Budget {
    period: Micros,
    burst: Micros,
    /// All that was spent is earned back by then.
    paid_by: Micros,
}

impl Budget {
    pub fn new(period: Micros, burst: Micros) -> Budget {
        Budget { period, burst, paid_by: 0 }
    }

    /// Spends one, if there is one.
    pub fn spend(&mut self, now: Micros) -> bool {
        let paid_by = self.paid_by.max(now) + self.period;
        let is_allowed = paid_by - now <= self.burst * self.period;
        if is_allowed {
            self.paid_by = paid_by;
        }
        is_allowed
    }
}
