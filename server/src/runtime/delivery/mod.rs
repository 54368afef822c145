//! Getting stored batches to their connections.
//!
//! Each connection belongs to one [`shard`], and each shard takes the batches in order, so a
//! connection's messages stay in order while the work is spread over the cores.

mod backlog;
mod encoded;
mod heard;
mod shard;
#[cfg(test)]
mod tests;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use portside_engine::{common::ids::ConnectionId, transaction::Outgoing};
use portside_protocol::{Encoding, Notice, Refusal};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};

pub use self::encoded::is_answer;
pub(super) use self::shard::Shard;
use self::shard::{Command, StoredBatch};
use crate::store::{Quote, Standing};

/// One batch may be delivered while the next is committed. A third must wait, so that the
/// backlog stays bounded, and a busy server makes few large commits.
const BATCHES_IN_FLIGHT: usize = 2;
/// Every shard looks through every batch, so more would gain little.
const MAX_SHARDS: usize = 16;

/// Where one connection's bytes go. No method may wait.
pub(crate) trait Mailbox: Send + Sync {
    /// Takes whole frames, of which `answers` are the welcome, replies or refusals.
    fn deliver(&self, frames: &[u8], answers: u32);
    /// Ends the connection once what has been delivered has left.
    fn close(&self);
    /// Takes what a front needs to resume the connection. A socket has no use for it.
    fn keep_ticket(&self, _ticket: &[u8]) {}
    /// Asks for the memory that it points to, and that its next delivery will need.
    fn prefetch(&self) {}
}

pub(crate) struct Delivery {
    /// Bounded by the connections, and by [`BATCHES_IN_FLIGHT`].
    shards: Vec<mpsc::UnboundedSender<Command>>,
    in_flight: Arc<Semaphore>,
    last_connection: AtomicU64,
}

/// A batch's place among those in flight.
pub(super) struct Slot {
    _permit: Option<OwnedSemaphorePermit>,
}

impl Delivery {
    /// Each of the shards must be run as a task.
    pub(super) fn new(cores: usize) -> (Self, Vec<Shard>) {
        let count = cores.clamp(1, MAX_SHARDS);
        let (senders, shards) = (0..count).map(|index| Shard::new(index, count)).unzip();
        let in_flight = Arc::new(Semaphore::new(BATCHES_IN_FLIGHT));
        (Self { shards: senders, in_flight, last_connection: 0.into() }, shards)
    }

    /// Gives a mailbox an address. It gets whatever is queued for that from now on.
    pub(crate) fn attach(&self, encoding: Encoding, mailbox: Arc<dyn Mailbox>) -> ConnectionId {
        let connection = ConnectionId(self.last_connection.fetch_add(1, Relaxed) + 1);
        self.tell_owner(connection, Command::Attach(connection, encoding, mailbox));
        connection
    }

    pub(crate) fn detach(&self, connection: ConnectionId) {
        self.tell_owner(connection, Command::Detach(connection));
    }

    /// The last words of players that a connection has been sent.
    pub(super) async fn last_heard(&self, connection: ConnectionId) -> Vec<Quote> {
        let (answer, quotes) = oneshot::channel();
        self.tell_owner(connection, Command::Recall(connection, answer));
        quotes.await.unwrap_or_default()
    }

    /// Waits until there is room for another batch.
    pub(super) async fn reserve(&self) -> Slot {
        Slot { _permit: self.in_flight.clone().acquire_owned().await.ok() }
    }

    /// Sends the messages of a batch that is now stored.
    pub(super) fn send(&self, outgoing: Vec<Outgoing>, standings: Vec<Standing>, slot: Slot) {
        if !outgoing.is_empty() {
            let (batch, slot) = (Arc::new(StoredBatch { outgoing, standings }), Arc::new(slot));
            self.tell_all(|| Command::Deliver(batch.clone(), slot.clone()));
        }
    }

    /// Tells everyone something ahead of the batches that are not stored yet.
    pub(super) fn interrupt(&self, notice: Notice) {
        self.tell_all(|| Command::Interrupt(notice.clone()));
    }

    /// Delivers what has been sent, and nothing more. A goodbye closes every connection too.
    pub(super) async fn finish(&self, goodbye: Option<Refusal>) {
        let mut closing = Vec::new();
        self.tell_all(|| {
            let (done, closed) = oneshot::channel();
            closing.push(closed);
            Command::Finish(goodbye.clone(), done)
        });
        for closed in closing {
            // A shard that has died can close nothing.
            let _ = closed.await;
        }
    }

    fn tell_owner(&self, connection: ConnectionId, command: Command) {
        // A shard has gone only if the server is stopping.
        let _ = self.shards[shard::owner(connection, self.shards.len())].send(command);
    }

    fn tell_all(&self, mut command: impl FnMut() -> Command) {
        for shard in &self.shards {
            let _ = shard.send(command());
        }
    }
}
