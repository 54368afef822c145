//! The store as one SQLite file in a data folder.

mod accounts;
mod backup;
mod commit;
mod credentials;
mod folder;
mod letters;
mod name_keys;
mod open;
mod penalties;
mod records;
mod recovery;
mod reports;
mod results;
mod sightings;
mod sql;

use std::{net::IpAddr, path::PathBuf};

use portside_protocol::{battleships::GameId, hall::Stats};
use portside_rules::text::PlayerName;
use rusqlite::{Connection, OptionalExtension};

pub(crate) use self::{
    backup::{backup, generated_key},
    folder::{database_bytes, private_file},
};
use self::{folder::Folder, sql::classify_error};
use super::{
    Account, Changes, Committed, Credential, DbError, KeyPair, Perspective, Reader, Recovered,
    Store, StoreError, StoredGame, StoredLetter, StoredReport, StoredRoom,
};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    time::Moment,
};

/// The write-ahead log is copied into the database once it has about this many pages.
const LOG_PAGES: usize = 1_000;

/// The writing connection. Holding one holds the data folder.
pub(crate) struct SqliteStore {
    db: Connection,
    path: PathBuf,
    /// An estimate of the pages logged since the log was last copied.
    logged_pages: usize,
    /// Declared last, so that the folder is free only once the database is closed.
    folder: Folder,
}

struct SqliteReader(Connection);

impl Store for SqliteStore {
    fn recover(&mut self) -> Result<Recovered, StoreError> {
        let recovered = recovery::recover(&self.db, self.folder.last_commit())
            .map_err(|error| classify_error(&self.path, error))?;
        name_keys::refresh(&mut self.db).map_err(|error| classify_error(&self.path, error))?;
        self.keep_log_on_close(false)?;
        Ok(recovered)
    }

    fn commit(&mut self, number: i64, at: Moment, changes: &Changes) -> Result<Committed, DbError> {
        let committed = commit::commit(&mut self.db, number, at, changes)?;
        self.logged_pages += commit::estimate_pages(changes);
        self.folder.note_commit(number);
        Ok(committed)
    }

    /// SQLite would do this by itself, but would keep quiet if it failed.
    fn maintain(&mut self) -> Result<(), DbError> {
        if self.logged_pages >= LOG_PAGES {
            self.logged_pages = 0;
            self.db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |_| Ok(()))?;
        }
        Ok(())
    }

    fn reserve(&mut self, players: &[Player]) -> Result<(), StoreError> {
        players
            .iter()
            .try_for_each(|player| accounts::reserve(&self.db, player))
            .map_err(|error| classify_error(&self.path, error))
    }

    fn key_pair(&mut self) -> Result<Option<KeyPair>, StoreError> {
        self.db
            .query_row("SELECT certificate, private_key FROM server_key", [], |row| {
                Ok(KeyPair { certificate: row.get(0)?, private_key: row.get(1)? })
            })
            .optional()
            .map_err(|error| classify_error(&self.path, error))
    }

    fn set_key_pair(&mut self, pair: &KeyPair) -> Result<(), StoreError> {
        let row = (&pair.certificate, &pair.private_key);
        sql::run(&self.db, "INSERT INTO server_key VALUES (1, ?, ?)", row)
            .map_err(|error| classify_error(&self.path, error))
    }

    fn ssh_host_keys(&mut self) -> Result<Vec<Vec<u8>>, StoreError> {
        let read = || {
            let mut keys = self.db.prepare("SELECT private_key FROM ssh_host_keys ORDER BY id")?;
            keys.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| classify_error(&self.path, error))
    }

    fn add_ssh_host_key(&mut self, key: &[u8]) -> Result<(), StoreError> {
        sql::run(&self.db, "INSERT INTO ssh_host_keys (private_key) VALUES (?)", [key])
            .map_err(|error| classify_error(&self.path, error))
    }

    fn reader(&self) -> Result<Box<dyn Reader>, StoreError> {
        let db = sql::open_read_only(&self.path)?;
        // Every commit empties a reader's cache anyway.
        db.pragma_update(None, "cache_size", -128)
            .map_err(|error| classify_error(&self.path, error))?;
        // Open the log now, while there is certain to be a descriptor for it.
        db.query_row("PRAGMA user_version", [], |_| Ok(()))
            .map_err(|error| classify_error(&self.path, error))?;
        Ok(Box::new(SqliteReader(db)))
    }
}

impl Reader for SqliteReader {
    fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError> {
        Ok(accounts::find(&self.0, name)?)
    }

    fn holder(&self, credential: &Credential, now: Moment) -> Result<Option<PlayerName>, DbError> {
        let holder = credentials::holder(&self.0, credential, now)?;
        Ok(holder.map(|id| accounts::name_of(&self.0, id)).transpose()?)
    }

    fn letters(&self, player: PlayerId, now: Moment) -> Result<Vec<StoredLetter>, DbError> {
        Ok(letters::of(&self.0, player, now)?)
    }

    fn stats(&self, player: PlayerId, now: Moment) -> Result<Stats, DbError> {
        Ok(records::stats(&self.0, player, now)?)
    }

    fn against_bots(&self, player: PlayerId) -> Result<[u32; 2], DbError> {
        Ok(records::against_bots(&self.0, player)?)
    }

    fn top(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        Ok(records::top(&self.0, now)?)
    }

    fn top_bots(&self, now: Moment) -> Result<Vec<Stats>, DbError> {
        Ok(records::top_bots(&self.0, now)?)
    }

    fn head_to_head(&self, a: PlayerId, b: PlayerId) -> Result<[u32; 2], DbError> {
        Ok(results::head_to_head(&self.0, a, b)?)
    }

    fn history(
        &self,
        whose: Perspective,
        before: Option<u64>,
        count: u32,
    ) -> Result<Vec<StoredGame>, DbError> {
        records::history(&self.0, whose, before, count)
    }

    fn game(&self, whose: Perspective, game: GameId) -> Result<Option<StoredGame>, DbError> {
        records::game(&self.0, whose, game)
    }

    fn names_from(&self, address: IpAddr, now: Moment) -> Result<Vec<PlayerName>, DbError> {
        Ok(sightings::names_from(&self.0, address, now)?)
    }

    fn penalised(&self) -> Result<Vec<Account>, DbError> {
        Ok(accounts::penalised(&self.0)?)
    }

    fn reports(&self) -> Result<Vec<StoredReport>, DbError> {
        Ok(reports::all(&self.0)?)
    }

    fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError> {
        let snapshot = self.0.unchecked_transaction()?;
        recovery::room(&snapshot, room)
    }
}

#[cfg(test)]
impl SqliteStore {
    /// For a simulation, whose crashes never reach the disk.
    pub(crate) fn skip_syncing(&self) {
        self.db.execute_batch("PRAGMA synchronous = OFF").unwrap();
    }
}
