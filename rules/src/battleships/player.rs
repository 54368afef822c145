use super::{Board, Draft, Placement};

/// One side of a game: placing ships, then defending them.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "a box would cost each move a cache miss")]
pub enum Player {
    Placing(Draft),
    Ready(Board),
}

impl Player {
    /// Where each of the player's ships lies, in the fleet's order.
    pub fn placements(&self) -> Vec<Option<Placement>> {
        match self {
            Self::Placing(draft) => draft.ships().to_vec(),
            Self::Ready(board) => board.ships().iter().map(|ship| Some(ship.placement())).collect(),
        }
    }

    /// The board, once the player is ready.
    pub fn board(&self) -> Option<&Board> {
        match self {
            Self::Placing(_) => None,
            Self::Ready(board) => Some(board),
        }
    }
}
