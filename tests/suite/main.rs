//! The tests of the commands, the checker, replays and matches. They are one program, so that the generic code which they share is compiled once.

mod any_game;
mod checker;
mod commands;
mod common;
mod key_tables;
#[cfg(feature = "net")]
mod network;
mod replays;
mod stored;
mod storms;
