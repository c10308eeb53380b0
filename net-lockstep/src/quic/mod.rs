//! The protocol over QUIC. Sockets run on a thread of their own, and the caller's loop polls.

mod client;
mod host;
mod http;
mod listen;
mod mailbox;
mod metrics;
mod pipe;
mod relay;
mod site;
mod socket;
#[cfg(test)]
mod tests;
mod tls;

pub use client::Client;
pub use host::Host;
pub use listen::Listen;
pub use pipe::Traffic;
pub use relay::Relay;
pub use site::Site;

use crate::{Error, Invite};

/// Makes an error of the transport's, as "cannot `do what`: cause".
fn cannot<E: std::fmt::Display>(do_what: impl std::fmt::Display) -> impl Fn(E) -> Error {
    move |cause| Error::Transport(format!("cannot {do_what}: {cause}"))
}

/// From the system's source of secrets.
fn random_bytes() -> Result<[u8; 16], Error> {
    let bytes = ring::rand::generate(&ring::rand::SystemRandom::new());
    Ok(bytes.map_err(cannot("make a secret"))?.expose())
}

impl crate::Token {
    /// A new one, from the system's source of secrets.
    pub fn random() -> Result<crate::Token, Error> {
        random_bytes().map(crate::Token)
    }
}
