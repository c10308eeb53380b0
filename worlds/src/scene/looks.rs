//! How parts are drawn. What comes from the world file is no part of the state. The look of a part that was spawned from values is, since
//! a player who joins later has no other way to get it.

use super::Scene;
use super::parts::PartId;
use super::parts::view::Part;
use super::solids::Item;
use crate::file::kinds::{Or, Plain, Text};
use crate::file::{Bounds, FileError, Fits, Kind, Literal, Value};
use ninepin_collide::{Aabb, Shape};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Digest;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;
use std::fmt::Debug;
use std::sync::Arc;

/// Red, green, blue and opacity, in sRGB. It prints as `#rrggbb`, or as `#rrggbbaa` if it is not opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// From `0xRRGGBB`.
    pub(crate) fn opaque(number: u32) -> Colour {
        Colour((number << 8 | 0xff).to_be_bytes())
    }
}

impl Fits<Colour> for Colour {
    fn literal(self) -> Literal {
        Literal::Text(self.to_string())
    }
}

impl Fits<Colour> for &str {
    fn literal(self) -> Literal {
        Literal::Text(self.into())
    }
}

impl Kind for Colour {
    type Read<'a> = Colour;
    const FORM: crate::file::Form = Or::<Text, Plain>::FORM;

    fn read(value: &Value, _: Bounds) -> Result<Colour, FileError> {
        if let (Err(_), Ok(number)) = (value.text(), value.count(0xff_ffff)) {
            return Ok(Colour::opaque(number));
        }
        let digits = value.text().ok().and_then(|text| text.trim().strip_prefix('#'));
        let digits =
            digits.and_then(|it| it.chars().map(|c| c.to_digit(16)).collect::<Option<Vec<_>>>());
        let width = match digits.as_ref().map(Vec::len) {
            Some(3 | 4) => 1,
            Some(6 | 8) => 2,
            _ => {
                return Err(value
                    .expected("a colour, as \"#e8684a\", or with its opacity as \"#e8684a80\""));
            }
        };
        let mut bytes = [u8::MAX; 4];
        for (byte, own) in bytes.iter_mut().zip(digits.unwrap_or_default().chunks(width)) {
            *byte = (own[0] * 16 + own[width - 1]) as u8;
        }
        Ok(Colour(bytes))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue, opacity] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")?;
        if opacity == u8::MAX { Ok(()) } else { write!(f, "{opacity:02x}") }
    }
}

impl Serialize for Colour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A part's `look` and `colour`. Those from a file are not hashed, so game logic must not read them.
#[derive(Clone, Debug)]
pub struct Look {
    colour: Option<Colour>,
    shapes: Shapes,
}

/// Copies of one design share these.
#[derive(Clone, Debug)]
pub(crate) struct Shapes(Arc<(Digest, Vec<Piece>)>);

type Piece = (Pose, Shape, Option<Colour>);

impl Shapes {
    pub fn of(items: &[Item]) -> Shapes {
        Shapes::new(items.iter().map(|it| (it.pose, it.shape.clone(), it.colour)).collect())
    }

    fn new(pieces: Vec<Piece>) -> Shapes {
        let keys = Vec::from_iter(
            pieces.iter().map(|(pose, shape, colour)| (pose, shape.digest(), colour)),
        );
        Shapes(Arc::new((Digest::of(&keys), pieces)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.1.is_empty()
    }

    pub fn bounds(&self) -> Option<Aabb> {
        self.0.1.iter().map(|(pose, shape, _)| shape.bounds(*pose)).reduce(Aabb::union)
    }
}

impl Look {
    /// `None` if it would say nothing.
    pub(crate) fn new(colour: Option<Colour>, shapes: Shapes) -> Option<Look> {
        (colour.is_some() || !shapes.is_empty()).then_some(Look { colour, shapes })
    }

    pub(crate) fn of(colour: Option<Colour>, shapes: Shapes) -> Look {
        Look { colour, shapes }
    }

    pub(crate) fn shapes(&self) -> Shapes {
        self.shapes.clone()
    }

    /// That of its solid, and of each piece that has none of its own.
    pub fn colour(&self) -> Option<Colour> {
        self.colour
    }

    /// The shapes to draw, in the part's frame and each with its own colour. With none, draw [its solid](Part::solid).
    pub fn pieces(&self) -> impl Iterator<Item = (Pose, &Shape, Option<Colour>)> {
        self.shapes.0.1.iter().map(|(pose, shape, colour)| (*pose, shape, *colour))
    }

    /// Equal for equal pieces, as a key to meshes that are made already.
    pub fn digest(&self) -> Digest {
        self.shapes.0.0
    }
}

/// A look as it is saved.
#[derive(Serialize, Deserialize)]
struct SavedLook {
    colour: Option<[u8; 4]>,
    pieces: Vec<(Pose, Shape, Option<[u8; 4]>)>,
}

impl Serialize for Look {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let pieces =
            self.pieces().map(|(pose, shape, colour)| (pose, shape.clone(), colour.map(|it| it.0)));
        SavedLook { colour: self.colour.map(|it| it.0), pieces: pieces.collect() }.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Look {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Look, D::Error> {
        let SavedLook { colour, pieces } = SavedLook::deserialize(from)?;
        let pieces =
            pieces.into_iter().map(|(pose, shape, colour)| (pose, shape, colour.map(Colour)));
        Ok(Look { colour: colour.map(Colour), shapes: Shapes::new(pieces.collect()) })
    }
}

/// Each list has one for every part: the file's by id, and a design's as its family has them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Looks {
    pub of_file: Vec<Option<Look>>,
    pub of_designs: BTreeMap<String, Vec<Option<Look>>>,
}

impl<'s> Part<'s> {
    /// Whether to draw it: it is in play, it is not the lid of what is open, and each domain that it is in would
    /// show it to one who stood by.
    pub fn is_shown(&self) -> bool {
        !self.scene.ask(IsHidden { part: self.id(), is_hidden: false }).is_hidden
    }

    /// How it is drawn, if its keys say.
    pub fn look(&self) -> Option<&'s Look> {
        let Scene { looks, .. } = self.scene;
        let own = match &self.record.design {
            Some((design, place)) => looks.of_designs.get(&**design)?.get(*place as usize),
            None => looks.of_file.get(u32::from(self.id()) as usize),
        };
        own.and_then(Option::as_ref)
            .or_else(|| self.scene.state.given_looks.get(self.id().0))
            .or_else(|| self.scene.in_use().find_map(|rule| (rule.look)(self)))
    }
}

/// A question: does a rule hide this part?
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct IsHidden {
    pub part: PartId,
    pub is_hidden: bool,
}
