//! Sockets: accepting, the limits on connections, TLS, the handshake, and one task for each
//! connection.

mod connection;
mod direct_write;
mod handshake;
mod limits;
mod listener;
mod outbox;
mod socket;
mod state;
mod tls;

pub use self::tls::TlsError;
pub(crate) use self::{
    listener::{accept_loop, bind, next_caller},
    state::ListenerState,
    tls::Tls,
};
