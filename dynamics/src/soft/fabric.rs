//! What stays the same about a soft body until it tears: its links, its tetrahedra, its holds and its numbers.

use crate::{BodyId, Error, Layers, limits};
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Rope,
    Cloth,
    Solid,
}

/// In the order that they are solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// It passes over the particle midway between its ends.
    Bend,
    Shear,
    Stretch,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Link {
    /// The lower first.
    pub ends: [u16; 2],
    pub length: Fx,
    pub role: Role,
}

/// A tetrahedron.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cell {
    pub corners: [u16; 4],
    /// The mean length of the edges at its first corner.
    pub size: Fx,
    /// Six times its volume at rest, over the cube of its size.
    pub fullness: Fx,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hold {
    pub particle: u16,
    /// A body, and a place in its frame. With none, it is a pin.
    pub on: Option<(BodyId, Vec3)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fabric {
    pub kind: Kind,
    pub links: Vec<Link>,
    pub cells: Vec<Cell>,
    pub faces: Vec<[u16; 3]>,
    /// In the order of their particles.
    pub holds: Vec<Hold>,
    /// At rest: a rope's length, a cloth's area or a solid's volume.
    pub measure: Fx,
    /// The length of a typical link.
    pub spacing: Fx,
    pub mass: Fx,
    pub radius: Fx,
    pub stiffness: Option<Fx>,
    pub bend_stiffness: Option<Fx>,
    pub strength: Option<Fx>,
    pub friction: Fx,
    pub drag: Fx,
    pub substeps: u32,
    pub layers: Layers,
    pub realm: u32,
}

pub(super) fn six_volumes([a, b, c, d]: [Vec3; 4]) -> Fx {
    (b - a).dot((c - a).cross(d - a))
}

pub(super) fn as_number(count: usize) -> Fx {
    Fx::from(count.min(1 << 30) as i32)
}

impl Fabric {
    pub fn check(&self, count: usize) -> Result<(), Error> {
        limits::PARTICLES.check(as_number(count))?;
        limits::LINKS.check(as_number(self.links.len().max(self.cells.len())))?;
        let linked = self
            .links
            .iter()
            .flat_map(|it| it.ends)
            .chain(self.cells.iter().flat_map(|it| it.corners));
        let named = linked
            .chain(self.faces.iter().flatten().copied())
            .chain(self.holds.iter().map(|it| it.particle));
        if let Some(index) = named.map(usize::from).find(|&index| index >= count) {
            return Err(Error::NoSuchParticle { index, count });
        }
        let lengths = self
            .links
            .iter()
            .map(|it| if it.role == Role::Bend { it.length / 2 } else { it.length });
        for length in lengths.chain(self.cells.iter().map(|it| it.size)).chain([self.spacing]) {
            limits::LINK.check(length)?;
        }
        limits::MASS.check(self.mass)?;
        limits::PARTICLE_RADIUS.check(self.radius)?;
        limits::FRICTION.check(self.friction)?;
        limits::DAMPING.check(self.drag)?;
        limits::SUBSTEPS.check(as_number(self.substeps as usize))?;
        match [self.stiffness, self.bend_stiffness, self.strength, Some(self.measure)]
            .iter()
            .flatten()
            .any(|&it| it < Fx::ZERO)
        {
            true => Err(Error::Negative("a soft body's stiffness or strength")),
            false => Ok(()),
        }
    }

    /// In place of any on that particle.
    pub fn hold(&mut self, hold: Hold) {
        match self.holds.binary_search_by_key(&hold.particle, |it| it.particle) {
            Ok(place) => self.holds[place] = hold,
            Err(place) => self.holds.insert(place, hold),
        }
    }

    /// A link's stiffness over a particle's mass, in 1/s². With `None` it does not give.
    pub fn springiness(&self, role: Role, count: usize) -> Option<Fx> {
        let given = |stiffness: Fx| {
            stiffness.wide_mul(as_number(count)).div_up_to(self.mass, fx!(10000000))
        };
        let bend = self
            .bend_stiffness
            .map_or(if self.kind == Kind::Cloth { fx!(400) } else { Fx::ZERO }, given);
        match (role, self.kind) {
            (Role::Bend, _) => Some(bend),
            (Role::Shear, _) => Some((bend * 25).max(fx!(10000))),
            // So that it sags by a few hundredths under its own weight.
            (_, Kind::Solid) => {
                Some(self.stiffness.map_or(as_number(count.isqrt()) * 40 / self.spacing, given))
            }
            _ => self.stiffness.map(given),
        }
    }

    /// How many times its own mass of a fluid it displaces. A cloth is taken to be a little denser than water.
    pub fn buoyancy(&self, density: Fx) -> Fx {
        let volume = match self.kind {
            Kind::Rope => self.radius.wide_mul(self.radius) * self.measure * Fx::PI,
            Kind::Cloth => Wide::from(self.mass / 1100),
            Kind::Solid => self.measure.into(),
        };
        (volume * density).div_up_to(self.mass, fx!(1000))
    }

    /// Takes out a link, the faces that have it as an edge, and the links that bend over it.
    pub fn tear(&mut self, [a, b]: [u16; 2]) {
        let spans = |[low, high]: [u16; 2]| {
            [[low, low.midpoint(high)], [low.midpoint(high), high]].contains(&[a, b])
        };
        self.links.retain(|it| it.ends != [a, b] && !(it.role == Role::Bend && spans(it.ends)));
        self.faces.retain(|face| !(face.contains(&a) && face.contains(&b)));
    }
}
