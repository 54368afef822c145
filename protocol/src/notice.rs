//! What a server says about itself, as types that a program can act on.

use std::fmt;

use portside_rules::text::{ChatLine, PlayerName};
use serde::{Deserialize, Serialize};

use crate::Refusal;

/// A word from the operator, or from the server about itself.
///
/// Its [`fmt::Display`] form is a sentence for a person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Notice {
    /// The operator speaks to everyone.
    Announcement { text: ChatLine },
    /// The server cannot store changes. Until `resumed`, clocks stop, and requests are refused or
    /// wait.
    Paused { cause: String },
    /// The pause is over, and every clock starts again with its full time.
    Resumed,
    /// Your room has closed. The hall's `snapshot` follows.
    RoomClosed,
    /// Your room had a fault that could not be mended. The hall's `snapshot` follows.
    RoomFailed,
    /// The player whose answer you were waiting for has disconnected. Your wait is over.
    WentOffline { name: PlayerName },
    /// The match that you asked to watch is over, and so is your wait.
    MatchOver,
    /// Nobody took up your invite within 7 days, so your wait is over.
    InviteExpired,
    /// The bout that you were waiting for could not be opened, so your wait is over.
    BoutCancelled { refusal: Refusal },
    /// You have left several games before both sides had fired, so you will not be paired until
    /// this long has passed.
    PairingDelayed { seconds: u32 },
    /// Your chat could not be kept for a player who is away.
    NotKept { refusal: Refusal },
    /// The message of the day, if there is one. It comes after the snapshot that follows each
    /// welcome.
    Motd { text: ChatLine },
    /// The operator has just muted you. This is the refusal that your words will meet.
    Muted { refusal: Refusal },
    /// The room that you were in is private, and is not shared with you. The hall's snapshot
    /// follows.
    PutOut,
    /// You have become a moderator, or have ceased to be one. A moderator also hears it after each
    /// welcome.
    Moderator { appointed: bool },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Announcement { text } => write!(f, "Announcement: {text}"),
            Self::Paused { cause } => {
                write!(f, "The server cannot store changes ({cause}). Games are paused.")
            }
            Self::Resumed => f.write_str("The server can store changes again. Play on."),
            Self::RoomClosed => f.write_str("That room has closed."),
            Self::RoomFailed => f.write_str("That room had a fault and was closed."),
            Self::WentOffline { name } => write!(f, "{name} has gone offline."),
            Self::MatchOver => f.write_str("That match is over."),
            Self::InviteExpired => f.write_str("Your invite has expired."),
            Self::BoutCancelled { refusal } => write!(f, "No bout: {refusal}."),
            Self::PairingDelayed { seconds } => write!(
                f,
                "You have left several games before they were under way, so pairing starts in {seconds} s."
            ),
            Self::NotKept { refusal } => write!(f, "That was not kept for later: {refusal}."),
            Self::PutOut => f.write_str("That room is no longer open to you."),
            Self::Moderator { appointed: true } => f.write_str("You are a moderator here."),
            Self::Moderator { appointed: false } => f.write_str("You are no longer a moderator."),
            Self::Motd { text } => write!(f, "Message of the day: {text}"),
            Self::Muted { refusal } => write!(f, "You can play, but not chat or write: {refusal}."),
        }
    }
}
