//! The keys of ropes, cloths and soft solids.

use crate::file::kinds::*;
use crate::scene::PartSpec;
use crate::{keys, words};
use ninepin_dynamics::limits;

keys! {
    /// The keys that make a part a soft body.
    pub trait SoftKeys for PartSpec, read by OfPart {
        /// Makes it a rope.
        rope: RopeSpec,
        /// Makes it a cloth.
        cloth: ClothSpec,
        /// Makes it a soft solid.
        soft: SoftSpec,
    }
}

keys! {
    /// A rope.
    pub struct RopeSpec with OfLinks, OfParticles {
        /// Where it ends, from the part's origin.
        to: Point,
        /// Its length, if it has slack.
        length: Distance,
        /// How many links it has.
        segments: Count[0, 16383] = 16,
    }
}

keys! {
    /// A cloth.
    pub struct ClothSpec with OfLinks, OfParticles {
        /// Its width along x and its height along y, about the part's origin.
        size: Pair<Length>,
        /// How many cells it has along each side, as one count or two.
        cells: Span<Count>[1, 16383] = [12, 12],
    }
}

words! {
    /// The shape of a soft solid.
    pub enum SoftShape as "soft shape" { Box = "box", Sphere = "sphere" }
}

keys! {
    /// A soft solid.
    pub struct SoftSpec with OfParticles {
        /// Its shape.
        shape: SoftShape,
        /// Its sides.
        #[only(box)]
        size: Vector<Length>,
        /// Its radius.
        #[only(sphere)]
        radius: Distance,
        /// How many cells it has across. That is 4 by default, and a box may have three counts.
        cells: OneOrMore<Count>[1, 16383],
    }
}

keys! {
    /// What ropes and cloths have.
    pub trait LinkKeys for RopeSpec | ClothSpec, read by OfLinks {
        /// That of a spring across each two links. By default a rope has none, and a cloth a little.
        bend_stiffness: Stiffness,
        /// A link that bears more than this through a tick tears, with the event `tore`.
        strength: Force,
    }
}

keys! {
    /// What all soft bodies have.
    pub trait ParticleKeys for RopeSpec | ClothSpec | SoftSpec, read by OfParticles {
        /// Particles that are held to the body which carries the part, or with none to the world.
        pin: OneOrMore<Or<Count, Text>>,
        /// Particles that are held to another part's body.
        attach: OneOrMore<AttachmentSpec>,
        /// Its mass. By default that is 0.3 kg/m for a rope, 0.2 kg/m² for a cloth and 100 kg/m³ for a solid.
        mass: Mass[limits::MASS],
        /// How thick it is. That is 0.04 m by default.
        thickness: Length[0.002, 2],
        /// Its coefficient of friction, which is 0.5 by default.
        friction: Plain[limits::FRICTION],
        /// That of each link. By default a rope or a cloth is rigid, and a solid sags a little.
        stiffness: Stiffness,
        /// The rate at which the air slows it. By default it is 0.5, and a solid has none. Cloth also catches the wind.
        drag: Rate[limits::DAMPING],
        /// More make it firmer. By default a rope takes 16, and the others 8.
        substeps: Count[0, 64],
        /// Its layer. By default it meets everything. Beings wake it and push it aside, and it does not stop them.
        layer: Name,
    }
}

keys! {
    /// Particles that are held to another part.
    pub struct AttachmentSpec {
        /// The particles.
        at: OneOrMore<Or<Count, Text>>,
        /// The part.
        to: Name,
    }
}
