//! The running server, as admin commands reach it.

use std::sync::Arc;

use crate::{net::ListenerState, runtime::Runtime};

pub(crate) struct Admin {
    pub(crate) listener: Arc<ListenerState>,
    pub(crate) ssh_fingerprints: Vec<String>,
}

impl Admin {
    pub(super) fn runtime(&self) -> &Arc<Runtime> {
        &self.listener.runtime
    }
}
