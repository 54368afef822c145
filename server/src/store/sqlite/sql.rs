//! What every part of the SQLite store uses: running a statement, and naming its failure.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags, Params, ffi};

use crate::store::{DbError, StoreError};

pub(super) fn run(db: &Connection, sql: &str, params: impl Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(params).map(drop)
}

pub(super) fn open_read_only(path: &Path) -> Result<Connection, StoreError> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .map_err(|error| classify_error(path, error))
}

impl From<rusqlite::Error> for DbError {
    fn from(error: rusqlite::Error) -> Self {
        let rusqlite::Error::SqliteFailure(failure, _) = &error else {
            return Self::Damaged(error.to_string());
        };
        match failure.code {
            // SQLite says only "disk I/O error" when a quota or a size limit stops a write.
            _ if failure.extended_code == ffi::SQLITE_IOERR_WRITE => {
                Self::Unavailable("the disk is full or failing".into())
            }
            ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

/// Tells a damaged database from one that cannot be reached.
pub(super) fn classify_error(path: &Path, error: impl Into<DbError>) -> StoreError {
    match error.into() {
        DbError::Unavailable(cause) => {
            StoreError::Database(format!("cannot use {}: {cause}", path.display()))
        }
        error => StoreError::Corrupt { path: path.into(), cause: error.to_string() },
    }
}
