//! A welcomed connection: requests in, heartbeats, and a tidy end.
//!
//! A request is carried out only once the one before it has been answered. So a query sees the
//! connection's own changes, sending ahead gains no larger share of the server, and whatever a
//! caller sends ahead waits in its own socket.

use std::{future::poll_fn, sync::Arc};

use portside_engine::common::{cache::prefetch, ids::ConnectionId};
use portside_protocol::{Encoding, Refusal, Reply, Request, ServerMessage};
use tokio::{
    task::{coop, yield_now},
    time::sleep,
};

use super::{
    frames::Frames,
    heartbeat::{Heartbeat, LastHeard},
    limits::Permit,
    outbox::Outbox,
};
use crate::runtime::{
    Runtime,
    caller::{Caller, Decoded, Work},
};

/// A socket's place in delivery, until it is dropped.
pub(super) struct Attachment {
    pub(super) runtime: Arc<Runtime>,
    pub(super) id: ConnectionId,
    pub(super) outbox: Arc<Outbox>,
    encoding: Encoding,
}

impl Attachment {
    pub(super) fn new(runtime: Arc<Runtime>, encoding: Encoding, outbox: Arc<Outbox>) -> Self {
        Self { id: runtime.delivery.attach(encoding, outbox.clone()), runtime, outbox, encoding }
    }

    fn send_now(&self, message: &ServerMessage) {
        self.outbox.send_now(self.encoding, message);
    }
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.runtime.delivery.detach(self.id);
    }
}

pub(super) struct Connection {
    pub(super) caller: Caller,
    pub(super) socket: Attachment,
    pub(super) frames: Frames,
    pub(super) _permit: Option<Permit>,
}

impl Connection {
    /// Whenever it wakes, it first asks for all that a read will touch.
    pub(super) fn serve(mut self) -> impl Future<Output = ()> {
        let socket = self.socket.outbox.socket;
        let mut serving = Box::pin(async move {
            let goodbye = self.talk().await;
            Box::pin(self.close(goodbye)).await;
        });
        poll_fn(move |cx| {
            prefetch(&*serving);
            socket.prefetch();
            serving.as_mut().poll(cx)
        })
    }

    /// Returns what to say before closing, if anything can still be said.
    async fn talk(&mut self) -> Option<Refusal> {
        let (heard, peer) = (LastHeard::new(), self.caller.peer().clone());
        let Attachment { runtime, outbox, encoding, .. } = &self.socket;
        let (node, encoding) = (&*runtime.node, *encoding);
        let ping_after = node.config().silence() / 3;
        let heartbeat = Heartbeat { node, outbox, encoding, heard: &heard, ping_after };
        tokio::select! {
            biased;
            goodbye = read_requests(&mut self.caller, &mut self.frames, &self.socket, &heard) => goodbye,
            goodbye = outbox.goodbye() => goodbye,
            goodbye = heartbeat.keep(|| peer.is_dismissed()) => Some(goodbye),
        }
    }

    async fn close(self, goodbye: Option<Refusal>) {
        let Self { caller, socket, frames, _permit } = self;
        caller.close(goodbye);
        socket.outbox.part(frames.into_source()).await;
    }
}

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
        let before_read = || {
            prefetch(&*socket.outbox);
            caller.prefetch();
        };
        let frame = frames.next(&socket.outbox, before_read).await;
        let payload = match frame {
            Ok(_) if caller.peer().is_dismissed() => return None,
            Ok(payload) => payload?,
            Err(error) => return error.goodbye(),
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
        } else if frames.has_more() {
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
            () = socket.runtime.wakeups.until_stalled() => stall.check()?,
        }
    }
}
