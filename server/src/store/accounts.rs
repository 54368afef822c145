//! Names, and who holds them.

use portside_rules::{
    Bytes32,
    text::{NameKeys, PlayerName},
};
use rusqlite::{Connection, OptionalExtension, Row, types::Type};

use super::{DbError, Reader, changes::run};
use crate::ids::{Player, PlayerId, RoomId};

#[derive(Debug, Clone)]
pub(crate) struct Account {
    pub(crate) player: Player,
    /// Absent for the built-in bots, which nobody can log in as.
    pub(crate) secret_hash: Option<Bytes32>,
    pub(crate) banned: bool,
    pub(crate) muted: bool,
    pub(crate) visiting: Option<RoomId>,
}

/// What an operator can do to a name, for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sanction {
    Ban,
    Unban,
    Mute,
    Unmute,
    Release,
}

impl Sanction {
    pub(super) fn sql(self) -> &'static str {
        match self {
            Self::Ban => "UPDATE players SET banned = 1 WHERE id = ?",
            Self::Unban => "UPDATE players SET banned = 0 WHERE id = ?",
            Self::Mute => "UPDATE players SET muted = 1 WHERE id = ?",
            Self::Unmute => "UPDATE players SET muted = 0 WHERE id = ?",
            Self::Release => {
                "UPDATE players SET key_by_case = NULL, key_by_look = NULL, secret_hash = NULL WHERE id = ?"
            }
        }
    }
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

impl Reader {
    /// The account whose name is this one but for case or look-alike letters.
    pub(crate) fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError> {
        let keys = NameKeys::of(name.as_str());
        let sql = "SELECT * FROM players WHERE key_by_case = ?1 OR key_by_look = ?2 ORDER BY key_by_case = ?1 DESC";
        let account = |row: &Row<'_>| {
            Ok(Account {
                player: player(row)?,
                secret_hash: row.get::<_, Option<[u8; 32]>>("secret_hash")?.map(Bytes32::from),
                banned: row.get("banned")?,
                muted: row.get("muted")?,
                visiting: row.get::<_, Option<i64>>("visiting")?.map(RoomId),
            })
        };
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_row((keys.by_case, keys.by_look), account)
            .optional()?)
    }
}
