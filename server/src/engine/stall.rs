//! Time that is charged to nobody: while the store fails or hangs, or the process is paused.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use portside_protocol::{Code, Refusal};
use tokio::sync::watch;

use crate::common::time::Moment;

/// The end of a stall touches no room. Each compares [`Self::resumed_at`] with the last one
/// that it saw whenever it is next used, and restarts its clocks from then.
pub(crate) struct Stall {
    /// Mirrors `cause`, so that a move need not take its lock.
    is_stalled: AtomicBool,
    cause: watch::Sender<Option<String>>,
    resumed_at: AtomicI64,
}

impl Stall {
    pub(super) fn new() -> Self {
        Self { is_stalled: false.into(), cause: watch::Sender::new(None), resumed_at: 0.into() }
    }

    /// Refuses while changes cannot be stored.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        if self.is_stalled.load(SeqCst)
            && let Some(cause) = &*self.cause.borrow()
        {
            return Err(Code::Storage.because(format_args!(
                "the server cannot store changes ({cause}); try again later"
            )));
        }
        Ok(())
    }

    /// Notes why changes cannot be stored. Returns whether that begins a stall.
    pub(crate) fn begin(&self, cause: String) -> bool {
        let was_stalled = self.is_stalled.swap(true, SeqCst);
        self.cause.send_replace(Some(cause));
        !was_stalled
    }

    /// Notes that changes can be stored. Returns whether that ends a stall.
    pub(crate) fn end(&self, now: Moment) -> bool {
        let was_stalled = self.is_stalled.load(SeqCst);
        if was_stalled {
            self.restart_clocks(now);
            self.cause.send_replace(None);
            self.is_stalled.store(false, SeqCst);
        }
        was_stalled
    }

    /// Gives everyone on a clock their whole time again, as from `now`.
    pub(crate) fn restart_clocks(&self, now: Moment) {
        self.resumed_at.fetch_max(now.0, SeqCst);
    }

    /// When clocks were last restarted.
    pub(crate) fn resumed_at(&self) -> Moment {
        Moment(self.resumed_at.load(SeqCst))
    }

    /// Resolves during a stall.
    pub(crate) async fn until_stalled(&self) {
        // The sender is `self`, so the wait cannot fail.
        let _ = self.cause.subscribe().wait_for(Option::is_some).await;
    }

    /// Resolves outside a stall.
    pub(crate) async fn until_running(&self) {
        let _ = self.cause.subscribe().wait_for(Option::is_none).await;
    }
}
