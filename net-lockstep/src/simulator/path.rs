//! What lies between one guest and the host.

use crate::conditions::{Conditions, Lane};
use crate::protocol::Packet;
use ninepin_fixed::Random;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// The headers of UDP and QUIC around a datagram.
const OVERHEAD: usize = 32;

/// A guest's way to the host. Change it at any time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Path {
    /// What it does to packets.
    pub conditions: Conditions,
    /// Nothing gets to the host. Datagrams are lost, and messages wait.
    pub up_is_cut: bool,
    /// Nothing gets from the host.
    pub down_is_cut: bool,
}

/// One direction of one connection.
#[derive(Default)]
pub(super) struct Wire {
    lane: Lane,
    /// By arrival and serial.
    datagrams: BTreeMap<(Duration, u64), Vec<u8>>,
    serial: u64,
    /// In order. `None` closes the connection.
    messages: VecDeque<(Duration, Option<Vec<u8>>)>,
    pub bytes: u64,
}

impl Wire {
    pub fn send(
        &mut self,
        packet: Option<Packet>,
        now: Duration,
        conditions: &Conditions,
        random: &mut Random,
    ) {
        let message = match packet {
            Some(Packet::Datagram(bytes)) => {
                self.bytes += (bytes.len() + OVERHEAD) as u64;
                for at in self
                    .lane
                    .carry(bytes.len() + OVERHEAD, now, conditions, random)
                    .into_iter()
                    .flatten()
                {
                    self.serial += 1;
                    self.datagrams.insert((at, self.serial), bytes.clone());
                }
                return;
            }
            Some(Packet::Message(bytes)) => Some(bytes),
            None => None,
        };
        self.bytes += message.as_ref().map_or(0, Vec::len) as u64;
        let tries = (0..5).take_while(|_| random.chance(conditions.loss)).count() as u32;
        self.messages
            .push_back((now + conditions.delay(random) + conditions.round_trip * tries, message));
    }

    pub fn next_arrival(&self, is_cut: bool) -> Option<Duration> {
        let message = self.messages.front().filter(|_| !is_cut).map(|message| message.0);
        self.datagrams.keys().next().map(|key| key.0).into_iter().chain(message).min()
    }

    /// The next thing that has come. `None` within is a close.
    pub fn take(&mut self, now: Duration, is_cut: bool) -> Option<Option<Packet>> {
        while let Some(entry) = self.datagrams.first_entry().filter(|entry| entry.key().0 <= now) {
            if let Some(bytes) = Some(entry.remove()).filter(|_| !is_cut) {
                return Some(Some(Packet::Datagram(bytes)));
            }
        }
        let (_, message) = self.messages.pop_front_if(|message| message.0 <= now && !is_cut)?;
        Some(message.map(Packet::Message))
    }
}
