//! Talking to a server.

mod connection;
mod error;
mod tls;

pub use connection::{Connection, Dialled};
pub use error::LinkError;
pub use tls::Proof;
