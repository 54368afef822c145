//! The live rooms, and who has a seat in which.

use std::collections::{BTreeMap, HashMap};

use portside_protocol::{Code, Refusal};
use portside_rules::text::{Name, fold};

use crate::{
    ids::{PlayerId, RoomId},
    rooms::{self, Room, SharedRoom, Summary, VillageRoom},
    services::Cx,
    store::{StoredRoom, Write},
};

const MAX_ROOMS: usize = 100_000;
const MAX_BOT_GAMES: usize = 5_000;

/// What never changes about a room, kept here so that it can be known without its lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Match { is_private: bool, has_built_in_bot: bool },
    Arena { maker: Option<PlayerId> },
    Bout,
    Village,
}

pub(crate) struct Directory {
    rooms: BTreeMap<RoomId, (SharedRoom, Sign)>,
    seats: HashMap<PlayerId, RoomId>,
    /// By folded name. The public arena has none, and so comes first.
    arenas: BTreeMap<Option<String>, RoomId>,
    village: Option<RoomId>,
    bot_games: usize,
    last: RoomId,
}

fn arena_key(name: Option<&Name>) -> Option<String> {
    name.map(|name| fold(name.as_str()))
}

impl Directory {
    pub(super) fn recover(stored: Vec<StoredRoom>, last: RoomId, cx: &mut Cx<'_>) -> Self {
        let mut directory = Self {
            rooms: BTreeMap::new(),
            seats: HashMap::new(),
            arenas: BTreeMap::new(),
            village: None,
            bot_games: 0,
            last,
        };
        for stored in stored {
            let id = stored.checkpoint.room;
            match rooms::recover(&stored, cx) {
                Ok(room) => directory.list(id, room, cx),
                Err(fault) => {
                    tracing::error!(room = id.0, %fault, "closing a room that cannot be recovered; its facts are kept");
                    cx.services
                        .journal
                        .queue(|step| step.changes.write(Write::Quarantine(Box::new(stored))));
                }
            }
        }
        directory
    }

    pub(crate) fn get(&self, id: RoomId) -> Option<&SharedRoom> {
        self.rooms.get(&id).map(|(room, _)| room)
    }

    pub(crate) fn all(&self) -> Vec<SharedRoom> {
        self.rooms.values().map(|(room, _)| room.clone()).collect()
    }

    pub(super) fn sign(&self, id: RoomId) -> Option<Sign> {
        self.rooms.get(&id).map(|&(_, sign)| sign)
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = &(SharedRoom, Sign)> + Clone {
        self.rooms.values().rev()
    }

    pub(super) fn arenas(&self) -> impl ExactSizeIterator<Item = &(SharedRoom, Sign)> {
        self.arenas.values().map(|id| &self.rooms[id])
    }

    pub(super) fn arena(&self, name: Option<&Name>) -> Option<RoomId> {
        self.arenas.get(&arena_key(name)).copied()
    }

    /// The village, founded if this is its first use.
    pub(crate) fn village(&mut self, cx: &mut Cx<'_>) -> Result<RoomId, Refusal> {
        let id =
            self.village.map_or_else(|| self.open::<VillageRoom>(Default::default(), cx), Ok)?;
        self.rooms[&id].0.lock().wake(cx);
        Ok(id)
    }

    pub(super) fn seat_of(&self, player: PlayerId) -> Option<RoomId> {
        self.seats.get(&player).copied()
    }

    pub(super) fn free_seat(&mut self, player: PlayerId) {
        self.seats.remove(&player);
    }

    /// To be asked before anything is changed for the sake of a new room.
    pub(super) fn check_space(&self, for_bot_game: bool) -> Result<(), Refusal> {
        match (self.rooms.len() >= MAX_ROOMS, for_bot_game && self.bot_games >= MAX_BOT_GAMES) {
            (true, _) => Err(Code::Limit.because(format_args!(
                "the server's limit of {MAX_ROOMS} rooms is reached; try later"
            ))),
            (_, true) => Err(Code::Limit.because(format_args!(
                "the server's limit of {MAX_BOT_GAMES} bot games is reached; try later"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn open<R: Room>(
        &mut self,
        opening: R::Opening,
        cx: &mut Cx<'_>,
    ) -> Result<RoomId, Refusal> {
        let id = RoomId(self.last.0 + 1);
        let room =
            rooms::open::<R>(id, opening, cx).map_err(|fault| Code::Internal.because(fault))?;
        self.last = id;
        self.list(id, room, cx);
        Ok(id)
    }

    fn list(&mut self, id: RoomId, room: SharedRoom, cx: &Cx<'_>) {
        self.seats.extend(room.lock().seats().into_iter().map(|player| (player.id, id)));
        let summary = room.lock().summary();
        let sign = match summary {
            Summary::Match { is_private, has_built_in_bot, .. } => {
                self.bot_games += usize::from(has_built_in_bot);
                Sign::Match { is_private, has_built_in_bot }
            }
            Summary::Arena { name, maker, .. } => {
                self.arenas.insert(arena_key(name.as_ref()), id);
                Sign::Arena { maker }
            }
            Summary::Bout { .. } => Sign::Bout,
            Summary::Village => {
                self.village = Some(id);
                Sign::Village
            }
        };
        self.rooms.insert(id, (room, sign));
        cx.services.metrics.rooms.inc();
    }

    /// Forgets a room, if it has closed, and returns it.
    pub(super) fn remove_closed(&mut self, id: RoomId, cx: &Cx<'_>) -> Option<SharedRoom> {
        self.get(id).filter(|room| room.lock().is_closed())?;
        let (room, sign) = self.rooms.remove(&id)?;
        // Not by asking the room: one that closed on a fault cannot be trusted to say.
        if room.lock().has_failed() {
            self.seats.retain(|_, seat| *seat != id);
        } else {
            room.lock().seats().into_iter().for_each(|player| self.free_seat(player.id));
        }
        match sign {
            Sign::Match { has_built_in_bot, .. } => self.bot_games -= usize::from(has_built_in_bot),
            Sign::Arena { .. } => self.arenas.retain(|_, arena| *arena != id),
            Sign::Village => self.village = None,
            Sign::Bout => {}
        }
        cx.services.metrics.rooms.dec();
        Some(room)
    }
}
