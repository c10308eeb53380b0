//! Writing solids as TOML, for a world to name. Every number reads back to the bit.

use crate::Error;
use ninepin_collide::Shape;
use ninepin_fixed::Vec3;
use ninepin_worlds::Model;

const HEAD: &str = "# A solid for a world file: solid = { file = \"this file\" }\nformat = 1\n";

/// Whether a text was written here, and holds nothing that someone has added since.
#[doc(hidden)]
pub fn is_solid_file(text: &str) -> bool {
    const FIXED: [&str; 8] = [
        "",
        "]",
        "[[solid]]",
        "shape = \"hull\"",
        "shape = \"mesh\"",
        "points = [",
        "vertices = [",
        "triangles = [",
    ];
    let is_numbers = |line: &str| {
        line.starts_with("  [") && line.chars().all(|c| " [],.-0123456789".contains(c))
    };
    let mut lines = text.lines();
    lines.by_ref().take(2).eq(HEAD.lines())
        && lines.all(|line| FIXED.contains(&line) || is_numbers(line))
}

fn lines<T>(key: &str, items: &[T], each: impl Fn(&T) -> String) -> String {
    format!(
        "{key} = [\n{}]\n",
        items.iter().map(|item| format!("  {},\n", each(item))).collect::<String>()
    )
}

fn place(Vec3 { x, y, z }: &Vec3) -> String {
    format!("[{x}, {y}, {z}]")
}

/// A model as a still mesh.
#[doc(hidden)]
pub fn mesh_file(model: &Model) -> Result<String, Error> {
    Shape::mesh(model.vertices.clone(), model.triangles.clone()).map_err(Error::new)?;
    let (vertices, triangles) = (
        lines("vertices", &model.vertices, place),
        lines("triangles", &model.triangles, |it| format!("{it:?}")),
    );
    Ok(format!("{HEAD}\n[[solid]]\nshape = \"mesh\"\n{vertices}{triangles}"))
}

/// The hull of each set of points, by its corners alone.
#[doc(hidden)]
pub fn hulls_file(hulls: &[Vec<Vec3>]) -> Result<String, Error> {
    let table = |points: &Vec<Vec3>| {
        let corners = Shape::hull_of_many(points).map_err(Error::new)?.corners();
        Ok(format!("\n[[solid]]\nshape = \"hull\"\n{}", lines("points", &corners, place)))
    };
    [Ok(HEAD.into())].into_iter().chain(hulls.iter().map(table)).collect()
}
