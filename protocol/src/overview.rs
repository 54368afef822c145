//! What the hall says of the people in it, and of a player's own games.

use portside_rules::battleships::{Record, Ruleset, Side};
use serde::{Deserialize, Serialize};

use crate::{
    Identity,
    battleships::{GameId, Terms},
    listing::Listing,
    records::Stats,
};

/// The most games that a player may park.
pub const MAX_PARKED: usize = 20;
/// The most names that a player may ignore.
pub const MAX_IGNORED: usize = 1_000;

/// Who may see an invited match, and whether it counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    /// Somebody may watch only if both players accept.
    #[default]
    Private,
    /// Anybody may watch.
    Public,
    /// Public, and rated. It needs a preset's rules and a clock, and a bot cannot offer one or be
    /// challenged to one.
    Rated,
}

/// Who is online, and who is waiting for what.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Overview {
    /// Everybody but you.
    pub online: Listing<Identity>,
    /// The longest waiting first. Your own is left out.
    pub seeks: Listing<Seek>,
    pub bouts: Vec<Gathering>,
}

/// Somebody who wants a match. Asking to play on the same terms takes it up.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Seek {
    pub who: Identity,
    pub rating: Rating,
    pub terms: Terms,
}

/// A rating, rounded. It is provisional while its deviation is over 110.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rating {
    pub value: i32,
    /// Whether it rests on too few games, or too old ones, to be trusted.
    pub provisional: bool,
}

/// Fighters who are waiting for more. Asking for a bout of the same `seats` and `bots` joins them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gathering {
    pub fighters: Vec<Identity>,
    pub seats: u8,
    pub bots: Option<u8>,
}

/// A match in which you hold a seat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct OwnGame {
    pub game: GameId,
    pub opponent: Identity,
    pub rules: Ruleset,
    pub turns: u32,
    pub state: GameState,
    /// False for the one that you are in.
    pub parked: bool,
}

/// Where one of your games stands. Those that most need you come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum GameState {
    /// To fire, or to place.
    YourTurn,
    /// It is over, and you won.
    Won,
    /// It is over, and you lost.
    Lost,
    /// It is over, with no result.
    Aborted,
    /// You are waiting for your opponent.
    TheirTurn,
}

/// What marks a message that was kept while you were away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Kept {
    /// It is sent again at each welcome, until you say that you have read this far.
    pub id: u64,
    pub sent_unix_seconds: u64,
}

/// A player's record, and how it has moved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Profile {
    pub stats: Stats,
    /// The part of the wins and of the losses that was against bots.
    pub against_bots: [u32; 2],
    /// The rating before the latest rated games and after each, oldest first.
    pub ratings: Vec<i32>,
    /// The latest games on a preset that you may see, oldest first, each with this player's side.
    pub recent: Vec<(Side, Record)>,
}

impl Rating {
    /// With a greater deviation, a rating is provisional.
    pub const SETTLED_DEVIATION: u32 = 110;

    /// The rating in a record.
    pub fn of(stats: &Stats) -> Self {
        Self { value: stats.rating, provisional: stats.deviation > Self::SETTLED_DEVIATION }
    }
}

/// A provisional one ends in a question mark.
impl std::fmt::Display for Rating {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.value, if self.provisional { "?" } else { "" })
    }
}
