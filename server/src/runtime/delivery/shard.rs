//! One task's share of the connections. It alone writes stored messages to them.

use std::{collections::HashMap, hint::black_box, ops::Range, sync::Arc};

use foldhash::fast::RandomState;
use portside_engine::{
    common::{cache::prefetch, ids::ConnectionId},
    recipients::Recipients,
    transaction::Outgoing,
};
use portside_protocol::{Encoding, Notice, Refusal, ServerMessage};
use tokio::{
    sync::{mpsc, oneshot},
    task::yield_now,
};

use super::{
    Mailbox, Slot,
    backlog::Backlog,
    encoded::{Encoded, Item, KEPT_BUFFER_BYTES, Part},
    heard::Heard,
};
use crate::store::{Quote, Standing};

/// A crowd of more than this is served in the background.
const SMALL_CROWD: usize = 8;
/// Background writes between one turn for everything else and the next.
const BACKGROUND_WRITES: usize = 8;
/// With this many broadcasts waiting, they are no longer sent in the background, but first.
const MAX_BACKLOG: usize = 1_024;

pub(super) enum Command {
    Attach(ConnectionId, Encoding, Arc<dyn Mailbox>),
    Detach(ConnectionId),
    /// Its slot is freed when the last shard has written it.
    Deliver(Arc<StoredBatch>, Arc<Slot>),
    Interrupt(Notice),
    Recall(ConnectionId, oneshot::Sender<Vec<Quote>>),
    Finish(Option<Refusal>, oneshot::Sender<()>),
}

pub(super) struct StoredBatch {
    pub(super) outgoing: Vec<Outgoing>,
    pub(super) standings: Vec<Standing>,
}

pub(in crate::runtime) struct Shard {
    index: usize,
    count: usize,
    commands: mpsc::UnboundedReceiver<Command>,
    routes: HashMap<ConnectionId, Route, RandomState>,
    backlog: Backlog,
    /// The serial number of the next message.
    next_serial: u64,
    encoded: Encoded,
    /// The frames for the connections that are being written to.
    frames: Vec<u8>,
}

/// All that a batch has for one connection.
struct Parcel {
    to: ConnectionId,
    frames: Range<usize>,
    answers: u32,
    closes: bool,
}

struct Route {
    mailbox: Arc<dyn Mailbox>,
    encoding: Encoding,
    /// Until then nothing may be sent ahead of the queue.
    is_welcomed: bool,
    /// It has been sent all that has a lower serial number.
    next_serial: u64,
    heard: Heard,
}

/// Which of `shards` a connection belongs to.
pub(super) fn owner(connection: ConnectionId, shards: usize) -> usize {
    (connection.0 % shards as u64) as usize
}

impl Route {
    /// Appends what the backlog holds for it, from before `serial`.
    fn catch_up(
        &mut self,
        id: ConnectionId,
        serial: u64,
        backlog: &mut Backlog,
        out: &mut Vec<u8>,
    ) {
        if !backlog.is_empty() {
            backlog.catch_up(id, self.encoding, self.next_serial..serial, out, &mut self.heard);
        }
        self.next_serial = serial;
    }

    /// Hands over `frames`, and leaves them empty.
    fn write(&self, frames: &mut Vec<u8>) {
        self.mailbox.deliver(frames, 0);
        frames.clear();
        frames.shrink_to(KEPT_BUFFER_BYTES);
    }
}

impl Shard {
    pub(super) fn new(index: usize, count: usize) -> (mpsc::UnboundedSender<Command>, Self) {
        let (sender, commands) = mpsc::unbounded_channel();
        let (routes, backlog) = (HashMap::default(), Backlog::default());
        (
            sender,
            Self {
                index,
                count,
                commands,
                routes,
                backlog,
                next_serial: 0,
                frames: vec![],
                encoded: Encoded::default(),
            },
        )
    }

    pub(in crate::runtime) async fn run(mut self) {
        loop {
            let command = match self.backlog.len() {
                0 => self.commands.recv().await,
                1..MAX_BACKLOG => self.commands.try_recv().ok(),
                _ => None,
            };
            match command {
                Some(command) => self.obey(command),
                None if self.backlog.is_empty() => return,
                None => {
                    self.serve_backlog();
                    yield_now().await;
                }
            }
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Attach(id, encoding, mailbox) => {
                let next_serial = self.next_serial;
                self.routes.insert(
                    id,
                    Route {
                        mailbox,
                        encoding,
                        is_welcomed: false,
                        next_serial,
                        heard: Heard::default(),
                    },
                );
            }
            Command::Detach(id) => _ = self.routes.remove(&id),
            Command::Deliver(batch, _slot) => {
                self.encode(batch);
                self.write_encoded();
            }
            Command::Interrupt(notice) => {
                self.send_to_all(&ServerMessage::Event(notice.into()), |route| route.is_welcomed)
            }
            Command::Recall(id, answer) => {
                let _ = answer.send(
                    self.routes.get(&id).map(|route| route.heard.quotes()).unwrap_or_default(),
                );
            }
            Command::Finish(goodbye, done) => {
                while !self.backlog.is_empty() {
                    self.serve_backlog();
                }
                if let Some(goodbye) = goodbye {
                    self.send_to_all(&ServerMessage::Goodbye(goodbye), |_| true);
                    self.routes.values().for_each(|route| route.mailbox.close());
                }
                self.routes.clear();
                let _ = done.send(());
            }
        }
    }

    /// Adds the batch's broadcasts to the backlog, and encodes the rest of what is for this shard.
    fn encode(&mut self, batch: Arc<StoredBatch>) {
        // In a loop that does nothing else, the waits for the routes overlap.
        for Outgoing { to, .. } in &batch.outgoing {
            if let Recipients::Few(few) = to {
                few.iter()
                    .for_each(|id| _ = black_box(self.routes.get(id).map(|route| route.encoding)));
            }
        }
        for (serial, Outgoing { to, content }) in (self.next_serial..).zip(&batch.outgoing) {
            if let Recipients::Crowd(crowd) = to
                && crowd.len() > SMALL_CROWD
                && let Some(message) = content.message(&batch.standings)
            {
                self.backlog.push(serial, crowd, message.into_owned());
            } else {
                let own = to.members().iter().filter(|&&id| owner(id, self.count) == self.index);
                let listeners = own.filter_map(|id| Some((*id, self.routes.get(id)?.encoding)));
                self.encoded.add(serial, content, &batch.standings, listeners);
            }
        }
        // With a gap, so that no broadcast is added to once it is under way.
        self.next_serial += batch.outgoing.len() as u64 + 1;
    }

    /// Makes one write to each connection that has something encoded.
    fn write_encoded(&mut self) {
        let (mut encoded, mut parcels) = (std::mem::take(&mut self.encoded), Vec::new());
        let (all, bytes) = encoded.by_connection();
        for items in all {
            parcels.extend(self.pack(items, bytes));
            if self.frames.len() >= KEPT_BUFFER_BYTES / 2 {
                self.write_parcels(&mut parcels);
            }
        }
        self.write_parcels(&mut parcels);
        encoded.clear();
        self.encoded = encoded;
    }

    /// Puts one connection's items in order with any broadcasts that it is owed.
    fn pack(&mut self, items: &[Item], bytes: &[u8]) -> Option<Parcel> {
        let (to, start) = (items.first()?.to, self.frames.len());
        let (route, mut answers, mut closes) = (self.routes.get_mut(&to)?, 0, false);
        for Item { serial, part, .. } in items {
            route.catch_up(to, *serial, &mut self.backlog, &mut self.frames);
            match part {
                Part::Frame { bytes: frame, is_answer, quote } => {
                    self.frames.extend_from_slice(&bytes[frame.clone()]);
                    answers += u32::from(*is_answer);
                    quote.iter().for_each(|quote| route.heard.push(quote.clone()));
                }
                Part::Ticket(ticket) => route.mailbox.keep_ticket(&bytes[ticket.clone()]),
                Part::Close => {
                    closes = true;
                    break;
                }
            }
        }
        route.is_welcomed |= answers > 0;
        Some(Parcel { to, frames: start..self.frames.len(), answers, closes })
    }

    /// Each write hides the wait for what the next few will need.
    fn write_parcels(&mut self, parcels: &mut Vec<Parcel>) {
        let write = |parcel: &Parcel| {
            (&*self.routes[&parcel.to].mailbox, &self.frames[parcel.frames.clone()], parcel.answers)
        };
        let writes: Vec<_> = parcels.iter().map(write).collect();
        for (index, &(mailbox, frames, answers)) in writes.iter().enumerate() {
            if let [_, (next, ..), (after_next, its_frames, _), later, ..] = &writes[index..] {
                prefetch(later);
                prefetch(*after_next);
                its_frames.last().inspect(|&byte| prefetch(byte));
                next.prefetch();
            }
            mailbox.deliver(frames, answers);
        }
        for parcel in parcels.drain(..).filter(|parcel| parcel.closes) {
            self.routes.remove(&parcel.to).inspect(|route| route.mailbox.close());
        }
        self.frames.clear();
        self.frames.shrink_to(KEPT_BUFFER_BYTES);
    }

    fn serve_backlog(&mut self) {
        /// Members who need no write are passed over quickly, but not for free.
        const MAX_SHARES: usize = 32;
        let mut writes = 0;
        for _ in 0..MAX_SHARES {
            let Some(share) = self.backlog.next_share(BACKGROUND_WRITES) else { return };
            for id in share.members {
                if let Some(route) = self.routes.get_mut(&id)
                    && route.next_serial <= share.serial
                {
                    route.catch_up(id, self.next_serial, &mut self.backlog, &mut self.frames);
                    route.write(&mut self.frames);
                    writes += 1;
                }
            }
            if writes >= BACKGROUND_WRITES {
                return;
            }
        }
    }

    fn send_to_all(&mut self, message: &ServerMessage, wants: impl Fn(&Route) -> bool) {
        for (&id, route) in self.routes.iter_mut().filter(|(_, route)| wants(route)) {
            route.catch_up(id, self.next_serial, &mut self.backlog, &mut self.frames);
            route.encoding.encode(message, &mut self.frames);
            route.write(&mut self.frames);
        }
    }
}
