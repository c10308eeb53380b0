//! When to read each input, so that it reaches the host just before its deadline, and when to show its step.

use super::{ClientOptions, ClientStats};
use crate::protocol::time::{
    MILLISECOND, Micros, SECOND, SIXTIETH, bounded, deadline, duration, tick_time, ticks_due,
};
use crate::protocol::wire::Sealed;
use ninepin_fixed::TickRate;
use std::collections::VecDeque;

/// Two seconds' worth at 60 Hz.
const SAMPLES: usize = 120;
/// What is in a lost datagram rides in the next, a tick later, and should still be in time by this much.
const SPARE: Micros = 2 * MILLISECOND;
/// A packet this much slower than the median is a hiccup, and not jitter to allow for.
const MAX_JITTER: Micros = 100 * MILLISECOND;
/// The pace changes by at most one part in this many.
const STEERING: Micros = 20;
/// A clock further out than this is set, not steered.
const MAX_STEERED: Micros = SECOND / 4;
/// A rollback this deep is hardly seen, so no input is delayed to shorten it.
const UNSEEN: Micros = 4 * SIXTIETH;

/// One direction's recent packets: for each, the time of arrival less the time of sending, by two clocks.
#[derive(Default)]
struct Trips {
    samples: VecDeque<Micros>,
    median: Micros,
    slowest: Micros,
}

impl Trips {
    fn note(&mut self, trip: Micros) {
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(bounded(trip));
        let mut samples = [0; SAMPLES];
        samples.iter_mut().zip(&self.samples).for_each(|(to, from)| *to = *from);
        let count = self.samples.len();
        let (_, &mut median, slower) = samples[..count].select_nth_unstable((count - 1) / 2);
        let slowest = slower.iter().max().map_or(median, |slowest| *slowest);
        (self.median, self.slowest) = (median, slowest.min(median + MAX_JITTER));
    }
}

/// Each offset takes local time to the host's.
#[derive(Clone, Copy)]
struct Offsets {
    /// To the time by which a packet sent now has surely come.
    send: Micros,
    /// To the time that is shown now.
    show: Micros,
}

pub(super) struct Clock {
    pub rate: TickRate,
    up: Trips,
    down: Trips,
    /// When tick 0 is due at the host.
    origin: Option<Micros>,
    offsets: Option<Offsets>,
    steered_at: Micros,
    /// The least and the most input delay. With `None` nothing is predicted, and ticks show as they come.
    delays: Option<(Micros, Micros)>,
    /// How late the host sends the log.
    pub lateness: Micros,
}

impl Clock {
    pub fn new(options: &ClientOptions, rate: TickRate) -> Clock {
        let predicts = options.prediction_window > 0 && !options.players.is_empty();
        let time = |sixtieths: &u32| Micros::from(*sixtieths) * SIXTIETH;
        Clock {
            rate,
            up: Trips::default(),
            down: Trips::default(),
            origin: None,
            offsets: None,
            steered_at: 0,
            delays: predicts
                .then(|| (time(options.input_delay.start()), time(options.input_delay.end()))),
            lateness: 0,
        }
    }

    pub fn note<I>(&mut self, sealed: &Sealed<I>, came_at: Micros) {
        sealed.echo.into_iter().for_each(|echo| self.up.note(echo));
        self.down.note(came_at.saturating_sub(sealed.sent_at));
        self.origin = self.origin.max(sealed.origin.map(bounded));
    }

    pub fn steer(&mut self, now: Micros) {
        let most = (now - std::mem::replace(&mut self.steered_at, now)).max(0) / STEERING;
        if self.up.samples.is_empty() {
            return;
        }
        let toward = |offset: Option<Micros>, target: Micros| match offset {
            Some(offset) if (target - offset).abs() <= MAX_STEERED => {
                target.clamp(offset - most, offset + most)
            }
            _ => target,
        };
        let margin = tick_time(self.rate) + SPARE;
        let (sent, heard) = (self.up.slowest + margin, -self.down.slowest - margin - self.lateness);
        let (send, show) =
            (toward(self.offsets.map(|it| it.send), sent), self.offsets.map(|it| it.show));
        let show = match self.delays {
            Some((least, most)) => {
                let delay = (sent - heard - margin - UNSEEN).clamp(least, most);
                toward(show, sent - delay).clamp(send - most, send - least)
            }
            None => toward(show, heard).min(send),
        };
        self.offsets = Some(Offsets { send, show });
    }

    /// With no host to go by any more, it shows a tick now unless it is running already.
    pub fn run_free(&mut self, tick: u64, now: Micros) {
        if self.origin.is_none() || self.offsets.is_none() {
            (self.origin, self.offsets) = (
                Some(now - deadline(self.rate, tick)),
                Some(Offsets { send: self.lateness, show: 0 }),
            );
        }
    }

    /// The round trip of the slowest packets, in ticks.
    pub fn slowest_trip(&self) -> u64 {
        ticks_due(self.rate, self.up.slowest + self.down.slowest)
    }

    /// For how many ticks the inputs are due, and for how many the steps.
    pub fn due_by(&self, now: Micros) -> Option<[u64; 2]> {
        let (Offsets { send, show }, origin) = (self.offsets?, self.origin?);
        Some([send, show].map(|offset| ticks_due(self.rate, now + offset - origin)))
    }

    /// The local times at which a tick's input is due, and its step.
    pub fn due_at(&self, tick: u64) -> Option<[Micros; 2]> {
        let (Offsets { send, show }, origin) = (self.offsets?, self.origin?);
        Some([send, show].map(|offset| origin + deadline(self.rate, tick) - offset))
    }

    pub fn gauges(&self, stats: ClientStats) -> ClientStats {
        let Some(Offsets { send, show }) = self.offsets else { return stats };
        let round_trip = self.up.median + self.down.median;
        ClientStats {
            round_trip: duration(round_trip),
            jitter: duration(self.up.slowest + self.down.slowest - round_trip),
            input_delay: duration(send - show - self.lateness),
            ..stats
        }
    }
}
