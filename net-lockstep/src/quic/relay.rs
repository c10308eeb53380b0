//! A bad network on loopback, for demos and tests.

use super::socket::SocketThread;
use super::{Invite, cannot};
use crate::Error;
use crate::conditions::{Conditions, Lane};
use ninepin_fixed::Random;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, sync::Arc};
use tokio::net::UdpSocket;
use tokio::time::Instant;

/// Carries clients' UDP packets to a host on loopback and back, late and not all of them.
pub struct Relay {
    thread: SocketThread,
    is_cut: Arc<AtomicBool>,
}

impl Relay {
    /// A relay with no paths yet. They all close when it is dropped.
    pub fn start() -> Result<Relay, Error> {
        Ok(Relay { thread: SocketThread::start()?, is_cut: Arc::default() })
    }

    /// Drops every packet on all its paths, or stops doing so.
    pub fn set_cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, Ordering::Relaxed);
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
        self.thread.runtime().spawn(carry(Arc::new(socket), host, conditions, self.is_cut.clone()));
        invite.through(address)
    }
}

async fn carry(
    socket: Arc<UdpSocket>,
    host: SocketAddr,
    conditions: Conditions,
    is_cut: Arc<AtomicBool>,
) {
    let (mut random, mut client, mut buffer) =
        (Random::new(conditions.seed), None, vec![0; 1 << 16]);
    let (mut lanes, began) = ([Lane::default(), Lane::default()], Instant::now());
    loop {
        // An error here tells of an earlier packet that found its port closed.
        let Ok((length, from)) = socket.recv_from(&mut buffer).await else { continue };
        if from != host {
            client = Some(from);
        }
        let to = if from == host { client } else { Some(host) };
        let Some(to) = to.filter(|_| !is_cut.load(Ordering::Relaxed)) else { continue };
        let lane = &mut lanes[usize::from(from == host)];
        for at in
            lane.carry(length, began.elapsed(), &conditions, &mut random).into_iter().flatten()
        {
            let (socket, packet) = (socket.clone(), buffer[..length].to_vec());
            tokio::spawn(async move {
                tokio::time::sleep_until(began + at).await;
                socket.send_to(&packet, to).await.ok();
            });
        }
    }
}
