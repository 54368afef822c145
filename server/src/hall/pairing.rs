//! The four ways into a match: the queue, a code, a challenge and the bot.

use std::{num::NonZeroU16, sync::Arc};

use portside_protocol::{
    Code, Refusal,
    battleships::{Clock, First, Terms},
    hall::InviteCode,
};
use portside_rules::{
    battleships::{Level, Ruleset, Side},
    text::PlayerName,
};
use rand::RngExt;

use super::{Hall, wishes::Wish};
use crate::{
    ids::{Origin, Player, PlayerId},
    peer::Peer,
    rate::Rate,
    rooms::{Access, Match, MatchOpening, Summary},
    services::Cx,
    store::{Invite, Write},
};

const PUBLIC_CLOCK: Clock = Clock::Seconds(NonZeroU16::new(60).expect("60 is not 0"));
const MAX_WAITING: usize = 20_000;
pub(super) const WRONG_CODES: Rate = Rate { per_second: 0.1, burst: 10.0 };

/// Whose wrong codes are counted together. On loopback one address is many people.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Guesser {
    Remote(Origin),
    Local(PlayerId),
}

/// Who fires first, when side A set the terms.
fn first_side(first: First, cx: &mut Cx<'_>) -> Side {
    match first {
        First::Me => Side::A,
        First::Them => Side::B,
        First::Random => Side::BOTH[cx.rng.random_range(0..2)],
    }
}

fn opening(
    players: [Player; 2],
    rules: Ruleset,
    clock_seconds: Option<NonZeroU16>,
    first: Side,
    access: Access,
) -> MatchOpening {
    MatchOpening {
        players,
        rules,
        clock_seconds,
        access,
        first,
        earlier_games: 0,
        earlier_moves: 0,
    }
}

impl Hall {
    pub(super) fn play(
        &mut self,
        peer: &Arc<Peer>,
        mut terms: Terms,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        if terms.first != First::Random {
            return Err(Code::Illegal
                .because("first= is for private and bot games; with play, a coin decides"));
        }
        terms.clock.get_or_insert(PUBLIC_CLOCK);
        self.rooms.check_space(false)?;
        self.free(peer, false, cx)?;
        match self.wishing(|wish| matches!(wish, Wish::Opponent(theirs) if *theirs == terms)).pop()
        {
            Some(waiting) => {
                self.start_match([waiting, peer.player.clone()], terms, Access::Public, cx)
            }
            None => {
                self.wish(peer, Wish::Opponent(terms), cx);
                Ok(())
            }
        }
    }

    pub(super) fn play_bot(
        &mut self,
        peer: &Arc<Peer>,
        level: Level,
        terms: Terms,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        self.rooms.check_space(true)?;
        self.free(peer, false, cx)?;
        self.start_match(
            [peer.player.clone(), Player::built_in(level)],
            terms,
            Access::Bot(level),
            cx,
        )
    }

    pub(super) fn invite(
        &mut self,
        peer: &Arc<Peer>,
        terms: Terms,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        if self.wishes.len() >= MAX_WAITING {
            return Err(Code::Limit.because(format_args!(
                "the server's limit of {MAX_WAITING} open invites is reached; try later"
            )));
        }
        self.free(peer, false, cx)?;
        let mut code = InviteCode::random(&mut cx.rng);
        while self.invite_for(&code).is_some() {
            code = InviteCode::random(&mut cx.rng);
        }
        let (clock_seconds, first) =
            (terms.clock.and_then(Clock::seconds), first_side(terms.first, cx));
        let invite =
            Invite { host: peer.player.clone(), code, rules: terms.rules, clock_seconds, first };
        cx.services.journal.queue(|step| step.changes.write(Write::Invite(invite.clone(), cx.now)));
        self.wish(peer, Wish::Guest { invite, made: cx.now }, cx);
        Ok(())
    }

    fn invite_for(&self, code: &InviteCode) -> Option<Invite> {
        self.wishes.values().find_map(|(host, wish)| match wish {
            Wish::Guest { invite, .. } if invite.code == *code => {
                Some(Invite { host: host.clone(), ..invite.clone() })
            }
            _ => None,
        })
    }

    pub(super) fn join(
        &mut self,
        peer: &Arc<Peer>,
        code: &InviteCode,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let guesser = if peer.origin.is_loopback() {
            Guesser::Local(peer.player.id)
        } else {
            Guesser::Remote(peer.origin)
        };
        if !self.wrong_codes.has_room(&guesser, cx.now) {
            return Err(Code::Limit
                .because("too many wrong codes: the limit is 10, then one every 10 seconds"));
        }
        let Some(Invite { host, rules, clock_seconds, first, .. }) = self.invite_for(code) else {
            self.wrong_codes.take(guesser, cx.now);
            return Err(Code::NotFound
                .because(format_args!("no invite has the code {code}; each code works once")));
        };
        if host.id == peer.player.id {
            return Err(Code::Illegal.because("that is your own invite; send the code to a friend"));
        }
        self.rooms.check_space(false)?;
        self.free(peer, false, cx)?;
        let players = [host, peer.player.clone()];
        self.seat::<Match>(
            &players,
            opening(players.clone(), rules, clock_seconds, first, Access::Private),
            cx,
        )
    }

    pub(super) fn challenge(
        &mut self,
        peer: &Arc<Peer>,
        name: &PlayerName,
        terms: Terms,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let from = self.named(name)?.player.clone();
        if from.id == peer.player.id {
            return Err(Code::Illegal.because("you cannot challenge yourself; try bot"));
        }
        let seat = self
            .rooms
            .seat_of(from.id)
            .and_then(|id| self.rooms.get(id))
            .map(|room| room.lock().summary());
        if matches!(
            seat,
            Some(Summary::Match { is_running: true, .. } | Summary::Bout { is_running: true })
        ) {
            return Err(
                Code::WrongPlace.because(format_args!("{} is in the middle of a game", from.name))
            );
        }
        self.free(peer, false, cx)?;
        self.wish(peer, Wish::Answer { from, terms }, cx);
        Ok(())
    }

    pub(super) fn accept(
        &mut self,
        peer: &Arc<Peer>,
        name: Option<&PlayerName>,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        match self.asker(peer, name)? {
            (challenger, Wish::Answer { terms, .. }) => {
                self.rooms.check_space(false)?;
                self.free(peer, false, cx)?;
                self.start_match([challenger, peer.player.clone()], terms, Access::Private, cx)
            }
            (knocker, _) => self.permit(knocker.id, peer.player.id, cx),
        }
    }

    fn start_match(
        &mut self,
        players: [Player; 2],
        terms: Terms,
        access: Access,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let opening = opening(
            players.clone(),
            terms.rules,
            terms.clock.and_then(Clock::seconds),
            first_side(terms.first, cx),
            access,
        );
        self.seat::<Match>(&players, opening, cx)
    }
}
