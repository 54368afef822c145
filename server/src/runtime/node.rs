//! What a process has whether or not it runs the engine: settings, time, budgets and threads.

use std::{
    io,
    net::IpAddr,
    num::NonZero,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use arc_swap::ArcSwap;
use portside_engine::{
    common::{
        metrics::{Metrics, code_name},
        origin::Tenant,
        time::Moment,
    },
    context::Environment,
    peer::Gateway,
};
use portside_protocol::{Code, Refusal};
use tokio::{sync::Semaphore, time::sleep};

use super::{
    budgets::Budgets,
    clock::{Clock, system_date},
    pool::{Pool, Priority},
    refusals::RefusalLog,
};
use crate::config::Config;

/// A commit or a pause that lasts this long is a stall.
pub(super) const STALL_AFTER: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

pub(crate) struct Node {
    /// Replaced whole when the settings are reloaded.
    config: ArcSwap<Config>,
    pub(crate) environment: Environment,
    pub(crate) clock: Clock,
    pub(crate) budgets: Budgets,
    pub(crate) cores: usize,
    /// Why the last reload failed, if it did.
    pub(crate) reload_failure: parking_lot::Mutex<Option<String>>,
    refusal_log: RefusalLog,
    /// For work that needs only a processor. Its threads give way to all others.
    pub(super) computations: Pool<()>,
    /// One for each core.
    pub(super) hosted_turns: Arc<Semaphore>,
    /// When the process was last known to be running.
    last_tick: AtomicI64,
}

impl Node {
    pub(crate) fn start(config: Config) -> io::Result<Arc<Self>> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let (environment, clock) = (Environment::new(config.for_engine()), Clock::start());
        let serial = &environment.metrics.serial_seconds;
        Ok(Arc::new(Self {
            budgets: Budgets::new(&config, cores, serial),
            reload_failure: None.into(),
            refusal_log: RefusalLog::new(),
            // One more than the cores, so that a quick job need not wait for a long one to end.
            computations: Pool::start("jobs", Priority::Background, vec![(); cores + 1])?,
            hosted_turns: Semaphore::new(cores).into(),
            last_tick: clock.now().0.into(),
            config: ArcSwap::from_pointee(config),
            environment,
            clock,
            cores,
        }))
    }

    pub(crate) fn metrics(&self) -> &Metrics {
        &self.environment.metrics
    }

    pub(crate) fn now(&self) -> Moment {
        self.observe(self.clock.now())
    }

    /// The present, for what is stored or shown.
    pub(crate) fn date(&self) -> Moment {
        self.environment.calendar.date(self.now())
    }

    /// The settings as they are now.
    pub(crate) fn config(&self) -> Arc<Config> {
        self.config.load_full()
    }

    pub(crate) fn set_config(&self, config: Config) {
        self.budgets.reload(&config);
        self.environment.config.store(config.for_engine().into());
        self.config.store(config.into());
    }

    /// Every reading of the time passes through here, so that whoever is the first to run
    /// after a pause restarts the clocks before they can be held against anyone.
    pub(super) fn observe(&self, now: Moment) -> Moment {
        if now.since(Moment(self.last_tick.load(Relaxed))) >= STALL_AFTER {
            self.environment.last_restart.set(now);
        }
        now
    }

    /// Keeps a record that the process is running. A gap in it is a pause.
    pub(crate) async fn tick(self: Arc<Self>) {
        // A long recovery is not worth a warning.
        self.last_tick.store(self.now().0, Relaxed);
        loop {
            let now = self.now();
            let gap = now.since(Moment(self.last_tick.swap(now.0, Relaxed)));
            if gap >= STALL_AFTER {
                tracing::warn!(
                    seconds = gap.as_secs_f32(),
                    "the server was held up; clocks restart"
                );
            }
            if let Some(jump) = self.environment.calendar.set(now, system_date()) {
                tracing::info!(
                    seconds = jump.as_secs(),
                    "the system's clock was set; dates follow it"
                );
            }
            sleep(TICK).await;
        }
    }

    /// Runs a hosted console's slow work as a job, at its tenant's expense.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        tenant: Tenant,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        // Its requests would wait out this debt, and so must its jobs.
        sleep(self.budgets.charge(tenant, Duration::ZERO, self.now())).await;
        let finished = self.computations.run(tenant, |()| work()).await?;
        self.budgets.charge(tenant, finished.cpu_time, self.now());
        Ok(finished.result)
    }

    /// The line holds nothing that the caller wrote, so nobody can have another address banned.
    pub(crate) fn note_refusal(&self, address: IpAddr, gateway: Option<Gateway>, code: Code) {
        self.metrics().count_refusal(code);
        if self.config().is_trusted_proxy(address) {
            return self.note_proxy_fault(address, &code_name(code));
        }
        if let Some(skipped) = self.refusal_log.admit(address, self.now()) {
            let (address, code) = (address.to_canonical(), code_name(code));
            let (gateway, skipped) =
                (gateway.map(Gateway::name), Some(skipped).filter(|&lines| lines > 0));
            tracing::info!(%address, %code, gateway, skipped, "refused");
        }
    }

    /// The address is the proxy's own, so this is not logged as a refusal, which could have it blocked.
    pub(crate) fn note_proxy_fault(&self, proxy: IpAddr, cause: &dyn std::fmt::Display) {
        if self.refusal_log.admit(proxy, self.now()).is_some() {
            tracing::warn!(proxy = %proxy.to_canonical(), %cause, "closed a connection from a proxy");
        }
    }
}
