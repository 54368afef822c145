//! Reading live rooms back.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::{
    Checkpoint, DbError, Invite, Reader, Store, StoreError,
    format::{self, Unreadable},
    open::blame,
};
use crate::{clock::Moment, ids::RoomId};

/// A room's checkpoint, and each later fact with its sequence number.
#[derive(Clone)]
pub(crate) struct StoredRoom {
    pub(crate) checkpoint: Checkpoint,
    pub(crate) facts: Vec<(i64, Vec<u8>)>,
    pub(crate) touched: Moment,
}

/// All that the server needs in memory. None of it grows with history.
pub(crate) struct Recovered {
    pub(crate) rooms: Vec<StoredRoom>,
    pub(crate) invites: Vec<(Invite, Moment)>,
    pub(crate) last_room: RoomId,
    pub(crate) next_batch: i64,
    pub(crate) journal_bytes: usize,
}

pub(super) fn row_bytes(facts: &[u8]) -> usize {
    const ROW_OVERHEAD: usize = 24;
    facts.len() + ROW_OVERHEAD
}

impl Store {
    pub(crate) fn recover(&self) -> Result<Recovered, StoreError> {
        let recovered = recover(&self.db).map_err(|error| blame(&self.path, error))?;
        self.keep_log_on_close(false)?;
        Ok(recovered)
    }
}

impl Reader {
    /// One room, as of the last commit.
    pub(crate) fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        let snapshot = self.db.unchecked_transaction()?;
        Ok(rooms(&snapshot, Some(room))?.0.pop())
    }
}

fn recover(db: &Connection) -> Result<Recovered, DbError> {
    let number = |sql| db.query_row(sql, [], |row| row.get::<_, i64>(0));
    let invite = |row: &rusqlite::Row<'_>| {
        Ok((format::decode(&row.get::<_, Vec<u8>>(0)?)?, Moment(row.get(1)?)))
    };
    let (rooms, journal_bytes) = rooms(db, None)?;
    Ok(Recovered {
        rooms,
        journal_bytes,
        invites: db
            .prepare("SELECT invite, made FROM invites")?
            .query_and_then([], invite)?
            .collect::<Result<_, DbError>>()?,
        last_room: RoomId(number(
            "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'rooms'",
        )?),
        next_batch: number("SELECT coalesce(max(batch), 0) + 1 FROM journal")?,
    })
}

/// Every live room, or only one, and the size of the journal.
fn rooms(db: &Connection, only: Option<RoomId>) -> Result<(Vec<StoredRoom>, usize), DbError> {
    let mut rooms = BTreeMap::new();
    let mut query = db.prepare(
        "SELECT id, kind, sequence, touched, checkpoint FROM rooms WHERE id = coalesce(?, id)",
    )?;
    let mut rows = query.query([only.map(|room| room.0)])?;
    while let Some(row) = rows.next()? {
        let (room, touched) = (RoomId(row.get(0)?), Moment(row.get(3)?));
        let checkpoint = Checkpoint {
            room,
            kind: row.get(1)?,
            sequence: row.get(2)?,
            touched,
            bytes: row.get(4)?,
        };
        rooms.insert(room, StoredRoom { checkpoint, facts: Vec::new(), touched });
    }

    let mut journal_bytes = 0;
    let mut query = db.prepare("SELECT at, facts FROM journal ORDER BY batch")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let at = Moment(row.get(0)?);
        let mut entries =
            row.get_ref(1)?.as_blob().map_err(|error| Unreadable(error.to_string()))?;
        journal_bytes += row_bytes(entries);
        while !entries.is_empty() {
            let (room, sequence, fact): (RoomId, i64, Vec<u8>) = format::decode_next(&mut entries)?;
            // Facts of closed rooms, and those under a checkpoint, wait here for the next trim.
            if let Some(stored) =
                rooms.get_mut(&room).filter(|stored| sequence > stored.checkpoint.sequence)
            {
                stored.facts.push((sequence, fact));
                stored.touched = at;
            }
        }
    }
    Ok((rooms.into_values().collect(), journal_bytes))
}
