//! What happens in a step.

use crate::{BodyId, JointId, SoftId};
use ninepin_fixed::{Vec3, Wide};

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Event {
    /// A sleeping body was woken by the touch of a moving one, on it or on one asleep with it.
    Struck { body: BodyId, by: BodyId },
    /// A body fell asleep.
    CameToRest { body: BodyId },
    /// Two bodies, the lower id first, pressed on each other as hard as one of them
    /// [reports](crate::BodyDef::report_contacts). The normal points from the first to the second,
    /// and the impulse is that of the whole tick, in N·s.
    #[non_exhaustive]
    ContactBegan { bodies: [BodyId; 2], at: Vec3, normal: Vec3, impulse: Wide },
    /// Two whose contact was told of have parted, or one is gone.
    ContactEnded { bodies: [BodyId; 2] },
    /// A body has come into a sensor. One that went right through enters now, and leaves in the
    /// next step.
    Entered { sensor: BodyId, body: BodyId },
    /// It has gone out again, or one of the two is gone.
    Left { sensor: BodyId, body: BodyId },
    /// A soft body has come into a sensor that [senses those](crate::BodyDef::sense_softs).
    SoftEntered { sensor: BodyId, soft: SoftId },
    /// It has gone out again, or one of the two is gone.
    SoftLeft { sensor: BodyId, soft: SoftId },
    /// A joint bore more than it can, and is gone.
    JointBroke { joint: JointId },
    /// A rope or a cloth bore more than it can, and has lost some links.
    Tore { soft: SoftId },
}
