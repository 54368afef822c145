//! The caller's end of a link.

use std::sync::Arc;

use portside_protocol::Request;
use tokio::{sync::mpsc, task::JoinHandle};

use super::{
    error::LinkError,
    reconnector::Reconnector,
    types::{LocalServer, Options, Update},
};

/// Updates that may wait unread before the link stops reading from the server.
const BACKLOG: usize = 4096;

/// A connection that comes back by itself.
#[derive(Debug)]
pub struct Link {
    requests: mpsc::UnboundedSender<Request>,
    updates: mpsc::Receiver<Result<Update, LinkError>>,
    reconnector: JoinHandle<()>,
}

impl Link {
    /// Starts connecting, on a task of its own. If the first try fails, so does [`Self::next`].
    pub fn open(options: Options) -> Self {
        Self::open_with(options, None)
    }

    /// As [`Self::open`], but starts `local` whenever nothing answers.
    pub(crate) fn open_with(options: Options, local: Option<Arc<dyn LocalServer>>) -> Self {
        let (requests, to_send) = mpsc::unbounded_channel();
        let (to_tell, updates) = mpsc::channel(BACKLOG);
        Self {
            requests,
            updates,
            reconnector: tokio::spawn(Reconnector::new(options, local, to_send, to_tell).run()),
        }
    }

    /// Queues a request. They go out one at a time, and each gets one answer.
    pub fn send(&self, request: impl Into<Request>) {
        // If the link has ended, `next` says why.
        let _ = self.requests.send(request.into());
    }

    /// The next update. An error is final. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Result<Update, LinkError> {
        self.updates.recv().await.unwrap_or(Err(LinkError::Closed))
    }

    /// How many updates [`Self::next`] could return without waiting.
    pub(crate) fn backlog(&self) -> usize {
        self.updates.len()
    }

    /// Hangs up.
    pub async fn close(self) {
        drop(self.updates);
        // A task that panicked has hung up too.
        let _ = self.reconnector.await;
    }
}
