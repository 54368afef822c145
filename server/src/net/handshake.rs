//! From an accepted socket to a welcomed player, or to a refusal that says why not.

use std::{net::SocketAddr, time::Duration};

use futures::StreamExt;
use portside_protocol::{
    Code, Dialect, Encoding, FrameError, Framing, Hello, Refusal, ServerMessage, Version,
};
use rustls::server::Acceptor;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_rustls::LazyConfigAcceptor;

use super::{
    connection::{Attachment, Connection, Frames},
    direct_write::DirectWrite,
    limits::Permit,
    outbox::Outbox,
    socket::{Sink, Source, linger},
    state::ListenerState,
};
use crate::common::origin::Origin;

/// A caller who is going to be refused gets only this long to say which language to use.
const REFUSAL_TIME: Duration = Duration::from_secs(2);
const TLS_HANDSHAKE: u8 = 0x16;
const HOW_TO_JOIN: &str = "This is a Portside game server. To play, run: portside join HOST:PORT\n";

/// A socket that has just been accepted.
pub(super) struct Accepted {
    pub(super) stream: TcpStream,
    pub(super) address: SocketAddr,
    pub(super) origin: Origin,
    /// Kept until the socket closes, so that a caller who is turned away still counts.
    pub(super) permit: Result<Permit, Refusal>,
}

/// A stream whose first byte has been seen, but not consumed.
struct Opened {
    source: Source,
    sink: Sink,
    first_byte: Option<u8>,
    is_tls: bool,
}

pub(super) async fn greet(state: &ListenerState, accepted: Accepted) {
    let Accepted { stream, address, origin, permit } = accepted;
    let (runtime, config) = (&state.runtime, &state.runtime.services().config);
    let mut allowed = REFUSAL_TIME;
    if permit.is_ok() {
        allowed = Duration::from_secs(config.hello_seconds.into());
        let delay = runtime.budgets.count_connection(origin, runtime.now());
        if !delay.is_zero() {
            sleep(delay).await;
        }
    } else if !runtime.budgets.count_refused_connection(origin, runtime.now()) {
        return;
    }
    let deadline = Instant::now() + allowed;
    let Some(Opened { source, sink, first_byte, is_tls }) = open(state, stream, deadline).await
    else {
        return;
    };
    let encoding = match first_byte {
        Some(0) => Encoding::Bincode,
        Some(b'{') => Encoding::Json,
        // A browser shows nothing that lacks a status line.
        Some(b'G' | b'H' | b'P') => {
            let header = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n";
            return say_last(source, sink, format!("{header}{HOW_TO_JOIN}").as_bytes()).await;
        }
        _ => return say_last(source, sink, HOW_TO_JOIN.as_bytes()).await,
    };

    let mut frames = Framing::read(source, encoding);
    let hello = match &permit {
        Err(refusal) => Err(refusal.clone()),
        Ok(_) if !(is_tls || origin.is_trusted() || config.allow_plaintext) => {
            Err(Code::TlsRequired
                .because("this server takes only TLS from other machines (allow_plaintext)"))
        }
        Ok(_) => read_hello(&mut frames, encoding, deadline, allowed).await,
    };
    let (sink, refusal) = match hello {
        Err(refusal) => (Some(sink), refusal),
        Ok((hello, dialect)) => {
            let socket = Attachment::new(runtime.clone(), dialect, Outbox::new(sink));
            match runtime.log_in(socket.id, &hello, dialect, origin).await {
                Err(refusal) => (socket.outbox.take_sink(), refusal),
                Ok(caller) => {
                    let (player, room) = (&caller.peer().player.name, caller.peer().room());
                    let room = room.map(|room| room.0);
                    tracing::info!(%player, room, %address, tls = is_tls, "connected");
                    // A task of its own, so that it does not keep the handshake's memory.
                    let connection = Connection { caller, socket, frames, _permit: permit.ok() };
                    state.tasks.spawn(Box::new(connection).serve());
                    return;
                }
            }
        }
    };
    tracing::debug!(%address, code = ?refusal.code, "refused");
    runtime.services().metrics.count_refusal(refusal.code);
    let mut goodbye = Vec::new();
    encoding.encode(&ServerMessage::Goodbye(refusal), &mut goodbye);
    if let Some(sink) = sink {
        say_last(frames.into_inner(), sink, &goodbye).await;
    }
}

async fn open(state: &ListenerState, stream: TcpStream, deadline: Instant) -> Option<Opened> {
    stream.set_nodelay(true).ok()?;
    let mut byte = [0];
    let peeked = timeout_at(deadline, stream.peek(&mut byte)).await;
    let first_byte = peeked.is_ok_and(|read| read.is_ok_and(|bytes| bytes == 1)).then_some(byte[0]);
    if first_byte == Some(TLS_HANDSHAKE) {
        return open_tls(state, stream, deadline).await;
    }
    let (source, sink) = stream.into_split();
    let (source, sink) = (Source::Left(source), Sink::Left(DirectWrite(sink)));
    Some(Opened { source, sink, first_byte, is_tls: false })
}

/// Each stage is boxed alone. A plain handshake then carries none of TLS's state, and a crowd of
/// handshakes leaves no large blocks behind it in the allocator.
async fn open_tls(state: &ListenerState, stream: TcpStream, deadline: Instant) -> Option<Opened> {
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
    let (source, sink) = (Source::Right(Box::pin(source)), Sink::Right(Box::pin(sink)));
    Some(Opened { source, sink, first_byte, is_tls: true })
}

async fn read_hello(
    frames: &mut Frames,
    encoding: Encoding,
    deadline: Instant,
    allowed: Duration,
) -> Result<(Hello, Dialect), Refusal> {
    let late = |_| {
        let seconds = allowed.as_secs();
        Code::TimedOut
            .because(format_args!("no hello came within {seconds} seconds (hello_seconds)"))
    };
    let hello = match timeout_at(deadline, frames.next()).await.map_err(late)? {
        Some(Ok(payload)) => encoding.decode_hello(&payload)?,
        Some(Err(error @ FrameError::TooLarge)) => return Err(Code::TooLarge.because(error)),
        _ => return Err(Code::Malformed.because("the connection ended before a whole hello")),
    };
    // `decode_hello` has refused any other number.
    let version = Version::from_number(hello.version).unwrap_or(Version::V1);
    Ok((hello, Dialect { version, encoding }))
}

async fn say_last(source: Source, mut sink: Sink, bytes: &[u8]) {
    if timeout(REFUSAL_TIME, sink.write_all(bytes)).await.is_ok_and(|sent| sent.is_ok()) {
        linger(source, sink).await;
    }
}
