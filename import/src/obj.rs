//! Wavefront OBJ. Only places, faces and the names of materials are read, so no other file is.

use crate::Error;
use crate::model::{self, Budget, add_face, count_face, material, number};
use ninepin_fixed::Vec3;
use ninepin_worlds::Model;
use std::collections::BTreeMap;

pub(crate) fn read(bytes: &[u8]) -> Result<Model, Error> {
    // Exporters write names and comments in any encoding, so invalid bytes are no error.
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let Geometry { statements, names, .. } = Geometry::of(&text)?;
    let library = String::from_iter((0..names.len()).map(|id| format!("newmtl {id}\n")));
    let loaded = tobj::load_obj_buf(&mut statements.as_bytes(), &Default::default(), |_| {
        tobj::load_mtl_buf(&mut library.as_bytes())
    });
    let (objects, _) =
        loaded.map_err(|error| Error::new(format!("it is not valid OBJ: {error}")))?;

    model::build(|model| {
        let mut ear_tests = Budget::EAR_TESTS;
        for mesh in objects.into_iter().map(|object| object.mesh) {
            let first = model.vertices.len() as u32;
            for &[x, y, z] in mesh.positions.as_chunks().0 {
                model.vertices.push(Vec3::new(number(x)?, number(y)?, number(z)?));
            }
            let material = material(model, mesh.material_id.map_or("", |id| &names[id]));
            let corners = Vec::from_iter(mesh.indices.iter().map(|index| first + index));
            let mut rest = &corners[..];
            // The list of sizes is empty if every face is a triangle.
            let mut sizes = mesh.face_arities.iter();
            while let Some(face) = rest.split_off(..sizes.next().map_or(3, |&size| size as usize)) {
                add_face(model, face, material, &mut ear_tests)?;
            }
        }
        Ok(())
    })
}

/// The statements that give a file its shape, checked and counted. Only these go to the parser, so
/// a fault in a normal or a texture does no harm.
struct Geometry {
    statements: String,
    /// The statements call a material by its place in this list.
    names: Vec<String>,
    ids: BTreeMap<String, usize>,
    vertex_count: i64,
    vertices: Budget,
    triangles: Budget,
    ear_tests: Budget,
}

impl Geometry {
    fn of(text: &str) -> Result<Geometry, Error> {
        let mut geometry = Geometry {
            statements: "mtllib names\n".into(),
            names: Vec::new(),
            ids: BTreeMap::new(),
            vertex_count: 0,
            vertices: Budget::VERTICES,
            triangles: Budget::TRIANGLES,
            ear_tests: Budget::EAR_TESTS,
        };
        let lines = text.trim_end_matches('\0').lines().flat_map(|line| line.split('\r'));
        let mut statement = String::new();
        // The empty line ends a statement that the last line continues.
        for (number, line) in (1_u64..).zip(lines.chain([""])) {
            // Files that were joined end to end have a byte-order mark at each join.
            let line = line.trim_start_matches('\u{feff}').trim();
            // A material's name may hold a #.
            let code = match line.split_once('#') {
                Some((code, _)) if !line.starts_with("usemtl") => code.trim_end(),
                _ => line,
            };
            statement += code.trim_end_matches('\\');
            if code.ends_with('\\') {
                statement.push(' ');
                continue;
            }
            let added = geometry.add(statement.trim());
            added.map_err(|error| Error::new(format!("line {number}: {error}")))?;
            statement.clear();
        }
        Ok(geometry)
    }

    fn add(&mut self, statement: &str) -> Result<(), Error> {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        match keyword {
            "v" => self.add_vertex(rest),
            "f" | "fo" => self.add_face(rest),
            "usemtl" => {
                self.use_material(rest.trim());
                Ok(())
            }
            "surf" | "bsp" | "bzp" | "cdp" => Err(Error::new(format!(
                "`{keyword}` is a free-form surface, which is not read; export it as polygons"
            ))),
            "call" => Err(Error::new("`call` is not read; export the model as one file")),
            _ if keyword.contains('\0') => Err(Error::new(
                "it has zero bytes, as UTF-16 with no byte-order mark does; save it as UTF-8",
            )),
            _ => Ok(()),
        }
    }

    /// A colour or a spline's weight may follow the three coordinates.
    fn add_vertex(&mut self, words: &str) -> Result<(), Error> {
        self.vertices.spend(1)?;
        self.vertex_count += 1;
        self.statements.push('v');
        let mut words = words.split_whitespace();
        for _ in 0..3 {
            let word =
                words.next().filter(|word| word.parse::<f64>().is_ok()).ok_or_else(|| {
                    Error::new("a vertex needs three numbers, with a point for decimals")
                })?;
            self.statements.extend([" ", word]);
        }
        self.statements.push('\n');
        Ok(())
    }

    fn add_face(&mut self, corners: &str) -> Result<(), Error> {
        let count = corners.split_whitespace().count();
        if count < 3 {
            return Ok(());
        }
        count_face(count, &mut self.triangles, &mut self.ear_tests)?;
        self.statements.push('f');
        for corner in corners.split_whitespace() {
            let word = corner.split_once('/').map_or(corner, |(vertex, _)| vertex);
            let index = word.parse::<i32>().ok().filter(|&index| index != 0);
            let index =
                index.ok_or_else(|| Error::new("a face needs the numbers of its vertices"))?;
            if i64::from(index) < -self.vertex_count {
                return Err(Error::new(format!("vertex {index} is before the first vertex")));
            }
            self.statements.extend([" ", word]);
        }
        self.statements.push('\n');
        Ok(())
    }

    fn use_material(&mut self, name: &str) {
        let id = self.ids.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() - 1
        });
        self.statements += &format!("usemtl {id}\n");
    }
}
