//! A host and its clients on virtual time, joined by paths that delay and lose.

use super::{Hop, Pad};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Fx, Player, Random, Simulation, TickInputs, fx};
use ninepin_net::protocol::{Client, Host, Link, MAX_DATAGRAM_BYTES, Packet, Secret, Transmit};
use ninepin_net::{ClientEvent, ClientOptions, Desync, HostEvent, HostOptions, Peer};
use std::{collections::BTreeMap, time::Duration};

pub const SECRET: Secret = [7; 16];

#[derive(Clone, Copy, Default)]
pub struct Path {
    pub one_way_ms: u64,
    pub jitter_ms: u32,
    pub loss: Fx,
    /// Datagrams toward the host are all lost.
    pub up_is_cut: bool,
    pub down_is_cut: bool,
}

pub fn path(round_trip_ms: u64, jitter_ms: u32, loss: Fx) -> Path {
    Path { one_way_ms: round_trip_ms / 2, jitter_ms, loss, ..Path::default() }
}

pub struct Guest {
    pub client: Client<Hop>,
    pub path: Path,
    /// Its clock gains this many parts in a thousand.
    pub drift: i64,
    pub is_frozen: bool,
    /// It changes its stick and jumps at random.
    pub is_busy: bool,
    pub pad: Pad,
    pub peer: Option<Peer>,
    /// The ticks on which it jumped. A jump's number is its place here.
    pub jumped_at: Vec<u64>,
    pub confirmed: BTreeMap<u64, TickHash>,
    pub desyncs: Vec<Desync>,
    /// When its last messages arrive, each way. Later ones may not overtake them.
    ordered: [u64; 2],
}

pub struct Network {
    pub ms: u64,
    pub host: Host<Hop>,
    pub guests: Vec<Guest>,
    pub log: Vec<(TickInputs<Pad>, TickHash)>,
    pub desyncs: Vec<(Peer, Desync)>,
    /// All that was sent, with whether it was toward the host.
    pub sent: Vec<(bool, Packet)>,
    pub random: Random,
    /// By arrival time and serial: the guest, whether it is toward the host, and `None` for a close.
    flying: BTreeMap<(u64, usize), (usize, bool, Option<Packet>)>,
    serial: usize,
}

impl Guest {
    pub fn player(&self) -> Player {
        match self.peer {
            Some(Peer::Player(player)) => player,
            other => panic!("{other:?} is no player"),
        }
    }

    fn clock(&self, ms: u64) -> Duration {
        Duration::from_secs(9_000) + Duration::from_micros(ms * (1_000 + self.drift) as u64)
    }
}

impl Network {
    pub fn new(seed: u64, options: HostOptions) -> Network {
        Network {
            ms: 0,
            host: Host::new(Hop::default(), b"hop", SECRET, options),
            guests: Vec::new(),
            log: Vec::new(),
            desyncs: Vec::new(),
            sent: Vec::new(),
            random: Random::new(seed),
            flying: BTreeMap::new(),
            serial: 0,
        }
    }

    pub fn with_players(seed: u64, count: usize, path: Path) -> Network {
        let mut network = Network::new(seed, HostOptions::default());
        for _ in 0..count {
            network.join(path, SECRET, ClientOptions::default());
        }
        network
    }

    pub fn now(&self) -> Duration {
        Duration::from_millis(self.ms)
    }

    pub fn join(&mut self, path: Path, secret: Secret, options: ClientOptions) -> &mut Guest {
        self.host.connected(Link(self.guests.len() as u64), self.now());
        self.guests.push_mut(Guest {
            client: Client::new(secret, options, Duration::from_secs(9_000) + self.now()),
            path,
            drift: 0,
            is_frozen: false,
            is_busy: true,
            pad: Pad::default(),
            peer: None,
            jumped_at: Vec::new(),
            confirmed: BTreeMap::new(),
            desyncs: Vec::new(),
            ordered: [0; 2],
        })
    }

    pub fn leave(&mut self, guest: usize) {
        let now = self.guests[guest].clock(self.ms);
        self.guests[guest].client.leave(now);
    }

    pub fn run(&mut self, ms: u64) {
        for _ in 0..ms {
            self.ms += 1;
            self.deliver();
            self.update_host();
            (0..self.guests.len()).for_each(|guest| self.update_guest(guest));
        }
    }

    /// Lets the last inputs land, ends the match, and waits for everyone to go.
    pub fn finish(&mut self) {
        self.guests.iter_mut().for_each(|guest| guest.is_busy = false);
        self.run(2_000);
        self.host.end(self.now());
        self.run(2_000);
        assert!(self.host.is_finished());
    }

    /// Every hash that anyone confirmed is that of the sealed log, run alone.
    pub fn assert_all_agree(&self) {
        let mut alone = <Hop>::default();
        for (inputs, hash) in &self.log {
            alone.step(inputs);
            assert_eq!(alone.hash(), *hash);
        }
        for guest in &self.guests {
            assert!(!guest.confirmed.is_empty());
            for (tick, hash) in &guest.confirmed {
                assert_eq!(*hash, self.log[*tick as usize - 1].1, "tick {tick}");
            }
        }
        assert_eq!(self.desyncs, []);
    }

    /// The tick and the number of each of a guest's jumps in the log.
    pub fn sealed_jumps(&self, guest: usize) -> Vec<(u64, u32)> {
        let player = self.guests[guest].player();
        let jump =
            |(tick, step): (u64, &(TickInputs<Pad>, _))| Some((tick, step.0.get(player)?.jump?));
        (0..).zip(&self.log).filter_map(jump).collect()
    }

    fn send(&mut self, guest: usize, up: bool, packet: Option<Packet>) {
        let Guest { path, ordered, .. } = &mut self.guests[guest];
        let mut arrival = self.ms + path.one_way_ms + u64::from(self.random.below(path.jitter_ms));
        let is_lost = self.random.chance(path.loss);
        self.sent.extend(packet.clone().map(|packet| (up, packet)));
        if let Some(Packet::Datagram(bytes)) = &packet {
            assert!(bytes.len() <= MAX_DATAGRAM_BYTES);
            if is_lost || [path.down_is_cut, path.up_is_cut][usize::from(up)] {
                return;
            }
        } else {
            let resent = if is_lost { 2 * path.one_way_ms } else { 0 };
            arrival = (arrival + resent).max(ordered[usize::from(up)]);
            ordered[usize::from(up)] = arrival;
        }
        self.serial += 1;
        self.flying.insert((arrival, self.serial), (guest, up, packet));
    }

    fn deliver(&mut self) {
        while let Some(entry) = self.flying.first_entry().filter(|entry| entry.key().0 <= self.ms) {
            let (index, up, packet) = entry.remove();
            let (link, now, guest) = (Link(index as u64), self.now(), &mut self.guests[index]);
            match (up, packet) {
                (true, Some(packet)) => self.host.receive(link, &packet, now),
                (true, None) => self.host.disconnected(link),
                (false, Some(packet)) => guest.client.receive(&packet, guest.clock(self.ms)),
                (false, None) => guest.client.disconnected("closed"),
            }
        }
    }

    fn update_host(&mut self) {
        self.host.update(self.now());
        while let Some((Link(guest), transmit)) = self.host.poll_transmit() {
            let packet = if let Transmit::Packet(packet) = transmit { Some(packet) } else { None };
            if (guest as usize) < self.guests.len() {
                self.send(guest as usize, false, packet);
            }
        }
        while let Some(event) = self.host.poll_event() {
            match event {
                HostEvent::Sealed { inputs, hash, .. } => self.log.push((inputs, hash)),
                HostEvent::Desync(peer, desync) => self.desyncs.push((peer, desync)),
                _ => {}
            }
        }
    }

    fn update_guest(&mut self, index: usize) {
        let (guest, random) = (&mut self.guests[index], &mut self.random);
        if guest.is_frozen {
            return;
        }
        guest.client.update(guest.clock(self.ms), |game, _| {
            if guest.is_busy && random.chance(fx!(0.15)) {
                guest.pad.stick = random.below(200) as i8;
            }
            let mut pad = guest.pad.clone();
            if guest.pad.jump.take().is_some() || guest.is_busy && random.chance(fx!(0.05)) {
                pad.jump = Some(guest.jumped_at.len() as u32);
                guest.jumped_at.push(game.tick());
            }
            pad
        });
        while let Some(event) = guest.client.poll_event() {
            match event {
                ClientEvent::Welcomed(peer) => guest.peer = Some(peer),
                ClientEvent::Confirmed { tick, hash, .. } => {
                    assert_eq!(guest.confirmed.insert(tick, hash), None);
                }
                ClientEvent::Desync(desync) => guest.desyncs.push(desync),
                _ => {}
            }
        }
        while let Some(packet) = self.guests[index].client.poll_transmit() {
            self.send(index, true, Some(packet));
        }
    }
}
