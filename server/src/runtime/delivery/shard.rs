//! One task's share of the connections. It alone writes stored messages to them.

use std::{collections::HashMap, sync::Arc};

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
    /// The frames for the connection that is being written to.
    frames: Vec<u8>,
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
    fn write(&self, frames: &mut Vec<u8>, answers: u32) {
        self.mailbox.deliver(frames, answers);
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
        let (all, bytes) = self.encoded.by_connection();
        let (mut next, mut after_next) = (all.clone().skip(1), all.clone().skip(2));
        for items in all {
            let mailbox_of =
                |items: &[Item]| self.routes.get(&items[0].to).map(|route| &*route.mailbox);
            after_next.next().and_then(mailbox_of).inspect(|&mailbox| prefetch(mailbox));
            next.next().and_then(mailbox_of).inspect(|mailbox| mailbox.prefetch());
            let id = items[0].to;
            let Some(route) = self.routes.get_mut(&id) else { continue };
            let (mut answers, mut must_close) = (0, false);
            for Item { serial, part, .. } in items {
                route.catch_up(id, *serial, &mut self.backlog, &mut self.frames);
                match part {
                    Part::Frame { bytes: frame, is_answer, quote } => {
                        self.frames.extend_from_slice(&bytes[frame.clone()]);
                        answers += u32::from(*is_answer);
                        quote.iter().for_each(|quote| route.heard.push(quote.clone()));
                    }
                    Part::Ticket(ticket) => route.mailbox.keep_ticket(&bytes[ticket.clone()]),
                    Part::Close => {
                        must_close = true;
                        break;
                    }
                }
            }
            route.is_welcomed |= answers > 0;
            route.write(&mut self.frames, answers);
            if must_close {
                route.mailbox.close();
                self.routes.remove(&id);
            }
        }
        drop((next, after_next));
        self.encoded.clear();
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
                    route.write(&mut self.frames, 0);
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
            route.write(&mut self.frames, 0);
        }
    }
}
