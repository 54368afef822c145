//! Copying the database, or its key, while a server may be running.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::{
    folder::{DATABASE_FILE, file_error, private_file},
    sql::{classify_error, open_read_only},
};
use crate::store::{DbError, StoreError};

/// Copies the database in `folder`, as of one commit, to the new file `to`.
pub(crate) fn backup(folder: &Path, to: &Path) -> Result<(), StoreError> {
    let from = folder.join(DATABASE_FILE);
    fs::metadata(&from).map_err(file_error(&from))?;
    if to.exists() {
        let cause = "it exists already; choose a new name";
        return Err(file_error(to)(io::Error::new(io::ErrorKind::AlreadyExists, cause)));
    }
    // Under another name until it is whole, so that a cut-off copy never passes for a backup.
    let absolute = std::path::absolute(to).map_err(file_error(to))?;
    let partial = PathBuf::from(format!("{}.partial", absolute.display()));
    let file = private_file().create(true).truncate(true).open(&partial).map_err(file_error(to))?;
    let copied = copy(&from, &partial, &file, to);
    if copied.is_err() {
        let _ = fs::remove_file(&partial);
    }
    copied
}

fn copy(from: &Path, partial: &Path, file: &File, to: &Path) -> Result<(), StoreError> {
    open_read_only(from)?.execute("VACUUM INTO ?", [partial.to_string_lossy()]).map_err(
        |error| {
            let (from, to, error) = (from.display(), to.display(), DbError::from(error));
            StoreError::Database(format!("cannot copy {from} to {to}: {error}"))
        },
    )?;
    file.sync_all().and_then(|()| fs::rename(partial, to)).map_err(file_error(to))
}

/// The private key that the server in `folder` made for itself, in DER.
pub(crate) fn generated_key(folder: &Path) -> Result<Vec<u8>, StoreError> {
    let path = folder.join(DATABASE_FILE);
    fs::metadata(&path).map_err(file_error(&path))?;
    let key = open_read_only(&path)?
        .query_row("SELECT private_key FROM server_key", [], |row| row.get(0));
    key.map_err(|error| classify_error(&path, error))
}
