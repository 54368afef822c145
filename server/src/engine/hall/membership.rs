//! Opening and closing rooms, and moving players into and out of them.

use std::sync::Arc;

use portside_protocol::{Code, Notice, Refusal};
use portside_rules::text::Name;

use super::{Hall, context::HallContext, directory::is_public};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::AddressDigest,
    },
    engine::{
        peer::Peer,
        rooms::{self, Arena, ArenaOpening, Leaving, Room, SharedRoom, VillageFact, VillageRoom},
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

    fn open_from<R: Room>(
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

    /// Acts on all that has happened in rooms during this transaction.
    pub(in crate::engine) fn handle_effects(&mut self, cx: &mut HallContext<'_>) {
        self.handle_some_effects(|_| true, cx);
    }

    fn handle_some_effects(&mut self, is_wanted: fn(&Effect) -> bool, cx: &mut HallContext<'_>) {
        while let Some(effect) = cx.transaction.take_effect(is_wanted) {
            match effect {
                Effect::Closed(id) => self.clear_away(id, &Notice::RoomClosed, cx),
                Effect::Failed(id) => {
                    self.clear_away(id, &Notice::RoomFailed, cx);
                    self.note_lost_game(id, cx);
                }
                Effect::Decided(id, outcome) => self.note_tournament_result(id, outcome, cx),
                Effect::Called(player, room) => self.call_back(player, room, cx),
                Effect::Engaged(player) => self.give_up_wait(player, cx),
                Effect::Dodged(player) => self.note_dodge(player, cx),
                Effect::Missed { from, to, letter } => self.pass_on_chat(from, to, *letter, cx),
            }
        }
    }

    /// Forgets a room, and brings everyone in it back to the hall.
    fn clear_away(&mut self, id: RoomId, why: &Notice, cx: &mut HallContext<'_>) {
        self.directory.remove(id);
        cx.unregister(id);
        cx.services.metrics.rooms.set(self.directory.len() as i64);
        for peer in self.presence.at(Some(id)).cloned().collect::<Vec<_>>() {
            self.presence.move_to(&peer, None);
            cx.transaction.tell(peer.connection, why.clone());
            self.show_wait(&peer, cx);
        }
        self.end_requests_to_watch(id, cx);
    }

    /// Takes a player out of their room, for somewhere else. A game with no clock is parked, and
    /// a wait for a match goes on, if their client knows of such things.
    ///
    /// This is the last step that may refuse, so check everything else first.
    pub(super) fn move_on(&mut self, peer: &Peer, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        if peer.can_park() {
            self.check_room_to_park(peer.player.id, cx)?;
        }
        let how = if peer.can_park() { Leaving::Parking } else { Leaving::ForElsewhere };
        self.leave_room(peer.player.id, how, cx)?;
        self.end_wait_unless_portable(peer, cx);
        Ok(())
    }

    /// [`Self::move_on`], for something that ends any wait.
    pub(super) fn free(&mut self, peer: &Peer, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        self.move_on(peer, cx)?;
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
        } else if !peer.can_park() && self.tournaments.of(peer.player.id).is_some() {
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
            self.move_on(peer, cx)?;
            self.presence.move_to(peer, Some(id));
            cx.transaction.changes.write(Write::Visit(peer.player.id, Some(id)));
        }
        cx.with_room(id, |room, cx| room.enter(peer, None, cx))
    }

    /// The village, founded if this is its first use.
    pub(super) fn village(&mut self, cx: &mut HallContext<'_>) -> Result<RoomId, Refusal> {
        match self.directory.villages.get(None) {
            Some(village) => Ok(village),
            None => self.open::<VillageRoom>(Default::default(), &[], None, cx),
        }
    }

    pub(super) fn enter_village(
        &mut self,
        peer: &Peer,
        name: Name,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let village = match self.directory.villages.get(Some(&name)) {
            Some(village) => village,
            None if is_public(&name) => self.village(cx)?,
            None => {
                peer.check_not_muted(cx.date())?;
                self.directory.check_space_for_village(peer.player.id, peer.origin.digest())?;
                self.move_on(peer, cx)?;
                let named = vec![VillageFact::Named(name, peer.player.clone())];
                self.open_from::<VillageRoom>(
                    (Default::default(), named),
                    &[],
                    peer.origin.digest(),
                    cx,
                )?
            }
        };
        self.visit(peer, village, cx)
    }

    pub(super) fn enter_arena(
        &mut self,
        peer: &Arc<Peer>,
        name: Option<Name>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let name = name.filter(|name| !is_public(name));
        if let Some(arena) = self.directory.arenas.get(name.as_ref()) {
            return self.visit(peer, arena, cx);
        }
        let opened_from = peer.origin.digest().filter(|_| name.is_some());
        if name.is_some() {
            peer.check_not_muted(cx.date())?;
            self.directory.check_space_for_arena(peer.player.id, opened_from)?;
        }
        self.move_on(peer, cx)?;
        let named = name.map(|name| (name, peer.player.clone()));
        let arena =
            self.open::<Arena>(ArenaOpening { named, clearings: 0 }, &[], opened_from, cx)?;
        self.visit(peer, arena, cx)
    }
}
