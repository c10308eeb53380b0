//! The keys of gravity bodies, and of what they fly through.

use super::sky::MOST_SPEED;
use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, PartSpec, WorldSpec};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// The key of orbits in a world.
    pub trait WorldOrbitKeys for WorldSpec, read by OfWorld {
        /// What all gravity bodies share.
        orbits: OrbitsSpec,
    }
}

keys! {
    /// What all gravity bodies share.
    pub struct OrbitsSpec {
        /// The constant of gravity, G.
        constant: Plain[0, 1000000] = Fx::ONE,
    }
}

keys! {
    /// The keys that give a part a role in orbits.
    pub trait OrbitKeys for PartSpec, read by OfPart {
        /// Makes it fly through the pull of masses.
        gravity_body: GravityBodySpec,
        /// Makes it pull gravity bodies. A body may be a mass too, and never pulls itself.
        gravity_mass: GravityMassSpec,
        /// Makes it a mouth that leads gravity bodies elsewhere.
        wormhole: WormholeSpec,
        /// Makes it take the gravity bodies that come in from outside.
        capture_zone: CaptureZoneSpec,
    }
}

keys! {
    /// A gravity body.
    pub struct GravityBodySpec {
        /// The velocity that it starts with.
        velocity: Vector<Speed> = Vec3::ZERO,
        /// Its radius.
        radius: Length[limits::DISTANCE] = fx!(0.3),
        /// The fastest that it goes. With 0, that is the limit of 100 km/s.
        max_speed: Speed[0, MOST_SPEED] = fx!(60),
        /// Whether the surfaces of masses stop it.
        collides: Flag = true,
        /// Whether it is released there. Otherwise it stops dead.
        release_on_contact: Flag = true,
        /// How long it flies before it is released.
        lifetime: Ticks,
        /// The name of a pool that it is parked in.
        pool: Text,
    }
}

keys! {
    /// A mass that pulls gravity bodies.
    pub struct GravityMassSpec {
        /// Its mass.
        mass: Mass[0, 1000000000],
        /// The radius of its surface. With 0 it has none.
        radius: Length[limits::DISTANCE] = Fx::ZERO,
        /// The length that softens its pull.
        softening: Length[limits::DISTANCE] = Fx::ZERO,
        /// Whether a body that meets it is told of as swallowed.
        absorbs: Flag = false,
    }
}

keys! {
    /// One mouth of a wormhole.
    pub struct WormholeSpec {
        /// The other mouth. A body comes out clear of that, with its velocity unchanged.
        to: Name,
        /// Its radius.
        radius: Length[limits::DISTANCE] = Fx::ONE,
    }
}

keys! {
    /// A zone that takes gravity bodies.
    pub struct CaptureZoneSpec {
        /// Its radius.
        radius: Length[limits::DISTANCE] = Fx::ONE,
        /// It takes only the bodies that have this tag.
        accept_tag: Text,
        /// What a capture scores.
        points: Count[0, 1000000] = 0,
        /// Whether a body that it takes is released.
        releases: Flag = true,
    }
}

keys! {
    /// The effect of an action on gravity bodies.
    pub trait OrbitEffects for ActionSpec, read by OfAction {
        /// Sends a gravity body toward the aim.
        launch: OneOrMore<LaunchSpec>,
    }
}

keys! {
    /// A launch.
    pub struct LaunchSpec {
        /// The pool that the body is taken from.
        pool: Name,
        /// The part that it starts at.
        from: Name,
        /// Its speed. With the least and the most, it is the aim's distance in metres, kept between those.
        speed: Span<Speed>[0, 50000],
        /// Whether it sets off level.
        level: Flag = false,
    }
}
