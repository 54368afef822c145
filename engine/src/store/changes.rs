//! What a batch asks a store to write.

use std::net::IpAddr;

use ipnet::IpNet;
use portside_protocol::{battleships::GameId, hall::InviteCode};
use portside_rules::{Bytes32, text::PlayerName};
use serde::Serialize;

use super::{
    credential::{Credential, CredentialId},
    format::{self, Unreadable},
    frame,
    record_id::RecordId,
    rows::{Report, RoomListing, StoredInvite, StoredMessage, StoredRoom, StoredTournament},
};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    penalty::Penalty,
    time::Moment,
};

/// Everything that one commit stores.
#[derive(Default)]
pub struct Changes {
    /// A frame for each (room, sequence, fact). They become one row of the journal.
    facts: Vec<u8>,
    writes: Vec<Write>,
}

/// A change to anything but the journal's facts.
pub enum Write {
    /// A new room, with its first checkpoint.
    OpenRoom(Box<StoredRoom>),
    /// The start of a checkpoint that is too large for one commit. It counts for nothing
    /// until the [`Self::Checkpoint`] with the same sequence.
    CheckpointPart {
        room: RoomId,
        sequence: i64,
        index: u32,
        bytes: Vec<u8>,
    },
    /// Does nothing if the room has closed meanwhile, or has a later checkpoint.
    Checkpoint(Checkpoint),
    CloseRoom(RoomId),
    /// Marks a room as idle, so that it is not loaded at the start. Its checkpoint covers every fact.
    UnloadRoom(Box<RoomListing>),
    LoadRoom(RoomId),
    /// Keeps a copy of what was stored of a room that is damaged, or cannot be rebuilt.
    Quarantine(Box<StoredRoom>),
    /// Moves a damaged record to the quarantine. It is not for a room.
    SetAside(RecordId),
    EmptyQuarantine,

    /// Drops some of the batches below this one, which checkpoints now cover, and some of
    /// the parts of older checkpoints. It drops little, so that the commit stays quick.
    Trim {
        below: i64,
    },
    /// A result, with the score and ratings that follow from it.
    Game(Box<FinishedGame>),
    Bout {
        players: Vec<PlayerId>,
        winner: Option<PlayerId>,
    },
    Invite(StoredInvite),
    Uninvite(PlayerId),
    Tournament(StoredTournament),
    DropTournament(InviteCode),
    /// Does nothing if the name has been claimed meanwhile.
    Claim {
        name: PlayerName,
        credential: Credential,
        is_weak: bool,
        lapses: Option<Moment>,
        from: IpAddr,
    },
    /// Keeps a name for whoever brings this passcode. Does nothing if the name has a secret.
    Admit {
        name: PlayerName,
        hash: Bytes32,
        expires: Moment,
    },
    /// Opens the operator's passcode for one use, in place of the last.
    Grant {
        player: PlayerId,
        hash: Bytes32,
        expires: Moment,
    },
    /// A player has connected from this address.
    Seen(PlayerId, IpAddr),
    /// Puts off the time when a name lapses or, with none, keeps it for good.
    Lapse(PlayerId, Option<Moment>),
    /// Opens a passcode for one use, in place of the last. Does nothing if `by` has been dropped.
    Passcode {
        by: CredentialId,
        hash: Bytes32,
        expires: Moment,
    },
    /// Gives `new` to the passcode's name, and spends the passcode unless it is a lasting one.
    /// Does nothing if the passcode is no longer good, or the name has all the secrets it may.
    Redeem {
        passcode: Credential,
        new: Credential,
        /// Whether `new` is weak even if the passcode is not.
        is_weak: bool,
    },
    /// Marks a credential that may have been overheard, whichever names hold it.
    Weaken(Credential),
    /// Drops the name's other credentials, and its open passcode.
    KeepOnly(CredentialId),
    DeclareBot(PlayerId),
    /// Keeps a message for a player.
    PrivateMessage(PlayerId, Box<StoredMessage>),
    /// Drops a player's messages, up to the one with this id.
    DropMessages(PlayerId, u64),
    Ignore {
        player: PlayerId,
        key: String,
        is_ignored: bool,
    },
    /// Where a player without a seat is, so that they come back to it.
    Visit(PlayerId, Option<RoomId>),
    Sanction(PlayerId, Sanction),
    /// Bans a range or, with no penalty, lifts its ban.
    AddressBan(IpNet, Option<Penalty>),
    ResetRating(PlayerId),
    /// Drops the messages that a player has left for others.
    DropMessagesFrom(PlayerName),
    /// Replaces the record of the game with this serial number.
    Record(u64, Vec<u8>),
    /// Releases a name, gives its row the name [`ERASED`], and drops all else that names it. A
    /// retired name cannot be claimed again until it is admitted. A store with files of its own then
    /// scrubs them, which is slow.
    Erase {
        player: Player,
        is_retired: bool,
    },
    Report(Box<Report>),
    ResolveReport(i64),
    /// Drops the penalties, addresses and reports whose time is up.
    DeleteExpired,
}

/// A room as of one fact.
pub struct Checkpoint {
    pub room: RoomId,
    pub sequence: i64,
    pub touched: Moment,
    /// How many [`Write::CheckpointPart`]s come before `bytes`.
    pub parts: u32,
    pub bytes: Vec<u8>,
}

/// A game between two seats.
pub struct FinishedGame {
    pub id: GameId,
    pub players: [Player; 2],
    /// The winner's seat, unless the game was aborted.
    pub winner: Option<u8>,
    pub rated: bool,
    /// Whether anyone may open it.
    pub is_public: bool,
    pub record: Vec<u8>,
}

/// What stands in history for a player who has been erased.
pub const ERASED: &str = "erased";

/// What an operator can do to a name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sanction {
    Ban(Penalty),
    Unban,
    Mute(Penalty),
    Unmute,
    /// Makes it a moderator's, or ends that.
    Role {
        is_moderator: bool,
    },
    /// Drops its secrets and any role, and keeps all else.
    Revoke,
    Release,
}

/// One fact in a row of the journal.
pub struct JournalEntry {
    pub room: RoomId,
    pub sequence: i64,
    pub fact: Vec<u8>,
}

/// How far some [`Changes`] had come.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    facts: usize,
    writes: usize,
}

impl Changes {
    pub fn add_fact(&mut self, room: RoomId, sequence: i64, fact: &impl Serialize) {
        /// Enough for a move, so that encoding one allocates once.
        const USUAL_BYTES: usize = 32;
        self.facts.reserve(USUAL_BYTES);
        frame::append_unsealed(&(room, sequence, fact), &mut self.facts);
    }

    pub fn write(&mut self, write: Write) {
        self.writes.push(write);
    }

    /// Moves all of `later` to the end of this.
    pub fn append(&mut self, later: &mut Self) {
        self.facts.append(&mut later.facts);
        self.writes.append(&mut later.writes);
    }

    pub fn mark(&self) -> Mark {
        Mark { facts: self.facts.len(), writes: self.writes.len() }
    }

    /// Takes back everything added since `mark`.
    pub fn roll_back(&mut self, mark: Mark) {
        self.facts.truncate(mark.facts);
        self.writes.truncate(mark.writes);
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty() && self.writes.is_empty()
    }

    /// The journal's row.
    pub fn facts(&self) -> Vec<u8> {
        frame::sealed(&self.facts)
    }

    pub fn writes(&self) -> &[Write] {
        &self.writes
    }

    /// Roughly what it adds to the journal.
    pub fn journal_bytes(&self) -> usize {
        row_bytes(&self.facts)
    }
}

pub fn row_bytes(facts: &[u8]) -> usize {
    const ROW_OVERHEAD: usize = 24;
    facts.len() + ROW_OVERHEAD
}

impl JournalEntry {
    /// Reads the contents of one of a row's frames.
    pub fn read(mut contents: &[u8]) -> Result<Self, Unreadable> {
        let (room, sequence) = format::decode_next(&mut contents)?;
        Ok(Self { room, sequence, fact: contents.into() })
    }
}
