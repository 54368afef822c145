//! The statements and the logic that both stores share.
//!
//! The SQL here is what SQLite and PostgreSQL both accept, with parameters written `?1`.

pub(super) mod accounts;
pub(super) mod commit;
pub(super) mod copy;
mod credentials;
mod db;
pub(super) mod keys;
mod letters;
pub(super) mod name_keys;
mod penalties;
mod reader;
pub(super) mod records;
pub(super) mod recovery;
mod reports;
mod results;
mod sightings;

pub(super) use self::{
    db::{Db, LendsDb, Params, Row, Visit},
    reader::SqlReader,
};
