//! What all kinds of waiting have in common: showing it, answering it, and ending it.

use std::sync::Arc;

use portside_protocol::{
    Code, Event as AnyEvent, Notice, Refusal,
    battleships::{Clock, First, Terms},
    hall::{Event, Waiting},
};
use portside_rules::text::PlayerName;

use super::{Hall, context::HallContext};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    engine::peer::Peer,
};

impl Hall {
    pub(super) fn waiting(&self, player: PlayerId, now: Moment) -> Option<Waiting> {
        if let Some(seek) = self.seeks.of(player) {
            return Some(Waiting::Opponent { terms: seek.terms.clone() });
        }
        if let Some(invite) = self.invites.of(player) {
            let clock = invite.clock_seconds.map(Clock::Seconds);
            let terms = Terms { rules: invite.rules.clone(), clock, first: First::Random };
            return Some(Waiting::Guest { code: invite.code.clone(), terms });
        }
        if let Some(challenge) = self.challenges.of(player) {
            return Some(Waiting::Answer { name: challenge.opponent.name.clone() });
        }
        if let Some(request) = self.spectate_requests.of(player) {
            return Some(Waiting::Permission { name: request.name.clone() });
        }
        self.bout_queues.waiting(player, now)
    }

    /// Says what a player is waiting for. In the hall, that is its snapshot.
    pub(super) fn show_wait(&self, peer: &Peer, cx: &mut HallContext<'_>) {
        let waiting = self.waiting(peer.player.id, cx.now);
        let event = if peer.room().is_none() {
            Event::Snapshot { waiting }
        } else {
            Event::Awaiting { waiting }
        };
        self.issue_ticket(peer, cx);
        cx.transaction.tell(peer.connection, event);
    }

    /// Tells a player something, if they are connected.
    pub(super) fn tell(
        &self,
        player: PlayerId,
        event: impl Into<AnyEvent>,
        cx: &mut HallContext<'_>,
    ) {
        if let Some(peer) = self.presence.get(player) {
            cx.transaction.tell(peer.connection, event);
        }
    }

    /// Ends a player's wait, as when it has come true.
    pub(super) fn end_wait(&mut self, player: PlayerId, cx: &mut HallContext<'_>) {
        if self.waiting(player, cx.now).is_none() {
            return;
        }
        if let Some(seek) = self.seeks.remove(player).filter(|seek| seek.is_announced) {
            cx.transaction.tell(self.presence.in_hall(), Event::Sought { name: seek.player.name });
        }
        self.invites.remove(player, &mut cx.transaction.changes);
        self.challenges.remove(player);
        self.spectate_requests.remove(player);
        self.bout_queues.remove(player);
        if let Some(peer) = self.presence.get(player) {
            self.issue_ticket(peer, cx);
            cx.transaction.tell(peer.connection, Event::Awaiting { waiting: None });
        }
    }

    /// Ends a player's wait, and tells the others whom it concerned.
    pub(super) fn cancel_wait(&mut self, player: PlayerId, cx: &mut HallContext<'_>) {
        let challenged = self.challenges.of(player).map(|challenge| challenge.opponent.id);
        let awaited = self.spectate_requests.of(player).map(|request| request.awaited.clone());
        let format = self.bout_queues.format_of(player).cloned();
        self.end_wait(player, cx);
        if let Some(asker) = self.presence.get(player) {
            for asked in challenged.into_iter().chain(awaited.unwrap_or_default()) {
                self.tell(asked, Event::Withdrawn { name: asker.player.name.clone() }, cx);
            }
        }
        if let Some(format) = format {
            self.show_bout_queue(&format, cx);
        }
    }

    /// Cancels a wait for the sake of something else that the player has asked for, and says so.
    pub(super) fn give_up_wait(&mut self, player: PlayerId, cx: &mut HallContext<'_>) {
        if let Some(waiting) = self.waiting(player, cx.now) {
            self.cancel_wait(player, cx);
            self.tell(player, Event::GaveUp { waiting }, cx);
        }
    }

    /// Only a wait for a match goes with its player from room to room.
    pub(super) fn end_wait_unless_portable(&mut self, peer: &Peer, cx: &mut HallContext<'_>) {
        use Waiting::{Answer, Guest, Opponent};
        let waiting = self.waiting(peer.player.id, cx.now);
        if !(peer.has_lobby()
            && matches!(waiting, Some(Opponent { .. } | Guest { .. } | Answer { .. })))
        {
            self.give_up_wait(peer.player.id, cx);
        }
    }

    pub(super) fn cancel(&mut self, peer: &Peer, cx: &mut HallContext<'_>) -> Result<(), Refusal> {
        if self.waiting(peer.player.id, cx.now).is_none() {
            return Err(Code::WrongPlace.because("you are not waiting for anything"));
        }
        self.give_up_wait(peer.player.id, cx);
        self.show_wait(peer, cx);
        Ok(())
    }

    /// Cancels the wait of a player who did not ask for that, and tells them why.
    pub(super) fn end_wait_with(
        &mut self,
        player: PlayerId,
        why: impl Into<AnyEvent>,
        cx: &mut HallContext<'_>,
    ) {
        self.cancel_wait(player, cx);
        if let Some(peer) = self.presence.get(player) {
            cx.transaction.tell(peer.connection, why);
            self.show_wait(peer, cx);
        }
    }

    /// Those who have challenged a player, or asked to watch them.
    fn askers(&self, player: PlayerId) -> impl Iterator<Item = &Arc<Peer>> {
        let askers =
            self.challenges.challengers(player).chain(self.spectate_requests.asking(player));
        askers.filter_map(|asker| self.presence.get(asker))
    }

    /// The one who is asking `peer` something: the one named, or else the only one.
    fn asker(&self, peer: &Peer, name: Option<&PlayerName>) -> Result<Arc<Peer>, Refusal> {
        let mut askers = self.askers(peer.player.id);
        if let Some(name) = name {
            let named = self.presence.named(name).ok();
            let asker = named.filter(|named| askers.any(|asker| Arc::ptr_eq(asker, named)));
            return asker.cloned().ok_or_else(|| {
                Code::NotFound
                    .because(format_args!("{name} has not challenged you or asked to watch"))
            });
        }
        match (askers.next(), askers.next()) {
            (Some(only), None) => Ok(only.clone()),
            (Some(one), Some(other)) => Err(Code::Illegal.because(format_args!(
                "both {} and {} are asking; name one",
                one.player.name, other.player.name
            ))),
            (None, _) => Err(Code::NotFound.because("nobody has challenged you or asked to watch")),
        }
    }

    pub(super) fn accept(
        &mut self,
        peer: &Peer,
        name: Option<&PlayerName>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let asker = self.asker(peer, name)?;
        match self.challenges.of(asker.player.id) {
            Some(challenge) => self.accept_challenge(peer, &asker, challenge.clone(), cx),
            None => self.admit_spectator(&asker, peer.player.id, cx),
        }
    }

    pub(super) fn decline(
        &mut self,
        peer: &Peer,
        name: Option<&PlayerName>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let asker = self.asker(peer, name)?.player.id;
        // Whoever else was asked hears that the question is withdrawn. This player knows.
        self.challenges.remove(asker);
        self.spectate_requests.note_answer(asker, peer.player.id);
        self.end_wait_with(asker, Event::Declined { name: peer.player.name.clone() }, cx);
        Ok(())
    }

    /// Asks a new connection what its player has not answered.
    pub(super) fn repeat_questions(&self, peer: &Peer, cx: &mut HallContext<'_>) {
        for asker in self.askers(peer.player.id) {
            let question = match self.challenges.of(asker.player.id) {
                Some(challenge) => challenge.question(&asker.player),
                None => Event::Knocked { by: asker.player.identity() },
            };
            cx.transaction.tell(peer.connection, question);
        }
    }

    /// A player has gone, and can answer nobody.
    pub(super) fn end_questions_to(&mut self, player: &Player, cx: &mut HallContext<'_>) {
        for asker in self.askers(player.id).map(|asker| asker.player.id).collect::<Vec<_>>() {
            self.end_wait_with(asker, Notice::WentOffline { name: player.name.clone() }, cx);
        }
    }

    pub(super) fn end_requests_to_watch(&mut self, room: RoomId, cx: &mut HallContext<'_>) {
        for spectator in self.spectate_requests.for_room(room) {
            self.end_wait_with(spectator, Notice::MatchOver, cx);
        }
    }
}
