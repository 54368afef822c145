use std::time::Duration;

use portside_protocol::{
    battleships::Request as Move,
    hall::InviteCode,
    tournament::{Event, Stage},
};
use portside_rules::{
    battleships::Side,
    tournament::{Outcome, Pairing, Schedule},
};

use super::tournament::{Call, Tournament};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    engine::{
        hall::{Hall, context::HallContext},
        recipients::Crowd,
        rooms::{Access, Command, Leaving, MatchOpening, PLACING_TURNS},
    },
    store::format,
};

/// Time for a person to see how their last game ended.
const BREAK: Duration = Duration::from_secs(5);
/// How often to look for a player whom a game is waiting for.
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// More are left for the next wake, which is due at once.
const AT_ONCE: usize = 10;

/// What came of trying to start a game.
enum Attempt {
    Started(RoomId),
    Forfeited(Outcome),
    Again(Moment),
}

impl Hall {
    pub(in crate::engine) fn recover_tournaments(&mut self, stored: &[Vec<u8>]) {
        let is_whole = |tournament: &Tournament| {
            tournament
                .schedule
                .iter()
                .all(|schedule| schedule.players() == tournament.players.len())
        };
        for bytes in stored {
            match format::decode(bytes).ok().filter(is_whole) {
                Some(tournament) => self.tournaments.put(tournament, None),
                None => tracing::error!("passing over a damaged tournament"),
            }
        }
    }

    /// For once the rooms are recovered too. A game whose room was not is played again.
    pub(in crate::engine) fn resume_tournaments(&mut self, cx: &mut HallContext<'_>) {
        for code in self.tournaments.codes() {
            let Some(mut tournament) = self.tournaments.take(&code) else { continue };
            tournament.rooms.retain(|_, &mut room| self.directory.info(room).is_some());
            self.tournaments.put(tournament, Some(cx.now));
        }
        self.set_timer(cx);
    }

    /// Changes and stores a tournament. Any games that this makes due start on the timer.
    pub(super) fn change_tournament(
        &mut self,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
        change: impl FnOnce(&mut Self, &mut Tournament, &mut HallContext<'_>),
    ) {
        if let Some(mut tournament) = self.tournaments.take(code) {
            change(self, &mut tournament, cx);
            self.save_tournament(tournament, cx);
        }
    }

    pub(super) fn save_tournament(&mut self, tournament: Tournament, cx: &mut HallContext<'_>) {
        let wake = tournament.expiry().unwrap_or(cx.now);
        self.tournaments.save(tournament, Some(wake), cx);
        self.set_timer(cx);
    }

    pub(super) fn tell_members(
        &self,
        tournament: &Tournament,
        event: &Event,
        cx: &mut HallContext<'_>,
    ) {
        let mut crowd = Crowd::default();
        for peer in tournament.members.iter().filter_map(|&member| self.presence.get(member)) {
            crowd.insert(peer.connection);
        }
        cx.transaction.tell(&crowd, event.clone());
    }

    pub(in crate::engine::hall) fn note_tournament_result(
        &mut self,
        room: RoomId,
        outcome: Outcome,
        cx: &mut HallContext<'_>,
    ) {
        let Some(code) = self.tournaments.code_of_room(room) else { return };
        self.change_tournament(&code, cx, |hall, tournament, cx| {
            if let Some((&id, _)) = tournament.rooms.iter().find(|&(_, &own)| own == room) {
                hall.decide(tournament, cx, |schedule| schedule.record(id, outcome));
            }
        });
    }

    /// A game whose room has failed is played again.
    pub(in crate::engine::hall) fn note_lost_game(
        &mut self,
        room: RoomId,
        cx: &mut HallContext<'_>,
    ) {
        if let Some(code) = self.tournaments.code_of_room(room) {
            self.change_tournament(&code, cx, |_, tournament, _| {
                tournament.rooms.retain(|_, own| *own != room)
            });
        }
    }

    /// Takes a player out, if they are still in, and resigns any game that they are playing in it.
    pub(super) fn withdraw(
        &mut self,
        tournament: &mut Tournament,
        player: PlayerId,
        cx: &mut HallContext<'_>,
    ) {
        let Some(seed) = tournament.seed_of(player).filter(|_| tournament.is_in_contention(player))
        else {
            return;
        };
        let Some(due) = tournament.schedule.as_ref().map(Schedule::due) else {
            let name = tournament.players.remove(seed.index()).name;
            return self.tell_members(tournament, &Event::Withdrew { name }, cx);
        };
        let own = due.iter().find(|pairing| pairing.players.contains(&Some(seed)));
        if let Some(&room) = own.and_then(|pairing| tournament.rooms.get(&pairing.id)) {
            let player = &tournament.players[seed.index()];
            let resign = Command::Ask { player, address: None, request: Move::Resign.into() };
            // The pairing is decided below, whatever the room makes of this.
            let _ = cx.with_room(room, |room, cx| room.command(resign, cx));
        }
        self.decide(tournament, cx, |schedule| schedule.withdraw(seed));
    }

    /// Changes the schedule, and tells the members all that follows.
    fn decide(
        &self,
        tournament: &mut Tournament,
        cx: &mut HallContext<'_>,
        change: impl FnOnce(&mut Schedule) -> Vec<Pairing>,
    ) {
        let Some(schedule) = &mut tournament.schedule else { return };
        let before = schedule.withdrawn().clone();
        let decided = change(schedule);
        let withdrawn: Vec<_> = schedule.withdrawn().difference(&before).copied().collect();
        for seed in withdrawn {
            let name = tournament.players[seed.index()].name.clone();
            self.tell_members(tournament, &Event::Withdrew { name }, cx);
        }
        for pairing in &decided {
            tournament.rooms.remove(&pairing.id);
            tournament.calls.remove(&pairing.id);
            self.tell_members(tournament, &Event::Game(tournament.game(pairing)), cx);
        }
        if !decided.is_empty() && tournament.stage() == Stage::Over {
            tournament.since = cx.now;
            self.tell_members(tournament, &Event::Over(tournament.view()), cx);
        }
    }

    pub(in crate::engine::hall) fn advance_tournaments(&mut self, cx: &mut HallContext<'_>) {
        for _ in 0..AT_ONCE {
            let Some(code) = self.tournaments.next_due(cx.now) else { return };
            self.advance(&code, cx);
        }
    }

    /// Starts or forfeits the games that are due, or clears away a tournament whose time is up.
    fn advance(&mut self, code: &InviteCode, cx: &mut HallContext<'_>) {
        let Some(mut tournament) = self.tournaments.take(code) else { return };
        let mut wake = tournament.expiry();
        if wake.is_some_and(|expiry| expiry <= cx.now) {
            match tournament.stage() {
                Stage::Open => self.cancel_tournament(&mut tournament, cx),
                _ => tournament.members.clear(),
            }
            return self.save_tournament(tournament, cx);
        }
        let mut has_changed = false;
        for pairing in tournament.schedule.as_ref().map(Schedule::due).unwrap_or_default() {
            match self.try_to_start(&mut tournament, &pairing, cx) {
                None => {}
                Some(Attempt::Again(at)) => wake = Some(wake.map_or(at, |sooner| sooner.min(at))),
                Some(Attempt::Started(room)) => {
                    has_changed = true;
                    tournament.calls.remove(&pairing.id);
                    tournament.rooms.insert(pairing.id, room);
                    self.tell_members(&tournament, &Event::Game(tournament.game(&pairing)), cx);
                }
                Some(Attempt::Forfeited(outcome)) => {
                    has_changed = true;
                    self.decide(&mut tournament, cx, |schedule| {
                        schedule.record(pairing.id, outcome)
                    });
                }
            }
        }
        if has_changed {
            self.save_tournament(tournament, cx)
        } else {
            self.tournaments.put(tournament, wake)
        }
    }

    /// Nothing, if the game is being played already.
    fn try_to_start(
        &mut self,
        tournament: &mut Tournament,
        pairing: &Pairing,
        cx: &mut HallContext<'_>,
    ) -> Option<Attempt> {
        let seeds = pairing.both().filter(|_| !tournament.rooms.contains_key(&pairing.id))?;
        let players = seeds.map(|seed| tournament.players[seed.index()].clone());
        let call = tournament
            .calls
            .entry(pairing.id)
            .or_insert_with(|| self.call(&players, pairing.round, cx));
        if cx.now < call.starts {
            return Some(Attempt::Again(call.starts));
        }
        let free = players.each_ref().map(|player| self.free_player(player.id, cx));
        if let [Some(a), Some(b)] = free {
            let room = self.open_tournament_game(tournament, [a, b], pairing.first(), cx);
            return Some(room.map_or(Attempt::Again(cx.now + RETRY_AFTER), Attempt::Started));
        }
        let placing = Duration::from_secs(tournament.clock_seconds.get().into()) * PLACING_TURNS;
        let deadline = call.starts.max(cx.services.stall.resumed_at())
            + placing.max(cx.services.config.load().away());
        let present = Side::BOTH.into_iter().find(|&side| free[side].is_some());
        if deadline <= cx.now {
            return Some(Attempt::Forfeited(present.map_or(Outcome::NoShow, Outcome::Walkover)));
        }
        if !std::mem::replace(&mut call.has_warned, true) {
            for side in Side::BOTH {
                let missing = if present == Some(side) { side.other() } else { side };
                let (name, seconds) =
                    (players[missing].name.clone(), deadline.seconds_since(cx.now));
                self.tell(players[side].id, Event::Delayed { name, seconds }, cx);
            }
        }
        Some(Attempt::Again(deadline.min(cx.now + RETRY_AFTER)))
    }

    fn call(&self, players: &[Player; 2], round: u8, cx: &mut HallContext<'_>) -> Call {
        for side in Side::BOTH {
            let opponent = players[side.other()].name.clone();
            self.tell(players[side].id, Event::Paired { round, opponent }, cx);
        }
        let needs_break = round > 1 && players.iter().any(|player| !player.bot);
        Call { starts: if needs_break { cx.now + BREAK } else { cx.now }, has_warned: false }
    }

    /// A player as they now are, if they are connected and can be called from where they are.
    fn free_player(&self, player: PlayerId, cx: &mut HallContext<'_>) -> Option<Player> {
        let peer = self.presence.get(player)?;
        self.check_leave(player, Leaving::for_elsewhere(peer), cx)
            .ok()
            .map(|()| peer.player.clone())
    }

    /// Nothing, if the server has no room for it.
    fn open_tournament_game(
        &mut self,
        tournament: &Tournament,
        players: [Player; 2],
        first: Side,
        cx: &mut HallContext<'_>,
    ) -> Option<RoomId> {
        self.directory.check_space(tournament.made_from).ok()?;
        let ids = players.each_ref().map(|player| player.id);
        for id in ids {
            self.give_up_wait(id, cx);
        }
        let opening = MatchOpening {
            players,
            rules: tournament.rules.clone(),
            clock_seconds: Some(tournament.clock_seconds),
            access: Access::Tournament,
            first,
            earlier_games: 0,
            earlier_moves: 0,
        };
        self.start_match(opening, &ids, tournament.made_from, cx).ok()
    }
}
