//! Answering `GET` over HTTP/1, one request for each connection.

use super::cannot;
use super::socket::SocketThread;
use crate::Error;
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Request, StatusCode, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{convert::Infallible, io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::{net::TcpListener, sync::Semaphore, time::timeout};
use tokio_rustls::TlsAcceptor;

/// For a handshake, and again for a request.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) type Response = hyper::Response<Full<Bytes>>;
/// From a path and the request's headers.
type Answer = dyn Fn(&str, &HeaderMap) -> Response + Send + Sync;

pub(super) struct Server {
    pub tls: Option<TlsAcceptor>,
    pub max_connections: usize,
    /// For a whole request and its answer.
    pub longest: Duration,
    pub answer: Box<Answer>,
}

pub(super) fn response(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().extend([
        (header::CONTENT_TYPE, HeaderValue::from_static(kind)),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-cache")),
    ]);
    response
}

impl Server {
    /// Gives the address that it has. `what` is what it serves, for an error.
    pub fn start(
        self,
        what: &str,
        address: SocketAddr,
        thread: &SocketThread,
    ) -> Result<SocketAddr, Error> {
        let failed = cannot(format!("serve {what} on {address}"));
        let listener = thread.run(TcpListener::bind(address));
        let listener =
            listener.unwrap_or(Err(io::ErrorKind::Interrupted.into())).map_err(&failed)?;
        let address = listener.local_addr().map_err(&failed)?;
        thread.runtime().spawn(Arc::new(self).accept(listener));
        Ok(address)
    }

    async fn accept(self: Arc<Server>, listener: TcpListener) {
        let room = Arc::new(Semaphore::new(self.max_connections));
        while let Ok(permit) = room.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let server = self.clone();
            tokio::spawn(async move {
                match &server.tls {
                    None => server.serve(stream).await,
                    Some(tls) => {
                        if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
                            server.serve(stream).await;
                        }
                    }
                }
                drop(permit);
            });
        }
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let service = service_fn(|request: Request<_>| {
            std::future::ready(Ok::<_, Infallible>(match *request.method() {
                Method::GET | Method::HEAD => {
                    (self.answer)(request.uri().path(), request.headers())
                }
                _ => response(StatusCode::METHOD_NOT_ALLOWED, "text/plain", "only GET\n"),
            }))
        });
        let mut builder = http1::Builder::new();
        builder
            .keep_alive(false)
            .max_buf_size(1 << 16)
            .timer(TokioTimer::new())
            .header_read_timeout(PATIENCE);
        timeout(self.longest, builder.serve_connection(TokioIo::new(stream), service)).await.ok();
    }
}
