//! Why a call was refused.

use crate::{BodyId, JointId, SoftId, limits::Limit};
use ninepin_fixed::Fx;

/// Why a call was refused. The world is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("{value} is past the limit on {}: {}", limit.name, limit.range)]
    PastLimit { limit: &'static Limit, value: Fx },
    #[error(transparent)]
    TickRate(#[from] ninepin_fixed::BadTickRate),
    #[error(transparent)]
    Shape(#[from] ninepin_collide::ShapeError),
    #[error("there is no {0} in this world")]
    NoSuchBody(BodyId),
    #[error("this shape is only a surface, so it cannot be a dynamic body")]
    NoInside,
    #[error("a static body cannot be given a velocity or a spin")]
    StaticMotion,
    #[error("this world has used all of its 4,294,967,295 ids")]
    OutOfIds,
    #[error("this is past the limit on gravity zones, 1,024")]
    TooManyZones,
    #[error("there is no {0} in this world")]
    NoSuchJoint(JointId),
    #[error("there is no {0} in this world")]
    NoSuchSoft(SoftId),
    #[error("there is no particle {index}: it has {count}, counted from 0")]
    NoSuchParticle { index: usize, count: usize },
    #[error("{0} is not dynamic, so nothing can push it")]
    NotDynamic(BodyId),
    #[error("{0} cannot be paired with itself")]
    SameBody(BodyId),
    #[error("its shape names {named} materials, but it has {given}")]
    TooFewMaterials { named: usize, given: usize },
    #[error("a cell's `material` cannot be {index}: there are {given}, counted from 0")]
    NoSuchMaterial { index: usize, given: usize },
    #[error(
        "no body has this inertia: it must be symmetric, with no moment over the sum of the other two"
    )]
    ImpossibleInertia,
    #[error("a number of its wheels is out of range")]
    BadWheels,
    #[error("{0} is all zeros, so it has no direction")]
    NoDirection(&'static str),
    #[error("{0} cannot be negative")]
    Negative(&'static str),
    #[error(
        "{body} is not the second body of any {needs}, so it cannot be geared: add that joint first"
    )]
    NotMounted { body: BodyId, needs: &'static str },
    #[error("a gear or a rack needs two bodies, and cannot be joined to the world")]
    GearedToWorld,
    #[error(
        "a gear, a rack or a pulley moves in one way, so only `Dof::X` can have a limit, a motor or a spring"
    )]
    OnlyOneWay,
    #[error("a range cannot run from {min} down to {max}")]
    BackwardRange { min: Fx, max: Fx },
}
