//! The commands that use the network.

mod demo;
mod hands;
mod host;
mod join;
mod playing;
mod reloading;
mod serving;
mod site;
mod view;

pub(super) use demo::{DemoArgs, demo};
pub(super) use host::{HostArgs, host};
pub(super) use join::{JoinArgs, join};
pub(super) use site::{Page, page_of};
pub(super) use view::{ViewArgs, view};

use crate::net::Traffic;
use crate::{AnyMatch, Fx, Game, fx};
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// As a shell reports an interrupt.
const INTERRUPTED: i32 = 130;

static ASKED_TO_STOP: AtomicBool = AtomicBool::new(false);

/// From now on the first SIGINT or SIGTERM asks for a clean end, and a second ends the process.
fn catch_signals() {
    let on_signal = || {
        if ASKED_TO_STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
    };
    ctrlc::set_handler(on_signal).ok();
}

fn is_asked_to_stop() -> bool {
    ASKED_TO_STOP.load(Ordering::Relaxed)
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found =
        text.to_socket_addrs().map_err(|cause| format!("it must be HOST:PORT ({cause})"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "that name has no address".into())
}

fn number_up_to(text: &str, most: Fx) -> Result<Fx, String> {
    let number = text.parse().ok().filter(|number| (Fx::ZERO..=most).contains(number));
    number.ok_or_else(|| format!("it must be a number from 0 to {most}"))
}

/// Up to a year.
fn length_in_seconds(text: &str) -> Result<Duration, String> {
    let seconds = number_up_to(text, fx!(31536000))?;
    Ok(Duration::from_micros(
        ((i128::from(seconds.to_bits()) * 1_000_000 + (1 << 31)) >> 32) as u64,
    ))
}

/// Bytes a second, sent and received.
fn rates(traffic: Traffic, time: Duration) -> [u64; 2] {
    let millis = (time.as_millis() as u64).max(1);
    [traffic.sent, traffic.received].map(|bytes| bytes * 1_000 / millis)
}

/// The scores, for a line of progress.
fn status(game: &AnyMatch) -> String {
    let scores = game.game().scores().into_iter();
    scores.map(|(name, score)| format!(", {} {score}", name.replace('_', " "))).collect()
}
