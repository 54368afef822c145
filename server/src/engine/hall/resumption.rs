//! Taking back connections that a front has kept through a change of leader.

use std::sync::Arc;

use portside_protocol::{Refusal, battleships::Terms, lobby::Rating};
use portside_rules::combat::Kind;
use serde::{Deserialize, Serialize};

use super::{
    Hall,
    connections::Login,
    context::HallContext,
    matchmaking::{BoutFormat, Seek},
};
use crate::{
    common::{
        ids::{PlayerId, RoomId},
        time::Moment,
    },
    engine::{peer::Peer, transaction::Content},
    store::format,
};

/// What the store does not know of a connection. Its front keeps the latest, and gives it to the
/// next leader, which may be of another release. So its fields are fixed, and [`Wait`] only gains
/// variants at its end.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) player: PlayerId,
    wait: Option<Wait>,
    /// A seat in this room or a later one means that the wait came true, though nobody was told.
    next_room: RoomId,
}

#[derive(Debug, Serialize, Deserialize)]
enum Wait {
    Seek {
        terms: Terms,
        rating: Rating,
        is_for_people: bool,
        since: Moment,
    },
    Bout {
        kind: Kind,
        format: BoutFormat,
    },
    /// An invite, which is stored, or a question to somebody, which lapses.
    Other,
}

pub(crate) struct Returning {
    pub(crate) peer: Arc<Peer>,
    pub(crate) login: Login,
    pub(crate) ticket: Ticket,
}

/// Why a connection is not taken back.
#[derive(Debug)]
pub(crate) enum NotResumed {
    Refused(Refusal),
    /// Its player has connected afresh, and must not be displaced.
    Superseded,
}

impl Hall {
    pub(super) fn issue_ticket(&self, peer: &Peer, cx: &mut HallContext<'_>) {
        if !cx.services.config.load().is_clustered() {
            return;
        }
        let player = peer.player.id;
        let wait = if let Some(seek) = self.seeks.of(player) {
            let &Seek { rating, is_for_people, since, .. } = seek;
            let since = cx.services.calendar.date(since);
            Some(Wait::Seek { terms: seek.terms.clone(), rating, is_for_people, since })
        } else if let Some(format) = self.bout_queues.format_of(player) {
            let own = self.bout_queues.fighters(format).iter().find(|&&(id, _)| id == player);
            own.map(|&(_, kind)| Wait::Bout { kind, format: format.clone() })
        } else {
            self.waiting(player, cx.now).map(|_| Wait::Other)
        };
        let ticket = Ticket { player, wait, next_room: self.directory.next_id() };
        cx.transaction.send(peer.connection, Content::Ticket(format::encode(&ticket)));
    }

    /// Where a connection will most likely be put. Those for one room should return together.
    pub(crate) fn destination(&self, returning: &Returning) -> Option<RoomId> {
        self.directory.seat_of(returning.ticket.player).or(returning.login.visiting)
    }

    /// Puts connections back where they were. They get a snapshot, but no second welcome.
    ///
    /// [`Self::account_generation`] must not have changed since their accounts were read.
    pub(crate) fn take_back(
        &mut self,
        group: Vec<Returning>,
        cx: &mut HallContext<'_>,
    ) -> Vec<Result<(), NotResumed>> {
        let (mut arrived, mut outcomes) = (Vec::new(), Vec::new());
        for Returning { peer, login, ticket } in group {
            let outcome = match self.presence.get(ticket.player) {
                Some(_) => Err(NotResumed::Superseded),
                None => self.arrive(&peer, login, cx).map(drop).map_err(NotResumed::Refused),
            };
            arrived.extend(outcome.is_ok().then_some((peer, ticket)));
            outcomes.push(outcome);
        }
        for together in arrived.chunk_by(|(one, _), (other, _)| one.room() == other.room()) {
            let peers: Vec<_> = together.iter().map(|(peer, _)| &**peer).collect();
            if let Some(room) = peers[0].room() {
                let _ = cx.with_room(room, |room, cx| room.readmit(&peers, cx));
            }
        }
        for (peer, ticket) in arrived {
            self.show_and_requeue(&peer, ticket, cx);
        }
        outcomes
    }

    /// The place in a queue comes first where it can, so that the snapshot shows no break.
    fn show_and_requeue(&mut self, peer: &Peer, ticket: Ticket, cx: &mut HallContext<'_>) {
        let Ticket { player, wait, next_room } = ticket;
        let Some(wait) = wait else { return self.show_everything(peer, None, cx) };
        let seats = self.directory.seat_of(player).into_iter().chain(self.directory.parked(player));
        let is_over = seats.max().is_some_and(|room| room >= next_room)
            || self.waiting(player, cx.now).is_some();
        let mut last_fighter = None;
        match wait {
            _ if is_over => {}
            Wait::Seek { terms, rating, is_for_people, since }
                if peer.room().is_none() || peer.has_lobby() =>
            {
                self.seeks.add(Seek {
                    player: peer.player.clone(),
                    terms,
                    rating,
                    is_for_people,
                    pairs_at_once: !peer.has_lobby(),
                    since: Moment(since.0 + cx.now.0 - cx.date().0),
                    is_announced: false,
                });
            }
            Wait::Bout { kind, format } if peer.room().is_none() => {
                if self.bout_queues.missing(&format) > 1 {
                    self.bout_queues.add(player, kind, &format, cx.now);
                    self.set_timer(cx);
                } else {
                    last_fighter = Some((kind, format));
                }
            }
            _ => {}
        }
        self.show_everything(peer, None, cx);
        if peer.room().is_some() && self.waiting(player, cx.now).is_none() {
            self.show_wait(peer, cx);
        }
        self.try_to_pair(player, cx);
        if let Some((kind, format)) = last_fighter {
            // If there is no room for it, the snapshot has said that the wait is over.
            let _ = self.enter_bout(peer, kind, &format, cx);
        }
    }
}
