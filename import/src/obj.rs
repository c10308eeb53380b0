//! Wavefront OBJ. Only places, faces and the names of materials are read, so no other file is.

use crate::Error;
use crate::model::{add_face, material, number};
use ninepin_fixed::Vec3;
use ninepin_worlds::Model;
use std::collections::BTreeSet;

pub(crate) fn read(bytes: &[u8]) -> Result<Model, Error> {
    // Exporters write names and comments in any encoding.
    let text = ninepin_worlds::file::decode(bytes)
        .unwrap_or_else(|_| String::from_utf8_lossy(bytes).replace("\r\n", "\n").into());
    let (kept, names) = what_matters(&text)?;
    let library = names.iter().map(|name| format!("newmtl {name}\n")).collect::<String>();
    let options =
        tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut kept.as_bytes(), &options, |_| {
        tobj::load_mtl_buf(&mut library.as_bytes())
    });
    let (objects, _) =
        loaded.map_err(|error| Error::new(format!("it is not valid OBJ: {error}")))?;

    let (mut model, names) = (Model::default(), Vec::from_iter(names));
    for mesh in objects.into_iter().map(|object| object.mesh) {
        let first = model.vertices.len() as u32;
        for &[x, y, z] in mesh.positions.as_chunks().0 {
            model.vertices.push(Vec3::new(number(x)?, number(y)?, number(z)?));
        }
        let material =
            material(&mut model, mesh.material_id.and_then(|id| names.get(id)).unwrap_or(&""));
        let corners = Vec::from_iter(mesh.indices.iter().map(|index| first + index));
        let (mut rest, mut sizes) = (&corners[..], mesh.face_arities.iter());
        while let Some(face) = rest.split_off(..sizes.next().map_or(3, |&size| size as usize)) {
            add_face(&mut model, face, material)?;
        }
    }
    Ok(model)
}

/// The lines that are read, without textures, normals or comments, and the materials' names.
fn what_matters(text: &str) -> Result<(String, BTreeSet<&str>), Error> {
    let (mut kept, mut names) = (String::from("mtllib names\n"), BTreeSet::new());
    let mut words = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = if line.trim_start().starts_with("usemtl") {
            line
        } else {
            line.split('#').next().unwrap_or("")
        };
        words.extend(line.trim_end().trim_end_matches('\\').split_whitespace());
        if line.trim_end().ends_with('\\') {
            continue;
        }
        match words.drain(..).as_slice() {
            ["v", x, y, z, ..] if [x, y, z].iter().all(|it| it.parse::<f64>().is_ok()) => {
                kept += &format!("v {x} {y} {z}\n")
            }
            ["v", ..] => {
                return Err(Error::new(format!(
                    "line {number}: a vertex needs three numbers, with a point for decimals"
                )));
            }
            ["f", corners @ ..] if corners.len() >= 3 => {
                let places =
                    Vec::from_iter(corners.iter().filter_map(|corner| corner.split('/').next()));
                if !places.iter().all(|place| place.parse::<i32>().is_ok_and(|place| place != 0)) {
                    return Err(Error::new(format!(
                        "line {number}: a face needs the numbers of its vertices"
                    )));
                }
                kept += &format!("f {}\n", places.join(" "));
            }
            ["usemtl", _, ..] => {
                let name = line.trim().trim_start_matches("usemtl").trim();
                names.insert(name);
                kept += &format!("usemtl {name}\n");
            }
            _ => {}
        }
    }
    Ok((kept, names))
}
