//! The keys of effects on bodies and joints.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, Solidity};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::{Vec3, fx};

keys! {
    /// The effects of an action on bodies and joints.
    pub trait PhysicalEffects for ActionSpec, read by OfAction {
        /// Undoes a joint.
        cut: OneOrMore<Name>,
        /// Changes a part's body.
        change: OneOrMore<ChangeSpec>,
        /// Moves a part at once.
        teleport: OneOrMore<TeleportSpec>,
        /// Makes a joint that is broken, cut or not yet made.
        mend: OneOrMore<Name>,
        /// Works a joint's motor or its drive.
        drive: OneOrMore<DriveSpec>,
        /// Pushes a part.
        push: OneOrMore<PushSpec>,
        /// Strikes the first rigid or soft body that the eye's ray meets.
        poke: OneOrMore<PokeSpec>,
        /// Sets off an explosion.
        explode: OneOrMore<ExplosionSpec>,
        /// Digs a crater in the land.
        dig: OneOrMore<DigSpec>,
    }
}

keys! {
    /// A change to a part's body.
    pub struct ChangeSpec {
        /// The part.
        part: Name,
        /// Its new kind of body.
        kind: BodyKind,
        /// Its new solid.
        solid: Solidity,
        /// Its new layer.
        layer: Name,
    }
}

keys! {
    /// A move to another place.
    pub struct TeleportSpec {
        /// The part.
        part: Name,
        /// Where it goes.
        to: Point,
        /// How it lies there. By default that is as it lay.
        rotation: Rotation,
    }
}

keys! {
    /// A change to a joint's motor or its drive.
    pub struct DriveSpec {
        /// The joint.
        joint: Name,
        /// The degree of freedom, by its key in the joint. By default it is the joint's main one.
        way: Name,
        /// The motor's new speed or spin.
        speed: Quantity,
        /// Whether the motor is turned the other way.
        reverse: Flag = false,
        /// The drive's new length or angle.
        target: Quantity,
    }
}

keys! {
    /// A push on a part.
    pub struct PushSpec {
        /// The part.
        part: Name,
        /// Where it is pushed, in its own frame. By default that is its centre of mass.
        at: Point,
        /// An impulse.
        impulse: WideVector<Impulse> = Vec3::ZERO,
        /// An angular impulse.
        angular_impulse: WideVector<AngularImpulse> = Vec3::ZERO,
        /// A force.
        force: WideVector<Force> = Vec3::ZERO,
        /// A torque.
        torque: WideVector<Torque> = Vec3::ZERO,
        /// How long the force and the torque last, to the nearest 1/60 s. By default that is 1/60 s.
        time as "for": Ticks,
    }
}

keys! {
    /// A blow along the eye's ray.
    pub struct PokeSpec {
        /// Its impulse, in N·s. A negative one pulls.
        impulse: Quantity,
        /// How far the ray looks.
        reach: Distance = fx!(60),
    }
}

keys! {
    /// An explosion.
    pub struct ExplosionSpec {
        /// Its middle. By default that is where the eye's ray lands.
        at: Point,
        /// How far it reaches.
        radius: Distance,
        /// Its impulse.
        impulse: Impulse,
        /// The most speed that it gives a body.
        max_speed: Speed[limits::SPEED] = fx!(200),
    }
}

keys! {
    /// A crater.
    pub struct DigSpec {
        /// Its middle. By default that is where the eye's ray lands.
        at: Point,
        /// How far it reaches.
        radius: Distance,
        /// How far the land sinks at its middle. A negative depth raises a mound.
        depth: Length[limits::LENGTH],
    }
}
