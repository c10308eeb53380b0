//! The forms that an OBJ file takes.

use crate::files::*;

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn read(rest: &str) -> Result<ninepin_worlds::Model, String> {
    model("a.obj", format!("{VERTICES}{rest}").as_bytes())
}

#[test]
fn lines_may_end_in_any_way_and_are_counted_alike() {
    for end in ["\n", "\r\n", "\r"] {
        let saved =
            |rest: &str| model("a.obj", format!("{VERTICES}{rest}").replace('\n', end).as_bytes());
        assert_corners(&saved("f 1 \\\n2 3\n").unwrap(), &TRIANGLE);
        assert_refused(saved("\nv 1\n"), "line 5");
    }
}

#[test]
fn utf_16_is_read_with_a_byte_order_mark_and_refused_without_one() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved = |start: &str| {
            let text = format!("{start}# A comment\n{VERTICES}f 1 2 3\n");
            model("a.obj", &Vec::from_iter(text.encode_utf16().flat_map(order)))
        };
        assert_corners(&saved("\u{feff}").unwrap(), &TRIANGLE);
        assert_refused(saved(""), "save it as UTF-8");
    }
}

#[test]
fn a_relative_index_counts_back_from_its_own_line() {
    assert_corners(&read("f -3 -2 -1\nv 9 9 9\n").unwrap(), &TRIANGLE);
    assert_refused(read("f -4 -2 -1\nv 9 9 9\n"), "line 4: vertex -4");
}

#[test]
fn no_vertex_or_face_is_lost_to_an_odd_spelling() {
    for rest in ["fo 1 2 3", "f 1 2 3 \\", "\u{feff}v 0 0 0\nf 4 2 3", "f 1 2 3\n\0\0"] {
        assert_corners(&read(rest).unwrap(), &TRIANGLE);
    }
}

#[test]
fn a_surface_that_is_not_made_of_faces_is_refused() {
    assert_refused(read("f 1 2 3\ncstype bezier\nsurf 0 1 0 1 1 2 3 1\n"), "line 6: `surf`");
    assert_refused(read("f 1 2 3\ncall other.obj\n"), "line 5: `call`");
    assert_refused(read("l 1 2 3\n"), "no triangles");
}

#[test]
fn a_material_lasts_until_the_next_even_if_that_has_no_name() {
    let model = read("usemtl Ice #2\nf 1 2 3\nusemtl\nf 1 2 3\nusemtl \\\nMud\nf 1 2 3\n").unwrap();
    let names = model.materials.iter().map(|&id| model.material_names[usize::from(id)].as_str());
    assert_eq!(Vec::from_iter(names), ["Ice #2", "", "Mud"]);
}
