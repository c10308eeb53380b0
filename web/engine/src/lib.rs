//! A game as a WebAssembly module. JavaScript cannot name a type, so the module's `main` calls [`export`] with its game,
//! and the rest is compiled for any game. Numbers cross in typed arrays and all else as JSON. None of that is public:
//! the npm package gives it types. This crate imports all the others but `ninepin-import`, and does no I/O and reads no clock.

mod cast;
mod desync;
mod figures;
mod game;
mod numbers;
mod reading;
mod replay;
mod session;
mod sight;
mod world;

pub use game::export;

/// What JavaScript catches, with a message for a person.
type Result<T> = std::result::Result<T, wasm_bindgen::JsError>;

fn fault(why: impl std::fmt::Display) -> wasm_bindgen::JsError {
    wasm_bindgen::JsError::new(&why.to_string())
}
