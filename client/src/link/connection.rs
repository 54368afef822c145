//! One connection, from dialling to its end.

use std::{io, net::SocketAddr, pin::pin, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use portside_protocol::{
    Address, Call, Encoding, Event, FrameError, Hello, Request, ServerMessage, Welcome,
    carrier::{Carrier, Reader},
    websocket::{Incoming, Role, SOCKET_PATH},
};
use serde::Serialize;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpStream, lookup_host},
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_rustls::client::TlsStream;
use tokio_tungstenite::{client_async, tungstenite};
use tokio_util::codec::FramedRead;

use super::{CertificateProblem, LinkError, Proof, tls};

/// For each of reaching the server, securing the line, and being welcomed.
const STEP_TIME: Duration = Duration::from_secs(10);
/// The head start that each address of a name gets over the next.
const STAGGER: Duration = Duration::from_millis(200);
/// For securing the line, while the name has other addresses. A node of a cluster that has frozen
/// still accepts connections.
const TIME_BEFORE_NEXT: Duration = Duration::from_secs(3);
/// Requests count from 1, which leaves 0 for heartbeats.
const HEARTBEAT_ID: u64 = 0;

type Secured = TlsStream<TcpStream>;

/// A secured line to a server that has been told nothing yet.
#[derive(Debug)]
pub struct Dialled {
    stream: Secured,
    carrier: Carrier,
    proof: Proof,
    is_loopback: bool,
}

async fn reach(candidates: &[SocketAddr]) -> io::Result<(TcpStream, SocketAddr)> {
    let attempt = |(turn, candidate): (u32, SocketAddr)| async move {
        if turn > 0 {
            sleep(STAGGER * turn).await;
        }
        Ok((TcpStream::connect(candidate).await?, candidate))
    };
    let mut attempts: FuturesUnordered<_> =
        (0..).zip(candidates.iter().copied()).map(attempt).collect();
    let mut outcome = Err(io::Error::other("the name has no address"));
    while outcome.is_err()
        && let Some(next) = attempts.next().await
    {
        outcome = next;
    }
    outcome
}

async fn in_time<T>(step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(STEP_TIME, step).await.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
}

/// An `https://` link promises what a browser would check, so no key is trusted on first use.
async fn open_socket(
    address: &Address,
    stream: Secured,
    proof: Proof,
) -> Result<Secured, LinkError> {
    if !proof.is_vouched_for {
        let problem = proof.problem.unwrap_or(CertificateProblem::UnknownIssuer);
        return Err(LinkError::Certificate { address: address.clone(), problem });
    }
    let url = address.to_string().replacen("https", "wss", 1) + SOCKET_PATH;
    let opened = in_time(async {
        client_async(url, stream).await.map_err(|error| match error {
            tungstenite::Error::Http(answer) => {
                let words = String::from_utf8_lossy(answer.body().as_deref().unwrap_or_default());
                let cause =
                    words.strip_prefix("Error: ").map(|cause| format!(": {:.200}", cause.trim()));
                io::Error::other(format!(
                    "it answered {}{}",
                    answer.status(),
                    cause.unwrap_or_default()
                ))
            }
            error => io::Error::other(error),
        })
    });
    let (socket, _) =
        opened.await.map_err(|cause| LinkError::Stranger { address: address.clone(), cause })?;
    // The server never speaks first, so nothing has been read ahead.
    Ok(socket.into_inner())
}

impl Dialled {
    /// Connects to the first address of the host that answers, and starts TLS.
    pub async fn new(address: &Address) -> Result<Self, LinkError> {
        let unreachable = |cause| LinkError::Unreachable { address: address.clone(), cause };
        let found = in_time(lookup_host((address.host(), address.port()))).await;
        Self::to_any(address, found.map_err(unreachable)?.collect()).await
    }

    pub(super) async fn to_any(
        address: &Address,
        mut candidates: Vec<SocketAddr>,
    ) -> Result<Self, LinkError> {
        let unreachable = |cause| LinkError::Unreachable { address: address.clone(), cause };
        loop {
            let (stream, reached) = in_time(reach(&candidates)).await.map_err(unreachable)?;
            stream.set_nodelay(true).map_err(unreachable)?;
            candidates.retain(|&other| other != reached);
            let mut securing = pin!(in_time(tls::secure(stream, address)));
            let secured = match timeout(TIME_BEFORE_NEXT, &mut securing).await {
                Ok(secured) => secured,
                // A server that is only slow is not given up for an address that does not answer.
                Err(_)
                    if timeout(TIME_BEFORE_NEXT, reach(&candidates))
                        .await
                        .is_ok_and(|next| next.is_ok()) =>
                {
                    continue;
                }
                Err(_) => securing.await,
            };
            let (stream, proof) =
                secured.map_err(|cause| LinkError::Stranger { address: address.clone(), cause })?;
            let (stream, carrier) = if address.is_https() {
                (open_socket(address, stream, proof).await?, Carrier::WebSocket(Role::Client))
            } else {
                (stream, Carrier::Stream(Encoding::Bincode))
            };
            return Ok(Self {
                stream,
                carrier,
                proof,
                is_loopback: reached.ip().to_canonical().is_loopback(),
            });
        }
    }

    /// Who is at the other end. Judge this before trusting it with a secret.
    pub fn proof(&self) -> Proof {
        self.proof
    }

    /// Whether the other end is on this machine.
    pub fn is_loopback(&self) -> bool {
        self.is_loopback
    }

    /// Tests have only loopback, where keys are never pinned.
    #[cfg(test)]
    pub(super) fn pretend_remote(self) -> Self {
        Self { is_loopback: false, ..self }
    }

    #[cfg(test)]
    pub(super) fn pretend_certified(self, problem: Option<CertificateProblem>) -> Self {
        Self { proof: Proof { is_vouched_for: problem.is_none(), problem, ..self.proof }, ..self }
    }

    /// Sends a first message, and waits for its answer.
    pub(super) async fn open_with(
        self,
        message: &impl Serialize,
    ) -> Result<(Connection, ServerMessage), LinkError> {
        let mut connection = Connection {
            frames: FramedRead::new(self.stream, self.carrier.reader()),
            carrier: self.carrier,
            unsent: Vec::new(),
            last_id: HEARTBEAT_ID,
            silence: 3 * STEP_TIME,
            heard: Instant::now(),
            pings: 0,
        };
        self.carrier.encode(Encoding::Bincode, message, &mut connection.unsent);
        let answer =
            timeout(STEP_TIME, connection.next()).await.map_err(|_| LinkError::Silent)??;
        Ok((connection, answer))
    }

    /// Sends the hello, secret and all, and waits for the welcome.
    pub async fn greet(self, hello: &Hello) -> Result<(Connection, Welcome), LinkError> {
        let (mut connection, answer) = self.open_with(hello).await?;
        match answer {
            ServerMessage::Welcome(welcome) => {
                connection.silence =
                    Duration::from_secs(welcome.limits.silence_seconds.max(1).into());
                Ok((connection, welcome))
            }
            _ => Err(LinkError::Protocol("it sent no welcome".into())),
        }
    }
}

/// A welcomed connection. It keeps up the heartbeat while [`Self::next`] is being awaited.
#[derive(Debug)]
pub struct Connection {
    frames: FramedRead<Secured, Reader>,
    carrier: Carrier,
    unsent: Vec<u8>,
    last_id: u64,
    silence: Duration,
    heard: Instant,
    /// How many pings have gone out since anything was heard.
    pings: u32,
}

impl Connection {
    /// Queues a request and returns its id. It leaves when [`Self::next`] is awaited.
    pub fn send(&mut self, request: Request) -> u64 {
        self.last_id += 1;
        self.queue(self.last_id, request);
        self.last_id
    }

    pub(super) async fn first_snapshot(&mut self) -> Result<Event, LinkError> {
        let snapshot = async {
            loop {
                match self.next().await? {
                    ServerMessage::Event(event) if event.is_snapshot() => return Ok(event),
                    _ => {}
                }
            }
        };
        let late = format!(
            "it sent a welcome, and then no snapshot within {} seconds",
            STEP_TIME.as_secs()
        );
        timeout(STEP_TIME, snapshot).await.unwrap_or(Err(LinkError::Protocol(late)))
    }

    fn queue(&mut self, id: u64, request: Request) {
        self.carrier.encode(Encoding::Bincode, &Call { id, request }, &mut self.unsent);
    }

    /// The next reply, refusal or event. A goodbye comes as an error. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Result<ServerMessage, LinkError> {
        loop {
            // If the line has closed, what the server said before that is still to be read.
            if timeout_at(self.heard + self.silence, self.flush())
                .await
                .is_ok_and(|sent| sent.is_err())
            {
                self.unsent.clear();
            }
            let Ok(frame) =
                timeout_at(self.heard + self.silence / 3 * (self.pings + 1), self.frames.next())
                    .await
            else {
                self.pings += 1;
                if self.pings == 3 {
                    return Err(LinkError::Silent);
                }
                self.queue(HEARTBEAT_ID, Request::Ping);
                continue;
            };
            (self.heard, self.pings) = (Instant::now(), 0);
            let payload = match frame {
                Some(Ok(Incoming::Message(payload))) => payload,
                Some(Ok(Incoming::Ping(payload))) => {
                    self.carrier.pong(&payload, &mut self.unsent);
                    continue;
                }
                Some(Err(error @ FrameError::TooLarge)) => {
                    return Err(LinkError::Protocol(error.to_string()));
                }
                _ => return Err(LinkError::Closed),
            };
            let message = ServerMessage::from_bincode(&payload)
                .map_err(|error| LinkError::Protocol(error.to_string()))?;
            let Some(message) = message else { continue };
            match message {
                ServerMessage::Goodbye(refusal) => return Err(refusal.into()),
                ServerMessage::Ping {} => self.queue(HEARTBEAT_ID, Request::Ping),
                ServerMessage::Reply { id: HEARTBEAT_ID, .. }
                | ServerMessage::Refused { id: HEARTBEAT_ID, .. } => {}
                message => return Ok(message),
            }
        }
    }

    async fn flush(&mut self) -> io::Result<()> {
        let stream = self.frames.get_mut();
        while !self.unsent.is_empty() {
            match stream.write(&self.unsent).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => drop(self.unsent.drain(..written)),
            }
        }
        stream.flush().await
    }

    /// Hangs up, and waits a moment for the server to do the same, so that it knows.
    pub async fn close(mut self) {
        self.carrier.close(&mut self.unsent);
        let _ = timeout(Duration::from_millis(500), async {
            self.flush().await?;
            self.frames.get_mut().shutdown().await?;
            tokio::io::copy(self.frames.get_mut(), &mut tokio::io::sink()).await
        })
        .await;
    }
}
