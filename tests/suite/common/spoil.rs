//! Files that are changed by a script of bytes and sealed again, so that no checksum stops them, and all that reads
//! them. The fuzz targets use this too.

use super::chunks::{chunks, sealed};
use super::games::{Later, record, scripted};
use ninepin::replay::{Bundle, Info, Playback, SavedFields, SavedMatch, Track, export_gltf};
use ninepin::{Match, Simulation, check};
use std::io::Cursor;
use std::sync::LazyLock;

const WORLD: &str = include_str!("../../determinism/states/everything.toml");

/// From tick 590 to 615, so that it has two keyframes, and the snapshot of its last tick.
static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let inputs = scripted(WORLD, "input = [{ tick = 592, action = 'go', aim = [1, 2, 3] }]", 615);
    let mut playback =
        Playback::<Match, _>::open(Cursor::new(record::<ninepin::Stock>(WORLD, inputs, |_| ())))
            .unwrap();
    playback.seek(590).unwrap();
    let (replay, mut snapshot) = (playback.cut(615, Vec::new(), |_| ()).unwrap(), Vec::new());
    playback.save().write(&mut snapshot).unwrap();
    [replay, snapshot].map(|file| sealed(&file, &chunks(&file)))
});

/// Each five bytes choose a chunk, a way, a place and a value.
fn spoiled(file: &[u8], script: &[u8]) -> Vec<u8> {
    let mut all = chunks(file);
    for &[which, way, low, high, value] in script.as_chunks().0 {
        let (which, other) = (usize::from(which) % all.len(), usize::from(value) % all.len());
        let chunk = &mut all[which];
        let at = usize::from(u16::from_le_bytes([low, high])) % (chunk.body.len() + 1);
        let place = at..(at + 1).min(chunk.body.len());
        match way % 16 {
            0 => chunk.body.truncate(at),
            1 => {
                chunk.number =
                    [chunk.number ^ u64::from(value), u64::MAX - u64::from(value)][at % 2]
            }
            2 => all.swap(which, other),
            3 => chunk.name = [*b"TICK", *b"KEYF", *b"PAGE", *b"CAST", *b"END.", *b"????"][at % 6],
            4 | 5 => drop(
                chunk
                    .body
                    .splice(place, std::iter::repeat_n(255, usize::from(value) % 10).chain([1])),
            ),
            _ => drop(chunk.body.splice(place, [value])),
        }
    }
    sealed(file, &all)
}

/// Tells whether it played to its end.
pub fn read_replay(script: &[u8]) -> bool {
    let bytes = spoiled(&FILES[0], script);
    Info::read(Cursor::new(&bytes)).ok();
    if let Ok(mut track) = Track::open(Cursor::new(&bytes)) {
        export_gltf(&mut track, u64::MAX, std::io::sink(), |_| ()).ok();
        track.seek(603).ok();
        track
            .things()
            .for_each(|thing| _ = (thing.motion(), thing.pose_between(ninepin::fx!(0.5))));
    }
    Playback::<Match, _>::open(Cursor::new(&bytes)).is_ok_and(|mut playback| {
        let is_sound = check::verify(&mut playback, |_| ()).is_ok_and(|desync| desync.is_none());
        playback.skip_damage();
        playback.seek(602).is_ok() && is_sound
    })
}

/// Tells whether a later revision could load it. No hash guards that.
pub fn read_snapshot(script: &[u8]) -> bool {
    let bytes = spoiled(&FILES[1], script);
    SavedMatch::<Match>::read(&bytes[..]).ok();
    Bundle::read(&[b"9PINDSYN", &bytes[8..]].concat()[..]).ok();
    if let Ok(fields) = SavedFields::read(&bytes[..]) {
        check::diff_snapshots(&fields, &SavedFields::read(&FILES[1][..]).unwrap()).ok();
    }
    SavedMatch::<Match<Later>>::read(&bytes[..]).is_ok_and(|saved| {
        let mut game = Match::<Later>::load("").unwrap();
        game.restore(&saved.state);
        (0..3).for_each(|_| game.step(&saved.inputs));
        true
    })
}
