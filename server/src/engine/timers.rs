//! Who is to be woken when.

use std::collections::BTreeSet;

use tokio::sync::Notify;

use crate::common::{ids::RoomId, lock::SharedLock, metrics::Seconds, time::Moment};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TimerKey {
    Hall,
    Room(RoomId),
}

pub(crate) struct Timers {
    /// Held to add or remove one timer.
    set: SharedLock<BTreeSet<(Moment, TimerKey)>>,
    sooner: Notify,
}

/// One entry in [`Timers`], as its owner remembers it.
///
/// It is only ever moved sooner, so that a move touches no shared lock. Waking early costs
/// nothing but setting it again.
#[derive(Debug, Default)]
pub(super) struct Timer(Option<Moment>);

impl Timer {
    /// Makes sure that `key` is woken no later than `at`.
    pub(super) fn wake_by(&mut self, at: Moment, key: TimerKey, timers: &Timers) {
        if self.0.is_some_and(|already| already <= at) {
            return;
        }
        self.cancel(key, timers);
        self.0 = Some(at);
        let mut set = timers.set.lock();
        let is_first = set.first().is_none_or(|&(first, _)| at < first);
        set.insert((at, key));
        drop(set);
        if is_first {
            timers.sooner.notify_one();
        }
    }

    pub(super) fn cancel(&mut self, key: TimerKey, timers: &Timers) {
        if let Some(at) = self.0.take() {
            timers.set.lock().remove(&(at, key));
        }
    }
}

impl Timers {
    pub(super) fn new(serial: &Seconds) -> Self {
        Self { set: SharedLock::new(BTreeSet::new(), serial), sooner: Notify::new() }
    }

    /// When the first is due.
    pub(crate) fn next(&self) -> Option<Moment> {
        self.set.lock().first().map(|&(at, _)| at)
    }

    pub(super) fn pop_due(&self, due: Moment) -> Option<TimerKey> {
        let mut set = self.set.lock();
        set.first().filter(|&&(at, _)| at <= due)?;
        set.pop_first().map(|(_, key)| key)
    }

    /// Resolves when [`Self::next`] may have become earlier.
    pub(crate) async fn moved_sooner(&self) {
        self.sooner.notified().await;
    }
}
