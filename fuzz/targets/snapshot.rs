//! All that reads a snapshot, and the steps from any state that is let through.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| {
    ninepin_fuzz::files::read_snapshot(script);
});
