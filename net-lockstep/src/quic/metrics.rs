//! A host's health and counts, over HTTP.

use super::Traffic;
use super::http::{Response, Server, response};
use super::socket::SocketThread;
use crate::{Error, HostStats};
use hyper::StatusCode;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A host that has not been updated for this long is not healthy.
const STALE: Duration = Duration::from_secs(2);
const SAMPLE_EVERY: Duration = Duration::from_millis(100);
const MAX_CONNECTIONS: usize = 16;
/// For a whole request and its answer.
const PATIENCE: Duration = Duration::from_secs(5);

type Sample = (Instant, HostStats, Traffic);

pub(super) struct Metrics {
    pub address: SocketAddr,
    latest: Arc<Mutex<Sample>>,
}

impl Metrics {
    pub fn serve(address: SocketAddr, thread: &SocketThread) -> Result<Metrics, Error> {
        let latest =
            Arc::new(Mutex::new((Instant::now(), HostStats::default(), Traffic::default())));
        let read = latest.clone();
        let answer =
            Box::new(move |path: &str, _: &_| answer(path, read.lock().ok().map(|sample| *sample)));
        let server =
            Server { tls: None, max_connections: MAX_CONNECTIONS, longest: PATIENCE, answer };
        Ok(Metrics { address: server.start("metrics", address, thread)?, latest })
    }

    pub fn refresh(&self, sample: impl FnOnce() -> (HostStats, Traffic)) {
        if let Some(mut latest) =
            self.latest.lock().ok().filter(|it| it.0.elapsed() >= SAMPLE_EVERY)
        {
            let (stats, traffic) = sample();
            *latest = (Instant::now(), stats, traffic);
        }
    }
}

fn answer(path: &str, sample: Option<Sample>) -> Response {
    let (status, body) = match (path, sample) {
        ("/health", Some((at, ..))) if at.elapsed() < STALE => (StatusCode::OK, "ok\n".into()),
        ("/metrics", Some((_, stats, traffic))) => (StatusCode::OK, exposition(stats, traffic)),
        ("/health" | "/metrics", _) => {
            (StatusCode::SERVICE_UNAVAILABLE, "the host is not being updated\n".into())
        }
        _ => (StatusCode::NOT_FOUND, "there are /health and /metrics\n".into()),
    };
    response(status, "text/plain; version=0.0.4", body)
}

fn exposition(stats: HostStats, traffic: Traffic) -> String {
    let all = [
        ("players", "Seats that are taken", stats.players),
        ("spectators", "Clients that watch", stats.spectators),
        ("ticks_total", "Ticks sealed", stats.ticks),
        ("inputs_total", "Inputs sealed", stats.inputs),
        (
            "inputs_replaced_total",
            "Inputs that came too late and were guessed",
            stats.inputs_replaced,
        ),
        ("hashes_checked_total", "Hashes compared with the host's", stats.hashes_checked),
        ("desyncs_total", "Hashes that differed", stats.desyncs),
        ("refusals_total", "Clients turned away or put out", stats.refusals),
        (
            "datagrams_dropped_total",
            "Datagrams unreadable, out of bounds or too many",
            stats.datagrams_dropped,
        ),
        ("sent_bytes_total", "UDP payload sent", traffic.sent),
        ("received_bytes_total", "UDP payload received", traffic.received),
    ];
    String::from_iter(all.map(|(name, help, value)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!(
            "# HELP ninepin_{name} {help}.\n# TYPE ninepin_{name} {kind}\nninepin_{name} {value}\n"
        )
    }))
}
