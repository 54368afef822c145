//! Opening, checking, migrating and copying the database.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use portside_rules::battleships::Level;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, config::DbConfig};
use rusqlite_migration::{M, Migrations};

use super::{DbError, Reader, Store, StoreError, accounts};
use crate::ids::Player;

const FILE_NAME: &str = "portside.db";
/// "PtSd", in the file's header.
const APPLICATION_ID: u32 = 0x5074_5364;
/// Append only: each runs once, in a transaction, on databases that lack it.
const MIGRATIONS: &[M<'_>] =
    &[M::up(concat!("PRAGMA application_id = 0x50745364;", include_str!("schema_1.sql")))];
/// A larger file has only its live tables checked, so that start-up does not follow history.
const FULL_CHECK_BYTES: u64 = 8 * 1024 * 1024;

/// The generated TLS identity, in DER.
pub(crate) struct KeyPair {
    pub(crate) certificate: Vec<u8>,
    pub(crate) private_key: Vec<u8>,
}

fn file_error(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |cause| StoreError::File { path: path.into(), cause }
}

/// Tells a damaged database from one that cannot be reached.
pub(super) fn blame(path: &Path, error: impl Into<DbError>) -> StoreError {
    match error.into() {
        error @ DbError::Sqlite(rusqlite::Error::SqliteFailure(failure, _))
            if !matches!(
                failure.code,
                ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown
            ) =>
        {
            StoreError::Database(format!("cannot use {}: {error}", path.display()))
        }
        error => StoreError::Corrupt { path: path.into(), cause: error.to_string() },
    }
}

/// The database holds the server's key, so only its owner may read it.
fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// The hold on a data folder. The system drops it with the process, so it cannot go stale.
pub(super) struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough while a child process that is being started shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn lock(folder: &Path) -> Result<Lock, StoreError> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(file_error(folder))?;
    let path = folder.join("lock");
    let file = private_file().create(true).open(&path).map_err(file_error(&path))?;
    match file.try_lock() {
        Ok(()) => Ok(Lock(file)),
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse(folder.into())),
        Err(TryLockError::Error(cause)) => Err(StoreError::File { path, cause }),
    }
}

impl Store {
    /// Opens the database in `folder`, making or migrating it as needed.
    pub(crate) fn open(folder: &Path) -> Result<Self, StoreError> {
        let _lock = lock(folder)?;
        let path = folder.join(FILE_NAME);
        let size_of = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
        let log_size = size_of(&folder.join(format!("{FILE_NAME}-wal")));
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
        let db = Connection::open(&path).map_err(|error| blame(&path, error))?;
        let mut store = Self { db, path, _lock };
        // Closing folds the log into the file, which is spared that until it has been recovered.
        store.keep_log_on_close(log_size.is_some())?;
        store.inspect(size)?;
        store.prepare()?;
        Ok(store)
    }

    pub(super) fn keep_log_on_close(&self, keep: bool) -> Result<bool, StoreError> {
        self.db
            .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep)
            .map_err(|error| blame(&self.path, error))
    }

    /// Reads only.
    fn inspect(&self, size: u64) -> Result<(), StoreError> {
        let corrupt = |cause: String| StoreError::Corrupt { path: self.path.clone(), cause };
        let number = |sql| {
            self.db
                .query_row(sql, [], |row| row.get::<_, u32>(0))
                .map_err(|error| blame(&self.path, error))
        };
        let (found, known) = (number("PRAGMA user_version")?, MIGRATIONS.len() as u32);
        if found > known {
            return Err(StoreError::Newer { path: self.path.clone(), found, known });
        }
        if number("SELECT count(*) FROM sqlite_schema")? > 0
            && (found == 0 || number("PRAGMA application_id")? != APPLICATION_ID)
        {
            return Err(corrupt("it is not a Portside database".into()));
        }
        let scopes: &[&str] = if size <= FULL_CHECK_BYTES {
            &["1"]
        } else {
            &["server_key", "rooms", "journal", "invites"]
        };
        for scope in scopes {
            let verdict: String = self
                .db
                .query_row(&format!("PRAGMA quick_check({scope})"), [], |row| row.get(0))
                .map_err(|error| blame(&self.path, error))?;
            if verdict != "ok" {
                return Err(corrupt(verdict.lines().take(2).collect::<Vec<_>>().join(" ")));
            }
        }
        Ok(())
    }

    fn prepare(&mut self) -> Result<(), StoreError> {
        let blame = |error| blame(&self.path, error);
        self.db
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16777216;")
            .map_err(blame)?;
        self.db.set_prepared_statement_cache_capacity(32);
        Migrations::from_slice(MIGRATIONS).to_latest(&mut self.db).map_err(|error| {
            StoreError::Database(format!("cannot migrate {}: {error}", self.path.display()))
        })?;
        Level::ALL
            .into_iter()
            .try_for_each(|level| accounts::reserve(&self.db, &Player::built_in(level)))
            .map_err(blame)
    }

    /// The server's own key, made by `generate` on first use.
    pub(crate) fn key_pair<E: From<StoreError>>(
        &self,
        generate: impl FnOnce() -> Result<KeyPair, E>,
    ) -> Result<KeyPair, E> {
        let blame = |error| blame(&self.path, error);
        let read = |row: &rusqlite::Row<'_>| {
            Ok(KeyPair { certificate: row.get(0)?, private_key: row.get(1)? })
        };
        if let Some(pair) = self
            .db
            .query_row("SELECT certificate, private_key FROM server_key", [], read)
            .optional()
            .map_err(blame)?
        {
            return Ok(pair);
        }
        let pair = generate()?;
        self.db
            .execute(
                "INSERT INTO server_key VALUES (1, ?, ?)",
                (&pair.certificate, &pair.private_key),
            )
            .map_err(blame)?;
        Ok(pair)
    }

    pub(crate) fn reader(&self) -> Result<Reader, StoreError> {
        let db = open_read_only(&self.path)?;
        // Open the log now, while there is certain to be a descriptor for it.
        db.query_row("PRAGMA user_version", [], |_| Ok(()))
            .map_err(|error| blame(&self.path, error))?;
        Ok(Reader { db })
    }
}

fn open_read_only(path: &Path) -> Result<Connection, StoreError> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .map_err(|error| blame(path, error))
}

/// Copies the database in `folder`, as of one commit, to the new file `to`. A server may be running.
pub(crate) fn backup(folder: &Path, to: &Path) -> Result<(), StoreError> {
    let path = folder.join(FILE_NAME);
    fs::metadata(&path).map_err(file_error(&path))?;
    if to.exists() {
        return Err(file_error(to)(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "it exists already; choose a new name",
        )));
    }
    // Under another name until it is whole, so that a cut-off copy never passes for a backup.
    let partial = PathBuf::from(format!(
        "{}.partial",
        std::path::absolute(to).map_err(file_error(to))?.display()
    ));
    let file = private_file().create(true).truncate(true).open(&partial).map_err(file_error(to))?;
    let copied = open_read_only(&path)
        .and_then(|db| {
            db.execute("VACUUM INTO ?", [partial.to_string_lossy()]).map_err(|error| {
                let (from, to, error) = (path.display(), to.display(), DbError::from(error));
                StoreError::Database(format!("cannot copy {from} to {to}: {error}"))
            })
        })
        .and_then(|_| {
            file.sync_all().and_then(|()| fs::rename(&partial, to)).map_err(file_error(to))
        });
    if copied.is_err() {
        let _ = fs::remove_file(&partial);
    }
    copied
}
