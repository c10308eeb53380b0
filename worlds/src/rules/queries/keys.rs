//! The keys of a query.

use super::Find;
use crate::file::kinds::*;
use crate::scene::{Solidity, WorldSpec};
use crate::{keys, words};
use ninepin_fixed::{Quat, Vec3};

keys! {
    /// The queries' key in a world.
    pub trait QueryKeys for WorldSpec, read by OfWorld {
        /// Questions that are asked on every tick.
        query[name]: QuerySpec,
    }
}

words! {
    /// A kind of query.
    pub enum QueryKind as "kind of query" { Cast = "cast", Overlap = "overlap", Contacts = "contacts", ClosestPoint = "closest_point", Separation = "separation" }
}

words!(for Find as "word for `find`" { First = "first", Any = "any", All = "all" });

keys! {
    /// A query.
    pub struct QuerySpec {
        /// Its kind.
        kind: QueryKind,
        /// Its shape. With none, a cast is of a ray and an overlap is of a point.
        #[only(cast, overlap, contacts)]
        solid: Solidity,
        /// How far it goes.
        #[only(cast)]
        travel: Point,
        /// Whether it gives the first hit, only whether there is one, or all of them.
        #[only(cast)]
        find: Find = Find::First,
        /// How far it looks. By default that is 0 for `contacts`, and 10 km for the others.
        #[only(contacts, closest_point, separation)]
        within: Distance,
        /// The two parts.
        #[only(separation)]
        parts: List<Name>,
        /// A part that carries it, and that it does not see. `at`, `rotation` and `travel` are in its frame.
        #[only(cast, overlap, contacts, closest_point)]
        on: Name,
        /// Its place.
        #[only(cast, overlap, contacts, closest_point)]
        at: Point = Vec3::ZERO,
        /// How it lies.
        #[only(cast, overlap, contacts, closest_point)]
        rotation: Rotation = Quat::IDENTITY,
        /// The layers that it sees. By default it sees all.
        #[only(cast, overlap, contacts, closest_point)]
        layers: OneOrMore<Name>,
        /// Parts that it does not see.
        #[only(cast, overlap, contacts, closest_point)]
        except: OneOrMore<Name>,
        /// Whether it sees sensors.
        #[only(cast, overlap, contacts, closest_point)]
        sensors: Flag = false,
        /// Whether it sees ropes, cloths and soft solids. They are in the answer's `softs`, and the trace lists them after its
        /// other hits.
        #[only(cast, overlap, contacts, closest_point)]
        softs: Flag = false,
        /// Whether a ray meets a being's head, torso and limbs in place of its capsule. The trace then names each hit's `limb`.
        #[only(cast)]
        limbs: Flag = false,
    }
}
