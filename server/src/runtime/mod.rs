//! What drives the engine for real: time, threads and the disk.
//!
//! | Module | Does |
//! |---|---|
//! | [`caller`] | Takes one connection's requests through the engine |
//! | [`committer`] | Stores each batch, and notices when that fails or hangs |
//! | [`delivery`] | Encodes and sends what has been stored, on every core |
//! | [`timers`] | Wakes rooms, and notices when the process has been paused |
//! | [`jobs`], [`pool`] | Run slow work apart from moves, fairly between addresses |
//! | [`budgets`], [`throttle`] | Slow an address that has had more than its share |
//! | [`login`], [`passcodes`], [`queries`], [`reports`] | Ask the store |
//! | [`refusals`] | Logs the callers who are turned away |
//! | [`tasks`] | Starts all of these, and notices if one dies |

mod budgets;
pub(crate) mod caller;
mod clock;
mod committer;
pub(crate) mod delivery;
mod fair_queue;
mod jobs;
pub(crate) mod login;
pub(crate) mod passcodes;
mod pool;
pub(crate) mod queries;
mod refusals;
mod reports;
pub(crate) mod tasks;
pub(crate) mod throttle;
mod timers;

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use portside_protocol::{Code, Refusal};

pub(crate) use self::clock::system_date;
use self::{budgets::Budgets, clock::Clock, delivery::Delivery, pool::Pool, refusals::RefusalLog};
use crate::{
    common::{origin::Tenant, time::Moment},
    config::Config,
    engine::{
        Engine,
        context::{Context, Services},
        hall::{Hall, HallContext},
    },
    store::{DbError, Reader, Write},
};

/// A commit or a pause that lasts this long is a stall.
const STALL_AFTER: Duration = Duration::from_secs(1);

pub(crate) struct Runtime {
    pub(crate) engine: Engine,
    pub(crate) clock: Clock,
    pub(crate) delivery: Delivery,
    pub(crate) budgets: Budgets,
    refusal_log: RefusalLog,
    /// For work that needs only a processor. Its threads give way to all others.
    computations: Pool<()>,
    readers: Pool<Box<dyn Reader>>,
    /// When the process was last known to be running.
    last_tick: AtomicI64,
}

fn stopping() -> Refusal {
    Code::ShuttingDown.because("the server is stopping")
}

impl Runtime {
    pub(crate) fn services(&self) -> &Services {
        &self.engine.services
    }

    pub(crate) fn now(&self) -> Moment {
        self.observe(self.clock.now())
    }

    /// The present, for what is stored or shown.
    pub(crate) fn date(&self) -> Moment {
        self.services().calendar.date(self.now())
    }

    /// The settings as they are now.
    pub(crate) fn config(&self) -> Arc<Config> {
        self.services().config.load_full()
    }

    pub(crate) fn set_config(&self, config: Config) {
        self.budgets.reload(&config);
        self.services().config.store(config.into());
    }

    /// Every reading of the time passes through here, so that whoever is the first to run
    /// after a pause restarts the clocks before they can be held against anyone.
    fn observe(&self, now: Moment) -> Moment {
        if now.since(Moment(self.last_tick.load(Relaxed))) >= STALL_AFTER {
            self.services().stall.restart_clocks(now);
        }
        now
    }

    /// Runs one transaction at the present time, with the thread's generator, which the system
    /// seeds.
    pub(crate) fn with_engine<T>(&self, work: impl FnOnce(&Engine, &mut Context<'_>) -> T) -> T {
        self.engine.execute(self.now(), &mut rand::rng(), |cx| work(&self.engine, cx))
    }

    pub(crate) fn with_hall<T>(
        &self,
        work: impl FnOnce(&mut Hall, &mut HallContext<'_>) -> T,
    ) -> T {
        self.with_engine(|engine, cx| engine.with_hall(cx, work))
    }

    /// Queues one change.
    pub(crate) fn write(&self, write: Write) {
        self.with_engine(|_, cx| cx.transaction.changes.write(write));
    }

    /// Runs a hosted console's slow work as a job, at its tenant's expense.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        tenant: Tenant,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        // Its requests would wait out this debt, and so must its jobs.
        tokio::time::sleep(self.budgets.charge(tenant, Duration::ZERO, self.now())).await;
        let finished = self.computations.run(tenant, |()| work()).await?;
        self.budgets.charge(tenant, finished.cpu_time, self.now());
        Ok(finished.result)
    }

    /// Asks the store a question, as a job.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        tenant: Tenant,
        question: impl FnOnce(&dyn Reader) -> Result<T, DbError> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.readers.run(tenant, |reader| question(&**reader)).await?.result.map_err(unreadable)
    }

    /// Waits until all that is queued is stored. Refuses if the store stalls meanwhile.
    pub(crate) async fn stored(&self) -> Result<(), Refusal> {
        let Services { journal, stall, .. } = self.services();
        stall.check()?;
        let mut receipt = journal.receipt();
        loop {
            tokio::select! {
                biased;
                outcome = &mut receipt => return outcome.map_err(|_| stopping()),
                () = stall.until_stalled() => stall.check()?,
            }
        }
    }

    /// Waits until all that is queued is stored, however long that takes.
    async fn stored_eventually(&self) {
        // If it never will be, the server is stopping, and this task with it.
        if self.services().journal.receipt().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

fn unreadable(cause: DbError) -> Refusal {
    tracing::error!(%cause, "cannot read the records");
    Code::Storage.because(format_args!("the server cannot read its records ({cause})"))
}
