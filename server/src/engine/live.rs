//! The engine on real time, threads and disk.

use std::{
    num::NonZero,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use portside_protocol::{Code, Refusal};
use tokio::{
    sync::{Semaphore, mpsc},
    task::{JoinSet, coop, spawn_blocking, yield_now},
    time::{sleep, sleep_until},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::Engine;
use crate::{
    Config,
    clock::Clock,
    ids::{Origin, RoomId},
    journal::Batch,
    rate::{Buckets, Rate},
    services::{Chore, Cx},
    store::{DbError, Reader, Standing, Store, StoreError},
};

const RETRY_AFTER: Duration = Duration::from_millis(250);

pub(crate) struct Live {
    pub(crate) engine: Engine,
    pub(crate) clock: Clock,
    /// Taken when the server stops, so that the store closes last and tidies its log.
    reader: Arc<tokio::sync::Mutex<Option<Reader>>>,
    pub(super) new_names: Mutex<Buckets<Origin>>,
}

/// The tasks that keep a [`Live`] going. Dropping it stops them where they are.
pub(crate) struct Drivers {
    live: Arc<Live>,
    helpers: JoinSet<()>,
    committer: AbortOnDropHandle<Option<Store>>,
    stop: CancellationToken,
}

impl Live {
    pub(crate) fn start(config: Config, store: Store) -> Result<(Arc<Self>, Drivers), StoreError> {
        let clock = Clock::start();
        let per_hour = f64::from(config.new_names_per_hour);
        let new_names =
            Mutex::new(Buckets::new(Rate { per_second: per_hour / 3600.0, burst: per_hour }));
        let (engine, chores) =
            Engine::recover(config, store.recover()?, clock.now(), &mut rand::rng());
        let live = Arc::new(Self {
            engine,
            clock,
            reader: Arc::new(Some(store.reader()?).into()),
            new_names,
        });

        let stop = CancellationToken::new();
        let committer =
            AbortOnDropHandle::new(tokio::spawn(live.clone().commit_batches(store, stop.clone())));
        let mut helpers = JoinSet::new();
        helpers.spawn(live.clone().ring_alarms());
        helpers.spawn(live.clone().do_chores(chores));
        Ok((live.clone(), Drivers { live, helpers, committer, stop }))
    }

    /// Runs one step at the present time, with the thread's generator, which the OS seeds.
    pub(crate) fn step<T>(&self, step: impl FnOnce(&Engine, &mut Cx<'_>) -> T) -> T {
        step(&self.engine, &mut self.engine.cx(self.clock.now(), &mut rand::rng()))
    }

    /// Asks the store a question, off the runtime and apart from the commits.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Reader) -> Result<T, DbError> + Send + 'static,
    ) -> Result<T, Refusal> {
        let failed = |cause: &dyn std::fmt::Display| {
            Code::Storage.because(format_args!("the server cannot read its records ({cause})"))
        };
        let reader = self.reader.clone().lock_owned().await;
        match spawn_blocking(move || reader.as_ref().map(question))
            .await
            .map_err(|error| failed(&error))?
        {
            Some(answer) => answer
                .map_err(|error| failed(&error))
                .inspect_err(|refusal| tracing::error!(%refusal)),
            None => Err(Code::ShuttingDown.because("the server is stopping")),
        }
    }

    /// Waits until all that is queued is stored. Refuses if the store stalls meanwhile.
    pub(crate) async fn stored(&self) -> Result<(), Refusal> {
        let journal = &self.engine.services.journal;
        let mut receipt = journal.receipt();
        loop {
            journal.check()?;
            if let Ok(outcome) = tokio::time::timeout(RETRY_AFTER, &mut receipt).await {
                return outcome.map_err(|_| Code::ShuttingDown.because("the server is stopping"));
            }
        }
    }

    /// Returns the store once told to stop, or nothing if its thread was lost.
    async fn commit_batches(
        self: Arc<Self>,
        mut store: Store,
        stop: CancellationToken,
    ) -> Option<Store> {
        loop {
            let is_last = stop
                .run_until_cancelled(self.engine.services.journal.wait_for_work())
                .await
                .is_none();
            // Let every connection that is ready add its move to this batch.
            yield_now().await;
            let (number, mut batch) = self.engine.take_batch();
            let mut standings = Vec::new();
            while !batch.changes.is_empty() {
                let outcome;
                (store, batch, outcome) = self.commit(store, number, batch).await?;
                match outcome {
                    Ok(stored) => {
                        standings = stored;
                        break;
                    }
                    Err(error) => self.engine.commit_failed(error.to_string()),
                }
                if stop.run_until_cancelled(sleep(RETRY_AFTER)).await.is_none() {
                    return Some(store);
                }
            }
            self.step(|engine, cx| engine.committed(batch, &standings, cx));
            if is_last {
                return Some(store);
            }
        }
    }

    async fn commit(
        &self,
        mut store: Store,
        number: i64,
        batch: Batch,
    ) -> Option<(Store, Batch, Result<Vec<Standing>, DbError>)> {
        let (at, started) = (self.clock.now(), Instant::now());
        let done = spawn_blocking(move || {
            let outcome = store.commit(number, at, &batch.changes);
            (store, batch, outcome)
        });
        let done =
            done.await.inspect_err(|error| self.engine.commit_failed(error.to_string())).ok();
        self.engine.services.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
        done
    }

    async fn ring_alarms(self: Arc<Self>) {
        let alarms = &self.engine.services.alarms;
        loop {
            while self.step(|engine, cx| engine.wake_next(cx)) {
                coop::consume_budget().await;
            }
            match alarms.next() {
                Some(at) => tokio::select! {
                    () = sleep_until(self.clock.instant(at)) => {}
                    () = alarms.moved_sooner() => {}
                },
                None => alarms.moved_sooner().await,
            }
        }
    }

    async fn do_chores(self: Arc<Self>, mut chores: mpsc::UnboundedReceiver<Chore>) {
        // Leave the connections half of the machine, however many bots are thinking.
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let workers = Arc::new(Semaphore::new(cores.div_ceil(2)));
        while let (Some(chore), Ok(permit)) =
            (chores.recv().await, workers.clone().acquire_owned().await)
        {
            let live = self.clone();
            match chore {
                Chore::Rebuild(room) => drop(tokio::spawn(live.rebuild(room))),
                Chore::Sweep => {
                    drop(spawn_blocking(move || (live.step(|engine, cx| engine.sweep(cx)), permit)))
                }
                Chore::Think(room, thought) => drop(spawn_blocking(move || {
                    (
                        live.engine.think(room, thought, || live.clock.now(), &mut rand::rng()),
                        permit,
                    )
                })),
            }
        }
    }

    async fn rebuild(self: Arc<Self>, room: RoomId) {
        loop {
            match async {
                self.stored().await.and(self.read(move |reader| reader.room(room)).await)
            }
            .await
            {
                Ok(Some(stored)) => return self.step(|engine, cx| engine.rebuild(stored, cx)),
                Err(refusal) if refusal.code == Code::Storage => sleep(RETRY_AFTER).await,
                _ => return,
            }
        }
    }
}

impl Drivers {
    /// Stops the clocks and bots, says goodbye to everyone, commits, and closes the store.
    pub(crate) async fn finish(mut self) {
        self.helpers.shutdown().await;
        self.live.step(|engine, cx| engine.hall.lock().close(cx));
        self.stop.cancel();
        let store = self.committer.await;
        self.live.reader.lock().await.take();
        drop(store);
    }
}
