//! Combat: characters, what they can do, and the bout that makes a contest of it.

mod action;
mod bout;
mod character;
mod line;
mod roster;

pub use action::{Action, Order, UnknownAction};
pub use bout::{Bout, BoutError, Win};
pub use character::{Character, Kind, Profile, Strength, StrengthError, UnknownKind};
pub use line::{Deed, Line};
pub use roster::{CharacterId, Roster, RosterError};
