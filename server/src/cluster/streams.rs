//! What a front remembers of each connection, so that it outlives any leader.
//!
//! A driver reports what clients and the link do. After each report it sends
//! [`Streams::to_leader`] down the link, and carries out [`Streams::outputs`] in order.
//!
//! A stream has one unanswered call at most. So the leader needs no queue for it, and a lost link
//! leaves only that one in doubt.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use foldhash::fast::FixedState;
use portside_engine::peer::Gateway;
use portside_protocol::{Code, Encoding, Notice, Refusal, ServerMessage};

use super::frames::{self, StreamId, StreamLogin, ToFront, ToLeader};
use crate::runtime::login::LoginRequest;

/// Something to do to a client's socket.
#[derive(Debug)]
pub enum Output {
    /// Whole frames, of which so many are answers. The first answer is the welcome.
    Send(Bytes, u32),
    /// The login has failed, and nothing has been sent.
    Refuse(Refusal),
    Close,
}

#[derive(Default)]
pub struct Streams {
    pub to_leader: Vec<u8>,
    pub outputs: Vec<(StreamId, Output)>,
    /// The hasher is fixed so that a simulation repeats. No client chooses a key.
    streams: HashMap<StreamId, StreamState, FixedState>,
    last_id: u64,
    is_linked: bool,
    /// Why games are paused, if the clients have been told that they are.
    pause: Option<String>,
}

struct StreamState {
    opening: Box<StreamLogin>,
    encoding: Encoding,
    ticket: Vec<u8>,
    is_welcomed: bool,
    /// While there is a link, it has been sent.
    call: Option<Vec<u8>>,
    /// The leader has been asked to close it, with this goodbye.
    closing: Option<Option<Box<Refusal>>>,
}

fn is_repeatable(encoding: Encoding, call: &[u8]) -> bool {
    encoding.peek_call(call).is_some_and(|call| call.request.policy().is_repeatable)
}

impl StreamState {
    fn say(&self, message: &ServerMessage, answers: u32) -> Output {
        let mut frame = Vec::new();
        self.encoding.encode(message, &mut frame);
        Output::Send(frame.into(), answers)
    }
}

impl Streams {
    pub(super) fn len(&self) -> usize {
        self.streams.len()
    }

    pub fn is_linked(&self) -> bool {
        self.is_linked
    }

    pub fn pause(&self) -> Option<&str> {
        self.pause.as_deref()
    }

    pub fn open(&mut self, request: LoginRequest, encoding: Encoding) -> StreamId {
        self.last_id += 1;
        let (id, opening) = (StreamId(self.last_id), Box::new(StreamLogin { request, encoding }));
        self.send(&ToLeader::Open(id, opening.clone()), &[]);
        let stream = StreamState {
            opening,
            encoding,
            ticket: Vec::new(),
            is_welcomed: false,
            call: None,
            closing: None,
        };
        self.streams.insert(id, stream);
        id
    }

    /// The stream's welcome, and its last call's answer, must have been among the outputs.
    pub fn call(&mut self, id: StreamId, payload: &[u8]) {
        if let Some(stream) = self.streams.get_mut(&id).filter(|stream| stream.closing.is_none()) {
            stream.call = Some(payload.into());
            self.send(&ToLeader::Call(id), payload);
        }
    }

    /// Ends a stream, after all that the leader has queued for it and then `goodbye`.
    pub fn close(&mut self, id: StreamId, goodbye: Option<Refusal>) {
        if !self.is_linked {
            self.end(id, goodbye);
        } else if let Some(stream) =
            self.streams.get_mut(&id).filter(|stream| stream.closing.is_none())
        {
            stream.closing = Some(goodbye.clone().map(Box::new));
            self.send(&ToLeader::Close(id, goodbye), &[]);
        }
    }

    /// Ends a stream at once.
    pub fn end(&mut self, id: StreamId, goodbye: Option<Refusal>) {
        let Some(stream) = self.streams.remove(&id) else { return };
        if stream.closing.is_none() {
            self.send(&ToLeader::Close(id, goodbye.clone()), &[]);
        }
        if !stream.is_welcomed {
            let lost = || Code::Internal.because("the connection closed");
            return self.outputs.push((id, Output::Refuse(goodbye.unwrap_or_else(lost))));
        }
        let goodbye = goodbye.map(|goodbye| stream.say(&ServerMessage::Goodbye(goodbye), 0));
        self.outputs.extend(goodbye.into_iter().chain([Output::Close]).map(|output| (id, output)));
    }

    /// Closes up to `most` of the streams that are between calls.
    pub fn close_idle(&mut self, most: usize, goodbye: &Refusal) {
        for id in self.select(|stream| stream.call.is_none() && stream.closing.is_none()).take(most)
        {
            self.close(id, Some(goodbye.clone()));
        }
    }

    pub fn end_all(&mut self, goodbye: &Refusal) {
        for id in self.select(|_| true) {
            self.end(id, Some(goodbye.clone()));
        }
    }

    /// Tells the players why nothing is happening, and turns away those who are logging in.
    pub fn report_outage(&mut self, refusal: &Refusal) {
        for id in self.select(|stream| !stream.is_welcomed) {
            self.end(id, Some(refusal.clone()));
        }
        self.set_pause(Some("the cluster has no leader".into()));
    }

    fn set_pause(&mut self, cause: Option<String>) {
        match (std::mem::replace(&mut self.pause, cause.clone()), cause) {
            (None, Some(cause)) => self.tell_all(Notice::Paused { cause }),
            (Some(_), None) => self.tell_all(Notice::Resumed),
            _ => {}
        }
    }

    /// A leader has answered. Every stream is offered to it, with any call that is waiting.
    pub fn link_up(&mut self) {
        self.is_linked = true;
        for (&id, stream) in &self.streams {
            let opening = stream.opening.clone();
            if stream.is_welcomed {
                frames::encode(&ToLeader::Resume(id, opening), &stream.ticket, &mut self.to_leader);
            } else {
                frames::encode(&ToLeader::Open(id, opening), &[], &mut self.to_leader);
            }
            if let Some(call) = &stream.call {
                frames::encode(&ToLeader::Call(id), call, &mut self.to_leader);
            }
        }
    }

    /// The link is lost, and any call that is unanswered may have been carried out.
    pub fn link_down(&mut self) {
        self.unlink(|_| true);
    }

    /// Takes a frame that concerns the streams.
    pub fn receive(&mut self, frame: ToFront, body: Bytes) {
        match frame {
            _ if !self.is_linked => {}
            ToFront::Data(id, answers) => {
                let Some(stream) = self.streams.get_mut(&id) else { return };
                if answers > 0 {
                    (stream.is_welcomed, stream.call) = (true, None);
                }
                self.outputs.push((id, Output::Send(body, answers)));
            }
            ToFront::Ticket(id) => {
                if let Some(stream) = self.streams.get_mut(&id) {
                    stream.ticket = body.to_vec();
                }
            }
            ToFront::Refused(id, refusal) => self.end(id, Some(refusal)),
            ToFront::Closed(id) => self.end(id, None),
            ToFront::Heartbeat { stall } => self.set_pause(stall),
            ToFront::Handover { in_doubt } => {
                let in_doubt: HashSet<_> = in_doubt.into_iter().collect();
                self.unlink(|id| in_doubt.contains(&id));
            }
            ToFront::Answer(_) | ToFront::AddressBans(_) => {}
        }
    }

    fn unlink(&mut self, is_in_doubt: impl Fn(StreamId) -> bool) {
        if !std::mem::take(&mut self.is_linked) {
            return;
        }
        self.to_leader.clear();
        for id in self.select(|stream| stream.call.is_some() || stream.closing.is_some()) {
            let Some(stream) = self.streams.get_mut(&id) else { continue };
            if let Some(goodbye) = stream.closing.take() {
                self.end(id, goodbye.map(|boxed| *boxed));
            } else if is_in_doubt(id) {
                self.settle_doubt(id);
            }
        }
    }

    /// To a program a refusal means that nothing was done, so it loses its connection instead, as
    /// it would in a crash. A person at a hosted console can be told the truth and stay.
    fn settle_doubt(&mut self, id: StreamId) {
        let Some(stream) = self.streams.get_mut(&id) else { return };
        let encoding = stream.encoding;
        let Some(call) = stream.call.take_if(|call| !is_repeatable(encoding, call)) else { return };
        if matches!(stream.opening.request.gateway, Gateway::Native | Gateway::Web) {
            return self.end(id, None);
        }
        let cause = "the server changed machines just then, and may not have done that; \
            look before you repeat it";
        let (call_id, refusal) = (encoding.call_id(&call), Code::Internal.because(cause));
        self.outputs.push((id, stream.say(&ServerMessage::Refused { id: call_id, refusal }, 1)));
    }

    fn tell_all(&mut self, notice: Notice) {
        let message = ServerMessage::Event(notice.into());
        let welcomed = self.streams.iter().filter(|(_, stream)| stream.is_welcomed);
        self.outputs.extend(welcomed.map(|(&id, stream)| (id, stream.say(&message, 0))));
    }

    fn select(
        &self,
        is_wanted: fn(&StreamState) -> bool,
    ) -> impl Iterator<Item = StreamId> + use<> {
        let wanted = self.streams.iter().filter(|(_, stream)| is_wanted(stream));
        wanted.map(|(&id, _)| id).collect::<Vec<_>>().into_iter()
    }

    fn send(&mut self, header: &ToLeader, body: &[u8]) {
        if self.is_linked {
            frames::encode(header, body, &mut self.to_leader);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use portside_engine::{common::origin::Origin, peer::Security};
    use portside_rules::Bytes32;

    use super::*;
    use crate::store::Credential;

    #[test]
    fn a_call_in_doubt_is_refused_only_to_a_person() {
        let is_closed = |gateway| {
            let request = LoginRequest {
                version: 2,
                name: "ann".parse().unwrap(),
                credential: Credential::secret(Bytes32::sha256("ann")),
                bot: false,
                instance: 0,
                take_over: false,
                origin: Origin::stranger(Ipv4Addr::LOCALHOST.into()),
                security: Security::Encrypted,
                gateway,
            };
            let mut streams = Streams::default();
            streams.link_up();
            let id = streams.open(request, Encoding::Json);
            streams.receive(ToFront::Data(id, 1), Bytes::new());
            streams.call(id, br#"{"id":1,"request":{"say":"hello"}}"#);
            streams.link_down();
            matches!(streams.outputs.last(), Some((_, Output::Close)))
        };
        let gateways = [Gateway::Native, Gateway::Web, Gateway::Ssh, Gateway::Telnet];
        assert_eq!(gateways.map(is_closed), [true, true, false, false]);
    }
}
