//! From an accepted socket to its first byte, under TLS if the caller wants that.

use std::{net::SocketAddr, time::Duration};

use portside_protocol::Refusal;
use rustls::server::Acceptor;
use tokio::{
    io::AsyncBufReadExt,
    net::TcpStream,
    time::{Instant, sleep, timeout_at},
};
use tokio_rustls::LazyConfigAcceptor;

use super::{
    direct_write::DirectWrite,
    limits::Permit,
    socket::{REFUSAL_TIME, Sink, Source},
    state::ListenerState,
};
use crate::{common::origin::Origin, engine::peer::Security};

const TLS_HANDSHAKE: u8 = 0x16;

/// A socket that has just been accepted.
pub(crate) struct Accepted {
    pub(super) stream: TcpStream,
    pub(super) address: SocketAddr,
    pub(super) origin: Origin,
    pub(super) permit: Result<Permit, Refusal>,
}

/// A stream whose first byte has been seen, but not consumed.
pub(crate) struct Opened {
    pub(crate) source: Source,
    pub(crate) sink: Sink,
    /// Absent if the caller said nothing in time.
    pub(crate) first_byte: Option<u8>,
    pub(crate) security: Security,
    pub(crate) address: SocketAddr,
    /// Where the caller reached this machine.
    pub(crate) local_address: SocketAddr,
    pub(crate) origin: Origin,
    /// Kept until the socket closes, so that a caller who is turned away still counts.
    pub(crate) permit: Result<Permit, Refusal>,
    /// For the rest of the handshake.
    pub(crate) deadline: Instant,
}

/// Nothing for a caller who is not worth a word.
pub(crate) async fn open(state: &ListenerState, accepted: Accepted) -> Option<Opened> {
    let Accepted { stream, address, origin, permit } = accepted;
    let (runtime, config) = (&state.runtime, &state.runtime.services().config);
    let allowed = match &permit {
        Ok(permit) if permit.has_origin() => {
            let delay = runtime.budgets.count_connection(origin, runtime.now());
            if !delay.is_zero() {
                sleep(delay).await;
            }
            config.hello_time()
        }
        Ok(_) => config.hello_time(),
        Err(_) if runtime.budgets.count_refused_connection(origin, runtime.now()) => REFUSAL_TIME,
        Err(_) => return None,
    };
    let deadline = Instant::now() + allowed;
    stream.set_nodelay(true).ok()?;
    let local_address = stream.local_addr().ok()?;
    let mut byte = [0];
    let peeked = timeout_at(deadline, stream.peek(&mut byte)).await;
    let first_byte = peeked.is_ok_and(|read| read.is_ok_and(|bytes| bytes == 1)).then_some(byte[0]);
    let ((source, sink, first_byte), security) = if first_byte == Some(TLS_HANDSHAKE) {
        (open_tls(state, stream, deadline).await?, Security::Encrypted)
    } else {
        keep_alive(&stream, Duration::from_secs(config.silence_seconds.into()));
        let (source, sink) = stream.into_split();
        ((Source::Left(source), Sink::Left(DirectWrite(sink)), first_byte), Security::Plain)
    };
    Some(Opened {
        source,
        sink,
        first_byte,
        security,
        address,
        local_address,
        origin,
        permit,
        deadline,
    })
}

/// Telnet has no heartbeat of its own, so the system is asked to notice a caller who has vanished.
fn keep_alive(stream: &TcpStream, silence: Duration) {
    let interval = (silence / 9).max(Duration::from_secs(1));
    let probes = socket2::TcpKeepalive::new().with_time(silence).with_interval(interval);
    // Without it, a dead line is only noticed later.
    let _ = socket2::SockRef::from(stream).set_tcp_keepalive(&probes);
}

/// Each stage is boxed alone. A plain handshake then carries none of TLS's state, and a crowd of
/// handshakes leaves no large blocks behind it in the allocator.
async fn open_tls(
    state: &ListenerState,
    stream: TcpStream,
    deadline: Instant,
) -> Option<(Source, Sink, Option<u8>)> {
    let accepting = {
        let hello = Box::pin(LazyConfigAcceptor::new(Acceptor::default(), DirectWrite(stream)));
        let start = timeout_at(deadline, hello).await.ok()?.ok()?;
        let config = state.tls.config_for(&start.client_hello());
        Box::pin(start.into_stream(config))
    };
    let mut stream = Box::new(timeout_at(deadline, accepting).await.ok()?.ok()?);
    let buffered = timeout_at(deadline, stream.fill_buf()).await;
    let first_byte = buffered.ok().and_then(|read| read.ok()?.first().copied());
    let (source, sink) = tokio::io::split(*stream);
    Some((Source::Right(Box::pin(source)), Sink::Right(Box::pin(sink)), first_byte))
}
