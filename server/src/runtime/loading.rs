//! Bringing back a room or a tournament that is only in the store.

use std::{sync::Arc, time::Instant};

use portside_engine::{
    common::origin::Tenant,
    idle::{Fetched, IdleId, Load},
};
use portside_protocol::{Code, Refusal};
use tokio::task::spawn_blocking;

use super::Runtime;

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

    /// It takes the hall's lock, so it runs at the usual priority and not in the pool.
    pub(crate) async fn take_in(
        self: &Arc<Self>,
        fetched: Fetched,
        tenant: Tenant,
    ) -> Result<(), Refusal> {
        let runtime = self.clone();
        let work = spawn_blocking(move || {
            let started = Instant::now();
            let outcome = runtime.with_engine(|engine, cx| engine.load(fetched, cx));
            runtime.node.budgets.charge(tenant, started.elapsed(), runtime.now());
            outcome
        });
        work.await.map_err(|error| Code::Internal.because(error))?
    }
}
