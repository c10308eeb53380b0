//! The keys of a motion.

use super::keyframes::Repeat;
use crate::file::kinds::*;
use crate::scene::{ActionSpec, PartSpec, WorldSpec};
use crate::{keys, words};
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// The motions' key in a world.
    pub trait NamedMotionKeys for WorldSpec, read by OfWorld {
        /// Motions to give to parts.
        motion[name]: MotionSpec,
    }
}

keys! {
    /// The key that moves a part by rule.
    pub trait MotionKeys for PartSpec, read by OfPart {
        /// Moves it by rule. It is a table, or the name of one of the world's motions.
        motion: Or<Name, MotionSpec>,
    }
}

keys! {
    /// The effects of an action on motions.
    pub trait MotionEffects for ActionSpec, read by OfAction {
        /// Starts a motion, in place of any motion or roaming that the part has.
        start: OneOrMore<CueSpec>,
        /// Holds a moving part where it is.
        suspend: OneOrMore<Name>,
        /// Has it go on from there.
        resume: OneOrMore<Name>,
    }
}

keys! {
    /// The start of a motion.
    pub struct CueSpec {
        /// The part that is to move.
        part: Name,
        /// One of the world's motions.
        motion: Name,
        /// Whether it waits for the end of the round that the part is in.
        at_boundary: Flag = false,
    }
}

words!(for Repeat as "way to repeat" { Once = "once", Loop = "loop", PingPong = "ping_pong" });

keys! {
    /// A motion. It has one of the first six keys.
    pub struct MotionSpec {
        /// Up to 65,536 moves and turns, each from where the last ended.
        keyframes: List<KeyframeSpec>,
        /// One way of rocking, or up to 16 that add.
        rock: OneOrMore<SwaySpec>,
        /// A steady spin about +y, or three about the part's own axes.
        spin: Or<Vector<Spin>, Spin>,
        /// Points the part to where the wind comes from.
        vane: Or<Flag, VaneSpec>,
        /// Flies a closed path.
        fly: FlightSpec,
        /// Walks a smooth loop.
        wander: WanderSpec,
        /// With `loop`, each round goes on from the last. A round that ends within 10⁻⁶ of its start closes exactly.
        #[only(keyframes)]
        repeat: Repeat = Repeat::Once,
        /// The time that a round takes, to the nearest 1/60 s.
        #[only(rock)]
        period: Period,
        /// The place that it rocks about, in the part's own frame.
        #[only(rock)]
        pivot: Point,
        /// A time to wait before it starts, which puts like parts out of step.
        delay: Ticks = Fx::ZERO,
        /// Whether a loop waits for a tick that is a whole number of its rounds, so that twins made at different times
        /// move as one. Only rocking does by default.
        in_step: Flag,
    }
}

keys! {
    /// One keyframe.
    pub struct KeyframeSpec {
        /// How far it moves, at up to 200 m/s.
        travel as "move": Point = Vec3::ZERO,
        /// How far it turns: `{ angle, about }` in the part's own frame, or a bare angle about +y. It may be many turns,
        /// at up to 120 rad/s.
        turn: Or<TurnSpec, Angle>,
        /// The time that it takes, to the nearest 1/60 s.
        time as "over": Ticks,
        /// Whether it starts and ends at rest.
        ease: Flag = false,
    }
}

keys! {
    /// One way of rocking, as a sine of the time.
    pub struct SwaySpec {
        /// How far it tilts each way.
        angle: Angle[degrees(-180), degrees(180)] = Fx::ZERO,
        /// The axis that it tilts about.
        about: Direction = Vec3::Z,
        /// How far it travels each way.
        travel as "move": Point,
        /// How many times it does so in a period.
        cycles: Count = 1,
        /// Whether it goes out and back on one side only.
        gust: Flag = false,
    }
}

keys! {
    /// A weather vane.
    pub struct VaneSpec with OfFacing {}
}

keys! {
    /// A flight.
    pub struct FlightSpec with OfFacing {
        /// 2 to 4,096 places that it goes through, from its own.
        through: List<Point>,
        /// Its speed.
        speed: Speed[0.05, 100] = fx!(8),
        /// The most that it banks.
        bank: Angle[0, degrees(90)] = fx!(0.7),
        /// How long it stands at its own place on each round, facing the wind. With this, it takes off and lands into
        /// the wind.
        perch: Ticks,
        /// The length of that run.
        approach: Length[0.1, 1000] = fx!(8),
        /// How far its nose rises as it lands.
        flare: Angle[0, degrees(90)] = fx!(0.6),
    }
}

keys! {
    /// A loop to wander.
    pub struct WanderSpec with OfFacing {
        /// The radius of the loop.
        #[only(leaders)]
        radius: Length[0.1, 10000],
        /// Its speed.
        #[only(leaders)]
        speed: Speed[0.05, 100] = fx!(1.2),
        /// The share by which its radius swells and shrinks.
        #[only(leaders)]
        lobes: Plain[0, 0.5] = fx!(0.2),
        /// How many points the spline has.
        #[only(leaders)]
        steps: Count[8, 256] = 24,
        /// Chooses the lobes, and where on the loop a file's part begins. By default it is the part's id.
        #[only(leaders)]
        seed: Count[0, 1000000000],
        /// Whether it keeps to the height of the land.
        #[only(leaders)]
        on_land: Flag = true,
        /// Makes it a follower, which walks in this wanderer's footsteps.
        leader: Name,
        /// How many steps behind it walks.
        #[only(followers)]
        trail: Plain[0, 256] = Fx::ONE,
    }
}

keys! {
    /// The way that a model faces.
    pub trait FacingKeys for VaneSpec | FlightSpec | WanderSpec, read by OfFacing {
        /// The angle of the model's own forward from +z.
        facing: Angle[degrees(-360), degrees(360)] = Fx::ZERO,
    }
}
