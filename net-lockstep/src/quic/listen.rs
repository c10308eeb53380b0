//! Where and as whom a host listens.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

/// Where and as whom a host listens. The default is any free port on loopback, with a new certificate.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listen {
    /// The UDP address. Port 0 takes any free port.
    pub address: SocketAddr,
    /// PEM files with a certificate chain and its private key. The invite pins the first certificate.
    pub certificate: Option<(PathBuf, PathBuf)>,
    /// A TCP address at which to answer `GET /health` and, for Prometheus, `GET /metrics`.
    pub metrics: Option<SocketAddr>,
}

impl Default for Listen {
    fn default() -> Listen {
        SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()
    }
}

impl From<SocketAddr> for Listen {
    fn from(address: SocketAddr) -> Listen {
        Listen { address, certificate: None, metrics: None }
    }
}
