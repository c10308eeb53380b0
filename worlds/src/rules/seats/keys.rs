//! The keys of a seat.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;
use ninepin_fixed::{Fx, fx};

keys! {
    /// The key that makes a part a seat.
    pub trait SeatKeys for PartSpec, read by OfPart {
        /// Gives it places to sit, up to 256 in all.
        seat: OneOrMore<SeatSpec>,
    }
}

keys! {
    /// A seat, or a bench.
    pub struct SeatSpec {
        /// The sit point. By default it is `height` over the part's origin.
        at: Point,
        /// The angle that the sitter faces.
        facing: Angle = Fx::ZERO,
        /// How far under the sit point the feet stand.
        height: Distance = fx!(0.45),
        /// How far in front of it they stand.
        ahead: Distance = fx!(0.6),
        /// How many can sit side by side about `at`.
        places: Count[0, 256] = 1,
        /// The distance between those.
        spacing: Distance = fx!(0.6),
        /// Whether the part rocks about its origin while it is sat in, as a sine of the tick.
        rocking: Or<Flag, RockingSpec>,
    }
}

keys! {
    /// How a chair rocks.
    pub struct RockingSpec {
        /// How far it tilts each way.
        angle: Angle[0, degrees(90)] = degrees(5),
        /// The time that a round takes.
        period: Ticks[0.1, 3600] = fx!(3.2),
    }
}
