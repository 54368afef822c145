//! The questions that a store answers.

use std::net::IpAddr;

use portside_protocol::{
    Code, Refusal,
    api::TournamentId,
    battleships::GameId,
    hall::{InviteCode, Stats},
};
use portside_rules::text::{PlayerName, fold};

use super::{
    credential::Credential,
    format::Unreadable,
    record_id::RecordId,
    rows::{
        Account, Perspective, RoomListing, StoredGame, StoredMessage, StoredReport, StoredRoom,
        StoredTournament,
    },
};
use crate::common::{
    ids::{Player, PlayerId, RoomId},
    time::Moment,
};

/// A failure of one operation on an open store.
#[derive(Debug, thiserror::Error)]
pub enum DbError {
    /// The store cannot be reached or written to for now.
    #[error("{0}")]
    Unavailable(String),
    /// What it holds is not what it should be.
    #[error("{0}")]
    Damaged(String),
    /// This writer's term is over, and it must tell nobody anything more.
    #[error("this node is no longer the leader")]
    Fenced,
    #[error(transparent)]
    Format(#[from] Unreadable),
}

/// Answers questions as of the last commit, and never holds up the next. Every method may block.
///
/// A damaged record is left out of every answer.
pub trait Reader: Send {
    /// The account of this very name, or else one that differs by case or look-alike letters.
    fn account(&self, name: &PlayerName) -> Result<Option<Account>, DbError>;

    /// The accounts of those of these players who still hold their names.
    fn accounts(&self, players: &[PlayerId]) -> Result<Vec<Account>, DbError>;

    /// The name that a credential was most lately given to. A passcode for one use counts too,
    /// until it expires.
    fn holder(&self, credential: &Credential, now: Moment) -> Result<Option<PlayerName>, DbError>;

    /// What is being kept for a player, oldest first.
    fn messages(&self, player: PlayerId) -> Result<Vec<StoredMessage>, DbError>;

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

    /// Both sides of a finished game, whoever may see it.
    fn players_of(&self, game: GameId) -> Result<Option<[Player; 2]>, DbError>;

    /// The 50 names that have most lately connected from an address.
    fn names_from(&self, address: IpAddr, now: Moment) -> Result<Vec<PlayerName>, DbError>;

    /// The names that are banned or muted, or were when expired ones were last deleted.
    fn penalised(&self) -> Result<Vec<Account>, DbError>;

    /// Every report that is kept, oldest first.
    fn reports(&self) -> Result<Vec<StoredReport>, DbError>;

    /// How many of those nobody has resolved.
    fn open_reports(&self) -> Result<u64, DbError>;

    /// A live room.
    fn room(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError>;

    /// Each has its listing, unless that is damaged.
    fn idle_rooms(&self) -> Result<Vec<(RoomId, Option<RoomListing>)>, DbError>;
    /// A room as of its checkpoint, which is all that there is of an idle one.
    fn checkpoint(&self, room: RoomId) -> Result<Option<StoredRoom>, DbError>;

    fn tournament(&self, code: &InviteCode) -> Result<Option<StoredTournament>, DbError>;

    fn tournament_with_id(&self, id: &TournamentId) -> Result<Option<StoredTournament>, DbError>;

    /// The damaged records that have been left out since this was last asked.
    fn take_damaged(&self) -> Vec<RecordId>;
}

/// The account of this name, in any letter case. A look-alike is only suggested, never acted on.
pub fn account_named(
    reader: &dyn Reader,
    name: &PlayerName,
) -> Result<Result<Account, Refusal>, DbError> {
    Ok(match reader.account(name)? {
        Some(account) if fold(account.player.name.as_str()) == fold(name.as_str()) => Ok(account),
        near => {
            let advice = near.map(|near| format!("; did you mean \"{}\"?", near.player.name));
            Err(Code::NotFound
                .because(format_args!("nobody here is named {name}{}", advice.unwrap_or_default())))
        }
    })
}
