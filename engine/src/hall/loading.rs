//! Finding out what is idle, and taking it back once it has been read.

use portside_protocol::{Code, Refusal, hall::Request, tournament};

use super::{context::HallContext, named_rooms, seating::Seating, tournaments::Tournaments};
use crate::{
    common::{ids::RoomId, origin::AddressDigest, time::Moment},
    idle::{IdleId, Load},
    rooms::SharedRoom,
    store::{RoomListing, StoredTournament, Write},
};

pub(crate) enum Loaded {
    RoomList(Vec<RoomListing>, Vec<(RoomId, Option<Loaded>)>),
    Room(SharedRoom, Option<AddressDigest>),
    Tournament(StoredTournament),
}

/// What a request is about, if that could be idle.
pub(super) fn subject(seating: &Seating, request: &Request) -> Option<IdleId> {
    match request {
        Request::Arena { .. }
        | Request::PrivateArena { .. }
        | Request::NamedVillage { .. }
        | Request::PrivateVillage { .. }
        | Request::Arenas
        | Request::Villages
        | Request::DeleteArena { .. }
        | Request::DeleteVillage { .. }
            if seating.directory.lacks_idle_rooms =>
        {
            Some(IdleId::RoomList)
        }
        Request::Arena { name: Some(name) } | Request::PrivateArena { name } => {
            seating.directory.arenas.get(Some(name)).map(IdleId::Room)
        }
        Request::NamedVillage { name } | Request::PrivateVillage { name } => {
            seating.directory.villages.get(Some(name)).map(IdleId::Room)
        }
        Request::Join { code } | Request::Tournament(tournament::Request::Watch { code }) => {
            Some(IdleId::Tournament(code.clone()))
        }
        _ => None,
    }
}

/// What to read next, if `id` is not in memory.
pub(super) fn load_of(seating: &Seating, tournaments: &Tournaments, id: &IdleId) -> Option<Load> {
    let since = match id {
        IdleId::RoomList | IdleId::Room(_) if seating.directory.lacks_idle_rooms => {
            return Some(Load { id: IdleId::RoomList, since: Moment::default() });
        }
        IdleId::RoomList => return None,
        IdleId::Room(room) => seating.directory.idle(*room)?.since,
        IdleId::Tournament(code) => tournaments.idle_since(code)?,
    };
    Some(Load { id: id.clone(), since })
}

pub(super) fn load(
    seating: &mut Seating,
    tournaments: &mut Tournaments,
    id: IdleId,
    loaded: Option<Loaded>,
    cx: &mut HallContext<'_>,
) -> Result<(), Refusal> {
    match &id {
        IdleId::RoomList => seating.directory.lacks_idle_rooms = false,
        IdleId::Room(room) => named_rooms::forget_idle(seating, *room, cx),
        IdleId::Tournament(code) => tournaments.forget_idle(code),
    }
    let is_sound = match (id, loaded) {
        (IdleId::Room(id), Some(Loaded::Room(room, opened_from))) => {
            cx.transaction.changes.write(Write::LoadRoom(id));
            seating.restart(id, room, opened_from, cx);
            true
        }
        (_, Some(Loaded::RoomList(listings, rooms))) => {
            // One that has left memory since the start is listed already, and is the same.
            for listing in listings {
                named_rooms::list_idle(seating, listing, cx);
            }
            for (id, room) in rooms {
                // One that is refused has been set aside.
                let _ = load(seating, tournaments, IdleId::Room(id), room, cx);
            }
            true
        }
        (_, Some(Loaded::Tournament(stored))) => tournaments.recover(&stored, |_| true, cx),
        _ => false,
    };
    let cause = "what was stored of that is damaged, and has been set aside for the operator";
    is_sound.then_some(()).ok_or_else(|| Code::NotFound.because(cause))
}
