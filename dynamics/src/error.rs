//! Why a call was refused.

use crate::{BodyId, limits::Limit};
use ninepin_fixed::Fx;

/// Why a call was refused. The world is as it was before.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("{value} is past the limit on {}: {}", limit.name, limit.range)]
    PastLimit { limit: &'static Limit, value: Fx },
    #[error("there is no {0} in this world")]
    NoSuchBody(BodyId),
    #[error("this shape is only a surface, so it cannot be a dynamic body")]
    NoInside,
    #[error("a static body cannot be given a velocity or a spin")]
    StaticMotion,
    #[error("this world has used all of its 4,294,967,295 ids")]
    OutOfIds,
}
