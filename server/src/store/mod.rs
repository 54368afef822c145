//! The SQLite database: one connection that commits batches, and one that answers questions.

mod accounts;
mod changes;
pub(crate) mod format;
mod open;
mod records;
mod recovery;
mod results;

use std::{io, path::PathBuf};

use rusqlite::Connection;

pub(crate) use accounts::{Account, Sanction};
pub(crate) use changes::{Changes, Checkpoint, Invite, Write};
pub(crate) use open::{KeyPair, backup};
pub(crate) use recovery::{Recovered, StoredRoom};
pub(crate) use results::{FinishedGame, Standing};

/// The writing connection. Holding one holds the data folder.
pub(crate) struct Store {
    db: Connection,
    path: PathBuf,
    /// Declared last, so that the folder is free only once the database is closed.
    _lock: open::Lock,
}

/// A reading connection. It sees the last commit and never holds up the next.
pub(crate) struct Reader {
    db: Connection,
}

/// Why the data folder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    #[error(
        "the data folder {0} is in use by another Portside server; stop that one, or choose another folder"
    )]
    InUse(PathBuf),
    #[error(
        "{path} was written by a newer version of Portside (schema {found}, and this one knows {known}); upgrade to open it"
    )]
    Newer { path: PathBuf, found: u32, known: u32 },
    #[error(
        "the database {path} is corrupt ({cause}); it was left untouched, so restore a backup or move it aside"
    )]
    Corrupt { path: PathBuf, cause: String },
    #[error("cannot use {path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Database(String),
}

/// A failure of one operation on an open database.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DbError {
    #[error("{}", explain(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Format(#[from] format::Unreadable),
}

/// SQLite says only "disk I/O error" when a quota or a size limit stops a write.
fn explain(error: &rusqlite::Error) -> String {
    match error.sqlite_error().map(|failure| failure.extended_code) {
        Some(rusqlite::ffi::SQLITE_IOERR_WRITE) => "the disk is full or failing".into(),
        _ => error.to_string(),
    }
}

#[cfg(test)]
impl Store {
    /// For a simulation, whose crashes never reach the disk.
    pub(crate) fn skip_syncing(&self) {
        self.db.execute_batch("PRAGMA synchronous = OFF").unwrap();
    }
}
