//! Logs, signals, reloading and readiness.

use std::{
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
};

use tracing_subscriber::{filter::LevelFilter, fmt, prelude::*, reload};

use super::{
    banner::banner,
    settings::{LogFormat, Settings, SettingsError},
};
use crate::server::Server;

/// Log lines that may wait for a slow stderr. More are dropped rather than hold up a game.
const LOG_BACKLOG: usize = 4096;

/// `gather` reads the settings, at the start and on each SIGHUP.
pub(super) fn serve(gather: impl Fn() -> Result<Settings, SettingsError>) -> anyhow::Result<()> {
    let first = gather()?;
    let (writer, flusher) = tracing_appender::non_blocking::NonBlockingBuilder::default()
        .buffered_lines_limit(LOG_BACKLOG)
        .finish(Forgiving(io::stderr()));
    let (level, log_level) = reload::Layer::new(LevelFilter::from(first.log_level));
    let (logs, lines) = (
        tracing_subscriber::registry().with(level),
        fmt::layer().with_writer(writer).with_target(false),
    );
    match first.log_format {
        LogFormat::Text => logs.with(lines).init(),
        LogFormat::Json => logs.with(lines.json().flatten_event(true)).init(),
    }
    first.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    // The usual hook would break a JSON log, and wait on a slow stderr with a room locked.
    panic::set_hook(Box::new(|panic| tracing::error!(cause = panic.to_string(), "panicked")));
    avoid_huge_pages();
    // On one core a second thread would only add hand-overs.
    let mut runtime = match std::thread::available_parallelism().map(usize::from) {
        Ok(1) => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(async {
        let signals = Signals::listen()?;
        let data_dir = first.config.data_dir.display().to_string();
        let server = Server::start(first.config.clone()).await?;
        tracing::info!(address = %server.address(), data_dir, version = env!("CARGO_PKG_VERSION"), "ready");
        let (config, faults) = server.settings_and_faults();
        let _ = io::stdout().write_all(banner(&config, &faults).as_bytes());
        let put_in_force = server.reloader();
        let reload = || {
            let newer = gather()?;
            let mut changed = put_in_force(newer.config.clone())?;
            if log_level.clone_current() != Some(newer.log_level.into()) {
                log_level.reload(newer.log_level)?;
                changed.push("log_level");
            }
            log_reload(&first, &newer, &changed);
            anyhow::Ok(())
        };
        let report = server.reload_reporter();
        let stop = signals.until_stop(|| {
            let failure = reload().err();
            report(failure.as_ref().map(ToString::to_string));
            if let Some(error) = failure {
                tracing::error!(%error, "keeping the old certificate and settings");
            }
        });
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

/// Clearing a huge page holds up every game on the thread, for over 10 ms on some virtual machines.
/// An operator who has told the allocator what to do has their way.
fn avoid_huge_pages() {
    #[cfg(target_os = "linux")]
    if std::env::var_os("MIMALLOC_ALLOW_THP").is_none()
        && let Err(error) = rustix::thread::disable_transparent_huge_pages(true)
    {
        tracing::debug!(%error, "huge pages stay in use");
    }
}

fn log_reload(first: &Settings, newer: &Settings, changed: &[&str]) {
    let mut fixed = first.config.reloaded(newer.config.clone()).differences(&newer.config);
    fixed.extend((first.log_format != newer.log_format).then_some("log_format"));
    if !fixed.is_empty() {
        tracing::warn!(keys = %fixed.join(","), "these settings change only at a restart");
    }
    let changed = if changed.is_empty() { "none".into() } else { changed.join(",") };
    tracing::info!(%changed, "reloaded the settings");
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
