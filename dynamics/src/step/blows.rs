//! The pace that a blow on a mechanism needs, before it lands.
//!
//! A blow at a speed v spins a limb of reach r at about v / r, and its joints follow only so much of a turn in a substep. And a
//! motor may press a loose body only a quarter of the way through. So in a substep of length h, for the thinner body's inner radius ρ:
//!
//! ```text
//! v h ≤ r / 4 for a body with joints          v h ≤ ρ / 2 if a motor drives it against a loose one
//! ```

use super::{ActiveContact, ActiveJoint};
use crate::index::Index;
use crate::snapshot::State;
use crate::solver::Pace;
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::Fx;

/// What a body is joined to. The last that is true of it counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Joined {
    #[default]
    Not,
    ToDynamicBodies,
    ToWhatIsFixed,
    /// Or to a stiff spring.
    ToAMotor,
}

impl Joined {
    /// What one joint makes of its dynamic bodies.
    #[inline]
    pub fn by(joint: &ActiveJoint) -> Joined {
        match joint.slots {
            _ if !joint.running.is_empty() => Joined::ToAMotor,
            [Some(_), Some(_)] => Joined::ToDynamicBodies,
            _ => Joined::ToWhatIsFixed,
        }
    }
}

/// `joined` has an entry for each awake body.
#[inline]
pub(super) fn pace_for(
    active: &ActiveContact,
    joined: &[Joined],
    state: &State,
    index: &Index,
) -> Pace {
    let ends = [active.slots.0, Some(active.slots.1)].map(|slot| Some(joined[slot? as usize]));
    if ends[0].max(ends[1]) == Some(Joined::Not) {
        return Pace::USUAL;
    }
    let [a, b] = [active.a, active.b].map(|it| &index[it]);
    let (mut room, mut surge) = (Fx::MAX, Fx::ZERO);
    for (side, own) in [a, b].into_iter().enumerate() {
        if ends[side] > Some(Joined::Not) {
            room = room.min(own.traits.reach / 4);
        }
        if ends[1 - side] == Some(Joined::Not)
            && (ends[side] == Some(Joined::ToAMotor) || own.frame.surge > Fx::ZERO)
        {
            room = room.min(a.traits.inner_radius.min(b.traits.inner_radius) / 2);
            surge = own.frame.surge;
        }
    }
    // These are all lengths that are gone in a tick.
    let (a, b, contact) = (&a.frame, &b.frame, &state.contacts[active.contact as usize]);
    let (travel, time_step) = (a.travel - b.travel, b.time_step);
    let usual = room * Pace::USUAL.substeps_in(time_step);
    if travel.length_bound() + a.swing + b.swing <= usual {
        return Pace::USUAL;
    }
    let arm = a.basis.turn_fx(contact.middle.to_fx(ARM_BITS));
    let closing = travel + a.turning.cross(b.centre - a.centre + arm) - b.turning.cross(arm);
    let closing = closing.dot(a.basis.turn_fx(contact.normal.to_fx())) + surge;
    let suits = |pace: &Pace| *pace >= Pace::USUAL && closing <= room * pace.substeps_in(time_step);
    Pace::of_joints().find(suits).unwrap_or(Pace::FINEST_JOINTED)
}
