//! Gathering a model's faces as triangles, and the limits that hold for every format.

use crate::Error;
use ninepin_fixed::{Fx, Vec3, Wide, saturations};
use ninepin_worlds::Model;

const MAX_CORNERS: usize = 1_024;
/// A triangle's material is one byte. Its last value is for all that do not fit.
const MAX_NAMED_MATERIALS: usize = 255;
const OTHER_MATERIALS: &str = "(others)";

/// What is left of a limit.
pub(crate) struct Budget {
    left: u64,
    limit: &'static str,
}

impl Budget {
    pub const TRIANGLES: Budget = Budget::new(2_000_000, "a mesh, 2,000,000 triangles");
    pub const VERTICES: Budget = Budget::new(8_000_000, "a mesh, 8,000,000 vertices");
    /// One step tests one corner against one ear.
    pub const EAR_TESTS: Budget =
        Budget::new(250_000_000, "cutting faces into triangles, 250,000,000 steps");

    /// `limit` ends the sentence "it is past the limit on".
    pub const fn new(amount: u64, limit: &'static str) -> Budget {
        Budget { left: amount, limit }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn spend(&mut self, amount: u64) -> Result<(), Error> {
        let refusal = || Error::new(format!("it is past the limit on {}", self.limit));
        self.left = self.left.checked_sub(amount).ok_or_else(refusal)?;
        Ok(())
    }
}

pub(crate) fn number(value: f64) -> Result<Fx, Error> {
    Fx::from_f64(value).ok_or_else(|| {
        Error::new(format!("it holds the number {value:e}, and numbers must be within ±2³¹"))
    })
}

/// Runs `fill` on an empty model, and checks the result.
pub(crate) fn build(fill: impl FnOnce(&mut Model) -> Result<(), Error>) -> Result<Model, Error> {
    let mut model = Model::default();
    // Fixed point saturates, and a later step could bring a clamped value back into range.
    let saturations_before = saturations();
    fill(&mut model)?;
    if saturations() != saturations_before {
        return Err(Error::new("it has a place or a scale that works out to beyond ±2³¹"));
    }
    if model.triangles.is_empty() {
        return Err(Error::new(
            "it has no triangles; points and lines are not read, and of glTF's scenes only the default one is",
        ));
    }
    Ok(model)
}

/// A material's number, by its name.
pub(crate) fn material(model: &mut Model, name: &str) -> u8 {
    let names = &mut model.material_names;
    if let Some(known) = names.iter().position(|known| known == name) {
        return known as u8;
    }
    if names.len() < MAX_NAMED_MATERIALS {
        names.push(name.into());
    } else if names.len() == MAX_NAMED_MATERIALS {
        names.push(OTHER_MATERIALS.into());
    }
    (names.len() - 1) as u8
}

/// Counts a face of three corners or more, and the steps that it takes to cut if it is convex.
pub(crate) fn count_face(
    corners: usize,
    triangles: &mut Budget,
    ear_tests: &mut Budget,
) -> Result<(), Error> {
    if corners > MAX_CORNERS {
        return Err(Error::new("it is past the limit on one face, 1,024 corners"));
    }
    triangles.spend(corners as u64 - 2)?;
    ear_tests.spend((4..=corners as u64).sum())
}

/// Adds a flat face of any shape, by cutting off one ear after another.
pub(crate) fn add_face(
    model: &mut Model,
    corners: &[u32],
    material: u8,
    ear_tests: &mut Budget,
) -> Result<(), Error> {
    let mut left = corners.to_vec();
    let mut places = Vec::from_iter(left.iter().map(|&corner| model.vertices[corner as usize]));
    let mut view = None;
    while left.len() >= 3 {
        let tip = match left.len() {
            3 => 1,
            _ => view.get_or_insert_with(|| View::of(&places)).find_ear(&places, ear_tests)?,
        };
        model.triangles.push(ear(&left, tip));
        model.materials.push(material);
        left.remove(tip);
        places.remove(tip);
    }
    Ok(())
}

/// A corner between its two neighbours.
fn ear<T: Copy>(corners: &[T], tip: usize) -> [T; 3] {
    [tip + corners.len() - 1, tip, tip + 1].map(|k| corners[k % corners.len()])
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

    /// The tip of a convex ear that holds no other corner. A face that has no area or crosses
    /// itself may have none, and then loses its second corner.
    fn find_ear(self, corners: &[Vec3], tests: &mut Budget) -> Result<usize, Error> {
        for tip in (1..corners.len()).chain([0]) {
            let [a, b, c] = ear(corners, tip);
            if self.area(a, b, c) <= Wide::ZERO {
                tests.spend(1)?;
                continue;
            }
            let is_inside = |&point: &Vec3| {
                ![a, b, c].contains(&point)
                    && [(a, b), (b, c), (c, a)]
                        .iter()
                        .all(|&(from, to)| self.area(from, to, point) >= Wide::ZERO)
            };
            let intruder = corners.iter().position(is_inside);
            tests.spend(intruder.map_or(corners.len(), |k| k + 1) as u64)?;
            if intruder.is_none() {
                return Ok(tip);
            }
        }
        Ok(1)
    }
}
