//! The two halves of a socket, plain or under TLS, and how to close them gently.

use std::{
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use parking_lot::Mutex;
use portside_engine::common::cache::Span;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf},
    net::{
        TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    time::timeout,
};
use tokio_util::either::Either;

use super::direct_write::DirectWrite;

/// How long the last messages get to leave, and then how long the caller gets to hang up.
pub(crate) const PARTING_TIME: Duration = Duration::from_secs(1);
/// A caller who is going to be refused gets only this long to say which language to use.
pub(super) const REFUSAL_TIME: Duration = Duration::from_secs(2);

// A plain socket is held unboxed: with many connections, each pointer followed is a cache miss.
pub(crate) type Source = Either<OwnedReadHalf, Shared>;
pub(crate) type Sink = Either<DirectWrite<OwnedWriteHalf>, Shared>;

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// Either half of a stream that cannot be taken apart. Its lock is held for one poll.
pub(crate) struct Shared(Arc<Mutex<dyn Stream>>);

pub(super) fn split_plain(stream: TcpStream) -> (Source, Sink) {
    let (source, sink) = stream.into_split();
    (Source::Left(source), Sink::Left(DirectWrite(sink)))
}

pub(super) fn split(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
) -> (Source, Sink) {
    let stream = Arc::new(Mutex::new(stream));
    (Source::Right(Shared(stream.clone())), Sink::Right(Shared(stream)))
}

/// What the two halves share.
pub(super) fn state_of(sink: &Sink) -> Span {
    match sink {
        Sink::Left(plain) => Span::of(plain.0.as_ref()),
        Sink::Right(shared) => Span::of(&*shared.0),
    }
}

impl AsyncRead for Shared {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Shared {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.0.lock()).poll_write(cx, bytes)
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.0.lock()).poll_shutdown(cx)
    }
}

/// Closing on unread input would reset the connection, and lose the last words.
pub(crate) async fn linger(mut source: impl AsyncRead + Unpin, mut sink: Sink) {
    let _ = timeout(PARTING_TIME, async {
        sink.shutdown().await?;
        tokio::io::copy(&mut source, &mut tokio::io::sink()).await
    })
    .await;
}

pub(crate) async fn say_last(source: impl AsyncRead + Unpin, mut sink: Sink, bytes: &[u8]) {
    if timeout(REFUSAL_TIME, sink.write_all(bytes)).await.is_ok_and(|sent| sent.is_ok()) {
        linger(source, sink).await;
    }
}
