//! The reader of TOML, against the `toml` crate.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| ninepin_fuzz::toml_oracle::compare(text));
