//! A bad network on loopback, for demos and tests.

use super::transport::SocketThread;
use super::{Invite, cannot};
use crate::Error;
use ninepin_fixed::{Fx, Random};
use std::net::{Ipv4Addr, SocketAddr};
use std::{io, sync::Arc, time::Duration};
use tokio::net::UdpSocket;

/// What a [`Relay`] does to UDP packets. The default does nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// Each packet is held for half of this.
    pub round_trip: Duration,
    /// And for up to half of this more or less, so packets can overtake each other.
    pub jitter: Duration,
    /// The chance, from 0 to 1, that a packet is dropped, in each direction.
    pub loss: Fx,
    /// For the choice of which.
    pub seed: u64,
}

/// Carries clients' UDP packets to a host on loopback and back, late and not all of them.
pub struct Relay {
    thread: SocketThread,
}

impl Relay {
    /// A relay with no paths yet. They all close when it is dropped.
    pub fn start() -> Result<Relay, Error> {
        Ok(Relay { thread: SocketThread::start()? })
    }

    /// Opens a path for one client, and gives the invite that leads through it.
    pub fn path(&self, invite: &Invite, conditions: Conditions) -> Result<Invite, Error> {
        let failed = cannot("open a relay");
        let host = invite.address.parse::<SocketAddr>().ok();
        let host = host.filter(|host| host.ip() == Ipv4Addr::LOCALHOST);
        let host = host.ok_or_else(|| failed(io::Error::other("the host is not on 127.0.0.1")))?;
        let socket = self.thread.run(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)));
        let socket = socket.unwrap_or(Err(io::ErrorKind::Interrupted.into())).map_err(&failed)?;
        let address = socket.local_addr().map_err(&failed)?;
        self.thread.runtime().spawn(carry(Arc::new(socket), host, conditions));
        invite.through(address)
    }
}

async fn carry(socket: Arc<UdpSocket>, host: SocketAddr, conditions: Conditions) {
    let (mut random, mut client, mut buffer) =
        (Random::new(conditions.seed), None, vec![0; 1 << 16]);
    let jitter_micros = u32::try_from(conditions.jitter.as_micros()).unwrap_or(u32::MAX);
    loop {
        // An error here tells of an earlier packet that found its port closed.
        let Ok((length, from)) = socket.recv_from(&mut buffer).await else { continue };
        if from != host {
            client = Some(from);
        }
        let to = if from == host { client } else { Some(host) };
        let Some(to) = to.filter(|_| !random.chance(conditions.loss)) else { continue };
        let extra = Duration::from_micros(random.below(jitter_micros).into());
        let delay = (conditions.round_trip / 2 + extra).saturating_sub(conditions.jitter / 2);
        let (socket, packet) = (socket.clone(), buffer[..length].to_vec());
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            socket.send_to(&packet, to).await.ok();
        });
    }
}
