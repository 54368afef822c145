//! The whole game server without its sockets, threads or clock.
//!
//! [`Engine`] is told the time and handed its randomness, so a simulation can drive
//! it. [`Live`] drives it for real.

mod live;
mod login;
mod queries;
mod session;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use portside_protocol::hall::Event;
use rand::Rng;
use tokio::sync::mpsc;

pub(crate) use self::{
    live::{Drivers, Live},
    session::{Flow, Session},
};
use crate::{
    Config,
    clock::Moment,
    hall::Hall,
    ids::RoomId,
    journal::{Batch, Journal},
    metrics::Metrics,
    rooms::{Running, SharedRoom, contain},
    services::{Alarms, Chore, Cx, Services, Sleeper, Thought},
    store::{Recovered, Standing, StoredRoom, Write},
};

/// The journal is swept at this size, or at the size of the last sweep's checkpoints if
/// that is more. So start-up replays little, and sweeping costs no more than playing.
const MIN_SWEEP_BYTES: usize = 1024 * 1024;

pub(crate) struct Engine {
    pub(crate) hall: Mutex<Hall>,
    pub(crate) services: Services,
    journal_bytes: AtomicUsize,
    sweep_at_bytes: AtomicUsize,
}

impl Engine {
    /// Brings back all that was stored. The receiver yields the work to do outside locks.
    pub(crate) fn recover(
        config: Config,
        recovered: Recovered,
        now: Moment,
        rng: &mut dyn Rng,
    ) -> (Self, mpsc::UnboundedReceiver<Chore>) {
        let (chores, to_do) = mpsc::unbounded_channel();
        let services = Services {
            config,
            journal: Journal::new(recovered.next_batch),
            alarms: Alarms::default(),
            metrics: Metrics::new(),
            chores,
        };
        let journal_bytes = recovered.journal_bytes.into();
        let hall = Mutex::new(Hall::recover(recovered, &mut Cx { now, rng, services: &services }));
        (Self { hall, services, journal_bytes, sweep_at_bytes: MIN_SWEEP_BYTES.into() }, to_do)
    }

    pub(crate) fn cx<'a>(&'a self, now: Moment, rng: &'a mut dyn Rng) -> Cx<'a> {
        Cx { now, rng, services: &self.services }
    }

    fn room(&self, id: RoomId) -> Option<SharedRoom> {
        self.hall.lock().rooms.get(id).cloned()
    }

    /// Acts on a room without locking the hall, unless the room closes: any step may find
    /// that its time is up before the alarm does.
    fn in_room(
        &self,
        id: RoomId,
        room: &SharedRoom,
        cx: &mut Cx<'_>,
        act: impl FnOnce(&mut dyn Running, &mut Cx<'_>),
    ) {
        let mut room = room.lock();
        act(&mut *room, cx);
        if room.is_closed() {
            drop(room);
            self.hall.lock().clear_away(id, cx);
        }
    }

    /// Wakes one sleeper whose time has come. Returns whether there was one.
    ///
    /// While the store is stalled the alarm is simply dropped: the end of the stall sets
    /// every clock afresh.
    pub(crate) fn wake_next(&self, cx: &mut Cx<'_>) -> bool {
        let Some(sleeper) = self.services.alarms.pop_due(cx.now) else { return false };
        if self.services.journal.check().is_ok() {
            let mut hall = self.hall.lock();
            match sleeper {
                Sleeper::Hall => hall.wake(cx),
                Sleeper::Room(id) => {
                    hall.rooms.get(id).into_iter().for_each(|room| room.lock().wake(cx));
                    hall.clear_away(id, cx);
                }
            }
        }
        true
    }

    /// The next batch to commit, with its number.
    pub(crate) fn take_batch(&self) -> (i64, Batch) {
        let _no_request_is_half_done = self.hall.lock();
        self.services.journal.take()
    }

    /// The batch is held for another try. Until then clocks stop and changes are refused.
    pub(crate) fn commit_failed(&self, cause: String) {
        self.services.metrics.commit_failures.inc();
        if self.services.journal.set_stall(Some(cause.clone())) {
            tracing::error!(%cause, "cannot store changes; games are paused");
            self.services.metrics.store_healthy.set(0);
            let notice = Event::Notice {
                text: format!("The server cannot store changes ({cause}). Games are paused."),
            };
            let notice = portside_protocol::ServerMessage::Event(notice.into());
            let hall = self.hall.lock();
            hall.peers().filter(|peer| peer.is_welcomed()).for_each(|peer| peer.send_now(&notice));
        }
    }

    pub(crate) fn committed(&self, batch: Batch, standings: &[Standing], cx: &mut Cx<'_>) {
        if self.services.journal.check().is_err() {
            self.resume(cx);
        }
        if !batch.changes.is_empty() {
            let bytes = batch.changes.journal_bytes();
            if self.journal_bytes.fetch_add(bytes, Relaxed) + bytes
                >= self.sweep_at_bytes.load(Relaxed)
            {
                self.journal_bytes.store(0, Relaxed);
                self.services.assign(Chore::Sweep);
            }
        }
        batch.refusals.iter().for_each(|&code| self.services.metrics.count_refusal(code));
        batch.release(standings);
    }

    fn resume(&self, cx: &mut Cx<'_>) {
        tracing::info!("storing changes again");
        let mut hall = self.hall.lock();
        // Twice: before, so that no move meets a clock that ran during the stall, and
        // after, for any bot whose move was dropped in between.
        hall.rooms.all().iter().for_each(|room| room.lock().resume(cx));
        self.services.journal.set_stall(None);
        self.services.metrics.store_healthy.set(1);
        hall.rooms.all().iter().for_each(|room| room.lock().resume(cx));
        hall.wake(cx);
        let notice = Event::Notice { text: "The server can store changes again. Play on.".into() };
        self.services.journal.queue(|step| step.tell(hall.peers(), notice));
    }

    /// Works out a bot's move with no lock held, then plays it. `now` is asked afterwards.
    pub(crate) fn think(
        &self,
        id: RoomId,
        thought: Thought,
        now: impl FnOnce() -> Moment,
        rng: &mut dyn Rng,
    ) {
        let request = contain(|| Ok((thought.think)(rng)));
        if let Some(room) = self.room(id) {
            self.in_room(id, &room, &mut self.cx(now(), rng), |room, cx| {
                room.finish_thought(&thought.bot, request, cx)
            });
        }
    }

    /// `stored` must have been read after the room's last batch was committed.
    pub(crate) fn rebuild(&self, stored: StoredRoom, cx: &mut Cx<'_>) {
        let id = stored.checkpoint.room;
        let mut hall = self.hall.lock();
        if let Some(room) = hall.rooms.get(id) {
            room.lock().rebuild(stored, cx);
        }
        hall.clear_away(id, cx);
    }

    /// Checkpoints every room with new facts, then drops the journal from before.
    pub(crate) fn sweep(&self, cx: &mut Cx<'_>) {
        let below = self.services.journal.open_number();
        let rooms = self.hall.lock().rooms.all();
        // A broken room needs the journal to be rebuilt, so then it is kept for now.
        if let Some(bytes) =
            rooms.iter().map(|room| room.lock().checkpoint(cx)).sum::<Option<usize>>()
        {
            self.sweep_at_bytes.store(bytes.max(MIN_SWEEP_BYTES), Relaxed);
            self.services.journal.queue(|step| step.changes.write(Write::TrimJournal { below }));
        }
    }
}
