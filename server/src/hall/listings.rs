//! Who is about, and what is going on.

use portside_protocol::hall::{Listing, OpenArena, Place, Presence, Reply};

use super::{Hall, directory::Sign};
use crate::{peer::Peer, rooms::Summary};

const MAX_LISTED: usize = 100;

impl Hall {
    pub(crate) fn place(&self, peer: &Peer) -> Place {
        match peer.room().and_then(|id| self.rooms.sign(id)) {
            None => Place::Hall,
            Some(Sign::Match { .. }) if self.rooms.seat_of(peer.player.id).is_some() => {
                Place::Playing
            }
            Some(Sign::Match { .. }) => Place::Watching,
            Some(Sign::Arena { .. }) => Place::Arena,
            Some(Sign::Bout) => Place::Bout,
            Some(Sign::Village) => Place::Village,
        }
    }

    pub(super) fn who(&self, asker: &Peer) -> Reply {
        let those = |here: bool| {
            let peers = self.peers().filter(move |peer| (peer.room() == asker.room()) == here);
            peers.map(move |peer| Presence {
                who: peer.player.identity(),
                place: self.place(peer),
                here,
            })
        };
        Reply::Who(Listing {
            total: self.online.len() as u32,
            items: those(true).chain(those(false)).take(MAX_LISTED).collect(),
        })
    }

    pub(super) fn games(&self) -> Reply {
        let mut public = self
            .rooms
            .newest_first()
            .filter(|(_, sign)| matches!(sign, Sign::Match { is_private: false, .. }));
        let running = public.by_ref().filter_map(|(room, _)| match room.lock().summary() {
            Summary::Match { game, is_running: true, .. } => Some(game),
            _ => None,
        });
        let items: Vec<_> = running.take(MAX_LISTED).collect();
        // The rest are counted unopened, so a few of them may have just ended.
        Reply::Games(Listing { total: (items.len() + public.count()) as u32, items })
    }

    pub(super) fn arenas(&self) -> Reply {
        let describe = self.rooms.arenas().filter_map(|(room, _)| {
            let room = room.lock();
            let Summary::Arena { name, characters, .. } = room.summary() else { return None };
            Some(OpenArena { name, characters, present: room.present().len() as u32 })
        });
        // The public arena is there for all to see, even before its first visitor makes it.
        let unmade = self.rooms.arena(None).is_none().then_some(OpenArena {
            name: None,
            characters: 0,
            present: 0,
        });
        let items: Vec<_> = unmade.into_iter().chain(describe).collect();
        Reply::Arenas(Listing { total: items.len() as u32, items })
    }

    /// The players of each unfinished match.
    pub(crate) fn unfinished_matches(&self) -> Vec<[portside_rules::text::PlayerName; 2]> {
        let players =
            self.rooms.newest_first().filter_map(|(room, _)| match room.lock().summary() {
                Summary::Match { game, is_running: true, .. } => {
                    Some(game.players.map(|player| player.name))
                }
                _ => None,
            });
        players.collect()
    }
}
