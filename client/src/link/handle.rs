use std::{net::SocketAddr, time::Duration};

use portside_protocol::{Address, Event, Refusal, Reply, Request, Welcome};
use portside_rules::text::PlayerName;
use portside_server::Stopped;
use tokio::{sync::mpsc, task::JoinHandle};

use super::{Home, LinkError, PlayerFiles, keeper::Keeper};

/// Updates that may wait unread before the link stops reading from the server.
const BACKLOG: usize = 4096;

/// Where a [`Link`] goes, and as whom.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    pub address: Address,
    pub home: Home,
    /// With a name, the link takes over its seat. Without one, it finds a name that is free.
    pub name: Option<PlayerName>,
    /// Declares the name a program's, for good.
    pub bot: bool,
    /// How long to keep trying after the connection is lost.
    pub patience: Duration,
    /// Whether to start a server in this process, and where it should listen.
    pub(crate) serving: Serving,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Serving {
    Never,
    /// On loopback, whenever nothing answers there.
    IfNeeded,
    Always(SocketAddr),
}

impl Options {
    /// A person with no chosen name, who tries for a quarter of an hour to reconnect.
    pub fn new(address: Address, home: Home) -> Self {
        Self {
            address,
            home,
            name: None,
            bot: false,
            patience: Duration::from_secs(15 * 60),
            serving: Serving::Never,
        }
    }
}

/// A welcome, and where it finds you.
#[derive(Debug)]
#[non_exhaustive]
pub struct Arrival {
    pub address: Address,
    pub welcome: Welcome,
    pub snapshot: Event,
    /// Why the name is not the usual one, if it is not.
    pub note: Option<String>,
    pub(crate) is_serving: bool,
    pub(crate) files: PlayerFiles,
}

/// What a [`Link`] has to tell.
#[derive(Debug)]
#[non_exhaustive]
pub enum Update {
    /// Comes first, and again after each [`Self::Lost`].
    Connected(Box<Arrival>),
    Event(Event),
    /// The answer to the oldest request that had none.
    Answer(Result<Reply, Refusal>),
    /// Stands for the answer to a request that was cut off, and may have been carried out.
    /// A shot is sent again instead, as it cannot be fired twice.
    Uncertain,
    Lost(LinkError),
}

/// A connection that comes back by itself.
#[derive(Debug)]
pub struct Link {
    requests: mpsc::UnboundedSender<Request>,
    updates: mpsc::Receiver<Result<Update, LinkError>>,
    keeper: JoinHandle<Option<Stopped>>,
}

impl Link {
    /// Starts connecting, on a task of its own. If the first try fails, so does [`Self::next`].
    pub fn open(options: Options) -> Self {
        let (requests, to_send) = mpsc::unbounded_channel();
        let (to_tell, updates) = mpsc::channel(BACKLOG);
        Self {
            requests,
            updates,
            keeper: tokio::spawn(Keeper::new(options, to_send, to_tell).run()),
        }
    }

    /// Queues a request. They go out one at a time, and each gets one answer.
    pub fn send(&self, request: impl Into<Request>) {
        // If the link has ended, `next` says why.
        let _ = self.requests.send(request.into());
    }

    /// The next update. An error is final. Cancelling it loses nothing.
    pub async fn next(&mut self) -> Result<Update, LinkError> {
        self.updates.recv().await.unwrap_or(Err(LinkError::Closed))
    }

    /// How many updates [`Self::next`] could return without waiting.
    pub(crate) fn backlog(&self) -> usize {
        self.updates.len()
    }

    /// Hangs up.
    pub async fn close(self) {
        self.close_and_stop_serving().await;
    }

    /// Hangs up, and stops the server in this process if there is one.
    pub(crate) async fn close_and_stop_serving(self) -> Option<Stopped> {
        drop(self.updates);
        self.keeper.await.ok().flatten()
    }
}
