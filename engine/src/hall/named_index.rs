//! The index of the arenas, or of the villages, whether they are loaded or idle.

use std::collections::{BTreeMap, BTreeSet};

use portside_protocol::hall::is_public_room;
use portside_rules::text::{Name, fold};

use crate::{
    common::{
        ids::{PlayerId, RoomId},
        time::Moment,
    },
    store::RoomListing,
};

#[derive(Default)]
pub(super) struct Named {
    /// By folded name. The public one has none.
    by_key: BTreeMap<Option<String>, RoomId>,
    by_maker: BTreeSet<(PlayerId, RoomId)>,
    loaded: BTreeSet<RoomId>,
    idle: BTreeMap<RoomId, Idle>,
}

pub(super) struct Idle {
    pub(super) listing: RoomListing,
    pub(super) since: Moment,
}

pub(super) fn key_of(name: Option<&Name>) -> Option<String> {
    name.map(|name| fold(name.as_str()))
}

impl Named {
    pub(super) fn get(&self, name: Option<&Name>) -> Option<RoomId> {
        self.by_key.get(&key_of(name)).copied()
    }

    /// As [`Self::get`], with `public` for the one that has no name.
    pub(super) fn find(&self, name: &Name) -> Option<RoomId> {
        self.get(Some(name)).or_else(|| self.get(None).filter(|_| is_public_room(name)))
    }

    pub(super) fn made_by(&self, maker: PlayerId) -> Vec<RoomId> {
        self.by_maker
            .range((maker, RoomId(0))..=(maker, RoomId(i64::MAX)))
            .map(|&(_, id)| id)
            .collect()
    }

    pub(super) fn len(&self) -> usize {
        self.loaded.len() + self.idle.len()
    }

    pub(super) fn loaded(&self) -> &BTreeSet<RoomId> {
        &self.loaded
    }

    pub(super) fn idle(&self, id: RoomId) -> Option<&Idle> {
        self.idle.get(&id)
    }

    /// The newest first.
    pub(super) fn idle_ids(&self) -> impl Iterator<Item = RoomId> {
        self.idle.keys().rev().copied()
    }

    pub(super) fn add(&mut self, id: RoomId, key: Option<String>, maker: Option<PlayerId>) {
        self.by_key.insert(key, id);
        self.by_maker.extend(maker.map(|maker| (maker, id)));
        self.loaded.insert(id);
    }

    pub(super) fn remove(&mut self, id: RoomId, key: &Option<String>, maker: Option<PlayerId>) {
        self.by_key.remove(key);
        if let Some(maker) = maker {
            self.by_maker.remove(&(maker, id));
        }
        self.loaded.remove(&id);
    }

    pub(super) fn add_idle(&mut self, listing: RoomListing, since: Moment) {
        self.by_key.insert(key_of(Some(&listing.name)), listing.id);
        self.by_maker.insert((listing.maker.id, listing.id));
        self.idle.insert(listing.id, Idle { listing, since });
    }

    pub(super) fn remove_idle(&mut self, id: RoomId) {
        if let Some(Idle { listing, .. }) = self.idle.remove(&id) {
            self.remove(id, &key_of(Some(&listing.name)), Some(listing.maker.id));
        }
    }
}
