//! The one ordered list of the standard rules. A new rule needs its folder, and a line in each of the three lists here.

use crate::scene::RuleList;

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

impl RuleList {
    /// The standard rules. Each may use those before it, and no others. Within a stage they run in this order.
    pub const STANDARD: RuleList = RuleList::EMPTY
        .with::<rules::wind::Wind>()
        .with::<rules::sea::Waters>()
        .with::<rules::gravity::Gravity>()
        .with::<rules::flags::Flags>()
        .with::<rules::softs::Softs>()
        .with::<rules::platforms::Platforms>()
        .with::<rules::motion::Motions>()
        .with::<rules::roaming::Roaming>()
        .with::<rules::glides::Glides>()
        .with::<rules::beings::Beings>()
        .with::<rules::actions::Actions>()
        .with::<rules::effects::Effects>()
        .with::<rules::orbits::Orbits>()
        .with::<rules::seats::Seats>()
        .with::<rules::cars::Cars>()
        .with::<rules::domains::Domains>()
        .with::<rules::throwing::Throws>()
        .with::<rules::areas::Areas>()
        .with::<rules::gates::Gates>()
        .with::<rules::props::Props>()
        .with::<rules::queries::Queries>();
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
