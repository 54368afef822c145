//! What all of a listener's connections share.

use std::sync::Arc;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::tls::Tls;
use crate::runtime::Runtime;

pub(crate) struct ListenerState {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) tls: Tls,
    /// One for each handshake and each connection.
    pub(crate) tasks: TaskTracker,
    /// Ends the handshakes that are under way.
    pub(crate) stopping: CancellationToken,
}

impl ListenerState {
    pub(crate) fn new(runtime: Arc<Runtime>, tls: Tls) -> Self {
        Self { runtime, tls, tasks: TaskTracker::new(), stopping: CancellationToken::new() }
    }
}
