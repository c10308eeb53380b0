//! The keys of a gate.

use crate::file::kinds::*;
use crate::keys;
use crate::scene::PartSpec;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

keys! {
    /// The key that makes a part a gate.
    pub trait GateKeys for PartSpec, read by OfPart {
        /// Gives it a flat opening that leads elsewhere.
        gate: GateSpec,
    }
}

keys! {
    /// A gate.
    pub struct GateSpec {
        /// The pane, which is the gate's own part by default.
        across: Name,
        /// The edges of the opening. By default they are the bounds of the pane's `look` or its `solid`.
        edges: EdgesSpec,
        /// A condition, in which "me" is whatever crosses.
        when: Or<Flag, Text>,
        /// Whether it takes only a being that is moving the way it faces.
        one_way: Flag = false,
        /// Whether cars, and dynamic bodies with no joint, cross too. They cross by their centres, with whoever sits in them.
        props: Flag = false,
        /// A move in the world's frame.
        #[only(places)]
        shift: Point = Vec3::ZERO,
        /// A rotation about the pane's origin, before that move.
        #[only(places)]
        turn: Rotation = Quat::IDENTITY,
        /// A heading to come out with.
        #[only(places)]
        facing: Angle,
        /// In place of those three, an arrival: a part whose place and facing it takes.
        #[only(arrivals, worlds)]
        to: Name,
        /// Whether it comes out at rest. Otherwise its velocity against the gate turns as it does, and is then against the
        /// arrival. A being stays upright.
        #[only(places, arrivals)]
        stop: Flag = false,
        /// The gate moves nothing, and tells `departed` with this and with `to`, for the game to act on.
        world: Text,
        /// Whether it cuts a hole in the wall that it is in.
        slot: Or<Flag, SlotSpec>,
    }
}

keys! {
    /// The edges of a gate's opening.
    pub struct EdgesSpec {
        /// Where it begins and ends along the pane's x.
        x: Interval,
        /// Where it begins and ends along the pane's y.
        y: Interval,
    }
}

keys! {
    /// The hole that a gate cuts.
    pub struct SlotSpec {
        /// The part whose solid is cut. By default it is the nearest above the gate that has one.
        part: Name,
        /// Its width.
        width: Length[0.01, 1000] = fx!(1.1),
        /// Its depth.
        depth: Length[0.01, 1000] = Fx::ONE,
        /// Its height from the gate's bottom edge. By default it goes up through the solid.
        height: Length[0.01, 1000],
    }
}
