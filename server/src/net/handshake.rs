//! From an accepted socket to a welcomed player, or to a refusal that says why not.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use futures::StreamExt;
use portside_protocol::{Code, Encoding, FrameError, Framing, Hello, Refusal, ServerMessage};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{Instant, timeout, timeout_at},
};

use super::{
    Front,
    connection::{self, Frames, Source, linger},
    gate::Pass,
};
use crate::{eager::Eager, engine::Session, ids::Origin, outbox::Sink, peer::Peer, store::Account};

/// A caller who is going to be refused gets only this long to say which language to use.
const REFUSAL_TIME: Duration = Duration::from_secs(2);
const TLS_HANDSHAKE: u8 = 0x16;
const HOW_TO_JOIN: &str = "This is a Portside game server. To play, run: portside join HOST:PORT\n";

/// A stream whose first byte has been seen, but not consumed.
struct Opened {
    source: Source,
    sink: Sink,
    first_byte: Option<u8>,
    is_tls: bool,
}

/// The pass is kept until the socket closes, so that a caller who is turned away still counts.
pub(super) async fn greet(
    front: Arc<Front>,
    stream: TcpStream,
    address: SocketAddr,
    pass: Result<Pass, Refusal>,
) {
    let services = &front.live.engine.services;
    let allowed = Duration::from_secs(services.config.hello_seconds.into());
    let deadline = Instant::now() + if pass.is_ok() { allowed } else { REFUSAL_TIME };
    let Some(Opened { source, sink, first_byte, is_tls }) = open(&front, stream, deadline).await
    else {
        return;
    };
    let encoding = match first_byte {
        Some(0) => Encoding::Bincode,
        Some(b'{') => Encoding::Json,
        // A browser shows nothing that lacks a status line.
        Some(b'G' | b'H' | b'P') => {
            let page = format!(
                "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain\r\n\r\n{HOW_TO_JOIN}"
            );
            return say_last(source, sink, page.as_bytes()).await;
        }
        _ => return say_last(source, sink, HOW_TO_JOIN.as_bytes()).await,
    };

    let mut frames = Framing::read(source, encoding);
    let origin = Origin::of(address.ip());
    let checks = async {
        pass.as_ref().map_err(Refusal::clone)?;
        if !(is_tls || origin.is_loopback() || services.config.allow_plaintext) {
            return Err(Code::TlsRequired
                .because("this server takes only TLS from other machines (allow_plaintext)"));
        }
        let late = |_| {
            Code::TimedOut.because(format_args!(
                "no hello came within {} seconds (hello_seconds)",
                allowed.as_secs()
            ))
        };
        let hello =
            timeout_at(deadline, read_hello(&mut frames, encoding)).await.map_err(late)??;
        Ok((front.live.authenticate(&hello, origin).await?, hello))
    };
    let (sink, refusal) = match checks.await {
        Err(refusal) => (Some(sink), refusal),
        Ok((Account { player, muted, visiting, .. }, hello)) => {
            let peer = Arc::new(Peer::new(player, origin, hello.instance, encoding, sink));
            peer.set_muted(muted);
            match front
                .live
                .step(|engine, cx| engine.hall.lock().connect(&peer, hello.take_over, visiting, cx))
            {
                Err(refusal) => (peer.outbox.take_sink(), refusal),
                Ok(()) => {
                    tracing::info!(player = %peer.player.name, room = peer.room().map(|room| room.0), %address, tls = is_tls, "connected");
                    // A task of its own, so that an idle connection does not keep the handshake's memory.
                    let (live, session) = (front.live.clone(), Session::new(peer));
                    front.tasks.spawn(connection::serve(live, session, frames, pass.ok()));
                    return;
                }
            }
        }
    };
    tracing::debug!(%address, code = ?refusal.code, "refused");
    services.metrics.count_refusal(refusal.code);
    let mut goodbye = Vec::new();
    encoding.encode(&ServerMessage::Goodbye(refusal), &mut goodbye);
    if let Some(sink) = sink {
        say_last(frames.into_inner(), sink, &goodbye).await;
    }
}

async fn open(front: &Front, stream: TcpStream, deadline: Instant) -> Option<Opened> {
    stream.set_nodelay(true).ok()?;
    let mut byte = [0];
    let first_byte =
        matches!(timeout_at(deadline, stream.peek(&mut byte)).await, Ok(Ok(1))).then_some(byte[0]);
    if first_byte != Some(TLS_HANDSHAKE) {
        let (source, sink) = stream.into_split();
        return Some(Opened {
            source: Source::Left(source),
            sink: Sink::Left(Eager(sink)),
            first_byte,
            is_tls: false,
        });
    }
    let mut stream =
        timeout_at(deadline, front.tls.acceptor().accept(Eager(stream))).await.ok()?.ok()?;
    let first_byte = timeout_at(deadline, stream.fill_buf())
        .await
        .ok()
        .and_then(|read| read.ok()?.first().copied());
    let (source, sink) = tokio::io::split(stream);
    let (source, sink) = (Source::Right(Box::pin(source)), Sink::Right(Box::pin(sink)));
    Some(Opened { source, sink, first_byte, is_tls: true })
}

async fn read_hello(frames: &mut Frames, encoding: Encoding) -> Result<Hello, Refusal> {
    match frames.next().await {
        Some(Ok(payload)) => encoding.decode_hello(&payload),
        Some(Err(error @ FrameError::TooLarge)) => Err(Code::TooLarge.because(error)),
        _ => Err(Code::Malformed.because("the connection ended before a whole hello")),
    }
}

async fn say_last(source: Source, mut sink: Sink, bytes: &[u8]) {
    if let Ok(Ok(())) = timeout(REFUSAL_TIME, sink.write_all(bytes)).await {
        linger(source, sink).await;
    }
}
