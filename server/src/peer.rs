use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};

use portside_protocol::{Encoding, ServerMessage};

use crate::{
    ids::{Origin, Player, RoomId},
    outbox::{Outbox, Sink},
};

/// One connection of a player who has said hello.
pub(crate) struct Peer {
    pub(crate) player: Player,
    pub(crate) origin: Origin,
    pub(crate) instance: u32,
    pub(crate) encoding: Encoding,
    pub(crate) outbox: Outbox,
    /// 0 in the hall. Only the hall changes it.
    room: AtomicI64,
    muted: AtomicBool,
    dismissed: AtomicBool,
    welcomed: AtomicBool,
}

impl Peer {
    pub(crate) fn new(
        player: Player,
        origin: Origin,
        instance: u32,
        encoding: Encoding,
        sink: Sink,
    ) -> Self {
        let outbox = Outbox::new(sink);
        Self {
            player,
            origin,
            instance,
            encoding,
            outbox,
            room: 0.into(),
            muted: false.into(),
            dismissed: false.into(),
            welcomed: false.into(),
        }
    }

    pub(crate) fn room(&self) -> Option<RoomId> {
        Some(RoomId(self.room.load(SeqCst))).filter(|room| room.0 != 0)
    }

    pub(crate) fn set_room(&self, room: Option<RoomId>) {
        self.room.store(room.map_or(0, |room| room.0), SeqCst);
    }

    pub(crate) fn is_muted(&self) -> bool {
        self.muted.load(SeqCst)
    }

    pub(crate) fn set_muted(&self, muted: bool) {
        self.muted.store(muted, SeqCst);
    }

    /// Whether the hall is done with this connection, so that its requests no longer count.
    pub(crate) fn is_dismissed(&self) -> bool {
        self.dismissed.load(SeqCst)
    }

    pub(crate) fn dismiss(&self) {
        self.dismissed.store(true, SeqCst);
    }

    /// Whether the welcome has left. Until then nothing may be sent ahead of the queue.
    pub(crate) fn is_welcomed(&self) -> bool {
        self.welcomed.load(SeqCst)
    }

    /// Sends bytes that waited for their commit. The first of them are the welcome.
    pub(crate) fn release(&self, bytes: &mut Vec<u8>) {
        self.outbox.send(bytes);
        if !self.is_welcomed() {
            self.welcomed.store(true, SeqCst);
        }
    }

    /// Adds a message to `bytes`, and reserves room for it in the outbox.
    pub(crate) fn encode(&self, message: &ServerMessage, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        self.encoding.encode(message, bytes);
        self.outbox.reserve(bytes.len() - start);
    }

    /// Sends a message ahead of the journal's queue. It must tell of no change.
    pub(crate) fn send_now(&self, message: &ServerMessage) {
        let mut bytes = Vec::new();
        self.encode(message, &mut bytes);
        self.outbox.send(&mut bytes);
    }
}
