//! The one ordered list of the standard rules. A new rule needs its folder, and a line in each of the three lists here.

use crate::scene::{RuleList, RuleType};

/// The standard rules, each with its state, its keys and what it reads and does.
#[path = "rules"]
pub mod rules {
    pub mod actions;
    pub mod areas;
    pub mod beings;
    pub mod cars;
    pub mod domains;
    pub mod effects;
    pub mod flags;
    pub mod gates;
    pub mod glides;
    pub mod gravity;
    pub mod hittables;
    pub mod ladders;
    pub mod motion;
    pub mod orbits;
    pub mod platforms;
    pub mod props;
    pub mod queries;
    pub mod roaming;
    pub mod sea;
    pub mod seats;
    pub mod softs;
    pub mod throwing;
    pub mod wind;
}

/// Each rule is a static, so that its code is compiled here and not again in every game.
macro_rules! list {
    ($($rule:ty,)*) => {
        RuleList::EMPTY$(.with_type({
            static RULE: RuleType = RuleType::of::<$rule>();
            &RULE
        }))*
    };
}

impl RuleList {
    /// The standard rules. Each may use those before it, and no others. Within a stage they run in this order.
    pub const STANDARD: RuleList = list![
        rules::wind::Wind,
        rules::sea::Waters,
        rules::gravity::Gravity,
        rules::flags::Flags,
        rules::softs::Softs,
        rules::platforms::Platforms,
        rules::motion::Motions,
        rules::roaming::Roaming,
        rules::glides::Glides,
        rules::ladders::Ladders,
        rules::beings::Beings,
        rules::actions::Actions,
        rules::effects::Effects,
        rules::orbits::Orbits,
        rules::seats::Seats,
        rules::hittables::Hittables,
        rules::cars::Cars,
        rules::domains::Domains,
        rules::throwing::Throws,
        rules::areas::Areas,
        rules::gates::Gates,
        rules::props::Props,
        rules::queries::Queries,
    ];
}

/// The builders of every table in a world file: `use ninepin::specs::*`.
pub mod specs {
    pub use crate::file::kinds::TurnSpec;
    pub use crate::game::keys::*;
    pub use crate::scene::{joints::keys::*, keys::*, solids::keys::*};

    pub use super::rules::actions::keys::*;
    pub use super::rules::areas::keys::*;
    pub use super::rules::beings::keys::*;
    pub use super::rules::cars::keys::*;
    pub use super::rules::domains::keys::*;
    pub use super::rules::effects::keys::*;
    pub use super::rules::flags::keys::*;
    pub use super::rules::gates::keys::*;
    pub use super::rules::glides::keys::*;
    pub use super::rules::gravity::keys::*;
    pub use super::rules::hittables::keys::*;
    pub use super::rules::ladders::keys::*;
    pub use super::rules::motion::keys::*;
    pub use super::rules::orbits::keys::*;
    pub use super::rules::platforms::keys::*;
    pub use super::rules::props::keys::*;
    pub use super::rules::queries::keys::*;
    pub use super::rules::roaming::keys::*;
    pub use super::rules::sea::keys::*;
    pub use super::rules::seats::keys::*;
    pub use super::rules::softs::keys::*;
    pub use super::rules::throwing::keys::*;
    pub use super::rules::wind::keys::*;
}
