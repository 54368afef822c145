//! Output that a hosted player has not taken yet. A console never waits for its display.

use std::{io, pin::pin, time::Duration};

use tokio::{sync::watch, time::timeout};

/// A caller who is this far behind is dropped.
const MAX_UNSENT_BYTES: usize = 256 * 1024;
/// With this much unsent, the caller's next line waits.
const BUSY_BYTES: usize = 32 * 1024;
/// Waits are counted in ticks, so that a pause of the server uses up only one.
const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
pub(super) struct OutputQueue(watch::Sender<State>);

#[derive(Default)]
struct State {
    queued: Vec<u8>,
    /// The size of what is being written.
    writing: usize,
    is_closed: bool,
}

impl State {
    fn unsent(&self) -> usize {
        self.queued.len() + self.writing
    }
}

impl OutputQueue {
    pub(super) fn push(&self, bytes: &[u8]) -> io::Result<()> {
        if self.0.borrow().unsent() >= MAX_UNSENT_BYTES {
            return Err(io::Error::other("the limit is 256 KiB of unread output"));
        }
        self.0.send_modify(|state| state.queued.extend_from_slice(bytes));
        Ok(())
    }

    /// Lets [`Self::next`] end once all has been taken.
    pub(super) fn close(&self) {
        self.0.send_modify(|state| state.is_closed = true);
    }

    /// All that is queued. It counts as unsent until this is called again.
    pub(super) async fn next(&self) -> Option<Vec<u8>> {
        self.0.send_if_modified(|state| std::mem::take(&mut state.writing) > 0);
        self.until(|state| state.is_closed || !state.queued.is_empty()).await;
        let mut bytes = Vec::new();
        self.0.send_modify(|state| {
            bytes = std::mem::take(&mut state.queued);
            state.writing = bytes.len();
        });
        Some(bytes).filter(|bytes| !bytes.is_empty())
    }

    /// Waits until the caller is keeping up.
    pub(super) async fn until_ready(&self) {
        self.until(|state| state.unsent() < BUSY_BYTES).await;
    }

    async fn until(&self, holds: impl Fn(&State) -> bool) {
        // The sender is this very value, so the wait cannot fail.
        let _ = self.0.subscribe().wait_for(holds).await;
    }
}

/// Gives a write `seconds` to finish. Returns whether it did, and went well.
pub(super) async fn written_within<E>(
    seconds: u32,
    write: impl Future<Output = Result<(), E>>,
) -> bool {
    let mut write = pin!(write);
    for _ in 0..seconds {
        if let Ok(outcome) = timeout(TICK, &mut write).await {
            return outcome.is_ok();
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn what_is_being_written_counts_until_the_next_is_asked_for() {
        let output_queue = OutputQueue::default();
        output_queue.push(&vec![0; MAX_UNSENT_BYTES]).unwrap();
        assert_eq!(output_queue.next().await.unwrap().len(), MAX_UNSENT_BYTES);
        assert!(output_queue.push(b"more").is_err());
        output_queue.close();
        assert_eq!(output_queue.next().await, None);
        assert!(output_queue.push(b"more").is_ok());
    }
}
