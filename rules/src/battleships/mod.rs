//! Battleships: the board, the game, the bots and the review.

mod board;
mod chart;
mod draft;
mod fleet;
mod game;
mod odds;
mod packing;
mod placement;
mod player;
mod record;
mod review;
mod ruleset;
mod ship;
mod side;
mod square;
mod square_set;
mod style;
mod tactics;

pub use board::{Board, Outcome, Shot, ShotError};
pub use chart::Chart;
pub use draft::Draft;
pub use fleet::{Fleet, PlaceError};
pub use game::{Game, Turn};
pub use odds::Odds;
pub use placement::{Direction, Placement};
pub use player::Player;
pub use record::{Abort, Ending, Record, RecordError, Reveal, Victory};
pub use review::{Review, ReviewedShot};
pub use ruleset::{RulesError, Ruleset, Settings};
pub use ship::{Ship, ShipId, Status};
pub use side::Side;
pub use square::{NotationError, Square};
pub use tactics::{Level, UnknownLevel};
