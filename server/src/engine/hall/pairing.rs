//! Matches with somebody in particular: an invite, a challenge and the bot. And starting any match.

use std::num::NonZeroU16;

use portside_protocol::{
    Code, Refusal,
    battleships::{Clock, First, Terms},
    hall::{Event, InviteCode},
    lobby::Visibility,
};
use portside_rules::{
    battleships::{Level, Side},
    text::PlayerName,
};
use rand::{Rng, RngExt};

use super::{
    Hall,
    context::HallContext,
    matchmaking::{Challenge, Invite},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::AddressDigest,
    },
    engine::{
        peer::Peer,
        rooms::{Access, Leaving, Match, MatchOpening, Summary, built_in_bot},
    },
};

pub(super) const PUBLIC_CLOCK: Clock = Clock::Seconds(NonZeroU16::new(60).expect("60 is not 0"));

/// Who fires first, when side A set the terms.
fn first_side(first: First, rng: &mut dyn Rng) -> Side {
    match first {
        First::Me => Side::A,
        First::Them => Side::B,
        First::Random => Side::BOTH[rng.random_range(0..2)],
    }
}

/// The first of `players` set the terms.
pub(super) fn opening(
    players: [Player; 2],
    terms: Terms,
    access: Access,
    rng: &mut dyn Rng,
) -> MatchOpening {
    MatchOpening {
        players,
        rules: terms.rules,
        clock_seconds: terms.clock.and_then(Clock::seconds),
        access,
        first: first_side(terms.first, rng),
        earlier_games: 0,
        earlier_moves: 0,
    }
}

fn access_of(visibility: Visibility) -> Access {
    match visibility {
        Visibility::Rated => Access::Public,
        Visibility::Public => Access::Casual,
        _ => Access::Private,
    }
}

/// Gives a rated match its clock, or says why it cannot be rated.
fn settle_terms(
    mut terms: Terms,
    visibility: Visibility,
    players: &[&Player],
) -> Result<Terms, Refusal> {
    if visibility != Visibility::Rated {
        return Ok(terms);
    }
    let cause = if !terms.rules.is_preset() {
        "a rated game is on a preset: classic, russian or salvo"
    } else if terms.clock.get_or_insert(PUBLIC_CLOCK).seconds().is_none() {
        "a rated game needs a clock"
    } else if terms.first != First::Random {
        "in a rated game, a coin decides who fires first"
    } else if players.iter().any(|player| player.bot) {
        "a bot is rated only in games from play, against other bots"
    } else {
        return Ok(terms);
    };
    Err(Code::Illegal.because(cause))
}

impl Hall {
    pub(super) fn play_bot(
        &mut self,
        peer: &Peer,
        level: Level,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.directory.check_space_for_bot_game(peer.origin.digest())?;
        let players = [peer.player.clone(), built_in_bot(level)];
        self.enter_match(peer, opening(players, terms, Access::Bot(level), cx.rng), None, cx)
    }

    pub(super) fn invite(
        &mut self,
        peer: &Peer,
        terms: Terms,
        visibility: Visibility,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let terms = settle_terms(terms, visibility, &[&peer.player])?;
        self.invites.check_space(peer.origin.digest())?;
        self.check_room_for_game(peer.player.id)?;
        self.leave_and_cancel_wait(peer, cx)?;
        let invite = Invite {
            host: peer.player.clone(),
            code: self.unused_code(cx),
            rules: terms.rules,
            clock_seconds: terms.clock.and_then(Clock::seconds),
            first: first_side(terms.first, cx.rng),
            visibility,
        };
        self.invites.add(invite, peer.origin.digest(), cx);
        self.set_timer(cx);
        self.show_wait(peer, cx);
        Ok(())
    }

    pub(super) fn join(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if !self.guess_code(peer, code, cx)? {
            return Err(Code::NotFound
                .because(format_args!("no invite has the code {code}; each code works once")));
        }
        if self.bout_queues.with_code(code).is_some() {
            return self.join_melee(peer, code, None, cx);
        }
        let Some(Invite { host, rules, clock_seconds, first, visibility, .. }) =
            self.invites.with_code(code).cloned()
        else {
            return self.enter_tournament(peer, code, cx);
        };
        if host.id == peer.player.id {
            return Err(Code::Illegal.because("that is your own invite; send the code to a friend"));
        }
        if self.ignoring.ignores(host.id, &peer.player.name) {
            return Err(Code::NotYours.because("that invite is not open to you"));
        }
        let first = if first == Side::A { First::Me } else { First::Them };
        let terms = Terms { rules, clock: clock_seconds.map(Clock::Seconds), first };
        let (waiter, players) = (host.id, [host, peer.player.clone()]);
        self.enter_match(
            peer,
            opening(players, terms, access_of(visibility), cx.rng),
            Some(waiter),
            cx,
        )
    }

    pub(super) fn challenge(
        &mut self,
        peer: &Peer,
        name: &PlayerName,
        terms: Terms,
        visibility: Visibility,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let asked = self.presence.named(name)?.clone();
        let opponent = asked.player.clone();
        if opponent.id == peer.player.id {
            return Err(Code::Illegal.because("you cannot challenge yourself; try bot"));
        }
        let terms = settle_terms(terms, visibility, &[&peer.player, &opponent])?;
        self.check_room_for_game(peer.player.id)?;
        let seat = self.directory.seat_of(opponent.id);
        let is_busy = match seat.and_then(|seat| cx.with_room(seat, |room, _| room.summary()).ok())
        {
            Some(Summary::Match(game)) => {
                game.is_running() && (game.has_clock || !asked.has_lobby())
            }
            Some(Summary::Bout { is_running } | Summary::Melee { is_running, .. }) => is_running,
            _ => false,
        };
        if is_busy {
            let name = opponent.name;
            return Err(Code::WrongPlace.because(format_args!("{name} is in the middle of a game")));
        }
        self.leave_and_cancel_wait(peer, cx)?;
        if self.ignoring.ignores(opponent.id, &peer.player.name) {
            cx.transaction.tell(peer.connection, Event::Declined { name: opponent.name });
        } else {
            let challenge = Challenge { opponent, terms, visibility };
            cx.transaction.tell(asked.connection, challenge.question(&peer.player));
            self.challenges.add(peer.player.id, challenge);
        }
        self.show_wait(peer, cx);
        Ok(())
    }

    pub(super) fn accept_challenge(
        &mut self,
        peer: &Peer,
        challenger: &Peer,
        challenge: Challenge,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let players = [challenger.player.clone(), peer.player.clone()];
        let opening = opening(players, challenge.terms, access_of(challenge.visibility), cx.rng);
        self.enter_match(peer, opening, Some(challenger.player.id), cx)
    }

    /// Starts a match that `peer` has just asked for, and that `waiter` was waiting for.
    fn enter_match(
        &mut self,
        peer: &Peer,
        opening: MatchOpening,
        waiter: Option<PlayerId>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.directory.check_space(peer.origin.digest())?;
        self.check_room_for_game(peer.player.id)?;
        waiter.map_or(Ok(()), |waiter| self.check_leave(waiter, Leaving::Parking, cx))?;
        let own_challenge = self.challenges.of(peer.player.id);
        let is_mutual = own_challenge.is_some_and(|own| Some(own.opponent.id) == waiter);
        // Nobody can be called away from a game with a clock.
        if opening.clock_seconds.is_some() || is_mutual {
            self.leave_and_cancel_wait(peer, cx)?;
        } else {
            self.leave_for_elsewhere(peer, cx)?;
        }
        self.start_match(opening, waiter.as_slice(), peer.origin.digest(), cx).map(drop)
    }

    /// Seats both players, calling each of `waiters` from wherever they have been waiting.
    pub(super) fn start_match(
        &mut self,
        opening: MatchOpening,
        waiters: &[PlayerId],
        opened_from: Option<AddressDigest>,
        cx: &mut HallContext<'_>,
    ) -> Result<RoomId, Refusal> {
        self.directory.check_space(opened_from)?;
        waiters.iter().try_for_each(|&waiter| self.check_leave(waiter, Leaving::Parking, cx))?;
        for &waiter in waiters {
            self.leave_room(waiter, Leaving::Parking, cx)?;
            self.end_wait(waiter, cx);
        }
        let players = opening.players.clone();
        self.open::<Match>(opening, &players, opened_from, cx)
    }
}
