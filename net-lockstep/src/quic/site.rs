//! Files over HTTP or HTTPS. They are in memory, so no request can reach the disk.

use super::http::{Response, Server, response};
use super::socket::SocketThread;
use super::tls;
use crate::Error;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, HeaderMap, HeaderValue, VARY};
use hyper::{StatusCode, body::Bytes};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::{borrow::Cow, collections::BTreeMap, net::SocketAddr, path::PathBuf, time::Duration};

const MAX_CONNECTIONS: usize = 256;
/// A long replay on a slow path takes minutes.
const LONGEST: Duration = Duration::from_secs(600);

/// It serves until it is dropped, on a thread of its own so that no match waits for it.
#[doc(hidden)]
pub struct Site {
    address: SocketAddr,
    files: Arc<RwLock<BTreeMap<String, File>>>,
    _thread: SocketThread,
}

struct File {
    /// `None` for one that is no part of a page.
    kind: Option<&'static str>,
    bytes: Bytes,
    deflated: OnceLock<Bytes>,
}

impl Site {
    /// Each file is by its path, with no `/` before it. With a certificate's and a key's files, it speaks HTTPS.
    pub fn serve(
        address: SocketAddr,
        certificate: Option<(PathBuf, PathBuf)>,
        files: Vec<(String, Cow<'static, [u8]>)>,
    ) -> Result<Site, Error> {
        let files = files.into_iter().map(|(path, bytes)| File::at(&path, bytes));
        let files = Arc::new(RwLock::new(BTreeMap::from_iter(files)));
        let served = files.clone();
        let answer = move |path: &str, headers: &HeaderMap| {
            let all = served.read().unwrap_or_else(PoisonError::into_inner);
            match all.get(if path == "/" { "/index.html" } else { path }) {
                Some(file) => file.answer(headers),
                None => response(StatusCode::NOT_FOUND, "text/plain", "there is no such file\n"),
            }
        };
        let tls =
            certificate.map(tls::web_server).transpose()?.map(|config| Arc::new(config).into());
        let (server, thread) = (
            Server {
                tls,
                max_connections: MAX_CONNECTIONS,
                longest: LONGEST,
                answer: Box::new(answer),
            },
            SocketThread::start()?,
        );
        Ok(Site { address: server.start("the page", address, &thread)?, files, _thread: thread })
    }

    /// Serves one more file, or other bytes for one.
    pub fn put(&self, path: &str, bytes: Vec<u8>) {
        let mut all = self.files.write().unwrap_or_else(PoisonError::into_inner);
        all.extend([File::at(path, bytes.into())]);
    }

    /// Its TCP address.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

fn kind_of(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css",
        "txt" => "text/plain; charset=utf-8",
        "js" => "text/javascript",
        "wasm" => "application/wasm",
        _ => return None,
    })
}

impl File {
    fn at(path: &str, bytes: Cow<'static, [u8]>) -> (String, File) {
        let (kind, bytes) = (kind_of(path), Bytes::from_owner(bytes));
        (format!("/{path}"), File { kind, bytes, deflated: OnceLock::new() })
    }

    fn answer(&self, headers: &HeaderMap) -> Response {
        let accepted =
            headers.get(ACCEPT_ENCODING).and_then(|it| it.to_str().ok()).unwrap_or_default();
        let Some(kind) = self.kind.filter(|_| accepted.split(',').any(|it| it.trim() == "deflate"))
        else {
            return response(
                StatusCode::OK,
                self.kind.unwrap_or("application/octet-stream"),
                self.bytes.clone(),
            );
        };
        let deflated = self
            .deflated
            .get_or_init(|| miniz_oxide::deflate::compress_to_vec_zlib(&self.bytes, 4).into());
        let mut response = response(StatusCode::OK, kind, deflated.clone());
        response.headers_mut().extend([
            (CONTENT_ENCODING, HeaderValue::from_static("deflate")),
            (VARY, ACCEPT_ENCODING.into()),
        ]);
        response
    }
}
