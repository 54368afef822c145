//! The lanes of one front, as its leader serves them.
//!
//! A call is carried out on the link's own task. Only one that has to wait gets a task, so a move
//! costs no wake-up of its own.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use bytes::BytesMut;
use foldhash::fast::RandomState;
use futures::FutureExt;
use portside_protocol::{Code, Refusal};
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinSet,
    time::sleep,
};

use super::{
    frames::{LaneId, LaneLogin, ToFront},
    lane::LaneMailbox,
    link::Outbound,
};
use crate::{
    common::ids::ConnectionId,
    engine::{hall::resumption::NotResumed, peer::Peer},
    runtime::{Runtime, caller::Caller, resumption::Resumption},
};

pub(super) struct LinkedFront {
    runtime: Arc<Runtime>,
    outbound: Arc<Outbound>,
    lanes: HashMap<LaneId, Lane, RandomState>,
    waiting: JoinSet<(LaneId, Finished)>,
    /// During a handover, no further call is started.
    is_frozen: bool,
}

struct Lane {
    connection: ConnectionId,
    mailbox: Arc<LaneMailbox>,
    /// Absent until it has logged in.
    peer: Option<Arc<Peer>>,
    /// Absent too while a call is waiting for something.
    caller: Option<Box<Caller>>,
    is_resting: bool,
    next_call: Option<BytesMut>,
    closing: Option<Option<Box<Refusal>>>,
    /// How many answers it is owed in all, the welcome included. It wraps.
    owed: u32,
}

pub(super) enum Finished {
    Login(Result<Caller, NotResumed>),
    Call(Box<Caller>, Result<Duration, Refusal>),
    Rest,
    /// Its caller was dropped as it unwound, which closes the connection.
    Panic,
}

impl LinkedFront {
    pub(super) fn new(runtime: Arc<Runtime>, outbound: Arc<Outbound>) -> Self {
        Self {
            runtime,
            outbound,
            lanes: HashMap::default(),
            waiting: JoinSet::new(),
            is_frozen: false,
        }
    }

    pub(super) fn open(&mut self, id: LaneId, opening: LaneLogin) {
        let Some((connection, dialect)) = self.attach(id, &opening, false) else { return };
        let runtime = self.runtime.clone();
        self.waiting.spawn(async move {
            let caller = runtime.log_in(connection, &opening.request, dialect).await;
            (id, Finished::Login(caller.map_err(NotResumed::Refused)))
        });
    }

    pub(super) fn resume(
        &mut self,
        id: LaneId,
        opening: LaneLogin,
        ticket: Vec<u8>,
        gatherer: &mpsc::UnboundedSender<Resumption>,
    ) {
        let Some((connection, dialect)) = self.attach(id, &opening, true) else { return };
        let (request, (outcome, resumed)) = (opening.request, oneshot::channel());
        // If nobody gathers it, the term is over, and the next leader will be asked.
        let _ = gatherer.send(Resumption { connection, dialect, request, ticket, outcome });
        self.waiting.spawn(async move {
            match resumed.await {
                Ok(caller) => (id, Finished::Login(caller)),
                Err(_) => std::future::pending().await,
            }
        });
    }

    fn attach(
        &mut self,
        id: LaneId,
        opening: &LaneLogin,
        is_resumed: bool,
    ) -> Option<(ConnectionId, portside_protocol::Dialect)> {
        let Some(dialect) = opening.dialect() else {
            let cause = "the cluster's leader is too old for this client's protocol version";
            self.outbound.send(&ToFront::Refused(id, Code::Version.because(cause)), &[]);
            return None;
        };
        let mailbox = Arc::new(LaneMailbox::new(id, dialect, self.outbound.clone(), is_resumed));
        let connection = self.runtime.delivery.attach(dialect, mailbox.clone());
        let lane = Lane {
            connection,
            mailbox,
            peer: None,
            caller: None,
            is_resting: false,
            next_call: None,
            closing: None,
            owed: 1,
        };
        self.lanes.insert(id, lane);
        Some((connection, dialect))
    }

    pub(super) fn call(&mut self, id: LaneId, call: BytesMut) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        match lane.caller.take_if(|_| !lane.is_resting && !self.is_frozen) {
            Some(caller) => self.start(id, caller, call),
            // A copy, or it would hold on to the whole of the link's buffer.
            None => lane.next_call = Some(call[..].into()),
        }
    }

    pub(super) fn close(&mut self, id: LaneId, goodbye: Option<Refusal>) {
        if let Some(lane) = self.lanes.get_mut(&id) {
            lane.closing = Some(goodbye.map(Box::new));
            self.go_on(id);
        }
    }

    fn start(&mut self, id: LaneId, mut caller: Box<Caller>, call: BytesMut) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        if caller.peer().is_dismissed() {
            lane.caller = Some(caller);
            return self.go_on(id);
        }
        lane.owed = lane.owed.wrapping_add(1);
        let mailbox = lane.mailbox.clone();
        let serving = AssertUnwindSafe(async move {
            let outcome = mailbox.serve(&mut caller, call).await;
            Finished::Call(caller, outcome)
        });
        let mut serving = Box::pin(
            serving.catch_unwind().map(move |caught| (id, caught.unwrap_or(Finished::Panic))),
        );
        match serving.as_mut().now_or_never() {
            Some((id, finished)) => self.finish(id, finished),
            None => _ = self.waiting.spawn(serving),
        }
    }

    /// Resolves once something that was waiting is done. Cancelling it loses nothing.
    pub(super) async fn next_finished(&mut self) -> (LaneId, Finished) {
        loop {
            match self.waiting.join_next().await {
                Some(Ok(finished)) => return finished,
                // A login that panics is left for its client to give up on.
                Some(Err(_panic)) => {}
                None => return std::future::pending().await,
            }
        }
    }

    pub(super) fn finish(&mut self, id: LaneId, finished: Finished) {
        let Some(lane) = self.lanes.get_mut(&id) else { return };
        match finished {
            Finished::Login(Ok(caller)) => {
                (lane.peer, lane.caller) = (Some(caller.peer().clone()), Some(Box::new(caller)));
            }
            // The next leader may let it in.
            Finished::Login(Err(_)) if self.is_frozen => {}
            Finished::Login(Err(why)) => {
                self.runtime.delivery.detach(lane.connection);
                self.lanes.remove(&id);
                let frame = match why {
                    NotResumed::Refused(refusal) => ToFront::Refused(id, refusal),
                    NotResumed::Superseded => ToFront::Closed(id),
                };
                return self.outbound.send(&frame, &[]);
            }
            Finished::Call(caller, Ok(pause)) => {
                (lane.caller, lane.is_resting) = (Some(caller), !pause.is_zero());
                if lane.is_resting {
                    self.waiting.spawn(sleep(pause).map(move |()| (id, Finished::Rest)));
                }
            }
            Finished::Call(caller, Err(goodbye)) => {
                (lane.caller, lane.closing) = (Some(caller), Some(Some(goodbye.into())));
            }
            Finished::Panic => return drop(self.lanes.remove(&id)),
            Finished::Rest => lane.is_resting = false,
        }
        if lane.next_call.is_some() || lane.closing.is_some() {
            self.go_on(id);
        }
    }

    /// Starts the call that was kept waiting, or else closes a lane that is closing.
    fn go_on(&mut self, id: LaneId) {
        let Some(lane) = self.lanes.get_mut(&id).filter(|lane| lane.caller.is_some()) else {
            return;
        };
        if let Some(call) = lane.next_call.take() {
            return self.call(id, call);
        }
        if let Some(goodbye) = lane.closing.take()
            && let Some(Lane { caller: Some(caller), .. }) = self.lanes.remove(&id)
        {
            if goodbye.as_ref().is_some_and(|goodbye| goodbye.code == Code::ShuttingDown) {
                caller.peer().cut_off();
            }
            caller.close(goodbye.map(|boxed| *boxed));
        }
    }

    /// Starts no further call, and resolves once those under way have been carried out.
    pub(super) async fn freeze(&mut self) {
        self.is_frozen = true;
        let is_busy = |lane: &Lane| lane.peer.is_some() && lane.caller.is_none();
        let mut busy = self.lanes.values().filter(|lane| is_busy(lane)).count();
        while busy > 0 {
            let (id, finished) = self.next_finished().await;
            busy -= usize::from(matches!(finished, Finished::Call(..) | Finished::Panic));
            self.finish(id, finished);
        }
    }

    /// The lanes with a call that was started, and has no answer on the link.
    pub(super) fn in_doubt(&self) -> Vec<LaneId> {
        let unanswered = self.lanes.iter().filter(|(_, lane)| lane.mailbox.answers() != lane.owed);
        unanswered.map(|(&id, _)| id).collect()
    }

    /// Disconnects everyone, through no fault of theirs.
    pub(super) async fn cut_off(mut self) {
        self.is_frozen = true;
        while let Some(Ok((id, finished))) = self.waiting.try_join_next() {
            self.finish(id, finished);
        }
        for lane in self.lanes.values() {
            lane.peer.iter().for_each(|peer| peer.cut_off());
            self.runtime.delivery.detach(lane.connection);
        }
        self.waiting.shutdown().await;
        for lane in self.lanes.into_values() {
            drop(lane);
            tokio::task::coop::consume_budget().await;
        }
    }
}
