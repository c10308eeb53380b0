//! Shapes to draw, each told once.

use crate::numbers::{floats, turn};
use ninepin_fixed::state::Digest;
use ninepin_fixed::track::Form;
use ninepin_fixed::{Fx, Pose};
use ninepin_worlds::Colour;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(crate) type Piece = (Pose, Form, Option<Colour>);

/// What tells one figure from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Digest(Digest),
    /// Its number in a replay's track.
    Tracked(u32),
}

#[derive(Default)]
pub(crate) struct Figures {
    numbers: BTreeMap<Key, usize>,
    all: Vec<Vec<Piece>>,
}

impl Figures {
    pub fn number(&mut self, key: Key, pieces: impl FnOnce() -> Vec<Piece>) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.all.push(pieces());
            self.all.len() - 1
        })
    }

    /// Frees its pieces. Its number is not used again.
    pub fn forget(&mut self, figure: usize) {
        self.numbers.retain(|_, number| *number != figure);
        self.all[figure] = Vec::new();
    }

    /// All but their long lists.
    pub fn describe(&self, figure: usize) -> Option<Value> {
        let piece = |(pose, form, colour): &Piece| {
            let form = match *form {
                Form::Sphere { radius } => json!({ "shape": "sphere", "radius": radius.to_f64() }),
                Form::Box { size } => json!({ "shape": "box", "size": floats(size) }),
                Form::Capsule { radius, height } => round("capsule", radius, height),
                Form::Cylinder { radius, height } => round("cylinder", radius, height),
                Form::Heights { cell, columns, .. } => {
                    json!({ "shape": "heights", "cell": cell.to_f64(), "columns": columns })
                }
                _ => json!({ "shape": "mesh" }),
            };
            json!({ "at": floats(pose.at), "rotation": turn(pose.rotation), "colour": colour.map(|it| it.to_string()), "form": form })
        };
        Some(self.all.get(figure)?.iter().map(piece).collect())
    }

    /// A mesh's vertices, or the heights.
    pub fn floats(&self, figure: usize, piece: usize) -> Vec<f32> {
        match self.form(figure, piece) {
            Some(Form::Mesh { vertices, .. }) => {
                vertices.iter().flat_map(|&it| <[f32; 3]>::from(it)).collect()
            }
            Some(Form::Heights { heights, .. }) => heights.iter().map(|it| it.to_f32()).collect(),
            _ => Vec::new(),
        }
    }

    /// A mesh's triangles, or the cells that are holes. A track's come from a file, so any that is out of range is left out.
    pub fn indices(&self, figure: usize, piece: usize) -> Vec<u32> {
        match self.form(figure, piece) {
            Some(Form::Mesh { vertices, triangles }) => {
                let is_sound =
                    |corners: &&[u32; 3]| corners.iter().all(|&it| (it as usize) < vertices.len());
                triangles.iter().filter(is_sound).flatten().copied().collect()
            }
            Some(Form::Heights { holes, .. }) => {
                (0..).zip(holes).filter(|it| *it.1).map(|it| it.0).collect()
            }
            _ => Vec::new(),
        }
    }

    fn form(&self, figure: usize, piece: usize) -> Option<&Form> {
        Some(&self.all.get(figure)?.get(piece)?.1)
    }
}

fn round(shape: &str, radius: Fx, height: Fx) -> Value {
    json!({ "shape": shape, "radius": radius.to_f64(), "height": height.to_f64() })
}
