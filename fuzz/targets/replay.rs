//! All that reads a replay.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    ninepin_fuzz::files::read_replay(script);
});
