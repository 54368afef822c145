//! What lies between the nodes: time, the database, and the links.

use std::collections::HashSet;

use bytes::BytesMut;
use rand::{SeedableRng, rngs::SmallRng};
use serde::{Serialize, de::DeserializeOwned};
use tempfile::TempDir;
use tokio_util::codec::Decoder;

use crate::{
    cluster::{election::Action, frames},
    common::{ids::PlayerId, time::Moment},
    simulation::world::Tally,
    store::{
        Reader, Store,
        lease::{Lease, Member, Term},
        sqlite::SqliteStore,
    },
};

pub(super) struct Shared {
    pub(super) now: Moment,
    pub(super) rng: SmallRng,
    pub(super) lease: Lease,
    pub(super) store: SqliteStore,
    pub(super) reader: Box<dyn Reader>,
    /// Every link that there has been.
    pub(super) links: Vec<Link>,
    /// Every call that any leader has taken to its engine.
    pub(super) carried_out: HashSet<(PlayerId, u64)>,
    pub(super) tally: Tally,
    _folder: TempDir,
}

pub(super) struct Link {
    pub(super) term: Term,
    pub(super) to_leader: Pipe,
    pub(super) to_front: Pipe,
    /// Each end finds this out in its own time.
    pub(super) is_broken: bool,
}

#[derive(Default)]
pub(super) struct Pipe(pub(super) BytesMut);

impl Pipe {
    pub(super) fn send(&mut self, header: &impl Serialize, body: &[u8]) {
        let mut frame = Vec::new();
        frames::encode(header, body, &mut frame);
        self.0.extend(frame);
    }

    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> Option<(T, BytesMut)> {
        Some(frames::decode(frames::splitter().decode(&mut self.0).unwrap()?).unwrap())
    }
}

impl Shared {
    pub(super) fn new(seed: u64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = SqliteStore::open(folder.path()).unwrap();
        store.skip_syncing();
        Self {
            now: Moment(1_800_000_000_000),
            rng: SmallRng::seed_from_u64(seed),
            lease: Lease::default(),
            reader: store.reader().unwrap(),
            store,
            links: Vec::new(),
            carried_out: HashSet::new(),
            tally: Tally::new(),
            _folder: folder,
        }
    }

    pub(super) fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    /// As the database's statements do.
    pub(super) fn apply(&mut self, action: Action, by: Member) {
        let lease = &mut self.lease;
        match action {
            Action::Take(seen) if (seen.epoch, seen.beat) == (lease.epoch, lease.beat) => {
                (lease.epoch, lease.holder) = (lease.epoch + 1, Some(by));
            }
            Action::Renew(term) if lease.term() == Some(term) => lease.beat += 1,
            Action::Release(term) if lease.term() == Some(term) => lease.holder = None,
            _ => self.count("a write to the lease came too late"),
        }
    }
}
