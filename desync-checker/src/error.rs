//! Why two runs could not be compared.

use ninepin_fixed::{Identity, StartError};

/// What stops a comparison. None of these is a desync.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulation refused its setup.
    #[error("the world cannot be started: {0}")]
    Start(StartError),
    /// A replay cannot be read. The number is 0 for the first or the only one, and 1 for the second.
    #[error("{1}")]
    Replay(usize, ninepin_replay::Error),
    /// The two sides have other rules, so their results need not agree.
    #[error("one side is {0}, and the other is {1}")]
    OtherRevision(Identity, Identity),
    /// The other build speaks another version of the checker's protocol.
    #[error("the other build speaks version {0} of the checker's protocol, and this one does not")]
    OtherProtocol(u32),
    /// Two files have no tick in common.
    #[error("they have no tick in common: {0}")]
    NoCommonTick(String),
    /// A file of golden hashes cannot be read, or may not be changed.
    #[error("{0}")]
    Golden(String),
}
