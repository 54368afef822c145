//! Names, and who holds them.

use portside_rules::text::{NameKeys, PlayerName};
use rusqlite::{Connection, OptionalExtension, Row, types::Type};

use super::{credentials, letters, sql::run};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    store::{Account, Credential, Sanction},
};

pub(super) fn sanction(
    db: &Connection,
    player: PlayerId,
    sanction: Sanction,
) -> rusqlite::Result<()> {
    let sql = match sanction {
        Sanction::Ban => "UPDATE players SET banned = 1 WHERE id = ?",
        Sanction::Unban => "UPDATE players SET banned = 0 WHERE id = ?",
        Sanction::Mute => "UPDATE players SET muted = 1 WHERE id = ?",
        Sanction::Unmute => "UPDATE players SET muted = 0 WHERE id = ?",
        Sanction::Release => {
            credentials::drop_all(db, player)?;
            "UPDATE players SET key_by_case = NULL, key_by_look = NULL WHERE id = ?"
        }
    };
    run(db, sql, [player.0])
}

pub(super) fn claim(
    db: &Connection,
    name: &PlayerName,
    credential: &Credential,
    lapses: Option<Moment>,
) -> rusqlite::Result<()> {
    let keys = NameKeys::of(name.as_str());
    let sql = "INSERT OR IGNORE INTO players (name, key_by_case, key_by_look, lapses)
        VALUES (?, ?, ?, ?)";
    let row = (name.as_str(), keys.by_case, keys.by_look, lapses.map(|at| at.0));
    if db.prepare_cached(sql)?.execute(row)? == 0 {
        return Ok(());
    }
    credentials::add(db, PlayerId(db.last_insert_rowid()), credential)
}

pub(super) fn set_lapse(
    db: &Connection,
    player: PlayerId,
    at: Option<Moment>,
) -> rusqlite::Result<()> {
    let sql = "UPDATE players SET lapses = ? WHERE id = ? AND lapses IS NOT NULL";
    run(db, sql, (at.map(|at| at.0), player.0))
}

pub(super) fn reserve(db: &Connection, bot: &Player) -> rusqlite::Result<()> {
    let keys = NameKeys::of(bot.name.as_str());
    let sql = "INSERT OR IGNORE INTO players (id, name, key_by_case, key_by_look, bot) VALUES (?, ?, ?, ?, 1)";
    run(db, sql, (bot.id.0, bot.name.as_str(), keys.by_case, keys.by_look))
}

/// Reads the columns `id`, `name` and `bot`.
pub(super) fn player(row: &Row<'_>) -> rusqlite::Result<Player> {
    let name = row.get::<_, String>("name")?.parse().map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, Type::Text, Box::new(error))
    })?;
    Ok(Player { id: PlayerId(row.get("id")?), name, bot: row.get("bot")? })
}

pub(super) fn name_of(db: &Connection, id: PlayerId) -> rusqlite::Result<PlayerName> {
    let sql = "SELECT id, name, bot FROM players WHERE id = ?";
    Ok(db.prepare_cached(sql)?.query_row([id.0], player)?.name)
}

pub(super) fn find(db: &Connection, name: &PlayerName) -> rusqlite::Result<Option<Account>> {
    let keys = NameKeys::of(name.as_str());
    let sql = "SELECT players.*, passcodes.expires,
            EXISTS (SELECT 1 FROM letters WHERE recipient = players.id) AS has_letters
        FROM players LEFT JOIN passcodes ON passcodes.player = players.id
        WHERE key_by_case = ?1 OR key_by_look = ?2 ORDER BY key_by_case = ?1 DESC";
    let account = |row: &Row<'_>| {
        let player = player(row)?;
        Ok(Account {
            credentials: credentials::of(db, player.id)?,
            ignored: letters::ignored_by(db, player.id)?,
            has_letters: row.get("has_letters")?,
            player,
            passcode_expires: row.get::<_, Option<i64>>("expires")?.map(Moment),
            lapses: row.get::<_, Option<i64>>("lapses")?.map(Moment),
            banned: row.get("banned")?,
            muted: row.get("muted")?,
            visiting: row.get::<_, Option<i64>>("visiting")?.map(RoomId),
        })
    };
    db.prepare_cached(sql)?.query_row((keys.by_case, keys.by_look), account).optional()
}
