//! A client in one world, in the same seats. It may outlast connections.

use super::clock::Clock;
use super::outbox::Outbox;
use super::timeline::Timeline;
use super::{ClientOptions, ClientStats, Frame, Output, simulates};
use crate::protocol::time::{MILLISECOND, Micros, deadline, tick_time};
use crate::protocol::wire::{
    DATAGRAM_ROOM, FromClient, HISTORY, Inputs, MAX_DELAY, MAX_LEAD, MESSAGE_ROOM, Sealed, Start,
    Stretch, datagram,
};
use crate::{Error, Peer};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Fx, MAX_TICK, Player, Simulation, TickChanges};
use std::collections::VecDeque;

/// Hashes go to the host once this many wait.
const HASH_BATCH: usize = 6;
/// One update confirms at most this many sixtieths of a second, so that catching up does not freeze the caller.
const CATCH_UP: u64 = 120;
/// A client with no new input still sends a datagram once a tick and this have passed.
const HEARTBEAT: Micros = 4 * MILLISECOND;
/// When the inputs of more sixtieths than this are due at once, the game has been away, and only the latest is read.
const MAX_OVERDUE: u64 = 6;

/// With no log for this many, no more inputs are read. If the host has paused they would be for ticks that are not
/// due, and the player would wait for those when it goes on.
const UNHEARD: u64 = 20;

pub(super) struct Session<S: Simulation> {
    pub peer: Peer,
    pub round: u32,
    tenure: u64,
    /// Those of its first and its last snapshot on this connection.
    epochs: Option<(u32, u32)>,
    pub timeline: Timeline<S>,
    clock: Clock,
    outboxes: Vec<Outbox<S::Input>>,
    /// The first tick whose inputs have not been read.
    next_input: u64,
    /// One is due, and may not be read.
    is_held_back: bool,
    /// The ticks of the log after the confirmed one.
    log: VecDeque<TickChanges<S::Input>>,
    /// The host has sent the log as far as this.
    seen_to: u64,
    /// The highest of the host's datagrams, and a bit for each before it that has come.
    serials: (u32, u64),
    hashes: Vec<TickHash>,
    agreed_tick: u64,
    window: u64,
    sent_at: Micros,
    /// A stall is counted once for each tick's time that it lasts. `None` until it has first caught up.
    stall_counted_to: Option<Micros>,
}

impl<S: Simulation> Session<S> {
    pub fn new(simulation: S, start: Start<S::Input>, options: &ClientOptions) -> Session<S> {
        let players = Vec::from_iter(start.peer.players().zip(options.players.iter().cloned()));
        let (mut clock, rate) = (Clock::new(options, start.rate), start.rate);
        clock.lateness = deadline(rate, start.delay.into());
        Session {
            peer: start.peer,
            round: start.round,
            tenure: start.tenure,
            epochs: Some((start.epoch, start.epoch)),
            clock,
            outboxes: players.iter().map(|_| Outbox::default()).collect(),
            next_input: start.first_input.clamp(start.tick, MAX_TICK),
            is_held_back: false,
            log: VecDeque::new(),
            seen_to: start.tick,
            serials: (0, 0),
            hashes: Vec::new(),
            agreed_tick: 0,
            window: if players.is_empty() {
                0
            } else {
                rate.ticks_in_sixtieths(options.prediction_window.into())
            },
            sent_at: -HEARTBEAT - tick_time(rate),
            stall_counted_to: None,
            timeline: Timeline::new(simulation, players, start),
        }
    }

    pub fn is_continued_by(&self, start: &Start<S::Input>) -> bool {
        (self.round, self.tenure, self.peer) == (start.round, start.tenure, start.peer)
    }

    /// Goes to a snapshot. Inputs that the host lacks are still sent, so no one-shot is lost.
    pub fn restart(&mut self, start: Start<S::Input>, state: S::State) {
        self.epochs = Some((self.epochs.map_or(start.epoch, |epochs| epochs.0), start.epoch));
        self.log.clear();
        self.hashes.clear();
        self.timeline.restart(start, state);
    }

    pub fn lose_line(&mut self) {
        (self.epochs, self.serials) = (None, (0, 0));
    }

    pub fn hear_datagram(
        &mut self,
        sealed: Sealed<S::Input>,
        came_at: Micros,
        out: &mut Output<S>,
    ) -> Result<(), Error> {
        let Some((_, epoch)) =
            self.epochs.filter(|epochs| (epochs.0..=epochs.1).contains(&sealed.epoch))
        else {
            return Ok(());
        };
        self.count(sealed.serial, &mut out.stats);
        self.outboxes.iter_mut().for_each(|outbox| outbox.acknowledge(sealed.wants));
        self.clock.note(&sealed, came_at);
        if sealed.epoch == epoch {
            self.timeline.checked_to(sealed.checked_to);
            self.agreed_tick =
                self.agreed_tick.max(sealed.checked_to.min(self.timeline.confirmed().0));
        }
        self.hear_log(sealed.log)
    }

    fn count(&mut self, serial: u32, stats: &mut ClientStats) {
        let (highest, seen) = &mut self.serials;
        if serial > *highest {
            stats.datagrams_lost += u64::from(if *seen == 0 { 1 } else { serial - *highest });
            *seen = seen.checked_shl(serial - *highest).unwrap_or(0);
            *highest = serial;
        }
        if let Some(bit) = 1_u64.checked_shl(*highest - serial).filter(|bit| *seen & bit == 0) {
            *seen |= bit;
            stats.datagrams_lost = stats.datagrams_lost.saturating_sub(1);
            stats.datagrams_received += 1;
        }
    }

    /// A stretch that begins past a gap is dropped. It comes again, after what fills the gap.
    pub fn hear_log(&mut self, stretch: Stretch<S::Input>) -> Result<(), Error> {
        self.seen_to = self.seen_to.max(stretch.end());
        if let Some(known) = self.wants().checked_sub(stretch.first) {
            let known = usize::try_from(known).unwrap_or(usize::MAX);
            self.log.extend(stretch.ticks.into_iter().skip(known));
        }
        match self.log.len() as u64 > self.ticks_in(MAX_DELAY + 2 * HISTORY) {
            true => {
                Err(Error::Protocol("it sent more of the log than any client can be behind".into()))
            }
            false => Ok(()),
        }
    }

    pub fn has_log_to_confirm(&self) -> bool {
        !self.log.is_empty()
    }

    /// Reads each input that is due and sends it, and takes each step that is due.
    pub fn play(
        &mut self,
        now: Micros,
        mut control: impl FnMut(&S, Player) -> S::Input,
        out: &mut Output<S>,
    ) -> Result<(), Error> {
        self.clock.steer(now);
        let mut first_read = None;
        if let Some([inputs_due, steps_due]) = self.clock.due_by(now) {
            self.confirm(steps_due, out);
            let was_away = self.next_input + self.ticks_in(MAX_OVERDUE) < inputs_due
                || self.stall_counted_to.is_none();
            let first =
                self.next_input.max(if was_away { inputs_due.saturating_sub(1) } else { 0 });
            self.is_held_back = false;
            for tick in first..inputs_due {
                if !self.may_read_input(tick) {
                    self.is_held_back = true;
                    break;
                }
                self.next_input = tick;
                self.predict(steps_due.min(self.next_input), out);
                let inputs = Vec::from_iter(
                    self.peer.players().map(|it| control(&self.timeline.simulation, it)),
                );
                self.outboxes
                    .iter_mut()
                    .zip(&inputs)
                    .try_for_each(|(outbox, input)| outbox.push(self.next_input, input))?;
                self.timeline.plan(self.next_input, inputs);
                first_read.get_or_insert(self.next_input);
                self.next_input += 1;
            }
            self.predict(steps_due, out);
            self.count_stall(steps_due, now, out);
        }
        if first_read.is_some() || now - self.sent_at >= self.tick_time() + HEARTBEAT {
            self.sent_at = now;
            self.send_inputs(
                first_read.and_then(|tick| self.clock.due_at(tick)).map_or(now, |due| due[0]),
                out,
            );
        }
        Ok(())
    }

    /// Confirms the last of a world's log. A spectator who is far behind goes on at its own pace.
    pub fn play_out(&mut self, now: Micros, out: &mut Output<S>) {
        self.clock.run_free(self.timeline.tick(), now);
        let due = self.clock.due_by(now).filter(|_| self.clock.lateness > 0);
        self.confirm(due.map_or(MAX_TICK, |due| due[1]), out);
    }

    pub fn next_update(&self, now: Micros) -> Micros {
        let input = self.clock.due_at(self.next_input).filter(|_| !self.is_held_back);
        let can_step = self.has_log_to_confirm() || self.timeline.lead() < self.window;
        let step = self.clock.due_at(self.timeline.tick()).filter(|_| can_step);
        let is_behind = self.has_log_to_confirm() && self.timeline.lead() > 0;
        let times = [input.map(|due| due[0]), step.map(|due| due[1]), is_behind.then_some(now)];
        times.into_iter().flatten().fold(self.sent_at + self.tick_time() + HEARTBEAT, Micros::min)
    }

    pub fn frame(&mut self, now: Micros, smoothing: Micros) -> Frame<'_> {
        let shown_at =
            self.timeline.shown_tick().checked_sub(1).and_then(|tick| self.clock.due_at(tick));
        let tick = self.tick_time();
        let past = shown_at.map_or(tick, |due| (now - due[1]).clamp(0, tick));
        self.timeline.frame(Fx::from(past as i32) / tick as i32, now, smoothing)
    }

    pub fn gauges(&self, stats: ClientStats) -> ClientStats {
        ClientStats {
            predicted_ticks: self.timeline.lead(),
            agreed_tick: self.agreed_tick,
            ..self.clock.gauges(stats)
        }
    }

    /// Before a goodbye.
    pub fn wind_up(&mut self, out: &mut Output<S>) {
        self.timeline.give_up_guesses(out);
        self.send_hashes(out);
        for (local, outbox) in self.outboxes.iter_mut().enumerate() {
            while outbox.backlog() > 0 {
                let track = outbox.track(local, MESSAGE_ROOM);
                outbox.acknowledge(track.end);
                out.send(&FromClient::Inputs(track));
            }
        }
    }

    fn confirm(&mut self, steps_due: u64, out: &mut Output<S>) {
        let wanted = steps_due.max(self.timeline.tick()) - self.timeline.confirmed().0;
        let wanted = wanted.min(self.ticks_in(CATCH_UP));
        let ticks = self.log.drain(..self.log.len().min(wanted as usize));
        self.timeline
            .confirm(ticks, out, |hash| self.hashes.extend(simulates::<S>().then_some(hash)));
        if self.hashes.len() >= HASH_BATCH {
            self.send_hashes(out);
        }
    }

    /// Nothing is guessed while the log is ahead.
    fn predict(&mut self, to: u64, out: &mut Output<S>) {
        while self.timeline.tick() < to
            && self.timeline.lead() < self.window
            && !self.has_log_to_confirm()
        {
            self.timeline.predict(out);
        }
    }

    fn may_read_input(&self, tick: u64) -> bool {
        let has_room = |outbox: &Outbox<_>| (outbox.backlog() as u64) < self.ticks_in(MAX_LEAD);
        let is_near = tick < self.timeline.confirmed().0 + self.ticks_in(MAX_LEAD);
        let is_heard = tick < self.wants() + 2 * self.clock.slowest_trip() + self.ticks_in(UNHEARD);
        is_near && is_heard && !self.outboxes.is_empty() && self.outboxes.iter().all(has_room)
    }

    fn count_stall(&mut self, steps_due: u64, now: Micros, out: &mut Output<S>) {
        let is_waiting = self.timeline.tick() < steps_due && !self.has_log_to_confirm();
        match self.stall_counted_to {
            None if self.timeline.tick() >= steps_due => self.stall_counted_to = Some(now),
            Some(counted_to) if is_waiting && now >= counted_to && !self.outboxes.is_empty() => {
                out.stats.stalls += 1;
                self.stall_counted_to = Some(now + self.tick_time());
            }
            _ => {}
        }
    }

    fn tick_time(&self) -> Micros {
        tick_time(self.clock.rate)
    }

    fn ticks_in(&self, sixtieths: u64) -> u64 {
        self.clock.rate.ticks_in_sixtieths(sixtieths)
    }

    fn wants(&self) -> u64 {
        self.timeline.confirmed().0 + self.log.len() as u64
    }

    fn send_inputs(&self, sent_at: Micros, out: &mut Output<S>) {
        let Some((_, epoch)) = self.epochs else { return };
        let (wants, tracks) = (self.wants(), self.outboxes.iter().enumerate());
        let tracks = tracks.map(|(local, outbox)| Some(outbox.track(local, DATAGRAM_ROOM)));
        for track in tracks.chain(self.outboxes.is_empty().then_some(None)) {
            out.packets.push_back(datagram(&Inputs {
                epoch,
                sent_at,
                wants,
                has_gap: wants < self.seen_to,
                track,
            }));
        }
    }

    fn send_hashes(&mut self, out: &mut Output<S>) {
        let hashes = std::mem::take(&mut self.hashes);
        if self.epochs.is_some() && !hashes.is_empty() {
            out.send(&FromClient::Hashes(hashes));
        }
    }
}
