//! Starting the engine's tasks, and stopping them in order.

use std::{io, sync::Arc, time::Duration};

use portside_engine::{
    Engine,
    common::{origin::Tenant, time::Moment},
    idle::IdleId,
    rooms::built_in_bot,
};
use portside_protocol::Code;
use portside_rules::battleships::Level;
use tokio::{
    sync::watch,
    task::AbortHandle,
    time::{Instant, timeout_at},
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::{
    Node, Runtime,
    committer::{Committer, StoreThread},
    delivery::Delivery,
    jobs,
    pool::{Pool, Priority},
    supervisor::{Supervisor, TaskFailure},
    timers,
    wakeups::Wakeups,
};
use crate::store::{Store, StoreError};

/// With two, one address's questions never hold up another's.
const READERS: usize = 2;
/// The longest that stopping waits for the disk.
const STOP_TIMEOUT: Duration = Duration::from_secs(4);
/// A handover that waited longer for its last commit would be slower than a crash.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(1);

/// The tasks that must run for as long as the engine does. Dropping it stops them where they are.
pub(crate) struct Tasks {
    runtime: Arc<Runtime>,
    supervisor: Supervisor,
    /// Those that bring new work, and so are stopped first.
    sources: Vec<AbortHandle>,
    committer: AbortHandle,
    stop_committing: CancellationToken,
    /// Keeps the store open until the readers have closed, so that it tidies its log.
    store: StoreThread,
    store_thread: TaskTracker,
    _ends: DropGuard,
}

pub(crate) fn no_thread(cause: io::Error) -> StoreError {
    StoreError::Database(format!("cannot start a thread: {cause}"))
}

impl Tasks {
    /// Recovers all that is stored, and starts to run it.
    pub(crate) fn start(node: Arc<Node>, mut store: Box<dyn Store>) -> Result<Self, StoreError> {
        let recovered = store.recover()?;
        store.reserve(&Level::ALL.map(built_in_bot))?;
        if recovered.lost_commits > 0 {
            tracing::error!(
                lost_commits = recovered.lost_commits,
                "the data has gone backwards: the database was damaged or replaced by an older copy"
            );
        }
        let readers = (0..READERS).map(|_| store.reader()).collect::<Result<_, _>>()?;
        let (wakeups, jobs) = Wakeups::new();
        let wakeups = Arc::new(wakeups);
        let engine = Engine::recover(
            node.environment.clone(),
            wakeups.clone(),
            recovered,
            node.now(),
            &mut rand::rng(),
        );
        let (delivery, shards) = Delivery::new(node.cores);
        let store_thread = TaskTracker::new();
        let store = StoreThread::start(store, node.metrics().clone(), store_thread.token())
            .map_err(no_thread)?;
        let is_shared = node.config().is_clustered();
        let runtime = Arc::new(Runtime {
            readers: Pool::start("queries", Priority::Normal, readers).map_err(no_thread)?,
            loader: Pool::start("loader", Priority::Normal, vec![Instant::now().into_std()])
                .map_err(no_thread)?,
            fronts_heard: watch::Sender::new(Moment(i64::MAX)),
            ended: CancellationToken::new(),
            node,
            engine,
            wakeups,
            delivery,
        });

        let (mut supervisor, stop) = (Supervisor::default(), CancellationToken::new());
        let committer = Committer {
            runtime: runtime.clone(),
            store: store.clone(),
            stop: stop.clone(),
            is_shared,
        };
        let committer = supervisor.spawn_fallible("committer", committer.run());
        for shard in shards {
            supervisor.spawn("delivery task", shard.run());
        }
        let sources =
            vec![supervisor.spawn_fallible("job runner", jobs::run(runtime.clone(), jobs))];
        let mut tasks = Self {
            _ends: runtime.ended.clone().drop_guard(),
            runtime,
            supervisor,
            sources,
            committer,
            stop_committing: stop,
            store,
            store_thread,
        };
        tasks.spawn("timer task", async |runtime| timers::fire(&runtime).await);
        tasks.spawn("expiry", async |runtime| timers::delete_expired(&runtime).await);
        let runtime = tasks.runtime.clone();
        tokio::spawn(async move {
            // If this fails, it is read for whoever first needs it.
            runtime
                .ended
                .run_until_cancelled(runtime.load_if_idle(&IdleId::RoomList, Tenant::Server))
                .await
        });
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
        self.sources.push(self.supervisor.spawn(name, task(self.runtime.clone())));
    }

    /// Resolves when any task ends. Health fails from then on. Cancelling it loses nothing.
    pub(crate) async fn failure(&mut self) -> TaskFailure {
        let failure = self.supervisor.failure().await;
        let services = self.runtime.services();
        services.metrics.store_healthy.set(0);
        services.stall.begin(failure.to_string());
        failure
    }

    /// Stops the clocks and bots, says goodbye to everyone, commits, and closes the store. It
    /// does not wait for a disk that hangs.
    pub(crate) async fn stop(mut self) {
        let deadline = Instant::now() + STOP_TIMEOUT;
        self.supervisor.abort(&self.sources).await;
        self.runtime.with_hall(|hall, cx| hall.connections().close(cx));
        self.commit_last(deadline).await;

        // Anyone who is left had their goodbye queued behind a commit that was not made.
        let goodbye = "the server is stopping; your game goes on from its last confirmed move";
        self.runtime.delivery.finish(Some(Code::ShuttingDown.because(goodbye))).await;
        let Self { runtime, supervisor, store, store_thread, .. } = self;
        supervisor.shut_down().await;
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

    /// Commits and delivers what it can, and says goodbye to nobody.
    pub(crate) async fn hand_over(mut self) {
        self.supervisor.abort(&self.sources).await;
        self.runtime.with_hall(|hall, _| hall.connections().close_silently());
        self.commit_last(Instant::now() + HANDOVER_TIMEOUT).await;
        self.runtime.delivery.finish(None).await;
    }

    async fn commit_last(&mut self, deadline: Instant) {
        self.stop_committing.cancel();
        let committer = std::slice::from_ref(&self.committer);
        let _ = timeout_at(deadline, self.supervisor.wait_for(committer)).await;
    }
}
