//! Why a file cannot be read or written.

use ninepin_fixed::state::MigrationError;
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
    #[error("{0}")]
    Damaged(#[from] Damage),
    /// The replay does not reach a tick.
    #[error("it has ticks {first} to {last}, and no tick {tick}")]
    NoSuchTick {
        /// The one that was asked for.
        tick: u64,
        /// Its first.
        first: u64,
        /// Its last.
        last: u64,
    },
    /// On the way to a tick, this build did not give a recorded hash.
    #[error("this build does not give its hash at tick {tick}")]
    Desync {
        /// Where the playback now is.
        tick: u64,
    },
    /// An earlier revision's snapshot does not fit this one's state.
    #[error("it was made by {theirs}, and its state does not fit this revision's: {why}")]
    Migration {
        /// The file's.
        theirs: Identity,
        /// What does not fit.
        why: MigrationError,
    },
    /// The snapshot is of another world than the one that it was to be loaded into.
    #[error("it is a snapshot of another world")]
    OtherWorld,
    /// An export would be past a limit.
    #[error("the export is past the limit on {0}; choose fewer ticks")]
    TooLarge(&'static str),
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

/// A place where a file is not what was written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is damaged at byte {offset}: {why}")]
#[non_exhaustive]
pub struct Damage {
    /// Where the damaged chunk begins.
    pub offset: u64,
    /// What is wrong there.
    pub why: String,
}

impl Damage {
    pub(crate) fn at(offset: u64, why: impl Into<String>) -> Damage {
        Damage { offset, why: why.into() }
    }
}
