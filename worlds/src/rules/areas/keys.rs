//! The keys of an area.

use crate::file::kinds::*;
use crate::scene::PartSpec;
use crate::{keys, words};
use ninepin_fixed::Vec3;

keys! {
    /// The key that makes a part an area.
    pub trait AreaKeys for PartSpec, read by OfPart {
        /// Gives it a space that senses what is inside.
        area: AreaSpec,
    }
}

words! {
    /// The shape of an area.
    pub enum AreaShape as "shape of an area" { Sphere = "sphere", Box = "box", Cylinder = "cylinder" }
}

words! {
    /// A sort of thing that an area senses.
    pub enum Sensed as "thing to sense" { Beings = "beings", Visitors = "visitors", Props = "props" }
}

keys! {
    /// An area. A box or a cylinder has no end where a key is left out.
    pub struct AreaSpec {
        /// Its shape. A box or a cylinder has no end where a key is left out.
        shape: AreaShape,
        /// Where its other lengths are measured from.
        at: Point = Vec3::ZERO,
        /// Its radius.
        #[only(sphere, cylinder)]
        radius: Length[0.001, 20000000],
        /// Its height, about its middle.
        #[only(cylinder)]
        height: Length[0.001, 20000000],
        /// Its sides, about its middle.
        #[only(box)]
        size: Vector<Length>[0.001, 20000000],
        /// Where it begins and ends along x.
        #[only(box)]
        x: Interval,
        /// Where it begins and ends along y.
        #[only(box)]
        y: Interval,
        /// Where it begins and ends along z.
        #[only(box)]
        z: Interval,
        /// The level of its bottom.
        #[only(box, cylinder)]
        above: Length,
        /// The level of its top.
        #[only(box, cylinder)]
        below: Length,
        /// What it senses: `beings`, `visitors`, `props`, or a list of those. Visitors are players' beings, and props are dynamic bodies. With no `tag`, it senses beings by default.
        senses: OneOrMore<Sensed>,
        /// It senses the parts that have this tag.
        tag: Text,
        /// Once it has been occupied this long, it is held.
        held: Ticks,
        /// A sheltered place has no sea, and nobody is lost there by depth. `Scene::is_sheltered` reads it at any place.
        sheltered: Flag = false,
        /// Whether it is full of water that beings swim in. `Scene::is_underwater` reads it at any place.
        underwater: Flag = false,
        /// The velocity of that water in its part's frame, which carries a swimmer.
        current: Vector<Speed>[-100, 100] = Vec3::ZERO,
        /// With `true`, a visitor who enters wakes the props in and under its part. With names, it wakes those of these parts.
        wakes: Or<Flag, OneOrMore<Name>>,
    }
}
