//! Moving players into and out of rooms.

use std::sync::Arc;

use portside_protocol::{Code, Refusal, hall::Event};

use super::Hall;
use crate::{
    ids::{Player, RoomId},
    peer::Peer,
    rooms::Room,
    services::Cx,
    store::Write,
};

impl Hall {
    /// Frees a player for something new: out of their room, and done waiting.
    ///
    /// This is the last step that may refuse, so check everything else first.
    pub(super) fn free(
        &mut self,
        peer: &Arc<Peer>,
        on_purpose: bool,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let player = peer.player.id;
        if let Some((id, room)) = peer.room().and_then(|id| Some((id, self.rooms.get(id)?))) {
            room.lock().leave(peer, on_purpose, cx)?;
            peer.set_room(None);
            if self.rooms.seat_of(player).is_some() {
                self.rooms.free_seat(player);
                self.turn_away_knockers(id, cx);
            }
            cx.services.journal.queue(|step| step.changes.write(Write::Visit(player, None)));
            self.clear_away(id, cx);
        }
        self.cancel_wish(player, cx);
        Ok(())
    }

    pub(super) fn leave(&mut self, peer: &Arc<Peer>, cx: &mut Cx<'_>) -> Result<(), Refusal> {
        if peer.room().is_none() && !self.wishes.contains_key(&peer.player.id) {
            return Err(Code::WrongPlace
                .because("you are in the hall, with nothing to leave; to exit, type quit"));
        }
        self.free(peer, true, cx)?;
        self.show_hall(peer, cx);
        Ok(())
    }

    /// Takes a player into a room without a seat.
    pub(super) fn visit(
        &mut self,
        peer: &Arc<Peer>,
        id: RoomId,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let room = self
            .rooms
            .get(id)
            .cloned()
            .ok_or_else(|| Code::NotFound.because("that room has closed"))?;
        if peer.room() != Some(id) {
            room.lock().check_admission()?;
            self.free(peer, false, cx)?;
            peer.set_room(Some(id));
            cx.services
                .journal
                .queue(|step| step.changes.write(Write::Visit(peer.player.id, Some(id))));
        }
        room.lock().enter(peer, cx);
        Ok(())
    }

    /// Opens a room for players who are in no other, and seats those who are connected.
    pub(super) fn seat<R: Room>(
        &mut self,
        players: &[Player],
        opening: R::Opening,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let id = self.rooms.open::<R>(opening, cx)?;
        tracing::debug!(room = id.0, kind = R::KIND, "opened");
        players.iter().for_each(|player| self.fulfil_wish(player.id, cx));
        let peers: Vec<_> =
            players.iter().filter_map(|player| self.peer(player.id).cloned()).collect();
        peers.iter().for_each(|peer| peer.set_room(Some(id)));
        if let Some(room) = self.rooms.get(id) {
            room.lock().seat_all(&peers, cx);
        }
        Ok(())
    }

    /// If a room has closed, forgets it and brings everyone in it back to the hall.
    pub(crate) fn clear_away(&mut self, id: RoomId, cx: &mut Cx<'_>) {
        let Some(room) = self.rooms.remove_closed(id, cx) else { return };
        let (present, has_failed) = {
            let room = room.lock();
            (room.present(), room.has_failed())
        };
        let text = if has_failed {
            "That room had a fault and was closed."
        } else {
            "That room has closed."
        };
        for peer in present {
            peer.set_room(None);
            cx.services
                .journal
                .queue(|step| step.tell([&peer], Event::Notice { text: text.into() }));
            self.show_hall(&peer, cx);
        }
        self.turn_away_knockers(id, cx);
    }

    pub(super) fn show_hall(&self, peer: &Arc<Peer>, cx: &Cx<'_>) {
        let waiting = self.wishes.get(&peer.player.id).map(|(_, wish)| self.waiting(wish, cx.now));
        cx.services.journal.queue(|step| step.tell([peer], Event::Snapshot { waiting }));
    }
}
