//! Watching a match or a melee, and asking to watch a private one.

use portside_protocol::{Code, Refusal, hall::Event};
use portside_rules::text::PlayerName;

use super::{Hall, context::HallContext, directory::RoomInfo, matchmaking::SpectateRequest};
use crate::{common::ids::PlayerId, engine::peer::Peer};

impl Hall {
    pub(super) fn watch(
        &mut self,
        peer: &Peer,
        name: &PlayerName,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let player = self.presence.named(name)?.player.clone();
        let name = player.name;
        let seat = self.directory.seat_of(player.id);
        let (room, is_private) = match seat.zip(seat.and_then(|room| self.directory.info(room))) {
            Some((room, &RoomInfo::Match { is_private, .. })) => (room, is_private),
            Some((room, &RoomInfo::Melee { is_private })) if peer.has_lobby() => (room, is_private),
            _ => {
                return Err(Code::NotFound.because(format_args!(
                    "{name} is not playing Battleships; type games to see who is"
                )));
            }
        };
        let me = peer.player.id;
        if self.directory.seat_of(me) == Some(room)
            || self.directory.parked(me).any(|own| own == room)
        {
            return Err(Code::WrongPlace.because("you are playing in that match"));
        }
        if !is_private || peer.room() == Some(room) || self.tournaments.may_watch(me, room) {
            return self.visit(peer, room, cx);
        }
        let players = cx.with_room(room, |room, _| room.seats())?;
        if players.len() < 2 && matches!(self.directory.info(room), Some(RoomInfo::Match { .. })) {
            return Err(Code::NotFound.because(format_args!("{name}'s match is over")));
        }
        self.leave_and_cancel_wait(peer, cx)?;
        let awaited: Vec<_> = players.iter().map(|player| player.id).collect();
        for &player in &awaited {
            self.tell(player, Event::Knocked { by: peer.player.identity() }, cx);
        }
        self.spectate_requests.add(peer.player.id, SpectateRequest { room, name, awaited });
        self.show_wait(peer, cx);
        Ok(())
    }

    /// Notes one player's consent to a spectator, who comes in once all have given it.
    pub(super) fn admit_spectator(
        &mut self,
        spectator: &Peer,
        consenting: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let id = spectator.player.id;
        match self.spectate_requests.of(id) {
            Some(request) if request.awaited == [consenting] => {
                let room = request.room;
                cx.with_room(room, |room, _| room.check_admission())??;
                self.end_wait(id, cx);
                self.visit(spectator, room, cx)
            }
            _ => {
                self.spectate_requests.note_answer(id, consenting);
                Ok(())
            }
        }
    }
}
