//! What the hall and the rooms are handed, in place of a clock, a socket or a thread.

use std::sync::Arc;

use arc_swap::ArcSwap;
use rand::Rng;
use tokio::sync::mpsc;

use super::{
    address_bans::AddressBans,
    job::Job,
    journal::Journal,
    stall::{LastRestart, Stall},
    timers::Timers,
    transaction::Transaction,
};
use crate::{
    common::{
        metrics::Metrics,
        time::{Calendar, Moment},
    },
    config::Config,
};

/// What outlives an engine, which in a cluster lasts for one term.
#[derive(Clone)]
pub(crate) struct Environment {
    /// Replaced whole when the settings are reloaded.
    pub(crate) config: Arc<ArcSwap<Config>>,
    pub(crate) calendar: Arc<Calendar>,
    pub(crate) last_restart: LastRestart,
    pub(crate) metrics: Metrics,
}

/// What the whole engine shares.
pub(crate) struct Services {
    pub(crate) config: Arc<ArcSwap<Config>>,
    pub(crate) calendar: Arc<Calendar>,
    pub(crate) address_bans: AddressBans,
    pub(crate) journal: Journal,
    pub(crate) stall: Stall,
    pub(crate) timers: Timers,
    pub(crate) metrics: Metrics,
    /// Bounded by the rooms: each has at most one job of each kind waiting.
    jobs: mpsc::UnboundedSender<Job>,
}

impl Environment {
    pub(crate) fn new(config: Config) -> Self {
        Self {
            config: ArcSwap::from_pointee(config).into(),
            calendar: Arc::default(),
            last_restart: LastRestart::default(),
            metrics: Metrics::new(),
        }
    }
}

impl Services {
    pub(super) fn new(
        environment: Environment,
        next_batch: i64,
        address_bans: AddressBans,
    ) -> (Self, mpsc::UnboundedReceiver<Job>) {
        let Environment { config, calendar, last_restart, metrics } = environment;
        let (jobs, to_do) = mpsc::unbounded_channel();
        let journal = Journal::new(next_batch, &metrics.serial_seconds);
        let timers = Timers::new(&metrics.serial_seconds);
        let stall = Stall::new(last_restart);
        (Self { config, calendar, address_bans, journal, stall, timers, metrics, jobs }, to_do)
    }

    pub(super) fn start_job(&self, job: Job) {
        // Nobody is listening once the server is stopping, and then the job can wait.
        let _ = self.jobs.send(job);
    }
}

/// The circumstances of one transaction.
pub(crate) struct Context<'a> {
    pub(crate) now: Moment,
    pub(crate) rng: &'a mut dyn Rng,
    pub(crate) services: &'a Services,
    pub(crate) transaction: &'a mut Transaction,
}

impl Context<'_> {
    pub(crate) fn date(&self) -> Moment {
        self.services.calendar.date(self.now)
    }

    /// Hands the transaction so far to the journal. All of it lands in one commit.
    pub(super) fn queue(&mut self) {
        self.services.journal.push(self.transaction);
    }

    pub(super) fn reborrow(&mut self) -> Context<'_> {
        let Self { now, rng, services, transaction } = self;
        Context { now: *now, rng: *rng, services, transaction }
    }
}
