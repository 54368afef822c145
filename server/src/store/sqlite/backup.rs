//! Copying the database, or its key, while a server may be running.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    driver::{classify_error, open_read_only},
    open::create,
};
use crate::store::{
    DbError, StoreError,
    folder::{DATABASE_FILE, file_error, private_file},
    sql::Db,
};

/// Copies the database in `folder`, as of one commit, to the new file `to`.
pub(crate) fn backup(folder: &Path, to: &Path) -> Result<(), StoreError> {
    let from = folder.join(DATABASE_FILE);
    fs::metadata(&from).map_err(file_error(&from))?;
    write_new(to, |partial| {
        let copied = open_read_only(&from)?.execute("VACUUM INTO ?", [partial.to_string_lossy()]);
        copied.map(drop).map_err(|error| not_copied(&from.display().to_string(), to, error.into()))
    })
}

/// Makes a database in the new file `to`, which `fill` fills from `source` in one transaction.
pub(in crate::store) fn write_whole(
    source: &str,
    to: &Path,
    fill: impl FnOnce(&dyn Db) -> Result<(), DbError>,
) -> Result<(), StoreError> {
    write_new(to, |partial| {
        let mut db = create(partial)?;
        let filled = db.transaction().map_err(DbError::from).and_then(|transaction| {
            fill(&*transaction)?;
            Ok(transaction.commit()?)
        });
        filled.map_err(|error| not_copied(source, to, error))
    })
}

fn not_copied(source: &str, to: &Path, error: DbError) -> StoreError {
    StoreError::Database(format!("cannot copy {source} to {}: {error}", to.display()))
}

/// The file has another name until it is whole, so that a cut-off copy never passes for a backup.
fn write_new(
    to: &Path,
    write: impl FnOnce(&Path) -> Result<(), StoreError>,
) -> Result<(), StoreError> {
    if to.exists() {
        let cause = "it exists already; choose a new name";
        return Err(file_error(to)(io::Error::new(io::ErrorKind::AlreadyExists, cause)));
    }
    let absolute = std::path::absolute(to).map_err(file_error(to))?;
    let partial = PathBuf::from(format!("{}.partial", absolute.display()));
    let file = private_file().create(true).truncate(true).open(&partial).map_err(file_error(to))?;
    let written = write(&partial).and_then(|()| {
        file.sync_all().and_then(|()| fs::rename(&partial, to)).map_err(file_error(to))
    });
    if written.is_err() {
        let _ = fs::remove_file(&partial);
    }
    written
}

/// The private key that the server in `folder` made for itself, in DER.
pub(crate) fn generated_key(folder: &Path) -> Result<Vec<u8>, StoreError> {
    let path = folder.join(DATABASE_FILE);
    fs::metadata(&path).map_err(file_error(&path))?;
    let key = open_read_only(&path)?
        .query_row("SELECT private_key FROM server_key", [], |row| row.get(0));
    key.map_err(|error| classify_error(&path, error))
}
