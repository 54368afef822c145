//! What the operator takes out of a village.

use portside_protocol::village::Entry;
use portside_rules::{
    text::{Name, fold},
    village::Resident,
};

use super::{
    Fact, VillageRoom,
    reading::{entry, refuse},
};
use crate::{
    common::ids::PlayerId,
    rooms::room::{Decided, Decision},
};

impl VillageRoom {
    /// Nothing for a village that the player has left no mark on, so that it stays untouched.
    pub(super) fn purge(&self, player: PlayerId) -> Vec<Fact> {
        let residents = self.village.residents();
        let own = residents
            .iter()
            .filter(|resident| resident.maker().is_some_and(|maker| maker.id == player));
        let removed = own.map(entry).map(|Entry { id, name }| Fact::Removed { id, name, by: None });
        let is_mentioned = self
            .rights
            .shares()
            .any(|(maker, colleague)| maker == player || colleague.id == player)
            || !self.history.touched_by(player).is_empty()
            || self.removals.all().any(|removal| removal.concerns(player))
            || residents
                .iter()
                .flat_map(Resident::listeners)
                .any(|(listener, _)| listener.id == player);
        is_mentioned.then_some(Fact::Forgotten(player)).into_iter().chain(removed).collect()
    }

    /// Of any NPCs that had this name and are gone, the text may still be in the history.
    pub(super) fn remove_for_operator(&self, name: &Name) -> Decided<Self> {
        let key = fold(name.as_str());
        let mut gone = self.history.named(|npc| fold(npc.name.as_str()) == key);
        gone.retain(|&id| self.village.get(id).is_err());
        let removed = match self.village.find(name).map(entry) {
            Ok(Entry { id, name }) => Some(Fact::Removed { id, name, by: None }),
            Err(missing) if gone.is_empty() => return Err(refuse(missing)),
            Err(_) => None,
        };
        Decision::facts(
            removed
                .into_iter()
                .chain((!gone.is_empty()).then_some(Fact::Struck(gone)))
                .collect::<Vec<_>>(),
        )
    }
}
