//! Who a client is.

use ninepin_fixed::{MAX_PLAYERS, Player};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The seats that one connection plays. A spectator has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peer {
    seats: u64,
}

impl Peer {
    /// Its players in seat order, which is the order of the profiles that it joined with.
    pub fn players(self) -> impl Iterator<Item = Player> {
        let end = MAX_PLAYERS - self.seats.leading_zeros() as usize;
        (self.seats.trailing_zeros() as usize..end)
            .filter(move |seat| self.seats >> seat & 1 == 1)
            .filter_map(Player::new)
    }

    /// Whether it only watches.
    pub fn is_spectator(self) -> bool {
        self.seats == 0
    }

    pub(crate) fn of(players: impl Iterator<Item = Player>) -> Peer {
        Peer { seats: players.fold(0, |seats, player| seats | 1 << player.seat()) }
    }

    pub(crate) fn count(self) -> usize {
        self.seats.count_ones() as usize
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = Vec::from_iter(self.players().map(|player| player.to_string()));
        f.write_str(&if names.is_empty() { "a spectator".into() } else { names.join("+") })
    }
}

/// A client's own secret. Whoever connects with the same one takes over its seats, so it must be random.
/// Keep it in a file to come back to the same seats after a crash.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub [u8; 16]);

/// It leaves out the bytes, which have no place in a log.
impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
