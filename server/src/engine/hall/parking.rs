//! Several games at once: setting one aside, listing them, and coming back.

use portside_protocol::{
    Code, Refusal,
    hall::{Event, Reply},
    lobby::{MAX_PARKED, OwnGame},
};
use portside_rules::text::{PlayerName, fold};

use super::{Hall, context::HallContext};
use crate::{
    common::ids::{PlayerId, RoomId},
    engine::{
        peer::Peer,
        rooms::{Leaving, Summary},
    },
};

impl Hall {
    pub(super) fn own_game(
        &self,
        player: PlayerId,
        room: RoomId,
        cx: &mut HallContext<'_>,
    ) -> Option<OwnGame> {
        let Ok(Summary::Match(game)) = cx.with_room(room, |room, _| room.summary()) else {
            return None;
        };
        game.seen_by(player, self.directory.seat_of(player) != Some(room))
    }

    /// Those that most need the player come first, and then the oldest.
    fn games_of(&self, player: PlayerId, cx: &mut HallContext<'_>) -> Vec<OwnGame> {
        let rooms = self.directory.seat_of(player).into_iter().chain(self.directory.parked(player));
        let mut games: Vec<_> = rooms.filter_map(|room| self.own_game(player, room, cx)).collect();
        games.sort_by_key(|game| (game.state, game.game.room));
        games
    }

    pub(super) fn own_games(&self, peer: &Peer, cx: &mut HallContext<'_>) -> Reply {
        Reply::OwnGames(self.games_of(peer.player.id, cx))
    }

    /// Whether going elsewhere would park a game, if the player's client can.
    pub(super) fn is_in_slow_game(&self, player: PlayerId, cx: &mut HallContext<'_>) -> bool {
        let summary =
            self.directory.seat_of(player).map(|id| cx.with_room(id, |room, _| room.summary()));
        matches!(summary, Some(Ok(Summary::Match(game))) if game.is_running() && !game.has_clock)
    }

    pub(super) fn check_room_to_park(
        &self,
        player: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if self.directory.parked(player).count() < MAX_PARKED || !self.is_in_slow_game(player, cx) {
            return Ok(());
        }
        Err(Code::Limit.because(format_args!(
            "the limit is {MAX_PARKED} parked games; finish this one, or resume and finish another"
        )))
    }

    /// Being called away can park one game more than the limit. No new game may follow that.
    pub(super) fn check_room_for_game(&self, player: PlayerId) -> Result<(), Refusal> {
        if self.directory.parked(player).count() <= MAX_PARKED {
            return Ok(());
        }
        Err(Code::Limit.because(format_args!(
            "the limit is {MAX_PARKED} parked games; resume and finish one first"
        )))
    }

    pub(super) fn park(&mut self, peer: &Peer, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        if !self.is_in_slow_game(peer.player.id, cx) {
            return Err(Code::WrongPlace.because("only a running game with no clock can be parked"));
        }
        self.leave_for_elsewhere(peer, cx)?;
        self.show_wait(peer, cx);
        Ok(())
    }

    /// Goes back to the game that most needs the player, of those against `name` if one is given.
    pub(super) fn resume(
        &mut self,
        peer: &Peer,
        name: Option<&PlayerName>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let is_wanted = |game: &OwnGame| {
            name.is_none_or(|name| fold(name.as_str()) == fold(game.opponent.name.as_str()))
        };
        let games: Vec<_> =
            self.games_of(peer.player.id, cx).into_iter().filter(is_wanted).collect();
        let Some(game) = games.iter().find(|game| game.parked) else {
            return Err(Code::NotFound.because(match name {
                _ if !games.is_empty() => "you are in that game already".into(),
                Some(name) => format!("you have no game against {name}; type games for yours"),
                None => "you have no parked game".into(),
            }));
        };
        let room = RoomId(game.game.room as i64);
        cx.with_room(room, |room, _| room.check_admission())??;
        // One game is parked for the one that is resumed, so the limit does not come into it.
        self.leave_room(peer.player.id, Leaving::Parking, cx)?;
        self.end_wait_unless_portable(peer, cx);
        self.directory.unpark(peer.player.id, room);
        self.presence.move_to(peer, Some(room));
        cx.with_room(room, |room, cx| room.enter(peer, None, cx))
    }

    /// Tells a player that a game which they have parked needs them.
    pub(super) fn call_back(&self, player: PlayerId, room: RoomId, cx: &mut HallContext<'_>) {
        if let Some(game) = self.own_game(player, room, cx) {
            self.tell(player, Event::Called(game), cx);
        }
    }
}
