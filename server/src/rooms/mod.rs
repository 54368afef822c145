//! Rooms: state machines that one runner drives, stores and recovers.

mod arena;
mod audience;
mod battleships;
mod bout;
mod phrases;
mod replay;
mod room;
mod runner;
mod running;
mod village;

use std::sync::Arc;

use parking_lot::Mutex;

use self::runner::Runner;
pub(crate) use self::{
    arena::{Arena, Opening as ArenaOpening},
    battleships::{Access, Match, Opening as MatchOpening},
    bout::{BoutRoom, Entrant},
    phrases::check_phrase,
    room::{Command, Fault, Room, Summary, contain, misplaced},
    running::Running,
    village::VillageRoom,
};
use crate::{ids::RoomId, services::Cx, store::StoredRoom};

/// A room of any kind. Lock the hall first, if at all, and never hold this over an await.
pub(crate) type SharedRoom = Arc<Mutex<dyn Running>>;

/// Makes a room and queues its first checkpoint.
pub(crate) fn open<R: Room>(
    id: RoomId,
    opening: R::Opening,
    cx: &mut Cx<'_>,
) -> Result<SharedRoom, Fault> {
    Ok(Arc::new(Mutex::new(Runner::<R>::open(id, opening, cx)?)))
}

/// Brings a stored room back. A new kind of room needs a line here.
pub(crate) fn recover(stored: &StoredRoom, cx: &mut Cx<'_>) -> Result<SharedRoom, Fault> {
    fn as_kind<R: Room>(stored: &StoredRoom, cx: &mut Cx<'_>) -> Result<SharedRoom, Fault> {
        Ok(Arc::new(Mutex::new(Runner::<R>::recover(stored, cx)?)))
    }
    match stored.checkpoint.kind.as_str() {
        Match::KIND => as_kind::<Match>(stored, cx),
        Arena::KIND => as_kind::<Arena>(stored, cx),
        BoutRoom::KIND => as_kind::<BoutRoom>(stored, cx),
        VillageRoom::KIND => as_kind::<VillageRoom>(stored, cx),
        kind => Err(Fault::new(format_args!("unknown kind of room {kind:?}"))),
    }
}
