//! Players' complaints, for the operator to read.

use rusqlite::{Connection, Row};

use super::sql::{oldest_kept, parsed, run};
use crate::{
    common::time::Moment,
    store::{Quote, Report, StoredReport},
};

pub(super) fn add(db: &Connection, report: &Report, at: Moment) -> rusqlite::Result<()> {
    let Report { by, about, reason, quotes } = report;
    let row = (at.0, by.as_str(), about.as_str(), reason.as_str());
    run(db, "INSERT INTO reports VALUES (NULL, ?, ?, ?, ?)", row)?;
    let id = db.last_insert_rowid();
    for Quote { player, text } in quotes {
        // Not of somebody who has been erased since they were heard.
        let sql = "INSERT INTO quotes SELECT ?, name, ? FROM players WHERE name = ? AND key_by_case IS NOT NULL";
        run(db, sql, (id, text, player.as_str()))?;
    }
    run(db, "DELETE FROM reports WHERE id <= ? - ?", (id, Report::MAX_KEPT))
}

pub(super) fn all(db: &Connection) -> rusqlite::Result<Vec<StoredReport>> {
    let mut quotes =
        db.prepare("SELECT player, text FROM quotes WHERE report = ? ORDER BY rowid")?;
    let quote =
        |row: &Row<'_>| Ok(Quote { player: parsed(row, "player")?, text: row.get("text")? });
    let stored = |row: &Row<'_>| {
        let id = row.get("id")?;
        let report = Report {
            by: parsed(row, "reporter")?,
            about: parsed(row, "about")?,
            reason: parsed(row, "reason")?,
            quotes: quotes.query_map([id], quote)?.collect::<Result<_, _>>()?,
        };
        Ok(StoredReport { id, made: Moment(row.get("made")?), report })
    };
    db.prepare("SELECT * FROM reports ORDER BY id")?.query_map([], stored)?.collect()
}

pub(super) fn sweep(db: &Connection, now: Moment) -> rusqlite::Result<()> {
    run(db, "DELETE FROM reports WHERE made < ?", [oldest_kept(now, Report::LIFETIME)])
}
