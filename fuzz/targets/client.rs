//! What a client makes of a host's packets.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| drop(ninepin_fuzz::spoil(script, false)));
