//! What a kind of room must say about itself. The runner does the rest.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use portside_protocol::{Code, Event, Refusal, Reply, Request, hall::OpenGame};
use portside_rules::text::Name;
use rand::Rng;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Config,
    clock::Moment,
    ids::{Player, PlayerId, RoomId},
    services::Thought,
    store::Write,
};

/// A state machine that is handed the time and its randomness.
pub(crate) trait Room: Sized + Send + 'static {
    /// Its name in the store.
    const KIND: &'static str;
    /// What it starts from. Stored, so its layout is fixed.
    type Opening: Serialize + DeserializeOwned;
    /// A change. Stored, so variants are only ever appended.
    type Fact: Serialize + DeserializeOwned;

    fn open(id: RoomId, opening: Self::Opening, now: Moment) -> Result<Self, Fault>;

    /// What should come of a command. Changes nothing.
    fn decide(
        &self,
        command: Command<'_>,
        scene: &mut Scene<'_>,
    ) -> Result<Decision<Self::Fact>, Refusal>;

    /// The only way that state changes. It must accept whatever was once decided, whatever
    /// today's limits are.
    fn apply(&mut self, fact: &Self::Fact, now: Moment) -> Result<(), Fault>;

    /// What a viewer hears of a fact that has just been applied.
    fn tell(&self, viewer: Viewer, fact: &Self::Fact, now: Moment, say: &mut dyn FnMut(Event));

    /// A bounded snapshot.
    fn view(&self, viewer: Viewer, now: Moment) -> Event;

    /// An opening and facts that rebuild the room as it is.
    fn checkpoint(&self) -> (Self::Opening, Vec<Self::Fact>);

    fn summary(&self) -> Summary;

    /// When to decide [`Command::Clock`]. A time already past is acted on within the same
    /// commit, which is how one fact brings on another.
    fn deadline(&self) -> Option<Moment> {
        None
    }

    /// Gives whoever is on the clock their whole time again.
    fn restart_clock(&mut self, _now: Moment) {}

    /// How long it may lie untouched before it decides [`Command::Expire`].
    fn patience(&self) -> Option<Duration> {
        None
    }

    /// False for a fact, such as a warning, that need not outlive the process.
    fn is_stored(_fact: &Self::Fact) -> bool {
        true
    }

    /// The result that a fact, just applied, adds to the records.
    fn result(&self, _fact: &Self::Fact) -> Option<Write> {
        None
    }

    /// The people who hold a seat, each with its number.
    fn seats(&self) -> Vec<(u8, Player)> {
        Vec::new()
    }

    /// A bot's move, if one is due and too slow to work out under the lock.
    fn thought(&self) -> Option<Thought> {
        None
    }

    /// Whether it is finished with, and can be forgotten.
    fn is_closed(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Viewer {
    Seat(u8),
    /// Everyone without a seat. They all hear the same.
    Onlooker,
}

pub(crate) enum Command<'a> {
    /// From a player or a bot.
    Ask(&'a Player, Request),
    /// A seated player wants to go: on purpose, or only by asking to be somewhere else.
    Leave {
        seat: u8,
        on_purpose: bool,
    },
    /// The operator removes what bears this name.
    Remove(&'a Name),
    Clock,
    Expire,
}

/// What a decision may depend on, beside the room itself.
pub(crate) struct Scene<'a> {
    pub(crate) now: Moment,
    pub(crate) rng: &'a mut dyn Rng,
    pub(crate) config: &'a Config,
    /// Seats with no connection, and since when.
    pub(super) absences: &'a [(u8, Moment)],
}

impl Scene<'_> {
    pub(super) fn away_for(&self, seat: u8) -> Option<Duration> {
        self.absences
            .iter()
            .find(|&&(absent, _)| absent == seat)
            .map(|&(_, since)| self.now.since(since))
    }
}

pub(crate) struct Decision<F> {
    pub(super) facts: Vec<F>,
    pub(super) reply: Reply,
}

impl<F> Decision<F> {
    pub(super) fn facts(facts: impl IntoIterator<Item = F>) -> Result<Self, Refusal> {
        Ok(Self { facts: facts.into_iter().collect(), reply: Reply::Done })
    }

    pub(super) fn reply(reply: impl Into<Reply>) -> Result<Self, Refusal> {
        Ok(Self { facts: Vec::new(), reply: reply.into() })
    }
}

/// What the hall may know of a room.
pub(crate) enum Summary {
    Match { game: OpenGame, is_private: bool, is_running: bool, has_built_in_bot: bool },
    Arena { name: Option<Name>, maker: Option<PlayerId>, characters: u32 },
    Bout { is_running: bool },
    Village,
}

/// A fact that does not fit its room: a bug, or a damaged record.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Fault(String);

impl Fault {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// Turns a panic in a room's own code into a fault of that room alone.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Fault::new("the room panicked")))
}

/// The refusal for a request that belongs to another kind of room.
pub(crate) fn misplaced(request: &Request) -> Refusal {
    Code::WrongPlace.because(match request {
        Request::Battleships(_) => "you are not in a game; start one with play or bot",
        Request::Combat(_) => "you are not in an arena; enter one with arena",
        Request::Village(_) => "you are not in the village; enter it with village",
        _ => "that cannot be done here",
    })
}

/// A turn clock that warns once before it runs out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Countdown {
    started: Moment,
    has_warned: bool,
}

impl Countdown {
    pub(super) fn start(now: Moment) -> Self {
        Self { started: now, has_warned: false }
    }

    pub(super) fn has_warned(self) -> bool {
        self.has_warned
    }

    pub(super) fn note_warning(&mut self) {
        self.has_warned = true;
    }

    /// When to warn or, after that, when the time is up.
    pub(super) fn deadline(self, allowed: Duration) -> Moment {
        let notice = (allowed / 3).min(Duration::from_secs(15));
        self.started + if self.has_warned { allowed } else { allowed - notice }
    }

    pub(super) fn seconds_left(self, allowed: Duration, now: Moment) -> u32 {
        (self.started + allowed).seconds_since(now)
    }
}
