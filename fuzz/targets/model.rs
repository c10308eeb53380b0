//! Each reader of models and pictures, and the solids that a world makes of what they give.
#![no_main]

use ninepin::Match;

const USES: [(&str, &str); 4] = [
    ("a.glb", "part.a.solid = { shape = 'mesh', file = 'a.glb' }"),
    ("a.glb", "part.a.solid = { shape = 'hull', file = 'a.glb' }"),
    ("a.obj", "part.a.solid = { shape = 'mesh', file = 'a.obj' }"),
    ("a.png", "land.heights = 'a.png'"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (name, world) in USES {
        // Any buffer that a model names is the file itself.
        if let Ok(asset) = ninepin::import::open_from(name, |_| Some(bytes.into())) {
            Match::<ninepin::Stock>::load_with(world, |_| Ok(asset.clone())).ok();
        }
    }
});
