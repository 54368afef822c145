//! What drives the engine for real: time, threads and the disk.
//!
//! | Module | Does |
//! |---|---|
//! | [`node`] | Holds what outlives an engine, and notices when the process has been paused |
//! | [`caller`] | Takes one connection's requests through the engine |
//! | [`committer`] | Stores each batch, and notices when that fails or hangs |
//! | [`delivery`] | Encodes and sends what has been stored, on every core |
//! | [`timers`] | Wakes rooms |
//! | [`wakeups`] | Lets these wait for the engine to call |
//! | [`jobs`], [`pool`] | Run slow work apart from moves, fairly between addresses |
//! | [`budgets`], [`throttle`] | Slow an address that has had more than its share |
//! | [`login`], [`loading`], [`resumption`], [`passcodes`], [`queries`], [`games`], [`resources`], [`reports`] | Ask the store |
//! | [`refusals`] | Logs the callers who are turned away |
//! | [`tasks`], [`supervisor`] | Start all of these, and notice if one dies |

mod budgets;
pub(crate) mod caller;
mod clock;
mod committer;
pub(crate) mod delivery;
mod fair_queue;
mod games;
mod jobs;
mod loading;
pub(crate) mod login;
mod node;
pub(crate) mod passcodes;
mod pool;
pub(crate) mod queries;
mod refusals;
mod reports;
pub(crate) mod resources;
pub(crate) mod resumption;
pub(crate) mod supervisor;
pub(crate) mod tasks;
pub(crate) mod throttle;
mod timers;
mod wakeups;

use std::{sync::Arc, time::Instant};

use portside_engine::{
    Engine,
    common::{origin::Tenant, time::Moment},
    context::{Context, Services},
    hall::{Hall, HallContext},
};
use portside_protocol::{Code, Refusal};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use self::{clock::system_date, node::Node};
use self::{
    delivery::Delivery,
    pool::{Finished, Pool},
    wakeups::Wakeups,
};
use crate::store::{DbError, Reader, Write};

/// One run of the engine. In a cluster it lasts for one term.
pub(crate) struct Runtime {
    pub(crate) node: Arc<Node>,
    pub(crate) engine: Engine,
    pub(crate) wakeups: Arc<Wakeups>,
    pub(crate) delivery: Delivery,
    /// Every front has been heard from since then. No later timer may fire, since a move that was
    /// made in time could be held up in one.
    pub(crate) fronts_heard: watch::Sender<Moment>,
    /// Cancelled once nothing more will be stored, as when the store says that another node leads.
    pub(crate) ended: CancellationToken,
    readers: Pool<Box<dyn Reader>>,
    /// One thread, which knows when it may next load something that was idle.
    loader: Pool<Instant>,
}

pub(crate) fn stopping() -> Refusal {
    Code::ShuttingDown.because("the server is stopping")
}

impl Runtime {
    pub(crate) fn services(&self) -> &Services {
        &self.engine.services
    }

    pub(crate) fn now(&self) -> Moment {
        self.node.now()
    }

    pub(crate) fn date(&self) -> Moment {
        self.node.date()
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

    /// Asks the store a question, as a job.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        tenant: Tenant,
        question: impl FnOnce(&dyn Reader) -> Result<T, DbError> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.ask_store(tenant, question).await?.result.map_err(unreadable)
    }

    /// Every read comes through here, so that whatever damage it meets is set aside.
    async fn ask_store<T: Send + 'static>(
        &self,
        tenant: Tenant,
        question: impl FnOnce(&dyn Reader) -> T + Send + 'static,
    ) -> Result<Finished<T>, Refusal> {
        let job = self.readers.run(tenant, |reader| (question(&**reader), reader.take_damaged()));
        let Finished { result: (result, damaged), cpu_time } = job.await?;
        for record in damaged {
            tracing::error!(%record, "setting a damaged record aside");
            self.write(Write::SetAside(record));
        }
        Ok(Finished { result, cpu_time })
    }

    /// Resolves once all that is queued is stored, and fails if it never will be.
    pub(crate) fn receipt(&self) -> oneshot::Receiver<()> {
        let (sender, receiver) = oneshot::channel();
        // Whoever asked may have gone.
        self.services().journal.when_stored(|| _ = sender.send(()));
        receiver
    }

    /// Waits until all that is queued is stored. Refuses if the store stalls meanwhile.
    pub(crate) async fn stored(&self) -> Result<(), Refusal> {
        let stall = &self.services().stall;
        stall.check()?;
        let mut receipt = self.receipt();
        loop {
            tokio::select! {
                biased;
                outcome = &mut receipt => return outcome.map_err(|_| stopping()),
                () = self.wakeups.until_stalled() => stall.check()?,
            }
        }
    }

    /// Waits until all that is queued is stored, however long that takes.
    async fn stored_eventually(&self) {
        // If it never will be, the server is stopping, and this task with it.
        if self.receipt().await.is_err() {
            std::future::pending::<()>().await;
        }
    }
}

fn unreadable(cause: DbError) -> Refusal {
    tracing::error!(%cause, "cannot read the records");
    Code::Storage.because(format_args!("the server cannot read its records ({cause})"))
}
