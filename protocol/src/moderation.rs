//! What a moderator may ask. The operator names them, with `admin moderator NAME`.

use portside_rules::text::{ChatLine, PlayerName};
use serde::{Deserialize, Serialize};

use crate::listing::Listing;

/// Each is refused unless you are a moderator, and your secret cannot have been overheard.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "ModerationRequest")
)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Asks for the oldest open reports, apart from any about a moderator. Replies `reports`, where
    /// every other request replies `acted`.
    Reports,
    /// Closes a report.
    Resolve { id: u64 },
    /// Closes a player's connection.
    Kick { name: PlayerName },
    /// With no `seconds`, it lasts until it is lifted.
    Mute { name: PlayerName, seconds: Option<u32>, reason: Option<ChatLine> },
    /// Lifts a moderator's mute.
    Unmute { name: PlayerName },
    /// With `address`, the one that they last came from is closed for a day too.
    Ban {
        name: PlayerName,
        seconds: Option<u32>,
        reason: Option<ChatLine>,
        #[serde(default)]
        address: bool,
    },
    /// Lifts a moderator's ban, and opens that address.
    Unban { name: PlayerName },
}

/// The answers to a moderator.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ModerationReply"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// Up to 20 open reports, the oldest first. `lines` are the reported player's.
    Reports(Listing<Report>),
    /// What was done, in a sentence.
    Acted(String),
}

/// One player's complaint about another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "PlayerReport"))]
pub struct Report {
    pub id: u64,
    pub made_unix_seconds: u64,
    pub by: PlayerName,
    pub about: PlayerName,
    pub reason: ChatLine,
    /// The last that the reporter had been sent by the player whom they report, oldest first.
    pub lines: Vec<String>,
}
