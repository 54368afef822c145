//! What a kind of room must say about itself. The runner does the rest.

use std::time::Duration;

use portside_protocol::{Event, Refusal, Reply, Request};
use portside_rules::text::Name;
use rand::Rng;
use serde::{Serialize, de::DeserializeOwned};
use smallvec::SmallVec;

use super::summary::Summary;
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        origin::AddressDigest,
        time::{Calendar, Moment},
    },
    config::EngineConfig,
    fault::Fault,
    job::Computation,
    store::Write,
    transaction::{Effect, TellStanding},
};

/// A state machine that is handed the time and its randomness.
///
/// Its methods run under the room's lock, so each must take well under a millisecond.
/// Anything slower goes in a `Decision::compute`.
pub trait Room: Sized + Send + 'static {
    /// Its name in the store.
    const KIND: &'static str;
    /// Whether its other facts still hold when one is lost to damage. If so, a fact that [`Self::apply`]
    /// refuses must change nothing.
    const SURVIVES_GAPS: bool = false;
    /// What it starts from. Stored, so its layout is fixed.
    type Opening: Serialize + DeserializeOwned + Send;
    /// A change. Stored, so variants are only ever appended.
    type Fact: Serialize + DeserializeOwned + Send;

    fn open(id: RoomId, opening: Self::Opening, now: Moment) -> Result<Self, Fault>;

    /// What should come of a command. Changes nothing.
    fn decide(&self, command: Command<'_>, cx: &mut DecideContext<'_>) -> Decided<Self>;

    /// The only way that state changes. It must accept whatever was once decided, whatever
    /// today's limits are.
    fn apply(&mut self, fact: &Self::Fact, now: Moment) -> Result<(), Fault>;

    /// What a viewer hears of a fact that has just been applied.
    fn tell(&self, viewer: Viewer, fact: &Self::Fact, now: Moment, say: &mut dyn FnMut(Event));

    /// A bounded snapshot.
    fn view(&self, viewer: Viewer, now: Moment) -> Event;

    /// What follows each snapshot, if there is more to know.
    fn addition_to_view(&self) -> Option<Event> {
        None
    }

    /// The only players who may come in without a seat, if it is private.
    fn guests(&self) -> Option<Vec<PlayerId>> {
        None
    }

    /// An opening and facts that rebuild the room as it is. Their size must have a bound.
    fn checkpoint(&self) -> (Self::Opening, Vec<Self::Fact>);

    fn summary(&self) -> Summary;

    /// When to decide [`Command::Clock`].
    fn deadline(&self) -> Option<Deadline> {
        None
    }

    /// Gives whoever is on the clock their whole time again.
    fn restart_clock(&mut self, _now: Moment) {}

    /// How long it may lie untouched before it decides [`Command::Expire`].
    fn idle_timeout(&self) -> Option<Duration> {
        None
    }

    /// About how much a named room takes to store. Such a room leaves memory when nobody is in it,
    /// unless it has an [`Self::idle_timeout`].
    fn stored_bytes(&self) -> Option<usize> {
        None
    }

    /// Called where a fact cannot be read, if the room [survives gaps](Self::SURVIVES_GAPS).
    fn note_lost_fact(&mut self) {}

    /// Whether a request could add to [`Self::stored_bytes`].
    fn may_grow(_request: &Request) -> bool {
        false
    }

    /// False for a fact, such as a warning, that need not outlive the process.
    fn is_stored(_fact: &Self::Fact) -> bool {
        true
    }

    /// True for a fact of which the seats hear just what spectators do. It is then told, and encoded,
    /// once for all of them.
    fn is_public(_fact: &Self::Fact) -> bool {
        false
    }

    /// The result that a fact, just applied, adds to the records.
    fn result(&self, _fact: &Self::Fact) -> Option<Write> {
        None
    }

    /// What a viewer hears of the score and ratings, once that result is stored.
    fn tell_standing(&self, _viewer: Viewer) -> Option<TellStanding> {
        None
    }

    /// About how many bytes everyone here will hear because of a request, if it is one that can
    /// be repeated at will. The room is paced by this.
    fn output_bytes(&self, _request: &Request) -> usize {
        0
    }

    /// Whether a request would show the others something that this player once wrote.
    fn repeats_words_of(&self, _player: PlayerId, _request: &Request) -> bool {
        false
    }

    /// The people who hold a seat, each with its number.
    fn seats(&self) -> Vec<(u8, Player)> {
        Vec::new()
    }

    /// Whether a seat's player has set the room aside. They are then not away, only elsewhere.
    fn is_parked(&self, _seat: u8) -> bool {
        false
    }

    /// What follows from a seat's player coming in, as they now are.
    fn on_arrival(&self, _seat: u8, _player: &Player) -> Vec<Self::Fact> {
        Vec::new()
    }

    /// What follows from a seat's player losing their connection.
    fn on_absence(&self, _seat: u8) -> Vec<Self::Fact> {
        Vec::new()
    }

    /// What a fact, just applied, means outside the room.
    fn effects(&self, _fact: &Self::Fact, _add: &mut dyn FnMut(Effect)) {}

    /// A bot's move, if one is due. Make it with `Decision::computation`.
    fn bot_turn(&self) -> Option<Computation> {
        None
    }

    /// Whether it is finished with, and can be forgotten.
    fn is_closed(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Seat(u8),
    /// Everyone without a seat. They all hear the same.
    Spectator,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deadline {
    /// Within the same transaction, which is how one fact brings on another.
    Now,
    /// On a timer, which waits out any delay of the server's own.
    At(Moment),
}

pub enum Command<'a> {
    /// From a player, with the address that anything they make counts against.
    Ask {
        player: &'a Player,
        address: Option<AddressDigest>,
        request: Request,
    },
    /// A seated player wants to go.
    Leave {
        seat: u8,
        how: Leaving,
    },
    /// The operator removes what bears this name.
    Remove(&'a Name),
    /// The operator removes all that a player has made here, and every mention of them.
    Purge(PlayerId),
    /// A request to let somebody change one's work, once the store has said who they are.
    Share {
        player: &'a Player,
        colleague: Player,
        is_allowed: bool,
    },
    /// A player asks to close a named room to strangers, or to open it.
    SetPrivate {
        player: &'a Player,
        is_private: bool,
    },
    Clock,
    Expire,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leaving {
    OnPurpose,
    /// By asking to be somewhere else, and keeping the seat if the room allows that.
    Parking,
}

/// What a decision may depend on, beside the room itself.
pub struct DecideContext<'a> {
    pub(super) now: Moment,
    pub(super) rng: &'a mut dyn Rng,
    pub(super) config: &'a EngineConfig,
    pub(super) calendar: &'a Calendar,
    /// Seats with no connection, and since when.
    pub(super) absences: &'a [(u8, Moment)],
}

impl DecideContext<'_> {
    pub(super) fn date(&self) -> Moment {
        self.calendar.date(self.now)
    }

    pub(super) fn away_for(&self, seat: u8) -> Option<Duration> {
        let (_, since) = self.absences.iter().find(|&&(absent, _)| absent == seat)?;
        Some(self.now.since(*since))
    }

    /// An offer that has outlived a restart does not bind a player who has not come back.
    pub(super) fn offer_has_lapsed(&self, seat: u8) -> bool {
        // In a cluster they have only been cut off, and may not even know it.
        let grace = if self.config.is_clustered { self.config.away } else { Duration::ZERO };
        self.away_for(seat).is_some_and(|away| away >= grace)
    }
}

pub(super) type Decided<R> = Result<Decision<R>, Refusal>;

pub enum Decision<R: Room> {
    Apply {
        /// Most decisions have one, which is held in place.
        facts: SmallVec<[R::Fact; 1]>,
        reply: Reply,
    },
    /// Only for [`Command::Ask`].
    Compute(Computation),
}

/// The rest of a decision, once its slow part is done.
pub(super) type Continuation<R> = Box<dyn FnOnce(&R, &mut DecideContext<'_>) -> Decided<R> + Send>;

impl<R: Room> Decision<R> {
    pub(super) fn facts(facts: impl IntoIterator<Item = R::Fact>) -> Decided<R> {
        Self::facts_and_reply(facts, Reply::Done)
    }

    pub(super) fn reply(reply: impl Into<Reply>) -> Decided<R> {
        Self::facts_and_reply([], reply)
    }

    pub(super) fn facts_and_reply(
        facts: impl IntoIterator<Item = R::Fact>,
        reply: impl Into<Reply>,
    ) -> Decided<R> {
        Ok(Self::Apply { facts: facts.into_iter().collect(), reply: reply.into() })
    }

    /// Has `work` done as a job, and then decides by `then`. The room goes on meanwhile, so
    /// `then` must check whatever it relies on.
    pub(super) fn compute<T: Send + 'static>(
        work: impl FnOnce(&mut dyn Rng) -> T + Send + 'static,
        then: impl FnOnce(&R, T, &mut DecideContext<'_>) -> Decided<R> + Send + 'static,
    ) -> Decided<R> {
        Ok(Self::Compute(Self::computation(work, then)))
    }

    /// The job behind [`Self::compute`].
    pub(super) fn computation<T: Send + 'static>(
        work: impl FnOnce(&mut dyn Rng) -> T + Send + 'static,
        then: impl FnOnce(&R, T, &mut DecideContext<'_>) -> Decided<R> + Send + 'static,
    ) -> Computation {
        Computation::new(|rng| -> Continuation<R> {
            let result = work(rng);
            Box::new(|room, cx| then(room, result, cx))
        })
    }
}
