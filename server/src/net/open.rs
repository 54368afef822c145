//! From an accepted socket to its first byte, under TLS if the caller wants that.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use portside_engine::{common::origin::Origin, peer::Security};
use portside_protocol::Refusal;
use tokio::{
    net::TcpStream,
    time::{Instant, sleep, timeout, timeout_at},
};

use super::{
    limits::Permit,
    port::Port,
    proxy::{self, Ends, HeaderError},
    socket::{REFUSAL_TIME, Sink, Source, say_last, split, split_plain},
    state::ListenerState,
    tls_stream::TlsStream,
};
use crate::config::Config;

const TLS_HANDSHAKE: u8 = 0x16;

/// A socket that has just been accepted.
pub(crate) struct Accepted {
    pub(super) stream: TcpStream,
    pub(super) port: Port,
    pub(super) address: SocketAddr,
    pub(super) origin: Origin,
    pub(super) permit: Result<Permit, Refusal>,
    pub(super) config: Arc<Config>,
}

/// A stream whose first byte has been seen, but not consumed.
pub(crate) struct Opened {
    pub(crate) source: Source,
    pub(crate) sink: Sink,
    pub(crate) port: Port,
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
    /// The settings that it arrived under.
    pub(crate) config: Arc<Config>,
    /// Whether a PROXY header gave its address. Nothing that it says later can change that.
    pub(crate) is_proxied: bool,
}

/// Returns `None` if the connection failed, or was dropped without a reply.
pub(crate) async fn open(state: &ListenerState, accepted: Accepted) -> Option<Opened> {
    let Accepted { mut stream, port, mut address, mut origin, mut permit, config } = accepted;
    let (node, mut local_address) = (&state.node, stream.local_addr().ok()?);
    let is_proxied = config.expects_proxy_header(address.ip());
    if is_proxied {
        let ends;
        (stream, ends) = Box::pin(read_proxy_header(state, stream, address, &config)).await?;
        if let Some(Ends { caller, reached }) = ends {
            (address, local_address) = (caller, reached);
        }
        origin = Origin::stranger(address.ip());
        permit = permit.and_then(|permit| permit.assigned(origin));
    }
    let allowed = match &permit {
        Ok(permit) if permit.has_origin() => {
            let delay = node.budgets.count_connection(origin, node.now());
            if !delay.is_zero() {
                sleep(delay).await;
            }
            config.hello_time()
        }
        Ok(_) => config.hello_time(),
        Err(_) if node.budgets.count_refused_connection(origin, node.now()) => REFUSAL_TIME,
        Err(refusal) => {
            node.note_refusal(address.ip(), None, refusal.code);
            return None;
        }
    };
    let deadline = Instant::now() + allowed;
    stream.set_nodelay(true).ok()?;
    let mut byte = [0];
    let peeked = timeout_at(deadline, stream.peek(&mut byte)).await;
    let first_byte = peeked.is_ok_and(|read| read.is_ok_and(|bytes| bytes == 1)).then_some(byte[0]);
    let (((source, sink), first_byte), security) = if first_byte == Some(TLS_HANDSHAKE) {
        (Box::pin(open_tls(state, stream, deadline)).await?, Security::Encrypted)
    } else {
        keep_alive(&stream, config.silence());
        // Half of telnet's Synch is urgent data, and the other half would be taken for typing.
        let _ = socket2::SockRef::from(&stream).set_out_of_band_inline(true);
        ((split_plain(stream), first_byte), Security::Plain)
    };
    Some(Opened {
        source,
        sink,
        port,
        first_byte,
        security,
        address,
        local_address,
        origin,
        permit,
        deadline,
        config,
        is_proxied,
    })
}

/// Nothing if there is no good header. The proxy is then told why, unless it has hung up.
async fn read_proxy_header(
    state: &ListenerState,
    mut stream: TcpStream,
    proxy: SocketAddr,
    config: &Config,
) -> Option<(TcpStream, Option<Ends>)> {
    let header = timeout(config.hello_time(), proxy::read_header(&mut stream)).await;
    match header.unwrap_or(Err(HeaderError::Missing)) {
        Ok(ends) => return Some((stream, ends)),
        // A proxy checks a server's health this way.
        Err(HeaderError::Ended(_)) => {}
        Err(cause) => {
            state.node.note_proxy_fault(proxy.ip(), &cause);
            let (source, sink) = split_plain(stream);
            say_last(source, sink, format!("Error: {cause}\n").as_bytes()).await;
        }
    }
    None
}

/// Telnet has no heartbeat of its own, so the system is asked to notice a caller who has vanished.
fn keep_alive(stream: &TcpStream, silence: Duration) {
    let interval = (silence / 9).max(Duration::from_secs(1));
    let probes = socket2::TcpKeepalive::new().with_time(silence).with_interval(interval);
    // Without it, a dead line is only noticed later.
    let _ = socket2::SockRef::from(stream).set_tcp_keepalive(&probes);
}

/// With the first byte under it.
async fn open_tls(
    state: &ListenerState,
    stream: TcpStream,
    deadline: Instant,
) -> Option<((Source, Sink), Option<u8>)> {
    let accepting = TlsStream::accept(stream, |hello| state.tls.load().config_for(hello));
    let mut stream = timeout_at(deadline, accepting).await.ok()?.ok()?;
    let first_byte = timeout_at(deadline, stream.peek()).await.ok().and_then(Result::ok).flatten();
    (!stream.is_handshaking()).then(|| (split(stream), first_byte))
}
