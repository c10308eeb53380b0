//! A host and its guests on virtual time.

use super::audit::{Diary, Record};
use super::guest::{Connection, Guest};
use super::path::{Path, Wire};
use crate::protocol::{
    Client, Host, Link, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet, Secret, Transmit,
};
use crate::{ClientOptions, Conditions, Error, HostEvent, HostOptions, Token};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Input, Player, Random, Simulation, StartError, TICKS_PER_SECOND, TickInputs};
use std::time::Duration;

/// How long a host takes to find that a connection is dead.
const IDLE_TIMEOUT: Duration = Duration::from_secs(15);

type Play<'a, S> = Box<dyn FnMut(&S, Player, &mut <S as Simulation>::Input, &mut Random) + 'a>;

/// A match on virtual time. The same seed and calls give the same match.
pub struct Network<'a, S: Simulation> {
    /// The host.
    pub host: Host<S>,
    /// The machines that have joined, in order.
    pub guests: Vec<Guest<S>>,
    /// What the host has told, but for sealed ticks.
    pub news: Vec<HostEvent<S::Input>>,
    now: Duration,
    host_wakes_at: Duration,
    spectator_delay: Duration,
    random: Random,
    play: Play<'a, S>,
    links: u64,
    /// Connections that the host will find dead, and when.
    dying: Vec<(Duration, Link)>,
    record: Record<S::Input>,
}

impl<'a, S: Simulation> Network<'a, S> {
    /// The match's secret.
    pub const SECRET: Secret = [7; 16];

    /// A host with no guests yet. `play` gives each player's input, as a bot would: it is handed the
    /// controls that are held, to change.
    pub fn new(
        setup: &[u8],
        seed: u64,
        options: HostOptions,
        play: impl FnMut(&S, Player, &mut S::Input, &mut Random) + 'a,
    ) -> Result<Network<'a, S>, StartError> {
        Ok(Network {
            host_wakes_at: Duration::ZERO,
            spectator_delay: options.spectator_delay,
            host: Host::new(S::start(setup)?, setup, Self::SECRET, options),
            guests: Vec::new(),
            news: Vec::new(),
            now: Duration::ZERO,
            random: Random::new(seed),
            play: Box::new(play),
            links: 0,
            dying: Vec::new(),
            record: Record::new(setup),
        })
    }

    /// The time since it began, which is the host's clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The inputs of each step of the current world, and the hash after it.
    pub fn log(&self) -> &[(TickInputs<S::Input>, TickHash)] {
        self.record.log()
    }

    /// Queues a world at the host.
    pub fn queue_world(&mut self, setup: &[u8]) -> Result<(), StartError> {
        self.host.queue_world(S::start(setup)?, setup);
        self.record.queue_world(setup);
        Ok(())
    }

    /// Adds a machine, which connects at once.
    pub fn join(
        &mut self,
        conditions: Conditions,
        mut options: ClientOptions,
    ) -> Result<&mut Guest<S>, Error> {
        let token = u128::from(self.random.next_u64()) << 64 | u128::from(self.random.next_u64());
        options.token.get_or_insert(Token(token.to_le_bytes()));
        let clock = Duration::from_millis(self.random.below(u32::MAX).into());
        self.guests.push(Guest {
            client: Client::new(Self::SECRET, options.clone(), clock)?,
            path: Path { conditions, ..Path::default() },
            frame_time: Duration::from_secs(1) / TICKS_PER_SECOND,
            drift: 0,
            is_frozen: false,
            is_idle: false,
            news: Vec::new(),
            inputs: vec![S::Input::default(); options.players.len()],
            options,
            connection: None,
            is_dead: false,
            has_left: false,
            left_unheard: false,
            lies_once: false,
            clock,
            next_frame: self.now,
            read_at: self.now,
            diary: Diary::default(),
        });
        let index = self.guests.len() - 1;
        self.connect(index);
        Ok(&mut self.guests[index])
    }

    /// Has a guest say goodbye.
    pub fn leave(&mut self, guest: usize) {
        let guest = &mut self.guests[guest];
        guest.left_unheard = guest.client.wants_connection();
        guest.client.leave();
        guest.has_left = true;
        guest.take_events();
    }

    /// Kills a guest's process. The host is not told.
    pub fn crash(&mut self, guest: usize) {
        self.drop_connection(guest);
        self.guests[guest].is_dead = true;
    }

    /// Starts a guest's process again, with the same token.
    pub fn restart(&mut self, index: usize) -> Result<(), Error> {
        self.crash(index);
        let guest = &mut self.guests[index];
        guest.client = Client::new(Self::SECRET, guest.options.clone(), guest.clock)?;
        (guest.is_dead, guest.has_left) = (false, false);
        guest.diary.restart();
        self.connect(index);
        Ok(())
    }

    /// Ends a guest's connection with an error on its side. The host is not told.
    pub fn break_connection(&mut self, guest: usize) {
        self.drop_connection(guest);
        self.guests[guest].client.disconnected("the connection was reset");
    }

    /// Has the host stand still for a while.
    pub fn pause_host(&mut self, time: Duration) {
        self.host_wakes_at = self.now + time;
    }

    /// Spoils the next hash that a guest sends, so that the host takes it to be out of sync and heals it.
    #[doc(hidden)]
    pub fn feign_desync(&mut self, guest: usize) {
        self.guests[guest].lies_once = true;
    }

    /// Lets time pass.
    pub fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            let guests = self.guests.iter().filter_map(Guest::next_event);
            let next =
                guests.fold(self.host.next_update(self.now).max(self.host_wakes_at), Duration::min);
            let passed = next.clamp(
                self.now + Duration::from_micros(1),
                end.max(self.now + Duration::from_micros(1)),
            ) - self.now;
            self.now += passed;
            self.guests.iter_mut().for_each(|guest| guest.let_pass(passed));
            self.update_host();
            (0..self.guests.len()).for_each(|guest| self.update_guest(guest));
        }
    }

    /// Mends every path, lets the last inputs land, ends the match, and checks all of it:
    ///
    /// - Every machine that is still there caught up and played on, and then came to an end.
    /// - The sealed log, run alone, gives every hash that anyone confirmed.
    /// - Each one-shot was sealed once and in order, but for the last few before a crash or a new world.
    /// - Each predicted event was confirmed or cancelled once, and the confirmed events are the log's.
    pub fn finish(&mut self) -> Result<(), String> {
        for guest in &mut self.guests {
            (guest.path.up_is_cut, guest.path.down_is_cut) = (false, false);
            (guest.is_frozen, guest.is_idle) = (false, true);
        }
        self.run(self.host_wakes_at.saturating_sub(self.now) + Duration::from_secs(10));
        if let Some(stuck) = self.guests.iter().position(|guest| self.is_stuck(guest)) {
            return Err(format!(
                "guest {stuck} is stuck at {:?}",
                self.guests[stuck].client.confirmed()
            ));
        }
        self.host.end(self.now);
        let is_over = |guest: &Guest<S>| guest.is_dead || guest.client.outcome().is_some();
        for _ in 0..700 {
            if self.host.is_finished() && self.guests.iter().all(is_over) {
                return self.record.audit::<S>(&self.guests);
            }
            self.run(Duration::from_secs(1));
        }
        let stuck = self.guests.iter().position(|guest| !is_over(guest));
        Err(stuck.map_or("the host never finished".into(), |guest| {
            format!("guest {guest} never finished")
        }))
    }

    /// Whether a guest is over 3 seconds behind what it may see, or its players are not being heard.
    fn is_stuck(&self, guest: &Guest<S>) -> bool {
        let delay =
            if guest.options.players.is_empty() { self.spectator_delay } else { Duration::ZERO };
        let slack = (delay.as_secs() + 3) * self.host.simulation().tick_rate().per_second() as u64;
        let Some((inputs, _)) = self.log().last().filter(|_| self.log().len() as u64 > slack)
        else {
            return false;
        };
        let is_near = guest
            .client
            .confirmed()
            .is_some_and(|(tick, _)| tick + slack >= self.host.simulation().tick());
        let is_seated = guest
            .client
            .peer()
            .is_some_and(|peer| peer.players().all(|it| inputs.get(it).is_some()));
        let is_heard = guest.inputs.is_empty() || guest.read_at + Duration::from_secs(3) > self.now;
        let is_well =
            is_near && is_seated && is_heard && guest.diary.round() == Some(self.record.round());
        !is_well && !guest.is_dead && guest.client.outcome().is_none()
    }

    fn connect(&mut self, guest: usize) {
        self.links += 1;
        let link = Link(self.links);
        self.guests[guest].connection =
            Some(Connection { link, up: Wire::default(), down: Wire::default() });
        self.host.connected(link, self.now);
    }

    fn drop_connection(&mut self, guest: usize) {
        let link = self.guests[guest].connection.take().map(|connection| connection.link);
        self.dying.extend(link.map(|link| (self.now + IDLE_TIMEOUT, link)));
    }

    fn update_host(&mut self) {
        for guest in &mut self.guests {
            let Some(connection) = &mut guest.connection else { continue };
            while let Some(Some(packet)) = connection.up.take(self.now, guest.path.up_is_cut) {
                self.host.receive(connection.link, &packet, self.now);
            }
        }
        for (_, link) in self.dying.extract_if(.., |dying| dying.0 <= self.now) {
            self.host.disconnected(link, self.now);
        }
        if self.now < self.host_wakes_at {
            return;
        }
        self.host.update(self.now);
        while let Some((link, transmit)) = self.host.poll_transmit() {
            let packet = if let Transmit::Packet(packet) = transmit {
                Some(within_limits(packet))
            } else {
                None
            };
            let mut ends =
                self.guests.iter_mut().filter_map(|it| Some((it.connection.as_mut()?, &it.path)));
            if let Some((connection, path)) = ends.find(|end| end.0.link == link) {
                connection.down.send(packet, self.now, &path.conditions, &mut self.random);
            }
        }
        while let Some(event) = self.host.poll_event() {
            self.news.extend(self.record.note(event));
        }
    }

    fn update_guest(&mut self, index: usize) {
        let guest = &mut self.guests[index];
        while let Some(arrival) =
            guest.connection.as_mut().and_then(|it| it.down.take(self.now, guest.path.down_is_cut))
        {
            match arrival {
                Some(packet) => guest.client.receive(&packet, guest.clock),
                None => {
                    guest.client.closed("it closed the connection");
                    guest.connection = None;
                }
            }
            guest.take_events();
        }
        if guest.is_dead || guest.is_frozen || guest.next_frame > self.now {
            return;
        }
        guest.next_frame = self.now + guest.frame_time;
        let mut read = Vec::new();
        guest.client.update(guest.clock, |simulation, player| {
            let local = read.len() % guest.inputs.len();
            let input = &mut guest.inputs[local];
            *input = if guest.is_idle { S::Input::default() } else { input.held() };
            if !guest.is_idle {
                (self.play)(simulation, player, input, &mut self.random);
            }
            read.push((player, input.clone()));
            input.clone()
        });
        guest.take_events();
        guest.read_at = if read.is_empty() { guest.read_at } else { self.now };
        read.into_iter().for_each(|(player, input)| guest.diary.note_input(player, &input));
        while let Some((mut packet, connection)) =
            guest.client.poll_transmit().zip(guest.connection.as_mut())
        {
            guest.lies_once = guest.lies_once && !spoil_hash(&mut packet, connection.up.bytes == 0);
            connection.up.send(
                Some(within_limits(packet)),
                self.now,
                &guest.path.conditions,
                &mut self.random,
            );
        }
        let is_open = !guest.path.up_is_cut && !guest.path.down_is_cut;
        if guest.client.wants_connection() || guest.client.outcome().is_some() {
            self.drop_connection(index);
        }
        if self.guests[index].client.wants_connection() && is_open {
            self.connect(index);
            self.guests[index].client.reconnected();
        }
    }
}

/// Tells whether the packet was one of hashes.
fn spoil_hash(packet: &mut Packet, is_hello: bool) -> bool {
    let Packet::Message(bytes) = packet else { return false };
    let ([1, _, first, ..], false) = (&mut bytes[..], is_hello) else { return false };
    *first ^= 1;
    true
}

fn within_limits(packet: Packet) -> Packet {
    match &packet {
        Packet::Datagram(bytes) => {
            assert!(bytes.len() <= MAX_DATAGRAM_BYTES, "a datagram is too large")
        }
        Packet::Message(bytes) => {
            assert!(bytes.len() <= MAX_MESSAGE_BYTES, "a message is too large")
        }
    }
    packet
}
