//! The keys of a world and of its parts. Rules add their own to both.

use super::joints::keys::{JointSpec, PairSpec};
use super::looks::Colour;
use super::solids::keys::{
    LookSpec, MaterialSpec, OfMaterial, OfWhole, SolidWord, Solidity, Surface,
};
use crate::file::kinds::*;
use crate::{keys, words};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::{Fx, Vec3, fx};

keys! {
    /// A whole world. Its text is a world file, which `Match::load` takes.
    pub struct WorldSpec {
        /// The file's format, which is 1.
        format: Count,
        /// How many ticks there are in a second: 30, 60 or 120. Times in seconds mean the same at each.
        tick_rate: Count = 60,
        /// Whether each contact keeps the impulse of its last tick, for game logic to read.
        measure_impulses: Flag = false,
        /// The acceleration of a free body. It is `[0, -9.81, 0]` by default.
        gravity: Vector<Acceleration>,
        /// The things in the world.
        part[name]: PartSpec,
        /// What parts copy, and what game logic spawns.
        design[name]: PartSpec,
        /// Joints between parts.
        joint[name]: JointSpec,
        /// How single pairs of parts meet.
        pair: List<PairSpec>,
        /// Materials of the world's own.
        material[name]: MaterialSpec,
        /// The heightfield that the world stands on.
        land: LandSpec,
        /// Layers of the world's own, which say what collides.
        layers[name]: LayerSpec,
        /// Where player 0 stands. The others stand beside and behind, a metre apart.
        start: StartSpec,
        /// Where a being is set down whole, as a place or as a table like `start`. By default that is where it began.
        recover_at: Or<Point, StartSpec>,
        /// The game's own keys.
        game: Any,
    }
}

keys! {
    /// Where players start.
    pub struct StartSpec {
        /// The place. Players fall from one that is more than their `snap_down` over the ground.
        at: Point = Vec3::ZERO,
        /// The way that they face. At 0 that is +z.
        heading: Angle = Fx::ZERO,
        /// Whether the y of `at` is a height over the land.
        on_land: Flag = false,
    }
}

keys! {
    /// A part, or a design for parts.
    pub struct PartSpec with OfPose {
        /// A design, whose keys lie under these. Tables merge key by key, and a design may copy another.
        copy: Name,
        /// The part that it is placed under. A child with a dynamic `body` goes its own way. Any other is carried, and
        /// under a body its solid is a piece of that body.
        parent: Name,
        /// Its children, written in place. Each is named with this part's name, a dot and its own.
        part[name]: PartSpec,
        /// Multiplies its solid, and its children's places and sizes. A `mass` is not scaled.
        scale: Plain[0.000001, 1000000] = Fx::ONE,
        /// Where it glides or is reset to. By default that is where it starts.
        home: Or<Point, HomeSpec>,
        /// Words that rules know it by. A copy's are added to its design's.
        tags: List<Text>,
        /// Its shape for physics.
        solid: Solidity,
        /// How it is drawn. By default its solid is.
        look: Or<SolidWord, OneOrMore<LookSpec>>,
        /// The colour of its solid, and of each shape in its look that has none.
        colour: Colour,
        /// Makes its solid move. A solid with no body stands still.
        body: BodySpec,
    }
}

keys! {
    /// A part's home. What it leaves out is as where the part starts.
    pub struct HomeSpec with OfPose {}
}

keys! {
    /// Where a part or its home is.
    pub trait PoseKeys for PartSpec | HomeSpec, read by OfPose {
        /// Its place in its parent's frame.
        at: Point,
        /// How it lies in its parent's frame.
        rotation: Rotation,
        /// Whether the y of `at` is a height over the land.
        on_land: Flag = false,
    }
}

words! {
    /// One of the world's axes.
    pub enum WorldAxis as "axis" { X = "x", Y = "y", Z = "z" }
}

keys! {
    /// A part's body.
    pub struct BodySpec with OfMaterial, OfWhole {
        /// It is `dynamic` by default. A `kinematic` body keeps its velocity and its spin.
        kind: BodyKind,
        /// Its mass, in place of `density`.
        mass: Mass[limits::MASS],
        /// Its density.
        density: Density[0.000001, 1000000000] = fx!(1000),
        /// A place in the part's frame. By default it is the solid's.
        centre_of_mass: Point,
        /// Three moments or three rows, in kg·m². By default it is the solid's.
        inertia: Or<Vector<Plain>, List<Vector<Plain>>>,
        /// Each sixtieth of a second divides its speed by 1 + this / 60.
        damping: Rate[limits::DAMPING] = Fx::ZERO,
        /// The same for its spin.
        spin_damping: Rate[limits::DAMPING] = Fx::ZERO,
        /// Multiplies the gravity that it feels.
        gravity_factor: Plain[limits::GRAVITY_FACTOR] = Fx::ONE,
        /// The velocity that it starts with.
        velocity: Vector<Speed>[limits::SPEED] = Vec3::ZERO,
        /// The angular velocity that it starts with.
        spin: Vector<Spin>[limits::SPIN] = Vec3::ZERO,
        /// The world's axes that it cannot move along.
        lock_along: OneOrMore<WorldAxis>,
        /// The world's axes that it cannot turn about.
        lock_about: OneOrMore<WorldAxis>,
        /// If false, its spin keeps its direction.
        gyroscopic: Flag = true,
        /// Whether it is swept against other moving bodies when it is fast.
        continuous: Flag = false,
        /// Whether it may fall asleep.
        can_sleep: Flag = true,
        /// A body starts asleep unless it has this, has a velocity or a spin, or cannot sleep.
        awake: Flag = false,
    }
}

keys! {
    /// One of a world's own layers.
    pub struct LayerSpec {
        /// The layers that its bodies collide with, if those meet it too.
        meets: List<Name>,
    }
}

keys! {
    /// The land.
    pub struct LandSpec with OfMaterial {
        /// The x and z of the first height.
        origin: Pair<Length> = [Fx::ZERO; 2],
        /// The distance between heights.
        cell: Length = Fx::ONE,
        /// Rows along z, or the name of a grey PNG of 16 or 8 bits, whose top row is the first.
        heights: Or<Text, List<List<Length>>>,
        /// In place of those, it is level at y = 0, with so many cells along x and along z.
 cells: Pair<Count>,
/// The heights of black and of white in that picture. The default is a millimetre for each 16-bit step.
        range: Pair<Length> = [Fx::ZERO, fx!(65.535)],
        /// Cells that are not there, each as `[column, row]`.
        holes: List<Pair<Count>>,
        /// The materials that cells may have.
        materials: List<Surface>,
        /// Rows with a place in that list for each cell. By default every cell has the first.
        cell_materials: List<List<Count>>,
    }
}

keys! {
    /// What a player does with one key. Rules add its effects.
    pub struct ActionSpec {
        /// The key that the world suggests for it.
        key: Text,
        /// A condition. An action that is not offered does nothing.
        offered: Or<Flag, Text>,
    }
}
