//! Battleships matches.

mod terms;
mod view;

use portside_rules::{
    Bytes32,
    battleships::{Ending, Placement, Reveal, ShipId, Side, Square, Turn},
    text::PlayerName,
};
use serde::{Deserialize, Serialize};
pub use terms::{BestOf, BestOfError, Clock, First, Terms};
pub use view::{Due, GameId, GameIdError, Seat, Stage, View};

/// What a seated player can ask.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "BattleshipsRequest")
)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Places or moves a ship. Without `ship`, it takes an unplaced ship that is as long as `at`.
    Place { ship: Option<ShipId>, at: Placement },
    /// Places your remaining ships at random or, if all are placed, places them all afresh.
    Random,
    /// Takes every ship off.
    Clear,
    /// Fixes your fleet, which must be fully placed.
    Ready,
    /// Takes your turn. Send the `Due`'s `number`, and as many squares as its `shots`. If you
    /// repeat one of your turns of this game exactly, the reply is `done` and nothing is fired.
    Fire { number: u32, squares: Vec<Square> },
    /// Loses the game.
    Resign,
    /// Wins a game that has a clock, once the opponent has been away for `away_seconds`. It works
    /// while ships are being placed too, even if you are not ready. The win changes ratings only if
    /// both sides have fired.
    Claim,
    /// Offers to abort the running game and start another, which happens once both sides have
    /// asked. Your next shot withdraws the offer.
    Reset,
    /// Offers another game once this one is over. It starts when both sides have asked.
    Rematch,
}

/// What happens in a match. Only `Snapshot`, `Arranged` and `Revealed` can hold a ship's
/// place, and they hold it for the seated player they are sent to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BattleshipsEvent"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Comes on entering, on resuming, at the start of each game, and when an offer ends because
    /// its maker has gone.
    Snapshot(Box<View>),
    /// Your own ships, in the fleet's order. Sent to you alone.
    Arranged { ships: Vec<Option<Placement>> },
    /// This side's fleet is fixed.
    Readied { side: Side },
    /// Both fleets are fixed, and these are the commitments to them. The battle begins.
    Started { commitments: [Bytes32; 2], due: Due },
    /// A turn was played. `due` is absent after the winning shot.
    Fired { turn: Turn, due: Option<Due> },
    /// The clock is about to run out for these sides.
    Warned { sides: Vec<Side>, seconds: u32 },
    /// A side asks for a reset or a rematch.
    Offered { side: Side },
    /// Shows both fleets to the players alone, just before `ended`. It is not sent if the game ends
    /// during placing.
    Revealed { fleets: Box<[Reveal; 2]> },
    /// You keep your seat until you go elsewhere, or until the room closes after an idle hour.
    Ended { ending: Ending },
    /// Follows an `ended` that has a winner. `rating` is absent for a spectator, and if the game
    /// changed no rating.
    Scored { score: Score, rating: Option<RatingChange> },
    /// A seat was given up, so there will be no rematch.
    Left { side: Side },
    /// In a best-of-N outside a tournament, it follows each snapshot and each win. Until a side has
    /// won most of the games, the next one's `snapshot` comes unasked.
    Series { games: BestOf, wins: [u8; 2] },
}

/// Your rating after a rated game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RatingChange {
    pub rating: i32,
    pub change: i32,
}

/// Games won between two players, ever. A player's own count comes first. For a spectator, side 0
/// does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Score {
    pub names: [PlayerName; 2],
    pub wins: [u32; 2],
}
