//! Gathering the fighters for a bout.

use portside_protocol::{
    Code, Notice, Refusal,
    hall::{Gathering, InviteCode},
};
use portside_rules::combat::Kind;
use rand::{Rng, RngExt, seq::SliceRandom};

use super::{
    context::HallContext,
    matchmaking::{BoutFormat, Pool},
    seating::Seating,
};
use crate::{
    common::ids::{Player, PlayerId},
    peer::Peer,
    rooms::{BoutOpening, BoutRoom, Contestant},
};

/// The space keeps them apart from every player's name.
const BOT_NAMES: [&str; 7] = [
    "Ajax (bot)",
    "Brunhild (bot)",
    "Circe (bot)",
    "Dagon (bot)",
    "Enkidu (bot)",
    "Fenrir (bot)",
    "Gorgo (bot)",
];

/// Fills the empty seats with bots of the scarcest types.
fn add_bots(contestants: &mut Vec<Contestant>, seats: usize, rng: &mut dyn Rng) {
    let mut kinds = Kind::ALL;
    kinds.shuffle(rng);
    let names = BOT_NAMES.iter().filter_map(|name| name.parse().ok());
    for name in names.take(seats.saturating_sub(contestants.len())) {
        kinds.sort_by_key(|&kind| contestants.iter().filter(|other| other.kind == kind).count());
        contestants.push(Contestant { player: None, name, kind: kinds[0] });
    }
}

pub(super) fn enter_bout(
    seating: &mut Seating,
    peer: &Peer,
    kind: Kind,
    format: &BoutFormat,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    seating.directory.check_space(peer.origin.digest())?;
    seating.leave_and_cancel_wait(peer, cx)?;
    seating.waits.bout_queues.add(peer.player.id, kind, format, cx.now);
    if seating.waits.bout_queues.missing(format) == 0 {
        start_bout_or_cancel(seating, format, cx);
        return Ok(());
    }
    seating.waits.show_bout_queue(format, &seating.presence, cx);
    Ok(())
}

/// With no type, the player is given one at random.
pub(super) fn join_bout(
    seating: &mut Seating,
    peer: &Peer,
    code: &InviteCode,
    kind: Option<Kind>,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let Some(format) = seating.waits.bout_queues.with_code(code).cloned() else {
        return Err(Code::NotFound.because(format_args!("no bout is waiting with the code {code}")));
    };
    let mut waiting = seating.waits.bout_queues.fighters(&format).iter();
    if waiting.any(|&(other, _)| seating.presence.ignoring().ignores(other, &peer.player.name)) {
        return Err(Code::NotYours.because("that bout is not open to you"));
    }
    let kind = kind.unwrap_or_else(|| Kind::ALL[cx.rng.random_range(0..Kind::ALL.len())]);
    enter_bout(seating, peer, kind, &format, cx)
}

/// Seats those who have gathered, with bots, in a random order.
pub(super) fn start_bout_or_cancel(
    seating: &mut Seating,
    format: &BoutFormat,
    cx: &mut HallContext<'_>,
) {
    let fighters = seating.waits.bout_queues.fighters(format).to_vec();
    let (mut players, mut contestants, mut opened_from) = (Vec::new(), Vec::new(), None);
    for &(id, kind) in &fighters {
        let Some(player) = fighter(seating, id).cloned() else { continue };
        players.push(player.clone());
        contestants.push(Contestant {
            name: player.name.clone().into(),
            player: Some(player),
            kind,
        });
        opened_from = seating.presence.get(id).map_or(opened_from, |peer| peer.origin.digest());
    }
    add_bots(&mut contestants, format.seats.into(), cx.rng);
    contestants.shuffle(cx.rng);
    for &(player, _) in &fighters {
        seating.waits.end(player, &seating.presence, cx);
    }
    let is_private = format.pool != Pool::Open;
    let opening = BoutOpening { contestants, is_private, number: 1, lot: cx.rng.random() };
    let opened = seating.open::<BoutRoom>((opening, Vec::new()), &players, opened_from, cx);
    if let Err(refusal) = opened {
        for (player, _) in fighters {
            seating.waits.end_with(
                player,
                &seating.presence,
                Notice::BoutCancelled { refusal: refusal.clone() },
                cx,
            );
        }
    }
}

fn fighter(seating: &Seating, id: PlayerId) -> Option<&Player> {
    seating
        .presence
        .get(id)
        .map(|peer| &peer.player)
        .or_else(|| seating.waits.bout_queues.absent(id))
}

pub(super) fn gathering(seating: &Seating, format: &BoutFormat) -> Gathering {
    let fighters = seating.waits.bout_queues.fighters(format).iter();
    let fighters = fighters.filter_map(|&(id, _)| Some(fighter(seating, id)?.identity()));
    Gathering { fighters: fighters.collect(), seats: format.seats, bots: format.bots }
}

/// Gives up on those who have been away too long, and starts the bouts that have waited long enough.
pub(super) fn start_due(seating: &mut Seating, most: usize, cx: &mut HallContext<'_>) {
    for absent in seating.waits.bout_queues.overdue(cx.now, most) {
        seating.waits.cancel(absent, &seating.presence, cx);
    }
    for format in seating.waits.bout_queues.due(cx.now) {
        start_bout_or_cancel(seating, &format, cx);
    }
}
