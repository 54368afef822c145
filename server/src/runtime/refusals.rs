//! The log of callers who are turned away, in a form that fail2ban can match.

use std::net::IpAddr;

use parking_lot::Mutex;
use portside_protocol::Code;

use super::Runtime;
use crate::{
    common::{
        metrics::code_name,
        origin::Origin,
        rate::{Bucket, Buckets, Rate},
        time::Moment,
    },
    engine::peer::Gateway,
};

/// So that one address cannot crowd the others out of the log.
const FOR_ADDRESS: Rate = Rate { per_second: 1.0, burst: 10.0 };
const FOR_ALL: Rate = Rate { per_second: 20.0, burst: 100.0 };

/// Its lock is held to count one line.
pub(super) struct RefusalLog(Mutex<Lines>);

struct Lines {
    by_address: Buckets<Origin>,
    all: Bucket,
    skipped: u64,
}

impl RefusalLog {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Lines {
            by_address: Buckets::new(FOR_ADDRESS),
            all: Bucket::default(),
            skipped: 0,
        }))
    }

    /// If a line may be written, how many were skipped since the last.
    fn admit(&self, address: IpAddr, now: Moment) -> Option<u64> {
        let lines = &mut *self.0.lock();
        if lines.by_address.take(Origin::stranger(address), now) && lines.all.take(FOR_ALL, now) {
            return Some(std::mem::take(&mut lines.skipped));
        }
        lines.skipped += 1;
        None
    }
}

impl Runtime {
    /// The line holds nothing that the caller wrote, so nobody can have another address banned.
    pub(crate) fn note_refusal(&self, address: IpAddr, gateway: Option<Gateway>, code: Code) {
        self.services().metrics.count_refusal(code);
        if self.services().config.load().is_trusted_proxy(address) {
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
