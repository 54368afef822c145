//! What members and organisers ask.

use portside_protocol::{
    Code, Refusal,
    battleships::{First, Request as Move, Terms},
    hall::{InviteCode, Reply},
    tournament::{Event, MAX_TITLE_CHARS, Options, Stage, View},
};
use portside_rules::{
    text::{ChatLine, PlayerName},
    tournament::{Format, Schedule},
};

use super::{
    index::{Tournaments, tell_members},
    setup::Setup,
    tournament::Tournament,
};
use crate::{
    common::ids::{Player, PlayerId, RoomId},
    hall::{context::HallContext, presence::Presence, terms::PUBLIC_CLOCK},
    peer::Peer,
    rooms::{Command, wrong_place},
};

/// With the longest names, a page still fits one message.
const PAIRINGS_IN_PAGE: usize = 200;

/// What one player may ask of the tournaments.
pub(in crate::hall) struct Requests<'a> {
    all: &'a mut Tournaments,
    presence: &'a Presence,
    peer: &'a Peer,
}

impl<'a> Requests<'a> {
    pub(in crate::hall) fn of(
        peer: &'a Peer,
        all: &'a mut Tournaments,
        presence: &'a Presence,
    ) -> Self {
        Self { all, presence, peer }
    }

    pub(in crate::hall) fn found(
        self,
        code: InviteCode,
        format: Format,
        terms: Terms,
        options: Options,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Some(clock_seconds) = terms.clock.unwrap_or(PUBLIC_CLOCK).seconds() else {
            return Err(Code::Illegal.because("a tournament's games need a clock"));
        };
        if terms.first != First::Random {
            return Err(Code::Illegal.because("in a tournament, the draw decides who fires first"));
        }
        check_options(format, &options)?;
        self.all.check_space(self.peer.origin.digest())?;
        drop_old_membership(self.all, self.peer.player.id, cx)?;
        let (organiser, made_from) = (self.peer.player.clone(), self.peer.origin.digest());
        let setup = Setup {
            code,
            format,
            rules: terms.rules,
            clock_seconds,
            organiser,
            made_from,
            options,
        };
        self.all.save(Tournament::new(setup, cx.now), cx);
        self.all.show_to(self.peer, cx);
        Ok(())
    }

    /// Entering again is harmless, so that a program can be started again with the same code. In a Swiss,
    /// it brings back a player who has sat out or left.
    pub(in crate::hall) fn enter(
        self,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.with_code(code)?;
        let is_new = tournament.seed_of(self.peer.player.id).is_none();
        if is_new {
            tournament.table().check_entry()?;
        }
        let (me, returning) =
            (self.peer.player.id, tournament.check_may_rest(self.peer.player.id).ok());
        self.admit(code, is_new || returning.is_some(), cx, |tournament, player| match returning {
            Some(seed) => tournament.set_resting(seed, false),
            None if tournament.seed_of(me).is_none() => tournament.enter(player),
            None => Vec::new(),
        })
    }

    pub(in crate::hall) fn watch(
        self,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.admit(code, false, cx, |_, _| Vec::new())
    }

    fn admit(
        self,
        code: &InviteCode,
        plays: bool,
        cx: &mut HallContext<'_>,
        enter: impl FnOnce(&mut Tournament, &Player) -> Vec<Event>,
    ) -> Result<(), Refusal> {
        let (tournament, me) = (self.with_code(code)?, &self.peer.player);
        let is_new = !tournament.members.contains(me.id);
        if is_new {
            let is_ignored =
                self.presence.ignoring().ignores(tournament.setup.organiser.id, &me.name);
            tournament.check_admission(me.id, is_ignored, plays)?;
            drop_old_membership(self.all, me.id, cx)?;
        }
        if is_new || plays {
            self.all.change(code, cx, |tournament, cx| {
                let news = enter(tournament, me);
                tell_members(tournament, news, self.presence, cx);
                tournament.members.add(me.id);
            });
        }
        self.all.show_to(self.peer, cx);
        if let Some(over) = self.all.get(code).filter(|one| one.stage() == Stage::Over) {
            self.presence.tell(me.id, Event::Over(over.table().view()), cx);
        }
        Ok(())
    }

    pub(in crate::hall) fn standings(self) -> Result<Box<View>, Refusal> {
        Ok(self.own()?.table().view())
    }

    pub(in crate::hall) fn details(self) -> Result<Reply, Refusal> {
        let (view, details) = self.own()?.table().view_and_details();
        Ok(Reply::Details { view, details: details.into() })
    }

    pub(in crate::hall) fn results(self, from: u32) -> Result<Reply, Refusal> {
        let mut tournament = Box::new(
            self.own()?
                .published()
                .ok_or_else(|| Code::Internal.because("it has not been stored"))?,
        );
        let total = tournament.games.len() as u32;
        tournament.games =
            tournament.games.into_iter().skip(from as usize).take(PAIRINGS_IN_PAGE).collect();
        Ok(Reply::Results { tournament, total })
    }

    pub(in crate::hall) fn rest(
        self,
        is_resting: bool,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.own()?;
        let (code, seed) =
            (tournament.setup.code.clone(), tournament.check_may_rest(self.peer.player.id)?);
        self.all.announce(&code, self.presence, cx, |tournament, _| {
            tournament.set_resting(seed, is_resting)
        });
        Ok(())
    }

    pub(in crate::hall) fn award(
        self,
        name: &PlayerName,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.organised()?;
        let player =
            tournament.player_named(name).filter(|player| tournament.members.contains(player.id));
        let seed = player.and_then(|player| tournament.seed_of(player.id)).ok_or_else(|| {
            Code::NotFound.because(format_args!("{name} is not playing in your tournament"))
        })?;
        let (code, mut award) = (tournament.setup.code.clone(), tournament.plan_award(seed)?);
        let running = award.game.take();
        self.all
            .announce(&code, self.presence, cx, |tournament, cx| tournament.award(award, cx.now));
        if let Some((loser, room)) = running {
            resign(&loser, room, cx);
        }
        Ok(())
    }

    pub(in crate::hall) fn leave(self, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        let (tournament, me) = (self.own()?, self.peer.player.id);
        let code = tournament.setup.code.clone();
        if tournament.setup.organiser.id != me || tournament.stage() == Stage::Over {
            self.all.change(&code, cx, |tournament, _| tournament.members.remove(me));
            self.presence.tell(me, Event::Left { removed: false }, cx);
        } else if !tournament.is_in_contention(me) {
            return wrong_place("you are the organiser; to end it, type tournament cancel");
        }
        withdraw(self.all, &code, me, self.presence, cx);
        Ok(())
    }

    pub(in crate::hall) fn remove(
        self,
        name: &PlayerName,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let tournament = self.organised()?;
        let connected = self.presence.named(name).ok().map(|peer| &peer.player);
        let named = tournament.player_named(name).or(connected).map(|player| player.id);
        let Some(player) = named.filter(|&id| tournament.members.contains(id)) else {
            return Err(Code::NotFound.because(format_args!("{name} is not in your tournament")));
        };
        if player == self.peer.player.id {
            return self.leave(cx);
        }
        let code = tournament.setup.code.clone();
        self.all.change(&code, cx, |tournament, _| {
            tournament.members.bar(player);
            tournament.disqualify(player);
        });
        self.presence.tell(player, Event::Left { removed: true }, cx);
        withdraw(self.all, &code, player, self.presence, cx);
        Ok(())
    }

    pub(in crate::hall) fn start(self, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        let tournament = self.organised()?;
        let (code, schedule) = (tournament.setup.code.clone(), tournament.plan()?);
        self.all.book_games(tournament.setup.made_from, tournament.games_in(&schedule), cx.now)?;
        self.all.announce(&code, self.presence, cx, |tournament, cx| {
            tournament.start(schedule, cx.rng)
        });
        Ok(())
    }

    pub(in crate::hall) fn cancel(self, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        let tournament = self.organised()?;
        if tournament.stage() == Stage::Over {
            return wrong_place(
                "it is over, and its results are kept; to stop following it, type tournament leave",
            );
        }
        let code = tournament.setup.code.clone();
        self.all.cancel(&code, self.presence, cx);
        Ok(())
    }

    pub(in crate::hall) fn finish(self, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        let tournament = self.organised()?;
        tournament
            .check_is_running_swiss("only a Swiss that is under way can be finished early")?;
        let code = tournament.setup.code.clone();
        self.all.announce(&code, self.presence, cx, |tournament, cx| tournament.stop(cx.now));
        Ok(())
    }

    pub(in crate::hall) fn say(
        self,
        text: &ChatLine,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let name = &self.peer.player.name;
        let listens = |&member: &PlayerId| !self.presence.ignoring().ignores(member, name);
        let listeners = self.own()?.members.iter().filter(listens);
        let said = Event::Said { name: name.clone(), text: text.clone() };
        cx.transaction.tell(&self.presence.crowd_of(listeners), said);
        Ok(())
    }

    fn with_code(&self, code: &InviteCode) -> Result<&Tournament, Refusal> {
        self.all.get(code).ok_or_else(|| {
            Code::NotFound.because(format_args!("no tournament has the code {code}"))
        })
    }

    fn own(&self) -> Result<&Tournament, Refusal> {
        let cause =
            "you are in no tournament; enter one with join CODE, or type tournament new knockout";
        self.all.of(self.peer.player.id).ok_or_else(|| Code::NotFound.because(cause))
    }

    fn organised(&self) -> Result<&Tournament, Refusal> {
        let tournament = self.own()?;
        if tournament.setup.organiser.id != self.peer.player.id {
            let name = &tournament.setup.organiser.name;
            return Err(
                Code::NotYours.because(format_args!("only the organiser, {name}, can do that"))
            );
        }
        Ok(tournament)
    }
}

/// For a name that can no longer connect. Nobody else could start its tournament.
pub(in crate::hall) fn expel(
    all: &mut Tournaments,
    presence: &Presence,
    player: PlayerId,
    cx: &mut HallContext<'_>,
) {
    let Some(tournament) = all.of(player) else { return };
    let (code, is_stranded) = (
        tournament.setup.code.clone(),
        tournament.setup.organiser.id == player && tournament.stage() == Stage::Open,
    );
    all.change(&code, cx, |tournament, _| {
        tournament.members.remove(player);
        tournament.disqualify(player);
    });
    if is_stranded {
        all.cancel(&code, presence, cx)
    } else {
        withdraw(all, &code, player, presence, cx)
    }
}

/// Takes a player out of any tournament that can do without them, for the sake of another.
/// This is the last step that may refuse.
fn drop_old_membership(
    all: &mut Tournaments,
    player: PlayerId,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let Some(old) = all.of(player) else { return Ok(()) };
    let code = old.setup.code.clone();
    if old.needs(player) {
        let way_out = if old.setup.organiser.id == player { "cancel" } else { "leave" };
        return wrong_place(format_args!(
            "you are in tournament {code}; type tournament {way_out} first"
        ));
    }
    all.change(&code, cx, |old, _| old.members.remove(player));
    Ok(())
}

/// Takes a player out, if they are still in, and resigns any game that they are playing in it.
fn withdraw(
    all: &mut Tournaments,
    code: &InviteCode,
    player: PlayerId,
    presence: &Presence,
    cx: &mut HallContext<'_>,
) {
    let Some(tournament) = all.get(code).filter(|tournament| tournament.is_in_contention(player))
    else {
        return;
    };
    if let Some((player, room)) = tournament.game_of(player) {
        let has_resigned = resign(player, room, cx);
        // The game may have ended an instant ago, and then its result stands. Any other is decided below.
        if !has_resigned && let Some(outcome) = cx.transaction.take_result(room) {
            all.note_result(room, outcome, presence, cx);
        }
    }
    all.announce(code, presence, cx, |tournament, cx| tournament.withdraw(player, cx.now));
}

/// Returns whether there was a game to resign.
fn resign(player: &Player, room: RoomId, cx: &mut HallContext<'_>) -> bool {
    let resign = Command::Ask { player, address: None, request: Move::Resign.into() };
    cx.with_room(room, |room, cx| room.command(resign, cx)).flatten().is_ok()
}

fn check_options(format: Format, Options { title, rounds, .. }: &Options) -> Result<(), Refusal> {
    let cause = match rounds {
        Some(_) if format != Format::Swiss => "only a Swiss has a choice of rounds".into(),
        Some(rounds) if !(1..=Schedule::MAX_ROUNDS).contains(rounds) => {
            format!("rounds must be from 1 to {}", Schedule::MAX_ROUNDS)
        }
        _ if title
            .as_ref()
            .is_some_and(|title| title.as_str().chars().count() > MAX_TITLE_CHARS) =>
        {
            format!("the limit is {MAX_TITLE_CHARS} characters for a title")
        }
        _ => return Ok(()),
    };
    Err(Code::Illegal.because(cause))
}
