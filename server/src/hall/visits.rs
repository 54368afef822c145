//! Going somewhere without a seat: to watch, or into an arena.

use std::sync::Arc;

use portside_protocol::{Code, Refusal};
use portside_rules::text::{Name, PlayerName, fold};

use super::{Hall, directory::Sign, wishes::Wish};
use crate::{
    ids::PlayerId,
    peer::Peer,
    rooms::{Arena, ArenaOpening},
    services::Cx,
};

const MAX_ARENAS: usize = 500;
const MAX_ARENAS_EACH: usize = 20;

impl Hall {
    pub(super) fn watch(
        &mut self,
        peer: &Arc<Peer>,
        name: &PlayerName,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let player = self.named(name)?.player.clone();
        let seat = self.rooms.seat_of(player.id).and_then(|id| Some((id, self.rooms.sign(id)?)));
        let Some((room, Sign::Match { is_private, .. })) = seat else {
            return Err(Code::NotFound.because(format_args!(
                "{} is not playing Battleships; type games to see who is",
                player.name
            )));
        };
        if self.rooms.seat_of(peer.player.id) == Some(room) {
            return Err(Code::WrongPlace.because("you are playing in that match"));
        }
        if !is_private || peer.room() == Some(room) {
            return self.visit(peer, room, cx);
        }
        let from = self.rooms.get(room).map(|room| room.lock().seats()).unwrap_or_default();
        if from.len() < 2 {
            return Err(Code::NotFound.because(format_args!("{}'s match is over", player.name)));
        }
        self.free(peer, false, cx)?;
        self.wish(
            peer,
            Wish::Permission {
                room,
                name: player.name,
                from: from.iter().map(|player| player.id).collect(),
            },
            cx,
        );
        Ok(())
    }

    /// Notes one player's consent to a spectator, who comes in once all have given it.
    pub(super) fn permit(
        &mut self,
        knocker: PlayerId,
        by: PlayerId,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let peer = self.peer(knocker).cloned();
        let (Some(peer), Some((_, Wish::Permission { room, from, .. }))) =
            (peer, self.wishes.get_mut(&knocker))
        else {
            return Ok(());
        };
        if from[..] == [by] {
            let room = *room;
            self.rooms.get(room).map_or(Ok(()), |room| room.lock().check_admission())?;
            self.fulfil_wish(knocker, cx);
            return self.visit(&peer, room, cx);
        }
        from.retain(|&player| player != by);
        Ok(())
    }

    pub(super) fn enter_arena(
        &mut self,
        peer: &Arc<Peer>,
        name: Option<Name>,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let name = name.filter(|name| fold(name.as_str()) != "public");
        if let Some(arena) = self.rooms.arena(name.as_ref()) {
            return self.visit(peer, arena, cx);
        }
        let own = Sign::Arena { maker: Some(peer.player.id) };
        if name.is_some()
            && self.rooms.arenas().filter(|&&(_, sign)| sign == own).count() >= MAX_ARENAS_EACH
        {
            return Err(Code::Limit.because(format_args!(
                "the limit is {MAX_ARENAS_EACH} arenas each; reset and reuse one of yours"
            )));
        }
        if name.is_some() && self.rooms.arenas().len() >= MAX_ARENAS {
            return Err(Code::Limit.because(format_args!(
                "the server's limit of {MAX_ARENAS} arenas is reached; type arenas"
            )));
        }
        self.free(peer, false, cx)?;
        let arena = self.rooms.open::<Arena>(
            ArenaOpening { named: name.map(|name| (name, peer.player.clone())), clearings: 0 },
            cx,
        )?;
        self.visit(peer, arena, cx)
    }
}
