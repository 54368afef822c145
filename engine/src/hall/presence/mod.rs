//! Who is connected, where they are, and whom they ignore.

mod ignoring;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use portside_protocol::{Code, Event, Refusal};
use portside_rules::text::{PlayerName, fold};

use self::ignoring::Ignoring;
use crate::{
    common::ids::{PlayerId, RoomId},
    context::Context,
    peer::Peer,
    recipients::Crowd,
};

#[derive(Default)]
pub(super) struct Presence {
    online: BTreeMap<PlayerId, Arc<Peer>>,
    /// By folded name.
    by_name: HashMap<String, PlayerId>,
    /// The hall is the place with no room.
    by_place: BTreeSet<(Option<RoomId>, PlayerId)>,
    everyone: Crowd,
    in_hall: Crowd,
    ignoring: Ignoring,
}

impl Presence {
    pub(super) fn get(&self, player: PlayerId) -> Option<&Arc<Peer>> {
        self.online.get(&player)
    }

    pub(super) fn named(&self, name: &PlayerName) -> Result<&Arc<Peer>, Refusal> {
        self.by_name.get(&fold(name.as_str())).and_then(|&id| self.get(id)).ok_or_else(|| {
            Code::NotFound.because(format_args!("{name} is not connected; type who to see who is"))
        })
    }

    /// In the order in which their names were claimed.
    pub(super) fn all(&self) -> impl ExactSizeIterator<Item = &Arc<Peer>> {
        self.online.values()
    }

    pub(super) fn at(&self, place: Option<RoomId>) -> impl Iterator<Item = &Arc<Peer>> {
        let here = self.by_place.range((place, PlayerId::MIN)..=(place, PlayerId::MAX));
        here.filter_map(|&(_, player)| self.get(player))
    }

    pub(super) fn everyone(&self) -> &Crowd {
        &self.everyone
    }

    pub(super) fn in_hall(&self) -> &Crowd {
        &self.in_hall
    }

    pub(super) fn ignoring(&self) -> &Ignoring {
        &self.ignoring
    }

    /// The names are folded.
    pub(super) fn ignore(&mut self, player: PlayerId, names: impl IntoIterator<Item = String>) {
        self.ignoring.add(player, names);
    }

    pub(super) fn unignore(&mut self, player: PlayerId, name: &str) {
        self.ignoring.remove(player, name);
    }

    /// Those of these players who are connected.
    pub(super) fn crowd_of(&self, players: impl Iterator<Item = PlayerId>) -> Crowd {
        players.filter_map(|player| Some(self.get(player)?.connection)).collect()
    }

    /// Tells a player something, if they are connected.
    pub(super) fn tell(&self, player: PlayerId, event: impl Into<Event>, cx: &mut Context<'_>) {
        if let Some(peer) = self.get(player) {
            cx.transaction.tell(peer.connection, event);
        }
    }

    /// Adds a connection of a player who has no other.
    pub(super) fn add(&mut self, peer: &Arc<Peer>, place: Option<RoomId>) {
        self.online.insert(peer.player.id, peer.clone());
        self.by_name.insert(fold(peer.player.name.as_str()), peer.player.id);
        self.everyone.insert(peer.connection);
        self.arrive(peer, place);
    }

    /// For a player who has no connection left.
    pub(super) fn remove(&mut self, peer: &Peer) {
        self.detach(peer);
        self.ignoring.forget(peer.player.id);
    }

    /// For a connection that another is about to replace.
    pub(super) fn detach(&mut self, peer: &Peer) {
        self.depart(peer);
        self.everyone.remove(peer.connection);
        self.by_name.remove(&fold(peer.player.name.as_str()));
        self.online.remove(&peer.player.id);
    }

    pub(super) fn move_to(&mut self, peer: &Peer, place: Option<RoomId>) {
        self.depart(peer);
        self.arrive(peer, place);
    }

    fn arrive(&mut self, peer: &Peer, place: Option<RoomId>) {
        peer.set_room(place);
        self.by_place.insert((place, peer.player.id));
        if place.is_none() {
            self.in_hall.insert(peer.connection);
        }
    }

    fn depart(&mut self, peer: &Peer) {
        self.by_place.remove(&(peer.room(), peer.player.id));
        self.in_hall.remove(peer.connection);
    }
}
