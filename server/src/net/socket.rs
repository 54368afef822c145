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
pub(super) const PARTING_TIME: Duration = Duration::from_secs(1);

// A plain socket is held unboxed: with many connections, each pointer followed is a cache miss.
pub(super) type Source = Either<OwnedReadHalf, Pin<Box<dyn AsyncRead + Send>>>;
pub(super) type Sink = Either<DirectWrite<OwnedWriteHalf>, Pin<Box<dyn AsyncWrite + Send>>>;

/// Closing on unread input would reset the connection, and lose the last words.
pub(super) async fn linger(mut source: Source, mut sink: Sink) {
    let _ = timeout(PARTING_TIME, async {
        sink.shutdown().await?;
        tokio::io::copy(&mut source, &mut tokio::io::sink()).await
    })
    .await;
}
