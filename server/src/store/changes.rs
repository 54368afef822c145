//! What a batch writes, and the transaction that writes it.

use std::num::NonZeroU16;

use portside_protocol::hall::InviteCode;
use portside_rules::{
    Bytes32,
    battleships::{Ruleset, Side},
    text::PlayerName,
};
use rusqlite::{Connection, TransactionBehavior};
use serde::{Deserialize, Serialize};

use super::{
    DbError, FinishedGame, Sanction, Standing, Store, StoredRoom, accounts,
    format::{self, FORMAT},
    results,
};
use crate::{
    clock::Moment,
    ids::{Player, PlayerId, RoomId},
};

/// Everything that one commit stores.
#[derive(Default)]
pub(crate) struct Changes {
    /// Entries of (room, sequence, fact), one after another.
    facts: Vec<u8>,
    writes: Vec<Write>,
    /// Kept between facts, so that encoding one allocates nothing.
    scratch: Vec<u8>,
}

/// A change to any table but the journal.
pub(crate) enum Write {
    Checkpoint(Checkpoint),
    Close(RoomId),
    Quarantine(Box<StoredRoom>),
    /// Every room has a checkpoint that covers the batches below this one.
    TrimJournal {
        below: i64,
    },
    Game(Box<FinishedGame>),
    Bout {
        players: Vec<PlayerId>,
        winner: Option<PlayerId>,
    },
    Invite(Invite, Moment),
    Uninvite(PlayerId),
    /// Does nothing if the name has been claimed meanwhile.
    Claim {
        name: PlayerName,
        secret_hash: Bytes32,
    },
    DeclareBot(PlayerId),
    /// Where a player without a seat is, so that they come back to it.
    Visit(PlayerId, Option<RoomId>),
    Sanction(PlayerId, Sanction),
}

/// A room as of one fact.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub(crate) room: RoomId,
    pub(crate) kind: String,
    pub(crate) sequence: i64,
    pub(crate) touched: Moment,
    pub(crate) bytes: Vec<u8>,
}

/// A private match that waits for its guest, who will be side B.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Invite {
    pub(crate) host: Player,
    pub(crate) code: InviteCode,
    pub(crate) rules: Ruleset,
    pub(crate) clock_seconds: Option<NonZeroU16>,
    pub(crate) first: Side,
}

impl Changes {
    pub(crate) fn add_fact(&mut self, room: RoomId, sequence: i64, fact: &impl Serialize) {
        self.scratch.clear();
        format::encode_into(fact, &mut self.scratch);
        format::encode_into(&(room, sequence, &self.scratch), &mut self.facts);
    }

    pub(crate) fn write(&mut self, write: Write) {
        self.writes.push(write);
    }

    pub(crate) fn append(&mut self, later: &mut Self) {
        self.facts.append(&mut later.facts);
        self.writes.append(&mut later.writes);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.facts.is_empty() && self.writes.is_empty()
    }

    /// Roughly what it adds to the journal table.
    pub(crate) fn journal_bytes(&self) -> usize {
        super::recovery::row_bytes(&self.facts)
    }
}

impl Store {
    /// Stores a batch and syncs it to disk. Returns the standing after each game that it ends.
    ///
    /// A failed commit may yet have been stored. Trying the same `number` again is safe.
    pub(crate) fn commit(
        &mut self,
        number: i64,
        at: Moment,
        changes: &Changes,
    ) -> Result<Vec<Standing>, DbError> {
        let tx = self.db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let is_new = tx
            .prepare_cached("INSERT OR IGNORE INTO journal VALUES (?, ?, ?, ?)")?
            .execute((number, at.0, FORMAT, &changes.facts))?
            == 1;
        let mut standings = Vec::new();
        for write in &changes.writes {
            if is_new {
                write.execute(&tx, at)?;
            }
            if let Write::Game(game) = write {
                standings.push(results::standing(&tx, game)?);
            }
        }
        tx.commit()?;
        Ok(standings)
    }
}

pub(super) fn run(
    db: &Connection,
    sql: &str,
    params: impl rusqlite::Params,
) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(params).map(drop)
}

impl Write {
    fn execute(&self, db: &Connection, at: Moment) -> rusqlite::Result<()> {
        match self {
            Self::Checkpoint(Checkpoint { room, kind, sequence, touched, bytes }) => run(
                db,
                "REPLACE INTO rooms VALUES (?, ?, ?, ?, ?, ?)",
                (room.0, kind, FORMAT, sequence, touched.0, bytes),
            ),
            Self::Close(room) => run(db, "DELETE FROM rooms WHERE id = ?", [room.0]),
            Self::Quarantine(stored) => {
                let Checkpoint { room, kind, bytes, .. } = &stored.checkpoint;
                run(
                    db,
                    "REPLACE INTO quarantine VALUES (?, ?, ?, ?, ?)",
                    (room.0, kind, FORMAT, bytes, format::encode(&stored.facts)),
                )?;
                Self::Close(*room).execute(db, at)
            }
            Self::TrimJournal { below } => run(db, "DELETE FROM journal WHERE batch < ?", [below]),
            Self::Game(game) => results::store_game(db, game, at),
            Self::Bout { players, winner } => players.iter().try_for_each(|player| {
                run(
                    db,
                    "UPDATE players SET bouts = bouts + 1, bouts_won = bouts_won + ? WHERE id = ?",
                    (Some(*player) == *winner, player.0),
                )
            }),
            Self::Invite(invite, made) => run(
                db,
                "REPLACE INTO invites VALUES (?, ?, ?, ?)",
                (invite.host.id.0, made.0, FORMAT, format::encode(invite)),
            ),
            Self::Uninvite(player) => run(db, "DELETE FROM invites WHERE player = ?", [player.0]),
            Self::Claim { name, secret_hash } => accounts::claim(db, name, secret_hash),
            Self::DeclareBot(player) => {
                run(db, "UPDATE players SET bot = 1 WHERE id = ?", [player.0])
            }
            Self::Visit(player, room) => run(
                db,
                "UPDATE players SET visiting = ? WHERE id = ?",
                (room.map(|room| room.0), player.0),
            ),
            Self::Sanction(player, sanction) => run(db, sanction.sql(), [player.0]),
        }
    }
}
