//! What the hall may know of each kind of room.

use portside_protocol::{
    battleships::GameId,
    hall::OpenGame,
    lobby::{GameState, OwnGame},
};
use portside_rules::text::Name;

use crate::common::ids::{Player, PlayerId};

pub(crate) enum Summary {
    Match(Box<MatchSummary>),
    Arena { name: Option<Name>, maker: Option<Player>, characters: u32 },
    Bout { is_running: bool },
    Melee { is_running: bool, is_private: bool },
    Village { named: Option<(Name, Player)>, npcs: u32 },
}

pub(crate) struct MatchSummary {
    pub(crate) game: OpenGame,
    pub(crate) id: GameId,
    pub(crate) players: [PlayerId; 2],
    pub(crate) states: [GameState; 2],
    pub(crate) is_private: bool,
    pub(crate) has_clock: bool,
    pub(crate) has_built_in_bot: bool,
}

impl MatchSummary {
    pub(crate) fn is_running(&self) -> bool {
        matches!(self.states[0], GameState::YourTurn | GameState::TheirTurn)
    }

    /// Nothing for somebody who is not one of its players.
    pub(crate) fn seen_by(self, player: PlayerId, parked: bool) -> Option<OwnGame> {
        let seat = self.players.iter().position(|&seated| seated == player)?;
        let OpenGame { players, rules, turns } = self.game;
        let opponent = players[1 - seat].clone();
        Some(OwnGame { game: self.id, opponent, rules, turns, state: self.states[seat], parked })
    }
}
