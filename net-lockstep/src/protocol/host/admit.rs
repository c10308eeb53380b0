//! Letting clients in, or telling them why not.

use super::{Connection, Host, HostEvent, Link, Member, Stage, Transmit};
use crate::protocol::time::{Micros, SECOND};
use crate::protocol::wire::{Echo, FromHost, Hello, Refusal, VERSION, Welcome};
use crate::protocol::{MAX_HOST_MESSAGE_BYTES, Packet, Peer};
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::{MAX_PLAYERS, Player, Simulation};

const MAX_SPECTATORS: usize = 256;
/// Connections past this many, whoever they are, are closed.
const MAX_CONNECTIONS: usize = 2 * (MAX_PLAYERS + MAX_SPECTATORS);
/// How long a client has to say hello.
const PATIENCE: Micros = 5 * SECOND;

impl<S: Simulation> Host<S> {
    pub(super) fn open_connection(&mut self, link: Link, now: Micros) {
        if self.connections.len() >= MAX_CONNECTIONS {
            return self.refuse(link, false, "it has too many connections".into());
        }
        self.connections.insert(link, Connection::Stranger { since: now });
    }

    pub(super) fn close_silent_strangers(&mut self, now: Micros) {
        let silent = self.links_where(
            |connection| matches!(connection, Connection::Stranger { since } if now - since > PATIENCE),
        );
        for link in silent {
            self.refuse(link, false, "no hello came in 5 seconds".into());
        }
    }

    pub(super) fn hear_hello(&mut self, link: Link, bytes: &[u8], now: Micros) {
        match self.vet(bytes) {
            Err(Refusal { incompatible, why }) => self.refuse(link, incompatible, why),
            Ok((peer, sent_at)) => {
                if let Peer::Player(player) = peer {
                    self.seats.insert(player, Default::default());
                }
                self.connections.insert(link, Connection::Waiting { peer, sent_at, came_at: now });
                self.events.push_back(HostEvent::Joined(peer));
            }
        }
    }

    fn vet(&self, bytes: &[u8]) -> Result<(Peer, Micros), Refusal> {
        let refusal = |why: &str| Refusal { incompatible: false, why: why.into() };
        let mismatch = |why: String| Refusal { incompatible: true, why };
        if let Some(&version) = bytes.first_chunk().filter(|version| **version != VERSION) {
            let [ours, theirs] = [VERSION, version].map(u16::from_le_bytes);
            return Err(mismatch(format!(
                "the host speaks protocol {ours}, and this client protocol {theirs}"
            )));
        }
        let hello: Hello = from_bytes(bytes).map_err(|_| refusal("the hello cannot be read"))?;
        // Hashes compare in constant time.
        if blake3::hash(&hello.secret) != blake3::hash(&self.secret) {
            return Err(refusal("the invite's secret is wrong"));
        }
        if hello.identity != S::identity() {
            let (ours, theirs) = (S::identity(), hello.identity);
            return Err(mismatch(format!("the host runs {ours}, and this client {theirs}")));
        }
        if matches!(self.stage, Stage::Ending { .. }) {
            return Err(refusal("the match is over"));
        }
        let peer = if hello.spectate {
            let watching = self.links_where(|other| other.peer() == Some(Peer::Spectator)).len();
            (watching < MAX_SPECTATORS)
                .then_some(Peer::Spectator)
                .ok_or_else(|| refusal("the match is at the limit on spectators, 256"))?
        } else {
            let mut seats = (0..MAX_PLAYERS).filter_map(Player::new);
            let free = seats.find(|player| !self.seats.contains_key(player));
            Peer::Player(free.ok_or_else(|| refusal("the match is at the limit on players, 64"))?)
        };
        Ok((peer, hello.sent_at))
    }

    /// Sends the world and a snapshot to each who waits for them.
    pub(super) fn welcome_waiting(&mut self, origin: Micros) {
        for link in self.links_where(|connection| matches!(connection, Connection::Waiting { .. }))
        {
            let Some(&Connection::Waiting { peer, sent_at, came_at }) = self.connections.get(&link)
            else {
                continue;
            };
            let welcome = to_bytes(&FromHost::Welcome(Welcome {
                player: super::player_of(peer),
                setup: self.setup.clone(),
                state: to_bytes(&self.simulation.save()),
                hash: self.simulation.hash(),
                inputs: self.log.last().clone(),
                echo: Echo { sent_at, came_at: came_at - origin },
            }));
            if welcome.len() > MAX_HOST_MESSAGE_BYTES {
                self.refuse(link, false, "the match is past the limit on a snapshot, 1 GiB".into());
                continue;
            }
            self.outbox.push_back((link, Transmit::Packet(Packet::Message(welcome))));
            self.connections.insert(link, Connection::Member(Member::new(peer, self.log.open())));
        }
    }

    /// Tells a client why, and closes its connection.
    pub(super) fn refuse(&mut self, link: Link, incompatible: bool, why: String) {
        tracing::warn!("refused a client: {}", why.escape_debug());
        self.send(link, &FromHost::Refusal(Refusal { incompatible, why }));
        self.close(link);
    }
}
