use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Fleet, Ruleset, Ship, ShipId, Square, Status, ship::CLASSIC_FLEET, square_set::SquareSet,
};

/// What a shot did. A ship is named only when it sinks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Miss,
    Hit,
    Sunk(ShipId),
}

impl Outcome {
    /// Whether a ship was struck.
    pub fn is_hit(self) -> bool {
        self != Self::Miss
    }
}

/// A shot and its outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Shot {
    pub square: Square,
    pub outcome: Outcome,
}

/// Why a turn's shots were refused. A refused turn changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ShotError {
    #[error("the ships are not all placed yet")]
    NotStarted,
    #[error("the game is over")]
    Over,
    #[error("it is not your turn")]
    OutOfTurn,
    #[error("{square} is off the board, which runs from A1 to {corner}")]
    OffBoard { square: Square, corner: Square },
    #[error("you have already fired at {0}")]
    Repeat(Square),
    #[error("{0} is in that salvo twice")]
    Twice(Square),
    #[error("this turn takes {due} square{}, not {given}", if *due == 1 { "" } else { "s" })]
    Count { due: usize, given: usize },
}

/// One player's waters: the ships, and where the opponent has fired.
#[derive(Debug, Clone)]
pub struct Board {
    size: u8,
    /// A classic fleet is held in place, which spares each shot a cache miss.
    ships: SmallVec<[Ship; CLASSIC_FLEET.len()]>,
    fired: SquareSet,
    untried: usize,
    floating: usize,
}

impl Board {
    /// A fleet that nobody has fired at.
    pub fn new(rules: &Ruleset, fleet: &Fleet) -> Self {
        Self {
            size: rules.size(),
            ships: fleet.ships().iter().copied().map(Ship::new).collect(),
            fired: SquareSet::default(),
            untried: usize::from(rules.size()).pow(2),
            floating: fleet.ships().len(),
        }
    }

    /// The ships, in the fleet's order.
    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    /// How many ships are still in play.
    pub fn floating(&self) -> usize {
        self.floating
    }

    /// Takes a shot.
    pub fn receive(&mut self, square: Square) -> Result<Outcome, ShotError> {
        self.check(square)?;
        self.fired.insert(square);
        self.untried -= 1;
        let struck = (0..).zip(&mut self.ships).find(|(_, ship)| ship.placement().contains(square));
        Ok(struck.map_or(Outcome::Miss, |(index, ship)| match ship.take_hit() {
            Status::Floating => Outcome::Hit,
            Status::Sunk => {
                self.floating -= 1;
                Outcome::Sunk(ShipId(index))
            }
        }))
    }

    pub(super) fn untried(&self) -> usize {
        self.untried
    }

    pub(super) fn check(&self, square: Square) -> Result<(), ShotError> {
        if !square.is_on(self.size) {
            let corner = Square::all(self.size).last().unwrap_or(square);
            return Err(ShotError::OffBoard { square, corner });
        }
        if self.fired.contains(square) { Err(ShotError::Repeat(square)) } else { Ok(()) }
    }
}
