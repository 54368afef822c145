//! Where each name has lately connected from.

use std::net::IpAddr;

use portside_rules::text::PlayerName;
use rusqlite::{Connection, Row};

use super::sql::{oldest_kept, parsed, run};
use crate::{
    common::{ids::PlayerId, time::Moment},
    store::Sighting,
};

pub(super) fn add(
    db: &Connection,
    player: PlayerId,
    address: IpAddr,
    at: Moment,
) -> rusqlite::Result<()> {
    run(db, "REPLACE INTO sightings VALUES (?, ?, ?)", (player.0, address.to_string(), at.0))?;
    let sql = "DELETE FROM sightings WHERE player = ?1 AND address IN (
        SELECT address FROM sightings WHERE player = ?1 ORDER BY at DESC LIMIT -1 OFFSET ?2)";
    run(db, sql, (player.0, Sighting::MAX_FOR_ONE))
}

pub(super) fn of(db: &Connection, player: PlayerId) -> rusqlite::Result<Vec<Sighting>> {
    let sighting = |row: &Row<'_>| {
        Ok(Sighting { address: parsed(row, "address")?, at: Moment(row.get("at")?) })
    };
    db.prepare_cached("SELECT address, at FROM sightings WHERE player = ? ORDER BY at DESC")?
        .query_map([player.0], sighting)?
        .collect()
}

pub(super) fn names_from(
    db: &Connection,
    address: IpAddr,
    now: Moment,
) -> rusqlite::Result<Vec<PlayerName>> {
    let sql = "SELECT name FROM sightings JOIN players ON id = player
        WHERE address = ? AND at >= ? ORDER BY at DESC LIMIT 50";
    let values = (address.to_string(), oldest_kept(now, Sighting::LIFETIME));
    db.prepare_cached(sql)?.query_map(values, |row| parsed(row, "name"))?.collect()
}

pub(super) fn sweep(db: &Connection, now: Moment) -> rusqlite::Result<()> {
    run(db, "DELETE FROM sightings WHERE at < ?", [oldest_kept(now, Sighting::LIFETIME)])
}
