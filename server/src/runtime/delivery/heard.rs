//! The last words of players that a connection was sent, which go with its player's reports.

use std::{collections::VecDeque, sync::Arc};

use portside_protocol::{
    Event, RoomEvent, ServerMessage, combat::ArenaEvent, hall, tournament, village,
};

use crate::store::Quote;

const MAX_QUOTES: usize = 20;
/// Past this, a player's lines push out only their own, so that no flood can bury an insult.
const FAIR_SHARE: usize = 3;
/// Of the NPCs in one import.
const MAX_NAMES: usize = 5;

/// Oldest first. Each is shared by all who heard it.
#[derive(Default)]
pub(super) struct Heard(VecDeque<Arc<Quote>>);

impl Heard {
    pub(super) fn note(&mut self, message: &ServerMessage) {
        if let Some(quote) = quote(message) {
            self.push(quote);
        }
    }

    pub(super) fn extend(&mut self, later: &Self) {
        later.0.iter().cloned().for_each(|quote| self.push(quote));
    }

    pub(super) fn quotes(&self) -> Vec<Quote> {
        self.0.iter().map(|quote| Quote::clone(quote)).collect()
    }

    pub(super) fn push(&mut self, quote: Arc<Quote>) {
        if self.0.len() == MAX_QUOTES {
            let mut own = (0..MAX_QUOTES).filter(|&at| self.0[at].player == quote.player);
            let oldest = own.next().filter(|_| own.nth(FAIR_SHARE - 2).is_some());
            self.0.remove(oldest.unwrap_or(0));
        }
        self.0.push_back(quote);
    }
}

pub(super) fn quote(message: &ServerMessage) -> Option<Arc<Quote>> {
    let ServerMessage::Event(event) = message else { return None };
    let (player, text) = match event {
        Event::Room(RoomEvent::Said { name, text })
        | Event::Hall(hall::Event::Tournament(tournament::Event::Said { name, text })) => {
            (name, format!("says: {text}"))
        }
        Event::Hall(hall::Event::Told { from, text, .. }) => (from, format!("tells: {text}")),
        Event::Arena(ArenaEvent::Spawned { owner, profile }) => {
            (owner, format!("spawns {}", profile.name))
        }
        Event::Village(village::Event::Spoke { npc, to, line }) => {
            (to, format!("hears {} say: {line}", npc.name))
        }
        Event::Village(village::Event::Edited { npc, by }) => (by, format!("edits {}", npc.name)),
        Event::Village(village::Event::Created { by, npcs }) => {
            let names: Vec<_> = npcs.iter().take(MAX_NAMES).map(|npc| npc.name.as_str()).collect();
            (by, format!("creates {}", names.join(", ")))
        }
        _ => return None,
    };
    Some(Arc::new(Quote { player: player.clone(), text }))
}
