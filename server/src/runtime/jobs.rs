//! The engine's own jobs: bots' turns, rebuilding or unloading a room, and compaction.

use std::{sync::Arc, time::Duration};

use portside_engine::{
    common::{ids::RoomId, origin::Tenant},
    compaction::{Compaction, Progress},
    job::{Computation, Job, Unpaired, Vacant},
};
use tokio::{
    sync::mpsc::UnboundedReceiver,
    task::{JoinError, JoinSet, spawn_blocking},
    time::sleep,
};

use super::Runtime;

const RETRY_AFTER: Duration = Duration::from_millis(250);
/// Between a compaction's steps. A disk that is written to flat out makes every commit wait.
const STEP_PAUSE: Duration = Duration::from_millis(20);

/// A round starts after this many times what its pairing took. Without that, bots in a large Swiss
/// would have the server go from one round to the next, and do little else.
const PAUSE_FOR_PAIRING: u32 = 5;

/// Starts each job as it comes. Returns only if one of them panics.
pub(super) async fn run(
    runtime: Arc<Runtime>,
    mut jobs: UnboundedReceiver<Job>,
) -> Result<(), JoinError> {
    let mut running = JoinSet::new();
    loop {
        tokio::select! {
            Some(job) = jobs.recv() => drop(running.spawn(do_job(runtime.clone(), job))),
            Some(ended) = running.join_next() => ended.flatten()?,
        }
    }
}

async fn do_job(runtime: Arc<Runtime>, job: Job) -> Result<(), JoinError> {
    match job {
        Job::BotTurn { room, tenant, computation } => {
            play_bot_turn(&runtime, room, tenant, computation).await
        }
        Job::Pairing { tenant, unpaired } => pair(&runtime, tenant, unpaired).await,
        Job::Rebuild(room) => rebuild(runtime, room).await?,
        Job::Unload(vacant) => unload(&runtime, vacant).await,
        Job::Compaction => compact(runtime).await?,
    }
    Ok(())
}

async fn play_bot_turn(runtime: &Runtime, room: RoomId, tenant: Tenant, computation: Computation) {
    // It is refused only when the server is stopping.
    if let Ok(job) =
        runtime.node.computations.run(tenant, |()| computation.run(&mut rand::rng())).await
    {
        runtime.node.budgets.charge(tenant, job.cpu_time, runtime.now());
        runtime.wakeups.until_running().await;
        runtime.with_engine(|engine, cx| engine.finish_bot_turn(room, job.result, cx));
    }
}

async fn pair(runtime: &Runtime, tenant: Tenant, unpaired: Unpaired) {
    if let Ok(job) = runtime.node.computations.run(tenant, |()| unpaired.pair()).await {
        runtime.node.budgets.charge(tenant, job.cpu_time, runtime.now());
        sleep(job.cpu_time * PAUSE_FOR_PAIRING).await;
        runtime.wakeups.until_running().await;
        runtime.with_engine(|engine, cx| engine.finish_pairing(job.result, cx));
    }
}

async fn unload(runtime: &Runtime, vacant: Vacant) {
    let job = runtime.node.computations.run(Tenant::Server, |()| vacant.encode()).await;
    if let Some(unloading) = job.ok().and_then(|job| job.result) {
        runtime.with_engine(|engine, cx| engine.unload(unloading, cx));
    }
}

async fn rebuild(runtime: Arc<Runtime>, room: RoomId) -> Result<(), JoinError> {
    runtime.with_engine(|engine, cx| engine.prepare_rebuild(room, cx));
    runtime.stored_eventually().await;
    let stored = loop {
        match runtime.read(Tenant::Server, move |reader| reader.room(room)).await {
            Ok(Some(stored)) => break stored,
            Ok(None) => return Ok(()),
            Err(_) => sleep(RETRY_AFTER).await,
        }
    };
    spawn_blocking(move || runtime.with_engine(|engine, cx| engine.rebuild(stored, cx))).await
}

impl Runtime {
    /// Rewrites every room that has changed, and drops the journal up to now. It must not be
    /// cancelled, or a checkpoint would be lost.
    pub(crate) async fn compact_now(self: &Arc<Self>) -> Result<(), JoinError> {
        while !Compaction::reserve(&self.engine) {
            sleep(RETRY_AFTER).await;
        }
        compact(self.clone()).await
    }
}

/// Its steps take room locks, so they run at the usual priority and not in the pool.
async fn compact(runtime: Arc<Runtime>) -> Result<(), JoinError> {
    let mut compaction = Compaction::start(&runtime.engine);
    loop {
        let stepping = runtime.clone();
        let step = spawn_blocking(move || {
            let progress = stepping.with_engine(|engine, cx| compaction.step(engine, cx));
            (progress == Progress::More).then_some(compaction)
        });
        let Some(unfinished) = step.await? else { return Ok(()) };
        compaction = unfinished;
        runtime.stored_eventually().await;
        sleep(STEP_PAUSE).await;
    }
}
