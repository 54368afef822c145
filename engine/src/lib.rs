//! The whole game server without its sockets, threads or clock.
//!
//! [`Engine`] is told the time and handed its randomness. What it wants stored and said
//! comes out as values: batches from the [`journal`], and [`job`]s for its [`driver`]. The server
//! drives it for real, and the simulator with a fake clock.
//!
//! | Module | Holds |
//! |---|---|
//! | [`requests`], [`lookup`] | One connection's requests, on their way to the hall or a room |
//! | [`hall`] | Who is connected, where they are, and what they wait for |
//! | [`rooms`] | Each kind of room, and the one runner that drives them |
//! | [`transaction`], [`journal`], [`compaction`] | What is to be stored and told, and in what order |
//! | [`idle`] | What is only in the store until somebody asks for it |
//! | [`store`] | The types that a store takes and gives |
//! | [`common`] | Ids, time as a value, token buckets and metrics |
//!
//! A driver makes these calls, from any number of threads:
//!
//! 1. [`Engine::recover`], once.
//! 2. For each connection [`Engine::connect`], then its [`requests::RequestHandler`] for each request,
//!    and [`Engine::disconnect`].
//! 3. From one place, in order: [`journal::Journal::take`], the store's commit,
//!    [`Engine::committed`], and only then the batch's messages.
//! 4. [`Engine::wake_next`] when a timer is due, and whatever each job asks for.
//!
//! # Locks
//!
//! **The hall's lock** is held for one hall request, a login or a disconnection. No move and no
//! commit takes it. Its holder may lock any rooms, and keeps them all until its transaction is
//! queued, so that a change to several rooms is stored whole.
//!
//! **A room's lock** is held while the room decides and applies one command, and until that
//! transaction is queued, which puts the room's events in one order. Its holder never waits
//! for the hall or for another room. Slow work is handed back as a job, and runs unlocked.
//!
//! **The registry, the journal and the timers** each have a lock that every room needs. They
//! are taken last, for a few instructions, and nothing is called under them.

pub mod address_bans;
pub mod common;
pub mod compaction;
pub mod config;
pub mod context;
pub mod driver;
pub mod fault;
pub mod hall;
pub mod idle;
pub mod job;
pub mod journal;
pub mod lookup;
mod named_space;
mod pacing;
pub mod peer;
mod quota;
pub mod recipients;
pub mod registry;
pub mod requests;
pub mod rooms;
pub mod stall;
pub mod store;
mod timers;
pub mod transaction;

use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::Arc,
};

use portside_protocol::{Event, Refusal, api::LiveGame, battleships, hall::Listing};
use rand::Rng;

use self::{
    address_bans::AddressBans,
    common::{ids::RoomId, lock::SharedLock, time::Moment},
    compaction::Schedule,
    context::{Context, Environment, Services},
    driver::Driver,
    hall::{Hall, HallContext, Loaded, Login, LoginError},
    idle::{Fetched, Stored},
    job::{Computed, Job, Unloading},
    journal::Batch,
    peer::Peer,
    registry::Registry,
    rooms::{DynRoom, SharedRoom},
    store::{Committed, Recovered, StoredRoom, Write},
    timers::TimerKey,
    transaction::Transaction,
};
use crate::rooms::{MatchSummary, Summary};

pub struct Engine {
    hall: SharedLock<Hall>,
    pub rooms: Registry,
    pub services: Services,
    compaction: Schedule,
}

impl Engine {
    /// Brings back all that was stored.
    pub fn recover(
        environment: Environment,
        driver: Arc<dyn Driver>,
        recovered: Recovered,
        now: Moment,
        rng: &mut dyn Rng,
    ) -> Self {
        let address_bans = AddressBans::new(recovered.address_bans);
        let services = Services::new(environment, driver, recovered.next_batch, address_bans);
        services.metrics.lost_commits.set(recovered.lost_commits as i64);
        services.metrics.damaged_records.set(recovered.quarantined as i64);
        let serial = &services.metrics.serial_seconds;
        let engine = Self {
            hall: SharedLock::new(Hall::new(recovered.last_message), serial),
            rooms: Registry::new(recovered.last_room, serial),
            compaction: Schedule::new(recovered.journal_bytes),
            services,
        };
        engine.execute(now, rng, |cx| {
            for record in recovered.damaged {
                tracing::error!(%record, "setting a damaged record aside");
                cx.transaction.changes.write(Write::SetAside(record));
            }
            for room in recovered.rooms {
                engine.with_hall(cx, |hall, cx| hall.recover_room(room, cx));
            }
            engine.with_hall(cx, |hall, cx| {
                hall.recover(recovered.invites, &recovered.tournaments, cx);
                hall.recover_idle(recovered.has_idle_rooms, recovered.idle_tournaments, cx);
            });
        });
        engine
    }

    /// Runs `work` at the time `now`, and queues all that it stores and says.
    pub fn execute<T>(
        &self,
        now: Moment,
        rng: &mut dyn Rng,
        work: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        thread_local! {
            /// Always empty. Its buffers save each move three allocations.
            static SPARE: Cell<Transaction> = Cell::default();
        }
        let mut transaction = SPARE.take();
        let mut cx = Context { now, rng, services: &self.services, transaction: &mut transaction };
        let result = work(&mut cx);
        cx.queue();
        if transaction.is_empty() && !transaction.has_effects() {
            SPARE.set(transaction);
        }
        result
    }

    /// Acts on the hall, and on any rooms through it, as one transaction.
    pub fn with_hall<T>(
        &self,
        cx: &mut Context<'_>,
        work: impl FnOnce(&mut Hall, &mut HallContext<'_>) -> T,
    ) -> T {
        let mut hall = self.hall.lock();
        let mut cx = HallContext::new(cx, &self.rooms);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let result = work(&mut hall, &mut cx);
            hall.settle(&mut cx);
            result
        }));
        match outcome {
            Ok(result) => {
                cx.queue();
                result
            }
            // A room can be rebuilt, but the hall cannot. Nothing after this may be stored.
            Err(panic) => {
                self.services.journal.halt();
                resume_unwind(panic)
            }
        }
    }

    /// Looks at the hall, and changes nothing.
    pub fn read_hall<T>(&self, read: impl FnOnce(&Hall) -> T) -> T {
        read(&self.hall.lock())
    }

    /// Acts on one room, as one transaction.
    ///
    /// If that has effects for the hall, the room holds the transaction while its lock is
    /// traded for the hall's. Whoever locks the room next takes it over, so the effects are
    /// stored with their cause, and ahead of anything later in that room.
    fn with_room<T>(
        &self,
        room: &SharedRoom,
        cx: &mut Context<'_>,
        work: impl FnOnce(&mut dyn DynRoom, &mut Context<'_>) -> T,
    ) -> T {
        let mut locked = room.lock();
        locked.release_held(cx.transaction);
        let result = work(&mut *locked, cx);
        if cx.transaction.has_effects() {
            locked.hold(std::mem::take(cx.transaction));
            let id = locked.id();
            drop(locked);
            // If the room is gone, the hall has had the transaction from someone else.
            let _ = self.with_hall(cx, |_, cx| cx.with_room(id, |_, _| ()));
        } else {
            cx.queue();
        }
        result
    }

    /// [`Self::with_room`], unless the room has closed.
    fn with_room_id<T>(
        &self,
        id: RoomId,
        cx: &mut Context<'_>,
        work: impl FnOnce(&mut dyn DynRoom, &mut Context<'_>) -> T,
    ) -> Option<T> {
        Some(self.with_room(&self.rooms.get(id)?, cx, work))
    }

    /// The newest of the running games that anyone may watch.
    pub fn live_games(&self) -> Listing<LiveGame> {
        hall::listings::games(self.read_hall(|hall| hall.listings().public_matches()), &self.rooms)
    }

    /// The match in a room, with its game as a spectator sees it.
    pub fn match_in(
        &self,
        room: RoomId,
        now: Moment,
    ) -> Option<(Box<MatchSummary>, Box<battleships::View>)> {
        let room = self.rooms.get(room)?;
        let room = room.lock();
        let Summary::Match(summary) = room.summary() else { return None };
        let Event::Battleships(battleships::Event::Snapshot(view)) = room.spectators_view(now)
        else {
            return None;
        };
        Some((summary, view))
    }

    /// Welcomes a connection, and puts it back where its player was.
    pub fn connect(
        &self,
        peer: &Arc<Peer>,
        login: Login,
        cx: &mut Context<'_>,
    ) -> Result<(), LoginError> {
        self.with_hall(cx, |hall, cx| hall.connections().connect(peer, login, cx))
    }

    /// Closes a connection after all that is queued for it. Its player keeps any seat or invite.
    pub fn disconnect(&self, peer: &Peer, goodbye: Option<Refusal>, cx: &mut Context<'_>) {
        self.with_hall(cx, |hall, cx| hall.connections().disconnect(peer, goodbye, cx));
    }

    /// Acts on one timer that was due by `due`. Returns whether there was one.
    ///
    /// Timers wait while the store is stalled. Afterwards, each finds its clock restarted.
    pub fn wake_next(&self, due: Moment, cx: &mut Context<'_>) -> bool {
        if self.services.stall.check().is_err() {
            return false;
        }
        match self.services.timers.pop_due(due) {
            Some(TimerKey::Hall) => self.with_hall(cx, |hall, cx| hall.wake(cx)),
            Some(TimerKey::Room(id)) => _ = self.with_room_id(id, cx, |room, cx| room.wake(cx)),
            None => return false,
        }
        true
    }

    /// Takes note that a batch is stored.
    pub fn committed(&self, batch: &Batch, committed: &Committed) {
        let metrics = &self.services.metrics;
        committed.quarantined.inspect(|&count| _ = metrics.damaged_records.set(count as i64));
        committed.is_scrubbed.inspect(|&is_done| _ = metrics.is_scrub_owed.set((!is_done).into()));
        if self.compaction.note_commit(&batch.changes, committed) {
            self.services.driver.start_job(Job::Compaction);
        }
    }

    /// Plays the move that a [`Job::BotTurn`] worked out. The store must not be stalled.
    pub fn finish_bot_turn(&self, id: RoomId, turn: Computed, cx: &mut Context<'_>) {
        self.with_room_id(id, cx, |room, cx| room.finish_bot_turn(turn, cx));
    }

    /// Finishes a [`Job::Pairing`]. The store must not be stalled.
    pub fn finish_pairing(&self, paired: job::Paired, cx: &mut Context<'_>) {
        self.with_hall(cx, |hall, cx| hall.finish_pairing(paired, cx));
    }

    /// Every match and bout that is being played, private or not, the newest first.
    pub fn all_games(&self) -> Vec<hall::listings::Running> {
        let rooms = self.read_hall(|hall| hall.listings().game_rooms());
        rooms.into_iter().filter_map(|id| hall::listings::running(&self.rooms.get(id)?)).collect()
    }

    /// Finishes a [`Job::Unload`].
    pub fn unload(&self, unloading: Unloading, cx: &mut Context<'_>) {
        self.with_hall(cx, |hall, cx| hall.unload(unloading, cx));
    }

    /// Brings back something that was idle, unless somebody else has. It is slow, but holds no lock
    /// for long.
    pub fn load(&self, fetched: Fetched, cx: &mut Context<'_>) -> Result<(), Refusal> {
        let (Fetched { load, stored }, mark) = (fetched, cx.transaction.mark());
        let mut recover = |stored: &StoredRoom| {
            rooms::recover_or_set_aside(stored, cx)
                .map(|room| Loaded::Room(room, stored.opened_from))
        };
        let loaded = match stored {
            Some(Stored::RoomList(listings, rooms)) => Some(Loaded::RoomList(
                listings,
                rooms.iter().map(|room| (room.id, recover(room))).collect(),
            )),
            Some(Stored::Room(stored)) => recover(&stored),
            Some(Stored::Tournament(stored)) => Some(Loaded::Tournament(stored)),
            None => None,
        };
        self.with_hall(cx, |hall, cx| {
            if hall.load_of(&load.id).as_ref() == Some(&load) {
                return hall.load(load.id, loaded, cx);
            }
            cx.transaction.roll_back(mark);
            Ok(())
        })
    }

    /// Starts a [`Job::Rebuild`]. Once this returns, all of the room's facts are queued.
    pub fn prepare_rebuild(&self, id: RoomId, cx: &mut Context<'_>) {
        self.with_room_id(id, cx, |_, _| ());
    }

    /// Finishes a [`Job::Rebuild`]. `stored` must have been read after those facts were stored.
    pub fn rebuild(&self, stored: StoredRoom, cx: &mut Context<'_>) {
        self.with_room_id(stored.id, cx, |room, cx| room.rebuild(stored, cx));
    }
}
