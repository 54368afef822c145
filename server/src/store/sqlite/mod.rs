//! The store as one SQLite file in a data folder.

mod backup;
mod check;
mod driver;
mod open;
mod restore;
mod schema;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use portside_engine::{
    common::{
        ids::{Player, RoomId},
        time::Moment,
    },
    store::StoredTournament,
};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

pub(super) use self::backup::write_whole;
use self::driver::{classify_error, db_error, open_read_only, store_error};
pub(crate) use self::{
    backup::{backup, generated_key},
    check::check,
    restore::restore,
};
use super::{
    Changes, Checkpoint, Committed, DbError, Reader, Recovered, Store, StoreError, Write,
    folder::{DATABASE_FILE, Folder},
    sql::{
        Db, LendsDb, SqlReader, accounts,
        commit::{Attempt, write_batch},
        name_keys, recovery,
    },
};

/// The write-ahead log is copied into the database once it has about this many pages.
const LOG_PAGES: usize = 1_000;

/// The writing connection. Holding one holds the data folder.
pub struct SqliteStore {
    db: Connection,
    path: PathBuf,
    /// An estimate of the pages logged since the log was last copied.
    logged_pages: usize,
    /// Declared last, so that the folder is free only once the database is closed.
    folder: Folder,
}

/// For a rare statement beside the writer's. It connects for each, and holds nothing between them.
pub(crate) struct SideConnection(PathBuf);

impl SideConnection {
    pub(crate) fn to(data_dir: &Path) -> Self {
        Self(data_dir.join(DATABASE_FILE))
    }
}

impl LendsDb for SideConnection {
    fn with_db<T>(
        &self,
        work: impl FnOnce(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, StoreError> {
        let db = Connection::open_with_flags(&self.0, OpenFlags::SQLITE_OPEN_READ_WRITE);
        db.map_err(db_error)
            .and_then(|db| work(&db))
            .map_err(|error| classify_error(&self.0, error))
    }
}

/// About how many pages a commit of `changes` adds to the write-ahead log.
fn estimate_pages(changes: &Changes) -> usize {
    const PAGE_BYTES: usize = 4096;
    /// Small commits write the same few pages again and again, and those are copied only once. Each
    /// page of a long record must be copied, and commits wait meanwhile.
    const WEIGHT_OF_NEW_PAGE: usize = 4;
    let new_pages = |bytes: usize| bytes / PAGE_BYTES * WEIGHT_OF_NEW_PAGE;
    let pages = |write: &Write| match write {
        Write::Tournament(StoredTournament { bytes, .. })
        | Write::CheckpointPart { bytes, .. }
        | Write::Checkpoint(Checkpoint { bytes, .. }) => 1 + new_pages(bytes.len()),
        Write::Game(_) | Write::Claim { .. } | Write::Report(_) => 6,
        _ => 2,
    };
    2 + new_pages(changes.journal_bytes()) + changes.writes().iter().map(pages).sum::<usize>()
}

/// The last id that a table has given, even if that row has gone.
pub(super) fn last_id(db: &dyn Db, table: &str) -> Result<i64, DbError> {
    let sql = "SELECT coalesce(max(seq), 0) AS id FROM sqlite_sequence WHERE name = ?1";
    db.one(sql, &[&table], |row| row.get("id"))
}

impl LendsDb for SqliteStore {
    fn with_db<T>(
        &self,
        work: impl FnOnce(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, StoreError> {
        work(&self.db).map_err(|error| classify_error(&self.path, error))
    }
}

impl SqliteStore {
    fn in_transaction<T>(
        &mut self,
        work: impl FnOnce(&dyn Db) -> Result<T, DbError>,
    ) -> Result<T, DbError> {
        let transaction =
            self.db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(db_error)?;
        let result = work(&*transaction)?;
        transaction.commit().map_err(db_error)?;
        Ok(result)
    }

    /// Deleted rows linger in free space and in the log, so both files are written afresh. Returns
    /// whether nothing is owed any longer.
    fn scrub_if_owed(&self) -> bool {
        let scrub = || {
            if !self.db.prepare("SELECT 1 FROM scrub_owed")?.exists([])? {
                return Ok(true);
            }
            self.db.execute_batch("VACUUM")?;
            let is_busy: bool =
                self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            if is_busy {
                Ok(false)
            } else {
                self.db.execute_batch("DELETE FROM scrub_owed").map(|()| true)
            }
        };
        scrub()
            .inspect_err(|cause| tracing::error!(%cause, "cannot rewrite the database"))
            .unwrap_or(false)
    }

    /// For a simulation, whose crashes never reach the disk.
    pub fn skip_syncing(&self) -> Result<(), DbError> {
        self.db.execute_batch("PRAGMA synchronous = OFF").map_err(db_error)
    }
}

impl Store for SqliteStore {
    fn recover(&mut self) -> Result<Recovered, StoreError> {
        let last_commit = self.folder.last_commit();
        let recovered =
            self.with_db(|db| recovery::recover(db, RoomId(last_id(db, "rooms")?), last_commit))?;
        self.in_transaction(name_keys::refresh)
            .map_err(|error| classify_error(&self.path, error))?;
        self.keep_log_on_close(false)?;
        self.scrub_if_owed();
        Ok(recovered)
    }

    fn commit(&mut self, number: i64, at: Moment, changes: &Changes) -> Result<Committed, DbError> {
        let erases = changes.writes().iter().any(|write| matches!(write, Write::Erase { .. }));
        let mut committed = self.in_transaction(|db| {
            if erases {
                db.run("INSERT INTO scrub_owed VALUES (?1)", &[&number])?;
            }
            write_batch(db, (number, at), changes, Attempt::MaybeStored)
        })?;
        self.logged_pages += estimate_pages(changes);
        self.folder.note_commit(number);
        committed.is_scrubbed = erases.then(|| self.scrub_if_owed());
        Ok(committed)
    }

    /// The folder's lock keeps out any other writer.
    fn check_fence(&mut self) -> Result<(), DbError> {
        Ok(())
    }

    /// SQLite would do this by itself, but would keep quiet if it failed.
    fn maintain(&mut self) -> Result<(), DbError> {
        if self.logged_pages >= LOG_PAGES {
            self.logged_pages = 0;
            self.db
                .query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))
                .map_err(db_error)?;
        }
        Ok(())
    }

    fn reserve(&mut self, players: &[Player]) -> Result<(), StoreError> {
        self.with_db(|db| accounts::reserve(db, players))
    }

    fn reader(&self) -> Result<Box<dyn Reader>, StoreError> {
        let db = open_read_only(&self.path)?;
        // Every commit empties a reader's cache anyway.
        db.pragma_update(None, "cache_size", -128)
            .map_err(|error| store_error(&self.path, error))?;
        // Open the log now, while there is certain to be a descriptor for it.
        db.query_row("PRAGMA user_version", [], |_| Ok(()))
            .map_err(|error| store_error(&self.path, error))?;
        db.set_prepared_statement_cache_capacity(32);
        Ok(Box::new(SqlReader::new(db)))
    }
}
