//! Starting the games that are due, or forfeiting them.

use std::time::Duration;

use portside_protocol::{
    hall::InviteCode,
    tournament::{Event, Stage},
};
use portside_rules::{
    battleships::Side,
    tournament::{Outcome, Pairing},
};

use super::{
    index::{Tournaments, tell_members},
    tournament::{Call, Tournament},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::Tenant,
        time::Moment,
    },
    hall::{context::HallContext, presence::Presence, seating::Seating},
    job::{Job, Unpaired},
    rooms::PLACING_TURNS,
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

pub(in crate::hall) fn advance_due(
    all: &mut Tournaments,
    seating: &mut Seating,
    cx: &mut HallContext<'_>,
) {
    for _ in 0..AT_ONCE {
        let Some(code) = all.next_due(cx.now) else { return };
        match all.get(&code) {
            Some(one) if one.members.is_empty() => {
                all.take(&code);
                all.add_idle(code, cx.now);
            }
            Some(one) if one.expiry().is_some_and(|at| at <= cx.now) => match one.stage() {
                Stage::Open => all.cancel(&code, &seating.presence, cx),
                _ => all.announce(&code, &seating.presence, cx, |tournament, cx| {
                    tournament.stop(cx.now)
                }),
            },
            _ => advance(all, &code, seating, cx),
        }
    }
}

/// Starts or forfeits the games that are due.
fn advance(
    all: &mut Tournaments,
    code: &InviteCode,
    seating: &mut Seating,
    cx: &mut HallContext<'_>,
) {
    let Some(mut tournament) = all.take(code) else { return };
    if let Some(field) = tournament.take_field() {
        let tenant = Tenant::of(tournament.setup.made_from, Some(tournament.setup.organiser.id));
        cx.services
            .driver
            .start_job(Job::Pairing { tenant, unpaired: Unpaired { code: code.clone(), field } });
    }
    let (mut wake, mut news) = (tournament.expiry(), Vec::new());
    for (pairing, players) in tournament.due() {
        match try_to_start(&mut tournament, &pairing, &players, seating, cx) {
            Attempt::Started(room) => news.extend(tournament.note_started(&pairing, room)),
            Attempt::Forfeited(outcome) => {
                news.extend(tournament.record(pairing.id, outcome, cx.now))
            }
            Attempt::Again(at) => wake = Some(wake.map_or(at, |sooner| sooner.min(at))),
        }
    }
    if news.is_empty() {
        return all.put(tournament, wake);
    }
    // Together, so that a whole round is one broadcast.
    tell_members(&mut tournament, news, &seating.presence, cx);
    all.save(tournament, cx);
}

fn try_to_start(
    tournament: &mut Tournament,
    pairing: &Pairing,
    players: &[Player; 2],
    seating: &mut Seating,
    cx: &mut HallContext<'_>,
) -> Attempt {
    let placing = tournament.setup.clock() * PLACING_TURNS;
    let is_first_game = pairing.round == 1 && tournament.games_played(pairing.id) == 0;
    let call = tournament
        .call(pairing.id, || call(players, pairing.round, is_first_game, &seating.presence, cx));
    if cx.now < call.starts {
        return Attempt::Again(call.starts);
    }
    let free = players.each_ref().map(|player| free_player(player.id, seating, cx));
    if let [Some(a), Some(b)] = free {
        let room = open_game(tournament, [a, b], pairing, seating, cx);
        return room.map_or(Attempt::Again(cx.now + RETRY_AFTER), Attempt::Started);
    }
    let deadline = call.starts.max(cx.services.stall.open_since())
        + placing.max(cx.services.config.load().away);
    let present = Side::BOTH.into_iter().find(|&side| free[side].is_some());
    if deadline <= cx.now {
        return Attempt::Forfeited(present.map_or(Outcome::NoShow, Outcome::Walkover));
    }
    if !std::mem::replace(&mut call.has_warned, true) {
        for side in Side::BOTH {
            let missing = if present == Some(side) { side.other() } else { side };
            let (name, seconds) = (players[missing].name.clone(), deadline.seconds_since(cx.now));
            seating.presence.tell(players[side].id, Event::Delayed { name, seconds }, cx);
        }
    }
    Attempt::Again(deadline.min(cx.now + RETRY_AFTER))
}

fn call(
    players: &[Player; 2],
    round: u8,
    is_first_game: bool,
    presence: &Presence,
    cx: &mut HallContext<'_>,
) -> Call {
    for side in Side::BOTH {
        let opponent = players[side.other()].name.clone();
        presence.tell(players[side].id, Event::Paired { round, opponent }, cx);
    }
    let needs_break = !is_first_game && players.iter().any(|player| !player.bot);
    Call { starts: if needs_break { cx.now + BREAK } else { cx.now }, has_warned: false }
}

/// A player as they now are, if they are connected and can be called from where they are.
fn free_player(player: PlayerId, seating: &Seating, cx: &mut HallContext<'_>) -> Option<Player> {
    let peer = seating.presence.get(player)?;
    seating.check_can_be_called(player, cx).ok().map(|()| peer.player.clone())
}

/// Nothing, if the server has no room for it.
fn open_game(
    tournament: &Tournament,
    players: [Player; 2],
    pairing: &Pairing,
    seating: &mut Seating,
    cx: &mut HallContext<'_>,
) -> Option<RoomId> {
    seating.directory.check_space(tournament.setup.made_from).ok()?;
    let ids = players.each_ref().map(|player| player.id);
    for id in ids {
        seating.waits.give_up(id, &seating.presence, cx);
    }
    seating
        .start_match(
            (tournament.opening(players, pairing), Default::default()),
            &ids,
            tournament.setup.made_from,
            cx,
        )
        .ok()
}
