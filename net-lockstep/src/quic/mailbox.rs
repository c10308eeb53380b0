//! Where arrivals wait for the caller's thread.

use super::pipe::Pipe;
use crate::protocol::{Link, Packet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// With this many of one connection's waiting, its datagrams are dropped and its stream is held up. So a
/// flood takes no room from the others.
const WAITING_DATAGRAMS: usize = 256;
const WAITING_MESSAGES: usize = 64;
/// The most that one update takes.
const HANDFUL: usize = 8_192;

pub(super) enum Arrival {
    Connected(Pipe),
    Packet(Packet),
    Closed { why: String, is_on_purpose: bool },
}

type Stamped = (Link, Arrival, Instant, Option<OwnedSemaphorePermit>);

pub(super) struct Mailbox {
    pub inbox: Inbox,
    arrivals: Receiver<Stamped>,
    peeked: Option<Stamped>,
    origin: Instant,
}

impl Mailbox {
    pub fn new() -> Mailbox {
        let (sender, arrivals) = channel();
        Mailbox {
            inbox: Inbox { sender, links: Arc::default() },
            arrivals,
            peeked: None,
            origin: Instant::now(),
        }
    }

    pub fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    /// What has come, with when it came.
    pub fn arrivals(&mut self) -> Vec<(Link, Arrival, Duration)> {
        let all = Vec::from_iter(
            self.peeked.take().into_iter().chain(self.arrivals.try_iter().take(HANDFUL)),
        );
        all.into_iter()
            .map(|(link, arrival, at, _)| (link, arrival, at.duration_since(self.origin)))
            .collect()
    }

    /// Sleeps until a time, or until something arrives.
    pub fn wait(&mut self, until: Duration) {
        if self.peeked.is_none() {
            self.peeked = self.arrivals.recv_timeout(until.saturating_sub(self.now())).ok();
        }
    }
}

#[derive(Clone)]
pub(super) struct Inbox {
    sender: Sender<Stamped>,
    links: Arc<AtomicU64>,
}

impl Inbox {
    /// The way in for a new connection.
    pub fn slot(&self) -> Slot {
        Slot {
            link: Link(self.links.fetch_add(1, Ordering::Relaxed)),
            sender: self.sender.clone(),
            datagrams: Semaphore::new(WAITING_DATAGRAMS).into(),
            messages: Semaphore::new(WAITING_MESSAGES).into(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Slot {
    pub link: Link,
    sender: Sender<Stamped>,
    datagrams: Arc<Semaphore>,
    messages: Arc<Semaphore>,
}

impl Slot {
    pub fn post(&self, arrival: Arrival) {
        self.post_holding(arrival, None);
    }

    pub fn post_datagram(&self, bytes: Vec<u8>) {
        if let Ok(room) = self.datagrams.clone().try_acquire_owned() {
            self.post_holding(Arrival::Packet(Packet::Datagram(bytes)), Some(room));
        }
    }

    pub async fn post_message(&self, bytes: Vec<u8>) {
        let room = self.messages.clone().acquire_owned().await.ok();
        self.post_holding(Arrival::Packet(Packet::Message(bytes)), room);
    }

    fn post_holding(&self, arrival: Arrival, room: Option<OwnedSemaphorePermit>) {
        self.sender.send((self.link, arrival, Instant::now(), room)).ok();
    }
}
