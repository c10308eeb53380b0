//! The protocol over QUIC. Sockets run on a thread of their own, and the caller's loop polls.

mod client;
mod host;
mod invite;
mod relay;
mod tls;
mod transport;

pub use client::Client;
pub use host::Host;
pub use invite::Invite;
pub use relay::{Conditions, Relay};
pub use transport::Traffic;

/// Makes an error of the transport's, as "cannot `do what`: cause".
fn cannot<E: std::fmt::Display>(do_what: impl std::fmt::Display) -> impl Fn(E) -> crate::Error {
    move |cause| crate::Error::Transport(format!("cannot {do_what}: {cause}"))
}
