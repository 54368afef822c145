//! Portside's wire protocol: the messages, and their two encodings.
//!
//! | To find | See |
//! |---|---|
//! | The handshake, and the envelopes around every other message | [`Hello`], [`Call`], [`ServerMessage`] |
//! | Each place's own requests and events | [`hall`] with [`lobby`] and [`tournament`], [`battleships`], [`combat`], [`melee`], [`village`] |
//! | Gateways, and taking a name to another device | [`access`], [`Passcode`] |
//! | Why something was refused; what a server says of itself | [`Refusal`], [`Notice`] |
//! | What each version may ask and hear | [`Version`], [`Dialect`] |
//! | Messages to bytes, and a stream to frames | [`Encoding`], [`Framing`] |
//!
//! bincode is positional, so a released type never gains a field and its variants are
//! only ever appended. `docs/protocol.md` describes the protocol for other languages.

pub mod access;
mod address;
pub mod battleships;
pub mod combat;
mod dialect;
mod encoding;
mod framing;
pub mod hall;
mod identity;
mod invite_code;
mod listing;
pub mod lobby;
pub mod melee;
mod message;
mod notice;
mod passcode;
mod records;
mod refusal;
pub mod tournament;
mod version;
pub mod village;

pub use address::{Address, AddressError, DEFAULT_PORT};
pub use dialect::Dialect;
pub use encoding::{DecodeError, Encoding, MAX_MESSAGE_BYTES};
pub use framing::{FrameError, Framing};
pub use identity::Identity;
pub use message::{
    Call, Event, Hello, Limits, Reply, Request, RoomEvent, ServerMessage, VERSION, Welcome,
};
pub use notice::Notice;
pub use passcode::{Passcode, PasscodeError};
pub use refusal::{Code, Refusal};
pub use version::Version;
