//! Checking clients' hashes, and getting to the bottom of one that differs.

use super::member::Snapshot;
use super::{Evidence, Host, HostEvent, Link, Stage};
use crate::protocol::time::{Micros, SECOND};
use crate::protocol::wire::{FromHost, MAX_EVIDENCE_BYTES, Refusal};
use crate::protocol::{Desync, parcel};
use ninepin_fixed::Simulation;
use ninepin_fixed::state::{TickHash, from_bytes};
use ninepin_replay::{Bundle, SavedMatch};

/// How long a client has to send its state.
const PATIENCE: Micros = 60 * SECOND;

/// A connection is asked for its state once, at its first desync.
pub(super) enum Inquiry<S: Simulation> {
    NotYet,
    Open { tick: u64, since: Micros, host: Box<SavedMatch<S>>, pieces: Vec<u8> },
    Closed,
}

impl<S: Simulation> Inquiry<S> {
    pub fn is_open(&self) -> bool {
        matches!(self, Inquiry::Open { .. })
    }

    pub fn add(&mut self, piece: &[u8]) -> Result<(), Refusal> {
        let Inquiry::Open { pieces, .. } = self else { return Ok(()) };
        if pieces.len() + piece.len() > MAX_EVIDENCE_BYTES + MAX_EVIDENCE_BYTES / 16 {
            return Err("its state is past the limit, 32 MiB".into());
        }
        pieces.extend(piece);
        Ok(())
    }
}

impl<S: Simulation> Host<S> {
    pub(super) fn referee(
        &mut self,
        link: Link,
        hashes: &[TickHash],
        now: Micros,
    ) -> Result<(), Refusal> {
        // Hashes from before a snapshot that is on its way are of a state that is known to be off.
        let member =
            self.members.get_mut(&link).filter(|it| matches!(it.snapshot, Snapshot::Taken));
        let Some(member) = member else { return Ok(()) };
        for &client in hashes {
            if member.checked_to >= self.round.log.open() {
                return Err("a hash came for a tick that is not sealed".into());
            }
            let host = self.round.log.hash_after(member.checked_to);
            self.out.stats.hashes_checked += u64::from(host.is_some());
            if let Some(host) = host.filter(|host| *host != client) {
                let desync = Desync { tick: member.checked_to + 1, host, client };
                return self.deal_with(link, desync, now);
            }
            member.checked_to += 1;
        }
        Ok(())
    }

    fn deal_with(&mut self, link: Link, desync: Desync, now: Micros) -> Result<(), Refusal> {
        let Some(member) = self.members.get_mut(&link) else { return Ok(()) };
        tracing::warn!(peer = %member.peer, tick = desync.tick, "out of sync");
        self.out.stats.desyncs += 1;
        self.out.events.push_back(HostEvent::Desync(member.peer, desync));
        let is_first = matches!(member.inquiry, Inquiry::NotYet) && self.inquiries.spend(now);
        let own = is_first.then(|| self.round.recall(desync.tick)).flatten();
        self.out.send(link, &FromHost::Desync { desync, wants_state: own.is_some() });
        if let Some(own) = own {
            member.inquiry = Inquiry::Open {
                tick: desync.tick,
                since: now,
                host: own.into(),
                pieces: Vec::new(),
            };
        }
        member.snapshot = Snapshot::Needed { from: desync.tick };
        match member.desyncs.spend(now) || matches!(self.stage, Stage::Ending { .. }) {
            true => Ok(()),
            false => Err("this client goes out of sync again and again".into()),
        }
    }

    pub(super) fn give_up_inquiries(&mut self, now: Micros) {
        let mut gone = Vec::new();
        for (&link, member) in &mut self.members {
            if matches!(member.inquiry, Inquiry::Open { since, .. } if now - since > PATIENCE) {
                member.inquiry = Inquiry::Closed;
                gone.extend(member.has_left.then_some(link));
            }
        }
        gone.into_iter().for_each(|link| self.close(link));
    }

    pub(super) fn close_inquiry(&mut self, link: Link) {
        let Some(member) = self.members.get_mut(&link) else { return };
        let Inquiry::Open { tick, host, pieces, .. } =
            std::mem::replace(&mut member.inquiry, Inquiry::Closed)
        else {
            return;
        };
        let (peer, mut bundle) = (member.peer, Vec::new());
        let state =
            parcel::unpack(&pieces, MAX_EVIDENCE_BYTES).and_then(|bytes| from_bytes(&bytes).ok());
        let client =
            state.map(|state| SavedMatch::of_state(host.origin, tick, state, &host.inputs));
        match client.map(|client| Bundle::write(&mut bundle, &peer.to_string(), &host, &client)) {
            Some(Ok(())) => {
                self.out.events.push_back(HostEvent::Evidence(Evidence { peer, tick, bundle }))
            }
            _ => tracing::warn!(%peer, tick, "no state that can be read came for the desync"),
        }
    }
}
