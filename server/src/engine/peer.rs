//! A connection, as the engine knows it.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use crate::common::{
    ids::{ConnectionId, Player, RoomId},
    origin::{Origin, Tenant},
};

/// One connection of a player who has said hello. Only the hall changes it.
pub(crate) struct Peer {
    pub(crate) connection: ConnectionId,
    pub(crate) player: Player,
    pub(crate) origin: Origin,
    /// The number that its client keeps across reconnections.
    pub(super) instance: u32,
    /// 0 in the hall.
    room: AtomicI64,
    muted: AtomicBool,
    dismissed: AtomicBool,
}

impl Peer {
    pub(crate) fn new(
        connection: ConnectionId,
        player: Player,
        origin: Origin,
        instance: u32,
    ) -> Self {
        let (muted, dismissed) = (false.into(), false.into());
        Self { connection, player, origin, instance, room: 0.into(), muted, dismissed }
    }

    pub(crate) fn tenant(&self) -> Tenant {
        Tenant::of(self.origin.digest(), Some(self.player.id))
    }

    pub(crate) fn room(&self) -> Option<RoomId> {
        Some(RoomId(self.room.load(SeqCst))).filter(|room| room.0 != 0)
    }

    pub(super) fn set_room(&self, room: Option<RoomId>) {
        self.room.store(room.map_or(0, |room| room.0), SeqCst);
    }

    pub(crate) fn is_muted(&self) -> bool {
        self.muted.load(SeqCst)
    }

    pub(super) fn set_muted(&self, muted: bool) {
        self.muted.store(muted, SeqCst);
    }

    /// Whether the hall is done with this connection, so that its requests no longer count.
    pub(crate) fn is_dismissed(&self) -> bool {
        self.dismissed.load(SeqCst)
    }

    pub(super) fn dismiss(&self) {
        self.dismissed.store(true, SeqCst);
    }
}
