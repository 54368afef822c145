//! Messages for players who are away, and whom each player ignores.

use portside_rules::text::PlayerName;
use rusqlite::{Connection, Row};

use super::sql::{oldest_kept, parsed, run};
use crate::{
    common::{ids::PlayerId, time::Moment},
    store::{Letter, StoredLetter},
};

/// Expired letters that each new one clears away.
const SWEPT: i64 = 8;

pub(super) fn add(
    db: &Connection,
    to: PlayerId,
    letter: &Letter,
    at: Moment,
) -> rusqlite::Result<()> {
    let sql = "INSERT INTO letters (recipient, sender, text, in_game, sent) VALUES (?, ?, ?, ?, ?)";
    run(db, sql, (to.0, letter.from.as_str(), letter.text.as_str(), letter.is_from_game, at.0))?;
    let sql = "DELETE FROM letters WHERE id IN (SELECT id FROM letters
        WHERE recipient = ? AND sender = ? AND in_game ORDER BY id DESC LIMIT -1 OFFSET ?)";
    run(db, sql, (to.0, letter.from.as_str(), Letter::MAX_FROM_ONE as i64))?;
    let sql =
        "DELETE FROM letters WHERE sent < ? AND id IN (SELECT id FROM letters ORDER BY id LIMIT ?)";
    run(db, sql, (oldest_kept(at, Letter::LIFETIME), SWEPT))
}

pub(super) fn drop_from(db: &Connection, sender: &PlayerName) -> rusqlite::Result<()> {
    run(db, "DELETE FROM letters WHERE sender = ?", [sender.as_str()])
}

pub(super) fn drop_read(db: &Connection, player: PlayerId, last: u64) -> rusqlite::Result<()> {
    let last = i64::try_from(last).unwrap_or(i64::MAX);
    run(db, "DELETE FROM letters WHERE recipient = ? AND id <= ?", [player.0, last])
}

pub(super) fn of(
    db: &Connection,
    player: PlayerId,
    now: Moment,
) -> rusqlite::Result<Vec<StoredLetter>> {
    let letter = |row: &Row<'_>| {
        let letter = Letter {
            from: parsed(row, "sender")?,
            text: parsed(row, "text")?,
            is_from_game: row.get("in_game")?,
        };
        Ok(StoredLetter {
            id: row.get::<_, i64>("id")? as u64,
            sent: Moment(row.get("sent")?),
            letter,
        })
    };
    db.prepare_cached("SELECT * FROM letters WHERE recipient = ? AND sent >= ? ORDER BY id")?
        .query_map([player.0, oldest_kept(now, Letter::LIFETIME)], letter)?
        .collect()
}

pub(super) fn set_ignored(
    db: &Connection,
    player: PlayerId,
    key: &str,
    is_ignored: bool,
) -> rusqlite::Result<()> {
    let sql = if is_ignored {
        "INSERT OR IGNORE INTO ignores VALUES (?, ?)"
    } else {
        "DELETE FROM ignores WHERE player = ? AND name = ?"
    };
    run(db, sql, (player.0, key))
}

pub(super) fn ignored_by(db: &Connection, player: PlayerId) -> rusqlite::Result<Vec<String>> {
    db.prepare_cached("SELECT name FROM ignores WHERE player = ?")?
        .query_map([player.0], |row| row.get(0))?
        .collect()
}
