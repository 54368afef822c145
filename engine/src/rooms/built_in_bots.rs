//! The accounts that the built-in bots play under.

use portside_rules::battleships::Level;

use crate::common::ids::{Player, PlayerId};

/// A built-in bot. Each has a row of its own, which also keeps its name from being claimed.
pub fn built_in_bot(level: Level) -> Player {
    let name = format!("{level}-bot").parse().expect("a level is one word");
    Player { id: PlayerId(1 + level as i64), name, bot: true }
}

pub fn is_built_in_bot(player: &Player) -> bool {
    Level::ALL.into_iter().any(|level| built_in_bot(level).id == player.id)
}
