//! Connections coming and going.

use std::sync::Arc;

use portside_protocol::{Code, Refusal, ServerMessage, VERSION, Welcome};
use portside_rules::text::fold;

use super::Hall;
use crate::{ids::RoomId, peer::Peer, services::Cx};

fn stopping() -> Refusal {
    Code::ShuttingDown.because("the server is stopping, but keeps every game")
}

impl Hall {
    /// Welcomes a connection and puts it back where its player was.
    pub(crate) fn connect(
        &mut self,
        peer: &Arc<Peer>,
        take_over: bool,
        visiting: Option<RoomId>,
        cx: &mut Cx<'_>,
    ) -> Result<(), Refusal> {
        let player = &peer.player;
        if self.is_closed {
            return Err(stopping());
        }
        let older = self.peer(player.id).cloned();
        if let Some(older) = &older {
            if !take_over && older.instance != peer.instance {
                return Err(
                    Code::NameInUse.because(format_args!("{} is connected already", player.name))
                );
            }
            older.dismiss();
            let goodbye = Code::Replaced
                .because(format_args!("another connection took over as {}", player.name));
            cx.services.journal.queue(|step| step.hang_up(older, Some(goodbye)));
        }
        self.online.insert(player.id, peer.clone());
        // The hello may have declared a bot since the wish was made.
        self.wishes.entry(player.id).and_modify(|(wisher, _)| wisher.clone_from(player));
        self.by_name.insert(fold(player.name.as_str()), player.id);
        cx.services.metrics.players.set(self.online.len() as i64);
        let welcome = Welcome {
            version: VERSION,
            you: player.identity(),
            limits: cx.services.config.limits(),
        };
        cx.services.journal.queue(|step| step.send(peer, &ServerMessage::Welcome(welcome)));

        // The stored visit may be a commit behind, so whatever the hall knows comes first.
        let may_visit = |id: &RoomId| {
            !self.wishes.contains_key(&player.id)
                && self.rooms.get(*id).is_some_and(|room| room.lock().check_admission().is_ok())
        };
        let place = match older {
            Some(older) => older.room(),
            None => self.rooms.seat_of(player.id).or_else(|| visiting.filter(may_visit)),
        };
        match place.and_then(|id| self.rooms.get(id)) {
            Some(room) => {
                peer.set_room(place);
                room.lock().enter(peer, cx);
            }
            None => self.show_hall(peer, cx),
        }
        self.repeat_questions(peer, cx);
        Ok(())
    }

    /// Lets a connection go, after all that is queued for it. Its player keeps any seat or invite.
    pub(crate) fn disconnect(
        &mut self,
        peer: &Arc<Peer>,
        goodbye: Option<Refusal>,
        cx: &mut Cx<'_>,
    ) {
        // One that was replaced no longer speaks for its player.
        if peer.is_dismissed() {
            return;
        }
        peer.dismiss();
        cx.services.journal.queue(|step| step.hang_up(peer, goodbye));
        self.online.remove(&peer.player.id);
        self.by_name.remove(&fold(peer.player.name.as_str()));
        cx.services.metrics.players.set(self.online.len() as i64);
        if let Some(room) = peer.room().and_then(|id| self.rooms.get(id)) {
            room.lock().disconnect(peer, cx);
        }
        self.drop_wishes_around(&peer.player, cx);
    }

    /// Says goodbye to everyone, and lets nobody else in.
    pub(crate) fn close(&mut self, cx: &Cx<'_>) {
        self.is_closed = true;
        for peer in std::mem::take(&mut self.online).values() {
            peer.dismiss();
            cx.services.journal.queue(|step| step.hang_up(peer, Some(stopping())));
        }
    }
}
