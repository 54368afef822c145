//! Names, and who holds them.

use std::net::IpAddr;

use portside_rules::{
    Bytes32,
    text::{NameKeys, PlayerName, fold},
};
use rusqlite::{Connection, OptionalExtension, Row};

use super::{
    credentials, letters, penalties, sightings,
    sql::{parsed, run},
};
use crate::{
    common::{
        ids::{Player, PlayerId, RoomId},
        time::Moment,
    },
    store::{Account, Credential, ERASED, Sanction},
};

const ACCOUNTS: &str = "SELECT players.*, passcodes.expires,
        EXISTS (SELECT 1 FROM letters WHERE recipient = players.id) AS has_letters
    FROM players LEFT JOIN passcodes ON passcodes.player = players.id";

pub(super) fn sanction(
    db: &Connection,
    player: PlayerId,
    sanction: &Sanction,
) -> rusqlite::Result<()> {
    match sanction {
        Sanction::Ban(ban) => penalties::set_ban(db, player, Some(ban)),
        Sanction::Unban => penalties::set_ban(db, player, None),
        Sanction::Mute(mute) => penalties::set_mute(db, player, Some(mute)),
        Sanction::Unmute => penalties::set_mute(db, player, None),
        Sanction::Revoke => credentials::drop_all(db, player),
        Sanction::Release => {
            credentials::drop_all(db, player)?;
            penalties::set_ban(db, player, None)?;
            penalties::set_mute(db, player, None)?;
            run(
                db,
                "UPDATE players SET key_by_case = NULL, key_by_look = NULL WHERE id = ?",
                [player.0],
            )
        }
    }
}

/// All that is kept of a retired name.
fn key_hashes(name: &PlayerName) -> [Vec<u8>; 2] {
    let NameKeys { by_case, by_look } = NameKeys::of(name.as_str());
    [by_case, by_look].map(|key| Bytes32::sha256(key).as_ref().to_vec())
}

/// Returns the new row, unless the name is held.
fn insert(
    db: &Connection,
    name: &PlayerName,
    lapses: Option<Moment>,
) -> rusqlite::Result<Option<PlayerId>> {
    let keys = NameKeys::of(name.as_str());
    let sql = "INSERT OR IGNORE INTO players (name, key_by_case, key_by_look, lapses)
        VALUES (?, ?, ?, ?)";
    let row = (name.as_str(), keys.by_case, keys.by_look, lapses.map(|at| at.0));
    let is_new = db.prepare_cached(sql)?.execute(row)? == 1;
    Ok(is_new.then(|| PlayerId(db.last_insert_rowid())))
}

pub(super) fn claim(
    db: &Connection,
    name: &PlayerName,
    credential: &Credential,
    lapses: Option<Moment>,
    (from, at): (IpAddr, Moment),
) -> rusqlite::Result<()> {
    if db
        .prepare_cached("SELECT 1 FROM retired_names WHERE hash IN (?, ?)")?
        .exists(key_hashes(name))?
    {
        return Ok(());
    }
    let Some(player) = insert(db, name, lapses)? else { return Ok(()) };
    credentials::add(db, player, credential)?;
    sightings::add(db, player, from, at)
}

pub(super) fn admit(
    db: &Connection,
    name: &PlayerName,
    hash: &Bytes32,
    expires: Moment,
) -> rusqlite::Result<()> {
    run(db, "DELETE FROM retired_names WHERE hash IN (?, ?)", key_hashes(name))?;
    insert(db, name, Some(expires))?;
    let waiting = find(db, name)?.filter(|account| account.credentials.is_empty());
    let Some(Account { player, lapses, .. }) = waiting else { return Ok(()) };
    set_lapse(db, player.id, lapses.max(Some(expires)))?;
    run(db, "REPLACE INTO passcodes VALUES (?, ?, ?)", (player.id.0, hash.as_ref(), expires.0))
}

pub(super) fn erase(
    db: &Connection,
    Player { id, name, .. }: &Player,
    is_retired: bool,
) -> rusqlite::Result<()> {
    for hash in key_hashes(name).into_iter().filter(|_| is_retired) {
        run(db, "INSERT OR IGNORE INTO retired_names VALUES (?)", [hash])?;
    }
    sanction(db, *id, &Sanction::Release)?;
    run(db, "UPDATE players SET name = ?, visiting = NULL WHERE id = ?", (ERASED, id.0))?;
    run(db, "DELETE FROM sightings WHERE player = ?", [id.0])?;
    run(db, "DELETE FROM letters WHERE recipient = ? OR sender = ?", (id.0, name.as_str()))?;
    run(db, "DELETE FROM ignores WHERE player = ? OR name = ?", (id.0, fold(name.as_str())))?;
    run(db, "DELETE FROM reports WHERE ? IN (reporter, about)", [name.as_str()])?;
    run(db, "DELETE FROM quotes WHERE player = ?", [name.as_str()])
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
    Ok(Player { id: PlayerId(row.get("id")?), name: parsed(row, "name")?, bot: row.get("bot")? })
}

pub(super) fn name_of(db: &Connection, id: PlayerId) -> rusqlite::Result<PlayerName> {
    let sql = "SELECT id, name, bot FROM players WHERE id = ?";
    Ok(db.prepare_cached(sql)?.query_row([id.0], player)?.name)
}

pub(super) fn find(db: &Connection, name: &PlayerName) -> rusqlite::Result<Option<Account>> {
    let keys = NameKeys::of(name.as_str());
    let sql = format!(
        "{ACCOUNTS} WHERE key_by_case = ?1 OR key_by_look = ?2 OR (name = ?3 AND key_by_case IS NOT NULL)
        ORDER BY name = ?3 DESC, key_by_case = ?1 DESC"
    );
    let values = (keys.by_case, keys.by_look, name.as_str());
    db.prepare_cached(&sql)?.query_row(values, |row| account(db, row)).optional()
}

pub(super) fn penalised(db: &Connection) -> rusqlite::Result<Vec<Account>> {
    let sql = format!("{ACCOUNTS} WHERE (banned OR muted) AND key_by_case IS NOT NULL ORDER BY id");
    db.prepare(&sql)?.query_map([], |row| account(db, row))?.collect()
}

fn account(db: &Connection, row: &Row<'_>) -> rusqlite::Result<Account> {
    let player = player(row)?;
    let penalty = |is_set: &str, until, reason| {
        row.get::<_, bool>(is_set)?.then(|| penalties::read(row, until, reason)).transpose()
    };
    Ok(Account {
        credentials: credentials::of(db, player.id)?,
        ignored: letters::ignored_by(db, player.id)?,
        sightings: sightings::of(db, player.id)?,
        has_letters: row.get("has_letters")?,
        player,
        passcode_expires: row.get::<_, Option<i64>>("expires")?.map(Moment),
        lapses: row.get::<_, Option<i64>>("lapses")?.map(Moment),
        ban: penalty("banned", "banned_until", "ban_reason")?,
        mute: penalty("muted", "muted_until", "mute_reason")?,
        visiting: row.get::<_, Option<i64>>("visiting")?.map(RoomId),
    })
}
