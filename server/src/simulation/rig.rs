//! Stands in for [`crate::engine::Live`]: the same calls on the engine, one at a time.

use std::{convert::Infallible, time::Duration};

use portside_protocol::{Request, village::MENU_PAGE};
use portside_rules::Bytes32;
use rand::{SeedableRng, TryRng, rngs::SmallRng};
use tempfile::TempDir;
use tokio::sync::mpsc::UnboundedReceiver;

use super::line::Line;
use crate::{
    Config,
    clock::Moment,
    engine::Engine,
    ids::{Player, RoomId},
    journal::Batch,
    services::{Chore, Cx, Thought},
    store::{Reader, Store, Write},
};

/// What becomes of a commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Stored,
    /// As a retry would, but without the stall.
    StoredTwice,
    Failed,
    StoredButReportedFailed,
}

pub(super) struct Rig {
    pub(super) engine: Engine,
    pub(super) now: Moment,
    pub(super) rng: SmallRng,
    pub(super) reader: Reader,
    /// Whether the store holds a batch that the engine thinks it does not.
    pub(super) is_store_ahead: bool,
    chores: UnboundedReceiver<Chore>,
    held: Option<(i64, Batch)>,
    store: Store,
    folder: TempDir,
}

fn recover(store: &Store, now: Moment) -> (Engine, UnboundedReceiver<Chore>) {
    let config = Config { away_seconds: 8, max_npcs: MENU_PAGE.into(), ..Config::new("unused") };
    Engine::recover(config, store.recover().unwrap(), now, &mut SmallRng::seed_from_u64(0))
}

impl Rig {
    pub(super) fn new(seed: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        store.skip_syncing();
        let now = Moment(1_800_000_000_000);
        let (engine, chores) = recover(&store, now);
        let (rng, reader) = (SmallRng::seed_from_u64(seed), store.reader().unwrap());
        Self { engine, now, rng, reader, is_store_ahead: false, chores, held: None, store, folder }
    }

    pub(super) fn step<T>(&mut self, step: impl FnOnce(&Engine, &mut Cx<'_>) -> T) -> T {
        step(&self.engine, &mut self.engine.cx(self.now, &mut self.rng))
    }

    pub(super) fn claim(&mut self, name: &str) -> Player {
        let name = name.parse().unwrap();
        let claim = Write::Claim { name: Clone::clone(&name), secret_hash: Bytes32::sha256("") };
        self.engine.services.journal.queue(|step| step.changes.write(claim));
        self.commit(Fate::Stored);
        self.reader.account(&name).unwrap().unwrap().player
    }

    pub(super) fn connect(&mut self, player: &Player) -> Line {
        let account = self.reader.account(&player.name).unwrap().unwrap();
        self.step(|engine, cx| Line::open(engine, account.player, account.visiting, cx))
    }

    pub(super) fn send(&mut self, line: &mut Line, request: impl Into<Request>) {
        self.step(|engine, cx| line.send(engine, request.into(), cx));
    }

    /// Sends a request that makes its room panic if it draws a random number.
    pub(super) fn sabotage(&mut self, line: &mut Line, request: impl Into<Request>) {
        line.send(&self.engine, request.into(), &mut self.engine.cx(self.now, &mut Tripwire));
    }

    /// Holds the open batch for the next commit, unless one is held already.
    pub(super) fn take_batch(&mut self) -> &Batch {
        &self.held.get_or_insert_with(|| self.engine.take_batch()).1
    }

    pub(super) fn commit(&mut self, fate: Fate) {
        let (number, batch) = self.held.take().unwrap_or_else(|| self.engine.take_batch());
        let mut standings = Vec::new();
        if !batch.changes.is_empty() {
            if fate == Fate::StoredTwice {
                self.store.commit(number, self.now, &batch.changes).unwrap();
            }
            if fate != Fate::Failed {
                standings = self.store.commit(number, self.now, &batch.changes).unwrap();
                self.is_store_ahead = fate == Fate::StoredButReportedFailed;
            }
            if matches!(fate, Fate::Failed | Fate::StoredButReportedFailed) {
                self.held = Some((number, batch));
                return self.engine.commit_failed("the disk is full".into());
            }
        }
        self.step(|engine, cx| engine.committed(batch, &standings, cx));
    }

    pub(super) fn is_stalled(&self) -> bool {
        self.engine.services.journal.check().is_err()
    }

    /// Commits the held batch, and the open one behind it.
    pub(super) fn flush(&mut self) {
        self.commit(Fate::Stored);
        self.commit(Fate::Stored);
    }

    /// Returns whether there was a chore to do. A rebuild first stores all that is queued.
    pub(super) fn do_chore(&mut self) -> bool {
        let Ok(chore) = self.chores.try_recv() else { return false };
        match chore {
            Chore::Think(room, thought) => {
                self.engine.think(room, thought, || self.now, &mut self.rng)
            }
            Chore::Sweep => self.step(Engine::sweep),
            Chore::Rebuild(room) => {
                self.flush();
                let stored = self.reader.room(room).unwrap().unwrap();
                self.step(|engine, cx| engine.rebuild(stored, cx));
            }
        }
        true
    }

    /// Has the next bot that is to think panic instead.
    pub(super) fn spoil_thought(&mut self) {
        let Ok(Chore::Think(room, thought)) = self.chores.try_recv() else { panic!("no thought") };
        let spoilt = Thought { think: Box::new(|_| panic!("on cue")), ..thought };
        self.engine.think(room, spoilt, || self.now, &mut self.rng)
    }

    pub(super) fn ring_alarms(&mut self) {
        while self.step(Engine::wake_next) {}
    }

    /// Does and stores all that is due now.
    pub(super) fn settle(&mut self) {
        self.flush();
        self.ring_alarms();
        while self.do_chore() {
            self.ring_alarms();
        }
        self.flush();
    }

    /// Lets time pass, with every alarm rung on time.
    pub(super) fn wait(&mut self, duration: Duration) {
        let until = self.now + duration;
        self.settle();
        while let Some(at) = self.engine.services.alarms.next().filter(|&at| at <= until) {
            self.now = at;
            self.settle();
        }
        self.now = until;
    }

    /// Loses all that is not stored, and comes back after `downtime`.
    pub(super) fn restart(&mut self, downtime: Duration) {
        self.now = self.now + downtime;
        (self.engine, self.chores) = recover(&self.store, self.now);
        (self.held, self.is_store_ahead) = (None, false);
    }

    /// The server that a restart would bring up now.
    pub(super) fn twin(&self) -> Engine {
        recover(&self.store, self.now).0
    }

    pub(super) fn last_stored_room(&self) -> RoomId {
        self.store.recover().unwrap().last_room
    }

    /// Each room that was closed on a fault, with the facts that were kept of it.
    pub(super) fn quarantine(&self) -> Vec<(RoomId, Vec<u8>)> {
        let db = rusqlite::Connection::open(self.folder.path().join("portside.db")).unwrap();
        let mut query = db.prepare("SELECT id, facts FROM quarantine").unwrap();
        let rows = query.query_map([], |row| Ok((RoomId(row.get(0)?), row.get(1)?))).unwrap();
        rows.map(Result::unwrap).collect()
    }
}

/// A generator that panics when used, quietly.
struct Tripwire;

impl TryRng for Tripwire {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        std::panic::resume_unwind(Box::new("tripped"))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.try_next_u32().map(u64::from)
    }

    fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Infallible> {
        self.try_next_u32().map(drop)
    }
}
