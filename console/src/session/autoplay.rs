//! A bot at the console, typing what a person would.

use portside_protocol::lobby::GameState;
use portside_rules::{
    battleships::{Level, Square},
    text::PlayerName,
};

use super::{
    Session,
    traits::{Link, Workspace},
};
use crate::Console;

/// What a program at the console needs to know, to keep itself in games.
impl Console {
    /// Whoever has waited longest for `accept` or `decline`.
    pub fn oldest_requester(&self) -> Option<&PlayerName> {
        self.questions.last().map(|(name, _)| name)
    }

    /// The opponent in a parked game that needs the player.
    pub fn waiting_opponent(&self) -> Option<&PlayerName> {
        let game = self.parked.iter().find(|game| game.state != GameState::TheirTurn)?;
        Some(&game.opponent.name)
    }
}

impl<L: Link, W: Workspace> Session<L, W> {
    /// The lines that a bot would type now, if the game is waiting for it.
    pub fn bot_lines(&self, level: Level) -> Vec<String> {
        let console = self.console();
        let Some(view) = console.view() else { return Vec::new() };
        match view.must_fire() {
            Some(due) => {
                let squares = level.aim(&view.chart(due.side), due.shots.into(), &mut rand::rng());
                vec![format!(
                    "fire {}",
                    squares.iter().map(Square::to_string).collect::<Vec<_>>().join(" ")
                )]
            }
            None if view.must_place() => vec!["random".into(), "ready".into()],
            None => Vec::new(),
        }
    }
}
