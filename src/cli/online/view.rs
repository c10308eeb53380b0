//! `view`

use super::reloading::Reloader;
use super::{address, catch_signals, is_asked_to_stop, length_in_seconds, site};
use crate::cli::args::Global;
use crate::cli::report::{note, print_line};
use crate::cli::{Failure, Report, files};
use crate::net::Token;
use crate::replay::{Bundle, FileKind, Track};
use std::io::{Cursor, Read};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The page holds all of it in memory.
const MAX_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub(in crate::cli) struct ViewArgs {
    /// A replay, a desync's bundle, a world file, or the name of a shipped world. With none, the page asks. A world file is loaded again whenever it is saved
    file: Option<PathBuf>,
    /// The TCP address to serve on. Port 0 is any free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
    /// Stop after this long. Otherwise Ctrl-C stops it
    #[arg(long, value_name = "S", value_parser = length_in_seconds)]
    seconds: Option<Duration>,
}

pub(in crate::cli) fn view(args: &ViewArgs, global: &Global) -> Result<Report, Failure> {
    // Only one who has the link can ask for the file.
    let secret = format!("{:032x}", u128::from_le_bytes(Token::random()?.0));
    let world =
        args.file.as_deref().filter(|path| path.is_file() && files::kind_of(path).is_none());
    let (mut reloader, bytes) = match world {
        Some(world) => Reloader::new(world, global).map(|(it, setup)| (Some(it), Some(setup)))?,
        None => (None, args.file.as_deref().map(|path| contents(path, global)).transpose()?),
    };
    let site =
        site::serve(global.page, args.listen, None, bytes.map(|bytes| (secret.clone(), bytes)))?;
    reloader.iter().for_each(|it| it.tell(&site, &secret, None));
    let mut at = site.address();
    if at.ip().is_unspecified() {
        at.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let link = match args
        .file
        .as_deref()
        .map(|path| path.file_name().unwrap_or_default().to_string_lossy())
    {
        Some(name) => {
            let reload = if reloader.is_some() { "&reload" } else { "" };
            format!("http://{at}/#file={secret}&name={}{reload}", escaped(&name))
        }
        None => format!("http://{at}/"),
    };

    catch_signals();
    print_line(&link)?;
    note("open that in a browser; Ctrl-C stops it");
    let began = Instant::now();
    while !is_asked_to_stop() && args.seconds.is_none_or(|last| began.elapsed() < last) {
        std::thread::sleep(Duration::from_millis(100));
        reloader.iter_mut().for_each(|it| it.look(&site, &secret));
    }
    let mut report = Report::default();
    report.field("link", link);
    Ok(report)
}

/// What the page is to open. It is tried here first, so that a bad file is refused at once.
fn contents(path: &Path, global: &Global) -> Result<Vec<u8>, Failure> {
    if !path.exists() {
        return Ok(files::world(path, global)?.1);
    }
    let (too_long, mut bytes) =
        (Failure::in_file(path, "it is past the limit on a file for the page, 1 GiB"), Vec::new());
    if path.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
        return Err(too_long);
    }
    files::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Failure::in_file(path, error))?;
    let opened = match FileKind::of(&bytes) {
        _ if bytes.len() as u64 > MAX_BYTES => return Err(too_long),
        Some(FileKind::Replay) => Track::open(Cursor::new(&bytes)).map(drop),
        Some(FileKind::Bundle) => Bundle::read(&bytes[..]).map(drop),
        Some(_) => {
            return Err(Failure::in_file(
                path,
                "it is a snapshot, and the page opens worlds, replays and desync bundles",
            ));
        }
        None => return Ok(files::world_from(&bytes, path, global)?.1),
    };
    opened.map(|()| bytes).map_err(|error| Failure::in_recording(path, error))
}

fn escaped(text: &str) -> String {
    percent_encoding::utf8_percent_encode(
        text,
        const { &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'-') },
    )
    .to_string()
}
