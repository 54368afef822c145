//! One connection's requests: limits first, then on to the hall or a room.
//!
//! For each request a driver calls [`RequestHandler::count`], decodes it, calls [`RequestHandler::admit`],
//! waits as long as that says, and calls [`RequestHandler::handle`]. It does so for one at a time.

use std::{sync::Arc, time::Duration};

use portside_protocol::{
    Code, Limit, Policy, Refusal, Reply, Request, ServerMessage, access, analysis, combat, hall,
    tournament, village,
};
use portside_rules::text::{ChatLine, PlayerName};

use super::{
    Engine,
    context::Context,
    hall::{Hall, HallContext, SeekRequest},
    job::{Computation, Computed},
    lookup::{Lookup, LookupResult},
    pacing,
    peer::Peer,
    rooms::{Answer, DynRoom, SharedRoom, left_room, misplaced},
    transaction::answer_message,
};
use crate::{
    common::{
        cache::prefetch,
        ids::RoomId,
        rate::{Bucket, Rate},
    },
    idle::Load,
    store::{NamedKind, Write},
};

/// Also for challenges and requests to watch, which put a line on someone's screen.
const CHAT: Rate = Rate { per_second: 2.0, burst: 10.0 };
/// How many bursts of refused requests a connection may send before it is closed.
const FLOOD_BURSTS: f64 = 20.0;

pub struct RequestHandler {
    pub peer: Arc<Peer>,
    /// The room last used, so that a move need not look it up.
    room: Option<(RoomId, SharedRoom)>,
    requests: Bucket,
    excess: Bucket,
    chat: Bucket,
}

/// A request past the rate limit.
pub enum Excess {
    Refuse(Refusal),
    /// There have been so many that the connection must go.
    Close(Refusal),
}

/// What the driver must do for a request.
pub enum Next {
    /// Nothing: it was carried out, and its reply is queued.
    Done,
    /// Nothing: its refusal is queued.
    Refused,
    /// Send this answer ahead of the queue, which is stalled. It tells of no change.
    SendNow(Box<ServerMessage>),
    /// Ask the store, and give the answer to [`RequestHandler::answer`].
    Query(hall::Query),
    /// Work this out as a job, and give the answer to [`RequestHandler::answer`].
    Analyse(analysis::Request),
    /// Run this as a job, and give the result to [`RequestHandler::resume`].
    Compute(Computation),
    /// Ask the store, and give what it says to [`RequestHandler::go_on`].
    LookUp(Box<Lookup>),
    /// Do this, and give the answer to [`RequestHandler::answer`].
    Account(AccountTask),
    /// Fetch this and give it to [`Engine::load`]. Then give the request to [`RequestHandler::handle`] again.
    Load(Box<(Load, Request)>),
    /// Store this, and give the answer to [`RequestHandler::answer`].
    Report(Box<NewReport>),
}

/// A change to a name's secrets, which only the store knows.
#[derive(Debug, Clone, Copy)]
pub enum AccountTask {
    MakePasscode,
    DropOtherSecrets,
}

/// A report, before the lines that go with it are added.
#[derive(Debug)]
pub struct NewReport {
    pub about: PlayerName,
    pub reason: ChatLine,
}

impl RequestHandler {
    pub fn new(peer: Arc<Peer>) -> Self {
        let [requests, excess, chat] = [Bucket::default(); 3];
        Self { peer, room: None, requests, excess, chat }
    }

    /// Asks for the memory that a move will need.
    pub fn prefetch(&self) {
        prefetch(&*self.peer);
        if let Some((_, room)) = &self.room {
            prefetch(&**room);
        }
    }

    /// Counts a request against the connection's rate, before any work is spent on it.
    pub fn count(&mut self, cx: &Context<'_>) -> Result<(), Excess> {
        cx.services.metrics.requests.inc();
        let limits = cx.services.config.load().limits;
        let rate = Rate {
            per_second: limits.requests_per_second.into(),
            burst: limits.request_burst.into(),
        };
        if self.requests.take(rate, cx.now) {
            return Ok(());
        }
        let cause = format!(
            "too many requests: the limit is {} a second (requests_per_second)",
            rate.per_second
        );
        Err(if self.excess.take(Rate { burst: rate.burst * FLOOD_BURSTS, ..rate }, cx.now) {
            Excess::Refuse(Code::RateLimited.because(cause))
        } else {
            Excess::Close(Code::Limit.because(cause))
        })
    }

    /// Applies the limits on what others have to hear. Returns how long the request must wait.
    pub fn admit(
        &mut self,
        engine: &Engine,
        request: &Request,
        cx: &mut Context<'_>,
    ) -> Result<Duration, Refusal> {
        let policy = request.policy();
        check_store(policy, cx)?;
        if policy.is_barred_by_mute {
            self.peer.check_not_muted(cx.date())?;
        }
        if matches!(policy.limit, Limit::Chat | Limit::RoomChat) && !self.chat.take(CHAT, cx.now) {
            return Err(
                Code::Limit.because("slow down: the chat limit is 2 a second, in bursts of 10")
            );
        }
        if !matches!(policy.limit, Limit::RoomChat | Limit::Broadcast) {
            return Ok(Duration::ZERO);
        }
        let peer = self.peer.clone();
        match (self.room(engine), request) {
            (_, Request::Hall(hall::Request::Tournament(tournament::Request::Say { text }))) => {
                engine.with_hall(cx, |hall, cx| {
                    hall.book_tournament_chat(&peer, pacing::chat_bytes(text), cx.now)
                })
            }
            (Some(room), _) => room.lock().book_output(&peer, request, cx.now),
            (None, Request::Say(text)) => engine.with_hall(cx, |hall, cx| {
                hall.messages().book_chat(&peer, pacing::chat_bytes(text), cx.now)
            }),
            (None, _) => Ok(Duration::ZERO),
        }
    }

    /// Carries out a request that has been admitted.
    pub fn handle(
        &mut self,
        engine: &Engine,
        id: u64,
        request: Request,
        cx: &mut Context<'_>,
    ) -> Next {
        let policy = request.policy();
        if let Err(refusal) = check_store(policy, cx) {
            return self.answer(id, Err(refusal), cx);
        }
        if self.peer.is_provisional() && policy.keeps_name {
            self.peer.end_provisional();
            cx.transaction.changes.write(Write::Lapse(self.peer.player.id, None));
        }
        if let Request::Hall(listing @ (hall::Request::Arenas | hall::Request::Villages)) = &request
            && let Some(load) = engine.read_hall(|hall| hall.load_before(listing))
        {
            return Next::Load(Box::new((load, request)));
        }
        match request {
            Request::Records(query) => Next::Query(query),
            Request::Analysis(request) => Next::Analyse(request),
            Request::Access(access::Request::Passcode) => Next::Account(AccountTask::MakePasscode),
            Request::Access(access::Request::Reset) => Next::Account(AccountTask::DropOtherSecrets),
            Request::Access(access::Request::Gateways) => {
                let gateways =
                    access::Reply::Gateways(cx.services.config.load().gateways.clone().into());
                self.answer(id, Ok(gateways.into()), cx)
            }
            Request::Hall(hall::Request::Report { name, reason }) => {
                Next::Report(Box::new(NewReport { about: name, reason }))
            }
            Request::Ping | Request::Sync => self.answer(id, Ok(Reply::Done), cx),
            Request::Hall(hall::Request::Games) => {
                let hall::Listing { total, items } = engine.live_games();
                let items = items.into_iter().map(|live| live.summary).collect();
                self.answer(id, Ok(hall::Reply::Games(hall::Listing { total, items }).into()), cx)
            }
            Request::Hall(hall::Request::Arenas) => {
                let arenas = engine.read_hall(|hall| hall.listings().arenas(&self.peer));
                self.answer(id, Ok(arenas.describe_arenas(&engine.rooms).into()), cx)
            }
            Request::Hall(hall::Request::Villages) => {
                let villages = engine.read_hall(|hall| hall.listings().villages(&self.peer));
                self.answer(id, Ok(villages.describe_villages(&engine.rooms).into()), cx)
            }
            Request::Hall(hall::Request::Seek { terms, people, stay }) => {
                Next::LookUp(Box::new(Lookup::Seek(SeekRequest {
                    terms,
                    is_for_people: people,
                    stays: stay,
                })))
            }
            Request::Hall(hall::Request::Tell { name, text }) => {
                Next::LookUp(Box::new(Lookup::Tell { name, text }))
            }
            Request::Moderation(request) => Next::LookUp(Box::new(Lookup::Moderate(
                request,
                engine.read_hall(Hall::generation),
            ))),
            Request::Village(village::Request::Share { name, allowed }) => {
                Next::LookUp(Box::new(Lookup::Share {
                    kind: NamedKind::Village,
                    name,
                    is_allowed: allowed,
                }))
            }
            Request::Combat(combat::Request::Share { name, allowed }) => {
                Next::LookUp(Box::new(Lookup::Share {
                    kind: NamedKind::Arena,
                    name,
                    is_allowed: allowed,
                }))
            }
            Request::Hall(request) => {
                engine.with_hall(cx, |hall, cx| match hall.load_before(&request) {
                    Some(load) => Next::Load(Box::new((load, request.into()))),
                    None => self.act_in_hall(hall, id, cx, |hall, peer, cx| {
                        hall.request(peer, request, cx)
                    }),
                })
            }
            Request::Say(text) if self.room(engine).is_none() => {
                self.in_hall(engine, id, cx, |hall, peer, cx| {
                    hall.messages().say(peer, text, cx);
                    Ok(Reply::Done)
                })
            }
            _ if self.room(engine).is_none() => self.answer(id, Err(misplaced(&request)), cx),
            _ => self.in_room(engine, id, cx, |room, peer, cx| room.request(peer, request, cx)),
        }
    }

    /// Goes on with a request that has had its answer from the store.
    pub fn go_on(
        &mut self,
        engine: &Engine,
        id: u64,
        found: Result<LookupResult, Refusal>,
        cx: &mut Context<'_>,
    ) -> Next {
        match cx.services.stall.check().and(found) {
            Ok(LookupResult::Seek(request, rating)) => {
                self.in_hall(engine, id, cx, |hall, peer, cx| {
                    hall.seek(peer, request, rating, cx).map(|()| Reply::Done)
                })
            }
            Ok(LookupResult::Tell(to, message)) => {
                self.in_hall(engine, id, cx, |hall, peer, cx| {
                    hall.messages().send(peer, to, message, cx).map(Reply::Hall)
                })
            }
            Ok(LookupResult::Share { kind, colleague, is_allowed }) => {
                self.in_hall(engine, id, cx, |hall, peer, cx| {
                    hall.share(peer, kind, colleague, is_allowed, cx).map(|()| Reply::Done)
                })
            }
            Ok(LookupResult::Moderate(case)) => engine.with_hall(cx, |hall, cx| {
                // An account that it rests on may have changed since the store was asked.
                if case.generation.accounts != hall.generation().accounts {
                    return Next::LookUp(Box::new(Lookup::Moderate(
                        case.request,
                        hall.generation(),
                    )));
                }
                self.act_in_hall(hall, id, cx, |hall, peer, cx| {
                    case.decide(peer, &mut hall.moderation(), cx).map(Reply::Moderation)
                })
            }),
            Err(refusal) => self.answer(id, Err(refusal), cx),
        }
    }

    /// Goes on with a request whose computation is done.
    pub fn resume(
        &mut self,
        engine: &Engine,
        id: u64,
        computed: Computed,
        cx: &mut Context<'_>,
    ) -> Next {
        match cx.services.stall.check() {
            Ok(()) => {
                self.in_room(engine, id, cx, |room, peer, cx| room.resume(peer, computed, cx))
            }
            Err(refusal) => self.answer(id, Err(refusal), cx),
        }
    }

    /// Gives an answer that changed nothing. It keeps its place behind earlier events, unless
    /// those are held by a stalled store.
    pub fn answer(&self, id: u64, answer: Result<Reply, Refusal>, cx: &mut Context<'_>) -> Next {
        if cx.services.stall.check().is_ok() {
            return self.queue_answer(id, answer, cx);
        }
        if let Err(refusal) = &answer {
            cx.services.metrics.count_refusal(refusal.code);
        }
        Next::SendNow(Box::new(answer_message(id, answer)))
    }

    fn queue_answer(&self, id: u64, answer: Result<Reply, Refusal>, cx: &mut Context<'_>) -> Next {
        let next = match &answer {
            Ok(_) => Next::Done,
            Err(refusal) => {
                cx.services.metrics.count_refusal(refusal.code);
                Next::Refused
            }
        };
        cx.transaction.answer(self.peer.connection, id, answer);
        next
    }

    /// The room that the player is in now.
    fn room(&mut self, engine: &Engine) -> Option<&SharedRoom> {
        let here = self.peer.room();
        if self.room.as_ref().map(|&(cached, _)| cached) != here {
            self.room = here.and_then(|here| Some((here, engine.rooms.get(here)?)));
        }
        self.room.as_ref().map(|(_, room)| room)
    }

    /// Acts in the room that [`Self::room`] last found.
    fn in_room(
        &self,
        engine: &Engine,
        id: u64,
        cx: &mut Context<'_>,
        act: impl FnOnce(&mut dyn DynRoom, &Peer, &mut Context<'_>) -> Result<Answer, Refusal>,
    ) -> Next {
        let Some((_, room)) = &self.room else { return self.answer(id, Err(left_room()), cx) };
        engine.with_room(room, cx, |room, cx| match act(room, &self.peer, cx) {
            Ok(Answer::Later(computation)) => Next::Compute(computation),
            Ok(Answer::Now(reply)) => self.queue_answer(id, Ok(reply), cx),
            Err(refusal) => self.queue_answer(id, Err(refusal), cx),
        })
    }

    fn in_hall(
        &mut self,
        engine: &Engine,
        id: u64,
        cx: &mut Context<'_>,
        act: impl FnOnce(&mut Hall, &Arc<Peer>, &mut HallContext<'_>) -> Result<Reply, Refusal>,
    ) -> Next {
        engine.with_hall(cx, |hall, cx| self.act_in_hall(hall, id, cx, act))
    }

    fn act_in_hall(
        &mut self,
        hall: &mut Hall,
        id: u64,
        cx: &mut HallContext<'_>,
        act: impl FnOnce(&mut Hall, &Arc<Peer>, &mut HallContext<'_>) -> Result<Reply, Refusal>,
    ) -> Next {
        // The player may be leaving it, and a closed room should not be kept in memory.
        self.room = None;
        let answer =
            if self.peer.is_dismissed() { Err(left_room()) } else { act(hall, &self.peer, cx) };
        // Before the reply, which must follow every event that the request caused.
        hall.settle(cx);
        self.queue_answer(id, answer, cx)
    }
}

fn check_store(policy: Policy, cx: &Context<'_>) -> Result<(), Refusal> {
    if policy.works_in_pause { Ok(()) } else { cx.services.stall.check() }
}
