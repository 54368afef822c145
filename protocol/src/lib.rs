//! Portside's wire protocol: the messages, and their two encodings.
//!
//! | To find | See |
//! |---|---|
//! | The handshake, and the envelopes around every other message | [`Hello`], [`Call`], [`ServerMessage`] |
//! | Each place's own requests and events | [`hall`] with [`tournament`], [`battleships`], [`combat`], [`bout`], [`village`] |
//! | Gateways, and taking a name to another device | [`access`], [`Passcode`] |
//! | Hints and reviews; the JSON under `/api` | [`analysis`]; [`api`] |
//! | Why something was refused; what a server says of itself | [`Refusal`], [`Notice`] |
//! | Where a request works, and what limits it | [`Policy`] |
//! | Messages to bytes, and a stream to frames | [`Encoding`], [`Framing`] |
//!
//! bincode is positional, so a released type never gains a field and its variants are
//! only ever appended. Clients skip the events that they do not know, which is why those enums are
//! `non_exhaustive`. `docs/protocol.md` describes the protocol for other languages.

pub mod access;
mod address;
pub mod analysis;
pub mod api;
pub mod battleships;
pub mod bout;
#[cfg(feature = "websocket")]
pub mod carrier;
mod changes;
pub mod combat;
mod encoding;
#[cfg(feature = "framing")]
mod framing;
pub mod hall;
mod identity;
mod invite_code;
mod listing;
mod message;
pub mod moderation;
mod notice;
mod overview;
mod passcode;
mod policy;
mod records;
mod refusal;
mod results;
mod retired;
mod shorthand;
pub mod tournament;
pub mod village;
#[cfg(feature = "websocket")]
pub mod websocket;

pub use address::{Address, AddressError, DEFAULT_PORT};
pub use encoding::{DecodeError, Encoding, MAX_MESSAGE_BYTES};
#[cfg(feature = "framing")]
pub use framing::{FrameError, Framing};
pub use identity::Identity;
pub use message::{
    Call, Event, Hello, Limits, Reply, Request, RoomEvent, ServerMessage, VERSION, Welcome,
};
pub use notice::Notice;
pub use passcode::{Passcode, PasscodeError};
pub use policy::{Limit, Policy, Scope};
pub use refusal::{Code, Refusal};
pub use retired::Retired;
