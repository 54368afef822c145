//! Bringing back a room or a tournament that is only in the store.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use portside_engine::{
    common::origin::Tenant,
    idle::{Fetched, IdleId, Load},
};
use portside_protocol::Refusal;

use super::{Runtime, pool::Finished};

/// As a multiple of what the load took.
const PAUSE_AFTER_LOAD: u32 = 5;
/// One that takes longer has been held up.
const LONGEST_LOAD: Duration = Duration::from_millis(50);

impl Runtime {
    /// Does nothing for one that is not idle.
    pub(crate) async fn load_if_idle(
        self: &Arc<Self>,
        id: &IdleId,
        tenant: Tenant,
    ) -> Result<(), Refusal> {
        while let Some(load) = self.engine.read_hall(|hall| hall.load_of(id)) {
            Box::pin(self.load(load, tenant)).await?;
        }
        Ok(())
    }

    pub(super) async fn load(self: &Arc<Self>, load: Load, tenant: Tenant) -> Result<(), Refusal> {
        self.take_in(self.fetch(load, tenant).await?, tenant).await
    }

    pub(crate) async fn fetch(&self, load: Load, tenant: Tenant) -> Result<Fetched, Refusal> {
        self.stored().await?;
        self.read(tenant, |reader| load.fetch(reader)).await
    }

    /// It takes the hall's lock, so it runs at the usual priority. Moves get their share of the core
    /// from a pause between one load and the next.
    pub(crate) async fn take_in(
        self: &Arc<Self>,
        fetched: Fetched,
        tenant: Tenant,
    ) -> Result<(), Refusal> {
        let runtime = self.clone();
        let work = self.loader.run(tenant, move |free_at| {
            thread::sleep(free_at.saturating_duration_since(Instant::now()));
            let started = Instant::now();
            let outcome = runtime.with_engine(|engine, cx| engine.load(fetched, cx));
            *free_at = Instant::now() + PAUSE_AFTER_LOAD * started.elapsed().min(LONGEST_LOAD);
            outcome
        });
        let Finished { result, cpu_time } = work.await?;
        self.node.budgets.charge(tenant, cpu_time, self.now());
        result
    }
}
