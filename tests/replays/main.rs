//! Replays: seeking, the track, damage, export, and files from earlier revisions.

#[path = "../common/mod.rs"]
mod common;
mod damage;
mod export;
mod kept;
mod seeking;
mod track;
