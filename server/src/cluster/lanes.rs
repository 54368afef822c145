//! What a front remembers of each connection, so that it outlives any leader.
//!
//! A driver reports what clients and the link do. After each report it sends
//! [`Lanes::to_leader`] down the link, and carries out [`Lanes::outputs`] in order.
//!
//! A lane has one unanswered call at most. So the leader needs no queue for it, and a lost link
//! leaves only that one in doubt.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use foldhash::fast::FixedState;
use portside_protocol::{Code, Dialect, Notice, Refusal, Request, ServerMessage, battleships};

use super::frames::{self, LaneId, LaneLogin, ToFront, ToLeader};
use crate::{engine::peer::Gateway, runtime::login::LoginRequest};

/// Something to do to a client's socket.
#[derive(Debug)]
pub(crate) enum Output {
    /// Whole frames, of which so many are answers. The first answer is the welcome.
    Send(Bytes, u32),
    /// The login has failed, and nothing has been sent.
    Refuse(Refusal),
    Close,
}

#[derive(Default)]
pub(crate) struct Lanes {
    pub(crate) to_leader: Vec<u8>,
    pub(crate) outputs: Vec<(LaneId, Output)>,
    /// The hasher is fixed so that a simulation repeats. No client chooses a key.
    lanes: HashMap<LaneId, Lane, FixedState>,
    last_id: u64,
    is_linked: bool,
    /// Why games are paused, if the clients have been told that they are.
    pause: Option<String>,
}

struct Lane {
    opening: Box<LaneLogin>,
    dialect: Dialect,
    ticket: Vec<u8>,
    is_welcomed: bool,
    /// While there is a link, it has been sent.
    call: Option<Vec<u8>>,
    /// The leader has been asked to close it, with this goodbye.
    closing: Option<Option<Box<Refusal>>>,
}

/// Whether carrying it out twice is the same as once.
fn is_repeatable(dialect: Dialect, call: &[u8]) -> bool {
    !dialect.encoding.may_be_slow_to_decode(call)
        && dialect.decode_call(call).is_ok_and(|call| {
            matches!(
                call.request,
                Request::Battleships(battleships::Request::Fire { .. })
                    | Request::Ping
                    | Request::Sync
                    | Request::Records(_)
            )
        })
}

impl Lane {
    fn say(&self, message: &ServerMessage, answers: u32) -> Output {
        let mut frame = Vec::new();
        self.dialect.encode(message, &mut frame);
        Output::Send(frame.into(), answers)
    }
}

impl Lanes {
    pub(crate) fn len(&self) -> usize {
        self.lanes.len()
    }

    pub(crate) fn is_linked(&self) -> bool {
        self.is_linked
    }

    pub(crate) fn pause(&self) -> Option<&str> {
        self.pause.as_deref()
    }

    pub(crate) fn open(&mut self, request: LoginRequest, dialect: Dialect) -> LaneId {
        self.last_id += 1;
        let (id, opening) = (LaneId(self.last_id), Box::new(LaneLogin::new(request, dialect)));
        self.send(&ToLeader::Open(id, opening.clone()), &[]);
        let lane = Lane {
            opening,
            dialect,
            ticket: Vec::new(),
            is_welcomed: false,
            call: None,
            closing: None,
        };
        self.lanes.insert(id, lane);
        id
    }

    /// The lane's welcome, and its last call's answer, must have been among the outputs.
    pub(crate) fn call(&mut self, id: LaneId, payload: &[u8]) {
        if let Some(lane) = self.lanes.get_mut(&id).filter(|lane| lane.closing.is_none()) {
            lane.call = Some(payload.into());
            self.send(&ToLeader::Call(id), payload);
        }
    }

    /// Ends a lane, after all that the leader has queued for it and then `goodbye`.
    pub(crate) fn close(&mut self, id: LaneId, goodbye: Option<Refusal>) {
        if !self.is_linked {
            self.end(id, goodbye);
        } else if let Some(lane) = self.lanes.get_mut(&id).filter(|lane| lane.closing.is_none()) {
            lane.closing = Some(goodbye.clone().map(Box::new));
            self.send(&ToLeader::Close(id, goodbye), &[]);
        }
    }

    /// Ends a lane at once.
    pub(crate) fn end(&mut self, id: LaneId, goodbye: Option<Refusal>) {
        let Some(lane) = self.lanes.remove(&id) else { return };
        if lane.closing.is_none() {
            self.send(&ToLeader::Close(id, goodbye.clone()), &[]);
        }
        if !lane.is_welcomed {
            let lost = || Code::Internal.because("the connection closed");
            return self.outputs.push((id, Output::Refuse(goodbye.unwrap_or_else(lost))));
        }
        let goodbye = goodbye.map(|goodbye| lane.say(&ServerMessage::Goodbye(goodbye), 0));
        self.outputs.extend(goodbye.into_iter().chain([Output::Close]).map(|output| (id, output)));
    }

    /// Closes up to `most` of the lanes that are between calls.
    pub(crate) fn close_idle(&mut self, most: usize, goodbye: &Refusal) {
        for id in self.select(|lane| lane.call.is_none() && lane.closing.is_none()).take(most) {
            self.close(id, Some(goodbye.clone()));
        }
    }

    pub(crate) fn end_all(&mut self, goodbye: &Refusal) {
        for id in self.select(|_| true) {
            self.end(id, Some(goodbye.clone()));
        }
    }

    /// Tells the players why nothing is happening, and turns away those who are logging in.
    pub(crate) fn report_outage(&mut self, refusal: &Refusal) {
        for id in self.select(|lane| !lane.is_welcomed) {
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

    /// A leader has answered. Every lane is offered to it, with any call that is waiting.
    pub(crate) fn link_up(&mut self) {
        self.is_linked = true;
        for (&id, lane) in &self.lanes {
            let opening = lane.opening.clone();
            if lane.is_welcomed {
                frames::encode(&ToLeader::Resume(id, opening), &lane.ticket, &mut self.to_leader);
            } else {
                frames::encode(&ToLeader::Open(id, opening), &[], &mut self.to_leader);
            }
            if let Some(call) = &lane.call {
                frames::encode(&ToLeader::Call(id), call, &mut self.to_leader);
            }
        }
    }

    /// The link is lost, and any call that is unanswered may have been carried out.
    pub(crate) fn link_down(&mut self) {
        self.unlink(|_| true);
    }

    /// Takes a frame that concerns the lanes.
    pub(crate) fn receive(&mut self, frame: ToFront, body: Bytes) {
        match frame {
            _ if !self.is_linked => {}
            ToFront::Data(id, answers) => {
                let Some(lane) = self.lanes.get_mut(&id) else { return };
                if answers > 0 {
                    (lane.is_welcomed, lane.call) = (true, None);
                }
                self.outputs.push((id, Output::Send(body, answers)));
            }
            ToFront::Ticket(id) => {
                if let Some(lane) = self.lanes.get_mut(&id) {
                    lane.ticket = body.to_vec();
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

    fn unlink(&mut self, is_in_doubt: impl Fn(LaneId) -> bool) {
        if !std::mem::take(&mut self.is_linked) {
            return;
        }
        self.to_leader.clear();
        for id in self.select(|lane| lane.call.is_some() || lane.closing.is_some()) {
            let Some(lane) = self.lanes.get_mut(&id) else { continue };
            if let Some(goodbye) = lane.closing.take() {
                self.end(id, goodbye.map(|boxed| *boxed));
            } else if is_in_doubt(id) {
                self.settle_doubt(id);
            }
        }
    }

    /// To a program a refusal means that nothing was done, so it loses its connection instead, as
    /// it would in a crash. A person at a hosted console can be told the truth and stay.
    fn settle_doubt(&mut self, id: LaneId) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        let dialect = lane.dialect;
        let Some(call) = lane.call.take_if(|call| !is_repeatable(dialect, call)) else { return };
        if lane.opening.request.gateway == Gateway::Native {
            return self.end(id, None);
        }
        let cause = "the server changed machines just then, and may not have done that; \
            look before you repeat it";
        let (call_id, refusal) = (dialect.encoding.call_id(&call), Code::Internal.because(cause));
        self.outputs.push((id, lane.say(&ServerMessage::Refused { id: call_id, refusal }, 1)));
    }

    fn tell_all(&mut self, notice: Notice) {
        let message = ServerMessage::Event(notice.into());
        let welcomed = self.lanes.iter().filter(|(_, lane)| lane.is_welcomed);
        self.outputs.extend(welcomed.map(|(&id, lane)| (id, lane.say(&message, 0))));
    }

    fn select(&self, is_wanted: fn(&Lane) -> bool) -> impl Iterator<Item = LaneId> + use<> {
        let wanted = self.lanes.iter().filter(|(_, lane)| is_wanted(lane));
        wanted.map(|(&id, _)| id).collect::<Vec<_>>().into_iter()
    }

    fn send(&mut self, header: &ToLeader, body: &[u8]) {
        if self.is_linked {
            frames::encode(header, body, &mut self.to_leader);
        }
    }
}
