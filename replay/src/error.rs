//! Why a file cannot be read or written.

use ninepin_fixed::{Identity, StartError};

/// What is wrong with a replay or a snapshot.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read or write it.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is some other kind of file.
    #[error("it is not a Ninepin {0}")]
    WrongKind(&'static str),
    /// It is in a format from a later release.
    #[error("it is in format {found}, and this build reads up to format {newest}")]
    NewerFormat {
        /// The file's.
        found: u32,
        /// This build's.
        newest: u32,
    },
    /// Some of its bytes are not what was written.
    #[error("it is damaged at byte {offset}: {why}")]
    Damaged {
        /// Where the damaged chunk begins.
        offset: u64,
        /// What is wrong there.
        why: String,
    },
    /// Other rules made it, so these would not give its results. That is no desync.
    #[error("it was made by {theirs}, and this is {ours}")]
    OtherRevision {
        /// The file's.
        theirs: Identity,
        /// This build's.
        ours: Identity,
    },
    /// The simulation refused its setup.
    #[error("its world cannot be started: {0}")]
    Start(StartError),
}
