//! A name's secrets, and the passcodes that add to them.

use portside_protocol::access::MAX_SECRETS;
use portside_rules::Bytes32;
use rusqlite::{Connection, Row};

use super::sql::run;
use crate::{
    common::{ids::PlayerId, time::Moment},
    store::{Credential, CredentialId, CredentialKind},
};

pub(super) fn add(db: &Connection, player: PlayerId, new: &Credential) -> rusqlite::Result<()> {
    let sql = "INSERT OR IGNORE INTO credentials (player, kind, hash) VALUES (?, ?, ?)";
    run(db, sql, (player.0, new.kind as u8, new.hash.as_ref()))
}

pub(super) fn of(
    db: &Connection,
    player: PlayerId,
) -> rusqlite::Result<Vec<(CredentialId, Credential)>> {
    let credential = |row: &Row<'_>| {
        let kind: u8 = row.get("kind")?;
        let kind = CredentialKind::from_number(kind)
            .ok_or(rusqlite::Error::IntegralValueOutOfRange(1, kind.into()))?;
        let hash = row.get::<_, [u8; 32]>("hash")?.into();
        Ok((CredentialId(row.get("id")?), Credential { kind, hash }))
    };
    db.prepare_cached("SELECT id, kind, hash FROM credentials WHERE player = ?")?
        .query_map([player.0], credential)?
        .collect()
}

pub(super) fn holder(
    db: &Connection,
    credential: &Credential,
    now: Moment,
) -> rusqlite::Result<Option<PlayerId>> {
    let sql = "SELECT coalesce(
        (SELECT player FROM credentials WHERE kind = ?1 AND hash = ?2 ORDER BY id DESC),
        (SELECT player FROM passcodes WHERE ?1 = ?3 AND hash = ?2 AND expires > ?4))";
    let values =
        (credential.kind as u8, credential.hash.as_ref(), CredentialKind::Passcode as u8, now.0);
    Ok(db.prepare_cached(sql)?.query_row(values, |row| row.get::<_, Option<i64>>(0))?.map(PlayerId))
}

pub(super) fn open_passcode(
    db: &Connection,
    by: CredentialId,
    hash: &Bytes32,
    expires: Moment,
) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO passcodes SELECT player, ?, ? FROM credentials WHERE id = ?";
    run(db, sql, (hash.as_ref(), expires.0, by.0))
}

pub(super) fn redeem(
    db: &Connection,
    passcode: &Credential,
    new: &Credential,
    now: Moment,
) -> rusqlite::Result<()> {
    let Some(player) = holder(db, passcode, now)? else { return Ok(()) };
    if of(db, player)?.len() >= MAX_SECRETS {
        return Ok(());
    }
    run(db, "DELETE FROM passcodes WHERE hash = ?", [passcode.hash.as_ref()])?;
    if new.kind != CredentialKind::Passcode {
        run(db, "UPDATE players SET lapses = NULL WHERE id = ?", [player.0])?;
    }
    add(db, player, new)
}

pub(super) fn keep_only(db: &Connection, kept: CredentialId) -> rusqlite::Result<()> {
    const OWNER: &str = "player = (SELECT player FROM credentials WHERE id = ?1)";
    run(db, &format!("DELETE FROM passcodes WHERE {OWNER}"), [kept.0])?;
    run(db, &format!("DELETE FROM credentials WHERE {OWNER} AND id != ?1"), [kept.0])
}

pub(super) fn drop_all(db: &Connection, player: PlayerId) -> rusqlite::Result<()> {
    run(db, "DELETE FROM passcodes WHERE player = ?", [player.0])?;
    run(db, "DELETE FROM credentials WHERE player = ?", [player.0])
}
