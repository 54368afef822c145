//! Opening, checking and migrating the database.

use std::{fs, path::Path};

use rusqlite::{Connection, config::DbConfig};

use super::{
    SqliteStore, backup,
    driver::store_error,
    restore,
    schema::{SCHEMA, migrate, schema_of},
};
use crate::store::{
    StoreError,
    folder::{DATABASE_FILE, Folder, file_error, private_file},
    format::FORMAT,
    sql::{LendsDb, upgrade},
};

/// A larger file has only its live tables checked, so that start-up does not follow history or
/// idle rooms.
const FULL_CHECK_BYTES: u64 = 2 * 1024 * 1024;
const LIVE_TABLES: [&str; 6] =
    ["server_key", "ssh_host_keys", "journal", "invites", "tournaments", "address_bans"];

/// Of the games only the last is looked at. The others are checked as they are read.
const NEWEST_FORMAT: &str = "SELECT coalesce(max(format), 0) FROM (
    SELECT format FROM rooms UNION ALL SELECT format FROM journal
    UNION ALL SELECT format FROM invites
    UNION ALL SELECT format FROM games WHERE serial = (SELECT max(serial) FROM games))";

/// The cache is small, since commits touch few pages and the system caches the file too.
const SETTINGS: &str =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -512;
    PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16777216; PRAGMA wal_autocheckpoint = 0;";

impl SqliteStore {
    /// Opens the database in a folder, making or migrating it as needed.
    pub fn open(data_dir: &Path) -> Result<Self, StoreError> {
        let folder = Folder::lock_for_sqlite(data_dir)?;
        restore::finish(data_dir)?;
        let path = data_dir.join(DATABASE_FILE);
        let size_of = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
        let log_size = size_of(&data_dir.join(format!("{DATABASE_FILE}-wal")));
        let size = size_of(&path).unwrap_or(0);
        // SQLite would delete the log, and start afresh without a word.
        if size == 0 && log_size.is_some_and(|size| size > 0) {
            let cause = "it is missing or empty, though its log is not".into();
            return Err(StoreError::Corrupt { path, cause });
        }
        // Never open an existing file ourselves: closing it would drop SQLite's own locks.
        if !path.exists() {
            private_file().create_new(true).open(&path).map_err(file_error(&path))?;
        }
        let db = Connection::open(&path).map_err(|error| store_error(&path, error))?;
        let mut store = Self { db, path, logged_pages: 0, folder };
        // Closing folds the log into the file, which is spared that until it has been recovered.
        store.keep_log_on_close(log_size.is_some())?;
        if let Some(schema) = store.inspect(size)? {
            store.prepare_to_migrate(schema)?;
        }
        store.db.execute_batch(SETTINGS).map_err(|error| store_error(&store.path, error))?;
        migrate(&mut store.db, &store.path)?;
        store.db.set_prepared_statement_cache_capacity(64);
        // Without this, SQLite compiles a statement again whenever one of its values changes.
        store
            .db
            .set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)
            .map_err(|error| store_error(&store.path, error))?;
        Ok(store)
    }

    pub(super) fn keep_log_on_close(&self, keep: bool) -> Result<bool, StoreError> {
        self.db
            .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep)
            .map_err(|error| store_error(&self.path, error))
    }

    /// Refuses a database that is newer, foreign or damaged. It only reads.
    /// Returns the schema's version if that is an older one.
    fn inspect(&self, size: u64) -> Result<Option<u32>, StoreError> {
        let path = self.path.clone();
        let Some(found) = schema_of(&self.db, &path)? else { return Ok(None) };
        self.check_pages(size)?;
        let mut format = self.number(NEWEST_FORMAT)?;
        if self.db.table_exists(None, "tournaments").unwrap_or(false) {
            format = format.max(self.number("SELECT coalesce(max(format), 0) FROM tournaments")?);
        }
        if format > FORMAT {
            return Err(StoreError::NewerFormat { path, found: format, known: FORMAT });
        }
        Ok((found < SCHEMA).then_some(found))
    }

    /// An older version refuses a migrated database, so the backup is the only way back.
    fn prepare_to_migrate(&self, from: u32) -> Result<(), StoreError> {
        // The migration would find this too, but could not say that the file is corrupt.
        self.with_db(|db| {
            db.visit("SELECT facts FROM journal", &[&[]], &mut |row| {
                Ok(upgrade::frame_entries(&row.get::<Vec<u8>>("facts")?).map(drop)?)
            })
        })?;
        let backup = backup::before_migration(&self.db, &self.path, from).map_err(|error| {
            let path = self.path.display();
            StoreError::Database(format!(
                "{path} was not migrated, as it could not be backed up first: {error}"
            ))
        })?;
        let (to, backup) = (SCHEMA, backup.display());
        tracing::info!(from, to, %backup, "migrating the database's schema, after a backup");
        Ok(())
    }

    fn check_pages(&self, size: u64) -> Result<(), StoreError> {
        let mut scopes = vec!["1"];
        if size > FULL_CHECK_BYTES {
            scopes = LIVE_TABLES.into();
            // An older schema lacks some.
            scopes.retain(|table| self.db.table_exists(None, *table).unwrap_or(true));
        }
        for scope in scopes {
            let check = format!("PRAGMA quick_check({scope})");
            let verdict: String = self
                .db
                .query_row(&check, [], |row| row.get(0))
                .map_err(|error| store_error(&self.path, error))?;
            if verdict != "ok" {
                let cause = verdict.lines().take(2).collect::<Vec<_>>().join(" ");
                return Err(StoreError::Corrupt { path: self.path.clone(), cause });
            }
        }
        Ok(())
    }

    fn number(&self, sql: &str) -> Result<u32, StoreError> {
        let number = self.db.query_row(sql, [], |row| row.get(0));
        number.map_err(|error| store_error(&self.path, error))
    }
}
