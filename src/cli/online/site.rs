//! Serving the page that is inside this program, if one was built before it.

use crate::cli::Failure;
use crate::net::Site;
use crate::{AnyMatch, Simulation};
use std::{borrow::Cow, net::SocketAddr, path::PathBuf};

/// A page, as `build.rs` lists them.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Page {
    game: &'static str,
    /// The game and the revisions that it was built from.
    identity: &'static str,
    files: &'static [(&'static str, &'static [u8])],
}

const PAGES: &[Page] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// Call it at compile time, so that no other game's page is linked.
pub(in crate::cli) const fn page_of(game: &str) -> Option<Page> {
    let mut pages = PAGES;
    while let [page, rest @ ..] = pages {
        if page.game.eq_ignore_ascii_case(game) {
            return Some(*page);
        }
        pages = rest;
    }
    None
}

/// Serves the page, and at most one other file, by its path.
pub(super) fn serve(
    page: Option<Page>,
    address: SocketAddr,
    certificate: Option<(PathBuf, PathBuf)>,
    file: Option<(String, Vec<u8>)>,
) -> Result<Site, Failure> {
    let lacking = |why: &str| {
        let help = "to get it, run `cargo run --release -- page` in the source's folder, which needs Node, and then build again";
        Failure::bad_input(why).with_help(help)
    };
    let page = page.ok_or_else(|| lacking("this build has no page for browsers"))?;
    if page.identity != AnyMatch::identity().to_string() {
        return Err(lacking(&format!(
            "this build's page is out of date: it is for {}",
            page.identity
        )));
    }
    let own = page.files.iter().map(|&(path, bytes)| (path.to_owned(), Cow::Borrowed(bytes)));
    Ok(Site::serve(
        address,
        certificate,
        own.chain(file.map(|(path, bytes)| (path, bytes.into()))).collect(),
    )?)
}

/// An invite's address, as its host and its port.
pub(super) fn split(address: &str) -> (&str, u16) {
    let (name, port) = address.rsplit_once(':').unwrap_or((address, ""));
    (name, port.parse().unwrap_or_default())
}
