//! How many connections there may be.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use portside_protocol::{Code, Refusal};
use prometheus_client::metrics::gauge::Gauge;

use crate::{common::origin::Origin, config::Config};

const DEFAULT_PER_ADDRESS: u32 = 256;
/// Descriptors kept for the store, the listeners, and callers who are being refused.
const RESERVED_DESCRIPTORS: u64 = 40;

pub(super) struct ConnectionLimits {
    max: u32,
    max_per_address: Option<u32>,
    /// Held to count one connection in or out.
    open: Mutex<Open>,
    gauge: Gauge,
}

#[derive(Default)]
struct Open {
    total: u32,
    by_origin: HashMap<Origin, u32>,
}

/// A connection's place in the counts, until it is dropped.
pub(crate) struct Permit {
    limits: Arc<ConnectionLimits>,
    /// Absent until it is known whom a proxy is passing on.
    origin: Option<Origin>,
}

impl ConnectionLimits {
    pub(super) fn new(config: &Config, gauge: Gauge) -> Arc<Self> {
        let descriptors = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(1024);
        let allowed = u32::try_from(descriptors.saturating_sub(RESERVED_DESCRIPTORS).max(2))
            .unwrap_or(u32::MAX);
        let max = config.max_connections.map_or(allowed, |wanted| wanted.min(allowed));
        if config.max_connections.is_some_and(|wanted| wanted > allowed) {
            tracing::warn!(allowed, "the file-descriptor limit is lower than max_connections");
        }
        Arc::new(Self {
            max,
            max_per_address: config.max_connections_per_address,
            open: Mutex::default(),
            gauge,
        })
    }

    /// Counts a connection in the total, and as yet against no address.
    pub(super) fn admit(self: &Arc<Self>) -> Result<Permit, Refusal> {
        let total = &mut self.open.lock().total;
        if *total >= self.max {
            return Err(Code::Limit.because(format_args!(
                "the server is full: its limit of connections is {} (max_connections)",
                self.max
            )));
        }
        *total += 1;
        self.gauge.inc();
        Ok(Permit { limits: self.clone(), origin: None })
    }
}

impl Permit {
    pub(super) fn has_origin(&self) -> bool {
        self.origin.is_some()
    }

    /// Counts the connection against an address, unless it is counted already.
    pub(crate) fn assign(&mut self, origin: Origin) -> Result<(), Refusal> {
        if self.has_origin() {
            return Ok(());
        }
        let by_origin = &mut self.limits.open.lock().by_origin;
        let usual = (!origin.is_trusted()).then_some(DEFAULT_PER_ADDRESS);
        let limit = self.limits.max_per_address.or(usual);
        if let Some(limit) = limit.filter(|limit| by_origin.get(&origin).unwrap_or(&0) >= limit) {
            return Err(Code::Limit.because(format_args!(
                "the limit is {limit} connections from one address (max_connections_per_address)"
            )));
        }
        *by_origin.entry(origin).or_default() += 1;
        self.origin = Some(origin);
        Ok(())
    }

    pub(crate) fn assigned(mut self, origin: Origin) -> Result<Self, Refusal> {
        self.assign(origin).map(|()| self)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let Open { total, by_origin } = &mut *self.limits.open.lock();
        *total -= 1;
        if let Some(origin) = self.origin
            && let Some(count) = by_origin.remove(&origin).filter(|&count| count > 1)
        {
            by_origin.insert(origin, count - 1);
        }
        self.limits.gauge.dec();
    }
}
