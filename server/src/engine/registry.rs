//! Every live room, by id.

use std::{collections::BTreeMap, ops::Bound};

use super::rooms::SharedRoom;
use crate::common::{ids::RoomId, lock::SharedLock, metrics::Seconds};

/// Kept apart from the hall, so that a move, a timer or a bot finds its room without waiting
/// for it. Only the hall adds and removes.
pub(crate) struct Registry(SharedLock<BTreeMap<RoomId, SharedRoom>>);

impl Registry {
    pub(super) fn new(serial: &Seconds) -> Self {
        Self(SharedLock::new(BTreeMap::new(), serial))
    }

    pub(crate) fn get(&self, id: RoomId) -> Option<SharedRoom> {
        self.0.lock().get(&id).cloned()
    }

    /// The room with the next higher id, for going through them all without holding the lock.
    pub(crate) fn after(&self, id: RoomId) -> Option<(RoomId, SharedRoom)> {
        let rooms = self.0.lock();
        let (&next, room) = rooms.range((Bound::Excluded(id), Bound::Unbounded)).next()?;
        Some((next, room.clone()))
    }

    /// Each room in turn, oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = SharedRoom> {
        std::iter::successors(self.after(RoomId(0)), |&(id, _)| self.after(id))
            .map(|(_, room)| room)
    }

    pub(super) fn insert(&self, id: RoomId, room: SharedRoom) {
        self.0.lock().insert(id, room);
    }

    pub(super) fn remove(&self, id: RoomId) -> Option<SharedRoom> {
        self.0.lock().remove(&id)
    }
}
