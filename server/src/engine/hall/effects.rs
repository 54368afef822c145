//! What the hall does about things that have happened in rooms.

use portside_protocol::Notice;

use super::{Hall, context::HallContext};
use crate::{common::ids::RoomId, engine::transaction::Effect};

impl Hall {
    /// Acts on all that has happened in rooms during this transaction.
    pub(in crate::engine) fn handle_effects(&mut self, cx: &mut HallContext<'_>) {
        self.handle_some_effects(|_| true, cx);
    }

    pub(super) fn handle_some_effects(
        &mut self,
        is_wanted: fn(&Effect) -> bool,
        cx: &mut HallContext<'_>,
    ) {
        while let Some(effect) = cx.transaction.take_effect(is_wanted) {
            match effect {
                Effect::Closed(id) => self.clear_away(id, &Notice::RoomClosed, cx),
                Effect::Failed(id) => {
                    self.clear_away(id, &Notice::RoomFailed, cx);
                    self.note_lost_game(id, cx);
                }
                Effect::Decided(id, outcome) => self.note_tournament_result(id, outcome, cx),
                Effect::Called(player, room) => self.call_back(player, room, cx),
                Effect::Engaged(player) => self.give_up_wait(player, cx),
                Effect::Dodged(player) => self.note_dodge(player, cx),
                Effect::Missed { from, to, letter } => self.pass_on_chat(from, to, *letter, cx),
            }
        }
    }

    /// Forgets a room, and brings everyone in it back to the hall.
    fn clear_away(&mut self, id: RoomId, why: &Notice, cx: &mut HallContext<'_>) {
        self.directory.remove(id);
        cx.unregister(id);
        cx.services.metrics.rooms.set(self.directory.len() as i64);
        for peer in self.presence.at(Some(id)).cloned().collect::<Vec<_>>() {
            self.presence.move_to(&peer, None);
            cx.transaction.tell(peer.connection, why.clone());
            self.show_wait(&peer, cx);
        }
        self.end_requests_to_watch(id, cx);
    }
}
