//! Starting the runtime's tasks, noticing if one dies, and stopping them in order.

use std::{
    collections::HashMap, convert::Infallible, fmt::Display, io, num::NonZero, sync::Arc,
    time::Duration,
};

use portside_protocol::Code;
use portside_rules::battleships::Level;
use tokio::{
    task::{AbortHandle, Id, JoinSet},
    time::{Instant, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    Runtime,
    budgets::Budgets,
    clock::Clock,
    committer::{Committer, StoreThread},
    delivery::Delivery,
    jobs,
    pool::{Pool, Priority},
    refusals::RefusalLog,
    timers,
};
use crate::{
    config::Config,
    engine::{Engine, rooms::built_in_bot},
    store::{Store, StoreError},
};

/// With two, one address's questions never hold up another's.
const READERS: usize = 2;
/// The longest that stopping waits for the disk.
const STOP_TIMEOUT: Duration = Duration::from_secs(4);

/// A part of the server that stopped by itself, and so stopped the rest.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {task} stopped: {cause}")]
pub struct TaskFailure {
    task: &'static str,
    cause: String,
}

/// The tasks that must run for as long as the server does. Dropping it stops them where they are.
pub(crate) struct Tasks {
    runtime: Arc<Runtime>,
    running: JoinSet<Result<(), String>>,
    names: HashMap<Id, &'static str>,
    /// Those that bring new work, and so are stopped first.
    sources: Vec<AbortHandle>,
    committer: Option<Id>,
    stop_committing: CancellationToken,
    /// Keeps the store open until the readers have closed, so that it tidies its log.
    store: StoreThread,
    store_thread: TaskTracker,
}

fn no_thread(cause: io::Error) -> StoreError {
    StoreError::Database(format!("cannot start a thread: {cause}"))
}

/// For a task that has no way to fail but a panic.
async fn infallible(task: impl Future<Output = ()>) -> Result<(), Infallible> {
    task.await;
    Ok(())
}

impl Tasks {
    /// Recovers all that is stored, and starts to run it.
    pub(crate) fn start(config: Config, mut store: Box<dyn Store>) -> Result<Self, StoreError> {
        let recovered = store.recover()?;
        store.reserve(&Level::ALL.map(built_in_bot))?;
        if recovered.lost_commits > 0 {
            tracing::error!(
                lost_commits = recovered.lost_commits,
                "the data has gone backwards: the database was damaged or replaced by an older copy"
            );
        }
        let readers = (0..READERS).map(|_| store.reader()).collect::<Result<_, _>>()?;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let clock = Clock::start();
        let now = clock.now();
        let (engine, jobs) = Engine::recover(config, recovered, now, &mut rand::rng());
        let (delivery, shards) = Delivery::new(cores);
        let (services, store_thread) = (&engine.services, TaskTracker::new());
        let store = StoreThread::start(store, services.metrics.clone(), store_thread.token());
        let runtime = Arc::new(Runtime {
            budgets: Budgets::new(&services.config.load(), cores, &services.metrics.serial_seconds),
            refusal_log: RefusalLog::new(),
            // One more than the cores, so that a quick job need not wait for a long one to end.
            computations: Pool::start("jobs", Priority::Background, vec![(); cores + 1])
                .map_err(no_thread)?,
            readers: Pool::start("queries", Priority::Normal, readers).map_err(no_thread)?,
            // Read again, or a long recovery would count as a pause.
            last_tick: clock.now().0.into(),
            engine,
            clock,
            delivery,
        });

        let mut tasks = Self {
            runtime: runtime.clone(),
            running: JoinSet::new(),
            names: HashMap::new(),
            sources: Vec::new(),
            committer: None,
            stop_committing: CancellationToken::new(),
            store: store.map_err(no_thread)?,
            store_thread,
        };
        let (store, stop) = (tasks.store.clone(), tasks.stop_committing.clone());
        let committer = Committer { runtime: runtime.clone(), store, stop };
        tasks.committer = Some(tasks.watch("committer", committer.run()).id());
        for shard in shards {
            tasks.watch("delivery task", infallible(shard.run()));
        }
        tasks.spawn("clock", async |runtime| timers::tick(&runtime).await);
        tasks.spawn("timer task", async |runtime| timers::fire(&runtime).await);
        tasks.spawn("sweeper", async |runtime| timers::sweep(&runtime).await);
        let jobs = tasks.watch("job runner", jobs::run(runtime, jobs));
        tasks.sources.push(jobs);
        Ok(tasks)
    }

    pub(crate) fn runtime(&self) -> &Arc<Runtime> {
        &self.runtime
    }

    /// Starts a task that brings work, and must never end.
    pub(crate) fn spawn<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        name: &'static str,
        task: impl FnOnce(Arc<Runtime>) -> F,
    ) {
        let task = self.watch(name, infallible(task(self.runtime.clone())));
        self.sources.push(task);
    }

    fn watch<E: Display>(
        &mut self,
        name: &'static str,
        task: impl Future<Output = Result<(), E>> + Send + 'static,
    ) -> AbortHandle {
        let task = self.running.spawn(async { task.await.map_err(|cause| cause.to_string()) });
        self.names.insert(task.id(), name);
        task
    }

    /// Resolves when any task ends. Health fails from then on. Cancelling it loses nothing.
    pub(crate) async fn failure(&mut self) -> TaskFailure {
        let failure = self.next_ended().await;
        tracing::error!(%failure, "stopping");
        let services = self.runtime.services();
        services.metrics.store_healthy.set(0);
        services.stall.begin(failure.to_string());
        failure
    }

    async fn next_ended(&mut self) -> TaskFailure {
        let (id, cause) = match self.running.join_next_with_id().await {
            Some(Ok((id, outcome))) => (id, outcome.err().unwrap_or_else(|| "it returned".into())),
            Some(Err(error)) => (error.id(), error.to_string()),
            None => return std::future::pending().await,
        };
        TaskFailure { task: self.names.remove(&id).unwrap_or("task"), cause }
    }

    /// Stops the listeners, clocks and bots, says goodbye to everyone, commits, and closes the
    /// store. It does not wait for a disk that hangs.
    pub(crate) async fn stop(mut self) {
        let deadline = Instant::now() + STOP_TIMEOUT;
        let sources: Vec<_> = self.sources.iter().map(AbortHandle::id).collect();
        self.sources.iter().for_each(AbortHandle::abort);
        self.wait_for(&sources).await;
        self.runtime.with_hall(|hall, cx| hall.close(cx));
        self.stop_committing.cancel();
        let _ = timeout_at(deadline, self.wait_for(&Vec::from_iter(self.committer))).await;

        // Anyone who is left had their goodbye queued behind a commit that was not made.
        let goodbye = "the server is stopping; your game goes on from its last confirmed move";
        self.runtime.delivery.close_all(Code::ShuttingDown.because(goodbye)).await;
        let Self { runtime, mut running, store, store_thread, .. } = self;
        running.shutdown().await;
        let close_store = async {
            runtime.readers.close().await;
            drop(store);
            store_thread.close();
            store_thread.wait().await;
        };
        if timeout_at(deadline, close_store).await.is_err() {
            tracing::warn!("the disk is not answering; stopping without closing the database");
        }
    }

    async fn wait_for(&mut self, tasks: &[Id]) {
        while tasks.iter().any(|task| self.names.contains_key(task)) {
            self.next_ended().await;
        }
    }
}
