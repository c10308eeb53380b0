//! Gathering a model's faces as triangles.

use crate::Error;
use ninepin_fixed::{Fx, Vec3, Wide};
use ninepin_worlds::Model;

const MAX_TRIANGLES: usize = 2_000_000;
const MAX_CORNERS: usize = 1_024;

pub(crate) fn number(value: f64) -> Result<Fx, Error> {
    Fx::from_f64(value)
        .ok_or_else(|| Error::new(format!("it holds the number {value}, which is no place")))
}

pub(crate) fn check_count(triangles: usize) -> Result<(), Error> {
    match triangles > MAX_TRIANGLES {
        true => Err(Error::new("it is past the limit on a mesh, 2,000,000 triangles")),
        false => Ok(()),
    }
}

/// A material's number, by its name. Those past the 255th share the last.
pub(crate) fn material(model: &mut Model, name: &str) -> u8 {
    let names = &mut model.material_names;
    if names.len() < 255 && !names.iter().any(|known| known == name) {
        names.push(name.into());
    }
    names.iter().position(|known| known == name).unwrap_or(254) as u8
}

/// Adds a flat face of any shape, by cutting off one ear after another.
pub(crate) fn add_face(model: &mut Model, corners: &[u32], material: u8) -> Result<(), Error> {
    check_count(model.triangles.len() + corners.len().saturating_sub(2))?;
    if corners.len() > MAX_CORNERS {
        return Err(Error::new("it is past the limit on one face, 1,024 corners"));
    }
    if corners.iter().any(|&corner| corner as usize >= model.vertices.len()) {
        return Err(Error::new("a face names a vertex that is not there"));
    }
    let (mut left, at) = (corners.to_vec(), |corner: u32| model.vertices[corner as usize]);
    let mut facing = None;
    while left.len() >= 3 {
        let ear_at = |k: usize| [k + left.len() - 1, k, k + 1].map(|k| left[k % left.len()]);
        let ear = if left.len() == 3 {
            1
        } else {
            let view = *facing
                .get_or_insert_with(|| View::of(&Vec::from_iter(left.iter().map(|&it| at(it)))));
            let is_ear = |k: &usize| {
                let [a, b, c] = ear_at(*k).map(at);
                let is_inside = |p: Vec3| {
                    ![a, b, c].contains(&p)
                        && [(a, b), (b, c), (c, a)]
                            .iter()
                            .all(|&(from, to)| view.area(from, to, p) >= Wide::ZERO)
                };
                view.area(a, b, c) > Wide::ZERO && !left.iter().any(|&other| is_inside(at(other)))
            };
            (1..=left.len()).find(is_ear).unwrap_or(1) % left.len()
        };
        model.triangles.push(ear_at(ear));
        model.materials.push(material);
        left.remove(ear);
    }
    Ok(())
}

/// The two axes in which a face looks largest, and goes anticlockwise.
#[derive(Clone, Copy)]
struct View(usize, usize);

impl View {
    fn of(corners: &[Vec3]) -> View {
        let area = |view: &View| {
            corners
                .windows(2)
                .fold(Wide::ZERO, |sum, edge| sum + view.area(corners[0], edge[0], edge[1]))
        };
        [View(0, 1), View(1, 0), View(1, 2), View(2, 1), View(2, 0), View(0, 2)]
            .into_iter()
            .max_by_key(area)
            .unwrap_or(View(0, 1))
    }

    /// Twice a triangle's.
    fn area(self, a: Vec3, b: Vec3, c: Vec3) -> Wide {
        (b - a)[self.0].wide_mul((c - a)[self.1]) - (b - a)[self.1].wide_mul((c - a)[self.0])
    }
}
