//! A built-in bot at the console, typing what a person would.

use portside_rules::battleships::{Level, Square};

use super::{
    Session,
    traits::{Link, Workspace},
};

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
