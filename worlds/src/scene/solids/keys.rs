//! The keys of a solid, a look and a material.

use crate::file::kinds::*;
use crate::scene::keys::{BodySpec, LandSpec};
use crate::scene::looks::Colour;
use crate::{keys, words};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// The kind of a `solid`: a word, one shape, or a list of shapes.
pub type Solidity = Or<SolidWord, OneOrMore<SolidSpec>>;

/// The kind of a `material`: a name, or a table of its numbers.
pub type Surface = Or<Name, MaterialSpec>;

words! {
    /// A word that stands for a whole solid.
    pub enum SolidWord as "word for a `solid`" { None = "none", Derived = "derived" }
}

words! {
    /// A kind of shape.
    pub enum ShapeKind as "shape" {
        Sphere = "sphere", Box = "box", Ramp = "ramp", Capsule = "capsule", Cylinder = "cylinder", Hull = "hull", Mesh = "mesh",
    }
}

words! {
    /// A way to derive a solid from a look.
    pub enum Derivation as "way to derive a solid" { Itself = "itself", UprightCylinder = "upright_cylinder", Trunk = "trunk" }
}

keys! {
    /// One shape of a solid.
    pub struct SolidSpec with OfShape, OfItem, OfMaterial, OfWhole {
        /// In place of `shape`, how to derive it from the part's look.
        derived: Derivation,
        /// The cylinder's radius, as a share of the look's width.
        #[only(upright_cylinder)]
        radius_share: Plain[0.001, 10] = fx!(0.5),
        /// How much comes off its bottom.
        #[only(upright_cylinder)]
        sunk: Distance = Fx::ZERO,
        /// The height at which the look's width is measured.
        #[only(trunk)]
        width_at: Distance = Fx::ONE,
        /// How far it goes under the part's origin.
        #[only(trunk)]
        below: Distance = Fx::ZERO,
        /// Its top. By default that is the look's.
        #[only(trunk)]
        up_to: Distance,
    }
}

keys! {
    /// One shape of a look.
    pub struct LookSpec with OfShape, OfItem, OfMaterial {
        /// Its own colour.
        colour: Colour,
    }
}

keys! {
    /// What a shape is.
    pub trait ShapeKeys for SolidSpec | LookSpec, read by OfShape {
        /// Its kind. A `ramp` is half of a box, and rises toward +z.
        shape: ShapeKind,
        /// Its radius.
        #[only(sphere, capsule, cylinder)]
        radius: Length,
        /// Its whole height along y.
        #[only(capsule, cylinder)]
        height: Length,
        /// Its sides.
        #[only(box, ramp)]
        size: Vector<Length>,
        /// The points that it is the hull of.
        #[only(hull)]
        points: List<Vector<Length>>,
        /// In place of those, rings about the y axis, each as `[radius, y]`.
        #[only(hull)]
        rings: List<Pair<Length>>,
        /// How many points each ring has.
        #[only(hull)]
        sides: Count[0, 4096],
        /// One more point beside the rings, as `[radius, y]`.
        #[only(hull)]
        tip: Pair<Length>,
        /// Its vertices.
        #[only(mesh)]
        vertices: List<Vector<Length>>,
        /// Each is three places in the list of vertices.
        #[only(mesh)]
        triangles: List<List<Count>>,
        /// A list of materials. For a model's file, it is a table of them by the file's own names.
        #[only(mesh)]
        materials: Or<List<Surface>, Any>,
        /// A place in that list for each triangle.
        #[only(mesh)]
        triangle_materials: List<Count>,
        /// A model to take it from. With no `shape`, it is a solid that `ninepin import` wrote.
        #[only(hull, mesh, imported)]
        file: Name,
    }
}

keys! {
    /// What each shape has, whatever its kind.
    pub trait ItemKeys for SolidSpec | LookSpec, read by OfItem {
        /// Its place in the part.
        at: Vector<Length> = Vec3::ZERO,
        /// How it lies in the part.
        rotation: Rotation = Quat::IDENTITY,
        /// If false, a being never steps onto its top and slips off it, and no throw starts there.
        walkable: Flag = true,
    }
}

keys! {
    /// What a surface is made of.
    pub trait MaterialKeys for SolidSpec | LookSpec | BodySpec | LandSpec, read by OfMaterial {
        /// Its material. It is `standard` by default. A body's is its solid's, and a shape in a list has the body's.
        material: Surface,
        /// Takes the place of the material's own.
        rolling_resistance: Plain[limits::ROLLING_RESISTANCE],
    }
}

keys! {
    /// The keys that speak for a whole solid. They may stand in its `body` too.
    pub trait WholeSolidKeys for SolidSpec | BodySpec, read by OfWhole {
        /// The layer that it is on.
        layer: Name,
        /// Whether it pushes nothing, and tells what enters and leaves.
        sensor: Flag = false,
        /// Whether a sensor tells of ropes, cloths and soft solids too.
        sense_softs: Flag = false,
        /// The velocity of a conveyor belt, in the part's frame.
        surface_velocity: Vector<Speed>[limits::SPEED] = Vec3::ZERO,
        /// True for a floor that pushes only upward, or the one way that it pushes.
        one_way: Or<Flag, Direction>,
        /// True to tell of every contact, or the least impulse to tell of.
        report_contacts: Or<Flag, Impulse>,
    }
}

keys! {
    /// A material.
    pub struct MaterialSpec {
        /// The material that it starts from. It is `standard` by default.
        copy: Name,
        /// The coefficient of sliding friction.
        friction: Plain[limits::FRICTION],
        /// The coefficient of static friction. If only `friction` is given, it is the same.
        grip: Plain[limits::FRICTION],
        /// The coefficient of restitution.
        bounce: Plain[limits::BOUNCE],
        /// The coefficient of rolling resistance.
        rolling_resistance: Plain[limits::ROLLING_RESISTANCE],
    }
}
