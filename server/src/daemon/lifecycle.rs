//! Logs, signals and readiness.

use std::{
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
};

use super::settings::{LogFormat, Settings};
use crate::server::Server;

/// Log lines that may wait for a slow stderr. More are dropped rather than hold up a game.
const LOG_BACKLOG: usize = 4096;

pub(super) fn serve(Settings { config, log_format, log_level }: Settings) -> anyhow::Result<()> {
    let (writer, flusher) = tracing_appender::non_blocking::NonBlockingBuilder::default()
        .buffered_lines_limit(LOG_BACKLOG)
        .finish(Forgiving(io::stderr()));
    let logs =
        tracing_subscriber::fmt().with_writer(writer).with_max_level(log_level).with_target(false);
    match log_format {
        LogFormat::Text => logs.init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    // The usual hook would break a JSON log, and wait on a slow stderr with a room locked.
    panic::set_hook(Box::new(|panic| tracing::error!(cause = panic.to_string(), "panicked")));
    // On one core a second thread would only add hand-overs.
    let mut runtime = match std::thread::available_parallelism().map(usize::from) {
        Ok(1) => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(async {
        let signals = Signals::listen()?;
        let data_dir = config.data_dir.display().to_string();
        let server = Server::start(config).await?;
        tracing::info!(address = %server.address(), data_dir, version = env!("CARGO_PKG_VERSION"), "ready");
        let _ = writeln!(io::stdout(), "Listening on {}", server.address());
        let stop = signals.until_stop(server.certificate_reloader());
        let stopped = server.run(stop).await;
        tracing::info!(paused_games = stopped.paused.len(), "stopped");
        stopped.failure.map_or(Ok(()), |failure| Err(failure.into()))
    });
    // Nothing that is still running can be of use, and some of it may be slow.
    runtime.shutdown_background();
    // If stderr is stuck, this says so on stdout, and panics if that is closed.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(flusher)));
    outcome
}

/// A writer whose failures are nobody's concern, as when the terminal has closed.
struct Forgiving<W>(W);

impl<W: Write> Write for Forgiving<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.0.write(bytes).unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or(Ok(()))
    }
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 4]);

#[cfg(unix)]
impl Signals {
    /// Called first of all, so that no signal finds the default handler.
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Caught only so that a file-size limit fails the write, as a full disk does.
        let file_too_large = SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw());
        Ok(Self([
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
            signal(SignalKind::hangup())?,
            signal(file_too_large)?,
        ]))
    }

    /// Tells systemd that the server is ready, and calls `reload` on each SIGHUP.
    async fn until_stop(self, reload: impl Fn()) {
        let [mut terminate, mut interrupt, mut hang_up, _] = self.0;
        let notify = |state| {
            sd_notify::notify(&[state])
                .unwrap_or_else(|error| tracing::warn!(%error, "cannot notify systemd"))
        };
        notify(sd_notify::NotifyState::Ready);
        loop {
            tokio::select! {
                _ = terminate.recv() => break,
                _ = interrupt.recv() => break,
                _ = hang_up.recv() => reload(),
            }
        }
        notify(sd_notify::NotifyState::Stopping);
    }
}

#[cfg(not(unix))]
struct Signals;

#[cfg(not(unix))]
impl Signals {
    fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    async fn until_stop(self, _reload: impl Fn()) {
        let _ = tokio::signal::ctrl_c().await;
    }
}
