//! Where everything is kept.
//!
//! The rest of the server sees only [`Store`] and its [`Reader`]s. They know no game: rooms,
//! invites, tournaments and finished games reach them as bytes. `suite` tests what any store must do.

mod changes;
mod credential;
mod error;
pub(crate) mod folder;
pub(crate) mod format;
pub(crate) mod lease;
#[cfg(feature = "daemon")]
pub(crate) mod postgres;
mod rating;
mod rows;
mod sql;
pub(crate) mod sqlite;
#[cfg(test)]
mod suite;

use std::net::IpAddr;

use portside_protocol::{battleships::GameId, hall::Stats};
use portside_rules::text::PlayerName;

pub use self::error::StoreError;
pub(crate) use self::{
    changes::{Changes, Checkpoint, ERASED, FinishedGame, Mark, Sanction, Write},
    credential::{Credential, CredentialId, CredentialKind},
    error::DbError,
    rows::{
        Account, Committed, KeyPair, Letter, Perspective, Quote, Recovered, Report, Sighting,
        Standing, StoredGame, StoredInvite, StoredLetter, StoredReport, StoredRoom,
    },
};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    time::Moment,
};

/// The one writer. Every method may block.
pub(crate) trait Store: Send {
    /// All that the server needs in memory.
    fn recover(&mut self) -> Result<Recovered, StoreError>;

    /// Stores a batch whole or not at all, and durably.
    ///
    /// A commit that fails may yet have been stored. Trying the same `number` again is safe,
    /// and returns the same standings.
    fn commit(&mut self, number: i64, at: Moment, changes: &Changes) -> Result<Committed, DbError>;

    /// Fails with [`DbError::Fenced`] if another writer has taken over, as a commit would.
    fn check_fence(&mut self) -> Result<(), DbError>;

    /// Does any upkeep that is due, between commits. A failure loses nothing.
    fn maintain(&mut self) -> Result<(), DbError>;

    /// Gives these players rows under their own ids, with names that nobody can log in as.
    fn reserve(&mut self, players: &[Player]) -> Result<(), StoreError>;

    /// Another way to ask questions, for another thread.
    fn reader(&self) -> Result<Box<dyn Reader>, StoreError>;
}

/// The server's private keys. Every method may block.
pub(crate) trait KeyStore {
    /// The server's generated TLS identity, once there is one.
    fn key_pair(&mut self) -> Result<Option<KeyPair>, StoreError>;

    fn set_key_pair(&mut self, pair: &KeyPair) -> Result<(), StoreError>;

    /// The server's private keys for SSH, oldest first.
    fn ssh_host_keys(&mut self) -> Result<Vec<Vec<u8>>, StoreError>;

    fn add_ssh_host_key(&mut self, key: &[u8]) -> Result<(), StoreError>;
}

/// Answers questions as of the last commit, and never holds up the next. Every method may block.
pub(crate) trait Reader: Send {
    /// The account of this very name, or else one that differs by case or look-alike letters.
    fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError>;

    /// The accounts of those of these players who still hold their names.
    fn accounts(&self, players: &[PlayerId]) -> Result<Vec<Account>, DbError>;

    /// The name that a credential was most lately given to. A passcode for one use counts too,
    /// until it expires.
    fn holder(&self, credential: &Credential, now: Moment) -> Result<Option<PlayerName>, DbError>;

    /// What is being kept for a player, oldest first.
    fn letters(&self, player: PlayerId, now: Moment) -> Result<Vec<StoredLetter>, DbError>;

    fn stats(&self, player: PlayerId, now: Moment) -> Result<Stats, DbError>;

    /// A player's wins and losses against bots.
    fn against_bots(&self, player: PlayerId) -> Result<[u32; 2], DbError>;

    /// The 20 highest-rated people whose ratings are not provisional.
    fn top(&self, now: Moment) -> Result<Vec<Stats>, DbError>;

    /// The 100 highest-rated bots. Those whose ratings are provisional come last.
    fn top_bots(&self, now: Moment) -> Result<Vec<Stats>, DbError>;

    /// The games that `a` has won against `b`, and `b` against `a`.
    fn head_to_head(&self, a: PlayerId, b: PlayerId) -> Result<[u32; 2], DbError>;

    /// Up to `count` of a player's games, newest first, with serial numbers below `before`.
    fn history(
        &self,
        whose: Perspective,
        before: Option<u64>,
        count: u32,
    ) -> Result<Vec<StoredGame>, DbError>;

    /// A game, if it is in that history.
    fn game(&self, whose: Perspective, game: GameId) -> Result<Option<StoredGame>, DbError>;

    /// The 50 names that have most lately connected from an address.
    fn names_from(&self, address: IpAddr, now: Moment) -> Result<Vec<PlayerName>, DbError>;

    /// The names that are banned or muted, or were when expired ones were last deleted.
    fn penalised(&self) -> Result<Vec<Account>, DbError>;

    /// Every report that is kept, oldest first.
    fn reports(&self) -> Result<Vec<StoredReport>, DbError>;

    /// A live room.
    fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError>;
}
