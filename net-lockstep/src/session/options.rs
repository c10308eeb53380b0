//! How a session is set up.

use crate::{ClientOptions, HostOptions};
use ninepin_fixed::Profile;
use std::path::PathBuf;

/// How a [`Session`](crate::Session) is set up. The default is one player with no name, a new seed and no recording,
/// and for a host any free port on loopback.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct SessionOptions {
    /// Those for this machine's players.
    pub client: ClientOptions,
    /// Those for a host. A local match has its `seed` and its `last_tick`.
    pub host: HostOptions,
    /// Where a host listens.
    #[cfg(feature = "quic")]
    pub listen: crate::Listen,
    /// Where a host or a local match writes its replay. A replay that has the name is moved aside, to `FILE.old1` or the
    /// next free number. A file of any other kind is refused.
    pub record: Option<PathBuf>,
}

impl SessionOptions {
    /// Those who play on this machine, up to 8. With none it watches.
    pub fn players(mut self, players: impl IntoIterator<Item = Profile>) -> SessionOptions {
        self.client.players = players.into_iter().collect();
        self
    }

    /// Writes a replay to a file.
    pub fn record(mut self, path: impl Into<PathBuf>) -> SessionOptions {
        self.record = Some(path.into());
        self
    }

    /// The match's seed.
    pub fn seed(mut self, seed: u64) -> SessionOptions {
        self.host.seed = Some(seed);
        self
    }

    /// Ends the match by itself after this many ticks.
    pub fn ticks(mut self, ticks: u64) -> SessionOptions {
        self.host.last_tick = Some(ticks);
        self
    }

    /// Has a host hold the first tick until this many players have come, its own among them.
    pub fn wait_for(mut self, players: usize) -> SessionOptions {
        self.host.wait_for_players = players;
        self
    }

    /// Has a host listen at a UDP address.
    #[cfg(feature = "quic")]
    pub fn listen(mut self, address: impl Into<std::net::SocketAddr>) -> SessionOptions {
        self.listen.address = address.into();
        self
    }
}
