//! A lean client, plain or over TLS. Unless it says otherwise, a refusal is a failure.

use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use bytes::BytesMut;
use futures::StreamExt;
use portside_protocol::{
    Call, Encoding, Event, Hello, Refusal, Reply, Request, ServerMessage, VERSION,
    carrier::{Carrier, Reader},
    websocket::{Incoming, Role, SOCKET_PATH},
};
use portside_rules::Bytes32;
use serde::Serialize;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
};
use tokio_rustls::TlsConnector;
use tokio_tungstenite::client_async;
use tokio_util::{codec::FramedRead, either::Either};

use super::{CALLERS_AT_ONCE, Http, patiently, run_all};

/// Requests count from 1.
const HEARTBEAT_ID: u64 = 0;
const PIPELINED_ID: u64 = u32::MAX as u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transport {
    Plain,
    Tls,
    /// Plain, in JSON.
    Json,
    /// The same over a WebSocket, as a browser speaks.
    WebSocket,
    /// As a browser speaks to a public server.
    WebSocketTls,
}

impl Transport {
    fn encoding(self) -> Encoding {
        if matches!(self, Self::Plain | Self::Tls) { Encoding::Bincode } else { Encoding::Json }
    }

    fn carrier(self) -> Carrier {
        match self {
            Self::WebSocket | Self::WebSocketTls => Carrier::WebSocket(Role::Client),
            Self::Plain | Self::Tls | Self::Json => Carrier::Stream(self.encoding()),
        }
    }

    pub(super) fn has_tls(self) -> bool {
        matches!(self, Self::Tls | Self::WebSocketTls)
    }

    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Tls => "tls",
            Self::Json => "json",
            Self::WebSocket => "websocket",
            Self::WebSocketTls => "websocket_tls",
        }
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Plain => "plain",
            Self::Tls => "TLS",
            Self::Json => "JSON",
            Self::WebSocket => "WebSocket",
            Self::WebSocketTls => "WebSocket and TLS",
        })
    }
}

pub(crate) async fn dial(address: SocketAddr) -> Result<TcpStream> {
    dial_from(None, address).await
}

pub(super) async fn dial_from(source: Option<Ipv4Addr>, address: SocketAddr) -> Result<TcpStream> {
    let socket = TcpSocket::new_v4()?;
    if let Some(source) = source {
        socket.bind((source, 0).into())?;
    }
    let stream = socket.connect(address).await.context("cannot connect")?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin {}

impl<S: AsyncRead + AsyncWrite + Unpin> Stream for S {}

/// A connection that carries whole frames.
pub(crate) struct Wire(FramedRead<Box<dyn Stream>, Reader>);

impl Wire {
    pub(crate) fn new(stream: impl Stream + 'static) -> Self {
        Self::over(Carrier::Stream(Encoding::Bincode), stream)
    }

    fn over(carrier: Carrier, stream: impl Stream + 'static) -> Self {
        const USUAL_BYTES: usize = 256;
        Self(FramedRead::with_capacity(Box::new(stream), carrier.reader(), USUAL_BYTES))
    }

    pub(crate) async fn write(&mut self, frame: &[u8]) -> Result<()> {
        self.0.get_mut().write_all(frame).await.context("the server hung up")?;
        Ok(self.0.get_mut().flush().await?)
    }

    pub(crate) async fn read(&mut self) -> Result<BytesMut> {
        match self.0.next().await.context("the server hung up")?? {
            Incoming::Message(payload) => Ok(payload),
            Incoming::Ping(_) => bail!("the server sent a WebSocket's ping"),
        }
    }
}

/// The way in to one server.
#[derive(Clone)]
pub(crate) struct Door {
    pub(super) address: SocketAddr,
    pub(super) transport: Transport,
    pub(super) tls: Option<TlsConnector>,
    pub(super) source: Option<Ipv4Addr>,
    pub(super) is_bot: bool,
}

impl Door {
    /// The same server, dialled from the loopback address with this number.
    pub(crate) fn at_source(&self, number: u16) -> Self {
        let [high, low] = number.to_be_bytes();
        Self { source: Some(Ipv4Addr::new(127, 1, high, low)), ..self.clone() }
    }

    /// The same server, as a browser reaches it.
    pub(crate) fn for_browser(&self) -> Self {
        Self { transport: Transport::WebSocket, tls: None, ..self.clone() }
    }

    /// The same server, for players who say that they are bots.
    pub(crate) fn for_bots(&self) -> Self {
        Self { is_bot: true, ..self.clone() }
    }

    pub(crate) fn http(&self) -> Http {
        Http::from_source(self.source, self.address)
    }

    pub(crate) async fn open_websocket(&self) -> Result<impl Stream + use<>> {
        let url = format!("ws://{}/{SOCKET_PATH}", self.address);
        Ok(client_async(url, self.open().await?).await?.0.into_inner())
    }

    async fn open(&self) -> Result<impl Stream + use<>> {
        let stream = dial_from(self.source, self.address).await?;
        Ok(match &self.tls {
            Some(tls) => {
                Either::Right(Box::new(tls.connect("portside".try_into()?, stream).await?))
            }
            None => Either::Left(stream),
        })
    }

    pub(crate) fn hello(&self, name: &str) -> Result<Hello> {
        Ok(Hello {
            version: VERSION,
            name: name.parse()?,
            secret: Bytes32::sha256(name),
            bot: self.is_bot,
            instance: 0,
            take_over: false,
        })
    }

    /// Connects as `name`, and returns the snapshot of where that player is.
    pub(crate) async fn enter(self, name: String) -> Result<(Client, Event)> {
        let encoding = self.transport.encoding();
        let carrier = self.transport.carrier();
        let wire = match carrier {
            Carrier::WebSocket(_) => Wire::over(carrier, self.open_websocket().await?),
            Carrier::Stream(_) => Wire::over(carrier, self.open().await?),
        };
        let mut client = Client {
            wire,
            carrier,
            encoding,
            heard_bytes: 0,
            frame: Vec::new(),
            last_id: HEARTBEAT_ID,
        };
        client.write(&self.hello(&name)?).await?;
        let snapshot = client.event(|event| event.is_snapshot().then_some(event)).await?;
        Ok((client, snapshot))
    }

    /// Connects `count` players. The same `family` gives the same players again.
    pub(crate) async fn enter_all(
        &self,
        family: &str,
        count: usize,
    ) -> Result<Vec<(Client, Event)>> {
        let arrivals = (0..count).map(|number| self.clone().enter(format!("{family}-{number}")));
        run_all(CALLERS_AT_ONCE, arrivals).await
    }
}

pub(crate) struct Pipeline {
    frames: Vec<u8>,
    requests: usize,
}

pub(crate) struct Client {
    wire: Wire,
    carrier: Carrier,
    encoding: Encoding,
    /// In all the messages so far, with the headers that a WebSocket gives them.
    pub(crate) heard_bytes: usize,
    frame: Vec<u8>,
    last_id: u64,
}

impl Client {
    /// Sends a request without waiting for its reply.
    pub(crate) async fn send(&mut self, request: impl Into<Request>) -> Result<()> {
        self.last_id += 1;
        self.write(&Call { id: self.last_id, request: request.into() }).await
    }

    /// Skips to the reply to the last request.
    pub(crate) async fn reply(&mut self) -> Result<Reply> {
        loop {
            match self.next().await? {
                ServerMessage::Reply { id, reply } if id == self.last_id => return Ok(reply),
                _ => {}
            }
        }
    }

    /// Skips to the first event that `pick` wants.
    pub(crate) async fn event<T>(&mut self, pick: impl Fn(Event) -> Option<T>) -> Result<T> {
        loop {
            if let ServerMessage::Event(event) = self.next().await?
                && let Some(picked) = pick(event)
            {
                return Ok(picked);
            }
        }
    }

    pub(crate) async fn call(&mut self, request: impl Into<Request>) -> Result<Reply> {
        self.send(request).await?;
        patiently(self.reply()).await
    }

    /// How long a request takes to be answered.
    pub(crate) async fn time(&mut self, request: impl Into<Request>) -> Result<Duration> {
        let asked = Instant::now();
        self.call(request).await?;
        Ok(asked.elapsed())
    }

    /// Encodes requests beforehand, so that sending them costs the generator little.
    pub(crate) fn prepare(&self, requests: Vec<Request>) -> Pipeline {
        let mut pipeline = Pipeline { frames: Vec::new(), requests: requests.len() };
        for request in requests {
            self.carrier.encode(
                self.encoding,
                &Call { id: PIPELINED_ID, request },
                &mut pipeline.frames,
            );
        }
        pipeline
    }

    /// Sends them in one write, and passes on the answer to each.
    pub(crate) async fn pipeline(
        &mut self,
        pipeline: &Pipeline,
        mut answered: impl FnMut(Result<Reply, Refusal>),
    ) -> Result<()> {
        let mut unanswered = pipeline.requests;
        self.wire.write(&pipeline.frames).await?;
        while unanswered > 0 {
            match self.next_or_refusal().await? {
                ServerMessage::Reply { id: PIPELINED_ID, reply } => answered(Ok(reply)),
                ServerMessage::Refused { id: PIPELINED_ID, refusal } => answered(Err(refusal)),
                _ => continue,
            }
            unanswered -= 1;
        }
        Ok(())
    }

    /// Reads whatever comes, and returns why that ended.
    pub(crate) async fn listen(&mut self) -> anyhow::Error {
        loop {
            if let Err(error) = self.next_or_refusal().await {
                return error;
            }
        }
    }

    async fn next(&mut self) -> Result<ServerMessage> {
        match self.next_or_refusal().await? {
            ServerMessage::Refused { refusal, .. } => bail!("the server refused: {refusal}"),
            message => Ok(message),
        }
    }

    async fn next_or_refusal(&mut self) -> Result<ServerMessage> {
        loop {
            let payload = self.wire.read().await?;
            self.heard_bytes += payload.len() + if payload.len() < 126 { 2 } else { 4 };
            match self.encoding.decode(&payload)? {
                ServerMessage::Goodbye(refusal) => bail!("the server said goodbye: {refusal}"),
                ServerMessage::Ping {} => {
                    self.write(&Call { id: HEARTBEAT_ID, request: Request::Ping }).await?
                }
                message => return Ok(message),
            }
        }
    }

    async fn write(&mut self, message: &impl Serialize) -> Result<()> {
        self.frame.clear();
        self.carrier.encode(self.encoding, message, &mut self.frame);
        self.wire.write(&self.frame).await
    }
}
