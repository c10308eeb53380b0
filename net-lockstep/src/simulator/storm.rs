//! A match in which everything goes wrong, chosen by a seed.

use super::Network;
use crate::{ClientOptions, Conditions, Error, HostOptions, HostStats};
use ninepin_fixed::{Fx, Player, Profile, Random, Simulation, fx};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// Something may happen this often.
const BEAT: Duration = Duration::from_millis(100);

/// What went wrong in a [`storm`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("seed {seed}: {why}")]
#[non_exhaustive]
pub struct Failure {
    /// The same seed fails the same way.
    pub seed: u64,
    /// What was wrong.
    pub why: String,
}

/// What a [`storm`] held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The host's counts.
    pub host: HostStats,
    /// Those of the clients that ran last.
    pub rollbacks: u64,
    /// The same.
    pub reconnections: u64,
    /// How many processes were killed.
    pub crashes: u64,
}

/// Plays a match for `time`, through loss, bursts, delay, jitter, reordering, duplication, one-way
/// partitions, clock drift, pauses, crashes, rejoins, healings and new worlds. Then it checks all that [`Network::finish`] does,
/// and that nothing panicked or went out of sync. `play` is as for [`Network::new`].
pub fn storm<S: Simulation>(
    setup: &[u8],
    seed: u64,
    time: Duration,
    play: impl FnMut(&S, Player, &mut S::Input, &mut Random),
) -> Result<Summary, Failure> {
    let run = || {
        let mut random = Random::new(!seed);
        let mut options = HostOptions {
            seed: Some(seed),
            wait_for_players: random.below(3) as usize,
            ..HostOptions::default()
        };
        options.spectator_delay = Duration::from_secs([0, 0, 1, 5][random.below(4) as usize]);
        options.hold_seat = Duration::from_secs([0, 3, 30, 30][random.below(4) as usize]);
        let network =
            Network::new(setup, seed, options, play).map_err(|error| error.to_string())?;
        Storm { network, random, setup, later: Vec::new(), crashes: 0, lies: 0 }.rage(time)
    };
    let outcome = catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(|text| &**text).or(panic.downcast_ref().copied());
        Err(format!("it panicked: {}", text.unwrap_or("with no message")))
    });
    outcome.map_err(|why| Failure { seed, why })
}

struct Storm<'a, S: Simulation> {
    network: Network<'a, S>,
    random: Random,
    setup: &'a [u8],
    /// When each trouble ends, and whose it is.
    later: Vec<(Duration, usize, Mend)>,
    crashes: u64,
    lies: u64,
}

enum Mend {
    Path,
    Thaw,
    Restart,
}

impl<S: Simulation> Storm<'_, S> {
    fn rage(mut self, time: Duration) -> Result<Summary, String> {
        for k in 0..2 + self.random.below(3) {
            self.join(k < 2).map_err(|error| error.to_string())?;
        }
        while self.network.now() < time {
            self.network.run(BEAT);
            self.mend(self.network.now()).map_err(|error| error.to_string())?;
            if self.random.chance(fx!(0.03)) {
                self.strike().map_err(|error| error.to_string())?;
            }
        }
        self.mend(Duration::MAX).map_err(|error| error.to_string())?;
        self.network.finish()?;
        if self.network.host.stats().desyncs > self.lies {
            return Err("the host found a desync where there was none".into());
        }
        let mut summary = Summary {
            host: self.network.host.stats(),
            crashes: self.crashes,
            ..Summary::default()
        };
        for (index, guest) in
            self.network.guests.iter().enumerate().filter(|guest| !guest.1.is_dead)
        {
            if let Some(Err(error)) = guest.client.outcome() {
                return Err(format!("guest {index} ended with an error: {error}"));
            }
            summary.rollbacks += guest.client.stats().rollbacks;
            summary.reconnections += guest.client.stats().reconnections;
        }
        Ok(summary)
    }

    fn conditions(&mut self) -> Conditions {
        let random = &mut self.random;
        let mut up_to =
            |most: Fx| random.between(Fx::ZERO, most) * random.between(Fx::ZERO, Fx::ONE);
        let (round_trip, jitter) = (up_to(fx!(600)).floor() as u64, up_to(fx!(120)).floor() as u64);
        Conditions {
            burst: up_to(fx!(0.9)),
            duplication: up_to(fx!(0.2)),
            ..Conditions::new(round_trip, jitter, up_to(fx!(0.25)))
        }
    }

    fn join(&mut self, must_play: bool) -> Result<(), Error> {
        let (conditions, random) = (self.conditions(), &mut self.random);
        let count = [0, 1, 1, 1, 1, 2, 3][random.below(7) as usize].max(must_play.into());
        let mut options =
            ClientOptions { reconnect_for: Duration::from_secs(120), ..ClientOptions::default() };
        options.players = (0..count).flat_map(|team| Profile::new("guest", team)).collect();
        options.prediction_window = [0, 8, 45, 45, 45][random.below(5) as usize];
        options.input_delay = random.below(3)..=2 + random.below(5);
        let guest = self.network.join(conditions, options)?;
        guest.drift = random.below(20_000) as i32 - 10_000;
        guest.frame_time = Duration::from_micros(6_000 + u64::from(random.below(30_000)));
        Ok(())
    }

    fn strike(&mut self) -> Result<(), ninepin_fixed::StartError> {
        let index = self.random.below(self.network.guests.len() as u32) as usize;
        let longest = [500, 3_000, 12_000][self.random.below(3) as usize];
        let until = self.network.now() + Duration::from_millis(self.random.below(longest).into());
        let (conditions, now) = (self.conditions(), self.network.now());
        let guest = &mut self.network.guests[index];
        if guest.is_dead || guest.has_left {
            return Ok(());
        }
        match self.random.below(24) {
            0..6 => {
                let way = self.random.below(3);
                (guest.path.up_is_cut, guest.path.down_is_cut) = (way != 0, way != 1);
                self.later.push((until, index, Mend::Path));
            }
            6..9 => {
                guest.is_frozen = true;
                self.later.push((until, index, Mend::Thaw));
            }
            9..11 => {
                self.network.crash(index);
                self.crashes += 1;
                self.later.extend(self.random.chance(fx!(0.8)).then_some((
                    until,
                    index,
                    Mend::Restart,
                )));
            }
            11..13 => self.network.break_connection(index),
            13..16 => guest.path.conditions = conditions,
            16..18 => self.join(false)?,
            18 if index >= 2 && self.later.iter().all(|later| later.1 != index) => {
                self.network.leave(index)
            }
            20..23 if self.lies < 4 => {
                self.network.feign_desync(index);
                self.lies += 1;
            }
            20..24 => self.network.pause_host((until - now) / 3),
            _ => {
                self.network.queue_world(self.setup)?;
                self.network.host.end_world(now);
            }
        }
        Ok(())
    }

    fn mend(&mut self, by: Duration) -> Result<(), Error> {
        for (_, index, mend) in self.later.extract_if(.., |later| later.0 <= by) {
            let guest = &mut self.network.guests[index];
            match mend {
                Mend::Path => (guest.path.up_is_cut, guest.path.down_is_cut) = (false, false),
                Mend::Thaw => guest.is_frozen = false,
                Mend::Restart => self.network.restart(index)?,
            }
        }
        Ok(())
    }
}
