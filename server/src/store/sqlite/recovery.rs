//! Reading live rooms back.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row};

use super::penalties;
use crate::{
    common::{
        ids::{PlayerId, RoomId},
        origin::AddressDigest,
        time::Moment,
    },
    store::{
        DbError, Recovered, StoredInvite, StoredRoom,
        changes::{JournalEntry, row_bytes},
    },
};

/// `last_commit` is the last that is known to have been made.
pub(super) fn recover(db: &Connection, last_commit: i64) -> Result<Recovered, DbError> {
    let number = |sql| db.query_row(sql, [], |row| row.get::<_, i64>(0));
    let mut rooms = checkpoints(db, None)?;
    let journal_bytes = add_facts(db, &mut rooms)?;
    let invites = db
        .prepare("SELECT player, made, made_from, invite FROM invites")?
        .query_map([], invite)?
        .collect::<Result<_, _>>()?;
    let tournaments = db
        .prepare("SELECT tournament FROM tournaments")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let last_room =
        number("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'rooms'")?;
    let last_batch = number("SELECT coalesce(max(batch), 0) FROM journal")?;
    Ok(Recovered {
        rooms: rooms.into_values().collect(),
        invites,
        tournaments,
        address_bans: penalties::address_bans(db)?,
        last_room: RoomId(last_room),
        next_batch: last_batch + 1,
        journal_bytes,
        lost_commits: last_commit.saturating_sub(last_batch).try_into().unwrap_or(0),
    })
}

pub(super) fn room(db: &Connection, id: RoomId) -> Result<Option<StoredRoom>, DbError> {
    let mut rooms = checkpoints(db, Some(id))?;
    add_facts(db, &mut rooms)?;
    Ok(rooms.remove(&id))
}

fn invite(row: &Row<'_>) -> rusqlite::Result<StoredInvite> {
    Ok(StoredInvite {
        host: PlayerId(row.get(0)?),
        made: Moment(row.get(1)?),
        made_from: row.get::<_, Option<u32>>(2)?.map(AddressDigest),
        bytes: row.get(3)?,
    })
}

/// Every live room, or only one, as of its checkpoint.
fn checkpoints(
    db: &Connection,
    only: Option<RoomId>,
) -> Result<BTreeMap<RoomId, StoredRoom>, DbError> {
    let mut parts = db.prepare(
        "SELECT bytes FROM checkpoint_parts WHERE room = ? AND sequence = ? AND part < ?
         ORDER BY part",
    )?;
    let mut query = db.prepare("SELECT * FROM rooms WHERE id = coalesce(?, id)")?;
    let mut rows = query.query([only.map(|room| room.0)])?;
    let mut rooms = BTreeMap::new();
    while let Some(row) = rows.next()? {
        let (id, sequence) = (RoomId(row.get("id")?), row.get("sequence")?);
        let mut checkpoint = Vec::new();
        if let count @ 1.. = row.get::<_, i64>("parts")? {
            for part in parts.query_map((id.0, sequence, count), |row| row.get::<_, Vec<u8>>(0))? {
                checkpoint.append(&mut part?);
            }
        }
        checkpoint.append(&mut row.get("checkpoint")?);
        let room = StoredRoom {
            id,
            kind: row.get("kind")?,
            opened_from: row.get::<_, Option<u32>>("opened_from")?.map(AddressDigest),
            touched: Moment(row.get("touched")?),
            sequence,
            checkpoint,
            facts: Vec::new(),
        };
        rooms.insert(id, room);
    }
    Ok(rooms)
}

/// Gives each room the facts after its checkpoint. Returns the size of the journal.
fn add_facts(db: &Connection, rooms: &mut BTreeMap<RoomId, StoredRoom>) -> Result<usize, DbError> {
    read_journal(db, |at, entry| {
        // Facts of closed rooms, and those under a checkpoint, wait here for the next trim.
        if let Some(room) = rooms.get_mut(&entry.room)
            && entry.sequence > room.sequence
        {
            room.facts.push((entry.sequence, entry.fact));
            room.touched = at;
        }
    })
}

/// Visits every fact in order, with the time of its commit. Returns the size of the journal.
pub(super) fn read_journal(
    db: &Connection,
    mut visit: impl FnMut(Moment, JournalEntry),
) -> Result<usize, DbError> {
    let mut query = db.prepare("SELECT at, facts FROM journal ORDER BY batch")?;
    let mut rows = query.query([])?;
    let mut bytes = 0;
    while let Some(row) = rows.next()? {
        let at = Moment(row.get(0)?);
        let mut entries = row.get_ref(1)?.as_blob().map_err(rusqlite::Error::from)?;
        bytes += row_bytes(entries);
        while !entries.is_empty() {
            visit(at, JournalEntry::take(&mut entries)?);
        }
    }
    Ok(bytes)
}
