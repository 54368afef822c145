//! What the hall and the rooms are handed, in place of a clock, a socket or a thread.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use portside_protocol::Request;
use rand::Rng;
use tokio::sync::{Notify, mpsc};

use crate::{
    Config,
    clock::Moment,
    ids::{Player, RoomId},
    journal::Journal,
    metrics::Metrics,
};

pub(crate) struct Services {
    pub(crate) config: Config,
    pub(crate) journal: Journal,
    pub(crate) alarms: Alarms,
    pub(crate) metrics: Metrics,
    /// Bounded by the rooms: each has at most one chore waiting.
    pub(crate) chores: mpsc::UnboundedSender<Chore>,
}

impl Services {
    pub(crate) fn assign(&self, chore: Chore) {
        // Nobody is listening once the server is stopping, and then the chore can wait.
        let _ = self.chores.send(chore);
    }
}

/// The circumstances of one step.
pub(crate) struct Cx<'a> {
    pub(crate) now: Moment,
    pub(crate) rng: &'a mut dyn Rng,
    pub(crate) services: &'a Services,
}

/// Slow work, done with no lock held.
pub(crate) enum Chore {
    Think(RoomId, Thought),
    Rebuild(RoomId),
    /// Checkpoint every room, and drop the journal that this makes needless.
    Sweep,
}

/// A bot's move, still to be worked out. It holds only what the bot may see.
pub(crate) struct Thought {
    pub(crate) bot: Player,
    pub(crate) think: Think,
}

pub(crate) type Think = Box<dyn FnOnce(&mut dyn Rng) -> Request + Send>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sleeper {
    Hall,
    Room(RoomId),
}

/// Who is to be woken when.
#[derive(Default)]
pub(crate) struct Alarms {
    set: Mutex<BTreeSet<(Moment, Sleeper)>>,
    sooner: Notify,
}

impl Alarms {
    /// Moves a sleeper's one alarm, which `armed` records.
    pub(crate) fn rearm(&self, sleeper: Sleeper, armed: &mut Option<Moment>, at: Option<Moment>) {
        let mut set = self.set.lock();
        if let Some(old) = std::mem::replace(armed, at) {
            set.remove(&(old, sleeper));
        }
        if let Some(at) = at {
            if set.first().is_none_or(|&(first, _)| at < first) {
                self.sooner.notify_one();
            }
            set.insert((at, sleeper));
        }
    }

    pub(crate) fn next(&self) -> Option<Moment> {
        self.set.lock().first().map(|&(at, _)| at)
    }

    pub(crate) fn pop_due(&self, now: Moment) -> Option<Sleeper> {
        let mut set = self.set.lock();
        set.first().filter(|&&(at, _)| at <= now)?;
        set.pop_first().map(|(_, sleeper)| sleeper)
    }

    /// Resolves when [`Self::next`] may have become earlier.
    pub(crate) async fn moved_sooner(&self) {
        self.sooner.notified().await;
    }
}
