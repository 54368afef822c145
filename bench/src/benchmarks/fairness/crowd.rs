//! A load's connections. They have a thread of low priority, so that the generator's own work
//! on them is not counted against the server.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    thread,
};

use anyhow::{Context, Result};
use tokio::{
    sync::oneshot,
    task::{LocalSet, spawn_local},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{loads::Load, roles::Progress, scenery::Built};
use crate::harness::{self, CALLERS_AT_ONCE, Door, run_all};

#[derive(Debug, Clone, Copy)]
pub(super) struct Totals {
    pub(super) answered: usize,
    pub(super) refused: usize,
    /// Connections that the server ended, though each read all that it was sent.
    pub(super) dropped: usize,
}

/// Dropping it hangs them all up.
pub(super) struct Crowd {
    progress: Arc<Progress>,
    _dismiss: DropGuard,
}

impl Crowd {
    /// Builds the load's scenery, and returns once every connection is in its place.
    pub(super) async fn gather(load: Load, door: Door) -> Result<Self> {
        let (progress, dismissed) = (Arc::new(Progress::default()), CancellationToken::new());
        let crowd = Self { progress: progress.clone(), _dismiss: dismissed.clone().drop_guard() };
        let (gathered, outcome) = oneshot::channel();
        let runtime = harness::runtime()?;
        thread::spawn(move || {
            let work = async {
                let _ = gathered.send(connect_all(load, door, progress).await);
                std::future::pending::<()>().await
            };
            LocalSet::new().block_on(&runtime, dismissed.run_until_cancelled(work));
        });
        outcome.await.context("the load's thread ended")??;
        Ok(crowd)
    }

    pub(super) fn start(&self) {
        self.progress.started.cancel();
    }

    pub(super) fn totals(&self) -> Totals {
        let Progress { answered, refused, dropped, .. } = &*self.progress;
        let [answered, refused, dropped] = [answered, refused, dropped].map(|n| n.load(Relaxed));
        Totals { answered, refused, dropped }
    }
}

async fn connect_all(load: Load, door: Door, progress: Arc<Progress>) -> Result<()> {
    harness::lower_priority()?;
    let built = match load.scenery() {
        Some(scenery) => scenery.build(&door).await?,
        None => Built::default(),
    };
    let connect = |number: usize| {
        let (role, door, progress) =
            (load.role(number, &built), load.door(&door, number), progress.clone());
        async move {
            let acting = role?.prepare(door, format!("load-{number}"), progress.clone()).await?;
            spawn_local(async move {
                let Err(_) = acting.await;
                progress.dropped.fetch_add(1, Relaxed);
            });
            Ok(())
        }
    };
    run_all(CALLERS_AT_ONCE, (0..load.connections()).map(connect)).await.map(drop)
}
