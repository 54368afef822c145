//! The four ways into a match: a seek, an invite, a challenge and the bot.

use std::num::NonZeroU16;

use portside_protocol::{
    Code, Refusal,
    battleships::{Clock, First, Terms},
    hall::{Event, InviteCode},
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
    common::ids::Player,
    engine::{
        peer::Peer,
        rooms::{Access, Match, MatchOpening, Summary, built_in_bot},
    },
};

const PUBLIC_CLOCK: Clock = Clock::Seconds(NonZeroU16::new(60).expect("60 is not 0"));

/// Who fires first, when side A set the terms.
fn first_side(first: First, rng: &mut dyn Rng) -> Side {
    match first {
        First::Me => Side::A,
        First::Them => Side::B,
        First::Random => Side::BOTH[rng.random_range(0..2)],
    }
}

/// The first of `players` set the terms.
fn opening(players: [Player; 2], terms: Terms, access: Access, rng: &mut dyn Rng) -> MatchOpening {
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

impl Hall {
    pub(super) fn play(
        &mut self,
        peer: &Peer,
        mut terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        if terms.first != First::Random {
            return Err(Code::Illegal
                .because("first= is for private and bot games; with play, a coin decides"));
        }
        terms.clock.get_or_insert(PUBLIC_CLOCK);
        self.directory.check_space(peer.origin.digest())?;
        self.free(peer, cx)?;
        if let Some(seeker) = self.seeks.seeker(&terms).and_then(|id| self.presence.get(id)) {
            let players = [seeker.player.clone(), peer.player.clone()];
            return self.start_match(opening(players, terms, Access::Public, cx.rng), peer, cx);
        }
        self.seeks.add(peer.player.id, terms);
        self.show_hall(peer, cx);
        Ok(())
    }

    pub(super) fn play_bot(
        &mut self,
        peer: &Peer,
        level: Level,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.directory.check_space_for_bot_game(peer.origin.digest())?;
        self.free(peer, cx)?;
        let players = [peer.player.clone(), built_in_bot(level)];
        self.start_match(opening(players, terms, Access::Bot(level), cx.rng), peer, cx)
    }

    pub(super) fn invite(
        &mut self,
        peer: &Peer,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.invites.check_space(peer.origin.digest())?;
        self.free(peer, cx)?;
        let invite = Invite {
            host: peer.player.clone(),
            code: self.invites.unused_code(cx.rng),
            rules: terms.rules,
            clock_seconds: terms.clock.and_then(Clock::seconds),
            first: first_side(terms.first, cx.rng),
        };
        self.invites.add(invite, cx.now, peer.origin.digest(), &mut cx.transaction.changes);
        self.set_timer(cx);
        self.show_hall(peer, cx);
        Ok(())
    }

    pub(super) fn join(
        &mut self,
        peer: &Peer,
        code: &InviteCode,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let Invite { host, rules, clock_seconds, first, .. } =
            self.invites.guess(code, peer.tenant(), cx.now)?;
        if host.id == peer.player.id {
            return Err(Code::Illegal.because("that is your own invite; send the code to a friend"));
        }
        self.directory.check_space(peer.origin.digest())?;
        self.free(peer, cx)?;
        let first = if first == Side::A { First::Me } else { First::Them };
        let terms = Terms { rules, clock: clock_seconds.map(Clock::Seconds), first };
        let players = [host, peer.player.clone()];
        self.start_match(opening(players, terms, Access::Private, cx.rng), peer, cx)
    }

    pub(super) fn challenge(
        &mut self,
        peer: &Peer,
        name: &PlayerName,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let opponent = self.presence.named(name)?.player.clone();
        if opponent.id == peer.player.id {
            return Err(Code::Illegal.because("you cannot challenge yourself; try bot"));
        }
        if let Some(seat) = self.directory.seat_of(opponent.id)
            && let Ok(Summary::Match { is_running: true, .. } | Summary::Bout { is_running: true }) =
                cx.with_room(seat, |room, _| room.summary())
        {
            let name = opponent.name;
            return Err(Code::WrongPlace.because(format_args!("{name} is in the middle of a game")));
        }
        self.free(peer, cx)?;
        let question = Event::Challenged { by: peer.player.identity(), terms: terms.clone() };
        self.tell(opponent.id, question, cx);
        self.challenges.add(peer.player.id, Challenge { opponent, terms });
        self.show_hall(peer, cx);
        Ok(())
    }

    pub(super) fn accept_challenge(
        &mut self,
        peer: &Peer,
        challenger: &Peer,
        terms: Terms,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        self.directory.check_space(peer.origin.digest())?;
        self.free(peer, cx)?;
        let players = [challenger.player.clone(), peer.player.clone()];
        self.start_match(opening(players, terms, Access::Private, cx.rng), peer, cx)
    }

    /// `opener` made the request that brought the match about.
    fn start_match(
        &mut self,
        opening: MatchOpening,
        opener: &Peer,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let players = opening.players.clone();
        self.open::<Match>(opening, &players, opener.origin.digest(), cx).map(drop)
    }
}
