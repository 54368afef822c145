//! One connection's requests: limits first, then on to the hall or a room.

use std::sync::Arc;

use portside_protocol::{Call, Code, Refusal, Reply, Request, ServerMessage, hall};

use super::Engine;
use crate::{
    ids::RoomId,
    peer::Peer,
    rate::{Bucket, Rate},
    rooms::{SharedRoom, misplaced},
    services::Cx,
};

/// Also for challenges and requests to watch, which put a line on someone's screen.
const CHAT: Rate = Rate { per_second: 2.0, burst: 10.0 };
/// How many bursts of refused requests a connection may send before it is closed.
const FLOOD_BURSTS: f64 = 20.0;

pub(crate) struct Session {
    pub(crate) peer: Arc<Peer>,
    /// The room last used, so that a move need not lock the hall to find it.
    room: Option<(RoomId, SharedRoom)>,
    requests: Bucket,
    excess: Bucket,
    chat: Bucket,
}

/// What the connection must do after a frame.
pub(crate) enum Flow {
    Continue,
    /// Answer this from the store.
    Query(u64, hall::Query),
    Close(Refusal),
}

impl Session {
    pub(crate) fn new(peer: Arc<Peer>) -> Self {
        Self {
            peer,
            room: None,
            requests: Bucket::default(),
            excess: Bucket::default(),
            chat: Bucket::default(),
        }
    }

    /// Handles one frame. Its one reply is queued or sent, unless the flow is a query.
    pub(crate) fn receive(&mut self, engine: &Engine, payload: &[u8], cx: &mut Cx<'_>) -> Flow {
        cx.services.metrics.requests.inc();
        let call = self.peer.encoding.decode_call(payload);
        let id = call.as_ref().map_or_else(|&(id, _)| id, |call| call.id);
        let rate = cx.services.config.request_rate();
        if !self.requests.take(rate, cx.now) {
            let cause = format!(
                "too many requests: the limit is {} a second (requests_per_second)",
                rate.per_second
            );
            if !self.excess.take(Rate { burst: rate.burst * FLOOD_BURSTS, ..rate }, cx.now) {
                return Flow::Close(Code::Limit.because(cause));
            }
            self.answer(id, Err(Code::RateLimited.because(cause)), cx);
            return Flow::Continue;
        }
        match call {
            Ok(Call { request: Request::Ping, .. }) => {
                self.peer.send_now(&ServerMessage::Reply { id, reply: Reply::Done })
            }
            Ok(Call { request, .. }) => match (self.admit(&request, cx), request) {
                (Ok(()), Request::Records(query)) => return Flow::Query(id, query),
                (Ok(()), request) => self.route(engine, id, request, cx),
                (Err(refusal), _) => self.answer(id, Err(refusal), cx),
            },
            Err((_, refusal)) => self.answer(id, Err(refusal), cx),
        }
        Flow::Continue
    }

    /// Sends an answer that tells of nothing uncommitted. It keeps its place behind earlier
    /// replies, unless those are held by a stalled store.
    pub(crate) fn answer(&self, id: u64, answer: Result<Reply, Refusal>, cx: &Cx<'_>) {
        match answer {
            answer if cx.services.journal.check().is_ok() => {
                cx.services.journal.queue(|step| step.answer(&self.peer, id, answer))
            }
            Ok(reply) => self.peer.send_now(&ServerMessage::Reply { id, reply }),
            Err(refusal) => {
                cx.services.metrics.count_refusal(refusal.code);
                self.peer.send_now(&ServerMessage::Refused { id, refusal });
            }
        }
    }

    fn admit(&mut self, request: &Request, cx: &Cx<'_>) -> Result<(), Refusal> {
        if !matches!(request, Request::Records(_)) {
            cx.services.journal.check()?;
        }
        if self.peer.is_muted() && speaks(request) {
            return Err(Code::Muted.because("the operator has muted you"));
        }
        let is_chatty = matches!(
            request,
            Request::Say(_)
                | Request::Hall(hall::Request::Challenge { .. } | hall::Request::Watch { .. })
        );
        if is_chatty && !self.chat.take(CHAT, cx.now) {
            return Err(
                Code::Limit.because("slow down: the chat limit is 2 a second, in bursts of 10")
            );
        }
        Ok(())
    }

    fn route(&mut self, engine: &Engine, id: u64, request: Request, cx: &mut Cx<'_>) {
        if !matches!(request, Request::Hall(_)) {
            let here = self.peer.room();
            if self.room.as_ref().map(|&(cached, _)| cached) != here {
                self.room = here.and_then(|here| Some((here, engine.room(here)?)));
            }
            if let Some((here, room)) = &self.room {
                return engine.in_room(*here, room, cx, |room, cx| {
                    room.request(&self.peer, id, request, cx)
                });
            }
        }
        self.room = None;
        let mut hall = engine.hall.lock();
        if self.peer.is_dismissed() {
            return;
        }
        let answer = match request {
            Request::Hall(request) => hall.request(&self.peer, request, cx),
            Request::Say(text) => {
                hall.say(&self.peer, text, cx);
                Ok(Reply::Done)
            }
            request => Err(misplaced(&request)),
        };
        cx.services.journal.queue(|step| step.answer(&self.peer, id, answer));
    }
}

/// Whether a request puts the player's own words before others, or prepares to.
fn speaks(request: &Request) -> bool {
    use portside_protocol::village::Request::{Check, Create, Edit, Import};
    matches!(
        request,
        Request::Say(_)
            | Request::Village(Check { .. } | Create { .. } | Edit { .. } | Import { .. })
    )
}
