use std::collections::{BTreeMap, BTreeSet};

use portside_protocol::{
    Code, Refusal, Reply,
    battleships::{First, Terms},
    hall::{self, InviteCode},
    tournament::{Event, Request, Stage},
};
use portside_rules::{
    text::{PlayerName, fold},
    tournament::{Format, Schedule},
};
use rand::seq::SliceRandom;

use super::tournament::Tournament;
use crate::{
    common::ids::PlayerId,
    engine::{
        hall::{Hall, context::HallContext, pairing::PUBLIC_CLOCK},
        peer::Peer,
        rooms::wrong_place,
    },
};

/// Players and spectators together.
const MAX_MEMBERS: usize = 256;
/// Past this, a removal no longer keeps its player from coming back.
const MAX_BARRED: usize = 256;

fn unknown(code: &InviteCode) -> Refusal {
    Code::NotFound.because(format_args!("no tournament has the code {code}"))
}

impl Hall {
    pub(in crate::engine::hall) fn tournament_request(
        &mut self,
        peer: &Peer,
        request: Request,
        cx: &mut HallContext<'_>,
    ) -> Result<Reply, Refusal> {
        let me = peer.player.id;
        match request {
            Request::New { format, terms } => self.found_tournament(peer, format, terms, cx)?,
            Request::Watch { code } => {
                self.guess_code(peer, &code, cx)?;
                self.admit_member(peer, &code, cx, |_, _, _| {})?;
            }
            Request::Standings => {
                return Ok(hall::Reply::Standings(self.own_tournament(me)?.view()).into());
            }
            Request::Leave => self.leave_tournament(me, cx)?,
            Request::Start => self.start_tournament(me, cx)?,
            Request::Remove { name } => self.remove_player(me, &name, cx)?,
            Request::Cancel => {
                let code = self.organised_by(me)?.code.clone();
                self.change_tournament(&code, cx, Self::cancel_tournament);
            }
            Request::Say { text } => {
                let name = peer.player.name.clone();
                let members = self.organised_by(me)?.members.iter();
                for &member in members.filter(|&&member| !self.ignoring.ignores(member, &name)) {
                    self.tell(member, Event::Said { name: name.clone(), text: text.clone() }, cx);
                }
            }
            _ => return wrong_place("a tournament cannot do that"),
        }
        Ok(Reply::Done)
    }

    /// Tells a new connection which tournament its player is in.
    pub(in crate::engine::hall) fn show_tournament(&self, peer: &Peer, cx: &mut HallContext<'_>) {
        if let Some(tournament) = self.tournaments.of(peer.player.id) {
            cx.transaction.tell(peer.connection, Event::Member(tournament.view()));
        }
    }

    fn own_tournament(&self, member: PlayerId) -> Result<&Tournament, Refusal> {
        self.tournaments.of(member).ok_or_else(|| {
            Code::NotFound.because("you are in no tournament; enter one with join CODE, or type tournament new knockout")
        })
    }

    fn organised_by(&self, organiser: PlayerId) -> Result<&Tournament, Refusal> {
        let tournament = self.own_tournament(organiser)?;
        if tournament.organiser.id != organiser {
            let name = &tournament.organiser.name;
            return Err(
                Code::NotYours.because(format_args!("only the organiser, {name}, can do that"))
            );
        }
        Ok(tournament)
    }

    /// Takes a player out of any tournament that can do without them, for the sake of another.
    /// This is the last step that may refuse.
    fn drop_old_membership(
        &mut self,
        player: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Some(old) = self.tournaments.of(player) else { return Ok(()) };
        let code = old.code.clone();
        if old.needs(player) {
            let way_out = if old.organiser.id == player { "cancel" } else { "leave" };
            return wrong_place(format_args!(
                "you are in tournament {code}; type tournament {way_out} first"
            ));
        }
        self.change_tournament(&code, cx, |_, old, _| _ = old.members.remove(&player));
        Ok(())
    }

    fn found_tournament(
        &mut self,
        peer: &Peer,
        format: Format,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Some(clock_seconds) = terms.clock.unwrap_or(PUBLIC_CLOCK).seconds() else {
            return Err(Code::Illegal.because("a tournament's games need a clock"));
        };
        if terms.first != First::Random {
            return Err(Code::Illegal.because("in a tournament, the draw decides who fires first"));
        }
        self.tournaments.check_space(peer.origin.digest())?;
        self.drop_old_membership(peer.player.id, cx)?;
        let tournament = Tournament {
            code: self.unused_code(cx),
            format,
            rules: terms.rules,
            clock_seconds,
            organiser: peer.player.clone(),
            made_from: peer.origin.digest(),
            since: cx.now,
            members: BTreeSet::from([peer.player.id]),
            barred: BTreeSet::new(),
            players: Vec::new(),
            schedule: None,
            rooms: BTreeMap::new(),
            calls: BTreeMap::new(),
        };
        self.save_tournament(tournament, cx);
        self.show_tournament(peer, cx);
        Ok(())
    }

    /// Makes a player a member, and does what more there is to do before they are shown it.
    fn admit_member(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
        more: impl FnOnce(&Self, &mut Tournament, &mut HallContext<'_>),
    ) -> Result<(), Refusal> {
        let (tournament, me) =
            (self.tournaments.get(code).ok_or_else(|| unknown(code))?, peer.player.id);
        if !tournament.members.contains(&me) {
            if tournament.barred.contains(&me)
                || self.ignoring.ignores(tournament.organiser.id, &peer.player.name)
            {
                return Err(Code::NotYours.because("that tournament is not open to you"));
            }
            if tournament.members.len() >= MAX_MEMBERS {
                return Err(Code::Limit.because(format_args!(
                    "the limit is {MAX_MEMBERS} players and spectators in a tournament"
                )));
            }
            self.drop_old_membership(me, cx)?;
        }
        self.change_tournament(code, cx, |hall, tournament, cx| {
            more(hall, tournament, cx);
            tournament.members.insert(me);
        });
        self.show_tournament(peer, cx);
        Ok(())
    }

    /// Entering again is harmless, so that a program can be started again with the same code.
    pub(in crate::engine::hall) fn enter_tournament(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.tournaments.get(code).ok_or_else(|| unknown(code))?;
        if tournament.seed_of(peer.player.id).is_some() {
            return self.admit_member(peer, code, cx, |_, _, _| {});
        }
        let advice = format!("to follow it, type tournament watch {code}");
        if tournament.stage() != Stage::Open {
            return wrong_place(format_args!("that tournament has started; {advice}"));
        }
        if tournament.players.len() >= *Schedule::PLAYERS.end() {
            let most = Schedule::PLAYERS.end();
            return Err(Code::Limit
                .because(format_args!("that tournament has all of its {most} players; {advice}")));
        }
        self.admit_member(peer, code, cx, |hall, tournament, cx| {
            hall.tell_members(tournament, &Event::Entered { who: peer.player.identity() }, cx);
            tournament.players.push(peer.player.clone());
        })
    }

    pub(in crate::engine::hall) fn leave_tournament(
        &mut self,
        player: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.own_tournament(player)?;
        let stays = tournament.organiser.id == player && tournament.stage() != Stage::Over;
        if stays && !tournament.is_in_contention(player) {
            return wrong_place("you are the organiser; to end it, type tournament cancel");
        }
        self.change_tournament(&tournament.code.clone(), cx, |hall, tournament, cx| {
            if !stays {
                tournament.members.remove(&player);
                hall.tell(player, Event::Left { removed: false }, cx);
            }
            hall.withdraw(tournament, player, cx);
        });
        Ok(())
    }

    /// For a name that can no longer connect. Nobody else could start its tournament.
    pub(in crate::engine::hall) fn expel_from_tournament(
        &mut self,
        player: PlayerId,
        cx: &mut HallContext<'_>,
    ) {
        let Some(code) = self.tournaments.of(player).map(|tournament| tournament.code.clone())
        else {
            return;
        };
        self.change_tournament(&code, cx, |hall, tournament, cx| {
            tournament.members.remove(&player);
            if tournament.organiser.id == player && tournament.stage() == Stage::Open {
                hall.cancel_tournament(tournament, cx);
            } else {
                hall.withdraw(tournament, player, cx);
            }
        });
    }

    fn remove_player(
        &mut self,
        organiser: PlayerId,
        name: &PlayerName,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.organised_by(organiser)?;
        let entered = tournament
            .players
            .iter()
            .find(|player| fold(player.name.as_str()) == fold(name.as_str()));
        let connected = self.presence.named(name).ok().map(|peer| &peer.player);
        let Some(player) = entered
            .or(connected)
            .map(|player| player.id)
            .filter(|id| tournament.members.contains(id))
        else {
            return Err(Code::NotFound.because(format_args!("{name} is not in your tournament")));
        };
        if player == organiser {
            return self.leave_tournament(player, cx);
        }
        self.change_tournament(&tournament.code.clone(), cx, |hall, tournament, cx| {
            tournament.members.remove(&player);
            if tournament.barred.len() < MAX_BARRED {
                tournament.barred.insert(player);
            }
            hall.tell(player, Event::Left { removed: true }, cx);
            hall.withdraw(tournament, player, cx);
        });
        Ok(())
    }

    fn start_tournament(
        &mut self,
        organiser: PlayerId,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.organised_by(organiser)?;
        if tournament.stage() != Stage::Open {
            return wrong_place("the tournament has started already");
        }
        let schedule = Schedule::new(tournament.format, tournament.players.len())
            .map_err(|error| Code::WrongPlace.because(error))?;
        let (code, pairings) = (tournament.code.clone(), schedule.pairings());
        self.tournaments.book_games(tournament.made_from, pairings.len(), cx.now)?;
        self.change_tournament(&code, cx, |hall, tournament, cx| {
            tournament.players.shuffle(cx.rng);
            tournament.schedule = Some(schedule);
            hall.tell_members(
                tournament,
                &Event::Started { players: tournament.players.len() as u8 },
                cx,
            );
            for bye in pairings.iter().filter(|pairing| pairing.is_bye()) {
                hall.tell_members(tournament, &Event::Game(tournament.game(bye)), cx);
            }
        });
        Ok(())
    }

    /// Any games that are being played go on, and count for nothing.
    pub(super) fn cancel_tournament(
        &mut self,
        tournament: &mut Tournament,
        cx: &mut HallContext<'_>,
    ) {
        self.tell_members(tournament, &Event::Cancelled, cx);
        tournament.members.clear();
    }
}
