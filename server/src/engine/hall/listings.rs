//! Who is about, and what is going on.
//!
//! A listing of rooms takes their ids from the hall, and looks into each once the hall is
//! unlocked again.

use std::{collections::BTreeSet, sync::Arc};

use portside_protocol::hall::{Listing, OpenArena, OpenGame, OpenVillage, Place, Presence, Reply};
use portside_rules::{text::fold, village::founders};

use super::{Hall, directory::RoomInfo};
use crate::{
    common::ids::{Player, PlayerId, RoomId},
    engine::{
        peer::{Gateway, Peer},
        registry::Registry,
        rooms::{SharedRoom, Summary},
    },
};

const MAX_LISTED: usize = 100;
/// The most matches that are looked into, to find those that are still running.
const MAX_EXAMINED: usize = 500;

impl Hall {
    /// Everyone who is connected, with the kind of place that they are in.
    pub(crate) fn everyone(&self) -> Vec<(Arc<Peer>, Place)> {
        self.presence.all().map(|peer| (peer.clone(), self.place(peer))).collect()
    }

    pub(crate) fn connection_of(&self, player: PlayerId) -> Option<(Arc<Peer>, Place)> {
        self.presence.get(player).map(|peer| (peer.clone(), self.place(peer)))
    }

    pub(crate) fn players_by_gateway(&self) -> [(&'static str, usize); 4] {
        let count = |gateway| self.presence.all().filter(|peer| peer.gateway == gateway).count();
        Gateway::ALL.map(|gateway| (gateway.name(), count(gateway)))
    }

    fn place(&self, peer: &Peer) -> Place {
        match peer.room().and_then(|id| self.directory.info(id)) {
            None => Place::Hall,
            Some(RoomInfo::Match { .. }) if self.directory.seat_of(peer.player.id).is_some() => {
                Place::Playing
            }
            Some(RoomInfo::Melee { .. }) if self.directory.seat_of(peer.player.id).is_some() => {
                Place::Bout
            }
            Some(RoomInfo::Match { .. } | RoomInfo::Melee { .. }) => Place::Watching,
            Some(RoomInfo::Arena { .. }) => Place::Arena,
            Some(RoomInfo::Bout) => Place::Bout,
            Some(RoomInfo::Village { .. }) => Place::Village,
        }
    }

    pub(super) fn who(&self, asker: &Peer) -> Reply {
        let here = asker.room();
        let elsewhere = self.presence.all().filter(|peer| peer.room() != here);
        let listed = self.presence.at(here).chain(elsewhere).take(MAX_LISTED);
        let describe = |peer: &Arc<Peer>| Presence {
            who: peer.player.identity(),
            place: self.place(peer),
            here: peer.room() == here,
        };
        let total = self.presence.all().len() as u32;
        Reply::Who(Listing { total, items: listed.map(describe).collect() })
    }

    /// The newest of the matches that anyone may watch.
    pub(in crate::engine) fn public_matches(&self) -> Listing<RoomId> {
        let matches = self.directory.public_matches();
        let items = matches.iter().rev().take(MAX_EXAMINED).copied().collect();
        Listing { total: matches.len() as u32, items }
    }

    /// How many live rooms there are of each kind.
    pub(crate) fn rooms_by_kind(&self) -> [(&'static str, usize); 4] {
        self.directory.count_by_kind()
    }

    /// Folded names.
    pub(in crate::engine) fn ignored_by(&self, peer: &Peer) -> BTreeSet<String> {
        self.ignoring.of(peer.player.id).cloned().unwrap_or_default()
    }

    pub(in crate::engine) fn arenas(&self) -> Vec<RoomId> {
        self.directory.arenas.all()
    }

    pub(in crate::engine) fn villages(&self) -> Vec<RoomId> {
        self.directory.villages.all()
    }
}

/// The game in a room, if it is a match that is being played.
pub(crate) fn running_game(room: &SharedRoom) -> Option<OpenGame> {
    match room.lock().summary() {
        Summary::Match(summary) if summary.is_running() => Some(summary.game),
        _ => None,
    }
}

/// Matches past those listed are counted unopened, so a few of them may have just ended.
pub(in crate::engine) fn games(matches: Listing<RoomId>, rooms: &Registry) -> Reply {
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
    Reply::Games(games)
}

/// A room's name is its maker's words.
fn is_ignored(maker: Option<&Player>, ignored: &BTreeSet<String>) -> bool {
    maker.is_some_and(|maker| ignored.contains(&fold(maker.name.as_str())))
}

pub(in crate::engine) fn arenas(
    ids: &[RoomId],
    ignored: &BTreeSet<String>,
    rooms: &Registry,
) -> Reply {
    let describe = |room: SharedRoom| {
        let room = room.lock();
        let Summary::Arena { name, maker, characters } = room.summary() else { return None };
        let present = room.present() as u32;
        (!is_ignored(maker.as_ref(), ignored)).then_some(OpenArena { name, characters, present })
    };
    let mut items: Vec<_> = ids.iter().filter_map(|&id| describe(rooms.get(id)?)).collect();
    // The public arena is there for all to see, even before its first visitor makes it.
    if items.first().is_none_or(|first| first.name.is_some()) {
        items.insert(0, OpenArena { name: None, characters: 0, present: 0 });
    }
    Reply::Arenas(Listing { total: items.len() as u32, items })
}

pub(in crate::engine) fn villages(
    ids: &[RoomId],
    ignored: &BTreeSet<String>,
    rooms: &Registry,
) -> Reply {
    let describe = |room: SharedRoom| {
        let room = room.lock();
        let Summary::Village { named, npcs } = room.summary() else { return None };
        let (name, maker) = named.unzip();
        (!is_ignored(maker.as_ref(), ignored)).then(|| OpenVillage {
            name,
            maker: maker.map(|maker| maker.name),
            npcs,
            present: room.present() as u32,
        })
    };
    let mut villages: Vec<_> = ids.iter().filter_map(|&id| describe(rooms.get(id)?)).collect();
    if villages.first().is_none_or(|first| first.name.is_some()) {
        villages.insert(
            0,
            OpenVillage { name: None, maker: None, npcs: founders().len() as u32, present: 0 },
        );
    }
    Reply::Villages(villages)
}
