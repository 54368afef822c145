//! A welcomed connection: requests in, heartbeats, and a tidy end.
//!
//! A request is carried out only once the one before it has been answered. So a query sees the
//! connection's own changes, sending ahead gains no larger share of the server, and whatever a
//! caller sends ahead waits in its own socket.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures::StreamExt;
use portside_protocol::{
    Code, Dialect, FrameError, Framing, Refusal, Reply, Request, ServerMessage,
};
use tokio::{
    task::{coop, yield_now},
    time::{sleep, sleep_until, timeout},
};
use tokio_util::codec::FramedRead;

use super::{
    limits::Permit,
    outbox::{End, Outbox},
    socket::{PARTING_TIME, Source, linger},
};
use crate::{
    common::{ids::ConnectionId, time::Moment},
    engine::peer::Peer,
    runtime::{
        Runtime,
        caller::{Caller, Decoded, Work},
        delivery::Mailbox,
    },
};

pub(super) type Frames = FramedRead<Source, Framing>;

/// A socket's place in delivery, until it is dropped.
pub(super) struct Attachment {
    pub(super) runtime: Arc<Runtime>,
    pub(super) id: ConnectionId,
    pub(super) outbox: Arc<Outbox>,
    dialect: Dialect,
}

impl Attachment {
    pub(super) fn new(runtime: Arc<Runtime>, dialect: Dialect, outbox: Outbox) -> Self {
        let outbox = Arc::new(outbox);
        Self { id: runtime.delivery.attach(dialect, outbox.clone()), runtime, outbox, dialect }
    }

    /// Sends a message ahead of the journal's queue. It must tell of no change.
    fn send_now(&self, message: &ServerMessage) {
        let mut frame = Vec::new();
        self.dialect.encode(message, &mut frame);
        self.outbox.deliver(&frame, 0);
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.runtime.delivery.detach(self.id);
    }
}

/// When the caller was last heard.
struct LastHeard(AtomicI64);

impl LastHeard {
    /// The caller is waiting for the server, so its silence does not count.
    const WAITING: i64 = i64::MAX;

    fn set(&self, at: Option<Moment>) {
        self.0.store(at.map_or(Self::WAITING, |at| at.0), Relaxed);
    }

    fn get(&self) -> Option<Moment> {
        Some(self.0.load(Relaxed)).filter(|&at| at != Self::WAITING).map(Moment)
    }
}

pub(super) struct Connection {
    pub(super) caller: Caller,
    pub(super) socket: Attachment,
    pub(super) frames: Frames,
    pub(super) _permit: Option<Permit>,
}

impl Connection {
    /// Takes a box, since an `async fn` would keep room for its argument twice.
    pub(super) async fn serve(mut self: Box<Self>) {
        let (heard, peer) = (LastHeard(LastHeard::WAITING.into()), self.caller.peer().clone());
        let goodbye = tokio::select! {
            biased;
            end = self.socket.outbox.ended() => {
                let limit = || Code::Limit.because("the limit is 1 MiB of unread output");
                (end == End::SlowReader).then(limit)
            }
            goodbye = read_requests(&mut self.caller, &mut self.frames, &self.socket, &heard) => {
                goodbye
            }
            goodbye = keep_heartbeat(&self.socket, &peer, &heard) => Some(goodbye),
        };
        Box::pin(self.close(goodbye)).await;
    }

    async fn close(self: Box<Self>, goodbye: Option<Refusal>) {
        let Self { caller, socket, frames, _permit } = *self;
        caller.close(goodbye);
        let end = timeout(PARTING_TIME, socket.outbox.ended()).await;
        if let (Some(sink), Ok(End::Closed)) = (socket.outbox.take_sink(), end) {
            linger(frames.into_inner(), sink).await;
        }
    }
}

/// Returns what to say before closing, if anything can still be said.
async fn read_requests(
    caller: &mut Caller,
    frames: &mut Frames,
    socket: &Attachment,
    heard: &LastHeard,
) -> Option<Refusal> {
    // The welcome is the first answer.
    let mut queued_answers: u32 = 1;
    caller.wait(|| socket.outbox.ready(queued_answers)).await;
    loop {
        heard.set(Some(caller.now()));
        let frame = frames.next().await?;
        caller.prefetch();
        let payload = match frame {
            Ok(_) if caller.peer().is_dismissed() => return None,
            Ok(payload) => payload,
            Err(error @ FrameError::TooLarge) => return Some(Code::TooLarge.because(error)),
            Err(FrameError::Io(_)) => return None,
        };
        heard.set(None);
        let work = match caller.decode(payload).await {
            Err(goodbye) => return Some(goodbye),
            Ok(Decoded { id, request: Ok(Request::Ping) }) => {
                socket.send_now(&ServerMessage::Reply { id, reply: Reply::Done });
                Work::Other
            }
            Ok(mut decoded) => {
                if !socket.outbox.is_ready(queued_answers)
                    && let Err(stalled) =
                        caller.wait(|| wait_for_turn(socket, queued_answers)).await
                {
                    decoded.request = Err(stalled);
                }
                let handled = caller.handle(decoded).await;
                match handled.send_now {
                    Some(answer) => socket.send_now(&answer),
                    None => queued_answers = queued_answers.wrapping_add(1),
                }
                handled.work
            }
        };
        let pause = caller.settle(work, || socket.outbox.take_answer_bytes());
        if !pause.is_zero() {
            caller.wait(|| sleep(pause)).await;
        } else if !frames.read_buffer().is_empty() {
            // Others have their turn before this connection's next.
            yield_now().await;
        }
        coop::consume_budget().await;
    }
}

/// A stall ends the wait with its cause. Even a query is then refused, as it would not see what
/// the request before it changed.
async fn wait_for_turn(socket: &Attachment, answers: u32) -> Result<(), Refusal> {
    let stall = &socket.runtime.services().stall;
    loop {
        tokio::select! {
            biased;
            () = socket.outbox.ready(answers) => return Ok(()),
            () = stall.until_stalled() => stall.check()?,
        }
    }
}

/// Pings a quiet caller. Returns the goodbye for one who has been silent for too long.
async fn keep_heartbeat(socket: &Attachment, peer: &Peer, heard: &LastHeard) -> Refusal {
    let runtime = &socket.runtime;
    let silence = Duration::from_secs(runtime.config().silence_seconds.into());
    // Set again only when it rings, so that a request costs no timer.
    let mut next_check = runtime.now() + silence / 3;
    loop {
        sleep_until(runtime.clock.instant(next_check)).await;
        let now = runtime.now();
        let resumed = runtime.services().stall.resumed_at();
        let silent_since = heard.get().map_or(now, |heard| heard.max(resumed));
        if now.since(silent_since) >= silence || peer.is_dismissed() {
            return Code::TimedOut.because(format_args!(
                "nothing was heard for {} seconds (silence_seconds)",
                silence.as_secs()
            ));
        }
        // One that is kept waiting is pinged too, or it would take the server for dead.
        let is_quiet = heard.get().is_none_or(|heard| now.since(heard) >= silence / 3);
        if is_quiet && socket.outbox.is_welcomed() {
            socket.send_now(&ServerMessage::Ping {});
        }
        let last_sign = if is_quiet { now } else { silent_since };
        next_check = (last_sign + silence / 3).min(silent_since + silence);
    }
}
