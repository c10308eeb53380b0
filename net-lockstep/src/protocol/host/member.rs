//! A client that was let in, and what it says.

use super::budget::Budget;
use super::feed::Shipment;
use super::referee::Inquiry;
use super::{Host, Link};
use crate::protocol::time::{Micros, SECOND};
use crate::protocol::wire::{FromClient, FromHost, Hello, Inputs, Refusal, Track};
use crate::protocol::{MAX_DATAGRAM_BYTES, Peer};
use ninepin_fixed::Simulation;
use ninepin_fixed::state::from_bytes;

pub(super) struct Member<S: Simulation> {
    pub peer: Peer,
    pub owner: blake3::Hash,
    /// The world that its inputs are for until it takes a snapshot, if it has come back to its seats.
    inputs_round: Option<u32>,
    pub simulates: bool,
    /// The last world that it was sent.
    pub round: Option<u32>,
    pub snapshot: Snapshot<S::Input>,
    /// That of the last snapshot that was made for it, the last that it took, and this world's first.
    pub sent_epoch: u32,
    pub epoch: u32,
    pub first_epoch: u32,
    /// It has the log before this tick, or has it coming as messages.
    pub has_to: u64,
    pub has_gap: bool,
    /// Where the log in its last datagram ended.
    pub sent_to: u64,
    pub serial: u32,
    /// Its hashes have agreed as far as this tick.
    pub checked_to: u64,
    pub echo: Option<Micros>,
    pub inquiry: Inquiry<S>,
    /// It has said goodbye, and stays only to give evidence.
    pub has_left: bool,
    datagrams: Budget,
    bad_datagrams: Budget,
    messages: Budget,
    pub desyncs: Budget,
}

/// Where a member stands with its last snapshot.
pub(super) enum Snapshot<I> {
    /// It needs one from this tick or later.
    Needed {
        from: u64,
    },
    Shipping(Box<Shipment<I>>),
    Sent {
        tick: u64,
    },
    Taken,
}

impl<S: Simulation> Member<S> {
    pub fn new(
        peer: Peer,
        owner: blake3::Hash,
        inputs_round: Option<u32>,
        hello: &Hello,
    ) -> Member<S> {
        let players = peer.count().max(1) as Micros;
        Member {
            peer,
            owner,
            inputs_round,
            simulates: hello.simulates,
            round: hello.round,
            snapshot: Snapshot::Needed { from: 0 },
            sent_epoch: 0,
            epoch: 0,
            first_epoch: 1,
            has_to: 0,
            has_gap: false,
            sent_to: 0,
            serial: 0,
            checked_to: 0,
            echo: None,
            inquiry: Inquiry::NotYet,
            has_left: false,
            datagrams: Budget::new(SECOND / 240 / players, 480 * players),
            bad_datagrams: Budget::new(SECOND / 240, 5_000),
            messages: Budget::new(SECOND / 120, 4_000),
            desyncs: Budget::new(12 * SECOND, 5),
        }
    }

    /// Whether it has a state of the world that is being played.
    pub fn is_in_round(&self) -> bool {
        self.epoch >= self.first_epoch && !self.has_left
    }

    pub fn leave_round(&mut self) {
        (self.first_epoch, self.snapshot) = (self.sent_epoch + 1, Snapshot::Needed { from: 0 });
    }

    /// The earliest tick that a desync might yet be found after.
    pub fn oldest_unchecked(&self) -> Option<u64> {
        match &self.snapshot {
            _ if !self.simulates || !matches!(self.inquiry, Inquiry::NotYet) => None,
            Snapshot::Needed { .. } => None,
            Snapshot::Shipping(shipment) => Some(shipment.start.tick),
            Snapshot::Sent { tick } => Some(*tick),
            Snapshot::Taken => Some(self.checked_to),
        }
    }
}

impl<S: Simulation> Host<S> {
    pub(super) fn hear_datagram(
        &mut self,
        link: Link,
        bytes: &[u8],
        now: Micros,
    ) -> Result<(), Refusal> {
        let Some(member) = self.members.get_mut(&link) else { return Ok(()) };
        let is_allowed = member.datagrams.spend(now) && bytes.len() <= MAX_DATAGRAM_BYTES;
        let inputs = is_allowed.then(|| from_bytes(bytes).ok()).flatten();
        if inputs.is_some_and(|inputs| self.hear_inputs(link, inputs, now)) {
            return Ok(());
        }
        self.out.stats.datagrams_dropped += 1;
        match self.members.get_mut(&link).is_none_or(|member| member.bad_datagrams.spend(now)) {
            true => Ok(()),
            false => Err("this client floods the host with datagrams".into()),
        }
    }

    /// Tells whether they were within bounds.
    fn hear_inputs(&mut self, link: Link, inputs: Inputs<S::Input>, now: Micros) -> bool {
        let Some(member) = self.members.get_mut(&link) else { return true };
        if inputs.epoch < member.first_epoch || member.has_left {
            return true;
        }
        // Of those that come between two ticks, the slowest says most about the path.
        member.echo = member.echo.max(Some(now.saturating_sub(inputs.sent_at)));
        if inputs.epoch == member.epoch && inputs.wants >= member.has_to {
            (member.has_to, member.has_gap) =
                (inputs.wants.min(self.round.log.open()), inputs.has_gap);
        }
        let oldest =
            if member.simulates { member.has_to.min(member.checked_to) } else { member.has_to };
        if matches!(member.snapshot, Snapshot::Taken) && oldest < self.round.log.first() {
            tracing::info!(peer = %member.peer, "too far behind for the log, so it gets a snapshot");
            member.snapshot = Snapshot::Needed { from: 0 };
        }
        let peer = member.peer;
        inputs.track.is_none_or(|track| self.take_track(peer, track))
    }

    /// A track names one of its own connection's players, so no client can send another's inputs.
    fn take_track(&mut self, peer: Peer, track: Track<S::Input>) -> bool {
        let seat =
            peer.players().nth(track.local.into()).and_then(|player| self.seats.get_mut(&player));
        seat.is_some_and(|seat| seat.take(track, self.round.log.open(), self.round.rate()))
    }

    pub(super) fn hear_message(
        &mut self,
        link: Link,
        bytes: &[u8],
        now: Micros,
    ) -> Result<(), Refusal> {
        let Some(member) = self.members.get_mut(&link) else { return Ok(()) };
        if !member.messages.spend(now) {
            return Err("this client floods the host with messages".into());
        }
        let peer = member.peer;
        match from_bytes(bytes).map_err(|error| format!("a message cannot be read: {error}"))? {
            FromClient::Ready(epoch) => {
                if let (Snapshot::Sent { tick }, true) =
                    (&member.snapshot, epoch == member.sent_epoch)
                {
                    (member.has_to, member.sent_to, member.checked_to) = (*tick, *tick, *tick);
                    (member.epoch, member.snapshot) = (epoch, Snapshot::Taken);
                }
            }
            FromClient::Hashes(hashes) => self.referee(link, &hashes, now)?,
            FromClient::Piece(piece) => member.inquiry.add(&piece)?,
            FromClient::Evidence => self.close_inquiry(link),
            FromClient::Inputs(track)
                if member.is_in_round()
                    || member.inputs_round == Some(self.round.number) && !member.has_left =>
            {
                _ = self.take_track(peer, track)
            }
            FromClient::Goodbye if !member.has_left => {
                member.has_left = true;
                self.vacate(peer);
            }
            FromClient::Inputs(_) | FromClient::Goodbye => {}
        }
        if self
            .members
            .get(&link)
            .is_some_and(|member| member.has_left && !member.inquiry.is_open())
        {
            self.out.send(link, &FromHost::Farewell);
            self.close(link);
        }
        Ok(())
    }
}
