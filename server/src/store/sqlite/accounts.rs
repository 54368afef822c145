//! Names, and who holds them.

use portside_rules::{
    Bytes32,
    text::{NameKeys, PlayerName},
};
use rusqlite::{Connection, OptionalExtension, Row, types::Type};

use super::sql::run;
use crate::{
    common::ids::{Player, PlayerId, RoomId},
    store::{Account, Sanction},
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
            "UPDATE players SET key_by_case = NULL, key_by_look = NULL, secret_hash = NULL
             WHERE id = ?"
        }
    };
    run(db, sql, [player.0])
}

pub(super) fn claim(
    db: &Connection,
    name: &PlayerName,
    secret_hash: &Bytes32,
) -> rusqlite::Result<()> {
    let keys = NameKeys::of(name.as_str());
    let sql = "INSERT OR IGNORE INTO players (name, key_by_case, key_by_look, secret_hash) VALUES (?, ?, ?, ?)";
    run(db, sql, (name.as_str(), keys.by_case, keys.by_look, secret_hash.as_ref()))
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

pub(super) fn find(db: &Connection, name: &PlayerName) -> rusqlite::Result<Option<Account>> {
    let keys = NameKeys::of(name.as_str());
    let sql = "SELECT * FROM players WHERE key_by_case = ?1 OR key_by_look = ?2
        ORDER BY key_by_case = ?1 DESC";
    db.prepare_cached(sql)?.query_row((keys.by_case, keys.by_look), account).optional()
}

fn account(row: &Row<'_>) -> rusqlite::Result<Account> {
    Ok(Account {
        player: player(row)?,
        secret_hash: row.get::<_, Option<[u8; 32]>>("secret_hash")?.map(Bytes32::from),
        banned: row.get("banned")?,
        muted: row.get("muted")?,
        visiting: row.get::<_, Option<i64>>("visiting")?.map(RoomId),
    })
}
