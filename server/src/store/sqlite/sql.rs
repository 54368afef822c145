//! What every part of the SQLite store uses: running a statement, and naming its failure.

use std::{error::Error, path::Path, str::FromStr, time::Duration};

use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row, ffi, types::Type};

use crate::{
    common::time::Moment,
    store::{DbError, StoreError},
};

pub(super) fn run(db: &Connection, sql: &str, params: impl Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(params).map(drop)
}

/// Reads a column of text as the type that it spells.
pub(super) fn parsed<T>(row: &Row<'_>, column: &str) -> rusqlite::Result<T>
where
    T: FromStr<Err: Error + Send + Sync + 'static>,
{
    let damaged =
        |error: T::Err| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into());
    row.get::<_, String>(column)?.parse().map_err(damaged)
}

/// The time of the oldest row that is still kept.
pub(super) fn oldest_kept(now: Moment, lifetime: Duration) -> i64 {
    now.0 - lifetime.as_millis() as i64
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
