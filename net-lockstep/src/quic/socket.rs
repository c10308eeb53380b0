//! The thread that sockets run on.

use super::cannot;
use crate::Error;
use quinn::Endpoint;
use std::{sync::mpsc::sync_channel, time::Duration};
use tokio::runtime::Runtime;

/// A runtime with one thread, which stops when this is dropped.
pub(super) struct SocketThread(Option<Runtime>);

impl SocketThread {
    pub fn start() -> Result<SocketThread, Error> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(1).thread_name("ninepin-net").enable_all().build();
        Ok(SocketThread(Some(runtime.map_err(cannot("start the network thread"))?)))
    }

    pub fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("it is taken only on drop")
    }

    /// Runs a future there and waits for it. Unlike `block_on`, it may be called from async code.
    pub fn run<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let (done, result) = sync_channel(1);
        self.runtime().spawn(async move { done.send(future.await).ok() });
        result.recv().ok()
    }
}

impl Drop for SocketThread {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// A QUIC endpoint on such a thread.
pub(super) struct Socket {
    pub endpoint: Endpoint,
    pub thread: SocketThread,
}

impl Socket {
    pub fn open(open: impl FnOnce() -> Result<Endpoint, Error>) -> Result<Socket, Error> {
        let thread = SocketThread::start()?;
        let endpoint = {
            let _inside = thread.runtime().enter();
            open()?
        };
        Ok(Socket { endpoint, thread })
    }
}

impl Drop for Socket {
    /// Gives connections a moment to tell their peers that they are closing.
    fn drop(&mut self) {
        let endpoint = self.endpoint.clone();
        self.thread.run(async move {
            tokio::time::timeout(Duration::from_millis(500), endpoint.wait_idle()).await.ok();
            endpoint.close(0_u8.into(), b"");
            tokio::time::timeout(Duration::from_millis(100), endpoint.wait_idle()).await.ok();
        });
    }
}
