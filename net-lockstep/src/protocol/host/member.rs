//! A welcomed client: sending it the log, taking its inputs, and refereeing its hashes.

use super::{Connection, Host, HostEvent, Link, Transmit, player_of};
use crate::protocol::time::Micros;
use crate::protocol::wire::{
    DATAGRAM_ROOM, Echo, FromClient, FromHost, Inputs, MAX_LOG_MESSAGE_BYTES, Sealed,
};
use crate::protocol::{Desync, Packet, Peer};
use ninepin_fixed::Simulation;
use ninepin_fixed::state::{TickHash, from_bytes, to_bytes};

pub(super) struct Member {
    pub peer: Peer,
    /// It has the log before this tick, or has it coming as messages.
    has_to: u64,
    /// Its hashes have been checked as far as this tick.
    checked_to: u64,
    /// It has its welcome. Until then nothing competes with that for the path.
    heard: bool,
    echo: Option<Echo>,
    desynced: bool,
}

impl Member {
    pub fn new(peer: Peer, tick: u64) -> Member {
        Member { peer, has_to: tick, checked_to: tick, heard: false, echo: None, desynced: false }
    }
}

impl<S: Simulation> Host<S> {
    pub(super) fn hear_inputs(&mut self, link: Link, bytes: &[u8], came_at: Micros) {
        let Some(Connection::Member(member)) = self.connections.get_mut(&link) else { return };
        let Ok(inputs) = from_bytes::<Inputs<S::Input>>(bytes) else { return };
        member.heard = true;
        member.has_to = member.has_to.max(inputs.wants.min(self.log.open()));
        // Of those that come between two ticks, the slowest says most about the path.
        let delay = |echo: &Echo| echo.came_at.saturating_sub(echo.sent_at);
        let echo = Echo { sent_at: inputs.sent_at, came_at };
        member.echo = member.echo.into_iter().chain([echo]).max_by_key(delay);
        if let Some(seat) = player_of(member.peer).and_then(|player| self.seats.get_mut(&player)) {
            seat.take(inputs, self.log.open());
        }
    }

    pub(super) fn hear_message(&mut self, link: Link, bytes: &[u8]) {
        match from_bytes(bytes) {
            Ok(FromClient::Hashes(hashes)) => self.referee(link, &hashes),
            Ok(FromClient::Goodbye) => {
                self.send(link, &FromHost::Farewell);
                self.close(link);
            }
            Err(error) => self.refuse(link, false, format!("a message cannot be read: {error}")),
        }
    }

    fn referee(&mut self, link: Link, hashes: &[TickHash]) {
        for &client in hashes {
            let Some(Connection::Member(member)) = self.connections.get_mut(&link) else { return };
            let Some(host) = self.log.hash_after(member.checked_to) else {
                return self.refuse(
                    link,
                    false,
                    "a hash came for a tick that is not sealed".into(),
                );
            };
            member.checked_to += 1;
            self.stats.hashes_checked += 1;
            if host != client && !std::mem::replace(&mut member.desynced, true) {
                let desync = Desync { tick: member.checked_to, host, client };
                self.stats.desyncs += 1;
                self.events.push_back(HostEvent::Desync(member.peer, desync));
                self.send(link, &FromHost::Desync(desync));
            }
        }
    }

    pub(super) fn put_out_stragglers(&mut self) {
        let oldest = self.log.first();
        let is_behind = |member: &Member| member.checked_to.min(member.has_to) < oldest;
        for link in self.links_where(|it| matches!(it, Connection::Member(it) if is_behind(it))) {
            self.refuse(link, false, "this client is more than a minute behind".into());
        }
    }

    /// Sends each member the log that it lacks: in a datagram if it fits, or else as messages.
    pub(super) fn send_log(&mut self, is_last: bool) {
        for (&link, connection) in &mut self.connections {
            let Connection::Member(member) = connection else { continue };
            let mut send = |packet| self.outbox.push_back((link, Transmit::Packet(packet)));
            if !member.heard && !is_last {
                continue;
            }
            let mut log = self.log.stretch(member.has_to, DATAGRAM_ROOM);
            if is_last || log.end() < self.log.open() {
                while member.has_to < self.log.open() {
                    let stretch = self.log.stretch(member.has_to, MAX_LOG_MESSAGE_BYTES / 2);
                    member.has_to = stretch.end();
                    send(Packet::Message(to_bytes(&FromHost::Log(stretch))));
                }
                log = self.log.stretch(member.has_to, 0);
            }
            if is_last {
                send(Packet::Message(to_bytes(&FromHost::<S::Input>::End)));
            } else {
                let seat = player_of(member.peer).and_then(|player| self.seats.get(&player));
                let wants = seat.map_or(0, |seat| seat.known_to());
                send(Packet::Datagram(to_bytes(&Sealed { wants, echo: member.echo.take(), log })));
            }
        }
    }
}
