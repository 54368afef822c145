use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a request or a connection was refused, for programs to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The hello's version is above the server's. It comes only in `goodbye`.
    Version,
    /// The message could not be decoded, or holds a value that its type forbids.
    Malformed,
    /// The message was over 256 KiB. It comes only in `goodbye`.
    TooLarge,
    /// This server takes only TLS from other machines, or this request needs it.
    TlsRequired,
    /// The name belongs to another secret, or is reserved. As a refusal, it is all that a stranger
    /// is told of a private village or arena. It comes only in `goodbye`.
    NameTaken,
    /// The name is connected already, with another `instance`. It comes only in `goodbye`.
    NameInUse,
    /// A newer connection took over. Do not reconnect, or the two will fight. It comes only in
    /// `goodbye`.
    Replaced,
    /// The operator closed this connection.
    Kicked,
    /// The operator has banned this name or this address. It comes only in `goodbye`.
    Banned,
    /// The operator has barred this name from chat, and from writing or naming anything. It comes
    /// only in `refused`.
    Muted,
    /// The server is stopping. Reconnect, and the game goes on. It comes only in `goodbye`.
    ShuttingDown,
    /// The hello or a heartbeat took too long. It comes only in `goodbye`.
    TimedOut,
    /// Too many requests. Wait, and send it again. It comes only in `refused`.
    RateLimited,
    /// Some other limit was reached. The message names it.
    Limit,
    /// The server cannot store anything at present, and clocks are stopped. Try later.
    Storage,
    /// A fault in the server. Try again.
    Internal,
    /// The request makes no sense where you are, or at this stage. It comes only in `refused`.
    WrongPlace,
    /// No such player, code, passcode, game, character or NPC.
    NotFound,
    /// The seat, character, arena or NPC is someone else's. It comes only in `refused`.
    NotYours,
    /// Another character or NPC has that name. It comes only in `refused`.
    Duplicate,
    /// It is someone else's turn, or you have chosen already in this round of a bout. It comes only
    /// in `refused`.
    OutOfTurn,
    /// The rules forbid it, or forbid that name.
    Illegal,
    /// The shot's `number`, or the choice's `round`, is not the one that is due, or a copy of an
    /// NPC is in conflict. It comes only in `refused`.
    Stale,
}

/// A "no", with its cause in words. A refused request changes nothing. Act on the code, and show
/// the message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
}

impl Code {
    /// A refusal with this code.
    pub fn because(self, cause: impl fmt::Display) -> Refusal {
        Refusal { code: self, message: cause.to_string() }
    }
}
