//! Replays: seeking, the track, damage, export, and files from earlier revisions.

mod damage;
mod export;
mod kept;
mod kept_matches;
mod seeking;
mod track;
