//! The keys of an inputs file.

use crate::file::kinds::*;
use crate::keys;
use ninepin_fixed::Fx;

keys! {
    /// An inputs file.
    pub struct InputsSpec {
        /// The file's format, which is 1.
        format: Count,
        /// The match's seed, as a host would give it.
        seed: Count,
        /// What the players do.
        input: List<InputSpec>,
    }
}

keys! {
    /// What one player does on one tick.
    pub struct InputSpec with OfControls {
        /// The tick. The input acts in the step from there to the next.
        tick: Count,
        /// Who does it.
        player: Count[0, 63] = 0,
        /// The player's name, of up to 64 bytes. It goes in the player's first row.
        name: Text,
        /// The player's team. It goes in the player's first row.
        team: Count[0, 255] = 0,
    }
}

keys! {
    /// The controls in an inputs file.
    pub trait ControlKeys for InputSpec, read by OfControls {
        /// Forward is positive. It lasts until it is changed.
        walk: Plain[-1, 1],
        /// Left is positive. It lasts.
        turn: Plain[-1, 1],
        /// Whether the being runs. It lasts.
        run: Flag,
        /// Left is positive, in a world that lets beings strafe. It lasts.
        strafe: Plain[-1, 1],
        /// The way to face, in such a world. It lasts.
        heading: OrFalse<Angle>,
        /// Where to swim or fly: left, up and forward. It lasts.
        propel: Vector<Plain>,
        /// Jumps, once.
        jump: Flag = false,
        /// Whether the jump's button is still down. Letting it go cuts the jump short. It lasts.
        hold_jump: Flag,
        /// Whether the being crouches. It lasts.
        crouch: Flag,
        /// Goes to sit or gives that up, once.
        sit: Flag = false,
        /// A car's one pedal, from its driving seat. It lasts, and counts while the throttle is 0.
        pedal: Plain[-1, 1],
        /// Its throttle. It lasts.
        throttle: Plain[-1, 1],
        /// Its steering. It lasts.
        steer: Plain[-1, 1],
        /// Its brake. It lasts.
        brake: Plain[0, 1],
        /// Its handbrake. It lasts.
        handbrake: Flag,
        /// A gear up with 1 or down with -1, once.
        shift: Plain = Fx::ZERO,
        /// An action's name, or `sit`. It acts once.
        action: Name,
        /// A place that the eye's ray runs through. It lasts until an action uses it. With none, the ray runs level along the
        /// heading.
        aim: Point,
    }
}
