//! What players wait for, and what becomes of it when they stop.

use std::{sync::Arc, time::Duration};

use portside_protocol::{
    Code, Refusal,
    battleships::{Clock, First, Terms},
    hall::{Event, Waiting},
};
use portside_rules::text::{PlayerName, fold};

use super::{Hall, bouts::Entry};
use crate::{
    clock::{DAY, Moment},
    ids::{Player, PlayerId, RoomId},
    peer::Peer,
    services::{Cx, Sleeper},
    store::{Invite, Write},
};

const INVITE_LIFE: Duration = DAY.saturating_mul(7);

#[derive(Debug, Clone)]
pub(super) enum Wish {
    Opponent(Terms),
    /// The only wish that outlasts a connection, or the server.
    Guest {
        invite: Invite,
        made: Moment,
    },
    Answer {
        from: Player,
        terms: Terms,
    },
    Permission {
        room: RoomId,
        name: PlayerName,
        from: Vec<PlayerId>,
    },
    Fighters(Entry),
}

impl Wish {
    /// Those who have still to accept or decline.
    fn asks(&self) -> &[PlayerId] {
        match self {
            Self::Answer { from, .. } => std::slice::from_ref(&from.id),
            Self::Permission { from, .. } => from,
            _ => &[],
        }
    }

    fn question(&self, by: &Player) -> Option<Event> {
        match self {
            Self::Answer { terms, .. } => {
                Some(Event::Challenged { by: by.identity(), terms: terms.clone() })
            }
            Self::Permission { .. } => Some(Event::Knocked { by: by.identity() }),
            _ => None,
        }
    }

    fn deadline(&self) -> Option<Moment> {
        match self {
            Self::Guest { made, .. } => Some(*made + INVITE_LIFE),
            Self::Fighters(entry) => entry.bots_come_at,
            _ => None,
        }
    }
}

impl Hall {
    /// Sets a free player waiting, and asks whoever must agree.
    pub(super) fn wish(&mut self, peer: &Arc<Peer>, wish: Wish, cx: &Cx<'_>) {
        if let Some(question) = wish.question(&peer.player) {
            self.tell(wish.asks(), question, cx);
        }
        if wish.deadline().is_some_and(|at| self.alarm.is_none_or(|alarm| at < alarm)) {
            cx.services.alarms.rearm(Sleeper::Hall, &mut self.alarm, wish.deadline());
        }
        self.wishes.insert(peer.player.id, (peer.player.clone(), wish));
        self.show_hall(peer, cx);
    }

    pub(super) fn waiting(&self, wish: &Wish, now: Moment) -> Waiting {
        match wish {
            Wish::Opponent(terms) => Waiting::Opponent { terms: terms.clone() },
            Wish::Guest { invite, .. } => {
                let terms = Terms {
                    rules: invite.rules.clone(),
                    clock: invite.clock_seconds.map(Clock::Seconds),
                    first: First::Random,
                };
                Waiting::Guest { code: invite.code.clone(), terms }
            }
            Wish::Answer { from, .. } => Waiting::Answer { name: from.name.clone() },
            Wish::Permission { name, .. } => Waiting::Permission { name: name.clone() },
            Wish::Fighters(entry) => self.waiting_for_fighters(entry, now),
        }
    }

    /// Ends a wish that has come true.
    pub(super) fn fulfil_wish(&mut self, player: PlayerId, cx: &Cx<'_>) {
        if let Some((_, Wish::Guest { .. })) = self.wishes.remove(&player) {
            cx.services.journal.queue(|step| step.changes.write(Write::Uninvite(player)));
        }
    }

    /// Ends a wish that has not, and tells those it concerned.
    pub(super) fn cancel_wish(&mut self, id: PlayerId, cx: &Cx<'_>) {
        let Some((player, wish)) = self.wishes.get(&id).cloned() else { return };
        self.fulfil_wish(id, cx);
        self.tell(wish.asks(), Event::Withdrawn { name: player.name }, cx);
        if let Wish::Fighters(entry) = wish {
            self.show_gathering(entry.format, cx);
        }
    }

    /// Cancels a wish for a player who did not ask for that, and shows them the hall.
    fn disappoint(&mut self, id: PlayerId, why: Event, cx: &Cx<'_>) {
        self.cancel_wish(id, cx);
        if let Some(peer) = self.peer(id) {
            self.tell(&[id], why, cx);
            self.show_hall(peer, cx);
        }
    }

    /// The one who is asking `peer` something: the one named, or else the only one.
    pub(super) fn asker(
        &self,
        peer: &Peer,
        name: Option<&PlayerName>,
    ) -> Result<(Player, Wish), Refusal> {
        let is_named = |asker: &Player| {
            name.is_none_or(|name| fold(name.as_str()) == fold(asker.name.as_str()))
        };
        let mut askers = self.askers(peer.player.id).filter(|(asker, _)| is_named(asker));
        match (askers.next(), askers.next(), name) {
            (Some(only), None, _) => Ok(only.clone()),
            (Some((one, _)), Some((other, _)), _) => Err(Code::Illegal.because(format_args!(
                "both {} and {} are asking; name one",
                one.name, other.name
            ))),
            (None, _, Some(name)) => Err(Code::NotFound
                .because(format_args!("{name} has not challenged you or asked to watch"))),
            (None, _, None) => {
                Err(Code::NotFound.because("nobody has challenged you or asked to watch"))
            }
        }
    }

    fn askers(&self, of: PlayerId) -> impl Iterator<Item = &(Player, Wish)> {
        self.wishes.values().filter(move |(_, wish)| wish.asks().contains(&of))
    }

    pub(super) fn decline(
        &mut self,
        peer: &Peer,
        name: Option<&PlayerName>,
        cx: &Cx<'_>,
    ) -> Result<(), Refusal> {
        let (asker, _) = self.asker(peer, name)?;
        // Whoever else was asked hears that the question is withdrawn; this player knows.
        match self.wishes.get_mut(&asker.id) {
            Some((_, Wish::Permission { from, .. })) => from.retain(|&id| id != peer.player.id),
            _ => self.fulfil_wish(asker.id, cx),
        }
        self.disappoint(asker.id, Event::Declined { name: peer.player.name.clone() }, cx);
        Ok(())
    }

    /// Asks a new connection what its player has not answered.
    pub(super) fn repeat_questions(&self, peer: &Peer, cx: &Cx<'_>) {
        for question in self.askers(peer.player.id).filter_map(|(asker, wish)| wish.question(asker))
        {
            self.tell(&[peer.player.id], question, cx);
        }
    }

    /// A player has gone: they can wait for nothing but a guest, and answer nobody.
    pub(super) fn drop_wishes_around(&mut self, player: &Player, cx: &Cx<'_>) {
        if !matches!(self.wishes.get(&player.id), Some((_, Wish::Guest { .. }))) {
            self.cancel_wish(player.id, cx);
        }
        for asker in self.askers(player.id).map(|(asker, _)| asker.id).collect::<Vec<_>>() {
            self.disappoint(
                asker,
                Event::Notice { text: format!("{} has gone offline.", player.name) },
                cx,
            );
        }
    }

    pub(super) fn turn_away_knockers(&mut self, ended: RoomId, cx: &Cx<'_>) {
        for knocker in
            self.wishing(|wish| matches!(wish, Wish::Permission { room, .. } if *room == ended))
        {
            self.disappoint(knocker.id, Event::Notice { text: "That match is over.".into() }, cx);
        }
    }

    pub(super) fn wishing(&self, test: impl Fn(&Wish) -> bool) -> Vec<Player> {
        self.wishes
            .values()
            .filter(|(_, wish)| test(wish))
            .map(|(player, _)| player.clone())
            .collect()
    }

    /// Expires old invites, and fills bouts that have waited long enough.
    pub(crate) fn wake(&mut self, cx: &mut Cx<'_>) {
        for player in self.wishing(|wish| wish.deadline().is_some_and(|at| at <= cx.now)) {
            let why = match self.wishes.get(&player.id) {
                Some((_, Wish::Fighters(entry))) => self
                    .start_bout(entry.format, cx)
                    .err()
                    .map(|refusal| format!("No bout: {refusal}.")),
                Some(_) => Some("Your invite has expired.".into()),
                None => None,
            };
            if let Some(text) = why {
                self.disappoint(player.id, Event::Notice { text }, cx);
            }
        }
        self.arm(cx);
    }

    pub(super) fn arm(&mut self, cx: &Cx<'_>) {
        let next = self.wishes.values().filter_map(|(_, wish)| wish.deadline()).min();
        cx.services.alarms.rearm(Sleeper::Hall, &mut self.alarm, next);
    }

    fn tell(&self, players: &[PlayerId], event: Event, cx: &Cx<'_>) {
        cx.services
            .journal
            .queue(|step| step.tell(players.iter().filter_map(|&id| self.peer(id)), event));
    }
}
