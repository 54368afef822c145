//! Sockets: accepting, the limits on connections, TLS, the handshake, and one task for each
//! connection.

mod backend;
mod certificate;
mod connection;
mod direct_write;
mod domain;
mod frames;
mod handshake;
mod heartbeat;
mod limits;
mod listener;
mod open;
mod outbox;
mod port;
mod proxy;
mod relayed;
mod socket;
mod state;
mod tls;
mod tls_stream;

pub(crate) use self::{
    backend::Backend,
    domain::DomainState,
    handshake::{Greeting, HOSTED, connect_in_memory, greet},
    limits::Permit,
    listener::{accept_loop, next_caller},
    open::{Accepted, Opened, open},
    port::{Binding, Port, UNKNOWN_CALLER, bind},
    socket::{PARTING_TIME, Sink, Source, linger, say_last},
    state::ListenerState,
    tls::{Tls, read_certificates},
};
pub use self::{port::reachable_at, tls::TlsError};
