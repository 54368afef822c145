//! Connections coming and going.

use std::sync::Arc;

use portside_protocol::{Code, Notice, Refusal, ServerMessage, Version, Welcome, hall::Event};

use super::{Hall, context::HallContext, directory::RoomInfo, matchmaking::Pool};
use crate::{
    common::{
        ids::{ConnectionId, PlayerId, RoomId},
        penalty::Penalty,
    },
    engine::{peer::Peer, transaction::Content},
    store::Write,
};

/// Folding can make a name a kilobyte long, so a whole list of ignored names may not fit a message.
const NAMES_IN_ONE_EVENT: usize = 100;

/// What the hello and the store said of a connection that has proved its name.
#[derive(Debug, Clone)]
pub(crate) struct Login {
    pub(crate) version: Version,
    pub(crate) take_over: bool,
    pub(crate) mute: Option<Penalty>,
    pub(crate) visiting: Option<RoomId>,
    /// Folded names.
    pub(crate) ignored: Vec<String>,
    /// [`Hall::account_generation`], from before the store was asked.
    pub(crate) account_generation: u64,
}

#[derive(Debug)]
pub(crate) enum LoginError {
    Refused(Refusal),
    /// The operator has acted since the store was asked. Ask it again.
    Outdated,
}

fn stopping() -> Refusal {
    Code::ShuttingDown.because("the server is stopping, but keeps every game")
}

impl Hall {
    /// A number that changes whenever a name is banned, muted or released, or drops secrets.
    pub(crate) fn account_generation(&self) -> u64 {
        self.account_generation
    }

    pub(in crate::engine) fn connect(
        &mut self,
        peer: &Arc<Peer>,
        login: Login,
        cx: &mut HallContext<'_>,
    ) -> Result<(), LoginError> {
        if login.account_generation != self.account_generation {
            return Err(LoginError::Outdated);
        }
        let version = login.version.number();
        let older = self.arrive(peer, login, cx).map_err(LoginError::Refused)?;
        let config = cx.services.config.load();
        let welcome = Welcome { version, you: peer.player.identity(), limits: config.limits() };
        self.issue_ticket(peer, cx);
        cx.transaction.send(peer.connection, Content::Message(ServerMessage::Welcome(welcome)));
        self.show_everything(peer, older, cx);
        if let Some(text) = config.motd.clone() {
            cx.transaction.tell(peer.connection, Notice::Motd { text });
        }
        Ok(())
    }

    /// Makes a connection its player's, and finds its place. Returns the one that it replaces.
    pub(super) fn arrive(
        &mut self,
        peer: &Arc<Peer>,
        login: Login,
        cx: &mut HallContext<'_>,
    ) -> Result<Option<ConnectionId>, Refusal> {
        let older = self.make_way_for(peer, &login, cx)?;
        let id = peer.player.id;
        peer.set_has_lobby(login.version >= Version::V2);
        // An older connection's list may have changed since the store was asked.
        if older.is_none() {
            self.ignoring.add(id, login.ignored);
        }
        let mut place = match &older {
            Some(older) if older.room().is_some() || older.has_lobby() == peer.has_lobby() => {
                older.room()
            }
            Some(_) => self.last_place(peer, None, cx),
            None => self.last_place(peer, login.visiting, cx),
        };
        if !peer.has_lobby() {
            let is_melee = |&mut room: &mut _| {
                matches!(self.directory.info(room), Some(RoomInfo::Melee { .. }))
            };
            if let Some(room) = place.take_if(is_melee) {
                self.evict_from_melee(peer, room, older.as_deref(), cx);
            }
            // Such a client could not be called away from a room, nor into a melee.
            if place.is_some()
                || self.bout_queues.format_of(id).is_some_and(|format| format.pool != Pool::Turns)
            {
                self.cancel_wait(id, cx);
            }
        }
        peer.set_mute(login.mute);
        self.presence.add(peer, place);
        self.invites.update_host(&peer.player);
        self.seeks.update_seeker(&peer.player);
        cx.services.metrics.players.set(self.presence.all().len() as i64);
        Ok(older.map(|older| older.connection))
    }

    /// Shows a connection that has arrived where it is, and all that is waiting for it.
    pub(super) fn show_everything(
        &self,
        peer: &Peer,
        replaces: Option<ConnectionId>,
        cx: &mut HallContext<'_>,
    ) {
        let (id, place) = (peer.player.id, peer.room());
        match place {
            // A room is registered for as long as anyone is in it.
            Some(id) => _ = cx.with_room(id, |room, cx| room.enter(peer, replaces, cx)),
            None => self.show_wait(peer, cx),
        }
        let ignored: Vec<_> = self.ignoring.of(id).into_iter().flatten().cloned().collect();
        for names in ignored.chunks(NAMES_IN_ONE_EVENT) {
            cx.transaction.tell(peer.connection, Event::Ignoring { names: names.to_vec() });
        }
        if place.is_some() && self.waiting(id, cx.now).is_some() {
            self.show_wait(peer, cx);
        }
        self.repeat_questions(peer, cx);
        self.show_tournament(peer, cx);
    }

    /// Closes the player's older connection, if there is one and `peer` may replace it.
    fn make_way_for(
        &mut self,
        peer: &Peer,
        login: &Login,
        cx: &mut HallContext<'_>,
    ) -> Result<Option<Arc<Peer>>, Refusal> {
        if self.is_closed {
            return Err(stopping());
        }
        // The ban may have come since the connection was accepted.
        cx.services.address_bans.check(peer.origin, cx.date())?;
        let Some(older) = self.presence.get(peer.player.id).cloned() else { return Ok(None) };
        let name = &peer.player.name;
        if !login.take_over && older.instance != peer.instance {
            return Err(Code::NameInUse.because(format_args!("{name} is connected already")));
        }
        older.dismiss();
        self.presence.remove(&older);
        let goodbye =
            Code::Replaced.because(format_args!("another connection took over as {name}"));
        cx.transaction.close(older.connection, Some(goodbye));
        Ok(Some(older))
    }

    /// The room that a returning player goes back to: their seat, or else their last visit. A
    /// client that cannot ask for a parked game is put back into one.
    fn last_place(
        &mut self,
        peer: &Peer,
        visiting: Option<RoomId>,
        cx: &mut HallContext<'_>,
    ) -> Option<RoomId> {
        let player = peer.player.id;
        if let Some(seat) = self.directory.seat_of(player) {
            return Some(seat);
        }
        if !peer.has_lobby() && self.invites.of(player).is_some() {
            return None;
        }
        let parked = self.directory.parked(player).next().filter(|_| !peer.has_lobby());
        let room = parked.or(visiting)?;
        cx.with_room(room, |room, _| room.check_admission()).flatten().ok()?;
        if self.directory.parked(player).any(|own| own == room) {
            self.directory.unpark(player, room);
        }
        Some(room)
    }

    pub(in crate::engine) fn disconnect(
        &mut self,
        peer: &Peer,
        goodbye: Option<Refusal>,
        cx: &mut HallContext<'_>,
    ) {
        // One that was replaced no longer speaks for its player.
        if peer.is_dismissed() {
            return;
        }
        peer.dismiss();
        cx.transaction.close(peer.connection, goodbye);
        // Before they are gone, so that others can be told whose question is withdrawn.
        if self.invites.of(peer.player.id).is_none() {
            self.cancel_wait(peer.player.id, cx);
        }
        self.presence.remove(peer);
        self.ignoring.forget(peer.player.id);
        self.seeks.forget_opponents(peer.player.id);
        cx.services.metrics.players.set(self.presence.all().len() as i64);
        if let Some(id) = peer.room() {
            let _ = cx.with_room(id, |room, cx| room.disconnect(peer, cx));
        }
        self.end_questions_to(&peer.player, cx);
    }

    /// Closes a player's connection for the operator. Returns whether they had one.
    pub(crate) fn kick(
        &mut self,
        player: PlayerId,
        goodbye: Refusal,
        cx: &mut HallContext<'_>,
    ) -> bool {
        let Some(peer) = self.presence.get(player).cloned() else { return false };
        self.disconnect(&peer, Some(goodbye), cx);
        true
    }

    /// A login that has just proved one of the dropped secrets must prove it again.
    pub(crate) fn drop_other_secrets(&mut self, peer: &Peer, cx: &mut HallContext<'_>) {
        self.account_generation += 1;
        cx.transaction.changes.write(Write::KeepOnly(peer.credential));
    }

    /// Says goodbye to everyone, and lets nobody else in.
    pub(crate) fn close(&mut self, cx: &mut HallContext<'_>) {
        cx.transaction.close(self.presence.everyone(), Some(stopping()));
        self.close_silently();
    }

    /// For a handover, after which everyone's connection goes on.
    pub(crate) fn close_silently(&mut self) {
        self.is_closed = true;
        for peer in std::mem::take(&mut self.presence).all() {
            peer.dismiss();
        }
    }
}
