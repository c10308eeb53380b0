//! Moving packets between QUIC connections and the caller's thread.
//!
//! Messages go on one stream, each after its length as four little-endian bytes.

use super::cannot;
use crate::Error;
use crate::protocol::{Link, Packet};
use quinn::{Connection, Endpoint, RecvStream, SendStream};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::time::{Duration, Instant};
use tokio::io::AsyncReadExt;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Past this many arrivals that the caller has not taken, datagrams are dropped and streams wait.
const INBOX: usize = 4_096;
/// How long a closing connection has to deliver its last messages.
const LINGER: Duration = Duration::from_secs(3);

/// Bytes of UDP payload, with all of QUIC's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Sent.
    pub sent: u64,
    /// Received.
    pub received: u64,
}

impl std::ops::Add for Traffic {
    type Output = Traffic;
    fn add(self, other: Traffic) -> Traffic {
        Traffic { sent: self.sent + other.sent, received: self.received + other.received }
    }
}

pub(super) enum Arrival {
    Connected(Pipe),
    Packet(Packet),
    Closed(String),
}

type Stamped = (Link, Arrival, Instant);

/// The sending end of a connection. Dropping it delivers its messages and closes the connection.
pub(super) struct Pipe {
    connection: Connection,
    messages: UnboundedSender<Vec<u8>>,
}

impl Pipe {
    /// A failure is not told here: the connection's end arrives as [`Arrival::Closed`].
    pub fn send(&self, packet: Packet) {
        match packet {
            Packet::Datagram(bytes) => drop(self.connection.send_datagram(bytes.into())),
            Packet::Message(bytes) => drop(self.messages.send(bytes)),
        }
    }

    pub fn traffic(&self) -> Traffic {
        let stats = self.connection.stats();
        Traffic { sent: stats.udp_tx.bytes, received: stats.udp_rx.bytes }
    }
}

/// A runtime with one thread, which stops when this is dropped.
pub(super) struct SocketThread(Option<Runtime>);

impl SocketThread {
    pub fn start() -> Result<SocketThread, Error> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).thread_name("ninepin-net").enable_all().build();
        Ok(SocketThread(Some(runtime.map_err(cannot("start the network thread"))?)))
    }

    pub fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("it is taken only on drop")
    }

    /// Runs a future there and waits for it. Unlike `block_on`, it may be called from async code.
    pub fn run<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let (done, result) = sync_channel(1);
        self.runtime().spawn(async move { done.send(future.await).ok() });
        result.recv().ok()
    }
}

impl Drop for SocketThread {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// An endpoint, and all that arrives on its connections.
pub(super) struct Transport {
    pub endpoint: Endpoint,
    pub inbox: Inbox,
    arrivals: Receiver<Stamped>,
    peeked: Option<Stamped>,
    origin: Instant,
    pub thread: SocketThread,
}

impl Transport {
    pub fn open(open: impl FnOnce() -> Result<Endpoint, Error>) -> Result<Transport, Error> {
        let thread = SocketThread::start()?;
        let endpoint = {
            let _inside = thread.runtime().enter();
            open()?
        };
        let (inbox, arrivals) = sync_channel(INBOX);
        let origin = Instant::now();
        Ok(Transport { endpoint, inbox: Inbox(inbox), arrivals, peeked: None, origin, thread })
    }

    pub fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    /// What has come, with when it came. A flood cannot keep the caller here.
    pub fn arrivals(&mut self) -> Vec<(Link, Arrival, Duration)> {
        let all = self.peeked.take().into_iter().chain(self.arrivals.try_iter().take(INBOX));
        all.map(|(link, arrival, at)| (link, arrival, at.duration_since(self.origin))).collect()
    }

    /// Sleeps until a time, or until something arrives.
    pub fn wait(&mut self, until: Duration) {
        if self.peeked.is_none() {
            self.peeked = self.arrivals.recv_timeout(until.saturating_sub(self.now())).ok();
        }
    }
}

impl Drop for Transport {
    /// Gives connections a moment to tell their peers that they are closing.
    fn drop(&mut self) {
        let endpoint = self.endpoint.clone();
        self.thread.run(async move {
            tokio::time::timeout(Duration::from_millis(500), endpoint.wait_idle()).await.ok();
            endpoint.close(0_u8.into(), b"");
            tokio::time::timeout(Duration::from_millis(100), endpoint.wait_idle()).await.ok();
        });
    }
}

#[derive(Clone)]
pub(super) struct Inbox(SyncSender<Stamped>);

impl Inbox {
    /// Carries a connection's packets until it ends. A message over `limit` bytes ends it.
    pub async fn serve(
        &self,
        link: Link,
        connection: Connection,
        (send, receive): (SendStream, RecvStream),
        limit: usize,
    ) {
        let (messages, queue) = unbounded_channel();
        self.post(link, Arrival::Connected(Pipe { connection: connection.clone(), messages }))
            .await;
        tokio::spawn(write_messages(connection.clone(), send, queue));
        let datagrams = async {
            while let Ok(bytes) = connection.read_datagram().await {
                let arrival = Arrival::Packet(Packet::Datagram(bytes.into()));
                self.0.try_send((link, arrival, Instant::now())).ok();
            }
        };
        let messages = async {
            let why = self.read_messages(link, receive, limit).await;
            let why = connection.close_reason().map_or(why.into(), |reason| reason.to_string());
            connection.close(0_u8.into(), b"");
            self.post(link, Arrival::Closed(why)).await;
        };
        tokio::join!(datagrams, messages);
    }

    async fn read_messages(
        &self,
        link: Link,
        mut stream: RecvStream,
        limit: usize,
    ) -> &'static str {
        while let Ok(length) = stream.read_u32_le().await {
            if length as usize > limit {
                return "a message is past the size limit";
            }
            // It grows as bytes come, so a length alone takes no memory.
            let mut bytes = Vec::new();
            let read = (&mut stream).take(length.into()).read_to_end(&mut bytes).await;
            if read.ok() != Some(length as usize) {
                break;
            }
            self.post(link, Arrival::Packet(Packet::Message(bytes))).await;
        }
        "it closed the connection"
    }

    async fn post(&self, link: Link, arrival: Arrival) {
        let mut stamped = (link, arrival, Instant::now());
        while let Err(TrySendError::Full(back)) = self.0.try_send(stamped) {
            stamped = back;
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }
}

async fn write_messages(
    connection: Connection,
    mut stream: SendStream,
    mut queue: UnboundedReceiver<Vec<u8>>,
) {
    // The queue is emptied apart from the writing, so that its end is seen though the peer reads
    // nothing.
    let (forward, mut forwarded) = unbounded_channel::<Vec<u8>>();
    let until_dropped = async move {
        while let Some(message) = queue.recv().await {
            forward.send(message).ok();
        }
        drop(forward);
        tokio::time::sleep(LINGER).await;
    };
    let writing = async {
        while let Some(message) = forwarded.recv().await {
            let length = (message.len() as u32).to_le_bytes().to_vec();
            stream.write_all_chunks(&mut [length.into(), message.into()]).await.ok()?;
        }
        // Closing drops what is unsent, so first wait for the peer to have it all.
        stream.finish().ok()?;
        stream.stopped().await.ok()
    };
    tokio::select! {
        () = until_dropped => {}
        _ = writing => {}
    }
    connection.close(0_u8.into(), b"");
}
