//! The ranges within which nothing overflows. A call that goes past one is refused with its name.

use crate::Error;
use ninepin_fixed::{Fx, Vec3, fx};

/// The range of one quantity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limit {
    /// What it limits.
    pub name: &'static str,
    /// The range in words.
    pub range: &'static str,
    /// The least value, in SI units.
    pub min: Fx,
    /// The greatest value, in SI units.
    pub max: Fx,
}

pub(crate) const fn limit(name: &'static str, range: &'static str, min: Fx, max: Fx) -> Limit {
    Limit { name, range, min, max }
}

/// How far a body may be from the origin along each axis. One that gets there is held there.
pub const DISTANCE: Limit = limit("distance from the origin", "10,000 km", Fx::ZERO, fx!(10000000));
/// The longest side of a dynamic body's bounds.
pub const SIZE: Limit =
    limit("a moving body's size", "1 cm to 100 m", fx!(0.00999999), fx!(100.000001));
/// How far any point of a dynamic body may be from its centre of mass.
pub const REACH: Limit =
    limit("a moving body's reach from its centre of mass", "127 m", Fx::ZERO, fx!(127));
/// A dynamic body's mass.
pub const MASS: Limit = limit("mass", "1 g to 1,000,000 t", fx!(0.00099999), fx!(1000000000));
/// The speed of any point of a body. A step clamps to it.
pub const SPEED: Limit =
    limit("speed", "200 m/s at any point of a body", Fx::ZERO, fx!(200.000001));
/// A body's spin. A step clamps to it.
pub const SPIN: Limit = limit("spin", "1,000 rad/s", Fx::ZERO, fx!(1000.000001));
/// The strength of gravity.
pub const GRAVITY: Limit = limit("gravity", "1,000 m/s²", Fx::ZERO, fx!(1000));
/// The share of gravity that one body feels.
pub const GRAVITY_FACTOR: Limit = limit("a gravity factor", "-10 to 10", fx!(-10), fx!(10));
/// A rate of damping.
pub const DAMPING: Limit = limit("damping", "0 to 1,000,000 a second", Fx::ZERO, fx!(1000000));
/// A coefficient of friction.
pub const FRICTION: Limit = limit("friction", "0 to 100", Fx::ZERO, fx!(100));
/// A coefficient of restitution.
pub const BOUNCE: Limit = limit("bounce", "0 to 1", Fx::ZERO, Fx::ONE);
/// A coefficient of rolling resistance.
pub const ROLLING_RESISTANCE: Limit = limit("rolling resistance", "0 to 1", Fx::ZERO, Fx::ONE);

/// A dynamic body's least radius of gyration, where its inertia is set outright.
pub const GYRATION: Limit = limit("a radius of gyration", "1 mm to 1 km", fx!(0.001), fx!(1000));
/// How far a joint's anchor may be from a dynamic body's centre of mass, in its least radii of
/// gyration. For a ball 1 cm across that is 13 m.
pub const LEVER: Limit = limit(
    "an anchor's distance from a body's centre",
    "127 m, and 4,096 times the body's least radius of gyration",
    Fx::ZERO,
    fx!(127),
);
/// A joint's limit or target along a line.
pub const LENGTH: Limit = limit("a length", "±10 km", fx!(-10000), fx!(10000));
/// The radius of an explosion, or of an edit to land.
pub const RADIUS: Limit = limit("a radius", "0 to 10 km", Fx::ZERO, fx!(10000));
/// How deep a crater is.
pub const DEPTH: Limit = limit("a crater's depth", "±10 km", fx!(-10000), fx!(10000));
/// A joint's limit or target about its own axis.
pub const TWIST: Limit = limit("a twist", "±10,000 rad", fx!(-10000), fx!(10000));
/// A joint's limit or target about the other two. A swing that is free stops there too, unless
/// nothing holds or drives any of the joint's angles.
pub const SWING: Limit = limit("a swing", "±2.8 rad", fx!(-2.8), fx!(2.8));
/// How far a cone opens from its axis.
pub const CONE: Limit = limit("a cone's opening", "0.001 to 2.8 rad", fx!(0.00099999), fx!(2.8));
/// How many turns one gear makes for each of the other's, either way.
pub const GEAR_RATIO: Limit =
    limit("a gear's ratio", "0.001 to 1,000, of either sign", fx!(0.00099999), fx!(1000));
/// How far a rack goes for each radian of its pinion, either way.
pub const PINION: Limit =
    limit("a pinion's radius", "0.1 mm to 100 m, of either sign", fx!(0.000099999), fx!(100));
/// How many times a pulley's second strand counts.
pub const PULLEY_RATIO: Limit = limit("a pulley's ratio", "0.01 to 100", fx!(0.00999999), fx!(100));
/// A spring's frequency.
pub const FREQUENCY: Limit = limit("a spring's frequency", "0 to 1,000 Hz", Fx::ZERO, fx!(1000));
/// A spring's damping ratio.
pub const DAMPING_RATIO: Limit = limit("a damping ratio", "0 to 1,000", Fx::ZERO, fx!(1000));

/// How many particles a rope, a cloth or a soft solid has.
pub const PARTICLES: Limit = limit("a soft body's particles", "2 to 16,384", fx!(2), fx!(16384));
/// How many links or tetrahedra it has.
pub const LINKS: Limit =
    limit("a soft body's links or tetrahedra", "131,072", Fx::ZERO, fx!(131072));
/// The length of a link between two of its particles.
pub const LINK: Limit =
    limit("the spacing of a soft body's particles", "4 mm to 8 m", fx!(0.00399999), fx!(8));
/// The radius of those particles.
pub const PARTICLE_RADIUS: Limit =
    limit("a particle's radius", "1 mm to 1 m", fx!(0.00099999), Fx::ONE);
/// How many substeps it takes.
pub const SUBSTEPS: Limit = limit("a soft body's substeps", "1 to 64", Fx::ONE, fx!(64));
/// The mean speed of a world's wind.
pub const WIND: Limit = limit("the wind", "90 m/s", Fx::ZERO, fx!(90));
/// The distance from one crest to the next.
pub const WAVE_LENGTH: Limit = limit("a wave's length", "0.5 m to 1 km", fx!(0.5), fx!(1000));
/// A wave's height over its length. A steeper one would break.
pub const STEEPNESS: Limit =
    limit("a wave's height over its length", "0 to 1/7", Fx::ZERO, fx!(0.142858));

impl Limit {
    /// The value, if it is in range.
    pub fn check(&'static self, value: Fx) -> Result<Fx, Error> {
        if (self.min..=self.max).contains(&value) {
            Ok(value)
        } else {
            Err(Error::PastLimit { limit: self, value })
        }
    }

    /// The vector, if its length is in range.
    #[doc(hidden)]
    pub fn check_length(&'static self, vector: Vec3) -> Result<Vec3, Error> {
        self.check(vector.largest_component())?;
        self.check(vector.length()).map(|_| vector)
    }
}

/// The place, if it is within [`DISTANCE`].
#[doc(hidden)]
pub fn check_place(at: Vec3) -> Result<Vec3, Error> {
    DISTANCE.check(at.largest_component()).map(|_| at)
}
