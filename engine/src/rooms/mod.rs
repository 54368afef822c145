//! Rooms: state machines that one runner drives, stores and recovers.
//!
//! A kind of room implements [`Room`]. The runner wraps it, and is all that the rest of the
//! engine sees, as a [`DynRoom`].

mod arena;
mod audience;
mod battleships;
mod bout;
mod built_in_bots;
mod countdown;
mod dyn_room;
mod phrases;
mod privacy;
mod refusals;
mod replay;
mod room;
mod runner;
mod summary;
mod turn_based_bout;
mod village;

use std::sync::Arc;

use parking_lot::Mutex;

use self::runner::Runner;
pub use self::{
    arena::{Arena, Fact as ArenaFact, Opening as ArenaOpening},
    battleships::{
        Access, Fact as MatchFact, Match, Opening as MatchOpening, PLACING_TURNS, Series,
    },
    bout::{BoutRoom, Contestant, Opening as BoutOpening},
    built_in_bots::{built_in_bot, is_built_in_bot},
    dyn_room::{Answer, DynRoom},
    phrases::{check_phrase, check_unreserved},
    privacy::name_taken,
    refusals::{left_room, misplaced, wrong_place},
    room::{Command, Leaving, Room},
    summary::{MatchSummary, Summary},
    village::{Fact as VillageFact, VillageRoom},
};
use super::{context::Context, fault::Fault};
use crate::{
    common::{ids::RoomId, origin::AddressDigest},
    store::{StoredRoom, Write},
};

/// A room of any kind. [`super`] says how it is locked.
pub type SharedRoom = Arc<Mutex<dyn DynRoom>>;

/// Makes a room from its first checkpoint, and adds that to the transaction.
pub(super) fn open<R: Room>(
    id: RoomId,
    checkpoint: (R::Opening, Vec<R::Fact>),
    opened_from: Option<AddressDigest>,
    cx: &mut Context<'_>,
) -> Result<SharedRoom, Fault> {
    Ok(Arc::new(Mutex::new(Runner::<R>::open(id, checkpoint, opened_from, cx)?)))
}

/// Nothing, if the room is damaged or has nothing left to play.
pub(super) fn recover_or_set_aside(
    stored: &StoredRoom,
    cx: &mut Context<'_>,
) -> Option<SharedRoom> {
    recover(stored, cx).unwrap_or_else(|fault| {
        tracing::error!(
            room = stored.id.0,
            %fault,
            "closing a room that cannot be recovered; its facts are kept"
        );
        cx.transaction.changes.write(Write::Quarantine(Box::new(stored.clone())));
        cx.transaction.changes.write(Write::CloseRoom(stored.id));
        None
    })
}

/// Brings a stored room back, unless it is of a retired kind and has nothing left to play. A new
/// kind of room needs a line here.
fn recover(stored: &StoredRoom, cx: &mut Context<'_>) -> Result<Option<SharedRoom>, Fault> {
    fn as_kind<R: Room>(stored: &StoredRoom, cx: &mut Context<'_>) -> Result<SharedRoom, Fault> {
        Ok(Arc::new(Mutex::new(Runner::<R>::recover(stored, cx)?)))
    }
    match stored.kind.as_str() {
        Match::KIND => as_kind::<Match>(stored, cx).map(Some),
        Arena::KIND => as_kind::<Arena>(stored, cx).map(Some),
        BoutRoom::KIND => as_kind::<BoutRoom>(stored, cx).map(Some),
        VillageRoom::KIND => as_kind::<VillageRoom>(stored, cx).map(Some),
        turn_based_bout::KIND => {
            turn_based_bout::migrate(stored, cx)?.map_or(Ok(None), |bout| recover(&bout, cx))
        }
        kind => Err(Fault::new(format_args!("unknown kind of room {kind:?}"))),
    }
}
