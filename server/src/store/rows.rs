//! What a store gives back.

use std::{net::IpAddr, time::Duration};

use ipnet::IpNet;
use portside_protocol::{
    Identity,
    battleships::{GameId, RatingChange},
};
use portside_rules::text::{ChatLine, PlayerName};

use super::credential::{Credential, CredentialId};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    origin::AddressDigest,
    penalty::Penalty,
    time::{DAY, Moment},
};

/// All that the server needs in memory. None of it grows with history.
pub(crate) struct Recovered {
    pub(crate) rooms: Vec<StoredRoom>,
    pub(crate) invites: Vec<StoredInvite>,
    pub(crate) tournaments: Vec<Vec<u8>>,
    pub(crate) address_bans: Vec<(IpNet, Penalty)>,
    /// The highest id that any room has had.
    pub(crate) last_room: RoomId,
    pub(crate) next_batch: i64,
    pub(crate) journal_bytes: usize,
    /// Commits that are known to have been confirmed, and are no longer there.
    pub(crate) lost_commits: u64,
}

/// A room's checkpoint, and the facts after it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StoredRoom {
    pub(crate) id: RoomId,
    pub(crate) kind: String,
    /// Whose share of the rooms it counts against.
    pub(crate) opened_from: Option<AddressDigest>,
    /// When its last fact was stored.
    pub(crate) touched: Moment,
    /// The number of the last fact that the checkpoint covers.
    pub(crate) sequence: i64,
    pub(crate) checkpoint: Vec<u8>,
    /// Each with its number.
    pub(crate) facts: Vec<(i64, Vec<u8>)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StoredInvite {
    pub(crate) host: PlayerId,
    pub(crate) made: Moment,
    pub(crate) made_from: Option<AddressDigest>,
    pub(crate) bytes: Vec<u8>,
}

/// A finished game, as one of its players sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StoredGame {
    /// Counts up across the server, in the order that games ended.
    pub(crate) serial: u64,
    pub(crate) id: GameId,
    pub(crate) ended: Moment,
    /// Which of the two players this one was: 0 or 1.
    pub(crate) seat: u8,
    pub(crate) opponent: Identity,
    pub(crate) rating_change: Option<i32>,
    pub(crate) record: Vec<u8>,
}

#[derive(Debug, Clone)]
pub(crate) struct Account {
    pub(crate) player: Player,
    /// Empty for the built-in bots, and for a name that waits for the operator's passcode.
    pub(crate) credentials: Vec<(CredentialId, Credential)>,
    /// When its last passcode for one use runs out, unless that has been spent.
    pub(crate) passcode_expires: Option<Moment>,
    /// When somebody else may claim the name. It is absent once the name is kept for good.
    pub(crate) lapses: Option<Moment>,
    /// Folded names.
    pub(crate) ignored: Vec<String>,
    pub(crate) has_letters: bool,
    /// Either may have run out.
    pub(crate) ban: Option<Penalty>,
    pub(crate) mute: Option<Penalty>,
    /// Newest first.
    pub(crate) sightings: Vec<Sighting>,
    pub(crate) visiting: Option<RoomId>,
}

impl Account {
    pub(crate) fn find(&self, credential: &Credential) -> Option<CredentialId> {
        self.credentials.iter().find(|(_, own)| own == credential).map(|&(id, _)| id)
    }

    /// A sanction must not be shed by waiting.
    pub(crate) fn has_lapsed(&self, now: Moment) -> bool {
        self.lapses.is_some_and(|at| at <= now) && self.ban.is_none() && self.mute.is_none()
    }

    pub(crate) fn ban_at(&self, date: Moment) -> Option<&Penalty> {
        self.ban.as_ref().filter(|ban| ban.is_in_force(date))
    }

    pub(crate) fn mute_at(&self, date: Moment) -> Option<&Penalty> {
        self.mute.as_ref().filter(|mute| mute.is_in_force(date))
    }
}

/// The last time, to within an hour, that a player connected from an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sighting {
    pub(crate) address: IpAddr,
    pub(crate) at: Moment,
}

impl Sighting {
    pub(crate) const LIFETIME: Duration = DAY.saturating_mul(7);
    pub(crate) const MAX_FOR_ONE: u32 = 10;
}

/// One player's complaint about another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Report {
    pub(crate) by: PlayerName,
    pub(crate) about: PlayerName,
    pub(crate) reason: ChatLine,
    /// What the reporter had last been sent, oldest first.
    pub(crate) quotes: Vec<Quote>,
}

impl Report {
    pub(crate) const LIFETIME: Duration = DAY.saturating_mul(90);
    pub(crate) const MAX_KEPT: u32 = 1_000;
}

/// Words that a player put before another.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Quote {
    pub(crate) player: PlayerName,
    /// It goes on from the name: `says: hello`.
    pub(crate) text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StoredReport {
    /// Counts up across the server.
    pub(crate) id: i64,
    pub(crate) made: Moment,
    pub(crate) report: Report,
}

/// Whose games, and who is asking. A private game is seen only by those who played it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Perspective {
    pub(crate) player: PlayerId,
    pub(crate) viewer: PlayerId,
}

impl Perspective {
    pub(crate) fn own(player: PlayerId) -> Self {
        Self { player, viewer: player }
    }
}

/// A message for one player.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Letter {
    pub(crate) from: PlayerName,
    pub(crate) text: ChatLine,
    /// Whether it was said to a game's room.
    pub(crate) is_from_game: bool,
}

impl Letter {
    pub(crate) const LIFETIME: Duration = DAY.saturating_mul(30);
    /// From one sender to one player. More messages are refused; of chat, the newest are kept.
    pub(crate) const MAX_FROM_ONE: usize = 20;
    /// From everyone to one player, not counting chat in their own games.
    pub(crate) const MAX_FOR_ONE: usize = 100;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct StoredLetter {
    /// Counts up across the server.
    pub(crate) id: u64,
    pub(crate) sent: Moment,
    pub(crate) letter: Letter,
}

/// What a commit worked out.
#[derive(Debug, Default)]
pub(crate) struct Committed {
    /// One for each game that it ended.
    pub(crate) standings: Vec<Standing>,
    /// If it held a [`super::Write::Trim`], whether that left anything for another.
    pub(crate) has_more_to_trim: Option<bool>,
}

/// Where two players stand after a game, in the order of their seats.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Standing {
    pub(crate) game: GameId,
    /// The games that each has ever won against the other.
    pub(crate) wins: [u32; 2],
    pub(crate) ratings: Option<[RatingChange; 2]>,
}

/// The generated TLS identity, in DER.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct KeyPair {
    pub(crate) certificate: Vec<u8>,
    pub(crate) private_key: Vec<u8>,
}
