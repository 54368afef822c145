//! Taking one connection's requests through the engine, and charging it for them.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use futures::{
    FutureExt,
    future::{self, Either},
};
use portside_engine::{
    Engine,
    common::{
        rate::{Bucket, Rate},
        time::Moment,
    },
    context::Context,
    peer::Peer,
    requests::{Excess, Next, RequestHandler},
};
use portside_protocol::{Encoding, Limit, Refusal, Reply, Request, ServerMessage, hall};
use tokio::time::{Instant, sleep};

use super::{Runtime, pool::Finished};

/// Seconds of processor time that a connection may use free, whatever debt
/// its address has. It is several times what a person can type.
const ALLOWANCE: Rate = Rate { per_second: 0.000_5, burst: 0.001 };
const LONGEST_FREE_PAUSE: Duration = Duration::from_millis(250);
/// What a request costs beyond the time that is measured here: its read, write and commit.
const OVERHEAD: Duration = Duration::from_micros(20);
/// For each byte of a request, which may be stored, checkpointed and stored again.
const PER_BYTE_IN: Duration = Duration::from_nanos(50);
/// For each byte of an answer, which is encoded, encrypted and written elsewhere.
const PER_BYTE_OUT: Duration = Duration::from_nanos(5);
/// A player's clock is running, whatever others at the same address have done.
const LONGEST_PAUSE_AFTER_SHOT: Duration = Duration::from_millis(100);
/// Nothing between two waits takes this long unless the thread is held up, which is free.
pub(super) const LONGEST_STRETCH: Duration = Duration::from_millis(5);

/// The engine's side of a connection. Dropping it tells the hall that the connection is gone,
/// however its task ends.
pub(crate) struct Caller {
    runtime: Arc<Runtime>,
    handler: RequestHandler,
    encoding: Encoding,
    allowance: Bucket,
    /// Apart, so that a quick player's rematch never waits behind the server's heavy users.
    allowance_for_shots: Bucket,
    /// When the present stretch of work began.
    started: Instant,
    /// The earlier stretches of the present request.
    spent: Duration,
    /// What its jobs took.
    job_time: Duration,
    goodbye: Option<Box<Refusal>>,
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

fn cost_of(bytes: usize, each: Duration) -> Duration {
    each.saturating_mul(bytes.try_into().unwrap_or(u32::MAX))
}

impl Caller {
    pub(super) fn new(runtime: Arc<Runtime>, peer: Arc<Peer>, encoding: Encoding) -> Self {
        Self {
            runtime,
            handler: RequestHandler::new(peer),
            encoding,
            allowance: Bucket::default(),
            allowance_for_shots: Bucket::default(),
            started: Instant::now(),
            spent: Duration::ZERO,
            job_time: Duration::ZERO,
            goodbye: None,
        }
    }

    pub(crate) fn peer(&self) -> &Arc<Peer> {
        &self.handler.peer
    }

    pub(crate) fn prefetch(&self) {
        self.handler.prefetch();
    }

    /// The time as of the last request or wait.
    pub(crate) fn now(&self) -> Moment {
        self.runtime.node.observe(self.runtime.node.clock.moment(self.started))
    }

    /// Ends the connection, after all that is queued for it and then `goodbye`.
    pub(crate) fn close(mut self, goodbye: Option<Refusal>) {
        self.goodbye = goodbye.map(Box::new);
    }

    /// Counts and reads one frame. An error is the goodbye for a connection that must go.
    pub(crate) async fn decode(&mut self, payload: BytesMut) -> Result<Decoded, Refusal> {
        self.begin_stretch().await;
        self.job_time = Duration::ZERO;
        self.spent = OVERHEAD + cost_of(payload.len(), PER_BYTE_IN);
        let encoding = self.encoding;
        let call = match self.execute(|handler, _, cx| handler.count(cx)) {
            Err(Excess::Close(goodbye)) => return Err(goodbye),
            Err(Excess::Refuse(refusal)) => Err((encoding.call_id(&payload), refusal)),
            Ok(()) if encoding.may_be_slow_to_decode(&payload) => {
                let peer = self.peer().clone();
                Box::pin(self.compute(move || encoding.decode_call(&payload, &peer.player.name)))
                    .await?
            }
            Ok(()) => encoding.decode_call(&payload, &self.peer().player.name),
        };
        Ok(match call {
            Ok(call) => Decoded { id: call.id, request: Ok(call.request) },
            Err((id, refusal)) => Decoded { id, request: Err(refusal) },
        })
    }

    /// Carries out a request. The one before it must have been answered, unless by a stall.
    ///
    /// It is not an `async fn`, which would make every idle connection keep room for a request.
    pub(crate) fn handle(&mut self, decoded: Decoded) -> impl Future<Output = Handled> {
        let Decoded { id, request } = decoded;
        let limit = request.as_ref().map_or(Limit::Basic, |request| request.policy().limit);
        let admitted = request.and_then(|request| Ok((self.admit(&request)?, request)));
        let next = match admitted {
            Ok((Duration::ZERO, request)) => {
                self.execute(|handler, engine, cx| handler.handle(engine, id, request, cx))
            }
            Ok((delay, request)) => {
                return Either::Right(self.handle_after(delay, id, request, limit).boxed());
            }
            Err(refusal) => self.execute(|handler, _, cx| handler.answer(id, Err(refusal), cx)),
        };
        match next {
            Next::Done => Either::Left(future::ready(self.count_done(limit))),
            next => Either::Right(self.follow(id, next, limit).boxed()),
        }
    }

    async fn handle_after(
        &mut self,
        delay: Duration,
        id: u64,
        request: Request,
        limit: Limit,
    ) -> Handled {
        self.wait(|| sleep(delay)).await;
        let next = self.execute(|handler, engine, cx| handler.handle(engine, id, request, cx));
        self.follow(id, next, limit).await
    }

    /// Does what the engine asks for, until the request has its answer.
    async fn follow(&mut self, id: u64, mut next: Next, limit: Limit) -> Handled {
        loop {
            next = match next {
                Next::Done => return self.count_done(limit),
                Next::Refused => return Handled { send_now: None, work: Work::Other },
                Next::SendNow(answer) => {
                    return Handled { send_now: Some(answer), work: Work::Other };
                }
                Next::Query(query) => self.query(id, query).await,
                Next::Analyse(request) => {
                    let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
                    let answer = self.wait_for_job(|| runtime.analyse_for(&peer, request)).await;
                    self.execute(|handler, _, cx| handler.answer(id, answer.map(Into::into), cx))
                }
                Next::LookUp(lookup) => {
                    let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
                    let found =
                        self.wait_for_job(|| runtime.run_lookup(&peer, *lookup)).await.flatten();
                    self.execute(|handler, engine, cx| handler.go_on(engine, id, found, cx))
                }
                Next::Account(task) => {
                    let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
                    let answer = self.wait(|| runtime.do_account_task(&peer, task)).await;
                    self.execute(|handler, _, cx| handler.answer(id, answer.map(Into::into), cx))
                }
                Next::Report(complaint) => {
                    let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
                    let answer = self.wait(|| runtime.report(&peer, *complaint)).await;
                    self.execute(|handler, _, cx| {
                        handler.answer(id, answer.map(|()| Reply::Done), cx)
                    })
                }
                Next::Load(waiting) => {
                    let ((load, request), runtime, tenant) =
                        (*waiting, self.runtime.clone(), self.peer().tenant());
                    let loaded = self.wait(|| runtime.load(load, tenant)).await;
                    self.execute(|handler, engine, cx| match loaded {
                        Ok(()) => handler.handle(engine, id, request, cx),
                        Err(refusal) => handler.answer(id, Err(refusal), cx),
                    })
                }
                Next::Compute(computation) => {
                    let computed = self.compute(|| computation.run(&mut rand::rng())).await;
                    self.execute(|handler, engine, cx| match computed {
                        Ok(computed) => handler.resume(engine, id, computed, cx),
                        Err(refusal) => handler.answer(id, Err(refusal), cx),
                    })
                }
            };
        }
    }

    fn count_done(&self, limit: Limit) -> Handled {
        if limit == Limit::NewGame {
            self.runtime.node.budgets.count_game(self.peer().origin, self.now());
        }
        Handled {
            send_now: None,
            work: if limit == Limit::Shot { Work::Shot } else { Work::Other },
        }
    }

    /// Charges for the request that has just been handled, and for the answers that have been
    /// sent since the last. Returns how long the connection must wait before its next.
    pub(crate) fn settle(&mut self, work: Work, answer_bytes: impl FnOnce() -> usize) -> Duration {
        if work == Work::Shot && self.peer().origin.is_trusted() {
            return Duration::ZERO;
        }
        self.end_stretch();
        let spent = self.spent + cost_of(answer_bytes(), PER_BYTE_OUT);
        let (budgets, now) = (&self.runtime.node.budgets, self.now());
        let charged = spent + self.job_time;
        let allowance = match work {
            Work::Shot => &mut self.allowance_for_shots,
            Work::Other => &mut self.allowance,
        };
        if allowance.try_charge(charged.as_secs_f64(), ALLOWANCE, now) {
            return match work {
                Work::Shot => Duration::ZERO,
                Work::Other => {
                    budgets.spread(self.peer().tenant(), charged, LONGEST_FREE_PAUSE, now)
                }
            };
        }
        let for_address = budgets.charge(self.peer().tenant(), charged, now);
        match work {
            Work::Shot => for_address.min(LONGEST_PAUSE_AFTER_SHOT),
            Work::Other => for_address.max(budgets.charge_shared(spent, now)),
        }
    }

    /// Waits for something without being charged for the time. Its state is boxed, to keep it
    /// out of every idle connection's memory.
    pub(crate) async fn wait<F: Future>(&mut self, wait: impl FnOnce() -> F) -> F::Output {
        self.end_stretch();
        let result = Box::pin(wait()).await;
        self.begin_stretch().await;
        result
    }

    /// A database that fails over is back in seconds, and a bot that was refused meanwhile would
    /// give up. So in a cluster, no work on a request begins during a stall.
    async fn begin_stretch(&mut self) {
        let runtime = &self.runtime;
        if runtime.services().stall.check().is_err() && runtime.node.config().is_clustered() {
            Box::pin(runtime.wakeups.until_running()).await;
        }
        self.started = Instant::now();
    }

    fn end_stretch(&mut self) {
        let now = Instant::now();
        self.spent += now.duration_since(self.started).min(LONGEST_STRETCH);
        self.started = now;
    }

    fn admit(&mut self, request: &Request) -> Result<Duration, Refusal> {
        let (budgets, peer) = (&self.runtime.node.budgets, self.peer());
        let mut delay = Duration::ZERO;
        match request.policy().limit {
            Limit::NewGame => budgets.check_game(peer.origin, self.now())?,
            Limit::LongAnswer => delay = budgets.count_long_answer(peer.tenant(), self.now()),
            Limit::Basic | Limit::Shot | Limit::Chat | Limit::RoomChat | Limit::Broadcast => {}
        }
        Ok(delay + self.execute(|handler, engine, cx| handler.admit(engine, request, cx))?)
    }

    async fn query(&mut self, id: u64, query: hall::Query) -> Next {
        let (runtime, peer) = (self.runtime.clone(), self.peer().clone());
        let answer = self.wait_for_job(|| runtime.answer(&peer, query)).await.flatten();
        self.execute(|handler, _, cx| handler.answer(id, answer.map(Into::into), cx))
    }

    async fn compute<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let (runtime, tenant) = (self.runtime.clone(), self.peer().tenant());
        self.wait_for_job(|| runtime.node.computations.run(tenant, |()| work())).await
    }

    async fn wait_for_job<T, F: Future<Output = Result<Finished<T>, Refusal>>>(
        &mut self,
        job: impl FnOnce() -> F,
    ) -> Result<T, Refusal> {
        let Finished { result, cpu_time } = self.wait(job).await?;
        self.job_time += cpu_time;
        Ok(result)
    }

    fn execute<T>(
        &mut self,
        work: impl FnOnce(&mut RequestHandler, &Engine, &mut Context<'_>) -> T,
    ) -> T {
        let (now, engine) = (self.now(), &self.runtime.engine);
        engine.execute(now, &mut rand::rng(), |cx| work(&mut self.handler, engine, cx))
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let (peer, goodbye) = (&self.handler.peer, self.goodbye.take().map(|boxed| *boxed));
        let (room, reason) = (peer.room(), goodbye.as_ref().map(|goodbye| goodbye.code));
        // A lost link is logged once, and its players are likely to be back at once.
        if reason.is_some() || !peer.is_cut_off() {
            tracing::info!(
                player = %peer.player.name,
                room = room.map(|room| room.0),
                reason = reason.map(tracing::field::debug),
                "disconnected"
            );
        }
        self.runtime.with_engine(|engine, cx| engine.disconnect(peer, goodbye, cx));
    }
}
