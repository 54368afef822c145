//! Taking one connection's requests through the engine, and charging it for them.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use portside_protocol::{Dialect, Refusal, Request, ServerMessage, battleships, hall};
use tokio::time::{Instant, sleep};

use super::Runtime;
use crate::{
    common::{
        rate::{Bucket, Rate},
        time::Moment,
    },
    engine::{
        Engine,
        context::Context,
        peer::Peer,
        session::{Excess, Next, Session},
    },
};

/// Seconds of processor time that a connection may use without ever being made to wait, whatever
/// its address has used. It is several times what a person can type.
const ALLOWANCE: Rate = Rate { per_second: 0.000_5, burst: 0.001 };
/// What a request costs beyond the time that is measured here: its read, write and commit.
const OVERHEAD: Duration = Duration::from_micros(20);
/// Nothing between two waits takes this long unless the thread is held up, which is free.
const LONGEST_STRETCH: Duration = Duration::from_millis(5);

/// The engine's side of a connection. Dropping it tells the hall that the connection is gone,
/// however its task ends.
pub(crate) struct Caller {
    runtime: Arc<Runtime>,
    session: Session,
    dialect: Dialect,
    allowance: Bucket,
    /// When the present stretch of work began.
    started: Instant,
    /// The earlier stretches of the present request.
    spent: Duration,
    goodbye: Option<Refusal>,
}

/// A request, or the refusal that it has met already.
pub(crate) struct Decoded {
    pub(crate) id: u64,
    pub(crate) request: Result<Request, Refusal>,
}

/// What is left to do for a request that has been dealt with.
pub(crate) struct Handled {
    /// Its answer, unless that is queued for delivery.
    pub(crate) send_now: Option<Box<ServerMessage>>,
    pub(crate) work: Work,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    /// A shot that was fired. It is what everything else makes way for.
    Shot,
    Other,
}

fn starts_game(request: &Request) -> bool {
    use battleships::Request::{Rematch, Reset};
    use hall::Request::{Accept, Bot, Bout, Join, Play};
    matches!(
        request,
        Request::Hall(Play { .. } | Join { .. } | Accept { .. } | Bot { .. } | Bout { .. })
            | Request::Battleships(Rematch | Reset)
    )
}

impl Caller {
    pub(super) fn new(runtime: Arc<Runtime>, peer: Arc<Peer>, dialect: Dialect) -> Self {
        Self {
            runtime,
            session: Session::new(peer),
            dialect,
            allowance: Bucket::default(),
            started: Instant::now(),
            spent: Duration::ZERO,
            goodbye: None,
        }
    }

    pub(crate) fn peer(&self) -> &Arc<Peer> {
        &self.session.peer
    }

    /// The time as of the last request or wait.
    pub(crate) fn now(&self) -> Moment {
        self.runtime.observe(self.runtime.clock.moment(self.started))
    }

    /// Ends the connection, after all that is queued for it and then `goodbye`.
    pub(crate) fn close(mut self, goodbye: Option<Refusal>) {
        self.goodbye = goodbye;
    }

    /// Counts and reads one frame. An error is the goodbye for a connection that must go.
    pub(crate) async fn decode(&mut self, payload: BytesMut) -> Result<Decoded, Refusal> {
        (self.started, self.spent) = (Instant::now(), OVERHEAD);
        let dialect = self.dialect;
        let call = match self.execute(|session, _, cx| session.count(cx)) {
            Err(Excess::Close(goodbye)) => return Err(goodbye),
            Err(Excess::Refuse(refusal)) => Err((dialect.encoding.call_id(&payload), refusal)),
            Ok(()) if dialect.encoding.may_be_slow_to_decode(&payload) => {
                self.compute(move || dialect.decode_call(&payload)).await?
            }
            Ok(()) => dialect.decode_call(&payload),
        };
        Ok(match call {
            Ok(call) => Decoded { id: call.id, request: Ok(call.request) },
            Err((id, refusal)) => Decoded { id, request: Err(refusal) },
        })
    }

    /// Carries out a request. The one before it must have been answered, unless by a stall.
    pub(crate) async fn handle(&mut self, Decoded { id, request }: Decoded) -> Handled {
        let is_shot =
            matches!(request, Ok(Request::Battleships(battleships::Request::Fire { .. })));
        let is_new_game = request.as_ref().is_ok_and(starts_game);
        let mut next = match request.and_then(|request| Ok((self.admit(&request)?, request))) {
            Ok((delay, request)) => {
                if !delay.is_zero() {
                    self.wait(|| sleep(delay)).await;
                }
                self.execute(|session, engine, cx| session.handle(engine, id, request, cx))
            }
            Err(refusal) => self.execute(|session, _, cx| session.answer(id, Err(refusal), cx)),
        };
        loop {
            next = match next {
                Next::Done => break,
                Next::Refused => return Handled { send_now: None, work: Work::Other },
                Next::SendNow(answer) => {
                    return Handled { send_now: Some(answer), work: Work::Other };
                }
                Next::Query(query) => Box::pin(self.query(id, query)).await,
                Next::Compute(computation) => {
                    let computed = self.compute(|| computation.run(&mut rand::rng())).await;
                    self.execute(|session, engine, cx| match computed {
                        Ok(computed) => session.resume(engine, id, computed, cx),
                        Err(refusal) => session.answer(id, Err(refusal), cx),
                    })
                }
            };
        }
        if is_new_game {
            self.runtime.budgets.count_game(self.peer().origin, self.now());
        }
        Handled { send_now: None, work: if is_shot { Work::Shot } else { Work::Other } }
    }

    /// Charges for the request that has just been handled. Returns how long the connection must
    /// wait before its next.
    pub(crate) fn settle(&mut self, work: Work) -> Duration {
        if work == Work::Shot && self.peer().origin.is_trusted() {
            return Duration::ZERO;
        }
        self.end_stretch();
        let (budgets, now, spent) = (&self.runtime.budgets, self.now(), self.spent);
        if self.allowance.wait_for(spent.as_secs_f64(), ALLOWANCE, now).is_zero() {
            return self.allowance.charge(spent.as_secs_f64(), ALLOWANCE, now);
        }
        let for_address = budgets.charge(self.peer().tenant(), spent, now);
        match work {
            Work::Shot => for_address,
            Work::Other => for_address.max(budgets.charge_shared(spent, now)),
        }
    }

    /// Waits for something without being charged for the time. Its state is boxed, to keep it
    /// out of every idle connection's memory.
    pub(crate) async fn wait<F: Future>(&mut self, wait: impl FnOnce() -> F) -> F::Output {
        self.end_stretch();
        let result = Box::pin(wait()).await;
        self.started = Instant::now();
        result
    }

    fn end_stretch(&mut self) {
        let now = Instant::now();
        self.spent += now.duration_since(self.started).min(LONGEST_STRETCH);
        self.started = now;
    }

    fn admit(&mut self, request: &Request) -> Result<Duration, Refusal> {
        if starts_game(request) {
            self.runtime.budgets.check_game(self.peer().origin, self.now())?;
        }
        self.execute(|session, engine, cx| session.admit(engine, request, cx))
    }

    async fn query(&mut self, id: u64, query: hall::Query) -> Next {
        let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
        let answer = self.wait(|| runtime.answer(&peer, query)).await;
        self.execute(|session, _, cx| session.answer(id, answer.map(Into::into), cx))
    }

    async fn compute<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let (runtime, tenant) = (self.runtime.clone(), self.peer().tenant());
        self.wait(|| runtime.compute(tenant, work)).await
    }

    fn execute<T>(&mut self, work: impl FnOnce(&mut Session, &Engine, &mut Context<'_>) -> T) -> T {
        let (now, engine) = (self.now(), &self.runtime.engine);
        engine.execute(now, &mut rand::rng(), |cx| work(&mut self.session, engine, cx))
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let (peer, goodbye) = (&self.session.peer, self.goodbye.take());
        let (room, reason) = (peer.room(), goodbye.as_ref().map(|goodbye| goodbye.code));
        tracing::info!(
            player = %peer.player.name,
            room = room.map(|room| room.0),
            reason = reason.map(tracing::field::debug),
            "disconnected"
        );
        self.runtime.with_engine(|engine, cx| engine.disconnect(peer, goodbye, cx));
    }
}
