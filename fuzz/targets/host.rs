//! What a host makes of a client's packets.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| drop(ninepin_fuzz::spoil(script, true)));
