//! Matches with somebody in particular: an invite, a challenge and the bot.

use portside_protocol::{
    Code, Notice, Refusal,
    battleships::{BestOf, Clock, Terms},
    hall::{Event, InviteCode, Visibility},
};
use portside_rules::{battleships::Level, text::PlayerName};

use super::{
    context::HallContext,
    matchmaking::{Challenge, Invite},
    seating::Seating,
    terms::{access_of, first_side, opening, settle_terms},
};
use crate::{
    common::ids::PlayerId,
    peer::Peer,
    rooms::{Access, MatchOpening, Summary, built_in_bot},
};

/// What an invite or a challenge is to.
pub(super) struct Offer {
    pub(super) terms: Terms,
    pub(super) visibility: Visibility,
    pub(super) games: BestOf,
}

pub(super) fn play_bot(
    seating: &mut Seating,
    peer: &Peer,
    level: Level,
    terms: Terms,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    seating.directory.check_space_for_bot_game(peer.origin.digest())?;
    let players = [peer.player.clone(), built_in_bot(level)];
    enter_match(
        seating,
        peer,
        (opening(players, terms, Access::Bot(level), cx.rng), BestOf::default()),
        None,
        cx,
    )
}

pub(super) fn invite(
    seating: &mut Seating,
    peer: &Peer,
    code: InviteCode,
    Offer { terms, visibility, games }: Offer,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let terms = settle_terms(terms, visibility, &[&peer.player])?;
    seating.waits.invites.check_space(peer.origin.digest())?;
    seating.check_room_for_game(peer.player.id)?;
    seating.leave_and_cancel_wait(peer, cx)?;
    let invite = Invite {
        host: peer.player.clone(),
        code,
        rules: terms.rules,
        clock_seconds: terms.clock.and_then(Clock::seconds),
        first: first_side(terms.first, cx.rng),
        visibility,
        games,
    };
    seating.waits.invites.add(invite, peer.origin.digest(), cx);
    seating.waits.show(peer, cx);
    Ok(())
}

pub(super) fn join(
    seating: &mut Seating,
    peer: &Peer,
    code: &InviteCode,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let Some(invite) = seating.waits.invites.with_code(code) else {
        return Err(Code::NotFound
            .because(format_args!("no invite has the code {code}; each code works once")));
    };
    let (Invite { host, visibility, games, .. }, terms) = (invite.clone(), invite.terms());
    if host.id == peer.player.id {
        return Err(Code::Illegal.because("that is your own invite; send the code to a friend"));
    }
    if seating.presence.ignoring().ignores(host.id, &peer.player.name) {
        return Err(Code::NotYours.because("that invite is not open to you"));
    }

    let (waiter, players) = (host.id, [host, peer.player.clone()]);
    enter_match(
        seating,
        peer,
        (opening(players, terms, access_of(visibility), cx.rng), games),
        Some(waiter),
        cx,
    )
}

pub(super) fn challenge(
    seating: &mut Seating,
    peer: &Peer,
    name: &PlayerName,
    Offer { terms, visibility, games }: Offer,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let asked = seating.presence.named(name)?.clone();
    let opponent = asked.player.clone();
    if opponent.id == peer.player.id {
        return Err(Code::Illegal.because("you cannot challenge yourself; try bot"));
    }
    let terms = settle_terms(terms, visibility, &[&peer.player, &opponent])?;
    seating.check_room_for_game(peer.player.id)?;
    let seat = seating.directory.seat_of(opponent.id);
    let is_busy = match seat.and_then(|seat| cx.with_room(seat, |room, _| room.summary()).ok()) {
        Some(Summary::Match(game)) => game.is_running() && game.has_clock,
        Some(Summary::Bout { is_running, .. }) => is_running,
        _ => false,
    };
    if is_busy {
        let name = opponent.name;
        return Err(Code::WrongPlace.because(format_args!("{name} is in the middle of a game")));
    }
    seating.leave_and_cancel_wait(peer, cx)?;
    if seating.presence.ignoring().ignores(opponent.id, &peer.player.name) {
        cx.transaction.tell(peer.connection, Event::Declined { name: opponent.name });
    } else {
        let challenge = Challenge { opponent, terms, visibility, games };
        challenge
            .question(&peer.player)
            .for_each(|event| cx.transaction.tell(asked.connection, event));
        seating.waits.challenges.add(peer.player.id, challenge);
    }
    seating.waits.show(peer, cx);
    Ok(())
}

pub(super) fn accept_challenge(
    seating: &mut Seating,
    peer: &Peer,
    challenger: &Peer,
    challenge: Challenge,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let players = [challenger.player.clone(), peer.player.clone()];
    let opening = opening(players, challenge.terms, access_of(challenge.visibility), cx.rng);
    enter_match(seating, peer, (opening, challenge.games), Some(challenger.player.id), cx)
}

/// Starts a match that `peer` has just asked for, and that `waiter` was waiting for.
fn enter_match(
    seating: &mut Seating,
    peer: &Peer,
    (opening, games): (MatchOpening, BestOf),
    waiter: Option<PlayerId>,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    seating.directory.check_space(peer.origin.digest())?;
    seating.check_room_for_game(peer.player.id)?;
    waiter.map_or(Ok(()), |waiter| seating.check_can_be_called(waiter, cx))?;
    let own_challenge = seating.waits.challenges.of(peer.player.id);
    let is_mutual = own_challenge.is_some_and(|own| Some(own.opponent.id) == waiter);
    // Nobody can be called away from a game with a clock.
    if opening.clock_seconds.is_some() || is_mutual {
        seating.leave_and_cancel_wait(peer, cx)?;
    } else {
        seating.leave_for_elsewhere(peer, cx)?;
    }
    seating.start_match((opening, games), waiter.as_slice(), peer.origin.digest(), cx).map(drop)
}

pub(super) fn expire_due(seating: &mut Seating, most: usize, cx: &mut HallContext<'_>) {
    for host in seating.waits.invites.expired(cx.now, most) {
        seating.waits.end_with(host, &seating.presence, Notice::InviteExpired, cx);
    }
}
