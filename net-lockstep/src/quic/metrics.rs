//! A host's health and counts, over HTTP.

use super::socket::SocketThread;
use super::{Traffic, cannot};
use crate::{Error, HostStats};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Method, Response, StatusCode, server::conn::http1, service::service_fn};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{convert::Infallible, io, net::SocketAddr};
use tokio::{net::TcpListener, sync::Semaphore};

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
        let failed = cannot(format!("serve metrics on {address}"));
        let listener = thread.run(TcpListener::bind(address));
        let listener =
            listener.unwrap_or(Err(io::ErrorKind::Interrupted.into())).map_err(&failed)?;
        let latest =
            Arc::new(Mutex::new((Instant::now(), HostStats::default(), Traffic::default())));
        let metrics =
            Metrics { address: listener.local_addr().map_err(&failed)?, latest: latest.clone() };
        thread.runtime().spawn(accept(listener, latest));
        Ok(metrics)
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

async fn accept(listener: TcpListener, latest: Arc<Mutex<Sample>>) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(permit) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(SAMPLE_EVERY).await;
            continue;
        };
        let latest = latest.clone();
        let service = service_fn(move |request| {
            let sample = latest.lock().ok().map(|sample| *sample);
            std::future::ready(Ok::<_, Infallible>(answer(
                request.method(),
                request.uri().path(),
                sample,
            )))
        });
        let mut builder = http1::Builder::new();
        builder.keep_alive(false).max_buf_size(1 << 14);
        let serving = builder.serve_connection(hyper_util::rt::TokioIo::new(stream), service);
        tokio::spawn(async move {
            tokio::time::timeout(PATIENCE, serving).await.ok();
            drop(permit);
        });
    }
}

fn answer(method: &Method, path: &str, sample: Option<Sample>) -> Response<String> {
    let (status, body) = match (path, sample) {
        _ if method != Method::GET && method != Method::HEAD => {
            (StatusCode::METHOD_NOT_ALLOWED, "only GET\n".into())
        }
        ("/health", Some((at, ..))) if at.elapsed() < STALE => (StatusCode::OK, "ok\n".into()),
        ("/metrics", Some((_, stats, traffic))) => (StatusCode::OK, exposition(stats, traffic)),
        ("/health" | "/metrics", _) => {
            (StatusCode::SERVICE_UNAVAILABLE, "the host is not being updated\n".into())
        }
        _ => (StatusCode::NOT_FOUND, "there are /health and /metrics\n".into()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; version=0.0.4"));
    response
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
