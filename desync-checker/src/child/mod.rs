//! Another build, driven through its standard input and output.
//!
//! A message is one line: a prefix, and base64. Other lines are passed over, so a game or an emulator
//! may print what it likes. The child speaks first, in JSON that every revision can read. All the
//! rest is postcard, with one answer to each request.

mod remote;
mod serve;

pub(crate) use remote::Remote;
pub use serve::{serve, serve_if_asked};

use crate::check::run::{Look, Mark};
use data_encoding::BASE64;
use ninepin_fixed::Identity;
use ninepin_fixed::state::{Fields, TickHash};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, Read, Write};

/// The last argument of a program that is to play the child.
#[doc(hidden)]
pub const CHILD_ARGUMENT: &str = "check-child";

const PROTOCOL: u32 = 1;
const PREFIX: &[u8] = b"ninepin-check:";
const MAX_LINE_BYTES: u64 = 1 << 30;
/// No more than this is kept of a line that is no message.
const MAX_NOISE_BYTES: u64 = 400;

#[derive(Serialize, Deserialize)]
struct Hello {
    protocol: u32,
    identity: Identity,
}

/// States and inputs are their own bytes, so that a refusal of them can be told as that.
#[derive(Serialize, Deserialize)]
enum Request {
    Start { setup: Vec<u8>, state: Option<Vec<u8>> },
    Step(Vec<u8>),
    Stages,
    Fields(Look),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Mark(Mark),
    Stages(Vec<(String, TickHash)>),
    Fields(Fields),
    Refused(String),
}

enum Line {
    Message(Vec<u8>),
    Noise(String),
}

/// It begins with a line break, in case something else has left a line open.
fn write_message(out: &mut impl Write, message: &[u8]) -> io::Result<()> {
    out.write_all(&[b"\n", PREFIX, BASE64.encode(message).as_bytes(), b"\n"].concat())?;
    out.flush()
}

/// The next line that is not blank. `None` at the end.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        if input.take(MAX_NOISE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    if !line.starts_with(PREFIX) {
        return Ok(Some(Line::Noise(String::from_utf8_lossy(line.trim_ascii()).into())));
    }
    if !line.ends_with(b"\n") {
        input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    }
    let message = BASE64.decode(line[PREFIX.len()..].trim_ascii());
    message.map(|message| Some(Line::Message(message))).map_err(io::Error::other)
}
