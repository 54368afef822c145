//! Named rooms and finished tournaments that nobody is using. They are only in the store, until
//! somebody asks for one.

use std::time::Duration;

use portside_protocol::hall::InviteCode;
use portside_rules::text::PlayerName;

use crate::{
    common::{ids::RoomId, time::Moment},
    store::{DbError, Reader, RoomListing, StoredRoom, StoredTournament, frame},
};

/// Long enough that coming and going cannot have a large room written again and again.
pub(crate) const UNLOAD_AFTER: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IdleId {
    /// What is known of each idle room. It is read after the start, which it would otherwise slow.
    RoomList,
    Room(RoomId),
    Tournament(InviteCode),
}

/// What to read, once all that is queued has been stored.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Load {
    pub(crate) id: IdleId,
    /// When it left memory. If that has changed by the time that it is read, the copy is stale.
    pub(crate) since: Moment,
}

/// What [`crate::Engine::load`] takes.
pub struct Fetched {
    pub(crate) load: Load,
    /// Absent if it is damaged, or has gone.
    pub(crate) stored: Option<Stored>,
}

pub(crate) enum Stored {
    /// With the rooms whose listings are damaged, which are loaded instead.
    RoomList(Vec<RoomListing>, Vec<StoredRoom>),
    Room(StoredRoom),
    Tournament(StoredTournament),
}

impl Load {
    pub fn fetch(self, reader: &dyn Reader) -> Result<Fetched, DbError> {
        let stored = match &self.id {
            IdleId::RoomList => {
                let (mut listings, mut rooms) = (Vec::new(), Vec::new());
                for (id, listing) in reader.idle_rooms()? {
                    match listing {
                        Some(listing) => listings.push(listing),
                        None => rooms.extend(reader.checkpoint(id)?),
                    }
                }
                Some(Stored::RoomList(listings, rooms))
            }
            IdleId::Room(id) => reader.checkpoint(*id)?.map(Stored::Room),
            IdleId::Tournament(code) => reader.tournament(code)?.map(Stored::Tournament),
        };
        Ok(Fetched { load: self, stored })
    }
}

impl Fetched {
    /// False only if a player is certainly not named in it, which spares loading it.
    pub fn may_mention(&self, player: &PlayerName) -> bool {
        let name = player.as_str().as_bytes();
        let mentions = |bytes: &[u8]| bytes.windows(name.len()).any(|window| window == name);
        match &self.stored {
            Some(Stored::Room(room)) => {
                frame::all(&room.checkpoint).any(|frame| frame.map_or(true, mentions))
            }
            Some(Stored::Tournament(tournament)) => mentions(&tournament.bytes),
            Some(Stored::RoomList(..)) | None => true,
        }
    }
}
