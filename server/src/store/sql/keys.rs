//! The server's private keys.

use rusqlite::params;

use super::{Db, Row};
use crate::store::{DbError, KeyPair};

pub(in crate::store) fn read_pair(row: &dyn Row) -> Result<KeyPair, DbError> {
    Ok(KeyPair { certificate: row.get("certificate")?, private_key: row.get("private_key")? })
}

pub(in crate::store) fn key_pair(db: &dyn Db) -> Result<Option<KeyPair>, DbError> {
    db.optional("SELECT * FROM server_key", &[], read_pair)
}

pub(in crate::store) fn set_key_pair(db: &dyn Db, pair: &KeyPair) -> Result<(), DbError> {
    let sql = "INSERT INTO server_key VALUES (1, ?1, ?2)";
    db.count(sql, params![pair.certificate, pair.private_key]).map(drop)
}

pub(in crate::store) fn ssh_host_keys(db: &dyn Db) -> Result<Vec<Vec<u8>>, DbError> {
    db.all("SELECT * FROM ssh_host_keys ORDER BY id", &[], |row| row.get("private_key"))
}

pub(in crate::store) fn add_ssh_host_key(db: &dyn Db, key: &[u8]) -> Result<(), DbError> {
    db.count("INSERT INTO ssh_host_keys (private_key) VALUES (?1)", params![key]).map(drop)
}
