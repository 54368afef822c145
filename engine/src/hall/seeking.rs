//! Matches with whoever comes: seeking one, and being paired.

use std::time::Duration;

use portside_protocol::{
    Code, Notice, Refusal,
    battleships::{First, Terms},
    hall::{self, Event, Rating},
};

use super::{
    announcements::Announcements,
    context::HallContext,
    matchmaking::Seek,
    seating::Seating,
    terms::{PUBLIC_CLOCK, opening},
};
use crate::{
    common::{
        ids::PlayerId,
        rate::{Buckets, Rate},
        time::Moment,
    },
    peer::Peer,
    rooms::Access,
};

/// Two games may be dodged freely, and one more is forgiven every ten minutes.
const DODGES: Rate = Rate { per_second: 1.0 / 600.0, burst: 2.0 };
/// Each dodge past those delays a seek by a twentieth of that: half a minute.
const DODGE_SHARE: u32 = 20;
const LONGEST_DELAY: Duration = Duration::from_secs(5 * 60);

const RETRY_AFTER: Duration = Duration::from_secs(1);

/// What a player asks for with `play`.
#[derive(Debug, Clone)]
pub struct SeekRequest {
    pub terms: Terms,
    pub is_for_people: bool,
    /// Whether to stay in the present room, in place of going to the hall.
    pub stays: bool,
}

/// The games that each player has lately given up before they were under way.
pub(super) struct Dodges(Buckets<PlayerId>);

impl Default for Dodges {
    fn default() -> Self {
        Self(Buckets::new(DODGES))
    }
}

impl Dodges {
    pub(super) fn note(&mut self, player: PlayerId, now: Moment) {
        self.0.charge_up_to(player, 1.0, LONGEST_DELAY * DODGE_SHARE, now);
    }

    /// How long a player's next seek must wait before it counts.
    pub(super) fn delay(&self, player: PlayerId, now: Moment) -> Duration {
        (self.0.wait_for(&player, now) / DODGE_SHARE).min(LONGEST_DELAY)
    }
}

pub(super) fn listed(seek: &Seek) -> hall::Seek {
    hall::Seek { who: seek.player.identity(), rating: seek.rating, terms: seek.terms.clone() }
}

pub(super) fn seek(
    seating: &mut Seating,
    announcements: &mut Announcements,
    peer: &Peer,
    request: SeekRequest,
    rating: Rating,
    delay: Duration,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    let (SeekRequest { mut terms, is_for_people, stays }, id) = (request, peer.player.id);
    if terms.first != First::Random {
        return Err(
            Code::Illegal.because("first= is for private and bot games; with play, a coin decides")
        );
    }
    terms.clock.get_or_insert(PUBLIC_CLOCK);
    seating.directory.check_space(peer.origin.digest())?;
    seating.check_room_for_game(id)?;
    if stays {
        seating.check_can_be_called(id, cx)?;
    } else {
        seating.leave_for_elsewhere(peer, cx)?;
    }
    if seating.waits.seeks.of(id).is_some_and(|seek| seek.terms == terms) {
        seating.waits.end(id, &seating.presence, cx);
    }
    seating.waits.give_up(id, &seating.presence, cx);

    seating.waits.seeks.add(Seek {
        player: peer.player.clone(),
        terms,
        rating,
        is_for_people,

        since: cx.now + delay,
        is_announced: false,
    });
    try_to_pair(seating, id, cx);
    let Some(seek) = seating.waits.seeks.of(id).map(listed) else { return Ok(()) };
    seating.waits.show(peer, cx);
    if !delay.is_zero() {
        let seconds = (cx.now + delay).seconds_since(cx.now);
        cx.transaction.tell(peer.connection, Notice::PairingDelayed { seconds });
    } else if announcements.make(peer, Event::Seeking(seek), &seating.presence, cx) {
        seating.waits.seeks.note_announced(id);
    }
    Ok(())
}

/// Pairs a seeker now if it can, and otherwise notes when to try again.
pub(super) fn try_to_pair(seating: &mut Seating, id: PlayerId, cx: &mut HallContext<'_>) {
    seating.waits.seeks.set_retry(id, None);
    let Some(seek) = seating.waits.seeks.of(id) else { return };
    let may_meet = |other: &_| !seating.presence.ignoring().is_between(&seek.player, other);
    let Some((mut at, other)) = seating.waits.seeks.best_for(seek, cx.now, may_meet) else {
        return;
    };
    if at <= cx.now {
        let players = [other.player.clone(), seek.player.clone()];
        let waiters = players.each_ref().map(|player| player.id);
        let opening = opening(players, seek.terms.clone(), Access::Public, cx.rng);
        let opened_from = seating.presence.get(id).and_then(|peer| peer.origin.digest());
        if seating.start_match((opening, Default::default()), &waiters, opened_from, cx).is_ok() {
            return seating.waits.seeks.note_meeting(waiters);
        }
        // Somebody who cannot be called away must not hold up those behind them.
        for waiter in waiters {
            if seating.check_can_be_called(waiter, cx).is_err() {
                seating.waits.give_up(waiter, &seating.presence, cx);
            }
        }
        at = cx.now + RETRY_AFTER;
    }
    seating.waits.seeks.set_retry(id, seating.waits.seeks.of(id).map(|_| at));
}

/// Tries again for those who have waited long enough to take a wider match.
pub(super) fn pair_due(seating: &mut Seating, most: usize, cx: &mut HallContext<'_>) {
    for _ in 0..most {
        let Some((_, seeker)) = seating.waits.seeks.next_retry().filter(|&(at, _)| at <= cx.now)
        else {
            break;
        };
        try_to_pair(seating, seeker, cx);
    }
}
