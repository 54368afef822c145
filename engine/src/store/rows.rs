//! What a store gives back.

use std::{net::IpAddr, time::Duration};

use ipnet::IpNet;
use portside_protocol::{
    Identity,
    api::TournamentId,
    battleships::{GameId, RatingChange},
    hall::InviteCode,
};
use portside_rules::text::{ChatLine, Name, PlayerName};
use serde::{Deserialize, Serialize};

use super::{
    credential::{Credential, CredentialId},
    record_id::RecordId,
};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    origin::AddressDigest,
    penalty::Penalty,
    time::{DAY, Moment},
};

/// All that the server needs in memory.
pub struct Recovered {
    pub rooms: Vec<StoredRoom>,
    pub invites: Vec<StoredInvite>,
    pub has_idle_rooms: bool,
    pub tournaments: Vec<StoredTournament>,
    pub idle_tournaments: Vec<InviteCode>,
    /// Records that were left out, and must be set aside.
    pub damaged: Vec<RecordId>,
    /// How many records are in the quarantine.
    pub quarantined: u64,
    /// The highest id of any message that is kept.
    pub last_message: u64,
    pub address_bans: Vec<(IpNet, Penalty)>,
    /// The highest id that any room has had.
    pub last_room: RoomId,
    pub next_batch: i64,
    pub journal_bytes: usize,
    /// Commits that are known to have been confirmed, and are no longer there.
    pub lost_commits: u64,
}

/// A room's checkpoint, and the facts after it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredRoom {
    pub id: RoomId,
    pub kind: String,
    /// Whose share of the rooms it counts against.
    pub opened_from: Option<AddressDigest>,
    /// When its last fact was stored.
    pub touched: Moment,
    /// The number of the last fact that the checkpoint covers.
    pub sequence: i64,
    /// Frames, which have not been checked.
    pub checkpoint: Vec<u8>,
    /// Each with its number. One that was damaged is empty, or missing.
    pub facts: Vec<(i64, Vec<u8>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum NamedKind {
    Arena,
    Village,
}

/// What is known of a named room without loading it. Stored, so its layout is fixed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomListing {
    pub id: RoomId,
    pub kind: NamedKind,
    pub name: Name,
    pub maker: Player,
    pub opened_from: Option<AddressDigest>,
    /// Its characters or NPCs.
    pub population: u32,
    pub bytes: u32,
    /// The only players who may come in, if it is private.
    pub guests: Option<Vec<PlayerId>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredTournament {
    pub code: InviteCode,
    /// Absent if it was stored before tournaments had one.
    pub id: Option<TournamentId>,
    /// Whether it is over and has no members, so that it is not loaded at the start.
    pub is_idle: bool,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredInvite {
    pub host: PlayerId,
    pub made: Moment,
    pub made_from: Option<AddressDigest>,
    pub bytes: Vec<u8>,
}

/// A finished game, as one of its players sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredGame {
    /// Counts up across the server, in the order that games ended.
    pub serial: u64,
    pub id: GameId,
    pub ended: Moment,
    /// Which of the two players this one was: 0 or 1.
    pub seat: u8,
    pub opponent: Identity,
    pub rating_change: Option<i32>,
    pub record: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct Account {
    pub player: Player,
    /// Empty for the built-in bots, and for a name that waits for the operator's passcode.
    pub credentials: Vec<(CredentialId, Credential)>,
    /// When its last passcode for one use runs out, unless that has been spent.
    pub passcode_expires: Option<Moment>,
    /// Whether a weak credential made that passcode.
    pub is_passcode_weak: bool,
    /// The credentials that have crossed an unencrypted link from another machine, or came from one that has.
    pub weak: Vec<CredentialId>,
    /// When somebody else may claim the name. It is absent once the name is kept for good.
    pub lapses: Option<Moment>,
    /// Each is an [`portside_rules::text::ignore_key`].
    pub ignored: Vec<String>,
    pub has_messages: bool,
    pub is_moderator: bool,
    /// Either may have run out.
    pub ban: Option<Penalty>,
    pub mute: Option<Penalty>,
    /// Newest first.
    pub addresses: Vec<SeenAddress>,
    pub visiting: Option<RoomId>,
}

impl Account {
    pub fn find(&self, credential: &Credential) -> Option<CredentialId> {
        self.credentials.iter().find(|(_, own)| own == credential).map(|&(id, _)| id)
    }

    pub fn is_weak(&self, credential: &Credential) -> bool {
        self.find(credential).is_some_and(|id| self.weak.contains(&id))
    }

    /// A sanction must not be shed by waiting.
    pub fn has_lapsed(&self, now: Moment) -> bool {
        self.lapses.is_some_and(|at| at <= now) && self.ban.is_none() && self.mute.is_none()
    }

    pub fn ban_at(&self, date: Moment) -> Option<&Penalty> {
        self.ban.as_ref().filter(|ban| ban.is_in_force(date))
    }

    pub fn mute_at(&self, date: Moment) -> Option<&Penalty> {
        self.mute.as_ref().filter(|mute| mute.is_in_force(date))
    }
}

/// The last time, to within an hour, that a player connected from an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SeenAddress {
    pub address: IpAddr,
    pub at: Moment,
}

impl SeenAddress {
    pub const LIFETIME: Duration = DAY.saturating_mul(7);
    pub const MAX_FOR_ONE: u32 = 10;
}

/// One player's complaint about another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub by: PlayerName,
    pub about: PlayerName,
    pub reason: ChatLine,
    /// What the reporter had last been sent, oldest first.
    pub quotes: Vec<Quote>,
}

impl Report {
    /// For one that has been resolved.
    pub const LIFETIME: Duration = DAY.saturating_mul(90);
    /// Past this, the oldest that are resolved go. With this many open, no more are taken.
    pub const MAX_KEPT: u32 = 1_000;
}

/// Words that a player put before another.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Quote {
    pub player: PlayerName,
    /// It goes on from the name: `says: hello`.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredReport {
    /// Counts up across the server.
    pub id: i64,
    pub made: Moment,
    pub is_resolved: bool,
    pub report: Report,
}

/// Whose games, and who is asking. A private game is seen only by those who played it.
#[derive(Debug, Clone, Copy)]
pub struct Perspective {
    pub player: PlayerId,
    pub viewer: PlayerId,
}

impl Perspective {
    pub fn own(player: PlayerId) -> Self {
        Self { player, viewer: player }
    }
}

/// A message for one player.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PrivateMessage {
    pub from: PlayerName,
    pub text: ChatLine,
    /// Whether it was said to a game's room.
    pub is_from_game: bool,
}

impl PrivateMessage {
    /// From one sender to one player. More messages are refused; of chat, the newest are kept.
    pub const MAX_FROM_ONE: usize = 20;
    /// From everyone to one player, not counting chat in their own games.
    pub const MAX_FOR_ONE: usize = 100;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredMessage {
    /// Counts up across the server.
    pub id: u64,
    pub sent: Moment,
    pub message: PrivateMessage,
}

/// What a commit worked out.
#[derive(Debug, Default)]
pub struct Committed {
    /// One for each game that it ended.
    pub standings: Vec<Standing>,
    /// If it held a [`super::Write::Trim`], whether that left anything for another.
    pub has_more_to_trim: Option<bool>,
    /// How many records are in the quarantine, if it may have changed that.
    pub quarantined: Option<u64>,
    /// If it held a [`super::Write::Erase`], whether the files were scrubbed.
    pub is_scrubbed: Option<bool>,
}

/// Where two players stand after a game, in the order of their seats.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub game: GameId,
    /// The games that each has ever won against the other.
    pub wins: [u32; 2],
    pub ratings: Option<[RatingChange; 2]>,
}

/// The generated TLS identity, in DER.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct KeyPair {
    pub certificate: Vec<u8>,
    pub private_key: Vec<u8>,
}
