//! Reading live rooms, invites and tournaments back.

use std::collections::BTreeMap;

use portside_engine::{
    common::ids::RoomId,
    store::{JournalEntry, RecordKind, RoomListing, StoredTournament, frame, row_bytes},
};
use portside_protocol::{api::TournamentId, hall::InviteCode};

use super::{
    Db, Param, Row,
    checked::{Damaged, whole_checkpoint},
    params, penalties, quarantine,
};
use crate::store::{DbError, Recovered, StoredInvite, StoredRoom, format};

/// `last_commit` is the last that is known to have been made.
pub(in crate::store) fn recover(
    db: &dyn Db,
    last_room: RoomId,
    last_commit: i64,
) -> Result<Recovered, DbError> {
    let damaged = Damaged::default();
    let sql = "SELECT id FROM rooms EXCEPT SELECT room FROM idle_rooms ORDER BY id";
    let live = db.all(sql, &[], |row| row.get("id"))?;
    let mut rooms = checkpoints(db, &live)?;
    let journal_bytes = add_facts(db, &mut rooms, &damaged)?;
    let last_batch = last_batch(db)?;
    let invites = db.all("SELECT * FROM invites", &[], |row| invite(row, &damaged))?;
    let tournaments = db.all("SELECT * FROM tournaments WHERE NOT idle", &[], |row| {
        read_tournament(row, &damaged)
    })?;
    let codes =
        db.all("SELECT code FROM tournaments WHERE idle", &[], |row| Ok(row.parsed("code").ok()))?;
    let last_message: i64 =
        db.one("SELECT coalesce(max(id), 0) AS id FROM letters", &[], |row| row.get("id"))?;
    Ok(Recovered {
        rooms: rooms.into_values().collect(),
        has_idle_rooms: db
            .optional("SELECT room FROM idle_rooms LIMIT 1", &[], |_| Ok(()))?
            .is_some(),
        invites: invites.into_iter().flatten().collect(),
        tournaments: tournaments.into_iter().flatten().collect(),
        idle_tournaments: codes.into_iter().flatten().collect(),
        damaged: damaged.take(),
        quarantined: quarantine::count(db)?,
        last_message: last_message as u64,
        address_bans: penalties::address_bans(db)?,
        last_room,
        next_batch: last_batch + 1,
        journal_bytes,
        lost_commits: last_commit.saturating_sub(last_batch).try_into().unwrap_or(0),
    })
}

pub(in crate::store) fn last_batch(db: &dyn Db) -> Result<i64, DbError> {
    db.one("SELECT coalesce(max(batch), 0) AS batch FROM journal", &[], |row| row.get("batch"))
}

pub(super) fn idle_rooms(db: &dyn Db) -> Result<Vec<(RoomId, Option<RoomListing>)>, DbError> {
    db.all("SELECT room, listing FROM idle_rooms", &[], |row| {
        let listing =
            frame::only(row.bytes("listing")?).and_then(|bytes| format::decode(bytes).ok());
        Ok((row.get("room")?, listing))
    })
}

/// It must be run in a transaction.
pub(super) fn room(
    db: &dyn Db,
    id: RoomId,
    damaged: &Damaged,
) -> Result<Option<StoredRoom>, DbError> {
    let mut rooms = checkpoints(db, &[id])?;
    add_facts(db, &mut rooms, damaged)?;
    Ok(rooms.remove(&id))
}

fn invite(row: &dyn Row, damaged: &Damaged) -> Result<Option<StoredInvite>, DbError> {
    let Some(bytes) = damaged.contents(RecordKind::Invite, row)? else { return Ok(None) };
    Ok(Some(StoredInvite {
        host: row.get("player")?,
        made: row.get("made")?,
        made_from: row.get("made_from")?,
        bytes,
    }))
}

pub(super) fn tournament(
    db: &dyn Db,
    code: &InviteCode,
    damaged: &Damaged,
) -> Result<Option<StoredTournament>, DbError> {
    let sql = "SELECT * FROM tournaments WHERE code = ?1";
    db.optional(sql, params![code.to_string()], |row| read_tournament(row, damaged))
        .map(Option::flatten)
}

pub(super) fn tournament_with_id(
    db: &dyn Db,
    id: &TournamentId,
    damaged: &Damaged,
) -> Result<Option<StoredTournament>, DbError> {
    let sql = "SELECT * FROM tournaments WHERE public_id = ?1";
    db.optional(sql, params![id.to_string()], |row| read_tournament(row, damaged))
        .map(Option::flatten)
}

fn read_tournament(row: &dyn Row, damaged: &Damaged) -> Result<Option<StoredTournament>, DbError> {
    let Some(bytes) = damaged.contents(RecordKind::Tournament, row)? else { return Ok(None) };
    // One that cannot be read is written again from the record.
    let id = row.get::<Option<String>>("public_id")?.and_then(|id| id.parse().ok());
    Ok(Some(StoredTournament { code: row.parsed("code")?, id, is_idle: row.get("idle")?, bytes }))
}

/// Those of these rooms that are there, each as of its checkpoint.
pub(super) fn checkpoints(
    db: &dyn Db,
    ids: &[RoomId],
) -> Result<BTreeMap<RoomId, StoredRoom>, DbError> {
    let each: Vec<[&dyn Param; 1]> = ids.iter().map(|id| [id as _]).collect();
    let mut rooms = BTreeMap::new();
    db.visit(
        "SELECT * FROM rooms WHERE id = ?1",
        &Vec::from_iter(each.iter().map(|one| &one[..])),
        &mut |row| {
            let room = StoredRoom {
                id: row.get("id")?,
                kind: row.get("kind")?,
                opened_from: row.get("opened_from")?,
                touched: row.get("touched")?,
                sequence: row.get("sequence")?,
                checkpoint: whole_checkpoint(db, row)?,
                facts: Vec::new(),
            };
            rooms.insert(room.id, room);
            Ok(())
        },
    )?;
    Ok(rooms)
}

/// Gives each room the facts after its checkpoint. Returns the size of the journal.
fn add_facts(
    db: &dyn Db,
    rooms: &mut BTreeMap<RoomId, StoredRoom>,
    damaged: &Damaged,
) -> Result<usize, DbError> {
    let mut bytes = 0;
    db.visit("SELECT batch, at, facts FROM journal ORDER BY batch", &[&[]], &mut |row| {
        let (at, frames) = (row.get("at")?, row.bytes("facts")?);
        bytes += row_bytes(frames);
        let mut is_sound = true;
        for frame in frame::all(frames) {
            is_sound &= frame.is_ok();
            let entry = JournalEntry::read(frame.unwrap_or_else(frame::Damage::apparent_contents));
            // Facts of closed rooms, and those under a checkpoint, wait here for the next trim.
            let Some((room, entry)) =
                entry.ok().and_then(|entry| Some((rooms.get_mut(&entry.room)?, entry)))
            else {
                continue;
            };
            let next = room.facts.last().map_or(room.sequence, |&(last, _)| last) + 1;
            match frame {
                Ok(_) if entry.sequence > room.sequence => {
                    room.facts.push((entry.sequence, entry.fact))
                }
                // Without this, a room that has lost its last fact would seem whole.
                Err(_) if entry.sequence == next => room.facts.push((next, Vec::new())),
                _ => continue,
            }
            room.touched = at;
        }
        if is_sound { Ok(()) } else { damaged.note(RecordKind::Commit, row) }
    })?;
    Ok(bytes)
}
