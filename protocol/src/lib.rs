//! Portside's wire protocol: the messages, and their two encodings.
//!
//! bincode is positional, so a released type never gains a field and its variants are
//! only ever appended. `docs/protocol.md` describes the protocol for other languages.

mod address;
pub mod battleships;
pub mod combat;
mod encoding;
mod framing;
pub mod hall;
mod message;
mod refusal;
pub mod village;

pub use address::{Address, AddressError, DEFAULT_PORT};
pub use encoding::{DecodeError, Encoding, MAX_MESSAGE_BYTES};
pub use framing::{FrameError, Framing};
pub use message::{
    Call, Event, Hello, Identity, Limits, Reply, Request, RoomEvent, ServerMessage, VERSION,
    Welcome,
};
pub use refusal::{Code, Refusal};
