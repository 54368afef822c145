//! Entering a village or an arena by its name, and founding it on its first use.

use std::sync::Arc;

use portside_protocol::Refusal;
use portside_rules::text::Name;

use super::{Hall, context::HallContext, directory::is_public};
use crate::{
    common::ids::RoomId,
    engine::{
        peer::Peer,
        rooms::{Arena, ArenaOpening, VillageFact, VillageRoom},
    },
};

impl Hall {
    /// The village, founded if this is its first use.
    pub(super) fn village(&mut self, cx: &mut HallContext<'_>) -> Result<RoomId, Refusal> {
        match self.directory.villages.get(None) {
            Some(village) => Ok(village),
            None => self.open::<VillageRoom>(Default::default(), &[], None, cx),
        }
    }

    pub(super) fn enter_village(
        &mut self,
        peer: &Peer,
        name: Name,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let village = match self.directory.villages.get(Some(&name)) {
            Some(village) => village,
            None if is_public(&name) => self.village(cx)?,
            None => {
                peer.check_not_muted(cx.date())?;
                self.directory.check_space_for_village(peer.player.id, peer.origin.digest())?;
                self.leave_for_elsewhere(peer, cx)?;
                let named = vec![VillageFact::Named(name, peer.player.clone())];
                self.open_from::<VillageRoom>(
                    (Default::default(), named),
                    &[],
                    peer.origin.digest(),
                    cx,
                )?
            }
        };
        self.visit(peer, village, cx)
    }

    pub(super) fn enter_arena(
        &mut self,
        peer: &Arc<Peer>,
        name: Option<Name>,
        cx: &mut HallContext<'_>,
    ) -> Result<(), Refusal> {
        let name = name.filter(|name| !is_public(name));
        if let Some(arena) = self.directory.arenas.get(name.as_ref()) {
            return self.visit(peer, arena, cx);
        }
        let opened_from = peer.origin.digest().filter(|_| name.is_some());
        if name.is_some() {
            peer.check_not_muted(cx.date())?;
            self.directory.check_space_for_arena(peer.player.id, opened_from)?;
        }
        self.leave_for_elsewhere(peer, cx)?;
        let named = name.map(|name| (name, peer.player.clone()));
        let arena =
            self.open::<Arena>(ArenaOpening { named, clearings: 0 }, &[], opened_from, cx)?;
        self.visit(peer, arena, cx)
    }
}
