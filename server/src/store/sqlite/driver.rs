//! Running the shared statements on SQLite, and naming their failures.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, OpenFlags, ffi, types::ValueRef};

use crate::store::{
    DbError, StoreError,
    sql::{Db, Params, Row, Visit},
};

impl Db for Connection {
    fn run(&self, sql: &str, params: Params<'_>) -> Result<(), DbError> {
        self.count(sql, params).map(drop)
    }

    fn count(&self, sql: &str, params: Params<'_>) -> Result<u64, DbError> {
        Ok(self.prepare_cached(sql)?.execute(params)? as u64)
    }

    fn visit(&self, sql: &str, each: &[Params<'_>], visit: Visit<'_>) -> Result<(), DbError> {
        let mut statement = self.prepare_cached(sql)?;
        for &params in each {
            let mut rows = statement.query(params)?;
            while let Some(row) = rows.next()? {
                visit(row)?;
            }
        }
        Ok(())
    }
}

impl Row for rusqlite::Row<'_> {
    fn columns(&self) -> Vec<&str> {
        self.as_ref().column_names().collect()
    }

    fn value(&self, column: &str) -> Result<ValueRef<'_>, DbError> {
        Ok(self.get_ref(column)?)
    }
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
