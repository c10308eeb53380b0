//! How much care an island's impacts are given. One ball or one die is watched closely, but in a heap a small rebound is lost
//! among the rest, and a cost for each would soon be more than the whole solver's.

use crate::body::Traits;
use ninepin_fixed::{Fx, fx};

/// A slower rebound than this, in m/s, is lost in the solver's own noise.
pub(super) const LEAST_REBOUND: Fx = fx!(0.005);

/// With less bounce than this, bodies that touch take a blow together, as those with none do.
pub(in crate::step) const LIVELY: Fx = fx!(0.2);

#[derive(Clone, Copy, Debug)]
pub(in crate::step) struct Care {
    /// Whether its bodies are so few that a blow with no bounce is an impact too, and each is sliced as it tumbles.
    pub is_close: bool,
    /// The slowest rebound that it has, in m/s: with a bounce that is not [`LIVELY`], and with one that is.
    least_rebounds: [Fx; 2],
    /// The most bodies that an impact moves at once, and the most sweeps in each of its phases.
    pub movers: usize,
    pub sweeps: usize,
    /// How many rows its impacts may solve in a tick. The solver stops whatever lands after that, with no bounce.
    pub work: usize,
}

impl Care {
    /// What a body adds to its island's size. One with corners chatters on them, and so has several times a ball's impacts.
    #[inline]
    pub fn size_of(traits: &Traits) -> u32 {
        if traits.shape.is_sphere() { 1 } else { 4 }
    }

    pub fn of(size: u32) -> Care {
        let count = size as usize;
        let (is_close, least_rebounds, movers, sweeps, work) = match size {
            ..=10 => (true, [LEAST_REBOUND; 2], 10, 200, 2000 * count),
            11..=32 => (false, [fx!(0.2), LEAST_REBOUND], 12, 24, 30_000),
            _ => (false, [fx!(0.5); 2], 3, 6, 2000 + 10 * count),
        };
        Care { is_close, least_rebounds, movers, sweeps, work }
    }

    /// Whether a blow at a speed in m/s comes back fast enough to count.
    pub fn bounces(&self, speed: Fx, bounce: Fx) -> bool {
        speed * bounce > self.least_rebounds[usize::from(bounce >= LIVELY)]
    }

    /// Whether one that does not is an impact all the same. It is where a body lands that has just been struck, which the solver
    /// would miss, since it sees only that body's last path.
    pub fn takes_dead_blow(&self, speed: Fx, is_struck: bool) -> bool {
        speed > LEAST_REBOUND && self.is_close || is_struck && speed > self.least_rebounds[0] * 5
    }
}
