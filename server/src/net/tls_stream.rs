//! TLS on a socket, with no buffer kept while it is idle.
//!
//! rustls's usual connection keeps 4 KiB for reading, so this drives its unbuffered one.

use std::{
    future::poll_fn,
    io,
    mem::{self, MaybeUninit},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use rustls::{
    ServerConfig,
    server::{Acceptor, ClientHello, ServerConnectionData, UnbufferedServerConnection},
    unbuffered::{
        ConnectionState, EncodeError, EncodeTlsData, EncryptError, InsufficientSizeError,
        UnbufferedStatus, WriteTraffic,
    },
};
use smallvec::SmallVec;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf},
    net::TcpStream,
};

use super::direct_write::DirectWrite;

const READ_BYTES: usize = 3 * 1024;
/// The most plaintext in one record.
const RECORD_BYTES: usize = 16 * 1024;
/// A record's header, type and tag.
const RECORD_OVERHEAD: usize = 22;
/// The longest handshake message that rustls takes, with room for its records' headers.
const MAX_UNFINISHED_BYTES: usize = 80 * 1024;

/// What a move needs fits in place. More is allocated only while it is needed.
type Buffer = SmallVec<[u8; 256]>;

pub(super) struct TlsStream {
    socket: DirectWrite<TcpStream>,
    tls: UnbufferedServerConnection,
    /// The start of a record, or of a handshake message.
    unfinished: Vec<u8>,
    unread: Buffer,
    /// Records that the socket has not taken yet.
    unsent: Buffer,
    has_peer_closed: bool,
    has_closed: bool,
    has_failed: bool,
}

/// What to send, once the handshake allows it.
#[derive(Clone, Copy)]
enum Output<'a> {
    Nothing,
    Data(&'a [u8]),
    CloseNotify,
}

fn too_long() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a TLS message is too long")
}

fn consume(buffer: &mut Buffer, bytes: usize) {
    if bytes == buffer.len() {
        *buffer = Buffer::new()
    } else {
        buffer.drain(..bytes);
    }
}

impl TlsStream {
    /// Reads the hello, and leaves the rest of the handshake to the first read. A hello that cannot
    /// be read gets its alert from there too.
    pub(super) async fn accept(
        mut socket: TcpStream,
        config_for: impl FnOnce(Option<&ClientHello<'_>>) -> Arc<ServerConfig>,
    ) -> io::Result<Self> {
        let (mut acceptor, mut received) = (Box::new(Acceptor::default()), Vec::new());
        let accepted = loop {
            let start = received.len();
            received.reserve(READ_BYTES);
            if socket.read_buf(&mut received).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if received.len() > MAX_UNFINISHED_BYTES {
                return Err(too_long());
            }
            let mut new = &received[start..];
            while !new.is_empty() {
                acceptor.read_tls(&mut new)?;
            }
            if let Some(accepted) = acceptor.accept().transpose() {
                break accepted.ok();
            }
        };
        let config = config_for(accepted.as_ref().map(|accepted| accepted.client_hello()).as_ref());
        let mut stream = Self {
            socket: DirectWrite(socket),
            tls: UnbufferedServerConnection::new(config).map_err(io::Error::other)?,
            unfinished: received,
            unread: Buffer::new(),
            unsent: Buffer::new(),
            has_peer_closed: false,
            has_closed: false,
            has_failed: false,
        };
        stream.advance(&mut [], Output::Nothing)?;
        Ok(stream)
    }

    /// Waits for the first byte of plaintext, and leaves it unread. It is absent at the end.
    pub(super) async fn peek(&mut self) -> io::Result<Option<u8>> {
        poll_fn(|cx| {
            while self.unread.is_empty() && !self.has_peer_closed {
                ready!(self.poll_send(cx))?;
                ready!(self.poll_receive(cx))?;
            }
            Poll::Ready(Ok(self.unread.first().copied()))
        })
        .await
    }

    pub(super) fn is_handshaking(&self) -> bool {
        self.tls.is_handshaking()
    }

    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut space = [MaybeUninit::uninit(); READ_BYTES];
        let mut received = ReadBuf::uninit(&mut space);
        ready!(Pin::new(&mut self.socket).poll_read(cx, &mut received))?;
        Poll::Ready(match received.filled_mut() {
            [] => Err(io::ErrorKind::UnexpectedEof.into()),
            records => self.advance(records, Output::Nothing),
        })
    }

    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut self.socket).poll_write(cx, &self.unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => consume(&mut self.unsent, sent),
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Takes in `received`, and then queues `output`.
    fn advance(&mut self, received: &mut [u8], output: Output<'_>) -> io::Result<()> {
        if self.has_failed {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut joined = mem::take(&mut self.unfinished);
        let outcome = if joined.is_empty() {
            self.process(received, output).map(|used| self.unfinished = received[used..].into())
        } else {
            joined.extend_from_slice(received);
            self.process(&mut joined, output).map(|used| {
                self.unfinished = if used == 0 { joined } else { joined[used..].into() };
            })
        };
        if self.unfinished.len() > MAX_UNFINISHED_BYTES {
            self.has_failed = true;
            return Err(too_long());
        }
        outcome.inspect_err(|_| {
            self.has_failed = true;
            // The alert that says why goes only if there is room for it.
            let _ = self.socket.try_send(&self.unsent);
        })
    }

    /// Returns how many bytes of `records` it is done with.
    fn process(&mut self, records: &mut [u8], output: Output<'_>) -> io::Result<usize> {
        let mut used = 0;
        loop {
            let UnbufferedStatus { discard, state } =
                self.tls.process_tls_records(&mut records[used..]);
            used += discard;
            match state {
                Err(error) => {
                    // It has an alert to send, and must then be asked nothing more.
                    while self.tls.wants_write()
                        && let Ok(ConnectionState::EncodeTlsData(alert)) =
                            self.tls.process_tls_records(&mut records[used..]).state
                    {
                        encode(alert, &mut self.unsent)?;
                    }
                    return Err(io::Error::new(io::ErrorKind::InvalidData, error));
                }
                Ok(ConnectionState::EncodeTlsData(data)) => encode(data, &mut self.unsent)?,
                Ok(ConnectionState::TransmitTlsData(data)) => data.done(),
                Ok(ConnectionState::ReadTraffic(mut traffic)) => {
                    while let Some(record) = traffic.next_record() {
                        let record = record.map_err(io::Error::other)?;
                        used += record.discard;
                        self.unread.extend_from_slice(record.payload);
                    }
                }
                Ok(ConnectionState::PeerClosed) => self.has_peer_closed = true,
                Ok(ConnectionState::WriteTraffic(traffic)) => {
                    return encrypt(traffic, output, &mut self.unsent).map(|()| used);
                }
                Ok(_) if matches!(output, Output::Data(_)) => {
                    return Err(io::ErrorKind::NotConnected.into());
                }
                Ok(_) => return Ok(used),
            }
        }
    }
}

fn encode(mut data: EncodeTlsData<'_, ServerConnectionData>, out: &mut Buffer) -> io::Result<()> {
    append(out, 0, |space| match data.encode(space) {
        Err(EncodeError::InsufficientSize(needed)) => Ok(Err(needed)),
        encoded => encoded.map(Ok).map_err(io::Error::other),
    })
}

fn encrypt(
    mut traffic: WriteTraffic<'_, ServerConnectionData>,
    output: Output<'_>,
    out: &mut Buffer,
) -> io::Result<()> {
    let sized = |written| match written {
        Err(EncryptError::InsufficientSize(needed)) => Ok(Err(needed)),
        written => written.map(Ok).map_err(io::Error::other),
    };
    match output {
        Output::Nothing => Ok(()),
        Output::Data(bytes) => {
            append(out, bytes.len() + RECORD_OVERHEAD, |space| sized(traffic.encrypt(bytes, space)))
        }
        Output::CloseNotify => append(out, 0, |space| sized(traffic.queue_close_notify(space))),
    }
}

/// Has `write` add to `out`, with more room than `guess` if it asks for that.
fn append(
    out: &mut Buffer,
    guess: usize,
    mut write: impl FnMut(&mut [u8]) -> io::Result<Result<usize, InsufficientSizeError>>,
) -> io::Result<()> {
    let (start, mut room) = (out.len(), guess);
    loop {
        out.resize(start + room, 0);
        let written = write(&mut out[start..]);
        out.truncate(start + if let Ok(Ok(length)) = written { length } else { 0 });
        match written? {
            Ok(_) => return Ok(()),
            Err(needed) => room = needed.required_size,
        }
    }
}

impl AsyncRead for TlsStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.unread.is_empty() && !self.has_peer_closed {
            ready!(self.poll_receive(cx))?;
        }
        let length = self.unread.len().min(buffer.remaining());
        buffer.put_slice(&self.unread[..length]);
        consume(&mut self.unread, length);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for TlsStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.poll_send(cx))?;
        let bytes = &bytes[..bytes.len().min(RECORD_BYTES)];
        self.advance(&mut [], Output::Data(bytes))?;
        // What the socket will not take now is left for the next write or flush.
        let _ = self.poll_send(cx)?;
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_send(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !mem::replace(&mut self.has_closed, true) {
            self.advance(&mut [], Output::CloseNotify)?;
        }
        ready!(self.poll_send(cx))?;
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use rustls::{ClientConfig, RootCertStore};
    use tokio::{io::AsyncWriteExt, net::TcpListener};
    use tokio_rustls::{TlsConnector, client};

    use super::*;
    use crate::{crypto, net::Tls};

    async fn sockets() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let caller = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        (caller, listener.accept().await.unwrap().0)
    }

    /// The client has sent one byte, in records of at most `fragment` bytes.
    async fn connect(fragment: Option<usize>) -> (client::TlsStream<TcpStream>, TlsStream) {
        let ((caller, socket), pair) = (sockets().await, Tls::generate().unwrap());
        let mut roots = RootCertStore::empty();
        roots.add(pair.certificate.clone().into()).unwrap();
        let mut config = ClientConfig::builder_with_provider(crypto::provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.max_fragment_size = fragment;
        let tls = Tls::from_key_pair(pair).unwrap();
        let client = async {
            let name = crypto::CERTIFICATE_NAME.try_into().unwrap();
            let mut client =
                TlsConnector::from(Arc::new(config)).connect(name, caller).await.unwrap();
            client.write_all(b"!").await.unwrap();
            client
        };
        let server = async {
            let mut server =
                TlsStream::accept(socket, |hello| tls.config_for(hello)).await.unwrap();
            assert_eq!(server.peek().await.unwrap(), Some(b'!'));
            assert_eq!(server.read_u8().await.unwrap(), b'!');
            server
        };
        tokio::join!(client, server)
    }

    #[tokio::test]
    async fn megabytes_go_both_ways_at_once_across_a_change_of_keys_and_leave_no_buffer() {
        for (fragment, length) in [(None, 4_000_000), (Some(32), 50_000)] {
            let (mut client, mut server) = connect(fragment).await;
            client.get_mut().1.refresh_traffic_keys().unwrap();
            let (sent, mut echoed) =
                (Vec::from_iter((0..length).map(|n| (n % 251) as u8)), Vec::new());
            let (mut from_server, mut to_server) = tokio::io::split(client);
            let send = async {
                to_server.write_all(&sent).await?;
                to_server.shutdown().await
            };
            let echo = async {
                let (mut source, mut sink) = tokio::io::split(&mut server);
                tokio::io::copy(&mut source, &mut sink).await?;
                sink.shutdown().await
            };
            tokio::try_join!(send, echo, from_server.read_to_end(&mut echoed)).unwrap();
            assert!(echoed == sent, "{} of {length} bytes came back", echoed.len());
            assert!(!server.unread.spilled() && !server.unsent.spilled());
            assert_eq!(server.unfinished.capacity(), 0);
        }
    }

    #[tokio::test]
    async fn a_forged_record_gets_an_alert_and_nothing_more_is_sent() {
        let (mut client, mut server) = connect(None).await;
        let forged = [&[23, 3, 3, 0, 32][..], &[0; 32]].concat();
        client.get_mut().0.write_all(&forged).await.unwrap();
        assert_eq!(server.read_u8().await.unwrap_err().kind(), io::ErrorKind::InvalidData);
        assert!(server.write_all(b"secret").await.is_err());
        assert!(client.read_u8().await.unwrap_err().to_string().contains("BadRecordMac"));
    }

    #[tokio::test]
    async fn a_line_that_is_cut_is_not_taken_for_a_tidy_end() {
        let (client, mut server) = connect(None).await;
        drop(client);
        assert!(server.read_to_end(&mut Vec::new()).await.is_err());
    }

    #[tokio::test]
    async fn a_hello_that_cannot_be_read_gets_an_alert() {
        const ALERT: u8 = 21;
        let ((mut caller, socket), tls) =
            (sockets().await, Tls::from_key_pair(Tls::generate().unwrap()).unwrap());
        caller.write_all(&[22, 3, 1, 0, 5, 1, 0, 0, 1, 0]).await.unwrap();
        assert!(TlsStream::accept(socket, |hello| tls.config_for(hello)).await.is_err());
        assert_eq!(caller.read_u8().await.unwrap(), ALERT);
    }
}
