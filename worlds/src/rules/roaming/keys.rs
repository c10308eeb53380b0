//! The keys of a creature.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;
use ninepin_fixed::{Fx, fx};

keys! {
    /// The key that makes a part a creature.
    pub trait RoamKeys for PartSpec, read by OfPart {
        /// Makes it a creature that roams.
        roam: RoamSpec,
    }
}

keys! {
    /// A creature that roams.
    pub struct RoamSpec with OfPredation {
        /// The radius of its range.
        radius: Length[5, 10000] = fx!(16),
        /// How fast it walks.
        speed: Speed[0.05, 100] = fx!(1.2),
        /// How fast it turns.
        turn_speed: Spin[0.1, 20] = fx!(1.5),
        /// The angle of its model's forward from +z.
        facing: Angle[degrees(-360), degrees(360)] = Fx::ZERO,
        /// The distance between its front and back feet, which pitch it to the ground. It scales with the part.
        length: Length[0.01, 10] = fx!(1.2),
        /// The distance between its left and right feet, which roll it. It scales with the part.
        width: Length[0.01, 10] = fx!(0.5),
        /// The headroom that it needs. It scales with the part.
        height: Length[0.01, 25] = fx!(1.5),
        /// How far it keeps from solids. By default that is half of its feet's diagonal.
        clear: Length[0.01, 10],
        /// The steepest ground that it walks on. The land is measured across 4 m, and stairs count as level.
        max_slope: Angle[0.01, degrees(45)] = degrees(25),
        /// The deepest water that it walks into.
        wade: Length[0, 100] = fx!(0.3),
        /// How far off its next stop is, at the least and at the most.
        leg: Span<Length>[3, 80] = [fx!(10), fx!(28)],
        /// How long it rests, at the least and at the most.
        pause: Span<Ticks> = [fx!(4), fx!(12)],
        /// Words, of which `Creature::pause` gives one for each rest.
        pauses: OneOrMore<Text>,
        /// A creature that it keeps near. If that stands for 30 s, it goes its own way.
        leader: Name,
    }
}

keys! {
    /// What a creature hunts and flees.
    pub trait PredationKeys for RoamSpec, read by OfPredation {
        /// A word for what it is.
        kind: Text,
        /// The kinds that it flees.
        wary_of: OneOrMore<Text>,
        /// It runs twice this far, or a leg if that is less.
        flee_distance: Length[2, 40] = fx!(12),
        /// How fast it flees. By default that is 5 times its speed.
        flee_speed: Speed[0.05, 100],
        /// The kinds that it stalks.
        hunts: OneOrMore<Text>,
        /// The chance that a pause ends in a stalk.
        hunt_chance: Plain[0, 1] = fx!(0.3),
        /// How fast it stalks. By default that is 0.8 times its speed.
        stalk_speed: Speed[0.05, 100],
        /// How near it must be to charge. With 0 it never does.
        charge_distance: Length[0, 60] = fx!(14),
        /// How fast it charges. By default that is 7 times its speed.
        charge_speed: Speed[0.05, 100],
    }
}
