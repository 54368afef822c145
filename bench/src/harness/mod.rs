//! What the benchmarks share: processes to measure, and a client to measure them with.

mod child;
mod client;
mod hosted;
mod http;
mod process;
mod relay;
mod rig;
mod server;
mod system;

use std::{io, time::Duration};

use anyhow::{Context, Result};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::{
    runtime::{Builder, Runtime},
    task::spawn_local,
    time::timeout,
};

pub(crate) use self::{
    child::{Child, Role},
    client::{Client, Door, Pipeline, Transport, Wire, dial},
    hosted::HostedPlayer,
    http::{Http, Upload},
    process::{Process, children_cpu_time},
    relay::MOVE,
    rig::{Rig, Setup},
    server::{DataFolder, Limits, Server},
    system::{allow_huge_pages, lower_priority},
};

/// How long any one step may take before the benchmark is given up.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);
/// How many clients connect at once: well within a listener's backlog.
pub(crate) const CALLERS_AT_ONCE: usize = 500;

/// One thread, since each process gets one core.
pub(crate) fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}

pub(crate) async fn patiently<T>(step: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(PATIENCE, step).await.context("the server stopped answering")?
}

/// Runs each job as a task, `at_once` at a time, and returns their results in order.
pub(crate) async fn run_all<T: 'static>(
    at_once: usize,
    jobs: impl IntoIterator<Item = impl Future<Output = Result<T>> + 'static>,
) -> Result<Vec<T>> {
    let tasks = stream::iter(jobs).map(|job| spawn_local(patiently(job)));
    tasks.buffered(at_once).map(|joined| joined?).try_collect().await
}
