//! Opening rooms, and moving players into and out of them.

use portside_protocol::{Code, Refusal};

use super::{Hall, context::HallContext};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::AddressDigest,
    },
    engine::{
        peer::Peer,
        rooms::{self, Leaving, Room, SharedRoom},
        transaction::Effect,
    },
    store::{StoredRoom, Write},
};

impl Hall {
    pub(in crate::engine) fn recover_room(&mut self, stored: StoredRoom, cx: &mut HallContext<'_>) {
        match rooms::recover(&stored, cx) {
            Ok(room) => {
                self.list(stored.id, room, stored.opened_from, cx);
                let _ = cx.with_room(stored.id, |room, cx| room.start(cx));
            }
            Err(fault) => {
                tracing::error!(
                    room = stored.id.0,
                    %fault,
                    "closing a room that cannot be recovered; its facts are kept"
                );
                cx.transaction.changes.write(Write::Quarantine(Box::new(stored)));
            }
        }
    }

    /// Opens a room, which counts against the share of `opened_from`, and seats those of
    /// `players` who are connected. They must be in no other room.
    pub(super) fn open<R: Room>(
        &mut self,
        opening: R::Opening,
        players: &[Player],
        opened_from: Option<AddressDigest>,
        cx: &mut HallContext<'_>,
    ) -> Result<RoomId, Refusal> {
        self.open_from::<R>((opening, Vec::new()), players, opened_from, cx)
    }

    pub(super) fn open_from<R: Room>(
        &mut self,
        checkpoint: (R::Opening, Vec<R::Fact>),
        players: &[Player],
        opened_from: Option<AddressDigest>,
        cx: &mut HallContext<'_>,
    ) -> Result<RoomId, Refusal> {
        let id = self.directory.next_id();
        let room = rooms::open::<R>(id, checkpoint, opened_from, cx)
            .map_err(|fault| Code::Internal.because(fault))?;
        tracing::debug!(room = id.0, kind = R::KIND, "opened");
        self.list(id, room, opened_from, cx);
        let mut seated = Vec::new();
        for player in players {
            if let Some(peer) = self.presence.get(player.id).cloned() {
                self.presence.move_to(&peer, Some(id));
                seated.push(peer);
            }
        }
        cx.with_room(id, |room, cx| {
            room.seat_all(&seated, cx);
            room.start(cx);
        })?;
        Ok(id)
    }

    fn list(
        &mut self,
        id: RoomId,
        room: SharedRoom,
        opened_from: Option<AddressDigest>,
        cx: &mut HallContext<'_>,
    ) {
        {
            let room = room.lock();
            let seated: Vec<_> = room.seats().iter().map(|player| player.id).collect();
            let has_parked = |player| room.has_parked(player);
            self.directory.add(id, room.summary(), &seated, has_parked, opened_from);
        }
        cx.register(id, room);
        cx.services.metrics.rooms.set(self.directory.len() as i64);
    }

    /// Takes a player out of their room, for somewhere else. A game with no clock is parked, and
    /// a wait for a match goes on, if their client knows of such things.
    ///
    /// This is the last step that may refuse, so check everything else first.
    pub(super) fn leave_for_elsewhere(
        &mut self,
        peer: &Peer,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if peer.has_lobby() {
            self.check_room_to_park(peer.player.id, cx)?;
        }
        self.leave_room(peer.player.id, Leaving::for_elsewhere(peer), cx)?;
        self.end_wait_unless_portable(peer, cx);
        Ok(())
    }

    /// [`Self::leave_for_elsewhere`], for something that ends any wait.
    pub(super) fn leave_and_cancel_wait(
        &mut self,
        peer: &Peer,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.leave_for_elsewhere(peer, cx)?;
        self.give_up_wait(peer.player.id, cx);
        Ok(())
    }

    /// Leaves a room or, in the hall, stops waiting.
    pub(super) fn leave(&mut self, peer: &Peer, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        if peer.room().is_some() {
            self.leave_room(peer.player.id, Leaving::OnPurpose, cx)?;
            self.end_wait_unless_portable(peer, cx);
        } else if self.waiting(peer.player.id, cx.now).is_some() {
            self.cancel_wait(peer.player.id, cx);
        } else if !peer.has_lobby() && self.tournaments.of(peer.player.id).is_some() {
            // Such a client has no other way to ask.
            self.leave_tournament(peer.player.id, cx)?;
        } else {
            return Err(Code::WrongPlace
                .because("you are in the hall, with nothing to leave; to exit, type quit"));
        }
        self.show_wait(peer, cx);
        Ok(())
    }

    /// Whether [`Self::leave_room`] would succeed.
    pub(super) fn check_leave(
        &self,
        player: PlayerId,
        how: Leaving,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Some(seat) = self.directory.seat_of(player) else { return Ok(()) };
        cx.with_room(seat, |room, cx| room.check_leave(player, how, cx))?
    }

    /// Takes a player, who need not be connected, out of their seat or the room that they visit.
    pub(super) fn leave_room(
        &mut self,
        player: PlayerId,
        how: Leaving,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let peer = self.presence.get(player).cloned();
        if let Some(id) = self.directory.seat_of(player) {
            cx.with_room(id, |room, cx| room.leave(player, how, cx))??;
            self.directory.free_seat(player);
            if cx.with_room(id, |room, _| room.has_parked(player))? {
                self.directory.park(player, id);
            } else {
                self.end_requests_to_watch(id, cx);
            }
        } else if let Some((peer, id)) = peer.as_ref().and_then(|peer| Some((peer, peer.room()?))) {
            cx.with_room(id, |room, cx| room.disconnect(peer, cx))?;
        } else {
            return Ok(());
        }
        if let Some(peer) = peer {
            self.presence.move_to(&peer, None);
        }
        cx.transaction.changes.write(Write::Visit(player, None));
        // The rest wait for the end of the transaction, as the caller may be changing a tournament.
        self.handle_some_effects(|effect| matches!(effect, Effect::Closed(_)), cx);
        Ok(())
    }

    /// Takes a player into a room without a seat.
    pub(super) fn visit(
        &mut self,
        peer: &Peer,
        id: RoomId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if peer.room() != Some(id) {
            cx.with_room(id, |room, _| room.check_admission())??;
            self.leave_for_elsewhere(peer, cx)?;
            self.presence.move_to(peer, Some(id));
            cx.transaction.changes.write(Write::Visit(peer.player.id, Some(id)));
        }
        cx.with_room(id, |room, cx| room.enter(peer, None, cx))
    }
}
