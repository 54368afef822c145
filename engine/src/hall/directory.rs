//! What the hall knows of the live rooms without their locks: what each is, who has a seat in
//! which, and how many more there may be.

use std::collections::{BTreeSet, HashMap};

use portside_protocol::Refusal;

use super::named_index::{Idle, Named, key_of};
use crate::{
    common::{
        ids::{PlayerId, RoomId},
        origin::AddressDigest,
    },
    quota::{Quota, Usage},
    rooms::Summary,
    store::NamedKind,
};

const ROOMS: Quota = Quota { limit: 100_000, things: "rooms", advice: "try later" };
const BOT_GAMES: Quota = Quota { limit: 5_000, things: "bot games", advice: "try later" };

/// What never changes about a room.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum RoomInfo {
    Match {
        is_private: bool,
        has_built_in_bot: bool,
    },
    /// The public arena has neither a key nor a maker.
    Arena {
        key: Option<String>,
        maker: Option<PlayerId>,
    },
    Bout {
        is_private: bool,
    },
    /// The public village has neither a key nor a maker.
    Village {
        key: Option<String>,
        maker: Option<PlayerId>,
    },
}

struct Entry {
    info: RoomInfo,
    opened_from: Option<AddressDigest>,
    /// Both sides of a match, or all who have had a seat here since the start.
    players: Box<[PlayerId]>,
}

#[derive(Default)]
pub(super) struct Directory {
    entries: HashMap<RoomId, Entry>,
    /// The one seat that each player is in, or comes back to.
    seats: HashMap<PlayerId, RoomId>,
    parked: BTreeSet<(PlayerId, RoomId)>,
    public_matches: BTreeSet<RoomId>,
    pub(super) arenas: Named,
    pub(super) villages: Named,
    /// Whether those two still lack the rooms that were idle at the start.
    pub(super) lacks_idle_rooms: bool,
    room_usage: Usage,
    bot_game_usage: Usage,
}

impl From<Summary> for RoomInfo {
    fn from(summary: Summary) -> Self {
        match summary {
            Summary::Match(game) => {
                Self::Match { is_private: game.is_private, has_built_in_bot: game.has_built_in_bot }
            }
            Summary::Arena { name, maker, .. } => {
                Self::Arena { key: key_of(name.as_ref()), maker: maker.map(|maker| maker.id) }
            }

            Summary::Bout { is_private, .. } => Self::Bout { is_private },
            Summary::Village { named, .. } => {
                let (name, maker) = named.unzip();
                Self::Village { key: key_of(name.as_ref()), maker: maker.map(|maker| maker.id) }
            }
        }
    }
}

impl Directory {
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn count_by_kind(&self) -> [(&'static str, usize); 4] {
        let is_match = |entry: &&Entry| matches!(entry.info, RoomInfo::Match { .. });
        let matches = self.entries.values().filter(is_match).count();
        let (arenas, villages) = (self.arenas.loaded().len(), self.villages.loaded().len());
        let bouts = self.len() - matches - arenas - villages;
        [("match", matches), ("arena", arenas), ("bout", bouts), ("village", villages)]
    }

    /// Every match and bout that a player has been in. It looks through all rooms.
    pub(super) fn played_in(&self, player: PlayerId) -> Vec<RoomId> {
        let own = self.entries.iter().filter(|(_, entry)| entry.players.contains(&player));
        own.map(|(&id, _)| id).collect()
    }

    /// Every match and bout, the newest first.
    pub(super) fn game_rooms(&self) -> Vec<RoomId> {
        let games = self.entries.iter().filter(|(_, entry)| {
            matches!(entry.info, RoomInfo::Match { .. } | RoomInfo::Bout { .. })
        });
        games.map(|(&id, _)| id).collect::<BTreeSet<_>>().into_iter().rev().collect()
    }

    pub(super) fn info(&self, id: RoomId) -> Option<&RoomInfo> {
        self.entries.get(&id).map(|entry| &entry.info)
    }

    pub(super) fn named(&mut self, kind: NamedKind) -> &mut Named {
        match kind {
            NamedKind::Arena => &mut self.arenas,
            NamedKind::Village => &mut self.villages,
        }
    }

    pub(super) fn idle(&self, id: RoomId) -> Option<&Idle> {
        self.arenas.idle(id).or_else(|| self.villages.idle(id))
    }

    pub(super) fn forget_idle(&mut self, id: RoomId) {
        self.arenas.remove_idle(id);
        self.villages.remove_idle(id);
    }

    pub(super) fn public_matches(&self) -> &BTreeSet<RoomId> {
        &self.public_matches
    }

    pub(super) fn seat_of(&self, player: PlayerId) -> Option<RoomId> {
        self.seats.get(&player).copied()
    }

    pub(super) fn free_seat(&mut self, player: PlayerId) {
        self.seats.remove(&player);
    }

    pub(super) fn parked(&self, player: PlayerId) -> impl Iterator<Item = RoomId> {
        self.parked.range((player, RoomId(0))..=(player, RoomId(i64::MAX))).map(|&(_, room)| room)
    }

    pub(super) fn park(&mut self, player: PlayerId, room: RoomId) {
        self.parked.insert((player, room));
    }

    /// The player must be in no other seat.
    pub(super) fn unpark(&mut self, player: PlayerId, room: RoomId) {
        self.parked.remove(&(player, room));
        self.seats.insert(player, room);
    }

    /// Call this, or one of the checks below, before changing anything for a new room.
    pub(super) fn check_space(&self, address: Option<AddressDigest>) -> Result<(), Refusal> {
        ROOMS.check(&self.room_usage, address)
    }

    pub(super) fn check_space_for_bot_game(
        &self,
        address: Option<AddressDigest>,
    ) -> Result<(), Refusal> {
        self.check_space(address)?;
        BOT_GAMES.check(&self.bot_game_usage, address)
    }

    pub(super) fn add(
        &mut self,
        id: RoomId,
        summary: Summary,
        seated: &[PlayerId],
        has_parked: impl Fn(PlayerId) -> bool,
        opened_from: Option<AddressDigest>,
    ) {
        let players = match &summary {
            Summary::Match(game) => game.players.into(),
            _ => seated.into(),
        };
        let info = summary.into();
        for &player in seated {
            if has_parked(player) { self.park(player, id) } else { self.unpark(player, id) }
        }
        self.room_usage.add(opened_from, 1);
        match &info {
            RoomInfo::Match { is_private, has_built_in_bot } => {
                if !is_private {
                    self.public_matches.insert(id);
                }
                if *has_built_in_bot {
                    self.bot_game_usage.add(opened_from, 1);
                }
            }
            RoomInfo::Arena { key, maker } => self.arenas.add(id, key.clone(), *maker),
            RoomInfo::Village { key, maker } => self.villages.add(id, key.clone(), *maker),
            RoomInfo::Bout { .. } => {}
        }
        self.entries.insert(id, Entry { info, opened_from, players });
    }

    pub(super) fn remove(&mut self, id: RoomId) {
        let Some(Entry { info, opened_from, players }) = self.entries.remove(&id) else { return };
        for player in players {
            self.parked.remove(&(player, id));
            if self.seat_of(player) == Some(id) {
                self.free_seat(player);
            }
        }
        self.room_usage.remove(opened_from, 1);
        match info {
            RoomInfo::Match { has_built_in_bot, .. } => {
                self.public_matches.remove(&id);
                if has_built_in_bot {
                    self.bot_game_usage.remove(opened_from, 1);
                }
            }
            RoomInfo::Arena { key, maker } => self.arenas.remove(id, &key, maker),
            RoomInfo::Village { key, maker } => self.villages.remove(id, &key, maker),
            RoomInfo::Bout { .. } => {}
        }
    }
}
