//! Time that is charged to nobody: while the store fails or hangs, or the process is paused.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::SeqCst},
};

use portside_protocol::{Code, Refusal};
use tokio::sync::watch;

use crate::common::time::Moment;

/// The end of a stall touches no room. Each compares [`Self::resumed_at`] with the last one
/// that it saw whenever it is next used, and restarts its clocks from then.
pub(crate) struct Stall {
    /// Mirrors `cause`, so that a move need not take its lock.
    is_stalled: AtomicBool,
    cause: watch::Sender<Option<String>>,
    last_restart: LastRestart,
}

/// When everyone on a clock was last given their whole time again.
#[derive(Clone, Default)]
pub(crate) struct LastRestart(Arc<AtomicI64>);

impl LastRestart {
    pub(crate) fn set(&self, now: Moment) {
        self.0.fetch_max(now.0, SeqCst);
    }

    pub(crate) fn get(&self) -> Moment {
        Moment(self.0.load(SeqCst))
    }
}

/// What a request meets during a stall.
pub(crate) fn refusal(cause: &str) -> Refusal {
    Code::Storage
        .because(format_args!("the server cannot store changes ({cause}); try again later"))
}

impl Stall {
    pub(super) fn new(last_restart: LastRestart) -> Self {
        Self { is_stalled: false.into(), cause: watch::Sender::new(None), last_restart }
    }

    /// Refuses while changes cannot be stored.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        if self.is_stalled.load(SeqCst)
            && let Some(cause) = self.cause()
        {
            return Err(refusal(&cause));
        }
        Ok(())
    }

    pub(crate) fn cause(&self) -> Option<String> {
        self.cause.borrow().clone()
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
            self.last_restart.set(now);
            self.cause.send_replace(None);
            self.is_stalled.store(false, SeqCst);
        }
        was_stalled
    }

    /// When clocks were last restarted.
    pub(crate) fn resumed_at(&self) -> Moment {
        self.last_restart.get()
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
