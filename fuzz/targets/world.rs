//! A world file, which a host may send, and an inputs file after it.
#![no_main]

use ninepin::{Match, Script, Simulation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == b'\x0c');
    let Ok(mut game): Result<Match, _> = Match::load(files.next().unwrap_or_default()) else {
        return;
    };
    let script = Script::load(files.next().unwrap_or_default(), &game).unwrap_or_default();
    script.ticks(2).for_each(|inputs| game.step(&inputs));
});
