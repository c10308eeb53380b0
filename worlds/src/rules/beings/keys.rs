//! The keys of beings.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, PartSpec, WorldSpec};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// The beings' key in a world.
    pub trait WorldBeingKeys for WorldSpec, read by OfWorld {
        /// The numbers that players and other beings live by.
        beings: BeingSpec,
    }
}

keys! {
    /// The key that makes a part a being.
    pub trait BeingKeys for PartSpec, read by OfPart {
        /// Makes it a being. A table lies over the world's `[beings]`.
        being: Or<Flag, BeingSpec>,
    }
}

keys! {
    /// The numbers that a being lives by.
    pub struct BeingSpec with OfAgility, OfMedia, OfLanding, OfRagdoll, OfSitting, OfBrawling {
        /// Its height. Under 1 m, the defaults of `step_up`, `snap_down` and `skin` shrink with it.
        height: Length[0.2, 20] = fx!(1.8),
        /// Its mass, which is 70 kg by default.
        mass: Mass[0.1, 1000000],
        /// The radius of its capsule, which is 0.15 of its height by default.
        radius: Distance,
        /// How high its eyes are, which is 8/9 of its height by default.
        eye_height: Length,
        /// How fast it walks, forward or back.
        walk_speed: Speed[0, 100] = fx!(1.8),
        /// How fast it runs.
        run_speed: Speed[0, 100] = fx!(4.5),
        /// It comes to the speed that is asked for by a straight ramp.
        acceleration: Acceleration[0, 10000] = fx!(12),
        /// How fast it turns. There is no ramp.
        turn_speed: Spin[0, 100] = fx!(1.05),
        /// Steeper ground is a wall. It is 45° by default.
        max_slope: Angle,
        /// A higher top is a wall. It is 0.4 m by default.
        step_up: Distance,
        /// A longer drop is a fall. It is 0.35 m by default.
        snap_down: Distance,
        /// The gap that it keeps from walls, which is 4 mm by default.
        skin: Distance,
        /// A jump is from the ground or a ladder, and adds the floor's velocity. It lands as fast, so keep `limp_speed` over this.
        jump_speed: Speed[0, 100] = fx!(4.2),
        /// The fastest that it falls.
        max_fall: Speed[0, 200] = fx!(55),
        /// The most that it pushes a prop with, which is 600 N by default.
        push_force: Force,
        /// How many things it can hold. By default it has no inventory.
        inventory: Count[0, 256],
    }
}

keys! {
    /// How a being crouches, jumps and climbs.
    pub trait AgilityKeys for BeingSpec, read by OfAgility {
        /// Its height while it crouches. By default that is 0.6 of its height. It is never under two and a half radii.
        crouch_height: Length[0.05, 20],
        /// How fast it goes while it crouches. By default that is half of its `walk_speed`.
        crouch_speed: Speed[0, 100],
        /// How fast it climbs a ladder. By default that is its `walk_speed`, and with 0 it climbs none.
        climb_speed: Speed[0, 100],
        /// It can still jump for this long after it has walked off an edge.
        coyote_time: Ticks = fx!(0.1),
        /// A jump that is asked for this soon before it lands is made as it lands.
        jump_buffer: Ticks = fx!(0.1),
        /// The share of its upward speed that it keeps when `hold_jump` is let go. By default that is a half.
        short_jump: Plain[0, 1],
    }
}

keys! {
    /// A being's speed in each medium.
    pub trait MediumKeys for BeingSpec, read by OfMedia {
        /// Sets both `walk_speed` and `run_speed`.
        ground_speed: Speed[0, 100],
        /// It swims when 0.7 of its height is under water, and rises no higher unless it flies. A current carries it.
        water_speed: Speed[0, 100] = Fx::ZERO,
        /// It flies when it asks to rise or has no floor, and hovers when it asks for nothing.
        flight_speed: Speed[0, 100] = Fx::ZERO,
    }
}

keys! {
    /// How a being lands.
    pub trait LandingKeys for BeingSpec, read by OfLanding {
        /// A faster landing is the event `landed`.
        soft_landing: Speed[0, 100] = fx!(1.5),
        /// A landing this fast is the event `hard_landing`.
        hard_landing: Speed[0, 100] = fx!(7),
        /// The pelvis drops by this share of the height for each m/s.
        crouch_per_speed: Plain[0, 1] = fx!(0.04),
        /// The greatest such share.
        max_crouch: Plain[0, 1] = fx!(0.3),
        /// A soft landing crouches as if at this share of its speed.
        soft_share: Plain[0, 1] = fx!(0.4),
        /// The time to the bottom of the crouch.
        crouch_in: Time[0, 60] = fx!(0.06),
        /// The time until it is back up, by a smooth step.
        crouch_for: Time[0, 60] = fx!(0.5),
        /// The fastest landing that costs no health.
        harmless_landing: Speed[0, 1000] = fx!(10),
        /// A landing this fast costs all of its health. Between the two, the cost is a straight ramp.
        deadly_landing: Speed[0, 1000] = fx!(24),
        /// A faster fall goes limp, and with `false` none does. From a floor that is going down, it counts from that floor's speed.
        limp_speed: OrFalse<Speed>[0, 200] = fx!(5),
        /// A ragdoll's landing speed is divided by this.
        whip: Plain[0.1, 10] = Fx::ONE,
    }
}

keys! {
    /// How a being lies and gets up.
    pub trait RagdollKeys for BeingSpec, read by OfRagdoll {
        /// The friction of its limbs. They have no bounce.
        ragdoll_friction: Plain[0, 100] = fx!(0.8),
        /// The damping of their spin. Their travel has none.
        ragdoll_spin_damping: Rate[0, 1000] = fx!(0.3),
        /// A joint resists with its limb's weight on an arm of this share of the height. With none, a head that hangs from a
        /// step swings for half a minute.
        joint_friction: Plain[0, 1] = fx!(0.03),
        /// It is still while each limb's speed against the floor, plus half its spin times its reach, is under this.
        still_speed: Speed[0, 100] = fx!(0.15),
        /// How long it must be still.
        still_for: Ticks = fx!(0.4),
        /// How much longer it then lies before it gets up.
        lie_for: Ticks = fx!(2),
        /// The time to get up from its back.
        get_up_face_up: Ticks = fx!(3.4),
        /// The time to get up from its front.
        get_up_face_down: Ticks = fx!(3.3),
        /// The time to get up from sitting or standing.
        get_up_upright: Ticks = fx!(1.2),
        /// How long a clip takes to blend in from the lying pose.
        blend_for: Ticks = fx!(0.3),
        /// It is lost this far under the sea, or with no sea under the lowest thing in the file.
        lost_depth: Distance = fx!(60),
        /// It is lost after it has been limp this long.
        lost_after: Ticks = fx!(40),
    }
}

keys! {
    /// How a being sits.
    pub trait SittingKeys for BeingSpec, read by OfSitting {
        /// How far across a seat's standing place may be.
        seat_reach: Distance = fx!(2.8),
        /// How far down that may be. It may also be a step up.
        seat_drop: Distance = fx!(0.75),
        /// The time to sit down or to stand up.
        sit_for: Ticks = fx!(1.7),
        /// The longest that it walks toward a seat.
        give_up_after: Ticks = fx!(7),
    }
}

keys! {
    /// What beings can do in an action game.
    pub trait BrawlingKeys for BeingSpec, read by OfBrawling {
        /// Whether the controls `strafe` and `heading` work, so that it moves on two axes and faces any way at once. A game
        /// adds a gate's turn to the `heading` that it sends.
        strafe: Flag = false,
        /// Its acceleration in the air.
        air_control: Acceleration[0, 10000] = Fx::ZERO,
        /// Beings that both have it block each other, and so do their ragdolls. One that is walked into gives way at half
        /// the speed.
        collide: Flag = false,
        /// Whether a prop that strikes it shares its speed with it, by their masses.
        knock_back: Flag = false,
        /// A shove or a blow that adds this much speed sends it limp.
        knock_down: OrFalse<Speed>[0, 200],
    }
}

keys! {
    /// What a being does in an action.
    pub trait BeingEffects for ActionSpec, read by OfAction {
        /// Throws what the being carries along its eye's ray.
        hurl: OneOrMore<HurlSpec>,
        /// Takes up the nearest prop in front, or lets go. The prop stays dynamic, and is dropped if something holds it back.
        grab: OneOrMore<GrabSpec>,
        /// Sends the nearest being in front away.
        shove: OneOrMore<ShoveSpec>,
        /// Makes the being go limp.
        limp: OneOrMore<LimpSpec>,
        /// Sets the being's velocity against its floor, for a dash or a leap.
        dash: OneOrMore<DashSpec>,
    }
}

keys! {
    /// A throw of what a being carries.
    pub struct HurlSpec {
        /// Its speed along the eye's ray.
        speed: Speed[0, 100] = fx!(8),
        /// The speed that is added upward.
        lift: Speed[0, 100] = fx!(2),
    }
}

keys! {
    /// A grab.
    pub struct GrabSpec {
        /// How far from the being's capsule the prop may be.
        reach: Length[0, 100] = Fx::ONE,
        /// The heaviest that it takes up.
        max_mass: Mass[limits::MASS] = fx!(35),
    }
}

keys! {
    /// A shove.
    pub struct ShoveSpec {
        /// The widest gap between the two capsules.
        reach: Distance = fx!(0.7),
        /// The speed that it sends the other away at.
        speed: Speed[0, 100] = fx!(4),
        /// The speed that it adds upward.
        lift: Speed[0, 100] = fx!(1.5),
    }
}

keys! {
    /// Going limp.
    pub struct LimpSpec {
        /// A blow above the waist, in the being's own frame.
        impulse: WideVector<Impulse> = Vec3::ZERO,
    }
}

keys! {
    /// A dash.
    pub struct DashSpec {
        /// In the being's own frame: to the left, up and forward.
        velocity: Vector<Speed>[-100, 100],
    }
}
