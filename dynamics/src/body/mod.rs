//! A body: how one is described, stored and read.

mod def;
mod inertia;
mod locks;
mod principal;
mod traits;
mod view;

pub use def::BodyDef;
pub(crate) use inertia::{Inertia, InverseInertia};
pub use locks::Locks;
pub(crate) use principal::Principal;
pub(crate) use traits::{Traits, TraitsKey, TraitsTable};
pub use view::Body;

use ninepin_fixed::{Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A body's serial number. It is never used again, and it orders pairs, events and query results.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct BodyId(pub(crate) u32);

impl ninepin_fixed::state::Key for BodyId {
    const NAME: &'static str = "BodyId";
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "body {}", self.0)
    }
}

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyKind {
    /// Nothing.
    Static,
    /// The velocity that it is given. It pushes dynamic bodies, and nothing pushes back.
    Kinematic,
    /// Gravity and what it meets.
    Dynamic,
}

/// What is kept of every body, in pages that a step does not touch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub traits: TraitsKey,
    pub tag: u64,
    /// `None` while it is awake, and so has a [`Motion`].
    pub rest: Option<Rest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rest {
    pub pose: Pose,
    /// The first of the bodies that it fell asleep with. `None` if it was placed at rest.
    pub group: Option<BodyId>,
}

/// What changes on every tick of an awake body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Motion {
    pub id: BodyId,
    pub pose: Pose,
    /// Of the centre of mass.
    pub velocity: Vec3,
    pub spin: Vec3,
    pub still_ticks: u8,
    /// The mean velocity of its centre and of its rim, while it is still.
    #[serde(default)]
    pub creep: [[i16; 3]; 2],
}

impl Motion {
    pub fn at_rest(id: BodyId, pose: Pose) -> Motion {
        Motion {
            id,
            pose,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            still_ticks: 0,
            creep: [[0; 3]; 2],
        }
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO || self.spin != Vec3::ZERO
    }
}
