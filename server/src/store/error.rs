//! What can go wrong with a store.

use std::{io, path::PathBuf};

/// Why the data folder or the database cannot be used.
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
    #[error(
        "{path} holds records from a newer version of Portside (format {found}, and this one knows {known}); upgrade to open it"
    )]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error(
        "nodes of an earlier version of Portside are using the database ({0} connected); stop every one, and then start the new ones"
    )]
    OlderNodes(u32),
}
