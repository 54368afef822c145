//! A connection, as the engine knows it.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use crate::{
    common::{
        ids::{ConnectionId, Player, RoomId},
        origin::{Origin, Tenant},
    },
    store::CredentialId,
};

/// Whether others on the way could read a connection.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Security {
    #[default]
    Plain,
    Encrypted,
}

/// How a connection proved its name.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Proof {
    pub(crate) credential: CredentialId,
    pub(crate) security: Security,
    /// Whether the name lapses unless it makes or plays something.
    pub(crate) is_provisional: bool,
}

/// One connection of a player who has said hello. Only the engine changes it.
pub(crate) struct Peer {
    pub(crate) connection: ConnectionId,
    pub(crate) player: Player,
    pub(crate) origin: Origin,
    pub(crate) credential: CredentialId,
    pub(crate) security: Security,
    provisional: AtomicBool,
    /// The number that its client keeps across reconnections.
    pub(super) instance: u32,
    /// 0 in the hall.
    room: AtomicI64,
    muted: AtomicBool,
    parks: AtomicBool,
    dismissed: AtomicBool,
}

impl Peer {
    pub(crate) fn new(
        connection: ConnectionId,
        player: Player,
        origin: Origin,
        instance: u32,
        proof: Proof,
    ) -> Self {
        Self {
            connection,
            player,
            origin,
            credential: proof.credential,
            security: proof.security,
            provisional: proof.is_provisional.into(),
            instance,
            room: 0.into(),
            muted: false.into(),
            parks: false.into(),
            dismissed: false.into(),
        }
    }

    pub(super) fn is_provisional(&self) -> bool {
        self.provisional.load(SeqCst)
    }

    pub(super) fn end_provisional(&self) {
        self.provisional.store(false, SeqCst);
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

    /// Whether its client knows of parked games, and of waiting outside the hall.
    pub(super) fn can_park(&self) -> bool {
        self.parks.load(SeqCst)
    }

    pub(super) fn set_can_park(&self, can_park: bool) {
        self.parks.store(can_park, SeqCst);
    }

    /// Whether the hall is done with this connection, so that its requests no longer count.
    pub(crate) fn is_dismissed(&self) -> bool {
        self.dismissed.load(SeqCst)
    }

    pub(super) fn dismiss(&self) {
        self.dismissed.store(true, SeqCst);
    }
}
