//! Matches with whoever comes: seeking one, being paired, and showing who is waiting.

use std::time::Duration;

use portside_protocol::{
    Code, Notice, Refusal,
    battleships::{First, Terms},
    hall::{Event, Listing, Reply},
    lobby::{self, Gathering, Overview, Rating},
};

use super::{
    Hall,
    context::HallContext,
    matchmaking::{BoutFormat, Seek},
    pairing::{PUBLIC_CLOCK, opening},
};
use crate::{
    common::{
        ids::PlayerId,
        origin::Tenant,
        rate::{Bucket, Buckets, Rate},
    },
    engine::{
        peer::Peer,
        rooms::{Access, Leaving},
    },
};

/// Two games may be dodged freely, and one more is forgiven every ten minutes.
const DODGES: Rate = Rate { per_second: 1.0 / 600.0, burst: 2.0 };
/// Each dodge past those delays a seek by a twentieth of that: half a minute.
const DODGE_SHARE: u32 = 20;
const LONGEST_DELAY: Duration = Duration::from_secs(5 * 60);
/// Telling the hall of a wait is a courtesy, and is skipped when there would be too much of it.
const ANNOUNCEMENTS: Rate = Rate { per_second: 1.0, burst: 10.0 };
const ANNOUNCEMENTS_EACH: Rate = Rate { per_second: 0.1, burst: 5.0 };
const RETRY_AFTER: Duration = Duration::from_secs(1);
const MAX_NAMED: usize = 12;
const MAX_LISTED: usize = 20;

/// What a player asks for with `play`.
#[derive(Debug, Clone)]
pub(crate) struct SeekRequest {
    pub(crate) terms: Terms,
    pub(crate) is_for_people: bool,
    /// Whether to stay in the present room, in place of going to the hall.
    pub(crate) stays: bool,
}

/// What the hall remembers of seekers' manners.
pub(super) struct Conduct {
    dodges: Buckets<PlayerId>,
    announcements: Bucket,
    announcements_each: Buckets<Tenant>,
}

impl Conduct {
    pub(super) fn new() -> Self {
        Self {
            dodges: Buckets::new(DODGES),
            announcements: Bucket::default(),
            announcements_each: Buckets::new(ANNOUNCEMENTS_EACH),
        }
    }
}

fn listed(seek: &Seek) -> lobby::Seek {
    lobby::Seek { who: seek.player.identity(), rating: seek.rating, terms: seek.terms.clone() }
}

impl Hall {
    pub(in crate::engine) fn seek(
        &mut self,
        peer: &Peer,
        request: SeekRequest,
        rating: Rating,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let (SeekRequest { mut terms, is_for_people, stays }, id) = (request, peer.player.id);
        if terms.first != First::Random {
            return Err(Code::Illegal
                .because("first= is for private and bot games; with play, a coin decides"));
        }
        terms.clock.get_or_insert(PUBLIC_CLOCK);
        self.directory.check_space(peer.origin.digest())?;
        self.check_room_for_game(id)?;
        if stays {
            self.check_leave(id, Leaving::Parking, cx)?;
        } else {
            self.leave_for_elsewhere(peer, cx)?;
        }
        if self.seeks.of(id).is_some_and(|seek| seek.terms == terms) {
            self.end_wait(id, cx);
        }
        self.give_up_wait(id, cx);

        let delay = (self.conduct.dodges.wait_for(&id, cx.now) / DODGE_SHARE).min(LONGEST_DELAY);
        self.seeks.add(Seek {
            player: peer.player.clone(),
            terms,
            rating,
            is_for_people,
            pairs_at_once: !peer.has_lobby(),
            since: cx.now + delay,
            is_announced: false,
        });
        self.try_to_pair(id, cx);
        let Some(seek) = self.seeks.of(id).map(listed) else { return Ok(()) };
        self.show_wait(peer, cx);
        if !delay.is_zero() {
            let seconds = (cx.now + delay).seconds_since(cx.now);
            cx.transaction.tell(peer.connection, Notice::PairingDelayed { seconds });
        } else if self.announce_wait(peer, Event::Seeking(seek), cx) {
            self.seeks.note_announced(id);
        }
        Ok(())
    }

    /// Pairs a seeker now if it can, and otherwise notes when to try again.
    pub(super) fn try_to_pair(&mut self, id: PlayerId, cx: &mut HallContext<'_>) {
        self.seeks.set_retry(id, None);
        let Some(seek) = self.seeks.of(id) else { return };
        let may_meet = |other: &_| !self.ignoring.is_between(&seek.player, other);
        let Some((mut at, other)) = self.seeks.best_for(seek, cx.now, may_meet) else { return };
        if at <= cx.now {
            let players = [other.player.clone(), seek.player.clone()];
            let waiters = players.each_ref().map(|player| player.id);
            let opening = opening(players, seek.terms.clone(), Access::Public, cx.rng);
            let opened_from = self.presence.get(id).and_then(|peer| peer.origin.digest());
            if self.start_match(opening, &waiters, opened_from, cx).is_ok() {
                return self.seeks.note_meeting(waiters);
            }
            // Somebody who cannot be called away must not hold up those behind them.
            for waiter in waiters {
                if self.check_leave(waiter, Leaving::Parking, cx).is_err() {
                    self.give_up_wait(waiter, cx);
                }
            }
            at = cx.now + RETRY_AFTER;
        }
        self.seeks.set_retry(id, self.seeks.of(id).map(|_| at));
        self.set_timer(cx);
    }

    pub(super) fn note_dodge(&mut self, player: PlayerId, cx: &HallContext<'_>) {
        self.conduct.dodges.charge_up_to(player, 1.0, LONGEST_DELAY * DODGE_SHARE, cx.now);
    }

    /// Returns whether the hall was told.
    pub(super) fn announce_wait(
        &mut self,
        peer: &Peer,
        event: Event,
        cx: &mut HallContext<'_>,
    ) -> bool {
        let Conduct { announcements, announcements_each, .. } = &mut self.conduct;
        let may = announcements_each.take(peer.tenant(), cx.now)
            && announcements.take(ANNOUNCEMENTS, cx.now);
        if may {
            cx.transaction.tell(self.presence.in_hall(), event);
        }
        may
    }

    pub(super) fn gathering(&self, format: &BoutFormat) -> Gathering {
        let fighters = self.bout_queues.fighters(format).iter();
        let fighters =
            fighters.filter_map(|&(id, _)| Some(self.presence.get(id)?.player.identity()));
        Gathering { fighters: fighters.collect(), seats: format.seats, bots: format.bots }
    }

    pub(super) fn overview(&self, asker: &Peer, cx: &HallContext<'_>) -> Reply {
        let me = &asker.player;
        let others = self.presence.all().filter(|peer| peer.player.id != me.id);
        let online = Listing {
            total: self.presence.all().len().saturating_sub(1) as u32,
            items: others.take(MAX_NAMED).map(|peer| peer.player.identity()).collect(),
        };
        let is_open = |seek: &&Seek| {
            seek.player.id != me.id
                && seek.since <= cx.now
                && !(seek.is_for_people && me.bot)
                && !self.ignoring.is_between(me, &seek.player)
        };
        let items: Vec<_> = self.seeks.all().take(MAX_LISTED).filter(is_open).map(listed).collect();
        let total = (items.len() + self.seeks.all().len().saturating_sub(MAX_LISTED)) as u32;
        let bouts = self.bout_queues.open_melees().map(|format| self.gathering(format)).collect();
        Reply::Overview(Box::new(Overview { online, seeks: Listing { total, items }, bouts }))
    }
}
