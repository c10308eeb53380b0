//! A client between its welcome and its goodbye.

use super::clock::Clock;
use super::outbox::Outbox;
use super::timeline::Timeline;
use super::{ClientOptions, Output, Prepare};
use crate::protocol::Packet;
use crate::protocol::time::{MILLISECOND, Micros, TICK};
use crate::protocol::wire::{FromClient, HISTORY_TICKS, MAX_LEAD_TICKS, Sealed, Stretch, Welcome};
use crate::{Error, Peer};
use ninepin_fixed::state::{TickHash, from_bytes, to_bytes};
use ninepin_fixed::{MAX_TICK, Player, Simulation, TickChanges};
use std::collections::VecDeque;

/// Hashes go to the host once this many wait.
const HASH_BATCH: usize = 6;
/// One update confirms at most this many ticks, so that catching up does not freeze the caller.
const CATCH_UP: usize = 120;
/// A client with no new input still sends a datagram this often.
const HEARTBEAT: Micros = TICK + 4 * MILLISECOND;

pub(super) struct Session<S: Simulation> {
    pub timeline: Timeline<S>,
    clock: Clock,
    outbox: Outbox<S::Input>,
    /// The ticks of the log after the confirmed one.
    log: VecDeque<TickChanges<S::Input>>,
    hashes: Vec<TickHash>,
    window: usize,
    sent_at: Micros,
    /// A stall is counted once for each tick's time that it lasts.
    stall_counted_to: Micros,
}

impl<S: Simulation> Session<S> {
    pub fn new(
        welcome: Welcome<S::Input>,
        options: &ClientOptions,
        prepare: Prepare<S>,
        now: Micros,
    ) -> Result<Session<S>, Error> {
        let broken = Error::Protocol;
        let mut simulation = S::start(&welcome.setup)
            .map_err(|error| broken(format!("its world cannot be started: {error}")))?;
        let state: S::State = from_bytes(&welcome.state)
            .map_err(|error| broken(format!("its snapshot cannot be read: {error}")))?;
        simulation.restore(&state);
        if simulation.hash() != welcome.hash || simulation.tick() > MAX_TICK {
            return Err(broken("its snapshot does not have the hash that it gave".into()));
        }
        prepare(&mut simulation, welcome.player.map_or(Peer::Spectator, Peer::Player));
        Ok(Session {
            timeline: Timeline::new(simulation, welcome.player, welcome.inputs),
            clock: Clock::new(welcome.echo, now),
            outbox: Outbox::default(),
            log: VecDeque::new(),
            hashes: Vec::new(),
            window: options.prediction_window.clamp(1, MAX_LEAD_TICKS as usize),
            sent_at: now - HEARTBEAT,
            stall_counted_to: now,
        })
    }

    pub fn hear_datagram(&mut self, sealed: Sealed<S::Input>) -> Result<(), Error> {
        self.outbox.acknowledge(sealed.wants);
        sealed.echo.into_iter().for_each(|echo| self.clock.note(echo));
        self.hear_log(sealed.log)
    }

    /// A stretch that begins past a gap is dropped. It comes again, after what fills the gap.
    pub fn hear_log(&mut self, stretch: Stretch<S::Input>) -> Result<(), Error> {
        if let Some(known) = self.wants().checked_sub(stretch.first) {
            let known = usize::try_from(known).unwrap_or(usize::MAX);
            self.log.extend(stretch.ticks.into_iter().skip(known));
        }
        match self.log.len() > 2 * HISTORY_TICKS {
            true => Err(Error::HostLost("this client is more than two minutes behind it".into())),
            false => Ok(()),
        }
    }

    pub fn has_log_to_confirm(&self) -> bool {
        !self.log.is_empty()
    }

    pub fn confirm(&mut self, out: &mut Output<S>) {
        let ticks = self.log.drain(..self.log.len().min(CATCH_UP));
        self.timeline.confirm(ticks, &mut out.stats, |hash, event| {
            self.hashes.push(hash);
            out.events.push_back(event);
        });
        if self.hashes.len() >= HASH_BATCH {
            self.send_hashes(out);
        }
    }

    /// Takes each step that is due, with an input from `control`, and sends those inputs.
    pub fn play(
        &mut self,
        now: Micros,
        mut control: impl FnMut(&S, Player) -> S::Input,
        out: &mut Output<S>,
    ) -> Result<(), Error> {
        self.clock.steer(now);
        let before = self.timeline.tick();
        while let Some(player) = self.player_due(now) {
            if self.is_stalled() {
                if now >= self.stall_counted_to {
                    out.stats.stalls += 1;
                    self.stall_counted_to = now + TICK;
                }
                break;
            }
            if self.is_too_late_to_join(now) {
                self.timeline.predict(None);
                continue;
            }
            let input = control(&self.timeline.simulation, player);
            self.outbox.push(self.timeline.tick(), &input)?;
            self.timeline.predict(Some(input));
        }
        if self.timeline.tick() > before || now - self.sent_at >= HEARTBEAT {
            self.sent_at = now;
            let datagram = self.outbox.datagram(self.wants(), now);
            out.packets.push_back(Packet::Datagram(to_bytes(&datagram)));
        }
        Ok(())
    }

    pub fn next_update(&self, now: Micros) -> Micros {
        let heartbeat = self.sent_at + HEARTBEAT;
        match self.timeline.player() {
            _ if self.has_log_to_confirm() => now,
            Some(_) if !self.is_stalled() => self.clock.due(self.timeline.tick()).min(heartbeat),
            _ => heartbeat,
        }
    }

    pub fn say_goodbye(&mut self, out: &mut Output<S>) {
        self.timeline.roll_back();
        self.send_hashes(out);
        out.packets.push_back(Packet::Message(to_bytes(&FromClient::Goodbye)));
    }

    /// The player, if a step is due. None is while the log is ahead: its input would be stale.
    fn player_due(&self, now: Micros) -> Option<Player> {
        let is_due = self.clock.due(self.timeline.tick()) <= now && !self.has_log_to_confirm();
        self.timeline.player().filter(|_| is_due)
    }

    /// A player joins on the first tick that its input can reach in time, or else on the last that
    /// the window allows.
    fn is_too_late_to_join(&self, now: Micros) -> bool {
        !self.outbox.has_begun()
            && self.clock.due(self.timeline.tick() + 1) <= now
            && self.timeline.lead() + 1 < self.window
    }

    fn is_stalled(&self) -> bool {
        self.timeline.lead() >= self.window || self.outbox.backlog() >= MAX_LEAD_TICKS as usize
    }

    fn wants(&self) -> u64 {
        self.timeline.confirmed().0 + self.log.len() as u64
    }

    fn send_hashes(&mut self, out: &mut Output<S>) {
        let hashes = FromClient::Hashes(std::mem::take(&mut self.hashes));
        out.packets.push_back(Packet::Message(to_bytes(&hashes)));
    }
}
