//! Letting clients in, telling them why not, and seeing them go.

use super::seat::{Presence, Seat};
use super::{Host, HostEvent, Link, Member, Stage, Transmit};
use crate::protocol::Peer;
use crate::protocol::time::{Micros, SECOND, micros};
use crate::protocol::wire::{FromHost, Hello, MAX_LOCAL_PLAYERS, Refusal, VERSION};
use ninepin_fixed::state::from_bytes;
use ninepin_fixed::{MAX_PLAYERS, Player, Simulation};
use std::time::Duration;

const MAX_SPECTATORS: usize = 256;
/// With more connections than this that have not said hello, the oldest is closed.
const MAX_STRANGERS: usize = 384;
/// How long a client has to say hello.
const PATIENCE: Micros = 5 * SECOND;

impl<T: Into<String>> From<T> for Refusal {
    fn from(why: T) -> Refusal {
        Refusal { incompatible: false, why: why.into() }
    }
}

impl<S: Simulation> Host<S> {
    /// Tells of a new connection.
    pub fn connected(&mut self, link: Link, now: Duration) {
        self.disconnected(link, now);
        let oldest =
            self.strangers.iter().min_by_key(|stranger| stranger.1).map(|stranger| *stranger.0);
        if let Some(oldest) = oldest.filter(|_| self.strangers.len() >= MAX_STRANGERS) {
            self.send_away(oldest, "too many have not said hello");
        }
        self.strangers.insert(link, micros(now));
    }

    /// Tells of a connection that has ended.
    pub fn disconnected(&mut self, link: Link, now: Duration) {
        self.strangers.remove(&link);
        match self.members.get(&link) {
            Some(member) if !member.peer.is_spectator() && !member.has_left => {
                let peer = member.peer;
                self.members.remove(&link);
                self.set_presence(peer, Presence::Dropped { at: micros(now) });
                tracing::info!(%peer, "dropped");
                self.out.events.push_back(HostEvent::Dropped(peer));
            }
            _ => self.forget(link),
        }
    }

    pub(super) fn spectators(&self) -> usize {
        self.members.values().filter(|member| member.peer.is_spectator()).count()
    }

    pub(super) fn close_silent_strangers(&mut self, now: Micros) {
        let silent = self.strangers.iter().filter(|(_, since)| now - **since > PATIENCE);
        for link in Vec::from_iter(silent.map(|stranger| *stranger.0)) {
            self.send_away(link, "no hello came in 5 seconds");
        }
    }

    pub(super) fn free_abandoned_seats(&mut self, now: Micros) {
        let hold = micros(self.options.hold_seat);
        let is_abandoned =
            |seat: &&Seat<_>| matches!(seat.presence, Presence::Dropped { at } if now - at >= hold);
        while let Some(owner) = self.seats.values().find(is_abandoned).map(|seat| seat.owner) {
            self.vacate(self.seats_of(owner));
        }
    }

    pub(super) fn hear_hello(&mut self, link: Link, bytes: &[u8]) -> Result<(), Refusal> {
        let hello = self.vet(bytes)?;
        let (owner, mut inputs_round) = (blake3::hash(&hello.token.0), hello.round);
        self.take_over(owner, link)?;
        let mut peer = self.seats_of(owner);
        if !peer.is_spectator() && peer.count() == hello.players.len() {
            self.set_presence(peer, Presence::Here);
            tracing::info!(%peer, "returned");
            self.out.events.push_back(HostEvent::Returned(peer));
        } else {
            if !peer.is_spectator() {
                self.vacate(peer);
            }
            (peer, inputs_round) = (self.seat(&hello, owner)?, None);
            tracing::info!(%peer, "joined");
            self.out.events.push_back(HostEvent::Joined(peer));
        }
        self.strangers.remove(&link);
        self.members.insert(link, Member::new(peer, owner, inputs_round, &hello));
        Ok(())
    }

    fn vet(&self, bytes: &[u8]) -> Result<Hello, Refusal> {
        let mismatch = |why: String| Refusal { incompatible: true, why };
        if let Some(&version) = bytes.first_chunk().filter(|version| **version != VERSION) {
            let [ours, theirs] = [VERSION, version].map(u16::from_le_bytes);
            return Err(mismatch(format!(
                "the host speaks protocol {ours}, and this client protocol {theirs}"
            )));
        }
        let hello: Hello = from_bytes(bytes).map_err(|_| "the hello cannot be read")?;
        // Hashes compare in constant time.
        if blake3::hash(&hello.secret) != blake3::hash(&self.secret) {
            return Err("the invite's secret is wrong".into());
        }
        if hello.identity != S::identity() {
            let (ours, mut theirs) = (S::identity(), hello.identity);
            theirs.game = theirs.game.chars().take(100).collect();
            return Err(mismatch(format!("the host runs {ours}, and this client {theirs}")));
        }
        match self.stage {
            Stage::Ending { .. } => Err("the match is over".into()),
            _ if hello.players.len() > MAX_LOCAL_PLAYERS => {
                Err("it is past the limit on one connection's players, 8".into())
            }
            _ => Ok(hello),
        }
    }

    /// Of two connections with one token, the later stays.
    fn take_over(&mut self, owner: blake3::Hash, new: Link) -> Result<(), Refusal> {
        let why = "a newer connection has the same token";
        match self.members.iter().find(|(_, member)| member.owner == owner && !member.has_left) {
            Some((&link, _)) if link > new => return Err(why.into()),
            Some((&link, member)) => {
                if member.peer.is_spectator() {
                    self.out.events.push_back(HostEvent::Left(member.peer));
                }
                self.members.remove(&link);
                self.out.send(link, &FromHost::Refusal(why.into()));
                self.close(link);
            }
            None => {}
        }
        Ok(())
    }

    fn seat(&mut self, hello: &Hello, owner: blake3::Hash) -> Result<Peer, Refusal> {
        let free =
            (0..MAX_PLAYERS).filter_map(Player::new).filter(|it| !self.seats.contains_key(it));
        let peer = Peer::of(free.take(hello.players.len()));
        if peer.count() < hello.players.len() {
            return Err("the match is at the limit on players, 64".into());
        }
        if peer.is_spectator() && self.spectators() >= MAX_SPECTATORS {
            return Err("the match is at the limit on spectators, 256".into());
        }
        self.tenures += 1;
        let seats =
            hello.players.iter().map(|profile| Seat::new(profile.clone(), owner, self.tenures));
        self.seats.extend(peer.players().zip(seats));
        Ok(peer)
    }

    fn seats_of(&self, owner: blake3::Hash) -> Peer {
        let own = self
            .seats
            .iter()
            .filter(|(_, seat)| seat.owner == owner && seat.presence != Presence::Gone);
        Peer::of(own.map(|seat| *seat.0))
    }

    fn set_presence(&mut self, peer: Peer, presence: Presence) {
        for player in peer.players() {
            self.seats.entry(player).and_modify(|seat| seat.presence = presence);
        }
    }

    pub(super) fn vacate(&mut self, peer: Peer) {
        self.set_presence(peer, Presence::Gone);
        if matches!(self.stage, Stage::Gathering { .. }) {
            self.seats.retain(|_, seat| seat.presence != Presence::Gone);
        }
        tracing::info!(%peer, "left");
        self.out.events.push_back(HostEvent::Left(peer));
    }

    /// Tells a client why, and closes its connection.
    pub(super) fn refuse(&mut self, link: Link, refusal: Refusal) {
        tracing::warn!("refused a client: {}", refusal.why.escape_debug());
        self.out.stats.refusals += 1;
        self.out.send(link, &FromHost::Refusal(refusal));
        self.close(link);
    }

    /// Closes a connection with no word, which a client takes as a reason to try again.
    fn send_away(&mut self, link: Link, why: &str) {
        tracing::debug!("closed a connection: {why}");
        self.out.stats.refusals += 1;
        self.close(link);
    }

    pub(super) fn close(&mut self, link: Link) {
        self.out.transmits.push_back((link, Transmit::Close));
        self.forget(link);
    }

    fn forget(&mut self, link: Link) {
        self.strangers.remove(&link);
        if let Some(member) = self.members.remove(&link).filter(|member| !member.has_left) {
            self.vacate(member.peer);
        }
    }
}
