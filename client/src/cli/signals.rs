//! Stopping in good order, so that no strategy is left running.

use anyhow::bail;

/// Does `work`, unless the process is asked to stop first. Then it is dropped.
pub(super) async fn unless_stopped<T>(
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    tokio::select! {
        // First, so that the signals are caught before any process is started.
        biased;
        stopped = stop_signal() => {
            stopped?;
            bail!("stopped by a signal")
        }
        outcome = work => outcome,
    }
}

#[cfg(unix)]
async fn stop_signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let [interrupt, terminate] = [SignalKind::interrupt(), SignalKind::terminate()].map(signal);
    let (mut interrupt, mut terminate) = (interrupt?, terminate?);
    tokio::select! {
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn stop_signal() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
