//! The host: it orders everyone's inputs, and simulates them to referee hashes and serve snapshots.

mod admit;
mod api;
mod budget;
mod feed;
mod log;
mod member;
mod referee;
mod round;
mod seat;

pub use api::{Evidence, HostEvent, HostOptions, HostStats, Link, Transmit};

use super::time::{Micros, SECOND, SIXTIETH, deadline, duration, micros, tick_time, ticks_due};
use super::wire::{FromHost, message};
use super::{MAX_MESSAGE_BYTES, Packet, Secret};
use budget::Budget;
use member::Member;
use ninepin_fixed::{MAX_TICK, Player, Simulation, TickInputs};
use round::Round;
use seat::Seat;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// A host further behind than this slows the match down, and does not rush through the ticks.
const MAX_BACKLOG: Micros = SECOND / 4;
/// From when the players are ready to the first tick, so that their first inputs are in time.
const COUNTDOWN: Micros = SECOND / 2;
/// How long players have to load the next world before it starts without them.
const LOADING: Micros = 10 * SECOND;
/// How long clients have to check in their last hashes when the match ends.
const LAST_CALL: Micros = 10 * SECOND;

type Watch<'a, S> = &'a mut dyn FnMut(&S, &TickInputs<<S as Simulation>::Input>);

/// The host's side of the protocol.
pub struct Host<S: Simulation> {
    round: Round<S>,
    queue: VecDeque<(S, Vec<u8>)>,
    secret: Secret,
    options: HostOptions,

    stage: Stage,
    seats: BTreeMap<Player, Seat<S::Input>>,
    /// How often seats have been taken.
    tenures: u64,
    /// Those who have yet to say hello, with when they connected.
    strangers: BTreeMap<Link, Micros>,
    members: BTreeMap<Link, Member<S>>,
    /// Each costs a stretch of simulation and a state, so no client may cause them at will.
    inquiries: Budget,
    /// When members were last sent datagrams.
    fed_at: Micros,
    out: Output<S::Input>,
}

#[derive(Clone, Copy)]
enum Stage {
    /// Waiting for the first world's players, or for a while for those of a later one.
    Gathering {
        until: Option<Micros>,
    },
    /// Match time is the time since `origin`.
    Playing {
        origin: Micros,
    },
    Ending {
        since: Micros,
    },
}

#[derive(Default)]
struct Output<I> {
    transmits: VecDeque<(Link, Transmit)>,
    events: VecDeque<HostEvent<I>>,
    stats: HostStats,
}

impl<I: serde::Serialize> Output<I> {
    fn send(&mut self, link: Link, content: &FromHost<I>) {
        self.transmits.push_back((link, Transmit::Packet(message(content))));
    }
}

impl<S: Simulation> Host<S> {
    /// A host for a simulation that was started from `setup`. Clients must know the secret.
    pub fn new(simulation: S, setup: &[u8], secret: Secret, options: HostOptions) -> Host<S> {
        Host {
            round: Round::new(0, simulation, setup, options.spectator_delay),
            queue: VecDeque::new(),
            secret,
            options,
            stage: Stage::Gathering { until: None },
            seats: BTreeMap::new(),
            tenures: 0,
            strangers: BTreeMap::new(),
            members: BTreeMap::new(),
            inquiries: Budget::new(10 * SECOND, 4),
            fed_at: -SIXTIETH,
            out: Output::default(),
        }
    }

    /// The simulation, after the last sealed tick.
    pub fn simulation(&self) -> &S {
        &self.round.simulation
    }

    /// The counts so far.
    pub fn stats(&self) -> HostStats {
        let (players, spectators) = (self.seats.len() as u64, self.spectators() as u64);
        HostStats { players, spectators, ..self.out.stats }
    }

    /// Takes a packet, with the time that it came.
    pub fn receive(&mut self, link: Link, packet: &Packet, came_at: Duration) {
        let (now, is_stranger) = (micros(came_at), self.strangers.contains_key(&link));
        let heard = match packet {
            Packet::Datagram(bytes) => self.hear_datagram(link, bytes, now),
            Packet::Message(_) if !is_stranger && !self.members.contains_key(&link) => Ok(()),
            Packet::Message(bytes) if bytes.len() > MAX_MESSAGE_BYTES => {
                Err("a message is past the limit, 64 KiB".into())
            }
            Packet::Message(bytes) if is_stranger => self.hear_hello(link, bytes),
            Packet::Message(bytes) => self.hear_message(link, bytes, now),
        };
        heard.unwrap_or_else(|refusal| self.refuse(link, refusal));
    }

    /// Seals and takes every step that is due, and sends each client what it lacks.
    pub fn update(&mut self, now: Duration) {
        self.update_with(now, |_, _| ());
    }

    /// The same, with `watch` shown the simulation after each step and that step's inputs, as a recorder needs them. All
    /// the steps of one update are of one world.
    pub fn update_with(&mut self, now: Duration, mut watch: impl FnMut(&S, &TickInputs<S::Input>)) {
        let now = micros(now);
        self.close_silent_strangers(now);
        self.free_abandoned_seats(now);
        self.give_up_inquiries(now);
        match self.stage {
            Stage::Gathering { until } => self.gather(until, now, &mut watch),
            Stage::Playing { origin } => self.play(origin, now, &mut watch),
            Stage::Ending { since } if now - since > LAST_CALL => {
                Vec::from_iter(self.members.keys().copied())
                    .into_iter()
                    .for_each(|link| self.close(link));
            }
            Stage::Ending { .. } => {}
        }
        if now - self.fed_at >= 2 * tick_time(self.round.rate())
            && !matches!(self.stage, Stage::Ending { .. })
        {
            self.feed(now, now);
        }
    }

    /// When to call [`Host::update`] next, unless a packet comes first.
    pub fn next_update(&self, now: Duration) -> Duration {
        match self.stage {
            Stage::Playing { origin } => duration(
                (origin + deadline(self.round.rate(), self.round.log.open()))
                    .min(self.fed_at + 2 * tick_time(self.round.rate())),
            ),
            Stage::Gathering { .. } | Stage::Ending { .. } => now + duration(SIXTIETH),
        }
    }

    /// Adds a world to play when those before it have ended. Clients keep their connections and seats.
    pub fn queue_world(&mut self, simulation: S, setup: &[u8]) {
        self.queue.push_back((simulation, setup.into()));
    }

    /// Goes on to the next world of the queue, or with none [ends](Host::end) the match.
    pub fn end_world(&mut self, now: Duration) {
        let next = self.queue.pop_front().filter(|_| !matches!(self.stage, Stage::Ending { .. }));
        let Some((simulation, setup)) = next else { return self.end(now) };
        self.send_rest_of_log();
        let number = self.round.number.wrapping_add(1);
        self.round = Round::new(number, simulation, &setup, self.options.spectator_delay);
        self.seats.retain(|_, seat| seat.renew());
        self.members.values_mut().for_each(Member::leave_round);
        self.stage = Stage::Gathering { until: Some(micros(now) + LOADING) };
        tracing::info!(world = number, "the next world has begun");
        self.out.events.push_back(HostEvent::NextWorld);
    }

    /// Ends the match. Go on updating until it [is finished](Host::is_finished), so that every
    /// client reaches the last tick and has its hashes checked.
    pub fn end(&mut self, now: Duration) {
        if !matches!(self.stage, Stage::Ending { .. }) {
            tracing::info!(tick = self.round.log.open(), "the match is ending");
            self.stage = Stage::Ending { since: micros(now) };
            for link in Vec::from_iter(self.strangers.keys().copied()) {
                self.refuse(link, "the match is over".into());
            }
            self.send_last_words();
        }
    }

    /// Whether the match has ended and every client has gone.
    pub fn is_finished(&self) -> bool {
        matches!(self.stage, Stage::Ending { .. }) && self.members.is_empty()
    }

    /// The next thing for the transport to do.
    pub fn poll_transmit(&mut self) -> Option<(Link, Transmit)> {
        self.out.transmits.pop_front()
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<HostEvent<S::Input>> {
        self.out.events.pop_front()
    }

    fn gather(&mut self, until: Option<Micros>, now: Micros, watch: Watch<S>) {
        let ready = self.members.values().filter(|member| member.is_in_round());
        let ready = Vec::from_iter(ready.flat_map(|member| member.peer.players()));
        let are_enough = match until {
            None => ready.len() >= self.options.wait_for_players,
            Some(until) => {
                now >= until
                    || ready.len()
                        >= self
                            .members
                            .values()
                            .filter(|it| !it.has_left)
                            .map(|it| it.peer.count())
                            .sum::<usize>()
            }
        };
        if are_enough {
            self.seats
                .iter_mut()
                .filter(|seat| ready.contains(seat.0))
                .for_each(|seat| seat.1.sit());
            let countdown = if ready.is_empty() { 0 } else { COUNTDOWN };
            self.play(
                now + countdown - deadline(self.round.rate(), self.round.log.open()),
                now,
                watch,
            );
        }
    }

    fn play(&mut self, origin: Micros, now: Micros, watch: Watch<S>) {
        let (open, last) = (
            self.round.log.open(),
            self.options.end_at(self.round.rate()).unwrap_or(MAX_TICK).min(MAX_TICK),
        );
        let origin = origin.max(now - deadline(self.round.rate(), open) - MAX_BACKLOG);
        self.stage = Stage::Playing { origin };
        while self.round.log.open() < last.min(ticks_due(self.round.rate(), now - origin)) {
            self.seal();
            watch(&self.round.simulation, self.round.log.last());
        }
        if self.round.log.open() >= last {
            self.end_world(duration(now));
        } else if self.round.log.open() > open {
            let needed = self.members.values().filter_map(Member::oldest_unchecked);
            let for_spectators = self.round.log.open().saturating_sub(self.round.delay);
            self.round.forget_before(needed.fold(for_spectators, u64::min));
            self.feed(origin + deadline(self.round.rate(), open), now);
        }
    }

    fn seal(&mut self) {
        let (tick, mut inputs) = (self.round.log.open(), self.round.log.last().next());
        if let Some(seed) = self.options.seed.filter(|_| tick == self.round.first_tick) {
            inputs.set_seed(seed.wrapping_add(self.round.number.into()));
        }
        let (stats, rate) = (&mut self.out.stats, self.round.rate());
        self.seats.retain(|&player, seat| match seat.seal(tick, rate) {
            Some(input) => {
                inputs.set_as(player, &seat.profile, input);
                stats.inputs += 1;
                stats.inputs_replaced += u64::from(seat.known_to() <= tick);
                true
            }
            None => {
                inputs.remove(player);
                !seat.is_spent()
            }
        });
        stats.ticks += 1;
        let hash = self.round.step(inputs.clone());
        self.out.events.push_back(HostEvent::Sealed { tick: tick + 1, inputs, hash });
    }
}
