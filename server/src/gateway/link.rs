//! A hosted console's connection to the engine. It never reconnects: it ends with its server.

use std::time::Duration;

use futures::{StreamExt, channel};
use portside_console::{ServerLink, Update};
use portside_protocol::{Call, Code, Event, Framing, Refusal, Request, ServerMessage, Welcome};
use tokio::{
    io::{AsyncWriteExt, DuplexStream},
    sync::mpsc,
    time::sleep,
};
use tokio_util::codec::FramedRead;

use crate::net::HOSTED;

/// Updates that may wait while the console is busy. Any more wait in the connection's outbox.
const WAITING_UPDATES: usize = 32;
const HEARTBEAT_ID: u64 = 0;
/// A console has one request open at a time, so they can share an id.
const REQUEST_ID: u64 = 1;

pub(super) struct HostedLink {
    /// This kind of channel takes a fifth of the memory of tokio's, but cannot say how full it is.
    requests: channel::mpsc::UnboundedSender<Request>,
    /// Boxed, since this kind keeps room for 32 of whatever it carries.
    updates: mpsc::Receiver<Box<Result<Update, Refusal>>>,
}

/// The stream's end of a [`HostedLink`].
pub(super) struct Relay {
    frames: FramedRead<DuplexStream, Framing>,
    requests: channel::mpsc::UnboundedReceiver<Request>,
    updates: mpsc::Sender<Box<Result<Update, Refusal>>>,
    /// How long to wait before trying again when the rate limit is met.
    per_request: Duration,
}

/// A connection that has been welcomed.
pub(super) struct Connected {
    pub(super) link: HostedLink,
    pub(super) relay: Box<Relay>,
    pub(super) welcome: Welcome,
    pub(super) snapshot: Event,
}

fn closed() -> Refusal {
    Code::Internal.because("the connection closed")
}

impl Connected {
    pub(super) async fn new(stream: DuplexStream) -> Result<Box<Self>, Refusal> {
        let (request_sender, requests) = channel::mpsc::unbounded();
        let (updates, update_receiver) = mpsc::channel(WAITING_UPDATES);
        let frames = Framing::read(stream, HOSTED);
        let mut relay = Box::new(Relay { frames, requests, updates, per_request: Duration::ZERO });
        let ServerMessage::Welcome(welcome) = read(&mut relay.frames).await? else {
            return Err(closed());
        };
        relay.per_request = Duration::from_secs(1) / welcome.limits.requests_per_second.max(1);
        let snapshot = loop {
            if let ServerMessage::Event(event) = read(&mut relay.frames).await?
                && event.is_snapshot()
            {
                break event;
            }
        };
        let link = HostedLink { requests: request_sender, updates: update_receiver };
        Ok(Box::new(Self { link, relay, welcome, snapshot }))
    }
}

async fn read(frames: &mut FramedRead<DuplexStream, Framing>) -> Result<ServerMessage, Refusal> {
    loop {
        let payload = frames.next().await.and_then(Result::ok).ok_or_else(closed)?;
        match ServerMessage::from_bincode(&payload)
            .map_err(|error| Code::Internal.because(error))?
        {
            Some(ServerMessage::Goodbye(refusal)) => return Err(refusal),
            Some(message) => return Ok(message),
            // Like any client, it ignores an event that it does not know.
            None => {}
        }
    }
}

impl Relay {
    /// Runs until the link is dropped, or has been told why the connection ended.
    pub(super) async fn run(mut self: Box<Self>) {
        if let Err(goodbye) = self.relay().await {
            let _ = self.updates.send(Box::new(Err(goodbye))).await;
        }
    }

    async fn relay(&mut self) -> Result<(), Refusal> {
        let mut open_request = None;
        loop {
            let message = tokio::select! {
                message = read(&mut self.frames) => message?,
                request = self.requests.next(), if open_request.is_none() => {
                    let Some(request) = request else { return Ok(()) };
                    self.write(REQUEST_ID, open_request.insert(request)).await;
                    continue;
                }
            };
            let update = match (message, &open_request) {
                (ServerMessage::Event(event), _) => Update::Event(event),
                (ServerMessage::Reply { id: REQUEST_ID, reply }, _) => Update::Answer(Ok(reply)),
                (ServerMessage::Refused { id: REQUEST_ID, refusal }, Some(request)) => {
                    if refusal.code != Code::RateLimited {
                        Update::Answer(Err(refusal))
                    } else {
                        sleep(self.per_request).await;
                        self.write(REQUEST_ID, request).await;
                        continue;
                    }
                }
                (ServerMessage::Ping {}, None) => {
                    self.write(HEARTBEAT_ID, &Request::Ping).await;
                    continue;
                }
                _ => continue,
            };
            open_request.take_if(|_| matches!(update, Update::Answer(_)));
            if self.updates.send(Box::new(Ok(update))).await.is_err() {
                return Ok(());
            }
        }
    }

    async fn write(&mut self, id: u64, request: &Request) {
        let mut frame = Vec::new();
        HOSTED.encode(&Call { id, request: request.clone() }, &mut frame);
        // If the engine has hung up, its goodbye is still to be read.
        let _ = self.frames.get_mut().write_all(&frame).await;
    }
}

impl ServerLink for HostedLink {
    type Error = Refusal;

    fn send(&self, request: Request) {
        // If the relay has ended, `next` says why.
        let _ = self.requests.unbounded_send(request);
    }

    async fn next(&mut self) -> Result<Update, Refusal> {
        *self.updates.recv().await.ok_or_else(closed)?
    }

    fn backlog(&self) -> usize {
        self.updates.len()
    }
}
