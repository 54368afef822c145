//! Players who want a match with anyone, on certain terms.

use std::collections::HashMap;

use portside_protocol::battleships::Terms;

use crate::common::ids::PlayerId;

/// There is at most one seek for any terms, since a second would be paired with it.
#[derive(Default)]
pub(crate) struct Seeks {
    by_player: HashMap<PlayerId, Terms>,
    by_terms: HashMap<Terms, PlayerId>,
}

impl Seeks {
    pub(crate) fn of(&self, player: PlayerId) -> Option<&Terms> {
        self.by_player.get(&player)
    }

    /// Whoever is waiting for these terms.
    pub(crate) fn seeker(&self, terms: &Terms) -> Option<PlayerId> {
        self.by_terms.get(terms).copied()
    }

    pub(crate) fn add(&mut self, player: PlayerId, terms: Terms) {
        self.by_terms.insert(terms.clone(), player);
        self.by_player.insert(player, terms);
    }

    pub(crate) fn remove(&mut self, player: PlayerId) {
        if let Some(terms) = self.by_player.remove(&player) {
            self.by_terms.remove(&terms);
        }
    }
}
