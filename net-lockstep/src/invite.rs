//! All that a client needs to join, as one line of text.

use crate::Error;
use crate::protocol::Secret;
use std::{fmt, str::FromStr};

/// The SHA-256 of a certificate.
pub(crate) type Pin = [u8; 32];

const SCHEME: &str = "ninepin://";

/// A host's address, the SHA-256 of its certificate, and the match's secret. It prints and parses
/// as `ninepin://HOST:PORT/PIN/SECRET`. Whoever has it can join.
#[derive(Clone, PartialEq, Eq)]
pub struct Invite {
    pub(crate) address: String,
    pub(crate) pin: Pin,
    pub(crate) secret: Secret,
}

impl Invite {
    /// The host's name or address, and its port.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Its pin and its secret, for a transport of one's own.
    #[doc(hidden)]
    pub fn keys(&self) -> ([u8; 32], Secret) {
        (self.pin, self.secret)
    }

    /// The same invite by another way to the host, such as its public name and port.
    pub fn through(&self, address: impl ToString) -> Result<Invite, Error> {
        Ok(Invite { address: checked(&address.to_string())?, ..*self })
    }
}

fn checked(address: &str) -> Result<String, Error> {
    let is_host = |host: &str| {
        !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:[]%".contains(c))
    };
    match address.rsplit_once(':') {
        Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok_and(|port| port > 0) => {
            Ok(address.into())
        }
        _ => Err(Error::BadInvite("its address is not HOST:PORT")),
    }
}

fn bytes<const N: usize>(digits: &str, why: &'static str) -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    hex::decode_to_slice(digits, &mut bytes).map(|()| bytes).map_err(|_| Error::BadInvite(why))
}

impl FromStr for Invite {
    type Err = Error;

    fn from_str(text: &str) -> Result<Invite, Error> {
        let rest = text.trim().strip_prefix(SCHEME);
        let rest = rest.ok_or(Error::BadInvite("it does not begin with ninepin://"))?;
        let [address, pin, secret] = Vec::from_iter(rest.splitn(4, '/'))[..] else {
            return Err(Error::BadInvite("it is not ninepin://HOST:PORT/PIN/SECRET"));
        };
        Ok(Invite {
            address: checked(address)?,
            pin: bytes(pin, "its pin is not 64 hex digits")?,
            secret: bytes(secret, "its secret is not 32 hex digits")?,
        })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{SCHEME}{}/{}/{}", self.address, hex::encode(self.pin), hex::encode(self.secret))
    }
}

/// It leaves out the secret, which has no place in a log.
impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Invite").field("address", &self.address).finish_non_exhaustive()
    }
}
