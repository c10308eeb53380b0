//! What can go wrong with a connection.

/// Why a match could not be hosted or joined, or why a player's part in it ended early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not an invite.
    #[error("this is not an invite: {0}")]
    BadInvite(&'static str),
    /// A socket could not be opened, or a connection made.
    #[error("{0}")]
    Transport(String),
    /// The host runs another protocol, game or revision.
    #[error("{0}")]
    Incompatible(String),
    /// The host turned this client away, or put it out.
    #[error("the host refused: {0}")]
    Refused(String),
    /// The connection ended before the match did.
    #[error("the host was lost: {0}")]
    HostLost(String),
    /// The host sent what the protocol does not allow.
    #[error("the host broke the protocol: {0}")]
    Protocol(String),
    /// The game refused the setup that it was to start from.
    #[error("{0}")]
    Setup(String),
    /// A replay could not be written.
    #[error("the recording failed: {0}")]
    Recording(String),
    /// An option is out of its range.
    #[error("{0}")]
    BadOption(&'static str),
    /// The game gave an input of this many bytes.
    #[error("an input of {0} bytes is past the limit on one input, 256 bytes")]
    InputTooLarge(usize),
}
