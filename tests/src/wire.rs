use std::{
    io,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use portside_protocol::{Encoding, Framing, Refusal, ServerMessage};
use serde::Serialize;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
    time::timeout,
};
use tokio_util::{bytes::BytesMut, codec::Decoder};

use crate::PATIENCE;

/// Why a connection is over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lost {
    Goodbye(Refusal),
    /// It was closed or reset without a word, or never opened.
    Closed(io::ErrorKind),
}

impl From<io::Error> for Lost {
    fn from(error: io::Error) -> Self {
        Self::Closed(error.kind())
    }
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + Sync> Stream for S {}

/// A plain connection that knows frames but no manners, and keeps every byte.
pub struct Wire {
    stream: Box<dyn Stream>,
    encoding: Encoding,
    framing: Framing,
    unread: BytesMut,
    /// After so long without a byte, the connection counts as lost.
    pub silence: Option<Duration>,
    pub sent: Vec<u8>,
    pub received: Vec<u8>,
}

impl Wire {
    pub async fn open(address: SocketAddr, encoding: Encoding) -> Result<Self, Lost> {
        Self::on(TcpStream::connect(address).await?, encoding)
    }

    /// Connects from one of this machine's own IPv4 addresses.
    pub async fn open_from(
        source: IpAddr,
        address: SocketAddr,
        encoding: Encoding,
    ) -> Result<Self, Lost> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((source, 0).into())?;
        Self::on(socket.connect(address).await?, encoding)
    }

    fn on(stream: TcpStream, encoding: Encoding) -> Result<Self, Lost> {
        stream.set_nodelay(true)?;
        Ok(Self::over(stream, encoding))
    }

    pub(crate) fn over(
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + Sync + 'static,
        encoding: Encoding,
    ) -> Self {
        Self {
            stream: Box::new(stream),
            encoding,
            framing: Framing::new(encoding),
            unread: BytesMut::new(),
            silence: None,
            sent: Vec::new(),
            received: Vec::new(),
        }
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<(), Lost> {
        let mut frame = Vec::new();
        self.encoding.encode(message, &mut frame);
        self.send_bytes(&frame).await
    }

    pub async fn send_bytes(&mut self, bytes: &[u8]) -> Result<(), Lost> {
        self.sent.extend_from_slice(bytes);
        Ok(self.stream.write_all(bytes).await?)
    }

    /// Says that nothing more will be sent.
    pub async fn finish(&mut self) -> Result<(), Lost> {
        Ok(self.stream.shutdown().await?)
    }

    /// The next message. A goodbye is an error. Cancelling it loses nothing.
    pub async fn receive(&mut self) -> Result<ServerMessage, Lost> {
        loop {
            if let Some(payload) = self.framing.decode(&mut self.unread).unwrap() {
                return match self.encoding.decode(&payload).unwrap() {
                    ServerMessage::Goodbye(refusal) => Err(Lost::Goodbye(refusal)),
                    message => Ok(message),
                };
            }
            self.fill().await?;
        }
    }

    /// Everything up to the end of the stream, as text.
    pub async fn rest(&mut self) -> String {
        while self.fill().await.is_ok() {}
        String::from_utf8_lossy(&self.unread.split()).into_owned()
    }

    async fn fill(&mut self) -> Result<(), Lost> {
        let known = self.unread.len();
        self.unread.reserve(4096);
        let read =
            timeout(self.silence.unwrap_or(PATIENCE), self.stream.read_buf(&mut self.unread));
        let Ok(read) = read.await else {
            assert!(self.silence.is_some(), "the server has gone quiet");
            return Err(Lost::Closed(io::ErrorKind::TimedOut));
        };
        if read? == 0 {
            return Err(Lost::Closed(io::ErrorKind::UnexpectedEof));
        }
        self.received.extend_from_slice(&self.unread[known..]);
        Ok(())
    }
}
