//! A client's part in a match, as `join`, `demo` and `host --bot` play it.

use super::hands::Hands;
use super::{rates, status};
use crate::check::Desync;
use crate::cli::args::Global;
use crate::cli::progress::Progress;
use crate::cli::{Failure, Report};
use crate::net::{Client, ClientEvent, ClientStats, Peer};
use crate::state::TickHash;
use crate::{AnyMatch, Simulation};
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub(super) struct Playing {
    pub client: Client<AnyMatch>,
    pub progress: Option<Progress>,
    /// How long the ticks that have been confirmed took, in all worlds.
    pub time_played: Duration,
    hands: Hands,
    prepared: mpsc::Receiver<Result<(), Failure>>,
    began: Instant,
    desync: Option<Desync>,
}

/// How it went.
pub(super) struct Played {
    pub peer: Peer,
    pub tick: u64,
    pub hash: TickHash,
    pub stats: ClientStats,
    /// Bytes a second, up and down.
    pub rates: [u64; 2],
    pub desync: Option<Desync>,
}

impl Playing {
    pub fn new(
        mut client: Client<AnyMatch>,
        hands: Hands,
        settings: impl Fn(Peer) -> Global + Send + 'static,
    ) -> Playing {
        let (tell, prepared) = mpsc::channel();
        client.on_welcome(move |game, peer| drop(tell.send(settings(peer).apply(game))));
        Playing {
            client,
            progress: None,
            time_played: Duration::ZERO,
            hands,
            prepared,
            began: Instant::now(),
            desync: None,
        }
    }

    pub fn update(&mut self) -> Result<(), Failure> {
        self.client.update(|game, player| self.hands.input(game, player));
        self.prepared.try_iter().try_for_each(|outcome| outcome)?;
        while let Some(event) = self.client.poll_event() {
            let news = match event {
                ClientEvent::Welcomed { peer, .. } => {
                    self.client.simulation().map(|game| self.hands.begin(game)).transpose()?;
                    format!("joined as {peer}")
                }
                ClientEvent::Desync(found) => {
                    self.desync.get_or_insert(Desync::of_hashes(
                        found.tick,
                        found.host,
                        found.client,
                    ));
                    format!("out of sync from tick {}", found.tick)
                }
                ClientEvent::Restored { tick, .. } => {
                    format!("restored from the host's tick {tick}")
                }
                ClientEvent::Interrupted => "the host is silent; trying again".into(),
                ClientEvent::Resumed => "the host is back".into(),
                other => {
                    if let (ClientEvent::Confirmed { .. }, Some(game)) =
                        (&other, self.client.simulation())
                    {
                        self.time_played += Duration::from_nanos(
                            1_000_000_000_u64.div_ceil(game.tick_rate().per_second() as u64),
                        );
                    }
                    continue;
                }
            };
            self.progress.iter_mut().for_each(|progress| progress.note(&news));
        }
        if let (Some(progress), Some(game)) = (&mut self.progress, self.client.simulation()) {
            let tick = self.client.confirmed().map_or(0, |(tick, _)| tick);
            progress.at(tick, || {
                format!("{}, rollbacks {}", status(game), self.client.stats().rollbacks)
            });
        }
        Ok(())
    }

    /// Plays until the match ends, or until it must leave.
    pub fn play(&mut self, must_leave: impl Fn(&Playing) -> bool) -> Result<Played, Failure> {
        while self.client.outcome().is_none() {
            self.client.wait();
            self.update()?;
            if must_leave(self) {
                self.client.leave();
            }
        }
        self.progress = None;
        self.client.outcome().transpose()?;
        let (peer, (tick, hash)) = self
            .client
            .peer()
            .zip(self.client.confirmed())
            .ok_or(Failure::bad_input("left before the match began"))?;
        let rates = rates(self.client.traffic(), self.began.elapsed());
        Ok(Played {
            peer,
            tick,
            hash,
            stats: self.client.stats(),
            rates,
            desync: self.desync.take(),
        })
    }
}

/// What prediction and the network cost: counts over all the clients, and the means of their figures.
pub(super) fn report_costs(report: &mut Report, all: &[Played]) {
    let sum = |figure: &dyn Fn(&Played) -> u64| all.iter().map(figure).sum::<u64>();
    let mean = |figure: &dyn Fn(&Played) -> u64| sum(figure) / all.len() as u64;
    report.both("rollbacks", sum(&|it| it.stats.rollbacks));
    report.both("ticks_redone", sum(&|it| it.stats.ticks_redone));
    report.both("stalls", sum(&|it| it.stats.stalls));
    report.both("reconnections", sum(&|it| it.stats.reconnections));
    report.both("round_trip_ms", mean(&|it| it.stats.round_trip.as_millis() as u64));
    report.both("input_delay_ms", mean(&|it| it.stats.input_delay.as_millis() as u64));
    let mut reuse = crate::Reuse::default();
    all.iter().for_each(|it| reuse += it.stats.reuse);
    report
        .row("reused", format_args!("{}% of the body steps redone", (reuse.share() * 100).floor()));
    report.field("reused", reuse.share().to_f64());
    let [up, down] = [0, 1].map(|way| mean(&|it| it.rates[way]));
    report.row("bytes a second", format_args!("{up} up, {down} down, for one player"));
    report.field("bytes_up_per_second", up);
    report.field("bytes_down_per_second", down);
}
