//! What a named room takes to store, and when it leaves memory.

use super::{Health, Runner};
use crate::{
    common::time::Moment,
    context::Context,
    idle::UNLOAD_AFTER,
    job::{Job, Unsaved, Vacant},
    rooms::{replay::checkpoint_frames, room::Room, summary::Summary},
    store::{NamedKind, RoomListing},
};

pub(super) struct Residence {
    /// When it was loaded, or somebody last left it.
    pub(super) last_used: Moment,
    /// The number of the last fact that was in its checkpoint when it was loaded.
    pub(super) loaded_sequence: i64,
    /// What it counts for in the limit on named rooms.
    pub(super) counted_bytes: Option<usize>,
}

impl<R: Room> Runner<R> {
    pub(super) fn count_bytes(&mut self, cx: &Context<'_>) {
        let bytes = self.room.stored_bytes();
        if let Some(bytes) = bytes.filter(|_| bytes != self.residence.counted_bytes) {
            cx.services.named_space.set(self.id, self.opened_from, bytes);
        }
        self.residence.counted_bytes = bytes;
    }

    pub(super) fn unloading_due(&self) -> Option<Moment> {
        let is_vacant = self.residence.counted_bytes.is_some()
            && self.audience.len() == 0
            && self.room.idle_timeout().is_none();
        is_vacant.then(|| self.residence.last_used + UNLOAD_AFTER)
    }

    /// If the job comes to nothing, it is due again as long afterwards.
    pub(super) fn start_unloading(&mut self, cx: &Context<'_>) {
        self.residence.last_used = cx.now;
        let unsaved = (self.sequence != self.residence.loaded_sequence).then(|| self.unsaved(cx));
        cx.services.driver.start_job(Job::Unload(Vacant {
            room: self.id,
            sequence: self.sequence,
            unsaved,
        }));
    }

    pub(super) fn unsaved(&self, cx: &Context<'_>) -> Unsaved {
        let (opening, facts) = self.room.checkpoint();
        Unsaved {
            room: self.id,
            sequence: self.sequence,
            touched: cx.services.calendar.past_date(self.clocks.touched(), cx.now),
            append_frame: Box::new(checkpoint_frames(opening, facts)),
            parts: 0,
            bytes: Vec::new(),
        }
    }

    /// Nothing, unless the room is still vacant and at `sequence`.
    pub(super) fn listing_if_vacant(&self, sequence: i64) -> Option<RoomListing> {
        self.unloading_due()
            .filter(|_| self.health == Health::Sound && self.sequence == sequence)?;
        let (kind, (name, maker), population) = match self.room.summary() {
            Summary::Arena { name, maker, characters } => {
                (NamedKind::Arena, name.zip(maker)?, characters)
            }
            Summary::Village { named, npcs } => (NamedKind::Village, named?, npcs),
            Summary::Match(_) | Summary::Bout { .. } => return None,
        };
        let bytes = self.residence.counted_bytes? as u32;
        Some(RoomListing {
            id: self.id,
            kind,
            name,
            maker,
            opened_from: self.opened_from,
            population,
            bytes,
            guests: self.room.guests(),
        })
    }
}
