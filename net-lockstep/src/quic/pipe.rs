//! Carrying one connection's packets.
//!
//! Messages go on one stream, each after its length as four little-endian bytes.

use super::mailbox::{Arrival, Slot};
use crate::protocol::{MAX_MESSAGE_BYTES, Packet};
use quinn::{Connection, ConnectionError};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use web_transport_quinn::{RecvStream, SendStream, Session};

/// How long a closing connection has to deliver its last messages.
const LINGER: Duration = Duration::from_secs(3);

/// A peer that leaves this much unread is cut off.
const MAX_BACKLOG_BYTES: usize = 1 << 28;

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

/// The sending end of a connection. Dropping it delivers its messages and closes the connection.
pub(super) enum Pipe {
    Quic {
        connection: Box<Session>,
        messages: UnboundedSender<Vec<u8>>,
    },
    /// To a mailbox in this process.
    Local(Slot),
}

impl Pipe {
    /// A failure is not told here: the connection's end arrives as [`Arrival::Closed`].
    pub fn send(&self, packet: Packet) {
        match (self, packet) {
            (Pipe::Quic { connection, .. }, Packet::Datagram(bytes)) => {
                drop(connection.send_datagram(bytes.into()))
            }
            (Pipe::Quic { messages, .. }, Packet::Message(bytes)) => drop(messages.send(bytes)),
            (Pipe::Local(slot), Packet::Datagram(bytes)) => slot.post_datagram(bytes),
            (Pipe::Local(slot), message) => slot.post(Arrival::Packet(message)),
        }
    }

    pub fn traffic(&self) -> Traffic {
        let Pipe::Quic { connection, .. } = self else { return Traffic::default() };
        let stats = Connection::stats(connection);
        Traffic { sent: stats.udp_tx.bytes, received: stats.udp_rx.bytes }
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        if let Pipe::Local(slot) = self {
            slot.post(Arrival::Closed {
                why: "it closed the connection".into(),
                is_on_purpose: true,
            });
        }
    }
}

/// Carries a connection's packets until it ends.
pub(super) async fn serve(
    slot: Slot,
    connection: Session,
    (send, receive): (SendStream, RecvStream),
) {
    let (messages, queue) = unbounded_channel();
    slot.post(Arrival::Connected(Pipe::Quic { connection: connection.clone().into(), messages }));
    tokio::spawn(write_messages(connection.clone(), send, queue));
    let datagrams = async {
        while let Ok(bytes) = connection.read_datagram().await {
            slot.post_datagram(bytes.into());
            // Reading what is buffered never waits, so a flood would keep the thread.
            tokio::task::coop::consume_budget().await;
        }
    };
    let messages = async {
        let why = read_messages(&slot, receive).await;
        let (why, is_on_purpose) = match Connection::close_reason(&connection) {
            None | Some(ConnectionError::ApplicationClosed(_)) => (why.into(), true),
            Some(reason) => (reason.to_string(), false),
        };
        connection.close(0, b"");
        slot.post(Arrival::Closed { why, is_on_purpose });
    };
    tokio::join!(datagrams, messages);
}

async fn read_messages(slot: &Slot, mut stream: RecvStream) -> &'static str {
    while let Ok(length) = stream.read_u32_le().await {
        if length as usize > MAX_MESSAGE_BYTES {
            return "a message is past the limit, 64 KiB";
        }
        // It grows as bytes come, so a length alone takes no memory.
        let mut bytes = Vec::new();
        let read = (&mut stream).take(length.into()).read_to_end(&mut bytes).await;
        if read.ok() != Some(length as usize) {
            break;
        }
        slot.post_message(bytes).await;
    }
    "it closed the connection"
}

async fn write_messages(
    connection: Session,
    mut stream: SendStream,
    mut queue: UnboundedReceiver<Vec<u8>>,
) {
    // The queue is emptied apart from the writing, so that its end is seen though the peer reads
    // nothing.
    let (forward, mut forwarded) = unbounded_channel::<Vec<u8>>();
    let backlog = AtomicUsize::new(0);
    let until_dropped = async {
        while let Some(message) = queue.recv().await {
            if backlog.fetch_add(message.len(), Ordering::Relaxed) > MAX_BACKLOG_BYTES {
                return;
            }
            forward.send(message).ok();
        }
        drop(forward);
        tokio::time::sleep(LINGER).await;
    };
    let writing = async {
        while let Some(message) = forwarded.recv().await {
            backlog.fetch_sub(message.len(), Ordering::Relaxed);
            let length = (message.len() as u32).to_le_bytes().to_vec();
            stream.write_all_chunks(&mut [length.into(), message.into()]).await.ok()?;
        }
        // Closing drops what is unsent, so first wait for the peer to have it all.
        stream.finish().ok()?;
        stream.stopped().await.ok()?;
        // A browser drops what its page has not read, so that closes first, at the stream's end.
        if connection.request().is_some() {
            connection.closed().await;
        }
        Some(())
    };
    tokio::select! {
        () = until_dropped => {}
        _ = writing => {}
    }
    connection.close(0, b"");
}
