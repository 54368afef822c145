//! Moving the dates in a copy up to the present, since no setting stops things from expiring.
//!
//! Rooms need none of this, as they get time after a restart. Finished games keep their dates.

use std::{path::Path, time::SystemTime};

use portside_engine::store::frame;
use portside_test_postgres::Postgres;
use rusqlite::{Connection, config::DbConfig};

use crate::release::{ONE, Release, THREE};

const DAY: i64 = 24 * 60 * 60 * 1000;
const RELEASE_1_COLUMNS: [(&str, &str); 1] = [("invites", "made")];
const LATER_COLUMNS: [(&str, &str); 9] = [
    ("invites", "made"),
    ("letters", "sent"),
    ("reports", "made"),
    ("sightings", "at"),
    ("passcodes", "expires"),
    ("players", "lapses"),
    ("players", "banned_until"),
    ("players", "muted_until"),
    ("address_bans", "until"),
];

/// When a release's world was made, in milliseconds since 1970.
fn made(release: Release) -> i64 {
    if release == THREE { 1_798_726_114_033 } else { 1_798_689_960_000 }
}

fn age(release: Release) -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64 - made(release)
}

fn shifts(release: Release) -> String {
    let (age, columns) =
        (age(release), if release == ONE { &RELEASE_1_COLUMNS[..] } else { &LATER_COLUMNS });
    let shift = |(table, date): &(_, _)| format!("UPDATE {table} SET {date} = {date} + {age};");
    columns.iter().map(shift).collect()
}

/// A tournament's one date is inside its record, where bincode writes twice its value in eight bytes.
fn renew_tournament(release: Release, stored: &[u8]) -> Vec<u8> {
    let mut record = if release == THREE { frame::only(stored).unwrap() } else { stored }.to_vec();
    let date = |bytes: &[u8]| i64::from_le_bytes(bytes.try_into().unwrap()) / 2;
    let at = record.windows(8).position(|bytes| (date(bytes) - made(release)).abs() < DAY).unwrap();
    let renewed = date(&record[at..at + 8]) + age(release);
    record[at..at + 8].copy_from_slice(&(renewed * 2).to_le_bytes());
    if release == THREE { frame::wrap(&record) } else { record }
}

pub(crate) fn renew_sqlite(release: Release, database: &Path) {
    let has_log = database.with_extension("db-wal").exists();
    let db = Connection::open(database).unwrap();
    // The log that a crash left is for the server to recover.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log).unwrap();
    db.execute_batch(&shifts(release)).unwrap();
    if release == ONE {
        return;
    }
    let mut query = db.prepare("SELECT tournament FROM tournaments").unwrap();
    let all: Vec<Vec<u8>> =
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    for stored in all {
        let sql = "UPDATE tournaments SET tournament = ?1 WHERE tournament = ?2";
        db.execute(sql, [&renew_tournament(release, &stored), &stored]).unwrap();
    }
}

pub(crate) fn renew_postgres(release: Release, postgres: &Postgres) {
    postgres.sql(&format!("SET search_path = portside; {}", shifts(release)));
    for old in postgres.sql("SELECT encode(tournament, 'hex') FROM portside.tournaments").lines() {
        let new = hex::encode(renew_tournament(release, &hex::decode(old).unwrap()));
        postgres.sql(&format!(
            "UPDATE portside.tournaments SET tournament = decode('{new}', 'hex')
            WHERE tournament = decode('{old}', 'hex')"
        ));
    }
}
