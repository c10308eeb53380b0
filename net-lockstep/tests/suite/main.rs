//! The tests of the protocol and its transport. They are one program, so that the generic code which they share is compiled once.

mod common;
mod desyncs;
mod drawing;
mod life;
mod protocol;
#[cfg(feature = "quic")]
mod quic;
mod refusals;
mod sessions;
mod storms;
