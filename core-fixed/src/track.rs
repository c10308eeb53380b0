//! What a game tells a replay of how it looks, so that the replay plays when the game's rules have changed.

use crate::state::Digest;
use crate::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// Takes note of things. Telling it of one that has not changed does no harm.
pub trait Tracker {
    /// A thing is there, as it is now. Its key stays with it.
    fn put(&mut self, key: u32, thing: Thing);

    /// A thing is gone, if it was there.
    fn remove(&mut self, key: u32);
}

/// Something that is drawn.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Thing<'a> {
    /// What a trace calls it.
    pub name: &'a str,
    /// Where it is.
    pub pose: Pose,
    /// Its shape, if it has one.
    pub figure: Option<&'a dyn Figure>,
    /// Whether it is at rest.
    pub is_asleep: bool,
    /// A word for what it is doing, or none.
    pub mode: &'a str,
    /// It is drawn, and left out of a trace.
    pub is_scenery: bool,
}

impl<'a> Thing<'a> {
    /// One with no shape.
    pub fn new(name: &'a str, pose: Pose) -> Thing<'a> {
        Thing { name, pose, figure: None, is_asleep: false, mode: "", is_scenery: false }
    }
}

/// A shape, as a replay keeps it.
pub trait Figure {
    /// Equal for equal figures. It is asked for often.
    fn digest(&self) -> Digest;

    /// What it is made of, each at its own pose.
    fn forms(&self) -> Vec<(Pose, Form)>;
}

/// A plain shape about the origin, with round ones along y. The order of these is a file format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Form {
    Sphere {
        radius: Fx,
    },
    Box {
        size: Vec3,
    },
    /// The height includes both caps.
    Capsule {
        radius: Fx,
        height: Fx,
    },
    Cylinder {
        radius: Fx,
        height: Fx,
    },
    /// Each triangle is anticlockwise from outside.
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    /// Rows along +x, each one cell further along +z. `holes` is empty, or has a value for each cell.
    Heights {
        cell: Fx,
        columns: u32,
        heights: Vec<Fx>,
        holes: Vec<bool>,
    },
}

impl Figure for Form {
    fn digest(&self) -> Digest {
        Digest::of(self)
    }

    fn forms(&self) -> Vec<(Pose, Form)> {
        vec![(Pose::IDENTITY, self.clone())]
    }
}
