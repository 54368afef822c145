//! The two halves of a socket, plain or under TLS, and how to close them gently.

use std::{pin::Pin, time::Duration};

use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::tcp::{OwnedReadHalf, OwnedWriteHalf},
    time::timeout,
};
use tokio_util::either::Either;

use super::direct_write::DirectWrite;

/// How long the last messages get to leave, and then how long the caller gets to hang up.
pub(crate) const PARTING_TIME: Duration = Duration::from_secs(1);
/// A caller who is going to be refused gets only this long to say which language to use.
pub(super) const REFUSAL_TIME: Duration = Duration::from_secs(2);

// A plain socket is held unboxed: with many connections, each pointer followed is a cache miss.
pub(crate) type Source = Either<OwnedReadHalf, Pin<Box<dyn AsyncRead + Send>>>;
pub(crate) type Sink = Either<DirectWrite<OwnedWriteHalf>, Pin<Box<dyn AsyncWrite + Send>>>;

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
