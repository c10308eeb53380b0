//! The keys of domains, and of what beings do with things.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::{ActionSpec, PartSpec, WorldSpec};
use ninepin_dynamics::limits;
use ninepin_fixed::{Quat, Vec3, fx};

keys! {
    /// The key of sight in a world.
    pub trait SightKeys for WorldSpec, read by OfWorld {
        /// The furthest that anyone sees. By default there is no limit.
        sight: Distance,
    }
}

keys! {
    /// The keys that make a part hold others, or be held.
    pub trait DomainKeys for PartSpec, read by OfPart {
        /// How it holds others. It is a kind of domain, or a table with that as its `kind`.
        domain: Or<Name, DomainSpec>,
        /// The part that it starts in.
        inside: Name,
        /// Whether it starts worn or wielded.
        outfitted: Flag = false,
        /// Its place on a wearer.
        worn_at: Or<Point, WornSpec>,
    }
}

keys! {
    /// A domain.
    pub struct DomainSpec {
        /// It is `physical`, `inventory`, `container`, or a name in `Game::DOMAINS`.
        kind: Name,
        /// Whether it starts open.
        #[only(physical, container, custom)]
        open: Flag = true,
        /// How near one must be to see in. A container's is 2.5 m by default, and a physical domain has no limit.
        #[only(physical, container)]
        sight: Distance,
        /// A child that is drawn only while it is closed.
        #[only(container, custom)]
        lid: Name,
        /// The size of its inside. Each side is from 1 mm to 1 km.
        #[only(container)]
        size: Vector<Length>,
        /// The middle of its inside.
        #[only(container)]
        at: Point,
        /// How many things it holds.
        #[only(inventory)]
        holds: Count[0, 256] = 256,
    }
}

keys! {
    /// A thing's pose on a wearer.
    pub struct WornSpec {
        /// Its place.
        at: Point = Vec3::ZERO,
        /// How it lies.
        rotation: Rotation = Quat::IDENTITY,
    }
}

keys! {
    /// What a being does with things in an action.
    pub trait HandlingEffects for ActionSpec, read by OfAction {
        /// Opens or closes the nearest container.
        open: OneOrMore<HandlingSpec>,
        /// Takes what the being sees into its inventory. It looks in containers first, and then for props.
        take: OneOrMore<HandlingSpec>,
        /// Wears the being's last thing, or puts it away.
        outfit: OneOrMore<HandlingSpec>,
        /// Puts the being's last thing in the nearest open container.
        put: OneOrMore<HandlingSpec>,
        /// Drops the being's last thing in front of it.
        drop: OneOrMore<HandlingSpec>,
    }
}

keys! {
    /// What a being handles, and from how far.
    pub struct HandlingSpec {
        /// It acts only on a part that has this tag.
        tag: Text,
        /// How far from the being's middle that may be.
        #[only(open, take, put)]
        reach: Length[0, 100] = fx!(2),
        /// The heaviest prop that it takes.
        #[only(take)]
        max_mass: Mass[limits::MASS] = fx!(35),
    }
}
