//! Sending each member its snapshot and the log.

use super::log::Log;
use super::member::{Member, Snapshot};
use super::round::Round;
use super::seat::Seat;
use super::{Host, Link, Output, Stage, Transmit};
use crate::protocol::parcel::Pieces;
use crate::protocol::time::Micros;
use crate::protocol::wire::{
    DATAGRAM_ROOM, FromHost, MESSAGE_ROOM, Sealed, Start, Stretch, sealed_datagram,
};
use ninepin_fixed::{Player, Simulation};
use std::collections::BTreeMap;

/// Each tick of the log goes in at least this many datagrams running. If all are lost, the client asks.
const REPEATS: u64 = 3;
/// Older ticks that are not acknowledged ride along while all fits in this.
const SPARE_BYTES: usize = 128;
/// A snapshot's bytes for each tick: to one who waits for it, and to one who plays meanwhile, whose log
/// shares the path.
const JOINING_PACE: usize = 1 << 18;
const PLAYING_PACE: usize = 1 << 13;

pub(super) struct Shipment<I> {
    pieces: Pieces,
    pub start: Start<I>,
}

type Seats<I> = BTreeMap<Player, Seat<I>>;

impl<S: Simulation> Host<S> {
    /// `due_at` is when this should have been done.
    pub(super) fn feed(&mut self, due_at: Micros, now: Micros) {
        self.fed_at = now;
        let origin = if let Stage::Playing { origin } = self.stage { Some(origin) } else { None };
        for (&link, member) in self.members.iter_mut().filter(|(_, member)| !member.has_left) {
            let delay = if member.peer.is_spectator() { self.round.delay } else { 0 };
            let end = self.round.log.open().saturating_sub(delay).max(self.round.first_tick);
            member.pack(&self.round, &self.seats, (end, delay));
            member.ship(
                if member.is_in_round() { PLAYING_PACE } else { JOINING_PACE },
                link,
                &mut self.out,
            );
            let sealed =
                (member.is_in_round() && member.has_to >= self.round.log.first()).then(|| {
                    member.serial = member.serial.wrapping_add(1);
                    Sealed {
                        epoch: member.epoch,
                        serial: member.serial,
                        sent_at: due_at,
                        origin,
                        echo: member.echo.take(),
                        wants: member.known_to(&self.seats).min().unwrap_or(0),
                        checked_to: member.checked_to,
                        log: member.next_stretch(&self.round.log, end, link, &mut self.out),
                    }
                });
            self.out.transmits.push_back((link, Transmit::Packet(sealed_datagram(&sealed))));
        }
    }

    /// At the end of a world. It is no secret any more, so spectators get it all.
    pub(super) fn send_rest_of_log(&mut self) {
        for (&link, member) in self.members.iter_mut().filter(|(_, member)| !member.has_left) {
            member.ship(usize::MAX, link, &mut self.out);
            let from = match member.snapshot {
                Snapshot::Sent { tick } => Some(tick),
                _ => member.is_in_round().then_some(member.has_to),
            };
            if let Some(from) = from.filter(|from| *from >= self.round.log.first()) {
                stream(&self.round.log, from..self.round.log.open(), link, &mut self.out);
            }
        }
    }

    pub(super) fn send_last_words(&mut self) {
        self.round.keep_keyframe();
        for member in self.members.values_mut().filter(|member| !member.has_left) {
            if matches!(member.snapshot, Snapshot::Taken) && member.has_to < self.round.log.first()
            {
                member.snapshot = Snapshot::Needed { from: 0 };
            }
            let end = self.round.log.open();
            member.pack(&self.round, &self.seats, (end, 0));
        }
        self.send_rest_of_log();
        self.members.keys().for_each(|&link| self.out.send(link, &FromHost::End));
    }
}

impl<S: Simulation> Member<S> {
    fn known_to<'a>(&self, seats: &'a Seats<S::Input>) -> impl Iterator<Item = u64> + use<'a, S> {
        self.peer.players().filter_map(|player| Some(seats.get(&player)?.known_to()))
    }

    /// Makes up a snapshot, if it needs one. It may see the log up to `end`.
    fn pack(&mut self, round: &Round<S>, seats: &Seats<S::Input>, (end, delay): (u64, u64)) {
        let Snapshot::Needed { from } = self.snapshot else { return };
        let Some(keyframe) = Some(round.keyframe_by(end)).filter(|it| it.tick >= from) else {
            return;
        };
        let lacks_world = self.round.replace(round.number) != Some(round.number);
        let setup = (lacks_world && self.simulates).then(|| round.setup.clone());
        self.sent_epoch += 1;
        let start = Start {
            epoch: self.sent_epoch,
            round: round.number,
            peer: self.peer,
            tenure: self
                .peer
                .players()
                .find_map(|player| seats.get(&player))
                .map_or(0, |seat| seat.tenure),
            setup_bytes: setup.as_ref().map_or(0, |setup| setup.len() as u32),
            tick: keyframe.tick,
            rate: round.rate(),
            hash: keyframe.hash,
            inputs: keyframe.inputs.clone(),
            first_input: self.known_to(seats).max().unwrap_or(0),
            delay: delay as u32,
        };
        let pieces =
            Pieces::new(setup.into_iter().chain(self.simulates.then(|| keyframe.packed())));
        self.snapshot = Snapshot::Shipping(Box::new(Shipment { pieces, start }));
    }

    fn ship(&mut self, budget: usize, link: Link, out: &mut Output<S::Input>) {
        let Snapshot::Shipping(shipment) = &mut self.snapshot else { return };
        if shipment.pieces.send(budget, |piece| out.send(link, &FromHost::Piece(piece))) {
            let sent = Snapshot::Sent { tick: shipment.start.tick };
            if let Snapshot::Shipping(shipment) = std::mem::replace(&mut self.snapshot, sent) {
                out.send(link, &FromHost::Start(shipment.start));
            }
        }
    }

    /// The log for its next datagram. What it needs that does not fit goes as messages.
    fn next_stretch(
        &mut self,
        log: &Log<S::Input>,
        end: u64,
        link: Link,
        out: &mut Output<S::Input>,
    ) -> Stretch<S::Input> {
        let has_to = self.has_to.min(end);
        let unsent = std::mem::replace(&mut self.sent_to, end).clamp(has_to, end);
        let needed = if self.has_gap { has_to } else { unsent };
        let fits_from = log.start_of_tail(has_to..end, DATAGRAM_ROOM);
        if needed < fits_from {
            stream(log, has_to..end, link, out);
            (self.has_to, self.has_gap) = (end, false);
            return log.stretch(end..end, 0);
        }
        let repeated = unsent.saturating_sub(REPEATS - 1).max(fits_from);
        log.stretch(
            needed.min(repeated).min(log.start_of_tail(has_to..end, SPARE_BYTES))..end,
            DATAGRAM_ROOM,
        )
    }
}

fn stream<I: ninepin_fixed::Input>(
    log: &Log<I>,
    mut ticks: std::ops::Range<u64>,
    link: Link,
    out: &mut Output<I>,
) {
    while !ticks.is_empty() {
        let stretch = log.stretch(ticks.clone(), MESSAGE_ROOM);
        ticks.start = stretch.end();
        out.send(link, &FromHost::Log(stretch));
    }
}
