//! Stored before told: changes and the messages about them queue here together, and
//! the messages leave only once their batch is committed.

use std::{
    cell::Cell,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use parking_lot::Mutex;
use portside_protocol::{
    Code, Encoding, Event, Refusal, Reply, ServerMessage,
    battleships::{self, GameId},
};
use portside_rules::battleships::Side;
use tokio::sync::{Notify, oneshot};

use crate::{
    peer::Peer,
    store::{Changes, Standing},
};

/// Changes to store, and what to say once they are stored.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) changes: Changes,
    /// Every message, encoded once however many will hear it.
    bytes: Vec<u8>,
    parcels: Vec<(Arc<Peer>, Parcel)>,
    receipts: Vec<oneshot::Sender<()>>,
    /// For the metrics.
    pub(crate) refusals: Vec<Code>,
}

enum Parcel {
    Bytes(Range<usize>),
    /// The score and rating that the commit itself works out.
    Score(GameId, Option<Side>),
    Close,
}

thread_local! {
    /// The last step's buffers, so that a move allocates none.
    static SPARE: Cell<Batch> = Cell::default();
}

impl Batch {
    /// An empty batch for one step, to be given to [`Journal::push`].
    pub(crate) fn step() -> Self {
        SPARE.take()
    }

    pub(crate) fn send(&mut self, to: &Arc<Peer>, message: &ServerMessage) {
        self.broadcast([to], message);
    }

    pub(crate) fn tell<'a>(
        &mut self,
        to: impl IntoIterator<Item = &'a Arc<Peer>>,
        event: impl Into<Event>,
    ) {
        self.broadcast(to, &ServerMessage::Event(event.into()));
    }

    pub(crate) fn answer(&mut self, to: &Arc<Peer>, id: u64, answer: Result<Reply, Refusal>) {
        let message = match answer {
            Ok(reply) => ServerMessage::Reply { id, reply },
            Err(refusal) => {
                self.refusals.push(refusal.code);
                ServerMessage::Refused { id, refusal }
            }
        };
        self.send(to, &message);
    }

    pub(crate) fn tell_score(&mut self, to: &Arc<Peer>, game: GameId, side: Option<Side>) {
        self.parcels.push((to.clone(), Parcel::Score(game, side)));
    }

    /// Closes a connection after all that is queued for it.
    pub(crate) fn hang_up(&mut self, peer: &Arc<Peer>, goodbye: Option<Refusal>) {
        if let Some(goodbye) = goodbye {
            self.send(peer, &ServerMessage::Goodbye(goodbye));
        }
        self.parcels.push((peer.clone(), Parcel::Close));
    }

    fn broadcast<'a>(
        &mut self,
        to: impl IntoIterator<Item = &'a Arc<Peer>>,
        message: &ServerMessage,
    ) {
        let mut encoded = [None, None];
        for peer in to {
            let range: &Range<usize> = encoded[usize::from(peer.encoding == Encoding::Json)]
                .get_or_insert_with(|| {
                    let start = self.bytes.len();
                    self.bytes.reserve(64);
                    peer.encoding.encode(message, &mut self.bytes);
                    start..self.bytes.len()
                });
            if peer.outbox.reserve(range.len()) {
                self.push_bytes(peer, range.clone());
            }
        }
    }

    fn push_bytes(&mut self, peer: &Arc<Peer>, range: Range<usize>) {
        match self.parcels.last_mut() {
            Some((last, Parcel::Bytes(before)))
                if Arc::ptr_eq(last, peer) && before.end == range.start =>
            {
                before.end = range.end
            }
            _ => self.parcels.push((peer.clone(), Parcel::Bytes(range))),
        }
    }

    /// Moves all of `later` to the end of this, and leaves it empty.
    fn append(&mut self, later: &mut Self) {
        let shift = self.bytes.len();
        self.changes.append(&mut later.changes);
        self.bytes.append(&mut later.bytes);
        self.receipts.append(&mut later.receipts);
        self.refusals.append(&mut later.refusals);
        self.parcels.extend(later.parcels.drain(..).map(|(peer, parcel)| match parcel {
            Parcel::Bytes(range) => (peer, Parcel::Bytes(range.start + shift..range.end + shift)),
            other => (peer, other),
        }));
    }

    fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.parcels.is_empty() && self.receipts.is_empty()
    }

    /// Drops a step that will never be queued, giving back the room it had reserved.
    pub(crate) fn discard(self) {
        for (peer, parcel) in self.parcels {
            if let Parcel::Bytes(range) = parcel {
                peer.outbox.unreserve(range.len());
            }
        }
    }

    /// Sends the messages of a batch that is now stored, in one write for each connection.
    pub(crate) fn release(mut self, standings: &[Standing]) {
        // Stable, so each connection keeps its order. By address, so each is touched only once.
        self.parcels.sort_by_key(|(peer, _)| Arc::as_ptr(peer));
        let (mut parcels, mut bytes) = (self.parcels.into_iter().peekable(), Vec::new());
        while let Some((peer, parcel)) = parcels.next() {
            match &parcel {
                Parcel::Bytes(range) => bytes.extend_from_slice(&self.bytes[range.clone()]),
                Parcel::Score(game, side) => {
                    if let Some(standing) = standings.iter().find(|standing| standing.game == *game)
                    {
                        peer.encode(&scored(standing, *side), &mut bytes);
                    }
                }
                Parcel::Close => {
                    peer.release(&mut bytes);
                    peer.outbox.close();
                }
            }
            if parcels.peek().is_none_or(|(next, _)| !Arc::ptr_eq(next, &peer)) {
                peer.release(&mut bytes);
            }
        }
        for receipt in self.receipts {
            // Whoever asked may have gone.
            let _ = receipt.send(());
        }
    }
}

fn scored(standing: &Standing, side: Option<Side>) -> ServerMessage {
    let score = standing.score(side.unwrap_or(Side::A));
    let rating = side.zip(standing.ratings).map(|(side, ratings)| ratings[side]);
    ServerMessage::Event(battleships::Event::Scored { score, rating }.into())
}

/// The batch being gathered.
pub(crate) struct Journal {
    open: Mutex<(i64, Batch)>,
    filled: Notify,
    /// Mirrors `stall`, so that a move need not take its lock.
    is_stalled: AtomicBool,
    stall: Mutex<Option<String>>,
}

impl Journal {
    pub(crate) fn new(next_batch: i64) -> Self {
        Self {
            open: Mutex::new((next_batch, Batch::default())),
            filled: Notify::new(),
            is_stalled: false.into(),
            stall: Mutex::default(),
        }
    }

    /// Queues one step. All of it lands in the same commit.
    pub(crate) fn push(&self, mut step: Batch) {
        const MAX_SPARE_BYTES: usize = 4096;
        if !step.is_empty() {
            let (_, open) = &mut *self.open.lock();
            if open.is_empty() {
                self.filled.notify_one();
            }
            open.append(&mut step);
        }
        if step.bytes.capacity() <= MAX_SPARE_BYTES {
            step.refusals.clear();
            SPARE.set(step);
        }
    }

    /// Queues the step that `build` makes.
    pub(crate) fn queue(&self, build: impl FnOnce(&mut Batch)) {
        let mut step = Batch::step();
        build(&mut step);
        self.push(step);
    }

    /// Resolves once everything queued so far is stored.
    pub(crate) fn receipt(&self) -> oneshot::Receiver<()> {
        let (sender, receiver) = oneshot::channel();
        self.queue(|step| step.receipts.push(sender));
        receiver
    }

    pub(crate) async fn wait_for_work(&self) {
        self.filled.notified().await;
    }

    /// The number that the open batch will be stored under.
    pub(crate) fn open_number(&self) -> i64 {
        self.open.lock().0
    }

    /// Takes the open batch, with its number.
    pub(crate) fn take(&self) -> (i64, Batch) {
        let open = &mut *self.open.lock();
        // The next is likely to be as large, and growing it would copy it again and again.
        let (bytes, parcels) =
            (Vec::with_capacity(open.1.bytes.len()), Vec::with_capacity(open.1.parcels.len()));
        std::mem::replace(open, (open.0 + 1, Batch { bytes, parcels, ..Batch::default() }))
    }

    /// Refuses while commits are failing.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        match self.is_stalled.load(SeqCst).then(|| self.stall.lock().clone()).flatten() {
            Some(cause) => Err(Code::Storage.because(format_args!(
                "the server cannot store changes ({cause}); try again later"
            ))),
            None => Ok(()),
        }
    }

    /// Notes why commits fail, or that they work again. Returns whether that is news.
    pub(crate) fn set_stall(&self, cause: Option<String>) -> bool {
        let is_stalled = cause.is_some();
        *self.stall.lock() = cause;
        self.is_stalled.swap(is_stalled, SeqCst) != is_stalled
    }
}
