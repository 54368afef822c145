//! Sockets: accepting, TLS, the handshake, and one task for each connection.

mod connection;
mod gate;
mod handshake;
mod listener;
mod tls;

pub(crate) use listener::{Front, accept_loop, bind, next_caller};
pub(crate) use tls::Tls;
pub use tls::TlsError;
