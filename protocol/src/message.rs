//! The handshake, and the envelopes that every other message travels in.

use portside_rules::{
    Bytes32,
    text::{ChatLine, PlayerName},
};
use serde::{Deserialize, Serialize};

use crate::{
    Identity, Notice, Refusal, access, analysis, battleships, bout, combat, hall, moderation,
    tournament, village,
};

/// The protocol's version. It grows without a new number, since variants are only appended.
pub const VERSION: u32 = 2;

/// A client's first message. Its layout is the same in every version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hello {
    /// It selects nothing. A server refuses only a number above its own [`VERSION`].
    pub version: u32,
    pub name: PlayerName,
    /// Claims the name on first use and proves it afterwards.
    pub secret: Bytes32,
    /// Declares the name a program's, for good.
    #[serde(default)]
    pub bot: bool,
    /// A random number that a client keeps across its reconnections. If the name is
    /// connected already with the same number, that connection is replaced.
    #[serde(default)]
    pub instance: u32,
    /// Replaces an older connection even if its `instance` differs.
    #[serde(default)]
    pub take_over: bool,
}

/// The limits that a client needs to know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Limits {
    pub max_message_bytes: u32,
    pub requests_per_second: u32,
    /// How many requests may come at once, before the rate applies.
    pub request_burst: u32,
    /// Each end pings after a third of this without a message, and hangs up after all of it.
    pub silence_seconds: u32,
    /// How long a player must be away before the opponent may claim the game.
    pub away_seconds: u32,
}

/// The answer to a good [`Hello`]. A snapshot of where you are always follows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Welcome {
    /// The number from the hello.
    pub version: u32,
    /// Your name as it was first spelt.
    pub you: Identity,
    pub limits: Limits,
}

/// Every client message after the hello. Each gets exactly one reply, with the same id. Number them
/// from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Call {
    pub id: u64,
    pub request: Request,
}

/// Everything that a client can ask.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Does nothing. It is answered as soon as it is read.
    Ping,
    /// Speaks to your room, or to the hall. Players do not hear spectators.
    Say(ChatLine),
    /// Anywhere.
    Hall(hall::Request),
    /// Asks about ratings and finished games, anywhere.
    Records(hall::Query),
    /// In a match.
    Battleships(battleships::Request),
    /// In an arena.
    Combat(combat::Request),
    /// In a village.
    Village(village::Request),
    /// Does nothing, but its reply comes after every event that was caused before it.
    Sync,
    /// Anywhere.
    Access(access::Request),
    /// In a bout.
    #[serde(rename = "melee")]
    Bout(bout::Request),
    /// Asks for odds, a review, or what follows from the shots.
    Analysis(analysis::Request),
    /// For a moderator. Anybody else gets `not_yours`.
    Moderation(moderation::Request),
}

/// What a request that was carried out returns.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// For every request that names no other reply. Its effects, if any, came as events before it.
    Done,
    /// For `hall` and `records`.
    Hall(hall::Reply),
    /// For `combat`.
    Combat(combat::Reply),
    /// For `village`.
    Village(village::Reply),
    /// For `access`.
    Access(access::Reply),
    /// For `analysis`.
    Analysis(analysis::Reply),
    /// For `moderation`.
    Moderation(moderation::Reply),
}

/// Something that happened.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// In any room, and chat in the hall.
    Room(RoomEvent),
    /// Reaches you wherever you are.
    Hall(hall::Event),
    /// In a match.
    Battleships(battleships::Event),
    /// In an arena.
    Arena(combat::ArenaEvent),
    /// Retired.
    #[doc(hidden)]
    #[serde(rename = "bout")]
    TurnBasedBout(crate::Retired),
    /// In a village.
    Village(village::Event),
    /// Reaches you wherever you are.
    Notice(Notice),
    /// In a bout.
    #[serde(rename = "melee")]
    Bout(bout::Event),
}

impl Event {
    /// Whether this says where you are, replacing all that you knew of your room.
    pub fn is_snapshot(&self) -> bool {
        matches!(
            self,
            Self::Hall(hall::Event::Snapshot { .. })
                | Self::Battleships(battleships::Event::Snapshot(_))
                | Self::Arena(combat::ArenaEvent::Snapshot(_))
                | Self::Bout(bout::Event::Snapshot(_))
                | Self::Village(village::Event::Snapshot(_) | village::Event::NamedSnapshot { .. })
        )
    }
}

/// What can happen in any room.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RoomEvent {
    /// Chat, your own included.
    Said { name: PlayerName, text: ChatLine },
    /// Someone without a seat came in. Only the others without a seat are told, and only while
    /// there are fewer than 20 of them.
    Arrived { name: PlayerName },
    /// Someone without a seat went out. Those who hear of arrivals are told.
    Departed { name: PlayerName },
    /// A seated player has had no connection for this long. It is sent again after each snapshot.
    Away { name: PlayerName, for_seconds: u32 },
    /// A player who was away, or had parked the game, has come back.
    Back { name: PlayerName },
    /// Its maker has closed or opened a village or an arena. It also follows each snapshot of a
    /// private one.
    Privacy { private: bool },
}

/// Everything that a server sends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    /// The last message of a connection. Its layout is the same in every version.
    Goodbye(Refusal),
    /// The answer to a good hello.
    Welcome(Welcome),
    /// The server has heard nothing from you for a while, or is keeping a request of yours waiting.
    Ping {},
    /// The request was carried out.
    Reply { id: u64, reply: Reply },
    /// The request was refused, and nothing was changed. `id` is 0 if the server could not read
    /// your call's id.
    Refused { id: u64, refusal: Refusal },
    /// Something happened.
    Event(Event),
    /// The answer to a good `Redeem`. A hello under this name comes next.
    Redeemed { name: PlayerName },
}

macro_rules! envelopes {
    ($($outer:ident :: $variant:ident ($inner:ty)),* $(,)?) => {$(
        impl From<$inner> for $outer {
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}

envelopes! {
    Request::Hall(hall::Request),
    Request::Records(hall::Query),
    Request::Battleships(battleships::Request),
    Request::Combat(combat::Request),
    Request::Village(village::Request),
    Request::Access(access::Request),
    Reply::Access(access::Reply),
    Reply::Hall(hall::Reply),
    Reply::Combat(combat::Reply),
    Reply::Village(village::Reply),
    Event::Room(RoomEvent),
    Event::Hall(hall::Event),
    Event::Battleships(battleships::Event),
    Event::Arena(combat::ArenaEvent),
    Event::Village(village::Event),
    Event::Notice(Notice),
    Request::Bout(bout::Request),
    Event::Bout(bout::Event),
    Request::Analysis(analysis::Request),
    Reply::Analysis(analysis::Reply),
    Request::Moderation(moderation::Request),
    Reply::Moderation(moderation::Reply),
}

impl From<tournament::Request> for Request {
    fn from(request: tournament::Request) -> Self {
        hall::Request::Tournament(request).into()
    }
}

impl From<tournament::Event> for Event {
    fn from(event: tournament::Event) -> Self {
        hall::Event::Tournament(event).into()
    }
}
