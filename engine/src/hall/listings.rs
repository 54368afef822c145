//! Who is about, and what is going on.
//!
//! A listing of rooms takes their ids from the hall, and looks into each once the hall is
//! unlocked again.

use std::{collections::BTreeSet, sync::Arc};

use portside_protocol::{
    api::LiveGame,
    hall::{InviteCode, Listing, OpenArena, OpenVillage, Overview, Place, Presence, Reply},
    tournament,
};
use portside_rules::{
    text::{Name, PlayerName, fold, ignore_key},
    village::founders,
};

use super::{
    bouts::gathering, connections::Returning, directory::RoomInfo, matchmaking::Seek,
    named_index::Named, seating::Seating, seeking::listed, tournaments::Tournaments,
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    idle::IdleId,
    peer::{Gateway, Peer},
    registry::Registry,
    rooms::{SharedRoom, Summary},
    store::RoomListing,
};

const MAX_LISTED: usize = 100;
const MAX_NAMED_LISTED: usize = 500;
const MAX_TOURNAMENTS_LISTED: usize = 50;
const OVERVIEW_NAMES: usize = 12;
const OVERVIEW_SEEKS: usize = 20;
/// The most matches that are looked into, to find those that are still running.
const MAX_EXAMINED: usize = 500;

pub struct Listings<'a> {
    seating: &'a Seating,
    tournaments: &'a Tournaments,
}

impl<'a> Listings<'a> {
    pub(super) fn new(seating: &'a Seating, tournaments: &'a Tournaments) -> Self {
        Self { seating, tournaments }
    }

    /// Everyone who is connected, with the kind of place that they are in.
    pub fn everyone(&self) -> Vec<(Arc<Peer>, Place)> {
        self.seating.presence.all().map(|peer| (peer.clone(), self.place(peer))).collect()
    }

    pub fn connection_of(&self, player: PlayerId) -> Option<(Arc<Peer>, Place)> {
        self.seating.presence.get(player).map(|peer| (peer.clone(), self.place(peer)))
    }

    pub fn players_by_gateway(&self) -> [(&'static str, usize); 4] {
        let count =
            |gateway| self.seating.presence.all().filter(|peer| peer.gateway == gateway).count();
        Gateway::ALL.map(|gateway| (gateway.name(), count(gateway)))
    }

    fn place(&self, peer: &Peer) -> Place {
        match peer.room().and_then(|id| self.seating.directory.info(id)) {
            None => Place::Hall,
            Some(RoomInfo::Match { .. })
                if self.seating.directory.seat_of(peer.player.id).is_some() =>
            {
                Place::Playing
            }
            Some(RoomInfo::Bout { .. })
                if self.seating.directory.seat_of(peer.player.id).is_some() =>
            {
                Place::Bout
            }
            Some(RoomInfo::Match { .. } | RoomInfo::Bout { .. }) => Place::Watching,
            Some(RoomInfo::Arena { .. }) => Place::Arena,

            Some(RoomInfo::Village { .. }) => Place::Village,
        }
    }

    pub(super) fn who(&self, asker: &Peer) -> Reply {
        let here = asker.room();
        let elsewhere = self.seating.presence.all().filter(|peer| peer.room() != here);
        let listed = self.seating.presence.at(here).chain(elsewhere).take(MAX_LISTED);
        let describe = |peer: &Arc<Peer>| Presence {
            who: peer.player.identity(),
            place: self.place(peer),
            here: peer.room() == here,
        };
        let total = self.seating.presence.all().len() as u32;
        Reply::Who(Listing { total, items: listed.map(describe).collect() })
    }

    /// The newest of the matches that anyone may watch.
    pub(crate) fn public_matches(&self) -> Listing<RoomId> {
        let matches = self.seating.directory.public_matches();
        let items = matches.iter().rev().take(MAX_EXAMINED).copied().collect();
        Listing { total: matches.len() as u32, items }
    }

    /// How many live rooms there are of each kind.
    pub fn rooms_by_kind(&self) -> [(&'static str, usize); 4] {
        self.seating.directory.count_by_kind()
    }

    pub(crate) fn arenas(&self, asker: &Peer) -> NamedRooms {
        self.named(&self.seating.directory.arenas, asker)
    }

    pub(crate) fn villages(&self, asker: &Peer) -> NamedRooms {
        self.named(&self.seating.directory.villages, asker)
    }

    /// If there are too many, the public one and the asker's own come first, and then those in use.
    fn named(&self, all: &Named, asker: &Peer) -> NamedRooms {
        let first = all.get(None).into_iter().chain(all.made_by(asker.player.id));
        let mut ids = BTreeSet::new();
        let ranked = first.chain(all.loaded().iter().rev().copied()).chain(all.idle_ids());
        let chosen = ranked.filter(|&id| ids.insert(id)).take(MAX_NAMED_LISTED);
        let rooms: Vec<_> =
            chosen.map(|id| (id, all.idle(id).map(|idle| idle.listing.clone()))).collect();
        NamedRooms {
            asker: asker.player.id,
            unlisted: all.len() - rooms.len(),
            rooms,
            ignored: self
                .seating
                .presence
                .ignoring()
                .of(asker.player.id)
                .cloned()
                .unwrap_or_default(),
        }
    }

    /// The arenas and the villages that a player has made, each with its name if it is idle.
    pub fn rooms_made_by(&self, player: PlayerId) -> [Vec<(RoomId, Option<Name>)>; 2] {
        [&self.seating.directory.arenas, &self.seating.directory.villages].map(|rooms| {
            let named = |id| (id, rooms.idle(id).map(|idle| idle.listing.name.clone()));
            rooms.made_by(player).into_iter().map(named).collect()
        })
    }

    pub fn village(&self, name: &Name) -> Option<RoomId> {
        self.seating.directory.villages.find(name)
    }

    /// All that is only in the store.
    pub fn idle(&self) -> Vec<IdleId> {
        let directory = &self.seating.directory;
        let rooms =
            directory.arenas.idle_ids().chain(directory.villages.idle_ids()).map(IdleId::Room);
        rooms.chain(self.tournaments.idle_codes().cloned().map(IdleId::Tournament)).collect()
    }

    /// Those whose organisers the asker ignores are left out.
    pub fn public_tournaments(&self, asker: Option<PlayerId>) -> Listing<tournament::Open> {
        let mut items = self.tournaments.public();
        items.retain(|open| {
            asker.is_none_or(|asker| {
                !self.seating.presence.ignoring().ignores(asker, &open.organiser)
            })
        });
        let total = items.len() as u32;
        items.truncate(MAX_TOURNAMENTS_LISTED);
        Listing { total, items }
    }

    pub(crate) fn game_rooms(&self) -> Vec<RoomId> {
        self.seating.directory.game_rooms()
    }

    pub fn unfinished_tournaments(&self) -> usize {
        self.tournaments.unfinished()
    }

    pub fn tournaments_of(&self, organiser: PlayerId) -> Vec<InviteCode> {
        self.tournaments.organised_by(organiser)
    }

    /// Where a connection will most likely be put. Those for one room should return together.
    pub fn destination(&self, returning: &Returning) -> Option<RoomId> {
        self.seating.directory.seat_of(returning.ticket.player).or(returning.login.visiting)
    }

    pub(super) fn overview(&self, asker: &Peer, now: Moment) -> Reply {
        let (me, Seating { presence, waits, .. }) = (&asker.player, self.seating);
        let others = presence.all().filter(|peer| peer.player.id != me.id);
        let online = Listing {
            total: presence.all().len().saturating_sub(1) as u32,
            items: others.take(OVERVIEW_NAMES).map(|peer| peer.player.identity()).collect(),
        };
        let is_open = |seek: &&Seek| {
            seek.player.id != me.id
                && seek.since <= now
                && !(seek.is_for_people && me.bot)
                && !presence.ignoring().is_between(me, &seek.player)
        };
        let items: Vec<_> =
            waits.seeks.all().take(OVERVIEW_SEEKS).filter(is_open).map(listed).collect();
        let total = (items.len() + waits.seeks.all().len().saturating_sub(OVERVIEW_SEEKS)) as u32;
        let bouts =
            waits.bout_queues.open_bouts().map(|format| gathering(self.seating, format)).collect();
        Reply::Overview(Box::new(Overview { online, seeks: Listing { total, items }, bouts }))
    }
}

/// The game in a room, if it is a match that is being played.
pub fn running_game(room: &SharedRoom) -> Option<LiveGame> {
    running(room)?.game
}

/// A game that is being played, as the operator sees it.
#[derive(serde::Serialize)]
pub struct Running {
    pub players: Vec<PlayerName>,
    pub private: bool,
    /// Absent for a bout.
    #[serde(rename = "match")]
    pub game: Option<LiveGame>,
}

pub(crate) fn running(room: &SharedRoom) -> Option<Running> {
    let room = room.lock();
    match room.summary() {
        Summary::Match(summary) if summary.is_running() => Some(Running {
            players: summary.game.players.iter().map(|player| player.name.clone()).collect(),
            private: summary.is_private,
            game: Some(LiveGame { game: summary.id, summary: summary.game }),
        }),
        Summary::Bout { is_running: true, is_private } => Some(Running {
            players: room.seats().into_iter().map(|player| player.name).collect(),
            private: is_private,
            game: None,
        }),
        _ => None,
    }
}

/// Matches past those listed are counted unopened, so a few of them may have just ended.
pub(crate) fn games(matches: Listing<RoomId>, rooms: &Registry) -> Listing<LiveGame> {
    let mut games = Listing { total: matches.total, items: Vec::new() };
    for id in matches.items {
        match rooms.get(id).as_ref().and_then(running_game) {
            Some(game) => games.items.push(game),
            None => games.total -= 1,
        }
        if games.items.len() == MAX_LISTED {
            break;
        }
    }
    games
}

/// The arenas or the villages, as one player is to see them.
pub(crate) struct NamedRooms {
    asker: PlayerId,
    /// Each with its listing, if it is idle.
    rooms: Vec<(RoomId, Option<RoomListing>)>,
    unlisted: usize,
    ignored: BTreeSet<String>,
}

struct Described {
    named: Option<(Name, Player)>,
    population: u32,
    present: u32,
}

impl NamedRooms {
    /// By name, after the public one, which is there for all to see before its first visitor makes it.
    fn describe(self, registry: &Registry, public_population: u32) -> Vec<Described> {
        let admit = |guests: Option<Vec<_>>| {
            guests.is_none_or(|guests| guests.contains(&self.asker)).then_some(())
        };
        let describe = |(id, idle)| {
            if let Some(RoomListing { name, maker, population, guests, .. }) = idle {
                admit(guests)?;
                return Some(Described { named: Some((name, maker)), population, present: 0 });
            }
            let room = registry.get(id)?;
            let room = room.lock();
            admit(room.guests())?;
            let (named, population) = match room.summary() {
                Summary::Arena { name, maker, characters } => (name.zip(maker), characters),
                Summary::Village { named, npcs } => (named, npcs),
                Summary::Match(_) | Summary::Bout { .. } => return None,
            };
            Some(Described { named, population, present: room.present() as u32 })
        };
        let mut rooms: Vec<_> = self.rooms.into_iter().filter_map(describe).collect();
        // A room's name is its maker's words.
        rooms.retain(|room| {
            room.named
                .as_ref()
                .is_none_or(|(_, maker)| !self.ignored.contains(&ignore_key(maker.name.as_str())))
        });
        rooms.sort_by_cached_key(|room| room.named.as_ref().map(|(name, _)| fold(name.as_str())));
        if rooms.first().is_none_or(|first| first.named.is_some()) {
            rooms.insert(0, Described { named: None, population: public_population, present: 0 });
        }
        rooms
    }

    pub(crate) fn describe_arenas(self, registry: &Registry) -> Reply {
        let unlisted = self.unlisted;
        let arena = |Described { named, population, present }| OpenArena {
            name: named.map(|(name, _)| name),
            characters: population,
            present,
        };
        let items: Vec<_> = self.describe(registry, 0).into_iter().map(arena).collect();
        Reply::Arenas(Listing { total: (items.len() + unlisted) as u32, items })
    }

    pub(crate) fn describe_villages(self, registry: &Registry) -> Reply {
        let village = |Described { named, population, present }| {
            let (name, maker) = named.map(|(name, maker)| (name, maker.name)).unzip();
            OpenVillage { name, maker, npcs: population, present }
        };
        Reply::Villages(
            self.describe(registry, founders().len() as u32).into_iter().map(village).collect(),
        )
    }
}
