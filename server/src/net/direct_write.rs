//! The cheapest way to write a few bytes to a socket.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll},
};

use rustix::net::{SendFlags, send};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::{TcpStream, tcp::OwnedWriteHalf},
};

/// A socket that tries `send` first, and turns to tokio only when it is full.
///
/// That spares nearly every write a look at tokio's record of readiness, which is a cache miss.
pub(crate) struct DirectWrite<S>(pub(crate) S);

pub(crate) trait Socket: AsyncWrite + Unpin {
    fn stream(&self) -> &TcpStream;
}

impl Socket for TcpStream {
    fn stream(&self) -> &TcpStream {
        self
    }
}

impl Socket for OwnedWriteHalf {
    fn stream(&self) -> &TcpStream {
        self.as_ref()
    }
}

impl<S: Socket> DirectWrite<S> {
    pub(super) fn try_send(&self, bytes: &[u8]) -> io::Result<usize> {
        Ok(send(self.0.stream(), bytes, SendFlags::empty())?)
    }
}

impl<S: Socket> AsyncWrite for DirectWrite<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        match self.try_send(bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Pin::new(&mut self.0).poll_write(cx, bytes)
            }
            sent => Poll::Ready(sent),
        }
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

impl AsyncRead for DirectWrite<TcpStream> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(cx, buffer)
    }
}
