//! Naming PostgreSQL's failures.

use std::{error::Error as _, iter::successors};

use tokio_postgres::{Error, error::SqlState};

use crate::store::DbError;

/// What the schema's functions raise.
const FENCED: &str = "PT001";

/// The server's own words, or else the whole chain of causes. Neither holds a stored value.
pub(super) fn cause(error: &Error) -> String {
    if let Some(refusal) = error.as_db_error() {
        return refusal.message().into();
    }
    let causes = successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| format!("{text}: {cause}"))
}

impl From<Error> for DbError {
    fn from(error: Error) -> Self {
        match error.code().map(SqlState::code) {
            Some(FENCED) => Self::Fenced,
            _ if error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Self::Unavailable(
                format!("{}; the URL's user must own the database", cause(&error)),
            ),
            _ => Self::Unavailable(cause(&error)),
        }
    }
}

pub(super) fn not_answering() -> DbError {
    DbError::Unavailable("the database is not answering".into())
}

/// Says what to do about a failure to connect, where that is plain.
pub(super) fn advice(cause: &str) -> &'static str {
    if cause.contains("UnknownIssuer") || cause.contains("CaUsedAsEndEntity") {
        "; add sslrootcert=FILE to the URL, with the authority that signed its certificate"
    } else if cause.contains("does not support TLS") {
        "; turn on its TLS, or add sslmode=disable to the URL if the network is private"
    } else {
        ""
    }
}
