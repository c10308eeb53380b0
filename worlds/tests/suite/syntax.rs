//! TOML itself, and the memory that reading it takes.

use crate::common::*;

const SAMPLE: &str = r#"a = 1 # one
"b c" = 'two'
d.e.f = [1, -2.5, 0x1f, 1_000, 3e2, [true, "x\ty"], { g = {} }, ]
h = { i.j = 1, i.k = """
  l""", m = [
  1, # more
], }
[game.n.o]
p = '''q'''
[game.n]
r.s = +1
[[game.t]]
u = false
[game.t.v]
[[game.t]]
[game.d.e.w]
"#;

#[test]
fn a_text_is_read_or_refused_just_as_the_toml_crate_does() {
    toml_oracle::compare(SAMPLE);
    let lines = Vec::from_iter(SAMPLE.lines());
    let signs = ["[", "]", "{", "}", ",", ".", "=", "\n", " ", "\"", "'", "#", "n", "t", "d", ""];
    for seed in 0..sweep("NINEPIN_ROUNDS", 150) * 40 {
        let mut random = Random::new(seed);
        let mut below = |count: usize| random.below(count as u32) as usize;
        let mut text = lines.clone();
        (0..below(3)).for_each(|_| text.insert(below(lines.len()), lines[below(lines.len())]));
        (0..below(3)).for_each(|_| text.swap(below(lines.len()), below(lines.len())));
        let mut text = text.join("\n");
        for _ in 0..below(3) {
            let at = below(text.len() - 1);
            text.replace_range(at..at + below(2), signs[below(signs.len())]);
        }
        toml_oracle::compare(&text);
    }
}

#[test]
fn a_table_of_many_keys_finds_each_and_refuses_one_that_is_given_twice() {
    for count in [15, 16, 17, 18, 300] {
        let keys = String::from_iter((0..count).map(|k| format!("k{k} = {k}\n")));
        toml_oracle::compare(&keys);
        for twice in [0, count - 1] {
            let error = refusal(&format!("[game]\n{keys}\"\\x6b{twice}\" = 0"));
            assert!(error.cause().contains("duplicate key"), "{error}");
        }
    }
}

#[test]
fn reading_a_file_takes_under_thirty_times_its_size_however_it_is_written() {
    let one_letter_keys = String::from_iter(('a'..='z').map(|key| format!("{key}=1,")));
    let items = [
        "1,",
        "[],",
        "[[[[1]]]],",
        "{a.a.a.a.a.a=1},",
        "1_1,",
        "'',",
        &format!("{{{one_letter_keys}}},"),
    ];
    let lists = items.map(|item| format!("a=[{}]", item.repeat(200_000 / item.len())));
    let parts = String::from_iter((0..30_000).map(|k| format!("{k:x}={{}}\r\n")));
    for text in lists.into_iter().chain([format!("[part]\n{parts}last.a=1")]) {
        let peak = allocation_counter::measure(|| {
            assert!(refusal(&text).cause().contains("unknown key `a`"));
        });
        assert!(peak.bytes_max < 30 * text.len() as u64, "{}: {peak:?}", &text[..20]);
    }
}

#[test]
fn parts_nest_64_deep_in_every_way_of_writing_them_and_no_deeper() {
    let keys = "solid = { shape = 'box', size = [1, 1, 1], material = { friction = 1 } }";
    let forms: [&dyn Fn(usize) -> String; 3] = [
        &|depth| format!("[{}]\n{keys}", vec!["part.a"; depth].join(".")),
        &|depth| format!("{}{keys}", "part.a.".repeat(depth)),
        &|depth| format!("{}{keys}{}", "part = { a = { ".repeat(depth), " } }".repeat(depth)),
    ];
    for form in forms {
        assert_eq!(load(&form(64)).scene().parts().count(), 64);
        for depth in [65, 127, 129, 10_000] {
            let error = refusal(&form(depth));
            assert!(error.cause().contains("nesting") && error.cause().contains("64"), "{error}");
        }
    }
}

#[test]
fn text_that_is_not_utf_8_and_has_no_byte_order_mark_is_told_how_to_be_saved() {
    for text in ["part.a = {}", "# a comment\npart.a = {}", "part.'é' = {}", "\npart.a = {}"] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes = Vec::from_iter(text.encode_utf16().flat_map(unit));
            let error = Match::<Stock>::load(bytes).err().unwrap();
            assert!(error.help().unwrap().contains("save the file as UTF-8"), "{error}");
        }
    }
    let latin = Match::<Stock>::load(b"part.a = {}\n# caf\xe9").err().unwrap();
    assert_eq!((latin.line(), latin.help()), (Some(2), Some("save the file as UTF-8")));
}
